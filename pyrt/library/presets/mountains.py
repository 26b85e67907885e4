"""A range that rain has carved, with rivers, forest and snow."""

from typing import Annotated

import numpy as np

import pyrt
from pyrt import PBR, Range, mix, smoothstep
from pyrt.noise import Simplex, fbm, warp

VIEW = {
    "name": "plane",
    "extent": 2,
    "options": {"displace": True, "zoom": 1.4},
}


def texture(
    p,
    ranges: Annotated[int, Range(1, 4)] = 1,
    erosion: Annotated[float, Range(0, 2)] = 1.0,
    relief: Annotated[float, Range(0.1, 0.5)] = 0.22,
    snow: Annotated[float, Range(0, 1)] = 0.5,
    forest: Annotated[float, Range(0, 1)] = 0.5,
    rivers: Annotated[float, Range(0, 1)] = 0.5,
    rock="#97928a",
    grass="#626d42",
    seed: int = 0,
):
    def noise(k, frequency):
        return Simplex(seed + k, frequency=frequency, period=1)

    def uplift(uv):
        """A ragged massif, with lowlands for it to drain into."""
        q = warp(noise(0, 2 * ranges), uv, 0.1 / ranges)
        x, y = np.sin(np.pi * ranges * q) ** 2
        hills = fbm(noise(1, 3 * ranges), uv, 7)
        return (0.3 + x * y) * (1 + 1.2 * hills)

    land = pyrt.Raster(uplift).normalized().eroded(erosion)
    uv = p.wrap(2)
    level, flow, silt = land(uv), land.flow(uv), land.sediment(uv)
    slope = pyrt.gradient(land)(uv).length() / ranges
    patches = fbm(noise(2, 12), uv, 5, gain=0.7)
    grain = fbm(noise(3, 200), uv, 2, gain=0.8)

    # Grass gives way to rock where it is high or steep.
    stone = mix(rock, "#6f6c6c", smoothstep(4, 14, slope))
    stone = mix(stone, "#b0a899", smoothstep(0, 0.4, flow))
    meadow = mix(grass, "#85834f", 0.5 * silt + patches)
    bare = level + 0.04 * slope + 0.2 * patches
    color = mix(meadow, stone, smoothstep(0.5, 0.7, bare))

    # Trees climb highest along the streams.
    growth = forest + 0.3 * flow - bare - 0.3 * silt
    growth -= 0.4 * patches + 0.07
    trees = smoothstep(-0.05, 0.05, growth + 0.2 * grain)
    color = mix(color, "#2f422a", trees) * (1 + 0.5 * grain)

    # The largest streams are rivers, between damp banks.
    wet = smoothstep(0, 0.1, flow + 0.5 * rivers - 1.0)
    color = mix(color * (1 - 0.3 * rivers * flow), "#476c78", wet)

    # Snow fills the gullies, and leaves the ribs between bare.
    ribs = smoothstep(-0.01, 0.02, land.curvature(0.003)(uv))
    cold = level + snow - 0.24 * ribs - 0.008 * slope
    cold += 0.25 * flow + 0.2 * patches + 0.06 * grain
    white = smoothstep(0.9, 0.94, cold)
    rough = (0.0015 * grain + 0.02 * level * patches) * (1 - wet)
    return PBR(
        mix(color, "#e6ebf2", white),
        roughness=mix(mix(0.9, 0.2, wet), 0.6, white),
        bump=relief * level / ranges + rough,
    )
