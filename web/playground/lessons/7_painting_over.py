"""Painting over. A model's own material is p.material."""

from typing import Annotated

import pyrt

VIEW = "ball"

perlin = pyrt.Perlin(seed=0)


def texture(
    p,
    level: Annotated[float, pyrt.Range(-1, 1)] = 0.45,
    drips: Annotated[float, pyrt.Range(0, 2)] = 1.0,
    paint=(0.75, 0.06, 0.02),
):
    old = p.material  # plain grey on the ball
    runs = pyrt.smoothstep(-0.2, 0.8, perlin.noise(p * (7, 0.4, 7)))
    depth = p.y - level + drips * runs  # above zero in the paint
    stained = old.replace(
        color=old.color
        * pyrt.mix(1, 0.4, pyrt.smoothstep(-0.3, 0, depth))
    )
    fresh = pyrt.Coated(
        paint,
        roughness=0.1,
        bump=0.012 * pyrt.smoothstep(0, 0.15, depth),
    )
    return pyrt.mix(stained, fresh, pyrt.smoothstep(0, 0.02, depth))


# Try it: drop a .glb on the page, and press Original to compare.
# To spare a part, use pyrt.where(p.part("its name"), old, ...).
