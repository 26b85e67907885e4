"""Snow that has settled on whatever is there."""

from typing import Annotated

from pyrt import PBR, Range, mix, smoothstep
from pyrt.noise import Simplex, fbm

VIEW = {"extent": 2}


def texture(
    p,
    scale: Annotated[float, Range(0.3, 4)] = 1.0,
    cover: Annotated[float, Range(0, 1)] = 0.55,
    wind: Annotated[float, Range(-1, 1), "Blows along x."] = 0.2,
    frost: Annotated[float, Range(0, 1)] = 0.4,
    snow="#f4f7fb",
    seed: int = 0,
    period: int = 0,
):
    def field(k, frequency, octaves, gain=0.6):
        rate = frequency * scale
        basis = Simplex(seed + k, frequency=rate, period=period)
        return fbm(basis, p, octaves, gain=gain)

    drifts, clumps = field(0, 2.5, 3), field(1, 14, 3, 0.45)
    grains = field(2, 130, 2)

    # It lies on what faces the sky, and not under a roof.
    facing = p.normal.y - 0.6 * wind * p.normal.x
    sheltered = smoothstep(0.75, 0.25, p.occlusion)
    depth = facing - 0.7 * sheltered + 1.4 * cover - 1.2
    depth += 0.25 * drifts + 0.13 * clumps

    old = p.material
    rime = frost * smoothstep(-0.9, 0.3, depth + 0.5 * grains) ** 2
    icy = old.replace(
        color=mix(old.color, snow, 0.7), roughness=0.7, metallic=0
    )
    frosted = mix(old, icy, rime)
    heap = smoothstep(-0.04, 0.3, depth) * (14 + 9 * drifts)
    relief = (heap + 2.5 * clumps + 0.3 * grains) / 1000 / scale
    packed = smoothstep(0.6, -0.8, drifts + 0.6 * clumps)
    color = mix(snow, "#b9c8de", 0.25 + 0.45 * packed)
    white = PBR(color, 0.62 + 0.4 * grains, bump=relief)
    lies = smoothstep(-0.05, 0.05, depth + 0.12 * grains)
    return mix(frosted, white, lies)
