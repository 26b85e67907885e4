"""Years of use on whatever is there: wear, rust, grime and dust."""

from typing import Annotated

import numpy as np

from pyrt import Range, Vec3, clamp, mix, smoothstep
from pyrt.noise import Simplex, fbm

VIEW = {"extent": 2}


def texture(
    p,
    scale: Annotated[float, Range(0.3, 4)] = 1.0,
    wear: Annotated[float, Range(0, 1)] = 0.5,
    grime: Annotated[float, Range(0, 1)] = 0.5,
    dust: Annotated[float, Range(0, 1)] = 0.4,
    bare: Annotated[
        float, Range(0, 1), "Metal in the chips, which rusts."
    ] = 0.6,
    dirt="#4a3520",
    rust="#8a4816",
    seed: int = 0,
    period: int = 0,
):
    def field(k, frequency, octaves, at=p):
        rate = frequency * scale
        basis = Simplex(seed + k, frequency=rate, period=period)
        return fbm(basis, at, octaves, gain=0.68)

    patches, flakes = field(0, 1.8, 4), field(1, 14, 4)
    up = p.normal.y
    runs = field(2, 1, 3, p * (22, 1, 22)) * (1 - up**2)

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
    damage += 0.4 * flakes + 1.1 * patches - 0.64
    chips = smoothstep(0, 0.06, damage) * smoothstep(0, 0.1, wear)

    old = p.material
    grey = old.color.dot((0.2126, 0.7152, 0.0722))
    pale = 0.1 + 0.85 * mix(old.color, grey, 0.6)
    metal = mix(old.metallic, 1, bare)
    exposed = old.replace(
        color=mix(pale, 0.42, metal) * (1 + 0.6 * flakes),
        roughness=0.75 - 0.4 * metal,
        metallic=metal,
        clearcoat=0,
    )
    worn = mix(old, exposed, chips)

    def covered(under, color, amount):
        layer = under.replace(color=color, roughness=0.92)
        clear = {"metallic": 0, "transmission": 0, "clearcoat": 0}
        return mix(under, layer.replace(**clear), amount)

    def stained(under, color, depth):
        """A thin stain tints. A thick one hides."""
        tint = mix(color, 1, 0.001) ** (0.3 * depth)
        tinted = under.replace(color=under.color * tint)
        return covered(tinted, color, 1 - np.exp(-depth * depth))

    # Dirt gathers in hollows, and where rain runs.
    stains = runs * (0.6 - patches) - 0.7 * patches + flakes / 6
    stains = smoothstep(-0.45, 1.1, stains)
    filth = hollow * (1.5 + flakes) + 0.9 * stains
    dirty = stained(worn, dirt, 1.6 * grime * filth)
    film = smoothstep(0.2, 1.3, up + 0.6 * patches + 0.5 * flakes)
    dusty = covered(dirty, "#a8946f", 0.6 * dust * film)

    # Rust rims the chips, and bleeds down from those above.
    core = smoothstep(-0.13, 0, damage)
    halo = smoothstep(-0.45, 0, damage) ** 2
    rim = (0.7 * halo + 2 * core) * smoothstep(0.22, 0.04, damage)
    above = field(0, 1.8, 4, p + Vec3(0, 0.14 / scale, 0))
    drips = smoothstep(0.15, 0.75, above + 0.6 * wear)
    drips *= smoothstep(-0.1, 0.5, runs) * (1 - chips)
    rusty = (rim + 1.7 * drips) * smoothstep(0, 0.3, wear)
    crust = core * clamp(0.6 + 0.6 * field(9, 40, 2), 0, 0.9)
    return stained(dusty, mix(rust, 0, crust), metal * rusty)
