"""How the values of a noise with few cells change along one slider."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...maths.vec import Field

Limits = tuple[float, float]
Values = NDArray[np.float64]

_SAME_SHAPE = 0.13  # the mean distance between two sets of quantiles, once both are standardised
_STEPS, _FURTHEST = 9, 3.0  # each way from the exported setting, up to this factor
_STRAIGHT = 0.1  # how far the mean half-way between two steps may be from their own, in deviations


class Course:
    """`at` gives the noise's values at a setting. They are `values` at the exported one, `now`."""

    def __init__(self, now: float, values: Values, at: Callable[[float], Values]) -> None:
        self._now, self._values, self._at = now, values, at

    def effect(self, ends: Limits) -> float:
        """How far it moves the distribution between those ends, in deviations.

        It stops short of them, since a scale of 0 makes any noise constant.
        """
        settings = (self._now + (end - self._now) * x for end in ends for x in (0.9, 0.37))
        usual = np.sort(self._values)
        distances = [abs(np.sort(self._at(x)) - usual).mean() / usual.std() for x in settings]
        return float(np.nan_to_num(distances, nan=np.inf).max())

    @property
    def limits(self) -> Limits:
        """Between which it can be `followed`."""
        return min(self._known), max(self._known)

    def followed(self, setting: Field) -> tuple[Field, Field]:
        """What is added to the exported mean at a setting, and the ratio of the deviations."""
        knots, usual = sorted(self._known), self._values
        shifts = [round(self._known[x].mean() - usual.mean(), 4) for x in knots]
        ratios = [round(self._known[x].std() / usual.std(), 3) for x in knots]
        return np.interp(setting, knots, shifts), np.interp(setting, knots, ratios)

    @cached_property
    def _known(self) -> dict[float, Values]:
        """The values at some settings, as far each way as their distribution keeps its shape."""
        now, shares = self._now, np.arange(1, _STEPS + 1) / _STEPS
        known = {now: self._values}
        for sign in -1, 1:
            last = now
            for x in now * _FURTHEST ** (sign * shares) if now else sign * shares:
                values = self._at(setting := float(f"{x:.3g}"))
                between = self._at((last + setting) / 2)
                bend = between.mean() - (known[last].mean() + values.mean()) / 2
                is_smooth = abs(bend) <= _STRAIGHT * self._values.std()
                if not (is_smooth and self._has_the_shape(values) and self._has_the_shape(between)):
                    break
                known[last := setting] = values
        return known

    @np.errstate(all="ignore")
    def _has_the_shape(self, values: Values) -> bool:
        a, b = (np.sort(x - x.mean()) / x.std() for x in (values, self._values))
        return bool(abs(a - b).mean() <= _SAME_SHAPE)
