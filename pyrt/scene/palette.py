"""Which primitive has which material, arranged so that each kind is compiled once."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ..maths.vec import Field
from ..shading.graph import MaterialGraph
from ..shading.kinds import by_kind, kind_of
from ..shading.material import Material
from ..shading.materials import Emissive, StandardMaterial
from ..shading.texture import Texture
from ..shading.underneath import Wearer
from ..tracing.rows import Rows
from ..tracing.tree import Record, leaves, map_leaves
from .geometry import ScenePrimitive
from .shapes.shape import bisected


class Assignment(NamedTuple):
    """Of one primitive."""

    kind: Field
    row: Field  # among the kind's materials
    odds: Field  # of being picked among the kind's primitives, should they be lamps


class MaterialKind(Record):
    """Materials that differ only in their numbers, and the primitives that have them."""

    def __init__(
        self,
        materials: Rows[Material | Texture],
        groups: Sequence[int],
        lamps: Rows[tuple[Field, Field]],
        lone: bool,
        wearers: Sequence[Wearer],
    ) -> None:
        self.materials, self.groups = materials, tuple(groups)
        self.lone = lone  # whether there is only one material, which has a function in it
        self.wearers = tuple(wearers)  # the models that a function in them may ask about
        self.lamps = lamps  # (the sum of the odds so far, a primitive's index)

    def pick(self, u: Field) -> Field:
        """A primitive's index, in proportion to its odds."""
        if isinstance(self.lamps.count, int) and self.lamps.count == 1:
            return np.int32(self.lamps[0][1])
        return self.lamps[bisected(u, self.lamps.count, lambda k: self.lamps[k][0])][1]


class Palette(Record):
    def __init__(self, primitives: Sequence[ScenePrimitive], unrolled: bool) -> None:
        materials, numbers = by_kind([each.material for each in primitives])
        owners: list[list[int]] = [[] for _ in materials]
        for index, (kind, _) in enumerate(numbers):
            owners[kind].append(index)

        # Python's int folds while tracing.
        whole: Callable[[int], Field] = int if unrolled else np.int32
        kinds, assignments = [], {}
        for alike, indices in zip(materials, owners, strict=True):
            own = [primitives[index] for index in indices]
            powers = [each.primitive.area() * _power(each.material) for each in own]
            total = sum(powers)
            odds = [power / total if total else 1 / len(own) for power in powers]
            for index, chance in zip(indices, odds, strict=True):
                kind, row = numbers[index]
                assignments[index] = Assignment(whole(kind), whole(row), chance)
            lamps = list(zip(accumulate(odds), map(whole, indices), strict=True))
            table = Rows("materials", alike, unrolled or isinstance(kind_of(alike[0]), int))
            textured = any(map(callable, leaves(alike[0])))
            lone = textured and len(alike) == 1
            groups = sorted({each.group for each in own})
            models = dict.fromkeys(each.primitive.wearer() for each in own)
            wearers = filter(None, models) if textured and not _has_graph(alike[0]) else ()
            aimed: Rows[tuple[Field, Field]] = Rows("lamps", lamps, unrolled)
            kinds.append(MaterialKind(table, groups, aimed, lone, list(wearers)))
        self.kinds = tuple(kinds)
        self.assignments = Rows("paint", [assignments[k] for k in range(len(primitives))], unrolled)


def _has_graph(material: Material | Texture) -> bool:
    """A graph was traced for its model already."""
    return any(leaves(map_leaves(lambda x: isinstance(x, MaterialGraph), material, MaterialGraph)))


def _power(material: Material | Texture) -> float:
    """About how brightly a material shines, if it does. A texture counts as 1."""

    def level(value: Texture) -> float:
        parts = leaves(value)
        return max(0.0, *parts[:3]) if all(isinstance(part, int | float) for part in parts) else 1.0

    if not isinstance(material, StandardMaterial):
        return 1.0
    own = level(material.color) * level(material.strength) if isinstance(material, Emissive) else 0
    return own + level(material.emission)
