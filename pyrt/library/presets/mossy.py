"""Moss and lichen that have grown over whatever is there."""

from typing import Annotated

from pyrt import PBR, Range, mix, smoothstep
from pyrt.noise import Simplex, fbm

VIEW = {"extent": 2}


def texture(
    p,
    scale: Annotated[float, Range(0.3, 4)] = 1.0,
    growth: Annotated[float, Range(0, 1)] = 0.5,
    lichen: Annotated[float, Range(0, 1)] = 0.4,
    moss="#3f5c14",
    tips="#9aa63a",
    seed: int = 0,
    period: int = 0,
):
    def field(k, frequency, octaves, gain=0.65):
        rate = frequency * scale
        basis = Simplex(seed + k, frequency=rate, period=period)
        return fbm(basis, p, octaves, gain=gain)

    patches, cushions = field(0, 1.7, 4, 0.55), field(1, 15, 2)
    shoots, spots = field(2, 95, 2), field(3, 9, 5)

    # It likes what the rain reaches, and hollows that stay damp.
    hollow = smoothstep(0.95, 0.55, p.occlusion)
    damp = 0.36 * p.normal.y + 0.2 * hollow + 0.8 * patches
    depth = damp + 0.2 * cushions + 0.16 * shoots + growth - 0.72

    old = p.material
    algae = smoothstep(-0.3, 0.05, depth)
    stained = old.replace(
        color=old.color * mix(1, (0.5, 0.58, 0.25), algae),
        roughness=mix(old.roughness, 0.9, algae),
    )
    crust = spots + 0.25 * shoots + 0.4 * lichen - 0.56
    pale = PBR(mix("#8d9878", "#c3c8ab", 0.5 + shoots), 0.95)
    under = mix(stained, pale, 0.85 * smoothstep(0, 0.04, crust))

    ripe = smoothstep(
        -0.7, 1, 1.3 * shoots + 0.5 * cushions + spots
    )
    color = mix(moss, tips, ripe**2) * (0.45 + 0.75 * ripe)
    heap = smoothstep(0, 0.2, depth) * (7 + 7 * cushions)
    green = PBR(color, 1, bump=(heap + 2.4 * shoots) / 1e3 / scale)
    return mix(under, green, smoothstep(-0.02, 0.05, depth))
