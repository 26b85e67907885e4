"""The process in which a watched command runs, once for each order."""

from __future__ import annotations

import _thread
import gc
import importlib
import linecache
import os
import signal
import sys
import threading
import time
import traceback
from collections import deque
from collections.abc import Sequence
from contextlib import chdir, suppress
from contextvars import copy_context
from multiprocessing.connection import Connection
from queue import SimpleQueue
from types import FrameType

from ...images import files
from ...rasters import cache as rasters
from ..arguments import is_on
from ..console import FAILED, attempt, note
from .accesses import Accesses
from .messages import Ended, Order, Reader, Report, Whose

AGAIN = 0.005  # seconds between tries to interrupt a run
REMEMBERED = 8  # runs whose rasters are kept, so that an undo is quick and memory stays flat
ORPHANED = 3.0  # seconds that a run gets to clear up, if the watch itself was killed


def serve(connection: Connection, read: Reader, words: Sequence[str]) -> None:
    _Runner(connection, read, words).serve()


class _Runner:
    """A run is abandoned as by Ctrl-C, from which every command knows how to clear up."""

    def __init__(self, connection: Connection, read: Reader, words: Sequence[str]) -> None:
        self._connection, self._read, self._words = connection, read, words
        self._orders: SimpleQueue[Order] = SimpleQueue()
        self._accesses = Accesses(self._report, words)
        self._sending = threading.RLock()
        self._busy = False  # from an order to run, until its end is reported
        self._unwanted = False  # whether the watch has abandoned this run
        self._interruptible = False

    def serve(self) -> None:
        sys.dont_write_bytecode = True  # which can hide a second save within one second
        sys.unraisablehook = self._swallowed
        signal.signal(signal.SIGINT, self._interrupt)
        sys.addaudithook(self._accesses.hear)
        threading.Thread(target=self._listen, daemon=True).start()
        with suppress(KeyboardInterrupt):
            starts: deque[float] = deque(maxlen=REMEMBERED)  # of runs that ended well
            while order := self._orders.get():
                began = time.monotonic()
                status = self._run(order)
                self._busy = False
                self._report(Ended(status))
                if not status:
                    starts.append(began)
                    rasters.forget(before=starts[0])
                gc.collect()  # the next run would keep this one's garbage frozen

    def _report(self, report: Report) -> None:
        with self._sending, suppress(OSError):
            self._connection.send(report)

    def _run(self, order: Order) -> int:
        self._accesses.forget()
        importlib.invalidate_caches()
        linecache.clearcache()
        path = list(sys.path)
        try:
            try:
                self._interruptible = True
                with chdir(os.curdir):  # and back, wherever the user's code goes
                    return copy_context().run(attempt, lambda: self._command(order))
            finally:
                self._interruptible = False
        except KeyboardInterrupt:
            pass
        except SystemExit as stop:
            if isinstance(stop.code, int):  # the parser has said why
                return stop.code
            note(str(stop.code or "The file called exit()."), "error")
        except Exception:
            if not self._unwanted:
                traceback.print_exc()
        finally:
            sys.path[:] = path
        return FAILED

    def _command(self, order: Order) -> None:
        arguments = self._read(self._words, ["--watch"] if order == Order.RUN_AGAIN else [])
        self._report(Whose(is_ours := is_on(arguments, "watch")))
        if is_ours:
            arguments.run(arguments)

    def _listen(self) -> None:
        with suppress(EOFError, OSError):
            while True:
                order = self._connection.recv()
                if order == Order.STOP:
                    self._stop()
                else:
                    self._busy, self._unwanted = True, False
                    self._orders.put(order)
        self._stop()
        os._exit(FAILED)

    def _stop(self) -> None:
        self._unwanted, deadline = True, time.monotonic() + ORPHANED
        while self._busy and time.monotonic() < deadline:
            if sys.platform == "win32":
                _thread.interrupt_main()
            else:  # which also ends a sleep, or a wait for a lock
                signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)
            time.sleep(AGAIN)

    def _interrupt(self, number: int, frame: FrameType | None) -> None:
        if self._unwanted and self._interruptible and not _is_delicate(frame):
            self._interruptible = False  # so that it clears up in peace
            raise KeyboardInterrupt

    def _swallowed(self, failure: sys.UnraisableHookArgs) -> None:
        """An interruption that lands in a finaliser is lost, so another is needed."""
        if isinstance(failure.exc_value, KeyboardInterrupt):
            self._interruptible = True
        else:
            sys.__unraisablehook__(failure)


def _is_delicate(frame: FrameType | None) -> bool:
    """Whether stopping here could leave half an import, half a report, or an empty file."""
    brief = _Runner._report.__code__, _Runner._swallowed.__code__, files.check_writable.__code__
    return any(
        each.f_code in brief or each.f_code.co_filename.startswith("<frozen importlib")
        for each, _ in traceback.walk_stack(frame)
    )
