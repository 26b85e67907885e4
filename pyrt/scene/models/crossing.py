"""Where a ray crosses a model's triangles."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...ir.buffer import Buffer
from ...maths.vec import Field, Vec3
from ...shading import directions
from ...tracing.control import lookup, select, when
from ..bvh import BVH, Few
from ..ray import Ray
from .copies import Affine, Copies


class Triangle(NamedTuple):
    a: Vec3
    b: Vec3
    c: Vec3
    normal: Vec3

    @staticmethod
    def of(triangles: Buffer, face: Field) -> Triangle:
        numbers = lookup(triangles, face)
        return Triangle(*(Vec3(*numbers[k : k + 3]) for k in (0, 3, 6, 9)))

    def copied(self, there: Affine, back: Affine) -> Triangle:
        a, b, c = map(there.point, (self.a, self.b, self.c))
        return Triangle(a, b, c, back.normal_back(self.normal))

    def weights(self, q: Vec3) -> Vec3:
        """The barycentric coordinates of the point of its plane that is nearest q."""
        across_b = (self.c - self.a).cross(self.normal)
        across_c = self.normal.cross(self.b - self.a)
        inverse = 1 / np.maximum(across_b.dot(self.b - self.a), 1e-30)
        b, c = (across.dot(q - self.a) * inverse for across in (across_b, across_c))
        return Vec3(1 - b - c, b, c)


class Aim(NamedTuple):
    """A ray's own axes, in which it is the point (0, 0)."""

    ray: Ray
    across: Vec3
    up: Vec3

    @staticmethod
    def of(ray: Ray) -> Aim:
        across, up = (directions.around(ray.direction, x, 1 - x, 0.0) for x in (1.0, 0.0))
        return Aim(ray, across, up)

    def distance(self, triangle: Triangle) -> Field:
        """Negative, or NaN, where the ray misses.

        It is watertight, after Woop, Benthin and Wald (2013): a vertex lands on the same spot for
        every face that has it, and rounding may make an edge's two products equal but never swaps
        them. They are compared, not subtracted, since a fused subtraction rounds only one.
        """
        corners = [corner - self.ray.origin for corner in triangle[:3]]
        x, y = ([corner.dot(axis) for corner in corners] for axis in (self.across, self.up))
        edges = [(x[k - 2] * y[k - 1], y[k - 2] * x[k - 1]) for k in range(3)]
        (a, b), (c, d), (e, f) = edges
        inside = ((a <= b) & (c <= d) & (e <= f)) | ((a >= b) & (c >= d) & (e >= f))
        weights = Vec3(*(abs(left - right) for left, right in edges))
        depths = Vec3(*(corner.dot(self.ray.direction) for corner in corners))
        return select(inside, weights.dot(depths) / (weights.x + weights.y + weights.z), -1.0)


def blocked(triangles: Buffer, bvh: BVH | Few | Copies, ray: Ray, reach: Field) -> Field:
    """Whether the ray crosses any face within its reach."""
    aim = Aim.of(ray)

    def triangle(face: Field) -> Triangle:
        if not isinstance(bvh, Copies):
            return Triangle.of(triangles, face)
        own, there, back = bvh.original(face)
        return Triangle.of(triangles, own).copied(there, back)

    def visit(face: Field, active: Field, crossed: Field) -> Field:
        def meet() -> Field:
            t = aim.distance(triangle(face))
            return crossed | ((t > 0) & (t < reach))

        return when(active, meet, crossed)

    none = np.zeros_like(reach, bool)
    return bvh.walk(ray, visit, none, lambda crossed: select(crossed, -1.0, reach))
