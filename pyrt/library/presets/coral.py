"""Brain coral, grown by reaction and diffusion."""

from typing import Annotated

import pyrt
from pyrt import Range, Raster, mix
from pyrt.noise import Simplex, ramp

VIEW = {"extent": 2}


def grown(growth, maze, seed):
    """Gray and Scott's two chemicals. The second is the coral."""
    feed, kill = mix(0.03, 0.037, maze), mix(0.0625, 0.06, maze)

    def react(at):
        sides = at(1, 0) + at(-1, 0) + at(0, 1) + at(0, -1)
        corners = at(1, 1) + at(1, -1) + at(-1, 1) + at(-1, -1)
        spread = 0.2 * sides + 0.05 * corners - at()
        food, life = at()
        eaten = food * life * life
        return (
            food + spread.x - eaten + feed * (1 - food),
            life + 0.5 * spread.y + eaten - (feed + kill) * life,
        )

    spores = Simplex(seed, frequency=12, period=1)
    start = Raster(lambda uv: (1, 0.5 * (spores(uv) > 0.5)), 256)
    return start.iterated(react, 3000 * growth)[1].normalized()


def texture(
    p,
    scale: Annotated[int, Range(1, 4)] = 1,
    growth: Annotated[float, Range(0.1, 2)] = 1.0,
    maze: Annotated[float, Range(0, 1)] = 0.85,
    ribs: Annotated[float, Range(0, 1)] = 0.6,
    ridge=(0.62, 0.36, 0.17),
    valley=(0.03, 0.09, 0.05),
    seed: int = 0,
):
    life = grown(growth, maze, seed)
    # Grit that is smeared down the slopes becomes ribs across them.
    grit = Raster(Simplex(seed + 1, frequency=110, period=1))
    ribbed = grit.slope_blurred(life, 0.012).equalized() - 0.5
    relief = 0.35 * ribs * ribbed + life * (1.8 - 0.9 * life)
    level = pyrt.triplanar(relief, p, scale / 2, sharpness=24)
    stops = [
        (0.0, mix(0, valley, 0.4)),
        (0.2, valley),
        (0.5, mix(0, ridge, 0.35)),
        (0.8, ridge),
        (1.05, mix(ridge, 0.85, 0.5)),
    ]
    return pyrt.PBR(
        ramp(level, stops),
        roughness=mix(0.45, 0.7, level),
        bump=0.02 * level / scale,
    )
