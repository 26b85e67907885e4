"""Metallic paint, whose flakes glitter under a clear coat."""

from typing import Annotated

from pyrt import PBR, Range, Vec3, mix
from pyrt.noise import Simplex, Worley, hash

VIEW = {"extent": 2}


def texture(
    p,
    flakes: Annotated[float, Range(20, 400), "To a unit."] = 170.0,
    sparkle: Annotated[float, Range(0, 1)] = 0.5,
    polish: Annotated[float, Range(0, 1)] = 0.95,
    paint="#b3101c",
    seed: int = 0,
    period: int = 0,
):
    # Each flake is a tiny mirror that lies at its own angle.
    cells = Worley(seed, "cell", frequency=flakes, period=period)
    flake = 4096 * cells(p)
    x, y, bright = (hash(flake, seed + k) for k in range(3))
    lean = 0.5 * sparkle
    clouds = Simplex(seed, frequency=3, period=period)(p)
    return PBR(
        mix(paint, 1, 0.1 * sparkle * bright**8)
        * (0.85 + 0.15 * bright + 0.03 * clouds),
        roughness=0.42 - 0.22 * sparkle * bright,
        metallic=0.85,
        normal=Vec3(lean * (x - 0.5), lean * (y - 0.5), 1),
        clearcoat=1,
        clearcoat_roughness=0.5 * (1 - polish),
    )
