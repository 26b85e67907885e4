"""Wavefront's materials, as glTF spells them.

Images stay undecoded, so a map comes across only where glTF reads the same image the same way.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from functools import partial
from typing import NamedTuple

from ...errors.notices import warn
from ..cache import MODELS
from .asset.document import CLAMP, Json
from .references import References

_NUMBER = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?", re.IGNORECASE)
# A map's options: those that take up to so many numbers, and those that take one word.
_NUMBERS_AFTER = {"-s": 3, "-o": 3, "-t": 3, "-mm": 2, "-bm": 1, "-boost": 1, "-texres": 1}
_WORD_AFTER = "-clamp", "-blendu", "-blendv", "-cc", "-imfchan", "-type", "-colorspace"
# A name may have a # in it, as 3ds Max's "Material #25" has. A comment stands apart, or follows a
# file's name or a colour.
_COMMENT = re.compile(
    r"[ \t]#(?!\S).*|^([ \t]*(?:k[ade]|ns|d|tr|p[rm])[ \t][^#\n]*|.*?\.[a-z]\w{2,3}\"?[ \t]+)#.*",
    re.IGNORECASE | re.MULTILINE,
)
_NAMED_AS_NORMALS = re.compile(r"normal|(?<![a-z])(?:nor|norm|nrm|n)(?![a-z])", re.IGNORECASE)
_MAPS = "map_", "image", "bump", "norm", "disp", "decal", "refl"  # how their statements begin


class _Map(NamedTuple):
    file: str
    options: Mapping[str, Sequence[str]]

    def word(self, option: str) -> str:
        return "".join(self.options.get(option, ())).lower()


def read(name: str, references: References) -> dict[str, Json]:
    """By name. One statement may name several libraries."""
    materials = {}
    for library in (
        each.strip('"') for each in re.split(r'(?i)(?:(?<=\.mtl)|(?<=\.mtl")) +', name)
    ):
        if library.startswith("#") and not library.lower().endswith(".mtl"):
            break
        data = references.optional(library, "material library") or b""
        text = re.sub(r"\r\n?", "\n", data.decode("utf-8-sig", "replace")).replace("\\\n", " ")
        by_blender = text.startswith("# Blender")
        # trimesh opens a map_Kd itself, options and all, and keeps an unknown statement's words.
        text = re.sub(r"(?im)^\s*map_kd\b", "image", _COMMENT.sub(r"\1", text))
        left_out = set()
        for called, said in MODELS.plain(("mtl", text), partial(_parsed, text)).items():
            material = _Material(said, library, references, by_blender)
            materials[called] = {"name": called, **material.spelled()}
            left_out.update(material.left_out)
        if left_out:
            warn(
                f"{references.model}: {library} has maps that glTF's materials have no place for "
                f"({', '.join(sorted(left_out))}). The model loads without them. To keep them, "
                "export it as a .glb."
            )
    return materials


def _parsed(text: str) -> dict[str, dict[str, object]]:
    from trimesh.exchange.obj import parse_mtl  # its import is slow, and the cache spares it

    return parse_mtl(text)  # type: ignore[no-untyped-call, no-any-return]


class _Material:
    """One `newmtl` block. `said` has each statement's words, by its first word in lower case."""

    def __init__(
        self, said: Mapping[str, object], library: str, references: References, by_blender: bool
    ) -> None:
        self._said = {
            key: [str(word) for word in (words if isinstance(words, list) else [words])]
            for key, words in said.items()
        }
        self._library, self._references, self._by_blender = library, references, by_blender
        self.left_out: list[str] = []

    def spelled(self) -> Json:
        for said in filter(None, (self._map(key) for key in self._said if key.startswith(_MAPS))):
            self._references.mention(said.file, self._library)
        color, opacity = _numbers(self._said.get("kd", ())) or [0.8], self._opacity()
        pbr = self._finish()
        if base := self._texture(self._map("image")):
            pbr["baseColorTexture"] = base
            color = [1.0]  # exporters leave a colour that the map hides
        pbr["baseColorFactor"] = [*map(_clipped, (color * 3)[:3]), opacity]
        cut_out = self._is_cut_out() and base is not None
        return {
            "pbrMetallicRoughness": pbr,
            "alphaMode": "BLEND" if opacity < 1 or cut_out else "OPAQUE",
            **self._emission(),
            **self._normals(),
        }

    def _opacity(self) -> float:
        """`Tr` is 1 − `d`. MeshLab writes `Tr 1` for what is opaque, and nobody means invisible."""
        clear = self._number("tr", 0)
        return _clipped(self._number("d", 1 if clear == 1 else 1 - clear))

    def _is_cut_out(self) -> bool:
        """glTF's opacity is the alpha of the colour's image."""
        mask, base = self._map("map_d"), self._map("image")
        if mask and not (base and base.file == mask.file):
            self.left_out.append("a map_d that is not the image of map_Kd")
            return False
        return mask is not None

    def _finish(self) -> Json:
        """glTF has one image for both: roughness in its green, and metalness in its blue."""
        # Blinn–Phong's exponent n is about as wide as GGX's α = √(2 / (n + 2)).
        roughness = self._number("pr", (2 / (max(self._number("ns", 10), 0) + 2)) ** 0.25)
        metallic = _clipped(self._number("pm", 0))
        finish: Json = {"roughnessFactor": _clipped(roughness), "metallicFactor": metallic}
        rough, metal = self._map("map_pr"), self._map("map_pm")
        shared = rough and metal and rough.file == metal.file and _is_in("b", metal)
        # A grey image is in both channels, which does no harm where nothing is metal.
        usable = rough and _is_in("g", rough) and (shared or not metallic)
        if usable and (texture := self._texture(rough)):
            finish.update(metallicRoughnessTexture=texture, roughnessFactor=1.0)
            finish["metallicFactor"] = 1.0 if shared else 0.0
        if rough and not usable:
            self.left_out.append("map_Pr")
        if metal and not (usable and shared):
            self.left_out.append("map_Pm")
        return finish

    def _emission(self) -> Json:
        glow = [max(part, 0.0) for part in ((_numbers(self._said.get("ke", ())) or [0]) * 3)[:3]]
        emission: Json = {}
        if texture := self._texture(self._map("map_ke")):
            emission["emissiveTexture"] = texture
            glow = glow if any(glow) else [1.0] * 3  # exporters leave black under the map
        if (strength := max(*glow, 1)) > 1:
            extension = {"emissiveStrength": strength}
            emission["extensions"] = {"KHR_materials_emissive_strength": extension}
        return {**emission, "emissiveFactor": [part / strength for part in glow]}

    def _normals(self) -> Json:
        """A bump map holds heights. Blender and others write normal maps under that word too."""
        normals, bump = self._map("norm"), self._map("map_bump") or self._map("bump")
        if bump and not normals:
            if self._by_blender or _NAMED_AS_NORMALS.search(re.split(r"[/\\]", bump.file)[-1]):
                normals = bump
            else:
                self.left_out.append("a bump map of heights")
        if not normals or not (texture := self._texture(normals)):
            return {}
        (scale,) = _numbers(normals.options.get("-bm", ())) or [1.0]
        return {"normalTexture": {**texture, "scale": scale}}

    def _number(self, key: str, default: float) -> float:
        return (_numbers(self._said.get(key, ())) or [default])[0]

    def _map(self, key: str) -> _Map | None:
        """Options may stand before the file's name or after it, and the name may have spaces."""
        left, name, options = list(self._said.get(key, ())), [], {}
        while left:
            word, count = left.pop(0), 0
            if word.lower() in _NUMBERS_AFTER:
                most = min(_NUMBERS_AFTER[word.lower()], len(left))
                while count < most and _NUMBER.fullmatch(left[count]):
                    count += 1
            elif word.lower() in _WORD_AFTER:
                count = 1
            else:
                name.append(word)
                continue
            options[word.lower()], left = left[:count], left[count:]
        return _Map(" ".join(name).strip('"'), options) if name else None

    def _texture(self, said: _Map | None) -> Json | None:
        if not said or not (image := self._references.optional(said.file, "image", self._library)):
            return None
        clamped = {"wrapS": CLAMP, "wrapT": CLAMP}
        texture: Json = {"image": image, "sampler": clamped if said.word("-clamp") == "on" else {}}
        wide, tall, *_ = *_numbers(said.options.get("-s", ())), 1.0, 1.0
        right, up, *_ = *_numbers(said.options.get("-o", ())), 0.0, 0.0
        if (wide, tall, right, up) != (1, 1, 0, 0):
            # The image is read at tall·v + up. glTF's t is 1 − v, before and after.
            moves = {"scale": [wide, tall], "offset": [right, 1 - tall - up]}
            texture["extensions"] = {"KHR_texture_transform": moves}
        return texture


def _is_in(channel: str, said: _Map) -> bool:
    """Whether that channel of its image holds the map. Where none is named, all are taken to."""
    return said.word("-imfchan") in ("", "l", channel)


def _numbers(words: Sequence[str]) -> list[float]:
    return [float(word) for word in words if _NUMBER.fullmatch(word)]


def _clipped(number: float) -> float:
    return min(max(number, 0.0), 1.0)
