"""MikkTSpace: the tangents that engines and modellers agree on, so a normal map suits them all."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from ..cache import MODELS
from .normals import Floats, Reals, distinct, dot, unit


def signed_areas(uv: Reals) -> NDArray[np.float64]:
    """Of triangles of shape (faces, 3, 2). A mirrored one's is negative."""
    (du, dv), (eu, ev) = ((uv[:, k].astype(np.float64) - uv[:, 0]).T for k in (1, 2))
    return (du * ev - dv * eu) / 2  # type: ignore[no-any-return]


def of_corners(points: Floats, normals: Floats, uv: Floats) -> Floats:
    """From arrays of shape (faces, 3, k), the unit tangents and their signs: (faces, 3, 4).

    A tangent points along u, and sign · normal × tangent along v. Corners that are alike in
    position, normal, uv and sign share one: the mean of their faces', weighed by angle.
    """
    given = points, normals, uv
    return MODELS.arrays(("tangents", given), lambda: (_of_corners(*given),))[0]


def _of_corners(points: Floats, normals: Floats, uv: Floats) -> Floats:
    areas = signed_areas(uv)
    rises, edges = uv[:, 1:, 1] - uv[:, :1, 1], points[:, 1:] - points[:, :1]
    along_u = edges[:, 0].astype(np.float64) * rises[:, 1:] - edges[:, 1] * rises[:, :1]
    along_u = unit(along_u * np.sign(areas)[:, None])

    def level(vectors: Floats) -> Floats:
        return unit(vectors - normals * dot(normals, vectors)[..., None])

    onward, back = (level(np.roll(points, step, axis=1) - points) for step in (-1, 1))
    angles = np.arccos(np.clip(dot(onward, back), -1, 1))
    shares = (level(along_u[:, None]) * angles[..., None]).reshape(-1, 3)
    signs = np.repeat(np.where(areas < 0, np.float32(-1), np.float32(1)), 3)
    _, groups = distinct(*(rows.reshape(len(signs), -1) for rows in (points, normals, uv, signs)))
    sums = np.stack([np.bincount(groups, share) for share in shares.T], axis=1)
    tangents = unit(sums)[groups]

    # Where the UVs give no direction, glTF still wants a unit vector.
    lost = ~tangents.any(axis=1)
    across = normals.reshape(-1, 3)[lost]
    tangents[lost] = unit(np.cross(across, np.eye(3)[abs(across).argmin(axis=1)]))
    return np.column_stack([tangents, signs]).reshape(-1, 3, 4)
