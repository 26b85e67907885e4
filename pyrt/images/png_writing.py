"""Writes a PNG a band of rows at a time.

It uses pypng's chunks, since Pillow is not in a tab and would need all the levels at once. pypng's
own way with rows is several times slower.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from typing import BinaryIO

import numpy as np
import png
from numpy.typing import NDArray

if sys.platform == "emscripten":
    import zlib
else:
    from isal import isal_zlib as zlib  # four times as fast, for the same size

_BAND = 2**16  # pixels at a time, so that the temporaries stay in cache
_NONE, _UP = 0, 2  # PNG's filters
_EFFORT = 2  # the compressor's level


def write_png(
    file: BinaryIO, shape: tuple[int, ...], levels: Callable[[slice], NDArray[np.unsignedinteger]]
) -> None:
    """`levels` gives some rows' pixels in turn: 3 or 4 bytes, or one big-endian 16-bit grey."""
    height, width, *channels = shape
    kind = {"greyscale": not channels, "alpha": channels == [4]}
    png.Writer(width, height, bitdepth=8 if channels else 16, **kind).write_preamble(file)
    band, depth = _BAND // width + 1, math.prod(channels or [2])

    def lines(top: int, count: int, filter: int) -> bytes:
        """Each begins with its filter's number."""
        pixels = (
            levels(slice(max(top - 1, 0), top + count)).view(np.uint8).reshape(-1, width, depth)
        )
        rows = np.zeros((len(pixels) + (top == 0), 1 + width * depth), np.uint8)
        for k in range(depth):  # NumPy is slow along so short an axis
            rows[top == 0 :, 1 + k :: depth] = pixels[..., k]
        rows = rows[1:] - rows[:-1] if filter == _UP else rows[1:]
        rows[:, 0] = filter
        return rows.tobytes()

    def size(filter: int) -> int:
        count = min(band, height // 32) + 2
        tried = lines(height // 4, count, filter) + lines(height * 5 // 8, count, filter)
        return len(zlib.compress(tried, _EFFORT))

    filter, packer = min(_UP, _NONE, key=size), zlib.compressobj(_EFFORT)
    for top in range(0, height, band):
        if packed := packer.compress(lines(top, band, filter)):
            png.write_chunk(file, b"IDAT", packed)
    png.write_chunk(file, b"IDAT", packer.flush())
    png.write_chunk(file, b"IEND")
