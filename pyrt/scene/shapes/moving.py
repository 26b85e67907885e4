"""Motion blur: shapes that move while the shutter is open."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self, TypeVar

from ...maths.transform import Transform
from ...maths.vec import Field, Triple, Vec3, triple
from ...shading.interaction import Attribute
from ...shading.material import Material
from ...shading.texture import Texture
from ...shading.underneath import Wearer
from ..camera import REACH
from ..ray import Hit, Ray, ShadowRay
from .faces import HitGeometry
from .shape import ROUNDING, Opacity, PointSample, Primitive, Shape
from .volume import Volume

T = TypeVar("T")


@dataclass(frozen=True, eq=False, init=False)
class Moving(Shape):
    """Motion blur: `shape` moves by `offset`, at a steady speed, while the shutter is open."""

    shape: Shape
    offset: Vec3

    def __init__(self, shape: Shape, offset: Triple) -> None:
        if not isinstance(shape, Shape):
            raise TypeError(f"What moves is a shape, such as a pyrt.Sphere, not {shape!r}.")
        if isinstance(shape, Volume):
            raise TypeError("A volume moves with its boundary: Volume(Moving(shape, offset), …).")
        if shape.media():
            raise ValueError("A sphere with an atmosphere cannot move. Leave one of the two out.")
        self._settle(shape=shape, offset=triple("offset", offset, -REACH, REACH))

    def transformed(self, transform: Transform) -> Self:
        offset = transform.direction(self.offset) * transform.scale
        return replace(self, shape=self.shape.transformed(transform), offset=offset)

    def primitives(self, eye: Vec3) -> Sequence[tuple[Primitive, Material | Texture]]:
        parts = self.shape.primitives(eye)
        return [(Moved(primitive, self.offset), material) for primitive, material in parts]

    def is_closed(self) -> bool:
        return self.shape.is_closed()


class Moved(Primitive):
    """Rays and points go back by the offset, to where the primitive began."""

    def __init__(self, inner: Primitive, offset: Vec3) -> None:
        self.inner, self.offset = inner, offset

    def at(self, time: Field) -> Primitive:
        return Moved(self.inner.at(time), self.offset * time)

    def wearer(self) -> Wearer | None:
        return self.inner.wearer()

    def is_moving(self) -> bool:
        return True

    def is_convex(self) -> bool:
        return self.inner.is_convex()

    def bounds(self) -> tuple[Vec3, Vec3]:
        low, high = self.inner.bounds()
        return Vec3(*map(min, low, low + self.offset)), Vec3(*map(max, high, high + self.offset))

    def area(self) -> float:
        return self.inner.area()

    def _back(self, ray: Ray) -> Ray:
        return ray._replace(origin=ray.origin - self.offset)

    def intersect(self, ray: Ray, index: Field, nearest: Hit) -> Hit:
        return self.inner.intersect(self._back(ray), index, nearest)

    def stretch(self, ray: Ray, after: Field) -> tuple[Field, Field]:
        return self.inner.stretch(self._back(ray), after)

    def transmittance(self, shadow: ShadowRay, index: Field, opacity: Opacity | None) -> Field:
        there = opacity and (lambda point, side: opacity(point + self.offset, side))
        return self.inner.transmittance(shadow._replace(ray=self._back(shadow.ray)), index, there)

    def hit_geometry(self, point: Vec3, face: Field) -> HitGeometry:
        found = self.inner.hit_geometry(point - self.offset, face)
        # Going there and back rounds the point, by as much as the offset is large.
        margin = found.margin + ROUNDING * abs(found.geometric).dot(abs(self.offset))
        return found._replace(point=found.point + self.offset, margin=margin)

    def measure(self, attribute: Attribute[T], point: Vec3, face: Field, *arguments: Field) -> T:
        return self.inner.measure(attribute, point - self.offset, face, *arguments)

    def sample(self, index: Field, origin: Vec3, u: Field, v: Field) -> PointSample:
        return self.inner.sample(index, origin - self.offset, u, v)

    def pdf(self, ray: Ray, hit: Hit) -> Field:
        return self.inner.pdf(self._back(ray), hit)
