"""No command writes over a file that it has read. A name of the user's is refused; ours give way.

A texture may read a file in any way and at any time, so Python's audit hook sees each one that is
opened. `images.files` then refuses to write those.
"""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import count
from pathlib import Path
from typing import TypeVar

from ..errors.notices import warn
from ..images import inputs
from ..images.inputs import ReadFiles, WasRead

Result = TypeVar("Result")
_watchers: list[ReadFiles] = []  # not a context variable, since worker threads read too


def _hear(event: str, details: tuple[object, ...]) -> None:
    if event != "open" or not _watchers or inputs.own_reading.get():
        return
    path, _, flags = details
    reads = isinstance(flags, int) and not flags & (os.O_WRONLY | os.O_TRUNC)
    if reads and isinstance(path, str | bytes | os.PathLike):
        for watcher in _watchers:
            watcher.add(os.fsdecode(path))


@cache
def _listen() -> None:
    sys.addaudithook(_hear)  # once, since a hook cannot be removed


@contextmanager
def watching() -> Iterator[None]:
    _listen()
    watcher = ReadFiles()
    token = inputs.current.set(watcher)
    _watchers.append(watcher)
    try:
        yield
    finally:
        _watchers.remove(watcher)
        inputs.current.reset(token)


def reserve(paths: Iterable[Path]) -> None:
    """Refuses these outputs if one was read, and again at each `review`."""
    if watcher := inputs.current.get():
        watcher.reserve(paths)


def review() -> None:
    """Stops the work as soon as it has read a file that it would replace."""
    if watcher := inputs.current.get():
        watcher.review()


def read_so_far() -> list[Path]:
    watcher = inputs.current.get()
    return watcher.paths if watcher else []


def stems(name: str) -> Iterator[str]:
    """NAME, NAME_baked, NAME_baked2 and on."""
    yield name
    for number in count(1):
        yield f"{name}_baked{number if number > 1 else ''}"


def stepping_aside(name: str, attempt: Callable[[str], Result]) -> Result:
    """What `attempt` gives for the first of the name's `stems` that harms no input.

    Other old files do not count, so a command that runs again takes the same name again.
    """
    refused: list[Path] = []
    for stem in stems(name):
        try:
            result = attempt(stem)
        except WasRead as clash:
            if clash.path in refused:  # the name is the user's, and does not follow the stem
                raise
            refused.append(clash.path)
        else:
            break
    if refused:
        warn(f"This command reads {refused[0]}, so it writes under the name {stem} instead.")
    return result
