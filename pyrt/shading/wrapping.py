"""Lays a repeating square over a surface, upright and at one size, whatever the surface's uv."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from ..maths.vec import Field, Vec2, Vec3
from ..tracing.control import select

# A face at exactly 45° is common, and rounding must not decide each of its points anew.
_BIAS = 1.013


def around_box(local: Callable[[Vec3], Vec3], p: Vec3, normal: Vec3, size: Field) -> Vec2:
    """Projects along the axis of the shape's own frame that the surface faces most."""
    q = local(p)
    facing = local(p + normal) - q
    x, y, z = abs(facing)
    side = Vec3(*(select(part < 0, -1.0, 1.0) for part in facing))
    wall = Vec2(select(x > _BIAS * z, -side.x * q.z, side.z * q.x), q.y)
    flat = select(y > _BIAS * np.maximum(x, z), Vec2(q.x, -side.y * q.z), wall)
    return Vec2(*(flat / size + 0.5))


def around_ball(q: Vec3, radius: Field, size: Field) -> Vec2:
    """A whole number of squares round the equator, and a flat cap where a pole would pinch them.

    A cap begins near 60°, at a whole quarter of a square, where most patterns have a joint.
    """
    count = np.maximum(np.floor(2 * math.pi * radius / size + 0.5), 1.0)
    angles = Vec2(np.arctan2(q.x, q.z), np.arctan2(q.y, np.hypot(q.x, q.z)))
    belt = angles * (count / (2 * math.pi))
    cap = Vec2(q.x, select(q.y < 0, q.z, -q.z)) * (count / (2 * math.pi * radius))
    flat = select(abs(belt.y) > np.floor(count * (2 / 3) + 0.5) / 4, cap, belt)
    return Vec2(*(flat + 0.5))


def around_axis(axis: Vec3, normal: Vec3) -> tuple[Vec3, Vec3]:
    """East and north, on a ball that spins about the axis. At the poles both fade to zero."""
    east = axis.cross(normal)
    east = east * (1 / np.maximum(east.length(), 1e-6))
    return east, normal.cross(east)
