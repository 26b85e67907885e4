"""Samples some texels by a cubature rule, given what their centres hold."""

from __future__ import annotations

from collections.abc import Callable
from concurrent.futures import Executor

import numpy as np

from ....backends.driver import Driver, Progress
from ....backends.film import Film
from ....backends.planner import Tile
from ....images.filters import Floats
from ..cubature import Rule
from ..job import BakeJob
from .ranking import Indices


class Resampler:
    """`runs` holds each channel's texels. `within` gives the progress for a share of the bake."""

    def __init__(
        self,
        driver: Driver,
        job: BakeJob,
        runs: Floats,
        threads: Executor,
        within: Callable[[float, float], Progress | None],
    ) -> None:
        self._driver, self._job, self._runs = driver, job, runs
        self._threads, self._within = threads, within

    def __call__(self, texels: Indices, rule: Rule, span: tuple[float, float]) -> Floats:
        """Each channel's means."""
        reader, depth = self._job.integrator, len(self._runs)
        slopes = reader.slopes_at if rule.uses_heights else None
        film = Film(len(texels), 1, depth if slopes is None else depth + 3, planar=True)
        sums = film.sums.T
        if rule.cost < rule.count:
            of_value, across, upward = np.array(rule.centre, np.float32)

            def begin(own: Floats, run: Floats) -> None:
                np.multiply(run[texels], of_value, out=own)

            list(self._threads.map(begin, sums, self._runs))
            if slopes is not None:
                x, y = sums[slopes : slopes + 2] / of_value
                sums[-3], sums[-2], sums[-1] = x * across, y * upward, (x * x + y * y) * of_value
            film.count(Tile(0, len(texels)), range(1))
        covered = reader.canvas.covered
        pixels = texels if covered is None else covered.searchsorted(texels)
        self._driver.take(self._job.at(pixels, rule))
        self._driver.render(film, rule.count, self._within(*span))
        means = film.develop(last=True).reshape(len(texels), -1).T
        if slopes is not None:
            _adopt(means[slopes : slopes + 2], means[-3:-1], means[-1])
        return means[:depth]


@np.errstate(all="ignore")
def _adopt(slopes: Floats, rises: Floats, squares: Floats) -> None:
    """The `rises`, which heights helped to find, replace the mean slopes where they are credible.

    At a crease the two differ by less than the slopes' own deviation. If they differ by more, the
    heights have met a step, which only some texels would show, or have lost their last digits.
    """
    (x, y), (across, upward) = slopes, rises
    credible = (across - x) ** 2 + (upward - y) ** 2 < squares - x * x - y * y
    x[...], y[...] = np.where(credible, across, x), np.where(credible, upward, y)
