"""What every material can do: give its inputs, have some replaced, and be mixed with another."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import FrozenInstanceError
from typing import Generic, Self, TypeVar, cast, overload

import numpy as np

from ..errors import checks
from ..maths.arrays import for_texture
from ..maths.colors import parse_color
from ..maths.functions import Mixable, mix
from ..maths.vec import Field, Floats, Vec3, Vector
from ..tracing.control import select
from ..tracing.recording import texture_points
from ..tracing.tracer import Tracer, is_traced, lift
from ..tracing.tree import Record, leaves, map_leaves
from .interaction import SurfaceInteraction, moved
from .outputs import Outputs
from .parameters import Interpolation, Parameters, grey
from .texture import Bound, Texture, channels, evaluate, read

T = TypeVar("T")


_NO_BUMP = (
    "bump must be a height that varies with the point, such as 0.1 * noise(p), or a function of a "
    "point that gives one."
)


def as_texture(name: str, value: Texture | Material) -> Texture:
    """Constants become floats, which a kernel takes as run-time inputs."""
    if isinstance(value, type):
        raise ValueError(f"{name} is a class. Call it: {value.__name__}().")
    if callable(value):
        return value
    if isinstance(value, int | float | np.number):
        return float(value)
    if isinstance(value, str):
        try:
            return Vec3(*parse_color(value))
        except ValueError as error:
            raise ValueError(f"{name}: {error}") from None
    if isinstance(value, np.ndarray) and value.shape in ((3,), (4,)):
        value = tuple(value)
    if isinstance(value, Vec3 | tuple | list):
        if len(value) not in (3, 4):
            raise ValueError(
                f"{name} must be a grey or a colour (r, g, b), not {len(value)} values."
            )
        parts = tuple(as_texture(name, part) for part in value)
        return Vec3(*parts) if len(parts) == 3 else parts
    if isinstance(value, dict | Material):
        raise ValueError(
            f"{name} must be a number, a colour or a function of a point, not {value!r}."
        )
    return value


def check_bump(bump: Texture) -> None:
    if isinstance(bump, str | tuple | list):
        raise ValueError(_NO_BUMP)


def check_whole(material: Material) -> None:
    """A layer of a mix may be level. On a whole surface that does nothing, so it is a mistake."""
    if isinstance(bump := vars(material).get("bump"), float) and bump:
        raise ValueError(f"{_NO_BUMP} A plain number only suits a layer in a mix.")


class Input(Generic[T]):
    """Reads an input off a material's outputs, where the material does not hold it as given."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    @overload
    def __get__(self, material: None, owner: type) -> Self: ...
    @overload
    def __get__(self, material: Material, owner: type) -> T: ...
    def __get__(self, material: Material | None, owner: type) -> Self | T:
        if material is None:
            return self
        parts = leaves(material)
        if any(map(callable, parts)):
            return cast(T, Bound(_input_at, material=material, name=self._name))
        return cast(T, _input_at(_any_point(parts), material, self._name))


def _input_at(p: Vec3, material: Material, name: str) -> Field:
    return map_leaves(for_texture, material.read(p, lambda outputs: outputs.input(name)))


def _any_point(values: list[Field]) -> Vec3:
    """Values need no point. They are only checked against how many points there are."""
    count = texture_points.get()
    if count == -1 or is_traced(*values):
        return Vec3(Tracer(lift(0.0), scalar=False))
    shape = max(map(np.shape, values), key=len)[:1] if count is None else count
    return Vec3(*np.zeros((3, *np.atleast_1d(shape).astype(int)), np.float32))


class Material(Record, Mixable["Material"]):
    """The type of every material, and of what `pyrt.mix` and `pyrt.where` make of two.

    Each gives all of `PBR`'s inputs by name, as in `old.color` and `old.roughness`. If the material
    was made from functions, an input may be a function of a point too.
    """

    color = Input[Vec3]()
    roughness = Input[Floats]()
    metallic = Input[Floats]()
    opacity = Input[Floats]()
    ior = Input[Floats]()
    emission = Input[Vec3]()
    bump = Input[Floats]()
    normal = Input[Vec3]()
    occlusion = Input[Floats]()
    specular = Input[Floats]()
    specular_color = Input[Vec3]()
    transmission = Input[Floats]()
    clearcoat = Input[Floats]()
    clearcoat_roughness = Input[Floats]()
    sheen = Input[Vec3]()
    sheen_roughness = Input[Floats]()
    anisotropy = Input[Floats]()
    anisotropy_rotation = Input[Floats]()

    def __setattr__(self, name: str, value: object) -> None:
        if name in INPUTS:  # in the words of a frozen dataclass, so that both get one remedy
            raise FrozenInstanceError(f"cannot assign to field {name!r}")
        super().__setattr__(name, value)

    def replace(self, **inputs: Texture) -> Material:
        """A copy with other values for some of `PBR`'s inputs, as in `old.replace(roughness=0.1)`.

        A matte material that is given a roughness or a transmission becomes glossy, as a `PBR` is.
        """
        return Replaced(self, inputs)

    def outputs(self, p: SurfaceInteraction) -> Outputs:
        raise NotImplementedError

    def read(self, p: Vec3, pick: Callable[[Outputs], T]) -> T:
        """Some of its outputs, or what follows from them. A graph computes no others."""
        return pick(self.outputs(moved(p, p)))

    @staticmethod
    def mix(a: Material | Texture, b: Material | Texture, t: Texture) -> Material:
        return Mix(a, b, t)

    @staticmethod
    def where(condition: Texture, a: Material | Texture, b: Material | Texture) -> Material:
        if isinstance(condition, Vector):
            raise ValueError(
                "Between materials, where takes one answer a point. Pick a component, as in "
                "p.x > 0, or join them with .any(axis=-1) or .all(axis=-1)."
            )
        return Choice(b, a, condition if callable(condition) else select(condition, 1.0, 0.0))


INPUTS = tuple(name for name, value in vars(Material).items() if isinstance(value, Input))


def outputs_at(texture: Texture | Material, p: Vec3, is_whole: bool = False) -> Outputs:
    """Of a material, a texture for a diffuse one, or a function that returns either."""
    value = evaluate(texture, p)
    if isinstance(value, Material):
        if is_whole:
            check_whole(value)
        return value.outputs(moved(p, p))
    return Outputs(Parameters(channels(value, p)))


class Evaluated(Material):
    """For a texture to return: outputs that were found for its point."""

    def __init__(self, found: Outputs) -> None:
        self.found = found

    def outputs(self, p: SurfaceInteraction) -> Outputs:
        return self.found


class Replaced(Material):
    def __init__(self, base: Material, inputs: Mapping[str, Texture]) -> None:
        self.base = base
        self.names = tuple(checks.choice("A material's input", name, INPUTS) for name in inputs)
        check_bump(inputs.get("bump"))
        self.values = tuple(map(as_texture, self.names, inputs.values()))

    def outputs(self, p: SurfaceInteraction) -> Outputs:
        found = self.base.outputs(p)
        if {"roughness", "transmission"} & {*self.names} and found.parameters.is_matte:
            found = found.with_input("specular", (1.0,))
        for name, value in zip(self.names, self.values, strict=True):
            found = found.with_input(name, None if value is None else read(value, p))
        return found


class Mix(Material):
    """`first` where the mask is 0 and `second` where it is 1. Between, each parameter blends."""

    def __init__(
        self, first: Material | Texture, second: Material | Texture, mask: Texture
    ) -> None:
        self.first, self.second = (
            layer if isinstance(layer, Material) else as_texture(f"mix's {name}", layer)
            for name, layer in (("first", first), ("second", second))
        )
        self.mask = as_texture("mix's mask", mask)

    def _by(self, mask: Field) -> Interpolation:
        t = np.clip(mask, 0.0, 1.0)
        return lambda a, b: mix(a, b, t)

    def _layers(self, first: Outputs, second: Outputs) -> tuple[Outputs, Outputs]:
        return first.over(second), second.over(first)

    def outputs(self, p: SurfaceInteraction) -> Outputs:
        blend = self._by(grey(read(self.mask, p)))
        layers = first, second = self._layers(outputs_at(self.first, p), outputs_at(self.second, p))
        bumpy = any(layer.bump is not None for layer in layers)
        return Outputs(
            first.parameters.mixed(second.parameters, blend),
            blend(first.height, second.height) if bumpy else None,
            all(layer.lamp for layer in layers)
            or any(layer.lamp and layer.parameters.emission for layer in layers),
            first.covers or second.covers,
        )


class Choice(Mix):
    """`second` where the mask holds. The other's values, even a NaN, do not reach a point."""

    def _by(self, mask: Field) -> Interpolation:
        return lambda a, b: select(mask != 0, b, a)

    def _layers(self, first: Outputs, second: Outputs) -> tuple[Outputs, Outputs]:
        return first, second
