"""Worley's cellular noise: each cell of the lattice holds one site, placed at random."""

from collections.abc import Callable, Sequence
from functools import cache, cached_property, reduce
from itertools import product

import numpy as np

from ..errors import checks
from ..ir.graph import Table
from ..maths.coordinates import Point
from ..maths.hashing import scramble, unit_float
from ..maths.vec import Field
from ..tracing.control import lookup, loop, select, subroutine
from .basis import STRIDES, Hashed, PerAxis, Repeat, dot, limited, name_of, signed
from .fading import fades

FEATURES = ("f1", "f2", "edge", "cell")

# Each grows with the distance: the Euclidean root is taken once, at the end.
_METRICS: dict[str, Callable[[Sequence[Field]], Field]] = {
    "euclidean": lambda r: dot(r, r),
    "manhattan": lambda r: reduce(np.add, map(abs, r)),
    "chebyshev": lambda r: reduce(np.maximum, map(abs, r)),
}
# No site that matters lies further than this, by each of those measures.
_REACH = {"euclidean": 4.0, "manhattan": 3.0, "chebyshev": 1.5}
_MOST_STEPS = 3  # to a neighbour, along an axis
_FAR = 1e9

_Around = tuple[Field, Field, Point, Repeat, str, bool]  # the arguments of `_Sites`


class Worley(Hashed):
    """Cellular or Voronoi noise, for stones, scales and cracks: distances to scattered sites.

    Each cell has one site, which `jitter` (0 to 1) moves off its centre. Distances are in cells.
    `metric` is euclidean, manhattan or chebyshev. Below, D is a cell's diagonal as the metric
    measures it: in n dimensions, √n, n and 1 in turn. `feature` is one of:

        f1    the distance to the nearest site, in [0, D]
        f2    the distance to the second nearest, in [0, D]; at most √2.5 for euclidean
              in 2D, and 1.5 for chebyshev
        edge  the distance to the border of the nearest site's region, in [0, D];
              for manhattan and chebyshev its lower bound (f2 − f1) / 2
        cell  a random value for each region, in [0, 1)
    """

    def __init__(
        self,
        seed: int = 0,
        feature: str = "f1",
        metric: str = "euclidean",
        jitter: float = 1.0,
        *,
        frequency: PerAxis = 1,
        period: PerAxis = 0,
    ) -> None:
        super().__init__(seed, frequency=frequency, period=period)
        self._feature = checks.choice("feature", feature, FEATURES)
        self._metric = checks.choice("metric", metric, list(_METRICS))
        self._jitter = limited("jitter", jitter, 0, 1)

    @property
    def _is_smooth(self) -> bool:
        return self._feature != "cell"

    def _noise(self, p: Point, repeat: Repeat) -> Field:
        around = self._key_for(p), self._jitter, p, repeat, self._metric, fades(p)
        if self._feature in ("f1", "cell"):
            return _nearest(*around)[self._feature == "cell"]
        if (self._feature, self._metric) == ("edge", "euclidean"):
            return _edge(around, _nearest(*around)[2])
        f1, f2 = _two_nearest(*around)
        return f2 if self._feature == "f2" else 0.5 * (f2 - f1)


@cache
def _neighbours(axes: int, metric: str) -> Table:
    """Rows of (the least measure to a cell, the step to it), nearest first.

    They are for a point in the low half of its cell along every axis; others are mirrored.
    """
    rows = []
    for step in product(range(-_MOST_STEPS, _MOST_STEPS + 1), repeat=axes):
        least = _METRICS[metric]([k - 0.5 if k > 0 else max(-k - 1, 0) for k in step])
        if least < _REACH[metric]:
            rows.append((least, sum(map(abs, step)), *step))
    return Table("neighbours", np.delete(np.array(sorted(rows), float), 1, axis=1))


@cache
def _strides(neighbours: Table) -> Table:
    """What each step of each row adds to a cell's name."""
    steps = neighbours.rows[:, 1:].astype(np.int64)
    return Table("strides", (steps * STRIDES[: steps.shape[1]]).astype(np.uint32))


@cache
def _packed(neighbours: Table) -> Table:
    """Each row in one word, and each of its numbers in a byte, as quarters above −_MOST_STEPS."""
    quarters = np.rint((neighbours.rows + _MOST_STEPS) * 4).astype(np.uint32)
    return Table("neighbours", quarters @ np.uint32(256) ** np.arange(neighbours.width, dtype="u4"))


class _Sites:
    """The sites around a point, by their rows in the table of neighbours.

    An exported shader reads that table `packed`, and no other. It holds its tables in its code,
    where a driver may compile all of a table's numbers again for each read.
    """

    def __init__(
        self, key: Field, jitter: Field, p: Point, repeat: Repeat, metric: str, packed: bool = False
    ) -> None:
        self.key, self.spread, self.repeat, self.metric = key, jitter * 2.0**-32, repeat, metric
        self.table, self.packed = _neighbours(len(p), metric), packed
        self.cell = [np.floor(x) for x in p]
        self.centre = [c - x + 0.5 for x, c in zip(p, self.cell, strict=True)]
        self.mirror = [select(x < 0, -1.0, 1.0) for x in self.centre]

    @cached_property
    def flips(self) -> list[Field]:
        return [select(m < 0, ~np.uint32(0), np.uint32(0)) for m in self.mirror]

    @cached_property
    def own_names(self) -> list[Field]:
        return [name_of(self.cell[k], k, None) - flip for k, flip in enumerate(self.flips)]

    def neighbour(self, row: Field) -> Sequence[Field]:
        if not self.packed:
            return lookup(self.table, row)
        (word,) = lookup(_packed(self.table), row)
        quarters = (word >> 8 * k & 255 for k in range(self.table.width))
        return [x.astype(np.float32) * 0.25 - _MOST_STEPS for x in quarters]

    def site(self, row: Field) -> tuple[list[Field], Field]:
        """The vector from the point to a site, and the site's hash."""
        steps = [k * m for k, m in zip(self.neighbour(row)[1:], self.mirror, strict=True)]
        axes = range(len(steps))
        if self.repeat:
            names = [name_of(self.cell[k] + steps[k], k, self.repeat) for k in axes]
        elif self.packed:
            names = [name_of(self.cell[k], k, None) + name_of(steps[k], k, None) for k in axes]
        else:  # the same, with all that is dear taken out of the search: −x is (x ^ −1) + 1
            strides = lookup(_strides(self.table), row)
            names = [*self.own_names, *map(np.bitwise_xor, strides, self.flips)]
        bits = scramble(sum(names, self.key))
        return [self.centre[k] + steps[k] + self.spread * signed(bits, k) for k in axes], bits

    def measure(self, row: Field) -> Field:
        return _METRICS[self.metric](self.site(row)[0])

    def distance(self, row: Field) -> Field:
        return np.sqrt(self.measure(row)) if self.metric == "euclidean" else self.measure(row)

    def least(
        self, count: int, cost: Callable[[Field], Field], horizon: Callable[[Field], Field]
    ) -> list[Field]:
        """The `count` rows of least cost. No site beyond `horizon(c)` costs less than c.

        Callers work out their values anew from the rows, so that a derivative needs no search.
        """

        def visit(row: Field, best: tuple[Point, ...]) -> tuple[Point, ...]:
            entry: Point = cost(row), row + np.int32(0)
            kept = []
            for rival in best:
                better = entry[0] < rival[0]
                kept.append(select(better, entry, rival))
                entry = select(better, rival, entry)
            return tuple(kept)

        def hopeful(row: Field, best: tuple[Point, ...]) -> Field:
            return self.neighbour(row)[0] < horizon(best[-1][0])

        nothing: Point = np.full_like(self.centre[0], _FAR), np.int32(0)
        return [row for _, row in loop(len(self.table.rows), visit, (nothing,) * count, hopeful)]


@subroutine("worley")
def _nearest(*around: *_Around) -> tuple[Field, Field, Field]:
    """F1, the region's value, and its site's row."""
    sites = _Sites(*around)
    (row,) = sites.least(1, sites.measure, lambda measure: measure)
    return sites.distance(row), unit_float(scramble(sites.site(row)[1] + 1)), row


@subroutine("worley2")
def _two_nearest(*around: *_Around) -> tuple[Field, Field]:
    sites = _Sites(*around)
    first, second = map(sites.distance, sites.least(2, sites.measure, lambda measure: measure))
    return first, np.maximum(first, second)  # rounding may swap a tie


@subroutine("worley_edge")
def _edge(around: _Around, own: Field) -> Field:
    """The distance to the nearest plane that lies halfway between the own site and another."""
    sites = _Sites(*around)
    near, f1 = sites.site(own)[0], sites.distance(own)

    def to_plane(row: Field) -> Field:
        other = sites.site(row)[0]
        across = [b - a for a, b in zip(near, other, strict=True)]
        middle = [b + a for a, b in zip(near, other, strict=True)]
        return 0.5 * dot(middle, across) / np.sqrt(dot(across, across) + 1e-12)

    # A site at distance d has its plane at least (d − f1) / 2 away.
    (row,) = sites.least(
        1, lambda row: select(row == own, _FAR, to_plane(row)), lambda c: (f1 + 2 * c) ** 2
    )
    return np.maximum(to_plane(row), 0.0)
