"""Crushed velvet: dark head on, and bright where it turns away."""

from typing import Annotated

from pyrt import PBR, Range, mix, smoothstep
from pyrt.noise import Simplex, fbm

VIEW = {"extent": 2}


def texture(
    p,
    scale: Annotated[float, Range(0.3, 4)] = 1.0,
    crushed: Annotated[float, Range(0, 1)] = 0.5,
    nap: Annotated[
        float, Range(0.1, 1), "Spreads the sheen."
    ] = 0.4,
    dye="#33061f",
    sheen="#f58fb8",
    seed: int = 0,
    period: int = 0,
):
    def field(k, frequency, octaves, at=p):
        rate = frequency * scale
        basis = Simplex(seed + k, frequency=rate, period=period)
        return fbm(basis, at, octaves, gain=0.55)

    # The pile lies down in patches, which catch more light.
    folds, fibres = field(0, 1.6, 2), field(1, 140, 2)
    patches = field(2, 4, 4, p + 0.25 * folds / scale)
    flat = crushed * smoothstep(-0.05, 0.3, patches + 0.2 * fibres)
    relief = crushed * (24 * folds + 7 * patches) + 0.25 * fibres
    return PBR(
        mix(dye, sheen, 0.09 * flat) * (1 + 0.5 * fibres),
        roughness=0.9,
        specular=0.2,
        sheen=sheen * (0.65 + 0.3 * flat + 0.05 * fibres),
        sheen_roughness=nap * (1 + 0.5 * flat * (1 - nap)),
        bump=relief / 1000 / scale,
    )
