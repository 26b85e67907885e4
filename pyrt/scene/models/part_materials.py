"""One texture that holds what each of a model's parts wears."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial

import numpy as np

from ...ir.buffer import Buffer
from ...maths.vec import Field
from ...shading.interaction import SurfaceInteraction, among, on_mesh
from ...shading.kinds import by_kind
from ...shading.material import Material, outputs_at
from ...shading.materials import Emissive, StandardMaterial, is_given
from ...shading.outputs import Outputs
from ...shading.parameters import Parameters
from ...shading.texture import Texture
from ...tracing.control import lookup
from ...tracing.rows import Rows
from ...tracing.switch import switch


def may_shine(material: Material | Texture) -> bool:
    """A function may return any material, so only running it tells."""
    if isinstance(material, StandardMaterial):
        return isinstance(material, Emissive) or is_given(material.emission)
    return callable(material) or isinstance(material, Material)


def digits(chosen: Iterable[object]) -> str:
    """Some of a model's parts, as `among` takes them."""
    return "".join("1" if each else "0" for each in chosen)


def by_part(materials: Sequence[Material | Texture], model: str) -> Material | Texture:
    """One texture, from a material for each part of the model that has this key."""
    return materials[0] if len(set(map(id, materials))) == 1 else ByPart(materials, model)


class ByPart(Material):
    """Materials that differ only in their numbers share code."""

    def __init__(self, materials: Sequence[Material | Texture], model: str) -> None:
        kinds, table = by_kind(materials)
        self.kinds = tuple(Rows("part materials", own, len(own) == 1) for own in kinds)
        self.parts = tuple(digits(kind == k for kind, _ in table) for k in range(len(kinds)))
        self.rows, self.model = Buffer("parts", np.array(table)[:, 1]), model

    def outputs(self, p: SurfaceInteraction) -> Outputs:
        (row,) = lookup(self.rows, on_mesh(p).part)
        found = [outputs_at(rows[row], p) for rows in self.kinds]
        widths = [max(len(each.parameters[k]) for each in found) for k in (0, 1)]

        def padded(each: Outputs) -> tuple[Parameters, Field]:
            return each.parameters.widened(*widths), each.height

        masks = (among(p, self.model, parts) for parts in self.parts)
        parameters, height = switch(zip(masks, (partial(padded, x) for x in found), strict=True))
        return Outputs(parameters, height if any(x.bump is not None for x in found) else None)
