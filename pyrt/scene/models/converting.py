"""A glTF document for a model that came from another format, or from arrays."""

from __future__ import annotations

from collections.abc import Sequence
from copy import deepcopy

import numpy as np
from numpy.typing import NDArray

from ...errors.notices import warn
from ...images.maps import Map
from ...shading.image_texture import UntaggedImageTexture
from .asset import gltf_materials
from .asset.building import AssetBuilder, v_down
from .asset.document import Json, Numbers, objects
from .model import Model, Origin, Part
from .normals import Indices, distinct
from .own import or_plain
from .tangents import of_corners

_FAR = 256  # times its own size from the origin, where float32 would begin to cost it its shape


def origins(model: Model, covered: Sequence[bool]) -> list[Origin]:
    """Each part's place in a new document. The `covered` ones are given no images."""
    builder, name = AssetBuilder(), model.name
    paths = [part.path or (name,) for part in model.parts]
    nodes: dict[tuple[str, ...], int] = {}
    for path in (own[: k + 1] for own in paths for k in range(len(own))):
        if path not in nodes:
            nodes[path] = builder.node(path[-1], nodes.get(path[:-1]))
    offsets = _offsets(model, [path[0] for path in paths])
    for top, offset in offsets.items():
        if offset.any():
            builder.asset.all("nodes")[nodes[top,]]["translation"] = offset.tolist()

    found, known = [], dict[tuple[int, bool], int]()
    for part, path, hidden in zip(model.parts, paths, covered, strict=True):
        attributes, triangles = _vertices(model, part, offsets[path[0]], hidden)
        said = or_plain(part.material, "COLOR_0" in attributes)
        key = id(said), "TEXCOORD_0" in attributes and not hidden
        if key not in known:
            known[key] = builder.material(_portable(dict(said), key[1]))
        mesh, k = builder.primitive(nodes[path], attributes, triangles, known[key])
        found.append(Origin(builder.asset, nodes[path], mesh, k))
    return found


def _offsets(model: Model, tops: Sequence[str]) -> dict[str, NDArray[np.float64]]:
    """For each object, the point that its vertices are measured from."""
    ends: dict[str, list[NDArray[np.float64]]] = {}
    for part, top in zip(model.parts, tops, strict=True):
        points = model.vertices[np.unique(model.faces[part.faces])]
        ends.setdefault(top, []).extend([points.min(axis=0), points.max(axis=0)])
    offsets = {}
    for top, corners in ends.items():
        low, high = np.min(corners, axis=0), np.max(corners, axis=0)
        far = abs(low + high).max() / 2 > _FAR * (high - low).max()
        offsets[top] = (low + high) / 2 if far else np.zeros(3)
    return offsets


def _vertices(
    model: Model, part: Part, offset: NDArray[np.float64], hidden: bool
) -> tuple[dict[str, Numbers], Indices]:
    """As an engine wants them: one index for all the attributes of a corner."""
    source, normals = model.faces[part.faces].ravel(), model.corner_normals[part.faces]
    normals = normals.reshape(-1, 3).copy()
    normals[~normals.any(axis=1)] = 0, 0, 1  # of a face with no area
    corners = {
        "POSITION": (model.vertices[source] - offset).astype(np.float32),
        "NORMAL": normals,
    }
    if model.uv is not None and model.uv[source].any():
        corners["TEXCOORD_0"] = v_down(model.uv[source])
        if "normalTexture" in part.material and not hidden:
            frames = (
                x.reshape(-1, 3, x.shape[1])
                for x in (model.points[source], normals, model.uv[source])
            )
            corners["TANGENT"] = of_corners(*frames).reshape(-1, 4)
    if "COLOR_0" in model.more and (colors := model.more["COLOR_0"][source]).min() < 1:
        corners["COLOR_0"] = np.clip(colors, 0, 1)
    kept, labels = distinct(*corners.values())
    return {name: rows[kept] for name, rows in corners.items()}, labels.reshape(-1, 3)


def _portable(given: Json, mapped: bool) -> Json:
    """With its images as a .glb can hold them, or without them if it is not `mapped`."""
    said = deepcopy(given)
    for texture in gltf_materials.textures(said):
        image = texture["image"] if mapped else None
        if image and not gltf_materials.media_type(image):
            image = _as_png(image, said.get("name", "A part"))
        texture["image"] = image
    for _, holder in objects(said):
        for key in [key for key in holder if key.endswith("Texture") and not holder[key]["image"]]:
            del holder[key]
    return {**said, "doubleSided": True}  # these formats hide neither side of a face


def _as_png(image: bytes, material: str) -> bytes | None:
    try:
        pixels = UntaggedImageTexture(image, name=f"{material}'s image").pixels
    except ValueError as error:
        warn(f"{error} The part is written without it.")
        return None
    return Map("color", pixels).encode("png")
