"""Keeps filled rasters by their keys, so that a slider redoes only those that depend on it."""

from __future__ import annotations

import os
import threading
from collections.abc import Callable
from contextlib import AbstractContextManager
from contextvars import ContextVar
from time import monotonic
from typing import TypeVar, cast
from weakref import WeakValueDictionary

import numpy as np

from ..backends.engine import IN_BROWSER
from ..backends.executors import count_workers
from ..ir.buffer import Buffer
from ..tracing.recording import holding
from ..tracing.tree import leaves

T = TypeVar("T")

KEPT_BYTES = 2**28 if IN_BROWSER else 2**30  # the newest is kept whatever its size
KEPT_COUNT = 1024


class _Entry:
    def __init__(self, value: object) -> None:
        parts = (x.records if isinstance(x, Buffer) else x for x in leaves(value))
        self.value, self.size = value, sum(np.asarray(part).nbytes for part in parts)
        self.used = monotonic()


class Lease:
    """One render's or bake's. What that reads stays filled, however full the cache gets."""

    def __init__(self, workers: int | None) -> None:
        self.workers, self.held = workers, set[_Entry]()

    def in_use(self) -> AbstractContextManager[None]:
        return holding(_lease, self)


_lease: ContextVar[Lease | None] = ContextVar("lease", default=None)
_alive: WeakValueDictionary[str, _Entry] = WeakValueDictionary()
_recent: dict[str, _Entry] = {}
_filling: WeakValueDictionary[str, threading.Lock] = WeakValueDictionary()
_lock = threading.RLock()


def workers() -> int:
    """How many threads a pass may use."""
    lease = _lease.get()
    return count_workers(lease.workers if lease else None)


def kept(key: str, make: Callable[[], T], leased: bool = False) -> T:
    """What `make` gives: an array, a buffer or a tuple of those."""
    with _lock:
        filling = _filling.setdefault(key, threading.Lock())
    with filling:  # threads that want the same raster wait for one filling
        entry = _alive.get(key) or _alive.setdefault(key, _Entry(make()))
    with _lock:
        entry.used = monotonic()
        is_new, _recent[key] = _recent.pop(key, None) is None, entry
        while is_new and len(_recent) > 1 and (len(_recent) > KEPT_COUNT or size() > KEPT_BYTES):
            del _recent[next(iter(_recent))]
    if leased and (lease := _lease.get()):
        lease.held.add(entry)
    return cast(T, entry.value)


def forget(before: float) -> None:
    """Lets go of those that were last asked for before this time of `monotonic`."""
    with _lock:
        for key in [key for key, entry in _recent.items() if entry.used < before]:
            del _recent[key]


def size() -> int:
    """The bytes that are kept for later."""
    return sum(entry.size for entry in _recent.values())


def _unlock() -> None:
    global _lock
    _filling.clear()
    _lock = threading.RLock()


if hasattr(os, "register_at_fork"):  # a thread that was filling a raster stays in the parent
    os.register_at_fork(after_in_child=_unlock)
