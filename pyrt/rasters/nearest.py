"""The nearest site to every texel: first down each column, and then along each row.

A row's second pass finds, for each column x, the column c with the least cost[c] + (x − c)².
The cost is the square of the way to the nearest site in column c. Each key below holds that sum
in its high bits and c in its low bits, so that one minimum gives both.
"""

from __future__ import annotations

from collections.abc import Iterator
from itertools import pairwise
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

Mask = NDArray[np.bool]
Ints = NDArray[np.int32]
Longs = NDArray[np.int64]
_Way = TypeVar("_Way", np.int32, np.float32)

_BAND = 2**16  # texels at a time, so that the temporaries stay in cache
_NEAR = 126  # the most texels that `_by_steps` goes: a signed byte holds the way back
_BLOCK = 32  # columns that share a bound on their distance


def bands(shape: tuple[int, ...]) -> Iterator[slice]:
    count = _BAND // shape[1] + 1
    return (slice(top, top + count) for top in range(0, shape[0], count))


def beyond(shape: tuple[int, ...]) -> int:
    """Further than any two texels are apart."""
    return sum(shape)


def down_to_sites(sites: Mask, wrap: bool) -> Ints:
    """How many rows down its column each texel's nearest site is. Negative for up."""
    ways = ~sites * np.int32(beyond(sites.shape))
    return down_to_nearest(ways.copy(), ways, wrap)


def down_to_nearest(up: NDArray[_Way], down: NDArray[_Way], wrap: bool) -> NDArray[_Way]:
    """The same, from the ways up and down that are known at the texels beside the sites.

    The other texels hold `beyond`, and keep it in a column with no site. Both arrays are used up.
    """
    for ways in (up, down[::-1]):
        for before, row in pairwise(ways):
            np.minimum(row, before + 1, out=row)
    last, first = up[-1].copy(), down[0].copy()
    rows = np.arange(len(up), dtype=up.dtype)[:, None]
    for band in bands(up.shape):
        above, below = up[band], down[band]
        if wrap:
            np.minimum(above, last + (rows[band] + 1), out=above)
            np.minimum(below, first + (len(up) - rows[band]), out=below)
        np.multiply(np.minimum(above, below), (below <= above) * np.int8(2) - 1, out=below)
    return down


def right_to_sites(
    ways: Ints | NDArray[np.float32], wrap: bool, reach: float = np.inf
) -> tuple[Ints, NDArray[np.float32]]:
    """Given the way to the nearest site in each column: how many columns to the right each
    texel's nearest site is, and the square of its distance. Past `reach`, any far site will do.
    """
    unit = 1 if ways.dtype.kind == "i" else 256  # costs are whole numbers of 1 / unit
    lengths = np.abs(ways)
    blocks = np.minimum.reduceat(lengths, np.arange(0, ways.shape[1], _BLOCK), axis=1)
    if min(np.hypot(blocks.max(), _BLOCK), reach) < _NEAR:
        costs = np.square(np.minimum(lengths, _NEAR + 1)) * unit
        rights, sums = _by_steps(costs.astype(np.int32), unit, wrap, min(reach, _NEAR))
        return rights, np.divide(sums, unit, dtype=np.float32)
    rights, totals = _by_halves(
        (np.square(lengths, dtype=float) * unit).astype(np.int64), unit, wrap
    )
    return rights, np.divide(totals, unit, dtype=np.float32)


def _by_steps(costs: Ints, unit: int, wrap: bool, reach: float) -> tuple[Ints, Ints]:
    """Each texel takes a neighbour's site, again and again. Step k costs k² − (k − 1)²."""
    columns = np.arange(costs.shape[1], dtype=np.int32)
    keys = np.empty((costs.shape[1] + 2, len(costs)), np.int32)
    inner = keys[1:-1]
    inner[...] = (costs << 8 | columns & 255).T
    keys[0] = keys[-1] = inner.max()
    offers = np.empty_like(inner)
    for step in range(1, int(reach) + 2):
        if step % 4 == 2 and inner.max() >> 8 <= step * step * unit:
            break
        if wrap:
            keys[0] = keys[-2] & ~255 | (keys[-2] - len(columns)) & 255
            keys[-1] = keys[1] & ~255 | (keys[1] + len(columns)) & 255
        np.minimum(keys[:-2], keys[2:], out=offers)
        offers += (2 * step - 1) * unit << 8
        np.minimum(inner, offers, out=inner)
    best = np.ascontiguousarray(inner.T)
    return (best - columns).astype(np.int8).astype(np.int32), best >> 8


def _by_halves(costs: Longs, unit: int, wrap: bool) -> tuple[Ints, Longs]:
    """A texel's site lies between those of any two texels on either side of it. So each round
    settles the texels halfway between those that are known, and looks once at each column.
    """
    count, width = costs.shape
    margin = width // 2 + 1 if wrap else 0
    costs = np.pad(costs, ((0, 0), (margin, margin)), "wrap")
    span = costs.shape[1]
    columns = np.arange(-margin, width + margin, dtype=np.int64)
    # Less x², which all columns share, each sum is a line in x. The least are on a convex hull.
    heights = (costs + columns * columns * unit).ravel()
    kept = np.empty((count, span), bool)
    kept.ravel()[1:-1] = 2 * heights[1:-1] < heights[:-2] + heights[2:]
    kept[:, 0] = kept[:, -1] = True
    kept &= costs <= costs.min(axis=1, keepdims=True) + width * width * unit
    places = np.flatnonzero(kept)
    starts = np.searchsorted(places, np.arange(count + 1) * span)
    sites = columns[places - np.repeat(np.arange(count) * span, np.diff(starts))]
    bits = len(places).bit_length()
    intercepts = heights[places] << bits | np.arange(len(places))
    slopes = sites * (-2 * unit << bits)

    # Row i is for column i − 1. The rows outside the raster bound the search.
    size = 1 << width.bit_length()
    best = np.empty((size + 1, count), np.intp)
    best[0], best[width + 1 :] = starts[:-1], starts[1:] - 1
    gap = size
    while half := gap // 2:
        middle = best[half : width + 1 : gap]
        low, high = best[::gap][: len(middle)], best[gap::gap][: len(middle)]
        middle[...] = low
        if len(unsettled := np.flatnonzero(low != high)):
            first = low.ravel()[unsettled]
            counts = high.ravel()[unsettled] - first + 1
            ends = np.cumsum(counts)
            begins = ends - counts
            tried = np.repeat(first - begins, counts) + np.arange(ends[-1])
            keys = np.repeat(unsettled // count * gap + (half - 1), counts) * slopes[tried]
            keys += intercepts[tried]
            found = low.flatten()
            found[unsettled] = np.minimum.reduceat(keys, begins) & (1 << bits) - 1
            middle[...] = found.reshape(middle.shape)
        gap = half
    winners = np.ascontiguousarray(best[1 : width + 1].T)
    rights = sites[winners] - np.arange(width)
    return rights.astype(np.int32), costs.ravel()[places][winners] + rights * rights * unit
