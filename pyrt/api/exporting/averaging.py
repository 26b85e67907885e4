"""A material's mean over the noise that has faded out of a pixel.

Behind a threshold, the colour at a noise's mean is not the mean colour: specks would vanish, and
granite turn pale. So each noise is computed once, and the arithmetic that follows it runs in a loop
over draws of what has faded. The draws are constants, so the result holds still.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence, Set
from functools import cache, lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from ...ir import graph
from ...ir.graph import Loop, Node, Table, substitute, variable, walk, with_args
from ...ir.ops import DTYPES, F32, I32, U32
from ...maths.vec import Field
from ...noise.distribution import SHARES, TAIL, WHOLE, normal
from ...noise.fading import (
    Faded,
    faded_phase,
    is_faded,
    is_footprint,
    is_steady,
    is_tilt,
    steady,
    unfaded,
)
from ...tracing.tracer import Tracer, lift

_CANDIDATES = 2000
_LARGEST = 1e38  # NaN and infinity are not less
_NONE: frozenset[Node] = frozenset()


def averaged(roots: Sequence[Node], undrawn: Set[Node], deal: int) -> list[Node]:
    """The loop makes one turn where nothing has faded, which gives the roots as they are.

    A noise whose footprint is `undrawn` stays at its faded value, and such a wave does not fade.
    Each `deal` combines the noises' strata in another way.
    """
    own = parts(roots)
    curved = _curved(walk(own, _inputs), undrawn)
    wanted = [part for part in own if part in curved]
    if not wanted:
        return list(roots)
    means = dict(zip(wanted, _means(wanted, undrawn, deal), strict=True))
    tilts = {x: means[part] for x in filter(is_tilt, walk(roots)) if (part := _tilt(x)) in means}
    return substitute([means.get(root, root) for root in roots], tilts)


def _means(roots: Sequence[Node], undrawn: Set[Node], deal: int) -> list[Node]:
    index = variable(I32)
    terms, share, has_faded = draw(roots, undrawn, index, deal)
    weight = np.where(has_faded, share, 1.0)
    weighted = [weight * Tracer(term) for term in terms]
    if not _may_have_no_value(terms, index):
        return _sums(weighted, index, has_faded)
    # A slider can take a draw to where the texture has no value. Such a draw does not count.
    together: Field = sum(map(Tracer, terms))
    counts = ~has_faded | (abs(together) < _LARGEST)
    counted = [np.where(counts, x, 0.0) for x in (weight, *weighted)]
    weights, *totals = map(Tracer, _sums(counted, index, has_faded))
    return [lift(total * (1 / np.maximum(weights, 1 / WHOLE))) for total in totals]


def _sums(terms: Sequence[Field], index: Node, has_faded: Field) -> list[Node]:
    loop = Loop([F32] * len(terms), len(SHARES))
    sums = [lift(Tracer(total) + x) for total, x in zip(loop.carried, terms, strict=True)]
    sums, starts = substitute(sums, {index: loop.index}), [lift(0.0)] * len(sums)
    proceed = lift(has_faded | (Tracer(loop.index) == 0))
    return graph.loop(loop, lift(len(SHARES)), proceed, starts, sums)


def _may_have_no_value(terms: Sequence[Node], index: Node) -> bool:
    """Whether a draw reaches a divisor, a root, or a function other than a sine."""
    drawn = {index}
    for node in walk(terms):
        if drawn.isdisjoint(node.args):
            continue
        drawn.add(node)
        is_function = node.op in ("sqrt", "loop") or (node.op == "call" and not _is_sine(node))
        if is_function or (node.op == "div" and node.args[1] in drawn):
            return True
    return False


def parts(roots: Sequence[Node]) -> list[Node]:
    """What has a mean: each root, but for a direction the tilts that it is made from."""
    found = ([_tilt(x) for x in walk([root], _inputs) if is_tilt(x)] or [root] for root in roots)
    return list(dict.fromkeys(chain.from_iterable(found)))


def _tilt(mark: Node) -> Node:
    return mark.args[0].args[0]


def sources(roots: Sequence[Node]) -> list[Node]:
    """All that can be left undrawn: the noises' footprints, and then the waves that noise bends."""
    order = walk(roots, _inputs)
    curved = _curved(order, _NONE)
    return [*filter(is_footprint, walk(roots)), *(x for x in order if x in curved and _wave(x))]


def draw(
    roots: Sequence[Node], undrawn: Set[Node], index: Node, deal: int = 0
) -> tuple[list[Node], Field, Field]:
    """The roots in the draw of that index, its share, and whether anything has faded."""
    order = walk(roots, _inputs)
    curved = _curved(order, undrawn)
    order = walk([root for root in roots if root in curved], _inputs)
    # A wave that noise bends is in the loop anyway, where it can fade too.
    waves = {x: wave for x in order if x in curved and x not in undrawn and (wave := _wave(x))}
    phases = {wave: lift(faded_phase(Tracer(wave[0]), wave[1])) for wave in waves.values()}
    noises = [*(x for x in order if _is_drawn(x, undrawn)), *phases.values()]
    if not noises:
        return list(roots), 1 / len(SHARES), False
    marks: list[Faded] = [noise.args[0].attr for noise in noises]
    row = _row(tuple(marks), index, deal)
    share, new = next(row), dict[Node, Node]()
    draws = {x: [next(row) for _ in mark.columns()] for x, mark in zip(noises, marks, strict=True)}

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
        elif node in draws:
            new[node] = drawn(node)
        elif any(arg in new for arg in _inputs(node)):
            new[node] = _unbranched(with_args(node, tuple(new.get(x, x) for x in node.args)))

    has_faded = steady(sum(Faded.remainder(noise).amount for noise in noises)) > 0
    return [new[root] if root in curved else root for root in roots], share, has_faded


def _is_drawn(node: Node, undrawn: Set[Node]) -> bool:
    if not is_faded(node):
        return False
    amount = lift(Faded.remainder(node).amount)
    return not undrawn or undrawn.isdisjoint(walk([amount], _inputs))


def _inputs(node: Node) -> Sequence[Node]:
    """What lies behind a mark is computed once."""
    return () if is_faded(node) or is_steady(node) or is_footprint(node) else node.args


def with_noisy_loops_whole(roots: Sequence[Node]) -> list[Node]:
    """A noise in the texture's own loop would have to run for each draw, so it does not fade."""
    order = walk(roots, _inputs)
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
    return (node.args[0], 2 * np.pi) if _is_sine(node) else None


def _is_sine(node: Node) -> bool:
    return node.op == "call" and node.attr.builtin in (np.sin, np.cos)


def _curved(order: Sequence[Node], undrawn: Set[Node]) -> set[Node]:
    """The nodes that are not linear in each noise. The mean of any other needs no draws."""
    noises: dict[Node, frozenset[Node]] = {}
    curved: set[Node] = set()
    for node in order:
        if is_faded(node) or is_steady(node):
            noises[node] = frozenset([node]) if _is_drawn(node, undrawn) else _NONE
            continue
        read = [noises.get(arg, _NONE) for arg in node.args]
        noises[node] = _NONE.union(*read)
        is_linear = node.op in ("add", "sub", "neg") or (node.op == "div" and not read[1])
        is_linear = is_linear or (node.op == "mul" and read[0].isdisjoint(read[1]))
        if noises[node] and not (is_linear and curved.isdisjoint(node.args)):
            curved.add(node)
    return curved


def _row(marks: tuple[Faded, ...], draw: Node, deal: int) -> Iterator[Field]:
    """A draw's share, and then each noise's columns."""
    tables, scales = _packed(marks, deal)
    words = [Tracer(word) for table in tables for word in graph.row(table, draw)]
    for k, (step, least) in enumerate(scales):
        yield (words[k // 4] >> k % 4 * 8 & 255).astype(np.float32) * step + least


@lru_cache(maxsize=64)  # so that a shader's functions share them
def _packed(marks: tuple[Faded, ...], deal: int) -> tuple[list[Table], list[tuple[float, float]]]:
    """Each number is a byte, as drivers compile long tables slowly. A column has its own scale."""
    hands = np.random.RandomState(deal).permutation(len(marks) + 2) if deal else range(len(marks))
    dealt = zip(marks, map(_strata, hands), strict=False)
    columns = np.array([np.take(x, strata) for mark, strata in dealt for x in mark.columns()])
    lows, highs = columns.min(axis=1), columns.max(axis=1)
    steps = np.maximum(highs - lows, 1e-6) / 254  # which has a level for the middle
    scales = [(1 / WHOLE, 0.0), *zip(steps.tolist(), lows.tolist(), strict=True)]
    levels = np.rint([SHARES * WHOLE, *((columns - lows[:, None]) / steps[:, None])])
    padded = np.pad(levels, [(0, -len(levels) % 4), (0, 0)])
    words = np.ascontiguousarray(padded.T, np.uint8).view("<u4")
    return [Table("draws", words[:, k : k + 4]) for k in range(0, words.shape[1], 4)], scales


@cache
def _strata(noise: int) -> NDArray[np.intp]:
    """Which of a noise's strata each draw takes. Together they are a Latin hypercube.

    Of many shuffles, it is the one that is least correlated with those of the noises before it.
    """
    count, ends = len(SHARES), len(TAIL)
    own = np.arange(count)
    if not noise:
        return own
    # A draw keeps its share, so a thin stratum can only change places with its mirror image.
    keys = np.random.RandomState(noise).random_sample((_CANDIDATES, count))
    tails = np.where(keys[:, :ends] < 0.5, own[:ends], count - 1 - own[:ends])
    bulk = ends + np.argsort(keys[:, ends:-ends])
    shuffles = np.hstack([tails, bulk, count - 1 - tails[:, ::-1]])
    waves = np.cos(np.pi * np.outer([1, 2, 3], SHARES.cumsum() - SHARES / 2))
    traits = np.vstack([normal().scores, waves / [[1], [1.5], [2]]])
    earlier = np.vstack([traits[:, _strata(k)] * SHARES for k in range(noise)])
    correlations = traits[:, shuffles] @ earlier.T
    return np.asarray(shuffles[np.argmin((correlations**2).sum(axis=(0, 2)))])
