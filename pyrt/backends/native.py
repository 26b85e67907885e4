"""The native back end: the same kernels as wasm's, as machine code at the processor's own width.

LLVM takes longer to load and to compile than a short job takes on wasm. So `auto` turns to it
once a kernel's work on wasm, done and still to do, would have paid for that.
"""

from __future__ import annotations

import os
import platform
import sys
import threading
import zlib
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import ContextVar
from functools import cache
from importlib.util import find_spec
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..codegen.fingerprint import Fingerprint
from ..codegen.kernel.ir import Kernel
from ..codegen.llvm.target import Family
from ..integrator import Job
from ..tracing.inputs import Inputs
from . import wasm
from .cache import KERNELS, SIZE, CodeCache
from .chooser import Unavailable
from .executors import MAX_WORKERS
from .program import Program
from .queue import Queue, check_tile

if TYPE_CHECKING:
    from ..codegen.llvm.permutes import Transposed
    from .machine_code import MachineCode

_TO_LOAD_LLVM, _FOR_A_KERNEL, _FOR_A_NODE = 0.05, 0.04, 8e-5  # what machine code costs, in seconds
_ON_WASM = 4e-11  # seconds for one lane of one node. A low guess, since a high one wastes more.

_X86, _ARM = ("x86_64", "amd64"), ("aarch64", "arm64")
_loaded: CodeCache[Loaded] = CodeCache()
_spent: dict[str, float] = {}  # on wasm, by each kernel's digest
_thread = threading.local()
repeats = ContextVar("repeats", default=1)  # how many jobs are likely to run the kernel at hand

# A fork waits for a kernel that is being loaded: the child would find the locks of llvmlite and
# of its import shut for good.
_loading = threading.Lock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_loading.acquire, after_in_parent=_loading.release, after_in_child=_loading.release
    )


@cache
def is_offered() -> bool:
    return platform.machine().lower() in _X86 + _ARM and find_spec("llvmlite") is not None


def break_even(kernel: Fingerprint, begun: bool) -> float:
    """The seconds of further work on wasm that machine code is worth; 0 or less if at hand."""
    if _loaded.peek(kernel.digest):
        return 0.0
    cost = _FOR_A_KERNEL + _FOR_A_NODE * kernel.size
    if "llvmlite.binding" not in sys.modules:
        cost += _TO_LOAD_LLVM
    # A job that has not begun is spared wasm's compiler. ARM's vectors are no wider than wasm's.
    margin = 2.5 if begun or platform.machine().lower() in _ARM else 1.0
    return margin * cost / repeats.get() - _spent.get(kernel.digest, 0.0)


def guess_wasm(kernel: Fingerprint, lanes: float) -> float:
    """The seconds that one worker would take on wasm."""
    return _ON_WASM * kernel.work * lanes


def note_wasm(kernel: Fingerprint, seconds: float) -> None:
    """Short jobs add up: an animation's frames, or the calls of one function."""
    if len(_spent) > 40 * SIZE:
        _spent.clear()
    _spent[kernel.digest] = _spent.get(kernel.digest, 0.0) + seconds


def _compile(module: Module) -> Loaded:
    try:
        from . import machine_code
    except (ImportError, OSError) as error:
        raise Unavailable(
            f"The native back end needs llvmlite 0.45 or later ({error}). "
            "Run pip install -U llvmlite, or use wasm."
        ) from None
    if (family := machine_code.host().family) is None:
        raise Unavailable("The native back end needs an x86-64 with SSE4.1, or ARM64. Use wasm.")
    printed = module.printed(family)
    return Loaded(printed, machine_code.MachineCode(printed.text, *printed.export))


class Printed(NamedTuple):
    """A kernel for one family of processors, and the addresses in its memory."""

    code: bytes  # LLVM IR, compressed
    export: tuple[str, int]  # its name, and how many ints it takes
    size: int
    inputs: int
    arrays: tuple[int, ...]  # those that its user reads and writes
    pointers: int  # to the lent arrays and then the buffers, at the memory's end
    transposed: tuple[Transposed, ...]

    @property
    def text(self) -> str:
        return zlib.decompress(self.code).decode()

    def write_inputs(self, memory: NDArray[np.uint8], words: bytes) -> None:
        memory[self.inputs :][: len(words)] = np.frombuffer(words, np.uint8)
        for source, rows, columns, unit, at, room in self.transposed:
            table = np.ndarray((rows, columns), f"u{unit}", memory, source)
            np.ndarray((columns, room), f"u{unit}", memory, at)[:, :rows] = table.T


class Loaded(NamedTuple):
    printed: Printed
    machine: MachineCode


class Module:
    """A kernel that any processor can run. `build(width)` gives it, and its arrays' addresses.

    Pickled, it carries the IR for every family, and the worker compiles its own.
    """

    def __init__(self, digest: str, build: Callable[[int], tuple[Kernel, list[int]]]) -> None:
        self._digest, self._build = digest, build
        self._printed: dict[Family, Printed] = {}

    def __getstate__(self) -> dict[str, object]:
        return {"_digest": self._digest, "_printed": {f: self.printed(f) for f in Family}}

    def printed(self, family: Family) -> Printed:
        if family not in self._printed:
            from ..codegen.llvm.permutes import Transposed

            key = "llvm", family.name, self._digest
            code, (name, ints), size, inputs, arrays, pointers, tables = KERNELS.plain(
                key, lambda: self._print(family)
            )
            transposed = tuple(Transposed(*table) for table in tables)
            self._printed[family] = Printed(
                bytes.fromhex(code), (name, ints), size, inputs, tuple(arrays), pointers, transposed
            )
        return self._printed[family]

    def _print(
        self, family: Family
    ) -> tuple[str, tuple[str, int], int, int, list[int], int, Sequence[Sequence[int]]]:
        """The fields of `Printed`, as JSON holds them."""
        # A tab imports this file to bake, and has no bytecode for the printer.
        from ..codegen.llvm.memory import pointers_at
        from ..codegen.llvm.printer import print_module

        kernel, arrays = self._build(family.width)
        text, transposed = print_module(kernel, family)
        code = zlib.compress(text.encode(), 1)
        pointers = pointers_at(kernel)
        size = pointers + 8 * (len(kernel.lent) + len(kernel.layout.buffers))
        (export,) = ((procedure.name, len(procedure.params)) for procedure in kernel.exports)
        return code.hex(), export, size, kernel.inputs.at, arrays, pointers, transposed

    def load(self) -> Loaded:
        if loaded := _loaded.peek(self._digest):  # with no wait for another kernel's compiler
            return loaded
        with _loading:
            return _loaded.get(self._digest, lambda: _compile(self))

    def instance(self) -> Instance:
        """This thread's. It keeps one, so memory does not grow."""
        if getattr(_thread, "digest", None) != self._digest:
            _thread.instance, _thread.digest = Instance(self.load()), self._digest
        instance: Instance = _thread.instance
        return instance


class Instance:
    """A kernel's memory. Buffers and lent arrays are read where they lie."""

    def __init__(self, loaded: Loaded) -> None:
        self.printed, self._machine = loaded
        room = np.zeros(self.printed.size + 64, np.uint8)
        self._memory = room[-room.ctypes.data % 64 :][: self.printed.size]
        self._address, self._words = self._memory.ctypes.data, b""

    def view(self, at: int, like: NDArray[np.generic]) -> NDArray[np.generic]:
        return self._memory[at : at + like.nbytes].view(like.dtype).reshape(like.shape)

    def call(self, inputs: Inputs, lent: list[NDArray[np.generic]], *args: int) -> int:
        if self._words != inputs.words:
            self._words = b""
            self.printed.write_inputs(self._memory, inputs.words)
            self._words = inputs.words
        # A kernel counts a buffer's rows from the start of a heap, in which it would lie at `at`.
        heaps = zip(inputs.buffers, inputs.offsets, strict=True)
        pointers = [array.ctypes.data for array in lent]
        pointers += [buffer.records.ctypes.data - at for buffer, at in heaps]
        self._memory[self.printed.pointers :].view(np.int64)[...] = pointers
        return self._machine(self._address, *args)


class NativeBackend:
    name, title, workers, speed, tiles = "native", "Machine code", MAX_WORKERS, 1e7, wasm.TILES
    latency = 0.0

    def __init__(self, program: Program, job: Job) -> None:
        def build(width: int) -> tuple[Kernel, list[int]]:
            queue = Queue(program, width, develops=False)
            return queue.kernel, [queue.sums.at]

        self.module = Module(program.fingerprint.digest, build)
        self.channels, self.inputs = program.channels, program.inputs(job)
        self.module.load()

    def add(self, sums: NDArray[np.float32], first: int, samples: range) -> int:
        check_tile(sums, self.channels)
        instance = self.module.instance()
        own = instance.view(instance.printed.arrays[0], sums)
        own[...] = sums
        work = first, len(sums), samples.start, len(samples)
        faults = instance.call(self.inputs, [], *work)
        sums[...] = own
        return faults

    def take(self, job: Job, program: Program | None) -> None:
        assert program
        self.inputs = program.inputs(job)


def prepare(program: Program, job: Job, named: bool) -> Future[NativeBackend]:
    """In a thread of its own, since one that a pool keeps would be missing after a fork."""
    thread = ThreadPoolExecutor(1, "pyrt-llvm")
    future = thread.submit(NativeBackend, program, job)
    thread.shutdown(wait=False)
    return future
