"""Rain on whatever is there: dark, glossy, with drops and pools."""

from typing import Annotated

import numpy as np

from pyrt import Range, clamp, gradient, mix, smoothstep
from pyrt.noise import Simplex, Worley, fbm

VIEW = {"extent": 2}


def texture(
    p,
    scale: Annotated[float, Range(0.3, 4)] = 1.0,
    soak: Annotated[float, Range(0, 1)] = 0.7,
    drops: Annotated[float, Range(0, 1)] = 0.6,
    pools: Annotated[float, Range(0, 1)] = 0.4,
    seed: int = 0,
    period: int = 0,
):
    def field(k, frequency, octaves, at=p):
        rate = frequency * scale
        basis = Simplex(seed + k, frequency=rate, period=period)
        return fbm(basis, at, octaves, gain=0.6)

    def beads(at, k, frequency):
        """Their height. They hang a little, as drops do."""
        rate = frequency * scale
        rates = rate, 0.85 * rate, rate
        cells = Worley(seed + k, frequency=rates, period=period)
        radius = drops * (0.52 + 0.3 * field(k, 4, 1, at))
        return np.maximum(radius**2 - cells(at) ** 2, 0) / rate

    def all_beads(at):
        return np.maximum(beads(at, 2, 14), beads(at, 3, 33))

    # Rain lands on top, and runs down the sides in streaks.
    up, patches = p.normal.y, field(0, 2, 5)
    runs = field(1, 1, 3, p * (14, 1, 14)) * (1 - up**2)
    rain = 0.25 * up + 0.35 * patches + 0.7 * runs + 1.15 * soak
    damp = smoothstep(0.35, 0.75, rain)
    level = smoothstep(0.9, 0.99, up)
    pool = smoothstep(
        0, 0.03, level * (patches + 1.6 * pools) - 0.7
    )
    stays = clamp(up + 0.9) * (1 - pool)
    bead = all_beads(p) * stays
    drop = smoothstep(0, 0.001 / scale, bead)
    water = np.maximum(pool, drop)

    # Water fills pores, so rough things darken and metal does not.
    old = p.material
    porous = (1 - old.metallic) * (0.4 + 0.6 * old.roughness)
    soaked = porous * np.maximum(0.9 * damp, water)
    deep = 0.3 * old.color * (1 + old.color)
    wet = old.replace(
        color=mix(old.color, deep, soaked),
        roughness=old.roughness * (1 - 0.72 * damp),
    )

    # A drop is a lens: dark at its top, and bright at its foot.
    # Shaded as a plain bump, it would look like a blister.
    slope = gradient(all_beads)(p) * stays
    foot = slope.y - up * slope.dot(p.normal)
    lens = np.exp(0.3 + 1.9 * foot - 0.7 * slope.dot(slope))
    smooth = wet.replace(
        color=clamp(wet.color * mix(1, lens, drop)),
        roughness=0.05,
        normal=(0, 0, 1),
        bump=1.1 * bead,
    )
    return mix(wet, smooth, water)
