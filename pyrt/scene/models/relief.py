"""How a model's own normal maps tilt its surface, averaged over each of its patches."""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .blurring import batches, spline
from .lattices import Patches
from .normals import Floats, Integers, Reals, dot, unit
from .own import NormalMap

Tilts = NDArray[np.complex64]  # angles: toward the tangent, and i times toward the bitangent


class Mapped(NamedTuple):
    """Faces that have one normal map, with the UVs and the tangents of their corners."""

    image: NormalMap
    faces: Integers
    uv: Floats
    tangents: Floats

    @property
    def contents(self) -> tuple[object, ...]:
        """All that its tilts depend on, for a cache's key."""
        (image, rows, axes, scale), texels = self.image, self.image.image.texels
        numbers = np.array([x for vector in (*rows, *axes) for x in vector])
        return texels.records, texels.layout, texels.size, image.wrap, numbers, scale, *self[1:]


def tilts(patches: Patches, maps: Iterable[Mapped]) -> Floats:
    """For each patch, a vector in its face: the way that the normal leans, times the angle.

    Unlike what the maps hold, that is continuous across seams and mirrors.
    """
    surface, found = patches.surface, np.zeros_like(patches.points)
    for image, faces, uv, tangents in maps:
        pyramid, rows = _Pyramid(image), np.array([[*row] for row in image.rows], np.float32)
        places = np.stack([uv[..., 0], 1 - uv[..., 1]], axis=-1) @ rows[:, :2].T + rows[:, 2]
        corners, slots = surface.points[surface.faces[faces]], np.full(len(surface.faces), -1)
        slots[faces] = np.arange(len(faces))
        levels = pyramid.levels(_rates(corners, places) * patches.spacing)
        (chosen,) = np.nonzero(slots[patches.faces] >= 0)
        for batch in batches(len(chosen), 2**15):
            some = chosen[batch]
            face, weights = patches.faces[some], patches.weights[some, None]
            slot, flat = slots[face], surface.flat[face]
            tilt = pyramid.at((weights @ places[slot])[:, 0], levels[slot])
            normal, tangent = (
                (weights @ surface.smooth[face])[:, 0],
                (weights @ tangents[slot])[:, 0],
            )
            normal, sign = unit(normal), np.sign(tangent[:, 3])
            upward = unit(np.cross(normal, tangent[:, :3]))
            lean = np.cross(upward, normal) * tilt.real[:, None]
            lean += upward * (tilt.imag * sign)[:, None]
            # The shortest turn from the smooth normal to the face's lays it in the face.
            rise = dot(lean, flat) / np.maximum(1 + dot(normal, flat), 0.1)
            found[some] = lean - (normal + flat) * rise[:, None]
    return found


def _rates(corners: Floats, places: Floats) -> Reals:
    """How steeply each of the image's two coordinates changes over each face."""
    first, second = (corners[:, k] - corners[:, 0] for k in (1, 2))
    a, b = ((places[:, k] - places[:, 0])[..., None] for k in (1, 2))
    across, normal = a * second[:, None] - b * first[:, None], np.cross(first, second)
    rates: Reals = np.sqrt(dot(across, across) / np.maximum(dot(normal, normal), 1e-20)[:, None])
    return rates


class _Pyramid:
    """A normal map, halved along either axis as often as is asked, so that it does not alias."""

    def __init__(self, image: NormalMap) -> None:
        texels, self._wrap = image.image.texels, image.image.wrap
        self._size = width, height = texels.size
        full = np.empty(width * height, np.complex64)
        right, up = (image.scale * complex(axis.x, axis.y) for axis in image.axes)
        for some in batches(len(full), 2**16):
            index = np.arange(some.start, min(some.stop, len(full)), dtype=np.int32)
            x, y, z = (2 * part - 1 for part in texels.read(index, color=False)[:3])
            lean = right * x + up * y
            size = np.maximum(abs(lean), 1e-12)
            # A normal that points well into the surface is the black between a map's islands.
            full[some] = lean * (np.arctan2(size, z) / size * (z > -0.5))
        self._levels: dict[tuple[int, int], Tilts] = {(0, 0): full.reshape(height, width)}

    def levels(self, footprints: Reals) -> Integers:
        """For widths and heights as shares of the image: the halvings that give such texels."""
        halvings = np.rint(np.log2(np.clip(footprints, 1e-9, 1) * self._size))
        return np.maximum(halvings, 0).astype(np.int32)

    def at(self, places: Floats, levels: Integers) -> Tilts:
        """A B-spline blends the texels, since a bilinear blend's slope would show their squares."""
        found, codes = np.zeros(len(places), np.complex64), levels[:, 0] * 32 + levels[:, 1]
        for code in np.flatnonzero(np.bincount(codes)).tolist():
            image, (some,) = self._level(*divmod(code, 32)), np.nonzero(codes == code)
            height, width = image.shape
            place = places[some].T * np.array([[width], [height]], np.float32) - 0.5
            nearest = np.rint(place)
            across, down = spline(place - nearest)
            columns, rows = nearest.astype(np.intp)[:, None] + np.arange(-1, 2)[:, None]
            starts = _wrapped(rows, height, self._wrap[1]) * width
            texels = image.take(starts[:, None] + _wrapped(columns, width, self._wrap[0]))
            found[some] = ((texels * across).sum(axis=1) * down).sum(axis=0)
        return found

    def _level(self, across: int, down: int) -> Tilts:
        if (across, down) not in self._levels:
            if across > down:
                level = _halved(self._level(across - 1, down), 1, self._wrap[0])
            else:
                level = _halved(self._level(across, down - 1), 0, self._wrap[1])
            self._levels[across, down] = level
        return self._levels[across, down]


def _halved(image: Tilts, axis: int, wrap: str) -> Tilts:
    """With a tent filter, four texels wide."""
    count = image.shape[axis]
    half = (count + 1) // 2
    centres = (np.arange(half) + 0.5) * (count / half) - 0.5
    taps = np.floor(centres).astype(np.intp) + np.arange(-1, 3)[:, None]
    weights = np.expand_dims((2 - abs(taps - centres)) / 4, 2 - axis).astype(np.float32)
    pairs = zip(_wrapped(taps, count, wrap), weights, strict=True)
    first, *rest = (image.take(tap, axis) * weight for tap, weight in pairs)
    return sum(rest, first)  # type: ignore[no-any-return]


def _wrapped(index: Integers, count: int, wrap: str) -> Integers:
    if wrap == "clamp":
        return np.clip(index, 0, count - 1)
    if wrap == "repeat":
        return index % count
    return np.minimum(index % (2 * count), (-1 - index) % (2 * count))
