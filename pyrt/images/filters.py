"""Passes over a whole map, which keep its tiling."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import Literal

import numpy as np
from numpy.typing import NDArray

# What lies beyond an edge: the map again, a neighbour that has the same edge texels, nothing,
# or the edge's own texels for ever.
Edge = Literal["wrapped", "shared", "open", "clamped"]
Edges = tuple[Edge, Edge]  # at the left and right, and at the top and bottom
Floats = NDArray[np.float32]
_Islands = NDArray[np.int32] | None
_Looks = dict[tuple[int, int], set[int]]  # for each direction, how many steps away hills are sought
_LineBlur = Callable[[Floats], NDArray[np.float64]]  # along the last axis
Each = Callable[[Callable[[int], None], range], Iterable[None]]  # `map`, or a pool's
# A texel's width and height: each is one number, a column with one for each row, or a map.
Pitch = tuple[float | NDArray[np.floating], float | NDArray[np.floating]]

_BAND = 2**16  # texels at a time, so that the temporaries stay in cache
# Sixteen directions that land on texels, counterclockwise, as steps right and up.
_HALF_TURN = (1, 0), (2, 1), (1, 1), (1, 2), (0, 1), (-1, 2), (-1, 1), (-2, 1)
_DIRECTIONS = [*_HALF_TURN, *((-x, -y) for x, y in _HALF_TURN)]
_GROWTH = 1.6  # of the distance, from one look along a direction to the next


def padded(values: Floats, axis: int, margin: int, edge: Edge) -> Floats:
    """A shared edge is mirrored through its own texels, so that a blur leaves those as they are."""
    widths = [(margin, margin) if k == axis else (0, 0) for k in range(values.ndim)]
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


def reach_of(shape: tuple[int, ...]) -> int:
    """How many texels far occlusion looks: an eighth of the map's shorter side."""
    return max(min(shape) // 8, 2)


def occlusion_within(
    heights: Floats,
    pitch: Pitch,
    edges: Edges,
    islands: _Islands = None,
    *,
    reach: float | None = None,
    each: Each = map,
) -> Floats:
    """Of a map with no margin. Where there are `islands`, none hides the sky from another.

    With a `reach`, in texels, the looks are shares of it, so that any size gives the same picture.
    """
    looks = _square_looks(reach_of(heights.shape)) if reach is None else _round_looks(reach)
    margin = max(max(steps) * max(abs(x), abs(y)) for (x, y), steps in looks.items())
    for axis, edge in zip((1, 0), edges, strict=True):
        # Mirrored, a slope would end in a valley. A shared edge's padding carries it on.
        heights = padded(heights, axis, margin, edge if edge == "wrapped" else "shared")
    if islands is not None:
        islands = np.pad(islands, margin, "wrap" if "wrapped" in edges else "reflect")
    return occlusion(heights, pitch, margin, islands, looks, each)


def _square_looks(reach: int) -> _Looks:
    return {
        (x, y): {min(round(_GROWTH**k), reach // max(abs(x), abs(y))) for k in range(24)} - {0}
        for x, y in _DIRECTIONS
    }


def _round_looks(reach: float) -> _Looks:
    return {
        (x, y): {max(round(reach / math.hypot(x, y) / _GROWTH**k), 1) for k in range(24)}
        for x, y in _DIRECTIONS
    }


def occlusion(
    heights: Floats,
    pitch: Pitch,
    reach: int,
    islands: _Islands = None,
    looks: _Looks | None = None,
    each: Each = map,
) -> Floats:
    """The cosine-weighted share of the sky over a height field that its hills leave open.

    The heights and the islands have a margin of `reach` texels all round, which the result lacks.
    In [0, 1], and 1 on any plane.
    """
    looks = looks or _square_looks(reach)
    rows, columns = (side - 2 * reach for side in heights.shape)
    result, count = np.empty((rows, columns), np.float32), _BAND // columns + 1
    sides = [np.atleast_2d(side) for side in pitch]

    def fill(top: int) -> None:
        inner, outer = slice(top, top + count), slice(top, top + count + 2 * reach)
        own = None if islands is None else islands[outer]
        width, height = (side[inner] if len(side) > 1 else side for side in sides)
        result[inner] = _open_sky(heights[outer], own, width, height, reach, looks)

    list(each(fill, range(0, rows, count)))
    return result


def _open_sky(
    heights: Floats, islands: _Islands, width: Floats, height: Floats, reach: int, looks: _Looks
) -> Floats:
    rows, columns = (side - 2 * reach for side in heights.shape)

    def window(right: int, up: int) -> tuple[slice, slice]:
        return slice(reach - up, reach - up + rows), slice(reach + right, reach + right + columns)

    def at(right: int, up: int) -> Floats:
        return heights[window(right, up)]

    def joined(right: int, up: int) -> NDArray[np.bool] | bool:
        return islands is None or islands[window(right, up)] == islands[window(0, 0)]

    def slope(right: int, up: int) -> Floats:
        """The rise over a texel, from the neighbours on the same island."""
        ahead, behind = (np.asarray(joined(k * right, k * up), np.float32) for k in (1, -1))
        rises = (at(right, up) - at(0, 0)) * ahead + (at(0, 0) - at(-right, -up)) * behind
        return np.asarray(rises / np.maximum(ahead + behind, 1))

    xs, ys = np.broadcast_arrays(
        *(
            np.transpose(list(looks))[k, :, None, None] * side
            for k, side in enumerate((width, height))
        )
    )
    lengths, angles = np.hypot(xs, ys), np.arctan2(ys, xs)
    shares = (np.roll(angles, -1, 0) - np.roll(angles, 1, 0)) % (2 * np.pi) / (4 * np.pi)
    here, rise = at(0, 0), np.empty((rows, columns), np.float32)
    across, upward = slope(1, 0), slope(0, 1)
    hidden = np.zeros_like(rise)
    for (x, y), length, share in zip(looks, lengths, shares, strict=True):
        own = x * across + y * upward
        horizon = own.copy()
        for steps in looks[x, y]:
            np.subtract(at(steps * x, steps * y), here, out=rise)
            if steps > 1:
                rise *= 1 / steps
            np.maximum(horizon, rise, out=horizon, where=joined(steps * x, steps * y))
        # ∫ (n · ω) sin θ dθ from the surface's own slope s up to the horizon's slope t, over n.z.
        s, t = (np.multiply(part, _single(1 / length), out=part) for part in (own, horizon))
        more = np.subtract(t, s, out=rise)
        wedge = t * more / (1 + t * t) - s * np.arctan2(more, 1 + s * t)
        hidden += np.multiply(wedge, _single(share), out=wedge)
    tilt = np.sqrt(1 + (across / _single(width)) ** 2 + (upward / _single(height)) ** 2)
    return np.clip(1 - hidden / tilt, 0.0, 1.0, out=hidden)


def _single(values: NDArray[np.floating]) -> Floats:
    return values.astype(np.float32)
