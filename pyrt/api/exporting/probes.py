"""Reads a traced noise at points all over space, with the exported settings and with others."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from types import MappingProxyType

import numpy as np
from numpy.typing import NDArray

from ...ir.graph import Key, Node, Rate, variable, walk
from ...ir.interpreter import evaluate
from ...ir.ops import DTYPES, F32, I32, U32, Array
from ...noise.fading import is_by_cell, own_footprints, unfaded
from ...tracing.tracer import Tracer, lift
from .pixels import ACROSS, UPWARD, Sides, widened, with_footprints

POINTS, REACH = 8192, 500.0  # a render's model or ball reaches 1
_STEP = 0.01  # over which a point's speed is measured
WIDTH = variable(F32)
# How the point, its UVs and its maps' UVs change across and up a pixel of that width.
_SIDES = *zip(ACROSS.tolist(), UPWARD.tolist(), strict=True), *[(1.0, 0.0), (0.0, 1.0)] * 2

Limits = tuple[float, float]
Values = NDArray[np.float64]
Known = Mapping[Node, Array]

EXPORTED: Known = MappingProxyType({})  # with no variable changed


class Probe:
    """`places` are the variables that range over all space, and `defaults` the uniforms' values.

    `ends` are those of their sliders. Each method takes the variables that it is to change.
    """

    def __init__(
        self, places: Sequence[Node], defaults: Mapping[Node, float], ends: Mapping[Node, Limits]
    ) -> None:
        self.places, self.defaults, self._ends = places, defaults, ends
        self._random = np.random.RandomState(1)
        points = self._random.uniform(-REACH, REACH, (len(places), POINTS))
        given = {**defaults, **dict(zip(places, points, strict=True))}
        self._known: dict[Node, Array] = {x: DTYPES[x.type](k) for x, k in given.items()}
        self._other: dict[Node, Array] = {}  # a second value for each of a surface's attributes

    def meet(self, noises: Sequence[Node]) -> None:
        """Only a surface knows the rest of its attributes, so each is tried at two values."""
        for x in walk(noises):
            if x.op == "var" and not x.loops and x not in self._known:
                self._known[x], self._other[x] = self._random.rand(2).astype(DTYPES[x.type])

    def read(self, roots: Sequence[Node], changed: Known = EXPORTED) -> list[Values]:
        found = evaluate(roots, {**self._known, **changed})
        return [np.broadcast_to(x, POINTS).astype(float) for x in found]

    def values(self, noise: Node, changed: Known = EXPORTED) -> Values:
        return self.read(unfaded([noise]), changed)[0]

    def over_a_pixel(self, roots: Sequence[Node]) -> Callable[[float], list[Values]]:
        """Gives their values at a pixel's width, where every noise has faded by its footprint."""
        faded = with_footprints(roots, sides_of(self.places))
        return lambda width: self.read(faded, {WIDTH: np.float32(width)})

    def within(self, reach: float) -> Known:
        return {x: np.multiply(self._known[x], reach / REACH) for x in self.places}

    def on_another_surface(self, noise: Node) -> Known:
        return {x: self._other[x] for x in walk([noise]) if x in self._other}

    def with_all_seeds(self, noise: Node) -> Known:
        random, keys = np.random.RandomState(2), filter(_is_key, walk(unfaded([noise])))
        return {x: random.randint(2**32, size=POINTS, dtype="u4") for x in keys}

    def uniforms(self, noise: Node) -> list[Node]:
        return [x for x in walk(unfaded([noise])) if x in self.defaults]

    def settings(self, uniform: Node) -> Iterator[Known]:
        """They stop short of a slider's ends, since a scale of 0 makes any noise constant."""
        now, ends = self.defaults[uniform], self._ends[uniform]
        others = [now + (end - now) * x for end in ends for x in (0.9, 0.37)]
        for x in [int(now) ^ k for k in range(1, 5)] if is_seed(uniform) else others:
            yield {uniform: DTYPES[uniform.type](x)}

    def cell_count(self, noise: Node, changed: Known = EXPORTED) -> int:
        if is_by_cell(noise):
            return len(np.unique(self.values(noise, changed)))
        cells = np.floor(self._cells(noise, changed))
        return len(np.unique(np.sqrt(np.pi + np.arange(len(cells))) @ cells))

    def is_bounded(self, noise: Node) -> bool:
        """Whether a larger surface shows no more of its cells."""
        nearer = self.within(REACH / 8)
        if is_by_cell(noise):
            return self.cell_count(noise) <= 2 * self.cell_count(noise, nearer)
        wide, narrow = (np.ptp(self._cells(noise, x), axis=1) for x in (EXPORTED, nearer))
        return bool((wide <= 4 * narrow).all())

    def speed(self, noise: Node, reach: float) -> float:
        """How far its point usually moves among its cells in one step."""
        here = self.within(reach)
        beside = {x: np.add(place, _STEP) for x, place in here.items()}
        steps = self._cells(noise, beside) - self._cells(noise, here)
        return float(np.median(abs(steps).sum(axis=0)))

    def _cells(self, noise: Node, changed: Known) -> Values:
        """A row for each axis."""
        axes = [axis for footprint in own_footprints(noise) for axis in footprint.args[0].args]
        return np.array(self.read(unfaded(axes), changed))


def sides_of(places: Sequence[Node]) -> Sides:
    """Of a pixel that is WIDTH wide."""
    steps = zip(places, (list(map(lift, x)) for x in _SIDES), strict=False)
    return widened(dict(steps), Tracer(WIDTH))


def no_sides(places: Sequence[Node]) -> Sides:
    """Of a pixel whose draws all lie at its middle."""
    return dict.fromkeys(places, (lift(0.0),) * 2)


def _is_key(node: Node) -> bool:
    """Whether it is a noise's seed. A live one has been scrambled, which ends with an xor."""
    return type(node.attr) is Key or (node.op, node.type, node.rate) == ("xor", U32, Rate.UNIFORM)


def is_seed(uniform: Node) -> bool:
    return uniform.type == I32
