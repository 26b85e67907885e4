"""A bake's default sampling: each texel gets the samples that it needs, and the maps are as good as
with 16 in every texel.

1. Every texel is sampled at its centre. Where a map is smooth, its neighbours then give the mean.
2. The texels are ranked by how rough the maps are around them.
3. A trial on some texels of each rank measures the error that each cubature rule leaves. It also
   finds thin features that lie between the centres.
4. Each rank gets the rule that meets the goal most cheaply.
5. A thin line that those samples have found is followed through the texels that looked smooth.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from functools import reduce

import numpy as np
from numpy.typing import NDArray

from ....images.filters import Floats
from ..cubature import Rule, even
from ..options import USUAL_SAMPLES
from . import trial
from .ranking import EDGE, REACH, VISIBLE, Channel, Indices, Ranks, bands, beyond_centre, rank_of

# Each channel's means in some texels. It is told what share of the bake that work spans.
Means = Callable[[Indices, Rule, tuple[float, float]], Floats]

FEWEST_TEXELS = 2**19  # in a smaller map the trial would cost what it saves
CENTRES, _TRIED, _SAMPLED = 0.15, 0.2, 0.99  # the shares of the work after steps 1, 3 and 4
EXPECTED_SAMPLES = 4

_MUCH = 6  # ranks
_LONGEST_GAP = 256  # texels along a thin line, from each of its ends
_CHUNK = 2**20  # texels at a time


class Refiner:
    """Turns `centres`, of shape (channels, rows, columns), into means in place.

    A texel holds its centre until it is sampled.
    """

    def __init__(
        self,
        centres: Floats,
        ranks: Ranks,
        channels: Sequence[Channel],
        sample: Means,
        threads: Executor,
    ) -> None:
        self._centres, self._runs = centres, centres.reshape(len(centres), -1, copy=False)
        self._ranks, self._channels, self._sample, self._threads = ranks, channels, sample, threads

    def run(self, choices: Sequence[Rule]) -> None:
        ranks = self._ranks
        by_row = np.array([np.bincount(row, minlength=EDGE + 2) for row in ranks])
        rules = trial.chosen_rules(choices, self._centres, ranks, by_row, self._channels, self._try)
        rules.append(even(USUAL_SAMPLES))
        counts = np.array([*(rule.count for rule in rules), 0], np.uint8)
        outposts = _outposts(ranks, counts)
        before = self._levels(outposts)
        self._smooth(counts == 1)
        self._apply(rules, by_row.sum(axis=0)[:-1].tolist())
        self._follow((counts > 0) & (counts < USUAL_SAMPLES), outposts, before)

    def _try(self, texels: Indices, rule: Rule) -> Floats:
        return self._sample(texels, rule, (CENTRES, CENTRES))

    def _smooth(self, chosen: NDArray[np.bool]) -> None:
        """Gives the texels of the chosen ranks the means that their neighbours' centres imply."""
        centres, cut = self._centres, bands(self._ranks)
        # Copies, since the bands beside each one change meanwhile.
        rims = [centres[:, [band.start - 1, band.stop]] for band in cut]

        def smooth(band: slice, rim: Floats) -> None:
            wanted = chosen.astype(np.float32).take(self._ranks[band, 1:-1])
            for plane, (above, below) in zip(centres, rim, strict=True):
                wide = np.vstack([above, plane[band], below])
                if wide.min() < wide.max():
                    plane[band, 1:-1] += np.multiply(more := beyond_centre(wide), wanted, out=more)

        list(self._threads.map(smooth, cut, rims))

    def _apply(self, rules: Sequence[Rule], sizes: Sequence[int]) -> None:
        """Samples each rank's texels by its rule."""
        used = [rule for rule in dict.fromkeys(rules) if rule.cost]
        numbers = np.array([used.index(x) if x in used else -1 for x in (*rules, None)], np.int8)
        done, total = 0, sum(size * rule.cost for size, rule in zip(sizes, rules, strict=True))
        for start in range(0, self._ranks.size, _CHUNK):
            chunk = numbers.take(self._ranks.ravel()[start : start + _CHUNK])
            for number, rule in enumerate(used):
                if len(texels := start + np.flatnonzero(chunk == number)):
                    began, done = done, done + rule.cost * len(texels)
                    first, last = (_TRIED + (_SAMPLED - _TRIED) * x / total for x in (began, done))
                    self._resample(texels, rule, (first, last))

    def _resample(self, texels: Indices, rule: Rule, span: tuple[float, float]) -> None:
        def put(run: Floats, means: Floats) -> None:
            run[texels] = means

        list(self._threads.map(put, self._runs, self._sample(texels, rule, span)))

    def _follow(self, may_miss: NDArray[np.bool], texels: Indices, before: list[Floats]) -> None:
        """What samples have added to some texels may go on in neighbours that looked smoother."""
        flat, width = self._ranks.reshape(-1), self._ranks.shape[1]
        for turn in range(_LONGEST_GAP // REACH):
            added = reduce(np.maximum, map(abs, map(np.subtract, self._levels(texels), before)))
            texels, roughness = texels[added > VISIBLE], rank_of(added[added > VISIBLE])
            # Two texels from a true edge all is smooth, but a line's hits may lie that far apart.
            steps = np.arange(-REACH, REACH + 1) if turn else np.arange(-1, 2)
            beside = texels + (steps[:, None] * width + steps).reshape(-1, 1)
            beside = beside[flat.take(beside) < roughness]
            if not len(texels := np.unique(beside[may_miss[flat[beside]]])):
                break
            before, flat[texels] = self._levels(texels), EDGE
            self._resample(texels, even(USUAL_SAMPLES), (_SAMPLED, _SAMPLED))

    def _levels(self, texels: Indices) -> list[Floats]:
        def levels(channel: Channel, run: Floats) -> Floats:
            return channel.levels(run[texels])

        return list(self._threads.map(levels, self._channels, self._runs))


def _outposts(ranks: Ranks, counts: Ranks) -> Indices:
    """The rough texels beside a much smoother one that gets no more than its centre."""
    found, alone = [np.zeros(0, np.intp)], int(np.flatnonzero(counts == 1).max(initial=-1))
    for band in bands(ranks):
        wide = ranks[band.start - 1 : band.stop + 1]
        least = np.minimum(np.minimum(wide[:-2], wide[2:]), own := wide[1:-1])
        least = np.minimum(np.minimum(np.roll(least, 1, 1), np.roll(least, -1, 1)), least)
        chosen = (least <= alone) & (own - least >= _MUCH) & (own < EDGE)
        found.append(np.flatnonzero(chosen) + band.start * ranks.shape[1])
    return np.concatenate(found)
