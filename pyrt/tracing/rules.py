"""NumPy's functions, restated in the graph's primitives."""

import math
from collections.abc import Callable

import numpy as np
from numpy.typing import DTypeLike

from ..ir.ops import BOOL, F32, U32
from . import integers, softmath, tables
from .dtypes import FLOATS, astype, cast, code_of, code_of_dtype, typed, where
from .mutation import overwrite
from .symbolic import LIMITS, Field
from .tracer import RULES, Rule, TraceError, Tracer, common_type, is_traced, primitive, type_of
from .vectors.axes import dtype_of
from .vectors.reductions import converted


def _float(x: Field) -> Field:
    return cast(x, "f4")


def _truth(x: Field) -> Field:
    return cast(x, "b1")


def _or_logical(op: str, logical: str) -> Rule:
    """NumPy adds booleans with `or`, and multiplies them with `and`."""
    numeric, boolean = primitive(op), primitive(logical, BOOL)
    return lambda a, b: (boolean if type_of(a) == type_of(b) == BOOL else numeric)(a, b)


def _rounding(op: str) -> Rule:
    return lambda x: primitive(op)(x) if type_of(x) == F32 else x


def _is_power_of_two(x: Field) -> bool:
    return not is_traced(x) and math.frexp(x)[0] == 0.5


def _divmod(a: Field, b: Field) -> tuple[Field, Field]:
    """Rounds down, so the remainder takes the divisor's sign."""
    if common_type(a, b) != F32:
        return integers.divide(a, b)
    if _is_power_of_two(b):  # then nothing here rounds
        quotient = np.floor(a / b)
        return quotient, a - quotient * b
    a, b = _float(a), _float(b)
    rest = softmath.reduce(a, b)
    opposed = where(b < 0, rest > 0, rest < 0)
    quotient = where(b == 0, a / b, np.rint((a - rest) / b) - opposed)
    return quotient, where(opposed, rest + b, rest)


def _fmod(a: Field, b: Field) -> Field:
    """The remainder that takes the dividend's sign."""
    if common_type(a, b) != F32:
        rest = a % b
        return where((rest != 0) & ((a < 0) != (b < 0)), rest - b, rest)
    a, size = _float(a), abs(_float(b))
    rest = softmath.reduce(a, size)
    return where(where(a < 0, rest > 0, rest < 0), rest + where(a < 0, -size, size), rest)


def _power(x: Field, y: Field) -> Field:
    if common_type(x, y) != F32:
        return cast(x, "i8") ** y if is_traced(y) else integers.power(x, int(y))
    if is_traced(y):
        if _is_power_of_two(x) and x != 1:
            return np.exp2(y * math.log2(x))
        return softmath.exact_power(_float(x), y)
    if y == 0.5:
        return np.sqrt(x)
    if abs(y) <= 64 and y == int(y):
        return integers.power(x, int(y))
    return softmath.power(x, _float(y))


def _reciprocal(x: Field) -> Field:
    return 1 / x if type_of(x) == F32 else where((x == 1) | (x == -1), x, 0)


def _clip(
    x: Field, a_min: Field = None, a_max: Field = None, *, min: Field = None, max: Field = None
) -> Field:
    for limit, pick in (
        (a_min, np.maximum),
        (min, np.maximum),
        (a_max, np.minimum),
        (max, np.minimum),
    ):
        if type(limit) is int and type(x) is Tracer and x.dtype.kind in "iu":  # it keeps x's dtype
            limit = sorted([limit, *LIMITS[x.code]])[1]
        x = x if limit is None else pick(x, limit)
    return np.positive(x) if a_min is a_max is min is max is None else x


def _magnitude_bits(x: Field) -> Field:
    # A GPU may assume that no NaN exists and drop `x != x`. It cannot drop a test of the bits.
    return _float(x).view(np.int32) & 0x7FFFFFFF


def _round(x: Field, decimals: int = 0) -> Field:
    if code_of(x) not in FLOATS:
        return x.copy() if decimals >= 0 else _round(_float(x), decimals).astype(x.dtype)
    return np.rint(x * 10.0**decimals) / 10.0**decimals if decimals else np.rint(x)


def _tanh(x: Field) -> Field:
    series = x * (1 - x * x * (1 / 3 - x * x * (2 / 15)))
    return where(abs(x) < 0.1, series, 1 - 2 / (np.exp(2 * np.clip(x, -10.0, 10.0)) + 1))


def _arcsinh(x: Field) -> Field:
    """The series keeps a small x from rounding away, and a large one is not squared."""
    series = x * softmath.polynomial(x * x, 1, -1 / 6, 3 / 40, -5 / 112, 35 / 1152)
    size, is_large = abs(x), abs(x) > 4096
    value: Field = np.log(where(is_large, size, size + np.sqrt(x * x + 1)))
    value = where(is_large, value + math.log(2), value)
    return where(size < 0.25, series, where(x < 0, -value, value))


def _logaddexp(a: Field, b: Field) -> Field:
    """With no `max` or `abs`, whose slopes would be wrong where the two are equal."""
    high, low = where(a > b, a, b), where(a > b, b, a)
    gap = where((a == b) & np.isinf(high), 0.0, low - high)
    return high + np.log1p(np.exp(gap))


def _sinc(x: Field) -> Field:
    """Near 0 the quotient's slope cancels to noise, so a series takes over."""
    y = math.pi * converted(x, np.result_type(x.dtype, 1.0))
    series = softmath.polynomial(y * y, 1, -1 / 6, 1 / 120, -1 / 5040, 1 / 362880)
    return where(abs(y) < 0.5, series, np.sin(y) / y)


def _polyval(p: Field, x: Field) -> Field:
    """By Horner's rule. The coefficients may be parameters, or fields."""
    is_listed = isinstance(p, list | tuple) and is_traced(*p)
    if not is_traced(x) or is_traced(p) or not (is_listed or np.ndim(p := np.asarray(p)) == 1):
        raise TraceError("np.polyval compiles with a list of coefficients, and then the points.")
    dtype, x = dtype_of(p), converted(x, x.dtype)
    value: Field = np.zeros_like(x)
    if len(p) and code_of(x) in FLOATS:
        value = where(np.isfinite(x), value, math.nan)  # NumPy begins with 0 × x
    for k, coefficient in enumerate(p):
        value = (value * x if k else value) + converted(coefficient, dtype)
    return value


def _isclose(
    a: Field, b: Field, rtol: Field = 1e-5, atol: Field = 1e-8, equal_nan: bool = False
) -> Field:
    if code_of(a) in FLOATS or code_of(b) in FLOATS or "u8" in (code_of(a), code_of(b)):
        b = b * 1.0
        gap = abs(a - b)
    else:  # large integers that differ can be one float32
        a, b = cast(a, "i8"), cast(b, "i8")
        gap = cast(np.maximum(a, b) - np.minimum(a, b), "u8")
    close = ((gap <= atol + rtol * abs(b * 1.0)) & np.isfinite(b)) | (a == b)
    return close | (np.isnan(a) & np.isnan(b)) if equal_nan else close


def _hypot(x: Field, y: Field) -> Field:
    return np.sqrt(_float(x) ** 2 + _float(y) ** 2)


def _full_like(x: Tracer, value: Field, dtype: DTypeLike | None = None) -> Field:
    full = cast(value, code_of_dtype(x.dtype if dtype is None else np.dtype(dtype)))
    full.scalar = full.scalar and x.scalar
    return full


def _copy(x: Tracer) -> Tracer:
    """An array, and so mutable, even of one number."""
    copied = cast(x, code_of_dtype(x.dtype)) if x.kind else x.copy()
    copied.scalar = False
    return copied


def _where(condition: Field, *choices: Field) -> Field:
    if not choices:
        raise TraceError("np.where(mask) lists some of the points. Index with the mask itself.")
    return where(condition, *choices)


def _nan_to_num(x: Field, nan: float = 0.0, posinf: Field = None, neginf: Field = None) -> Field:
    if code_of(x) not in FLOATS:
        return x.copy()
    largest = np.finfo(np.float32).max
    infinite = where(
        x > 0, largest if posinf is None else posinf, -largest if neginf is None else neginf
    )
    return where(np.isnan(x), nan, where(np.isinf(x), infinite, x))


_less, _less_equal = integers.comparison("lt"), integers.comparison("le")

# Each is given Python numbers, and tracers of the one type in which NumPy would compute it.
_UFUNCS: dict[np.ufunc, Rule] = {
    np.add: _or_logical("add", "or"),
    np.multiply: _or_logical("mul", "and"),
    np.maximum: _or_logical("max", "or"),
    np.minimum: _or_logical("min", "and"),
    np.fmax: lambda a, b: where(np.isnan(b) | (a > b), a, b),
    np.fmin: lambda a, b: where(np.isnan(b) | (a < b), a, b),
    np.subtract: primitive("sub"),
    np.divide: primitive("div", F32),
    np.negative: primitive("neg"),
    np.positive: lambda x: x,
    np.absolute: lambda x: x if type_of(x) in (U32, BOOL) else primitive("abs")(x),
    np.fabs: abs,
    np.sign: lambda x: where(x > 0, 1, where(x < 0, -np.ones_like(x), x)),
    np.signbit: lambda x: _float(x).view(np.int32) < 0,
    np.copysign: lambda x, y: where(np.signbit(y), -abs(_float(x)), abs(_float(x))),
    np.heaviside: lambda x, at_zero: where(x == 0, at_zero, _float(x > 0)),
    np.floor: _rounding("floor"),
    np.ceil: _rounding("ceil"),
    np.trunc: _rounding("trunc"),
    np.rint: _rounding("rint"),
    np.modf: lambda x: (x - np.trunc(x), np.trunc(x)),
    np.divmod: _divmod,
    np.floor_divide: lambda a, b: _divmod(a, b)[0],
    np.remainder: lambda a, b: _divmod(a, b)[1],
    np.fmod: _fmod,
    np.power: _power,
    np.float_power: _power,
    np.square: lambda x: x * x,
    np.reciprocal: _reciprocal,
    np.sqrt: primitive("sqrt", F32),
    np.cbrt: softmath.cbrt,
    np.hypot: _hypot,
    np.exp: softmath.exp,
    np.exp2: softmath.exp2,
    np.expm1: lambda x: where(abs(x) < 0.01, x + x * x * (0.5 + x / 6), np.exp(x) - 1),
    np.log: softmath.log,
    np.log2: softmath.log2,
    np.log10: softmath.log10,
    np.log1p: lambda x: where(abs(x) < 0.01, x - x * x * (0.5 - x / 3), np.log(1 + x)),
    np.sin: softmath.sin,
    np.cos: softmath.cos,
    np.tan: lambda x: np.sin(x) / np.cos(x),
    np.sinh: lambda x: (np.expm1(x) - np.expm1(-x)) / 2,
    np.cosh: lambda x: (np.exp(x) + np.exp(-x)) / 2,
    np.tanh: _tanh,
    np.arcsinh: _arcsinh,
    np.logaddexp: _logaddexp,
    np.arctan2: lambda y, x: softmath.arctan2(_float(y), _float(x)),
    np.arctan: lambda x: np.arctan2(x, 1.0),
    np.arcsin: lambda x: np.arctan2(x, np.sqrt((1 - x) * (1 + x))),
    np.arccos: lambda x: np.arctan2(np.sqrt((1 - x) * (1 + x)), x),
    **dict.fromkeys([np.radians, np.deg2rad], lambda x: x * (math.pi / 180)),
    **dict.fromkeys([np.degrees, np.rad2deg], lambda x: x * (180 / math.pi)),
    np.isnan: lambda x: _magnitude_bits(x) > 0x7F800000,
    np.isinf: lambda x: _magnitude_bits(x) == 0x7F800000,
    np.isfinite: lambda x: _magnitude_bits(x) < 0x7F800000,
    np.bitwise_and: primitive("and", BOOL),
    np.bitwise_or: primitive("or", BOOL),
    np.bitwise_xor: primitive("xor", BOOL),
    np.invert: primitive("not", BOOL),
    np.left_shift: integers.shift("shl"),
    np.right_shift: integers.shift("shr"),
}  # fmt: skip
RULES.update({f: typed(f, rule, integers.LONG_RULES.get(f)) for f, rule in _UFUNCS.items()})

_FUNCTIONS: dict[Callable[..., object], Rule] = {
    np.less: _less,
    np.less_equal: _less_equal,
    np.greater: lambda a, b: _less(b, a),
    np.greater_equal: lambda a, b: _less_equal(b, a),
    np.equal: integers.comparison("eq"),
    np.not_equal: integers.comparison("ne"),
    np.logical_and: lambda a, b: _truth(a) & _truth(b),
    np.logical_or: lambda a, b: _truth(a) | _truth(b),
    np.logical_xor: lambda a, b: _truth(a) ^ _truth(b),
    np.logical_not: lambda x: ~_truth(x),
    np.where: _where,
    **dict.fromkeys([np.round, np.around], _round),
    np.nan_to_num: _nan_to_num,
    np.astype: astype,
    np.copyto: lambda dst, src, where=True: overwrite(dst, src, where),
    np.putmask: lambda a, mask, values: overwrite(a, values, mask),
    np.clip: _clip,
    np.take: tables.take,
    np.interp: tables.interp,
    np.searchsorted: tables.searchsorted,
    np.digitize: tables.digitize,
    np.polyval: _polyval,
    np.sinc: _sinc,
    np.isclose: _isclose,
    np.copy: _copy,
    np.full_like: _full_like,
    **dict.fromkeys([np.zeros_like, np.empty_like], lambda x, dtype=None: _full_like(x, 0, dtype)),
    np.ones_like: lambda x, dtype=None: _full_like(x, 1, dtype),
}  # fmt: skip
RULES.update(_FUNCTIONS)
