"""A bake's default sampling: each texel gets the samples that it needs, and the maps are as good as
with 16 in every texel.

1. Every texel is sampled at its centre. Where a map is smooth, its neighbours then give the mean.
2. The texels are ranked by how rough the maps are around them.
3. A trial on some texels of each rank measures the error that each number of samples leaves. It
   also finds thin features that lie between the centres.
4. Each rank gets the number that meets the goal most cheaply.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...backends.executors import pool
from ...images.filters import Floats
from .options import USUAL_SAMPLES

Indices = NDArray[np.intp]
Doubles = NDArray[np.float64]
Ranks = NDArray[np.uint8]
# The means of so many samples in some texels. It is told what share of the bake that work spans.
Sample = Callable[[Indices, int, tuple[float, float]], Floats]

FEWEST_TEXELS = 2**19  # in a smaller map the trial would cost what it saves
CENTRES, _TRIED = 0.15, 0.2  # the shares of the work that are done after steps 1 and 3
EXPECTED_SAMPLES = 5

# Fibonacci numbers, since so many golden-ratio points form a lattice. 1 is the centre alone.
_COUNTS = 1, 5, 8, 13, 21, 34
_TRUTH = 55
_RANKS = 24  # each is √2 times as rough as the one before
_EDGE = _RANKS  # for a texel that lacks neighbours, and gets the usual samples. A gap is next.
_REACH = 2
_TRIAL, _TRIAL_OF_A_RANK = 8192, 384
_MARGIN = 0.8  # of the mean square error, since the trial only estimates it
_BAND, _CHUNK = 2**17, 2**20  # texels at a time


class Channel(NamedTuple):
    """How an error in one of the film's channels shows in its map."""

    map: int
    curve: str  # "color", "slope" or "plain"
    gain: float  # what it is multiplied by first
    negligible: float  # a root-mean-square error, in levels of 255

    def levels(self, values: Floats) -> Floats:
        """Near enough to what its file holds."""
        values = values * np.float32(self.gain)
        if self.curve == "color":
            np.sqrt(np.abs(values, out=values) + np.float32(0.003), out=values)
        elif self.curve == "slope":
            values /= np.sqrt(4 + 4 * values * values)
        return np.multiply(values, np.float32(255), out=values)


def ranked(centres: Floats, channels: Sequence[Channel], workers: int) -> Ranks:
    """Each texel's rank. `centres` has the shape (rows, columns, channels)."""
    ranks = np.full(centres.shape[:2], _EDGE, np.uint8)

    @np.errstate(all="ignore")
    def rank(band: slice) -> None:
        wide, inner = centres[band.start - _REACH : band.stop + _REACH], ranks[band, _REACH:-_REACH]
        roughness = np.ones(inner.shape, np.float32)  # less than one level is as good as smooth
        for k, channel in enumerate(channels):
            if (plane := wide[..., k].copy()).min() < plane.max():
                np.fmax(roughness, _roughness(channel.levels(plane)), out=roughness)
        inner[...] = np.minimum(2 * np.log2(roughness), _RANKS - 1)

    with pool(workers) as threads:
        list(threads.map(rank, _bands(ranks)))
    return ranks


def _bands(texels: NDArray[np.generic]) -> list[slice]:
    """Of the rows whose texels have all their neighbours."""
    rows, columns = texels.shape
    count, end = max(_BAND // columns, 64), rows - _REACH if columns > 2 * _REACH else 0
    return [slice(top, min(top + count, end)) for top in range(_REACH, end, count)]


def _roughness(levels: Floats) -> Floats:
    """The larger fourth difference, across or upward. It is 0 for a cubic. The rim is dropped."""

    def along(x: Floats) -> Floats:
        bends = x[2:] + x[:-2]
        bends -= 2 * x[1:-1]
        found = bends[2:] + bends[:-2]
        found -= 2 * bends[1:-1]
        return np.abs(found, out=found)

    inner = slice(_REACH, -_REACH)
    return np.maximum(along(levels[:, inner]), along(levels[inner].T).T)


def _box_means(centres: Floats) -> Floats:
    """A smooth function's mean over a texel is its value plus 1/24 of its Laplacian."""
    own = centres[1:-1, 1:-1]
    means = (centres[2:, 1:-1] + centres[:-2, 1:-1]) + (centres[1:-1, 2:] + centres[1:-1, :-2])
    means -= 4 * own
    means *= np.float32(1 / 24)
    return np.add(means, own, out=means)


def with_gaps(ranks: Ranks, covered: Indices) -> Ranks:
    """For a model, whose padding needs no samples and is no neighbour to judge by."""
    near = gaps = np.ones(ranks.shape, bool)
    gaps.flat[covered] = False
    for axis in (0, 1) * _REACH:
        near = near | np.roll(near, 1, axis) | np.roll(near, -1, axis)
    return np.where(near, gaps + np.uint8(_EDGE), ranks)


def refine(
    centres: Floats, ranks: Ranks, channels: Sequence[Channel], sample: Sample, workers: int
) -> None:
    """Turns `centres` into means, in place. A texel holds its centre until it is sampled."""
    sizes = np.array([np.count_nonzero(ranks == rank) for rank in range(_EDGE + 1)])
    errors, goal = _trial(centres, ranks, sizes, channels, sample)
    counts = np.array([*_cheapest(errors, goal, sizes[:_EDGE]), USUAL_SAMPLES, 0], np.uint8)
    wanted, means = counts[ranks], centres.reshape(-1, len(channels))
    _smooth(centres, wanted == 1, workers)
    done, total = 0, int(np.sum(sizes * counts[:-1], where=counts[:-1] > 1, dtype=np.int64))
    for start in range(0, len(means), _CHUNK):
        chunk = wanted.ravel()[start : start + _CHUNK]
        for count in sorted(set(counts.tolist()) - {0, 1}):
            if len(texels := start + np.flatnonzero(chunk == count)):
                before, done = done, done + count * len(texels)
                first, last = (_TRIED + (1 - _TRIED) * (x / total) for x in (before, done))
                _whole(means)[texels] = _whole(sample(texels, count, (first, last)))


def _whole(texels: Floats) -> NDArray[np.void]:
    """A view with one item for all of a texel's channels, which NumPy moves much faster."""
    return texels.view(f"V{texels[0].nbytes}")[:, 0]


def _smooth(centres: Floats, chosen: NDArray[np.bool], workers: int) -> None:
    """Gives the chosen texels the means that their neighbours' centres imply."""
    bands = [band for band in _bands(chosen) if chosen[band].any()]
    # Copies, since the bands beside each one change meanwhile.
    rims = [centres[[band.start - 1, band.stop]] for band in bands]

    def smooth(band: slice, rim: Floats) -> None:
        wide = np.concatenate([rim[:1], centres[band], rim[1:]])
        for k, row in enumerate(range(band.start, band.stop)):  # which keeps it in cache
            means = _box_means(wide[k : k + 3])[0]
            np.copyto(_whole(centres[row, 1:-1]), _whole(means), where=chosen[row, 1:-1])

    with pool(workers) as threads:
        list(threads.map(smooth, bands, rims))


def _trial(
    centres: Floats, ranks: Ranks, sizes: Indices, channels: Sequence[Channel], sample: Sample
) -> tuple[Doubles, Doubles]:
    """What each rank adds to each map's mean square error, as [count, rank, map]; and the goal."""
    tried, all_texels = [], int(sizes.sum())
    for rank, size in enumerate(sizes[:_EDGE].tolist()):
        count = min(size, max(_TRIAL * size // all_texels, _TRIAL_OF_A_RANK))
        # One from each of so many equal runs, at no place that a pattern is likely to repeat with.
        places = (np.arange(count) + np.arange(count) * 0.618034 % 1) * (size / max(count, 1))
        tried.append(np.flatnonzero(ranks == rank)[places.astype(np.intp)])
    texels, lengths = np.concatenate(tried), list(map(len, tried))
    of_rank = np.repeat(np.diag(sizes[:_EDGE] / np.maximum(lengths, 1) / all_texels), lengths, 1)
    of_map = np.equal.outer([channel.map for channel in channels], np.arange(channels[-1].map + 1))

    def levels(count: int) -> Doubles:
        if count > 1 and len(texels):
            values = sample(texels, count, (CENTRES, CENTRES))
        else:
            (rows, columns), (down, right) = np.divmod(texels, ranks.shape[1]), np.mgrid[-1:2, -1:2]
            values = _box_means(centres[rows + down[..., None], columns + right[..., None]])[0, 0]
        with np.errstate(all="ignore"):
            found = [channel.levels(x) for channel, x in zip(channels, values.T, strict=True)]
        return np.nan_to_num(found).T.astype(float)

    truth = levels(_TRUTH)
    usual, *errors = (
        of_rank @ (levels(count) - truth) ** 2 @ (of_map / of_map.sum(axis=0))
        for count in (USUAL_SAMPLES, *_COUNTS)
    )
    negligible = list({channel.map: channel.negligible for channel in channels}.values())
    return np.array(errors), _MARGIN * np.maximum(usual.sum(axis=0), np.square(negligible))


def _cheapest(errors: Doubles, goal: Doubles, sizes: Indices) -> Indices:
    """For each rank, one of the counts. It keeps making the step that gains most for its cost."""
    costs = np.outer([count - count % 2 for count in _COUNTS], sizes)  # odd ones have the centre
    chosen, each = np.zeros(len(sizes), np.intp), np.arange(len(sizes))
    while np.any(short := (now := errors[chosen, each]).sum(axis=0) > goal):
        gains, more = ((now - errors) / goal) @ short, costs - costs[chosen, each]
        worth = np.divide(gains, more, out=np.zeros_like(gains), where=more > 0)
        if not worth.max() > 0:
            break
        count, rank = np.unravel_index(worth.argmax(), worth.shape)
        chosen[rank] = count
    return np.take(_COUNTS, chosen)
