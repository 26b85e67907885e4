"""What a shape is like at a point of one of its faces: for rays, and for textures."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from ...maths.vec import Field, Vec3
from ...shading.interaction import Attribute, Surface
from ...tracing.tracer import TraceError, is_traced
from ...tracing.tree import Record

T = TypeVar("T")


class HitGeometry(NamedTuple):
    """A surface where a ray has met it. Both normals point outward."""

    point: Vec3
    geometric: Vec3
    shading: Vec3
    margin: Field = 0.0  # how far a ray must start from the surface, for all rounding
    hollow: Field = False  # the material lies on the outer side
    # From a flat face to the curved surface that its shading normals imply: in front, and behind.
    bulges: tuple[Vec3, Vec3] = (Vec3(0.0, 0.0, 0.0), Vec3(0.0, 0.0, 0.0))


class Faces(Record):
    """It measures an attribute of `SurfaceInteraction` with `measure_NAME(point, face)`."""

    def hit_geometry(self, point: Vec3, face: Field) -> HitGeometry:
        raise NotImplementedError

    def measure(self, attribute: Attribute[T], point: Vec3, face: Field, *arguments: Field) -> T:
        own: Callable[..., T] | None = getattr(self, f"measure_{attribute.name}", None)
        if own:
            return own(point, face, *arguments)
        return Face(self, face).otherwise(attribute, point, *arguments)

    def measure_normal(self, point: Vec3, face: Field) -> Vec3:
        return self.hit_geometry(point, face).shading


class Face(Surface):
    """The surface of points whose faces are known."""

    def __init__(self, faces: Faces, face: Field) -> None:
        self._faces, self._face = faces, face

    def measure(self, attribute: Attribute[T], p: Vec3, *arguments: Field) -> T:
        if is_traced(*p) and not is_traced(self._face) and np.ndim(self._face):
            # A slope is then taken by differences.
            raise TraceError("a graph cannot hold the faces of real points.")
        return self._faces.measure(attribute, p, self._face, *arguments)
