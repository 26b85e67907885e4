"""The passes that begin with texels: an array's, an image's, or another raster's."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from ..images import alpha
from ..images.texels import Texels
from ..shading.image_texture import ImageTexture
from . import splines
from .passes import MAX_SIDE, Floats, Grid, NotUniform, Pass, Values

_grey: WeakKeyDictionary[Texels, bool] = WeakKeyDictionary()


class FromArray(Pass):
    def __init__(self, array: NDArray[np.generic], grid: Grid | None, wrap: bool) -> None:
        self._array = np.array(np.atleast_3d(array), np.float32, order="C")
        height, width, channels = self._array.shape
        super().__init__(channels, grid or own_grid(width, height), wrap)
        self._digest = hashlib.sha256(self._array.data).hexdigest()

    def _identity(self, values: Values) -> object:
        return self._digest, self._array.shape

    def _fill(self, values: Values, arrays: Sequence[Floats], numbers: Sequence[float]) -> Floats:
        return splines.resized(self._array, self.size(values), self.wrap)


class FromImage(Pass):
    """A grey image gives one channel, a coloured one three, and one with an alpha four."""

    work = "Reading an image"

    def __init__(self, image: ImageTexture, grid: Grid | None, wrap: bool) -> None:
        if image.texels.live:  # the trace is then made again, with the image built in
            raise NotUniform("a raster cannot be made from an image that a kernel is given.")
        self._image, self.has_alpha, longer = image, image.has_alpha, max(image.texels.size)
        channels = 4 if image.has_alpha else 1 if _is_grey(image) else 3
        super().__init__(channels, grid or Grid(image.width / longer, image.height / longer), wrap)
        self.of_images = True
        self.own_side, self.is_photo = min(longer, MAX_SIDE), not image.data

    def _identity(self, values: Values) -> object:
        return self._image.texels.key, self._image.data, type(self._image).__name__

    def _fill(self, values: Values, arrays: Sequence[Floats], numbers: Sequence[float]) -> Floats:
        size, weighted = self.size(values), self.has_alpha and not self._image.data
        bands = (band[..., : self.channels] for band in self._image._bands())
        width = min(size[0], self._image.width)
        narrow = [splines.shrunk(alpha.weighted(x) if weighted else x, width, 1) for x in bands]
        return (_unweighted if weighted else splines.resized)(
            np.concatenate(narrow), size, self.wrap
        )


class Resampled(Pass):
    work = "Resizing a raster"

    def __init__(self, source: Pass, grid: Grid, wrap: bool) -> None:
        super().__init__(source.channels, grid, wrap, [source])
        self.has_alpha, self.stepped = source.has_alpha, source.stepped and grid == source.grid
        self.is_photo = source.is_photo

    def _identity(self, values: Values) -> object:
        return self.has_alpha

    def _fill(self, values: Values, arrays: Sequence[Floats], numbers: Sequence[float]) -> Floats:
        (texels,), size = arrays, self.size(values)
        if self.has_alpha and size != texels.shape[1::-1]:
            return _unweighted(alpha.weighted(texels), size, self.wrap)
        return splines.resized(texels, size, self.wrap)


def _unweighted(weighted: Floats, size: tuple[int, int], wrap: bool) -> Floats:
    """At that size. Beside a clear texel, a colour and its weight overshoot by different shares."""
    brightest = (weighted[..., :4] / weighted[..., 4:]).max()
    return alpha.unweighted(splines.resized(weighted, size, wrap)).clip(None, brightest)


def own_grid(width: int, height: int) -> Grid:
    if not 1 <= min(width, height) <= max(width, height) <= MAX_SIDE:
        raise ValueError(
            f"a raster has 1 to {MAX_SIDE:,} texels a side, not {width:,}×{height:,}. Give it a "
            "size in that range."
        )
    return Grid(width, height, follows=False)


def _is_grey(image: ImageTexture) -> bool:
    if image.texels not in _grey:
        bands = ImageTexture._bands(image._but(data=True))
        _grey[image.texels] = all((band[..., 1:3] == band[..., :1]).all() for band in bands)
    return _grey[image.texels]
