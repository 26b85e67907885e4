"""`--watch`: runs a command again whenever a file that it read is saved.

The command runs in one lasting process, the runner, which so keeps its models, images and kernels.
This process runs none of the user's code. It follows the files that the runner reports, and
replaces a runner that has crashed or will not stop.
"""

from __future__ import annotations

import multiprocessing
import os
import signal
import threading
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from time import monotonic

from ...images.files import stamp
from ..console import FAILED, PIPE_CLOSED, note
from . import runner
from .messages import Ended, Order, Reader, Reading, Report, Whose, Writing
from .saves import Saves, Stamps, changed

PATIENCE = 1.5  # seconds that an abandoned run gets to clear up
NAMED = 3  # files, in the note that ends a run


def watch(read: Reader, words: Sequence[str]) -> int | None:
    """Goes on until Ctrl-C. None if the command is to run as usual, since --watch is the file's."""
    with closing(_Watch(read, words)) as session, closing(Saves()) as saves:
        session.begin()
        while True:
            was_running = session.running
            session.listen()
            if session.is_ours is False:
                return None
            if was_running and not session.running:
                if session.status == PIPE_CLOSED:
                    return PIPE_CLOSED
                if not session.is_worthwhile():
                    return session.status
                note(session.summary())
            if saves.heard(session.followed) and changed(session.followed):
                session.abandon()
                saves.settle(session.followed)
                session.begin()


class _Process:
    """A runner, with the stamps of the user's own modules that it holds."""

    def __init__(self, read: Reader, words: Sequence[str]) -> None:
        context = multiprocessing.get_context("spawn")
        self.connection, theirs = context.Pipe()
        self.process = context.Process(target=runner.serve, args=(theirs, read, words))
        self.modules: Stamps = {}
        with ExitStack() as leaving, theirs:
            # A terminal sends Ctrl-C to both processes. This way the runner starts deaf to it.
            if threading.current_thread() is threading.main_thread():
                handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
                leaving.callback(signal.signal, signal.SIGINT, handler)
            self.process.start()

    def order(self, order: Order) -> None:
        with suppress(OSError):  # its end shows at the next report
            self.connection.send(order)

    def end(self) -> int | None:
        self.process.kill()
        self.process.join()
        self.connection.close()
        return self.process.exitcode


class _Watch:
    """The state of the latest run."""

    def __init__(self, read: Reader, words: Sequence[str]) -> None:
        self._read, self._words = read, words
        self._process: _Process | None = None
        self.is_ours: bool | None = None  # the flag; unknown until the file has loaded once
        self.running, self.status, self._began = False, 0, 0.0
        self._stamps: Stamps = {}
        self._written: set[str] = set()
        self._spares: list[Path] = []

    @property
    def followed(self) -> Stamps:
        """A run's own writing is no save, so those files wait for its end."""
        return {path: then for path, then in self._stamps.items() if path not in self._written}

    def begin(self) -> None:
        if self._process and (
            changed(self._process.modules) or not self._process.process.is_alive()
        ):
            self._end_process()
        self._process = self._process or _Process(self._read, self._words)
        self._stamps = dict(self._process.modules)
        self.running, self._began = True, monotonic()
        self._process.order(Order.RUN_AGAIN if self.is_ours else Order.RUN)

    def listen(self, seconds: float = 0.0) -> None:
        """Takes the runner's reports, and waits so long for the run to end."""
        deadline = monotonic() + seconds
        try:
            while self.running and self._process:
                if not self._process.connection.poll(max(deadline - monotonic(), 0)):
                    return
                self._take(self._process.connection.recv(), self._process)
                if seconds and monotonic() > deadline:
                    return
        except (EOFError, OSError):
            code = self._end_process()
            if not seconds:
                note(f"Python ended in the middle of the run, with status {code}.", "error")

    def _take(self, report: Report, process: _Process) -> None:
        match report:
            case Reading(path, then, imported):
                self._stamps.setdefault(path, then)
                if imported:
                    process.modules.setdefault(path, then)
            case Writing(path, is_spare):
                self._written.add(path)
                self._spares += [Path(path)] * is_spare
            case Whose(is_ours):
                self.is_ours = is_ours
            case Ended(status):
                self._finish(status)

    def _finish(self, status: int) -> None:
        self.running, self.status = False, status
        self._stamps |= {path: stamp(path) for path in self._written & self._stamps.keys()}
        for spare in self._spares:
            with suppress(OSError):
                spare.unlink()
        self._written, self._spares = set(), []

    def abandon(self) -> None:
        if self.running and self._process:
            self._process.order(Order.STOP)
            self.listen(PATIENCE)
        if self.running:
            self._end_process()

    def _end_process(self) -> int | None:
        process, self._process = self._process, None
        code = process.end() if process else None
        self._finish(FAILED)
        return code

    def close(self) -> None:
        try:
            self.abandon()
        finally:
            self._end_process()

    def is_worthwhile(self) -> bool:
        if not self._stamps and not self.status:
            note(
                "There is nothing to watch, since the command reads no file of yours. To edit a "
                "preset, first copy it: pyrt list wood > wood.py."
            )
        return bool(self._stamps)

    def summary(self) -> str:
        present = [path for path, then in self._stamps.items() if then]
        names = list(dict.fromkeys(map(os.path.basename, present or self._stamps)))
        more = f" and {len(names) - NAMED} more" if len(names) > NAMED else ""
        done = "" if self.status else f"Done in {monotonic() - self._began:.1f} s. "
        return f"{done}Watching {', '.join(names[:NAMED])}{more}. Ctrl-C stops."
