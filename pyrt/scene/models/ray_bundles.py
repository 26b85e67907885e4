"""Parallel rays through a whole model, with every face that each one crosses.

A ray that leaves a face goes as far as its next crossing. So each crossing is an exact sample of
what occludes that place, and they fall on a face by the cosine, as light does.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from .lattices import Patches
from .normals import Floats, Integers, Reals, ranks
from .survey import frames

_STEP = 2.0**-20  # of depth
_DEPTHS = 2**26  # steps to a ray, which leave a gap between rays that is wider than any model
_TOUCHING = 32  # steps. Faces that lie so close are the two sides of one sheet.


def free_paths(patches: Patches, pitch: float) -> Iterator[tuple[Integers, Reals]]:
    """For each bundle of rays, `pitch` apart: the patches left, and how far each ray gets."""
    corners = np.ascontiguousarray(patches.lattice.corners.transpose(2, 1, 0)).reshape(3, -1)
    for k, axes in enumerate(frames()):
        x, y, depth = (axes @ corners).reshape(3, 3, -1)
        # Each bundle is shifted, or all would cross at the model's centre.
        x, y = x / pitch + (k * 0.7549 + 0.3) % 1, y / pitch + (k * 0.5698 + 0.3) % 1
        faces, column, row, b, c = _crossings(x, y)
        first, second, third = depth
        depths = first[faces] + b * (second - first)[faces] + c * (third - first)[faces]
        keys = ((row << 16) + column) * _DEPTHS + (depths / _STEP).astype(np.int64)
        order = np.argsort(keys)
        keys, onward = keys[order], (patches.surface.flat @ axes[2] > 0)[faces[order]]
        ends = np.concatenate([keys[:1] - _DEPTHS, keys, keys[-1:] + _DEPTHS])
        stops = np.searchsorted(keys, keys + np.where(onward, _TOUCHING, -_TOUCHING)) + onward
        yield patches.under(faces, b, c)[order], abs(ends[stops] - keys) * _STEP


def _crossings(x: Floats, y: Floats) -> tuple[Integers, Integers, Integers, Reals, Reals]:
    """The whole-numbered points in triangles whose corners have shape (3, faces).

    Gives each one's face, column and row, and the weights of the second and third corners.
    """
    low, high = np.ceil(y.min(axis=0)), np.ceil(y.max(axis=0))
    wide = np.ceil(x.min(axis=0)) < np.ceil(x.max(axis=0))
    faces, rank = ranks(((high - low) * wide).astype(np.int32))
    row = low[faces].astype(np.int64) + rank
    x, y = x[:, faces].astype(np.float64), y[:, faces].astype(np.float64) - row
    left, right = np.full(len(row), np.inf), np.full(len(row), -np.inf)
    for k in range(3):
        met = (y[k] > 0) != (y[k - 1] > 0)
        # Both faces of an edge get the same number from this, so no ray slips between them.
        at = (x[k] * y[k - 1] - x[k - 1] * y[k]) / np.where(met, y[k - 1] - y[k], 1)
        left, right = (
            np.where(met, np.fmin(left, at), left),
            np.where(met, np.fmax(right, at), right),
        )
    (xb, xc), (yb, yc), start = x[1:] - x[0], y[1:] - y[0], np.ceil(left)
    spans, rank = ranks(np.maximum(np.ceil(right) - start, 0).astype(np.int32))
    column = start[spans].astype(np.int64) + rank
    along, area = column - x[0][spans], xb * yc - xc * yb
    inverse = 1 / np.where(area == 0, np.inf, area)
    b = along * (yc * inverse)[spans] + (y[0] * xc * inverse)[spans]
    c = -along * (yb * inverse)[spans] - (y[0] * xb * inverse)[spans]
    return faces[spans], column, row[spans], np.clip(b, 0, 1), np.clip(c, 0, 1)
