"""The filters, as functions of whole arrays whose lengths are in tiles."""

from __future__ import annotations

import math

import numpy as np

from ..images import alpha, filters
from ..images.filters import Edges
from ..maths.vec import Vec3
from ..shading.parameters import grey as luminance
from . import cache, lighting, splines
from . import distance as distances
from .occlusion import occlusion as open_sky
from .passes import Floats

_CLIFF = 0.16134  # the greatest difference between a unit step's blurs by σ / 2 and by σ
_QUANTILES = 4096


def _edges(wrap: bool) -> Edges:
    return ("wrapped", "wrapped") if wrap else ("clamped", "clamped")


def grey(texels: Floats, has_alpha: bool) -> Floats:
    """A colour's luminance, over black."""
    light = luminance(tuple(Vec3(*np.moveaxis(texels[..., :3], -1, 0))))
    return np.asarray(light * texels[..., 3] if has_alpha else light)


def channel(texels: Floats, index: int) -> Floats:
    return texels[..., index]


def blurred(texels: Floats, sigma: float, wrap: bool, has_alpha: bool = False) -> Floats:
    if has_alpha:
        return alpha.unweighted(blurred(alpha.weighted(texels), sigma, wrap))
    return filters.blurred(texels, sigma * texels.shape[1], _edges(wrap))


def high_passed(
    texels: Floats, sigma: float, wrap: bool, has_alpha: bool, is_photo: bool
) -> Floats:
    if is_photo or (texels.shape[2] >= 3 and texels.min() >= 0):
        return lighting.evened(texels, sigma * texels.shape[1], wrap, has_alpha)
    broad = blurred(texels, sigma, wrap, has_alpha)
    result: Floats = texels - broad + broad.mean(axis=(0, 1), dtype=float).astype(np.float32)
    return _with_alpha(result, texels, has_alpha)


def distance(texels: Floats, wrap: bool) -> Floats:
    return distances.distance(texels[..., 0] > 0.5, wrap) / np.float32(texels.shape[1])


def downhill(heights: Floats, wrap: bool) -> Floats:
    """The way down as (u, v), in tile widths, with a length of 1 where the slope is the usual."""
    around = splines.bordered(heights, wrap, 1)[..., 0]
    ways = np.empty((*heights.shape[:2], 2), np.float32)
    np.subtract(around[1:-1, :-2], around[1:-1, 2:], out=ways[..., 0])
    np.subtract(around[2:, 1:-1], around[:-2, 1:-1], out=ways[..., 1])
    squares = sum(np.square(row, dtype=float).sum() for row in ways)
    ways *= np.float32(1 / (math.sqrt(squares / heights.size) or 1))
    ways[..., 1] *= np.float32(heights.shape[1] / len(heights))
    return ways


def occlusion(heights: Floats, radius: float, depth: float, wrap: bool) -> Floats:
    width = heights.shape[1]
    return open_sky(
        heights[..., 0] * np.float32(depth),
        (1 / width, 1 / width),
        _edges(wrap),
        reach=max(round(radius * width), 1),
        workers=cache.workers(),
    )


def curvature(heights: Floats, radius: float, wrap: bool) -> Floats:
    fine, broad = (blurred(heights, sigma, wrap) for sigma in (radius / 2, radius))
    return (fine - broad) / np.float32(_CLIFF)


def normalized(texels: Floats, has_alpha: bool) -> Floats:
    plain = texels[..., :3] if has_alpha else texels
    low, high = plain.min(), plain.max()
    stretched = (texels - low) / (high - low) if low < high else np.full_like(texels, 0.5)
    return _with_alpha(stretched, texels, has_alpha)


def equalized(texels: Floats, has_alpha: bool) -> Floats:
    """Each channel becomes the share of its texels that are lower, with ties counted as half."""
    result = texels.copy()
    for plane in np.moveaxis(result, -1, 0)[: 3 if has_alpha else None]:
        ranked = np.sort(plane, axis=None)
        knots = np.unique(ranked[np.linspace(0, len(ranked) - 1, _QUANTILES).astype(np.intp)])
        # Each knot's neighbours are knots too, so that what lies beside a plateau keeps its rank.
        first, after = (ranked.searchsorted(knots, side) for side in ("left", "right"))
        knots = np.unique(np.r_[knots, ranked.take(np.r_[first - 1, after], mode="clip")])
        ranks = sum(ranked.searchsorted(knots, side) for side in ("left", "right"))
        plane[...] = np.interp(plane, knots, ranks / (2 * len(ranked)))
    return result


def _with_alpha(result: Floats, texels: Floats, has_alpha: bool) -> Floats:
    if has_alpha:
        result[..., 3] = texels[..., 3]
    return result
