"""Value noise along a line, as the rings article defines it."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..errors import checks
from ..ir.graph import Table
from ..maths.coordinates import check_coordinate
from ..maths.functions import hermite, mix
from ..maths.vec import Field, Floats
from ..tracing.control import lookup, subroutine
from ..tracing.tracer import is_traced
from .basis import index_of
from .distribution import blended
from .fading import faded
from .seeds import LiveSeed, checked_seed, live_at
from .sines import sine_hash, turns

SIZE = 8192
MAX_OCTAVES = 12


class Hashes(NamedTuple):
    table: Table
    seed: LiveSeed | None


def hashes(seed: int) -> Hashes:
    tabled, live = checked_seed(seed)
    return Hashes(_table(tabled), live)


@lru_cache(maxsize=16)
def _table(seed: int) -> Table:
    """fract(sin(n) · 10⁴) in float64. In float32 it would differ from one device to the next."""
    first = seed * float(SIZE)
    return Table("hashes", np.sin(first + np.arange(SIZE, dtype=np.float64)) * 1e4 % 1)


@subroutine("line_hash")
def hash_of(seed: Field, index: Field) -> Field:
    """One entry of a seed's table."""
    return sine_hash(turns(seed, SIZE) + turns(index.astype(np.uint32), 1))


def value(hashes: Hashes, x: Field) -> Field:
    return faded(_value(hashes.table, live_at(hashes.seed, [x]), x), blended(1), [x])


@subroutine("noise1d")
def _value(table: Table, seed: LiveSeed | None, x: Field) -> Field:
    cell = np.floor(x)
    places = [(index_of(cell) + k) & SIZE - 1 for k in (0, 1)]
    ends = tuple(lookup(table, place)[0] for place in places)
    if seed:
        ends = seed.entries(ends, lambda other: tuple(hash_of(other, place) for place in places))
    return mix(ends[0], ends[1], hermite(x - cell))


def fractal(hashes: Hashes, x: Field, octaves: int) -> Field:
    total: Field = 0.0
    for n in range(octaves):
        total = total + 0.5 ** (n + 1) * value(hashes, x)
        x = 2 * x + 100
    return total


def as_field(x: Field) -> Field:
    return x if is_traced(x) else np.asanyarray(x) * 1.0


def _checked(x: Field) -> Field:
    check_coordinate(x := as_field(x))
    return x


def noise1d(x: Field, seed: int = 0) -> Floats:
    """Random values at whole numbers, smoothly joined; repeats every 8,192 units. In [0, 1]."""
    return value(hashes(seed), _checked(x))


def fbm1d(x: Field, octaves: int = 5, seed: int = 0) -> Floats:
    """Octaves of `noise1d`, with amplitudes ½, ¼, … In [0, 1)."""
    return fractal(hashes(seed), _checked(x), checks.whole("octaves", octaves, 1, MAX_OCTAVES))
