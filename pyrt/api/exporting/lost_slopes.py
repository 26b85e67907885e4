"""What fades out of a bump's slopes. It makes the surface rougher, or far ripples would mirror."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np

from ...ir.graph import Node, substitute, variable, with_args
from ...ir.ops import F32
from ...maths.vec import Field, Vec3
from ...noise.fading import (
    OWN,
    Faded,
    all_faded,
    is_faded,
    is_swapped,
    kept,
    steady,
    wave_footprint,
)
from ...tracing.derivative import rough_changes
from ...tracing.switch import constant
from ...tracing.tracer import Tracer, lift
from .averaging import draws_inputs, is_sine, within_a_draw
from .pixels import PIXEL, Sides

# It is 1 in a shader. A texture has no such roughness, so it is 0 where the two are compared.
ROUGHENS = variable(F32)
# GGX's tails are longer than those of a noise's slopes, so α² gains only this share of their mean
# square. It is fitted to floors in Godot, under a sky and under suns.
_WIDENING = 0.3
_SHORTEST = 1e-30  # of a squared side. A ray's hit has a pixel with none.


def roughened(
    roughness: Field, height: Field, sides: Sides, stretched: Callable[[Vec3], Vec3]
) -> Field:
    """GGX's α² goes with the mean square of its facets' slopes, and independent slopes add.

    In each draw, a noise's lost slope counts by how fast the height follows that noise. So the
    level parts of a bump stay smooth.
    """
    root = lift(height, F32)
    lengths = [np.maximum(x.dot(x), _SHORTEST) for x in map(stretched, (PIXEL.p_dx, PIXEL.p_dy))]

    @cache
    def per_cell(noise: Node) -> Field:
        return steepness(noise.args[0].args[OWN:], whole)

    def lost(noise: Node) -> Field:
        return steady(Faded.remainder(noise).slope ** 2) * per_cell(noise)

    def whole(noise: Node) -> Field:
        (slope,) = all_faded([lift(Faded.remainder(noise).slope)])
        return steady(Tracer(slope) ** 2) * per_cell(noise)

    def steepness(cells: Sequence[Node], of_noise: Callable[[Node], Field]) -> Field:
        """The square of how many cells go by in a unit of length. Noises may move them too."""
        ways = zip(*rough_changes(cells, sides), strict=True)
        own = (_square(way) / length for way, length in zip(ways, lengths, strict=True))
        moved = (x * of_noise(noise) for noise, x in _rates(cells, _noises(cells)))
        return steady(sum(own)) + sum(moved)

    def of_sine(sine: Node) -> Field:
        """What its noises have lost is counted with them."""
        kept_slopes = steepness(sine.args[0].args, lambda x: whole(x) - lost(x))
        return steady(0.5 * (1 - _left_of(sine) ** 2)) * kept_slopes

    terms = [
        rate * of(source)
        for of, find in ((lost, _noises), (of_sine, _bent_sines))
        for source, rate in _rates([root], find([root]))
    ]
    if not terms:
        return roughness
    square = Tracer(ROUGHENS) * _WIDENING * sum(terms)
    wider = np.sqrt(np.sqrt(np.minimum(np.square(roughness * roughness) + square, 1.0)))
    return np.where(square > 0, wider, roughness)  # which also leaves out a rate with no value


def calmed(slopes: Sequence[Field]) -> list[Field]:
    """A bump's slopes get no draws, so a sine that noise bends fades to 0 in them.

    That is their mean only if they are linear in it, as they are in the derivative of any wave.
    """
    roots = list(map(lift, slopes))
    order, sines, new = within_a_draw(roots), _bent_sines(roots), dict[Node, Node]()
    for node in order:
        args = tuple(new.get(x, x) for x in node.args)
        new[node] = with_args(node, args) if draws_inputs(node) else node
        if node in sines and _are_linear(order, node):
            new[node] = lift(Tracer(new[node]) * _left_of(node))
    return [Tracer(new[root]) for root in roots]


def _bent_sines(roots: Sequence[Node]) -> list[Node]:
    """The sines and cosines that have a noise in their phase."""
    results = (x for x in within_a_draw(roots) if x.op == "result" and not x.loops)
    sines = (x for x in results if is_sine(x.args[0]))
    return [x for x in sines if any(map(is_faded, within_a_draw(x.args[0].args)))]


def _are_linear(order: Sequence[Node], source: Node) -> bool:
    """Whether all those nodes are, in that one."""
    reads = {source}
    for node in order:
        if any(read := [arg in reads for arg in draws_inputs(node)]):
            reads.add(node)
            is_product = (node.op == "mul" and not all(read)) or (node.op == "div" and not read[1])
            is_choice = node.op == "select" and not read[0]
            if not (is_product or is_choice or node.op in ("add", "sub", "neg")):
                return False
    return True


def _left_of(sine: Node) -> Field:
    """Its share that shows. Crests that a faded noise has scattered must not line up straight."""
    (phase,) = sine.args[0].args
    variance = _variance(phase)
    scattered = np.where(variance > 0, np.exp(-0.5 * variance), 1.0)
    return kept(wave_footprint(Tracer(phase), 2 * np.pi)) * scattered


def _variance(root: Node) -> Field:
    """Within a pixel, from three values of each noise that have its mean and its variance."""
    stand_ins = {noise: variable(F32) for noise in _noises([root])}
    restored = {x: noise for noise, x in stand_ins.items()}
    bare = substitute([root], stand_ins)

    def change(noise: Node, score: float) -> Field:
        amount, own = Faded.remainder(noise).amount, noise.args[0].attr.distribution
        deviation = np.sqrt(amount) * own.deviation if is_swapped(noise) else amount
        moved = {stand_ins[noise]: lift(Tracer(noise) + score * deviation)}
        return Tracer(substitute(bare, restored | moved)[0]) - Tracer(root)

    pairs = ((change(x, -(1.5**0.5)), change(x, 1.5**0.5)) for x in stand_ins)
    return sum((a * a + b * b) / 3 - np.square((a + b) / 3) for a, b in pairs)


def _noises(roots: Sequence[Node]) -> list[Node]:
    """Those that fade and have a slope. One inside a texture's own loop does not fade."""
    faded = (x for x in within_a_draw(roots) if is_faded(x) and not x.loops)
    return [x for x in faded if x.args[0].args[OWN:] and constant(Faded.remainder(x).slope) != 0]


def _rates(roots: Sequence[Node], sources: Sequence[Node]) -> list[tuple[Node, Field]]:
    """Each source, with the sum of the squares of the roots' derivatives by it."""
    if not sources:
        return []
    stand_ins = {source: variable(F32) for source in sources}
    restored = {x: source for source, x in stand_ins.items()}
    ways = {x: [lift(float(x is y)) for y in restored] for x in restored}
    rates = zip(*rough_changes(substitute(roots, stand_ins), ways), strict=True)
    return [(x, _square(substitute(own, restored))) for x, own in zip(sources, rates, strict=True)]


def _square(vector: Sequence[Node]) -> Field:
    return sum(np.square(Tracer(x)) for x in vector)
