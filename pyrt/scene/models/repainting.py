"""Puts baked materials on a model's document, and changes nothing else that it need not."""

from __future__ import annotations

import re
from collections.abc import Sequence
from copy import deepcopy
from typing import NamedTuple

import numpy as np

from ...errors.notices import warn
from ...maths.transform import Transform
from . import converting
from .asset import gltf_materials, vertices
from .asset.building import v_down
from .asset.document import VARIANTS, Asset, Json, objects
from .asset.gltf_materials import COAT_NORMALS, LOOKS, SLOTS, UNLIT, UNLIT_SLOTS, Coat, take_over
from .asset.nodes import Hierarchy, put_under
from .asset.pruning import prune
from .atlas import Atlas
from .model import Model, Origin
from .normals import Floats, cofactors, times, unit
from .own import or_plain

_KEPT = "name", "doubleSided", "extras"  # of a material, with the extensions that are not its look
# What pyrt neither draws nor bakes stays under a texture that is painted over it, but for these.
_INSTEAD = UNLIT, f"{LOOKS}pbrSpecularGlossiness"
_SHIFTED = -1  # stands for a baked material: the same material, on UV sets that have moved up


class BakedMaterial(NamedTuple):
    """A baked material, and the faces that its maps were made for."""

    atlas: Atlas
    coat: Coat


def repainted(
    model: Model, chosen: Sequence[int], materials: Sequence[BakedMaterial], transform: Transform
) -> Asset:
    """`chosen` is as for `Model.leaders`, and `transform` moves the whole."""
    own = [part.origin for part in model.parts if part.origin]
    keeping = {part for baked in materials if baked.coat.kept for part in baked.atlas.parts}
    covered = [bool(worn) and k not in keeping for k, worn in enumerate(chosen)]
    origins = own or converting.origins(model, covered)
    before = origins[0].asset
    asset, hierarchy = before.copy(), Hierarchy(before)
    painted: dict[tuple[int, int, int], tuple[Json, int]] = {}
    whites, plains = dict[int, int](), dict[bool, int]()
    for k, baked in enumerate(materials):
        for part in baked.atlas.parts if baked.coat.kept != SLOTS.keys() else ():
            origin = origins[part]
            primitive = _prepared(asset, hierarchy, origin, baked, part)
            if baked.coat.kept and "material" not in primitive:  # it keeps what it was drawn with
                if (colored := model.is_tinted(part)) not in plains:
                    plains[colored] = asset.add("materials", deepcopy(or_plain({}, colored)))
                primitive["material"] = plains[colored]
            tinted = "baseColor" in baked.coat.kept
            if not tinted and vertices.untint(asset, primitive, whites) and _variants(primitive):
                warn("The vertex colours of the baked parts no longer tint their variants either.")
            painted[origin.mesh, origin.primitive, chosen[part]] = primitive, k
    wearers = [(o, worn) for o, worn in zip(origins, chosen, strict=True) if worn]
    changed = substitute(asset, hierarchy.shown, wearers, painted)
    _assign_materials(asset, changed, materials)
    matrix = transform.matrix()
    if not np.array_equal(matrix, np.eye(4)):
        put_under(asset, matrix, model.name)
    if "MSFT_lod" in asset.tree.get("extensionsUsed", ()):
        warn("Only the model's first level of detail is baked. The others keep their materials.")
    prune(asset, before)
    return asset


def _prepared(
    asset: Asset, hierarchy: Hierarchy, origin: Origin, baked: BakedMaterial, part: int
) -> Json:
    """A copy of the part's primitive, with the attributes that the baked material needs."""
    atlas, model = baked.atlas, baked.atlas.model
    primitive: Json = deepcopy(origin.said)
    span = model.parts[part].faces
    faces = slice(*np.searchsorted(atlas.faces, np.array([span.start, span.stop], np.int32)))
    order, solid = slice(None, None, -1 if origin.mirrored else 1), model.areas[span] > 0
    corners: dict[str, Floats] = {}
    if atlas.fresh:
        corners["TEXCOORD_0"] = v_down(atlas.uv[faces, order])
    variants = (asset.all("materials")[mapping["material"]] for mapping in _variants(primitive))
    if atlas.fresh and baked.coat.tangents and any("normalTexture" in each for each in variants):
        vertices.drop_tangents(asset, primitive)  # a viewer then derives each UV set's own
    elif baked.coat.tangents and not atlas.keeps_tangents(part):
        linear = hierarchy.matrices(origin.node, primitive)[origin.instance, :, :, :3]
        if len(linear) > 1:  # a skin's differ from vertex to vertex
            linear = linear[asset.triangles(primitive)[solid]]
        placed = atlas.tangents[faces, order]
        signed = placed * np.float32(-1 if origin.mirrored else 1)
        back = unit(times(cofactors(linear).swapaxes(-1, -2), signed[..., :3]))
        back[~back.any(axis=-1)] = 1, 0, 0  # a node that flattens its mesh has no way back
        corners["TANGENT"] = np.concatenate([back, signed[..., 3:]], axis=-1)
    if corners:
        vertices.give(asset, primitive, corners, solid)
    return primitive


def substitute(
    asset: Asset,
    shown: Sequence[int],
    wearers: Sequence[tuple[Origin, int]],
    painted: dict[tuple[int, int, int], tuple[Json, int]],
) -> list[tuple[Json, Json, int]]:
    """Puts the painted primitives in their meshes. Gives each with the old one and its material.

    A mesh is copied only if its instances do not all wear the same.
    """
    worn: dict[int, set[tuple[int, int]]] = {node: set() for node in shown}
    for origin, choice in wearers:
        if (origin.mesh, origin.primitive, choice) in painted:
            worn[origin.node].add((origin.primitive, choice))
    alike: dict[int, dict[tuple[tuple[int, int], ...], list[Json]]] = {}
    for index, own in worn.items():
        node = asset.all("nodes")[index]
        alike.setdefault(node["mesh"], {}).setdefault(tuple(sorted(own)), []).append(node)
    changed = []
    for index, groups in alike.items():
        meshes = [asset.all("meshes")[index]]
        meshes += [deepcopy(meshes[0]) for _ in range(len(groups) - 1)]
        for mesh, places in zip(meshes, sorted(groups), strict=True):
            number = index if mesh is meshes[0] else asset.add("meshes", mesh)
            for node in groups[places]:
                node["mesh"] = number
            for k, choice in places:
                old, (primitive, baked) = mesh["primitives"][k], painted[index, k, choice]
                mesh["primitives"][k] = deepcopy(primitive)
                changed.append((mesh["primitives"][k], old, baked))
    return changed


def _assign_materials(
    asset: Asset, changed: Sequence[tuple[Json, Json, int]], materials: Sequence[BakedMaterial]
) -> None:
    """A new material takes the old one's place, unless something still needs that as it was."""
    edits: dict[int, tuple[Json, int]] = {}  # by the identity of what holds a material's index
    for primitive, old, baked in changed:
        edits[id(primitive)] = primitive, baked
        if materials[baked].atlas.fresh and "TEXCOORD_0" in old["attributes"]:
            gltf_materials.move_up(primitive)
            edits |= {id(mapping): (mapping, _SHIFTED) for mapping in _variants(primitive)}
    holders = (each for p in asset.primitives() for each in (p, *_variants(p)))
    needed = {each.get("material") for each in holders if id(each) not in edits} | _animated(asset)
    olds, textures = list(asset.all("materials")), gltf_materials.TextureWriter(asset)
    made: dict[tuple[int | None, int], int] = {}
    for holder, baked in sorted(edits.values(), key=lambda edit: edit[1]):
        index = holder.get("material")
        if (index, baked) not in made:
            old = deepcopy({} if index is None else olds[index])
            new = old if baked == _SHIFTED else _coated(old, materials[baked], textures)
            if baked == _SHIFTED:
                gltf_materials.move_up(new)
            if index is None or index in needed:
                if "name" in old and baked != _SHIFTED:
                    new["name"] = f"{old['name']}_{materials[baked].coat.material['name']}"
                made[index, baked] = asset.add("materials", new)
            else:
                asset.all("materials")[index], made[index, baked] = new, index
                needed.add(index)
        holder["material"] = made[index, baked]


def _coated(old: Json, baked: BakedMaterial, textures: gltf_materials.TextureWriter) -> Json:
    (material, _, kept, covers), olds = baked.coat, old.get("extensions", {})
    if baked.atlas.fresh:
        gltf_materials.move_up(old)
    new = textures.indexed(material) | {key: old[key] for key in _KEPT if key in old}
    if "extras" in material and isinstance(new["extras"], dict):
        new["extras"] = new["extras"] | material["extras"]
    paths = [path for slot in kept for path in SLOTS[slot]]
    if "baseColor" in kept:
        paths.append(("alphaCutoff",))
    baked_extensions = {path[-1] for slot in SLOTS.values() for path in slot}
    for name in olds.keys() - {*baked_extensions, *_INSTEAD}:
        if covers or not name.startswith(LOOKS):
            paths.append(("extensions", name))
    if covers and UNLIT in olds:
        if kept.union(UNLIT_SLOTS) == SLOTS.keys():
            paths.append(("extensions", UNLIT))
        else:
            warn("An unlit material becomes a lit one, since more than its colour is baked.")
    for path in sorted(paths):
        take_over(new, old, path)
    volume, coat = (LOOKS + name for name in ("volume", "clearcoat"))
    if covers and volume in olds:  # pyrt bakes none of it but a thickness for what had none
        own = olds[volume]
        thickness = {} if own.get("thicknessFactor") else new.get("extensions", {}).get(volume, {})
        new.setdefault("extensions", {})[volume] = own | thickness
    if covers and COAT_NORMALS in olds.get(coat, ()) and coat in new.get("extensions", {}):
        if baked.atlas.fresh:
            warn("The clearcoat's own normal map does not suit the new UVs, so it is left out.")
        else:
            take_over(new, old, ("extensions", coat, COAT_NORMALS))
    return {key: value for key, value in new.items() if value != {} or key == "extras"}


def _variants(primitive: Json) -> list[Json]:
    return list(primitive.get("extensions", {}).get(VARIANTS, {}).get("mappings", ()))


def _animated(asset: Asset) -> set[int]:
    """The materials that KHR_animation_pointer changes."""
    pointers = (str(said.get("pointer")) for _, said in objects(asset.all("animations")))
    return {int(found[1]) for text in pointers if (found := re.match(r"/materials/(\d+)", text))}
