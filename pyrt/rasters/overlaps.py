"""Finds the part of a photo whose opposite edges match best, so that its courses and joints meet.

That part is a square seen in perspective, because a hand-held camera leans and is seldom square to
the wall. Places in a photo run from −½ to ½ along each side, with y downward.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..images.filters import Edges, Floats, blurred

Doubles = NDArray[np.float64]

# These are shares of the photo's side.
_LEAST_OVERLAP, _MOST_OVERLAP = 0.12, 0.42
_MOST_SHIFT = 0.05  # along an edge, from the opposite edge
_TAPERS = np.linspace(-0.09, 0.09, 13)  # how much longer an edge is than the opposite one
_MOST_STRETCH = 0.15  # of one axis against the other

# What a match must gain in correlation to be worth each of those at its most.
_OVERLAP_PRICE, _SHIFT_PRICE, _TAPER_PRICE, _STRETCH_PRICE = 0.1, 0.08, 0.12, 0.2
_UPRIGHT_PRICE = 0.1
_CONVINCING = 0.6  # a score, of both axes together, that gravel does not reach by chance
_REFINEMENTS = 6
_STRIP = 0.12  # the width, in tiles, of the strips that the refinement compares
_MOST_LEAN, _MOST_KEYSTONE = 0.25, 0.6  # a line's slope, and its change from side to side


class Frame(NamedTuple):
    """Where a tile lies in a photo."""

    homography: Doubles  # from the tile's (s, t, 1) to the photo's (x, y, 1)
    overlaps: tuple[float, float]  # how much more of the photo there is along s and t, in tiles


def projected(homography: Doubles, s: Floats, t: Floats) -> tuple[Floats, Floats]:
    x, y, w = (s * across + (t * down + centre) for across, down, centre in homography.tolist())
    return x / w, y / w


class _Matches(NamedTuple):
    """The best for each overlap of the left edge with the right."""

    period: Doubles
    shift: Doubles
    taper: Doubles
    score: Doubles


def places(count: int, more: float = 0.0) -> Floats:
    """Of `count` texels in a row, and of that share `more`, about the middle of them all."""
    centres = np.arange(count + round(more * count)) + 0.5
    return (centres / count - (1 + more) / 2).astype(np.float32)


def best_frame(grey: Floats) -> Frame:
    """Of a square thumbnail of the photo."""
    detail, view = _detail(grey), np.eye(3)
    score, tile = _best_match(detail)
    upright = _upright(detail)
    if abs(upright - view).max() > _MOST_SHIFT:  # more than a match allows for
        at = places(len(grey))
        (straight,) = _bilinear(detail[None], *projected(upright, at, at[:, None]))
        other_score, other = _best_match(straight)
        if other_score > max(score + _UPRIGHT_PRICE, _CONVINCING):
            detail, view, tile = straight, upright, other
    tile = _refined(tile, detail)
    return Frame(view @ tile, (1 / tile[0, 0] - 1, 1 / tile[1, 1] - 1))


def _upright(detail: Floats) -> Doubles:
    """The homography of the largest square in the photo whose sides follow the photo's lines."""
    (lean_y, keystone_y), (lean_x, keystone_x) = _vanishing(detail), _vanishing(detail.T)
    view = np.array([[1, lean_y, 0], [lean_x, 1, 0], [-keystone_x, -keystone_y, 1]])
    corners = view[:, :2] @ [[-0.5, -0.5, 0.5, 0.5], [-0.5, 0.5, -0.5, 0.5]]
    view[:, :2] /= (2 * abs(corners[:2]) - corners[2]).max()
    return view


def _vanishing(detail: Floats) -> Doubles:
    """The lean and the keystone with which lines run along (lean + keystone·x, 1 + keystone·y).

    It is a least-squares fit to the edges that are near upright, of which ever fewer count.
    """
    gy, gx = np.array(np.gradient(detail))[:, ::2, ::2].reshape(2, -1)
    y, x = np.indices(detail.shape)[:, ::2, ::2].reshape(2, -1) / len(detail) - 0.5
    terms, power = np.array([gx, gx * x + gy * y]), gx**2 + gy**2 + 1e-12
    fit = np.zeros(2)
    for tolerance in np.geomspace(0.4, 0.08, 10):
        weighted = terms / (1 + (gy + fit @ terms) ** 2 / (power * tolerance**2)) ** 2
        fit = np.linalg.solve(weighted @ terms.T + 1e-6 * np.eye(2), -weighted @ gy)
    most = np.array([_MOST_LEAN, _MOST_KEYSTONE])
    return np.clip(fit, -most, most)


def _best_match(detail: Floats) -> tuple[float, Doubles]:
    """Its score and its homography."""
    x, y = _matches(detail), _matches(detail.T)
    stretch = abs(np.log(x.period[:, None] / y.period)) / _MOST_STRETCH
    scores = x.score[:, None] + y.score - _STRETCH_PRICE * stretch**2
    i, j = np.unravel_index(np.where(stretch <= 1, scores, -np.inf).argmax(), scores.shape)
    columns = (x.period[i], x.shift[i], -x.taper[i]), (y.shift[j], y.period[j], -y.taper[j])
    return scores[i, j], np.column_stack([*columns, (0, 0, 1)])


def _detail(grey: Floats) -> Floats:
    """Without the light, and with the same contrast everywhere, so that no bright spot decides."""
    edges: Edges = "open", "open"
    detail = blurred(grey, 0.8, edges) - blurred(grey, 0.03 * len(grey), edges)
    power = blurred(detail**2, 0.06 * len(grey), edges)
    detail /= np.sqrt(power + 0.2 * power.mean() + 1e-12)
    return detail


def _matches(detail: Floats) -> _Matches:
    """Correlates the left of the photo with its right, at every overlap and shift at once."""
    side = len(detail)
    width, reach = round(_MOST_OVERLAP * side), round(_MOST_SHIFT * side)
    shape = side + side // 4, side  # with room for the shifts not to wrap
    shifts = np.arange(-reach, reach + 1)
    overlaps = np.arange(round(_LEAST_OVERLAP * side), width + 1)
    left, right = detail[:, :width], detail[:, -width:]
    powers = (np.cumsum((part**2).sum(0))[overlaps - 1] for part in (left, right[:, ::-1]))
    norm = np.sqrt(np.prod([*powers], axis=0)) + 1e-6
    rows = np.arange(side) - (side - 1) / 2

    def spectrum(part: Floats, scale: float) -> NDArray[np.complexfloating]:
        at = rows * scale - rows[0]
        inside = (at >= 0) & (at <= side - 1)
        return np.fft.rfft2(lerped(part, at, 0) * inside[:, None], shape)

    def correlation(taper: float) -> Doubles:
        product = spectrum(right, 1 + taper / 2) * spectrum(left, 1 - taper / 2).conj()
        return np.asarray(np.fft.irfft2(product, shape)[shifts][:, width - overlaps] / norm)

    scores = np.array([correlation(taper) for taper in _TAPERS])
    scores -= _TAPER_PRICE * abs(_TAPERS / _TAPERS[-1])[:, None, None]
    scores -= _SHIFT_PRICE * abs(shifts / reach)[:, None]
    scores -= _OVERLAP_PRICE * overlaps / width
    each = scores.reshape(-1, len(overlaps))
    taper, shift = np.unravel_index(each.argmax(0), scores.shape[:2])
    return _Matches(1 - overlaps / side, shifts[shift] / side, _TAPERS[taper], each.max(0))


def lerped(values: Floats, at: Doubles, axis: int) -> Floats:
    """The rows or columns at these fractional indices, which are clamped."""
    at = np.clip(at, 0, values.shape[axis] - 1)
    first = at.astype(np.intp)
    share = (at - first).astype(np.float32).reshape(-1, *[1] * (values.ndim - 1 - axis))
    result, after = values.take(first, axis), values.take(first + 1, axis, mode="clip")
    after -= result
    after *= share
    result += after
    return result


def _refined(homography: Doubles, detail: Floats) -> Doubles:
    """Gauss–Newton steps on both pairs of edges together, to a fraction of a thumbnail's texel."""
    side = len(detail)
    layers = np.stack([detail, *(side * slope for slope in np.gradient(detail)[::-1])])
    along, beside = (
        grid.ravel()
        for grid in np.meshgrid(
            np.linspace(-0.5, 0.5, side * 2 // 3, dtype=np.float32),
            np.linspace(-_STRIP / 2, _STRIP / 2, round(_STRIP * side / 2), dtype=np.float32),
        )
    )

    def read(edge: float) -> tuple[Floats, Floats]:
        """The detail beside an upright and a level edge, and its derivatives by the homography."""
        s, t = np.concatenate([beside + edge, along]), np.concatenate([along, beside + edge])
        x, y = projected(homography, s, t)
        value, gx, gy = _bilinear(layers, x, y)
        return value, np.array([g * term for g in (gx, gy, -gx * x - gy * y) for term in (s, t)])

    for _ in range(_REFINEMENTS):
        (near, near_slopes), (far, far_slopes) = read(-0.5), read(0.5)
        slopes = (far_slopes - near_slopes).astype(float)
        normal = slopes @ slopes.T
        # Damped, since nothing holds the tile along a plank.
        normal += np.eye(6) * (0.003 * np.trace(normal) + 1e-6)
        step = np.clip(np.linalg.solve(normal, slopes @ (near - far)), -1 / side, 1 / side)
        homography = homography + np.column_stack([step.reshape(3, 2), np.zeros(3)])
    return homography


def _bilinear(layers: Floats, x: Floats, y: Floats) -> Floats:
    side = layers.shape[1]
    x, y = (np.clip((part + 0.5) * side - 0.5, 0, side - 1.001) for part in (x, y))
    first = y.astype(np.intp) * side + x.astype(np.intp)
    a, b, c, d = (layers.reshape(-1, side**2).take(first + k, 1) for k in (0, 1, side, side + 1))
    x, y = x - np.floor(x), y - np.floor(y)
    upper, lower = a + (b - a) * x, c + (d - c) * x
    return np.asarray(upper + (lower - upper) * y)
