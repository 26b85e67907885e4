"""Gives each texel a sum of terms, each of which reads texels at any distance from it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..ir.graph import variable
from ..ir.ops import F32
from ..maths.vec import Field
from ..tracing.inputs import Layout, make_live
from ..tracing.recording import recording
from ..tracing.tracer import Tracer, lift
from .executors import pool
from .mapping import BLOCK, Mapper
from .stencil import Tap

Floats = NDArray[np.float32]
Formula = Callable[[Sequence[Field], Sequence[Field]], Field]  # of a term's texels and numbers

FEWEST_COMPILED = 2**19  # texels. Fewer are done on NumPy before a kernel is ready.


class Term(NamedTuple):
    """All terms have as many of each, so that one small kernel serves them."""

    taps: tuple[Tap, ...]
    numbers: tuple[float, ...]


def summed(
    formula: Formula, terms: Sequence[Term], planes: Sequence[Floats], reach: int, workers: int
) -> Floats:
    """The planes have a margin of `reach` texels all round, which the result lacks."""
    rows, columns = (side - 2 * reach for side in planes[0].shape)
    if rows * columns >= FEWEST_COMPILED:
        return _compiled(formula, terms, planes, reach, workers)
    sums, count = np.zeros((rows, columns), np.float32), BLOCK // columns + 1
    for top in range(0, rows, count):  # so that the temporaries stay in cache
        band = sums[top : top + count]
        for taps, numbers in terms:
            corners = (planes[k][top + reach + down :, reach + right :] for k, right, down in taps)
            texels = [corner[: len(band), :columns] for corner in corners]
            band += formula(texels, list(np.array(numbers, np.float32)))
    return sums


def _compiled(
    formula: Formula, terms: Sequence[Term], planes: Sequence[Floats], reach: int, workers: int
) -> Floats:
    """A neighbour is a fixed step along a plane, so the side margins are computed and dropped."""
    with recording():
        before, *texels = (Tracer(variable(F32)) for _ in range(1 + len(terms[0].taps)))
        after = lift(before + formula(texels, numbers := make_live(terms[0].numbers)), F32)
    layout = Layout(numbers, [after])
    mapper = Mapper([(x.node,) for x in (before, *texels)], [(after,)], layout, fused=False)
    (rows, columns), pitch = (side - 2 * reach for side in planes[0].shape), planes[0].shape[1]
    sums, length = np.zeros((rows * pitch, 1), np.float32), (rows - 1) * pitch + columns
    kernel, size = mapper.choose("auto", length * len(terms) / workers)
    runs = [np.ascontiguousarray(plane, np.float32).reshape(-1, 1) for plane in planes]
    inputs = [layout.pack(term.numbers) for term in terms]

    def add(start: int) -> None:
        block, first = sums[start : min(start + size, length)], start + reach * (pitch + 1)
        for term, numbers in zip(terms, inputs, strict=True):
            around = (runs[k][first + down * pitch + right :] for k, right, down in term.taps)
            kernel([block, *(x[: len(block)] for x in around), block], numbers)

    with pool(workers) as threads:
        list(threads.map(add, range(0, length, size)))
    return sums.reshape(rows, pitch)[:, :columns]
