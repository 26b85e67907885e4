"""Keeps what has been compiled, by its source."""

import os
import threading
from collections.abc import Callable
from typing import Generic, TypeVar

from ..disk_cache import DiskCache

T = TypeVar("T")
SIZE = 24
KERNELS = DiskCache("kernels", most_files=500, most_bytes=2**28)


class CodeCache(Generic[T]):
    """The most recently used. Threads that ask for the same code wait for one compilation."""

    def __init__(self) -> None:
        self.misses = 0
        self.clear()
        if hasattr(os, "register_at_fork"):  # the threads that were compiling stay in the parent
            os.register_at_fork(after_in_child=self.clear)

    def clear(self) -> None:
        self._compiled: dict[str | bytes, T] = {}
        self._lock = threading.Lock()

    def peek(self, code: str | bytes) -> T | None:
        return self._compiled.get(code)

    def get(self, code: str | bytes, compile: Callable[[], T]) -> T:
        with self._lock:
            compiled = self._compiled
            if code not in compiled:
                self.misses += 1
            found = compiled[code] = compiled.pop(code) if code in compiled else compile()
            if len(compiled) > SIZE:
                del compiled[next(iter(compiled))]
            return found
