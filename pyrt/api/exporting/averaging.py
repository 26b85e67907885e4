"""A material's mean over the noise that has faded out of a pixel.

Behind a threshold, the colour at a noise's mean is not the mean colour: specks would vanish, and
granite turn pale. So each noise is computed once, and the arithmetic that follows it runs in a loop
over draws of what has faded. The draws are constants, so the result holds still.
"""

from __future__ import annotations

from collections.abc import Iterable, Sequence, Set
from functools import reduce
from itertools import chain, starmap
from operator import or_
from typing import NamedTuple

import numpy as np

from ...ir import graph
from ...ir.graph import Loop, Node, substitute, variable, walk, with_args
from ...ir.ops import DTYPES, F32, I32, U32
from ...maths.vec import Field
from ...noise.distribution import WHOLE
from ...noise.fading import (
    Faded,
    faded_phase,
    gone,
    is_faded,
    is_footprint,
    is_ingredient,
    is_steady,
    is_swapped,
    steady,
    unfaded,
)
from ...tracing.tracer import Tracer, lift
from .draws import FIRST, FURTHER, Deal, row
from .pixels import Sides
from .rereading import Reread, holds_still, involved, is_reread, read_again

_EARLY = 0.05  # further draws are whole once a swapped mover has faded so far
_LARGEST = 1e38  # NaN and infinity are not less
_NONE: frozenset[Node] = frozenset()


class Draw(NamedTuple):
    terms: list[Node]
    share: Field
    has_faded: Field
    counts: Field  # whether it is one of those that this pixel makes
    most: int  # that any pixel makes


def averaged(roots: Sequence[Node], undrawn: Set[Node], deal: Deal, sides: Sides) -> list[Node]:
    """The loop makes one turn where nothing has faded, which gives the roots as they are.

    A noise whose footprint is `undrawn` stays at its faded value, and such a wave does not fade.
    """
    own = parts(roots)
    curved = _curved(within_a_draw(own), undrawn)
    wanted = [part for part in own if part in curved]
    if not wanted:
        return list(roots)
    means = dict(zip(wanted, _means(wanted, undrawn, deal, sides), strict=True))
    ingredients = {
        x: means[part] for x in filter(is_ingredient, walk(roots)) if (part := _marked(x)) in means
    }
    return substitute([means.get(root, root) for root in roots], ingredients)


def _means(roots: Sequence[Node], undrawn: Set[Node], deal: Deal, sides: Sides) -> list[Node]:
    """Other settings have a loop of their own, as some drivers run both sides of a branch."""
    index = variable(I32)
    usual = _mean(draw(roots, undrawn, index, deal, sides, as_exported=True), index)
    masks = [x.wanted for x in map(Reread.masks, rereads(roots, undrawn)) if x.is_live]
    if not masks:
        return usual
    other = _mean(draw(roots, undrawn, index, deal, sides), index)
    return graph.when(lift(reduce(or_, masks)), other, usual)


def rereads(roots: Sequence[Node], undrawn: Set[Node]) -> list[Node]:
    """The noises that the loop may read again."""
    return [x for x in within_a_draw(roots) if is_reread(x) and _is_drawn(x, undrawn)]


def _mean(own: Draw, index: Node) -> list[Node]:
    weight = np.where(own.has_faded, own.share, 1.0)
    weighted = [weight * Tracer(term) for term in own.terms]
    if not _may_have_no_value(own.terms, index):
        return _sums(weighted, index, own)
    # A slider can take a draw to where the texture has no value. Such a draw does not count.
    together: Field = sum(map(Tracer, own.terms))
    has_value = ~own.has_faded | (abs(together) < _LARGEST)
    counted = [np.where(has_value, x, 0.0) for x in (weight, *weighted)]
    weights, *totals = map(Tracer, _sums(counted, index, own))
    return [lift(total * (1 / np.maximum(weights, 1 / WHOLE))) for total in totals]


def _sums(terms: Sequence[Field], index: Node, own: Draw) -> list[Node]:
    loop = Loop([F32] * len(terms), own.most)
    sums = [lift(Tracer(total) + x) for total, x in zip(loop.carried, terms, strict=True)]
    proceed, *sums = substitute([lift(own.counts), *sums], {index: loop.index})
    return graph.loop(loop, lift(own.most), proceed, [lift(0.0)] * len(sums), sums)


def _may_have_no_value(terms: Sequence[Node], index: Node) -> bool:
    """Whether a draw reaches a divisor, a root, or a function other than a sine."""
    drawn = {index}
    for node in walk(terms):
        if drawn.isdisjoint(node.args):
            continue
        drawn.add(node)
        is_function = node.op in ("sqrt", "loop") or (node.op == "call" and not is_sine(node))
        if is_function or (node.op == "div" and node.args[1] in drawn):
            return True
    return False


def kept_whole(roots: Sequence[Node], whole: Set[Node]) -> list[Node]:
    """The noises with those footprints do not fade."""
    return substitute(roots, dict.fromkeys(filter(is_footprint, whole), lift(0.0)))


def parts(roots: Sequence[Node]) -> list[Node]:
    """What has a mean: each root, or the ingredients that it is made from."""
    found = (
        [_marked(x) for x in within_a_draw([root]) if is_ingredient(x)] or [root] for root in roots
    )
    return list(dict.fromkeys(chain.from_iterable(found)))


def _marked(mark: Node) -> Node:
    return mark.args[0].args[0]


def sources(roots: Sequence[Node]) -> list[Node]:
    """All that can be left undrawn: the noises' footprints, and then the waves that noise bends."""
    order = within_a_draw(roots)
    curved = _curved(order, _NONE)
    return [*filter(is_footprint, walk(roots)), *(x for x in order if x in curved and _wave(x))]


def draw(
    roots: Sequence[Node],
    undrawn: Set[Node],
    index: Node,
    deal: Deal,
    sides: Sides,
    as_exported: bool = False,
) -> Draw:
    """The roots in the draw of that index. `as_exported` leaves out what other settings need."""
    order = within_a_draw(roots)
    curved = _curved(order, undrawn)
    order = within_a_draw([root for root in roots if root in curved])
    # A wave that noise bends is in the loop anyway, where it can fade too.
    waves = {x: wave for x in order if x in curved and x not in undrawn and (wave := _wave(x))}
    phases = {wave: lift(faded_phase(Tracer(wave[0]), wave[1])) for wave in waves.values()}
    read = [x for x in order if _is_drawn(x, undrawn)]
    movers = {
        x: [mover for mover in Reread.movers(x) if _is_drawn(mover, undrawn)]
        for x in filter(is_reread, read)
        if Reread.masks(x).is_always or (Reread.masks(x).is_live and not as_exported)
    }
    noises = list(dict.fromkeys([*read, *chain(*movers.values()), *phases.values()]))
    if not noises:
        return Draw(list(roots), 1.0, False, True, 1)
    # So few of its movers' values as the first draws take would skip many of a noise's cells.
    needs_more: Field = deal.further > 0
    still = (Reread.masks(x) for x in movers if holds_still(x, movers[x], sides))
    repeats = reduce(or_, (x.wanted & ~x.too_dear for x in still), False)
    if not needs_more and lift(repeats) is not lift(False):
        needs_more, deal = repeats, deal._replace(further=FURTHER)
    marks: list[Faded] = [noise.args[0].attr for noise in noises]
    numbers = row(tuple(marks), index, deal)
    share, new = next(numbers), dict[Node, Node]()
    draws = {x: [next(numbers) for _ in x.args[0].attr.columns()] for x in noises}

    def drawn(noise: Node, place: Node | None = None) -> Node:
        call = noise.args[0]
        args = [Tracer(new[x]) if x is place else steady(Tracer(x)) for x in call.args]
        return lift(call.attr.drawn(args, draws[noise]))

    for node in order:
        if node in waves:
            place = waves[node][0]
            phase = drawn(phases[waves[node]], place)
            args = (phase if x is place else with_args(x, (phase,)) for x in node.args)
            new[node] = with_args(node, tuple(args))
        elif node in movers:
            rows = {mover: draws[mover] for mover in movers[node]}
            new[node] = read_again(node, drawn(node), rows, index, sides)
        elif node in read:
            new[node] = drawn(node)
        elif any(arg in new for arg in draws_inputs(node)):
            new[node] = _unbranched(with_args(node, tuple(new.get(x, x) for x in node.args)))

    terms = [new[root] if root in curved else root for root in roots]
    fading = dict.fromkeys(chain(noises, *starmap(involved, movers.items())))
    has_faded = steady(sum(Faded.remainder(noise).amount for noise in fading)) > 0
    counts = has_faded | (Tracer(index) == 0)
    if deal.further:
        weight = _further(noises, chain(*movers.values()), deal.start) if deal.start else 1.0
        further, is_first = steady(np.where(needs_more, weight, 0.0)), Tracer(index) < FIRST
        share = np.where(is_first, share * (1 - further), further * (1 / deal.further))
        counts = counts & (is_first | (further > 0))
    return Draw(terms, share, has_faded, counts, FIRST + deal.further)


def _further(noises: Sequence[Node], movers: Iterable[Node], start: float) -> Field:
    """The further draws' share. Nearby, the first ones' errors differ by pixel, and cancel.

    Those of a swapped mover do not, as every pixel takes the same few of its strata.
    """
    mean = sum(map(gone, noises)) * (1 / len(noises))
    early = (gone(x) * (1 / _EARLY) for x in movers if is_swapped(x))
    return np.clip(reduce(np.maximum, early, (mean - start) * (2 / start)), 0.0, 1.0)


def _is_drawn(node: Node, undrawn: Set[Node]) -> bool:
    if not is_faded(node):
        return False
    amount = lift(Faded.remainder(node).amount)
    return not undrawn or undrawn.isdisjoint(within_a_draw([amount]))


def draws_inputs(node: Node) -> Sequence[Node]:
    """What lies behind a mark is computed once."""
    return () if is_faded(node) or is_steady(node) or is_footprint(node) else node.args


def within_a_draw(roots: Sequence[Node]) -> list[Node]:
    return walk(roots, draws_inputs)


def with_noisy_loops_whole(roots: Sequence[Node]) -> list[Node]:
    """A noise in the texture's own loop would have to run for each draw, so it does not fade."""
    order = within_a_draw(roots)
    noisy = {loop for node in order if is_faded(node) for loop in node.loops}
    results = [x for x in order if x.op == "result" and x.args[0].attr in noisy and not x.loops]
    return substitute(roots, dict(zip(results, unfaded(results), strict=True)))


def _unbranched(node: Node) -> Node:
    """GLSL needs a branch to choose an integer, and a loop with many can stall its compiler."""
    if node.op != "select" or node.type not in (I32, U32):
        return node
    mask, a, b = map(Tracer, node.args)
    ones = np.where(mask, np.float32(-1), np.float32(0)).astype(np.int32).view(DTYPES[node.type])
    return lift(b ^ (a ^ b) & ones, node.type)


def _wave(node: Node) -> tuple[Node, float] | None:
    """The phase and the period of a sine or a `fract`, such as wood's rings."""
    if node.loops:
        return None
    if node.op == "sub" and node.args[1].op == "floor" and node.args[1].args == node.args[:1]:
        return node.args[0], 1.0
    return (node.args[0], 2 * np.pi) if is_sine(node) else None


def is_sine(node: Node) -> bool:
    return node.op == "call" and node.attr.builtin in (np.sin, np.cos)


def _curved(order: Sequence[Node], undrawn: Set[Node]) -> set[Node]:
    """The nodes that are not linear in each noise. The mean of any other needs no draws."""
    noises: dict[Node, frozenset[Node]] = {}
    curved: set[Node] = set()
    for node in order:
        if is_faded(node) or is_steady(node):
            noises[node] = frozenset([node]) if _is_drawn(node, undrawn) else _NONE
            if noises[node] and is_reread(node):
                curved.add(node)
            continue
        read = [noises.get(arg, _NONE) for arg in node.args]
        noises[node] = _NONE.union(*read)
        is_linear = node.op in ("add", "sub", "neg") or (node.op == "div" and not read[1])
        is_linear = is_linear or (node.op == "mul" and read[0].isdisjoint(read[1]))
        if noises[node] and not (is_linear and curved.isdisjoint(node.args)):
            curved.add(node)
    return curved
