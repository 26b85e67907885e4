"""The passes that follow a mask's outline: its bevel, and its islands."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from ..noise.white import hash
from . import cache, distance, regions, splines
from .drawn import Drawn, uv_of
from .passes import SIDE, Floats, Number, Pass, Values


class Bevelled(Pass):
    """A mask's own function says where its edge runs between the texels."""

    work = "Bevelling a raster"

    def __init__(self, mask: Pass, width: Number) -> None:
        super().__init__(1, mask.grid, mask.wrap, [mask], [width])

    def _identity(self, values: Values) -> object:
        return None

    def _fill(self, values: Values, arrays: Sequence[Floats], numbers: Sequence[float]) -> Floats:
        (mask,), texels, size = self.inputs, arrays[0][..., 0], self.size(values)
        if not (reach := numbers[0] * size[0]):
            return (texels > 0.5).astype(np.float32)

        if mask.of_images and mask.grid.follows and mask.own_side < max(size):
            # Enlarged, the steps of an image's pixels would pass for the edge's own shape.
            small = mask.array({**values, SIDE: np.float32(mask.own_side)})[..., 0]
            own = numbers[0] * small.shape[1]
            signed = distance.depth(small, self.wrap, own + 3) - distance.depth(
                1 - small, self.wrap, 3
            )
            return np.clip(splines.resized(signed[..., None] / own, size, self.wrap), 0, 1)

        def inside(x: Floats, y: Floats) -> NDArray[np.bool]:
            assert isinstance(mask, Drawn)
            u, v = uv_of(x, y, *size)
            return mask.sampled(values, u % 1, v % 1)[..., 0] > 0.5

        exact = inside if isinstance(mask, Drawn) else None
        return distance.depth(texels, self.wrap, reach, exact) / np.float32(reach)


class OfIslands(Pass):
    """One value for each of a mask's islands. A gap has the nearest island's."""

    work, stepped = "Finding a raster's regions", True

    def __init__(
        self, mask: Pass, kind: Literal["random", "center", "size"], seed: int = 0
    ) -> None:
        super().__init__(2 if kind == "center" else 1, mask.grid, mask.wrap, [mask])
        self._kind, self._seed = kind, seed

    def _identity(self, values: Values) -> object:
        return self._kind, self._seed

    def _fill(self, values: Values, arrays: Sequence[Floats], numbers: Sequence[float]) -> Floats:
        key = f"islands of {self.inputs[0].key(values)}"
        islands = cache.kept(key, lambda: regions.islands(arrays[0][..., 0] > 0.5, self.wrap))
        kind = self._kind
        each = hash(islands.name, self._seed) if kind == "random" else getattr(islands, kind)
        return np.asarray(each, np.float32).take(islands.nearest, axis=0)
