"""Cobbles after rain, with moss in the joints and puddles."""

from typing import Annotated

import numpy as np

from pyrt import PBR, Range, Raster, clamp, mix, smoothstep
from pyrt.noise import Simplex, Worley, fbm, ramp, warp

VIEW = {
    "name": "plane",
    "extent": 2,
    "options": {"displace": True, "zoom": 1.5},
}
ROCKS = ["#565a60", "#7d7c78", "#8f8676", "#625d58", "#7f6d60"]


def noise(seed, frequency, octaves):
    basis = Simplex(seed, frequency=frequency, period=1)
    return lambda uv: fbm(basis, uv, octaves, gain=0.7)


def paving(count, joint, wear, seed):
    """The stones' heights, from 0 to 1, and their regions."""
    size = {"frequency": count, "period": 1}
    edge, middle = (
        Worley(seed, feature, jitter=0.8, **size)
        for feature in ("edge", "f1")
    )
    gap = joint + 0.0015 * count  # so that no two stones touch

    def inside(uv):
        q = warp(Simplex(seed, **size), uv, 0.035 / count)
        # Taking off more far from its middle rounds a stone.
        return 0.5 + edge(q) - gap - 0.18 * middle(q) ** 4

    # The blur softens the bevel, and the slope blur chips it.
    stones = Raster(inside)
    rise = stones.bevelled(0.45 / count)
    domes = (1 - (1 - rise) ** 3) ** 0.8
    grunge = noise(seed + 1, 2 * count, 3)
    soft = domes.blurred(0.022 / count)
    worn = soft.slope_blurred(grunge, 0.07 * wear / count)
    return worn, stones.regions()


def texture(
    p,
    count: Annotated[int, Range(3, 16)] = 8,
    joint: Annotated[float, Range(0, 0.12)] = 0.005,
    wear: Annotated[float, Range(0, 1)] = 0.5,
    moss: Annotated[float, Range(0, 1)] = 0.5,
    puddles: Annotated[float, Range(0, 1)] = 0.5,
    green="#717f35",
    seed: int = 0,
):
    uv = p.wrap(2)
    domes, stones = paving(count, joint, wear, seed)
    tops = domes * (0.75 + 0.25 * stones.random(seed))
    top, sky = tops(uv), tops.occlusion(0.4 / count)(uv)
    marks = noise(seed + 2, 2 * count, 5)(uv)
    grit = noise(seed + 3, 30 * count, 2)(uv)
    ground = 0.9 * noise(seed + 4, 2, 1)(uv)
    damp = noise(seed + 5, 3, 6)(uv)

    # Feet polish the crowns, and earth stains the flanks.
    stone = ramp(stones.random(seed + 1)(uv), ROCKS)
    stone *= 0.55 + 0.55 * top + 0.7 * marks + 0.4 * grit
    pale = smoothstep(0.25, 0.35, marks + 0.2 * grit)
    stone = mix(stone, "#a9a48f", 0.4 * pale * top)
    earth = mix("#221c15", "#655743", clamp(0.4 + grit))
    bare = smoothstep(0.14, 0.2, top + 0.1 * grit)
    color = mix(earth, stone, bare)
    rough = mix(0.95, 0.8 - 0.35 * top + 0.3 * marks, bare)
    height = top + 0.1 * marks * bare + 0.005 * grit

    # Moss starts in the joints, and keeps out of the water.
    level = mix(-1, 1.05, puddles) - ground
    growth = 1.1 * moss + 0.8 * damp - top - 0.18
    growth += 0.4 * marks - 0.8 * clamp(level)
    cover = smoothstep(0, 0.08, growth + 0.25 * grit)
    cover *= clamp(20 * moss)
    tips = clamp(0.2 + 0.55 * grit + 0.6 * growth + 0.8 * marks)
    color = mix(color, mix("#1b240c", green, tips), cover)
    height += cover * (0.02 + 0.7 * growth + 0.025 * grit)

    depth = level - height
    wet = smoothstep(-0.16, -0.04, depth + 0.1 * marks)
    water = smoothstep(0, 0.015, depth)
    color *= (1 - 0.45 * wet) * mix(0.4, 1, sky)
    silt = water * clamp(0.25 + 1.3 * depth)
    rough = mix(rough * (1 - 0.55 * wet), 1, cover)
    return PBR(
        mix(clamp(color), "#3b3d36", silt),
        roughness=mix(rough, 0.05, water),
        occlusion=mix(sky, 1, water),
        bump=(np.maximum(height, level) + ground) * 0.5 / count,
    )
