"""Tells whether a picture repeats already."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from .passes import Floats
from .splines import resized

_THUMBNAIL = 256


def wraps(texels: Floats) -> bool:
    """Whether a repeat shows no seam along either axis, at the size of a thumbnail."""
    height, width = (min(side, _THUMBNAIL) for side in texels.shape[:2])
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
    inner, seam = np.diff(planes), planes[:, :, :1] - planes[:, :, -1:]
    size = np.mean(seam**2)
    if not size or not inner.size:
        return True
    sizes = np.mean(inner**2, axis=(0, 1))
    # A drawn pattern may have a sharp edge just there, but then it has its like elsewhere.
    alike = min(np.mean((inner - sign * seam) ** 2, axis=(0, 1)).min() for sign in (1, -1))
    return bool(size <= 1.5 * max(sizes[0], sizes[-1]) or alike < 0.1 * size)
