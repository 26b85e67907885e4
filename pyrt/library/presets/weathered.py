"""Years of use on whatever is there: wear, grime and dust."""

from typing import Annotated

import numpy as np

from pyrt import Range, clamp, mix, smoothstep
from pyrt.noise import Simplex, fbm

VIEW = {"extent": 2}


def texture(
    p,
    scale: Annotated[float, Range(0.3, 4)] = 1.0,
    wear: Annotated[float, Range(0, 1)] = 0.5,
    grime: Annotated[float, Range(0, 1)] = 0.5,
    dust: Annotated[float, Range(0, 1)] = 0.4,
    bare: Annotated[
        float, Range(0, 1), "Metal in the chips."
    ] = 0.6,
    dirt="#452c12",
    rust="#6e3512",
    seed: int = 0,
    period: int = 0,
):
    def field(k, frequency, octaves, at=p):
        rate = frequency * scale
        basis = Simplex(seed + k, frequency=rate, period=period)
        return fbm(basis, at, octaves, gain=0.68)

    patches, flakes = field(0, 1.8, 4), field(1, 14, 4)
    up = p.normal.y
    runs = field(2, 1, 4, p * (16, 1, 16)) * (1 - up**2)

    # A scratch is a short piece of a smooth field's zero line.
    scratches = 0
    for k in (3, 5, 7):
        line = abs(field(k, 0.7, 1) + 0.003 * flakes)
        reach = smoothstep(0.1, 0.6, field(k + 1, 3, 1) + flakes)
        scratches += reach * smoothstep(0.006, 0, line)

    # An edge is sharper than its surroundings. A thin leg is not.
    bend = p.curvature_at(0.006)
    edge = smoothstep(1, 18, bend - clamp(p.curvature, 0, 20))
    hollow = smoothstep(0.98, 0.6, p.occlusion_at(0.048))
    hollow += 0.6 * smoothstep(-2, -25, bend)
    damage = 0.7 * edge + scratches - 0.6 * hollow + 0.6 * wear
    damage += 0.5 * flakes + 1.0 * patches - 0.68
    chips = smoothstep(0, 0.06, damage) * smoothstep(0, 0.1, wear)

    old = p.material
    grey = old.color.dot((0.2126, 0.7152, 0.0722))
    pale = 0.1 + 0.85 * mix(old.color, grey, 0.6)
    metal = mix(old.metallic, 1, bare)
    exposed = old.replace(
        color=mix(pale, 0.55, metal),
        roughness=0.75 - 0.4 * metal,
        metallic=metal,
        clearcoat=0,
    )
    worn = mix(old, exposed, chips)

    def covered(under, color, amount):
        layer = under.replace(color=color, roughness=0.92)
        clear = {"metallic": 0, "transmission": 0, "clearcoat": 0}
        return mix(under, layer.replace(**clear), amount)

    # Dirt gathers in hollows, round the chips, and where rain runs.
    halo = smoothstep(-0.22, 0, damage) * (1 - chips)
    stains = runs * (0.8 - patches) - 0.7 * patches + flakes / 6
    stains = smoothstep(-0.3, 0.9, stains)
    filth = hollow * (2 + flakes) + stains + 0.9 * halo
    amount = 1 - np.exp(-2.2 * grime * filth)
    dirty = covered(worn, mix(dirt, rust, halo), 0.95 * amount)
    film = smoothstep(0.2, 1.3, up + 0.6 * patches + 0.5 * flakes)
    return covered(dirty, "#a8946f", 0.6 * dust * film)
