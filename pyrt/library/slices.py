"""How a flat picture lies in the space that a texture fills: as a slice, or around a globe."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..maths.vec import Field, Vec2, Vec3
from ..shading.graph import MaterialGraph, Pick
from ..shading.interaction import Surface, SurfaceInteraction
from ..shading.parameters import Channels
from ..shading.wrapping import around_ball
from ..tracing.tree import Record

MapAt = Callable[[Vec3], Channels]  # reads one map at some points
Samples = NDArray[np.float64]  # of one map, with a row for each channel

# For each plane: the picture's right, the picture's up, and the axis that is left over.
PLANES = {
    "xz": (Vec3(1.0, 0.0, 0.0), Vec3(0.0, 0.0, -1.0), Vec3(0.0, 1.0, 0.0)),
    "xy": (Vec3(1.0, 0.0, 0.0), Vec3(0.0, 1.0, 0.0), Vec3(0.0, 0.0, 1.0)),
    "yz": (Vec3(0.0, 0.0, 1.0), Vec3(0.0, 1.0, 0.0), Vec3(1.0, 0.0, 0.0)),
}
OFF_LATTICE = 0.37  # no lattice plane of a usual scale lies here

STRIDES = 0.7548776662, 0.5698402910  # whose multiples spread well over a square
PLACES = np.outer(STRIDES, np.arange(1.0, 1025)) % 1 - 0.5
_SHALLOW, _DEEP = 0.001, 0.01  # steps, as shares of the height's range


class Slice(Record, Surface):
    """A rectangle of a plane. `offset` is its place on the third axis, or its centre."""

    def __init__(self, plane: str, width: float, height: float, offset: float | Vec3) -> None:
        self.right, self.up, across = PLANES[plane]
        self.width, self.height = float(width), float(height)
        self.center = offset if isinstance(offset, Vec3) else across * float(offset)

    def stretched(self, across: Field, upward: Field) -> Slice:
        """About its centre."""
        return self._but(width=self.width * across, height=self.height * upward)

    def point(self, u: Field, v: Field) -> SurfaceInteraction:
        """u and v run from −½ to ½, rightward and upward."""
        position = self.center + self.right * (u * self.width) + self.up * (v * self.height)
        return SurfaceInteraction.on(self, position)

    def measure_uv(self, p: Vec3) -> Vec2:
        offset = p - self.center
        return Vec2(*(offset.dot(side / side.dot(side)) + 0.5 for side in self.sides))

    def measure_normal(self, p: Vec3) -> Vec3:
        return self.right.cross(self.up)

    def measure_tangents(self, p: Vec3) -> tuple[Vec3, Vec3]:
        return self.right, self.up

    def tangents(self, u: Field, v: Field) -> tuple[Vec3, Vec3]:
        return self.right, self.up

    @property
    def sides(self) -> tuple[Vec3, Vec3]:
        """From the left edge to the right, and from the bottom to the top."""
        return self.right * self.width, self.up * self.height


def plane_for(material: MaterialGraph) -> str:
    """The first plane that holds all the axes along which the material changes.

    If none does, one that does so for its colour, its glow and its height will do, or else xz.
    """

    def holding(pick: Pick) -> str | None:
        axes = set(material.axes(pick))
        return next((plane for plane in PLANES if axes <= set(plane)), None)

    main = holding(lambda outputs: tuple(map(outputs.map, ("color", "emission", "height"))))
    return (main and holding(lambda outputs: (outputs.parameters, outputs.height))) or main or "xz"


def slice_of(options: Mapping[str, Any]) -> Slice:
    """The square that a view's options choose."""
    return Slice(options["plane"], options["extent"], options["extent"], options["offset"])


def as_samples(channels: Channels, p: Vec3) -> Samples:
    """A map's channels at these points, as finite rows of one length."""
    rows = np.array(np.broadcast_arrays(*channels, p.x)[:-1], np.float64)
    return np.nan_to_num(rows, posinf=0, neginf=0)


def grid_faces(rows: int, columns: int) -> NDArray[np.integer]:
    """Two triangles a cell, which face a viewer for whom rows climb and columns run right."""
    first = np.arange(rows * columns).reshape(rows, columns)[:-1, :-1].reshape(-1, 1)
    return np.reshape(first + np.array([0, 1, columns + 1, 0, columns + 1, columns]), (-1, 3))


class Globe(Record, Surface):
    """The equirectangular map of a sphere: y is north, and the middle faces +x."""

    def __init__(self, radius: float, center: Vec3) -> None:
        self.radius, self.center = float(radius), center
        self.width, self.height = 2 * math.pi * radius, math.pi * radius

    def point(self, u: Field, v: Field) -> SurfaceInteraction:
        east, north = self.tangents(u, v)
        return SurfaceInteraction.on(self, self.center + east.cross(north) * self.radius)

    def measure_local(self, p: Vec3) -> Vec3:
        offset: Vec3 = p - self.center
        return offset

    def measure_wrap(self, p: Vec3, size: Field) -> Vec2:
        return around_ball(self.measure_local(p), self.radius, size)

    def measure_curvature(self, p: Vec3) -> Field:
        return 1 / self.radius

    def tangents(self, u: Field, v: Field) -> tuple[Vec3, Vec3]:
        """East and north."""
        cos, sin = np.cos(2 * math.pi * u), np.sin(2 * math.pi * u)
        rise = np.sin(math.pi * v)
        return Vec3(-sin, 0.0, -cos), Vec3(-rise * cos, np.cos(math.pi * v), rise * sin)


def has_steps(point: Callable[[Field, Field], Vec3], height: MapAt) -> bool:
    """Whether the height jumps: halving a short line then leaves its rise as large as it was."""

    def read(place: NDArray[np.floating]) -> NDArray[np.floating]:
        return np.broadcast_to(height(point(*place))[0], place.shape[1:])

    start, stride = PLACES, np.array([[0.031], [0.023]])
    first, last = read(start), read(start + stride)
    spread = np.ptp(np.nan_to_num(first))

    def rises(share: float) -> NDArray[np.bool]:
        return np.asarray(abs(last - first) > share * spread + 1e-6 * abs(first))

    for _ in range(14):
        if not rises(_SHALLOW).any():
            return False
        stride = stride / 2
        middle = read(start + stride)
        early, late = abs(middle - first), abs(last - middle)
        later = late > early
        start = np.where(later, start + stride, start)
        first, last = np.where(later, middle, first), np.where(later, last, middle)
    # A steep slope can rise as much as a shallow step, but it does so in both halves.
    is_sudden = np.maximum(early, late) > 16 * np.minimum(early, late)
    return bool(np.any(rises(_DEEP) | rises(_SHALLOW) & is_sudden))
