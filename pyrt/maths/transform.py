"""Rotations, uniform scalings and translations: the maps that keep a shape's form."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .vec import Field, Vec3


class Transform(NamedTuple):
    """p → offset + scale · (p.x · x + p.y · y + p.z · z), where x, y and z are orthonormal."""

    x: Vec3
    y: Vec3
    z: Vec3
    scale: Field
    offset: Vec3

    def direction(self, d: Vec3) -> Vec3:
        # By components, which is several times quicker for a scene that is built at each frame.
        (x, y, z, *_), a, b, c = self, d.x, d.y, d.z
        return Vec3(
            x.x * a + y.x * b + z.x * c, x.y * a + y.y * b + z.y * c, x.z * a + y.z * b + z.z * c
        )

    def point(self, p: Vec3) -> Vec3:
        moved: Vec3 = self.direction(p) * self.scale + self.offset
        return moved

    def inverse_direction(self, d: Vec3) -> Vec3:
        return Vec3(self.x.dot(d), self.y.dot(d), self.z.dot(d))

    def inverse_point(self, p: Vec3) -> Vec3:
        local: Vec3 = self.inverse_direction(p - self.offset) * (1 / self.scale)
        return local

    def matrix(self) -> NDArray[np.float64]:
        """4×4, for column vectors."""
        columns = self.x * self.scale, self.y * self.scale, self.z * self.scale, self.offset
        return np.vstack([np.transpose([[*column] for column in columns]), (0.0, 0.0, 0.0, 1.0)])

    def after(self, first: Transform) -> Transform:
        x, y, z = map(self.direction, (first.x, first.y, first.z))
        return Transform(x, y, z, self.scale * first.scale, self.point(first.offset))


IDENTITY = Transform(
    Vec3(1.0, 0.0, 0.0), Vec3(0.0, 1.0, 0.0), Vec3(0.0, 0.0, 1.0), 1.0, Vec3(0.0, 0.0, 0.0)
)


def rotation(axis: Vec3, degrees: float) -> Transform:
    """Right-handed, about a unit axis through the origin: Rodrigues's formula."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))

    (x, y, z), rest = axis, 1 - cos
    return IDENTITY._replace(
        x=Vec3(cos + x * x * rest, z * sin + y * x * rest, z * x * rest - y * sin),
        y=Vec3(x * y * rest - z * sin, cos + y * y * rest, x * sin + z * y * rest),
        z=Vec3(y * sin + x * z * rest, y * z * rest - x * sin, cos + z * z * rest),
    )
