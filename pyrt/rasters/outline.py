"""A mask's edge as lines that run between its texels, found to a fraction of a texel."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..images.filters import Floats
from .nearest import Indices, Mask

Points = NDArray[np.complex64]  # column + row × i
Inside = Callable[[Floats, Floats], Mask]

_BISECTIONS = 9
_SCALES = 7  # of smoothing, each twice as wide as the last
_TOLERANCE = 0.12  # texels, by which smoothing may move an edge past what is known of it


class Outline(NamedTuple):
    """The crossings: one for each texel of the mask and each of its neighbours that is outside."""

    texels: Points
    outward: Points  # the step to that neighbour
    shares: Floats  # of that step, at which the edge lies
    ahead: Indices  # the next crossing along the edge. At an open end, the crossing itself.
    behind: Indices
    strides: Points  # from the texel to the next crossing's texel

    def segments(self) -> tuple[Points, Points]:
        """From each crossing to the next one, and to the one before."""
        offsets = self.shares * self.outward
        forth = self.strides + offsets[self.ahead] - offsets
        return forth, -forth[self.behind] * (self.behind != np.arange(len(forth)))


def outline(values: Floats, wrap: bool, inside: Inside | None) -> Outline:
    """Where the values cross 0.5, or where `inside` changes if it is given."""
    found = _traced(values > 0.5, wrap)
    if not len(found.texels):
        return found
    if inside:
        return found._replace(shares=_bisected(found, inside, values.shape))
    inner, outer = (
        values.take(_flat(texels, values.shape))
        for texels in (found.texels, found.texels + found.outward)
    )
    # Where edges are crowded, none is straight for long.
    scales = min((values.size // len(inner)).bit_length() + 1, _SCALES)
    if inner.min() == inner.max() and outer.min() == outer.max():
        shares = _smoothed(found, 0.5, scales)
    else:
        with np.errstate(invalid="ignore"):  # of infinite values
            shares = np.nan_to_num((inner - 0.5) / (inner - outer), nan=0.5)
    return found._replace(shares=_smoothed(found._replace(shares=shares), 0, scales))


def _flat(texels: NDArray[np.complexfloating], shape: tuple[int, ...]) -> Indices:
    rows, columns = texels.imag.astype(np.intp), texels.real.astype(np.intp)
    return np.asarray(np.ravel_multi_index((rows, columns), shape, mode="wrap"))


def _traced(mask: Mask, wrap: bool) -> Outline:
    """With each crossing halfway between its texels."""
    height, width = mask.shape
    around = np.pad(mask, 1, "wrap" if wrap else "edge")
    steps = (1, 0), (0, 1), (-1, 0), (0, -1)
    found = [
        np.flatnonzero(mask > around[1 + y : 1 + y + height, 1 + x : 1 + x + width])
        for x, y in steps
    ]
    sides = np.repeat(np.arange(4), [len(each) for each in found])
    places = np.concatenate(found)
    rows, columns = np.divmod(places, width)
    texels = (columns + 1j * rows).astype(np.complex64)
    outward = np.array([complex(*step) for step in steps], np.complex64)[sides]

    # The edge turns round its own texel, or goes straight on, or turns round the neighbour.
    along = 1j * outward
    onward = around.take(_flat(texels + along + (1 + 1j), around.shape))
    turning = onward & around.take(_flat(texels + along + outward + (1 + 1j), around.shape))
    strides = onward * along + turning * outward
    next_sides = (sides + 1 - onward - turning) % 4
    keys = next_sides.astype(np.int64) * mask.size + _flat(texels + strides, mask.shape)
    ahead = np.searchsorted(sides.astype(np.int64) * mask.size + places, keys)
    own = np.arange(len(places))
    if not wrap:
        x, y = (texels + strides).real, (texels + strides).imag
        ends = (x < 0) | (x >= width) | (y < 0) | (y >= height)
        ahead[ends], strides[ends] = own[ends], 0
    behind, leads = own.copy(), ahead != own
    behind[ahead[leads]] = own[leads]
    return Outline(texels, outward, np.full(len(places), 0.5, np.float32), ahead, behind, strides)


def _bisected(found: Outline, inside: Inside, shape: tuple[int, ...]) -> Floats:
    shares = found.shares
    for k in range(_BISECTIONS):
        points = found.texels + shares * found.outward
        x, y = (
            part - np.floor((part + 0.5) / side) * side
            for part, side in ((points.real, shape[1]), (points.imag, shape[0]))
        )
        shares = shares + (inside(x, y) - np.float32(0.5)) / 2 ** (k + 1)
    return shares


def _smoothed(found: Outline, doubt: float, scales: int) -> Floats:
    """A hard mask's edge is a staircase, and a sharp one's ripples. This smooths each place as
    widely as the `doubt` in its shares allows: far along a side, and hardly at all at a corner.
    """
    ahead, behind = found.ahead, found.behind
    forth, back = steps = found.segments()
    ends = (forth == 0) | (back == 0)
    best = moves = np.zeros_like(forth)
    trust, hops = np.ones(len(ahead), np.float32), []
    for _ in range(scales):
        hops.append((ahead, behind))
        # Smoothing what the first pass took away, and putting it back, keeps a circle's radius.
        bend = (forth + back + moves[ahead] + moves[behind]) / 4 - moves / 2
        bend[ends] = 0
        moves = moves + bend / 2 - (bend[ahead] + bend[behind]) / 4
        normals = _normals(found, steps, moves)
        slack, off = (np.real(each * normals.conj()) for each in (found.outward * doubt, moves))
        fits = np.clip(2 - (np.abs(off) - np.abs(slack)) / (_TOLERANCE / 2), 0, 1)
        # A misfit counts for the whole stretch about it, and fades out from there.
        for one, other in hops[:-1] or hops:
            fits = np.minimum(fits, np.minimum(fits[one], fits[other]))
        for one, other in hops[:-1]:
            fits = fits / 2 + (fits[one] + fits[other]) / 4
        trust = np.minimum(trust, fits)
        if not trust.any():
            break
        best = best + (moves - best) * trust
        forth, back = forth + forth[ahead], back + back[behind]
        ends = ends | ends[ahead] | ends[behind]
        ahead, behind = ahead[ahead], behind[behind]
    normals = _normals(found, steps, best)
    across, off = (np.real(each * normals.conj()) for each in (found.outward, best))
    return np.asarray(np.clip(found.shares + off / np.maximum(across, 1e-3), 0, 1))


def _normals(found: Outline, steps: tuple[Points, Points], moves: Points) -> Points:
    """Outward, of the edge whose crossings have been moved."""
    tangents = steps[0] - steps[1] + moves[found.ahead] - moves[found.behind]
    return np.asarray(-1j * tangents / np.maximum(np.abs(tangents), 1e-9))
