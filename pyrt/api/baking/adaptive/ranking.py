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

RANKS = 24  # each is √2 times as rough as the one before
EDGE = RANKS  # for a texel that lacks neighbours, and gets the usual samples. A gap is next.
REACH = 2
VISIBLE = 2.0  # in levels of 255
_KNEE = 32
_BAND = 2**17  # texels at a time


class Channel(NamedTuple):
    """How an error in one of the film's channels shows in its map."""

    map: int
    curve: str  # "color", "slope" or "plain"
    black: float
    gain: float  # what takes it from `black` to 1
    negligible: float  # a root-mean-square error, in levels of 255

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

    @np.errstate(all="ignore")
    def rank(band: slice) -> None:
        wide, inner = centres[:, band.start - REACH : band.stop + REACH], ranks[band, REACH:-REACH]
        roughness = np.ones(inner.shape, np.float32)  # less than one level is as good as smooth
        for plane, channel in zip(map(np.ascontiguousarray, wide), channels, strict=True):
            if plane.min() < plane.max():
                np.fmax(roughness, _roughness(channel.levels(plane)), out=roughness)
        inner[...] = np.minimum(rank_of(roughness), RANKS - 1)

    list(threads.map(rank, bands(ranks)))
    return ranks


def rank_of(levels: Floats) -> Floats:
    return 2 * np.log2(levels)


def bands(ranks: Ranks) -> list[slice]:
    """Of the rows whose texels have all their neighbours."""
    rows, columns = ranks.shape
    count, end = max(_BAND // columns, 64), rows - REACH if columns > 2 * REACH else 0
    return [slice(top, min(top + count, end)) for top in range(REACH, end, count)]


def _roughness(levels: Floats) -> Floats:
    """The larger fourth difference, across or upward. It is 0 for a cubic. The rim is dropped."""

    def along(x: Floats) -> Floats:
        bends = x[2:] + x[:-2]
        bends -= 2 * x[1:-1]
        found = bends[2:] + bends[:-2]
        found -= 2 * bends[1:-1]
        return np.abs(found, out=found)

    inner = slice(REACH, -REACH)
    return np.maximum(along(levels[:, inner]), along(levels[inner].T).T)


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
