"""What every pattern returns, and how each reads its arguments."""

from dataclasses import dataclass

import numpy as np

from ..maths.coordinates import Points, coordinates
from ..maths.functions import fract
from ..maths.vec import Field, Floats, Vec2
from ..noise.basis import limited
from ..noise.fading import fading
from ..noise.white import hash
from ..tracing.tracer import is_traced
from ..tracing.tree import Record

MAX_COUNT = 10_000


@dataclass(frozen=True, eq=False)
class Piece(Record):
    """What a pattern returns: the brick, plank, tile or thread under each point.

    It has these attributes:

        edge  the distance to the piece's edge, in the point's units; positive inside
        uv    a Vec2 that runs from 0 to 1 across the piece
        cell  the piece's column and row as a Vec2, which repeat with the pattern
        kind  0 or 1 in checker, weave and truchet, and otherwise 0
    """

    edge: Floats
    uv: Vec2
    cell: Vec2
    kind: Field = 0.0

    def random(self, seed: int = 0) -> Floats:
        """One number in [0, 1) for each piece, and another for each seed."""
        return hash(self.cell, seed)


def layout_hash(cell: Field, seed: int) -> Floats:
    """A random number that places a piece. A shader does not fade it, or pieces would not fit."""
    with fading(False):
        return hash(cell, seed)


def unit_square(uv: Points) -> Vec2:
    """The point's place in its repeat. Float32 is as fine there as at the origin."""
    parts = coordinates(uv)
    if len(parts) != 2:
        raise ValueError("A pattern takes a 2D point, such as p.uv or p.xz.")
    return Vec2(*map(fract, parts))


def count_of(name: str, value: Field, multiple: int = 1) -> Field:
    """The nearest count that tiles."""
    return multiple * rounded(np.maximum(limited(name, value, 1, MAX_COUNT) / multiple, 1.0))


def rounded(setting: Field) -> Field:
    """Just under a half counts as a half, as float32 may. Python's float widens no point."""
    whole = np.floor(setting + 0.501)
    return whole if is_traced(whole) else float(whole)


def wrapped(index: Field, count: Field) -> Field:
    """A whole number modulo another. The half keeps a GPU's division off whole numbers."""
    return index - np.floor((index + 0.5) / count) * count


def split(x: Field, count: Field) -> tuple[Field, Field]:
    """Which of `count` repeating steps holds x, and how far along it x lies."""
    index = np.floor(x)
    return wrapped(index, count), x - index


def rectangle_edge(uv: Vec2, columns: Field, rows: Field) -> Field:
    """The distance from `uv` to the edge of a rectangle 1/columns wide and 1/rows high."""
    return np.minimum((0.5 - abs(uv.x - 0.5)) / columns, (0.5 - abs(uv.y - 0.5)) / rows)
