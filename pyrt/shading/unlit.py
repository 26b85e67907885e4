"""A material with no light on it, as maps, shaders and the flat view show it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..maths.vec import Field, Vec3
from .interaction import DAY, NIGHT, Given, SurfaceInteraction, scattered, surface_of
from .material import Material
from .outputs import Outputs
from .parameters import MAX_IOR, Channels, alpha, rgb


def maps_at(material: Material, kinds: Sequence[str], p: Vec3) -> list[Channels]:
    """Each map's channels. The emission is that of the night, and all else that of the day."""

    def read(surface: Given, kinds: Sequence[str]) -> tuple[Channels, ...]:
        point = SurfaceInteraction.on(surface, p)
        return material.read(point, lambda outputs: tuple(map(outputs.map, kinds)))

    day, night = (Given({"sunward": time}, surface_of(p)) for time in (DAY, NIGHT))
    found = dict(zip(kinds, read(day, kinds), strict=True))
    if day.asked and "emission" in kinds:
        (found["emission"],) = read(night, ["emission"])
    return [found[kind] for kind in kinds]


def look(p: Vec3, material: Material) -> Vec3:
    """The colour under a white light, with what the surface emits, and over black."""
    color, emission = maps_at(material, ("color", "emission"), p)
    return rgb(emission) + rgb(color) * alpha(color)


class Optics(NamedTuple):
    """For the engines that take these as one number each."""

    ior: float
    specular: float  # how much of a dielectric's reflection it has
    transmission: float


def optics_of(material: Material) -> Optics:
    """The means over scattered points."""

    def pick(outputs: Outputs) -> tuple[Field, ...]:
        found = outputs.parameters
        # Of what is no metal, a coat and glass reflect, and the rest is matte.
        glossy = np.maximum(found.specular, found.transmission)
        return found.ior, glossy, found.metallic, found.transmission

    def mean(values: Field, low: float = 0.0, high: float = 1.0) -> float:
        return round(float(np.clip(np.nan_to_num(np.mean(values)), low, high)), 3)

    ior, glossy, metallic, transmission = material.read(scattered(1024), pick)
    rest = 1 - mean(metallic)
    return Optics(
        mean(ior, 1.0, MAX_IOR), mean(mean(glossy) / rest) if rest else 1.0, mean(transmission)
    )
