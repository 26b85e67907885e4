"""Points spread over a model's faces, as finely on a face of any size or shape."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .normals import Floats, Indices, Integers, Reals, distinct, dot, ranks, unit

MOST_POINTS = 1_500_000  # beyond the few that each face has; a spacing widens to keep to it
_BATCH = 2**16  # nodes

Measured = tuple[Floats, Indices, Indices, Indices, Floats]  # as `Lattice.table` gives it


class TriangleMesh(NamedTuple):
    points: Floats
    faces: Indices
    flat: Floats  # each face's normal
    smooth: Floats  # each corner's
    areas: NDArray[np.float64]


class Samples(NamedTuple):
    points: Floats
    flat: Floats
    smooth: Floats


class Lattice:
    """On each face, a grid over the rectangle that stands on its longest edge.

    In it, x and y run from 0 to 1, and the face's corners are (0, 0), (1, 0) and (`foot`, 1).
    """

    def __init__(self, surface: TriangleMesh, spacing: float, most: int = MOST_POINTS) -> None:
        self.surface = surface
        corners = surface.points[surface.faces]
        edges = np.roll(corners, -1, axis=1) - corners
        self.order = (dot(edges, edges).argmax(axis=1)[:, None] + np.arange(3)) % 3
        self.corners = np.take_along_axis(corners, self.order[..., None], axis=1)
        self._smooth = np.take_along_axis(surface.smooth, self.order[..., None], axis=1)
        base, side = (self.corners[:, k] - self.corners[:, 0] for k in (1, 2))
        self.width = np.maximum(np.sqrt(dot(base, base)), 1e-12)
        self.height = (2 * surface.areas / self.width).astype(np.float32)
        self.foot = np.clip(dot(base, side) / self.width**2, 1e-6, 1 - 1e-6)
        while True:
            cells = np.ceil(np.array([self.width, self.height]) / spacing)
            self.columns, self.rows = np.maximum(cells, 1).astype(np.int32)
            if (self.columns * self.rows - 1).sum(dtype=np.int64) <= most:
                break
            spacing *= 1.2
        self.spacing = spacing

    def _weights(self, faces: Indices, x: Reals, y: Reals) -> Floats:
        second = x - self.foot[faces] * y
        return np.stack([1 - second - y, second, y], axis=1).astype(np.float32)

    def _blend(self, weights: Floats, values: Floats) -> Floats:
        return np.einsum("nk,nkd->nd", weights, values)  # type: ignore[no-any-return]

    def quadrature(self) -> tuple[Indices, Floats, Reals]:
        """Points that leave no gap wider than the spacing: their faces, places and areas."""
        faces, rank = ranks(self.columns * self.rows)
        row, column = np.divmod(rank, self.columns[faces])
        x, foot = (column + 0.5) / self.columns[faces], self.foot[faces]
        roof = _roof(x, foot)
        weights = self._weights(faces, x, roof * (row + 0.5) / self.rows[faces])
        shares = roof * (self.surface.areas / np.bincount(faces, roof))[faces]
        return faces, self._blend(weights, self.corners[faces]), shares

    def table(self, measure: Callable[[Samples], Reals], batched: bool = False) -> Measured:
        """Measures the grids' nodes: all at once, or if `batched` a few at a time, to save memory.

        Gives the values; and for each face its first node, its columns, its rows, and the grid
        coordinates of its three corners.
        """
        small = self.columns * self.rows == 1
        counts = (self.columns + 1) * (self.rows + 1)
        (faces, rank), (shared, at) = ranks(counts), self._vertices(small)
        values, in_small = np.zeros(len(faces), np.float32), small[faces]
        if batched:
            for start in range(0, len(faces), _BATCH):
                some = slice(start, start + _BATCH)
                (read,) = np.nonzero(~in_small[some] & self._is_read(faces[some], rank[some]))
                values[some][read] = measure(self._nodes(faces[some][read], rank[some][read]))
            at_vertices = measure(shared)
        else:
            nodes = self._nodes(faces[~in_small], rank[~in_small])
            found = measure(Samples(*map(np.vstack, zip(nodes, shared, strict=True))))
            values[~in_small], at_vertices = np.split(found, [len(nodes.points)])
        # A small face has its vertices' values, and a fourth that makes bilinear blending linear.
        a, b, c = at_vertices[at].T
        values[in_small] = np.stack([a, b, c, b + c - a], axis=1).ravel()
        places = np.zeros((len(small), 3, 2), np.float32)
        places[:, 1, 0], places[:, 2] = self.columns, np.c_[self.foot * self.columns, self.rows]
        places = np.take_along_axis(places, np.argsort(self.order, axis=1)[..., None], axis=1)
        places[small] = (0, 0), (1, 0), (0, 1)
        first = (np.cumsum(counts) - counts).astype(np.int32)
        return values, first, self.columns, self.rows, places.reshape(-1, 6)

    def _is_read(self, faces: Indices, rank: Integers) -> NDArray[np.bool_]:
        """Whether a node belongs to a cell that the face reaches into, or nearly."""
        columns, foot = self.columns[faces], self.foot[faces]
        row, column = np.divmod(rank, columns + 1)
        x = np.clip(foot, (column - 1.1) / columns, (column + 1.1) / columns)
        read: NDArray[np.bool_] = row - 1.1 <= _roof(x, foot) * self.rows[faces]
        return read

    def _nodes(self, faces: Indices, rank: Integers) -> Samples:
        row, column = np.divmod(rank, self.columns[faces] + 1)
        width, height, foot = self.width[faces], self.height[faces], self.foot[faces]
        x, y = column / self.columns[faces], row / self.rows[faces]
        # A node outside the face stands for the nearest point of the edge below it.
        start = (x > foot).astype(np.float32)
        run, rise = (foot - start) * width, height
        along = ((x - start) * width * run + y * height * rise) / (run**2 + rise**2)
        outside = y * abs(foot - start) > abs(x - start)
        y = np.where(outside, np.clip(along, 0, 1), y)
        weights = self._weights(faces, np.where(outside, start + y * (foot - start), x), y)
        normals = unit(self._blend(weights, self._smooth[faces]))
        return Samples(self._blend(weights, self.corners[faces]), self.surface.flat[faces], normals)

    def _vertices(self, small: NDArray[np.bool_]) -> tuple[Samples, Integers]:
        """Those of the small faces, each once; and which each of their corners is."""
        surface, faces = self.surface, self.surface.faces[small]
        _, first, at = np.unique(distinct(surface.points)[1][faces], True, True)
        sums = [
            np.bincount(at.ravel(), axis.ravel())
            for axis in surface.smooth[small].transpose(2, 0, 1)
        ]
        normals = unit(np.stack(sums, axis=1))
        return Samples(surface.points[faces.ravel()[first]], normals, normals), at.reshape(-1, 3)


def _roof(x: Reals, foot: Reals) -> Reals:
    """The height of a face at x."""
    return np.minimum(x / foot, (1 - x) / (1 - foot))


class Patches:
    """The faces, cut along a lattice's columns, and each column into pieces as tall as it is wide.

    Each has its face, its area, its centroid, and the weights of the face's corners there.
    """

    def __init__(self, lattice: Lattice) -> None:
        self.lattice, self.surface, self.spacing = lattice, lattice.surface, lattice.spacing
        faces, column = ranks(lattice.columns)
        foot, count = lattice.foot[faces].astype(np.float64), lattice.columns[faces]
        share, x, roof = _moments((column + 1) / count, foot) - _moments(column / count, foot)
        x, roof = x / share, roof / share
        self._rows = np.ceil(roof * lattice.rows[faces]).clip(1).astype(np.int32)
        self._first_row = np.cumsum(self._rows) - self._rows
        self._first_column = np.cumsum(lattice.columns) - lattice.columns
        columns, row = ranks(self._rows)
        self.faces = faces[columns]
        self.areas = (2 * share * self.surface.areas[faces] / self._rows).astype(np.float32)[
            columns
        ]
        self.points, self.weights = np.empty((2, len(columns), 3), np.float32)
        for start in range(0, len(columns), _BATCH):
            some = slice(start, start + _BATCH)
            own, face = columns[some], self.faces[some]
            weights = lattice._weights(
                face, x[own], roof[own] * (row[some] + 0.5) / self._rows[own]
            )
            self.points[some] = lattice._blend(weights, lattice.corners[face])
            np.put_along_axis(self.weights[some], lattice.order[face], weights, axis=1)

    def under(self, faces: Integers, b: Reals, c: Reals) -> Integers:
        """Those that hold points, from the weights of the lattice's second and third corners."""
        foot, count = self.lattice.foot[faces], self.lattice.columns[faces]
        x = np.clip(b + foot * c, 1e-6, 1 - 1e-6)
        column = self._first_column[faces] + (x * count).astype(np.int32)
        up = np.minimum(c / _roof(x, foot), 1 - 1e-6)
        found: Integers = self._first_row[column] + (up * self._rows[column]).astype(np.int32)
        return found


def _moments(x: Reals, foot: Reals) -> Reals:
    """The integrals from 0 to x of the roof, of x times it, and of its square."""
    rest, fall = 1 - x, 1 - foot
    rising = x**2 / (2 * foot), x**3 / (3 * foot), x**3 / (3 * foot**2)
    falling = (
        1 / 2 - rest**2 / (2 * fall),
        (1 + foot) / 6 - (rest**2 / 2 - rest**3 / 3) / fall,
        1 / 3 - rest**3 / (3 * fall**2),
    )
    return np.where(x < foot, rising, falling)
