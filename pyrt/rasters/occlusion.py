"""How much of the sky a height field's hills leave open."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..backends.stencil import Tap
from ..backends.windows import Term, summed
from ..images.filters import Edges, Floats, padded
from ..maths.vec import Field

_Looks = dict[tuple[int, int], set[int]]  # for each direction, how many steps away hills are sought
# A texel's width and height: each is one number, a column with one for each row, or a map.
Pitch = tuple[float | Floats, float | Floats]

# Sixteen directions that land on texels, counterclockwise, as steps right and up.
_HALF_TURN = (1, 0), (2, 1), (1, 1), (1, 2), (0, 1), (-1, 2), (-1, 1), (-2, 1)
_DIRECTIONS = [*_HALF_TURN, *((-x, -y) for x, y in _HALF_TURN)]
_GROWTH = 1.6  # of the distance, from one look along a direction to the next
_CROSS = (0, 0), (1, 0), (-1, 0), (0, 1), (0, -1)  # a texel, and those that give its slope


def reach_of(shape: tuple[int, ...]) -> int:
    """How many texels far occlusion looks: an eighth of the map's shorter side."""
    return max(min(shape) // 8, 2)


def occlusion(
    heights: Floats,
    pitch: Pitch,
    edges: Edges,
    islands: NDArray[np.int32] | None = None,
    *,
    reach: float | None = None,
    workers: int = 1,
) -> Floats:
    """The cosine-weighted share of the sky that is open: in [0, 1], and 1 on any plane.

    Where there are `islands`, none hides the sky from another. With a `reach`, in texels, the
    looks are shares of it, so that any size gives the same picture.
    """
    looks = _square_looks(reach_of(heights.shape)) if reach is None else _round_looks(reach)
    margin = max(max(steps) * max(abs(x), abs(y)) for (x, y), steps in looks.items())
    maps = [np.broadcast_to(side, heights.shape) for side in pitch if np.ndim(side)]
    planes = [np.pad(side.astype(np.float32), margin, "edge") for side in maps]
    if islands is not None:
        names = islands.astype(np.float32)
        planes.append(np.pad(names, margin, "wrap" if "wrapped" in edges else "reflect"))
    for axis, edge in (
        [(None, edges[0])] if edges[0] == edges[1] else zip((1, 0), edges, strict=True)
    ):
        # Mirrored, a slope would end in a valley. A shared edge's padding carries it on.
        heights = padded(heights, axis, margin, edge if edge == "wrapped" else "shared")
    return _open_sky([heights, *planes], pitch, margin, looks, workers)


def occlusion_inside(heights: Floats, pitch: Pitch, reach: int, workers: int) -> Floats:
    """Of heights that have a margin of `reach` texels all round, which the result lacks."""
    return _open_sky([heights], pitch, reach, _square_looks(reach), workers)


def _square_looks(reach: int) -> _Looks:
    return {
        (x, y): {min(round(_GROWTH**k), reach // max(abs(x), abs(y))) for k in range(24)} - {0}
        for x, y in _DIRECTIONS
    }


def _round_looks(reach: float) -> _Looks:
    return {
        (x, y): {max(round(reach / math.hypot(x, y) / _GROWTH**k), 1) for k in range(24)}
        for x, y in _DIRECTIONS
    }


def _open_sky(
    planes: Sequence[Floats], pitch: Pitch, margin: int, looks: _Looks, workers: int
) -> Floats:
    """The planes are the heights, each side of the pitch that varies, and any islands."""
    varies = [bool(np.ndim(side)) for side in pitch]
    sides, count = range(1, 1 + sum(varies)), max(map(len, looks.values()))

    def term(k: int) -> Term:
        before, (x, y), after = (_DIRECTIONS[(k + turn) % len(_DIRECTIONS)] for turn in (-1, 0, 1))
        distances = np.resize(sorted(looks[x, y]), count).tolist()
        places = *_CROSS, *((steps * x, steps * y) for steps in distances)
        taps = [Tap(plane, 0, 0) for plane in sides]
        read = (plane for plane in range(len(planes)) if plane not in sides)
        taps += [Tap(plane, right, -up) for plane in read for right, up in places]
        fixed = (side for side in pitch if not np.ndim(side))
        numbers = *fixed, *before, x, y, *after, *(1 / steps for steps in distances)
        return Term(tuple(taps), tuple(map(float, numbers)))

    def formula(texels: Sequence[Field], numbers: Sequence[Field]) -> Field:
        each, given = iter(texels), iter(numbers)
        width, height = (next(each if own else given) for own in varies)
        ways = [(next(given), next(given)) for _ in range(3)]
        around, places = list(each), len(_CROSS) + count
        return _hidden(around[:places], around[places:], (width, height), ways, list(given))

    hidden = summed(formula, list(map(term, range(len(_DIRECTIONS)))), planes, margin, workers)
    return np.clip(np.subtract(1, hidden, out=hidden), 0.0, 1.0, out=hidden)


def _hidden(
    heights: Sequence[Field],
    islands: Sequence[Field],
    pitch: tuple[Field, Field],
    ways: Sequence[tuple[Field, Field]],
    nearnesses: Sequence[Field],
) -> Field:
    """The share of the sky that is hidden along the middle one of three directions.

    The heights are those of `_CROSS` and then of the looks. So are the islands, if there are any.
    """
    here, joined = heights[0], [island == islands[0] for island in islands]

    def slope(k: int) -> Field:
        """The rise over a texel, from the neighbours on the same island."""
        if not joined:
            return (heights[k] - heights[k + 1]) * 0.5
        ahead, behind = (x.astype(np.float32) for x in joined[k : k + 2])
        rises = (heights[k] - here) * ahead + (here - heights[k + 1]) * behind
        return rises / np.maximum(ahead + behind, 1)

    across, upward = slope(1), slope(3)
    own = horizon = ways[1][0] * across + ways[1][1] * upward
    for k, nearness in enumerate(nearnesses, len(_CROSS)):
        rise = (heights[k] - here) * nearness
        horizon = np.maximum(horizon, np.where(joined[k], rise, own) if joined else rise)
    (ax, ay), way, (bx, by) = ((x * pitch[0], y * pitch[1]) for x, y in ways)
    share = np.arctan2(ax * by - ay * bx, ax * bx + ay * by) / (4 * np.pi)
    # ∫ (n · ω) sin θ dθ from the surface's own slope s up to the horizon's slope t, over n.z.
    s, t = (rise * (1 / np.hypot(*way)) for rise in (own, horizon))
    wedge = t * (t - s) / (1 + t * t) - s * np.arctan2(t - s, 1 + s * t)
    east, north = across * (1 / pitch[0]), upward * (1 / pitch[1])
    return wedge * share / np.sqrt(1 + east * east + north * north)
