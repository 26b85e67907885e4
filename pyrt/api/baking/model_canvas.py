"""The canvas of a model's UVs."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ...images import padding
from ...images.filters import Edge, Edges, Floats
from ...library import slices
from ...library.mesh_stages import FittedModel
from ...library.slices import MapAt
from ...maths.vec import Field, Vec3
from ...rasters.occlusion import occlusion
from ...scene.models import coverage
from ...scene.models.asset.document import Asset
from ...scene.models.asset.gltf_materials import Coat
from ...scene.models.atlas import Atlas
from ...scene.models.model import Part
from ...scene.models.repainting import BakedMaterial, repainted
from ...scene.models.uv_lookup import CoveredTexels, Found
from ...scene.shapes.faces import Face
from ...shading import directions
from ...shading.interaction import SurfaceInteraction, moved
from ...shading.material import Material
from ...shading.materials import Diffuse
from .canvas import Canvas, Heights, Texel

_STEPS_SOUGHT = 4  # the side of the squares in which steps are looked for: a flat map's extent


class ModelCanvas(Canvas):
    """Its film holds only the texels that faces touch. Padding fills the rest of the map.

    Unless it is `shaded`, its occlusion leaves out the model's own.
    """

    __slots__ = ("_covered", "_fitted", "atlas")  # not in vars(), so no kernel is handed them

    def __init__(
        self, fitted: FittedModel, atlas: Atlas, size: tuple[int, int], shaded: bool = True
    ) -> None:
        self._fitted, self.atlas, self.shaded = fitted, atlas, shaded
        self._covered = covered = coverage.cover(atlas.uv, *size)
        if not (count := len(covered.texels)):
            raise ValueError("The model's UVs are too small to touch a texel. Have it unwrapped.")
        side = math.isqrt(count - 1) + 1
        self.size, self._film, self.fresh = size, (side, -(-count // side)), atlas.fresh
        self.stride = np.int32(side)
        self.texels, self.facets = CoveredTexels(atlas, covered, size), fitted.mesh.facets()
        area = float(atlas.model.areas[atlas.faces].sum())
        self.span = float(self.facets.frame.scale) * math.sqrt(
            area / atlas.area * size[0] / size[1]
        )
        self.unit = float(fitted.given.transform.scale / fitted.mesh.transform.scale)

    def slots(self, everywhere: bool = False) -> dict[str, list[str]]:
        model, found = self.atlas.model, dict[str, list[str]]()
        chosen, own = self._fitted.chosen, set(self.atlas.parts)
        for part, worn, leader in zip(model.parts, chosen, model.leaders(chosen), strict=True):
            if everywhere or (worn and leader in own):
                found.setdefault(part.name, []).append(_slot_name(part))
        return found

    @property
    def film(self) -> tuple[int, int]:
        return self._film

    @property
    def covered(self) -> NDArray[np.intp]:
        return self._covered.texels.astype(np.intp)

    def texel(self, column: Field, row: Field, right: Field, down: Field) -> Texel:
        found, frame = self.texels.find(row * self.stride + column, right, down), self.facets.frame
        across, upward = map(frame.direction, self.texels.axes(found))
        width, height = (side * frame.scale for side in self.texels.sides(found))
        return Texel(self.point(found), across, upward, (width, height))

    def point(self, found: Found) -> SurfaceInteraction:
        facets, face = self.facets, self.texels.face(found)
        return SurfaceInteraction.on(Face(facets, face), facets.position(face, found.b, found.c))

    def scattered(self, count: int) -> Found:
        """Points spread evenly over its faces."""
        areas = np.cumsum(self.atlas.model.areas[self.atlas.faces])
        faces = np.searchsorted(areas, (np.arange(count) + 0.5) * (areas[-1] / count))
        u, v = (np.outer(slices.STRIDES, np.arange(1.0, count + 1)) % 1).astype(np.float32)
        return Found(faces.astype(np.int32), np.sqrt(u) * (1 - v), np.sqrt(u) * v)

    def shown_at(self, found: Found, centred: bool = False) -> Found:
        """For points of its faces, those that the map shows at their UVs, or mid-texel."""
        first, second, third = self.atlas.uv[found.face].astype(np.float64).transpose(1, 2, 0)
        u, v = first + (second - first) * found.b + (third - first) * found.c
        x, y = u % 1 * self.size[0], -v % 1 * self.size[1]
        texel = self._nearest()[y.astype(int) % self.size[1], x.astype(int) % self.size[0]]
        row, column = np.divmod(self._covered.texels[texel], self.size[0])
        within = np.array([x - column, y - row], np.float32)
        return self.texels.find(texel, *(np.full_like(within, 0.5) if centred else within))

    def _nearest(self) -> NDArray[np.int32]:
        return padding.nearest(self._covered.texels, *self.size, self.atlas.repeats)

    def developed(self, means: Floats) -> Floats:
        return means.reshape(-1, means.shape[2]).take(self._nearest(), axis=0)

    def own_map(self, kind: str) -> Material | None:
        if kind != "occlusion":
            return None
        return Diffuse(own_occlusion if self.shaded else 1.0)

    def has_steps(self, height: MapAt) -> bool:
        """Along short lines in the planes of its faces."""
        start = self.point(self.scattered(slices.PLACES.shape[1]))
        normal = start.normal
        right, up = (directions.around(normal, x, 1 - x, 0.0) * _STEPS_SOUGHT for x in (1.0, 0.0))

        def point(u: Field, v: Field) -> Vec3:
            step = right * (u - slices.PLACES[0]) + up * (v - slices.PLACES[1])
            return start.moved_to(*(start.position + step))

        return slices.has_steps(point, height)

    def edges(self, read: MapAt) -> Edges:
        edge: Edge = "wrapped" if self.atlas.repeats else "open"
        return edge, edge

    def occlusion(self, heights: Floats, edges: Edges, bake: Heights, workers: int) -> Floats:
        """Within each island, whose padding stands for what lies beyond its seams."""
        covered, nearest = self._covered, self._nearest()
        faces = covered.stamps.faces[covered.touching[covered.starts[:-1]]][nearest]
        sides = self.atlas.texel_sides(self.size) * np.float32(self.facets.frame.scale)
        pitch = sides[faces, 0], sides[faces, 1]
        found = occlusion(heights, pitch, edges, self.atlas.islands[faces], workers=workers)
        return found.ravel()[covered.texels][nearest]

    def dressed(self, name: str, coats: Mapping[Canvas, Coat]) -> Asset:
        mesh = self._fitted.given
        baked = [BakedMaterial(c.atlas, x) for c, x in coats.items() if isinstance(c, ModelCanvas)]
        return repainted(mesh.model, self._fitted.chosen, baked, mesh.transform)

    @property
    def thickness(self) -> float:
        """The shortest side of the box around its largest part."""
        model = self.atlas.model
        part = max(
            (model.parts[k] for k in self.atlas.parts), key=lambda x: model.areas[x.faces].sum()
        )
        points = model.vertices[model.faces[part.faces].ravel()]
        if part.origin:
            points = part.origin.asset.attribute(part.origin.said, "POSITION")
        return float(f"{np.ptp(points, axis=0).min():.4g}")


def _slot_name(part: Part) -> str:
    """Its material's, or the one that Blender's importer makes up. Empty if it has no material."""
    index = part.origin.said.get("material") if part.origin else None
    return str(part.material.get("name") or ("" if index is None else f"Material_{index}"))


def own_occlusion(p: Vec3) -> Field:
    return moved(p, p).occlusion
