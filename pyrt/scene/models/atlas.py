"""Where the faces that share a set of maps lie on them."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np

from . import coverage, tangents, unwrapping
from .model import Model
from .normals import Floats, Indices, distinct, dot

_SLACK = 1e-3  # by which UVs may leave the map before it counts as repeating
_SIDES = 1e-5, 0.25  # of a texel: float32 tells no less apart, and more is a collapsed face's

# New UVs, for each choice of a model's parts. Every map of a set asks for them.
_unwrapped: WeakKeyDictionary[Model, dict[tuple[int, ...], Floats]] = WeakKeyDictionary()


class Atlas:
    """The faces of some `parts` that have an area, on their own UVs or on `fresh` ones.

    Textures go on reading the model's own as `p.uv`, so new UVs change no pattern.
    """

    def __init__(self, model: Model, parts: Sequence[int], fresh: bool = False) -> None:
        self.model, self.parts, self.fresh = model, tuple(parts), fresh
        worn = np.isin(model.face_parts, parts) & (model.areas > 0)
        self.faces = np.flatnonzero(worn).astype(np.int32)

    @cached_property
    def uv(self) -> Floats:
        """At each corner of each of `faces`: shape (faces, 3, 2)."""
        if self.fresh or self.model.uv is None:
            unwrap([self])
            return _unwrapped[self.model][self.parts]
        return self.model.uv[self.model.faces[self.faces]]

    @property
    def repeats(self) -> bool:
        return bool(self.uv.min() < -_SLACK or self.uv.max() > 1 + _SLACK)

    @cached_property
    def hidden_share(self) -> float:
        """How much of its surface has no texels of its own."""
        return coverage.hidden_share(self.uv, self.model.areas[self.faces])

    @property
    def area(self) -> float:
        """On the map, whose own is 1."""
        return float(abs(tangents.signed_areas(self.uv)).sum())

    def keeps_tangents(self, part: int) -> bool:
        """Whether the file has the part's, for these UVs. An engine then decodes with those."""
        return not self.fresh and self.model.parts[part].has_tangents

    @cached_property
    def tangents(self) -> Floats:
        """Like `uv`, with their signs: shape (faces, 3, 4)."""
        model, corners = self.model, self.model.faces[self.faces]
        found = tangents.of_corners(
            model.points[corners], model.corner_normals[self.faces], self.uv
        )
        if kept := list(filter(self.keeps_tangents, self.parts)):
            given = np.isin(model.face_parts[self.faces], kept)
            found[given] = model.more["TANGENT"][corners[given]]
        return found

    def texel_sides(self, size: tuple[int, int]) -> Floats:
        """For each face, a texel's width and height on the centred copy."""
        points, uv = self.model.points[self.model.faces[self.faces]], self.uv.astype(np.float64)
        edges, steps = points[:, 1:] - points[:, :1], uv[:, 1:, ::-1] - uv[:, :1, ::-1]
        along = edges[:, :1] * steps[:, 1, :, None] - edges[:, 1:] * steps[:, 0, :, None]
        areas = np.maximum(2 * abs(tangents.signed_areas(uv)), 1e-20)
        sides = np.sqrt(dot(along, along)) / areas[:, None] / size
        return np.asarray(np.clip(sides, *_SIDES), np.float32)

    @cached_property
    def islands(self) -> Indices:
        """A number for each face, the same for those that are joined on the map as on the model."""
        points = self.model.points[self.model.faces[self.faces]]
        kept, vertices = distinct(points.reshape(-1, 3), self.uv.reshape(-1, 2))
        roots = np.arange(len(kept), dtype=np.int32)
        while np.ptp(ends := roots[vertices].reshape(-1, 3), axis=1).any():
            np.minimum.at(roots, ends.ravel(), np.repeat(ends.min(axis=1), 3))
            while (roots != (higher := roots[roots])).any():
                roots = higher
        return ends[:, 0]


def is_mapped(model: Model, part: int) -> bool:
    """Whether it has UVs, beyond the zeros that stand for none."""
    return model.uv is not None and bool(model.uv[model.faces[model.parts[part].faces]].any())


def unwrap(atlases: Sequence[Atlas]) -> None:
    """Finds the UVs of those that are fresh, all in one go, which a tab asks the page for."""
    new = [a for a in atlases if a.fresh and a.parts not in _unwrapped.get(a.model, ())]
    problems = [unwrapping.problem(atlas.model, atlas.faces) for atlas in new]
    for atlas, uv in zip(new, unwrapping.solve(problems) if new else (), strict=True):
        _unwrapped.setdefault(atlas.model, {})[atlas.parts] = uv
