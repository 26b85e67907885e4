"""glTF and GLB: the triangles of the default scene, at rest, with the document that holds them."""

from __future__ import annotations

from functools import cache

import numpy as np
from numpy.typing import NDArray

from . import copies, normals
from .asset import gltf_materials, reading
from .asset.document import Asset, Json
from .asset.nodes import Hierarchy, Matrices
from .model import Origin, check_count
from .references import References
from .submeshes import Submesh

_FLAT = 1e-4
_MOST_ROWS = 2**27  # of an accessor, which need have no bytes to back them


def read(data: bytes, name: str, references: References) -> list[Submesh]:
    tree, binary = reading.parse(data)
    asset = Asset(tree)
    hierarchy, meshes = Hierarchy(asset), asset.all("meshes")
    counts = {
        (node, k): asset.count_triangles(primitive)
        for node in hierarchy.shown
        for k, primitive in enumerate(meshes[asset.all("nodes")[node]["mesh"]]["primitives"])
    }
    check_count(sum(counts.values()))
    copied = [(hierarchy.count_instances(node) - 1, n) for (node, _), n in counts.items() if n]
    largest = max((faces for number, faces in copied if number), default=1)
    copies.check_count(sum(number for number, _ in copied), largest)
    if (most := max((each["count"] for each in asset.all("accessors")), default=0)) > _MOST_ROWS:
        check_count(most // 3)
    reading.fill(asset, binary, references)

    @cache
    def material(index: int | None) -> Json:
        return {} if index is None else gltf_materials.taken_out(asset, index)

    pieces = []
    for node, k in (place for place, count in counts.items() if count):
        said = asset.all("nodes")[node]
        mesh = meshes[said["mesh"]]
        primitive, (first, *ancestors) = mesh["primitives"][k], hierarchy.names(node)
        worn = material(primitive.get("material"))
        called = first, mesh.get("name"), *ancestors, worn.get("name")
        names = (str(each or "").strip() for each in called)
        own, *aliases = list(dict.fromkeys(filter(None, names))) or [name]
        sets = {0, *map(gltf_materials.uv_set, gltf_materials.textures(worn))}
        given = _attributes(asset, primitive, said.get("weights") or mesh.get("weights", []), sets)
        instance, matrices, others = _largest(hierarchy.matrices(node, primitive))
        mirrored = bool(np.sign(np.linalg.det(matrices[..., :3])).sum() < 0)
        faces = asset.triangles(primitive)[:, :: -1 if mirrored else 1]
        if faces.size < len(given["POSITION"]):  # primitives may share one long list of vertices
            used, places = np.unique(faces.astype(np.uint32), return_inverse=True)
            given = {key: each[used] for key, each in given.items()}
            faces = places.astype(np.int32).reshape(-1, 3)
            matrices = matrices[used] if len(matrices) > 1 else matrices
        rows = {key: _placed(key, each, matrices, mirrored) for key, each in given.items()}
        arrays = rows.pop("POSITION"), faces, rows.pop("TEXCOORD_0", None), rows.pop("NORMAL", None)
        colors = rows.pop("COLOR_0", None)
        origin = Origin(asset, node, said["mesh"], k, instance, mirrored, others)
        pieces.append(Submesh(own, *arrays, tuple(aliases), worn, (), colors, rows, origin))
    return pieces


def _attributes(
    asset: Asset, primitive: Json, weights: list[float], uv_sets: set[int]
) -> dict[str, NDArray[np.float64]]:
    """Those that a render or a bake reads, with the morph targets at their default weights."""
    there = primitive["attributes"]
    frame = ("NORMAL", "TANGENT") if "NORMAL" in there else ()
    names = "POSITION", "COLOR_0", *frame, *(f"TEXCOORD_{n}" for n in sorted(uv_sets))
    rows = {name: asset.attribute(primitive, name) for name in names if name in there}
    if len(set(map(len, rows.values()))) > 1:
        raise IndexError("a primitive's attributes differ in length")
    for weight, target in zip(weights, primitive.get("targets", ()), strict=False):
        for name in rows.keys() & target.keys() if weight else ():
            step = asset.numbers(target[name])
            rows[name][:, : step.shape[1]] += weight * step
    return rows


def _largest(instances: Matrices) -> tuple[int, Matrices, Matrices]:
    """The largest instance, its matrices, and those from it to the others that have any size."""
    if len(instances) > 1:
        # One that is squashed flat needs some depth, for rays to find their way in.
        left, sizes, right = np.linalg.svd(instances[:, 0, :, :3])
        flat = sizes[:, 2] < _FLAT * sizes[:, 1]
        sizes[:, 2] = _FLAT * sizes[:, 1]
        instances[flat, 0, :, :3] = (left * sizes[:, None] @ right)[flat]
    volumes = abs(np.linalg.det(instances[:, 0, :, :3]))
    first = int(np.argmax(volumes >= 0.999 * volumes.max()))
    others = instances[(volumes > 1e-18 * volumes.max()) & (np.arange(len(volumes)) != first), 0]
    if len(others):
        others = others @ np.linalg.inv(np.vstack([instances[first, 0], (0, 0, 0, 1)]))
    return first, instances[first], others


def _placed(
    name: str, rows: NDArray[np.float64], matrices: Matrices, mirrored: bool
) -> NDArray[np.floating]:
    """An attribute in the scene. There is one matrix, or one for each vertex."""
    linear, sign = matrices[..., :3], -1 if mirrored else 1
    if name == "COLOR_0":
        return rows
    if name == "POSITION":
        return normals.times(linear, rows) + matrices[..., 3]
    if name == "NORMAL":
        return normals.unit(sign * normals.times(normals.cofactors(linear), rows))
    if name == "TANGENT":
        return np.column_stack(
            [normals.unit(normals.times(linear, rows[:, :3])), sign * rows[:, 3]]
        )
    return np.column_stack([rows[:, 0], 1 - rows[:, 1]])  # glTF's v runs down
