"""fract(sin(n) · 10⁴) as float64 gives it, for a shader, which has only float32 and integers.

Where the product is nearly whole, the least error turns 0 into 1. So this works in fixed point,
with 64 bits, and rounds the sine as float64 does.
"""

from math import factorial

import numpy as np

from ..maths.hashing import unit_float
from ..maths.vec import Field
from ..tracing.control import loop

_PI = 0x3_243F6A88_85A308D3_13198A2E_03707344  # times 2¹²⁸
_TERMS = 12  # of the cosine's series, whose next is below 2⁻⁶³
_POINT = 61  # the bits after the point in that series, whose terms are below 8
_LOW = 2**32 - 1


def turns(count: Field, radians: int) -> Field:
    """A uint32 `count` of steps of so many radians, in 2⁻⁶⁴ of a turn. Whole turns drop out."""
    step = (radians << 96 + 128) // (2 * _PI) % 2**96
    count = count.astype(np.uint64)
    return count * np.uint64(step >> 32) + (count * np.uint64(step & _LOW) >> 32)


def sine_hash(angle: Field) -> Field:
    """Of an angle in the units of `turns`. In [0, 1)."""
    from_peak = (angle << 1) - np.uint64(2**63)  # in half turns, with a sign
    size = _cosine(np.where(from_peak >> 63 == 0, from_peak, -from_peak))
    rounded = size + (1 << _POINT - 54) >> _POINT - 53
    fraction = rounded * np.uint64(10**4 << 64 - 53)
    return unit_float((np.where(angle >> 63 == 0, fraction, -fraction) >> 32).astype(np.uint32))


def _cosine(t: Field) -> Field:
    """cos(πt) for t up to ½, by Horner's rule."""
    powers = range(2 * _TERMS - 2, -1, -2)
    first, *terms = (np.uint64((_PI**n << _POINT >> 128 * n) // factorial(n)) for n in powers)
    square = _product(t, t)

    def step(i: Field, total: Field) -> Field:
        # Not from a table: two noises' own tables leave Direct3D no room for one.
        term: Field = terms[0]
        for k, later in enumerate(terms[1:], 1):
            term = np.where(i == k, later, term)
        return term - _product(square, total)

    return loop(len(terms), step, np.full_like(t, first))


def _product(a: Field, b: Field) -> Field:
    """The high 64 bits, less at most 2."""
    return (a >> 32) * (b >> 32) + ((a >> 32) * (b & _LOW) >> 32) + ((a & _LOW) * (b >> 32) >> 32)
