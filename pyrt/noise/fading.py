"""In an exported shader, noise that is finer than a pixel fades to its mean, and does not shimmer.

A render and a bake take many samples in a pixel, and need none of this. While an export traces,
each octave asks for its `footprint`: how many of its cells one pixel spans. That is 0 until the
exporter, which knows the pixel, puts the answer in its place.
"""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import AbstractContextManager
from contextvars import ContextVar

import numpy as np

from ..ir import graph
from ..ir.graph import Function, Node, variable
from ..ir.ops import F32
from ..maths.vec import Field
from ..tracing.recording import holding
from ..tracing.tracer import Tracer, is_traced, lift

# By the number of a point's axes.
FOOTPRINTS = {
    axes: Function("footprint", [variable(F32) for _ in range(axes)], [lift(0.0)])
    for axes in (1, 2, 3)
}
# The footprints between which an octave fades, about as its mean over the pixel does.
_WHOLE, _GONE = 0.25, 1.0

_wanted = ContextVar("fading", default=False)


def fading(wanted: bool = True) -> AbstractContextManager[None]:
    return holding(_wanted, wanted)


def is_footprint(node: Node) -> bool:
    return node.op == "result" and node.args[0].attr in FOOTPRINTS.values()


def fades(cells: Sequence[Field]) -> bool:
    return _wanted.get() and is_traced(*cells)


def faded(value: Field, mean: Field, cells: Sequence[Field]) -> Field:
    """The value of a noise at a point that is given in its cells."""
    if not fades(cells):
        return value
    (span,) = graph.call(FOOTPRINTS[len(cells)], [lift(x, F32) for x in cells])
    kept = np.clip((_GONE - Tracer(span)) * (1 / (_GONE - _WHOLE)), 0.0, 1.0)
    return value * kept + mean * (1 - kept)
