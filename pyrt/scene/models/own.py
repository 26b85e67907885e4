"""A file's own materials, from glTF's spelling to pyrt's."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import ClassVar, NamedTuple

import numpy as np

from ...errors.notices import warn
from ...images.decoded import unread_format
from ...images.texels import Texels
from ...ir.buffer import Buffer
from ...maths.vec import Field, Vec2, Vec3
from ...shading.image_texture import UntaggedImageTexture
from ...shading.interaction import SurfaceInteraction, on_mesh, vertex_alpha
from ...shading.material import Material
from ...shading.materials import PBR
from ...shading.parameters import MAX_IOR, Channels, brightest, grey, rgb
from ...shading.texture import Bound, Texture, read
from ...shading.underneath import GREY
from ...tracing.control import lookup, select
from ...tracing.tree import Record, leaves, map_leaves
from .asset.document import CLAMP, MIRROR, Json
from .asset.gltf_materials import (
    COAT_NORMALS,
    EXTENDED,
    LOOKS,
    TRANSFORM,
    UNLIT,
    media_type,
    uv_set,
)

_WRAPS = {CLAMP: "clamp", MIRROR: "mirror"}
_NEAREST = 9728
_F0 = 0.04  # what a dielectric reflects head on
_FINISH = {"metallicFactor": 0, "roughnessFactor": GREY.roughness}
_GREY = {"pbrMetallicRoughness": {"baseColorFactor": [*[GREY.color] * 3, 1], **_FINISH}}
_WHITE = {"pbrMetallicRoughness": _FINISH}
_FROM_KTX2 = (
    "With KTX-Software installed, run: npx @gltf-transform/cli ktxdecompress in.glb out.glb"
)

UvSets = Callable[[int], Buffer | None]  # by number, but for the first: each face's corners


def or_plain(said: Json, tinted: bool) -> Json:
    """Where a file has no material: grey, or its vertex colours. glTF's own default is a metal."""
    return said or (_WHITE if tinted else _GREY)


class Pane(PBR):
    """Its glass is a thin wall, as in glTF for a material that has no volume."""

    plain: ClassVar = PBR.plain._replace(thin=1.0)


def material(given: Json, uv_sets: UvSets, tinted: bool, has_tangents: bool) -> PBR:
    """The colour of a part that is `tinted` is multiplied by its vertices'."""
    said = or_plain(given, tinted)
    images = _Images(_title(said), uv_sets)
    extensions = {k.removeprefix(LOOKS): v for k, v in said.get("extensions", {}).items()}
    if "unlit" in extensions:
        warn("The model has an unlit material. A render shows it as a lit, matte one.")
    if (coat := extensions.get("clearcoat", {})).get("clearcoatFactor") and COAT_NORMALS in coat:
        warn("The model has a clearcoat with its own normal map. A render shows that coat smooth.")
    inputs = _base(said, extensions.get("pbrSpecularGlossiness"), images, tinted)
    for name, (extension, key, usual, channel) in EXTENDED.items():
        if extension in extensions:
            own, colored = extensions[extension], isinstance(usual, tuple)
            factors = np.ravel(own.get(f"{key}Factor", usual)).tolist()
            texture = own.get(f"{key}Texture") if any(factors) else None
            if texture or factors != np.ravel(usual).tolist() or name == "sheen_roughness":
                inputs[name] = images.scaled(texture, factors, channel, data=not colored)

    strength = extensions.get("emissive_strength", {}).get("emissiveStrength", 1)
    if any(glow := [strength * part for part in said.get("emissiveFactor", ())]):
        inputs["emission"] = images.scaled(said.get("emissiveTexture"), glow)
    if (texture := said.get("normalTexture")) and (image := images.reader(texture, data=True)):
        axes, scale = _decoding(texture, has_tangents)
        inputs["normal"] = Bound(_normal, image=image, axes=axes, scale=scale)
    if (texture := said.get("occlusionTexture")) and (image := images.reader(texture, data=True)):
        inputs["occlusion"] = Bound(_occlusion, image=image, by=float(texture.get("strength", 1)))
    if strength := (own := extensions.get("anisotropy", {})).get("anisotropyStrength"):
        texture, angle = own.get("anisotropyTexture"), float(own.get("anisotropyRotation", 0))
        image = images.reader(texture, data=True)
        inputs["anisotropy"] = images.scaled(texture if image else None, [strength], 2, data=True)
        inputs["anisotropy_rotation"] = Bound(_angle, image=image, more=angle) if image else angle
    # glTF's index of 0 stands for an infinite one.
    inputs["ior"] = float(extensions.get("ior", {}).get("ior", 1.5)) or MAX_IOR
    solid = extensions.get("volume", {}).get("thicknessFactor", 0) > 0
    kind: Callable[..., PBR] = Pane if "transmission" in inputs and not solid else PBR
    return kind(**inputs)


class NormalMap(NamedTuple):
    image: UntaggedImageTexture
    rows: tuple[Vec3, Vec3]  # as `_rows` gives them
    axes: tuple[Vec2, Vec2]
    scale: float


def normal_map(said: Json, has_tangents: bool) -> NormalMap | None:
    """A material's, with none of its other images decoded."""
    texture = said.get("normalTexture", {})
    image = _Images(_title(said), lambda number: None).image(texture, data=True)
    return NormalMap(image, _rows(texture), *_decoding(texture, has_tangents)) if image else None


def _title(said: Json) -> str:
    return f"{said.get('name') or 'A material'}'s image"


def _decoding(texture: Json, has_tangents: bool) -> tuple[tuple[Vec2, Vec2], float]:
    """A normal map's right and up in tangent space, and its scale."""
    axes = (Vec2(1.0, 0.0), Vec2(0.0, 1.0)) if has_tangents else _turned_axes(texture)
    return axes, float(texture.get("scale", 1))


def _base(said: Json, older: Json | None, images: _Images, tinted: bool) -> dict[str, Texture]:
    """Colour, roughness, metalness and opacity. `older` has them as specular and glossiness."""
    if older is not None:
        base, both = older.get("diffuseTexture"), older.get("specularGlossinessTexture")
        *tint, alpha = older.get("diffuseFactor", (1, 1, 1, 1))
        given = {
            "diffuse": images.scaled(base, tint),
            "specular": images.scaled(both, older.get("specularFactor", (1, 1, 1))),
            "glossiness": images.scaled(both, [older.get("glossinessFactor", 1)], 3, data=True),
        }
        names = enumerate(("color", "roughness", "metallic"))
        inputs: dict[str, Texture] = {
            name: Bound(_from_specular, which=k, **given) for k, name in names
        }
    else:
        pbr = said.get("pbrMetallicRoughness", {})
        if UNLIT in said.get("extensions", ()):  # it is drawn as if it were matte
            pbr = {key: pbr[key] for key in pbr if key.startswith("base")} | {"metallicFactor": 0}
        base, both = pbr.get("baseColorTexture"), pbr.get("metallicRoughnessTexture")
        *tint, alpha = pbr.get("baseColorFactor", (1, 1, 1, 1))
        inputs = {
            "color": images.scaled(base, tint),
            "roughness": images.scaled(both, [pbr.get("roughnessFactor", 1)], 1, data=True),
        }
        if metallic := pbr.get("metallicFactor", 1):
            inputs["metallic"] = images.scaled(both, [metallic], 2, data=True)
    if tinted:
        inputs["color"] = Bound(_tinted, color=inputs["color"])
    if (mode := said.get("alphaMode", "OPAQUE")) != "OPAQUE":
        cutoff = float(said.get("alphaCutoff", 0.5)) if mode == "MASK" else None
        opacity = images.scaled(base, [alpha], 3)
        plain = cutoff is None and not tinted
        inputs["opacity"] = opacity if plain else Bound(_opacity, own=opacity, cutoff=cutoff)
    return inputs


def _from_specular(
    p: Vec3, which: int, diffuse: Texture, specular: Texture, glossiness: Texture
) -> Vec3 | Field:
    """The colour, the roughness or the metalness that reflects as much, diffusely and head on."""
    shine = rgb(read(specular, p))
    matte = rgb(read(diffuse, p)) * ((1 - brightest(shine)) / (1 - _F0))
    # With matte = (1 − m) · colour and shine = (1 − m) · F0 + m · colour, m solves a quadratic.
    excess = np.maximum(grey(tuple(shine)) - _F0, 0.0)
    b = grey(tuple(matte)) + excess - _F0
    metallic = np.clip((np.sqrt(b * b + 4 * _F0 * excess) - b) / (2 * _F0), 0.0, 1.0)
    color = matte + np.maximum(shine - _F0 * (1 - metallic), 0.0)
    color, metallic = select(excess > 0, (color, metallic), (matte, 0.0))
    return (np.minimum(color, 1.0), 1 - read(glossiness, p)[0], metallic)[which]


class _Reader(Record):
    """From a point to a texture's four channels there."""

    def __init__(
        self, image: UntaggedImageTexture, rows: tuple[Vec3, Vec3], corners: Buffer | None
    ) -> None:
        self.image, self.rows, self.corners = image, rows, corners

    def __call__(self, p: SurfaceInteraction) -> Channels:
        u, v = p.uv if self.corners is None else _further_uv(p, self.corners)
        s, t = (row.x * u + row.y * (1 - v) + row.z for row in self.rows)
        return self.image.rgba(Vec2(s, 1 - t))


class MapSize(NamedTuple):
    input: str  # of PBR's, which reads the map
    texels: tuple[int, int]
    density: tuple[float, float]  # the texels along a unit of u and of v, once it is transformed


def map_sizes(found: Material) -> Iterator[MapSize]:
    """Of each image that one of a file's own materials reads."""
    for name, given in vars(found).items():
        readers: list[object] = []
        map_leaves(readers.append, given, _Reader)
        for reader in (each for each in readers if isinstance(each, _Reader)):
            width, height = next(x.size for x in leaves(reader) if isinstance(x, Texels))
            s, t = reader.rows[0] * width, reader.rows[1] * height
            yield MapSize(name, (width, height), (math.hypot(s.x, t.x), math.hypot(s.y, t.y)))


def is_unreadable(texture: Json) -> bool:
    """Whether it has an image in a format that pyrt lacks, such as KTX2."""
    if texture["image"] and not media_type(texture["image"]):
        try:
            UntaggedImageTexture(texture["image"])
        except ValueError:
            return True
    return False


def how_to_convert(texture: Json) -> str:
    """The remedy for one that `is_unreadable`."""
    said = "Save the model with PNG or JPEG images."
    return f"{said} {_FROM_KTX2}" if unread_format(texture["image"]) == "KTX2" else said


class _Images(NamedTuple):
    name: str  # of each, in messages
    uv_sets: UvSets

    def reader(self, texture: Json | None, data: bool) -> _Reader | None:
        if not texture or not (image := self.image(texture, data)):
            return None
        return _Reader(image, _rows(texture), self.uv_sets(uv_set(texture)))

    def image(self, texture: Json, data: bool) -> UntaggedImageTexture | None:
        if not texture or not texture["image"]:
            return None
        if kind := unread_format(texture["image"]):
            warn(
                f"pyrt cannot read {kind} images, so the model is drawn without them. "
                + how_to_convert(texture)
            )
            return None
        sampler = texture["sampler"]
        across, down = (_WRAPS.get(sampler.get(key), "repeat") for key in ("wrapS", "wrapT"))
        filter = "nearest" if sampler.get("magFilter") == _NEAREST else "bilinear"
        try:
            return UntaggedImageTexture(
                texture["image"], data, (across, down), filter, name=self.name
            )
        except ValueError as error:
            warn(f"{error} The model is drawn without it.")
            return None

    def scaled(
        self, texture: Json | None, given: Sequence[float], first: int = 0, data: bool = False
    ) -> Texture:
        """The factors, times as many of a texture's channels, from the first."""
        factors = tuple(map(float, given))
        if image := self.reader(texture, data):
            return Bound(_scaled, image=image, factors=factors, first=first)
        return factors if factors[1:] else factors[0]


def _rows(texture: Json) -> tuple[Vec3, Vec3]:
    """The matrix from a surface's (s, t, 1) to the image's. glTF's t runs down."""
    moves = texture.get("extensions", {}).get(TRANSFORM, {})
    cos, sin = math.cos(moves.get("rotation", 0)), math.sin(moves.get("rotation", 0))
    (wide, tall), (right, lower) = moves.get("scale", (1, 1)), moves.get("offset", (0, 0))
    return Vec3(cos * wide, sin * tall, float(right)), Vec3(-sin * wide, cos * tall, float(lower))


def _turned_axes(texture: Json) -> tuple[Vec2, Vec2]:
    """The image's right and up in tangent space, where a viewer derives tangents from its UVs."""
    (a, b, _), (c, d, _) = _rows(texture)
    sign = -1.0 if a * d < b * c else 1.0
    right = Vec2(sign * float(d), sign * float(c)) * (1 / (math.hypot(c, d) or 1.0))
    return right, Vec2(-sign * right.y, sign * right.x)


def _scaled(p: Vec3, image: _Reader, factors: tuple[float, ...], first: int) -> Channels:
    pairs = zip(factors, read(image, p)[first:], strict=False)
    return tuple(factor * channel for factor, channel in pairs)


def _normal(p: Vec3, image: _Reader, axes: tuple[Vec2, Vec2], scale: float) -> Vec3:
    x, y, z = (2 * channel - 1 for channel in read(image, p)[:3])
    return Vec3((axes[0] * x + axes[1] * y) * scale, z)


def _occlusion(p: Vec3, image: _Reader, by: float) -> Field:
    return 1 + by * (read(image, p)[0] - 1)


def _angle(p: Vec3, image: _Reader, more: float) -> Field:
    x, y, *_ = read(image, p)
    return np.arctan2(y - 0.5, x - 0.5) + more


def _tinted(p: SurfaceInteraction, color: Texture) -> Vec3:
    return rgb(read(color, p)) * p.vertex_color


def _further_uv(p: SurfaceInteraction, corners: Buffer) -> Vec2:
    at = on_mesh(p)
    numbers = lookup(corners, at.face)
    first, second, third = (Vec2(*numbers[k : k + 2]) for k in (0, 2, 4))
    return first + (second - first) * at.b + (third - first) * at.c


def _opacity(p: Vec3, own: Texture, cutoff: float | None) -> Field:
    opacity = read(own, p)[0] * vertex_alpha(p)
    return opacity if cutoff is None else np.where(opacity >= cutoff, 1.0, 0.0)
