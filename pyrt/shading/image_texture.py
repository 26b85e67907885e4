"""A texture that reads a picture."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import checks
from ..images import reading
from ..maths.arrays import for_texture
from ..maths.coordinates import coordinates
from ..maths.vec import Field, Vec2, Vec3, Vector
from ..tracing.control import select
from .interaction import SurfaceInteraction
from .texture import WithAlpha

Coordinates: TypeAlias = Vector | tuple[Field, Field] | ArrayLike

WRAPS = ("repeat", "clamp", "mirror")
FILTERS = ("bilinear", "nearest")
# A clear texel's say in a blended colour. Its own colour is often black, and would make a dark rim.
_CLEAR = 2.0**-10
_CHUNK = 2**20


class ImageTexture(WithAlpha):
    """An image from a path, a file's bytes or an array, read at (u, v): (0, 0) is its bottom left.

    Whole-number levels are sRGB colour and floats are linear, and a file's own colour space is
    converted. `data`, such as a height or a mask, is the plain numbers. `wrap` is repeat, clamp or
    mirror, or a pair of them, for u and for v. `filter` is bilinear or nearest. A path is looked
    for beside the file that names it.
    """

    _tagged = True  # whether what the file says of its colours counts

    def __init__(
        self,
        source: reading.ImageSource,
        data: bool = False,
        wrap: str | tuple[str, str] = "repeat",
        filter: str = "bilinear",
        *,
        name: str | None = None,
    ) -> None:
        pair = wrap if isinstance(wrap, tuple | list) and len(wrap) == 2 else (wrap, wrap)
        if not isinstance(data, bool | np.bool):
            raise ValueError(f"data must be True or False, not {data!r}.")
        self.data, self.wrap = bool(data), tuple(checks.choice("wrap", w, WRAPS) for w in pair)
        self.filter = checks.choice("filter", filter, FILTERS)
        self.texels = texels = reading.load(source, name)
        self.width, self.height = texels.size
        self.has_alpha = texels.has_alpha
        self._layout = texels.layout
        if self._tagged and not data:
            texels.warn_of_unread_colors()

    def __repr__(self) -> str:
        return f"<pyrt.ImageTexture {self.texels.title}, {self.width}×{self.height}>"

    def __call__(self, uv: Coordinates) -> Vec3:
        """The linear colour, or the data. A texture's own point stands for its `uv`."""
        return Vec3(*map(for_texture, self.rgba(uv)[:3]))

    def alpha(self, uv: Coordinates) -> Field:
        """In [0, 1]; 1 for an image with none."""
        return for_texture(self.rgba(uv)[3])

    def worn(self, p: Vec3) -> Vec3 | tuple[Field, ...]:
        return self.rgba(p) if self.has_alpha else self(p)

    @property
    def pixels(self) -> NDArray[np.float32]:
        """A new array of shape (height, width, 4): linear, with straight alpha, top row first."""
        pixels, top = np.empty((self.height, self.width, 4), np.float32), 0
        for band in self._bands():
            pixels[top : top + len(band)] = band
            top += len(band)
        return pixels

    def _bands(self) -> Iterator[NDArray[np.float32]]:
        """The pixels, a few rows at a time."""
        count, step = self.height * self.width, max(_CHUNK // self.width, 1) * self.width
        for first in range(0, count, step):
            texels = self._texel(np.arange(first, min(first + step, count), dtype=np.int32))
            band = np.stack(np.broadcast_arrays(*texels), axis=-1, dtype=np.float32)
            yield band.reshape(-1, self.width, 4)

    def rgba(self, uv: Coordinates) -> tuple[Field, ...]:
        """The colour's three channels, and the alpha."""
        u, v = texture_coordinates(uv)
        smooth = self.filter == "bilinear"
        columns = taps(u, self.width, self.wrap[0], smooth)
        rows = taps(1 - v, self.height, self.wrap[1], smooth)
        starts = [row * self.width for row in rows[0]]
        texels = [self._texel(start + at) for start in starts for at in columns[0]]
        if not smooth:
            return (*texels[0][:3], texels[0][3] + np.zeros_like(texels[0][0]))

        def blend(a: Field, b: Field, c: Field, d: Field) -> Field:
            upper, lower = a + (b - a) * columns[1], c + (d - c) * columns[1]
            return upper + (lower - upper) * rows[1]

        *color, alphas = zip(*texels, strict=True)
        if self.has_alpha and not self.data:
            weights = [np.maximum(alpha, _CLEAR) for alpha in alphas]
            total = blend(*weights)
            weighted = ([x * w for x, w in zip(part, weights, strict=True)] for part in color)
            return (*(blend(*part) / total for part in weighted), blend(*alphas))
        return (*(blend(*part) for part in color), blend(*alphas))

    def _texel(self, index: Field) -> tuple[Field, ...]:
        return self.texels.read(index, not self.data, tagged=self._tagged)


class UntaggedImageTexture(ImageTexture):
    """An image that is sRGB whatever its file says, as glTF asks of a model's textures."""

    _tagged = False


def texture_coordinates(uv: Coordinates) -> tuple[Field, Field]:
    if isinstance(uv, tuple) and uv and isinstance(uv[0], Vec2):
        raise ValueError("p.project gives two things. Write uv, inside = p.project(…).")
    parts = coordinates(uv.uv if isinstance(uv, SurfaceInteraction) else uv)
    if len(parts) != 2:
        raise ValueError(
            "An image is read at two coordinates, as in image(p.uv) or image(p.xz), and so is a "
            "raster. To wrap it around a solid, write pyrt.triplanar(image, p)."
        )
    u, v = (
        x if hasattr(x, "dtype") and not isinstance(x, np.ndarray) else np.asarray(x) for x in parts
    )
    return u, v


def taps(t: Field, count: int, wrap: str, smooth: bool) -> tuple[list[Field], Field]:
    """Along one axis: the texels to read, and the share of the second. Their centres lie at ½."""
    if wrap == "repeat":
        t = t - np.floor(t)
    elif wrap == "mirror":
        t = abs(t - 2 * np.rint(0.5 * t))
    else:
        t = np.clip(t, 0.0, 1.0)
    x = t * count - (0.5 if smooth else 0.0)
    floor = np.floor(x)
    with np.errstate(invalid="ignore"):  # a NaN reads some texel, and stays in the share
        first = floor.astype(np.int32)
    share, last = (x - floor).astype(np.float32), count - 1
    if not smooth:
        return [np.minimum(first, last)], share
    if wrap == "repeat":
        return [select(first < 0, last, first), select(first < last, first + 1, 0)], share
    return [np.maximum(first, 0), np.minimum(first + 1, last)], share
