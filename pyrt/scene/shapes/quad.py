"""Parallelograms."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from ...maths.transform import IDENTITY, Transform
from ...maths.vec import Field, Triple, Vec2, Vec3, triple
from ...shading.material import Material
from ...shading.texture import Texture
from ...tracing.control import select
from ..camera import REACH
from ..ray import Hit, PrimitiveSide, Ray
from .faces import HitGeometry
from .shape import ROUNDING, PointSample, Primitive, Shape, as_material


@dataclass(frozen=True, eq=False, init=False)
class Quad(Shape):
    """The parallelogram with edges `u` and `v` from a corner. Its normal is along u × v.

    It shows, and as a lamp shines, on both sides.
    """

    corner: Vec3
    u: Vec3
    v: Vec3
    material: Material | Texture
    _frame: Transform = field(repr=False)

    def __init__(
        self,
        corner: Triple,
        u: Triple,
        v: Triple,
        material: Material | Texture = 0.8,
        *,
        _frame: Transform = IDENTITY,
    ) -> None:
        corner = triple("corner", corner, -REACH, REACH)
        a, b = triple("u", u, -REACH, REACH), triple("v", v, -REACH, REACH)
        if a.cross(b).length() <= np.maximum(1e-6 * a.length() * b.length(), 1e-12):
            raise ValueError(
                f"A quad's edges u and v must span an area, and {u!r} and {v!r} do not."
            )
        self._settle(corner=corner, u=a, v=b, material=as_material(material), _frame=_frame)

    def transformed(self, transform: Transform) -> Self:
        u, v = (transform.direction(edge) * transform.scale for edge in (self.u, self.v))
        corner, frame = transform.point(self.corner), transform.after(self._frame)
        return replace(self, corner=corner, u=u, v=v, _frame=frame)

    def primitives(self, eye: Vec3) -> Sequence[tuple[Primitive, Material | Texture]]:
        return [(Parallelogram(self.corner, self.u, self.v, self._frame), self.material)]


class Parallelogram(Primitive):
    def __init__(self, corner: Vec3, u: Vec3, v: Vec3, frame: Transform) -> None:
        size, normal = u.cross(v).length(), u.cross(v).normalized()
        self.normal, self.level = normal, normal.dot(corner)
        # The dual basis: a dot product with each gives a texture coordinate.
        self.duals = v.cross(normal) / size, normal.cross(u) / size
        self.corner, self.size, self.edges, self.frame = corner, size, (u, v), frame
        self.margin = ROUNDING * abs(normal).dot(abs(corner) + abs(u) + abs(v))

    def bounds(self) -> tuple[Vec3, Vec3]:
        u, v = self.edges
        middle, half = self.corner + (u + v) * 0.5, (abs(u) + abs(v)) * 0.5
        return middle - half, middle + half

    def area(self) -> float:
        return float(self.size)

    def _height(self, point: Vec3) -> Field:
        return self.normal.dot(point) - self.level

    def intersect(self, ray: Ray, index: Field, nearest: Hit) -> Hit:
        cos = self.normal.dot(ray.direction)
        t = -self._height(ray.origin) / select(cos == 0, 1e-20, cos)
        u, v = self.measure_uv(ray.at(t), 0)
        within = (np.minimum(u, v) >= 0) & (np.maximum(u, v) <= 1)
        meets = within & (t > 0) & (t < nearest.t) & (ray.start.primitive != index)
        return select(meets, Hit(t, PrimitiveSide.of(index, cos > 0)), nearest)

    def hit_geometry(self, point: Vec3, face: Field) -> HitGeometry:
        # Put back on the plane and left by a margin, a point is not shadowed by a quad in it.
        point = point - self.normal * self._height(point)
        return HitGeometry(point, self.normal, self.normal, self.margin)

    def measure_uv(self, point: Vec3, face: Field) -> Vec2:
        return Vec2(*(dual.dot(point - self.corner) for dual in self.duals))

    def measure_tangents(self, point: Vec3, face: Field) -> tuple[Vec3, Vec3]:
        across = self.edges[0].normalized()
        return across, self.normal.cross(across)

    def measure_local(self, point: Vec3, face: Field) -> Vec3:
        return self.frame.inverse_point(point)

    def _density(self, origin: Vec3, distance: Field) -> Field:
        """Uniform by area is d² / (area · cos θ) in solid angle, and cos θ is height / d."""
        height = abs(self._height(origin))
        seen = height > self.margin + ROUNDING * distance
        return select(seen, distance**3 / np.maximum(self.size * height, 1e-30), 0.0)

    def sample(self, index: Field, origin: Vec3, u: Field, v: Field) -> PointSample:
        offset = self.corner - origin + self.edges[0] * u + self.edges[1] * v
        t = offset.length() + 1e-20
        hit = Hit(t, PrimitiveSide.of(index, self._height(origin) < 0))
        return PointSample(offset * (1 / t), hit, self._density(origin, t))

    def pdf(self, ray: Ray, hit: Hit) -> Field:
        return self._density(ray.origin, hit.t)
