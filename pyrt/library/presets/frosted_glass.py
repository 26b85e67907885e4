"""Sandblasted glass, rubbed clear in places."""

from typing import Annotated

from pyrt import Glass, Range, mix, smoothstep
from pyrt.noise import Simplex, fbm

VIEW = {"extent": 2}


def texture(
    p,
    scale: Annotated[float, Range(0.3, 4)] = 1.0,
    frost: Annotated[float, Range(0, 1)] = 0.35,
    polish: Annotated[float, Range(0, 1), "Clear patches."] = 0.3,
    tint="#e3f5f0",
    seed: int = 0,
    period: int = 0,
):
    def field(k, frequency, octaves):
        rate = frequency * scale
        basis = Simplex(seed + k, frequency=rate, period=period)
        return fbm(basis, p, octaves)

    # The glass is clear where a smooth field is high.
    patches, grain = field(0, 1.2, 2), field(1, 60, 2)
    blasted = smoothstep(0.3, -0.3, patches + 2.4 * polish - 1.2)
    return Glass(
        mix(tint, 1, 0.5 * blasted),
        roughness=mix(0.02, frost * (1 + 0.2 * grain), blasted),
        bump=0.2 * grain * blasted / 1000 / scale,
    )
