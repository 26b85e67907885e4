"""How the values of a noise with few cells change along one slider."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from ...maths.vec import Field

Limits = tuple[float, float]
Values = NDArray[np.float64]

# Mean distances between two sets of quantiles, in deviations: as they are, and once their means
# and their deviations have been made equal.
_SAME, _SAME_SHAPE = 0.06, 0.13
_STEPS, _FURTHEST = 9, 3.0  # each way from the exported setting, up to this factor
_ROUNDING = 0.02  # an engine may keep a default to only a few digits


def pinned(now: float) -> Limits:
    low, high = sorted(_short(now * (1 + x * _ROUNDING)) for x in (-1, 1))
    return low, high


def _short(setting: float) -> float:
    return float(f"{setting:.3g}")


class Course:
    """`at` gives the noise's values at a setting. They are `values` at the exported one, `now`."""

    def __init__(self, now: float, values: Values, at: Callable[[float], Values]) -> None:
        self._now, self._values, self._at = now, values, at

    def matters(self, ends: Limits | None) -> bool:
        """Whether it changes the distribution between those ends, or with none, far and wide."""
        unit = self._now or 1.0
        low, high = ends or (unit / 10, unit * 10)
        settings = (self._now + (end - self._now) * x for end in (low, high) for x in (1, 0.37))
        usual, most = np.sort(self._values), _SAME * self._values.std()
        return not all(abs(np.sort(self._at(x)) - usual).mean() <= most for x in settings)

    @property
    def limits(self) -> Limits:
        """Between which it can be `followed`."""
        settings = *self._known, *pinned(self._now)
        return min(settings), max(settings)

    def followed(self, setting: Field) -> tuple[Field, Field]:
        """What is added to the exported mean at a setting, and the ratio of the deviations."""
        knots, usual = sorted(self._known), self._values
        shifts = [round(self._known[x].mean() - usual.mean(), 4) for x in knots]
        ratios = [round(self._known[x].std() / (usual.std() or 1), 3) for x in knots]
        return np.interp(setting, knots, shifts), np.interp(setting, knots, ratios)

    @cached_property
    def _known(self) -> dict[float, Values]:
        """The values at some settings, as far each way as their distribution keeps its shape."""
        now, shares = self._now, np.arange(1, _STEPS + 1) / _STEPS
        known = {now: self._values}
        for sign in -1, 1:
            settings = map(_short, now * _FURTHEST ** (sign * shares) if now else sign * shares)
            found = ((x, self._at(x)) for x in settings)
            known.update(takewhile(lambda pair: self._has_the_shape(pair[1]), found))
        return known

    @np.errstate(all="ignore")
    def _has_the_shape(self, values: Values) -> bool:
        a, b = (np.sort(x - x.mean()) / x.std() for x in (values, self._values))
        return bool(abs(a - b).mean() <= _SAME_SHAPE)
