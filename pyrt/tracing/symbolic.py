"""What vectors and in-place changes need to know of a tracer, which is built on them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple, NoReturn, Self, TypeAlias
from weakref import ref

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin
from numpy.typing import DTypeLike

from ..ir.graph import Node, Rate
from ..ir.ops import CODES

# One number for each point: an array, a tracer, or a plain number that holds for all. A
# checker holds each use of a field to what an array offers; `Any` lets the other two in.
Field: TypeAlias = np.ndarray[Any, Any] | Any

# A field as a texture's writer sees it: an array of floats, for which a tracer may stand in.
Floats: TypeAlias = np.ndarray[tuple[int, ...], np.dtype[np.floating]]

# The codes of Python's own numbers, which take the dtype of the array that they meet.
PYTHON: dict[str, type] = {"bool": bool, "int": int, "float": float}

Span: TypeAlias = tuple[int, int]  # the least and the greatest that an integer may be

LIMITS: dict[str, Span] = {
    **{f"i{size}": (-(2 ** (8 * size - 1)), 2 ** (8 * size - 1) - 1) for size in (1, 2, 4, 8)},
    **{f"u{size}": (0, 2 ** (8 * size) - 1) for size in (1, 2, 4, 8)},
    "int": (-(2**63), 2**63 - 1),
    "b1": (0, 1),
    "bool": (0, 1),
}

USE_A_RASTER = (
    "For neighbours or statistics, make a pyrt.Raster(lambda uv: …): it has blurred(), "
    "normalized(), filtered(function) and more."
)

READ_IT_FIRST = (
    "A raster is a whole tile. For its value at each point, read it: raster(p.uv). For a new "
    "raster, write pyrt.Raster(lambda uv: …) and read it in there."
)

_LANE = Rate.LANE

if TYPE_CHECKING:  # the stubs of NumPy's class would hide each operator's result

    class Operators: ...
else:
    Operators = NDArrayOperatorsMixin


class TraceError(TypeError):
    """Raised for code that runs on NumPy but cannot be compiled. Its message gives the remedy."""


def refuse(message: str) -> Callable[..., NoReturn]:
    def method(*args: object, **options: object) -> NoReturn:
        raise TraceError(message)

    return method


def within(span: Span, code: str) -> bool:
    return LIMITS[code][0] <= span[0] and span[1] <= LIMITS[code][1]


class WideType(NamedTuple):
    """A dtype that the graph lacks: "f8" rides in a float32, and any integer in an int32."""

    code: str  # NumPy's, such as "u1" or "i8", or one of PYTHON
    high: Node | None = None  # the upper half of a 64-bit integer
    span: Span | None = None  # of a loop's counter, and of what is worked out from it


class Symbolic(Operators):
    """A node with a dtype. Its one subclass, `Tracer`, adds the arithmetic."""

    __slots__ = ("__weakref__", "kind", "node", "scalar", "views")

    def __init__(
        self, node: Node, scalar: bool | None = None, kind: WideType | None = None
    ) -> None:
        self.node, self.kind = node, kind
        self.scalar = node.rate < _LANE if scalar is None else scalar
        self.views: list[ref[Symbolic]] | None = None  # all that share its memory, and itself

    @property
    def code(self) -> str:
        return self.kind.code if self.kind else CODES[self.node.type]

    @property
    def dtype(self) -> np.dtype[np.generic]:
        return np.dtype(self.code)

    def copy(self) -> Self:
        return type(self)(self.node, self.scalar, self.kind)

    def astype(self, dtype: DTypeLike, copy: bool = True) -> Self:
        raise NotImplementedError


def all_scalar(*values: object) -> bool:
    return False not in [value.scalar for value in values if isinstance(value, Symbolic)]
