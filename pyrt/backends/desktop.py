"""The desktop's back ends. They are small and picklable, so that any executor can run a tile."""

from __future__ import annotations

import pickle
from collections.abc import Sequence
from concurrent.futures import Future
from typing import Protocol

from ..integrator import Job
from . import engine, gpu_desktop, native, wasm
from . import numpy as reference
from .cache import KERNELS, CodeCache
from .executors import MAX_WORKERS
from .film import Sums
from .program import Program
from .schedule import Paced


class Backend(Paced, Protocol):
    title: str  # in a sentence
    tiles: range  # the sizes that it takes well
    workers: int  # the most that it can use
    channels: int  # the fewest in a row of its sums

    def add(self, sums: Sums, first: int, samples: range) -> int:
        """Adds samples to `sums`, the pixels from `first` on. Returns fault bits."""

    def take(self, job: Job, program: Program | None) -> None:
        """Changes to a job that has the same program."""


Preparing = Future[native.NativeBackend] | Future[gpu_desktop.WebGpuBackend]


class Successor(Protocol):
    """A module whose back end can take over from wasm. `chooser.WORTH` says when."""

    def is_offered(self) -> bool:
        """Whether `auto` should try it. A quick look."""

    def prepare(self, program: Program, job: Job, named: bool) -> Preparing:
        """Compiles in the background. The future may hold a BackendError."""


SUCCESSORS: dict[str, Successor] = {"native": native, "webgpu": gpu_desktop}


class NumpyBackend:
    name, title, workers, speed, channels = "numpy", "NumPy", MAX_WORKERS, reference.SPEED, 1
    tiles, latency = reference.TILES, 0.0

    def __init__(self, job: Job) -> None:
        self.job = job

    def __reduce__(self) -> tuple[object, ...]:
        """No worker can import a texture file or its neighbours, so their code goes by value."""
        try:
            pickle.dumps(self.job)
        except (pickle.PicklingError, AttributeError):
            import cloudpickle

            return _unpickled, (cloudpickle.dumps(self.job),)
        return NumpyBackend, (self.job,)

    def add(self, sums: Sums, first: int, samples: range) -> int:
        return reference.render_tile(self.job, sums, first, samples)

    def take(self, job: Job, program: Program | None) -> None:
        self.job = job


def _unpickled(job: bytes) -> NumpyBackend:
    return NumpyBackend(pickle.loads(job))


# By a program's digest, which leaves out the tone map: only a page runs that part of a kernel.
_printed: CodeCache[tuple[bytes, wasm.Addresses]] = CodeCache()


def _wasm_module(program: Program) -> tuple[bytes, wasm.Addresses]:
    def printed() -> tuple[str, Sequence[int]]:
        code, places = wasm.printed(program, relaxed, develops=False)
        return code.hex(), places

    relaxed = engine.has_relaxed_simd()
    code, places = KERNELS.plain(("wasm", relaxed, program.fingerprint.digest), printed)
    return bytes.fromhex(code), wasm.Addresses(*places)


class WasmBackend:
    name, title, workers, speed, tiles = "wasm", "wasm", MAX_WORKERS, wasm.SPEED, wasm.TILES
    latency = 0.0

    def __init__(self, program: Program, job: Job) -> None:
        module, layout = _printed.get(program.fingerprint.digest, lambda: _wasm_module(program))
        self.kernel = wasm.WasmKernel(module, layout, program.channels, program.inputs(job))
        self.channels = program.channels

    def add(self, sums: Sums, first: int, samples: range) -> int:
        return self.kernel.render(engine.instance_for(self.kernel.module), sums, first, samples)

    def take(self, job: Job, program: Program | None) -> None:
        assert program
        self.kernel = self.kernel._replace(inputs=program.inputs(job))
