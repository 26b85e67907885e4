"""The transform from a model's meshes to the preview, and a copy of the model where none serves."""

from __future__ import annotations

from collections.abc import Iterator
from copy import deepcopy
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from ...errors.notices import warn
from ...library.mesh_stages import FittedModel
from ...scene.models import converting
from ...scene.models.asset import vertices
from ...scene.models.asset.building import v_down
from ...scene.models.asset.document import Asset
from ...scene.models.asset.nodes import Hierarchy
from ...scene.models.asset.pruning import prune
from ...scene.models.atlas import Atlas
from ...scene.models.model import Origin
from ...scene.models.normals import Floats, dot, unit
from ...scene.models.repainting import substitute
from ..baking.uv_check import NOTICEABLE
from .importer import Importer

Array = NDArray[np.float64]

_NEAR = 2e-4  # where the model is 2 long
_ALIGNED = 0.999  # the cosine between two normals
_FLATTENED = 1e5  # a matrix with this condition number has no inverse that float32 can use
_REST_SETS = 2, 3, 4


class MeshSpace:
    """`reasons` say why the model's own file will not do, if it will not.

    All instances of a mesh wear what its leader does, as in the preview.
    """

    def __init__(
        self, fitted: FittedModel, new_uvs: Atlas | None, reads_normal: bool, importer: Importer
    ) -> None:
        self._model, self._chosen, self._new_uvs = fitted.mesh.model, fitted.chosen, new_uvs
        model, self._to_preview = self._model, fitted.mesh.transform.matrix()
        self._leaders = sorted(set(compress(model.leaders(self._chosen), self._chosen)))
        self._origins = [part.origin for part in model.parts if part.origin]
        self._fold = self._largest_placing()
        self.reasons = list(self._reasons(reads_normal, importer))
        if self.reasons and not self._origins:
            self._origins = converting.origins(model, [False] * len(model.parts))
            self._fold = self._largest_placing()
        self.lacks_normals = not any(map(self._has_normals, self._leaders))
        self.is_flat = not all(map(self._has_normals, self._leaders))

    @property
    def matrices(self) -> tuple[Array, Array]:
        """From a mesh to the preview, and back."""
        return self._fold[:3], np.asarray(np.linalg.inv(self._fold)[:3], np.float64)

    @property
    def scale(self) -> float:
        return float(np.cbrt(abs(np.linalg.det(self._fold))))

    def _largest_placing(self) -> Array:
        """That of the largest worn part, which so looks right even in the model's own file."""
        model, placing = self._model, np.eye(4)
        if self._origins:
            largest = max(self._leaders, key=lambda k: model.areas[model.parts[k].faces].sum())
            origin = self._origins[largest]
            own = Hierarchy(origin.asset).matrices(origin.node, origin.said)[origin.instance]
            if np.linalg.cond((middle := np.median(own, axis=0))[:, :3]) < _FLATTENED:
                placing[:3] = middle
        return np.asarray(self._to_preview @ placing, np.float64)

    def _reasons(self, reads_normal: bool, importer: Importer) -> Iterator[str]:
        worn = [self._origins[k] for k in self._leaders] if self._origins else []
        moves = any("JOINTS_0" in x.said["attributes"] or "targets" in x.said for x in worn)
        if moves and importer.deforms:
            yield "the pattern would slide over its meshes as they bend"
        elif not all(map(self._is_placed, self._leaders)):
            yield (
                "its parts are placed in ways that one shader cannot follow"
                if worn
                else "it lies too far from the origin for a GPU's numbers"
            )
        elif reads_normal and not all(map(self._is_turned, self._leaders)):
            yield "the preview's normals are not in that file"
        elif importer.needs_gltf and not self._origins:
            yield "the shader counts on the axes and units that the engine gives a glTF file"
        if self._new_uvs:
            yield "the maps lie on new UVs"

    def _is_placed(self, part: int) -> bool:
        own = self._own(part, "POSITION").astype(np.float32)
        gaps = (own - self._rest(part)[0]) @ self._fold[:3, :3].T
        return bool(abs(gaps).max() < _NEAR)

    def _is_turned(self, part: int) -> bool:
        if self._has_normals(part):
            own = self._own(part, "NORMAL")
        else:
            a, b, c = self._own(part, "POSITION").swapaxes(0, 1)
            own = np.cross(b - a, c - a)[:, None]
        areas = self._model.areas[self._model.parts[part].faces]
        astray = (dot(unit(own), self._rest(part)[1]) < _ALIGNED).any(axis=1)
        return bool(areas[astray].sum() <= NOTICEABLE * areas.sum())

    def _has_normals(self, part: int) -> bool:
        if self._origins:
            return "NORMAL" in self._origins[part].said["attributes"]
        return self._model.normals is not None

    def _own(self, part: int, name: str) -> Array:
        """What the file has at each corner of each of the part's faces, in the model's order."""
        model = self._model
        if self._origins:
            origin = self._origins[part]
            corners = origin.asset.triangles(origin.said)[:, _order(origin)]
            return origin.asset.attribute(origin.said, name)[corners]
        rows = model.vertices if name == "POSITION" else model.normals
        return np.asarray(rows)[model.faces[model.parts[part].faces]]

    def _rest(self, part: int) -> tuple[Array, Floats]:
        """Likewise, the positions and normals that the transform takes to the preview's."""
        model, back = self._model, np.linalg.solve(self._fold, self._to_preview)
        span = model.parts[part].faces
        normals = unit(model.corner_normals[span] @ np.linalg.inv(back[:3, :3]))
        normals[~normals.any(axis=-1)] = 0, 0, 1  # a zero would stand for no rest position
        return model.vertices[model.faces[span]] @ back[:3, :3].T + back[:3, 3], normals

    def document(self) -> Asset:
        """The model's, with further UV sets on the worn parts."""
        before = self._origins[0].asset
        asset, changed = before.copy(), {}
        for part in self._leaders:
            origin, span = self._origins[part], self._model.parts[part].faces
            primitive = deepcopy(origin.said)
            sets = {f"TEXCOORD_{n}": rows for n, rows in self._sets(part, origin).items()}
            if sets.keys() & primitive["attributes"].keys():
                warn(
                    "The model has further UV sets, and its copy puts others in their place. Maps "
                    "that lie on those are wrong there, on the parts that wear the shader."
                )
            everywhere = np.ones(span.stop - span.start, bool)
            corners = {name: rows[:, _order(origin)] for name, rows in sets.items()}
            vertices.give(asset, primitive, corners, everywhere)
            changed[origin.mesh, origin.primitive, self._chosen[part]] = primitive, 0
        wearers = [(x, worn) for x, worn in zip(self._origins, self._chosen, strict=True) if worn]
        substitute(asset, Hierarchy(before).shown, wearers, changed)
        prune(asset, before)
        return asset

    def _sets(self, part: int, origin: Origin) -> dict[int, Floats]:
        """By their numbers, among which glTF allows no gap."""
        rest = np.concatenate(self._rest(part), axis=-1, dtype=np.float32)
        blank = v_down(np.zeros_like(rest[..., :2]))
        sets = {n: blank for n in (0, 1) if f"TEXCOORD_{n}" not in origin.said["attributes"]}
        if atlas := self._new_uvs:
            span, sets[1] = self._model.parts[part].faces, blank.copy()
            own = (atlas.faces >= span.start) & (atlas.faces < span.stop)
            sets[1][atlas.faces[own] - span.start] = v_down(atlas.uv[own])
        return sets | dict(zip(_REST_SETS, np.split(rest, len(_REST_SETS), axis=-1), strict=True))


def _order(origin: Origin) -> slice:
    """Between the order of a face's corners in the file and in the model."""
    return slice(None, None, -1 if origin.mirrored else 1)
