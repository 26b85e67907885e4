"""The rules for integers that take more than one primitive: shifts, division, powers."""

from collections.abc import Callable
from functools import partial

import numpy as np

from ..ir.ops import BOOL, I32
from ..ir.ranges import bounds
from . import longs
from .control import loop, subroutine, when
from .dtypes import FLOATS, all_scalar, cast, code_of, typed, where
from .longs import fits, joined, signed, unsigned, words
from .symbolic import Field
from .tracer import Rule, Tracer, common_type, is_traced, lift, primitive


def shift(op: str) -> Rule:
    def rule(x: Field, count: Field) -> Field:
        if not is_traced(count) and 0 <= count < 32:
            return primitive(op)(x, count)
        shared = common_type(x, count, least=I32)
        count = Tracer(lift(count, shared))
        least, most = bounds(count.node)
        if least >= 0 and most < 32:
            return primitive(op)(x, count)
        beyond = primitive(op)(x, 31) if (op, shared) == ("shr", I32) else 0
        return where(unsigned(count) < 32, primitive(op)(x, count & 31), beyond)

    return rule


def divide(a: Field, b: Field) -> tuple[Tracer, Tracer]:
    """Rounds down, so the remainder takes the divisor's sign. By zero, both are 0."""
    if isinstance(b, int) and b > 0 and b & (b - 1) == 0:
        return Tracer(lift(a)) >> b.bit_length() - 1, Tracer(lift(a)) & (b - 1)
    shared = common_type(a, b, least=I32)
    a, b = Tracer(lift(a, shared)), Tracer(lift(b, shared))
    top, bottom = unsigned(abs(a)), unsigned(abs(where(b == 0, 1, b)))
    quotient: Field = Tracer(lift(primitive("udiv")(top, bottom), shared))
    if shared == I32:
        inexact = unsigned(quotient) * bottom != top
        quotient = where((a < 0) ^ (b < 0), -quotient - inexact, quotient)
    return where(b == 0, 0, quotient), where(b == 0, 0, a - quotient * b)


def power(x: Field, y: int) -> Field:
    """By squaring, which is exact."""
    value: Field = np.ones_like(x)
    for digit in f"{abs(y):b}":
        value = value * value * x if digit == "1" else value * value
    return 1 / value if y < 0 else value


def _number(x: Tracer) -> int | None:
    """The value of a 64-bit integer, if it is a constant that is not negative."""
    low, high = (word.node for word in words(x))
    is_known = low.op == high.op == "const" and high.value >= 0
    return high.attr << 32 | low.attr if is_known else None


@subroutine("divide64")
def _divide_words(*parts: Tracer) -> tuple[Tracer, ...]:
    """Unsigned. A float32 quotient that errs on the low side finds 19 more bits each turn."""
    top, bottom = joined(parts[0], parts[1], "u8"), joined(parts[2], parts[3], "u8")

    def step(i: Field, state: tuple[Tracer, Tracer]) -> tuple[Tracer, Tracer]:
        quotient, rest = state
        ratio = rest.astype(np.float32) / bottom.astype(np.float32)
        more = cast((ratio * (1 - 2.0**-20)).clip(1.0), "u8")
        return quotient + more, rest - more * bottom

    quotient, rest = loop(8, step, (top ^ top, top), lambda i, state: state[1] >= bottom)
    return *map(signed, words(quotient)), rest != 0


def _divide_long(a: Tracer, b: Tracer) -> tuple[Field, Field]:
    if (divisor := _number(b)) and divisor & (divisor - 1) == 0:
        return a >> divisor.bit_length() - 1, a & (divisor - 1)
    top, bottom = words(abs(a)), words(abs(where(b == 0, 1, b)))
    short = signed(primitive("udiv")(unsigned(top[0]), np.maximum(unsigned(bottom[0]), 1)))
    low, high, inexact = when(
        (top[1] | bottom[1]) != 0,
        lambda: _divide_words(*top, *bottom),
        (short, signed(0), short * bottom[0] != top[0]),
    )
    quotient = joined(low, high, a.code)
    if a.code != "u8":
        quotient = where((a < 0) ^ (b < 0), -quotient - inexact, quotient)
    rest = where(b == 0, 0, a - quotient * b)
    # As in the usual `cell % 3`, the rest fits wherever the divisor does, and needs no high word.
    return where(b == 0, 0, quotient), signed(rest) if fits(b, "i4") else rest


@subroutine("power64")
def _power_words(*parts: Tracer) -> tuple[Tracer, ...]:
    def step(i: Field, state: tuple[Tracer, ...]) -> tuple[Tracer, ...]:
        value, x, y = state
        return where(y & 1, value * x, value), x * x, y >> 1

    x, y = joined(parts[0], parts[1], "u8"), joined(parts[2], parts[3], "u8")
    start: tuple[Tracer, ...] = cast(1, "u8"), x, y
    return words(loop(64, step, start, lambda i, state: state[2] != 0)[0])


def _power_long(x: Tracer, y: Tracer) -> Field:
    if _number(x) == 2:
        return 1 << y
    if (exponent := _number(y)) is not None:
        return power(x, exponent)
    low, high = _power_words(*words(x), *words(y))
    return joined(low, high, x.code)


LONG_RULES: dict[np.ufunc, Rule] = {
    np.add: longs.add,
    np.subtract: longs.subtract,
    np.multiply: longs.multiply,
    np.negative: lambda a: 0 - a,
    np.absolute: lambda a: a if a.code == "u8" else where(words(a)[1] < 0, -a, a),
    np.minimum: lambda a, b: where(a < b, a, b),
    np.maximum: lambda a, b: where(a < b, b, a),
    np.divmod: _divide_long,
    np.floor_divide: lambda a, b: _divide_long(a, b)[0],
    np.remainder: lambda a, b: _divide_long(a, b)[1],
    np.power: _power_long,
    np.left_shift: longs.left_shift,
    np.right_shift: longs.right_shift,
    **{
        ufunc: partial(longs.bitwise, ufunc)
        for ufunc in (np.bitwise_and, np.bitwise_or, np.bitwise_xor, np.invert)
    },
}


def comparison(op: str) -> Rule:
    """Integers compare by value whatever their dtypes: a uint32 is never below −1."""
    plain = primitive(op, result=BOOL)
    of_floats = typed(np.less, plain)
    of_longs: Callable[[Field, Field], Field] = {
        "lt": longs.less,
        "le": lambda a, b: ~longs.less(b, a),
        "eq": longs.equal,
        "ne": lambda a, b: ~longs.equal(a, b),
    }[op]

    def rule(a: Field, b: Field) -> Field:
        if code_of(a) in FLOATS or code_of(b) in FLOATS:
            return of_floats(a, b)
        result: Field
        if fits(a, "i4") and fits(b, "i4"):
            result = plain(signed(a), signed(b))
        elif fits(a, "u4") and fits(b, "u4"):
            result = plain(unsigned(a), unsigned(b))
        else:
            result = of_longs(a, b)
        return Tracer(lift(result), all_scalar(a, b))

    return rule
