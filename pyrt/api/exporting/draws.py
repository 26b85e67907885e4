"""The table that gives each noise its value in each draw of a pixel's average.

The first 32 draws take each stratum of each noise once. The thin strata at the ends catch rare
specks, but all noises must take theirs in the same draws, which is wrong for a sum of many. So far
pixels can take further draws in their place, whose shares are equal.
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

FIRST, FURTHER = len(SHARES), 192
_TRIED = 64_000  # strata in all the shuffles that one is chosen from


class Deal(NamedTuple):
    """Each `number` combines the noises' strata in another way."""

    number: int = 0
    further: int = 0  # draws
    start: float = 0.5  # those come in once the noises, on average, have faded so far


MANY = Deal(further=1024, start=0.0)  # so many draws miss no mean by chance


def row(marks: tuple[Faded, ...], draw: Node, deal: Deal) -> Iterator[Field]:
    """A draw's share among the first ones, and then each noise's columns."""
    tables, scales = _packed(marks, deal._replace(start=0.0))
    words = [Tracer(word) for table in tables for word in graph.row(table, draw)]
    bits = _bits(deal)
    for k, (step, least) in enumerate(scales):
        word, start = divmod(k * bits, 32)
        yield (words[word] >> start & 2**bits - 1).astype(np.float32) * step + least


def _bits(deal: Deal) -> int:
    """Drivers compile long tables slowly, but a byte is too coarse for further draws."""
    return 16 if deal.further else 8


@lru_cache(maxsize=64)  # so that a shader's functions share them
def _packed(marks: tuple[Faded, ...], deal: Deal) -> tuple[list[Table], list[tuple[float, float]]]:
    """With a step and a least value for each column."""
    bits = _bits(deal)
    counts = [None, deal.further] if deal.further else [None]
    columns = np.hstack([_dealt(marks, deal.number, count) for count in counts])
    lows, highs = columns.min(axis=1), columns.max(axis=1)
    steps = np.maximum(highs - lows, 1e-6) / (2**bits - 2)  # which has a level for the middle
    scales = [(1 / WHOLE, 0.0), *zip(steps.tolist(), lows.tolist(), strict=True)]
    shares = np.pad(SHARES * WHOLE, (0, deal.further))
    levels = np.rint([shares, *((columns - lows[:, None]) / steps[:, None])])
    padded = np.pad(levels, [(0, -len(levels) % (32 // bits)), (0, 0)])
    words = np.ascontiguousarray(padded.T, f"<u{bits // 8}").view("<u4")
    return [Table("draws", words[:, k : k + 4]) for k in range(0, words.shape[1], 4)], scales


def _dealt(marks: tuple[Faded, ...], number: int, count: int | None) -> NDArray[np.float64]:
    shuffled = np.random.RandomState(number).permutation(len(marks) + 2)
    hands = zip(marks, shuffled if number else range(len(marks)), strict=False)
    return np.vstack([_columns(mark, count)[:, _strata(hand, count)] for mark, hand in hands])


@lru_cache(maxsize=256)
def _columns(mark: Faded, count: int | None) -> NDArray[np.float64]:
    return np.array(mark.columns(count))


@cache
def _strata(noise: int, further: int | None) -> NDArray[np.intp]:
    """Which of a noise's strata each draw takes. Together they are a Latin hypercube.

    Of many shuffles, it is the one that is least correlated with those of the noises before it.
    """
    shares, ends = (np.full(further, 1 / further), 0) if further else (SHARES, len(TAIL))
    count, own = len(shares), np.arange(len(shares))
    if not noise:
        return own
    # A draw keeps its share, so a thin stratum can only change places with its mirror image.
    keys = np.random.RandomState(noise).random_sample((_TRIED // count, count))
    tails = np.where(keys[:, :ends] < 0.5, own[:ends], count - 1 - own[:ends])
    bulk = ends + np.argsort(keys[:, ends : count - ends])
    shuffles = np.hstack([tails, bulk, count - 1 - tails[:, ::-1]])
    waves = np.cos(np.pi * np.outer([1, 2, 3], shares.cumsum() - shares / 2))
    traits = np.vstack([normal().scores(further), waves / [[1], [1.5], [2]]])
    earlier = np.vstack([traits[:, _strata(k, further)] * shares for k in range(noise)])
    correlations = traits[:, shuffles] @ earlier.T
    return np.asarray(shuffles[np.argmin((correlations**2).sum(axis=(0, 2)))])
