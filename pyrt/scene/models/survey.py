"""Occlusion and curvature, measured once over a model's centred copy, which is 2 long.

Both are kept on each face's own `Lattice`, so they vary within a large face too, and every back
end, render and bake reads the same numbers.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import product

import numpy as np
from numpy.typing import NDArray

from ...errors.notices import announce
from ...ir.buffer import DeferredBuffer
from ...maths.functions import mix
from ...maths.vec import Field, Vec3
from ...tracing.control import lookup
from ...tracing.tree import Record
from ..cache import MODELS
from .lattices import Lattice, Measured, Samples, TriangleMesh
from .normals import Floats, Integers, Reals, dot, following, ranks, shared_edges

AXES = 64  # occlusion looks both ways along each
CELL = 1 / 80  # of the grid that blurs curvature, to a Gaussian whose σ is 1.5 cells
BLUR = 8  # passes that each blend two neighbours

Corners = tuple[Integers, Reals]  # as `_Grid.corners` gives them


class FaceTexture(Record):
    """A number at each point of the faces. `measure` gives a `Lattice.table`, when first read."""

    def __init__(self, name: str, measure: Callable[[], Measured]) -> None:
        self.values = DeferredBuffer(name, "f", _some, measure, slice(1))
        self.grids = DeferredBuffer(f"{name}_grids", "iiiffffff", _some, measure, slice(1, None))

    def at(self, face: Field, weights: Vec3) -> Field:
        first, columns, rows, *places = lookup(self.grids, face)

        def cell(corners: Sequence[Field], count: Field) -> tuple[Field, Field]:
            place = np.clip(weights.dot(Vec3(*corners)), 0.0, count.astype(np.float32))
            whole = np.minimum(place.astype(np.int32), count - 1)
            return whole, place - whole.astype(np.float32)

        (column, x), (row, y) = cell(places[::2], columns), cell(places[1::2], rows)
        low = first + row * (columns + 1) + column
        a, b, c, d = (lookup(self.values, low + k)[0] for k in (0, 1, columns + 1, columns + 2))
        return mix(mix(a, b, x), mix(c, d, x), y)


def _some(measure: Callable[[], Measured], which: slice) -> Sequence[NDArray[np.number]]:
    announce("Measuring the model's edges and crevices…")
    return list(measure())[which]


def occlusion(surface: TriangleMesh) -> Measured:
    """The share of an even sky's light that arrives, from depth maps of the model."""
    return MODELS.arrays(("occlusion", surface), lambda: _occlusion(surface))


def _occlusion(surface: TriangleMesh) -> Measured:
    fine = Lattice(surface, 0.008)
    blockers = np.ascontiguousarray(fine.quadrature()[1].T)
    texel = math.sqrt(2) * fine.spacing  # so wide that no face has holes
    radius = float(np.sqrt((blockers**2).sum(axis=0).max())) + 4 * texel
    side = int(2 * radius / texel) + 1
    clearance = 1.45 * texel  # within one texel, a point's own face cannot rise so far over it

    def project(points: Floats, axes: Floats) -> tuple[Integers, Floats]:
        x, y, depth = axes @ points
        column, row = (((part + radius) * (1 / texel)).astype(np.int32) for part in (x, y))
        return row * side + column, depth

    def measure(samples: Samples) -> Reals:
        rise = clearance / np.maximum(dot(samples.smooth, samples.flat), 0.5)
        points = np.ascontiguousarray((samples.points + samples.smooth * rise[:, None]).T)
        seen, whole = np.zeros((2, len(samples.points)), np.float32)
        for axes in frames():
            highest, lowest = np.full((2, side * side), [[-9.0], [9.0]], np.float32)
            cells, depths = project(blockers, axes)
            np.maximum.at(highest, cells, depths)
            np.minimum.at(lowest, cells, depths)
            cells, depths = project(points, axes)
            cos = samples.smooth @ axes[2]
            weight = np.where(cos * (samples.flat @ axes[2]) > 0, abs(cos), 0)
            beyond = np.where(cos > 0, highest[cells] - depths, depths - lowest[cells])
            seen += np.where(beyond < 2 * texel, weight, 0)  # a wall that it touches is behind it
            whole += weight
        return (seen + 1e-9) / (whole + 1e-9)

    return Lattice(surface, 0.025).table(measure)


def frames() -> Floats:
    """Frames whose third axes lie evenly over a hemisphere, along Fibonacci's spiral."""
    rise, turn = (np.arange(AXES) + 0.5) / AXES, np.arange(AXES) * math.pi * (3 - math.sqrt(5)) + 1
    level = np.sqrt(1 - rise**2)
    along = np.stack([level * np.cos(turn), rise, level * np.sin(turn)], axis=1)
    across = np.stack([-np.sin(turn), 0 * turn, np.cos(turn)], axis=1)
    return np.stack([across, np.cross(along, across), along], axis=1).astype(np.float32)


def curvature(surface: TriangleMesh) -> Measured:
    """Mean curvature: how far the shading normal turns nearby, over the area nearby.

    It turns across smooth faces, and jumps at hard edges. Each of those counts by
    (1 + cos) / 2 of its normal with the point's, which leaves out the far side of a thin wall.
    """
    return MODELS.arrays(("curvature", surface), lambda: _curvature(surface))


def _curvature(surface: TriangleMesh) -> Measured:
    lattice = Lattice(surface, CELL)
    faces, points, areas = lattice.quadrature()
    turns: Reals = areas * (turning(surface) / np.maximum(surface.areas, 1e-30))[faces]
    on_faces = points, surface.flat[faces], turns, areas
    pairs = zip(on_faces, hard_edges(surface, lattice.spacing), strict=True)
    points, normals, turns, areas = map(np.concatenate, pairs)
    grid = _Grid(abs(points).max(axis=0) + lattice.spacing, lattice.spacing)
    sources = grid.corners(points)

    def measure(samples: Samples) -> Reals:
        targets = grid.corners(samples.points)

        def nearby(amounts: Reals) -> Reals:
            total = grid.spread(amounts, sources, targets)
            for source, target in zip(normals.T, samples.smooth.T, strict=True):
                total += target * grid.spread(amounts * source, sources, targets)
            return total

        return nearby(turns) / np.maximum(nearby(areas), 1e-30)

    return lattice.table(measure)


def turning(surface: TriangleMesh) -> Reals:
    """∫ ½ div n over each face, from the gradients of its barycentric coordinates."""
    corners = surface.points[surface.faces]
    opposite = np.roll(corners, 1, axis=1) - np.roll(corners, -1, axis=1)
    tilts = surface.smooth - surface.flat[:, None]
    total: Reals = dot(tilts, np.cross(surface.flat[:, None], opposite)).sum(axis=1) / 4
    return total


def hard_edges(surface: TriangleMesh, spacing: float) -> tuple[Floats, Reals, Reals, Reals]:
    """Points along them, with the mean normal, ½ · the angle · the length, and no area."""
    first, second = shared_edges(surface.points, surface.faces)
    smooth, vertices = surface.smooth.reshape(-1, 3), surface.faces.ravel()
    left, right = ((smooth[c] + smooth[following(c)]) / 2 for c in (first, second))
    start, end = (surface.points[vertices[c]] for c in (first, second))
    length = np.sqrt(dot(end - start, end - start))
    angle = np.arctan2(dot(np.cross(left, right), end - start), dot(left, right) * length)
    counts = np.where(abs(angle) > 1e-4, np.ceil(length / spacing), 0).astype(np.int32)
    edges, rank = ranks(counts)
    points = start[edges] + (end - start)[edges] * ((rank + 0.5) / counts[edges])[:, None]
    turns = (angle * length / 2)[edges] / counts[edges]
    return points.astype(np.float32), (left + right)[edges] / 2, turns, 0 * turns


class _Grid:
    """Cells about the origin, out to `half` and a margin that the blur cannot cross."""

    def __init__(self, half: Reals, cell: float) -> None:
        self.cell, self.middle = cell, np.ceil(half / cell).astype(int) + BLUR
        nx, ny, nz = (2 * self.middle + 1).tolist()
        self.size, self.strides = nx * ny * nz, np.array([ny * nz, nz, 1])

    def corners(self, points: Reals) -> Corners:
        """The eight cells round each point, and their trilinear weights."""
        place = (points / self.cell + self.middle).astype(np.float32)
        low = np.floor(place)
        (x, y, z), steps = (place - low).T, list(product((0, 1), repeat=3))
        weights = [a * b * c for a, b, c in product((1 - x, x), (1 - y, y), (1 - z, z))]
        cells = (low.astype(int) @ self.strides) + (steps @ self.strides)[:, None]
        return cells, np.array(weights)

    def spread(self, amounts: Reals, sources: Corners, targets: Corners) -> Reals:
        cells = np.zeros(self.size, np.float32)
        np.add.at(cells, sources[0].ravel(), (sources[1] * amounts.astype(np.float32)).ravel())
        self._blur(cells.reshape(-1, self.strides[0]))
        near = cells[targets[0] - BLUR // 2 * self.strides.sum()]
        total: Reals = (near * targets[1]).sum(axis=0)
        return total

    def _blur(self, planes: Floats) -> None:
        """In place. Each plane goes through all the passes while it is in the processor's cache."""
        row, before = self.strides[1], list[Floats]()  # for each pass, the last plane that it got
        for x, plane in enumerate(planes):
            for k in range(min(x, BLUR)):
                before[k], plane = plane, plane + before[k]
                plane = plane[row:] + plane[:-row]
                plane = plane[1:] + plane[:-1]
            if x < BLUR:
                before.append(plane)
            else:
                planes[x - BLUR, : len(plane)] = plane
