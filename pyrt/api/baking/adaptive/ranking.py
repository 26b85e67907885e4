"""How rough the maps are around each texel, as their centres show it."""

from __future__ import annotations

from collections.abc import Sequence
from concurrent.futures import Executor
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ....images.filters import Floats

Indices = NDArray[np.intp]
Ranks = NDArray[np.uint8]

RANKS = 32  # each is √2 times as rough as the one before
EDGE = RANKS  # for a texel that lacks neighbours, and gets the usual samples. A gap is next.
REACH = 2
VISIBLE = 2.0  # in levels of 255
_SMOOTH = 0.125  # the roughness of the first rank
_FAINT = 0.5  # a map with less roughness than this is not magnified further
_SURVEYED = 61  # one row and one column in so many give a whole map's roughness
_KNEE = 32
_BAND = 2**17  # texels at a time


class Channel(NamedTuple):
    """How an error in one of the film's channels shows in its map."""

    map: int
    curve: str  # "color", "slope" or "plain"
    black: float
    gain: float  # what takes it from `black` to 1

    @np.errstate(all="ignore")
    def levels(self, values: Floats) -> Floats:
        """Near enough to what its file holds."""
        values = (values - np.float32(self.black)) * np.float32(self.gain)
        if self.curve == "slope":
            values /= np.sqrt(4 + 4 * values * values)
        elif values.min(initial=0) < 0 or values.max(initial=0) > 1:
            # What a file may clip counts for little, or its errors would hide those of the rest.
            beyond = values - (inside := np.clip(values, 0, 1))
            values = inside + np.copysign(np.log1p(_KNEE * abs(beyond)) / _KNEE, beyond)
        if self.curve == "color":
            np.sqrt(np.abs(values, out=values) + np.float32(0.003), out=values)
        return np.multiply(values, np.float32(255), out=values)


def ranked(centres: Floats, channels: Sequence[Channel], threads: Executor) -> Ranks:
    """Each texel's rank. `centres` has the shape (channels, rows, columns)."""
    ranks = np.full(centres.shape[1:], EDGE, np.uint8)
    if not (cut := bands(ranks)):
        return ranks
    weights = _weights(centres, channels)

    @np.errstate(all="ignore")
    def rank(band: slice) -> None:
        wide, inner = centres[:, band.start - REACH : band.stop + REACH], ranks[band, REACH:-REACH]
        squares = np.full(inner.shape, _SMOOTH**2, np.float32)
        planes = map(np.ascontiguousarray, wide)
        for plane, channel, weight in zip(planes, channels, weights, strict=True):
            if plane.min() < plane.max():
                own = _roughness(channel.levels(plane))
                squares += np.multiply(np.square(own, out=own), weight, out=own)
        inner[...] = np.fmin(rank_of(np.sqrt(squares)), RANKS - 1)

    list(threads.map(rank, cut))
    return ranks


@np.errstate(all="ignore")
def _weights(centres: Floats, channels: Sequence[Channel]) -> Floats:
    """For each channel's squared roughness. They make all maps as rough as the roughest.

    Each map has a goal of its own. A faint map's few rough texels would otherwise be lost among
    the ranks of a strong one, where the trial seldom meets them.
    """

    def mean_square(plane: Floats, channel: Channel) -> float:
        lines = plane[::_SURVEYED].T, plane[:, ::_SURVEYED]
        return max(float(np.mean(_fourth_differences(channel.levels(x)) ** 2)) for x in lines)

    maps = [channel.map for channel in channels]
    by_map = np.bincount(maps, list(map(mean_square, centres, channels))) / np.bincount(maps)
    squares = np.maximum(np.nan_to_num(by_map[maps], posinf=0), _FAINT**2)
    return np.asarray(squares.max() / squares, np.float32)


def rank_of(levels: Floats) -> Floats:
    return np.asarray(2 * np.log2(levels / _SMOOTH), np.float32)


def bands(ranks: Ranks) -> list[slice]:
    """Of the rows whose texels have all their neighbours."""
    rows, columns = ranks.shape
    count, end = max(_BAND // columns, 64), rows - REACH if columns > 2 * REACH else 0
    return [slice(top, min(top + count, end)) for top in range(REACH, end, count)]


def _roughness(levels: Floats) -> Floats:
    """The larger fourth difference, across or upward. The rim is dropped."""
    inner = slice(REACH, -REACH)
    return np.maximum(_fourth_differences(levels[:, inner]), _fourth_differences(levels[inner].T).T)


def _fourth_differences(x: Floats) -> Floats:
    """Their sizes, down each column. They are 0 for a cubic."""
    bends = x[2:] + x[:-2]
    bends -= 2 * x[1:-1]
    found = bends[2:] + bends[:-2]
    found -= 2 * bends[1:-1]
    return np.abs(found, out=found)


def with_gaps(ranks: Ranks, covered: Indices) -> Ranks:
    """For a model, whose padding needs no samples and is no neighbour to judge by."""
    near = gaps = np.ones(ranks.shape, bool)
    gaps.flat[covered] = False
    for axis in (0, 1) * REACH:
        near = near | np.roll(near, 1, axis) | np.roll(near, -1, axis)
    return np.where(near, gaps + np.uint8(EDGE), ranks)


def beyond_centre(centres: Floats) -> Floats:
    """A smooth function's mean over a texel is its value plus this: 1/24 of its Laplacian."""
    found = (centres[2:, 1:-1] + centres[:-2, 1:-1]) + (centres[1:-1, 2:] + centres[1:-1, :-2])
    found -= 4 * centres[1:-1, 1:-1]
    return np.multiply(found, np.float32(1 / 24), out=found)
