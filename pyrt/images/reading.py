"""From a path, bytes or an array to Texels. The same image gives the same object.

So a texture may name its image at each call, and a file that runs again uploads nothing.
"""

from __future__ import annotations

import hashlib
import os
import threading
from collections.abc import Callable, Hashable
from typing import TYPE_CHECKING, BinaryIO, TypeAlias, TypeGuard
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import ArrayLike

from .decoded import Decoded, Levels, check_dimensions
from .files import find_input, stamp
from .texels import Texels

if TYPE_CHECKING:
    from PIL.Image import Image

ImageSource: TypeAlias = str | os.PathLike[str] | bytes | BinaryIO | ArrayLike  # or a Pillow image

MAX_FILE = 2**30
KEPT_BYTES = 2**28  # of images that nothing uses now; the newest is kept whatever its size


def _by_libraries(name: str, file: bytes) -> Decoded:
    from . import decoding  # its libraries do not exist in a tab

    return decoding.decode(name, file)


decode: Callable[[str, bytes], Decoded] = _by_libraries  # a browser puts its own here
_alive: WeakValueDictionary[Hashable, Texels] = WeakValueDictionary()
_recent: list[Texels] = []
_lock = threading.RLock()


def load(source: object, name: str | None = None) -> Texels:
    """`name` stands for bytes or an array in messages."""
    if isinstance(source, str | os.PathLike):
        return _from_path(source)
    if hasattr(source, "read"):
        source = source.read()
    title, profile = name or "The image", None
    if isinstance(source, bytes | bytearray | memoryview):
        file = bytes(source)
        return _once(hashlib.sha256(file).digest(), title, lambda: decode(title, file))
    if _is_pillows(source):
        from .decoding import from_pillow

        decoded, profile = from_pillow(title, source), source.info.get("icc_profile")
    else:
        decoded = Decoded(_levels(source))
    levels = _levels(decoded.levels)
    key = levels.shape, levels.dtype.str, hashlib.sha256(levels.data).digest(), profile
    return _once(key, title, lambda: decoded._replace(levels=levels))


def _is_pillows(source: object) -> TypeGuard[Image]:
    return hasattr(source, "getexif")


def _from_path(given: str | os.PathLike[str]) -> Texels:
    path = find_input(given)
    if path.stat().st_size > MAX_FILE:
        raise ValueError(f"{path.name} is over {MAX_FILE >> 20:,} MB. Scale it down.")
    key = path, stamp(path)
    try:
        texels = _once(key, path.name, lambda: decode(path.name, path.read_bytes()))
    except OSError as error:
        raise ValueError(f"Cannot read {path}: {error.strerror}.") from None
    texels.path = os.path.abspath(path)
    with _lock:  # what the file held earlier will not be asked for again
        _recent[:] = [kept for kept in _recent if kept is texels or kept.path != texels.path]
    return texels


def _levels(source: object) -> Levels:
    array = np.asarray(source)
    if array.ndim not in (2, 3) or (array.ndim == 3 and not 1 <= array.shape[2] <= 4):
        given = f"shape {array.shape}" if array.ndim else repr(source)[:60]
        raise ValueError(
            "An image is a path, a file's bytes, or an array of shape (height, width) or "
            f"(height, width, 1 to 4), not {given}."
        )
    check_dimensions("The image", array.shape[1], array.shape[0])
    kind, size = array.dtype.kind, array.dtype.itemsize
    if kind not in "fb" and (kind != "u" or size > 2):
        raise ValueError(
            f"An image's array holds floats, uint8 or uint16, not {array.dtype}. Write "
            ".astype(np.uint8) for levels from 0 to 255, or .astype(float) for 0 to 1."
        )
    return np.ascontiguousarray(np.atleast_3d(array), f"<u{size}" if kind == "u" else np.float32)


def _once(key: Hashable, title: str, read: Callable[[], Decoded]) -> Texels:
    with _lock:
        texels = _alive.get(key)
        if texels is None:
            texels = _alive[key] = Texels(title, read())
            _recent.append(texels)
            while len(_recent) > 1 and sum(kept.records.nbytes for kept in _recent) > KEPT_BYTES:
                del _recent[0]
        return texels
