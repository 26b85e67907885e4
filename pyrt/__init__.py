"""Write a texture as ordinary NumPy code; see it path-traced, bake it, or export it as a shader.

The names in `__all__`, here and in `noise`, `patterns` and `sdf`, are the public interface.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from . import noise
from .errors.notices import RenderWarning
from .images.image import Image
from .library.params import Control, Range
from .maths.functions import clamp, fract, mix, smoothstep, step, where
from .maths.gradient import gradient
from .maths.vec import Vec2, Vec3
from .noise import Perlin
from .noise.textures import NoiseTexture
from .scene.camera import Camera
from .scene.lights.sky import stars
from .scene.lights.sun import Sun
from .scene.media import Atmosphere
from .scene.scene import Scene, two_perlin_spheres
from .scene.shapes.annulus import Rings
from .scene.shapes.box import Box
from .scene.shapes.moving import Moving
from .scene.shapes.quad import Quad
from .scene.shapes.sphere import Sphere
from .scene.shapes.volume import Volume
from .shading.interaction import SurfaceInteraction
from .shading.material import Material
from .shading.materials import PBR, Coated, Diffuse, Emissive, Glass, Metal
from .tracing.loops import loop
from .tracing.tracer import TraceError

if TYPE_CHECKING:
    from . import patterns, sdf
    from .api.animation import Animation, animate
    from .api.baking import MapSet, bake
    from .api.exporting import export
    from .api.interact import interact
    from .api.jit import jit
    from .api.rendering import render
    from .images.maps import Map
    from .rasters.raster import Raster
    from .scene.lights.environment import Environment
    from .scene.shapes.mesh import Mesh
    from .shading.image_texture import ImageTexture
    from .shading.triplanar import triplanar

__version__ = "0.1.0"

__all__ = [
    "PBR",
    "Animation",
    "Atmosphere",
    "Box",
    "Camera",
    "Coated",
    "Control",
    "Diffuse",
    "Emissive",
    "Environment",
    "Glass",
    "Image",
    "ImageTexture",
    "Map",
    "MapSet",
    "Material",
    "Mesh",
    "Metal",
    "Moving",
    "NoiseTexture",
    "Perlin",
    "Quad",
    "Range",
    "Raster",
    "RenderWarning",
    "Rings",
    "Scene",
    "Sphere",
    "Sun",
    "SurfaceInteraction",
    "TraceError",
    "Vec2",
    "Vec3",
    "Volume",
    "animate",
    "bake",
    "clamp",
    "export",
    "fract",
    "gradient",
    "interact",
    "jit",
    "loop",
    "mix",
    "noise",
    "patterns",
    "render",
    "sdf",
    "smoothstep",
    "stars",
    "step",
    "triplanar",
    "two_perlin_spheres",
    "where",
]

# The site's pages wait for every import, and need none of these.
_LAZY = {
    "Animation": "api.animation",
    "animate": "api.animation",
    "Environment": "scene.lights.environment",
    "ImageTexture": "shading.image_texture",
    "Map": "images.maps",
    "Mesh": "scene.shapes.mesh",
    "MapSet": "api.baking",
    "Raster": "rasters.raster",
    "bake": "api.baking",
    "export": "api.exporting",
    "interact": "api.interact",
    "jit": "api.jit",
    "render": "api.rendering",
    "triplanar": "shading.triplanar",
}
_LAZY_PACKAGES = "patterns", "sdf"


if not TYPE_CHECKING:  # or a checker would take any misspelt name for a lazy one

    def __getattr__(name: str) -> object:
        if name in _LAZY_PACKAGES:
            return import_module(f".{name}", __name__)
        if name not in _LAZY:
            raise AttributeError(f"module 'pyrt' has no attribute {name!r}")
        return getattr(import_module(f".{_LAZY[name]}", __name__), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *_LAZY, *_LAZY_PACKAGES})
