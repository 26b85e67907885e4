"""The files that a command has read, which it must not write over. A library call has none."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, suppress
from contextvars import ContextVar
from pathlib import Path

from ..tracing.recording import holding

EVENT = "pyrt.input"  # for audit hooks, which hear of an `open` but not of a cache's answer


class WasRead(ValueError):
    """A file that would be written is one that was read."""

    def __init__(self, path: Path, read: str) -> None:
        alias = "" if os.path.abspath(path) == read else f", as {read}"
        super().__init__(
            f"Cannot write {path}: this command reads that file{alias}. Choose another name."
        )
        self.path = path


class ReadFiles:
    """Files are known by their place on the disk, so a link or another spelling hides none."""

    def __init__(self) -> None:
        self._read: dict[tuple[int, int], str] = {}
        self._reserved: dict[tuple[int, int], Path] = {}

    @property
    def paths(self) -> list[Path]:
        return list(map(Path, self._read.values()))

    def add(self, path: str | os.PathLike[str]) -> None:
        if identity := _identity(path):
            self._read[identity] = os.path.abspath(path)

    def check(self, path: Path) -> None:
        identity = _identity(path)
        # A file that was read may be gone, and its number given to another.
        if identity in self._read and _identity(self._read[identity]) == identity:
            raise WasRead(path, self._read[identity])

    def reserve(self, paths: Iterable[Path]) -> None:
        """Checks what is about to be written, now and at each `review`."""
        self._reserved = {identity: path for path in paths if (identity := _identity(path))}
        self.review()

    def review(self) -> None:
        for identity in self._reserved.keys() & self._read.keys():
            self.check(self._reserved[identity])


current: ContextVar[ReadFiles | None] = ContextVar("inputs", default=None)
own_reading: ContextVar[bool] = ContextVar("own_reading", default=False)  # of pyrt's old output


def add(path: Path) -> None:
    """Notes a file that the command depends on, even by its absence."""
    sys.audit(EVENT, path)
    if inputs := current.get():
        inputs.add(path)


def check(path: Path) -> None:
    """Raises WasRead if the running command has read the file."""
    if inputs := current.get():
        inputs.check(path)


def _identity(path: str | os.PathLike[str]) -> tuple[int, int] | None:
    with suppress(OSError, ValueError):
        status = os.stat(path)
        return status.st_dev, status.st_ino
    return None


def unwatched() -> AbstractContextManager[None]:
    """Within it, a look at an old output does not make that an input of the command."""
    return holding(own_reading, True)
