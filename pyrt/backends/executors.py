"""Where the desktop's tiles and blocks run: in this thread, in threads of our own, or elsewhere."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import ParamSpec, TypeVar

from ..errors import checks
from .engine import IN_BROWSER

P = ParamSpec("P")
T = TypeVar("T")

MAX_WORKERS = 1024


class _Inline(Executor):
    def submit(self, function: Callable[P, T], /, *args: P.args, **kwargs: P.kwargs) -> Future[T]:
        future: Future[T] = Future()
        future.set_result(function(*args, **kwargs))
        return future

    def map(self, fn: Callable[..., T], *items: Iterable[object], **_: object) -> Iterator[T]:
        """One at a time, as each is asked for."""
        return map(fn, *items)


def count_workers(workers: int | None) -> int:
    if workers is not None:
        return checks.whole("workers", workers, 1, MAX_WORKERS)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def pool(workers: int, executor: Executor | None = None) -> Iterator[Executor]:
    """The given executor, or threads of our own. Kernels release the GIL."""
    if executor or workers == 1 or IN_BROWSER:
        yield executor or _Inline()
        return
    threads = ThreadPoolExecutor(workers)
    try:
        yield threads
    finally:
        threads.shutdown(cancel_futures=True)
