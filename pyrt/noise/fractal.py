"""Octaves of any basis: a noise of this package, or any function of a point."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, NamedTuple, TypeAlias, TypeVar

import numpy as np

from ..errors import checks
from ..maths.coordinates import MAX_COORDINATE, Point, Points, coordinates
from ..maths.functions import fract
from ..maths.vec import Field, Floats, Vec2, Vec3, Vector, vector_of
from ..tracing.control import loop
from ..tracing.tracer import is_traced
from .basis import Basis, limited
from .distribution import normal
from .fading import Remainder, fades, footprint, kept, pace, toward, travel

Noise: TypeAlias = Callable[..., Field]
Shape: TypeAlias = Callable[[Field], Field]  # what is made of a noise's value, from 0 to 1

P = TypeVar("P", Vec2, Vec3, tuple[Floats, ...], Floats)

MAX_OCTAVES, MAX_LACUNARITY, MAX_GAIN = 24, 8, 2

# Each octave moves this many cells further, so that their lattices meet nowhere, not even at 0.
_SHIFT = (3.8191725, 5.6710436, 7.5497005)


def fbm(
    basis: Noise, p: Points, octaves: float = 5, lacunarity: float = 2.0, gain: float = 0.5
) -> Floats:
    """Fractal noise: ever finer, fainter copies of `basis`, averaged. In the range of `basis`.

    `basis` is a noise such as `Simplex()`, or any function of a point. There are `octaves` copies,
    from 1 to 24. Each has `lacunarity` (1 to 8) times the frequency and `gain` (0 to 2) times the
    weight of the one before. A fraction of an octave has that fraction of its weight. The name is
    short for fractional Brownian motion.
    """
    return _mean(basis, p, _Octaves.of(octaves, lacunarity, gain))


def ridged(
    basis: Noise, p: Points, octaves: float = 5, lacunarity: float = 2.0, gain: float = 0.5
) -> Floats:
    """Sharp crests where the basis crosses zero: `fbm` of (1 − |basis|)². In [0, 1]."""
    return _shaped(lambda n: np.maximum(1 - abs(n), 0.0) ** 2, basis, p, octaves, lacunarity, gain)


def billow(
    basis: Noise, p: Points, octaves: float = 5, lacunarity: float = 2.0, gain: float = 0.5
) -> Floats:
    """Round lumps between sharp creases: `fbm` of |basis|. In [0, 1]."""
    return _shaped(lambda n: np.minimum(abs(n), 1.0), basis, p, octaves, lacunarity, gain)


def ping_pong(
    basis: Noise,
    p: Points,
    octaves: float = 5,
    lacunarity: float = 2.0,
    gain: float = 0.5,
    strength: float = 2.0,
) -> Floats:
    """Nested contours: `fbm` of `strength` × basis, bounced between 0 and 1. In [0, 1]."""
    half = 0.5 * limited("strength", strength, 0, 1000)
    return _shaped(lambda n: 1 - abs(2 * fract(half * n) - 1), basis, p, octaves, lacunarity, gain)


def turbulence(
    basis: Noise, p: Points, octaves: float = 7, lacunarity: float = 2.0, gain: float = 0.5
) -> Floats:
    """Dark veins in a cloudy field: the absolute value of the sum of the octaves.

    That is |Σ gainⁿ basis(lacunarityⁿ p)|. Unlike `fbm` it is not averaged, so it runs from 0 to Σ
    gainⁿ times the largest |basis|.
    """
    return abs(_total(basis, p, _Octaves.of(octaves, lacunarity, gain), apart=False)[0])


def warp(
    basis: Noise,
    p: P,
    strength: Field = 0.5,
    octaves: float = 1,
    lacunarity: float = 2.0,
    gain: float = 0.5,
) -> P:
    """Pushes points about, so that whatever is drawn with them swirls.

    It returns the points in the form they were given, with each coordinate moved by an `fbm` of its
    own: by at most |strength| times the largest |basis|. `strength` may differ from point to point.
    """
    if not isinstance(strength, np.ndarray):
        strength = checks.number("strength", strength, -MAX_COORDINATE, MAX_COORDINATE)
    parts, series = coordinates(p), _Octaves.of(octaves, lacunarity, gain)
    moved = tuple(
        x + strength * _mean(basis, p, series, 7.4 * (axis + 1)) for axis, x in enumerate(parts)
    )
    apart = isinstance(p, tuple) and not isinstance(p[0], tuple | list)
    warped: Any = moved
    if not apart:
        warped = vector_of(*moved) if isinstance(p, Vector) else np.stack(moved, axis=-1)
    return warped  # type: ignore[no-any-return]


Octave: TypeAlias = Callable[[Field, Field], Field]  # (frequency, octave's number) → its value


class _Octaves(NamedTuple):
    number: Field
    lacunarity: Field
    gain: Field

    @staticmethod
    def of(octaves: Field, lacunarity: Field, gain: Field) -> _Octaves:
        return _Octaves(
            limited("octaves", octaves, 1, MAX_OCTAVES),
            limited("lacunarity", lacunarity, 1, MAX_LACUNARITY),
            limited("gain", gain, 0, MAX_GAIN),
        )

    def sum(self, layer: Octave) -> tuple[Field, Field]:
        """The weighted sum of the octaves, and the sum of the weights."""
        octaves, lacunarity, gain = self
        is_whole = not is_traced(octaves) and octaves % 1 == 0

        def add(i: Field, state: tuple[Field, ...]) -> tuple[Field, ...]:
            total, weights, amplitude, finer = state
            n = i + 1
            amplitude, finer, left = amplitude * gain, finer * lacunarity, octaves - n
            share = (np.minimum if is_traced(left) else min)(left, 1.0)
            weight = amplitude if is_whole else amplitude * share
            return total + weight * layer(finer, n), weights + weight, amplitude, finer

        first: tuple[Field, ...] = layer(1.0, 0), 1.0, 1.0, 1.0
        if is_traced(octaves):
            last = loop(MAX_OCTAVES - 1, add, first, lambda i, _: i + 1 < octaves)
        else:
            last = loop(math.ceil(octaves) - 1, add, first)
        return last[0], last[1]

    def deviation(self, variance: Callable[[Field], Field]) -> Field:
        """Of the sum of independent octaves, given the variance of each by its frequency."""
        squared = self._replace(gain=self.gain * self.gain)
        return np.sqrt(squared.sum(lambda finer, _: variance(finer))[0])


def _shaped(shape: Shape, basis: Noise, p: Points, *settings: float) -> Field:
    mean = _mean(basis, p, _Octaves.of(*settings), shape=shape)
    return np.minimum(mean, 1.0)  # rounding may pass it


def _mean(
    basis: Noise, p: Points, octaves: _Octaves, first: float = 0.0, shape: Shape | None = None
) -> Field:
    total, weights = _total(basis, p, octaves, first, shape)
    return total * (1 / weights)


def _total(
    basis: Noise,
    points: Points,
    octaves: _Octaves,
    first: float = 0.0,
    shape: Shape | None = None,
    apart: bool = True,
) -> tuple[Field, Field]:
    """As `_Octaves.sum`. Octaves that lie `apart` are each shifted further, from `first` shifts."""
    if not callable(basis) or isinstance(basis, type):
        given = f"the class {basis.__name__}" if isinstance(basis, type) else checks.shown(basis)
        raise TypeError(
            f"basis must be a noise such as Simplex(), or a function, not {given}. The noise and "
            "the point go in apart, as in fbm(pyrt.Perlin(), p)."
        )

    p = coordinates(points)

    def plain(finer: Field, n: Field) -> Field:
        shift = tuple(((n if apart else 0) + first) * step for step in _SHIFT)
        if isinstance(basis, Basis):  # it keeps its period, whatever the frequency
            return basis._octave(p, finer, shift)
        q = tuple(x * finer + by for x, by in zip(p, shift, strict=False))
        return basis(vector_of(*q) if len(q) == 3 or isinstance(points, Vec2) else q)

    def layer(finer: Field, n: Field) -> Field:
        return shape(plain(finer, n)) if shape else plain(finer, n)

    if not (isinstance(basis, Basis) and fades(p)):
        return octaves.sum(layer)
    if is_traced(octaves.number) or octaves.number > 1:
        return _faded_sum(basis, p, octaves, layer, shape)
    only = basis._faded(plain(1.0, 0), p)
    return shape(only) if shape else only, 1.0


def _faded_sum(
    basis: Basis, p: Point, octaves: _Octaves, layer: Octave, shape: Shape | None
) -> tuple[Field, Field]:
    """Each octave fades to its mean. What they lose adds up to one nearly normal remainder."""
    own, cells = basis._distribution(len(p)), basis._wrapped(*basis._place(p))
    mean, deviation, slope = own.shaped(shape) if shape else (own.mean, own.deviation, own.slope)
    width, slower = footprint(cells), pace(own)

    def span(finer: Field) -> Field:
        return width * (slower * finer)

    def lost(finer: Field) -> Field:
        return 1 - np.square(kept(span(finer)))

    total, weights = octaves.sum(lambda finer, n: toward(mean, layer(finer, n), kept(span(finer))))
    remainder = Remainder(
        deviation * octaves.deviation(lost),
        slope * octaves.deviation(lambda finer: finer * finer * lost(finer)),
        slope / slower * octaves.deviation(lambda finer: np.square(travel(span(finer)))),
    )
    bounds = [weights * end for end in ((0.0, 1.0) if shape else own.bounds)]
    return remainder.added(total, normal(), bounds, cells), weights
