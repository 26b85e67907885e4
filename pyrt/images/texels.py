"""An image as a kernel reads it: in a Buffer, with as many bits as its file had."""

from __future__ import annotations

import hashlib
from contextlib import AbstractContextManager
from contextvars import ContextVar
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from ..errors.notices import warn
from ..ir import graph
from ..ir.buffer import Buffer
from ..ir.graph import Table
from ..ir.ops import I32, Array
from ..maths.vec import Field
from ..tracing.control import lookup, select
from ..tracing.recording import holding
from ..tracing.tracer import Tracer, is_traced, lift
from .color_spaces import SRGB
from .decoded import Decoded, Levels, check_dimensions

BRIGHTEST = 65504.0  # stands in for infinity, which in a file is a half float that overflowed
_LARGEST = 3e38  # of a float32


class Texels(Buffer):
    """A record holds one texel: four bytes, four shorts, or one, three or four floats."""

    path: str | None = None  # of the file that it was read from

    def __init__(self, title: str, decoded: Decoded) -> None:
        levels, self.premultiplied, self.space, whole = decoded
        self.title, self.size = title, (levels.shape[1], levels.shape[0])
        check_dimensions(title, *self.size)
        self.bits = 32 if levels.dtype.kind == "f" else 8 * levels.dtype.itemsize
        self.linear = self.bits == 32 and not whole
        opaque = 1.0 if self.bits == 32 else 2**self.bits - 1
        self.has_alpha = levels.shape[2] in (2, 4) and bool(levels[..., -1].min() != opaque)
        color = levels[..., : 3 if levels.shape[2] > 2 else 1]
        if self.bits == 32 and not self.has_alpha:
            packed = color
        elif levels.shape[2] == 4:
            packed = levels
        else:
            packed = np.empty((*levels.shape[:2], 4), levels.dtype)
            packed[..., :3], packed[..., 3] = color, levels[..., -1] if self.has_alpha else opaque
        rows = np.ascontiguousarray(packed).reshape(-1, packed.shape[2])
        super().__init__("image", _finite(title, rows) if self.bits == 32 else rows.view("<u4"))
        # All that shapes the code of `read`. Its reader holds it as a leaf, for a kernel's key.
        form = self.bits, self.linear, self.has_alpha, self.premultiplied, self.space.matrix
        curves = b"".join(curve.rows.tobytes() for curve in self.space.curves)
        self.layout = hashlib.sha256(repr(form).encode() + curves).hexdigest()

    def warn_of_unread_colors(self) -> None:
        if self.space.unread:
            warn(
                f"{self.title} has {self.space.unread}, which pyrt cannot apply, so it is read as "
                "sRGB. Convert it to sRGB."
            )

    def read(
        self, index: Field, color: bool, *, tagged: bool = True, straight: bool = True
    ) -> tuple[Field, ...]:
        """A texel's four channels. A `color` is made linear, and is otherwise the plain numbers.

        It is in the file's own colour space if `tagged`, and is divided by an alpha that it was
        multiplied by if `straight`.
        """
        space = self.space if tagged else SRGB
        divided = color and straight and self.premultiplied and self.has_alpha
        encoded = color and not self.linear
        rgb: list[Field]
        alpha: Field
        if _exporting.get() and is_traced(index):
            by_gpu = encoded and self.bits < 32 and not space.curves and not divided
            row = graph.row(_sampler(self, by_gpu), lift(index, I32))
            rgb, alpha = [Tracer(node) for node in row[:3]], Tracer(row[3])
            encoded = encoded and not by_gpu
        elif self.bits == 32:
            parts = lookup(self, index)
            rgb, alpha = list(parts * 3)[:3], parts[-1]
        else:
            levels = self._unpacked(lookup(self, index))
            *rgb, alpha = (level.astype(np.float32) / (2**self.bits - 1) for level in levels)
            if encoded and self.bits == 8 and not divided:
                rgb, encoded = space.light_of_bytes(levels[:3]), False
        if divided:  # before the curve, since whole numbers are multiplied as they are stored
            rgb = [part / select(alpha > 0, alpha, 1.0) for part in rgb]
        if encoded:
            rgb = space.light(rgb)
        if color:
            rgb = space.in_rec709(rgb, _LARGEST if self.linear else 1.0)
        return (*rgb, alpha if self.has_alpha else 1.0)

    def _unpacked(self, words: tuple[Field, ...]) -> list[Field]:
        top, shifts = 2**self.bits - 1, range(0, 32, self.bits)
        return [((word >> shift) & top).view(np.int32) for word in words for shift in shifts]


def _finite(title: str, floats: Levels) -> NDArray[np.float32]:
    with np.errstate(over="ignore"):
        single = floats.astype(np.float32, copy=False)
    if np.isfinite(single).all():
        return single
    warn(f"{title} holds NaN or infinity. They are read as 0 and ±{BRIGHTEST:,.0f}.")
    return np.asarray(np.nan_to_num(single, posinf=BRIGHTEST, neginf=-BRIGHTEST))


class ImageSampler(Table):
    """Stands for an image in an exported shader. Its rows are the texels, as the GPU gives them."""

    def __init__(self, texels: Texels, srgb: bool) -> None:
        super().__init__("texel", np.zeros((1, 4), np.float32), live=True)
        self.texels, self.srgb = texels, srgb

    def columns(self, index: Array) -> list[Array]:
        *rgb, alpha = self.texels.read(index, color=False)
        return [
            np.asarray(x, np.float32) for x in (*(SRGB.light(rgb) if self.srgb else rgb), alpha)
        ]


_exporting = ContextVar("exporting", default=False)
_samplers: WeakValueDictionary[tuple[str, bool], ImageSampler] = WeakValueDictionary()


def _sampler(texels: Texels, srgb: bool) -> ImageSampler:
    return _samplers.setdefault((texels.key, srgb), ImageSampler(texels, srgb))


def through_samplers(wanted: bool = True) -> AbstractContextManager[None]:
    """Within it, a trace reads each image through an ImageSampler."""
    return holding(_exporting, wanted)
