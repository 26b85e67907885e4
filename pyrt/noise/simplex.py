"""Simplex noise: a ripple around each corner of a triangle or tetrahedron."""

import math
from collections.abc import Iterator, Sequence
from functools import reduce

import numpy as np

from ..maths.coordinates import Point
from ..maths.hashing import scramble
from ..maths.vec import Field
from ..tracing.control import select, subroutine
from .basis import STRIDES, Hashed, Repeat, dot, index_of, name_of, signed

_ROW = math.sqrt(0.75)  # the height of a triangle with sides of 1

# A ripple must end before the face opposite its corner, or the noise would jump there.
_RADIUS_SQUARED = {2: 0.75, 3: 0.5}
# The sum of ripples is largest when every gradient points at p. These bring that to just under 1.
_SCALE = {2: 7.98, 3: 37.83}


class Simplex(Hashed):
    """Smooth noise with no grain along the axes, and so the one to try first. In [−1, 1]."""

    def _noise(self, p: Point, repeat: Repeat) -> Field:
        return (_triangles if len(p) == 2 else _tetrahedra)(self._key_for(p), p, repeat)

    def _tile(self, axes: int) -> Sequence[float]:
        return (1.0, 2 * _ROW) if axes == 2 else (1.0, 1.0, 1.0)


@subroutine("simplex2")
def _triangles(key: Field, p: Point, repeat: Repeat) -> Field:
    row = p[1] * (1 / _ROW)
    cell, (u, v) = _split(p[0] + 0.5 * row, row)
    is_right, x, y = u >= v, u - 0.5 * v, _ROW * v
    if repeat:
        xs, ys = (_names(at, k, repeat) for k, at in enumerate((2 * cell[0] - cell[1], cell[1])))
        middle = select(is_right, xs[2] + ys[0], xs[-1] + ys[1])
        names = [key + name for name in (xs[0] + ys[0], middle, xs[1] + ys[1])]
    else:
        first, (right, up) = _origin(key, cell), map(np.uint32, STRIDES[:2])
        names = [first, first + select(is_right, right, up), first + (right + up)]
    offsets = (x, y), select(is_right, (x - 1, y), (x + 0.5, y - _ROW)), (x - 0.5, y - _ROW)
    return reduce(np.add, map(_ripple, names, offsets)) * _SCALE[2]


@subroutine("simplex3")
def _tetrahedra(key: Field, p: Point, repeat: Repeat) -> Field:
    # The corners form a body-centred cubic lattice. It repeats only with its cubes along the
    # axes; otherwise it is mirrored askew, so that no slice along the axes shows a square grid.
    whole = p[0] + p[1] + p[2]
    cell, f = _split(*(whole - x if repeat else x + whole * (1 / 3) for x in p))
    # The way through a cell steps along the axis of the largest fraction, and the smallest's last.
    xy, yz, xz = f[0] >= f[1], f[1] >= f[2], f[0] >= f[2]
    largest, two_largest = (xy & xz, ~xy & yz, ~xz & ~yz), (xy | xz, ~xy | yz, ~xz | ~yz)
    centre = 0.5 * (f[0] + f[1] + f[2])

    def corners(axis: int) -> Iterator[tuple[Field, Field]]:
        """Each one's term of its name, and the point's offset from it."""
        first, second, x = largest[axis], two_largest[axis], centre - f[axis]
        if repeat:
            at = _names(cell[0] + cell[1] + cell[2] - 2 * cell[axis], axis, repeat)
            terms = at[0], select(first, at[-1], at[1]), select(second, at[0], at[2]), at[1]
        else:
            stride, none = np.uint32(STRIDES[axis]), np.uint32(0)
            terms = none, select(first, stride, none), select(second, stride, none), stride
        offsets = x, select(first, x + 0.5, x - 0.5), select(second, x, x - 1), x - 0.5
        return zip(terms, offsets, strict=True)

    origin, ripples = key if repeat else _origin(key, cell), []
    for corner in zip(*map(corners, range(3)), strict=True):
        terms, offset = zip(*corner, strict=True)
        ripples.append(_ripple(origin + reduce(np.add, terms), offset))
    return reduce(np.add, ripples) * _SCALE[3]


def _split(*skewed: Field) -> tuple[list[Field], list[Field]]:
    """Offsets come from these fractions alone, so they stay in range however large p is."""
    cell = [np.floor(x) for x in skewed]
    return cell, [x - c for x, c in zip(skewed, cell, strict=True)]


def _origin(key: Field, cell: Sequence[Field]) -> Field:
    """The name of a cell's first corner, where there is no period."""
    return sum((name_of(c, axis, None) for axis, c in enumerate(cell)), key)


def _names(doubled: Field, axis: int, repeat: Point) -> dict[int, Field]:
    """One axis's term of a name, from 1 before a place to 2 after it. Places are in half tiles."""
    count, stride, none = 2 * repeat[axis], np.uint32(STRIDES[axis]), np.uint32(0)
    index, last = index_of(doubled, count), index_of(np.float32(1) * count) - 1
    here = index.view(np.uint32) * stride
    after = select(index == last, none, here + stride)
    return {
        -1: select(index == 0, last.view(np.uint32) * stride, here - stride),
        0: here,
        1: after,
        2: select(index == last - 1, none, after + stride),
    }


def _ripple(name: Field, offset: Sequence[Field]) -> Field:
    """A slope in a random direction, which fades to nothing with distance."""
    bits = scramble(name)
    gradient = [signed(bits, axis) for axis in range(len(offset))]
    # Each sum begins with its constant, so that every product can be fused into it.
    fade: Field = _RADIUS_SQUARED[len(offset)]
    for x in offset:
        fade = fade - x * x
    fade = np.maximum(fade, 0.0)
    length = np.sqrt(sum((x * x for x in gradient), 1.0))
    return fade * fade * fade * (dot(gradient, offset) / length)
