"""Warnings: a picture was made, but there is something that its maker should know."""

import inspect
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from traceback import walk_stack

from ..tracing.recording import holding
from .location import is_guest

_collector: ContextVar[list[str] | None] = ContextVar("collector", default=None)
Listener = Callable[[str, float | None], object]

_listener: ContextVar[Listener | None] = ContextVar("listener", default=None)


class RenderWarning(UserWarning):
    """Warns that a picture was made, but more slowly or less faithfully than it could be."""


class OfValues(str):
    """A notice about the parameters' present values, which a trace cannot give. An audit does."""


def remedy(*, desktop: str, site: str) -> str:
    """What to tell the user to do. The site has controls where the desktop has flags."""
    return site if sys.platform == "emscripten" else desktop


def warn(message: str) -> None:
    """From the line that called pyrt, however deep in it the cause is found."""
    if (notices := _collector.get()) is not None:
        notices += [message] * (message not in notices)
        return
    frames = enumerate(walk_stack(inspect.currentframe()), 1)
    level = next((level for level, (frame, _) in frames if is_guest(frame.f_code)), 2)
    warnings.warn(message, RenderWarning, stacklevel=level)


@contextmanager
def collected() -> Iterator[list[str]]:
    """This thread's notices, in place of warnings. `catch_warnings` would take every thread's."""
    notices: list[str] = []
    with holding(_collector, notices):
        yield notices


def announce(work: str, share: float | None = None) -> None:
    """Before long work of pyrt's own, which a page would otherwise blame on the user's code.

    Work that knows the `share` of it that is done says so now and then, and ends with 1.
    """
    if listen := _listener.get():
        listen(work, share)


def listening(listen: Listener) -> AbstractContextManager[None]:
    return holding(_listener, listen)


def reporting_to(progress: Callable[[int, int], object] | None) -> AbstractContextManager[None]:
    """Tells a caller's `progress` of long work, unless a front end shows that already.

    It is never told that this work is all done, which it could take for the end of the job.
    """

    def report(work: str, share: float | None) -> None:
        if progress and share is not None and share < 1:
            progress(int(1000 * share), 1000)

    return listening(_listener.get() or report)
