"""The two interfaces: a Shape is what users make and move, and a Primitive what rays meet."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import ClassVar, NamedTuple, Self, TypeAlias

import numpy as np

from ...errors import checks
from ...maths.transform import IDENTITY, Transform, rotation
from ...maths.vec import Field, Triple, Vec3, triple
from ...shading.material import Material, as_texture, check_whole
from ...shading.texture import Texture
from ...shading.underneath import Wearer
from ...tracing.control import loop, select, when
from ...tracing.tree import Record
from ..camera import REACH
from ..media import Haze
from ..ray import Hit, PrimitiveSide, Ray, ShadowRay
from .faces import Faces

ROUNDING = 2.0**-21  # a few steps of float32, relative to a coordinate

Opacity: TypeAlias = Callable[[Vec3, PrimitiveSide], Field]


class PointSample(NamedTuple):
    """A point of a lamp, as seen from another."""

    direction: Vec3
    hit: Hit
    pdf: Field  # in solid angle; 0 if there is no such point


def bisected(u: Field, count: Field, odds_through: Callable[[Field], Field]) -> Field:
    """Of `count` choices, the first at which the sum of the odds so far exceeds u."""

    def halve(_: Field, span: tuple[Field, Field]) -> tuple[Field, Field]:
        middle = (span[0] + span[1]) >> 1
        return select(u < odds_through(middle), (span[0], middle), (middle + 1, span[1]))

    first = np.zeros_like(u).astype(np.int32)
    return loop(32, halve, (first, first + count - 1), lambda _, span: span[0] < span[1])[0]


class Primitive(Faces):
    """Its numbers may differ from lane to lane. `index` is its own, in the scene."""

    crossings: ClassVar[int] = 1  # how often one straight ray can pass through it
    solid: ClassVar[bool] = True  # a surface, and not a volume's interior

    def wearer(self) -> Wearer | None:
        """The model that it shows, if any. Only a primitive that is not traced knows this."""
        return None

    def is_moving(self) -> bool:
        return False

    def at(self, time: Field) -> Primitive:
        """As it stands at a time from 0, when the shutter opens, to 1."""
        return self

    def is_convex(self) -> bool:
        """Whether a ray has at most one `stretch` within it."""
        return self.crossings == 2

    def bounds(self) -> tuple[Vec3, Vec3]:
        """The lowest and the highest corner of a box around it."""
        raise NotImplementedError

    def area(self) -> float:
        raise NotImplementedError

    def intersect(self, ray: Ray, index: Field, nearest: Hit) -> Hit:
        """Its own hit where that is nearer than `nearest`."""
        raise NotImplementedError

    def stretch(self, ray: Ray, after: Field) -> tuple[Field, Field]:
        """Of a closed one: the ray is outside from `after` to the first, then in to the second."""
        raise NotImplementedError

    def sample(self, index: Field, origin: Vec3, u: Field, v: Field) -> PointSample:
        """A point that `origin` may see, for a primitive that is a lamp."""
        raise NotImplementedError

    def pdf(self, ray: Ray, hit: Hit) -> Field:
        """The density with which `sample`, from the ray's origin, gives this hit."""
        raise NotImplementedError

    def transmittance(self, shadow: ShadowRay, index: Field, opacity: Opacity | None) -> Field:
        """The share of light that it lets along a ray. With no `opacity` it is solid."""
        if opacity is None:
            return select(
                self.intersect(shadow.ray, index, Hit(shadow.reach)).t < shadow.reach, 0.0, 1.0
            )

        def cross(_: Field, state: tuple[Ray, Field, Field]) -> tuple[Ray, Field, Field]:
            ray, reach, light = state
            t, side = self.intersect(ray, index, Hit(reach))
            met, point = t < reach, ray.at(t)
            light = light * when(met, lambda: 1 - opacity(point, side), 1.0)
            return Ray(point, ray.direction, side.flipped(True)), reach - t, light

        state = shadow.ray, shadow.reach, np.ones_like(shadow.ray.origin.x)
        if self.crossings == 1:
            return cross(0, state)[2]
        return loop(self.crossings, cross, state, lambda _, s: (s[1] > 0) & (s[2] > 0))[2]


class Shape(Record):
    """Each transform gives a new shape, and is about the scene's origin."""

    def translated(self, offset: Triple) -> Self:
        """A copy that is moved by `offset`, which is (x, y, z)."""
        return self.transformed(IDENTITY._replace(offset=triple("offset", offset, -REACH, REACH)))

    def rotated(self, axis: Triple, degrees: float) -> Self:
        """A copy that is turned about `axis`, an (x, y, z) through the scene's origin.

        The turn is anticlockwise when the axis points at the viewer.
        """
        direction = triple("axis", axis)
        if not direction.length():
            raise ValueError("A rotation's axis must not be (0, 0, 0).")
        return self.transformed(rotation(direction.normalized(), checks.number("degrees", degrees)))

    def scaled(self, factor: float) -> Self:
        """A copy that is `factor` times as large, and as far from the scene's origin."""
        return self.transformed(IDENTITY._replace(scale=checks.number("factor", factor, 1e-9, 1e9)))

    def transformed(self, transform: Transform) -> Self:
        raise NotImplementedError

    def primitives(self, eye: Vec3) -> Sequence[tuple[Primitive, Material | Texture]]:
        """Each with its material. They may be fitted to the camera's position, for precision."""
        raise NotImplementedError

    def media(self) -> Sequence[Haze]:
        return ()

    def is_closed(self) -> bool:
        """Whether it is one primitive that has an inside, for a volume to fill."""
        return False

    def check_among(self, shapes: Sequence[Shape]) -> None:
        """Raises if the shape makes no sense in a scene of these."""


def as_material(value: Material | Texture) -> Material | Texture:
    """A material, or a texture or a colour, which mean a diffuse one."""
    if not isinstance(value, Material):
        return as_texture("material", value)
    check_whole(value)
    return value
