"""Which of a model's parts share a set of maps, and whether on their own UVs or on new ones."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import compress, count
from typing import Literal

import numpy as np

from ...errors.notices import warn
from ...images.texels import Texels
from ...library.joins import MapsAt
from ...library.mesh_stages import FittedModel
from ...library.slices import Samples
from ...maths.vec import Vec3
from ...scene.models import atlas as atlases
from ...scene.models.asset import gltf_materials
from ...scene.models.asset.gltf_materials import SLOTS
from ...scene.models.atlas import Atlas
from ...scene.models.model import Model
from ...scene.models.part_materials import digits
from ...tracing.tree import leaves
from .baker import Layout
from .inventory import Inventory
from .material_files import kept_slots
from .model_canvas import ModelCanvas, own_occlusion
from .options import USUAL_SIDE
from .uv_check import UvCheck

MOST_SETS = 12
_PALETTE = 256  # a map with a shorter side than this is too small to paint on
_LARGEST = 4096
_VISIBLE_SHADE = 0.1  # a difference in occlusion
_REST = "other"  # the set of the parts that had no maps

# Whether the occlusion map was asked for by its name, comes along in a set, or neither.
Occlusion = Literal["named", "included", ""]


def groups(
    fitted: FittedModel, unwrap: bool | None, several: bool, covers: bool
) -> dict[str, list[int]]:
    """The parts that are baked, by the names of their sets. A lone set's is empty.

    Only a bake of `several` maps gets more than one. One that `covers` the model's own materials
    gets as many as it takes to keep their detail.
    """
    model, chosen = fitted.mesh.model, fitted.chosen
    leaders = set(compress(model.leaders(chosen), chosen))
    parts = sorted(k for k in leaders if model.areas[model.parts[k].faces].any())
    if not parts:
        raise ValueError("Those parts have no area: all their triangles are lines or points.")
    found = _by_material(model, parts) if several and (covers or not unwrap) else {}
    most = MOST_SETS if unwrap is None and not covers else len(found)
    return found if 1 < len(found) <= most else {"": parts}


def layouts(
    fitted: FittedModel,
    whole: Inventory,
    size: tuple[int, int] | None,
    unwrap: bool | None,
    several: bool,
    occlusion: Occlusion,
    keeping: Callable[[Inventory, Sequence[Mapping[str, object]]], frozenset[str]],
    most_texels: int | None,
) -> dict[str, Layout]:
    """For each of the `groups`. With `unwrap` None, UVs are kept where they serve.

    With no `size`, each set's follows the maps that it had. `keeping` gives the maps that need no
    baking while the UVs stay.
    """
    model, chosen = fitted.mesh.model, fitted.chosen
    worn = (model.parts[k] for k in set(compress(model.leaders(chosen), chosen)))
    if unseen := sorted({part.name for part in worn if not model.areas[part.faces].any()}):
        warn(f"With no area at rest, {', '.join(unseen[:5])} cannot be baked, and stays as it is.")
    planned, notes = {}, []
    for name, parts in groups(fitted, unwrap, several, whole.form.covers).items():
        atlas, shaded = Atlas(model, parts), True
        inventory = whole.on(digits(k in parts for k in range(len(model.parts))))
        kept = keeping(inventory, [model.parts[k].material for k in parts])
        wanted = "" if inventory.has_occlusion else occlusion
        whose = f"In the set “{name}”, the UVs" if name else "The model's UVs"
        bare = [model.parts[k].name for k in parts if not atlases.is_mapped(model, k)]
        if unwrap is False and (bare or not atlas.area):
            raise ValueError(
                f"{bare[0] if bare else 'The model'} has no UVs to keep. Let pyrt unwrap it, or "
                "choose only parts that have some."
            )
        check = UvCheck(fitted, atlas)
        if unwrap or bare:
            fault = ""
        elif fault := _fault(check, partial(inventory.maps_at, skipped=kept), wanted == "named"):
            asked = "They are kept, as asked, so the maps are wrong there."
            notes.append(
                f"{whose} {fault}. {asked if unwrap is False else 'pyrt has made new ones.'}"
            )
        if unwrap or bare or (fault and unwrap is None):
            atlas = Atlas(model, parts, fresh=True)
        elif wanted == "included" and check.overlaps(_shade, _VISIBLE_SHADE):
            shaded = False
            notes.append(
                f"{whose} overlap, so the occlusion map leaves out the shadows of the model "
                "itself. On new UVs it would have them."
            )
        if atlas.fresh and (unwrap or kept_slots(kept) != SLOTS.keys()):
            kept = frozenset()  # or else the parts stay as they are, and the new UVs go unused
        planned[name] = inventory, atlas, shaded, kept
    atlases.unwrap([atlas for _, atlas, _, _ in planned.values()])
    for note in notes:
        warn(note)
    sizes = {name: size or _own_size(atlas) for name, (_, atlas, _, _) in planned.items()}
    if most_texels and not size:
        sizes = _within(most_texels, sizes)
    return {
        name: Layout(inventory, ModelCanvas(fitted, atlas, sizes[name], shaded), kept)
        for name, (inventory, atlas, shaded, kept) in planned.items()
    }


def _own_size(atlas: Atlas) -> tuple[int, int]:
    """That of the parts' largest map. New UVs fill a square, and may need more for its detail."""
    materials = tuple(map(atlas.model.material, atlas.parts))
    sizes = [leaf.size for leaf in leaves(materials) if isinstance(leaf, Texels)]
    width, height = max(sizes, key=math.prod, default=(0, 0))
    if min(width, height) < _PALETTE or atlas.model.uv is None:
        return USUAL_SIDE, USUAL_SIDE
    if atlas.fresh:
        needed = math.sqrt(width * height * Atlas(atlas.model, atlas.parts).area / atlas.area)
        grown = min(2 ** round(math.log2(max(needed, USUAL_SIDE))), _LARGEST // 2)
        width = height = max(width, height, grown)
    return min(width, _LARGEST), min(height, _LARGEST)


def _within(most_texels: int, own: Mapping[str, tuple[int, int]]) -> dict[str, tuple[int, int]]:
    """The sets' sizes, with the largest halved until they fit together."""
    sizes = dict(own)
    while sum(map(math.prod, sizes.values())) > max(most_texels, len(sizes)):
        name = max(sizes, key=lambda name: math.prod(sizes[name]))
        sizes[name] = max(sizes[name][0] // 2, 1), max(sizes[name][1] // 2, 1)
    if halved := [name for name in sizes if sizes[name] != own[name]]:
        (wide, tall), (width, height) = own[halved[0]], sizes[halved[0]]
        warn(
            f"To fit in this device's memory, some new maps are {width}×{height}, where the "
            f"model's detail asks for {wide}×{tall}. Give a size to have that all the same."
        )
    return sizes


def _by_material(model: Model, parts: Sequence[int]) -> dict[str, list[int]]:
    """One for each material that has maps, and one for the rest, under names that suit files."""
    by_material: dict[int | None, list[int]] = {}
    for k in parts:
        said = model.parts[k].material
        mapped = any(gltf_materials.textures(said))
        by_material.setdefault(id(said) if mapped else None, []).append(k)
    named: dict[str, list[int]] = {}
    for key, group in by_material.items():
        alone = len({id(model.parts[k].material) for k in group}) == 1
        called = str(model.parts[group[0]].material.get("name", "")) if alone else ""
        stem = re.sub(r"[^\w-]+", "_", called)[:48].strip("_") or ("material" if key else _REST)
        taken = {name.casefold() for name in named}
        names = (f"{stem}_{n}" if n > 1 else stem for n in count(1))
        named[next(name for name in names if name.casefold() not in taken)] = group
    return named


def _fault(check: UvCheck, maps_at: MapsAt, shade: bool) -> str:
    """What is wrong with the file's UVs for this texture, if anything is."""
    if check.atlas.area < 1e-9:
        return "cover almost none of a map"
    if check.overlaps(maps_at) or (shade and check.overlaps(_shade, _VISIBLE_SHADE)):
        share = check.atlas.hidden_share
        percent = f"{share:.1%}" if share < 0.1 else f"{share:.0%}"
        return f"overlap, and {percent} of the surface has no texels of its own"
    return "give much of the surface almost no texels" if check.starves(maps_at) else ""


def _shade(p: Vec3) -> list[Samples]:
    return [np.array([own_occlusion(p)])]
