"""The materials that users make. Every input can be a texture."""

# These hold their inputs as they were given, which may be any kind of texture.
# mypy: disable-error-code="assignment"

from __future__ import annotations

import dataclasses
from dataclasses import KW_ONLY, dataclass, field
from typing import ClassVar

from ..maths.vec import Vec3
from ..tracing.tree import leaves
from .interaction import SurfaceInteraction
from .material import INPUTS, Material, as_texture, check_bump
from .outputs import Outputs
from .parameters import Parameters, alpha, grey, rgb
from .texture import Texture, read


def is_given(value: Texture) -> bool:
    """An input that is left out holds Python's ints, which shape the code: its lobe is absent."""
    return any(type(leaf) is not int for leaf in leaves(value))


def _is_just(value: Texture, usual: Texture) -> bool:
    return not is_given(value) and leaves(value) == leaves(usual)


@dataclass(frozen=True, eq=False)
class StandardMaterial(Material):
    """Every material takes `bump`, `emission` and `lamp` by name.

    `bump` is a height in scene units, whose slope tilts the normal. Inside a texture, give it as a
    value that was computed from the texture's point: it then goes wherever the texture is moved. A
    function is called with the scene's own point.

    `emission` is the light that the surface gives off. With `lamp=False` no ray is aimed at that
    light, which suits a faint glow beside a real lamp.
    """

    plain: ClassVar = Parameters(())  # what it is before its inputs

    color: Texture = 0.8
    bump: Texture = field(default=0, kw_only=True)
    emission: Texture = field(default=0, kw_only=True)
    lamp: bool = field(default=True, kw_only=True)

    def __post_init__(self) -> None:
        check_bump(self.bump)
        if not isinstance(self.lamp, bool):
            raise ValueError(f"lamp must be True or False, not {self.lamp!r}.")
        own = vars(self)
        for name, value in own.items():
            usual = Vec3(0, 0, 1) if name == "normal" else getattr(type(self), name)
            if not is_given(usual) and (value is None or _is_just(value, usual)):
                own[name] = usual
            elif name != "lamp":
                own[name] = as_texture(name, value)

    def replace(self, **inputs: Texture) -> Material:
        own = {name: inputs.pop(name) for name in list(inputs) if name in vars(self)}
        changed = dataclasses.replace(self, **own)  # type: ignore[arg-type]
        return Material.replace(changed, **inputs) if inputs else changed

    def outputs(self, p: SurfaceInteraction) -> Outputs:
        found = Outputs(self.plain._replace(color=read(self.color, p)), None, self.lamp)
        for name, value in vars(self).items():
            if name in INPUTS and name != "color" and is_given(value):
                given = read(value, p)
                if name == "opacity":
                    given = (alpha(found.parameters.color) * grey(given),)
                found = found.with_input(name, given)
        return found


class Diffuse(StandardMaterial):
    """A matte (Lambertian) surface. A texture that returns only a colour gets this material."""


@dataclass(frozen=True, eq=False)
class Metal(StandardMaterial):
    """A metal. `color` is what it reflects head on.

    `roughness` runs from 0, a mirror, to 1.
    """

    plain: ClassVar = Parameters((), metallic=1.0, specular=1.0)

    roughness: Texture = 0.2


@dataclass(frozen=True, eq=False)
class Glass(StandardMaterial):
    """Glass. `color` tints light as it enters, and `roughness`, from 0 to 1, frosts it.

    `ior`, from 0.05 to 20, is the index of refraction, relative to what lies outside.
    """

    plain: ClassVar = Parameters((), roughness=0.0, transmission=1.0, specular=1.0)

    color: Texture = 1.0
    ior: Texture = 1.5
    roughness: Texture = 0


@dataclass(frozen=True, eq=False)
class Coated(StandardMaterial):
    """A clear, polished coat over a diffuse colour: varnish, glaze, polished stone.

    `roughness`, from 0 to 1, blurs the coat's reflections, and a higher `ior` strengthens them.
    """

    plain: ClassVar = Parameters((), specular=1.0)

    roughness: Texture = 0.05
    ior: Texture = 1.5


@dataclass(frozen=True, eq=False)
class PBR(Coated):
    """The material of glTF and of game engines. Its inputs mean what glTF says.

    `roughness` runs from 0, polished, to 1. `metallic` runs from 0, which is like `Coated`, to 1,
    which is like `Metal`. `opacity` multiplies the colour's alpha. `normal` is a vector in tangent
    space, and `occlusion` dims all light but the sun's.

    What is not metal reflects by its `ior`, times `specular`, and head on also times
    `specular_color`. `transmission` makes it glass. `clearcoat` is a layer of varnish over all the
    rest, and `sheen` the colour of a cloth's fuzz. `anisotropy` draws highlights out along the
    tangent, which `anisotropy_rotation` turns anticlockwise, in radians.
    """

    roughness: Texture = 0.5
    _: KW_ONLY
    ior: Texture = 1.5
    metallic: Texture = 0
    opacity: Texture = 1
    normal: Texture = (0, 0, 1)
    occlusion: Texture = 1
    specular: Texture = 1
    specular_color: Texture = 1
    transmission: Texture = 0
    clearcoat: Texture = 0
    clearcoat_roughness: Texture = 0
    sheen: Texture = 0
    sheen_roughness: Texture = 0.5
    anisotropy: Texture = 0
    anisotropy_rotation: Texture = 0


@dataclass(frozen=True, eq=False)
class Emissive(StandardMaterial):
    """A lamp, which gives off `color` × `strength` and reflects nothing."""

    color: Texture = 1.0
    strength: Texture = 1.0

    def outputs(self, p: SurfaceInteraction) -> Outputs:
        found = super().outputs(p)
        color, emission = found.parameters[:2]
        radiance = rgb(color) * grey(read(self.strength, p)) + rgb(emission)
        return found._replace(parameters=Parameters((0.0, 0.0, 0.0, *color[3:]), tuple(radiance)))
