"""What a file has to bake. Each answer comes from the graphs of its material and its extra maps."""

from __future__ import annotations

import math
from collections.abc import Container, Sequence
from copy import copy
from functools import cached_property

import numpy as np

from ...images.maps import KINDS, LOBES
from ...library.loading import own_material
from ...library.slices import Samples, as_samples
from ...library.texture_file import TextureFile, Values
from ...maths.vec import Vec3
from ...shading.definition import Definition
from ...shading.graph import MaterialGraph, Pick
from ...shading.interaction import scattered
from ...shading.outputs import Outputs
from ...shading.underneath import Wearer
from ...shading.unlit import maps_at
from ...shading.untraced import graph_of

_COLORED = "normal", "emission", "orm", "specular_color", "sheen", "anisotropy"
_SAMPLED = "color", "height", "roughness", "emission", "metallic"
_YIELDING = "_input"  # ends the name of one of LOBES, where the file's MAPS has taken that
# For a map that only describes a lobe, that lobe's.
_LOBE_OF = {"clearcoat_roughness": "clearcoat", "sheen_roughness": "sheen"}


class Inventory:
    def __init__(
        self,
        file: TextureFile,
        values: Values,
        compiled: bool = True,
        wearer: Wearer | None = None,
        like: MaterialGraph | None = None,
    ) -> None:
        self.file, self.values, self._compiled, self._wearer = file, values, compiled, wearer
        self.material = file.graph(values, None, compiled, wearer, like)
        self._extras: dict[str, MaterialGraph] = {}
        self._periodic: dict[int, Inventory] = {}
        self.audited: set[str | None] = set()  # the extras that were, and None for the material
        self.unchanged: frozenset[str] = frozenset()  # the maps that are a model's own, as it was

    def extra(self, name: str) -> MaterialGraph:
        if name not in self._extras:
            self._extras[name] = self.file.graph(self.values, name, self._compiled, self._wearer)
        return self._extras[name]

    def with_period(self, period: int) -> Inventory:
        if period not in self._periodic:
            values = {**self.values, "period": period}
            self._periodic[period] = Inventory(
                self.file, values, self._compiled, like=self.material
            )
        return self._periodic[period]

    def on(self, parts: str) -> Inventory:
        """What there is to bake on some parts of its model."""
        if not self._wearer or not (self.form.covers or self.form.named):
            return self
        there, key = copy(self), self._wearer.key
        there.material = self.material.on(key, parts)
        vars(there).pop("_varying", None)
        del there.form
        if self.form.covers and self._compiled:
            own = self._own.on(key, parts)
            there.unchanged = frozenset(
                kind for kind, pick in _PICKS.items() if there.material.agrees(own, pick)
            )
        return there

    @cached_property
    def _own(self) -> MaterialGraph:
        return graph_of(Definition.of(own_material, [self._wearer] if self._wearer else []))

    @cached_property
    def form(self) -> Outputs:
        with self.file.explained("texture"):
            return self.material.form

    @property
    def has_height(self) -> bool:
        return self.form.bump is not None

    @property
    def main(self) -> str:
        """The colour, or the emission of what glows and has only one colour, as lava does."""
        return "emission" if self.has("emission") and self.constant("color") else "color"

    def constant(self, name: str) -> tuple[float, ...] | None:
        """One of the material's `Parameters`, if it is the same everywhere."""
        with self.file.explained():
            return self.material.constant(lambda outputs: getattr(outputs.parameters, name))

    def is_zero(self, name: str) -> bool:
        """Whether one of the material's `Parameters` is zero everywhere."""
        return (numbers := self.constant(name)) is not None and not any(numbers)

    def level(self, kind: str) -> tuple[float, ...] | None:
        """A map's channels, if they are the same everywhere."""
        with self.file.explained():
            return self.material.constant(lambda outputs: outputs.map(kind))

    def name_of(self, kind: str) -> str:
        """One of the material's maps goes by its kind, unless the file's MAPS has that name."""
        return kind + _YIELDING if kind in self.file.extras else kind

    def kind_of(self, name: str) -> str | None:
        """None for one of the file's MAPS."""
        return None if name in self.file.extras else name.removesuffix(_YIELDING)

    @property
    def has_tilt(self) -> bool:
        return not self.is_zero("tilt")

    @property
    def has_occlusion(self) -> bool:
        """Whether the material has its own, which takes the place of what a model's shape gives."""
        return self.form.covers or self.constant("occlusion") != (1,)

    def has(self, name: str) -> bool:
        """Whether the map may say anything. One of LOBES does so only if it varies."""
        kind = self.kind_of(name)
        if kind == "opacity":
            return self.form.parameters.cuts_out and not (self.form.covers and self._is_opaque)
        if kind in ("emission", "metallic"):
            return not self.is_zero(kind)
        if kind in LOBES:
            if kind in ("anisotropy", *_LOBE_OF) and self.is_zero(_LOBE_OF.get(kind, kind)):
                return False
            # New UVs turn the tangents, and so a direction that is the same all over the old ones.
            return self.level(kind) is None or (kind == "anisotropy" and bool(self._wearer))
        return True

    @property
    def _is_opaque(self) -> bool:
        return self.level("opacity") == (1,)

    @property
    def names(self) -> list[str]:
        """Of all the maps that can be asked for."""
        return [*KINDS, *map(self.name_of, LOBES), *self.file.extras]

    def chosen(self, names: Sequence[str]) -> list[str]:
        """With `all` spelled out. No names mean the main map."""
        every = [k for k in self.names if "all" in names and self.has(k)]
        kinds = (kind for name in names for kind in (every if name == "all" else [name]))
        return list(dict.fromkeys(kinds)) or [self.main]

    def depth(self, name: str) -> int:
        """The map's channels."""
        if (kind := self.kind_of(name)) is None:
            with self.file.explained():
                return len(self.extra(name).form.parameters.color)
        if kind == "color":
            return 4 if self.has("opacity") else 3
        return 3 if kind in _COLORED else 1

    @cached_property
    def _varying(self) -> list[str]:
        lobes = [kind for kind in LOBES if self.has(self.name_of(kind))]
        return [*_SAMPLED, *lobes, *(x for x in ("tilt", "occlusion") if self.level(x) is None)]

    def maps_at(self, p: Vec3, skipped: Container[str] = ()) -> list[Samples]:
        """Every map, whichever are baked, so that all maps of a texture are treated alike."""
        kinds = [kind for kind in self._varying if kind not in skipped]
        with self.file.explained():
            color, *maps = maps_at(self.material, ["color", *kinds], p)
            maps += [maps_at(self.extra(name), ["color"], p)[0] for name in self.file.extras]
        opacity = as_samples(color[3:] or (1.0,), p)  # what is clear shows no seam
        arrays = [as_samples(map, p) * opacity for map in maps]
        return [opacity, *arrays] if color[3:] or not arrays else arrays

    def check_levels(self) -> None:
        """Refuses to write a terrain tile with no levels, unless 0 and 1 suit all tiles."""
        with self.file.explained():
            (heights,) = maps_at(self.material, ["height"], scattered(1024))
        finite = np.nan_to_num(heights[0], posinf=0, neginf=0)
        low, high = float(np.min(finite)), float(np.max(finite))
        if self.has_height or low < 0 or high > 1:
            raise ValueError(need_levels(low, high))


def _pick(kind: str) -> Pick:
    if kind == "height":
        return lambda outputs: outputs.height
    return lambda outputs: outputs.input(kind) if kind == "color" else outputs.map(kind)


_PICKS = {x: _pick(x) for x in (*_SAMPLED, *LOBES, "opacity", "tilt", "occlusion", "thin")}


def need_levels(low: float, high: float) -> str:
    """For heights that were seen to run from `low` to `high`. Other tiles may go further."""
    room = (high - low) / 2 or 1.0
    digits = 1 - math.floor(math.log10(room))
    black, white = round(low - room, digits), round(high + room, digits)
    return (
        "Tiles with shared edges meet only if black and white are the same heights in all. Give "
        f"them all the same --levels (levels= in Python), such as {black:.10g},{white:.10g}, or "
        "write the height as EXR or .npy."
    )
