"""A noise that takes its values from only a few cells has a distribution of its own.

That is so with a period, and for a pattern's pieces. An export measures that distribution at its
own seed and settings. With others the noise is read again in each draw, which is slower.

A noise of a noise, such as malachite's bands, is read again with all settings. Each partly faded
pixel shows other cells of it, and one distribution for all of them would wipe that out.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from operator import or_

import numpy as np

from ...ir.graph import Node, substitute, variable, walk
from ...ir.operations import operations
from ...ir.ops import I32
from ...maths.vec import Field
from ...noise.distribution import SHARES, Distribution
from ...noise.fading import all_faded, is_bell, is_swapped, most, shifted, swapped_for, unfaded
from ...tracing.tracer import Tracer, lift
from .averaging import draw
from .draws import Deal
from .lacks import fitted
from .probes import EXPORTED, POINTS, REACH, Known, Probe, Values, is_seed, no_sides
from .rereading import Masks, Reread, holds_still, is_reread, noises_within, repeated, reread

# A noise is left alone if its mean and its deviation are off by less than these, in deviations.
_NEAR_MEAN, _NEAR_DEVIATION = 0.05, 0.15
_FAR_MEAN, _FEW_CELLS = 0.15, 128  # past these, another seed's or setting's mean will not serve
_OTHER_SHAPE = 0.08  # past this distance between their quantiles, in deviations
_ROUNDING = 1e-5  # an engine may keep only six digits of a default
_MATTERS = 0.06  # a uniform does, if it moves the quantiles further than this
# The operations that each draw may spend on reading a noise again:
_CHEAP = 800  # in place of measuring it
_BEARABLE = 2000  # if nothing else serves
_SPARE = 4000  # and further ones, among all noises, for the tables of another seed


class OwnMeans:
    def __init__(self, probe: Probe) -> None:
        self._probe = probe
        self._found: dict[Node, Node] = {}
        self._spare = _SPARE

    def replacements(self, roots: Sequence[Node]) -> dict[Node, Node]:
        """For each noise that has a mean of its own, one that fades to that."""
        noises = [x for x in walk(roots) if is_bell(x) or is_swapped(x)]
        new = [x for x in noises if x not in self._found and not x.loops]
        self._probe.meet(new)
        for noise, values in zip(new, self._probe.read(unfaded(new)), strict=True):
            self._found[noise] = noise
            varies = np.isfinite(values).all() and np.ptp(values) > 0
            if varies and self._is_for_any_surface(noise, values):
                self._found[noise] = self._measured(noise, values)
        return self._changed(noises)

    def _changed(self, noises: Sequence[Node]) -> dict[Node, Node]:
        return {x: self._found[x] for x in noises if self._found.get(x, x) is not x}

    def _measured(self, noise: Node, values: Values) -> Node:
        probe, (mean, deviation) = self._probe, self._usual(noise)
        if not deviation > 0:
            return noise
        has_few = self._has_few_cells(noise) or self._is_far_off(noise, values)
        if not (has_few or (is_bell(noise) and _is_off(values, mean, deviation))):
            return noise
        # If its point is clipped or dies away, only far places share their few cells.
        if probe.speed(noise, REACH) < probe.speed(noise, 1) / 4:
            near = probe.values(noise, probe.within(1))
            if _apart(near, values) >= _FAR_MEAN * deviation:
                is_wrong = has_few and abs(near.mean() - mean) >= _FAR_MEAN * deviation
                return self._reread(noise, ()) if is_wrong else noise
        movers = self._movers(noise, values) if has_few else []
        is_cheap = holds_still(noise, movers, probe.places) and _cost(noise, movers) <= _CHEAP
        if is_cheap and probe.cell_count(noise) < _FEW_CELLS:
            return self._reread(noise, movers)
        if is_bell(noise):
            own = fitted(noise, values, _shape(values) if has_few else None, probe)
        else:
            own = swapped_for(noise, Distribution.of(values, is_bell=False))
        # If the noises that move its point span less than a cell, it stays where they end.
        (far,) = probe.over_a_pixel([own])(REACH)
        if abs(far.mean() - values.mean()) > _FAR_MEAN * values.std():
            return self._reread(noise, movers)
        if not has_few:
            return own
        return self._reread(own, movers, wanted=self._is_elsewhere(noise, values))

    def _reread(self, noise: Node, movers: Sequence[Node], wanted: Field = True) -> Node:
        usual, too_dear = _cost(noise, movers), False
        # A noise that reads tables takes far more arithmetic with another seed.
        more = _cost(noise, movers, branches=True) - usual
        if usual > _BEARABLE:
            too_dear = True
        elif more > self._spare:
            seeds = filter(is_seed, self._probe.uniforms(noise))
            too_dear = reduce(or_, map(self._has_left, seeds), False)
        else:
            self._spare -= more
        return reread(noise, Masks(wanted, too_dear), movers)

    def quickest_at(self, noise: Node) -> set[Node]:
        """The uniforms whose other values make a noise that is read again slower, or shimmer."""
        movers, masks = Reread.movers(noise), list(map(lift, Reread.masks(noise)))
        has_tables = _cost(noise, movers, branches=True) > _cost(noise, movers)
        seeds = filter(is_seed, self._probe.uniforms(noise) if has_tables else ())
        return self._probe.defaults.keys() & [*walk(masks), *seeds]

    def _usual(self, noise: Node, changed: Known = EXPORTED) -> tuple[float, float]:
        """The mean and the deviation that it fades to, unless it is measured."""
        if is_swapped(noise):
            usual: Distribution = noise.args[0].attr.distribution
            return usual.mean, usual.deviation
        mean, deviation = self._probe.read([*all_faded([noise]), lift(most(noise))], changed)
        return mean.mean(), deviation.mean()

    def _is_for_any_surface(self, noise: Node, values: Values) -> bool:
        """A normal may only choose a projection, as in `p.wrap`. Then it does not move the mean."""
        if not (other := self._probe.on_another_surface(noise)):
            return True
        found = self._probe.values(noise, other)
        return bool(abs(found.mean() - values.mean()) <= _NEAR_MEAN * values.std())

    def _has_few_cells(self, noise: Node) -> bool:
        """So few that some seed or setting gives it a distribution of its own."""
        probe = self._probe
        uniforms = probe.uniforms(noise) if probe.is_bounded(noise) else []
        # One that is too dear to read again would shimmer, which is worse than a slight tint.
        is_dear = _cost(noise, self._ordinary(noise)) > _BEARABLE
        slack = _FAR_MEAN / _NEAR_MEAN if is_dear else 1.0
        return any(
            probe.cell_count(noise, x) < _FEW_CELLS
            and _is_off(probe.values(noise, x), *self._usual(noise, x), slack)
            for x in [EXPORTED, *(x for uniform in uniforms for x in probe.settings(uniform))]
        )

    def _is_far_off(self, noise: Node, values: Values) -> bool:
        """A noise may have many cells, and yet take most of its values from a few."""
        mean, deviation = self._usual(noise)
        if is_bell(noise):
            return bool(abs(values.mean() - mean) > _FAR_MEAN * deviation)
        own, least = Distribution.of(values, is_bell=False), _OTHER_SHAPE * deviation
        if _distance(own, noise.args[0].attr.distribution) <= least:
            return False
        # A slider such as a Worley's jitter changes the distribution too, but for all seeds alike.
        pooled = self._probe.values(noise, self._probe.with_all_seeds(noise))
        return _distance(own, Distribution.of(pooled, is_bell=False)) > least

    def _ordinary(self, noise: Node) -> list[Node]:
        """The noises that move its point, but for those that have few cells themselves."""
        return [x for x in noises_within(noise) if not is_reread(self._found.get(x, x))]

    def _movers(self, noise: Node, values: Values) -> list[Node]:
        """There are none if their draws would give it wrong values, as when two are correlated."""
        if not (movers := self._ordinary(noise)):
            return []
        for mover in movers:
            # A sum of a few octaves has thinner tails than the normal curve that stands for it.
            if is_bell(mover) and self._found.get(mover) is mover:
                self._found[mover] = shifted(mover, 0.0, 1.0, _shape(self._probe.values(mover)))
        index, sides = variable(I32), no_sides(self._probe.places)
        tried = substitute([reread(noise, Masks(), movers)], self._changed(movers))
        own = draw(tried, frozenset(), index, Deal(), sides)
        turns = {index: np.arange(POINTS, dtype=np.int32) % own.most}
        shares, drawn = self._probe.read(all_faded([lift(own.share), *own.terms]), turns)
        return movers if _apart(drawn, values, shares) <= _FAR_MEAN * values.std() else []

    def _is_elsewhere(self, noise: Node, values: Values) -> Field:
        """Whether a uniform that changes its distribution has left the exported value."""
        probe, uniforms = self._probe, self._probe.uniforms(noise)
        # Two sliders may act only together, so each is also tried with all the others moved.
        moved = {x: k for own in uniforms for x, k in [*probe.settings(own)][-1].items()}

        def matters(uniform: Node) -> bool:
            if any(_differ(probe.values(noise, x), values) for x in probe.settings(uniform)):
                return True
            rest = {x: k for x, k in moved.items() if x is not uniform}
            return _differ(probe.values(noise, moved), probe.values(noise, rest))

        return reduce(or_, map(self._has_left, filter(matters, uniforms)), False)

    def _has_left(self, uniform: Node) -> Field:
        given, now = Tracer(uniform), self._probe.defaults[uniform]
        return given != now if is_seed(uniform) else abs(given - now) > _ROUNDING * abs(now)


def _cost(noise: Node, movers: Sequence[Node], branches: bool = False) -> int:
    return operations(repeated(noise, movers), branches)


def _is_off(values: Values, mean: float, deviation: float, slack: float = 1.0) -> bool:
    errors = (values.mean() - mean) / _NEAR_MEAN, (values.std() - deviation) / _NEAR_DEVIATION
    return bool(max(map(abs, errors)) >= slack * deviation)


def _differ(found: Values, values: Values) -> bool:
    return not abs(np.sort(found) - np.sort(values)).mean() <= _MATTERS * values.std()


def _apart(found: Values, values: Values, weights: Values | None = None) -> float:
    """Their means or their deviations, whichever is further."""
    mean = np.average(found, weights=weights)
    deviation = np.average((found - mean) ** 2, weights=weights) ** 0.5
    return float(max(abs(mean - values.mean()), abs(deviation - values.std())))


def _shape(values: Values) -> Distribution | None:
    if values.std() < 1e-6:
        return None
    return Distribution.of((values - values.mean()) / values.std(), is_bell=False)


def _distance(a: Distribution, b: Distribution) -> float:
    return float(SHARES @ abs(np.subtract(a.quantiles, b.quantiles)))
