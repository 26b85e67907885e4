"""Erodes a height on ever finer grids. Each keeps the valleys of the last, and adds side valleys.

Water moves one texel in a step, so long rivers form on the coarse grids, where steps are cheap.
Those grids are the same for every size of raster, and so are their valleys.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from ..errors.notices import announce
from ..noise.white import hash
from . import runoff
from .passes import Floats
from .runoff import PIT, WALL, Weather
from .splines import bordered, resized

T = TypeVar("T")

WORK = "Eroding a raster"
MAX_AMOUNT = 4

_COARSEST = 64  # texels along the longer side
# On each grid. The last serves all finer ones.
_STEPS = 55, 60, 60, 45, 35
_PLAINS = 0.01, 0.02, 0.035, 0.05  # in usual slopes. A coarse plain as steep would drown its hills.
_CUTTING = 0.01
_TALUS, _STEEPENING = 2.5, 1.3  # in usual slopes, and from grid to grid: small cliffs stand steeper
_ROUGHNESS = 1.0  # of a texel's drop. On a smooth slope, streams would run side by side for ever.
_BURYING = 0.5  # the depth of sediment, in texels, that hides half of a finer grid's detail
_COVER = 0.0008  # the depth of sediment, in tiles, that covers 63% of the ground
_TRICKLE, _TORRENT = 0.02, 4.0  # the ends of the flow's mask: catchment over width, in tiles
_RIVER_GRID = 256  # the streams of this grid and finer ones stay in the mask, so rivers are wide
_FADING = 0.85  # of those, from one grid to the next


class Land(NamedTuple):
    """Heights are in tiles, and are scaled so that the usual slope is 1."""

    ground: Floats
    original: Floats
    sediment: Floats  # its depth
    catchment: Floats  # the area that drains through a texel, over its width
    flow: Floats  # the mask


def eroded(heights: Floats, amount: float, wrap: bool) -> Floats:
    """Three channels: the height, the flow and the sediment. The height keeps its mean."""
    lowest, relief = float(heights.min()), float(heights.max()) - float(heights.min())
    if not relief:
        return np.dstack([heights, *np.zeros((2, *heights.shape))])
    shares = ((heights.astype(float) - lowest) / relief).astype(np.float32)
    sizes = _sizes(heights.shape[1], len(heights))
    originals = [shares]
    for size in sizes[-2::-1]:
        originals.insert(0, resized(originals[0], size, wrap))
    top = 1 / max(_usual_slope(originals[0]), 0.5)
    counts = [_on_grid(_STEPS, k) for k in range(len(sizes))]
    costs = np.cumsum([0, *(count * x.size for count, x in zip(counts, originals, strict=True))])

    def progress(k: int, share: float) -> None:
        announce(WORK, (costs[k] + share * (costs[k + 1] - costs[k])) / costs[-1])

    land, mildness = None, min(amount, 1.0)
    for k, original in enumerate(x * np.float32(top) for x in originals):
        land = _refined(land, original, wrap) if land else _untouched(original)
        talus, plain = _TALUS * _STEEPENING**k, mildness * _on_grid(_PLAINS, k)
        weather = Weather(_CUTTING * amount, mildness, talus, plain)
        land = _weathered(land, weather, counts[k], wrap, partial(progress, k))
        land = land._replace(ground=_uplifted(land.ground, original, top))
    assert land
    ground = lowest + land.ground.astype(float) * (relief / top) if amount else heights
    cover = 1 - np.exp(land.sediment / -_COVER)
    return np.concatenate([ground, land.flow, cover], axis=-1, dtype=np.float32)


def _sizes(width: int, height: int) -> list[tuple[int, int]]:
    """Of the grids. Each has about twice the side of the one before, up to the raster's own."""
    side = max(width, height)
    scales = (_COARSEST * 2**k / side for k in range(round(np.log2(side / _COARSEST))))
    coarse = [(max(round(width * x), 1), max(round(height * x), 1)) for x in scales]
    return [*coarse, (width, height)]


def _on_grid(each: Sequence[T], k: int) -> T:
    return each[min(k, len(each) - 1)]


def _side(values: Floats) -> int:
    return int(max(values.shape[:2]))


def _usual_slope(heights: Floats) -> float:
    """The root of the mean square, as the rise over a tile."""
    rises = (np.diff(heights, axis=axis).astype(float) for axis in (0, 1))
    return float(np.sqrt(sum(np.mean(x * x) for x in rises if x.size))) * _side(heights)


def _untouched(original: Floats) -> Land:
    none = np.zeros_like(original)
    return Land(original, original, none, none, none)


def _refined(land: Land, original: Floats, wrap: bool) -> Land:
    """On the `original`'s grid, with such of its finer detail as sediment has not buried."""
    (rows, columns, _), fading = original.shape, _FADING if _side(land.flow) >= _RIVER_GRID else 0
    ground, coarse, sediment, catchment, flow = (resized(x, (columns, rows), wrap) for x in land)
    ground += (original - coarse) / (1 + np.square(sediment * (_side(original) / _BURYING)))
    return Land(ground, original, sediment, catchment, flow * np.float32(fading))


def _weathered(
    land: Land, weather: Weather, count: int, wrap: bool, progress: Callable[[float], object]
) -> Land:
    side, inner = _side(land.ground), np.s_[:, :] if wrap else np.s_[1:-1, 1:-1]
    start = land.ground + weather.sliding * _bumps(land.ground, wrap)
    state = np.dstack([start * side, land.catchment * side, 0 * start, np.full_like(start, PIT)])
    if not wrap:
        state = bordered(state, wrap, 1)
        state[[0, -1], :, 3] = state[:, [0, -1], 3] = WALL
    # A calm step finds the ways, so that the rivers of the last grid run on from the start.
    state[..., 3] = runoff.run(state, Weather(0, 0, 0, 0), 1, lambda _: None)[..., 3]
    state = runoff.run(state, weather, count, progress)[inner]
    ground, catchment = state[..., :1] / np.float32(side), state[..., 1:2] / np.float32(side)
    flow = np.log(np.clip(catchment / _TRICKLE, 1, None)) / np.float32(np.log(_TORRENT / _TRICKLE))
    sediment = np.maximum(land.sediment + (ground - start), 0)
    return Land(ground, land.original, sediment, catchment, np.clip(flow, land.flow, 1))


def _bumps(ground: Floats, wrap: bool) -> Floats:
    """Noise a few texels wide, in proportion to the slope. It depends only on the grid's size."""
    around, (rows, columns) = bordered(ground, wrap, 1), ground.shape[:2]
    across, down = around[1:-1, 2:] - around[1:-1, :-2], around[2:, 1:-1] - around[:-2, 1:-1]
    cells = np.meshgrid(*(np.arange(-(-n // 3), dtype=np.float32) for n in (columns, rows)))
    noise = np.asarray(hash(tuple(cells), _side(ground)))[..., None] - np.float32(0.5)
    drop = 0.5 * np.sqrt(across * across + down * down)
    return np.asarray(_ROUGHNESS * drop * resized(noise, (columns, rows), wrap))


def _uplifted(ground: Floats, original: Floats, top: float) -> Floats:
    """The load that the rivers still carry comes back from below, as it does under real mountains.

    The land is stretched until its peak is at the `top` again, and then its floor rises. Both keep
    its shape, so no valley is dammed.
    """
    ground, mean = np.clip(ground, 0, top), float(original.mean(dtype=float))
    floor, peak, now = float(ground.min()), float(ground.max()), float(ground.mean(dtype=float))
    if not floor < now < peak:
        return ground + np.float32(mean - now)
    stretch = max(min((mean - floor) / (now - floor), (top - mean) / (peak - now)), 0)
    return np.asarray(mean + (ground - now) * stretch)
