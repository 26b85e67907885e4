"""Stands in for a model while a texture is traced, and answers each question with a placeholder.

The placeholders that the material turns out to need are then baked as maps.
"""

from __future__ import annotations

from collections.abc import Callable, Container
from functools import cached_property, partial
from itertools import compress
from typing import NamedTuple, TypeVar

import numpy as np

from ...ir.graph import Node, variable
from ...ir.ops import F32
from ...library.loading import own_material
from ...library.mesh_stages import FittedModel
from ...maths.vec import Field, Vec3
from ...scene.models.part_materials import digits
from ...shading.definition import Definition
from ...shading.interaction import Attribute, SurfaceInteraction, among, moved, slope, tangents
from ...shading.material import Material
from ...shading.outputs import Outputs
from ...shading.parameters import Channels, Parameters, absent
from ...shading.underneath import GREY
from ...shading.untraced import graph_of
from ...tracing.control import select
from ...tracing.switch import constant
from ...tracing.tracer import Tracer, is_traced
from ...tracing.tree import leaves, unflatten

T = TypeVar("T")

_COLORS = "color", "emission", "specular_color", "sheen"
_PRECISE = "tilt", "anisotropy_rotation"


class Measured(NamedTuple):
    """One number at each point of a model, and how a map stores it."""

    at: Callable[[SurfaceInteraction], Field]
    bytes: int = 2
    is_color: bool = False


class StandIn:
    """A `Wearer`. On arrays, where a placeholder cannot go, it is as bare as no model."""

    def __init__(self, fitted: FittedModel) -> None:
        self._model, self._worn = fitted.mesh.model, fitted.mesh.chosen(fitted.parts)
        self.key, self.part_names = self._model.key, self._model.part_names
        self.own_material: Material = _OwnMaterial(self)
        self.surveys, self.casts_shadows = self, False
        self._asked: dict[tuple[object, ...], tuple[Node, Measured]] = {}

    def fields(self, read: Container[Node]) -> dict[Node, Measured]:
        """What the placeholders among some nodes stand for."""
        return {node: field for node, field in self._asked.values() if node in read}

    def _placeholder(self, field: Measured, *name: object) -> Tracer:
        return Tracer(self._asked.setdefault(name, (variable(F32), field))[0])

    def parts_named(self, name: str) -> str:
        return self._model.parts_named(name)

    def blocks(self, origin: Vec3, direction: Vec3, reach: Field) -> Field:
        self.casts_shadows = True
        return reach < -np.inf

    def curvature(self, radius: float, face: Field, weights: Vec3) -> Field:
        field = Measured(lambda p: p.curvature_at(radius))
        return self._placeholder(field, "curvature_at", radius) if is_traced(face) else 0.0

    def occlusion(self, distance: float, face: Field, weights: Vec3) -> Field:
        field = Measured(lambda p: p.occlusion_at(distance))
        return self._placeholder(field, "occlusion_at", distance) if is_traced(face) else 1.0

    def attribute(self, attribute: Attribute[T]) -> T:
        def part(k: int) -> Tracer:
            field = Measured(lambda p: leaves(p.measure(attribute))[k])
            return self._placeholder(field, attribute.name, k)

        return unflatten(attribute.like, map(part, range(len(leaves(attribute.like)))))

    def among(self, parts: str) -> Field:
        """1 on the parts whose digit is 1, and 0 on the others."""
        answers = set(compress(parts, self._worn) if parts[1:] else parts)
        if len(answers) == 1:
            return float(answers.pop())
        field = Measured(lambda p: select(among(p, self.key, parts), 1.0, 0.0), 1)
        return select(self._placeholder(field, "among", parts) > 0.5, 1.0, 0.0)

    @cached_property
    def parameters(self) -> Parameters:
        """Of the worn parts' own materials. Those that are the same everywhere are numbers."""
        own = graph_of(Definition.of(own_material, [self._model]))
        own = own.on(self.key, digits(self._worn))

        def part(name: str, k: int) -> Field:
            same = own.constant(lambda outputs: leaves(getattr(outputs.parameters, name))[k])
            if same is not None:
                return np.float32(same[0])  # a Python float would stand for no input
            read = partial(_own_input, name=name, k=k)
            field = Measured(read, 2 if name in _PRECISE else 1, name in _COLORS)
            return self._placeholder(field, "material", name, k)

        def whole(name: str, like: Field) -> Field:
            if not isinstance(like, tuple):
                return part(name, 0)
            return tuple(part(name, k) for k in range(len(like)))

        found = Parameters._make(map(whole, Parameters._fields, own.form.parameters))
        # A part that is not worn may have brought these.
        if found.cuts_out and constant(found.color[3]) == 1:
            found = found._replace(color=found.color[:3])
        return found._replace(emission=()) if absent(*found.emission) else found


class _OwnMaterial(Material):
    __slots__ = ("_stand_in",)

    def __init__(self, stand_in: StandIn) -> None:
        self._stand_in = stand_in

    def outputs(self, p: SurfaceInteraction) -> Outputs:
        return Outputs(self._stand_in.parameters) if is_traced(*p) else GREY.outputs(p)


def _own_input(p: SurfaceInteraction, name: str, k: int) -> Field:
    value = p.material.read(p, lambda outputs: getattr(outputs.parameters, name))
    return _along_uv(p, value)[k] if name == "tilt" else leaves(value)[k]


def _along_uv(p: SurfaceInteraction, tilt: Channels) -> Channels:
    """From the model's own tangent space to the one that a shader finds from how `uv` changes."""
    across, upward = tangents(p)
    leaning, normal = across * tilt[0] + upward * tilt[1], p.normal
    u, v = slope(lambda q: moved(q, q).uv.x, p), slope(lambda q: moved(q, q).uv.y, p)
    along = v.cross(u.cross(v))  # the way in which u grows and v does not
    tangent = along - normal * normal.dot(along)
    tangent = tangent * (1 / np.maximum(tangent.length(), 1e-30))
    bitangent = normal.cross(tangent) * select(u.cross(v).dot(normal) < 0, -1.0, 1.0)
    return leaning.dot(tangent), leaning.dot(bitangent)
