"""Materials that stand alone: glTF's spelling, with no index into a document.

Each texture has "image", a file's bytes or None if it is missing, and "sampler".
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from copy import deepcopy
from typing import NamedTuple

from .document import Asset, Json, objects

TRANSFORM = "KHR_texture_transform"
LOOKS = "KHR_materials_"  # how the names of the extensions for a material's look begin
UNLIT = f"{LOOKS}unlit"
COAT_NORMALS = "clearcoatNormalTexture"
# PBR's inputs that are a factor times a texture in one of those: the extension, how its two keys
# begin, the factor's default, and the texture's first channel.
EXTENDED: dict[str, tuple[str, str, float | tuple[float, ...], int]] = {
    "specular": ("specular", "specular", 1, 3),
    "specular_color": ("specular", "specularColor", (1, 1, 1), 0),
    "transmission": ("transmission", "transmission", 0, 0),
    "clearcoat": ("clearcoat", "clearcoat", 0, 0),
    "clearcoat_roughness": ("clearcoat", "clearcoatRoughness", 0, 1),
    "sheen": ("sheen", "sheenColor", (0, 0, 0), 0),
    "sheen_roughness": ("sheen", "sheenRoughness", 0, 3),
}
_WEBP = "EXT_texture_webp"
_SIGNATURES = {rb"\x89PNG": "image/png", rb"\xff\xd8": "image/jpeg", rb"RIFF....WEBP": "image/webp"}


# Where each slot of a material lies: the keys that lead to each of its entries.
_PBR, _MORE = "pbrMetallicRoughness", "extensions"
SLOTS: dict[str, list[tuple[str, ...]]] = {
    "baseColor": [(_PBR, "baseColorFactor"), (_PBR, "baseColorTexture")],
    "alpha": [("alphaMode",)],
    "metallicRoughness": [
        (_PBR, key) for key in ("metallicFactor", "roughnessFactor", "metallicRoughnessTexture")
    ],
    "occlusion": [("occlusionTexture",)],
    "normal": [("normalTexture",)],
    "emissive": [("emissiveFactor",), ("emissiveTexture",), (_MORE, f"{LOOKS}emissive_strength")],
    "specular": [(_MORE, f"{LOOKS}specular"), (_MORE, f"{LOOKS}ior")],
    "transmission": [(_MORE, f"{LOOKS}transmission"), (_MORE, f"{LOOKS}volume")],
    **{name: [(_MORE, LOOKS + name)] for name in ("clearcoat", "sheen", "anisotropy")},
}
UNLIT_SLOTS = "baseColor", "alpha"  # an unlit material shows no others


class Coat(NamedTuple):
    """A baked material, and how it takes the place of a model's own."""

    material: Json
    tangents: bool  # whether it has a map in tangent space, or will be given one
    kept: frozenset[str] = frozenset()  # the SLOTS in which the old material stays as it was
    covers: bool = False  # whether it was painted over the old one, and so keeps what pyrt lacks


def take_over(new: Json, old: Json, path: tuple[str, ...]) -> None:
    """Gives `new` the entry that `old` has there, or its lack of one."""
    *within, key = path
    for name in within:
        new, old = new.setdefault(name, {}), old.get(name, {})
    if key in old:
        new[key] = old[key]
    else:
        new.pop(key, None)


def media_type(image: bytes) -> str | None:
    """If it is one of the three that most readers of glTF take."""
    return next((media for mark, media in _SIGNATURES.items() if re.match(mark, image, re.S)), None)


def textures(value: object) -> Iterator[Json]:
    """The references to textures within. Extensions name theirs alike, so unknown ones count."""
    for key, found in objects(value):
        if key.lower().endswith("texture") and ("image" in found or "index" in found):
            yield found


def uv_set(texture: Json) -> int:
    """The n of the TEXCOORD_n that it lies on."""
    moves = texture.get("extensions", {}).get(TRANSFORM, {})
    return int(moves.get("texCoord", texture.get("texCoord", 0)))


def turns_tangents(material: Json) -> bool:
    """Whether the tangents that a viewer derives for its normal map are not the first UVs'."""
    texture = material.get("normalTexture", {})
    moves = texture.get("extensions", {}).get(TRANSFORM, {})
    return bool(uv_set(texture) or moves.get("rotation") or min(moves.get("scale", [1])) < 0)


def in_slot(material: Json, slot: str) -> Iterator[Json]:
    """The textures that it has there."""
    found: Json = {}
    for path in SLOTS[slot]:
        take_over(found, material, path)
    return textures(found)


def move_up(value: object) -> None:
    """Points each texture within at the next set of UVs."""
    for texture in textures(value):
        texture["texCoord"] = uv_set(texture) + 1
        texture.get("extensions", {}).get(TRANSFORM, {}).pop("texCoord", None)


def taken_out(asset: Asset, index: int) -> Json:
    # An empty material is glTF's white metal, where a part with none is grey.
    material = deepcopy(asset.all("materials")[index]) or {"alphaMode": "OPAQUE"}
    for reference in (each for each in textures(material) if "index" in each):
        texture = asset.all("textures")[reference.pop("index")]
        # The plain source comes first. An extension's may be in a format that pyrt lacks.
        sources = (said["source"] for _, said in objects(texture) if "source" in said)
        images = (asset.all("images")[source] for source in sources)
        found = (asset.views[image["bufferView"]].data for image in images if "bufferView" in image)
        sampler = asset.all("samplers")[texture["sampler"]] if "sampler" in texture else {}
        reference |= {"image": next(found, None), "sampler": sampler}
    return material


class TextureWriter:
    """Puts such materials' images, samplers and textures into an asset, each once."""

    def __init__(self, asset: Asset) -> None:
        self._asset = asset
        self._images: dict[bytes, int] = {}

    def indexed(self, given: Mapping[str, object]) -> Json:
        """As the document holds it. Its images must have a `media_type`."""
        material: Json = deepcopy(dict(given))
        for reference in (each for each in textures(material) if "image" in each):
            reference["index"] = self._texture(reference.pop("image"), reference.pop("sampler", {}))
        for _, said in objects(material):
            for name in said.get("extensions", ()):
                self._asset.declare(name)
        return material

    def _texture(self, image: bytes, sampler: Json) -> int:
        asset, media = self._asset, media_type(image)
        if image not in self._images:
            entry = {"bufferView": asset.add_view(image), "mimeType": media}
            self._images[image] = asset.add("images", entry)
        texture: Json = {"source": self._images[image]}
        if media == "image/webp":
            texture = {"extensions": {_WEBP: texture}}
            asset.declare(_WEBP, required=True)
        if sampler:
            texture["sampler"] = self._shared("samplers", sampler)
        return self._shared("textures", texture)

    def _shared(self, kind: str, entry: Json) -> int:
        known = self._asset.all(kind)
        return known.index(entry) if entry in known else self._asset.add(kind, entry)
