"""Reads a pass's texels at any uv, on arrays or in a kernel."""

from __future__ import annotations

from collections.abc import Sequence
from contextvars import ContextVar
from functools import partial
from typing import Literal, NamedTuple

import numpy as np

from ..ir.buffer import Buffer, ComputedBuffer
from ..ir.graph import Node
from ..ir.ops import F32, Array
from ..maths.vec import Field
from ..shading.raster_settings import baked_side, blanks
from ..tracing.control import lookup
from ..tracing.tracer import Tracer, is_traced, lift
from . import cache, splines
from .passes import MOST_FOLLOWED, SIDE, USUAL_SIDE, Floats, Grid, Pass
from .splines import BORDER

Taps = Literal[1, 2, 4]  # along each axis: the nearest texel, a linear blend, or the spline

_BLANK = 0.43


class Drawing(NamedTuple):
    """The pass whose function is being traced: its texels' centres, and its size."""

    u: Node
    v: Node
    grid: Grid | None


drawing: ContextVar[Drawing | None] = ContextVar("drawing", default=None)


class RasterRecipe(NamedTuple):
    """A pass's texels with a border, row by row. If `smooth`, the spline's coefficients."""

    source: Pass
    smooth: bool

    @property
    def channels(self) -> int:
        return self.source.channels

    def key(self, values: Sequence[Array]) -> str:
        return f"{self.source.key(self._bound(values))}{self.smooth}"

    def filled(self, values: Sequence[Array]) -> Buffer:
        if (met := blanks.get()) is None:
            return cache.kept(self.key(values), partial(self._buffer, values), leased=True)
        pending = [self.source]
        for each in (each for each in pending if each not in met):  # it grows
            met.add(each)
            each.check()
            pending += each.sources
        return Buffer("raster", np.full((1, self.channels), _BLANK, np.float32))

    def texels(self, values: Sequence[Array]) -> Floats:
        array = self.source.array(self._bound(values))
        return (splines.coefficients if self.smooth else splines.bordered)(array, self.source.wrap)

    def _buffer(self, values: Sequence[Array]) -> Buffer:
        return Buffer("raster", self.texels(values).reshape(-1, self.channels))

    def _bound(self, values: Sequence[Array]) -> dict[Node, Array]:
        return dict(zip(self.source.variables, values, strict=True))


def side_now(otherwise: int = USUAL_SIDE) -> np.float32:
    side = baked_side.get()
    return np.float32(min(side, MOST_FOLLOWED) if side else otherwise)


def read(source: Pass, u: Field, v: Field, taps: Taps = 4) -> list[Field]:
    """Its channels. (0, 0) is its bottom left."""
    own = drawing.get()
    side: Field = Tracer(SIDE) if own else side_now()
    at_centres = own and is_traced(u) and is_traced(v) and own == (lift(u), lift(v), source.grid)
    taps = 1 if source.stepped or at_centres else taps
    recipe = RasterRecipe(source, taps == 4)
    buffer: Buffer
    if is_traced(u, v) or own or set(source.variables) - {SIDE}:
        u, v = Tracer(lift(u, F32)), Tracer(lift(v, F32))
        arguments = (lift(side) if node is SIDE else node for node in source.variables)
        buffer = ComputedBuffer.of(recipe, tuple(arguments))
    else:
        buffer = recipe.filled([side] * len(source.variables))
    width, height = source.grid.at(side)
    column, across = _place(u, width, source.wrap, taps)
    row, down = _place(1 - v, height, source.wrap, taps)
    pitch = width.astype(np.int32) + 2 * BORDER
    first = row * pitch + column
    lines = [
        _blended([lookup(buffer, first + j * pitch + i) for i in range(taps)], across)
        for j in range(taps)
    ]
    return _blended(lines, down)


def _place(t: Field, count: Field, wrap: bool, taps: Taps) -> tuple[Field, tuple[Field, ...]]:
    """Along one axis: the first texel to read, counted from the border, and the others' shares."""
    t = t - np.floor(t) if wrap else np.clip(t, 0.0, 1.0)
    x = t * count - (0.5 if taps > 1 else 0.0)
    floor = np.floor(x)
    with np.errstate(invalid="ignore"):  # a NaN reads some texel, and stays in the share
        first = floor.astype(np.int32) + (BORDER - taps // 4)
    share = (x - floor).astype(np.float32)
    if taps == 4:
        first_share, *rest = splines.weights(share)
        return first, (first_share, *rest[1:])
    return first, (share,) * (taps - 1)


def _blended(texels: Sequence[Sequence[Field]], shares: Sequence[Field]) -> list[Field]:
    """As steps from one of them, so that equal texels give that very value, and no slope."""
    others = list(texels)
    base = others.pop(len(others) // 4)
    return [
        sum((share * (other[k] - x) for share, other in zip(shares, others, strict=True)), x)
        for k, x in enumerate(base)
    ]
