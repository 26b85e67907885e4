"""What a partly faded noise lacks of its own mean and variance, and how a shader makes that up."""

from __future__ import annotations

import numpy as np

from ...ir.graph import Node
from ...noise.distribution import Distribution
from ...noise.fading import Faded, own_footprints, shifted
from ...tracing.tracer import Tracer, lift
from .probes import REACH, Probe, Values

_LITTLE = 0.01  # of the variance. With less faded than this, the ratio tends to 1.
_SPANS = 2 ** np.arange(-3, 4, 0.5)  # about the footprints at which it is measured
_TINY = 1e-4  # a pixel's width at which nothing has faded


def fitted(noise: Node, values: Values, shape: Distribution | None, probe: Probe) -> Node:
    """A bell that keeps the values' mean and variance at each footprint.

    Each octave has a mean of its own. As the noises that move its point fade, it also reads ever
    fewer cells.
    """
    (own,) = own_footprints(noise)
    at = probe.over_a_pixel([own, noise, lift(Faded.remainder(noise).amount)])
    rate = float(np.median(at(_TINY)[0])) / _TINY
    lacks, knot = {0.0: (0.0, 1.0)}, 0.0
    for width in [*(_SPANS / rate), max(REACH, REACH / rate)] if rate > 0 else []:
        spans, left, deviations = at(width)
        # Once its movers have faded, its footprint stops growing. The widest pixel then counts.
        if (size := float(f"{np.median(spans):.3g}")) > 1.1 * knot:
            knot = size
        lacks[knot] = _lack(values, left, deviations)
    shift, ratio = (np.interp(Tracer(own), [*lacks], x) for x in zip(*lacks.values(), strict=True))
    return shifted(noise, shift, ratio, shape)


def _lack(whole: Values, left: Values, deviations: Values) -> tuple[float, float]:
    """The shift that restores the mean, and the ratio on what has faded that restores the rest."""
    little = _LITTLE * whole.var()
    square = (max(whole.var() - left.var(), 0) + little) / (np.mean(deviations**2) + little)
    return round(whole.mean() - left.mean(), 3), round(square**0.5, 2)
