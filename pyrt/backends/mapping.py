"""A kernel that applies a graph to every element of some arrays, a block at a time."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from time import perf_counter
from types import EllipsisType
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from ..codegen.fingerprint import fingerprint
from ..codegen.kernel.ir import INT, Array, Kernel, Value
from ..codegen.kernel.writer import Builder, Writer
from ..codegen.llvm.target import Family
from ..codegen.wasm.printer import WIDTH, print_module
from ..ir.graph import Node, Rate
from ..ir.ops import DTYPES
from ..tracing.inputs import Inputs, Layout
from ..tracing.tree import leaves
from . import native
from .cache import CodeCache
from .chooser import Unavailable
from .engine import has_relaxed_simd, instance_for
from .executors import pool
from .wasm import upload

BACKENDS = ("auto", "wasm", "native")
BLOCK = 65536
_NATIVE_BLOCK = 4 * BLOCK  # machine code copies nothing, so a block need not stay in the cache
WIDEST = max(family.width for family in Family)

# The nodes of one array, all of one type: its last axis holds them, if there are two to four.
Operand = tuple[Node, ...]
Block = tuple[int | slice | EllipsisType, ...]  # an index into all the arrays


class Run(Protocol):
    def __call__(self, arrays: list[NDArray[np.generic]], inputs: Inputs, /, *ints: int) -> None:
        """Fills one block of the results from one of the sources.

        All are in one piece, a row an element. `ints` are the kernel's further arguments.
        """


_modules: CodeCache[Run] = CodeCache()
# The latest graphs. While they live, a trace need not record their subroutines again.
_recent: CodeCache[Mapper] = CodeCache()


class Mapper:
    """Its kernel's `map(count)` reads that many elements of each source, and fills the results.

    Unless it may be `fused`, it rounds each product, and every back end gives the same bits.
    """

    _ints = 0  # further arguments of `map`
    _room = BLOCK  # in each of the kernel's own arrays

    def __init__(
        self,
        sources: Sequence[Operand],
        results: Sequence[Operand],
        layout: Layout,
        fused: bool = True,
    ) -> None:
        self._sources, self._results, self._layout = tuple(sources), tuple(results), layout
        self._fused = fused
        self.fingerprint = fingerprint(
            self._variables(), leaves(self._results), layout, self._frame()
        )

    def _variables(self) -> list[Node]:
        return leaves(self._sources)

    def _frame(self) -> object:
        return [list(map(len, x)) for x in (self._sources, self._results)], self._fused

    def __call__(
        self,
        arrays: Sequence[NDArray[np.generic]],
        shape: tuple[int, ...],
        inputs: Inputs,
        workers: int,
        backend: str = "auto",
        progress: Callable[[float], object] = lambda share: None,
    ) -> list[NDArray[np.generic]]:
        """The results for arrays that broadcast to `shape`, before any axis of components."""
        pairs = list(zip(arrays, self._sources, strict=True))
        views = [(np.broadcast_to(x, shape + _tail(s)), DTYPES[s[0].type]) for x, s in pairs]
        outputs = [np.empty(shape + _tail(r), DTYPES[r[0].type]) for r in self._results]
        widths = list(map(len, (*self._sources, *self._results)))
        kernel, size = self.choose(backend, math.prod(shape) / workers)

        def run(block: Block) -> None:
            parts = [np.require(view[block], dtype, ["C", "A"]) for view, dtype in views]
            parts += [output[block] for output in outputs]
            kernel([x.reshape(-1, k) for x, k in zip(parts, widths, strict=True)], inputs)

        blocks, began = list(_blocks(shape, size)), perf_counter()
        with pool(max(1, min(workers, len(blocks)))) as threads:
            for done, _ in enumerate(threads.map(run, blocks)):
                progress(done / len(blocks))
        if size == BLOCK:
            native.note_wasm(self.fingerprint, perf_counter() - began)
        return outputs

    def choose(self, backend: str, elements: float) -> tuple[Run, int]:
        """What runs a block, and a block's size."""
        digest = self.fingerprint.digest
        if not self._layout.buffers:  # which are too large to keep for this
            _recent.get(digest, lambda: self)
        if backend == "native":
            return self._on_native(), _NATIVE_BLOCK
        seconds = native.guess_wasm(self.fingerprint, elements)
        worthwhile = seconds >= native.break_even(self.fingerprint, begun=False)
        if backend == "auto" and worthwhile and native.is_offered():
            with suppress(Unavailable):
                return self._on_native(), _NATIVE_BLOCK
        return _modules.get(digest, self._on_wasm), BLOCK

    def _kernel(self, width: int, fused: bool = True) -> tuple[Kernel, list[int]]:
        kernel, count = Kernel(self._layout, width, fused and self._fused), len(self._sources)
        operands = *self._sources, *self._results
        arrays = [kernel.array(self._room, len(operand), lent=True) for operand in operands]
        builder = Builder(kernel)
        w = Writer(builder, "map", [INT] * (1 + self._ints))
        w.call(builder.setup)
        with w.hoisting(Rate.UNIFORM), w.count(0, w.params[0], width) as index:
            self._load(w, arrays[:count], index)
            values = iter(w.compute(leaves(self._results)))
            for operand, array in zip(self._results, arrays[count:], strict=True):
                w.emit("store", (), [index, *(next(values) for _ in operand)], array)
        return builder.finish(w.finish()), [array.at for array in arrays]

    def _load(self, w: Writer, arrays: Sequence[Array], index: Value) -> None:
        for operand, array in zip(self._sources, arrays, strict=True):
            columns = w.emit("load", [node.type for node in operand], [index], array)
            w.values.update(zip(operand, columns, strict=True))

    def _on_wasm(self) -> Run:
        kernel, places = self._kernel(WIDTH, has_relaxed_simd())
        (code, heap_at), words_at = print_module(kernel), kernel.inputs.at
        count = len(self._sources)

        def run(arrays: list[NDArray[np.generic]], inputs: Inputs, /, *ints: int) -> None:
            instance = instance_for(code)
            upload(instance, inputs, words_at, heap_at)
            for at, source in zip(places, arrays[:count], strict=False):
                instance.write(at, source)
            instance.call("map", len(arrays[-1]), *ints)
            for at, result in zip(places[count:], arrays[count:], strict=True):
                instance.read(at, result)

        return run

    def _on_native(self) -> Run:
        module = native.Module(self.fingerprint.digest, self._kernel)
        module.load()

        def run(arrays: list[NDArray[np.generic]], inputs: Inputs, /, *ints: int) -> None:
            instance, whole = module.instance(), len(arrays[-1]) // WIDEST * WIDEST
            instance.call(inputs, arrays, whole, *ints)
            if whole < len(arrays[-1]):  # a last vector would run past the arrays' ends
                ends = [np.resize(array[whole:], (WIDEST, array.shape[1])) for array in arrays]
                instance.call(inputs, ends, WIDEST)
                for result, end in list(zip(arrays, ends, strict=True))[len(self._sources) :]:
                    result[whole:] = end[: len(result) - whole]

        return run


def _tail(operand: Operand) -> tuple[int, ...]:
    return (len(operand),) if len(operand) > 1 else ()


def _blocks(shape: tuple[int, ...], size: int) -> Iterator[Block]:
    """Indices that cut an array into views of at most `size` elements. Nothing is copied whole."""
    if math.prod(shape) <= size:
        yield from [(...,)] if all(shape) else []
        return
    axis = next(k for k in range(len(shape)) if math.prod(shape[k + 1 :]) <= size)
    step = size // math.prod(shape[axis + 1 :])
    for outer in np.ndindex(shape[:axis]):
        for start in range(0, shape[axis], step):
            yield (*outer, slice(start, start + step))
