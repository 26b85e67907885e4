"""Results that are kept on disk from one process to the next.

A file is named after all that its contents depend on, so machines and versions can share a folder.
It begins with a digest of its name and the rest, so a damaged one is never used. A cache that
cannot be read or written is no error. A browser's tab has none.
"""

from __future__ import annotations

import hashlib
import io
import os
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from time import perf_counter
from typing import NamedTuple, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from .errors.location import PACKAGE
from .images import inputs
from .images.files import IN_BROWSER

Arrays = TypeVar("Arrays", bound=Sequence[NDArray[np.generic]])

WORTH_KEEPING = 0.01  # seconds. What is made sooner is hardly read faster.
_DIGEST = 32  # bytes


def root() -> Path:
    if named := os.environ.get("PYRT_CACHE_DIR"):
        return Path(named)
    from platformdirs import user_cache_path  # which a tab lacks

    return user_cache_path("pyrt")


@cache
def code_version() -> bytes:
    """A digest of pyrt's source, and NumPy's version."""
    sources = sorted(
        os.path.join(folder, name)
        for folder, _, names in os.walk(PACKAGE)
        for name in names
        if name.endswith(".py")
    )
    # With no source to tell versions apart, as in a .zip, no other process's results are used.
    digest = hashlib.sha256(np.__version__.encode() if sources else os.urandom(_DIGEST))
    with inputs.unwatched():
        for source in sources:
            with open(source, "rb", buffering=0) as file:
                digest.update(file.read())
    return digest.digest()


def _name(key: Sequence[object]) -> str:
    digest = hashlib.sha256()
    for part in key:
        if isinstance(part, np.ndarray):
            digest.update(repr((part.shape, part.dtype.str)).encode())
            digest.update(np.ascontiguousarray(part).data)
        else:
            digest.update(repr([part]).encode())
    return digest.hexdigest()


def _seal(path: Path, content: bytes) -> bytes:
    digest = hashlib.sha256(path.name.encode())
    digest.update(content)
    return digest.digest()


class DiskCache(NamedTuple):
    """One folder, which keeps the files that were used last. A key holds arrays and plain data."""

    name: str
    most_files: int
    most_bytes: int

    @property
    def folder(self) -> Path:
        return root() / self.name

    def data(self, key: Sequence[object], make: Callable[[], bytes]) -> bytes:
        """What `make` gave for this key, or else gives now."""
        if IN_BROWSER:
            return make()
        path = self.folder / _name(key)
        if (content := self._read(path)) is None:
            self._write(path, content := make())
        return content

    def arrays(self, key: Sequence[object], make: Callable[[], Arrays]) -> Arrays:
        """The same for a tuple of arrays that pyrt's own code makes. None is ever unpickled."""
        if IN_BROWSER:
            return make()
        path = self.folder / _name([code_version(), *key])
        if (content := self._read(path)) is not None:
            file, found = io.BytesIO(content), []
            while file.tell() < len(content):
                found.append(np.lib.format.read_array(file, allow_pickle=False))
            return cast(Arrays, tuple(found))
        began, made = perf_counter(), make()
        if perf_counter() - began >= WORTH_KEEPING:
            file = io.BytesIO()
            for array in made:
                np.lib.format.write_array(file, array, allow_pickle=False)
            self._write(path, file.getvalue())
        return made

    def _read(self, path: Path) -> bytes | None:
        try:
            with inputs.unwatched(), path.open("rb") as file:
                seal, content = file.read(_DIGEST), file.read()
        except OSError:
            return None
        with suppress(OSError):
            os.utime(path)
        return content if seal == _seal(path, content) else None

    def _write(self, path: Path, content: bytes) -> None:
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
        for path in self.folder.glob("[0-9a-f]" * 2 * _DIGEST + "*"):
            with suppress(OSError):  # another process is trimming as well
                status = path.stat()
                files.append((status.st_mtime_ns, status.st_size, path))
        for count, (_, size, path) in enumerate(sorted(files, reverse=True), 1):
            total += size
            if count > self.most_files or total > self.most_bytes:
                path.unlink(missing_ok=True)
