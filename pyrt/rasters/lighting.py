"""Takes uneven light out of a photo. Light multiplies, so the photo is divided by it."""

from __future__ import annotations

import numpy as np

from ..images.filters import Edges, blurred
from .overlaps import places
from .passes import Floats
from .seams import wraps
from .splines import resized

_TOE = 0.005  # of the mean. What is darker is hardly lifted, since it is mostly noise.
_FIT = 24  # texels along each side, to which the trend is fitted


def evened(texels: Floats, sigma: float, wrap: bool, has_alpha: bool) -> Floats:
    """Each colour keeps its mean and its range. `sigma` is in texels."""
    # Light from across the edge would leave a halo on a photo that does not repeat.
    wrap = wrap and wraps(texels)
    edges: Edges = ("wrapped", "wrapped") if wrap else ("open", "open")
    weight = np.maximum(texels[..., 3], 1e-3) if has_alpha else np.ones_like(texels[..., 0])
    cover = blurred(weight, sigma, edges) if has_alpha else weight
    result = texels.copy()
    colours = np.moveaxis(result, 2, 0)[: 3 if has_alpha else None]
    toe = _TOE * max(float(colours.mean()), 0) + 1e-20
    for colour in colours:
        # In roots, a highlight does not darken all that is around it.
        root = np.sqrt(np.maximum(colour, 0) + toe)
        trend = np.float32(1) if wrap else _trend(root, weight)
        light = trend * blurred(root * weight / trend, sigma, edges) / cover
        even = colour / light**2
        if (total := (even * weight).sum(dtype=float)) > 0:
            even *= np.float32((colour * weight).sum(dtype=float) / total)
            np.clip(even, min(colour.min(), 0), colour.max(), out=colour)
    return result


def _trend(root: Floats, weight: Floats) -> Floats:
    """The slope and the vignette of the light, which a mirrored blur would flatten at the edges."""
    height, width = root.shape
    size = min(width, _FIT), min(height, _FIT)
    weighted, say = (
        resized(part[..., None], size, False).ravel() for part in (root * weight, weight)
    )
    x, y = (grid.ravel() for grid in np.meshgrid(*map(places, size)))
    terms = np.array([np.ones_like(x), x, y, x * x, x * y, y * y], float)
    normal = (terms * say) @ terms.T
    normal += 1e-4 * normal[0, 0] * np.diag([0, 1, 1, 1, 1, 1])  # a thin or clear photo fixes few
    _, a, b, c, d, e = np.linalg.solve(normal, terms @ (say * np.log(weighted / say))).tolist()
    x, y = places(width), places(height)[:, None]
    return np.asarray(np.exp(x * (a + c * x) + y * (b + e * y + d * x)))
