"""Patterns whose pieces cover the plane."""

import math

import numpy as np

from ..errors import checks
from ..maths.coordinates import Points
from ..maths.functions import fract
from ..maths.vec import Field, Vec2
from ..noise.basis import limited
from ..tracing.control import select
from .piece import (
    Piece,
    count_of,
    layout_hash,
    rectangle_edge,
    rounded,
    split,
    unit_square,
    wrapped,
)


def checker(uv: Points, columns: Field = 8, rows: Field = None) -> Piece:
    """A chessboard: rectangles whose `kind` is 0 and 1 in turn.

    `rows` is by default the same as `columns`. Both are rounded to even numbers.
    """
    p = unit_square(uv)
    rows = count_of("rows", columns if rows is None else rows, 2)
    columns = count_of("columns", columns, 2)
    (i, u), (j, v) = split(p.x * columns, columns), split(p.y * rows, rows)
    own = Vec2(u, v)
    return Piece(rectangle_edge(own, columns, rows), own, Vec2(i, j), wrapped(i + j, 2))


def bricks(uv: Points, columns: Field = 4, rows: Field = 12, shift: Field = 0.5) -> Piece:
    """Rows of rectangles, each row `shift` of a brick to the right of the one below.

    The shift is rounded so that the top row meets the bottom one as it meets any other.
    """
    p, columns, rows = unit_square(uv), count_of("columns", columns), count_of("rows", rows)
    in_all = rounded(limited("shift", shift, -1, 1) * rows)
    j, v = split(p.y * rows, rows)
    i, u = split(p.x * columns - wrapped(j * in_all, rows) / rows, columns)
    own = Vec2(u, v)
    return Piece(rectangle_edge(own, columns, rows), own, Vec2(i, j))


def planks(
    uv: Points, columns: Field = 2, rows: Field = 8, variation: Field = 0.5, seed: int = 0
) -> Piece:
    """Rows of boards along u, with random joints. A length varies by up to `variation` of it."""
    p, columns, rows = unit_square(uv), count_of("columns", columns), count_of("rows", rows)
    variation = limited("variation", variation, 0, 0.95)
    j, v = split(p.y * rows, rows)
    x = p.x * columns + layout_hash(j, seed)

    def joint(i: Field) -> Field:
        return i + variation * layout_hash((wrapped(i, columns), j, 1), seed)

    i = np.floor(x)
    i = select(x < joint(i), i - 1, i)
    start, length = joint(i), joint(i + 1) - joint(i)
    own = Vec2((x - start) / length, v)
    return Piece(rectangle_edge(own, columns / length, rows), own, Vec2(wrapped(i, columns), j))


def hexagons(uv: Points, columns: Field = 7, rows: Field = None) -> Piece:
    """Hexagons with a corner at the top. `rows` is even, and by default makes them most regular."""
    p, columns = unit_square(uv), count_of("columns", columns)
    rows = count_of(
        "rows", np.minimum(columns * 2 / math.sqrt(3), 1e4) if rows is None else rows, 2
    )

    def nearest(odd: int) -> tuple[Field, ...]:
        """Among the even rows, or the odd: the hexagon's column and row, and the point in it."""
        i, u = split(p.x * columns + 0.5 - 0.5 * odd, columns)
        pair, v = split(0.5 * (p.y * rows + 1 - odd), 0.5 * rows)
        return i, 2 * pair + odd, u - 0.5, 2 * v - 1

    def slant(x: Field, y: Field) -> Field:
        """Zero on the four sloping sides."""
        return 0.5 - 0.5 * abs(x) - 0.75 * abs(y)

    even = nearest(0)
    i, j, x, y = select(slant(*even[2:]) > 0, even, nearest(1))
    sloping = slant(x, y) / ((0.5 * columns) ** 2 + (0.75 * rows) ** 2) ** 0.5
    edge = np.maximum(np.minimum((0.5 - abs(x)) / columns, sloping), 0.0)
    return Piece(edge, Vec2(x + 0.5, 0.75 * y + 0.5), Vec2(i, j))


def weave(
    uv: Points, columns: Field = 16, rows: Field = None, over: int = 1, under: int = 1
) -> Piece:
    """Woven cloth. A piece is a stretch of thread that shows, and `uv.x` runs along it.

    The warp, whose `kind` is 1, runs along v: `over` so many threads and `under` so many. Over 2
    and under 1 is a twill. `rows` is by default the same as `columns`, and both are rounded to
    multiples of over + under.
    """
    p = unit_square(uv)
    repeat = checks.whole("over", over, 1, 16) + checks.whole("under", under, 1, 16)
    rows = count_of("rows", columns if rows is None else rows, repeat)
    columns = count_of("columns", columns, repeat)
    (i, u), (j, v) = split(p.x * columns, columns), split(p.y * rows, rows)
    up = wrapped(j - i, repeat)  # crossings since this warp thread came to the top
    along = repeat - 1 - up  # and the same for the weft

    def stretch(own: Vec2, lengths: Field, widths: Field, first: Vec2, kind: float) -> Piece:
        return Piece(rectangle_edge(own, lengths, widths), own, first, kind)

    warp = stretch(
        Vec2((up + v) / over, u), rows / over, columns, Vec2(i, wrapped(j - up, rows)), 1.0
    )
    first = Vec2(wrapped(i - along, columns), j)
    weft = stretch(Vec2((along + u) / under, v), columns / under, rows, first, 0.0)
    return select(up < over, warp, weft)


def truchet(uv: Points, count: Field = 8, seed: int = 0) -> Piece:
    """Squares of two quarter circles, mirrored at random, which join into winding curves.

    `edge` is the distance to the curves, and `kind` tells their two sides apart. `uv` is mirrored
    with its square. The count is rounded to an even number.
    """
    p, count = unit_square(uv), count_of("count", count, 2)
    (i, u), (j, v) = split(p.x * count, count), split(p.y * count, count)
    mirrored = layout_hash((i, j, 1), seed) < 0.5
    own = Vec2(select(mirrored, 1 - u, u), v)
    radius = np.minimum(own.length(), (1 - own).length())
    kind = 2 * fract(0.5 * (i + j + mirrored + (radius < 0.5)))
    return Piece(abs(radius - 0.5) / count, own, Vec2(i, j), kind)
