"""Runs a WebAssembly module in this thread: on wasmtime, or in Pyodide on the browser's engine."""

from __future__ import annotations

import atexit
import os
import platform
import sys
import threading
from contextlib import suppress
from functools import cache
from time import perf_counter
from typing import TYPE_CHECKING, cast

import numpy as np
from numpy.typing import NDArray

from ..disk_cache import WORTH_KEEPING
from .cache import KERNELS, CodeCache

IN_BROWSER = sys.platform == "emscripten"
if TYPE_CHECKING or IN_BROWSER:
    import js
    from pyodide.ffi import JsProxy, to_js
if TYPE_CHECKING:
    import wasmtime

Resident = tuple[bytes, set[tuple[int, str]]]  # the words and buffers that `wasm.upload` last wrote

_FIRST_PROCESS = os.getpid()  # any other is its fork
PAGE = 65536  # bytes, by which a memory grows

# One function that applies a relaxed instruction to a vector of zeros.
RELAXED_PROBE = bytes.fromhex("0061736d010000000105016000017b030201000a0b0109004100fd11fd81020b")


@cache
def has_relaxed_simd() -> bool:
    return not IN_BROWSER or bool(js.WebAssembly.validate(to_js(RELAXED_PROBE)))


@cache
def _wasmtime_engine(process: int) -> wasmtime.Engine:
    """One for each process, since a forked child inherits no threads to compile with."""
    import wasmtime

    # Its finalisers fail noisily once the interpreter is coming apart, and a traceback can keep
    # any of its objects until then. Closing them sooner would crash a thread that is still at work.
    atexit.register(setattr, vars(wasmtime)["Managed"], "__del__", lambda _: None)
    config = wasmtime.Config()
    config.parallel_compilation = process == _FIRST_PROCESS
    if _address_space_is_limited():
        # Each instance would reserve 4 GB, which spares it the checks of its addresses.
        config.memory_reservation = config.memory_reservation_for_growth = 0
        config.memory_guard_size = 2**22
    return wasmtime.Engine(config)


def _address_space_is_limited() -> bool:
    """As by `ulimit -v`, or a cluster's scheduler."""
    if sys.platform == "win32":
        return False
    import resource

    return resource.getrlimit(resource.RLIMIT_AS)[0] != resource.RLIM_INFINITY


modules: CodeCache[wasmtime.Module | JsProxy] = CodeCache()


def compile_module(code: bytes) -> wasmtime.Module | JsProxy:
    return modules.get(code, lambda: _compile(code))


def _compile(code: bytes) -> wasmtime.Module | JsProxy:
    if IN_BROWSER:
        return js.WebAssembly.Module.new(to_js(code))
    import wasmtime

    engine, path = _wasmtime_engine(os.getpid()), KERNELS.path((platform.machine(), code))
    if image := KERNELS.read(path):
        # It refuses what another version made, or what this processor cannot run.
        with suppress(wasmtime.WasmtimeError):
            return wasmtime.Module.deserialize(engine, image)
    began, module = perf_counter(), wasmtime.Module(engine, code)
    if perf_counter() - began >= WORTH_KEEPING:
        KERNELS.write(path, bytes(module.serialize()))
    return module


class WasmtimeInstance:
    def __init__(self, code: bytes) -> None:
        import wasmtime

        module = compile_module(code)  # first: the cache's lock lets only one thread make an engine
        self._store = wasmtime.Store(_wasmtime_engine(os.getpid()))
        self._exports = wasmtime.Instance(self._store, module, []).exports(self._store)
        self.resident: Resident | None = None
        self.reserve(0)

    def reserve(self, size: int) -> None:
        """Makes the memory at least so many bytes long."""
        memory = cast("wasmtime.Memory", self._exports["memory"])
        if (pages := -(-size // PAGE) - memory.size(self._store)) > 0:
            memory.grow(self._store, pages)
        self._memory = np.frombuffer(memoryview(memory.get_buffer_ptr(self._store)), np.uint8)

    def _view(self, at: int, like: NDArray[np.generic]) -> NDArray[np.generic]:
        return self._memory[at : at + like.nbytes].view(like.dtype).reshape(like.shape)

    def write(self, at: int, data: NDArray[np.generic]) -> None:
        self._view(at, data)[...] = data

    def read(self, at: int, into: NDArray[np.generic]) -> None:
        into[...] = self._view(at, into)

    def call(self, name: str, *args: int) -> int:
        """Releases the GIL while it runs."""
        return int(cast("wasmtime.Func", self._exports[name])(self._store, *args) or 0)


class BrowserInstance:
    def __init__(self, code: bytes) -> None:
        self._exports = js.WebAssembly.Instance.new(compile_module(code)).exports
        self.resident: Resident | None = None
        self.reserve(0)

    def reserve(self, size: int) -> None:
        memory = self._exports.memory
        if (pages := -(-(size - memory.buffer.byteLength) // PAGE)) > 0:
            memory.grow(pages)
        self._memory = js.Uint8Array.new(memory.buffer)

    def write(self, at: int, data: NDArray[np.generic]) -> None:
        self._memory.subarray(at, at + data.nbytes).assign(np.ravel(data).view(np.uint8))

    def read(self, at: int, into: NDArray[np.generic]) -> None:
        data = self._memory.subarray(at, at + into.nbytes).to_bytes()
        into[...] = np.frombuffer(data, into.dtype).reshape(into.shape)

    def call(self, name: str, *args: int) -> int:
        return getattr(self._exports, name)(*args) or 0


Instance = WasmtimeInstance | BrowserInstance


def instantiate(code: bytes) -> Instance:
    return BrowserInstance(code) if IN_BROWSER else WasmtimeInstance(code)


_thread = threading.local()


def instance_for(module: bytes) -> Instance:
    """This thread's instance of the module. It keeps one, so memory does not grow."""
    if getattr(_thread, "module", None) != module:
        _thread.instance, _thread.module = instantiate(module), module
    instance: Instance = _thread.instance
    return instance
