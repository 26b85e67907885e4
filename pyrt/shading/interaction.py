"""The point that a texture is given, and the table of all that it knows of its surface.

An attribute is one entry in `SurfaceInteraction`. The entry's body says what the attribute is on a
surface that does not measure it. A surface that does has a method named `measure_NAME`.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from copy import copy
from functools import partial
from typing import TYPE_CHECKING, Generic, NamedTuple, Self, TypeVar, cast, overload

import numpy as np

from ..errors import checks
from ..maths.arrays import for_texture
from ..maths.gradient import any_gradient
from ..maths.transform import IDENTITY, Transform
from ..maths.vec import Field, Floats, Vec2, Vec3, Vector
from ..tracing.tracer import is_traced
from ..tracing.tree import map_leaves
from .decals import Projector, Size, Triple
from .wrapping import around_axis, around_box

if TYPE_CHECKING:
    from .material import Material

T = TypeVar("T")

DAY, NIGHT = 1.0, -1.0  # the ends of `sunward`


class OnMesh(NamedTuple):
    """Where on a model a point lies. Off a model, all are zero."""

    part: Field = np.int32(0)
    face: Field = np.int32(0)
    b: Field = 0.0  # the weights of the face's second and third corners
    c: Field = 0.0
    lift: Field = 0.0  # over the face's plane, in scene units, which only a slope sees
    size: Field = 0.0  # the root of the face's area, in scene units


class Surface:
    """What points lie on. This one is no shape, as under the sky's points: all is by default.

    A measurement is a function of the position, so that a bump has its slope.
    """

    def measure(self, attribute: Attribute[T], p: Vec3, *arguments: Field) -> T:
        own: Callable[..., T] | None = getattr(self, f"measure_{attribute.name}", None)
        return own(p, *arguments) if own else self.otherwise(attribute, p, *arguments)

    def otherwise(self, attribute: Attribute[T], p: Vec3, *arguments: Field) -> T:
        """For an attribute that it has no method for."""
        return attribute.default(SurfaceInteraction.on(self, p), *arguments)

    def material(self, p: Vec3) -> Material:
        """The texture of a surface is given an `Underneath`, which knows this and the next."""
        raise ValueError("p.material is known only in the texture of a surface.")

    def part(self, p: Vec3, name: str) -> Field:
        return False

    def surveyed(self, p: Vec3, name: str, scale: float) -> Field:
        """The curvature or the occlusion at a scale, which only a model has."""
        return self.measure(ATTRIBUTES[name], p)

    def shadow(self, p: Vec3, toward: Vec3, reach: Field, wanted: Field) -> tuple[Field, Field]:
        """As `decals.Shadow`. Only a model casts one."""
        return False, False

    def check_aim(self, p: Vec3, projector: Projector) -> None:
        """Warns of a decal that shows at none of these points because it misses their model."""


class Given(Surface):
    """A surface with some attributes given, by name. `asked` gains those that are read."""

    def __init__(self, values: Mapping[str, object], rest: Surface | None = None) -> None:
        self.values, self._rest, self.asked = values, rest, set[str]()

    def otherwise(self, attribute: Attribute[T], p: Vec3, *arguments: Field) -> T:
        if attribute.name in self.values:
            self.asked.add(attribute.name)
            return cast(T, self.values[attribute.name])
        measure = self._rest.measure if self._rest else super().otherwise
        return measure(attribute, p, *arguments)


class Attribute(Generic[T]):
    """An entry of the table. It is measured only when it is read.

    `like` is any value of its type. An exported shader that reads it takes it as an argument if
    `in_shaders` says what to pass, and otherwise computes the default. The arguments of a `static`
    one are plain values that shape the code, and those of any other are fields.
    """

    def __init__(self, default: Callable[..., T], like: T, in_shaders: str, static: bool) -> None:
        self.name, self.__doc__ = default.__name__.lstrip("_"), default.__doc__
        self.default, self.like, self.in_shaders, self.static = default, like, in_shaders, static

    @overload
    def __get__(self, point: None, owner: type) -> Self: ...
    @overload
    def __get__(self, point: SurfaceInteraction, owner: type) -> T: ...
    def __get__(self, point: SurfaceInteraction | None, owner: type) -> Self | T:
        if point is None:
            return self
        if self.name in point.changeable:
            return cast(T, point.changeable[self.name])
        value = point.measure(self)
        if isinstance(value, Vector):
            point.changeable[self.name] = value
        return value

    def __set__(self, point: SurfaceInteraction, value: T) -> None:
        if not isinstance(self.like, Vector):
            raise AttributeError(f"p.{self.name} cannot be changed. Give the result a new name.")
        if point.carried:
            raise ValueError(
                f"a loop's state has the {self.name} that it began with. To change that from turn "
                f"to turn, put p.{self.name} itself in the state."
            )
        point.changeable[self.name] = (Vec3 if len(self.like) == 3 else Vec2)(value)


def attribute(
    like: T, in_shaders: str = "", static: bool = False
) -> Callable[[Callable[..., T]], Attribute[T]]:
    return lambda default: Attribute(default, like, in_shaders, static)


Mask = np.ndarray[tuple[int, ...], np.dtype[np.bool]]
_NUMBER = cast(Floats, 0.0)  # a texture gets it as an array


class SurfaceInteraction(Vec3):
    """The type of a texture's `p`: a Vec3 that also has the surface's attributes there.

    It holds copies, so that a texture's `p.x *= 2` or `p.uv.x *= 2` changes this point alone.
    """

    __slots__ = ("carried", "changeable", "position", "surface")  # not in vars(): no leaves
    surface: Surface
    position: Vec3  # where the attributes are measured, whatever is done to x, y and z
    changeable: dict[str, Vector]  # the vectors that have been read, so that a change sticks
    carried: bool  # whether it is a loop's state

    @attribute(Vec2(0.0, 0.0), "the surface's texture coordinates, with v up")
    def uv(self) -> Vec2:
        """The surface's texture coordinates, a Vec2 with v up."""
        return sphere_uv(self.local)

    @attribute(Vec3(0.0, 0.0, 0.0), "its unit normal, in the space of p")
    def normal(self) -> Vec3:
        """The direction straight out of the surface, before any bump: a Vec3 of length 1."""
        return self.local.normalized()

    @attribute(Vec3(0.0, 0.0, 0.0))
    def local(self) -> Vec3:
        """The position in the shape's own frame, which stays with the shape when it is moved."""
        return self.position

    @attribute(_NUMBER, "1 in the open and less in a crevice")
    def occlusion(self) -> Field:
        """The share of the sky that the shape itself leaves open. In [0, 1]."""
        return 1.0

    @attribute(_NUMBER, "1 / radius on a ball and 0 on a plane")
    def curvature(self) -> Field:
        """The mean curvature: 1 / radius on a ball, and negative in a hollow."""
        return 0.0

    def curvature_at(self, radius: float) -> Floats:
        """Like `curvature`, blurred with a σ of `radius`, and with the model's normal map in it.

        The radius is from 0.002 to 0.5, where the model is 2 long. A small one finds crisp edges.
        """
        return self._surveyed("curvature", _scale("p.curvature_at's radius", radius, 0.5))

    def occlusion_at(self, distance: float) -> Floats:
        """Like `occlusion`, from only what lies within `distance`, and from the model's normal map.

        The distance is from 0.002 to 4, where the model is 2 long. A small one finds crevices.
        """
        return self._surveyed("occlusion", _scale("p.occlusion_at's distance", distance, 4.0))

    def _surveyed(self, name: str, scale: float) -> Floats:
        zeros: Field = np.zeros_like(self.position.x)
        return cast(Floats, for_texture(zeros + self.surface.surveyed(self.position, name, scale)))

    @attribute(_NUMBER)
    def sunward(self) -> Field:
        """The cosine between the normal and the way to the key light: below 0 at night."""
        return NIGHT

    @attribute(Vec3(0.0, 0.0, 0.0), "the linear colour of the vertices, or else white")
    def vertex_color(self) -> Vec3:
        """The linear colour that is painted on a model's vertices. White where there is none."""
        return Vec3(1.0, 1.0, 1.0)

    @property
    def material(self) -> Material:
        """The model's own material here. Where there is none, a grey `PBR`."""
        return self.surface.material(self.position)

    def part(self, name: str) -> Mask:
        """True on the model's objects, groups and materials of that name. Off a model, False."""
        if not isinstance(name, str):
            raise ValueError(f"p.part takes one name, not {name!r}. Join several with |.")
        nowhere = np.zeros_like(self.position.x, bool)
        return cast(Mask, for_texture(nowhere | self.surface.part(self.position, name)))

    @attribute(_NUMBER)
    def _vertex_alpha(self) -> Field:
        return 1.0

    @attribute((Vec3(0.0, 0.0, 0.0), Vec3(0.0, 0.0, 0.0)))
    def _tangents(self) -> tuple[Vec3, Vec3]:
        return around_axis(Vec3(0.0, 1.0, 0.0), self.normal)

    @property
    def tangent(self) -> Vec3:
        """The way in which u grows along the surface: the x of a material's `normal`."""
        return self.measure(SurfaceInteraction._tangents)[0]

    @property
    def bitangent(self) -> Vec3:
        """The way in which v grows along the surface: the y of a material's `normal`."""
        return self.measure(SurfaceInteraction._tangents)[1]

    @attribute(_NUMBER, static=True)
    def _among(self, model: str, parts: str) -> Field:
        return 0.0

    @attribute(_NUMBER, static=True)
    def _unless_on(self, name: str, *models: str) -> Field:
        """Another attribute. It is 0 on the models with these keys, which so never measure it."""
        return getattr(self, name)

    @attribute(IDENTITY)
    def _model_frame(self) -> Transform:
        """From a model's centred copy to the scene."""
        return IDENTITY

    @attribute(OnMesh())
    def _on_mesh(self) -> OnMesh:
        return OnMesh()

    @attribute(Vec2(0.0, 0.0))
    def _wrap(self, size: Field) -> Vec2:
        return around_box(lambda q: self.moved_to(*q).local, self.position, self.normal, size)

    def wrap(self, size: Field = 1.0) -> Vec2:
        """Like `uv`, for what repeats: upright, little stretched, and `size` units to a repeat."""
        if not isinstance(size, np.ndarray) and not checks.varies(size):
            size = checks.number("size", size, 1e-6, 1e6)
        return self.measure(SurfaceInteraction._wrap, size)

    def project(
        self,
        at: Triple,
        direction: Triple = (0, 0, -1),
        size: Size = 0.5,
        *,
        rotation: float = 0.0,
        up: Triple | None = None,
        depth: float | None = None,
    ) -> tuple[Vec2, Floats]:
        """Places a decal. Gives its `uv`, and `inside`, which is 1 where it shows and 0 elsewhere.

        Seen along `direction`, it is upright and centred on `at`. `size` is a number or (width,
        height), and `rotation` is anticlockwise, in radians. It lands on the first surface in its
        way, and if `depth` is given, only within that distance before and behind `at`.
        """
        projector = Projector.of(at, direction, size, rotation, up, depth)
        p, normal = self.position, self.surface.measure(SurfaceInteraction.normal, self.position)
        uv, inside = projector.cast(p, normal, partial(self.surface.shadow, p))
        if not is_traced(inside) and not np.any(inside):
            self.surface.check_aim(p, projector)
        return map_leaves(for_texture, (uv, inside))

    @staticmethod
    def on(surface: Surface, position: Vec3) -> SurfaceInteraction:
        point = SurfaceInteraction(*map(for_texture, position))
        point.surface, point.position = surface, Vec3(*position)
        point.changeable, point.carried = {}, False
        return point

    def measure(self, attribute: Attribute[T], *arguments: Field) -> T:
        value = self.surface.measure(attribute, self.position, *arguments)
        if not isinstance(value, Vector | tuple):  # one number a point, though all may be alike
            zeros: Field = np.zeros_like(self.position.x)
            value = zeros + value
        return map_leaves(for_texture, value)

    def moved_to(self, *parts: Field) -> SurfaceInteraction:
        return SurfaceInteraction.on(self.surface, Vec3(*parts))

    def blank(self) -> SurfaceInteraction:
        """A loop's state is rebuilt from its leaves, and keeps its attributes by this."""
        point = super().blank()
        point.surface, point.position, point.carried = self.surface, self.position, True
        point.changeable = {name: map_leaves(copy, v) for name, v in self.changeable.items()}
        return point


ATTRIBUTES: dict[str, Attribute[object]] = {
    entry.name: entry for entry in vars(SurfaceInteraction).values() if isinstance(entry, Attribute)
}


def _scale(name: str, value: object, most: float) -> float:
    """A plain number. Asking for a slider's value makes that a fixed parameter."""
    if is_traced(value) and not checks.varies(value):
        value = float(cast(float, value))
    elif isinstance(value, np.ndarray | np.floating) and not np.ndim(value):
        value = float(value)
    if isinstance(value, float):  # a slider's float32 must name the same measurement as its float
        value = float(f"{value:.6g}")
    return cast(float, checks.number(name, value, 0.002, most))


def sphere_uv(p: Vec3) -> Vec2:
    """Longitude from −x, eastward, and latitude from the south pole. Each is in [0, 1]."""
    longitude, latitude = np.arctan2(-p.z, p.x), np.arctan2(p.y, np.hypot(p.x, p.z))
    return Vec2(longitude * (0.5 / math.pi) + 0.5, latitude * (1 / math.pi) + 0.5)


def surface_of(p: Vec3) -> Surface:
    return p.surface if isinstance(p, SurfaceInteraction) else Surface()


def on_mesh(p: Vec3) -> OnMesh:
    return surface_of(p).measure(SurfaceInteraction._on_mesh, Vec3(*p))


def tangents(p: Vec3) -> tuple[Vec3, Vec3]:
    """The axes of tangent space beside the unit normal: the ways in which u and v grow."""
    return surface_of(p).measure(SurfaceInteraction._tangents, Vec3(*p))


def vertex_alpha(p: Vec3) -> Field:
    return surface_of(p).measure(SurfaceInteraction._vertex_alpha, Vec3(*p))


def among(p: Vec3, model: str, parts: str = "1") -> Field:
    """Whether p lies on the model that has this key, and on a part whose digit is 1.

    With no 0 among the digits, any part will do.
    """
    return surface_of(p).measure(SurfaceInteraction._among, Vec3(*p), model, parts) != 0


def moved(p: Vec3, position: Vec3) -> SurfaceInteraction:
    """Another point of the surface that p lies on."""
    return SurfaceInteraction.on(surface_of(p), position)


def slope(height: Callable[[Vec3], Field], p: Vec3) -> Vec3:
    """The gradient of a height, also through the attributes that it reads from its point."""
    return any_gradient(lambda q: height(moved(p, q)), Vec3(*p))


def scattered(count: int = 64, reach: float = 2.0) -> Vec3:
    """Points spread evenly through a cube about the origin, and on no lattice."""
    steps = np.arange(1, count + 1)[:, None] * 1.2207440846 ** -np.arange(1.0, 4.0)
    return Vec3(*((steps % 1 * 2 - 1) * reach).astype(np.float32).T)
