"""Things strewn about."""

import math
from itertools import product

import numpy as np

from ..maths.coordinates import Points
from ..maths.vec import Field, Vec2
from ..noise.basis import limited
from ..tracing.control import select
from .piece import Piece, count_of, layout_hash, split, unit_square, wrapped


def scatter(
    uv: Points,
    count: Field = 8,
    radius: Field = 0.3,
    variation: Field = 0.5,
    jitter: Field = 1.0,
    spin: Field = 1.0,
    seed: int = 0,
) -> Piece:
    """A disc in each of count × count cells: the one that the point is deepest in, or nearest to.

    `radius` is in cells, and each disc is smaller by up to `variation` of it. `jitter` is how much
    of its cell the centre may lie in. `uv` spans the square around the disc, turned by up to
    `spin` of a full turn. Outside the discs `edge` is negative, down to (radius − 1) / count.
    """
    p, count = unit_square(uv), count_of("count", count)
    radius, variation = limited("radius", radius, 1e-3, 1), limited("variation", variation, 0, 0.95)
    jitter, spin = limited("jitter", jitter, 0, 1), limited("spin", spin, 0, 1)
    (i, u), (j, v) = split(p.x * count, count), split(p.y * count, count)

    def disc(across: int, up: int) -> tuple[Field, Vec2, Vec2]:
        cell = Vec2(wrapped(i + across, count), wrapped(j + up, count))
        x, y, shrink = (layout_hash((*cell, k), seed) for k in (1, 2, 3))
        offset = Vec2(u - across, v - up) - 0.5 - jitter * (Vec2(x, y) - 0.5)
        size = radius * (1 - variation * shrink)
        return size - offset.length(), offset / (2 * size), cell

    best, *others = (disc(*step) for step in product((-1, 0, 1), repeat=2))
    for other in others:
        best = select(other[0] > best[0], other, best)
    depth, offset, cell = best
    turned = offset.rotate(2 * math.pi * spin * layout_hash((*cell, 4), seed))
    # A disc beyond these nine has its centre over a cell away, so down to here `edge` is exact.
    return Piece(np.maximum(depth, radius - 1) / count, turned + 0.5, cell)
