"""The pages of the reference, and the order of the names on each."""

from __future__ import annotations

import inspect
from typing import NamedTuple

from pyrt.noise.basis import Basis
from pyrt.shading.materials import StandardMaterial

POINT = "p"  # stands for what a texture is given


class Topic(NamedTuple):
    page: str
    title: str
    introduction: str
    module: str
    sections: dict[str, str]  # by heading: names, of that module unless they are written in full

    def names(self, heading: str) -> list[str]:
        return [
            name if name == POINT or "." in name else f"{self.module}.{name}"
            for name in self.sections[heading].split()
        ]


TOPICS = (
    Topic(
        "api-textures",
        "Points, colours and blending",
        "What a texture is given, and what it computes with. "
        "[Writing a texture](textures.md) shows how they fit together.",
        "pyrt",
        {
            "The point": f"{POINT} SurfaceInteraction",
            "Blending and shaping": "mix smoothstep step clamp fract where",
            "Vectors and colours": "Vec3 Vec2",
            "Images": "ImageTexture triplanar",
            "Rasters": "Raster",
            "Slopes and loops": "gradient loop",
            "Sliders and other controls": "Range Control",
        },
    ),
    Topic(
        "api-noise",
        "Noise functions",
        "These come with `from pyrt import noise`, and [the guide to noise](noise.md) says more. "
        "`Simplex`, `Perlin`, `Value` and `Worley` are *bases*: each takes a `seed`, and works "
        f"like this.\n\n{inspect.getdoc(Basis)}",
        "pyrt.noise",
        {
            "Bases": "Simplex Perlin Value Worley",
            "Fractals": "fbm ridged billow ping_pong turbulence",
            "Warping and colouring": "warp ramp",
            "Other noises": "hash noise1d fbm1d pyrt.NoiseTexture",
        },
    ),
    Topic(
        "api-patterns",
        "Pattern functions",
        "These come with `from pyrt import patterns`. Each takes a 2D point such as `p.uv`, "
        "repeats every unit, and returns the `Piece` under the point. Counts run from 1 to 10,000. "
        "[The guide to patterns](patterns.md) says more.",
        "pyrt.patterns",
        {
            "Patterns": "checker bricks planks hexagons weave truchet scatter",
            "What they return": "Piece",
        },
    ),
    Topic(
        "api-sdf",
        "Distance shapes",
        "These come with `from pyrt import sdf`. A signed distance is negative inside a shape, "
        "zero on its outline, and positive outside. In the pictures the inside is orange, and a "
        "3D shape is cut through its middle.",
        "pyrt.sdf",
        {
            "In 2D": "circle polygon star",
            "In 2D or 3D": "box segment",
            "In 3D": "sphere cylinder torus",
            "Combining": "union intersection difference",
        },
    ),
    Topic(
        "api-materials",
        "Materials",
        "A texture may return a material in place of a colour. Each input is a constant or a "
        f"texture.\n\n{inspect.getdoc(StandardMaterial)}",
        "pyrt",
        {
            "For engines": "PBR",
            "Simpler ones": "Diffuse Metal Coated Glass Emissive",
            "What every material has": "Material",
        },
    ),
    Topic(
        "api-scenes",
        "Shapes, cameras and lights",
        "The parts of a scene. [The guide to scenes](scenes.md) puts them together.",
        "pyrt",
        {
            "The scene": "Scene Camera two_perlin_spheres",
            "Shapes": "Sphere Box Quad Mesh Rings",
            "Effects": "Volume Moving Atmosphere",
            "Lights and skies": "Sun Environment stars",
        },
    ),
    Topic(
        "api-output",
        "Rendering, baking and exporting",
        "What [the `pyrt` command](cli.md) does, as functions for scripts and notebooks.",
        "pyrt",
        {
            "Pictures": "render Image animate Animation interact",
            "Maps": "bake Map MapSet",
            "Shaders and compiled functions": "export jit",
            "Errors and warnings": "TraceError RenderWarning",
        },
    ),
)
