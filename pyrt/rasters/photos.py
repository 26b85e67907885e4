"""The passes that prepare a photo: even light, and a repeat."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from . import operations, splines, tiling
from .passes import MAX_SIDE, SIDE, Filter, Floats, Grid, Number, Pass, Values

_GUIDE_SIDE = 512  # a tab's usual size, so that there the guide is the photo itself


class HighPassed(Filter):
    def __init__(self, source: Pass, sigma: Number) -> None:
        flags = {name: getattr(source, name) for name in ("wrap", "has_alpha", "is_photo")}
        work = "Evening out a raster"
        super().__init__(work, operations.high_passed, [source], [sigma], None, **flags)
        self.is_photo = source.is_photo


class Tiled(Pass):
    """Its cuts are chosen on its source at one size, so that a preview and a bake look alike."""

    work = tiling.WORK

    def __init__(self, source: Pass, square: bool) -> None:
        self._source, grid, self._zoom = source, source.grid, 1.0
        if square:
            shorter = min(grid.width, grid.height)
            grid = Grid() if grid.follows else Grid(shorter, shorter, follows=False)
            self._zoom = 1 / shorter if grid.follows else 1.0
        self._square = square
        super().__init__(source.channels, grid, True, variables=source.variables)
        self.has_alpha, self.is_photo = source.has_alpha, source.is_photo
        self.own_side = max(round(source.own_side / self._zoom), 1)

    @property
    def sources(self) -> Sequence[Pass]:
        return [self._source]

    def _sizes(self, values: Values) -> list[Values]:
        """For the source: so that the part that is kept fills this raster, and fills the guide."""
        full = min(float(values.get(SIDE, _GUIDE_SIDE)) * self._zoom, MAX_SIDE)
        guide = min(_GUIDE_SIDE * self._zoom, self._source.own_side)  # enlarging would blur a seam
        return [{**values, SIDE: np.float32(side)} for side in (full, guide)]

    def _identity(self, values: Values) -> object:
        return self._square, [self._source.key(each) for each in self._sizes(values)]

    def _fill(self, values: Values, arrays: Sequence[Floats], numbers: Sequence[float]) -> Floats:
        photo, guide = (self._kept(self._source.array(each)) for each in self._sizes(values))
        return splines.resized(tiling.tiled(photo, guide, self.has_alpha), self.size(values), True)

    def _kept(self, texels: Floats) -> Floats:
        if not self._square:
            return texels
        side = min(texels.shape[:2])
        top, left = ((length - side) // 2 for length in texels.shape[:2])
        return texels[top : top + side, left : left + side]
