"""A raster in an exported shader: a plain 8-bit PNG, which any engine and browser loads.

Each number is spread over a texel's red, green and blue, as 24 bits from the channel's least value
to its greatest. The channels lie in a grid, two to a row.
"""

from __future__ import annotations

import io
from collections.abc import Sequence
from weakref import WeakValueDictionary

import numpy as np
import png
from numpy.typing import NDArray

from ...images.decoded import Decoded
from ...images.texels import Texels, through_samplers
from ...ir.buffer import ComputedBuffer, ComputedExtent
from ...ir.graph import Node, tables_read
from ...ir.inlining import inline
from ...ir.interpreter import evaluate
from ...ir.ops import I32, U32
from ...maths.vec import Field
from ...tracing.tracer import Tracer, lift

_TOP = 2**24 - 1
_WIDEST = 16384


def png_of(levels: NDArray[np.unsignedinteger]) -> bytes:
    """Of RGB or RGBA levels with 8 or 16 bits, exactly as they are."""
    height, width, channels = levels.shape
    depth, stored = 8 * levels.itemsize, levels.dtype.newbyteorder(">")
    writer = png.Writer(width, height, greyscale=False, alpha=channels == 4, bitdepth=depth)
    writer.write_packed(file := io.BytesIO(), (row.astype(stored).tobytes() for row in levels))
    return file.getvalue()


class PackedImage(Texels):
    """Numbers, as the bytes of an RGB image that an export writes. `title` is its kind."""

    def __init__(self, title: str, levels: NDArray[np.uint8]) -> None:
        self._levels = levels
        super().__init__(title, Decoded(levels))

    def png(self) -> bytes:
        return png_of(self._levels)


class RasterImage(PackedImage):
    def __init__(self, texels: NDArray[np.float32]) -> None:
        self._shape = texels.shape
        (height, width, count), planes = texels.shape, np.moveaxis(texels, -1, 0)
        if (side := max(-(-count // 2) * height, min(count, 2) * width)) > _WIDEST:
            raise ValueError(
                f"A raster's image would be {side:,} texels across, and a GPU reads at most "
                f"{_WIDEST:,}. Give the raster a smaller size."
            )
        self._ranges = [(float(plane.min()), float(plane.max())) for plane in planes]
        levels = np.zeros((-(-count // 2) * height, min(count, 2) * width, 3), np.uint8)
        for k, (plane, (low, high)) in enumerate(zip(planes, self._ranges, strict=True)):
            whole = np.rint((plane.astype(float) - low) * (_TOP / (high - low or 1))).astype(">u4")
            part = levels[k // 2 * height :, k % 2 * width :][:height, :width]
            part[...] = whole[..., None].view(np.uint8)[..., 1:]
        super().__init__("raster", levels)

    def record(self, index: Field) -> list[Field]:
        """What the raster's own buffer holds there."""
        height, width, count = self._shape
        first = index + index // width * width if count > 1 else index
        found = []
        for k, (low, high) in enumerate(self._ranges):
            at = first + k // 2 * height * self.size[0] + k % 2 * width
            red, green, blue = (np.rint(255 * x) for x in self.read(at, color=False)[:3])
            found.append(low + (red * 65536 + green * 256 + blue) * ((high - low) / _TOP))
        return found


_images: WeakValueDictionary[str, RasterImage] = WeakValueDictionary()


def sampled(roots: Sequence[Node]) -> tuple[Node, ...]:
    """The roots, with each raster read from its image. Its parameters must be constants."""
    if not any(isinstance(table, ComputedBuffer) for table in tables_read(roots)):
        return tuple(roots)

    def rewrite(node: Node, args: Sequence[Node]) -> list[Node] | None:
        table = node.attr if node.op == "row" else None
        if isinstance(table, ComputedExtent):
            return [lift(x, I32) for x in table.given(evaluate(args[1:], {})).rows[0]]
        if not isinstance(table, ComputedBuffer):
            return None
        key = table.recipe.key(values := evaluate(args[1:], {}))
        image = _images.get(key) or _images.setdefault(
            key, RasterImage(table.recipe.texels(values))
        )
        with through_samplers():
            words = [lift(x.view(np.uint32), U32) for x in image.record(Tracer(args[0]))]
        return words + words[: table.width - len(words)]

    return tuple(inline(roots, {}, rewrite))
