"""Straight and premultiplied alpha. Only premultiplied colours can be averaged."""

import numpy as np
from numpy.typing import NDArray

from ..maths.vec import Field

# The weight of a clear sample. Where all are clear the colour is their plain mean, so that a
# filter that reaches into clear texels finds the texture's own colour.
FAINT = 2.0**-40


def weight(alpha: Field) -> Field:
    """A sample's say in a mean colour. Above 0."""
    return np.maximum(alpha, FAINT)


def premultiplied(rgba: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.concatenate([rgba[..., :3] * rgba[..., 3:], rgba[..., 3:]], axis=-1)


def weighted(rgba: NDArray[np.float32]) -> NDArray[np.float32]:
    """Five channels for a filter to average: a clear texel's colour would make a dark rim."""
    weights = np.maximum(rgba[..., 3:], 1e-4)  # a filter's rounding would swamp a fainter one
    return np.concatenate([rgba[..., :3] * weights, rgba[..., 3:], weights], axis=-1)


def unweighted(five: NDArray[np.float32]) -> NDArray[np.float32]:
    return np.concatenate([five[..., :3] / five[..., 4:], five[..., 3:4]], axis=-1)


def straight(rgba: NDArray[np.float32]) -> NDArray[np.float32]:
    """From colours that are multiplied by their alpha, or by its `weight`."""
    alpha = rgba[..., 3:]
    kept = np.where(alpha > 2 * FAINT, alpha, 0)
    return np.concatenate([rgba[..., :3] / weight(alpha), kept], axis=-1)
