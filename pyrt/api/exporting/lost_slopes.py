"""A bump's slopes that have faded make the surface rougher, or far ripples would be a mirror."""

from __future__ import annotations

from collections.abc import Callable, Sequence

import numpy as np

from ...ir.graph import Node, substitute, variable
from ...ir.ops import F32
from ...maths.vec import Field, Vec3
from ...noise.fading import OWN, Faded, is_faded, kept, steady, wave_footprint
from ...tracing.derivative import rough_changes
from ...tracing.tracer import Tracer, lift
from .averaging import bent_sines, within_a_draw
from .pixels import PIXEL, Sides

# It is 1 in a shader. A texture has no such roughness, so it is 0 where the two are compared.
ROUGHENS = variable(F32)
# GGX's tails are longer than those of a noise's slopes, so α² gains only this share of their mean
# square. It is fitted to floors in Godot, under a sky and under suns.
_WIDENING = 0.3
_SHORTEST = 1e-30  # of a squared side. A ray's hit has a pixel with none.


def roughened(
    roughness: Field, height: Field, sides: Sides, stretched: Callable[[Vec3], Vec3]
) -> Field:
    """GGX's α² goes with the mean square of its facets' slopes, and independent slopes add.

    In each draw, a noise's lost slope counts by how fast the height follows that noise. So the
    level parts of a bump stay smooth.
    """
    root = lift(height, F32)
    lengths = [np.maximum(x.dot(x), _SHORTEST) for x in map(stretched, (PIXEL.p_dx, PIXEL.p_dy))]

    def steepness(cells: Sequence[Node]) -> Field:
        """The square of how many cells go by in a unit of length."""
        ways = zip(*rough_changes(cells, sides), strict=True)
        return sum(
            sum(Tracer(x) ** 2 for x in way) / k for way, k in zip(ways, lengths, strict=True)
        )

    lost: dict[Node, Field] = {}
    for noise in filter(is_faded, within_a_draw([root])):
        slope, cells = Faded.remainder(noise).slope, noise.args[0].args[OWN:]
        if cells and lift(slope) is not lift(0.0):
            lost[noise] = slope * slope * steepness(cells)
    for sine in bent_sines([root]):
        phase = sine.args[0].args[0]
        share = kept(wave_footprint(Tracer(phase), 2 * np.pi))
        lost[sine] = 0.5 * (1 - share * share) * steepness([phase])
    if not lost:
        return roughness
    rated = zip(_rates(root, list(lost)), lost.values(), strict=True)
    square = Tracer(ROUGHENS) * sum(x * x * steady(_WIDENING * y) for x, y in rated)
    wider = np.sqrt(np.sqrt(np.minimum(np.square(roughness * roughness) + square, 1.0)))
    return np.where(square > 0, wider, roughness)  # which also leaves out a rate with no value


def _rates(root: Node, sources: Sequence[Node]) -> list[Tracer]:
    """The root's derivative by each, while the others hold still."""
    stand_ins = {source: variable(F32) for source in sources}
    ways = {x: [lift(float(x is y)) for y in stand_ins.values()] for x in stand_ins.values()}
    (rates,) = rough_changes(substitute([root], stand_ins), ways)
    return list(map(Tracer, substitute(rates, {x: source for source, x in stand_ins.items()})))
