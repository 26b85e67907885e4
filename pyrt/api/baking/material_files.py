"""The files that tie a set's maps into a material: glTF's, and Godot's."""

from __future__ import annotations

import json
import math
from collections.abc import Collection, Iterable, Mapping, Set
from typing import Any, NamedTuple

import numpy as np

from ...images.filters import Floats
from ...scene.models.asset.document import CLAMP, REPEAT, Json
from ...scene.models.asset.gltf_materials import EXTENDED, LOOKS

_LINEAR, _TRILINEAR = 9729, 9987
# Each of the gltf engine's images, with the slots of a material that it fills.
_FILLS = {
    "baseColor": ["baseColor"],
    "orm": ["occlusion", "metallicRoughness"],
    "emissive": ["emissive"],
    **{name: [name] for name in ("normal", "specular", "transmission", "clearcoat", "sheen")},
    "anisotropy": ["anisotropy"],
}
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


class MaterialTraits(NamedTuple):
    """What a material needs beside its maps."""

    alpha: str = "OPAQUE"  # or MASK or BLEND
    glow: float = 1.0  # the radiance of white in the emission map
    depth: float = 0.0  # from the height map's black to its white, in widths of the map
    heights: tuple[float, float] = (0.0, 0.0)  # those two, in the units of what wears the map
    repeats: tuple[bool, bool] = (True, True)
    lobes: Mapping[str, tuple[float, ...]] = {}  # the mean channels of each map of LOBES
    specular_white: float = 1.0  # what white stands for in the image of the specular colour
    thickness: float = 0.0  # of what wears it, if its glass is solid


def gltf(name: str, images: Mapping[str, bytes], traits: MaterialTraits) -> dict[str, Any]:
    """As asset/gltf_materials.py describes one. `images` are by the gltf engine's names."""
    across, upward = (REPEAT if repeats else CLAMP for repeats in traits.repeats)
    sampler = {"magFilter": _LINEAR, "minFilter": _TRILINEAR, "wrapS": across, "wrapT": upward}

    def textures(**slots: str) -> dict[str, Any]:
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
            white = traits.specular_white if kind == "specular_color" else 1.0
            factors = [white] * len(factors)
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


def with_one_ior(lobes: dict[str, Floats]) -> dict[str, Floats]:
    """glTF's index has no texture. It takes the highest, and the specular colour dims the rest."""
    if lobes["ior"].ndim == 1:
        return lobes
    iors = np.maximum(lobes["ior"], 1)
    head_on = ((iors - 1) / (iors + 1)) ** 2
    color = lobes["specular_color"] * (head_on / max(head_on.max(), 1e-12))
    return lobes | {"ior": iors.max(axis=(0, 1)), "specular_color": color}


def kept_slots(unchanged: Set[str]) -> frozenset[str]:
    return frozenset(slot for slot, maps in _MAPS.items() if maps <= unchanged)


def kept_maps(unchanged: Set[str], materials: Iterable[Mapping[str, Any]]) -> frozenset[str]:
    """Those that no image need be made of, since the model's `materials` keep their own."""
    slots = kept_slots(unchanged)
    older = any(f"{LOOKS}pbrSpecularGlossiness" in x.get("extensions", ()) for x in materials)
    if older and slots != _MAPS.keys():  # it has colour and finish in another form, or not at all
        slots -= {"baseColor", "metallicRoughness"}
    return frozenset(name for slot in slots for name in _MAPS[slot])


def needs(image: str, kept: Collection[str]) -> bool:
    return image not in _FILLS or not set(_FILLS[image]).issubset(kept)


def godot(name: str, files: Mapping[str, str], traits: MaterialTraits) -> str:
    """A Godot 4 resource. `files` are by the godot engine's names, and lie beside it."""
    # Parallax is left off: it costs much, and smears on curved meshes. Its numbers are ready.
    beside: dict[str, dict[str, Any]] = {
        "albedo": {"transparency": ("OPAQUE", "BLEND", "MASK").index(traits.alpha)},
        "orm": {"ao_enabled": True},
        "normal": {"normal_enabled": True},
        "height": {"heightmap_scale": round(100 * traits.depth, 4)},
        "emission": {"emission_enabled": True, "emission_energy_multiplier": traits.glow},
    }
    used = [own for own in beside if own in files]
    lines = [f'[gd_resource type="ORMMaterial3D" load_steps={len(used) + 1} format=3]', ""]
    for own in used:
        lines.append(f'[ext_resource type="Texture2D" path={_literal(files[own])} id="{own}"]')
    lines += ["", "[resource]", f"resource_name = {_literal(name)}"]
    for own in used:
        lines += [f"{key} = {_literal(value)}" for key, value in beside[own].items()]
        lines.append(f'{own.replace("height", "heightmap")}_texture = ExtResource("{own}")')
    return "\n".join([*lines, ""])


def _literal(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
