"""Your own photo as a material that tiles. Drop one to try it."""

from typing import Annotated

import numpy as np

import pyrt
from pyrt import PBR, Range, Raster, Vec3, clamp, mix, smoothstep
from pyrt.noise import Simplex, fbm, ramp
from pyrt.patterns import scatter

VIEW = {"name": "cube", "extent": 2}
Share = Range(0, 1)


def texture(
    p,
    picture: Annotated[
        pyrt.ImageTexture | None, "A photo of a surface."
    ] = None,
    evenness: Annotated[float, Share, "Takes out shadows."] = 0.6,
    depth: Annotated[float, Share, "Of the height map."] = 0.4,
    detail: Annotated[float, Share, "Grain in the normals."] = 0.4,
    roughness: Annotated[float, Share] = 0.7,
    occlusion: Annotated[float, Share] = 0.6,
    invert: Annotated[bool, "Sinks what is pale."] = False,
    seed: Annotated[int, "Of the pebbles."] = 0,
):
    photo = Raster(picture or (lambda uv: pebbles(uv, seed)))
    photo = photo.high_passed(0.4 * 0.05**evenness)
    photo = photo.tiled(square=True)

    # Light seldom reaches a crack, so what is dark is taken as low.
    tone = Raster(lambda uv: lightness(photo(uv)))
    tone = 1 - tone if invert else tone
    soft = tone.blurred(0.003)
    height = (soft + 2 * tone.blurred(0.012)).normalized()
    grain = tone.blurred(0.0007) - soft
    shade = height.occlusion(0.04, depth=0.1)

    uv = p.wrap(2)
    high, fine = mix(-0.5, 0.5, height(uv)), mix(0, 0.4, grain(uv))
    return PBR(
        photo(uv),
        roughness=clamp(roughness * (1 - 0.5 * high - 2 * fine)),
        occlusion=mix(1, shade(uv), occlusion),
        bump=0.1 * (depth * high + detail * fine),
    )


def lightness(texel):
    """Of a grey, a colour, or a colour with an alpha."""
    color = Vec3(texel[:3] if isinstance(texel, tuple) else texel)
    return np.sqrt(clamp(color.dot((0.21, 0.72, 0.07))))


def pebbles(uv, seed):
    """What stands in for a photo: layers of them, on sand."""
    sand = Simplex(seed, frequency=40, period=1)
    grit = fbm(sand, uv, 4, gain=0.8)
    bend = Simplex(seed + 1, frequency=12, period=1)
    at = uv + 0.009 * pyrt.Vec2(bend(uv), bend(uv + 0.5))
    kinds = ["#7d8083", "#b3aa9b", "#96775c", "#cfc8bb", "#868a82"]

    def layer(k, under):
        count = np.floor(30 - 2.7 * k)
        stone = scatter(at + 0.37 * k, count, 0.36, seed=seed)
        inside = stone.edge * count
        under = under * (1 - 0.7 * smoothstep(-0.12, 0.03, inside))
        lit = 0.3 + 0.7 * np.sqrt(clamp(4.5 * inside))
        own = ramp(stone.random(seed), kinds) * (1 + 0.5 * grit)
        return mix(under, own * lit, smoothstep(0, 0.025, inside))

    return pyrt.loop(9, layer, Vec3("#5d5142") * (1 + grit))
