"""What all noises share: how points are given, their frequency and period, and cells' names."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import TypeAlias

import numpy as np

from ..errors import checks
from ..ir import graph
from ..maths.coordinates import Point, Points, coordinates
from ..maths.functions import mix
from ..maths.hashing import scramble
from ..maths.vec import Field, Floats, Vector
from ..tracing.tracer import Tracer, is_traced
from ..tracing.tree import Record, leaves, map_leaves
from .distribution import Distribution
from .fading import faded, fades, steady

PerAxis: TypeAlias = float | Sequence[float] | Vector | Floats  # one number, or one for each axis
Repeat: TypeAlias = tuple[Field, ...] | None  # cells in a period along each axis; 0 for no period

MAX_FREQUENCY = MAX_PERIOD = 1e6
_SALT = 0x632BE5AB

# A cell's name is Σ STRIDES · index. The nearest two cells with one name lie over 1,100 apart.
STRIDES = (0x9E3779B1, 0x85EBCA77, 0xC2B2AE3D)


_distributions: dict[object, Distribution] = {}  # of each kind of noise


def _usual(setting: object) -> object:
    """In a noise's statistics, one key serves for all seeds, and 1 for a slider."""
    if isinstance(setting, Tracer | np.integer):
        return np.uint32(1) if setting.dtype.kind in "iu" else 1.0
    return setting


def limited(name: str, value: Field, low: float, high: float) -> Field:
    """A checked number. A kernel cannot raise, so there it is clipped to the range."""
    value = checks.number(name, value, low, high)
    return np.clip(value, low, high) if is_traced(value) else value


def _per_axis(name: str, value: Field, high: float) -> Point:
    many = isinstance(value, Vector | tuple | list) or (
        isinstance(value, np.ndarray) and value.ndim
    )
    if many and len(value) not in (2, 3):
        given = checks.shown(value)
        raise ValueError(f"{name} must be one number, or one for each axis, not {given}.")
    return tuple(limited(name, part, 0, high) for part in (value if many else (value,)))


def _spread(name: str, values: Point, axes: int) -> Point:
    if len(values) not in (1, axes):
        raise ValueError(f"{name} has {len(values)} numbers, but the points have {axes} axes.")
    return values * (axes // len(values))


class Basis(Record):
    """A noise on a grid of cells. Call it with 2D or 3D points, and it gives one value for each.

    `frequency` is the number of cells in a unit, so a larger one is finer. The noise repeats every
    `period` units, and a period of 0 is none. Each is one number, or one for each axis. The
    frequency is rounded so that a whole number of cells fits the period.
    """

    _frequency: Point | None = None
    _period: Point | None = None

    def __init__(self, frequency: PerAxis, period: PerAxis) -> None:
        if type(frequency) is not int or frequency != 1:
            self._frequency = _per_axis("frequency", frequency, MAX_FREQUENCY)
        if any(periods := _per_axis("period", period, MAX_PERIOD)):
            if any(0 < length < 1e-6 for length in periods):
                raise ValueError(f"period must be 0, or at least 1e-06, not {period!r}.")
            # Python's int shapes the code, so that an axis without a period costs nothing.
            self._period = tuple(length or 0 for length in periods)

    def __call__(self, p: Points) -> Floats:
        """The noise at `p`: a Vec3, a Vec2, a tuple of coordinates, or an array of points."""
        point = coordinates(p)
        value = self._octave(point, 1.0, (0.0, 0.0, 0.0))
        return self._faded(value, point) if fades(point) else value

    def _faded(self, value: Field, p: Point) -> Field:
        return faded(value, self._distribution(len(p)), self._wrapped(*self._place(p)))

    def _wrapped(self, q: Point, repeat: Repeat) -> Point:
        """For an export, which counts a noise's cells, it takes the point into the first period."""
        if not (repeat and fades(q)):
            return q
        return tuple(
            x - np.floor(x / (count * tile)) * (count * tile) if is_traced(count) or count else x
            for x, count, tile in zip(q, repeat, self._tile(len(q)), strict=True)
        )

    def _octave(self, p: Point, finer: Field, shift: Point) -> Field:
        """The noise at `finer` times the frequency, moved by `shift` cells."""
        q, repeat = self._place(tuple(map(steady, p)) if fades(p) else p, finer)
        with np.errstate(over="ignore"):  # hashes wrap, which NumPy's scalars would warn of
            return self._noise(tuple(x + by for x, by in zip(q, shift, strict=False)), repeat)

    def _typical(self) -> Basis:
        """The one whose statistics stand for those of its kind."""
        return map_leaves(_usual, self._but(_frequency=None, _period=None))

    def _distribution(self, axes: int) -> Distribution:
        plain = self._typical()
        key = type(self), axes, *(x for x in leaves(plain) if isinstance(x, str | float))
        if key not in _distributions:
            with np.errstate(over="ignore"):
                noise = partial(plain._noise, repeat=None)
                _distributions[key] = Distribution.sampled(noise, axes, self._is_smooth)
        return _distributions[key]

    @property
    def _is_smooth(self) -> bool:
        return True

    def _place(self, p: Point, finer: Field = 1.0) -> tuple[Point, Repeat]:
        """The point in cells, and the period in tiles of the lattice."""
        rates = [f * finer for f in _spread("frequency", self._frequency or (1.0,), len(p))]
        repeat = None
        if self._period:
            counts = []
            periods = _spread("period", self._period, len(p))
            for axis, (period, tile) in enumerate(zip(periods, self._tile(len(p)), strict=True)):
                counts.append(0.0 if type(period) is int else _count(rates[axis] * period / tile))
                if type(period) is not int:
                    rates[axis] = counts[axis] * tile / period
            repeat = tuple(counts)
        return tuple(x * rate for x, rate in zip(p, rates, strict=True)), repeat

    def _tile(self, axes: int) -> Sequence[float]:
        """The shortest step along each axis that takes the lattice onto itself."""
        return (1.0,) * axes

    def _noise(self, p: Point, repeat: Repeat) -> Field:
        raise NotImplementedError


def _count(cells: Field) -> Field:
    """The nearest whole number from 1 up. Just under a half counts as a half, as float32 may."""
    count = np.maximum(np.floor(cells + 0.501), 1.0)
    return count if is_traced(count) else float(count)


class Hashed(Basis):
    """A basis whose randomness is a hash of each cell's name, and so needs no tables."""

    def __init__(self, seed: int = 0, *, frequency: PerAxis = 1, period: PerAxis = 0) -> None:
        super().__init__(frequency, period)
        if is_traced(seed) and np.dtype(seed.dtype).kind in "iu":  # type: ignore[attr-defined]
            self._key = scramble(seed.astype(np.uint32) + np.uint32(_SALT))  # type: ignore[attr-defined]
            return
        # Not limited to 32 bits, so that `seed + 1` serves for a second noise whatever the seed.
        seed = checks.whole("seed", seed, 0, 2 * checks.MAX_SEED + 1) & checks.MAX_SEED
        self._key = scramble(np.array([seed], np.uint32) + _SALT)[0]

    def _key_for(self, p: Point) -> Field:
        """Traced, the key is an argument: all seeds then share one printed function."""
        return as_key(self._key) if is_traced(*p) else self._key


def as_key(bits: Field) -> Field:
    """A seed's uint32, to meet traced points. Another seed then needs no other kernel."""
    return bits if is_traced(bits) else Tracer(graph.key(int(bits)))


def index_of(cell: Field, count: Field = None) -> Field:
    """A whole-numbered float as an int32, modulo `count` if that is given and positive."""
    if count is not None:
        # The half keeps the quotient off whole numbers, which a GPU's division may fall short of.
        cell = cell - np.floor((cell + 0.5) / (count + (count == 0))) * count
    if not is_traced(cell):
        cell = np.clip(cell, -(2.0**31), 2.0**31 - 128)  # beyond, the cast differs by machine
    return cell.astype(np.int32)


def name_of(cell: Field, axis: int, repeat: Repeat) -> Field:
    """One axis's term of a cell's name."""
    return index_of(cell, repeat and repeat[axis]).view(np.uint32) * np.uint32(STRIDES[axis])


def signed(bits: Field, field: int = 0) -> Field:
    """One of three nearly independent float32 in [−2³¹, 2³¹] that a hash holds."""
    return (bits << 10 * field if field else bits).view(np.int32).astype(np.float32)


def dot(a: Sequence[Field], b: Sequence[Field]) -> Field:
    """Over the axes that both have."""
    first, *rest = (x * y for x, y in zip(a, b, strict=False))
    return sum(rest, first)


def blend(corner: Callable[..., Field], weights: Sequence[Field], *at: int) -> Field:
    """Blends `corner(i, j, …)` over a cell's corners, with one weight for each axis."""
    if len(at) == len(weights):
        return corner(*at)
    return mix(blend(corner, weights, *at, 0), blend(corner, weights, *at, 1), weights[len(at)])
