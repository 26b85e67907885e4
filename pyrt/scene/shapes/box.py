"""Boxes."""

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
class Box(Shape):
    """A box with the opposite corners `low` and `high`, each an (x, y, z).

    Moving it leaves those two as they are: they are in its own frame.
    """

    low: Vec3
    high: Vec3
    material: Material | Texture
    _frame: Transform = field(repr=False)

    def __init__(
        self,
        low: Triple,
        high: Triple,
        material: Material | Texture = 0.8,
        *,
        _frame: Transform = IDENTITY,
    ) -> None:
        a, b = triple("low", low, -REACH, REACH), triple("high", high, -REACH, REACH)
        if min(abs(a - b)) * _frame.scale < 1e-6:
            raise ValueError(
                f"A box's corners must differ along x, y and z, and {low!r} and {high!r} do not. "
                "A flat one is a pyrt.Quad."
            )
        low, high = Vec3(*map(min, a, b)), Vec3(*map(max, a, b))
        triple("a moved box's corner", _frame.point(low), -REACH, REACH)
        self._settle(low=low, high=high, material=as_material(material), _frame=_frame)

    def transformed(self, transform: Transform) -> Self:
        return replace(self, _frame=transform.after(self._frame))

    def is_closed(self) -> bool:
        return True

    def primitives(self, eye: Vec3) -> Sequence[tuple[Primitive, Material | Texture]]:
        return [(Cuboid(self.low, self.high, self._frame), self.material)]


class Cuboid(Primitive):
    """One slab test serves all six faces, and a point's own position tells which it lies on."""

    crossings = 2

    def __init__(self, low: Vec3, high: Vec3, frame: Transform) -> None:
        self.center, self.half = frame.point((low + high) * 0.5), (high - low) * (0.5 * frame.scale)
        self.frame = frame
        farthest = abs(self.center) + self._reach()
        self.margins = Vec3(*(ROUNDING * abs(axis).dot(farthest) for axis in frame[:3]))

    def _reach(self) -> Vec3:
        x, y, z = (abs(axis) * half for axis, half in zip(self.frame[:3], self.half, strict=True))
        return x + y + z

    def bounds(self) -> tuple[Vec3, Vec3]:
        return self.center - self._reach(), self.center + self._reach()

    def _face_areas(self) -> Vec3:
        return 4 * self.half.yzx * self.half.zxy

    def area(self) -> float:
        return 2 * float(sum(self._face_areas()))

    def _centered(self, point: Vec3) -> Vec3:
        """Along its own axes from its centre, in the scene's units."""
        return self.frame.inverse_direction(point - self.center)

    def _slabs(self, ray: Ray, half: Vec3) -> tuple[Field, Field]:
        """Where a ray's line has entered all three slabs, and where it first leaves one."""
        along = self.frame.inverse_direction(ray.direction)
        inverse = Vec3(*(1 / select(d == 0, 1e-20, d) for d in along))
        middle, spread = -self._centered(ray.origin) * inverse, abs(inverse) * half
        return _largest(middle - spread), _least(middle + spread)

    def stretch(self, ray: Ray, after: Field) -> tuple[Field, Field]:
        near, far = self._slabs(ray, self.half)
        return np.maximum(near, after), far

    def intersect(self, ray: Ray, index: Field, nearest: Hit) -> Hit:
        near, far = self._slabs(ray, self.half)
        # From within it is a margin larger, so a floor that it stands on is met before its bottom.
        _, beyond = self._slabs(ray, self.half + self.margins)
        entering = ray.start.code == 2 * index + 1
        inside = entering | (near < 0)
        t = select(inside, beyond, near)
        meets = entering | ((near < far) & (far > 0) & (ray.start.code != 2 * index))
        return select(meets & (t < nearest.t), Hit(t, PrimitiveSide.of(index, inside)), nearest)

    def _face(self, q: Vec3) -> Vec3:
        """The outward normal, along its own axes, of the face that a centred point is nearest."""
        x, y, z = abs(q) - self.half
        on_x = (x >= y) & (x >= z)
        on_y = ~on_x & (y >= z)
        masks = on_x, on_y, ~(on_x | on_y)
        signs = (select(part < 0, -1.0, 1.0) for part in q)
        return Vec3(*(select(on, sign, 0.0) for on, sign in zip(masks, signs, strict=True)))

    def hit_geometry(self, point: Vec3, face: Field) -> HitGeometry:
        q = self._centered(point)
        own = self._face(q)
        normal, height = self.frame.direction(own), own.dot(q) - abs(own).dot(self.half)
        return HitGeometry(point - normal * height, normal, normal, abs(own).dot(self.margins))

    def measure_uv(self, point: Vec3, face: Field) -> Vec2:
        """Each face runs from 0 to 1, upright from outside. The top continues the +z face."""
        q = self._centered(point)
        n, (x, y, z) = self._face(q), q / self.half
        u, v = x * (n.z + abs(n.y)) - z * n.x, y * (1 - abs(n.y)) - z * n.y
        return Vec2(0.5 + 0.5 * u, 0.5 + 0.5 * v)

    def measure_tangents(self, point: Vec3, face: Field) -> tuple[Vec3, Vec3]:
        normal = self._face(self._centered(point))
        across = Vec3(normal.z + abs(normal.y), 0.0, -normal.x)
        return self.frame.direction(across), self.frame.direction(normal.cross(across))

    def measure_local(self, point: Vec3, face: Field) -> Vec3:
        return self.frame.inverse_point(point)

    def _cones(self, q: Vec3) -> Vec3:
        """Area times height, for the three faces that a centred point may see."""
        heights = abs(q) - self.half
        pairs = zip(heights, self.margins, strict=True)
        return self._face_areas() * Vec3(*(select(h > 2 * m, h, 0.0) for h, m in pairs))

    def sample(self, index: Field, origin: Vec3, u: Field, v: Field) -> PointSample:
        q = self._centered(origin)
        a, b, c = self._cones(q)
        pick = u * (a + b + c)
        first, second = pick < a, (pick < a + b) | (c == 0)
        before, share = select(first, (0.0, a), select(second, (a, b), (a + b, c)))
        s, t = 2 * (pick - before) / np.maximum(share, 1e-30) - 1, 2 * v - 1
        x, y, z = (select(part < 0, -1.0, 1.0) for part in q)
        point = select(first, Vec3(x, s, t), select(second, Vec3(s, y, t), Vec3(s, t, z)))
        offset = point * self.half - q
        hit = Hit(offset.length() + 1e-20, PrimitiveSide.of(index, False))
        direction = self.frame.direction(offset) * (1 / hit.t)
        return PointSample(direction, hit, self.pdf(Ray(origin, direction), hit))

    def pdf(self, ray: Ray, hit: Hit) -> Field:
        """A face is picked by its cone, and then a point by area: the face itself cancels."""
        total = sum(self._cones(self._centered(ray.origin)))
        return select((total > 0) & ~hit.side.back, hit.t**3 / np.maximum(total, 1e-30), 0.0)


def _least(v: Vec3) -> Field:
    return np.minimum(np.minimum(v.x, v.y), v.z)


def _largest(v: Vec3) -> Field:
    return np.maximum(np.maximum(v.x, v.y), v.z)
