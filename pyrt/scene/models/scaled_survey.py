"""Curvature and occlusion at a scale that a texture chooses, with a model's normal maps in them."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import cached_property, partial
from typing import Protocol

import numpy as np

from ...errors.notices import warn
from ...maths.vec import Field, Vec3
from ..cache import MODELS
from . import relief
from .blurring import Blur, Sources
from .lattices import Lattice, Measured, Patches, TriangleMesh
from .ray_bundles import free_paths
from .survey import AXES, FaceTexture, hard_edges, turning

KEPT = 12  # measurements of one model. Those that were read longest ago make way.
MOST_CELLS = 4_000_000  # of a lattice
MOST_CROSSINGS = 10_000_000  # of rays with faces


class Surveyed(Protocol):
    @property
    def surface(self) -> TriangleMesh: ...

    @property
    def has_relief(self) -> bool: ...

    def normal_maps(self) -> Iterator[relief.Mapped]: ...


Measure = Callable[[Surveyed, float], Measured]


class Surveys:
    """A model's measurements. Each is made when a point first reads it."""

    def __init__(self, model: Surveyed) -> None:
        self._model, self._kept = model, dict[tuple[Measure, float], FaceTexture]()

    def curvature(self, radius: float, face: Field, weights: Vec3) -> Field:
        return self._texture(curvature, radius).at(face, weights)

    def occlusion(self, distance: float, face: Field, weights: Vec3) -> Field:
        found = np.clip(self._texture(occlusion, distance).at(face, weights), 0.0, 1.0)
        if not self._model.has_relief:
            return found
        # No ray meets a normal map. A hollow in it counts as the V-shaped groove that curves as
        # much, at whose foot the square of the cosine of the sides' slope is open.
        radius = max(distance / 8, 0.003, _finest(self._model.surface))
        slope = self.curvature(radius, face, weights) * (-radius * math.sqrt(2 * math.pi))
        return np.minimum(found, np.cos(np.clip(slope, 0.0, math.pi / 2)) ** 2)

    def _texture(self, measure: Measure, scale: float) -> FaceTexture:
        texture = self._kept.pop((measure, scale), None)
        if texture is None:
            texture = FaceTexture(f"{measure.__name__}_at", _Once(measure, self._model, scale))
        self._kept[measure, scale] = texture
        if len(self._kept) > KEPT:
            del self._kept[next(iter(self._kept))]
        return texture


class _Once:
    """Unlike functools.cache, it can be sent to a worker."""

    def __init__(self, measure: Measure, model: Surveyed, scale: float) -> None:
        self._measure = partial(measure, model, scale)

    @cached_property
    def _found(self) -> Measured:
        return self._measure()

    def __call__(self) -> Measured:
        return self._found


def _finest(surface: TriangleMesh) -> float:
    """The least σ that a lattice over so much area can show."""
    return float(f"{0.8 * math.sqrt(2 * surface.areas.sum() / MOST_CELLS):.2g}")


def curvature(model: Surveyed, radius: float) -> Measured:
    """As `survey.curvature`, with the divergence of the normal maps' tilts added."""
    surface = model.surface
    if radius < (finest := _finest(surface)):
        warn(
            f"This model has too much surface for p.curvature_at({radius:g}), so it is measured "
            f"at a radius of {finest:g}. Give that radius, or a larger one."
        )
        radius = finest

    def measure() -> Measured:
        lattice = Lattice(surface, _spacing(radius), MOST_CELLS)
        return lattice.table(Blur(_turns(model, radius), radius).at, batched=True)

    maps = (each.contents for each in model.normal_maps()) if model.has_relief else None
    return MODELS.arrays(("curvature_at", radius, surface, maps), measure)


def _spacing(sigma: float) -> float:
    """Of a lattice that holds what is blurred so much. It is finer where that costs little."""
    return min(max(0.7 * sigma, 0.0015), max(0.35 * sigma, 0.004), 0.02)


def _turns(model: Surveyed, radius: float) -> Sources:
    # Wide patches would average a normal map with what lies beyond the edges of its islands.
    surface, widest = model.surface, 0.006 if model.has_relief else 0.02
    patches = Patches(Lattice(surface, min(0.75 * radius, widest), MOST_CELLS))
    faces, areas = patches.faces, patches.areas
    turns = areas * (turning(surface) / np.maximum(surface.areas, 1e-30))[faces]
    on_faces = patches.points, surface.flat[faces], turns, areas
    pairs = zip(on_faces, hard_edges(surface, patches.spacing), strict=True)
    points, normals, turns, weights = (np.concatenate(pair, dtype=np.float32) for pair in pairs)
    if not model.has_relief:
        return Sources(points, normals, weights, turns)
    flows = np.zeros_like(points)
    flows[: len(faces)] = relief.tilts(patches, model.normal_maps()) * (areas / 2)[:, None]
    return Sources(points, normals, weights, turns, flows)


def occlusion(model: Surveyed, distance: float) -> Measured:
    """The share of an even sky's light that no face within the distance blocks."""
    surface = model.surface
    return MODELS.arrays(("occlusion_at", distance, surface), lambda: _occlusion(surface, distance))


def _occlusion(surface: TriangleMesh, distance: float) -> Measured:
    closest = math.sqrt(surface.areas.sum() * AXES / 2 / MOST_CROSSINGS)  # of the rays
    # A blur smooths what the rays find. Up to a pitch of 1.3 σ it leaves little noise.
    sigma = max(min(distance / 10, 0.012), closest / 1.3, 0.001)
    pitch = max(closest, min(1.3 * sigma, 0.008))
    patches = Patches(Lattice(surface, 1.2 * sigma))
    rays, clear, paths = np.zeros((3, len(patches.faces)), np.float32)
    for left, path in free_paths(patches, pitch):
        np.add.at(rays, left, np.float32(1))
        np.add.at(clear, left, (path > distance).astype(np.float32))
        np.add.at(paths, left, np.minimum(path, distance).astype(np.float32))
    # The blur would bring the darkness under a thin plate up through it. So a patch has little say
    # if few of its rays get clear, and the rest are stopped within the blur's reach.
    some = np.maximum(rays, 1)
    say = np.clip(
        np.maximum((clear / some / 0.35) ** 2, (paths / some / (8 * sigma)) ** 4), 3e-3, 1
    )
    normals = surface.flat[patches.faces]
    blur = Blur(Sources(patches.points, normals, rays * say, clear * say), sigma)
    lattice = Lattice(surface, max(sigma, _spacing(sigma)))
    return lattice.table(partial(blur.at, otherwise=1.0), batched=True)
