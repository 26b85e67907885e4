"""Chooses the deal of a material's draws. So few of them can miss a mean by chance."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence, Set
from functools import cache

import numpy as np
from numpy.typing import NDArray

from ...ir.graph import Node, variable, walk
from ...ir.interpreter import evaluate
from ...ir.ops import DTYPES, F32, I32, Array
from ...noise.fading import all_faded
from ...tracing.tracer import lift
from .averaging import draw, kept_whole
from .draws import FURTHER, MANY, Deal
from .pixels import with_footprints
from .probes import WIDTH, Limits, no_sides, sides_of

# The first pixels have the exported settings. In the next one slider is moved, and in the last all.
_AS_EXPORTED, _TOGETHER, _PIXELS = 16, 128, 192
_REACH = 50.0
# A miss is counted in this much, plus these shares of the mean and of the output's deviation.
_FLOOR, _OF_MEAN, _OF_DEVIATION = 0.002, 0.05, 0.04
_STRICTER = 0.5  # scales that at the exported settings
_USUAL, _WORST = 0.65, 1.4  # the misses of a close deal: their root mean square, and any one
_SHORT = [[Deal(k) for k in range(start, start + 8)] for start in (0, 8, 16)]  # in rounds
_LONG = [Deal(k, FURTHER) for k in range(16)]
_STARTS = 0.5, 0.25, 0.1  # the later that further draws come in, the fewer pixels pay for them
_WIDTHS = np.geomspace(0.002, 16, 12)
_BAND, _ERRORS = 0.2, 2.5  # at one width a mean may be off by this share, and these standard errors
_INDEX = variable(I32)


class Dealer:
    """It compares a deal with many draws, in pixels where all has faded.

    `defaults` are the uniforms' values, and `ends` those of their sliders. `plain` holds what some
    attributes are on most of a surface.
    """

    def __init__(
        self,
        places: Sequence[Node],
        defaults: Mapping[Node, float],
        ends: Mapping[Node, Limits],
        plain: Mapping[Node, float],
    ) -> None:
        self._none, self._sides = no_sides(places), sides_of(places)
        self._exported: dict[Node, Array] = {x: DTYPES[x.type](k) for x, k in defaults.items()}
        self._random = np.random.RandomState(0)
        given = {**defaults, **plain} | {x: _REACH * self._column(-1, 1) for x in places}
        given[WIDTH] = np.repeat(_WIDTHS, _PIXELS // len(_WIDTHS))[:, None]
        sliders, pixels = [x for x in ends if x.type == F32], np.arange(_PIXELS)[:, None]
        for k, slider in enumerate(sliders):
            is_alone = (pixels >= _AS_EXPORTED) & (pixels % len(sliders) == k)
            is_moved = is_alone | (pixels >= _TOGETHER)
            given[slider] = np.where(is_moved, self._column(*ends[slider]), defaults[slider])
        self._known: dict[Node, Array] = {x: DTYPES[x.type](k) for x, k in given.items()}

    def best(
        self,
        roots: Sequence[Node],
        undrawn: Set[Node],
        whole: Set[Node],
        serves: Callable[[Deal], bool],
    ) -> Deal:
        """It has further draws only if it needs them. `serves` tries a deal at all widths."""
        means, deviations = self._moments(roots, undrawn, whole, MANY)
        allowed = _FLOOR + _OF_MEAN * abs(means) + _OF_DEVIATION * deviations
        allowed[:, :_AS_EXPORTED] *= _STRICTER

        @cache
        def misses(deal: Deal) -> NDArray[np.float64]:
            found, _ = self._moments(roots, undrawn, whole, deal)
            return np.nan_to_num(abs(found - means) / allowed, posinf=0)

        def total(deal: Deal) -> float:
            return float((misses(deal) ** 2).sum())

        def is_close(deal: Deal) -> bool:
            own = misses(deal)
            return bool(own.max() <= _WORST and (own**2).mean(axis=1).max() <= _USUAL**2)

        for deals in _SHORT:
            # Most materials are done with the first, and need not wait for the others.
            ranked = deals if misses(deals[0]).max() <= _USUAL else sorted(deals, key=total)
            if short := next((deal for deal in ranked if is_close(deal) and serves(deal)), None):
                return short
        return self._started(roots, undrawn, whole, min(_LONG, key=total))

    def means(self, roots: Sequence[Node]) -> NDArray[np.float64]:
        """By root and by pixel."""
        return self._moments(roots, frozenset(), frozenset(), _LONG[0]._replace(start=0.0))[0]

    def _started(
        self, roots: Sequence[Node], undrawn: Set[Node], whole: Set[Node], deal: Deal
    ) -> Deal:
        """Its further draws come in as late as they can without leaving a band of another mean."""

        def by_width(start: float) -> NDArray[np.float64]:
            means, _ = self._moments(roots, undrawn, whole, deal._replace(start=start), far=False)
            return np.nan_to_num(means, posinf=0, neginf=0).reshape(len(roots), len(_WIDTHS), -1)

        best = by_width(0.0)
        for start in _STARTS:
            errors = by_width(start) - best
            chance = _ERRORS * errors.std(axis=2) / errors.shape[2] ** 0.5
            if (abs(errors.mean(axis=2)) <= _FLOOR + _BAND * abs(best).mean(axis=2) + chance).all():
                return deal._replace(start=start)
        return deal._replace(start=0.0)

    def _column(self, low: float, high: float) -> NDArray[np.float64]:
        """One value for each pixel."""
        return self._random.uniform(low, high, (_PIXELS, 1))

    @np.errstate(all="ignore")
    def _moments(
        self,
        roots: Sequence[Node],
        undrawn: Set[Node],
        whole: Set[Node],
        deal: Deal,
        far: bool = True,
    ) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The means and the deviations of the draws, by root and by pixel.

        Unless they are `far`, the pixels have the exported settings and all the widths.
        """
        own = draw(roots, undrawn, _INDEX, deal, self._none, as_exported=True)
        drawn = kept_whole([lift(own.share), *own.terms], whole)
        drawn = all_faded(drawn) if far else with_footprints(drawn, self._sides)
        for x in walk(drawn):
            if x.op == "var" and not x.loops and x not in self._known:  # the rest of a surface
                self._known[x] = self._column(0, 1).astype(DTYPES[x.type])
        known = self._known if far else self._known | self._exported
        found = evaluate(drawn, known | {_INDEX: np.arange(own.most, dtype=np.int32)})
        shares, *terms = (np.broadcast_to(x, (_PIXELS, own.most)).astype(float) for x in found)
        means = (shares * terms).sum(axis=2, keepdims=True)
        return means[..., 0], np.sqrt((shares * (terms - means) ** 2).sum(axis=2))
