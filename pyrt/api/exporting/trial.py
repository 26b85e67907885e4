"""Tries a material's fading before it is exported, and holds back what would change its mean.

The draws take each noise to be independent of the others. Two that are not, such as one noise at
two close points, give a wrong mean or NaN. So pixels of many widths are run on the interpreter and
compared with the texture itself. A noise that is to blame fades to its own mean with no draws if
that is right, and otherwise not at all.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence, Set
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from ...ir.graph import Node, substitute, variable, walk
from ...ir.interpreter import evaluate
from ...ir.ops import DTYPES, F32, I32, Array
from ...ir.schedule import schedule
from ...maths.vec import Field
from ...noise.fading import is_footprint, unfaded
from ...tracing.tracer import lift
from ...tracing.tree import leaves
from .averaging import averaged, draw, kept_whole, parts, rereads, sources, with_noisy_loops_whole
from .dealing import Dealer
from .draws import FIRST, FURTHER, MANY, Deal
from .lost_slopes import ROUGHENS
from .own_means import OwnMeans
from .pixels import ACROSS, OUTWARD, PIXEL, UPWARD, widened, with_footprints
from .probes import Limits, Probe
from .rereading import Reread, always

_POINTS, _BANDS = 16384, 8  # the bands divide the points by their pixels' widths
_WIDTHS = 0.002, 16.0
_DRAWS = 2  # that each point takes
# A mean may be off by this much, and by these shares of itself and of the output's deviation,
_FLOOR, _OF_MEAN, _OF_DEVIATION = 0.002, 0.05, 0.01
_ERRORS = 3  # and by so many standard errors.
_TRIES = 24  # in a search. What is still in doubt after them is held back.

_INDEX = variable(I32)
# The draws that the points take, for each kind of deal.
_DRAWN = {
    (_FIRST_DRAW := variable(I32)): range(FIRST),
    (_ANY_DRAW := variable(I32)): range(FIRST + FURTHER),
    (_FURTHER_DRAW := variable(I32)): range(FIRST, FIRST + MANY.further),
}
_IN_A_SHADER = {ROUGHENS: lift(1.0)}
_NONE: frozenset[Node] = frozenset()


class Trial:
    """`places` are the variables of the point, its UVs and its maps' UVs.

    `plain` holds what some attributes are on most of a surface.

    Of all that it has `filtered`, some noise has a mean that was `measured_at` these uniforms'
    defaults. If it `holds_back`, some never fades.
    """

    def __init__(
        self,
        places: Sequence[object],
        defaults: Mapping[Node, float],
        ends: Mapping[Node, Limits],
        plain: Mapping[Node, float],
    ) -> None:
        self.measured_at: set[Node] = set()
        self.holds_back = False
        self._places, self._defaults = list(map(lift, leaves(tuple(places)))), defaults
        across = leaves((PIXEL.p_dx, PIXEL.uv_dx, PIXEL.map_uv_dx))
        steps = zip(across, leaves((PIXEL.p_dy, PIXEL.uv_dy, PIXEL.map_uv_dy)), strict=True)
        pairs = zip(self._places, steps, strict=True)
        self.sides = {x: list(map(lift, step)) for x, step in pairs}
        self._own_means = OwnMeans(
            Probe(list(map(lift, leaves(tuple(places[:2])))), defaults, ends)
        )
        self._dealer = Dealer(self._places, defaults, ends, {**plain, ROUGHENS: 0.0})
        self._random = np.random.RandomState(0)

    def passes(self, values: Sequence[object], plain: Sequence[object]) -> bool:
        """Whether those have the right means, with no more held back than the plain ones need."""
        tried = parts(self._fitted(_nodes(values)))
        if not self._faults(tried, _NONE, _NONE):
            return True
        undrawn, whole = self._held_back(parts(self._fitted(_nodes(plain))))
        return bool(undrawn) and not self._faults(tried, undrawn, whole)

    def far_means(self, values: Sequence[Field]) -> NDArray[np.float64]:
        """By value and by pixel, in far pixels with many settings of the sliders."""
        return self._dealer.means(substitute(self._fitted(_nodes(values)), _IN_A_SHADER))

    def filtered(self, fade: Field, roots: Sequence[Node]) -> list[Node]:
        """The roots over a pixel that is `fade` times as wide."""
        roots = self._fitted(roots)
        tried = parts(roots)
        undrawn, whole = self._held_back(tried)
        deal = Deal()
        if sources(tried):
            faults = partial(self._faults, tried, undrawn, whole)
            deal = self._dealer.best(tried, undrawn, whole, lambda deal: not faults(deal))
        self.holds_back |= any(map(is_footprint, whole))
        for noise in rereads(tried, undrawn):
            self.holds_back |= Reread.masks(noise).never_fades
            self.measured_at |= self._own_means.quickest_at(noise)
        sides = widened(self.sides, fade)
        roots = averaged(substitute(roots, _IN_A_SHADER), undrawn, deal, sides)
        return with_footprints(kept_whole(roots, whole), sides)

    def _fitted(self, roots: Sequence[Node]) -> Sequence[Node]:
        """With the noises' own means. Those with few cells are all read again if correlated."""
        roots = with_noisy_loops_whole(roots)
        roots = substitute(roots, self._own_means.replacements(roots))
        measured = [x for x in rereads(parts(roots), _NONE) if not Reread.masks(x).is_always]
        if not (measured and self._faults(parts(roots), _NONE, _NONE)):
            return roots
        joint = substitute(roots, {x: new for x in measured if (new := always(x)) is not x})
        return roots if self._faults(parts(joint), _NONE, _NONE) else joint

    def _faults(
        self, roots: Sequence[Node], undrawn: Set[Node], whole: Set[Node], deal: Deal = MANY
    ) -> list[Node]:
        """The roots whose mean is wrong at some width."""
        own = draw(roots, undrawn, _INDEX, deal, self.sides, as_exported=True)
        is_many = deal is MANY and own.most > FIRST
        index = _FURTHER_DRAW if is_many else _ANY_DRAW if own.most > FIRST else _FIRST_DRAW
        count = deal.further if is_many else own.most
        drawn = substitute([lift(own.share * count), *own.terms], {_INDEX: index})
        drawn = kept_whole(drawn, whole)
        weights, *found = self._values(with_footprints(drawn, self.sides))
        results = zip(roots, found, self._values(unfaded(roots)), strict=True)
        return [root for root, x, truth in results if not _agrees(x, weights, truth)]

    def _held_back(self, roots: Sequence[Node]) -> tuple[Set[Node], Set[Node]]:
        """The sources that get no draws, and those of them that do not fade either."""
        if not (sources(roots) and (wrong := self._faults(roots, _NONE, _NONE))):
            return _NONE, _NONE

        def held(undrawn: Set[Node], whole: Set[Node]) -> tuple[Set[Node], Set[Node]]:
            """With no draws, a noise with few cells is right for every seed only if it is whole."""
            lost = set(rereads(roots, _NONE)).difference(rereads(roots, undrawn))
            within = set(filter(is_footprint, walk(lost)))
            return within | undrawn, within | whole

        suspects = sources(wrong)
        undrawn = _blamed(suspects, lambda x: not self._faults(roots, *held(x, x)))
        noises = [x for x in suspects if x in undrawn and is_footprint(x)]
        whole = _blamed(noises, lambda x: not self._faults(roots, *held(undrawn, x)))
        return held(undrawn, whole)

    @cached_property
    def _known(self) -> dict[Node, Array]:
        """The variables' values, which those of the noises join as they are found."""
        widths = np.geomspace(*_WIDTHS, _POINTS)
        # The points span many of whatever has faded, so that its mean among them is the usual one.
        p = self._random.uniform(-1, 1, (3, _POINTS)) * np.maximum(32 * widths, 2)
        places = dict(zip(self._places, [*p, *p[:2], *p[:2] % 1], strict=True))
        dx, dy = np.outer(ACROSS, widths), np.outer(UPWARD, widths)
        steps = [*OUTWARD, *dx, *dy, *dx, *dy, *[*dx[:2], *dy[:2]] * 2]
        pixel = dict(zip(map(lift, leaves(PIXEL)), steps, strict=True))
        given = {ROUGHENS: 0.0, **self._defaults, **places, **pixel}
        for index, own in _DRAWN.items():
            apart = len(own) // _DRAWS
            starts = own.start + apart * np.arange(_DRAWS)[:, None]
            given[index] = starts + self._random.randint(apart, size=_POINTS)
        return {node: DTYPES[node.type](x) for node, x in given.items()}

    def _values(self, roots: Sequence[Node]) -> list[Array]:
        known = self._known
        for node in walk(roots, skip=known.__contains__):
            if node.op == "var" and not node.loops:  # the rest of a surface
                known[node] = self._random.random_sample(_POINTS).astype(DTYPES[node.type])
        dear = [x for x in schedule(roots, known.__contains__) if x.op == "result"]
        found = evaluate([*roots, *dear], known)
        once = zip(dear, found[len(roots) :], strict=True)
        known.update((node, x) for node, x in once if np.ndim(x) < 2)
        return found[: len(roots)]


def _nodes(values: Sequence[object]) -> list[Node]:
    return [lift(x, F32) for x in leaves(tuple(values))]


def _agrees(draws: Array, weights: Array, truth: Array) -> bool:
    """Whether the draws are finite where the truth is, and have its mean in each run of bands."""
    has_value = np.broadcast_to(np.isfinite(truth), _POINTS)
    truths, found = (np.where(has_value, x, 0).astype(float) for x in (truth, draws))
    if not np.isfinite(found).all():
        return False
    errors = np.atleast_2d((found - truths) * weights).mean(axis=0)
    ends, starts = np.tril_indices(_BANDS + 1, -1)
    counts = (ends - starts) * (_POINTS // _BANDS)

    def means(values: NDArray[np.float64]) -> NDArray[np.float64]:
        sums = np.append(0, values.reshape(_BANDS, -1).sum(axis=1).cumsum())
        return np.asarray((sums[ends] - sums[starts]) / counts)

    # Wild draws must not widen their own margin.
    deviation = truths.std()
    chance = np.minimum(np.sqrt(means(errors**2)), 2 * deviation) / np.sqrt(counts)
    allowed = _FLOOR + _OF_MEAN * abs(means(truths)) + _OF_DEVIATION * deviation + _ERRORS * chance
    return bool((abs(means(errors)) <= allowed).all())


def _blamed(suspects: Sequence[Node], passes: Callable[[Set[Node]], bool]) -> Set[Node]:
    """Few of the suspects that must be held back, given that all are enough. It frees by halves."""
    held, groups = set(suspects), [suspects] if suspects else []
    for _ in range(_TRIES):
        if not groups:
            break
        group = groups.pop()
        if passes(held.difference(group)):
            held.difference_update(group)
        elif half := len(group) // 2:
            groups += [group[half:], group[:half]]
    return held
