"""A material with no light on it, as maps, shaders and the flat view show it."""

from __future__ import annotations

from collections.abc import Sequence

from ..maths.vec import Vec3
from .interaction import DAY, NIGHT, Given, SurfaceInteraction, surface_of
from .material import Material
from .parameters import Channels, alpha, rgb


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
