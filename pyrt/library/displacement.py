"""A texture's height as real geometry, on a ball or a square."""

from __future__ import annotations

from collections.abc import Callable, Hashable

import numpy as np
from numpy.typing import NDArray

from ..backends.mapping import Mapper
from ..errors.notices import announce, warn
from ..ir.graph import variable
from ..ir.ops import F32
from ..maths.vec import Field, Vec3
from ..scene.shapes.mesh import Mesh
from ..shading.graph import MaterialGraph, untraced
from ..shading.interaction import SurfaceInteraction
from ..shading.material import Material
from ..shading.outputs import Outputs
from ..tracing.inputs import Layout
from ..tracing.live import Fixed, TraceCache, trace_live
from ..tracing.recording import recording
from ..tracing.rows import structure
from ..tracing.tracer import Tracer, lift
from ..tracing.tree import leaves
from .haste import hurried
from .slices import Globe, Slice, grid_faces

BALL_CELLS, PLANE_CELLS = 128, 320  # along a side of each of a cube's faces, and of the square
COARSER = 4  # times, in haste

Points = NDArray[np.floating]
Grid = tuple[Points, NDArray[np.integer], Points]  # vertices, faces and normals

_last: dict[Hashable, tuple[Material, Mesh]] = {}  # so that moving the camera measures nothing


class _Raised(Material):
    """A material as it is at the foot of each point. `scale` is the scene's units to its one."""

    def __init__(self, material: Material, region: Globe | Slice, scale: float) -> None:
        self.material, self.region, self.scale = material, region, scale

    def foot(self, p: Vec3) -> SurfaceInteraction:
        if isinstance(self.region, Globe):
            return SurfaceInteraction.on(self.region, p.normalized())
        return self.region.point(0.5 * p.x, -0.5 * p.z)

    def rise(self, p: Vec3) -> Field | None:
        return self.material.read(self.foot(p), lambda outputs: outputs.raised(self.scale).bump)

    def outputs(self, p: SurfaceInteraction) -> Outputs:
        return self.material.outputs(self.foot(p)).raised(self.scale)


def ball(material: Material) -> Mesh:
    """Of radius 1, about the origin."""
    return _displaced(_Raised(material, Globe(1.0, Vec3(0.0, 0.0, 0.0)), 1.0), _ball, BALL_CELLS)


def plane(material: Material, region: Slice, displace: bool) -> Mesh:
    """A square slice, laid level from −1 to 1 in x and z."""
    raised = _Raised(material, region, 2 / region.width)
    return _displaced(raised, _square, PLANE_CELLS) if displace else Mesh(*_square(1)[:2], raised)


def _ball(cells: int) -> Grid:
    side = np.tan(np.linspace(-np.pi / 4, np.pi / 4, cells + 1)).round(12)
    front = np.stack(np.broadcast_arrays(side, side[:, None], 1.0), axis=-1).reshape(-1, 3)
    sides = [np.roll(front * flip, k, axis=1) for flip in (1, (-1, 1, -1)) for k in range(3)]
    faces = np.vstack([grid_faces(len(side), len(side)) + k * len(front) for k in range(6)])
    points = np.vstack(sides) / np.linalg.norm(np.vstack(sides), axis=1, keepdims=True)
    return points, faces, points


def _square(cells: int) -> Grid:
    side = np.linspace(-1, 1, cells + 1)
    points = np.stack(np.broadcast_arrays(side, 0.0, -side[:, None]), axis=-1).reshape(-1, 3)
    return points, grid_faces(len(side), len(side)), np.broadcast_to((0.0, 1.0, 0.0), points.shape)


def _displaced(raised: _Raised, grid: Callable[[int], Grid], cells: int) -> Mesh:
    """It keeps the normals that it had: the bump tilts them, in finer detail than faces could."""

    def mesh(cells: int) -> Mesh:
        points, faces, normals = grid(cells)
        heights = np.nan_to_num(_heights(raised, points.astype(np.float32)), posinf=0, neginf=0)
        if isinstance(raised.region, Globe):  # a pit stops short of the centre
            heights = np.maximum(heights, -0.99)
        return Mesh(points + normals * heights[:, None], faces, normals=normals)

    written = untraced(raised)  # each trace of it is another graph
    key = structure(written), *(x for x in leaves(written) if isinstance(x, float | np.number))
    if key not in _last:
        if haste := hurried.get():
            haste.is_coarse = True
            return mesh(cells // COARSER).wearing(raised)
        announce("Displacing the surface…")
        _last.clear()
        _last[key] = raised, mesh(cells)
    return _last[key][1].wearing(raised)


def _heights(raised: _Raised, points: Points) -> Points:
    material = raised.material
    if type(material) is MaterialGraph and material.form.bump is not None:
        return _kernels.get(raised, _Kernel)(raised, points)
    if (bump := raised.rise(Vec3(*points.T))) is None:
        warn("Nothing is displaced: the texture has no height. Define height(p), or a bump.")
    return np.broadcast_to(0.0 if bump is None else bump, len(points))


class _Kernel:
    """Computes the heights, whatever the material's floats are."""

    def __init__(self, raised: _Raised) -> None:
        self.fixed: Fixed
        (self._mapper, self._layout), self.fixed = trace_live(raised, self._trace)

    @recording()
    def _trace(self, live: _Raised) -> tuple[Mapper, Layout]:
        point = tuple(variable(F32) for _ in range(3))
        height = (lift(live.rise(Vec3(*map(Tracer, point))), F32),)
        layout = Layout(live, height)
        return Mapper([point], [height], layout, fused=False), layout

    def __call__(self, raised: _Raised, points: Points) -> Points:
        (heights,) = self._mapper([points], (len(points),), self._layout.pack(raised), 1)
        return np.asarray(heights, np.float32)


_kernels: TraceCache[_Kernel] = TraceCache(4)
