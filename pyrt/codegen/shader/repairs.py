"""Stand-ins for the operations where a GPU promises less than NumPy does."""

from collections.abc import Callable
from functools import cache

import numpy as np

from ...ir.graph import Function, Node, substitute, variable, walk
from ...ir.ops import F32
from ...tracing.softmath import _ROUNDER
from ...tracing.symbolic import Field
from ...tracing.tracer import Tracer, lift


def _traced(name: str, source: Callable[[Field, Field], Field]) -> Function:
    a, b = variable(F32), variable(F32)
    return Function(name, (a, b), [lift(source(Tracer(a), Tracer(b)))])


def _keeping_nan(pick: np.ufunc) -> Callable[[Field, Field], Field]:
    """A GPU's min and max drop a NaN, which would hide a texture's fault."""
    return lambda a, b: np.where(np.isnan(a), a, np.where(np.isnan(b), b, pick(a, b)))


def _floor_divide(a: Field, b: Field) -> Field:
    """A GPU multiplies by the reciprocal, so 41 / 41 may fall short of 1, and 41 % 41 be 41."""
    quotient = np.floor(a / b)
    rest = a - quotient * b
    return quotient + np.where(b < 0, rest <= b, rest >= b)


_FLOOR_DIVIDE = _traced("floor_divide", _floor_divide)
_KEEPING_NAN = {
    "min": _traced("minimum", _keeping_nan(np.minimum)),
    "max": _traced("maximum", _keeping_nan(np.maximum)),
}
STAND_INS = frozenset([_FLOOR_DIVIDE, *_KEEPING_NAN.values()])


def stand_in(node: Node, keep_nan: bool) -> tuple[Function, tuple[Node, ...]] | None:
    """The function to call in a primitive's place, and its arguments."""
    if keep_nan and node.type == F32 and node.op in _KEEPING_NAN:
        return _KEEPING_NAN[node.op], node.args
    if node.op == "floor" and node.args[0].op == "div":
        divisor = node.args[0].args[1]
        power_of_two = divisor.op == "const" and not divisor.attr & 0x7FFFFF
        return None if power_of_two else (_FLOOR_DIVIDE, node.args[0].args)
    return None


@cache
def rounding_plainly(builtin: Function) -> Function:
    """Drivers simplify (x + c) − c to x, so a body that rounds that way gets a real rounding."""
    rounder, plain = lift(_ROUNDER), {}
    for node in walk(builtin.outputs):
        if node.op == "add" and node.args[1] is rounder:
            rounded = np.rint(Tracer(node.args[0]))
            plain[node] = lift(rounded + _ROUNDER)
            plain[lift(Tracer(node) - _ROUNDER)] = lift(rounded)
    return Function(builtin.name, builtin.params, substitute(builtin.outputs, plain))
