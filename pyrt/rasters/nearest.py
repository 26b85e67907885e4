"""The nearest site to every texel: first down each column, and then along each row.

A row's second pass finds, for each column x, the column c with the least cost[c] + (x − c)².
The cost is the square of the way to the nearest site in column c. A key holds such a sum in its
high bits and says whose it is in its low bits, so that one minimum gives both.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import TypeVar

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ..errors.notices import announce
from ..images.filters import Floats

Mask = NDArray[np.bool]
Ints = NDArray[np.int32]
Indices = NDArray[np.intp]
Doubles = NDArray[np.float64]
_Key = TypeVar("_Key", np.int32, np.uint16)
_Way = TypeVar("_Way", np.int32, np.float32)

_BAND = 2**16  # texels at a time, so that the temporaries stay in cache
# How far steps go, in texels. A signed byte must hold the way back, or 16 bits the square.
_NEAR, _NEAR_UNNAMED = 126, 250


def bands(
    shape: tuple[int, ...], work: str = "", span: tuple[float, float] = (0, 1)
) -> Iterator[slice]:
    """A few rows at a time. They are announced as that `span` of the `work`, if it has a name."""
    count = _BAND // shape[1] + 1
    for top in range(0, shape[0], count):
        if work:
            announce(work, span[0] + (span[1] - span[0]) * top / shape[0])
        yield slice(top, top + count)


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


def squares_to_sites(ways: Ints, wrap: bool) -> Floats:
    """The squares of `right_to_sites`. Keys that name no column are half as long."""
    lengths = np.abs(ways)
    if not _all_near(lengths, _NEAR_UNNAMED):
        return right_to_sites(ways, wrap)[1]
    costs = np.square(np.minimum(lengths, _NEAR_UNNAMED).astype(np.uint16))
    return _by_steps(costs, 1, wrap, _NEAR_UNNAMED, 0).astype(np.float32, order="C")


def right_to_sites(ways: Ints | Floats, wrap: bool, reach: float = np.inf) -> tuple[Ints, Floats]:
    """Given the way to the nearest site in each column: how many columns to the right each
    texel's nearest site is, and the square of its distance. Past `reach`, any far site will do.
    """
    unit = 1 if ways.dtype.kind == "i" else 256  # costs are whole numbers of 1 / unit
    lengths = np.abs(ways)
    if reach < _NEAR or _all_near(lengths, _NEAR):
        columns = np.arange(ways.shape[1], dtype=np.int32)
        costs = (np.square(np.minimum(lengths, _NEAR)) * unit).astype(np.int32, copy=False)
        keys = _by_steps(costs << 8 | columns & 255, unit << 8, wrap, min(reach, _NEAR), 255).copy()
        rights = (keys - columns).astype(np.int8).astype(np.int32)
        return rights, np.divide(keys >> 8, unit, dtype=np.float32)
    if ways.shape[1] == 1:
        return np.zeros(ways.shape, np.int32), np.square(ways, dtype=np.float32)
    if not wrap:
        return _by_envelope(lengths, unit)
    # The cheapest column is its own nearest. So no site reaches past it, and the row is cut there.
    width, cuts = ways.shape[1], lengths.argmin(axis=1)
    rights, squares = _by_envelope(_rolled(lengths, cuts, width + 1), unit)
    back = width - cuts
    return _rolled(rights[:, :-1], back, width), _rolled(squares[:, :-1], back, width)


def _all_near(lengths: Ints | Floats, limit: int) -> bool:
    """Whether each block of columns has a site so close that all its texels are within a limit."""
    near, blocks = lengths < 0.7 * limit, range(0, lengths.shape[1], int(0.7 * limit))
    return bool(np.logical_or.reduceat(near, blocks, axis=1).all())


def _rolled(rows: NDArray[_Way], starts: Indices, width: int) -> NDArray[_Way]:
    """So many columns of each row, from its own start on and round its end."""
    return sliding_window_view(np.hstack([rows, rows]), width, 1)[np.arange(len(rows)), starts]


def _by_steps(
    start: NDArray[_Key], unit: int, wrap: bool, reach: float, names: int
) -> NDArray[_Key]:
    """Each texel takes a neighbour's key, again and again. Step k costs k² − (k − 1)² units.

    The bits of `names` hold the site's column, which counts on past the end of a row that wraps.
    """
    count, width = start.shape
    keys = np.empty((width + 2, count), start.dtype)
    inner, offers = keys[1:-1], np.empty_like(keys[2:])
    inner[...] = start.T
    keys[0] = keys[-1] = inner.max()
    for step in range(1, math.ceil(reach) + 1):
        if step % 6 == 3 and inner.max() <= step * step * unit:
            break
        if wrap:
            keys[0], keys[-1] = keys[-2], keys[1]
            if width & names:
                for end, shift in ((keys[0], -width), (keys[-1], width)):
                    end += ((end + shift) & names) - (end & names)
        np.minimum(keys[:-2], keys[2:], out=offers)
        offers += (2 * step - 1) * unit
        np.minimum(inner, offers, out=inner)
    return inner.T


def _by_envelope(lengths: Ints | Floats, unit: int) -> tuple[Ints, Floats]:
    """Each column's sum is a parabola in x. This finds where each takes over as the lowest."""
    count, width = lengths.shape
    costs = np.square(lengths, dtype=float).ravel()
    columns = np.tile(np.arange(width, dtype=float), count)
    # Less x², which they all share, the parabolas are lines. The lowest lie on a convex hull.
    heights = costs + columns * columns
    kept = np.empty((count, width), bool)
    kept.ravel()[1:-1] = 2 * heights[1:-1] < heights[:-2] + heights[2:]
    kept &= lengths < np.hypot(lengths.min(axis=1, keepdims=True), width)
    kept[:, 0] = kept[:, -1] = True
    places = np.flatnonzero(kept)
    while True:
        sites, levels = columns[places], heights[places]
        meetings = np.diff(levels) / (2 * np.diff(sites))
        dents = np.zeros(len(places), bool)
        dents[1:-1] = (
            (meetings[:-1] >= meetings[1:]) & (sites[1:-1] > 0) & (sites[1:-1] < width - 1)
        )
        if np.count_nonzero(dents) < len(places) // 16 + 1:
            break
        places = places[np.flatnonzero(~dents)]

    firsts = np.flatnonzero(sites == 0)
    lows, lefts, rights = _convex_stretches(sites, levels, dents, firsts, width, unit)
    links = np.diff(lows, append=len(places))
    rows = np.searchsorted(firsts, lows, "right") - 1
    takeovers = np.zeros(len(places) + 1)
    np.ceil(meetings, out=takeovers[1:-1])
    takeovers[1:] += np.repeat(rows * width, links)
    np.maximum(takeovers[1:], np.repeat(lefts + 1 + rows * width, links), out=takeovers[1:])
    np.minimum(takeovers[1:], np.repeat(rights + rows * width, links), out=takeovers[1:])
    winners = np.repeat(places, np.diff(takeovers).astype(np.intp))
    steps = winners - np.arange(len(winners))
    squares = costs[winners] + steps * steps
    return steps.astype(np.int32).reshape(count, -1), squares.astype(np.float32).reshape(count, -1)


def _convex_stretches(
    sites: Doubles, levels: Doubles, dents: Mask, firsts: Indices, width: int, unit: int
) -> tuple[Indices, Indices, Indices]:
    """Splits each row's sites into stretches. It gives the first site of each, and two columns
    between which its sites take over from one another.

    A texel's site lies between those of any two texels on either side of it. So a stretch is
    split at its middle texel's site, until it has no dent or no texel is left inside it.
    """
    bits = len(sites).bit_length()
    intercepts = (levels * unit).astype(np.int64) << bits | np.arange(len(sites))
    slopes = sites.astype(np.int64) * (-2 * unit << bits)
    dented_sites = np.flatnonzero(dents)
    lasts, before = np.append(firsts[1:], len(sites)) - 1, np.full(len(firsts), -1)
    stretches = np.array([firsts, lasts, before, before + width + 1])
    # From a row's last site to the next row's first is a stretch too, at the row's end.
    done = [np.array([lasts, lasts + 1, before + width, before + width + 1])]
    while True:
        low, high, left, right = stretches
        after_low, before_high = np.searchsorted(dented_sites, [low + 1, high])
        unsettled = (after_low < before_high) & (right - left > 1)
        done.append(stretches.compress(~unsettled & (low < high), axis=1))
        if not unsettled.any():
            break
        low, high, left, right = stretches.compress(unsettled, axis=1)
        middle, counts = (left + right) // 2, high - low + 1
        begins = np.cumsum(counts) - counts
        tried = np.repeat(low - begins, counts)
        tried += np.arange(len(tried))
        keys = np.repeat(middle, counts) * slopes.take(tried)
        keys += intercepts.take(tried)
        best = (np.minimum.reduceat(keys, begins) & (1 << bits) - 1).astype(np.intp)
        stretches = np.array([[low, best], [best, high], [left, middle], [middle, right]]).reshape(
            4, -1
        )
    low, _, left, right = np.hstack(done)
    order = np.argsort(low)
    return low[order], left[order], right[order]
