"""Reports the files that a run reads, looks for and writes, as Python's audit hook sees them."""

from __future__ import annotations

import inspect
import os
import site
import sysconfig
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib.util import source_from_cache
from traceback import walk_stack

from ...errors.location import PACKAGE
from ...images import files, inputs
from ...images.files import stamp
from .messages import Reading, Report, Writing


def _is_importing() -> bool:
    """Python keeps such a module, with whatever it has read, unlike a texture's neighbours."""
    frames = walk_stack(inspect.currentframe())
    return any(frame.f_code.co_filename.startswith("<frozen importlib") for frame, _ in frames)


class Accesses:
    """It leaves out the files of Python and its packages, unless the command's `words` name one."""

    def __init__(self, report: Callable[[Report], None], words: Sequence[str]) -> None:
        self._report, self._named = report, set(map(os.path.abspath, words))
        installed = map(sysconfig.get_path, ("stdlib", "platstdlib"))
        folders = *installed, *site.getsitepackages(), site.getusersitepackages(), PACKAGE
        self._ignored = tuple(
            os.path.join(os.path.abspath(folder), "") for folder in (*folders, "/proc", "/sys")
        )
        self._told: set[tuple[str, bool]] = set()
        self._lock = threading.RLock()

    def forget(self) -> None:
        """Before each run."""
        self._told.clear()

    def hear(self, event: str, details: tuple[object, ...]) -> None:
        if event == inputs.EVENT:
            self._tell(details[0], writes=False, imported=_is_importing())
        elif event == "os.rename":
            self._tell(details[1], writes=True)
        elif event == "open" and not inputs.own_reading.get() and isinstance(details[2], int):
            imported = _is_importing()
            if not details[2] & (os.O_WRONLY | os.O_TRUNC):
                self._tell(details[0], writes=False, imported=imported)
            if details[2] & (os.O_WRONLY | os.O_RDWR):
                self._tell(details[0], writes=True, created=bool(details[2] & os.O_EXCL))

    def _tell(
        self, given: object, writes: bool, imported: bool = False, created: bool = False
    ) -> None:
        if not isinstance(given, str | bytes | os.PathLike):
            return
        path = os.path.abspath(os.fsdecode(given))
        if imported:
            with suppress(ValueError):
                path = source_from_cache(path)
        if path.startswith(self._ignored) and path not in self._named:
            return
        with self._lock:
            if (path, writes) not in self._told:
                self._told.add((path, writes))
                if writes:
                    self._report(Writing(path, created and files.is_spare(path)))
                else:
                    self._report(Reading(path, stamp(path), imported))
