"""Where a map's texels lie: on a slice, around a globe, or on a model (model_canvas.py)."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...images.filters import Edges, Floats
from ...library import joins, slices
from ...library.seams import Seams
from ...library.slices import Globe, MapAt, Slice
from ...maths.vec import Field, Vec3
from ...rasters.occlusion import occlusion, occlusion_inside, reach_of
from ...scene.models.asset.building import AssetBuilder, v_down
from ...scene.models.asset.document import Asset, Json
from ...scene.models.asset.gltf_materials import Coat
from ...shading.interaction import SurfaceInteraction
from ...shading.material import Material
from ...tracing.tree import Record

Heights = Callable[["Canvas"], Floats]  # bakes the heights of a canvas, in scene units


class Texel(NamedTuple):
    """One sample of a texel."""

    point: SurfaceInteraction
    right: Vec3  # a height's gradient, dotted with these two, gives its slopes in tangent space
    up: Vec3
    size: tuple[Field, Field]  # along those, in scene units


class Canvas(Record):
    """`size` is in texels."""

    size: tuple[int, int]
    fresh = False  # whether it lies on UVs that were made for it, which only its .glb has
    blended: Seams | None = None  # how its edges are faded into each other, if they are
    span: float | None = None  # the map's width in scene units, where it has one
    unit = 1.0  # the length of a scene unit in what wears the maps, where that is a model
    is_flat = False  # whether its texels are rectangles in a plane, each of `Texel.size`
    neighboured = False  # whether it was placed as one tile of several
    shares_levels = False  # whether its heights must be written as its neighbours' are

    def slots(self, everywhere: bool = False) -> dict[str, list[str]]:
        """On a model: by each object's name, the materials that it replaces, or else all."""
        return {}

    @property
    def thickness(self) -> float:
        """Of what wears the maps, in its mesh's units. A viewer bends rays in glass by so much."""
        return 0.0

    @property
    def film(self) -> tuple[int, int]:
        """The columns and rows that are sampled."""
        return self.size

    @property
    def covered(self) -> NDArray[np.intp] | None:
        """Where each of the film's texels lies, counted along the map's rows. None if in order."""
        return None

    def texel(self, column: Field, row: Field, right: Field, down: Field) -> Texel:
        """`column` and `row` are int32, from the top left. The others, in [0, 1), are within it."""
        raise NotImplementedError

    def developed(self, means: Floats) -> Floats:
        """The map's texels, from the film's."""
        return means

    def own_map(self, kind: str) -> Material | None:
        """A map that is the surface's own, whatever it wears, as a material's colour."""
        return None

    def has_steps(self, height: MapAt) -> bool:
        """Whether the height jumps, which its gradient does not see."""
        raise NotImplementedError

    def edges(self, read: MapAt) -> Edges:
        """Those of this map."""
        return "open", "open"

    def occlusion(self, heights: Floats, edges: Edges, bake: Heights, workers: int) -> Floats:
        """From this canvas's own heights, in scene units, and their edges."""
        raise NotImplementedError

    def dressed(self, name: str, coats: Mapping[Canvas, Coat]) -> Asset:
        """What wears its material, and those of the bake's other canvases, in a .glb."""
        raise NotImplementedError


class _Parametric(Canvas):
    def __init__(self, region: Slice | Globe, size: tuple[int, int]) -> None:
        self.region, self.size, self.span = region, size, region.width
        self.counts = float(size[0]), float(size[1])  # floats, so that one kernel serves any size
        self.pitch = region.width / size[0], region.height / size[1]

    def texel(self, column: Field, row: Field, right: Field, down: Field) -> Texel:
        width, height = self.counts
        u = (column.astype(np.float32) - 0.5 * width + right) * (1 / width)
        v = (0.5 * height - row.astype(np.float32) - down) * (1 / height)
        return Texel(self.region.point(u, v), *self.region.tangents(u, v), self.pitch)

    def has_steps(self, height: MapAt) -> bool:
        return slices.has_steps(self.region.point, height)

    def occlusion(self, heights: Floats, edges: Edges, bake: Heights, workers: int) -> Floats:
        return occlusion(heights, (self._widths(), self.pitch[1]), edges, workers=workers)

    def _widths(self) -> float | Floats:
        return self.pitch[0]


class FlatCanvas(_Parametric):
    """A slice. If it is `seamless`, the texture tiles on it as it is, or else is `blended`."""

    region: Slice
    is_flat = True

    def __init__(
        self,
        region: Slice,
        size: tuple[int, int],
        seamless: bool = False,
        blend: Seams | None = None,
    ) -> None:
        super().__init__(region, size)
        self.seamless, self.blended = seamless, blend

    def edges(self, read: MapAt) -> Edges:
        if self.seamless or joins.repeats(self.region, lambda p: [slices.as_samples(read(p), p)]):
            return "wrapped", "wrapped"
        return "open", "open"

    def dressed(self, name: str, coats: Mapping[Canvas, Coat]) -> Asset:
        """An upright rectangle that faces +z, where viewers put their camera."""
        uv, faces = unit_grid(1, 1)
        positions = np.c_[(uv - 0.5) * (self.region.width, self.region.height), np.zeros(4)]
        normals, east = np.tile((0.0, 0.0, 1.0), (4, 1)), np.tile((1.0, 0.0, 0.0), (4, 1))
        worn = {**coats[self].material, "doubleSided": True}
        return sample(name, (positions, normals, east, uv), faces, worn)


class TileCanvas(FlatCanvas):
    """A slice whose outer texels are centred on its edges, as a terrain's vertices are.

    Texels are counted from the origin in whole numbers, so that two tiles find the same bits for
    the points of the edge that they share.
    """

    def __init__(
        self,
        region: Slice,
        size: tuple[int, int],
        seamless: bool = False,
        blend: Seams | None = None,
    ) -> None:
        if min(size) < 2:
            raise ValueError("A tile with shared edges is at least 2 texels a side.")
        super().__init__(region, size, seamless, blend)
        self.shares_levels = not seamless  # a seamless tile is its own neighbour
        self.pitch = region.width / (size[0] - 1), region.height / (size[1] - 1)
        across = region.right.cross(region.up)
        self.base = across * float(region.center.dot(across))
        corner = (
            (float(region.center.dot(region.right)) - region.width / 2) / self.pitch[0],
            (float(region.center.dot(region.up)) + region.height / 2) / self.pitch[1],
        )
        settled = [round(place, 6) for place in corner]
        self.first = tuple(float(place // 1) for place in settled)
        self.shift = tuple(round(place % 1, 6) for place in settled)

    def texel(self, column: Field, row: Field, right: Field, down: Field) -> Texel:
        x = (self.first[0] + column.astype(np.float32)) + (self.shift[0] + (right - 0.5))
        y = (self.first[1] - row.astype(np.float32)) + (self.shift[1] - (down - 0.5))
        region = self.region
        position = self.base + region.right * (x * self.pitch[0]) + region.up * (y * self.pitch[1])
        return Texel(SurfaceInteraction.on(region, position), region.right, region.up, self.pitch)

    def edges(self, read: MapAt) -> Edges:
        return "shared", "shared"

    def occlusion(self, heights: Floats, edges: Edges, bake: Heights, workers: int) -> Floats:
        """A neighbour's hills hide the sky too."""
        reach = reach_of(self.size)
        if self.seamless:
            around = np.pad(heights[:-1, :-1], (reach, reach + 1), "wrap")
        else:
            wider = copy(self)
            wider.size = self.size[0] + 2 * reach, self.size[1] + 2 * reach
            wider.first = self.first[0] - reach, self.first[1] + reach
            around = bake(wider)
        return occlusion_inside(around, self.pitch, reach, workers)


class GlobeCanvas(_Parametric):
    """An equirectangular map."""

    region: Globe

    @property
    def thickness(self) -> float:
        return 2 * self.region.radius

    def edges(self, read: MapAt) -> Edges:
        return "wrapped", "open"

    def dressed(self, name: str, coats: Mapping[Canvas, Coat]) -> Asset:
        uv, faces = globe_grid(96, 48)
        east, north = globe_axes(self.region, *uv.T)
        normals = np.cross(east, north)
        positions = normals * self.region.radius
        return sample(name, (positions, normals, east, uv), faces, coats[self].material)

    def _widths(self) -> float | Floats:
        rows = self.size[1]
        return np.asarray(self.pitch[0] * np.sin(np.pi * (np.arange(rows)[:, None] + 0.5) / rows))


def sample(
    name: str, rows: Sequence[NDArray[np.floating]], faces: NDArray[np.integer], material: Json
) -> Asset:
    """`rows` are the vertices' positions, normals, directions of u, and UVs."""
    (positions, normals, east, uv), builder = rows, AssetBuilder()
    attributes = {
        "POSITION": positions,
        "NORMAL": normals,
        "TANGENT": np.c_[east, np.ones(len(east))],
        "TEXCOORD_0": v_down(uv),
    }
    builder.primitive(builder.node(name), attributes, faces, builder.material(material))
    return builder.asset


def unit_grid(columns: int, rows: int) -> tuple[NDArray[np.floating], NDArray[np.integer]]:
    """The unit square's points, and counterclockwise triangles."""
    uv = np.stack(np.meshgrid(np.linspace(0, 1, columns + 1), np.linspace(0, 1, rows + 1)), -1)
    return uv.reshape(-1, 2), slices.grid_faces(rows + 1, columns + 1)


def globe_grid(columns: int, rows: int) -> tuple[NDArray[np.floating], NDArray[np.integer]]:
    """Without the triangles that shrink to a line at a pole."""
    uv, faces = unit_grid(columns, rows)
    return uv, faces[np.isin(uv[faces, 1], (0, 1)).sum(axis=1) != 2]


def globe_axes(
    globe: Globe, u: NDArray[np.floating], v: NDArray[np.floating]
) -> list[NDArray[np.floating]]:
    """East and north at these UVs, with x, y and z on the last axis."""
    return [np.stack(np.broadcast_arrays(*axis), -1) for axis in globe.tangents(u - 0.5, v - 0.5)]
