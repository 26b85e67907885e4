"""What a partly faded noise lacks of its own mean and variance, and how a shader makes that up."""

from __future__ import annotations

from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ...maths.vec import Field

_LITTLE = 0.01  # of the variance. With less faded than this, the ratio tends to 1.


class Lack(NamedTuple):
    shift: float = 0.0  # which restores the mean
    ratio: float = 1.0  # on the deviation of what has faded, which restores the variance

    @staticmethod
    def of(values: ArrayLike, faded: ArrayLike, deviations: ArrayLike) -> Lack:
        """From the noise's values, what is left of them, and the deviations of what has faded."""
        whole, left, usual = (np.asarray(x, float) for x in (values, faded, deviations))
        little = _LITTLE * whole.var()
        square = (max(whole.var() - left.var(), 0) + little) / (np.mean(usual**2) + little)
        return Lack(round(whole.mean() - left.mean(), 3), round(square**0.5, 2))


def made_up(by_footprint: Mapping[float, Lack], span: Field) -> tuple[Field, Field]:
    """The shift and the ratio at this footprint."""
    shift: Field = 0.0
    ratio: Field = 1.0
    for (low, before), (high, after) in pairwise({0.0: Lack(), **by_footprint}.items()):
        if before != after:
            up, out = np.subtract(after, before).round(3).tolist()
            reached = np.clip((span - low) * (1 / (high - low)), 0.0, 1.0)
            shift, ratio = shift + up * reached, ratio + out * reached
    return shift, ratio
