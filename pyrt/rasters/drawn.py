"""The passes that compile a user's function: of each texel's centre, or of its neighbours."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import NoReturn, TypeAlias

import numpy as np

from ..backends import stencil
from ..backends.audit.arrays import check_arrays
from ..backends.mapping import Mapper
from ..backends.stencil import Stencil, Tap
from ..errors import checks
from ..errors.explaining import blame
from ..errors.notices import OfValues, announce, warn
from ..errors.refusals import refusals
from ..images.texels import through_samplers
from ..ir.buffer import Buffer, ComputedBuffer
from ..ir.graph import Node, Rate, tables_read, variable, walk
from ..ir.interpreter import evaluate
from ..ir.ops import F32
from ..maths.arrays import for_texture, in_texture
from ..maths.vec import Field, Vec2, Vec3
from ..noise.fading import fading
from ..tracing.inputs import Inputs, Layout
from ..tracing.layout import Composite, point_axes
from ..tracing.limit import size_limit, tracing_for
from ..tracing.rebinding import call_users
from ..tracing.recording import holding, recording
from ..tracing.tracer import Tracer, lift
from ..tracing.vectors.values import components
from . import cache, passes
from .passes import Grid, NotUniform, Number, Pass, Values, uniforms
from .reading import Drawing, RasterRecipe, drawing
from .snapshots import Function, Snapshot

# A number, a Vec2, a Vec3 or a tuple of four, by a raster's channels, which no checker can know.
Texel: TypeAlias = Field

MAX_STEPS = 100_000
_TINY = 1e-30  # a step's result below this is 0, since some processors crawl through subnormals


def texel_of(channels: Sequence[Field]) -> Texel:
    parts = tuple(map(for_texture, channels))
    if len(parts) in (2, 3):
        return (Vec2 if len(parts) == 2 else Vec3)(*parts)
    return _Four(parts) if parts[1:] else parts[0]


def _refusing(message: str) -> Callable[..., NoReturn]:
    def method(*operands: object) -> NoReturn:
        raise ValueError(message)

    return method


class _Four(tuple[Field, ...]):
    __mul__ = __rmul__ = __add__ = __radd__ = __sub__ = __rsub__ = __truediv__ = _refusing(
        "four channels, such as a colour and its alpha, are read as a tuple. Unpack it, or pick "
        "one first: raster[3] is the alpha, and raster.grey() the luminance."
    )


def channels_of(function: Function, value: object) -> list[Field]:
    """Of what a user's function gave for each texel."""
    parts = list(value) if isinstance(value, tuple | list) else [value]
    if isinstance(value, Composite | str) or (isinstance(value, np.ndarray) and value.ndim):
        parts = components(value)
    wrong = [x for x in parts if not isinstance(x, Tracer | np.ndarray | np.generic | int | float)]
    if wrong or not 1 <= len(parts) <= 4:
        given = type(wrong[0]).__name__ if wrong else f"{len(parts)} values"
        hint = " Read it at the point: raster(uv)." if callable(value) else ""
        message = f"a raster's function gives 1 to 4 numbers for each texel, not {given}.{hint}"
        raise blame(function, ValueError(message))
    return parts


def centres(width: int, height: int) -> tuple[passes.Floats, passes.Floats]:
    """Each column's u, and each row's v."""
    return uv_of(np.arange(width)[None], np.arange(height)[:, None], width, height)


def uv_of(column: Field, row: Field, width: int, height: int) -> tuple[Field, Field]:
    return np.float32((column + 0.5) / width), np.float32(1 - (row + 0.5) / height)


class Neighbours:
    """What the step of `Raster.iterated` gets. `at(dx, dy)` is the texel so far right and up.

    `at()` is the texel itself, `at.uv` its centre, and `at.texel` the side of a texel, in tiles.
    """

    def __init__(self, read: Callable[[Tap], Field], channels: int, uv: Vec2, texel: Field) -> None:
        self._read, self._channels, self._uv, self.texel = read, channels, uv, texel

    @property
    def uv(self) -> Vec2:
        return Vec2(*self._uv)

    def __call__(self, dx: int = 0, dy: int = 0) -> Texel:
        most = stencil.MAX_REACH
        right, up = (
            checks.whole(name, int(x) if _is_whole(x) else x, -most, most)
            for name, x in (("dx", dx), ("dy", dy))
        )
        return texel_of([self._read(Tap(k, right, -up)) for k in range(self._channels)])

    __getitem__ = __mul__ = __rmul__ = __add__ = __radd__ = __sub__ = __rsub__ = _refusing(
        "call `at` to get a texel: at() is the texel itself, and at(1, 0) the one to its right."
    )


def _is_whole(x: Field) -> bool:
    """Asking about a slider makes it a fixed parameter."""
    return isinstance(x, float | Tracer) and not checks.varies(x) and bool(x % 1 == 0)


class _Compiled(Pass):
    """`_results` are its function's graph. `_given` are the variables that a kernel is given."""

    frames, adds_detail = 3, True

    def _trace(
        self, function: Function, argument: Callable[[Vec2], object], grid: Grid | None
    ) -> None:
        self._uv = u, v = variable(F32), variable(F32)
        with _tracing(Drawing(u, v, grid)):
            value = call_users(function, argument(Vec2(Tracer(u), Tracer(v))))
            self._results = [lift(x, F32) for x in channels_of(function, value)]
        self._tables = tables_read(self._results)
        if any(table.live for table in self._tables):  # the trace is made again, with it built in
            raise NotUniform("a raster cannot be made from a table that a kernel is given.")

    def _lay_out(self, own: Sequence[Node]) -> list[Node]:
        self._given = uniforms(self._results, (*self._uv, *own))
        self._layout = Layout(tuple(map(Tracer, self._given)), self._results)
        return self._given

    def _inputs(self, values: Values) -> Inputs:
        return self._layout.pack(tuple(values[node] for node in self._given))

    def _contents(self, values: Values) -> list[object]:
        """All that its kernel reads."""
        found: list[object] = [values[node].tobytes() for node in self._given]
        found += [key.attr for key in self._layout.keys]
        for table in self._tables:
            if isinstance(table, ComputedBuffer):
                found.append(table.recipe.key(evaluate(table.arguments, values)))
            else:
                found.append(table.key if isinstance(table, Buffer) else table.rows.tobytes())
        return found

    @property
    def sources(self) -> list[Pass]:
        recipes = (table.recipe for table in self._tables if isinstance(table, ComputedBuffer))
        return [*self.inputs, *(x.source for x in recipes if isinstance(x, RasterRecipe))]


@contextmanager
def _tracing(own: Drawing) -> Iterator[None]:
    with (
        holding(drawing, own),
        recording(),
        refusals(),
        tracing_for("wasm"),  # a raster has many texels, however small the picture is
        size_limit(),
        point_axes(1),
        in_texture(Tracer(own.u)),
        through_samplers(False),
        fading(False),
    ):
        yield


class Drawn(_Compiled):
    """A function of each texel's centre."""

    work = "Drawing a raster"

    def __init__(
        self,
        function: Function,
        grid: Grid,
        wrap: bool,
        snapshot: Snapshot | None = None,
        centred: bool = True,
    ) -> None:
        """If it is `centred`, it takes the very texels of a raster of its own size."""
        self._function, self._snapshot, self._centred = function, snapshot, centred
        self._trace(function, lambda uv: uv, grid if centred else None)
        super().__init__(len(self._results), grid, wrap, variables=self._lay_out(()))

    def __reduce__(self) -> tuple[object, ...]:
        """A graph is too deep to pickle."""
        traits = {name: x for name, x in vars(self).items() if name in ("has_alpha", "own_side")}
        return Drawn, (self._as_given(), self.grid, self.wrap, None, self._centred), traits

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)

    def _as_given(self) -> Function:
        return self._snapshot.given(self._snapshot.numbers) if self._snapshot else self._function

    def between_texels(self) -> Drawn:
        """One whose function is smooth wherever it is `sampled`."""
        if not self.sources:
            return self
        return Drawn(self._as_given(), self.grid, self.wrap, self._snapshot, centred=False)

    @cached_property
    def _mapper(self) -> Mapper:
        sources, results = [(node,) for node in self._uv], [tuple(self._results)]
        return Mapper(sources, results, self._layout, fused=False)

    def sampled(self, values: Values, u: Field, v: Field) -> passes.Floats:
        """Its function's own values at any points, with a last axis of channels."""
        shape = np.broadcast_shapes(u.shape, v.shape)
        (found,) = self._mapper([u, v], shape, self._inputs(values), cache.workers())
        return np.reshape(np.asarray(found, np.float32), (*shape, self.channels))

    def check(self) -> None:
        if self._snapshot and self._snapshot.is_plain:
            u, v = np.broadcast_arrays(*centres(251, 241))
            arguments = (Vec2(u.ravel(), v.ravel()),)
            for notice in check_arrays(
                self._snapshot.given(()), arguments, {}, (u.size,), self._results
            ):
                warn(OfValues(notice))

    def _identity(self, values: Values) -> object:
        return self._mapper.fingerprint.digest, self._contents(values)

    def _fill(
        self, values: Values, arrays: Sequence[passes.Floats], numbers: Sequence[float]
    ) -> passes.Floats:
        width, height = self.size(values)
        return self._mapper(
            list(centres(width, height)),
            (height, width),
            self._inputs(values),
            cache.workers(),
            progress=lambda share: announce(self.work, share),
        )[0].astype(np.float32, copy=False)


class Iterated(_Compiled):
    """A step from each texel's neighbours to its next value, taken many times."""

    work = "Iterating a raster"

    def __init__(
        self, source: Pass, step: Function, count: Field, snapshot: Snapshot | None = None
    ) -> None:
        self._snapshot = snapshot
        self._step, self._taps, self._texel = step, dict[Tap, Node](), variable(F32, Rate.UNIFORM)

        def read(tap: Tap) -> Tracer:
            return Tracer(self._taps.setdefault(tap, variable(F32)))

        texel = Tracer(self._texel)
        self._trace(step, lambda uv: Neighbours(read, source.channels, uv, texel), source.grid)
        check_step(step, source, len(self._results))
        with recording():
            results = map(Tracer, self._results)
            self._results = [lift(np.where(abs(x) < _TINY, np.float32(0), x)) for x in results]
        given = [
            node for node in self._lay_out(list(self._taps.values())) if node is not texel.node
        ]
        super().__init__(source.channels, source.grid, source.wrap, [source], [steps(count)], given)
        self.has_alpha = source.has_alpha

    def __reduce__(self) -> tuple[object, ...]:
        step = self._snapshot.given(()) if self._snapshot else self._step
        return Iterated, (self.inputs[0], step, self.numbers[0].value)

    @cached_property
    def _stencil(self) -> Stencil:
        """Two further planes hold u and v."""
        taps = self._taps | {Tap(self.channels + k, 0, 0): x for k, x in enumerate(self._uv)}
        read = set(walk(self._results))
        return Stencil({t: x for t, x in taps.items() if x in read}, self._results, self._layout)

    def _with_texel(self, values: Values) -> Values:
        return {**values, self._texel: np.float32(1 / self.size(values)[0])}

    def _identity(self, values: Values) -> object:
        return self._stencil.fingerprint.digest, self._contents(self._with_texel(values))

    def _fill(
        self, values: Values, arrays: Sequence[passes.Floats], numbers: Sequence[float]
    ) -> passes.Floats:
        (planes,) = arrays
        if not set(self._uv).isdisjoint(walk(self._results)):
            planes = np.dstack([planes, *np.broadcast_arrays(*centres(*self.size(values)))])
        return self.turned(planes, round(numbers[0]), values, lambda x: announce(self.work, x))

    def turned(
        self, planes: passes.Floats, count: int, values: Values, progress: Callable[[float], object]
    ) -> passes.Floats:
        """Any planes after `count` steps, which no cache keeps."""
        inputs = self._inputs(self._with_texel(values))
        return self._stencil.iterate(planes, count, self.wrap, inputs, cache.workers(), progress)


def steps(count: Field) -> Number:
    return Number("count", count, 0, MAX_STEPS)


def check_step(step: Function, source: Pass, channels: int) -> None:
    if channels != source.channels:
        message = (
            f"a step gives as many channels as its raster has, {source.channels}, and not "
            f"{channels}. Start from a raster that has them all."
        )
        raise blame(step, ValueError(message))
