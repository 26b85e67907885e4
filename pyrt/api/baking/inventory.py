"""What a file has to bake. Each answer comes from the graphs of its material and its extra maps."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from ...images.maps import KINDS
from ...library.slices import Samples, as_samples
from ...library.texture_file import TextureFile, Values
from ...maths.vec import Vec3
from ...shading.graph import MaterialGraph
from ...shading.interaction import scattered
from ...shading.outputs import Outputs
from ...shading.unlit import maps_at

_DEPTHS = {"normal": 3, "emission": 3, "orm": 3}
_SAMPLED = "color", "height", "roughness", "emission", "metallic"


class Inventory:
    def __init__(
        self,
        file: TextureFile,
        values: Values,
        compiled: bool = True,
        like: MaterialGraph | None = None,
    ) -> None:
        self.file, self.values, self._compiled = file, values, compiled
        self.material = file.graph(values, compiled=compiled, like=like)
        self._extras: dict[str, MaterialGraph] = {}
        self._periodic: dict[int, Inventory] = {}
        self.audited: set[str | None] = set()  # the extras that were, and None for the material

    def extra(self, name: str) -> MaterialGraph:
        if name not in self._extras:
            self._extras[name] = self.file.graph(self.values, name, self._compiled)
        return self._extras[name]

    def with_period(self, period: int) -> Inventory:
        if period not in self._periodic:
            values = {**self.values, "period": period}
            self._periodic[period] = Inventory(self.file, values, self._compiled, self.material)
        return self._periodic[period]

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

    def has(self, kind: str) -> bool:
        """Whether the map may say anything."""
        if kind == "opacity":
            return self.form.parameters.cuts_out
        if kind in ("emission", "metallic") and kind not in self.file.extras:
            return not self.is_zero(kind)
        return True

    def chosen(self, names: Sequence[str]) -> list[str]:
        """With `all` spelled out. No names mean the main map."""
        every = [k for k in (*KINDS, *self.file.extras) if "all" in names and self.has(k)]
        kinds = (kind for name in names for kind in (every if name == "all" else [name]))
        return list(dict.fromkeys(kinds)) or [self.main]

    def depth(self, kind: str) -> int:
        """The map's channels."""
        if kind in self.file.extras:
            with self.file.explained():
                return len(self.extra(kind).form.parameters.color)
        return max(3, len(self.form.parameters.color)) if kind == "color" else _DEPTHS.get(kind, 1)

    def maps_at(self, p: Vec3) -> list[Samples]:
        """Every map, whichever are baked, so that all maps of a texture are treated alike."""
        with self.file.explained():
            maps = maps_at(self.material, _SAMPLED, p)
            maps += [maps_at(self.extra(name), ["color"], p)[0] for name in self.file.extras]
        arrays = [as_samples(map, p) for map in maps]
        if len(arrays[0]) < 4:
            return arrays
        opacity = arrays[0][3:]  # what is clear shows no seam
        return [opacity, *(array * opacity for array in arrays)]

    def check_levels(self) -> None:
        """Refuses to write a terrain tile with no levels, unless 0 and 1 suit all tiles."""
        with self.file.explained():
            (heights,) = maps_at(self.material, ["height"], scattered(1024))
        finite = np.nan_to_num(heights[0], posinf=0, neginf=0)
        low, high = float(np.min(finite)), float(np.max(finite))
        if self.has_height or low < 0 or high > 1:
            raise ValueError(need_levels(low, high))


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
