"""In an exported shader, noise that is finer than a pixel fades out, and does not shimmer.

A render and a bake take many samples in a pixel, and need none of this. While an export traces, a
noise leaves marks in the graph. Each is a call that changes nothing until the exporter replaces it:

    footprint   how many of its cells one pixel spans
    Faded       its value, and how much has faded out of it, for the exporter to average over
    steady      a value that is computed once, and not for each term of that average
    ingredient  a value that is averaged before a direction or a ratio is made from it
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from contextvars import ContextVar
from functools import cache, reduce
from typing import NamedTuple

import numpy as np

from ..ir import graph
from ..ir.graph import Function, Node, Rate, substitute, variable, walk
from ..ir.ops import F32
from ..maths.vec import Field
from ..tracing.derivative import Sloped
from ..tracing.recording import holding
from ..tracing.tracer import Tracer, is_traced, lift
from .distribution import Distribution, normal, turns, uniform

# By the number of a point's axes.
_FOOTPRINTS = {
    axes: Function("footprint", [variable(F32) for _ in range(axes)], [lift(0.0)])
    for axes in (1, 2, 3)
}
_STEADY = Function("steady", [_given := variable(F32)], [_given])
_INGREDIENT = Function("ingredient", [_given], [_given])
# The footprints between which an octave fades, about as its mean over the pixel does.
_WHOLE, _GONE = 0.25, 1.0
_BRISK = 4.0  # that suits a noise whose slope is so many deviations a cell, as Simplex's is
_BLOCKY = 0.7  # scales the footprint of a noise that jumps, whose cells show for longer
_ASTRAY = 1.5  # any more, and a warp blurs the cells that it moves
_STEEPEST = 1e30
_FAR = 1e3  # a footprint at which nothing is left of any noise
OWN = 6  # the arguments of a `Faded` before its cells

_wanted = ContextVar("fading", default=False)


def fading(wanted: bool = True) -> AbstractContextManager[None]:
    return holding(_wanted, wanted)


def fades(cells: Sequence[Field]) -> bool:
    return _wanted.get() and is_traced(*cells)


def _marked(function: Function, *args: Field) -> Tracer:
    return Tracer(graph.call(function, [lift(x, F32) for x in args])[0])


def footprint(cells: Sequence[Field]) -> Tracer:
    return _marked(_FOOTPRINTS[len(cells)], *cells)


def steady(value: Field) -> Field:
    return _marked(_STEADY, value) if is_traced(value) else value


def ingredient(value: Field) -> Field:
    """A mean of unit vectors would be too short, and a mean of ratios has the wrong weights."""
    return _marked(_INGREDIENT, value)


def is_footprint(node: Node) -> bool:
    return node.op == "result" and node.args[0].attr in _FOOTPRINTS.values()


def is_steady(node: Node) -> bool:
    return node.op == "result" and node.args[0].attr is _STEADY


def is_ingredient(node: Node) -> bool:
    return node.op == "result" and node.args[0].attr is _INGREDIENT


def is_faded(node: Node) -> bool:
    return node.op == "result" and isinstance(node.args[0].attr, Faded)


def unmarked(roots: Sequence[Node], replacements: Mapping[Node, Node]) -> list[Node]:
    """With each noise at its faded value. The replacements hold one for each footprint."""
    marked = (x for x in walk(roots) if is_faded(x) or is_steady(x) or is_ingredient(x))
    return substitute(roots, {**replacements, **{x: x.args[0].args[0] for x in marked}})


def unfaded(roots: Sequence[Node]) -> list[Node]:
    spans = (x for x in walk(roots) if is_footprint(x.args[0] if x.op == "mul" else x))
    return unmarked(roots, dict.fromkeys(spans, lift(0.0)))


def all_faded(roots: Sequence[Node]) -> list[Node]:
    return unmarked(roots, dict.fromkeys(filter(is_footprint, walk(roots)), lift(_FAR)))


def pace(distribution: Distribution) -> float:
    """What a noise's footprint is scaled by. One that changes slowly shows for longer."""
    if not distribution.slope:
        return _BLOCKY
    return round(min(distribution.slope / distribution.deviation / _BRISK, 1.0), 1)


def kept(span: Field) -> Field:
    """The share of an octave that is left at this footprint."""
    return np.clip((_GONE - span) * (1 / (_GONE - _WHOLE)), 0.0, 1.0)


def travel(span: Field) -> Field:
    """How far a noise goes in a pixel, for another noise whose point it moves.

    What has faded counts for more, since that other noise is then read at a wrong point.
    """
    return np.minimum(span, 1.0) * (_ASTRAY - (_ASTRAY - 1) * kept(span))


def toward(mean: Field, value: Field, share: Field) -> Field:
    """With a share of 1 it is the value, to the last bit."""
    if not is_traced(mean) and mean == 0:
        return value * share
    return value * share + mean * (1 - share)


class Remainder(NamedTuple):
    """What has faded out of a noise."""

    amount: Field  # 0 if nothing has
    slope: Field  # of that part, as a `Distribution` has it
    change: Field  # of the whole noise, across a pixel

    def added(
        self, value: Field, shape: Distribution, bounds: Sequence[Field], cells: Sequence[Field]
    ) -> Field:
        """Marks a noise that lacks a part of this shape, whose deviation is the amount."""
        return _marked(_mark(_Added, shape, len(cells)), value, *self, *bounds, *cells)


class Faded(Sloped):
    """It gives its first argument, a noise that has partly faded to its mean.

    A `Remainder` comes next, then a subclass's own two arguments, and then the point in cells.
    """

    power: int  # of the amount, with which the variance that has faded grows

    def __init__(self, distribution: Distribution, axes: int) -> None:
        params = [variable(F32) for _ in range(OWN + axes)]
        super().__init__("faded", params, params[:1])
        self.distribution = distribution

    @staticmethod
    def remainder(noise: Node) -> Remainder:
        return Remainder(*map(Tracer, noise.args[0].args[1:4]))

    def partials(self, result: Field, *args: Field) -> Sequence[Field]:
        """What has faded had a slope too, which is a noise of its own along each axis."""
        remainder = Remainder(args[2], 0.0, 0.0)
        # The noise and the axis stand for the point, so that no two slopes are one node.
        slopes = [
            remainder.added(0.0, normal(), (-_STEEPEST, _STEEPEST), (args[0], axis))
            for axis in range(len(args) - OWN)
        ]
        return [
            1,
            *[0] * (OWN - 1),
            *(slopes if lift(args[2]) is not lift(0.0) else [0] * len(slopes)),
        ]

    def columns(self, count: int | None = None) -> list[Sequence[float]]:
        """What `drawn` needs to know of each of its strata, or of so many with equal shares."""
        raise NotImplementedError

    def drawn(self, args: Sequence[Field], row: Sequence[Field]) -> Field:
        """A value that the noise takes within the pixel, given one stratum's row."""
        raise NotImplementedError

    def spread(self, args: Sequence[Field], row: Sequence[Field], most: Field) -> Field:
        """As `drawn`, but a noise that has not faded yet varies within the pixel too.

        `most` is its remainder's amount once all has faded.
        """
        raise NotImplementedError


class _Added(Faded):
    """What has faded is added again, which softens a threshold's edge. It suits a bell curve."""

    power = 2

    def columns(self, count: int | None = None) -> list[Sequence[float]]:
        return [self.distribution.scores(count)]

    def drawn(self, args: Sequence[Field], row: Sequence[Field]) -> Field:
        return _within(args[4:6], args[0], args[1] * row[0])

    def spread(self, args: Sequence[Field], row: Sequence[Field], most: Field) -> Field:
        value, deviation, slope, change, *bounds = args
        least = _within_a_pixel(change, most)
        return self.drawn([value, np.maximum(deviation, least), slope, change, *bounds], row)


class _Swapped(Faded):
    """A share of the draws are other values of the noise. That keeps any distribution as it is."""

    power = 1

    def columns(self, count: int | None = None) -> list[Sequence[float]]:
        return [self.distribution.values(count), turns(count)]

    def drawn(self, args: Sequence[Field], row: Sequence[Field]) -> Field:
        return np.where(row[1] < args[1], row[0], args[4])

    def spread(self, args: Sequence[Field], row: Sequence[Field], most: Field) -> Field:
        own, value = self.distribution, args[4]
        if own.slope:
            step = _within_a_pixel(args[3], own.deviation) * (1 / own.deviation)
            value = _within(own.bounds, value, step * (row[0] - own.mean))
        return self.drawn([*args[:4], value], row)


def _within(bounds: Sequence[Field], value: Field, step: Field) -> Field:
    """The value after a step, which takes it no further out of the bounds."""
    return np.clip(value + step, np.minimum(bounds[0], value), np.maximum(bounds[1], value))


def _within_a_pixel(change: Field, deviation: Field) -> Field:
    """The deviation of a ramp. It is capped, as it widens the noise's whole distribution."""
    return np.minimum(change, deviation) * 12**-0.5


@cache
def _mark(kind: type[Faded], distribution: Distribution, axes: int) -> Faded:
    return kind(distribution, axes)


def faded(value: Field, distribution: Distribution, cells: Sequence[Field]) -> Field:
    """The value of a noise at a point that is given in its cells."""
    if not fades(cells):
        return value
    return _faded(value, distribution, footprint(cells) * pace(distribution), cells)


def _faded(value: Field, distribution: Distribution, span: Field, cells: Sequence[Field]) -> Field:
    share, slope, deviation = kept(span), distribution.slope, distribution.deviation
    rest, lost = toward(distribution.mean, value, share), np.sqrt(1 - share * share)
    if slope:
        change = slope / pace(distribution) * travel(span)
    else:
        change = 12**0.5 * deviation * (1 - share)  # a uniform distribution's width
    remainder = Remainder(deviation * lost, slope * lost if slope else 0.0, change)
    if distribution.is_bell:
        return remainder.added(rest, distribution, distribution.bounds, cells)
    mark = _mark(_Swapped, distribution, len(cells))
    return _marked(mark, rest, *remainder._replace(amount=1 - share), value, 0.0, *cells)


def is_bell(node: Node) -> bool:
    """Whether it is a noise with a bell curve. A faded slope is none, as its value is only 0."""
    call = node.args[0] if is_faded(node) else None
    return call is not None and isinstance(call.attr, _Added) and call.args[0].op != "const"


def is_swapped(node: Node) -> bool:
    """Whether it is a noise with no bell curve, such as a Worley or a cell's random number."""
    return is_faded(node) and isinstance(node.args[0].attr, _Swapped)


def is_by_cell(noise: Node) -> bool:
    """Whether it is a cell's random number, which has no point of its own."""
    return is_swapped(noise) and len(noise.args[0].args) == OWN


def most(noise: Node) -> Field:
    """Its remainder's amount once all has faded."""
    return Tracer(all_faded([lift(Faded.remainder(noise).amount)])[0])


def gone(noise: Node) -> Field:
    """The share of its variance that has faded."""
    share = Faded.remainder(noise).amount * (1 / np.maximum(most(noise), 1 / _STEEPEST))
    return share ** noise.args[0].attr.power


def own_footprints(noise: Node) -> list[Node]:
    """Without those of the noises that move its point."""
    amount = lift(Faded.remainder(noise).amount)
    return list(filter(is_footprint, walk([amount], lambda x: () if x.op == "call" else x.args)))


def shifted(noise: Node, shift: Field, ratio: Field, shape: Distribution | None) -> Node:
    """A bell, with the shift added to its value. What has faded has that ratio of its deviation."""
    value, deviation, *rest = map(Tracer, noise.args[0].args)
    mark = _Added(shape, len(rest) - 4) if shape else noise.args[0].attr
    return _marked(mark, value + shift, deviation * ratio, *rest).node


def swapped_for(noise: Node, distribution: Distribution) -> Node:
    """A swapped noise that fades to another distribution."""
    value, amount, *rest = map(Tracer, noise.args[0].args)
    shift = round(distribution.mean - noise.args[0].attr.distribution.mean, 4)
    return _marked(
        _Swapped(distribution, len(rest) - 4), value + shift * amount, amount, *rest
    ).node


def wave_footprint(phase: Tracer, period: float) -> Tracer:
    # The noise in it is averaged already, so it must not widen the footprint as well.
    noises = filter(is_faded, walk([lift(phase)]))
    (bare,) = substitute([lift(phase)], {x: x.args[0].args[0] for x in noises})
    return footprint([Tracer(bare) * (1 / period)])


def faded_phase(phase: Tracer, period: float) -> Field:
    """Of a wave that is finer than a pixel, any phase is as likely as another."""
    return _faded(phase, uniform(period), wave_footprint(phase, period), ())


def faded_by_cell(value: Field, name: Sequence[Field]) -> Field:
    """A uniform random number for each cell, given only what the cell is named by."""
    if not fades(name):
        return value
    order = _to_roundings([lift(x) for x in name if is_traced(x)])
    places = [_unrounded(x.args[0]) for x in order if _is_rounding(x)]
    spans: list[Field] = [footprint([Tracer(place)]) for place in places]
    # Another cell's random number names that cell too. A blend of it with its mean would not.
    numbers = [x for x in order if is_swapped(x) and lift(Faded.remainder(x).slope) is lift(0.0)]
    spans += [Tracer(span) for number in numbers for span in own_footprints(number)]
    if not spans:
        return value
    (bare,) = substitute([lift(value)], {x: x.args[0].args[4] for x in numbers})
    return _faded(Tracer(bare), uniform(), _BLOCKY * reduce(np.maximum, spans), ())


def _is_rounding(node: Node) -> bool:
    is_cast = node.op == "convert" and node.args[0].type == F32
    return node.rate == Rate.LANE and (is_cast or node.op in ("floor", "ceil", "trunc", "rint"))


def _to_roundings(roots: Sequence[Node]) -> list[Node]:
    """The arithmetic that leads to the roots, from the last rounding on."""
    return walk(roots, lambda x: () if _is_rounding(x) or x.op in ("call", "loop") else x.args)


def _unrounded(place: Node) -> Node:
    """A place that is made of whole numbers alone moves as those do before they are rounded."""
    order = _to_roundings([place])
    if any(x.op in ("var", "call", "loop") and x.rate == Rate.LANE for x in order):
        return place
    inner = {x: _unrounded(x.args[0]) for x in order if _is_rounding(x) and x.type == F32}
    return substitute([place], inner)[0]
