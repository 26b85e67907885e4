"""Values between texels: a cubic B-spline, whose slope and curvature have no jumps.

A bump shows the grid of any filter that is less smooth, Catmull and Rom's included.
"""

from __future__ import annotations

import numpy as np

from ..maths.vec import Field
from .passes import Floats

BORDER = 2  # texels beyond each edge that the spline reads


def weights(t: Field) -> tuple[Field, ...]:
    """Of four texels in a row, for a point `t` of the way from the second to the third."""
    s = 1 - t
    first, last = s * s * s * (1 / 6), t * t * t * (1 / 6)
    return first, 2 / 3 - t * t + 3 * last, 2 / 3 - s * s + 3 * first, last


def bordered(values: Floats, wrap: bool, border: int = BORDER) -> Floats:
    return np.pad(values, [(border, border)] * 2 + [(0, 0)], "wrap" if wrap else "edge")


def coefficients(values: Floats, wrap: bool) -> Floats:
    """With a border. They undo the spline's own blur, as far as the values' range allows.

    So a photo stays sharp, and a mask stays from 0 to 1.
    """
    sharp = bordered(values, wrap, BORDER + 1)
    for _ in range(2):
        sharp = (sharp[1:-1] - np.diff(sharp, 2, axis=0) * np.float32(1 / 6)).swapaxes(0, 1)
    for k in range(values.shape[2]):
        np.clip(sharp[..., k], values[..., k].min(), values[..., k].max(), out=sharp[..., k])
    return sharp


def resized(values: Floats, size: tuple[int, int], wrap: bool) -> Floats:
    """A texel is the mean of those that it covers, or the spline's value where it is smaller."""
    (width, height), (rows, columns, _) = size, values.shape
    values = shrunk(shrunk(values, min(width, columns), 1), min(height, rows), 0)
    if values.shape[:2] == (height, width):
        return values
    values = coefficients(values, wrap)
    for axis, count in (1, width), (0, height):
        places = (np.arange(count) + 0.5) * ((values.shape[axis] - 2 * BORDER) / count) - 0.5
        first = np.floor(places).astype(np.intp) + BORDER - 1
        shares = weights((places % 1).astype(np.float32).reshape(-1, *[1] * (2 - axis)))
        grown = np.float32(0)
        for k, share in enumerate(shares):
            grown = grown + values.take(first + k, axis) * share
        values = np.asarray(grown)
    return values


def shrunk(values: Floats, count: int, axis: int) -> Floats:
    """To so many texels along one axis, by area."""
    length = values.shape[axis]
    if count == length:
        return values
    edges = np.arange(count + 1) * (length / count)
    first, total = edges[:-1].astype(np.intp), np.float32(0)
    for k in range(-(-length // count) + 1):
        covered = np.diff(np.clip([first + k, first + k + 1], edges[:-1], edges[1:]), axis=0)
        share = (covered * (count / length)).astype(np.float32).reshape(-1, *[1] * (2 - axis))
        total = total + values.take(first + k, axis, mode="clip") * share
    return np.asarray(total)
