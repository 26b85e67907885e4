"""Rasters. A grid of texels can be bevelled, blurred and filled."""

from typing import Annotated

import pyrt
from pyrt import Range, Raster
from pyrt.noise import Simplex, ramp

VIEW = {"name": "plane", "options": {"zoom": 1.1, "pitch": 15}}


def texture(
    p,
    cover: Annotated[float, Range(0.1, 0.6)] = 0.33,
    bevel: Annotated[float, Range(0, 0.08)] = 0.02,
    seed: int = 0,
):
    # A raster calls its function once for each texel of a tile.
    blobs = Raster(Simplex(seed, frequency=7, period=1))
    # Its filters see the neighbours, which a texture cannot.
    pebbles = blobs.equalized() > 1 - cover
    height = pebbles.bevelled(bevel).blurred(0.004)
    tint = pebbles.regions().random(seed)
    shade = height.occlusion(0.04)

    # Then read each one at the point, like an image.
    level = height(p.uv)
    paint = ramp(tint(p.uv), ["#c33", "#ea2", "#3a6", "#27c"])
    inside = pyrt.smoothstep(0.02, 0.1, level)
    return pyrt.PBR(
        pyrt.mix("#b9b2a5", paint, inside) * shade(p.uv),
        roughness=pyrt.mix(0.9, 0.25, inside),
        bump=0.035 * level,
    )


# Try it: chip the edges, with this before the line of `shade`:
# grit = Simplex(1, frequency=20, period=1)
# height = height.slope_blurred(grit, 0.01)
