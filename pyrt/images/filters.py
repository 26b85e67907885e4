"""Passes over a whole map, which keep its tiling."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Literal

import numpy as np
from numpy.typing import NDArray

# What lies beyond an edge: the map again, a neighbour that has the same edge texels, nothing,
# or the edge's own texels for ever.
Edge = Literal["wrapped", "shared", "open", "clamped"]
Edges = tuple[Edge, Edge]  # at the left and right, and at the top and bottom
Floats = NDArray[np.float32]
_LineBlur = Callable[[Floats], NDArray[np.float64]]  # along the last axis

_BAND = 2**16  # texels at a time, so that the temporaries stay in cache


def padded(values: Floats, axis: int | None, margin: int, edge: Edge) -> Floats:
    """A shared edge is mirrored through its own texels, so that a blur leaves those as they are.

    With no `axis`, all are padded.
    """
    widths = [(margin, margin) if axis in (k, None) else (0, 0) for k in range(values.ndim)]
    if edge == "shared":
        return np.pad(values, widths, "reflect", reflect_type="odd")
    if edge == "clamped":
        return np.pad(values, widths, "edge")
    return np.pad(values, widths, "wrap" if edge == "wrapped" else "symmetric")


def blurred(values: Floats, sigma: float, edges: Edges) -> Floats:
    """A Gaussian blur, cut off at four deviations. A wide one is as quick as a narrow one."""
    result = np.array(values, np.float32)
    if sigma < 0.1:  # a neighbour's weight is below 1e-21
        return result
    planes = np.moveaxis(np.atleast_3d(result), 2, 0)
    for lines, edge in zip((planes, planes.swapaxes(1, 2)), edges, strict=True):
        length = lines.shape[2]
        blur, count = _line_blur(length, sigma, edge), max(_BAND // 2 // length, 16)
        inner = slice(1, -1) if edge == "shared" else slice(None)
        for start in range(0, lines.shape[1], count):
            for band in lines[:, start : start + count]:
                band[:, inner] = blur(band.copy("K"))[:, inner]
    if "shared" not in edges:  # rounding must not take a mask below 0
        for plane, source in zip(planes, np.moveaxis(np.atleast_3d(values), 2, 0), strict=True):
            np.clip(plane, source.min(), source.max(), out=plane)
    return result


def _line_blur(length: int, sigma: float, edge: Edge) -> _LineBlur:
    margin = math.ceil(4 * sigma)
    if edge == "wrapped" and _quick_length(length) == length:
        margin = 0  # the transform itself wraps
    elif sigma > max(length / 24, 8) and edge != "shared":
        return _interpolated_blur(length, sigma, edge)
    period = _quick_length(length + 2 * margin)
    margin = (period - length + 1) // 2  # NumPy transforms a short line at half the speed
    offsets, weights = _bell(0, sigma)
    response = np.fft.rfft(np.bincount(offsets % period, weights, period)).real

    def blur(lines: Floats) -> NDArray[np.float64]:
        wide = padded(lines, 1, margin, edge) if margin else lines
        spectrum = np.fft.rfft(wide[:, :period].astype(float, order="C"))
        spectrum *= response
        return np.fft.irfft(spectrum, period)[:, margin : margin + length]

    return blur


def _interpolated_blur(length: int, sigma: float, edge: Edge) -> _LineBlur:
    """Needs no margins. So wide a blur is a polynomial through a few of its points."""
    count = math.ceil(2.6 * length / sigma) + 8
    nodes, texels = np.polynomial.chebyshev.chebpts1(count), np.arange(length)
    margin = math.ceil(4 * sigma) + 1
    sources = padded(texels.astype(np.float32), 0, margin, edge).astype(np.intp)
    bells = (_bell(place, sigma) for place in (nodes + 1) / 2 * (length - 1))
    sampling = np.array([np.bincount(sources[at + margin], bell, length) for at, bell in bells])
    at_nodes, at_texels = (
        np.polynomial.chebyshev.chebvander(places, count - 1)
        for places in (nodes, np.linspace(-1, 1, length))
    )
    spreading = np.linalg.solve(at_nodes.T, at_texels.T)
    return lambda lines: lines.astype(float) @ sampling.T @ spreading


def _bell(center: float, sigma: float) -> tuple[NDArray[np.intp], NDArray[np.float64]]:
    """The texels about a place, and their weights."""
    texels = round(center) + np.arange(-math.ceil(4 * sigma), math.ceil(4 * sigma) + 1)
    weights = np.exp(-0.5 * ((texels - center) / sigma) ** 2)
    return texels, weights / weights.sum()


def _quick_length(least: int) -> int:
    """The next length with no prime factor above 5. The transform of a prime is far slower."""
    odd = (3**threes * 5**fives for threes in range(6) for fives in range(5))
    return int(min(factor << ((least - 1) // factor).bit_length() for factor in odd))
