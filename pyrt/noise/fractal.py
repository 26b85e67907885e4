"""Octaves of any basis: a noise of this package, or any function of a point."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import numpy as np

from ..errors import checks
from ..maths.coordinates import MAX_COORDINATE, Points, coordinates
from ..maths.functions import fract
from ..maths.vec import Field, Floats, Vec2, Vec3, Vector, vector_of
from ..tracing.control import loop
from ..tracing.tracer import is_traced
from .basis import Basis, Shape, as_it_is, limited
from .fading import faded, fades

Noise: TypeAlias = Callable[..., Field]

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
    return _mean(_layers(basis, p), octaves, lacunarity, gain)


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
    layer = _layers(basis, p)
    total = abs(_sum(lambda finer, n: layer(finer, 0), octaves, lacunarity, gain)[0])
    if not (isinstance(basis, Basis) and fades(cells := basis._place(coordinates(p))[0])):
        return total
    # Where even the first octave has faded, the sum is 0, but its size is not.
    spread = np.sqrt(np.minimum(octaves, 1 / np.maximum(1 - gain * gain, 1e-3)))
    return faded(total, basis._mean(abs, len(cells)) * spread, cells)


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
    parts = coordinates(p)
    moved = tuple(
        x + strength * _mean(_layers(basis, p, 7.4 * (axis + 1)), octaves, lacunarity, gain)
        for axis, x in enumerate(parts)
    )
    apart = isinstance(p, tuple) and not isinstance(p[0], tuple | list)
    warped: Any = moved
    if not apart:
        warped = vector_of(*moved) if isinstance(p, Vector) else np.stack(moved, axis=-1)
    return warped  # type: ignore[no-any-return]


Octave: TypeAlias = Callable[[Field, Field], Field]  # (frequency, octave's number) → its value


def _layers(basis: Noise, points: Points, first: float = 0.0, shape: Shape = as_it_is) -> Octave:
    if not callable(basis) or isinstance(basis, type):
        given = f"the class {basis.__name__}" if isinstance(basis, type) else checks.shown(basis)
        raise TypeError(
            f"basis must be a noise such as Simplex(), or a function, not {given}. The noise and "
            "the point go in apart, as in fbm(pyrt.Perlin(), p)."
        )

    p = coordinates(points)

    def layer(finer: Field, n: Field) -> Field:
        shift = tuple((n + first) * step for step in _SHIFT)
        if isinstance(basis, Basis):  # it keeps its period, whatever the frequency
            return basis._octave(p, finer, shift, shape)
        q = tuple(x * finer + by for x, by in zip(p, shift, strict=False))
        return shape(basis(vector_of(*q) if len(q) == 3 or isinstance(points, Vec2) else q))

    return layer


def _shaped(shape: Noise, basis: Noise, p: Points, *settings: float) -> Field:
    mean = _mean(_layers(basis, p, shape=shape), *settings)
    return np.minimum(mean, 1.0)  # rounding may pass it


def _mean(layer: Octave, *settings: float) -> Field:
    total, weights = _sum(layer, *settings)
    return total * (1 / weights)


def _sum(layer: Octave, octaves: Field, lacunarity: Field, gain: Field) -> tuple[Field, Field]:
    """The weighted sum of the octaves, and the sum of the weights."""
    octaves = limited("octaves", octaves, 1, MAX_OCTAVES)
    lacunarity = limited("lacunarity", lacunarity, 1, MAX_LACUNARITY)
    gain = limited("gain", gain, 0, MAX_GAIN)

    def add(i: Field, state: tuple[Field, ...]) -> tuple[Field, ...]:
        total, weights, amplitude, finer = state
        n = i + 1
        amplitude, finer, left = amplitude * gain, finer * lacunarity, octaves - n
        weight = amplitude * (np.minimum if is_traced(left) else min)(left, 1.0)
        return total + weight * layer(finer, n), weights + weight, amplitude, finer

    first: tuple[Field, ...] = layer(1.0, 0), 1.0, 1.0, 1.0
    if is_traced(octaves):
        last = loop(MAX_OCTAVES - 1, add, first, lambda i, _: i + 1 < octaves)
    else:
        last = loop(math.ceil(octaves) - 1, add, first)
    return last[0], last[1]
