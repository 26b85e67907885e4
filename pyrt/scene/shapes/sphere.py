"""Spheres."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np

from ...errors import checks
from ...maths.functions import smoothstep
from ...maths.transform import IDENTITY, Transform
from ...maths.vec import Field, Triple, Vec2, Vec3, triple
from ...shading import directions
from ...shading.material import Material
from ...shading.texture import Texture
from ...shading.wrapping import around_axis, around_ball
from ...tracing.control import loop, select, when
from ..camera import REACH
from ..media import Atmosphere, Haze
from ..ray import Hit, PrimitiveSide, Ray, ShadowRay, Shadows
from .faces import HitGeometry
from .shape import Opacity, PointSample, Primitive, Shape, as_material


@dataclass(frozen=True, eq=False, init=False)
class Sphere(Shape):
    """A ball, perhaps with an `Atmosphere` around it.

    `material` is a material, a colour, or a function of a point that gives either. A negative
    radius turns the sphere inside out: as glass within glass, it is a bubble.
    """

    center: Vec3
    radius: float
    material: Material | Texture
    atmosphere: Atmosphere | None
    _axes: Transform = field(repr=False)  # as turned and scaled

    def __init__(
        self,
        center: Triple,
        radius: float,
        material: Material | Texture = 0.8,
        atmosphere: Atmosphere | None = None,
        *,
        _axes: Transform = IDENTITY,
    ) -> None:
        if abs(checked := checks.number("radius", radius, -REACH, REACH)) < 1e-6:
            raise ValueError(f"radius must be at least 1e-06 in size, not {radius!r}.")
        if not isinstance(atmosphere, Atmosphere | None):
            raise TypeError("A sphere's atmosphere is a pyrt.Atmosphere or None.")
        self._settle(center=triple("center", center, -REACH, REACH), radius=checked)
        self._settle(material=as_material(material), atmosphere=atmosphere, _axes=_axes)

    def transformed(self, transform: Transform) -> Self:
        air, scale = self.atmosphere, float(transform.scale)
        return replace(
            self,
            center=transform.point(self.center),
            radius=self.radius * scale,
            atmosphere=air and replace(air, height=air.height * scale),
            _axes=transform.after(self._axes),
        )

    def is_closed(self) -> bool:
        return True

    def primitives(self, eye: Vec3) -> Sequence[tuple[Primitive, Material | Texture]]:
        toward = eye - self.center
        toward = toward.normalized() if toward.length() else Vec3(0.0, 1.0, 0.0)
        anchor = self.center + toward * abs(self.radius)
        return [(Ball(self.center, self.radius, anchor, self._axes), self.material)]

    def media(self) -> Sequence[Haze]:
        return [Haze(self.atmosphere, self.center, abs(self.radius))] if self.atmosphere else []


class Ball(Primitive):
    """`anchor` is the point of its surface that is nearest the camera."""

    crossings = 2

    def __init__(
        self, center: Vec3, radius: Field, anchor: Vec3, axes: Transform = IDENTITY
    ) -> None:
        self.center, self.radius, self.anchor = center, radius, anchor
        self.axes = axes[:4]

    def bounds(self) -> tuple[Vec3, Vec3]:
        return self.center - abs(self.radius), self.center + abs(self.radius)

    def area(self) -> float:
        return 4 * math.pi * float(self.radius) ** 2

    def _approach(self, origin: Vec3, direction: Vec3) -> tuple[Field, Field]:
        """Where along a unit ray it is nearest the centre, and that distance squared."""
        offset = self.center - origin
        t = offset.dot(direction)
        gap = offset - direction * t
        return t, gap.dot(gap)

    def intersect(self, ray: Ray, index: Field, nearest: Hit) -> Hit:
        def meet() -> Hit:
            middle, gap = self._approach(ray.origin, ray.direction)
            room = self.radius * self.radius - gap
            far = middle + np.sqrt(abs(room))
            # |o − C|² − r² cancels to nothing in float32 near a ground-sized sphere. By Thales it
            # is (o − A)·(o − B) for any diameter AB, and o − A is small and exact for a near A.
            power = (ray.origin - self.anchor).dot(ray.origin - (2 * self.center - self.anchor))
            entering = ray.start.code == 2 * index + 1
            inside = entering | (power < 0)
            t = select(inside, far, power / far)  # the near root, without subtracting near equals
            meets = entering | ((room > 0) & (far > 0))
            return select(meets & (t < nearest.t), Hit(t, PrimitiveSide.of(index, inside)), nearest)

        return when(ray.start.code != 2 * index, meet, nearest)

    def stretch(self, ray: Ray, after: Field) -> tuple[Field, Field]:
        middle, gap = self._approach(ray.origin, ray.direction)
        half = np.sqrt(np.maximum(self.radius * self.radius - gap, 0.0))
        return np.maximum(middle - half, after), middle + half

    def hit_geometry(self, point: Vec3, face: Field) -> HitGeometry:
        normal = (point - self.center).normalized()
        return HitGeometry(point, normal, normal, hollow=self.radius < 0)

    def measure_local(self, point: Vec3, face: Field) -> Vec3:
        return Transform(*self.axes, self.center).inverse_point(point)

    def measure_wrap(self, point: Vec3, face: Field, size: Field) -> Vec2:
        radius = self.measure_local(self.center + Vec3(self.radius, 0.0, 0.0), face).length()
        return around_ball(self.measure_local(point, face), radius, size)

    def measure_tangents(self, point: Vec3, face: Field) -> tuple[Vec3, Vec3]:
        return around_axis(self.axes[1], self.measure_normal(point, face))

    def measure_curvature(self, point: Vec3, face: Field) -> Field:
        return 1 / self.radius

    def _cone(self, origin: Vec3) -> tuple[Field, Field]:
        """1 − cos of its angular radius, and the pdf of that cone.

        From within it, or from its surface, it is so wide that the BSDF finds it better: pdf 0.
        """
        offset = self.center - origin
        sin2 = np.minimum(self.radius * self.radius / offset.dot(offset), 1.0)
        depth = np.maximum(sin2 / (1 + np.sqrt(1 - sin2)), 1e-14)
        return depth, select(sin2 < 0.999, 1 / (math.tau * depth), 0.0)

    def sample(self, index: Field, origin: Vec3, u: Field, v: Field) -> PointSample:
        depth, pdf = self._cone(origin)
        direction = directions.cap((self.center - origin).normalized(), depth, u, v)
        middle, gap = self._approach(origin, direction)
        t = middle - np.sqrt(np.maximum(self.radius * self.radius - gap, 0.0))
        return PointSample(direction, Hit(t, PrimitiveSide.of(index, False)), pdf)

    def pdf(self, ray: Ray, hit: Hit) -> Field:
        return select(hit.side.back, 0.0, self._cone(ray.origin)[1])

    def transmittance(self, shadow: ShadowRay, index: Field, opacity: Opacity | None) -> Field:
        if opacity or shadow.shadows.method == "traced":
            return super().transmittance(shadow, index, opacity)
        origin, direction, start = shadow.ray
        own = select(start.back, 0.0, 1.0)
        return select(start.primitive == index, own, self.shadow(origin, direction, shadow.shadows))

    def shadow(self, point: Vec3, to_sun: Vec3, shadows: Shadows) -> Field:
        """The share of a distant light that passes it, with an analytic or a marched penumbra."""
        radius = abs(self.radius)
        middle, gap = self._approach(point, to_sun)
        # From inside, a sphere is in the way even if its centre lies behind.
        ahead = (middle > 0) | (middle * middle + gap < radius**2)
        half = 0.5 * shadows.penumbra + 1e-6 * radius

        def clear(distance: Field) -> Field:
            return smoothstep(-half, half, distance - radius)

        if shadows.method == "analytic":
            return select(ahead, clear(np.sqrt(gap)), 1.0)
        # Solid rock stops all light at once, so the deepest step decides.
        reach = radius + half
        start = np.maximum(middle - reach, 0.0)
        stride = (middle + reach - start) / shadows.steps

        def step(i: Field, light: Field) -> Field:
            here = point + to_sun * (start + (i + 0.5) * stride)
            return np.minimum(light, clear((here - self.center).length()))

        bounded = ahead & (gap < reach * reach)
        return when(bounded, lambda: loop(shadows.steps, step, np.ones_like(gap)), 1.0)
