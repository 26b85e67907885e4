"""How a raster is filled: an operation, its input passes, and its numbers, which may be live.

Making a pass computes nothing. It runs when a kernel or an array first needs its texels, and its
key then says whether that has been done before.
"""

from __future__ import annotations

import hashlib
import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..backends.engine import IN_BROWSER
from ..backends.stencil import MAX_SIDE as DESKTOP_SIDE
from ..errors import checks
from ..errors.explaining import SourceError
from ..errors.location import Location, users_line
from ..errors.notices import announce, warn
from ..ir.graph import Node, Rate, variable, walk
from ..ir.interpreter import evaluate
from ..ir.ops import F32, Array
from ..maths.vec import Field
from ..tracing.tracer import TraceError, is_traced, lift
from . import cache

Floats = NDArray[np.float32]  # of shape (height, width, channels), top row first
Values = Mapping[Node, Array]  # of a pass's variables

MAX_SIDE = 4096 if IN_BROWSER else DESKTOP_SIDE
MOST_FOLLOWED = MAX_SIDE // 2  # a larger bake gets rasters of this side
USUAL_SIDE = 512 if IN_BROWSER else 1024  # where there is no bake to follow
MAX_DEPTH = 120  # passes in a row, each of which takes a few of Python's frames

SIDE = variable(F32, Rate.UNIFORM)  # the longer side of a raster that follows the bake

OUTER_POINT = (
    "a raster is made once, for all points, so it cannot use the texture's `p`, or what is "
    "computed from that. Compute it from the `uv` that the raster's own function gets."
)
_LOOPED = "a raster cannot depend on a pyrt.loop's counter or state. Use Python's `for`."


class NotUniform(TraceError):
    """A raster depends on what it cannot. Running its own function on NumPy would not help."""


class Grid(NamedTuple):
    """A raster's size in texels. If it `follows` the bake, these are shares of the bake's side."""

    width: float = 1.0
    height: float = 1.0
    follows: bool = True
    least: tuple[int, int] = (1, 1)  # however small the bake is

    def at(self, side: Field) -> tuple[Field, Field]:
        """The width and the height, as whole float32."""
        scale, pairs = (
            side if self.follows else np.float32(1),
            zip(self[:2], self.least, strict=True),
        )
        width, height = (np.maximum(np.rint(scale * np.float32(x)), least) for x, least in pairs)
        return width, height

    def joined(self, other: Grid) -> Grid:
        """For two rasters that combine: as fine as either, and with an image's proportions."""
        both = self, other
        sizes = [x.least if x.follows else (int(x.width), int(x.height)) for x in both]
        least = max(sizes, key=math.prod)
        if not (self.follows or other.follows):
            return Grid(*least, follows=False)
        width, height = next((x[:2] for x in both if x.width != x.height), (1, 1))
        return Grid(width / max(width, height), height / max(width, height), True, least)


class Number(NamedTuple):
    """One of a pass's numbers, and the range that it is checked against once it is known."""

    name: str
    value: Field
    low: float = -3e38
    high: float = 3e38
    hint: str = ""

    def checked(self, value: Field) -> Field:
        try:
            return checks.number(self.name, value, self.low, self.high)
        except ValueError as error:
            raise ValueError(f"{error} {self.hint}".strip()) from None


def uniforms(roots: Iterable[Node], own: Iterable[Node] = ()) -> list[Node]:
    """The variables that some nodes depend on, but for a pass's `own`."""
    roots, known = list(roots), set(own)
    if any(root.loops for root in roots):
        raise NotUniform(_LOOPED)
    found = [x for x in walk(roots) if x.op == "var" and not x.loops and x not in known]
    if any(node.rate > Rate.UNIFORM for node in found):
        raise NotUniform(OUTER_POINT)
    return found


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()


class Pass:
    """`variables` are the uniforms that its texels depend on, through its inputs too."""

    work = "Filling a raster"
    has_alpha = False  # whether its fourth channel is an image's alpha
    is_photo = False  # whether it holds an image's light, which a shadow multiplies
    stepped = False  # whether its values name things, so that a blend of two means nothing
    unrounded: Pass | None = None  # for a comparison, a smooth field that is above 0.5 where it is
    of_images = False  # whether it has no more detail than it has at its `own_side`
    adds_detail = False  # as a user's function may
    frames = 1  # how much it counts toward MAX_DEPTH
    own_side = USUAL_SIDE  # outside a bake and a render

    def __init__(
        self,
        channels: int,
        grid: Grid,
        wrap: bool,
        inputs: Sequence[Pass] = (),
        numbers: Sequence[Number] = (),
        variables: Iterable[Node] = (),
    ) -> None:
        self.channels, self.grid, self.wrap = channels, grid, wrap
        self.inputs, self.line = tuple(inputs), users_line() or Location()
        if any(checks.varies(number.value) for number in numbers):
            raise NotUniform(OUTER_POINT)
        self.numbers = [n._replace(value=n.checked(n.value)) for n in numbers]
        self._live = {k: lift(n.value, F32) for k, n in enumerate(numbers) if is_traced(n.value)}
        inherited = (node for each in inputs for node in each.variables)
        own = *[SIDE] * grid.follows, *uniforms(self._live.values()), *variables
        self.variables: tuple[Node, ...] = tuple(dict.fromkeys((*own, *inherited)))
        self.depth: int = self.frames + max((each.depth for each in self.sources), default=0)
        if self.depth > MAX_DEPTH:
            raise ValueError(
                f"a raster goes through at most {MAX_DEPTH} filters, or {MAX_DEPTH // 3} "
                "functions. Repeat a step with iterated(step, count), or loop inside filtered()."
            )
        if inputs:
            self.own_side = inputs[0].own_side
            alike = grid == inputs[0].grid and not self.adds_detail
            self.of_images = alike and all(each.of_images for each in inputs)
        self._last: tuple[list[bytes], str] | None = None

    def __getstate__(self) -> dict[str, object]:
        """A worker on NumPy is sent a file's rasters. Those have no variable but its own SIDE."""
        return {**vars(self), "variables": len(self.variables)}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state, variables=(SIDE,) if state["variables"] else ())

    def size(self, values: Values) -> tuple[int, int]:
        width, height = self.grid.at(values.get(SIDE))
        return int(width), int(height)

    def key(self, values: Values) -> str:
        given = [values[node].tobytes() for node in self.variables]
        if not (last := self._last) or last[0] != given:
            inputs = [each.key(values) for each in self.inputs]
            own = type(self).__name__, self._identity(values), self._numbers(values)
            last = self._last = given, digest(own, inputs, self.size(values), self.wrap)
        return last[1]

    def array(self, values: Values) -> Floats:
        """Its texels, which no one may change."""
        return cache.kept(self.key(values), lambda: self._made(values))

    @property
    def sources(self) -> Sequence[Pass]:
        """All that it reads."""
        return self.inputs

    def check(self) -> None:
        """Warns if the user's code in it gives other values compiled than on NumPy."""

    def _identity(self, values: Values) -> object:
        """Plain data that tells its operation from all others of its class."""
        raise NotImplementedError

    def _fill(self, values: Values, arrays: Sequence[Floats], numbers: Sequence[float]) -> Floats:
        raise NotImplementedError

    def _numbers(self, values: Values) -> list[float]:
        live = dict(zip(self._live, evaluate(list(self._live.values()), values), strict=True))
        given = (live.get(k, number.value) for k, number in enumerate(self.numbers))
        try:  # by way of text, since float32's 0.1 is over a limit of 0.1
            pairs = zip(self.numbers, given, strict=True)
            return [float(number.checked(float(str(np.float32(x))))) for number, x in pairs]
        except ValueError as error:
            raise SourceError(str(error), *self.line) from None

    def _made(self, values: Values) -> Floats:
        arrays = [each.array(values) for each in self.inputs]
        announce(self.work, 0.0)
        try:
            with np.errstate(all="ignore"):
                array = self._fill(values, arrays, self._numbers(values))
                array = np.ascontiguousarray(np.atleast_3d(array), np.float32)
                is_finite = np.isfinite(array.min() + array.max())
        finally:
            announce(self.work, 1.0)
        if not is_finite and not np.isfinite(array).all():  # a blur would spread one everywhere
            warn(
                f"{self.line}this raster holds NaN or infinity, which are read as 0. Look for a "
                "division by zero, the root or logarithm of a negative number, or a step that "
                "grows without bound."
            )
            array = np.nan_to_num(array, posinf=0, neginf=0)
        array.flags.writeable = False
        return array


class Filter(Pass):
    """`operation(*arrays, *numbers, **options)` is a function of pyrt's own, of whole arrays.

    The result is like the first input, unless it has other `channels`.
    """

    def __init__(
        self,
        work: str,
        operation: Callable[..., Floats],
        inputs: Sequence[Pass],
        numbers: Sequence[Number] = (),
        channels: int | None = None,
        **options: object,
    ) -> None:
        first = inputs[0]
        super().__init__(channels or first.channels, first.grid, first.wrap, inputs, numbers)
        self.work, self._operation, self._options = work, operation, options
        self.has_alpha = first.has_alpha and self.channels == 4

    def _identity(self, values: Values) -> object:
        return self._operation.__module__, self._operation.__qualname__, self._options

    def _fill(self, values: Values, arrays: Sequence[Floats], numbers: Sequence[float]) -> Floats:
        return self._operation(*arrays, *numbers, **self._options)


class Filled:
    """What a pass fills."""

    _pass: Pass
