"""The stages that a material is shown on, and the options of each."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from ..integrator.flat import Flat
from ..maths.functions import fract
from ..maths.vec import Vec3
from ..scene.camera import Camera
from ..scene.lights.sky import stars
from ..scene.lights.sun import Sun
from ..scene.media import Atmosphere
from ..scene.scene import Scene, two_perlin_spheres
from ..scene.shapes.annulus import Rings
from ..scene.shapes.box import Box
from ..scene.shapes.sphere import Sphere
from ..shading.interaction import SurfaceInteraction
from ..shading.material import Material
from ..shading.texture import Bound
from ..shading.unlit import look
from .params import Param
from .slices import OFF_LATTICE, PLANES, Slice, slice_of
from .studio import BALL_CAMERA, in_studio

if TYPE_CHECKING:
    from .mesh_stages import FittedModel

VIEWS = ("ball", "spheres", "flat", "planet", "shaderball", "plane", "cube")


def view_params(lowest: float, highest: float, nearest: float) -> tuple[Param, ...]:
    """The camera's moves from where the scene puts it."""
    return (
        Param("yaw", "float", 0.0, -360, 360, 0.1, label="Turn", help="Degrees around the scene."),
        Param("pitch", "float", 0.0, lowest, highest, 0.1, label="Tilt", help="Degrees upward."),
        Param("zoom", "float", 1.0, 0.1, nearest, 0.01, label="Zoom", help="2 is twice as near."),
    )


PLANE = Param("plane", "choice", "xz", choices=tuple(PLANES), label="Plane")
EXTENT = Param(
    "extent", "float", 4.0, 0.001, 10_000, label="Extent", help="Units along the shorter side."
)._replace(slider=(0.1, 32), step=0.1)
OFFSET = Param(
    "offset", "float", OFF_LATTICE, -10_000, 10_000, label="Offset", help="Along the third axis."
)._replace(slider=(-4, 4), step=0.01)
DISPLACE = Param(
    "displace", "bool", False, label="Displace", help="Moves the surface by its height."
)
PROJECTION = Param("projection", "choice", "flat", choices=("flat", "equirectangular"))
UP = Param("up", "choice", "y", choices=("y", "z"), label="Upward axis")
# Each view's options. "scene" is the view of a file that defines its own, and "model" of a model.
OPTIONS: dict[str, tuple[Param, ...]] = {
    "ball": (*view_params(-24, 70, 3.5), DISPLACE),
    "shaderball": view_params(-24, 70, 3.5),
    "plane": (*view_params(-28, 60, 3.5), PLANE, EXTENT, OFFSET, DISPLACE),
    "cube": view_params(-24, 65, 3),
    "model": view_params(-19, 70, 8),
    "spheres": view_params(-8, 80, 3),
    "planet": view_params(-105, 75, 7),
    "scene": view_params(-180, 180, 100),
    "flat": (
        PLANE,
        EXTENT,
        OFFSET,
        Param("repeat", "int", 1, 1, 16, label="Repeat", help="Tiles the slice, to show seams."),
    ),
}


def picture(
    view: str, material: Material, options: Mapping[str, Any], fitted: FittedModel | None = None
) -> Scene | Flat:
    """One of VIEWS, or the `fitted` model, with a value for each of its OPTIONS."""
    if view == "flat":
        shown = Bound(_flat, material=material, region=slice_of(options), repeat=options["repeat"])
        return Flat(shown)
    exact = {"ball": ball, "spheres": two_perlin_spheres, "planet": planet, "cube": cube}
    if view in exact and not options.get("displace"):
        return orbit(exact[view](material), options)
    from . import mesh_stages  # a page that shows no triangles does not wait for their code

    return orbit(mesh_stages.scene(view, material, options, fitted), options)


def orbit(scene: Scene, options: Mapping[str, Any]) -> Scene:
    camera = scene.camera.orbit(options["yaw"], options["pitch"], options["zoom"])
    return replace(scene, camera=camera)


def flat_point(at: Vec3, region: Slice, repeat: int = 1) -> SurfaceInteraction:
    """The point that the flat view shows at `at`, which is what a `Flat` gives its function."""
    u, v = (part / np.minimum(at.z, 1.0) for part in (at.x, at.y))
    if repeat > 1:
        return region.point(*(fract((part + 0.5) * repeat) - 0.5 for part in (u, v)))
    whole = region.stretched(np.maximum(at.z, 1.0), 1 / np.minimum(at.z, 1.0))
    return SurfaceInteraction.on(whole, region.point(u, v))  # so uv spans it, as it spans a map


def _flat(at: Vec3, material: Material, region: Slice, repeat: int) -> Vec3:
    return look(flat_point(at, region, repeat), material)


def ball(material: Material) -> Scene:
    """A ball of radius 1 at the origin, in a studio."""
    return in_studio([Sphere((0, 0, 0), 1, material)], -1.0, BALL_CAMERA)


def cube(material: Material) -> Scene:
    """A cube about the origin, in a studio. Each face has the whole of uv."""
    half = 0.73  # no lattice plane of a usual scale lies in a face
    camera = Camera((3.5, 2.75, 4.6), (0, -0.08, 0), 25)
    return in_studio([Box(Vec3(-half), Vec3(half), material)], -half - 1e-3, camera)


def planet(material: Material) -> Scene:
    """The unit sphere as a ringed planet."""
    scale = 1 / 0.45  # default rings suit a planet of radius 0.45
    globe = Sphere((0, 0, 0), 1, material, Atmosphere((0.3, 0.5, 0.95), 0.004 * scale, 1.0))
    rings = Rings(0.5 * scale, 0.9 * scale, frequency=200 / scale)
    camera = Camera(Vec3(1.85, 0.66, 2.4) * scale, (0, -0.01, 0), 20, up=(0.16, 1, -0.16))
    sun = Sun((1, 0.5, 0), shadows="analytic", size=1, penumbra=0.02 * scale)
    return Scene([globe, rings], camera, sky=0, sun=sun, backdrop=stars)
