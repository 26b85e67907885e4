"""A noise that takes its values from only a few cells fades to the mean of those.

That is so with a period, and when it is read at another noise's value, as malachite's bands are.
Each seed then has a distribution of its own, which an export measures for its seed.
That mean follows one slider. Beyond the settings at which it is known, the noise does not fade.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial, reduce
from operator import and_

import numpy as np
from numpy.typing import NDArray

from ...ir.graph import Key, Node, Rate, variable, walk
from ...ir.interpreter import evaluate
from ...ir.ops import DTYPES, F32, I32, U32, Array
from ...maths.vec import Field
from ...noise.distribution import SHARES, Distribution
from ...noise.fading import (
    Faded,
    all_faded,
    is_bell,
    is_footprint,
    is_swapped,
    own_footprints,
    shifted,
    swapped_for,
    unfaded,
)
from ...tracing.tracer import Tracer, lift
from .courses import Course, Limits, Values
from .lacks import Lack, made_up
from .pixels import ACROSS, UPWARD, with_footprints

_POINTS, _REACH = 8192, 500.0  # a render's model or ball reaches 1
# A noise is left alone if its mean and its deviation are off by less than these, in deviations.
_NEAR_MEAN, _NEAR_DEVIATION = 0.05, 0.15
_FAR_MEAN, _FEW_CELLS = 0.15, 64  # past these, another seed's or setting's mean will not serve
_OTHER_SHAPE = 0.08  # past this distance between their quantiles, in deviations
_ROUNDING = 1e-5  # an engine may keep only six digits of a default
_MATTERS = 0.06  # a slider does, if it moves the quantiles further than this
_STEP = 0.01  # over which a point's speed is measured
_SPANS = 2 ** np.arange(-3, 4, 0.5)  # about the footprints at which a mean is measured
_LATE = 6  # a slider mostly moves the coarsest octave's mean, and that octave fades last
_TINY = 1e-4  # a pixel's width at which nothing has faded
_WIDTH = variable(F32)
# How the point and its UVs change across and up a pixel of that width.
_SIDES = *zip(ACROSS.tolist(), UPWARD.tolist(), strict=True), (1.0, 0.0), (0.0, 1.0)

Bounds = dict[Node, Limits]  # by uniform


class OwnMeans:
    """`places` are the variables that range over all space, and `defaults` the uniforms' values.

    `ends` are those of their sliders.
    """

    def __init__(
        self, places: Sequence[Node], defaults: Mapping[Node, float], ends: Mapping[Node, Limits]
    ) -> None:
        self._ends = ends
        self._random = np.random.RandomState(1)
        points = self._random.uniform(-_REACH, _REACH, (len(places), _POINTS))
        given = {**defaults, **dict(zip(places, points, strict=True))}
        self._known: dict[Node, Array] = {x: DTYPES[x.type](k) for x, k in given.items()}
        self._places = places
        self._near = self._known | {x: np.divide(self._known[x], _REACH) for x in places}
        self._first = {x: np.ravel(k)[0] for x, k in self._known.items()}
        self._other: dict[Node, Array] = {}  # a second value for each of a surface's attributes
        self._found: dict[Node, Node] = {}
        self._limits: dict[Node, Bounds] = {}  # within which each noise may fade
        self._meanless: list[Node] = []

    def replacements(self, roots: Sequence[Node]) -> dict[Node, Node]:
        """For each noise that has a mean of its own, one that fades to that."""
        noises = [x for x in walk(roots) if is_bell(x) or is_swapped(x)]
        new = [x for x in noises if x not in self._found and not x.loops]
        self._meet_attributes(new)
        for noise, found in zip(new, evaluate(unfaded(new), self._known), strict=True):
            self._found[noise], values = noise, np.asarray(found, float)
            varies = np.isfinite(values).all() and np.ptp(values) > 0
            if varies and self._is_for_any_surface(noise, values):
                measure = self._measure_bell if is_bell(noise) else self._measure_swapped
                measure(noise, values)
                if self._found[noise] is not noise and not self._ends_at_its_mean(noise, values):
                    self._meanless.append(noise)
        return {x: self._found[x] for x in noises if self._found.get(x, x) is not x}

    def limits(self, roots: Sequence[Node]) -> dict[Node, Bounds]:
        """After `replacements`: for some footprints, the settings within which they count.

        A noise that does not fade needs its true point, so nor do those that move that.
        """
        found: dict[Node, Bounds] = {}
        for noise in filter(self._limits.__contains__, walk(roots)):
            for footprint in filter(is_footprint, walk([noise])):
                narrow(found.setdefault(footprint, {}), self._limits[noise])
        return {footprint: bounds for footprint, bounds in found.items() if bounds}

    def never(self, roots: Sequence[Node]) -> list[Node]:
        """Likewise, the footprints that never count, since their noise has no one mean."""
        noises = [x for x in walk(roots) if x in self._meanless]
        return list(filter(is_footprint, walk(noises)))

    def _ends_at_its_mean(self, noise: Node, values: Values) -> bool:
        """If the noises that move its point span less than a cell, it stays where they end."""
        (far,) = self._over_a_pixel([self._found[noise]])(_REACH)
        return bool(abs(far.mean() - values.mean()) <= _FAR_MEAN * values.std())

    def _over_a_pixel(self, roots: Sequence[Node]) -> Callable[[float], list[Values]]:
        """Gives their values at a pixel's width, where every noise has faded by its footprint."""
        steps = dict(zip(self._places, (list(map(lift, x)) for x in _SIDES), strict=True))
        faded = with_footprints(roots, steps, Tracer(_WIDTH), {})
        return lambda width: [
            np.asarray(x, float) for x in evaluate(faded, self._known | {_WIDTH: np.float32(width)})
        ]

    def _is_for_any_surface(self, noise: Node, values: Values) -> bool:
        """A normal may only choose a projection, as in `p.wrap`. Then it does not move the mean."""
        other = {x: self._other[x] for x in walk([noise]) if x in self._other}
        if not other:
            return True
        (found,) = evaluate(unfaded([noise]), self._known | other)
        return bool(abs(found.mean() - values.mean()) <= _NEAR_MEAN * values.std())

    def _meet_attributes(self, noises: Sequence[Node]) -> None:
        """Only a surface knows the rest of its attributes, so each is tried at two values."""
        for x in walk(noises):
            if x.op == "var" and not x.loops and x not in self._known:
                one, self._other[x] = self._random.uniform(0, 1, 2).astype(DTYPES[x.type])
                self._known[x] = self._near[x] = self._first[x] = one

    def _measure_bell(self, noise: Node, values: Values) -> None:
        usual = all_faded([noise, lift(Faded.remainder(noise).amount)])
        mean, deviation = map(float, evaluate(usual, self._first))
        if not deviation > 0:
            return
        offset, ratio = abs(values.mean() - mean) / deviation, float(values.std()) / deviation
        has_few = offset > _FAR_MEAN or self._cell_count(noise) < _FEW_CELLS
        is_off = offset >= _NEAR_MEAN or abs(ratio - 1) >= _NEAR_DEVIATION
        if (is_off or has_few) and self._holds_nearby(noise, values, mean, deviation, has_few):
            # A shape is a table, so it serves only a noise that fades for no other seed.
            shape = _shape(values) if has_few else None
            moved: tuple[Field, Field] = 0.0, 1.0
            courses = self._pin(noise, values) if has_few else {}
            # Only one is followed, as two sliders' effects would not simply add up.
            if slider := max(courses, key=lambda x: self._known[x] != 0, default=None):
                moved = courses[slider].followed(Tracer(slider))
                self._limits[noise][slider] = courses[slider].limits
            self._found[noise] = self._fitted(noise, values, moved, shape)

    def _measure_swapped(self, noise: Node, values: Values) -> None:
        own, usual = Distribution.of(values, is_bell=False), noise.args[0].attr.distribution
        least = _OTHER_SHAPE * usual.deviation
        if _distance(own, usual) <= least:
            return
        # A slider such as a Worley's jitter changes the distribution too, but for all seeds alike.
        roots, random = unfaded([noise]), np.random.RandomState(2)
        keys = {
            x: random.randint(2**32, size=_POINTS, dtype="u4") for x in walk(roots) if is_key(x)
        }
        (pooled,) = evaluate(roots, self._known | keys)
        if _distance(own, Distribution.of(pooled, is_bell=False)) <= least:
            return
        if self._holds_nearby(noise, values, usual.mean, usual.deviation, has_few=True):
            self._found[noise] = swapped_for(noise, own)
            self._pin(noise, values)

    def _holds_nearby(
        self, noise: Node, values: Values, mean: float, deviation: float, has_few: bool
    ) -> bool:
        """If a noise's point is clipped or dies away, only far places share their few cells.

        It does not fade if the usual mean is wrong nearby too.
        """
        if self._speed(noise, self._known) >= self._speed(noise, self._near) / 4:
            return True
        (near,) = evaluate(unfaded([noise]), self._near)
        apart = max(abs(near.mean() - values.mean()), abs(near.std() - values.std()))
        if apart < _FAR_MEAN * deviation:
            return True
        if has_few and abs(near.mean() - mean) >= _FAR_MEAN * deviation:
            self._meanless.append(noise)
        return False

    def _uniforms(self, noise: Node) -> list[Node]:
        return [x for x in walk([noise]) if x in self._known and x.rate == Rate.UNIFORM]

    def _pin(self, noise: Node, values: Values) -> dict[Node, Course]:
        """Lets it fade only at the exported settings. It gives the sliders that matter.

        The one that matters most comes first.
        """
        roots, limits = unfaded([noise]), self._limits.setdefault(noise, {})
        courses, effects = {}, {}

        def at(slider: Node, setting: float) -> Values:
            (found,) = evaluate(roots, self._known | {slider: np.float32(setting)})
            return np.asarray(found, float)

        for x in self._uniforms(noise):
            now = self._known[x].item()
            if not _is_seed(x):
                courses[x] = Course(now, values, partial(at, x))
                effects[x] = courses[x].effect(self._ends[x])
            if _is_seed(x) or effects[x] > _MATTERS:
                limits[x] = now, now
        return {x: courses[x] for x in sorted(courses, key=lambda x: -effects[x]) if x in limits}

    def _speed(self, noise: Node, known: dict[Node, Array]) -> float:
        """How far its point usually moves among its cells in one step."""
        beside = known | {x: np.add(known[x], _STEP) for x in self._places}
        return float(np.median(abs(_cells(noise, beside) - _cells(noise, known)).sum(axis=1)))

    def _cell_count(self, noise: Node) -> int:
        return len(np.unique(np.floor(_cells(noise, self._known)), axis=0))

    def _fitted(
        self, noise: Node, values: Values, moved: tuple[Field, Field], shape: Distribution | None
    ) -> Node:
        """It keeps the values' mean and variance at each footprint, as each octave has its own.

        As the noises that move its point fade, it also reads ever fewer cells. `moved` is what a
        slider adds to its mean, and the ratio that it gives its deviation.
        """
        (own,) = own_footprints(noise)
        amount = lift(Faded.remainder(noise).amount)
        at = self._over_a_pixel([own, noise, amount])
        rate = float(np.median(at(_TINY)[0])) / _TINY
        lacks, knot = {}, 0.0
        for width in [*(_SPANS / rate), max(_REACH, _REACH / rate)] if rate > 0 else []:
            spans, *found = at(width)
            if (size := float(f"{np.median(spans):.3g}")) > 1.1 * knot:
                knot = size
            lacks[knot] = Lack.of(values, *found)
        span: Field = Tracer(own)
        for seed in filter(_is_seed, self._uniforms(noise)):
            span = np.where(Tracer(seed) == self._known[seed].item(), span, 0.0)
        (shift, ratio), (more, wider) = made_up(lacks, span), moved
        (most,) = evaluate(all_faded([amount]), self._first)
        gone = (Tracer(amount) * (1 / float(most))) ** _LATE
        return shifted(noise, shift + more * gone, ratio * (1 + (wider - 1) * gone), shape)


def narrow(bounds: Bounds, others: Bounds) -> None:
    for uniform, (low, high) in others.items():
        least, most = bounds.get(uniform, (low, high))
        bounds[uniform] = max(low, least), min(high, most)


def is_within(bounds: Bounds) -> Field:
    def holds(uniform: Node, low: float, high: float) -> Field:
        given, slack = Tracer(uniform), _ROUNDING * max(abs(low), abs(high))
        if _is_seed(uniform):
            return given == low
        return (given >= low - slack) & (given <= high + slack)

    return reduce(and_, (holds(uniform, *limits) for uniform, limits in bounds.items()))


def _cells(noise: Node, known: Mapping[Node, Array]) -> NDArray[np.float32]:
    """A row for each point."""
    axes = [axis for footprint in own_footprints(noise) for axis in footprint.args[0].args]
    return np.column_stack(np.broadcast_arrays(*evaluate(unfaded(axes), known)))


def _shape(values: Values) -> Distribution | None:
    if values.std() < 1e-6:
        return None
    return Distribution.of((values - values.mean()) / values.std(), is_bell=False)


def _distance(a: Distribution, b: Distribution) -> float:
    return float(SHARES @ abs(np.subtract(a.quantiles, b.quantiles)))


def is_key(node: Node) -> bool:
    """Whether it is a noise's seed. A live one has been scrambled, which ends with an xor."""
    return type(node.attr) is Key or (node.op, node.type, node.rate) == ("xor", U32, Rate.UNIFORM)


def _is_seed(variable: Node) -> bool:
    return (variable.type, variable.rate) == (I32, Rate.UNIFORM)
