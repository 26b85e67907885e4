"""What each engine loads. docs/engines.md names the manuals that the table follows."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from ...images.maps import KINDS, LOBES
from . import conversions
from .conversions import Converted, Inputs

# A file is a whole map, or packs the channels of several in turn. Smoothness is 1 − roughness.
# A name that is not one of KINDS is one that the engine's `convert` gives.
Packing = str | tuple[str | None, ...]
ORM = "occlusion", "roughness", "metallic"
_REFLECTANCE = "specular", "specular_color", "ior"
_COAT = "clearcoat", "clearcoat_roughness"


class Engine(NamedTuple):
    files: Mapping[str, Packing]  # by the end of their names
    convention: str = "opengl"
    prefix: str = ""
    material: str = ""  # the ending of the file that ties the maps together
    advice: str = ""  # what is left to do by hand
    lobes: tuple[str, ...] = ()  # those of LOBES that `convert` reads
    convert: Callable[[Inputs], Converted] = lambda _: Converted()

    @property
    def kinds(self) -> list[str]:
        """The maps that its files and its numbers are made of."""
        packings = ([own] if isinstance(own, str) else own for own in self.files.values())
        names = (name for packing in packings for name in packing if name in (*KINDS, "smoothness"))
        kinds = (name.replace("smoothness", "roughness") for name in names)
        return list(dict.fromkeys([*kinds, *self.lobes]))


ENGINES = {
    "gltf": Engine(
        {
            "baseColor": "color",
            "orm": ORM,
            "normal": "normal",
            "emissive": "emission",
            "specular": ("specular_color", "specular"),
            "transmission": ("transmission", None, None),
            "clearcoat": ("clearcoat", "clearcoat_roughness", None),
            "sheen": ("sheen", "sheen_roughness"),
            "anisotropy": "anisotropy",
        },
        material="glb",
        lobes=LOBES,
        convert=conversions.gltf,
    ),
    "godot": Engine(
        {
            "albedo": "color",
            "orm": ORM,
            "normal": "normal",
            "height": "height",
            "emission": "emission",
            "clearcoat": (*_COAT, None),
            "flowmap": ("tangent", "anisotropy"),
        },
        material="tres",
        lobes=(*_REFLECTANCE, *_COAT, "anisotropy"),
        convert=conversions.godot,
    ),
    "unity": Engine(
        {
            "BaseMap": "color",
            "MaskMap": ("metallic", "occlusion", None, "smoothness"),
            "Normal": "normal",
            "Height": "height",
            "Emission": "emission",
            "ClearCoat": ("clearcoat", "clearcoat_smoothness", None),
        },
        lobes=(*_REFLECTANCE, *_COAT),
        convert=conversions.unity,
        advice="In Unity, turn off sRGB for the MaskMap and the Height, mark the Normal as a "
        "normal map, and set the material's Smoothness to 1.",
    ),
    "unreal": Engine(
        {
            "BaseColor": "color",
            "ORM": ORM,
            "Normal": "normal",
            "Height": "height",
            "Emissive": "emission",
            "Specular": "specular",
            "Transmission": "transmission",
            "ClearCoat": "clearcoat",
            "ClearCoatRoughness": "clearcoat_roughness",
            "FuzzColor": "sheen",
            "Anisotropy": "anisotropy",
            "Tangent": "tangent",
        },
        lobes=(*_REFLECTANCE, "transmission", *_COAT, "sheen", "anisotropy"),
        convert=conversions.unreal,
        convention="directx",
        prefix="T_",
        advice="In Unreal, set the ORM's compression to Masks, which turns off sRGB.",
    ),
    "blender": Engine(
        {
            "color": "color",
            "roughness": "roughness",
            "metallic": "metallic",
            "normal": "normal",
            "relief": "height",  # Node Wrangler would add a "height" to the normals' relief
            "emission": "emission",
            "opacity": "opacity",
            "occlusion": "occlusion",
            "specular": "specular",
            "tint": "specular_color",  # and it would take a "color" or a "roughness" for the base's
            "ior": "ior",
            "transmission": "transmission",
            "coat": "clearcoat",
            "coatroughness": "clearcoat_roughness",
            "sheen": "sheen",
            "sheenroughness": "sheen_roughness",
            "anisotropy": "anisotropy",
            "tangent": "tangent",
        },
        material="py",
        lobes=LOBES,
        convert=conversions.blender,
        advice="In Blender, select your objects, open the set's .py file in the Text Editor, and "
        "press Run Script. If the set has a .glb, the script imports that and paints it instead.",
    ),
    "materialx": Engine(
        {
            **{kind: kind for kind in ("color", "roughness", "metallic", "normal", "height")},
            **{kind: kind for kind in ("emission", "opacity", "occlusion")},
            **{kind: kind for kind in (*LOBES, "sheen_weight", "tangent")},
        },
        material="mtlx",
        lobes=LOBES,
        convert=conversions.materialx,
    ),
}
