"""What every format's reader gives, and the faults that they share."""

from __future__ import annotations

import re
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .color_spaces import SRGB, ColorSpace

MAX_SIDE = 32768
MAX_PIXELS = 2**27  # 16,384 × 8,192
_UNREAD = {rb"\xabKTX 20": "KTX2", rb"\xabKTX 11": "KTX", rb"DDS ": "DDS", rb"....ftypavi": "AVIF"}

Levels = NDArray[np.uint8 | np.uint16 | np.float32]


class Decoded(NamedTuple):
    """A file's plain numbers, and what it takes to make light of them."""

    levels: Levels  # of shape (height, width, 1 to 4), top row first
    premultiplied: bool = False
    space: ColorSpace = SRGB
    whole: bool = False  # floats that stand for whole numbers, and so are not linear


def check_dimensions(name: str, width: int, height: int) -> None:
    """Call it before decoding."""
    if max(width, height) > MAX_SIDE or width * height > MAX_PIXELS:
        raise ValueError(
            f"{name} is {width}×{height}. An image has at most {MAX_PIXELS:,} pixels, and "
            f"{MAX_SIDE:,} a side. Scale it down."
        )
    if min(width, height) < 1:
        raise ValueError(f"{name} has no pixels.")


def unread_format(file: bytes) -> str | None:
    """Its name, if it is one that models use and pyrt has no reader for."""
    return next((name for mark, name in _UNREAD.items() if re.match(mark, file, re.S)), None)


def damaged(name: str, cause: object) -> ValueError:
    return ValueError(f"{name} is damaged or cut short ({cause}). Save or download it again.")
