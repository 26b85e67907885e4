"""The WebAssembly back end: the queue's kernel as a module, and what its host must give it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..codegen.wasm.printer import WIDTH, print_module
from ..integrator import Job
from ..tracing.inputs import Inputs
from .engine import Instance
from .program import Program, trace_cached
from .queue import BATCH, TILE, Queue, check_tile

TILES = range(BATCH, TILE + 1, BATCH)
SPEED = 5e6  # a guess at paths a second


class Addresses(NamedTuple):
    """In a module's memory. The heap of buffers comes last, and the memory grows to hold it."""

    sums: int
    bytes: int
    inputs: int
    heap: int


class WasmKernel(NamedTuple):
    module: bytes
    layout: Addresses
    channels: int
    inputs: Inputs

    def render(
        self, instance: Instance, sums: NDArray[np.float32], first: int, samples: range
    ) -> int:
        """Adds samples to `sums`, the pixels from `first` on. Returns fault bits."""
        check_tile(sums, self.channels)
        upload(instance, self.inputs, self.layout.inputs, self.layout.heap)
        instance.write(self.layout.sums, sums)
        faults = instance.call("render", first, len(sums), samples.start, len(samples))
        instance.read(self.layout.sums, sums)
        return faults


def upload(instance: Instance, inputs: Inputs, words_at: int, heap_at: int) -> None:
    """Writes those of the inputs that the instance does not hold yet."""
    (words, held), instance.resident = instance.resident or (b"", set()), None
    if words != inputs.words:
        instance.write(words_at, np.frombuffer(inputs.words, np.uint8))
    placed = inputs.placed()
    for (offset, key), buffer in placed.items():
        if (offset, key) not in held:
            instance.reserve(heap_at + inputs.heap)
            instance.write(heap_at + offset, buffer.records)
    instance.resident = inputs.words, set(placed)


def prepare(job: Job, relaxed: bool = True) -> WasmKernel:
    """The kernel for a job, through the cache. `relaxed` says that the engine has relaxed SIMD."""
    return kernel(trace_cached(job), job, relaxed)


def kernel(program: Program, job: Job, relaxed: bool = True) -> WasmKernel:
    key = "wasm", relaxed
    if key not in program.printed:
        program.printed[key] = printed(program, relaxed, develops=not program.guided)
    module, layout = program.printed[key]
    return WasmKernel(module, layout, program.channels, program.inputs(job))


def printed(program: Program, relaxed: bool, develops: bool = True) -> tuple[bytes, Addresses]:
    """A page needs a module that `develops` its sums into bytes, unless the denoiser does that."""
    queue = Queue(program, WIDTH, relaxed, develops)
    code, heap_at = print_module(queue.kernel)
    return code, Addresses(queue.sums.at, queue.bytes.at, queue.kernel.inputs.at, heap_at)
