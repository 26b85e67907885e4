"""How the values of a noise with few cells change along one slider."""

from __future__ import annotations

from collections.abc import Callable
from itertools import takewhile

import numpy as np
from numpy.typing import NDArray

from ...maths.vec import Field

Limits = tuple[float, float]
Values = NDArray[np.float64]

NEAR_MEAN = 0.05  # in deviations
_NEAR_SHAPE = 0.13  # the mean distance between two sets of quantiles, in deviations
_STEPS, _FURTHEST = 9, 3.0  # each way from the exported setting, up to this factor
_ROUNDING = 0.02  # an engine may keep a default to only a few digits


class Course:
    """`at` gives the noise's values at a setting. They are `values` at the exported one, `now`."""

    def __init__(self, now: float, values: Values, at: Callable[[float], Values]) -> None:
        self._now, self._values, self._at = now, values, at
        shares = np.arange(1, _STEPS + 1) / _STEPS
        ways = (now * _FURTHEST ** (x * shares) if now else x * shares for x in (-1, 1))
        self._ways = [[float(f"{x:.3g}") for x in way] for way in ways]
        self._found = {now: values}

    @property
    def moves_the_mean(self) -> bool:
        return not all(self._keeps_the_mean(way[-1]) for way in self._ways)

    def limits(self, is_followed: bool) -> Limits:
        """Between which the exported distribution serves: as it is, or as `followed` moves it."""
        settings = self._settings(self._keeps_the_shape if is_followed else self._keeps_the_mean)
        settings += [float(f"{self._now * (1 + x * _ROUNDING):.3g}") for x in (-1, 1)]
        return min(settings), max(settings)

    def followed(self, setting: Field) -> tuple[Field, Field]:
        """What is added to the exported mean at a setting, and the ratio of the deviations."""
        knots = sorted(self._settings(self._keeps_the_shape))
        shifts = [round(self._found[x].mean() - self._values.mean(), 4) for x in knots]
        ratios = [round(self._found[x].std() / self._values.std(), 3) for x in knots]
        return np.interp(setting, knots, shifts), np.interp(setting, knots, ratios)

    def _settings(self, serves: Callable[[float], bool]) -> list[float]:
        return [self._now, *(x for way in self._ways for x in takewhile(serves, way))]

    def _measured(self, setting: float) -> Values:
        if setting not in self._found:
            self._found[setting] = self._at(setting)
        return self._found[setting]

    def _keeps_the_mean(self, setting: float) -> bool:
        apart = abs(self._measured(setting).mean() - self._values.mean())
        return bool(apart <= NEAR_MEAN * self._values.std())

    @np.errstate(all="ignore")
    def _keeps_the_shape(self, setting: float) -> bool:
        a, b = (np.sort(x - x.mean()) / x.std() for x in (self._measured(setting), self._values))
        return bool(abs(a - b).mean() <= _NEAR_SHAPE)
