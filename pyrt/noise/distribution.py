"""How often a noise takes each value, as one quantile for each of a few strata."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..maths.coordinates import Point
from ..maths.functions import hermite, mix
from ..maths.vec import Field

# Each stratum's share of the values, from the least up. Thin ones at the ends catch rare specks.
TAIL, WHOLE = (3, 9, 19), 1024
SHARES = np.array([*TAIL, *[37] * 26, *TAIL[::-1]]) / WHOLE
SAMPLES = 4096

_EDGES = np.append(0, SHARES.cumsum())
_MIDDLES = _EDGES[1:] - SHARES / 2
_STEP = 0.01  # of a difference that stands for a slope
_FEW = 16  # quantiles that are enough for a mean and a variance


class Distribution(NamedTuple):
    quantiles: tuple[float, ...]  # the mean of each stratum
    is_bell: bool  # it is symmetric, and thins out toward its ends
    slope: float  # its root mean square along an axis, per cell. It is 0 for a noise that jumps.

    @staticmethod
    def of(samples: ArrayLike, is_bell: bool = True, slope: float = 0.0) -> Distribution:
        values = np.sort(np.asarray(samples, float))
        if is_bell:  # its middle is 0 or ½
            values = (values - values[::-1]) / 2 + round(values.mean() * 2) / 2
        strata = np.split(values, np.rint(_EDGES[1:-1] * len(values)).astype(int))
        return Distribution(tuple(round(float(x.mean()), 3) for x in strata), is_bell, slope)

    @staticmethod
    def sampled(noise: Callable[[Point], Field], axes: int, is_smooth: bool) -> Distribution:
        """A noise that goes below 0 is taken to be as often there as above."""
        points = np.arange(1.0, SAMPLES + 1) * np.sqrt([[2.0], [3.0], [5.0]])[:axes] % 61
        values, slope = noise(tuple(points)), 0.0
        if is_smooth:
            rises = noise((points[0] + _STEP, *points[1:])) - values
            slope = round(float(rises.std()) / _STEP, 2)
        return Distribution.of(values, bool(values.min() < 0), slope)

    @property
    def mean(self) -> float:
        return round(float(SHARES @ self.quantiles), 4) + 0.0

    @property
    def deviation(self) -> float:
        return round(float(np.sqrt(SHARES @ np.subtract(self.quantiles, self.mean) ** 2)), 4)

    @property
    def bounds(self) -> tuple[float, float]:
        return self.quantiles[0], self.quantiles[-1]

    def values(self, count: int | None = None) -> list[float]:
        """Its quantiles, or those of so many strata with equal shares."""
        if count is None:
            return list(self.quantiles)
        return [float(x) for x in np.interp(_middles(count), _MIDDLES, self.quantiles)]

    def scores(self, count: int | None = None) -> list[float]:
        """Those, in standard deviations from the mean."""
        mean, deviation = self.mean, self.deviation
        return [round((x - mean) / deviation, 3) for x in self.values(count)]

    def shaped(self, shape: Callable[[Field], Field]) -> tuple[Field, Field, Field]:
        """The mean, the deviation and the slope of a function of it, which may read sliders."""
        few = np.round(self.values(_FEW), 3).tolist()
        values = list(map(shape, few))
        mean = sum(values) / _FEW
        rises = (shape(x + _STEP) - y for x, y in zip(few, values, strict=True))
        return mean, _rms(y - mean for y in values), _rms(rises) * (self.slope / _STEP)


def turns(count: int | None = None) -> list[float]:
    """A number in (0, 1) for each stratum. Those under x hold a share x, from all over."""
    shares = SHARES if count is None else np.full(count, 1 / count)
    order = np.argsort((np.arange(len(shares)) * 0.618034 + 0.5) % 1)
    middles = shares[order].cumsum() - shares[order] / 2
    return [round(float(x), 3) for x in middles[np.argsort(order)]]


def _middles(count: int) -> NDArray[np.float64]:
    return (np.arange(count) + 0.5) / count


def _rms(few: Iterable[Field]) -> Field:
    return (sum(x * x for x in few) / _FEW) ** 0.5


_EVEN = _middles(SAMPLES)


@cache
def uniform(high: float = 1.0) -> Distribution:
    return Distribution.of(_EVEN * high, is_bell=False)


@cache
def normal() -> Distribution:
    return Distribution.of(list(map(NormalDist().inv_cdf, _EVEN)))


@cache
def blended(axes: int, smooth: bool = True) -> Distribution:
    """Of value noise: uniform numbers from 0 to 1 at a cell's corners, blended across it."""
    random = np.random.RandomState(0).random_sample
    values = random((2,) * axes + (SAMPLES,))
    for place in random((axes, SAMPLES)):
        ends, values = values, mix(values[0], values[1], hermite(place) if smooth else place)
    return Distribution.of(values, slope=round(float(np.std(ends[1] - ends[0])), 2))
