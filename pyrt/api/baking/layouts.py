"""Which of a model's parts share a set of maps, and whether on their own UVs or on new ones."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from itertools import compress, count, product
from typing import Literal

import numpy as np

from ...errors.notices import warn
from ...library.joins import MapsAt
from ...library.mesh_stages import FittedModel
from ...library.slices import Samples
from ...maths.vec import Vec3
from ...scene.models import atlas as atlases
from ...scene.models.asset import gltf_materials
from ...scene.models.asset.document import Json
from ...scene.models.asset.gltf_materials import SLOTS
from ...scene.models.atlas import Atlas
from ...scene.models.model import Model
from ...scene.models.own import how_to_convert, is_unreadable, map_sizes
from ...scene.models.part_materials import digits
from .baker import Layout
from .inventory import Inventory
from .material_files import kept_on_new_uvs, kept_slots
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
    found = _by_material(model, parts, covers) if several and (covers or not unwrap) else {}
    most = MOST_SETS if unwrap is None and not covers else len(found)
    return found if 1 < len(found) <= most else {"": parts}


def layouts(
    fitted: FittedModel,
    whole: Inventory,
    size: tuple[int, int] | None,
    unwrap: bool | None,
    several: bool,
    occlusion: Occlusion,
    keeping: Callable[[Inventory, Sequence[Json]], frozenset[str]],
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
        materials = [model.parts[k].material for k in parts]
        kept = keeping(inventory, materials)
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
        # If all is kept, the parts stay as they are, and the new UVs go unused.
        if atlas.fresh and (unwrap or kept_slots(kept) != SLOTS.keys()):
            kept = kept_on_new_uvs(kept, materials)
        if whole.form.covers:
            _check_readable(materials, kept)
        planned[name] = inventory, atlas, shaded, kept
    atlases.unwrap([atlas for _, atlas, _, _ in planned.values()])
    for note in notes:
        warn(note)
    sizes = {name: size or _own_size(atlas, kept) for name, (_, atlas, _, kept) in planned.items()}
    if most_texels and not size:
        sizes = _within(most_texels, sizes)
    return {
        name: Layout(inventory, ModelCanvas(fitted, atlas, sizes[name], shaded), kept)
        for name, (inventory, atlas, shaded, kept) in planned.items()
    }


def _check_readable(materials: Sequence[Json], kept: frozenset[str]) -> None:
    """A map that is baked again from an image that pyrt cannot read would lose that image."""
    for said, slot in product(materials, sorted(SLOTS.keys() - kept_slots(kept))):
        if lost := next(filter(is_unreadable, gltf_materials.in_slot(said, slot)), None):
            raise ValueError(
                f"{said.get('name') or 'A material'}'s {slot} image is in a format that pyrt "
                f"cannot read, so painting over it would lose it. {how_to_convert(lost)}"
            )


def _own_size(atlas: Atlas, kept: frozenset[str]) -> tuple[int, int]:
    """That of the parts' largest map, or more if the maps that are baked again need it.

    They do if a transform repeats them, or if new UVs give them less of the square.
    """
    maps = [size for part in atlas.parts for size in map_sizes(atlas.model.material(part))]
    width, height = max((each.texels for each in maps), key=math.prod, default=(0, 0))
    if atlas.model.uv is None:
        return USUAL_SIDE, USUAL_SIDE
    if min(width, height) < _PALETTE:
        width = height = USUAL_SIDE
    baked = (each.density for each in maps if each.input not in kept)
    across, upward = max(baked, key=math.prod, default=(0.0, 0.0))
    if atlas.fresh:
        room = atlas.area / max(Atlas(atlas.model, atlas.parts).area, 1e-12)
        across = upward = math.sqrt(across * upward / room)
        width = height = max(width, height, USUAL_SIDE)
    width, height = _grown(width, across), _grown(height, upward)
    if across * upward > 4 * width * height:
        warn(
            f"Some of the model's maps repeat, and lose detail in a new map of {width}×{height}. "
            f"They would need about {across:.0f}×{upward:.0f}. Give a larger size to keep more."
        )
    return width, height


def _grown(side: int, needed: float) -> int:
    power = 2 ** round(math.log2(needed)) if needed > 1.01 * side else side
    return int(min(max(side, min(power, _LARGEST // 2)), _LARGEST))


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


def _by_material(model: Model, parts: Sequence[int], covers: bool) -> dict[str, list[int]]:
    """One for each material that has maps, and one for the rest, under names that suit files.

    Under a texture that `covers` them, the rest share only if they are of a kind. A window would
    otherwise make the walls in its set see-through too.
    """
    by_material: dict[int | tuple[str, ...], list[int]] = {}
    for k in parts:
        said = model.parts[k].material
        mapped = any(gltf_materials.textures(said))
        kind = said.get("alphaMode", "OPAQUE"), *sorted(said.get("extensions", ()))
        by_material.setdefault(id(said) if mapped else kind if covers else (), []).append(k)
    named: dict[str, list[int]] = {}
    for key, group in by_material.items():
        alone = len({id(model.parts[k].material) for k in group}) == 1
        called = str(model.parts[group[0]].material.get("name", "")) if alone else ""
        nameless = "material" if isinstance(key, int) else _REST
        stem = re.sub(r"[^\w-]+", "_", called)[:48].strip("_") or nameless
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
