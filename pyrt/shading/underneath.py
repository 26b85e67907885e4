"""The models that a texture is put on, and the materials that they had."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from operator import or_
from typing import Protocol, TypeVar

from ..maths.vec import Field, Vec3
from .interaction import Attribute, Surface, SurfaceInteraction, among
from .material import Evaluated, Material, outputs_at
from .materials import PBR

T = TypeVar("T")

GREY = PBR(0.25, 0.5)  # what lies under a texture where there is no material


class Wearer(Protocol):
    """A model, as a texture may ask about it. Some of its parts are a "0" or a "1" for each."""

    @property
    def key(self) -> str:
        """What its faces know it by."""

    @property
    def own_material(self) -> Material: ...

    @property
    def part_names(self) -> Sequence[str]:
        """None, if it came from no file."""

    def parts_named(self, name: str) -> str:
        """Those that have the name, which none need."""


class Underneath(Surface):
    """A surface that may belong to one of the `wearers`. It notes what is asked of those."""

    def __init__(self, rest: Surface, wearers: Sequence[Wearer]) -> None:
        self._rest, self.wearers = rest, wearers
        self.covered, self.named = False, dict[str, None]()

    def otherwise(self, attribute: Attribute[T], p: Vec3, *arguments: Field) -> T:
        return self._rest.measure(attribute, p, *arguments)

    def material(self, p: Vec3) -> Material:
        self.covered = True
        point = SurfaceInteraction.on(self._rest, p)
        found: Material = GREY
        for wearer in self.wearers:
            own = Evaluated(outputs_at(wearer.own_material, point))
            found = Material.where(among(point, wearer.key), own, found)
        return Evaluated(found.outputs(point))

    def part(self, p: Vec3, name: str) -> Field:
        point = SurfaceInteraction.on(self._rest, p)
        parts = {wearer.key: wearer.parts_named(name) for wearer in self.wearers}
        names = dict.fromkeys(each for wearer in self.wearers for each in wearer.part_names)
        if names and not any("1" in each for each in parts.values()):
            raise ValueError(unknown_part(name, list(names)))
        self.named[name] = None
        return reduce(or_, (among(point, *each) for each in parts.items()), False)


def unknown_part(name: str, names: Sequence[str]) -> str:
    listed = ", ".join(f'"{each}"' if "," in each else each for each in names)
    return f"A part must be one of {listed}, not {name!r}."
