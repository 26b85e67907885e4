"""The files that tie a set's maps into a material: glTF's, and Godot's."""

from __future__ import annotations

import json
import math
from collections.abc import Collection, Mapping, Sequence, Set
from itertools import product
from typing import NamedTuple

import numpy as np

from ...scene.models.asset.document import CLAMP, REPEAT, Json
from ...scene.models.asset.gltf_materials import (
    EXTENDED,
    LOOKS,
    UNLIT,
    UNLIT_SLOTS,
    in_slot,
    turns_tangents,
)

_LINEAR, _TRILINEAR = 9729, 9987
# Each of the gltf engine's images, with the slots of a material that it fills.
_FILLS = {
    "baseColor": ["baseColor"],
    "orm": ["occlusion", "metallicRoughness"],
    "emissive": ["emissive"],
    **{name: [name] for name in ("normal", "specular", "transmission", "clearcoat", "sheen")},
    "anisotropy": ["anisotropy"],
}
_GODOT_SLOTS = {"height": "heightmap_texture", "flowmap": "anisotropy_flowmap"}
# The maps that make up each slot. A model keeps its own in a slot whose maps are all unchanged.
_MAPS = {
    "baseColor": {"color", "opacity"},
    "alpha": {"opacity"},
    "metallicRoughness": {"roughness", "metallic"},
    "occlusion": {"occlusion"},
    "normal": {"tilt", "height", "normal"},
    "emissive": {"emission"},
    "specular": {"specular", "specular_color", "ior"},
    "transmission": {"transmission", "thin"},
    "clearcoat": {"clearcoat", "clearcoat_roughness"},
    "sheen": {"sheen", "sheen_roughness"},
    "anisotropy": {"anisotropy"},
}
_DIRECTED = {"normal", "anisotropy"}


class MaterialTraits(NamedTuple):
    """What a material needs beside its maps."""

    alpha: str = "OPAQUE"  # or MASK or BLEND
    glow: float = 1.0  # the radiance of white in the emission map
    depth: float = 0.0  # from the height map's black to its white, in widths of the map
    heights: tuple[float, float] = (0.0, 0.0)  # those two, in the units of what wears the map
    repeats: tuple[bool, bool] = (True, True)
    lobes: Mapping[str, tuple[float, ...]] = {}  # the mean channels of each converted input
    whites: Mapping[str, float] = {}  # what white stands for in the images of some of those
    thickness: float = 0.0  # of what wears it, if its glass is solid
    extras: frozenset[str] = frozenset()  # the images that are the file's MAPS, and fill no input
    thin: bool = False  # whether its glass is a sheet, which bends no light


def gltf(name: str, images: Mapping[str, bytes], traits: MaterialTraits) -> Json:
    """As asset/gltf_materials.py describes one. `images` are by the gltf engine's names."""
    images = {own: image for own, image in images.items() if own not in traits.extras}
    across, upward = (REPEAT if repeats else CLAMP for repeats in traits.repeats)
    sampler = {"magFilter": _LINEAR, "minFilter": _TRILINEAR, "wrapS": across, "wrapT": upward}

    def textures(**slots: str) -> Json:
        found = ((slot, images[own]) for slot, own in slots.items() if own in images)
        return {f"{slot}Texture": {"image": image, "sampler": sampler} for slot, image in found}

    material = {
        "name": name,
        "pbrMetallicRoughness": textures(baseColor="baseColor", metallicRoughness="orm"),
        "alphaMode": traits.alpha,
        **textures(occlusion="orm", normal="normal", emissive="emissive"),
    }
    if "emissive" in images:
        material["emissiveFactor"] = [1, 1, 1]
    extensions: dict[str, Json] = {}
    for kind, (name, key, usual, _) in EXTENDED.items():
        factors = list(traits.lobes[kind])
        if name in images:
            factors = [traits.whites.get(kind, 1.0)] * len(factors)
        said = {f"{key}Factor": factors if factors[1:] else factors[0], **textures(**{key: name})}
        if name in images or not np.allclose(factors, usual):
            extensions.setdefault(name, {}).update(said)
    for name in ("clearcoat", "sheen"):
        if not any(traits.lobes[name]):
            extensions.pop(name, None)
    x, y, strength = traits.lobes["anisotropy"]
    if "anisotropy" in images:
        extensions["anisotropy"] = {"anisotropyStrength": 1, **textures(anisotropy="anisotropy")}
    elif strength:
        angle = round(math.atan2(y - 0.5, x - 0.5), 5)
        extensions["anisotropy"] = {"anisotropyStrength": strength, "anisotropyRotation": angle}
    if traits.glow != 1:
        extensions["emissive_strength"] = {"emissiveStrength": traits.glow}
    if (ior := max(*traits.lobes["ior"], 1.0)) != 1.5:
        extensions["ior"] = {"ior": ior}
    if "transmission" in extensions and traits.thickness:
        extensions["volume"] = {"thicknessFactor": traits.thickness}
    named = {LOOKS + name: said for name, said in extensions.items()}
    return material | ({"extensions": named} if named else {})


def kept_slots(unchanged: Set[str]) -> frozenset[str]:
    return frozenset(slot for slot, maps in _MAPS.items() if maps <= unchanged)


def kept_maps(unchanged: Set[str], materials: Sequence[Json]) -> frozenset[str]:
    """Those that no image need be made of, since the model's `materials` keep their own."""
    slots = kept_slots(unchanged)
    extensions = {name for material in materials for name in material.get("extensions", ())}
    if f"{LOOKS}pbrSpecularGlossiness" in extensions and slots != _MAPS.keys():
        slots -= {"baseColor", "metallicRoughness"}  # it has those in another form, or not at all
    if UNLIT in extensions and slots.union(UNLIT_SLOTS) != _MAPS.keys():
        slots -= {"metallicRoughness"}  # it becomes lit, and with no finish would be a metal
    if not slots >= _DIRECTED and any(map(turns_tangents, materials)):
        slots -= _DIRECTED  # the one that is baked brings other tangents
    return frozenset(name for slot in slots for name in _MAPS[slot])


def kept_on_new_uvs(kept: Set[str], materials: Sequence[Json]) -> frozenset[str]:
    """Of the `kept_maps`, those that are plain numbers. The colour takes the new UVs into use."""
    lost = set(_MAPS["baseColor"])
    for material, slot in product(materials, _MAPS):
        directed = slot == "anisotropy" and LOOKS + slot in material.get("extensions", ())
        if directed or any(in_slot(material, slot)):
            lost |= _MAPS[slot]
    return kept_maps(kept - lost, materials)


def needs(image: str, kept: Collection[str]) -> bool:
    return image not in _FILLS or not set(_FILLS[image]).issubset(kept)


def godot(name: str, files: Mapping[str, str], traits: MaterialTraits) -> str:
    """A Godot 4 resource. `files` are by the godot engine's names, and lie beside it."""
    ids = [own for own in files if own not in traits.extras]
    said: dict[str, object] = {"resource_name": name}
    said["transparency"] = ("OPAQUE", "BLEND", "MASK").index(traits.alpha)
    said["ao_enabled"] = True
    if "normal" in ids:
        said["normal_enabled"] = True
    if "height" in ids:
        # Parallax is left off: it costs much, and smears on curved meshes. Its numbers are ready.
        said["heightmap_scale"] = round(100 * traits.depth, 4)
    if "emission" in ids:
        said |= {"emission_enabled": True, "emission_energy_multiplier": traits.glow}
    if "clearcoat" in traits.lobes:
        said["clearcoat_enabled"] = True
        for kind in ("clearcoat", "clearcoat_roughness"):
            said[kind] = 1.0 if "clearcoat" in ids else traits.lobes[kind][0]
    if "flowmap" in ids:
        said |= {"anisotropy_enabled": True, "anisotropy": 1.0}
    slots = {_GODOT_SLOTS.get(own, f"{own}_texture"): own for own in ids}
    kind = "ORMMaterial3D"
    if "specular" in traits.lobes:  # which an ORMMaterial3D ignores
        kind = "StandardMaterial3D"
        said |= {"metallic": 1.0, "metallic_specular": traits.lobes["specular"][0]}
        del slots["orm_texture"]
        for channel, part in enumerate(("ao", "roughness", "metallic")):
            slots[f"{part}_texture"], said[f"{part}_texture_channel"] = "orm", channel
    lines = [f'[gd_resource type="{kind}" load_steps={len(ids) + 1} format=3]', ""]
    for own in ids:
        lines.append(f'[ext_resource type="Texture2D" path={_literal(files[own])} id="{own}"]')
    lines += ["", "[resource]", *(f"{key} = {_literal(value)}" for key, value in said.items())]
    lines += [f'{slot} = ExtResource("{own}")' for slot, own in slots.items()]
    return "\n".join([*lines, ""])


def _literal(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
