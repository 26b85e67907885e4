"""Tells whether a picture repeats already."""

from __future__ import annotations

import math

import numpy as np
from numpy.typing import NDArray

from .passes import Floats
from .splines import resized

_THUMBNAIL = 256
_ROWS = 16


def wraps(texels: Floats) -> bool:
    """Whether a repeat shows no seam along either axis, at the size of a thumbnail."""
    # By a whole factor, or else neighbours would share texels, and differ less than the edges do.
    height, width = (side // math.ceil(side / _THUMBNAIL) for side in texels.shape[:2])
    planes = np.moveaxis(resized(texels, (width, height), False), 2, 0).astype(float, order="C")
    planes = np.sqrt(planes - min(planes.min(), 0))  # about as the eye sees light
    both = planes, planes.swapaxes(1, 2)
    return all(map(_has_no_seam, both)) and all(map(_keeps_its_beat, both))


def _keeps_its_beat(planes: NDArray[np.float64]) -> bool:
    """Whether each pattern that repeats along the rows does so across the edge too."""
    rows = planes.mean(0)
    products = rows.T @ rows
    errors = products.diagonal() + products.diagonal()[:, None] - 2 * products  # of two columns
    count, usual = len(errors), errors.mean()
    return not any(
        errors.diagonal(period).mean() < 0.15 * usual < 0.4 * errors.diagonal(count - period).mean()
        for period in range(count // 8 + 1, count // 2)
    )


def _has_no_seam(planes: NDArray[np.float64]) -> bool:
    """Whether the step from the last column to the first is like those between other columns."""
    steps = np.diff(planes, append=planes[:, :, :1])
    *inner, seam = np.mean(steps**2, axis=(0, 1))
    if not seam or not inner:
        return True
    # Grain hides a step in light from any one row, but not from many rows together.
    *broad, broad_seam = np.mean(
        np.add.reduceat(steps, range(0, steps.shape[1], _ROWS), 1) ** 2, (0, 1)
    )
    if broad_seam > 1.5 * max(broad):
        return False
    # A drawn pattern may have a sharp edge just there, but then it has its like elsewhere.
    others = (steps[:, :, :-1] - sign * steps[:, :, -1:] for sign in (1, -1))
    unlike = min(np.mean(other**2, axis=(0, 1)).min() for other in others)
    return bool(seam <= 1.5 * max(inner[0], inner[-1]) or unlike < 0.25 * seam)
