"""A model's triangles, as textures see them and as rays meet them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import product

import numpy as np

from ...ir.graph import Table
from ...maths.transform import Transform
from ...maths.vec import Field, Vec2, Vec3
from ...shading.interaction import ATTRIBUTES, OnMesh, sphere_uv
from ...shading.wrapping import around_axis
from ...tracing.control import length, lookup, select, when
from ..models.crossing import Aim, Triangle
from ..models.model import Model
from ..models.survey import FaceTexture
from ..ray import MISS, Hit, PrimitiveSide, Ray, ShadowRay
from .faces import Faces, HitGeometry
from .shape import ROUNDING, Opacity, PointSample, Primitive, bisected


class Facets(Faces):
    """`frame` takes the model's centred copy to the scene, and `own` to the shape's own frame."""

    def __init__(self, model: Model, frame: Transform, own: Transform) -> None:
        self.triangles, self.corners = model.triangles, model.corners
        self.occlusion, self.curvature = model.occlusion, model.curvature
        self.tangents, self.colors = model.tangents, model.colors
        self.frame, self.own, self.mapped = frame, own, model.uv is not None

    def triangle(self, face: Field) -> Triangle:
        return Triangle.of(self.triangles, face)

    def normals(self, face: Field) -> tuple[Vec3, ...]:
        """Of its three corners."""
        numbers = lookup(self.corners, face)
        return tuple(Vec3(*numbers[k : k + 3]) for k in (0, 3, 6))

    def position(self, face: Field, b: Field, c: Field) -> Vec3:
        """From the weights of a face's second and third corners."""
        first, second, third, _ = self.triangle(face)
        return self.frame.point(first + (second - first) * b + (third - first) * c)

    def located(self, q: Vec3, face: Field) -> tuple[Field, Vec3]:
        """For a point of the centred copy: the model's face, and the weights of its corners."""
        return face, self.triangle(face).weights(q)

    def hit_geometry(self, point: Vec3, face: Field) -> HitGeometry:
        triangle, q = self.triangle(face), self.frame.inverse_point(point)
        # Beside a sliver, rounding alone may put a point many of its widths away.
        weights = Vec3(*(np.clip(weight, -1.0, 2.0) for weight in self.located(q, face)[1]))
        smooth, above, below = triangle.normal * 1e-6, Vec3(0.0, 0.0, 0.0), Vec3(0.0, 0.0, 0.0)
        for corner, own, weight in zip(triangle[:3], self.normals(face), weights, strict=True):
            normal = own * weight
            # Out to each corner's tangent plane, as in Hanika's "Hacking the Shadow Terminator".
            depth = (corner - q).dot(own) * self.frame.scale
            smooth = smooth + normal
            above = above + normal * np.maximum(depth, 0.0)
            below = below + normal * np.minimum(depth, 0.0)
        turn = self.frame.direction
        geometric = turn(triangle.normal)
        point = point - geometric * ((q - triangle.a).dot(triangle.normal) * self.frame.scale)
        # It takes a few more steps than elsewhere to get from a ray to its hit and the next ray.
        margin = 2 * ROUNDING * (abs(point).dot(abs(geometric)) + 2 * self.frame.scale)
        bulges = turn(above), turn(below)
        return HitGeometry(point, geometric, turn(smooth).normalized(), margin, bulges=bulges)

    def measure_uv(self, point: Vec3, face: Field) -> Vec2:
        """A model that has none gets those of a sphere about its centre."""
        q = self.frame.inverse_point(point)
        if not self.mapped:
            return sphere_uv(self.own.direction(q))
        face, (_, b, c) = self.located(q, face)
        numbers = lookup(self.corners, face)
        first, second, third = (Vec2(*numbers[k : k + 2]) for k in (10, 12, 14))
        return first + (second - first) * b + (third - first) * c

    def measure_local(self, point: Vec3, face: Field) -> Vec3:
        return self.own.point(self.frame.inverse_point(point))

    def measure_on_mesh(self, point: Vec3, face: Field) -> OnMesh:
        (a, b, c, normal), q = self.triangle(face), self.frame.inverse_point(point)
        lift, size = (q - a).dot(normal), np.sqrt((b - a).cross(c - a).length() / 2)
        face, weights = self.located(q, face)
        part, scale = lookup(self.corners, face)[9], self.frame.scale
        return OnMesh(part, face, weights.y, weights.z, lift * scale, size * scale)

    def measure_among(self, point: Vec3, face: Field, model: str, parts: str) -> Field:
        if model != self.triangles.key or "1" not in parts:
            return 0.0
        if "0" not in parts:
            return 1.0
        return lookup(_digits(parts), self.measure_on_mesh(point, face).part)[0]

    def measure_unless_on(self, point: Vec3, face: Field, name: str, *models: str) -> Field:
        return 0.0 if self.triangles.key in models else self.measure(ATTRIBUTES[name], point, face)

    def measure_model_frame(self, point: Vec3, face: Field) -> Transform:
        return self.frame

    def measure_tangents(self, point: Vec3, face: Field) -> tuple[Vec3, Vec3]:
        """MikkTSpace blends its vectors and does not normalise them, so all are scaled alike."""
        if not self.mapped:
            return around_axis(self.frame.y, self.measure_normal(point, face))
        face, weights = self.located(self.frame.inverse_point(point), face)
        *across, sign = _blended(lookup(self.tangents, face), weights, 4)
        normal = Vec3(*_blended(lookup(self.corners, face)[:9], weights, 3))
        tangent = Vec3(*across) * (1 / np.maximum(normal.length(), 1e-6))
        bitangent = normal.cross(tangent) * select(sign < 0, -1.0, 1.0)
        return self.frame.direction(tangent), self.frame.direction(bitangent)

    def measure_vertex_color(self, point: Vec3, face: Field) -> Vec3:
        return Vec3(*self._color(point, face)[:3])

    def measure_vertex_alpha(self, point: Vec3, face: Field) -> Field:
        return self._color(point, face)[3]

    def _color(self, point: Vec3, face: Field) -> list[Field]:
        if self.colors is None:
            return [1.0] * 4
        face, weights = self.located(self.frame.inverse_point(point), face)
        return [np.clip(x, 0.0, 1.0) for x in _blended(lookup(self.colors, face), weights, 4)]

    def measure_occlusion(self, point: Vec3, face: Field) -> Field:
        return np.clip(self._surveyed(self.occlusion, point, face), 0.0, 1.0)

    def measure_curvature(self, point: Vec3, face: Field) -> Field:
        return self._surveyed(self.curvature, point, face) / self.frame.scale

    def _surveyed(self, survey: FaceTexture, point: Vec3, face: Field) -> Field:
        return survey.at(*self.located(self.frame.inverse_point(point), face))


def _blended(corners: Sequence[Field], weights: Vec3, width: int) -> list[Field]:
    """From `width` numbers for each corner. Where all three are equal, the result is too."""
    columns = (corners[k::width] for k in range(width))
    return [a + (b - a) * weights.y + (c - a) * weights.z for a, b, c in columns]


@lru_cache(maxsize=1024)
def _digits(parts: str) -> Table:
    return Table("parts", list(map(float, parts)))


class Triangles(Facets, Primitive):
    """`shining` says of each part whether it may be a lamp."""

    __slots__ = ("_model",)  # not in vars(), so that one kernel serves any model

    def __init__(
        self, model: Model, frame: Transform, own: Transform, shining: tuple[bool, ...]
    ) -> None:
        super().__init__(model, frame, own)
        self._model, self.bvh, self.lamp = model, model.bvh, model.lamp(shining)
        self.half = Vec3(*((model.high - model.low) / (2 * model.frame.scale)).tolist())
        self.lamp_area = model.area(shining) * frame.scale**2

    def wearer(self) -> Model:
        return self._model

    def bounds(self) -> tuple[Vec3, Vec3]:
        corners = [self.frame.point(self.half * signs) for signs in product((-1, 1), repeat=3)]
        columns = list(zip(*corners, strict=True))
        return Vec3(*map(min, columns)), Vec3(*map(max, columns))

    def area(self) -> float:
        return float(self.lamp_area)

    def intersect(self, ray: Ray, index: Field, nearest: Hit) -> Hit:
        inner, start = self._inner(ray, nearest.t)
        aim = Aim.of(inner)

        def visit(face: Field, active: Field, found: tuple[Field, Field]) -> tuple[Field, Field]:
            def meet() -> tuple[Field, Field]:
                t = aim.distance(self.triangle(face))
                return select((t > 0) & (t < found[0]), (t, face), found)

            return when(active, meet, found)

        none = np.zeros_like(start).astype(np.int32) - 1
        t, face = self.bvh.walk(inner, visit, (start, none), lambda found: found[0])

        def hit() -> Hit:
            back = self.triangle(face).normal.dot(inner.direction) > 0
            return Hit(t * self.frame.scale, PrimitiveSide.of(index, back, face))

        return when(face >= 0, hit, nearest)

    def stretch(self, ray: Ray, after: Field) -> tuple[Field, Field]:
        """Up to the next face. The winding number tells inside from out, also where parts meet."""
        inner, reach = self._inner(ray, MISS)
        aim = Aim.of(inner)

        def visit(face: Field, active: Field, found: tuple[Field, Field]) -> tuple[Field, Field]:
            def meet() -> tuple[Field, Field]:
                triangle = self.triangle(face)
                t = aim.distance(triangle) * self.frame.scale
                turn = select(triangle.normal.dot(inner.direction) > 0, 1.0, -1.0)
                return select(t > after, (np.minimum(found[0], t), found[1] + turn), found)

            return when(active, meet, found)

        start = np.full_like(reach, MISS), np.zeros_like(reach)
        t, winding = self.bvh.walk(inner, visit, start, lambda _: reach)
        return select(winding != 0, after, t), t

    def transmittance(self, shadow: ShadowRay, index: Field, opacity: Opacity | None) -> Field:
        inner, reach = self._inner(shadow.ray, shadow.reach)
        aim = Aim.of(inner)

        def visit(face: Field, active: Field, light: Field) -> Field:
            def meet() -> Field:
                triangle = self.triangle(face)
                t = aim.distance(triangle)
                met = (t > 0) & (t < reach)
                if opacity is None:
                    return select(met, 0.0, light)
                side = PrimitiveSide.of(index, triangle.normal.dot(inner.direction) > 0, face)
                point = shadow.ray.at(t * self.frame.scale)
                return light * when(active & met, lambda: 1 - opacity(point, side), 1.0)

            return when(active, meet, light)

        full = np.ones_like(reach)
        return self.bvh.walk(inner, visit, full, lambda light: select(light > 0, reach, -1.0))

    def sample(self, index: Field, origin: Vec3, u: Field, v: Field) -> PointSample:
        """Evenly by area."""
        face = bisected(u, length(self.triangles), lambda k: lookup(self.lamp, k + 1)[0])
        before, share = lookup(self.lamp, face)
        root = np.sqrt(np.clip((u - before) / np.maximum(share, 1e-30), 0.0, 1.0))
        offset = self.position(face, root * (1 - v), root * v) - origin
        t = np.maximum(offset.length(), 1e-20)
        direction = offset * (1 / t)
        back = self.frame.direction(self.triangle(face).normal).dot(direction) > 0
        hit = Hit(t, PrimitiveSide.of(index, back, face))
        pdf = select(share > 0, self.pdf(Ray(origin, direction), hit), 0.0)
        return PointSample(direction, hit, pdf)

    def pdf(self, ray: Ray, hit: Hit) -> Field:
        cos = abs(self.frame.direction(self.triangle(hit.side.face).normal).dot(ray.direction))
        return select(cos > 1e-5, hit.t * hit.t / np.maximum(cos * self.lamp_area, 1e-30), 0.0)

    def _inner(self, ray: Ray, reach: Field) -> tuple[Ray, Field]:
        """The ray and its reach in the centred copy."""
        origin = self.frame.inverse_point(ray.origin)
        direction = self.frame.inverse_direction(ray.direction)
        reach = np.zeros_like(origin.x + direction.x) + reach / self.frame.scale
        return Ray(origin, direction), np.minimum(reach, 1e30)
