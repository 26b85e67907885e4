"""Brushed steel: fine grooves draw highlights out across them."""

from typing import Annotated

import numpy as np

from pyrt import PBR, Range, clamp, gradient, mix, smoothstep
from pyrt.noise import Simplex, fbm

VIEW = {"extent": 2}


def texture(
    p,
    grooves: Annotated[float, Range(50, 1000)] = 450.0,
    depth: Annotated[float, Range(0, 1)] = 0.5,
    smudges: Annotated[float, Range(0, 1)] = 0.3,
    metal="#b9babc",
    seed: int = 0,
    anisotropic: Annotated[bool, "In place of grooves."] = False,
):
    uv = p.wrap(2)

    def field(k, frequency, octaves, gain=0.7):
        basis = Simplex(seed + k, frequency=frequency, period=1)
        return fbm(basis, uv, octaves, gain=gain)

    # Noise that is long along u and very short across it.
    fine = field(0, (3, grooves), 3, gain=0.6)
    bands = field(1, (1, grooves / 14), 3)
    scores = smoothstep(0.55, 0.9, field(2, (2, grooves / 2), 1))
    grease = smudges * smoothstep(-0.1, 0.5, field(3, 3, 6))

    dull = 0.05 - 0.16 * fine - 0.1 * bands + 0.15 * grease
    rough = 0.3 + 0.06 * bands + 0.08 * scores + 0.2 * grease
    relief = depth * (0.45 * fine - 0.12 * scores) / grooves
    steel = PBR(clamp(mix(metal, 0, dull)), rough, metallic=1)
    if not anisotropic:
        return steel.replace(bump=relief)

    # Grooves too fine to see spread the light across themselves.
    across = gradient(lambda q: q.wrap(2).y)(p)
    x, y = across.dot(p.tangent), across.dot(p.bitangent)
    return steel.replace(
        anisotropy=np.sqrt(depth) * (1 - 0.25 * grease),
        anisotropy_rotation=np.arctan2(y, x),
        roughness=0.8 * rough,
        bump=0.1 * relief,
    )
