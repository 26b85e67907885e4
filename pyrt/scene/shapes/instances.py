"""A mesh that a model shows several times: as rays meet it, and as one bake paints it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...ir.buffer import Buffer
from ...maths.vec import Field, Vec3
from ...shading.interaction import Given, SurfaceInteraction, on_mesh
from ...shading.material import Evaluated, Material
from ...shading.texture import Bound, Texture
from ...tracing.control import lookup, select
from ..models.copies import Copies
from ..models.crossing import Triangle
from ..models.model import Model
from ..ray import Hit, Ray
from .faces import Face
from .triangles import Facets, Triangles


class CopiedTriangles(Triangles):
    """Those of a model with GPU instances. Rays are aimed at no copy of a lamp."""

    bvh: Copies

    def triangle(self, face: Field) -> Triangle:
        own, there, back = self.bvh.original(face)
        return super().triangle(own).copied(there, back)

    def normals(self, face: Field) -> tuple[Vec3, ...]:
        own, _, back = self.bvh.original(face)
        return tuple(map(back.normal_back, super().normals(own)))

    def located(self, q: Vec3, face: Field) -> tuple[Field, Vec3]:
        own, _, back = self.bvh.original(face)
        return own, super().triangle(own).weights(back.point(q))

    def measure_tangents(self, point: Vec3, face: Field) -> tuple[Vec3, Vec3]:
        if not self.mapped:
            return super().measure_tangents(point, face)
        there = self.bvh.original(face)[1]

        def copied(axis: Vec3) -> Vec3:
            moved = there.direction(self.frame.inverse_direction(axis))
            return self.frame.direction(moved) * (axis.length() / (moved.length() + 1e-30))

        across, upward = super().measure_tangents(point, face)
        return copied(across), copied(upward)

    def pdf(self, ray: Ray, hit: Hit) -> Field:
        return select(hit.side.face < self.bvh.count, super().pdf(ray, hit), 0.0)


def as_baked(
    material: Material, model: Model, facets: Facets, chosen: Sequence[int]
) -> Material | Texture:
    """Each instance among the `chosen` parts wears what the one that is baked does."""
    parts, leaders = model.parts, model.leaders(chosen)
    if leaders == list(range(len(parts))) and not model.families:
        return material
    mirrored = [bool(part.origin and part.origin.mirrored) for part in parts]
    rows = [
        (parts[leader].faces.start - parts[k].faces.start, mirrored[leader] != mirrored[k])
        for k, leader in enumerate(leaders)
    ]
    table = Buffer("leaders", np.array(rows, np.int32))
    return Bound(_on_leader, material=material, facets=facets, table=table)


def _on_leader(
    p: SurfaceInteraction, material: Material, facets: Facets, table: Buffer
) -> Material:
    at = on_mesh(p)
    shift, reversed_ = lookup(table, at.part)
    face = at.face + shift
    on_face = facets.position(face, at.b, select(reversed_ != 0, 1 - at.b - at.c, at.c))
    scale = at.size / np.maximum(facets.measure_on_mesh(on_face, face).size, 1e-30)
    upward = facets.frame.direction(facets.triangle(face).normal)
    leader = Given({"sunward": p.sunward}, Face(facets, face))
    point = SurfaceInteraction.on(leader, on_face + upward * (at.lift / np.maximum(scale, 1e-30)))
    # Its relief grows with the instance, as a map's does.
    return Evaluated(material.outputs(point).raised(scale))
