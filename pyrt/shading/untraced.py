"""A material that runs on NumPy, behind the interface of a graph."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy
from typing import Self, TypeVar

import numpy as np

from ..errors.refusals import falling_back
from ..maths.vec import Field, Vec3
from ..tracing.tracer import TraceError, is_traced
from ..tracing.tree import leaves
from .definition import Definition
from .graph import MaterialGraph, Pick
from .interaction import Surface, SurfaceInteraction, moved, scattered
from .outputs import Outputs

T = TypeVar("T")

_POINTS = 1024


class UntracedMaterial(MaterialGraph):
    """With no graph to ask, it learns its facts from scattered points.

    `refusal` is why it has no graph, unless NumPy was asked for.
    """

    def __init__(self, definition: Definition, refusal: TraceError | None = None) -> None:
        self.definition, self._refusal = definition, refusal
        if refusal:  # a plain bug then raises its own error, and is not called untraceable
            with falling_back(refusal):
                _ = self.form

    @property
    def form(self) -> Outputs:
        return self.read(scattered(), lambda outputs: outputs)

    @property
    def fixed(self) -> list[str]:
        return list(self.definition.names)

    @property
    def in_rasters(self) -> list[str]:
        return []

    def read(self, p: Vec3, pick: Callable[[Outputs], T]) -> T:
        if self._refusal and is_traced(*p):
            raise copy(self._refusal).with_traceback(self._refusal.__traceback__)
        return self.definition.read(p, pick)

    def templated(self) -> Self:
        return self

    def on(self, model: str, parts: str) -> Self:
        return self

    def agrees(self, other: MaterialGraph, pick: Pick) -> bool:
        return False

    def axes(self, pick: Pick) -> str:
        p = scattered(_POINTS)
        here = self._rows(p, pick)
        steps = dict(zip("xyz", 0.77 * np.eye(3, dtype=np.float32), strict=True))
        there = {axis: self._rows(moved(p, p + Vec3(*step)), pick) for axis, step in steps.items()}
        return "".join(
            a for a in there if not np.allclose(here, there[a], atol=1e-5, equal_nan=True)
        )

    def constant(self, pick: Pick) -> tuple[float, ...] | None:
        parts = leaves(self.read(SurfaceInteraction.on(_AnyPart(), scattered()), pick))
        return None if any(map(np.ndim, parts)) else tuple(map(float, parts))

    def _rows(self, p: Vec3, pick: Pick) -> Field:
        return np.array([np.broadcast_to(part, _POINTS) for part in leaves(self.read(p, pick))])


class _AnyPart(Surface):
    """Its points lie on and off any part in turn, so that what differs between parts varies."""

    def measure_among(self, p: Vec3, model: str, parts: str) -> Field:
        return np.arange(len(p.x), dtype=np.float32) % 2


def graph_of(
    definition: Definition,
    compiled: bool = True,
    cached: bool = False,
    like: MaterialGraph | None = None,
) -> MaterialGraph:
    """Unless it is to be `compiled`, the user's code meets only real arrays."""
    if not compiled:
        return UntracedMaterial(definition)
    try:
        return MaterialGraph(definition, cached, like)
    except TraceError as refusal:
        return UntracedMaterial(definition, refusal)
