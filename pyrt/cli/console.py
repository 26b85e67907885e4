"""What the command shows while it works. Only the names of written files go to standard output."""

from __future__ import annotations

import gc
import logging
import os
import signal
import sys
import threading
import warnings
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from tqdm import tqdm

from ..api.renderer import Work
from ..backends.driver import Progress
from ..errors.notices import listening
from . import guard

EXPECTED = OSError, MemoryError, ValueError, TypeError, ImportError  # of bad input, and not of bugs

FAILED, PIPE_CLOSED = 1, 141

_subject = ""  # not a context variable, since worker threads warn too
tqdm.set_lock(threading.RLock())  # its own is a semaphore, which a killed process would leak


def note(message: str, kind: str = "note") -> None:
    message = message.removeprefix(os.path.basename(_subject))  # a reader names the file too
    tqdm.write(f"pyrt: {kind}: {_subject}{message}", sys.stderr)


@contextmanager
def about(model: object) -> Iterator[None]:
    """Begins each note and each progress bar with the model's name."""
    global _subject
    _subject = f"{model}: "
    try:
        yield
    finally:
        _subject = ""


def reason(error: Exception) -> str:
    """What to tell the user of an error."""
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}."
    if isinstance(error, MemoryError):
        return "There is not enough memory. Choose a smaller --size."
    return str(error) if isinstance(error, EXPECTED) else f"{type(error).__name__}: {error}"


def attempt(command: Callable[[], None]) -> int:
    """Runs it, tells the user what goes wrong, and returns its exit status."""
    try:
        with _collecting_seldom(), piping(), noting(), guard.watching(), showing_work():
            command()
    except BrokenPipeError:  # the reader has had enough, as `head` does
        return PIPE_CLOSED
    except EXPECTED as error:
        note(reason(error), "error")
        return FAILED
    return 0


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """A trace makes many small objects that last, and Python would walk them again and again."""
    usual = gc.get_threshold()
    gc.freeze()
    gc.set_threshold(20_000, 5, 2)
    try:
        yield
    finally:
        gc.set_threshold(*usual)
        gc.unfreeze()


class _Notes(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        self.say(record.getMessage())

    def say(self, message: object, *details: object, **more: object) -> None:
        """What was said of the texture is not said again of each model."""
        if self._said.isdisjoint([str(message), f"{_subject}{message}"]):
            self._said.add(f"{_subject}{message}")
            note(str(message))


@contextmanager
def noting() -> Iterator[None]:
    """Shows each warning, and each thing that pyrt logs, as one note."""
    notes, log = _Notes(), logging.getLogger("pyrt")
    with warnings.catch_warnings(), ExitStack() as leaving:
        warnings.simplefilter("always", UserWarning)
        warnings.showwarning = notes.say
        leaving.callback(log.setLevel, log.level)
        leaving.callback(log.removeHandler, notes)
        log.setLevel(logging.INFO)
        log.addHandler(notes)
        yield


@contextmanager
def stopping() -> Iterator[list[int]]:
    """Makes `kill` and a closed terminal act as Ctrl-C does. The list gets each such signal."""
    received: list[int] = []

    def stop(number: int, frame: object) -> None:
        received.append(number)
        raise KeyboardInterrupt

    with ExitStack() as leaving:
        if threading.current_thread() is threading.main_thread():
            for number in {signal.SIGTERM, getattr(signal, "SIGHUP", signal.SIGTERM)}:
                if signal.getsignal(number) == signal.SIG_DFL:  # nohup's choice stands
                    leaving.callback(signal.signal, number, signal.signal(number, stop))
        yield received


@contextmanager
def piping() -> Iterator[None]:
    """Raises what goes wrong with standard output here, and not once more as Python exits."""
    try:
        yield
    finally:
        try:
            print(end="", flush=True)
        except OSError:
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            raise


@contextmanager
def progress_bar(title: str) -> Iterator[Progress]:
    """It shows only in a terminal."""
    layout = "{desc} {percentage:3.0f}% {bar} {elapsed}, {remaining} to go"
    title = _subject + title
    with tqdm(desc=title, total=1, bar_format=layout, leave=False, disable=None, miniters=0) as bar:

        def progress(done: int, total: int) -> None:
            guard.review()
            bar.total = total
            bar.update(done - bar.n)

        yield progress


@contextmanager
def showing_work() -> Iterator[None]:
    """Gives a bar to each piece of work that tells its progress, as a raster's filter does."""
    bars: dict[str, Progress] = {}
    with ExitStack() as shown:

        def show(work: str, share: float | None) -> None:
            if share == 1:
                bars.clear()
                shown.close()
            elif share is not None:
                if work not in bars:
                    bars[work] = shown.enter_context(progress_bar(work))
                bars[work](round(1000 * share), 1000)

        with listening(show):
            yield


@contextmanager
def working(arguments: Namespace) -> Iterator[Work]:
    """The keywords that say who does the work."""
    work = Work(backend=arguments.backend, workers=arguments.workers)
    if not arguments.dask:
        yield work
        return
    with connected(arguments.dask) as client:
        yield work | Work(executor=client.get_executor(pure=False))


@contextmanager
def connected(address: str) -> Iterator[Any]:
    """A Dask client, whose methods have no types."""
    try:
        import distributed
    except ImportError:
        raise ImportError("--dask needs Dask: pip install distributed") from None
    cluster: Any = distributed.Client
    with cluster(address) as client:
        yield client
