"""A texture's height as real geometry, on a ball or a square."""

from __future__ import annotations

from collections.abc import Hashable

import numpy as np
from numpy.typing import NDArray

from ..errors.notices import announce, warn
from ..maths.vec import Vec3
from ..scene.shapes.mesh import Mesh
from ..shading.graph import untraced
from ..shading.interaction import SurfaceInteraction
from ..shading.material import Material
from ..shading.outputs import Outputs
from ..tracing.rows import structure
from ..tracing.tree import leaves
from .slices import Globe, Slice, grid_faces

BALL_CELLS, PLANE_CELLS = 128, 320  # along a side of each of a cube's faces, and of the square

_last: dict[Hashable, tuple[Material, Mesh]] = {}  # so that moving the camera measures nothing


class _Raised(Material):
    """A material as it is at the foot of each point. `scale` is the scene's units to its one."""

    def __init__(self, material: Material, region: Globe | Slice, scale: float) -> None:
        self.material, self.region, self.scale = material, region, scale

    def foot(self, p: Vec3) -> SurfaceInteraction:
        if isinstance(self.region, Globe):
            return SurfaceInteraction.on(self.region, p.normalized())
        return self.region.point(0.5 * p.x, -0.5 * p.z)

    def outputs(self, p: SurfaceInteraction) -> Outputs:
        return self.material.outputs(self.foot(p)).raised(self.scale)


def ball(material: Material) -> Mesh:
    """Of radius 1, about the origin."""
    side = np.tan(np.linspace(-np.pi / 4, np.pi / 4, BALL_CELLS + 1)).round(12)
    front = np.stack(np.broadcast_arrays(side, side[:, None], 1.0), axis=-1).reshape(-1, 3)
    sides = [np.roll(front * flip, k, axis=1) for flip in (1, (-1, 1, -1)) for k in range(3)]
    faces = np.vstack([grid_faces(len(side), len(side)) + k * len(front) for k in range(6)])
    points = np.vstack(sides) / np.linalg.norm(np.vstack(sides), axis=1, keepdims=True)
    raised = _Raised(material, Globe(1.0, Vec3(0.0, 0.0, 0.0)), 1.0)
    return _displaced(raised, points, faces, points)


def plane(material: Material, region: Slice, displace: bool) -> Mesh:
    """A square slice, laid level from −1 to 1 in x and z."""
    side = np.linspace(-1, 1, PLANE_CELLS + 1 if displace else 2)
    points = np.stack(np.broadcast_arrays(side, 0.0, -side[:, None]), axis=-1).reshape(-1, 3)
    raised = _Raised(material, region, 2 / region.width)
    faces, up = grid_faces(len(side), len(side)), np.broadcast_to((0.0, 1.0, 0.0), points.shape)
    return _displaced(raised, points, faces, up) if displace else Mesh(points, faces, raised)


def _displaced(
    raised: _Raised,
    points: NDArray[np.floating],
    faces: NDArray[np.integer],
    normals: NDArray[np.floating],
) -> Mesh:
    """It keeps the normals that it had: the bump tilts them, in finer detail than faces could."""
    written = untraced(raised)  # each trace of it is another graph
    key = structure(written), *(x for x in leaves(written) if isinstance(x, float | np.number))
    if key not in _last:
        announce("Displacing the surface…")
        foot = raised.foot(Vec3(*points.astype(np.float32).T))
        bump = raised.material.read(foot, lambda outputs: outputs.bump)
        if bump is None:
            warn("Nothing is displaced: the texture has no height. Define height(p), or a bump.")
        heights = np.broadcast_to(0.0 if bump is None else bump * raised.scale, len(points))
        heights = np.nan_to_num(heights, posinf=0, neginf=0)
        if isinstance(raised.region, Globe):  # a pit stops short of the centre
            heights = np.maximum(heights, -0.99)
        _last.clear()
        _last[key] = raised, Mesh(points + normals * heights[:, None], faces, normals=normals)
    return _last[key][1].wearing(raised)
