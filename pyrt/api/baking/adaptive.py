"""A bake's default sampling: each texel gets the samples that it needs, and the maps are as good as
with 16 in every texel.

1. Every texel is sampled at its centre. Where a map is smooth, its neighbours then give the mean.
2. The texels are ranked by how rough the maps are around them.
3. A trial on some texels of each rank measures the error that each number of samples leaves. It
   also finds thin features that lie between the centres.
4. Each rank gets the number that meets the goal most cheaply.
5. A thin line that those samples have found is followed through the texels that looked smooth.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...backends.executors import pool
from ...images.filters import Floats
from . import cubature
from .cubature import Rule
from .options import USUAL_SAMPLES

Indices = NDArray[np.intp]
Doubles = NDArray[np.float64]
Ranks = NDArray[np.uint8]
# The means of so many samples in some texels. It is told what share of the bake that work spans.
Sample = Callable[[Indices, Rule, tuple[float, float]], Floats]

FEWEST_TEXELS = 2**19  # in a smaller map the trial would cost what it saves
CENTRES, _TRIED, _SAMPLED = 0.15, 0.2, 0.99  # the shares of the work after steps 1, 3 and 4
EXPECTED_SAMPLES = 5

_RANKS = 24  # each is √2 times as rough as the one before
_EDGE = _RANKS  # for a texel that lacks neighbours, and gets the usual samples. A gap is next.
_REACH = 2
_KNEE = 32
_VISIBLE = 2.0  # in levels of 255
_WORST = 1.2  # times the usual mean square error, in any one rank
_MUCH = 6  # ranks
_LONGEST_GAP = 256  # texels along a thin line, from each of its ends
_TRIAL, _TRIAL_OF_A_RANK = 8192, 384
_MARGIN = 0.8  # of the mean square error, since the trial only estimates it
_BAND, _CHUNK = 2**17, 2**20  # texels at a time


class Channel(NamedTuple):
    """How an error in one of the film's channels shows in its map."""

    map: int
    curve: str  # "color", "slope" or "plain"
    black: float
    gain: float  # what takes it from `black` to 1
    negligible: float  # a root-mean-square error, in levels of 255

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


def _beyond_centre(centres: Floats) -> Floats:
    """A smooth function's mean over a texel is its value plus this: 1/24 of its Laplacian."""
    found = (centres[2:, 1:-1] + centres[:-2, 1:-1]) + (centres[1:-1, 2:] + centres[1:-1, :-2])
    found -= 4 * centres[1:-1, 1:-1]
    return np.multiply(found, np.float32(1 / 24), out=found)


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
    by_row = np.array([np.bincount(row, minlength=_EDGE + 2) for row in ranks])
    sizes = by_row.sum(axis=0)[: _EDGE + 1]
    errors = _trial(centres, _tried(ranks, by_row), channels, sample)
    rules = [*_cheapest(errors, sizes[:_EDGE], channels), cubature.even(USUAL_SAMPLES)]
    counts = np.array([*(rule.count for rule in rules), 0], np.uint8)
    means, outposts = centres.reshape(-1, len(channels)), _outposts(ranks, counts)
    before = means[outposts]
    _smooth(centres, ranks, counts == 1, workers)
    used = [rule for rule in dict.fromkeys(rules) if rule.cost]
    numbers = np.array(
        [used.index(x) if x in used else len(used) for x in (*rules, None)], np.uint8
    )
    done, total = 0, sum(size * rule.cost for size, rule in zip(sizes.tolist(), rules, strict=True))
    for start in range(0, len(means), _CHUNK):
        chunk = numbers[ranks.ravel()[start : start + _CHUNK]]
        for number, rule in enumerate(used):
            if len(texels := start + np.flatnonzero(chunk == number)):
                began, done = done, done + rule.cost * len(texels)
                first, last = (_TRIED + (_SAMPLED - _TRIED) * (x / total) for x in (began, done))
                _put(means, texels, sample(texels, rule, (first, last)))

    _follow(
        means, ranks, (counts > 0) & (counts < USUAL_SAMPLES), outposts, before, channels, sample
    )


def _follow(
    means: Floats,
    ranks: Ranks,
    may_miss: NDArray[np.bool],
    texels: Indices,
    before: Floats,
    channels: Sequence[Channel],
    sample: Sample,
) -> None:
    """What samples have added to some texels may go on in neighbours that looked smoother."""
    flat = ranks.reshape(-1)
    for turn in range(_LONGEST_GAP // _REACH):
        # Beside a true edge, the texels two away look smooth and are. A line's hits may be apart.
        steps = np.arange(-_REACH, _REACH + 1) if turn else np.arange(-1, 2)
        added = abs(_levels(means[texels], channels) - _levels(before, channels)).max(1)
        beside = texels[added > _VISIBLE, None] + (steps[:, None] * ranks.shape[1] + steps).ravel()
        looked_smooth = flat[beside] < 2 * np.log2(added[added > _VISIBLE, None])
        if not len(texels := np.unique(beside[looked_smooth & may_miss[flat[beside]]])):
            break
        before, flat[texels] = means[texels], _EDGE
        means[texels] = sample(texels, cubature.even(USUAL_SAMPLES), (_SAMPLED, _SAMPLED))


def _outposts(ranks: Ranks, counts: Ranks) -> Indices:
    """The rough texels beside a much smoother one that gets no more than its centre."""
    found, alone = [np.zeros(0, np.intp)], int(np.flatnonzero(counts == 1).max(initial=-1))
    for band in _bands(ranks):
        wide = ranks[band.start - 1 : band.stop + 1]
        least = np.minimum(np.minimum(wide[:-2], wide[2:]), own := wide[1:-1])
        least = np.minimum(np.minimum(np.roll(least, 1, 1), np.roll(least, -1, 1)), least)
        chosen = (least <= alone) & (own - least >= _MUCH) & (own < _EDGE)
        found.append(np.flatnonzero(chosen) + band.start * ranks.shape[1])
    return np.concatenate(found)


def _levels(texels: Floats, channels: Sequence[Channel]) -> Floats:
    with np.errstate(all="ignore"):
        found = [channel.levels(x) for channel, x in zip(channels, texels.T, strict=True)]
    return np.transpose(found)


def _put(means: Floats, texels: Indices, values: Floats) -> None:
    for plane, own in zip(means.T, values.T, strict=True):
        plane[texels] = own


def _smooth(centres: Floats, ranks: Ranks, chosen: NDArray[np.bool], workers: int) -> None:
    """Gives the texels of the chosen ranks the means that their neighbours' centres imply."""
    bands = [band for band in _bands(ranks) if chosen.take(ranks[band]).any()]
    # Copies, since the bands beside each one change meanwhile.
    rims = [centres[[band.start - 1, band.stop]] for band in bands]

    def smooth(band: slice, rim: Floats) -> None:
        wanted = chosen[ranks[band, 1:-1]].astype(np.float32)
        for k in range(centres.shape[2]):
            wide = np.concatenate([rim[:1, :, k], centres[band, :, k], rim[1:, :, k]])
            if wide.min() < wide.max():
                centres[band, 1:-1, k] += wanted * _beyond_centre(wide)

    with pool(workers) as threads:
        list(threads.map(smooth, bands, rims))


def _tried(ranks: Ranks, by_row: Indices) -> list[Indices]:
    """Some texels of each rank. `by_row` counts each rank in each row."""
    tried, ends = [], by_row.cumsum(axis=0)
    for rank, size in enumerate(ends[-1, :_EDGE].tolist()):
        count = min(size, max(_TRIAL * size // int(ends[-1, :-1].sum()), _TRIAL_OF_A_RANK))
        # One from each of so many equal runs, at no place that a pattern is likely to repeat with.
        places = (np.arange(count) + np.arange(count) * 0.618034 % 1) * (size / max(count, 1))
        rows = ends[:, rank].searchsorted(places, "right")
        within = places.astype(np.intp) - ends[rows, rank]  # counted from the row's end
        pairs = zip(rows.tolist(), within.tolist(), strict=True)
        columns = [(ranks[row] == rank).nonzero()[0][k] for row, k in pairs]
        tried.append(rows * ranks.shape[1] + np.array(columns, np.intp))
    return tried


def _trial(
    centres: Floats,
    tried: Sequence[Indices],
    channels: Sequence[Channel],
    sample: Sample,
) -> Doubles:
    """Mean square errors, by rule, rank and map."""
    texels, lengths = np.concatenate(tried), list(map(len, tried))
    of_rank = np.repeat(np.diag(1 / np.maximum(lengths, 1)), lengths, 1)
    of_map = np.equal.outer([channel.map for channel in channels], np.arange(channels[-1].map + 1))

    def levels(rule: Rule) -> Doubles:
        if rule.cost and len(texels):
            values = sample(texels, rule, (CENTRES, CENTRES))
        else:
            (rows, columns), (down, right) = (
                np.divmod(texels, centres.shape[1]),
                np.mgrid[-1:2, -1:2],
            )
            around = centres[rows + down[..., None], columns + right[..., None]]
            values = around[1, 1] + _beyond_centre(around)[0, 0]
        return np.nan_to_num(_levels(values, channels)).astype(float)

    truth = levels(cubature.reference())
    squares = ((levels(rule) - truth) ** 2 for rule in cubature.choices())
    return np.array([of_rank @ each @ (of_map / of_map.sum(axis=0)) for each in squares])


def _cheapest(errors: Doubles, sizes: Indices, channels: Sequence[Channel]) -> list[Rule]:
    """A rule for each rank. It keeps making the step that gains most for its cost."""
    rules = cubature.choices()
    usual = errors[rules.index(cubature.even(USUAL_SAMPLES))]
    # No rank may be visibly worse, however much better the others are.
    passes = np.all(errors <= np.maximum(_WORST * usual, _VISIBLE**2 / 4), axis=2)
    chosen, each = passes.argmax(axis=0), np.arange(len(sizes))
    shares, costs = sizes / max(sizes.sum(), 1), np.outer([rule.cost for rule in rules], sizes)
    negligible = list({channel.map: channel.negligible for channel in channels}.values())
    goal = np.maximum(shares @ usual, np.square(negligible))
    errors = errors * shares[:, None] / (_MARGIN * goal)
    while np.any(short := (now := errors[chosen, each]).sum(axis=0) > 1):
        gains, more = (now - errors) @ short, costs - costs[chosen, each]
        worth = np.divide(gains, more, out=np.zeros_like(gains), where=passes & (more > 0))
        if not worth.max() > 0:
            break
        rule, rank = np.unravel_index(worth.argmax(), worth.shape)
        chosen[rank] = rule
    return [rules[k] for k in chosen]
