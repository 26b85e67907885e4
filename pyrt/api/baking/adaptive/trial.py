"""Tries each cubature rule on some texels of each rank, and chooses one for the rank."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from ....images.filters import Floats
from .. import cubature
from ..cubature import Doubles, Rule
from ..options import USUAL_SAMPLES
from .ranking import RANKS, VISIBLE, Channel, Indices, Ranks, beyond_centre

_WORST = 1.2  # times the usual mean square error, in any one rank
# Texels to try: shared out by the ranks' sizes, by those times their roughness, and in any rank.
_BY_SIZE, _BY_ROUGHNESS, _FEWEST = 8192, 10240, 96
_NEGLIGIBLE = 255 / 65535  # one step of a 16-bit file, in levels of 255
# The trial only estimates an error. So it aims at this share of the mean square, and adds so many
# standard errors, which are large where a few texels hold most of it.
_MARGIN, _DOUBT = 0.85, 0.5


def chosen_rules(
    rules: Sequence[Rule],
    centres: Floats,
    ranks: Ranks,
    by_row: Indices,
    channels: Sequence[Channel],
    sample: Callable[[Indices, Rule], Floats],
) -> list[Rule]:
    """One of the `rules` for each rank. `by_row` counts each rank in each row."""
    errors = _errors(rules, centres, _tried(ranks, by_row), channels, sample)
    return _cheapest(rules, errors, by_row.sum(axis=0)[:RANKS])


def _tried(ranks: Ranks, by_row: Indices) -> list[Indices]:
    tried, ends = [], by_row.cumsum(axis=0)
    sizes = ends[-1, :RANKS]
    rough = sizes * np.sqrt(2) ** np.arange(RANKS)  # most of the error is in few texels
    wanted = np.maximum(
        sizes / ends[-1, :-1].sum() * _BY_SIZE, _BY_ROUGHNESS * rough / max(rough.sum(), 1)
    )
    counts = np.minimum(sizes, np.maximum(wanted.astype(int), _FEWEST))
    for rank, (size, count) in enumerate(zip(sizes.tolist(), counts.tolist(), strict=True)):
        # One from each of so many equal runs, at no place that a pattern is likely to repeat with.
        places = (np.arange(count) + np.arange(count) * cubature.GOLDEN % 1) * (
            size / max(count, 1)
        )
        rows = ends[:, rank].searchsorted(places, "right")
        within = places.astype(np.intp) - ends[rows, rank]  # counted from the row's end
        pairs = zip(rows.tolist(), within.tolist(), strict=True)
        columns = [(ranks[row] == rank).nonzero()[0][k] for row, k in pairs]
        tried.append(rows * ranks.shape[1] + np.array(columns, np.intp))
    return tried


def _errors(
    rules: Sequence[Rule],
    centres: Floats,
    tried: Sequence[Indices],
    channels: Sequence[Channel],
    sample: Callable[[Indices, Rule], Floats],
) -> Doubles:
    """Mean square errors, by rule, rank and map. All but the usual rule's lean to the high side."""
    texels, lengths = np.concatenate(tried), list(map(len, tried))
    of_rank = np.repeat(np.diag(1 / np.maximum(lengths, 1)), lengths, 1)
    of_map = np.equal.outer([channel.map for channel in channels], np.arange(channels[-1].map + 1))

    def smoothed() -> list[Floats]:
        rows, columns = np.divmod(texels, centres.shape[2])
        down, right = np.mgrid[-1:2, -1:2][..., None]
        squares = (plane[rows + down, columns + right] for plane in centres)
        return [square[1, 1] + beyond_centre(square)[0, 0] for square in squares]

    def levels(rule: Rule) -> Doubles:
        means = sample(texels, rule) if rule.cost and len(texels) else smoothed()
        found = [channel.levels(x) for channel, x in zip(channels, means, strict=True)]
        return np.nan_to_num(np.transpose(found)).astype(float)

    def error(rule: Rule) -> Doubles:
        squares = (levels(rule) - truth) ** 2 @ (of_map / of_map.sum(axis=0))
        means = of_rank @ squares
        variances = np.maximum(of_rank @ squares**2 - means**2, 0) / np.maximum(lengths, 1)[:, None]
        doubt = 0 if rule is cubature.even(USUAL_SAMPLES) else _DOUBT
        return np.asarray(means + doubt * np.sqrt(variances))

    truth = levels(cubature.reference())
    return np.array(list(map(error, rules)))


def _cheapest(rules: Sequence[Rule], errors: Doubles, sizes: Indices) -> list[Rule]:
    """A rule for each rank. It keeps making the step that gains most for its cost."""
    usual = errors[rules.index(cubature.even(USUAL_SAMPLES))]
    # No rank may be visibly worse, however much better the others are.
    passes = np.all(errors <= np.maximum(_WORST * usual, VISIBLE**2 / 4), axis=2)
    chosen, each = passes.argmax(axis=0), np.arange(len(sizes))
    shares = sizes / max(sizes.sum(), 1)
    costs = np.outer([rule.cost for rule in rules], shares)
    goal = np.maximum(shares @ usual, _NEGLIGIBLE**2)
    errors = errors * shares[:, None] / (_MARGIN * goal)
    while np.any(short := (now := errors[chosen, each]).sum(axis=0) > 1):
        gains = np.minimum(now - errors, now.sum(axis=0) - 1) @ short  # none beyond the goal
        more = costs - costs[chosen, each]
        worth = np.divide(gains, more, out=np.zeros_like(gains), where=passes & (more > 0))
        if not worth.max() > 0:
            break
        rule, rank = np.unravel_index(worth.argmax(), worth.shape)
        chosen[rank] = rule
    if costs[chosen, each].sum() > USUAL_SAMPLES:
        return [cubature.even(USUAL_SAMPLES)] * len(sizes)
    return [rules[k] for k in chosen]
