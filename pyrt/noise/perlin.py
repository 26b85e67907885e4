"""Perlin noise, in the stages by which Ray Tracing: The Next Week builds it."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

from ..errors import checks
from ..ir.graph import Table
from ..maths.coordinates import Point, Points, coordinates
from ..maths.functions import hermite
from ..maths.vec import Field, Floats
from ..tracing.control import lookup, subroutine
from ..tracing.longs import signed, unsigned
from ..tracing.vectors.values import as_texture_arrays
from .basis import Basis, PerAxis, Repeat, blend, dot, index_of
from .distribution import blended, uniform
from .fading import faded
from .fractal import MAX_OCTAVES, turbulence
from .lattice import (
    Row,
    entry_of,
    gradient_of,
    joined,
    shuffled_at,
    tables_from,
    tables_of,
    value_of,
)
from .seeds import LiveSeed, checked_seed, live_at

MAX_DEPTH = MAX_OCTAVES

Orders = tuple[Table, ...]
Corners = Callable[..., Row]  # the row of a table at a cell's corner (i, j, k)


class Perlin(Basis):
    """Perlin's gradient noise: soft blobs. In [−√3/2, √3/2], and it repeats every 256 cells.

    Calling it gives `noise`. Each method takes 2D or 3D points and returns one value for each; the
    2D noise is the plane z = 0 of the 3D one.
    """

    _seed: LiveSeed | None = None

    def __init__(self, seed: int = 0, *, frequency: PerAxis = 1, period: PerAxis = 0) -> None:
        super().__init__(frequency, period)
        tabled, live = checked_seed(seed)
        self._gradients, self._values, *orders = tables_of(tabled)
        self._orders = tuple(orders)
        if live:
            self._seed = live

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
        cell, seed = tuple(map(np.floor, q)) if repeat else q, live_at(self._seed, q)
        corners = _corners(self._values, value_of, self._orders, seed, cell, repeat, ends=1)
        value = corners(*[0] * len(q))[0]
        return as_texture_arrays(faded(value, uniform(), self._wrapped(q, repeat)), q)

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
        seed = live_at(self._seed, q)
        value = _value_noise(self._values, self._orders, seed, q, repeat, smooth)
        return faded(value, blended(len(q), smooth), self._wrapped(q, repeat))

    def _typical(self) -> Basis:
        return Perlin()

    def _noise(self, p: Point, repeat: Repeat) -> Field:
        return _gradient_noise(self._gradients, self._orders, live_at(self._seed, p), p, repeat)


@subroutine("perlin")
def _gradient_noise(
    gradients: Table, orders: Orders, seed: LiveSeed | None, p: Point, repeat: Repeat
) -> Field:
    cell = tuple(map(np.floor, p))
    corners = _corners(gradients, gradient_of, orders, seed, cell, repeat)
    return _blend(p, cell, corners, dot, hermite)


@subroutine("value_noise")
def _value_noise(
    values: Table, orders: Orders, seed: LiveSeed | None, p: Point, repeat: Repeat, smooth: bool
) -> Field:
    cell = tuple(map(np.floor, p))
    corners = _corners(values, value_of, orders, seed, cell, repeat)
    return _blend(p, cell, corners, lambda _, row: row[0], hermite if smooth else lambda t: t)


def _places(cell: Point, axis: int, repeat: Repeat) -> Row:
    """In an axis's order: the cell's place, and with a period the next cell's too."""
    if axis == len(cell):
        return (0,)
    if repeat is None:
        return (index_of(cell[axis]) & 255,)
    return tuple(index_of(cell[axis] + step, repeat[axis]) & 255 for step in (0, 1))


def _corners(
    table: Table,
    row_of: Callable[[Field, Field], Row],
    orders: Orders,
    seed: LiveSeed | None,
    cell: Point,
    repeat: Repeat,
    ends: int = 2,
) -> Corners:
    """At so many `ends` of the cell along each axis. `row_of(seed, slot)` computes a row."""
    places = [_places(cell, axis, repeat) for axis in range(3)]
    if seed is None:
        entries = [
            lookup(order, at[0]) if len(at) == 1 else tuple(lookup(order, end)[0] for end in at)
            for order, at in zip(orders, places, strict=True)
        ]
        return lambda *corner: lookup(table, _slot(entries, *corner))
    # As a tracer the axis is an argument, and all three share one function.
    entries = [
        _live_order(seed, joined(orders), unsigned(axis), tuple(map(signed, at)), ends)
        for axis, at in enumerate(places)
    ]
    return lambda *corner: _live_row(seed, table, row_of, _slot(entries, *corner))


@subroutine("lattice_order")
def _live_order(seed: LiveSeed, orders: Table, axis: Field, at: Row, ends: int) -> Row:
    places = tuple(place & 255 for place in (*at, at[0] + 1)[:ends])
    stored = tuple(entry_of(orders, axis, place) for place in places)
    return seed.entries(stored, lambda other: shuffled_at(other, axis, places))


@subroutine("lattice_row")
def _live_row(
    seed: LiveSeed, table: Table, row_of: Callable[[Field, Field], Row], slot: Field
) -> Row:
    return seed.entries(lookup(table, slot & 255), lambda other: row_of(other, slot))


def _slot(entries: Sequence[Row], i: int, j: int, k: int = 0) -> Field:
    x, y, z = entries
    return x[i] ^ y[j] ^ z[k]


def _blend(
    p: Point,
    cell: Point,
    corners: Corners,
    term: Callable[[Point, Row], Field],
    fade: Callable[[Field], Field],
) -> Field:
    """Blends `term(p − corner, the corner's row)` over the corners of the cell that holds p."""
    f = [a - b for a, b in zip(p, cell, strict=True)]

    def at(*corner: int) -> Field:
        return term(tuple(t - step for t, step in zip(f, corner, strict=True)), corners(*corner))

    return blend(at, [fade(t) for t in f])
