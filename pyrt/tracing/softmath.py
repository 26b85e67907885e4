"""Transcendental functions of a float32 tracer, from arithmetic alone: WebAssembly has none.

The polynomials are minimax fits; each function is good to a few units in the last place.
"""

import math

import numpy as np

from .control import loop, subroutine
from .symbolic import Field

# Adding 1.5 · 2²³ rounds a float32 to a whole number, and leaves that number in its low bits.
_ROUNDER = 12582912.0
_ARCTAN = (
    -0.33331659,
    0.199627039,
    -0.139765813,
    0.097942322,
    -0.057773554,
    0.023040109,
    -4.35539784e-3,
)


def polynomial(x: Field, *coefficients: float) -> Field:
    """The lowest power comes first."""
    total: Field = coefficients[-1]
    for coefficient in coefficients[-2::-1]:
        total = total * x + coefficient
    return total


def _half_wave(x: Field, shift: float) -> Field:
    """sin(x + shift·π)."""
    rounded = x * (1 / math.pi) + shift + _ROUNDER
    turns = rounded - _ROUNDER - shift
    # π in two parts, the first so short that its product with `turns` is exact.
    r = np.clip(x - turns * 3.140625 - turns * (math.pi - 3.140625), -math.pi / 2, math.pi / 2)
    wave = near_sin((r.view(np.uint32) ^ rounded.view(np.uint32) << 31).view(np.float32))
    return np.clip(wave, -1.0, 1.0)  # a last bit too much would make sqrt(1 + sin(x)) NaN


def near_sin(r: Field) -> Field:
    """sin(r) for |r| ≤ π/2."""
    return r + r * (r * r) * polynomial(
        r * r, -0.166666571, 8.33301729e-3, -1.98066151e-4, 2.60005459e-6
    )


@subroutine("sin", np.sin)
def sin(x: Field) -> Field:
    return _half_wave(x, 0.0)


@subroutine("cos", np.cos)
def cos(x: Field) -> Field:
    return _half_wave(x, 0.5)


def _scaled_exp(r: Field, k: Field) -> Field:
    """2ᵏ exp(r), for a whole k and |r| ≤ ½ ln 2."""
    value = 1 + (r + r * r * polynomial(r, 0.499992316, 0.166671146, 0.0418901469, 8.31252643e-3))
    # 2ᵏ in two factors, since it may overflow or be subnormal where the result is not.
    power = k.astype(np.int32)
    for part in (power >> 1, power - (power >> 1)):
        value = value * ((part + 127) << 23).view(np.float32)
    return value


@subroutine("exp", np.exp)
def exp(x: Field) -> Field:
    x = np.clip(x, -104.0, 89.0)
    k = np.rint(x * math.log2(math.e))
    return _scaled_exp(x - k * 0.693359375 - k * (math.log(2) - 0.693359375), k)


@subroutine("exp2", np.exp2)
def exp2(x: Field) -> Field:
    """Exact for a whole x."""
    x = np.clip(x, -151.0, 129.0)
    return _scaled_exp((x - np.rint(x)) * math.log(2), np.rint(x))


def _logarithm(x: Field, of_e: float, of_2: float) -> Field:
    """To the base in which e and 2 have these logarithms."""
    subnormal = x < 2.0**-126
    bits = np.where(subnormal, x * 2.0**24, x).view(np.int32)
    exponent = (bits - 0x3F3504F3) >> 23  # leaves a mantissa between √½ and √2
    mantissa = (bits - (exponent << 23)).view(np.float32)
    s = (mantissa - 1) / (mantissa + 1)
    value = s * polynomial(s * s, *(2 * of_e / n for n in (1, 3, 5, 7, 9)))
    value = value + (exponent - np.where(subnormal, np.int32(24), 0)).astype(np.float32) * of_2
    special = np.where(x == 0, -math.inf, np.where(x > 0, np.float32(math.inf), math.nan))
    return np.where((x > 0) & (x < math.inf), value, special)


@subroutine("log", np.log)
def log(x: Field) -> Field:
    return _logarithm(x, 1.0, math.log(2))


@subroutine("log2", np.log2)
def log2(x: Field) -> Field:
    """Exact for a power of two."""
    return _logarithm(x, math.log2(math.e), 1.0)


@subroutine("log10", np.log10)
def log10(x: Field) -> Field:
    """Exact for a power of ten."""
    value = _logarithm(x, math.log10(math.e), math.log10(2))
    return np.where(_by_squaring(10.0, np.rint(value)) == x, np.rint(value), value)


def _by_squaring(x: Field, y: Field) -> Field:
    """x to a whole float y below 32 in size: exact wherever float32 holds the result."""
    bits, value = abs(y).astype(np.int32), np.ones_like(y)
    for bit in range(5):
        value, x = np.where(bits & 1 << bit, value * x, value), x * x
    return np.where(y < 0, 1 / value, value)


@subroutine("arctan2")
def arctan2(y: Field, x: Field) -> Field:
    low, high = np.minimum(abs(x), abs(y)), np.maximum(abs(x), abs(y))
    t = low / np.where(high == 0, 1.0, high)
    angle = t + t * (t * t) * polynomial(t * t, *_ARCTAN)
    angle = np.where(abs(y) > abs(x), math.pi / 2 - angle, angle)
    angle = np.where(np.signbit(x), math.pi - angle, angle)
    return np.where(np.signbit(y), -angle, angle)


@subroutine("power")
def power(x: Field, y: Field) -> Field:
    at_zero = np.where(y > 0, 0.0, np.where(y < 0, np.float32(math.inf), 1.0))
    size = np.where(x == 0, at_zero, exp(y * log(np.where(x == 0, 1.0, abs(x)))))
    signed = np.where(np.floor(y * 0.5) == y * 0.5, size, -size)
    return np.where(x < 0, np.where(np.floor(y) == y, signed, math.nan), size)


@subroutine("exact_power")
def exact_power(x: Field, y: Field) -> Field:
    """For an exponent that may turn out whole: floor(3.0 ** 2) is 9."""
    return np.where((np.floor(y) == y) & (abs(y) < 32), _by_squaring(x, y), power(x, y))


@subroutine("cbrt")
def cbrt(x: Field) -> Field:
    """A step of Newton's method lands on a whole root."""
    root = np.sign(x) * exp(log(abs(x)) * (1 / 3))
    return np.where((x != 0) & (abs(x) < math.inf), root + (x / (root * root) - root) / 3, x)


def _first_bits(x: Field) -> Field:
    """The leading 12 bits: the product of two such numbers is exact."""
    return (x.view(np.int32) & -4096).view(np.float32)


@subroutine("reduce")
def reduce(x: Field, period: Field) -> Field:
    """x less a whole number of periods, exactly, and smaller than the period.

    Each turn takes up to 12 bits off the quotient, so one turn serves 4,096 periods.
    """
    head = _first_bits(period)

    def step(i: Field, rest: Field) -> Field:
        count = _first_bits(np.rint(rest / period))
        return rest - count * head - count * (period - head)

    return loop(14, step, x, lambda i, rest: abs(rest) >= abs(period))
