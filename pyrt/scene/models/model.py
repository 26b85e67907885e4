"""A model's triangles, and all that is worked out from them once, whatever they wear."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property, partial
from itertools import compress
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...ir.buffer import Buffer, DeferredBuffer
from ...maths.transform import IDENTITY, Transform
from ...maths.vec import Field, Vec3
from ...shading.material import Material
from ..bvh import BVH, Few
from ..cache import MODELS
from ..ray import Ray
from . import normals as smoothing
from . import own, survey, tangents
from .asset.document import Asset, Json
from .asset.gltf_materials import uv_set
from .copies import Copies, PartCopies, corners_of
from .crossing import blocked
from .lattices import Measured, TriangleMesh
from .part_materials import ByPart, digits
from .relief import Mapped
from .scaled_survey import Surveys

MAX_TRIANGLES = 6_000_000

T = TypeVar("T", bound=np.floating)
Measure = Callable[[TriangleMesh], Measured]


class Origin(NamedTuple):
    """The primitive of a glTF document that a part shows."""

    asset: Asset
    node: int
    mesh: int
    primitive: int
    instance: int = 0  # which of the node's GPU instances the part's own faces are
    mirrored: bool = False  # if so, each face has its corners in reverse
    copies: NDArray[np.float64] = np.zeros((0, 3, 4))  # from those faces to the other instances

    @property
    def said(self) -> Json:
        """The primitive itself."""
        found: Json = self.asset.all("meshes")[self.mesh]["primitives"][self.primitive]
        return found


class Part(NamedTuple):
    """Faces that belong to one object and have one material in the file."""

    name: str
    faces: slice
    aliases: tuple[str, ...] = ()  # other names that choose it: its groups', its material's
    # As asset/gltf_materials.py describes it.
    material: Json = {}  # noqa: RUF012 (nothing changes it)
    path: tuple[str, ...] = ()  # in a file other than glTF: its object, and its group in that
    origin: Origin | None = None

    @property
    def has_tangents(self) -> bool:
        """Whether its file gives them. An engine then decodes a normal map with those."""
        return bool(self.origin and {"NORMAL", "TANGENT"} <= self.origin.said["attributes"].keys())


def check_count(triangles: int) -> None:
    if triangles > MAX_TRIANGLES:
        raise ValueError(
            f"The model has {triangles:,} triangles, and the most is {MAX_TRIANGLES:,}. Decimate "
            "it first: a texture's bump can put the detail back."
        )


class Model:
    """Its arrays are in the file's own units and place, with every node's transform applied.

    `uv` and `normals` have a row for each vertex, or are None. A zero normal is a missing one.
    `more` has further attributes, by glTF's names: TANGENT, COLOR_0, TEXCOORD_1 and on.
    Kernels read a copy that is centred and 2 long, so that float32 serves any scale and place.
    """

    name = "mesh"  # of its file, if it has one
    sources: Mapping[Path, object] = {}  # the files that it was read from, each as it was then

    def __init__(
        self,
        vertices: ArrayLike,
        faces: ArrayLike,
        uv: ArrayLike | None = None,
        normals: ArrayLike | None = None,
        parts: Sequence[Part] = (),
        more: Mapping[str, NDArray[np.floating]] | None = None,
    ) -> None:
        self.vertices = _rows("vertices", vertices, 3, np.float64)
        self.faces = _indices(faces, len(self.vertices))
        self.uv = None if uv is None else _rows("uv", uv, 2, np.float32, len(self.vertices))
        self.normals = None
        if normals is not None:
            self.normals = _rows("normals", normals, 3, np.float32, len(self.vertices))
        self.parts = tuple(parts) or (Part(self.name, slice(0, len(self.faces))),)
        self.more, self._from_file = dict(more or {}), bool(parts)
        used = np.zeros(len(self.vertices), bool)
        used[self.faces] = True
        self.families = [
            PartCopies.of(
                part.faces, part.origin.copies, self.vertices[np.unique(self.faces[part.faces])]
            )
            for part in self.parts
            if part.origin and len(part.origin.copies)
        ]
        self._used = used
        outline = self.outline
        self.low, self.high = outline.min(axis=0), outline.max(axis=0)
        center, half = (self.low + self.high) / 2, float((self.high - self.low).max()) / 2
        self.frame: Transform = IDENTITY._replace(scale=half, offset=Vec3(*center.tolist()))
        self.points = np.zeros(self.vertices.shape, np.float32)  # `frame` takes them back
        self.points[used] = (self.vertices[used] - center) / (half or 1)
        self.face_normals, self.areas = smoothing.of_faces(self.points, self.faces)
        if not self.areas.any():
            raise ValueError("The model has no area: all its triangles are lines or points.")
        self.families = [family for family in self.families if self.areas[family.faces].any()]
        self._lamps: dict[tuple[bool, ...], Buffer] = {}
        self._materials: dict[tuple[int, bool], Material] = {}
        self._uv_sets: dict[int, Buffer] = {}
        self._measured: dict[Measure, Measured] = {}

    @property
    def outline(self) -> NDArray[np.float64]:
        """Points that span it: the vertices in use, and the corners of each copy's box."""
        boxes = (corners_of(family.boxes) for family in self.families)
        return np.vstack([self.vertices[self._used], *boxes])

    @cached_property
    def radius(self) -> float:
        """From the middle of its box to its furthest point."""
        return float(np.linalg.norm(self.outline - (self.low + self.high) / 2, axis=1).max())

    def leaders(self, chosen: Sequence[int]) -> list[int]:
        """For each part, the one whose bake it wears: the largest chosen instance of its mesh.

        Instances that are chosen with different numbers are baked apart.
        """
        sizes = [float(f"{area:.3g}") for area in self._part_areas]  # so that the first wins a tie
        keys = [
            (part.origin.mesh, part.origin.primitive, chosen[k]) if part.origin and chosen[k] else k
            for k, part in enumerate(self.parts)
        ]
        largest = {keys[k]: k for k in sorted(range(len(keys)), key=lambda k: (sizes[k], -k))}
        return [largest[key] for key in keys]

    @cached_property
    def corner_normals(self) -> NDArray[np.float32]:
        """The unit shading normal at each corner of each face: shape (faces, 3, 3)."""
        # glTF draws a primitive that has no normals flat, and so does every engine.
        flat = [
            bool(part.origin and "NORMAL" not in part.origin.said["attributes"])
            for part in self.parts
        ]
        if all(flat):
            return np.repeat(self.face_normals[:, None], 3, axis=1)
        given = self.points, self.faces, self.normals
        (normals,) = MODELS.arrays(("normals", given), lambda: (smoothing.of_corners(*given),))
        for part in compress(self.parts, flat):
            normals[part.faces] = self.face_normals[part.faces, None]
        return normals

    @cached_property
    def is_closed(self) -> bool:
        """Whether each edge is run along as often one way as the other."""
        # Rounded, since the two sides of a seam are often computed apart.
        starts = smoothing.distinct(np.rint(self.points * 2**20))[1][self.faces].astype(np.int64)
        ends = np.roll(starts, 1, axis=1)
        return np.array_equal(
            np.sort(starts << 32 | ends, None), np.sort(ends << 32 | starts, None)
        )

    @cached_property
    def face_parts(self) -> NDArray[np.int32]:
        counts = [part.faces.stop - part.faces.start for part in self.parts]
        return np.repeat(np.arange(len(counts), dtype=np.int32), counts)

    @cached_property
    def triangles(self) -> Buffer:
        """For each face: its three corners, and its normal."""
        return Buffer("triangles", self.points[self.faces].reshape(-1, 9), self.face_normals)

    @cached_property
    def corners(self) -> Buffer:
        """For each face: its corners' normals, its part, and its corners' texture coordinates."""
        uv = np.zeros((len(self.faces), 6), np.float32) if self.uv is None else self.uv[self.faces]
        normals = self.corner_normals.reshape(-1, 9)
        return Buffer("corners", normals, self.face_parts, uv.reshape(-1, 6))

    @cached_property
    def tangents(self) -> Buffer:
        """For each face: its corners' tangents and their signs, as its own normal map has them."""
        return DeferredBuffer("tangents", "f" * 12, self._tangent_columns)

    def _tangent_columns(self) -> list[NDArray[np.float32]]:
        return [self.corner_tangents.reshape(-1, 12)]

    @cached_property
    def corner_tangents(self) -> NDArray[np.float32]:
        """The file's, or else MikkTSpace's on the UVs of each part's normal map."""
        found = np.zeros((len(self.faces), 3, 4), np.float32)
        for part in self.parts:
            corners, number = self.faces[part.faces], uv_set(part.material.get("normalTexture", {}))
            if part.has_tangents:
                found[part.faces] = self.more["TANGENT"][corners]
            elif (uv := self.more.get(f"TEXCOORD_{number}", self.uv)) is not None:
                normals = self.corner_normals[part.faces]
                found[part.faces] = tangents.of_corners(self.points[corners], normals, uv[corners])
        return found

    @cached_property
    def colors(self) -> Buffer | None:
        """For each face: its corners' colours, with alpha."""
        if "COLOR_0" not in self.more:
            return None
        return DeferredBuffer("colors", "f" * 12, self._color_columns)

    def _color_columns(self) -> list[NDArray[np.floating]]:
        colors = self.more["COLOR_0"]
        opaque = np.pad(colors, ((0, 0), (0, 4 - colors.shape[1])), constant_values=1)
        return [opaque[self.faces].reshape(-1, 12)]

    @cached_property
    def bvh(self) -> BVH | Few | Copies:
        (solid,) = np.nonzero(self.areas)
        if len(solid) <= Few.MOST and not self.families:
            return Few(solid)
        a, b, c = self.points[self.faces[solid].T]
        low, high = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
        boxes, center = np.hstack([low, high]), (self.low + self.high) / 2
        if self.families:
            return Copies(
                self.families, center, float(self.frame.scale), boxes, solid, len(self.faces)
            )
        return BVH(boxes, solid)

    def blocks(self, origin: Vec3, direction: Vec3, reach: Field) -> Field:
        return blocked(self.triangles, self.bvh, Ray(origin, direction), reach)

    @cached_property
    def occlusion(self) -> survey.FaceTexture:
        return survey.FaceTexture("occlusion", partial(self._measure, survey.occlusion))

    @cached_property
    def curvature(self) -> survey.FaceTexture:
        return survey.FaceTexture("curvature", partial(self._measure, survey.curvature))

    def _measure(self, measure: Measure) -> Measured:
        if measure not in self._measured:
            self._measured[measure] = measure(self.surface)
        return self._measured[measure]

    @property
    def surface(self) -> TriangleMesh:
        normals = self.face_normals, self.corner_normals
        return TriangleMesh(self.points, self.faces, *normals, self.areas)

    @cached_property
    def surveys(self) -> Surveys:
        return Surveys(self)

    @cached_property
    def has_relief(self) -> bool:
        return self.uv is not None and any("normalTexture" in x.material for x in self.parts)

    def normal_maps(self) -> Iterator[Mapped]:
        """One at a time, since each is decoded."""
        owners = np.array(self._first_alike)[self.face_parts]
        for first in dict.fromkeys(self._first_alike):
            said = self.parts[first].material
            uv = self.more.get(f"TEXCOORD_{uv_set(said.get('normalTexture', {}))}", self.uv)
            if uv is not None and (image := own.normal_map(said, self.parts[first].has_tangents)):
                (faces,) = np.nonzero(owners == first)
                corners = uv[self.faces[faces]].astype(np.float32)
                yield Mapped(image, faces, corners, self.corner_tangents[faces])

    @property
    def key(self) -> str:
        return self.triangles.key

    @cached_property
    def part_names(self) -> tuple[str, ...]:
        """Its objects', groups' and materials'. One that came from arrays has none."""
        names = (name for part in self.parts for name in (part.name, *part.aliases))
        return tuple(dict.fromkeys(names)) if self._from_file else ()

    def parts_named(self, name: str) -> str:
        wanted = name.strip().casefold()
        return digits(wanted in map(str.casefold, (x.name, *x.aliases)) for x in self.parts)

    @cached_property
    def own_material(self) -> Material:
        """Each part's, as one."""
        return ByPart(list(map(self.material, range(len(self.parts)))), self.key)

    def material(self, part: int) -> Material:
        """The file's own. Its images are decoded only now, so never for a part that is covered."""
        said, tinted = self.parts[part], self.is_tinted(part)
        key = self._first_alike[part], tinted
        if key not in self._materials:
            self._materials[key] = own.material(
                said.material, self._uv_set, tinted, said.has_tangents
            )
        return self._materials[key]

    def is_tinted(self, part: int) -> bool:
        """Whether its vertices have a colour other than white."""
        colors = self.more.get("COLOR_0")
        return colors is not None and bool(colors[self.faces[self.parts[part].faces]].min() < 1)

    def _uv_set(self, number: int) -> Buffer | None:
        """For each face, its corners' coordinates in a further set of UVs."""
        uv = self.more.get(f"TEXCOORD_{number}")
        if uv is not None and number not in self._uv_sets:
            self._uv_sets[number] = Buffer("uv", uv[self.faces].reshape(-1, 6))
        return self._uv_sets.get(number)

    @cached_property
    def _first_alike(self) -> list[int]:
        firsts: dict[tuple[int, bool], int] = {}
        keys = ((id(part.material), part.has_tangents) for part in self.parts)
        return [firsts.setdefault(key, k) for k, key in enumerate(keys)]

    def lamp(self, shining: tuple[bool, ...]) -> Buffer:
        """For each face: the share of the shining parts' area that lies before it, and its own."""
        if shining not in self._lamps:
            self._lamps[shining] = DeferredBuffer("lamp", "ff", self._shares, shining)
        return self._lamps[shining]

    def area(self, chosen: Sequence[bool]) -> float:
        """Of the chosen parts, in the centred copy."""
        parts = (area for area, wanted in zip(self._part_areas, chosen, strict=True) if wanted)
        return float(sum(parts))

    @cached_property
    def _part_areas(self) -> list[float]:
        return [float(self.areas[part.faces].sum()) for part in self.parts]

    def _shares(self, shining: tuple[bool, ...]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        shares = self.areas * np.array(shining)[self.face_parts] / (self.area(shining) or 1)
        return np.cumsum(shares) - shares, shares


def _rows(
    name: str, given: ArrayLike, width: int, dtype: type[T], count: int | None = None
) -> NDArray[T]:
    array = np.array(given, dtype)
    if array.ndim != 2 or array.shape[1] != width or count not in (None, len(array)):
        wanted = f"(n, {width})" if count is None else f"({count}, {width}), a row for each vertex"
        raise ValueError(f"{name} must have shape {wanted}, not {array.shape}.")
    if not np.isfinite(array).all():
        row = int(np.isfinite(array).all(axis=1).argmin())
        raise ValueError(f"{name} must be finite, but row {row} is {array[row].tolist()}.")
    array.flags.writeable = False
    return array


def _indices(given: ArrayLike, count: int) -> NDArray[np.int32]:
    faces = np.asarray(given)
    if not faces.size:
        raise ValueError("The model has no triangles.")
    if faces.ndim != 2 or faces.shape[1] != 3 or faces.dtype.kind not in "iu":
        raise ValueError(
            f"faces must be integers of shape (m, 3), not {faces.dtype} of shape {faces.shape}."
        )
    check_count(len(faces))
    if faces.min() < 0 or faces.max() >= count:
        stray = faces.min() if faces.min() < 0 else faces.max()
        raise ValueError(f"A face has vertex {stray}, but the vertices run from 0 to {count - 1}.")
    faces = faces.astype(np.int32)
    faces.flags.writeable = False
    return faces
