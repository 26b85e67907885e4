"""The stencil of erosion: rain runs downhill, cuts the ground and drops it, and steep banks slump.

A texel holds its `ground`, in a unit that makes the land's usual slope 1 a texel; its `water`, as
the number of texels that drain through it; the `load` of ground that this water carries; and the
`way` that both go next. What one texel gives, another gets, so ground + load keeps its sum.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from functools import cache, partial, reduce
from typing import NamedTuple

import numpy as np

from ..ir.graph import Rate, variable
from ..ir.ops import F32
from ..maths.vec import Field
from ..tracing.tracer import Tracer
from .drawn import Iterated
from .passes import Floats
from .sources import FromArray

# A way is a place on this ring of neighbours, from −1 to 7. Two of them share one between them.
RING = (1, 0), (1, 1), (0, 1), (-1, 1), (-1, 0), (-1, -1), (0, -1), (1, -1)
PIT, WALL = np.float32(-4), np.float32(-8)  # in place of a way. Nothing crosses a wall.

_RIVER = 1000.0  # more water cuts no faster, or a river would saw a slot
_DEEPEST = 0.6  # of the drop to the lowest neighbour, in one step, so that no cut makes a pit
_SETTLING = 0.03  # of the load in each texel's worth of water, in one step
_FILLING = 0.4  # of what a hollow lacks to be a plain, in one step
_POOLING = 0.97  # of a pit's water stays, and runs on once the pit is full
_FLOOD = 50.0  # so much water on two neighbours levels them at the full rate
_LEVELLING, _SLUMPING = 0.012, 0.01  # of a drop, in one step
_TINY = 1e-12


class Weather(NamedTuple):
    cutting: Field  # the share of its drop that one texel's rain cuts in a step
    sliding: Field  # from 0 to 1: how readily ground moves without being carried
    talus: Field  # the steepest slope that stands
    plain: Field  # the slope up to which water fills a hollow with its load


def step(weather: Weather, at: Callable[[int, int], Sequence[Field]]) -> tuple[Field, ...]:
    """Stream power with deposition (Davy and Lague), routed to two neighbours (as in D∞)."""
    ground, own_water, own_load, own_way = at(0, 0)
    is_pit, is_wall, flood = own_way == PIT, own_way == WALL, np.minimum(own_water, _FLOOD)
    water, load = np.where(is_pit, _POOLING * own_water, 1), np.where(is_pit, own_load, 0)
    drops, excess, levelled = [], 0, 0
    for k, (dx, dy) in enumerate(RING):
        their_ground, their_water, their_load, their_way = at(dx, dy)
        share = _share(their_way, (k + 4) % 8)
        water, load = water + share * their_water, load + share * their_load
        drop = np.where(their_way == WALL, 0, (ground - their_ground) * (1 / math.hypot(dx, dy)))
        excess = excess + (drop - np.minimum(np.maximum(drop, -weather.talus), weather.talus))
        levelled = levelled + drop * np.minimum(flood, their_water)
        drops.append(drop)

    slope = reduce(np.maximum, drops)
    power = np.minimum(weather.cutting * np.sqrt(np.minimum(water, _RIVER)), _DEEPEST)
    filled = np.minimum(load, _FILLING * (weather.plain - slope))
    settled = np.maximum(_SETTLING * load / np.maximum(water, 1), filled)
    gain = settled - power * np.maximum(slope, 0)
    slid = weather.sliding * (_SLUMPING * excess + _LEVELLING / _FLOOD * levelled)
    way = np.where(is_wall, WALL, _downhill(drops, slope))
    return ground + (gain - slid), water, load - gain, way


def _share(way: Field, neighbour: int) -> Field:
    """Of what goes that way. The eight shares add up to 1, or to 0 for a pit or a wall."""
    apart = abs(abs(way - 3) - 4) if neighbour == 7 else abs(way - neighbour)  # 7 is also −1
    return np.maximum(1 - apart, 0)


def _downhill(drops: Sequence[Field], steepest: Field) -> Field:
    """The mean of the ways down, with the steepest counting most.

    The steepest alone would cut valleys along the grid, and would flip with a rounding error.
    """
    x: Field = 0
    y: Field = 0
    scale = 1 / np.maximum(steepest, _TINY)
    for drop, (dx, dy) in zip(drops, RING, strict=True):
        weight = np.square(np.square(np.maximum(drop * scale, 0)))
        x = x + weight * (dx / math.hypot(dx, dy)) if dx else x
        y = y + weight * (dy / math.hypot(dx, dy)) if dy else y
    longer = np.maximum(abs(x), abs(y))
    is_across = abs(x) == longer
    lean = np.where(is_across, y, x) / np.maximum(longer, _TINY)
    across, upward = np.where(x > 0, lean, 4 - lean), np.where(y > 0, 2 - lean, 6 + lean)
    return np.where(longer > _TINY, np.where(is_across, across, upward), PIT)


_WEATHER = [variable(F32, Rate.UNIFORM) for _ in Weather._fields]


@cache
def _iterated() -> Iterated:
    """One kernel for every size and weather, with walls or without."""
    blank = FromArray(np.zeros((1, 1, 4)), None, wrap=True)
    return Iterated(blank, partial(step, Weather(*map(Tracer, _WEATHER))), 0)


def run(state: Floats, weather: Weather, count: int, progress: Callable[[float], object]) -> Floats:
    """The state after `count` steps. It wraps, unless walls surround it."""
    values = dict(zip(_WEATHER, map(np.float32, weather), strict=True))
    return _iterated().turned(state, count, values, progress)
