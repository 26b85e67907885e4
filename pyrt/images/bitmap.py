"""What a picture and a map share: the files that they save as, and their look in a notebook."""

from __future__ import annotations

import io
import math
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..errors import checks
from ..errors.notices import warn
from . import alpha
from .files import Batch, PathLike, check_path, format_of
from .png_writing import write_png

Floats = NDArray[np.float32]

_JPEG = {"format": "JPEG", "quality": 95, "subsampling": 0}
_TIFF = {"format": "TIFF", "compression": "tiff_lzw"}
# The formats that Pillow writes, and how.
_PILLOW: dict[str, dict[str, Any]] = {
    "jpg": _JPEG,
    "jpeg": _JPEG,
    "webp": {"format": "WEBP", "lossless": True, "exact": True, "method": 1},
    "tif": _TIFF,
    "tiff": _TIFF,
    "tga": {"format": "TGA"},
}
FLOAT = ("exr", "npy")
COMMON = ("png", *_PILLOW, *FLOAT)
RAW = ("r16", "raw")  # greys only
EIGHT_BIT = ("jpg", "jpeg", "webp", "tga")  # even for greys
MAX_WEBP_SIDE = 16383
PREVIEW_PIXELS = 2**19  # a default render just fits


def check_fit(format: str, size: tuple[int, int], grey: bool = False) -> None:
    """Refuses what the format cannot hold. Call it before the work."""
    if format == "webp" and max(size) > MAX_WEBP_SIDE:
        raise ValueError(f"A .webp holds at most {MAX_WEBP_SIDE} pixels a side. Write a .png.")
    if format in RAW and not grey:
        raise ValueError(
            f"A .{format} holds one grey a pixel, such as a height. For colours or normals, "
            "write a .png."
        )


class Bitmap:
    """Floats that .exr and .npy hold, and that the other formats hold as whole-number levels."""

    FORMATS: tuple[str, ...] = COMMON

    def _floats(self) -> Floats:
        """Of shape (height, width), or with a last axis of 3 or 4. Alpha is straight."""
        raise NotImplementedError

    def _levels(self, row: Floats) -> NDArray[np.unsignedinteger]:
        """Bytes for a row of colours, and big-endian 16-bit numbers for a row of greys."""
        raise NotImplementedError

    def save(self, path: PathLike) -> None:
        """Writes the format that the name's ending says."""
        path = check_path(path, self.FORMATS)
        with Batch() as batch:
            self._save_in(batch, path)

    def _save_in(self, batch: Batch, path: Path) -> None:
        with batch.open(path) as file:
            self._write(file, format_of(path))

    def encode(self, format: str = "png") -> bytes:
        """The bytes of the file that `save` writes."""
        file = io.BytesIO()
        self._write(file, checks.choice("format", format.lstrip("."), self.FORMATS))
        return file.getvalue()

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self._floats(), dtype, copy=copy)

    def _repr_png_(self) -> bytes:
        """A notebook stores this, so a large picture is shrunk."""
        file, floats = io.BytesIO(), self._floats()
        factor = math.ceil(math.sqrt(math.prod(floats.shape[:2]) / PREVIEW_PIXELS))
        self._png(file, np.stack([*_shrunk(floats, factor)]) if factor > 1 else floats)
        return file.getvalue()

    def _write(self, file: BinaryIO, format: str) -> None:
        floats = self._floats()
        check_fit(format, (floats.shape[1], floats.shape[0]), floats.ndim == 2)
        if format in _PILLOW:
            file.write(self._through_pillow(format, floats))
        else:
            getattr(self, "_raw" if format in RAW else f"_{format}")(file, floats)

    def _png(self, file: BinaryIO, floats: Floats) -> None:
        def levels(rows: slice) -> NDArray[np.unsignedinteger]:
            return self._levels(floats[rows].reshape(-1, *floats.shape[2:]))

        write_png(file, floats.shape, levels)

    def _ppm(self, file: BinaryIO, floats: Floats) -> None:
        height, width, _ = floats.shape
        file.write(f"P3\n{width} {height}\n255\n".encode())
        for row in floats:
            file.write(b"%d %d %d\n" * width % tuple(self._levels(row).ravel().tolist()))

    def _raw(self, file: BinaryIO, floats: Floats) -> None:
        """Little-endian and with no header, as terrain editors read it."""
        for row in floats:
            file.write(self._levels(row).astype("<u2").tobytes())

    def _through_pillow(self, format: str, floats: Floats) -> memoryview:
        """In memory, since Pillow's encoders do not say why a write failed."""
        import PIL.Image

        rows: Iterable[Floats] = floats
        if _PILLOW[format] is _JPEG and floats.shape[2:] == (4,):
            message = "A JPEG has no alpha, so it shows the map over black. PNG keeps the alpha."
            warn(message)
            rows = (alpha.premultiplied(row)[:, :3] for row in floats)
        levels = np.stack([self._levels(row) for row in rows])
        if levels.ndim == 2:
            step, type = (257, "u1") if format in EIGHT_BIT else (1, "<u2")
            levels = np.rint(levels / np.float32(step)).astype(type)
        encoded = io.BytesIO()
        PIL.Image.fromarray(levels).save(encoded, **_PILLOW[format])
        return encoded.getbuffer()

    def _exr(self, file: BinaryIO, floats: Floats) -> None:
        """The format's colours are linear and premultiplied."""
        import OpenEXR

        if floats.shape[2:] == (4,):
            straight, floats = floats, np.empty(floats.shape, np.float32)
            for row, given in zip(floats, straight, strict=True):
                row[:] = alpha.premultiplied(given)
        name = "Y" if floats.ndim == 2 else "RGBA"[: floats.shape[2]]
        header = {"compression": OpenEXR.ZIP_COMPRESSION, "type": OpenEXR.scanlineimage}
        OpenEXR.File(header, {name: np.ascontiguousarray(floats, np.float32)}).write(file)

    def _npy(self, file: BinaryIO, floats: Floats) -> None:
        """Not np.save, which does not say why a write failed."""
        floats = np.ascontiguousarray(floats)
        np.lib.format.write_array_header_1_0(file, np.lib.format.header_data_from_array_1_0(floats))
        file.write(floats.data)


def _shrunk(floats: Floats, factor: int) -> Iterator[Floats]:
    """The rows of the means of squares `factor` pixels a side."""
    translucent = floats.shape[2:] == (4,)
    starts = np.arange(0, floats.shape[1], factor)
    widths = np.diff(starts, append=floats.shape[1])
    for top in range(0, len(floats), factor):
        band = floats[top : top + factor]
        columns = (alpha.premultiplied(band) if translucent else band).mean(axis=0)
        row = (np.add.reduceat(columns, starts).T / widths).T.astype(np.float32)
        yield alpha.straight(row) if translucent else row
