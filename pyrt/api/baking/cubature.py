"""Cubature rules: where a texel is sampled, and the weights that give its means.

Places are in texels from its centre, right and up.
"""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...ir.buffer import Buffer
from ...maths.vec import Field
from .options import USUAL_SAMPLES

Doubles = NDArray[np.float64]

GOLDEN = 0.618034
_CUTS = 512  # straight edges and creases through a texel, to which weights are fitted
_EXACTLY = 1e4  # the weight of a polynomial beside theirs


class Sample(NamedTuple):
    """A sample's place, and its weights."""

    x: Field
    y: Field
    of_value: Field
    # What the height, its rise across the texel and its rise upward add to the mean rise across.
    across: tuple[Field, Field, Field]
    upward: tuple[Field, Field, Field]

    @staticmethod
    def of(row: tuple[Field, ...]) -> Sample:
        x, y, of_value, a, b, c, d, e, f = row
        return Sample(x, y, of_value, (a, b, c), (d, e, f))

    def rises(self, height: Field, x: Field, y: Field, wide: Field, tall: Field) -> list[Field]:
        """What a height and its slopes add to the mean slopes of a texel of that size."""
        (a, b, c), (d, e, f) = self.across, self.upward
        across = height * (a / wide) + x * b + y * (c * tall / wide)
        return [across, height * (d / tall) + x * (e * wide / tall) + y * f]


class Rule:
    """`rows` holds each `Sample`, whose weights have a mean of 1.

    With an odd count, the first is the centre, which adds only to its own channels.
    """

    def __init__(self, places: Doubles, of_values: Doubles, rises: Doubles | None = None) -> None:
        self.uses_heights = rises is not None
        if rises is None:
            rises = np.outer(of_values, (0, 1, 0, 0, 0, 1))
        self.count, self.of_values = len(places), of_values
        self.cost = self.count - self.count % 2  # once the centre is known
        self.centre = of_values[0], rises[0, 1], rises[0, 5]  # for values, and for each slope
        self.rows = Buffer("rule", np.c_[places, of_values, rises].astype(np.float32))


@cache
def even(count: int) -> Rule:
    """Equal weights. Random points would leave grain in a smooth 16-bit height."""
    return Rule(lattice(count), np.ones(count))


@cache
def choices(stepped: bool) -> list[Rule]:
    """Those that a default bake tries, cheapest first. The first is the centre alone.

    Radon's seven points and Gauss's nine suit what is smooth. Points near the rim suit creases.
    But all of those lie in rows, and a step that runs along one would leave a speck.
    """
    if stepped:
        return list(map(even, (1, 5, 8, 13, USUAL_SAMPLES, 21, 34)))
    a, b, c = np.sqrt([14 / 15, 3 / 5, 1 / 3]) / 2
    square = with_heights(about_centre((0.37, 0.37), (0.37, -0.37)), 3)
    hexagon = with_heights(about_centre((0.49, 0), (0.29, 0.42), (-0.29, 0.42)), 3)
    radon = with_heights(about_centre((0, a), (b, c), (b, -c)), 5)
    gauss = with_heights(about_centre((b, 0), (0, b), (b, b), (b, -b)), 5)
    return [
        even(1),
        square,
        even(5),
        radon,
        hexagon,
        gauss,
        *map(even, (13, USUAL_SAMPLES, 21, 34)),
    ]


@cache
def reference() -> Rule:
    """What they are judged by. Even weights would share a bias with some of them."""
    return fitted(lattice(89), 3)


def lattice(count: int) -> Doubles:
    """Golden-ratio points, balanced about the centre. They suit an edge at any angle."""
    steps = np.roll(np.arange(count) - (count - 1) / 2, -(count // 2))
    return np.column_stack([steps / count, 0.5 - (0.5 + steps * GOLDEN) % 1])


def about_centre(*places: tuple[float, float]) -> Doubles:
    """The centre, these places, and those opposite them."""
    return np.vstack([(0, 0), places, np.negative(places)])


def fitted(places: Doubles, degree: int) -> Rule:
    """The weights that are exact for polynomials of that degree, and err least at an edge."""
    (i, j), cuts = _powers(degree), _cuts(places)
    terms = places[:, 0] ** i * places[:, 1] ** j
    return Rule(
        places, _solved(cuts.depths > 0, cuts.areas, terms, _mean(i) * _mean(j)) * len(places)
    )


def with_heights(places: Doubles, degree: int) -> Rule:
    """The same, but heights help to find the mean slopes, which are the rises from side to side.

    At a crease, five heights and slopes then tell as much as 16 slopes.
    """
    (x, y), (i, j), cuts = places.T, _powers(4), _cuts(places)
    rates = i * x ** np.maximum(i - 1, 0) * y**j, j * x**i * y ** np.maximum(j - 1, 0)
    means = i * _mean(i - 1) * _mean(j), j * _mean(i) * _mean(j - 1)
    slopes = ((cuts.depths > 0) * normal[:, None] for normal in cuts.normals)
    creases = np.hstack([np.maximum(cuts.depths, 0), *slopes])
    terms, rises = np.hstack([x**i * y**j, *rates]), np.zeros((2, 3, len(places)))
    for axis, weights in enumerate(rises):
        used = np.ones(weights.shape, bool)
        used[[0, 2 - axis], 0] = False  # all that the centre adds is its own slope
        wanted, columns = cuts.areas * cuts.normals[axis], used.ravel()
        weights[used] = _solved(creases[:, columns], wanted, terms[:, columns], means[axis])
    return Rule(places, fitted(places, degree).of_values, len(places) * rises.reshape(6, -1).T)


def _powers(degree: int) -> NDArray[np.integer]:
    """Of x and of y in each term of a polynomial, as two columns."""
    return np.argwhere(np.tri(degree + 1)[::-1]).T[..., None]


def _mean(power: NDArray[np.integer]) -> Doubles:
    """Of that power of one coordinate."""
    return np.where(power % 2, 0, 0.5**power / np.maximum(power + 1, 1))


class _Cuts(NamedTuple):
    normals: Doubles  # (2, cuts)
    depths: Doubles  # how far each place lies beyond each cut: (cuts, places)
    areas: Doubles  # of the texel beyond each


def _cuts(places: Doubles) -> _Cuts:
    """Each comes with its reverse, so that opposite places get matching weights."""
    turn, offsets = lattice(_CUTS).T * [[2 * np.pi], [np.sqrt(2)]]
    normals = np.array([np.cos(turn), np.sin(turn)])
    normals, offsets = np.hstack([normals, -normals]), np.tile(offsets, 2)
    # The second integral of a step is half a square, which the corners give with alternate signs.
    corners = np.array([(1, 1), (-1, -1), (1, -1), (-1, 1)]) / 2
    halves = np.maximum(corners @ normals - offsets, 0) ** 2 / 2
    areas = (1, 1, -1, -1) @ halves / normals.prod(axis=0)
    return _Cuts(normals, (places @ normals - offsets).T, areas)


def _solved(cuts: NDArray[np.generic], wanted: Doubles, terms: Doubles, exact: Doubles) -> Doubles:
    sides = np.vstack([cuts, _EXACTLY * terms]), np.append(wanted, _EXACTLY * exact)
    return np.asarray(np.linalg.lstsq(*sides)[0], float)
