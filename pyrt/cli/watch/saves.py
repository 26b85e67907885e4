"""Notices when files are saved.

A file's stamp says whether it has changed, so outputs that lie beside it start nothing. Events
only say when to look. They are those of its folder, since many editors save by renaming.
"""

from __future__ import annotations

import os
import time
from collections.abc import Generator, Iterable
from pathlib import Path

from ...images.files import Stamp, stamp

Stamps = dict[str, Stamp]

TICK = 0.03  # seconds: the longest wait for an event
UNPROMPTED = 0.5  # between looks that no event asks for. A network drive sends none.
STILL = 0.01  # for which a save's files must stay as they are
GONE = 0.3  # for which an editor may leave a file missing, or empty


def changed(stamps: Stamps) -> bool:
    return any(stamp(path) != then for path, then in stamps.items())


def _folders(paths: Iterable[str]) -> set[Path]:
    """The nearest that exists above each file, and above what it links to."""
    places = (Path(place) for path in paths for place in (path, os.path.realpath(path)))
    return {next(filter(os.path.isdir, place.parents), place) for place in places}


def _events(folders: set[Path]) -> Generator[bool]:
    """Whether anything has happened in them, at least once a tick."""
    import watchfiles  # the runner has no use for it

    tick = round(1000 * TICK)
    try:
        for events in watchfiles.watch(
            *folders,
            watch_filter=None,
            debounce=tick,
            step=5,
            rust_timeout=tick,
            yield_on_timeout=True,
            recursive=False,
        ):
            yield bool(events)
    except (OSError, RuntimeError):  # a folder has gone, or the system allows no more watches
        while True:
            time.sleep(TICK)
            yield False


class Saves:
    def __init__(self) -> None:
        self._paths: set[str] = set()
        self._folders: set[Path] = set()
        self._events: Generator[bool] | None = None
        self._looked = 0.0

    def heard(self, paths: Iterable[str]) -> bool:
        """Waits for a tick at most, and says whether it is time to look at these files."""
        new = set(paths) - self._paths
        self._paths |= new
        if folders := _folders(new) - self._folders:
            self.close()
            self._folders = set(filter(os.path.isdir, self._folders | folders))
            self._events = _events(self._folders)
        if not self._events:
            time.sleep(TICK)
            return False
        due = next(self._events) or bool(new) or time.monotonic() > self._looked + UNPROMPTED
        if due:
            self._looked = time.monotonic()
        return due

    def settle(self, before: Stamps) -> None:
        """Waits for the end of a save, which may take several steps."""
        deadline = time.monotonic() + GONE
        while time.monotonic() < deadline:
            now = {path: stamp(path) for path in before}
            time.sleep(STILL)
            lost = any(_has_bytes(before[path]) and not _has_bytes(now[path]) for path in now)
            if not lost and not changed(now):
                return

    def close(self) -> None:
        if self._events:
            self._events.close()


def _has_bytes(stamp: Stamp) -> bool:
    return bool(stamp and stamp[0])
