"""The table that gives each noise its value in each draw of a pixel's average.

A round of draws takes each stratum of each noise once. Further rounds take other places in the
strata, and combine them in other ways.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...ir import graph
from ...ir.graph import Node, Table
from ...maths.vec import Field
from ...noise.distribution import SHARES, TAIL, WHOLE, normal
from ...noise.fading import Faded
from ...tracing.tracer import Tracer

ROUND = len(SHARES)
ROUNDS = 5  # if one is too few
_CANDIDATES = 2000


class Deal(NamedTuple):
    """Each `number` combines the noises' strata in another way."""

    number: int = 0
    rounds: int = 1
    is_for_all: bool = False  # otherwise only far pixels make further rounds


def row(marks: tuple[Faded, ...], draw: Node, deal: Deal) -> Iterator[Field]:
    """A draw's share of its round, and then each noise's columns."""
    tables, scales = _packed(marks, deal)
    words = [Tracer(word) for table in tables for word in graph.row(table, draw)]
    bits = _bits(deal)
    for k, (step, least) in enumerate(scales):
        word, start = divmod(k * bits, 32)
        yield (words[word] >> start & 2**bits - 1).astype(np.float32) * step + least


def _bits(deal: Deal) -> int:
    """Drivers compile long tables slowly, but a byte is too coarse for places within a stratum."""
    return 8 if deal.rounds == 1 else 16


@lru_cache(maxsize=64)  # so that a shader's functions share them
def _packed(marks: tuple[Faded, ...], deal: Deal) -> tuple[list[Table], list[tuple[float, float]]]:
    """With a step and a least value for each column."""
    bits = _bits(deal)
    columns = np.hstack([_round(marks, deal.number, k) for k in range(deal.rounds)])
    lows, highs = columns.min(axis=1), columns.max(axis=1)
    steps = np.maximum(highs - lows, 1e-6) / (2**bits - 2)  # which has a level for the middle
    scales = [(1 / WHOLE, 0.0), *zip(steps.tolist(), lows.tolist(), strict=True)]
    shares = np.tile(SHARES * WHOLE, deal.rounds)
    levels = np.rint([shares, *((columns - lows[:, None]) / steps[:, None])])
    padded = np.pad(levels, [(0, -len(levels) % (32 // bits)), (0, 0)])
    words = np.ascontiguousarray(padded.T, f"<u{bits // 8}").view("<u4")
    return [Table("draws", words[:, k : k + 4]) for k in range(0, words.shape[1], 4)], scales


def _round(marks: tuple[Faded, ...], number: int, k: int) -> NDArray[np.float64]:
    """Further rounds also mirror some noises' strata, so that their chance errors cancel."""
    random = np.random.RandomState(number + 1000 * k)
    hands = random.permutation(len(marks) + 2) if number or k else range(len(marks))
    strata = (ROUND - 1 - x if k and random.rand() < 0.5 else x for x in map(_strata, hands))
    dealt = zip(marks, strata, strict=False)
    return np.vstack([_columns(mark, k % ROUNDS)[:, own] for mark, own in dealt])


@lru_cache(maxsize=256)
def _columns(mark: Faded, k: int) -> NDArray[np.float64]:
    """The first round takes the strata's middles, and each two more lie on either side of those."""
    return np.array(mark.columns((-1) ** k * ((k + 1) // 2) / ROUNDS))


@cache
def _strata(noise: int) -> NDArray[np.intp]:
    """Which of a noise's strata each draw takes. Together they are a Latin hypercube.

    Of many shuffles, it is the one that is least correlated with those of the noises before it.
    """
    count, ends = len(SHARES), len(TAIL)
    own = np.arange(count)
    if not noise:
        return own
    # A draw keeps its share, so a thin stratum can only change places with its mirror image.
    keys = np.random.RandomState(noise).random_sample((_CANDIDATES, count))
    tails = np.where(keys[:, :ends] < 0.5, own[:ends], count - 1 - own[:ends])
    bulk = ends + np.argsort(keys[:, ends:-ends])
    shuffles = np.hstack([tails, bulk, count - 1 - tails[:, ::-1]])
    waves = np.cos(np.pi * np.outer([1, 2, 3], SHARES.cumsum() - SHARES / 2))
    traits = np.vstack([normal().scores(), waves / [[1], [1.5], [2]]])
    earlier = np.vstack([traits[:, _strata(k)] * SHARES for k in range(noise)])
    correlations = traits[:, shuffles] @ earlier.T
    return np.asarray(shuffles[np.argmin((correlations**2).sum(axis=(0, 2)))])
