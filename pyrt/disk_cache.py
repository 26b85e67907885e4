"""Results that are kept on disk from one process to the next.

A file is named after all that its contents depend on, so machines and versions can share a folder.
It begins with a digest of its name and the rest, so a damaged one is never used. A cache that
cannot be read or written is no error. A browser's tab has none.
"""

from __future__ import annotations

import hashlib
import io
import json
import os
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from time import perf_counter
from typing import NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from .errors.location import PACKAGE
from .images import inputs
from .images.files import IN_BROWSER, stamp

T = TypeVar("T")
Arrays = TypeVar("Arrays", bound=tuple[NDArray[np.generic] | None, ...])

WORTH_KEEPING = 0.01  # seconds. What is made sooner is hardly read faster.
_DIGEST = 32  # bytes
_OURS = re.compile(r"[0-9a-f]{64}(\.[0-9a-f]{16}|\.o)?")  # with half-written and older files


def root() -> Path:
    if named := os.environ.get("PYRT_CACHE_DIR"):
        return Path(named)
    from platformdirs import user_cache_path  # which a tab lacks

    return user_cache_path("pyrt")


@cache
def code_version() -> bytes:
    """A digest of pyrt's source, NumPy's version, and which trimesh is there to parse models."""
    sources = sorted(
        os.path.join(folder, name)
        for folder, _, names in os.walk(PACKAGE)
        for name in names
        if name.endswith(".py")
    )
    # With no source to tell versions apart, as in a .zip, no other process's results are used.
    digest = hashlib.sha256(np.__version__.encode() if sources else os.urandom(_DIGEST))
    reader = find_spec("trimesh")  # which is quicker than asking for its version
    digest.update(repr(reader and stamp(reader.origin or "")).encode())
    with inputs.unwatched():
        for source in sources:
            with open(source, "rb", buffering=0) as file:
                digest.update(file.read())
    return digest.digest()


def _pieces(key: object) -> Iterator[bytes | memoryview]:
    if isinstance(key, np.ndarray):
        yield repr((key.shape, key.dtype.str)).encode()
        yield np.ascontiguousarray(key).data
    elif isinstance(key, str):
        yield from _pieces(key.encode("utf-8", "surrogatepass"))
    elif isinstance(key, bytes):
        yield from (b"%d:" % len(key), key)
    elif isinstance(key, tuple | list | Iterator):
        yield b"("
        for part in key:
            yield from _pieces(part)
        yield b")"
    else:
        yield repr([key]).encode()


def _packed(arrays: Sequence[NDArray[np.generic] | None]) -> bytes:
    file = io.BytesIO()
    for array in arrays:
        file.write(bytes([array is not None]))
        if array is not None:
            np.lib.format.write_array(file, array, allow_pickle=False)
    return file.getvalue()


def _unpacked(content: bytes) -> tuple[NDArray[np.generic] | None, ...]:
    file = io.BytesIO(content)
    marks = iter(lambda: file.read(1), b"")
    return tuple(
        np.lib.format.read_array(file, allow_pickle=False) if any(x) else None for x in marks
    )


def _seal(path: Path, content: bytes) -> bytes:
    digest = hashlib.sha256(path.name.encode())
    digest.update(content)
    return digest.digest()


class DiskCache(NamedTuple):
    """One folder, which keeps the files that were used last.

    A key holds arrays and plain data, in tuples, lists and iterators.
    """

    name: str
    most_files: int
    most_bytes: int

    @property
    def folder(self) -> Path:
        return root() / self.name

    def arrays(self, key: object, make: Callable[[], Arrays]) -> Arrays:
        """What `make` gave for this key under this version of pyrt, or else gives now.

        That is a plain tuple of arrays and Nones. Nothing is ever unpickled.
        """
        return self._kept(key, make, _packed, lambda content: cast(Arrays, _unpacked(content)))

    def plain(self, key: object, make: Callable[[], T]) -> T:
        """The same for data that JSON holds."""
        return self._kept(key, make, lambda made: json.dumps(made).encode(), json.loads)

    def _kept(
        self,
        key: object,
        make: Callable[[], T],
        encode: Callable[[T], bytes],
        decode: Callable[[bytes], T],
    ) -> T:
        if IN_BROWSER:
            return make()
        path = self.path((code_version(), key))
        if (content := self.read(path)) is not None:
            return decode(content)
        began, made = perf_counter(), make()
        if perf_counter() - began >= WORTH_KEEPING:
            self.write(path, encode(made))
        return made

    def path(self, key: object) -> Path:
        digest = hashlib.sha256()
        for piece in _pieces(key):
            digest.update(piece)
        return self.folder / digest.hexdigest()

    def read(self, path: Path) -> bytes | None:
        try:
            with inputs.unwatched(), path.open("rb") as file:
                seal, content = file.read(_DIGEST), file.read()
        except OSError:
            return None
        with suppress(OSError):
            os.utime(path)
        return content if seal == _seal(path, content) else None

    def write(self, path: Path, content: bytes) -> None:
        """Whole or not at all, whoever else is writing."""
        if len(content) > self.most_bytes // 2:
            return
        spare = path.with_suffix(f".{os.urandom(8).hex()}")
        with suppress(OSError):
            path.parent.mkdir(0o700, parents=True, exist_ok=True)
            try:
                with spare.open("xb") as file:
                    file.writelines((_seal(path, content), content))
                spare.replace(path)
            finally:
                spare.unlink(missing_ok=True)
            self._trim()

    def _trim(self) -> None:
        """The folder may be the user's own too, so only files with such names as ours count."""
        files, total = [], 0
        with os.scandir(self.folder) as entries:
            for entry in (entry for entry in entries if _OURS.fullmatch(entry.name)):
                with suppress(OSError):  # another process is trimming as well
                    status = entry.stat()
                    files.append((status.st_mtime_ns, status.st_size, entry.path))
        for count, (_, size, path) in enumerate(sorted(files, reverse=True), 1):
            total += size
            if count > self.most_files or total > self.most_bytes:
                Path(path).unlink(missing_ok=True)
