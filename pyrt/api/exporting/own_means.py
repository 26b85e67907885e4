"""A noise that takes its values from only a few cells fades to the mean of those.

That is so with a period, and when it is read at another noise's value, as malachite's bands are.
Each seed then has a mean and a deviation of its own, which an export measures for its seed.
While a uniform that would move that mean is not as it was exported, the noise does not fade.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from ...ir.graph import Node, Rate, substitute, walk
from ...ir.interpreter import evaluate
from ...ir.ops import DTYPES, I32, Array
from ...maths.vec import Field
from ...noise.fading import (
    Faded,
    all_faded,
    footprint_of,
    is_footprint,
    is_shiftable,
    shifted,
    unfaded,
)
from ...tracing.tracer import Tracer, lift

_POINTS, _REACH = 8192, 500.0  # a render's model or ball reaches 1
# A noise is left alone if its mean and its deviation are off by less than these, in deviations.
_NEAR_MEAN, _NEAR_DEVIATION = 0.05, 0.15
_FAR_MEAN, _FEW_CELLS = 0.15, 64  # past these, another seed's or setting's mean will not serve
_SPANS = 1 / 16, 1 / 8, 1 / 4, 1 / 2, 1.0  # footprints, each twice the last


class OwnMeans:
    """`places` are the variables that range over all space, and `defaults` the uniforms' values."""

    def __init__(self, places: Sequence[Node], defaults: Mapping[Node, float]) -> None:
        points = np.random.RandomState(1).uniform(-_REACH, _REACH, (len(places), _POINTS))
        given = {**defaults, **dict(zip(places, points, strict=True))}
        self._known: dict[Node, Array] = {x: DTYPES[x.type](k) for x, k in given.items()}
        self._near = self._known | {
            x: np.float32(k / _REACH) for x, k in zip(places, points, strict=True)
        }
        self._first = {x: np.ravel(k)[0] for x, k in self._known.items()}
        self._found: dict[Node, Node] = {}
        self._conditions: dict[Node, list[Field]] = {}  # under which each noise may fade

    def replacements(self, roots: Sequence[Node]) -> dict[Node, Node]:
        """For each noise that has a mean of its own, one that fades to that."""
        noises = list(filter(is_shiftable, walk(roots)))
        new = [x for x in noises if x not in self._found and self._is_measurable(x)]
        for noise, values in zip(new, evaluate(unfaded(new), self._known), strict=True):
            self._measure(noise, np.asarray(values, float))
        return {x: self._found[x] for x in noises if self._found.get(x, x) is not x}

    def conditions(self, roots: Sequence[Node]) -> dict[Node, Field]:
        """After `replacements`: for some footprints, whether they count at these uniforms.

        A noise that does not fade needs its true point, so nor do those that move that.
        """
        found: dict[Node, Field] = {}
        for noise in walk(roots):
            for condition in self._conditions.get(noise, ()):
                for footprint in filter(is_footprint, walk([noise])):
                    found[footprint] = found.get(footprint, True) & condition
        return found

    def _is_as_exported(self, uniform: Node) -> Field:
        """An engine may keep a default to only a few digits."""
        given, exported = Tracer(uniform), self._known[uniform].item()
        return (
            given == exported
            if _is_seed(uniform)
            else abs(given - exported) <= 0.02 * abs(exported)
        )

    def _is_measurable(self, noise: Node) -> bool:
        """Only a surface knows which values the rest of its attributes take."""
        free = {x for x in walk([noise]) if x.op == "var" and not x.loops}
        return not noise.loops and free <= self._known.keys()

    def _measure(self, noise: Node, values: NDArray[np.float64]) -> None:
        self._found[noise] = noise
        usual = all_faded([noise, lift(Faded.remainder(noise).amount)])
        mean, deviation = map(float, evaluate(usual, self._first))
        if not (np.isfinite(values).all() and deviation > 0):
            return
        offset, ratio = abs(values.mean() - mean) / deviation, float(values.std()) / deviation
        has_few = offset > _FAR_MEAN or self._cell_count(noise) < _FEW_CELLS
        if offset >= _NEAR_MEAN or abs(ratio - 1) >= _NEAR_DEVIATION:
            # If its point is clipped or dies away, only far places share those few cells.
            (near,) = evaluate(unfaded([noise]), self._near)
            apart = max(abs(near.mean() - values.mean()), abs(near.std() - values.std()))
            if apart >= _FAR_MEAN * deviation:
                if has_few and abs(near.mean() - mean) >= _FAR_MEAN * deviation:
                    self._conditions[noise] = [False]  # no one mean is right
                return
            self._found[noise] = self._fitted(noise, values, round(ratio, 3))
        if has_few:
            uniforms = (x for x in walk([noise]) if x in self._known and x.rate == Rate.UNIFORM)
            movers = (x for x in uniforms if _is_seed(x) or self._moves(x, noise, values))
            self._conditions[noise] = list(map(self._is_as_exported, movers))

    def _cell_count(self, noise: Node) -> int:
        cells = evaluate(unfaded(footprint_of(noise).node.args[0].args), self._known)
        return len(np.unique(np.floor(np.column_stack(np.broadcast_arrays(*cells))), axis=0))

    def _moves(self, uniform: Node, noise: Node, values: NDArray[np.float64]) -> bool:
        """Whether a third or thrice this number gives the noise another mean."""
        now = self._known[uniform].item()
        others = (DTYPES[uniform.type](now * factor if now else factor) for factor in (1 / 3, 3))
        means = (evaluate(unfaded([noise]), self._known | {uniform: x})[0].mean() for x in others)
        return any(abs(mean - values.mean()) > _NEAR_MEAN * values.std() for mean in means)

    def _fitted(self, noise: Node, values: NDArray[np.float64], ratio: float) -> Node:
        # Each octave has a mean of its own, so the shift is measured at several footprints.
        own = footprint_of(noise)
        partly = [substitute([noise], {own.node: lift(span)})[0] for span in _SPANS]
        lost = [
            np.mean(values - np.asarray(x, float)) for x in evaluate(unfaded(partly), self._known)
        ]
        span: Field = own
        for seed in (x for x in walk([noise]) if x in self._known and _is_seed(x)):
            span = np.where(Tracer(seed) == self._known[seed], span, 0.0)
        reached = [np.clip(span * (2 / end) - 1, 0.0, 1.0) for end in _SPANS]
        steps = np.diff(lost, prepend=0).round(4).tolist()
        shift = sum(step * share for step, share in zip(steps, reached, strict=True))
        return shifted(noise, shift, 1 + (ratio - 1) * reached[-1])


def _is_seed(variable: Node) -> bool:
    return (variable.type, variable.rate) == (I32, Rate.UNIFORM)
