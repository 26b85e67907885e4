"""A grid whose vertices a baked height moves, and the normal map of the detail that it lacks."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...images import filters
from ...images.maps import Map
from ...library.slices import Globe, Slice
from ...scene.models.asset.document import Asset, Json
from .canvas import (
    Canvas,
    FlatCanvas,
    GlobeCanvas,
    TileCanvas,
    globe_axes,
    globe_grid,
    sample,
    unit_grid,
)
from .options import MESH_SIZE

Vectors = NDArray[np.floating]  # with x, y and z on the last axis
Frame = tuple[Vectors, Vectors, Vectors]  # the map's right, its up, and the way that heights go

_LEVEL: Frame = np.array([1.0, 0, 0]), np.array([0, 0, -1.0]), np.array([0, 1.0, 0])
_LEAST_RISE = 1e-4  # of a unit normal over its surface, so that no slope is infinite
_BAND = 2**16  # texels at a time
# Mirrored, a slope would flatten at an open edge. A shared edge's padding carries it on.
_CARRIED_ON: dict[filters.Edge, filters.Edge] = {"open": "shared"}


class DisplacedMesh(NamedTuple):
    """Each array has a row for each row of vertices, from the bottom of the map."""

    positions: Vectors
    normals: Vectors
    tangents: Vectors
    uv: NDArray[np.floating]
    faces: NDArray[np.integer]
    place: tuple[float, float, float] | None  # of a level one's centre. None for a planet.

    def dressed(self, name: str, material: Json) -> Asset:
        grids = self.positions, self.normals, self.tangents, self.uv
        rows = [grid.reshape(-1, grid.shape[-1]) for grid in grids]
        worn = {**material, "doubleSided": True} if self.place else material
        asset = sample(name, rows, self.faces, worn)
        if self.place and any(self.place):
            asset.all("nodes")[0]["translation"] = list(self.place)
        return asset


def displaced(
    canvas: Canvas, heights: Map, relief: float, normals: Map, cells: int | None
) -> DisplacedMesh:
    """The mesh, with `cells` along its longer side. `normals` become relative to it, in place.

    `relief` times the `heights` is in scene units.
    """
    assert isinstance(canvas, FlatCanvas | GlobeCanvas)
    region, shared = canvas.region, isinstance(canvas, TileCanvas)
    spans = [side - shared for side in canvas.size]  # in texels, from edge to edge
    cells = cells or min(max(spans) // 2, MESH_SIZE.default)
    least = (3, 2) if isinstance(region, Globe) else (1, 1)
    columns, rows = np.maximum(np.rint(np.multiply(spans, cells / max(spans))).astype(int), least)
    uv, faces = (globe_grid if isinstance(region, Globe) else unit_grid)(columns, rows)
    uv = uv.reshape(rows + 1, columns + 1, 2)

    rises = heights.values[::-1] * np.float32(relief)
    fine = np.dstack([rises, _slopes(region, normals.values[::-1], rises)])
    coarse = _at_vertices(fine, heights.edges, columns, rows)
    frame = _frame(region, uv[..., 0], uv[..., 1])
    outward = _normals(frame, coarse[..., 1:])
    if isinstance(region, Globe):
        positions, place = _planet(region, frame[2], coarse[..., :1], outward), None
    else:
        across, along = np.moveaxis((uv - 0.5) * (region.width, region.height), -1, 0)
        positions = np.dstack([across, coarse[..., 0], -along])
        place = float(region.center.dot(region.right)), 0.0, -float(region.center.dot(region.up))
    tangents = _unit(np.cross(frame[1], outward))  # along u, however steep it is
    inset = 0.5 * shared  # a shared edge runs through the centres of its texels
    mesh = DisplacedMesh(
        positions, outward, tangents, (inset + uv * spans) / canvas.size, faces, place
    )
    u, v = ((np.arange(n) + 0.5 - inset) / span for n, span in zip(canvas.size, spans, strict=True))
    count = _BAND // len(u) + 1
    for band in (slice(first, first + count) for first in range(0, len(v), count)):
        places = np.meshgrid(u, v[band])
        true = _normals(_frame(region, *places), fine[band, :, 1:])
        normals.values[::-1][band] = 0.5 + 0.5 * _in_tangent_space(true, mesh, *places)
    return mesh


def _slopes(region: Slice | Globe, normals: filters.Floats, rises: filters.Floats) -> Vectors:
    """Of the displaced surface, rightward and upward, from the map of its normals."""
    slopes = (1 - 2 * normals[..., :2]) / np.maximum(2 * normals[..., 2:] - 1, _LEAST_RISE)
    if isinstance(region, Slice):
        return slopes
    if (lowest := float(rises.min())) <= -region.radius:
        raise ValueError(
            f"The height sinks to {lowest:.3g}, past the centre of a planet whose radius is "
            f"{region.radius:g}. Give a smaller strength."
        )
    return slopes / (1 + rises[..., None] / region.radius)  # further out, a texel is longer


def _at_vertices(fine: Vectors, edges: filters.Edges, columns: int, rows: int) -> Vectors:
    """Smoothed to what the grid can hold. On a shared edge, only that edge's texels count."""
    across, upward = (_CARRIED_ON.get(edge, edge) for edge in edges)
    texels = max(fine.shape[0] / rows, fine.shape[1] / columns)  # in a cell's side
    values = filters.blurred(fine, 0.5 * max(texels - 1, 0), (across, upward))
    for axis, cells, edge, beyond in ((1, columns, edges[0], across), (0, rows, edges[1], upward)):
        inset = 0.0 if edge == "shared" else 0.5
        places = np.linspace(1 - inset, values.shape[axis] + inset, cells + 1)
        lines = np.moveaxis(filters.padded(values, axis, 1, beyond), axis, 0)
        before, share = places.astype(int), (places % 1).astype(np.float32)[:, None, None]
        values = np.moveaxis(lines[before] * (1 - share) + lines[before + 1] * share, 0, axis)
    return values.astype(float)


def _frame(region: Slice | Globe, u: Vectors, v: Vectors) -> Frame:
    if isinstance(region, Slice):
        return _LEVEL
    east, north = globe_axes(region, u % 1, v)  # both sides of the seam get the same bits
    return east, north, np.cross(east, north)


def _planet(globe: Globe, radial: Vectors, rises: Vectors, normals: Vectors) -> Vectors:
    """The vertices' positions. Those of a pole become one point, with one of the `normals`."""
    positions = radial * (globe.radius + rises)
    for pole, side in ((0, -1), (-1, 1)):
        positions[pole] = 0, side * (globe.radius + rises[pole, 1:].mean()), 0
        normals[pole] = _unit(normals[pole, 1:].mean(axis=0))
    return positions


def _normals(frame: Frame, slopes: Vectors) -> Vectors:
    right, up, out = frame
    return _unit(out - right * slopes[..., :1] - up * slopes[..., 1:])


def _in_tangent_space(true: Vectors, mesh: DisplacedMesh, u: Vectors, v: Vectors) -> Vectors:
    """In the frames that a viewer blends from the vertices."""
    normal = _unit(_blended(mesh.normals, u, v))
    bitangent = _unit(np.cross(normal, _blended(mesh.tangents, u, v)))
    axes = np.cross(bitangent, normal), bitangent, normal
    x, y, z = (np.einsum("...i,...i", true, axis) for axis in axes)
    return _unit(np.dstack([x, y, np.maximum(z, _LEAST_RISE)]))


def _blended(grid: Vectors, u: Vectors, v: Vectors) -> Vectors:
    """Linearly in each triangle. A cell's diagonal rises to the right."""
    rows, columns = (side - 1 for side in grid.shape[:2])
    i, j = (np.minimum(t * n, n - 1).astype(int) for t, n in ((v, rows), (u, columns)))
    x, y = u * columns - j, v * rows - i
    less, more = np.minimum(x, y)[..., None], np.maximum(x, y)[..., None]
    third = grid[i + (y > x), j + (y <= x)]
    return np.asarray(grid[i, j] * (1 - more) + third * (more - less) + grid[i + 1, j + 1] * less)


def _unit(vectors: Vectors) -> Vectors:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))
