"""Exact Euclidean distances: to a mask's texels, and to its edge."""

from __future__ import annotations

import math

import numpy as np

from ..images.filters import Floats
from .nearest import (
    Mask,
    bands,
    beyond,
    down_to_nearest,
    down_to_sites,
    right_to_sites,
    squares_to_sites,
)
from .outline import Inside, Outline, outline


def distance(mask: Mask, wrap: bool) -> Floats:
    """From each texel to the nearest true one, in texels. The diagonal if there is none."""
    result = np.full(mask.shape, math.hypot(*mask.shape), np.float32)
    if mask.any():
        downs = down_to_sites(mask, wrap)
        for band in bands(mask.shape, "Measuring a raster"):
            np.sqrt(squares_to_sites(downs[band], wrap), out=result[band])
    return result


def depth(values: Floats, wrap: bool, reach: float, inside: Inside | None = None) -> Floats:
    """How far each texel above 0.5 lies inside the mask's edge, in texels. In [0, reach].

    `inside` says whether places between the texels are in the mask, by their columns and rows.
    """
    mask, edge = values > 0.5, outline(values, wrap, inside)
    if not len(edge.texels):
        return mask * np.float32(reach)
    # Swapping columns and rows takes z to i × conj(z).
    texels, outward, strides = (1j * z.conj() for z in (edge.texels, edge.outward, edge.strides))
    swapped = edge._replace(texels=texels, outward=outward, strides=strides)
    result = _depth_by_columns(mask, edge, wrap, reach, 0)
    by_rows = _depth_by_columns(np.ascontiguousarray(mask.T), swapped, wrap, reach, 0.5)
    for band in bands(mask.shape):
        np.minimum(result[band], by_rows[:, band].T, out=result[band])
    return result


def _depth_by_columns(mask: Mask, edge: Outline, wrap: bool, reach: float, done: float) -> Floats:
    """Finds the nearest place where the edge crosses a column, and measures to the edge's two
    segments there. To measure to the crossing itself would leave a scallop between each pair.
    """
    width = mask.shape[1]
    result = mask * np.float32(reach)
    own = np.flatnonzero(edge.outward.imag)
    if not len(own):
        return result
    rows, columns = edge.texels.imag[own].astype(np.intp), edge.texels.real[own].astype(np.intp)
    downward, shares = edge.outward.imag[own] > 0, edge.shares[own]
    # Each crossing is filed under the texel above it.
    crossings = np.zeros(mask.shape, np.int32)
    crossings[rows - ~downward, columns] = np.arange(len(own))
    segments = [segment[own] for segment in edge.segments()]
    xs, ys = ([part(z).copy() for z in segments] for part in (np.real, np.imag))

    # A way from an outside texel is 0. Rounding must not make any other a whole number.
    shares = np.clip(shares, 0.002, 0.998)
    up, down = (mask * np.float32(beyond(mask.shape)) for _ in range(2))
    for seeds, chosen in ((up, ~downward), (down, downward)):
        seeds[rows[chosen], columns[chosen]] = shares[chosen]
    downs = down_to_nearest(up, down, wrap)
    for band in bands(mask.shape, "Bevelling a raster", (done, done + 0.5)):
        ways = downs[band]
        rights, squares = right_to_sites(ways, wrap, reach + 1)
        near = np.flatnonzero(mask[band] & (squares < (reach + 1) ** 2))
        x, row_starts = rights.take(near), near // width * width
        in_column = near + x
        if wrap:
            in_column -= (in_column - row_starts) // width * width
        y = ways.take(in_column)
        above = in_column + (np.floor(y).astype(np.intp) + band.start) * width
        crossing = crossings.take(above, mode="wrap")
        x, least = x.astype(np.float32), np.full(len(near), reach * reach, np.float32)
        for all_dx, all_dy in zip(xs, ys, strict=True):
            dx, dy = all_dx.take(crossing), all_dy.take(crossing)
            share = np.clip(-(x * dx + y * dy) / (dx * dx + dy * dy + 1e-12), 0, 1) * (y != 0)
            np.minimum(least, (x + share * dx) ** 2 + (y + share * dy) ** 2, out=least)
        result[band].ravel()[near] = np.minimum(np.sqrt(least), reach)
    return result
