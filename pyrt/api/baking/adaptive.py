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
_SMOOTHEST = 1.0  # in levels of 255
_EDGE = _RANKS  # the rank of a texel that lacks neighbours, and gets the usual samples
_REACH = 2
_TRIAL, _TRIAL_OF_A_RANK = 8192, 384
_MARGIN = 0.8  # of the mean square error, since the trial only estimates it
_BAND, _CHUNK = 2**17, 2**19  # texels at a time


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
    """Each texel's rank. `centres`, of shape (rows, columns, channels), become means in place."""
    rows, columns, _ = centres.shape
    ranks = np.full((rows, columns), _EDGE, np.uint8)
    if min(rows, columns) <= 2 * _REACH:
        return ranks
    count = max(_BAND // columns, 64)
    bands = [(top, min(top + count, rows - _REACH)) for top in range(_REACH, rows - _REACH, count)]
    # Copies, since the bands beside each one change meanwhile.
    rims = [(centres[a - _REACH : a].copy(), centres[b : b + _REACH].copy()) for a, b in bands]

    def rank(band: tuple[int, int], rim: tuple[Floats, Floats]) -> None:
        own = centres[slice(*band)]
        roughness = np.zeros((len(own), columns - 2 * _REACH), np.float32)
        for k, channel in enumerate(channels):
            plane = np.concatenate([rim[0][..., k], own[..., k], rim[1][..., k]])
            if plane.min() < plane.max():
                np.fmax(roughness, _roughness(channel.levels(plane)), out=roughness)
                own[:, _REACH:-_REACH, k] = _box_means(plane[1:-1, 1:-1])
        steps = 2 * np.log2(np.clip(roughness / _SMOOTHEST, 1, 2 ** (_RANKS / 2 - 0.25)))
        ranks[slice(*band), _REACH:-_REACH] = steps

    with pool(workers) as threads:
        list(threads.map(np.errstate(all="ignore")(rank), bands, rims))
    return ranks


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


def beside_gaps(ranks: Ranks, covered: Indices) -> Ranks:
    """The ranks of a model's `covered` texels. Padding is no neighbour to judge by."""
    gaps = np.ones(ranks.shape, bool)
    gaps.flat[covered] = False
    for axis in (0, 1) * _REACH:
        gaps = gaps | np.roll(gaps, 1, axis) | np.roll(gaps, -1, axis)
    return np.where(gaps, np.uint8(_EDGE), ranks).ravel()[covered]


def refine(means: Floats, ranks: Ranks, channels: Sequence[Channel], sample: Sample) -> None:
    """`means` has a row for each texel, and is changed in place."""
    sizes = np.array([np.count_nonzero(ranks == rank) for rank in range(_RANKS + 1)])
    errors, goal = _trial(means, ranks, sizes, channels, sample)
    counts = np.append(_cheapest(errors, goal, sizes[:_EDGE]), USUAL_SAMPLES).astype(np.uint8)
    done, total = 0, int(np.sum(sizes * counts, where=counts > 1, dtype=np.int64))
    for start in range(0, len(ranks), 2 * _CHUNK):
        wanted = counts[ranks[start : start + 2 * _CHUNK]]
        for count in sorted(set(counts.tolist()) - {1}):
            if len(texels := start + np.flatnonzero(wanted == count)):
                before, done = done, done + count * len(texels)
                first, last = (_TRIED + (1 - _TRIED) * (x / total) for x in (before, done))
                means[texels] = sample(texels, count, (first, last))


def _trial(
    means: Floats, ranks: Ranks, sizes: Indices, channels: Sequence[Channel], sample: Sample
) -> tuple[Doubles, Doubles]:
    """What each rank adds to each map's mean square error, as [count, rank, map]; and the goal."""
    tried = []
    for rank, size in enumerate(sizes[:_EDGE].tolist()):
        count = min(size, max(_TRIAL * size // len(ranks), _TRIAL_OF_A_RANK))
        # One from each of so many equal runs, at no place that a pattern is likely to repeat with.
        places = (np.arange(count) + np.arange(count) * 0.618034 % 1) * (size / max(count, 1))
        tried.append(np.flatnonzero(ranks == rank)[places.astype(np.intp)])
    texels, lengths = np.concatenate(tried), list(map(len, tried))
    of_rank = np.repeat(np.diag(sizes[:_EDGE] / np.maximum(lengths, 1) / len(ranks)), lengths, 1)
    of_map = np.equal.outer([channel.map for channel in channels], np.arange(channels[-1].map + 1))

    def levels(count: int) -> Doubles:
        sampled = count > 1 and len(texels)
        values = sample(texels, count, (CENTRES, CENTRES)) if sampled else means[texels]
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
    costs = np.outer([0, *_COUNTS[1:]], sizes)
    chosen, each = np.zeros(len(sizes), np.intp), np.arange(len(sizes))
    while np.any(short := (now := errors[chosen, each]).sum(axis=0) > goal):
        gains, more = ((now - errors) / goal) @ short, costs - costs[chosen, each]
        worth = np.divide(gains, more, out=np.zeros_like(gains), where=more > 0)
        if not worth.max() > 0:
            break
        count, rank = np.unravel_index(worth.argmax(), worth.shape)
        chosen[rank] = count
    return np.take(_COUNTS, chosen)
