"""Perlin noise, in the stages by which Ray Tracing: The Next Week builds it."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from ..errors import checks
from ..ir.graph import Table
from ..maths.coordinates import Point, Points, coordinates
from ..maths.functions import hermite
from ..maths.vec import Field, Floats
from ..tracing.control import lookup, subroutine
from ..tracing.vectors.values import as_texture_arrays
from .basis import Basis, PerAxis, Repeat, blend, dot, index_of
from .fading import faded
from .fractal import MAX_OCTAVES, turbulence
from .lattice import tables_from, tables_of

MAX_DEPTH = MAX_OCTAVES

Orders = tuple[Table, ...]


class Perlin(Basis):
    """Perlin's gradient noise: soft blobs. In [−√3/2, √3/2], and it repeats every 256 cells.

    Calling it gives `noise`. Each method takes 2D or 3D points and returns one value for each; the
    2D noise is the plane z = 0 of the 3D one.
    """

    def __init__(self, seed: int = 0, *, frequency: PerAxis = 1, period: PerAxis = 0) -> None:
        super().__init__(frequency, period)
        self._gradients, self._values, *orders = tables_of(
            checks.whole("seed", seed, 0, checks.MAX_SEED)
        )
        self._orders = tuple(orders)

    @classmethod
    def from_tables(
        cls, gradients: ArrayLike, values: ArrayLike, permutations: ArrayLike
    ) -> Perlin:
        """A Perlin with your own random tables, of shapes (256, 3), (256,) and (3, 256)."""
        perlin = cls.__new__(cls)
        perlin._gradients, perlin._values, *orders = tables_from(gradients, values, permutations)
        perlin._orders = tuple(orders)
        return perlin

    def noise_hash(self, p: Points) -> Floats:
        """One random value for each cube of side ¼. In [0, 1).

        The index is truncated toward zero, so cubes that touch an axis plane are twice as wide,
        unless there is a period.
        """
        q, repeat = self._place(coordinates(p), 4.0)
        x, y, z = _entries(self._orders, tuple(map(np.floor, q)) if repeat else q, repeat)
        return as_texture_arrays(faded(lookup(self._values, x[0] ^ y[0] ^ z[0])[0], 0.5, q), q)

    def trilinear(self, p: Points) -> Floats:
        """Random values at the lattice points, blended linearly. In [0, 1)."""
        return self._blended(p, smooth=False)

    def hermite(self, p: Points) -> Floats:
        """Random values at the lattice points, blended with Hermite weights. In [0, 1)."""
        return self._blended(p, smooth=True)

    def noise(self, p: Points) -> Floats:
        """Gradient noise. In [−√3/2, √3/2], and 0 at every whole-number point."""
        return self(p)

    def turb(self, p: Points, depth: int = 7) -> Floats:
        """The absolute value of a sum of ever finer, fainter noises. In [0, √3)."""
        return turbulence(self, p, checks.whole("depth", depth, 1, MAX_DEPTH))

    def _blended(self, p: Points, smooth: bool) -> Field:
        q, repeat = self._place(coordinates(p))
        return faded(_value_noise(self._values, self._orders, q, repeat, smooth), 0.5, q)

    def _noise(self, p: Point, repeat: Repeat) -> Field:
        return _gradient_noise(self._gradients, self._orders, p, repeat)


@subroutine("perlin")
def _gradient_noise(gradients: Table, orders: Orders, p: Point, repeat: Repeat) -> Field:
    def corner(slot: Field, offset: Point) -> Field:
        return dot(offset, lookup(gradients, slot))

    return _blend(orders, p, repeat, corner, hermite)


@subroutine("value_noise")
def _value_noise(values: Table, orders: Orders, p: Point, repeat: Repeat, smooth: bool) -> Field:
    fade = hermite if smooth else lambda t: t
    return _blend(orders, p, repeat, lambda slot, _: lookup(values, slot)[0], fade)


def _entries(orders: Orders, cell: Point, repeat: Repeat) -> list[tuple[Field, ...]]:
    """For each of three axes, the permutation's entries for a cell and for the next one."""
    entries = []
    for axis, order in enumerate(orders):
        if axis == len(cell):
            entries.append(lookup(order, 0))
        elif repeat is None:
            entries.append(lookup(order, index_of(cell[axis]) & 255))
        else:
            ends = (index_of(cell[axis] + step, repeat[axis]) & 255 for step in (0, 1))
            entries.append(tuple(lookup(order, end)[0] for end in ends))
    return entries


def _blend(
    orders: Orders,
    p: Point,
    repeat: Repeat,
    corner: Callable[[Field, Point], Field],
    fade: Callable[[Field], Field],
) -> Field:
    """Blends `corner(slot, p − corner)` over the corners of the cell that holds p."""
    cell = tuple(map(np.floor, p))
    f = [a - b for a, b in zip(p, cell, strict=True)]
    x, y, z = _entries(orders, cell, repeat)

    def at(i: int, j: int, k: int = 0) -> Field:
        offset = tuple(t - step for t, step in zip(f, (i, j, k), strict=False))
        return corner(x[i] ^ y[j] ^ z[k], offset)

    return blend(at, [fade(t) for t in f])
