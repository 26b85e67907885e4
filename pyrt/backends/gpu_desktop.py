"""The desktop's WebGPU back end, through the wgpu package."""

from __future__ import annotations

import glob
import os
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from time import perf_counter

import numpy as np

from ..integrator import Job
from . import engine, wasm, webgpu
from .cache import CodeCache
from .chooser import Unavailable
from .film import Sums
from .gpu import Bindings, Gpu, Pipeline, checked, failure
from .planner import Tile
from .program import Program
from .trial import PixelRuns, Timing, compare

compiler = ThreadPoolExecutor(1, "pyrt-shader")
_pipelines: CodeCache[Pipeline] = CodeCache()
_woken_in: set[int] = set()  # the processes that have asked for the GPU
_turn = threading.Lock()  # tiles take turns, so that each is timed alone


def is_offered() -> bool:
    """A quick look, since asking for an adapter takes a second and loads every driver."""
    nodes = ("/dev/dri/renderD*", "/dev/nvidiactl", "/dev/dxg")
    if _is_inherited():
        return False
    return bool(find_spec("wgpu")) and (sys.platform != "linux" or any(map(glob.glob, nodes)))


def prepare(program: Program, job: Job, named: bool) -> Future[WebGpuBackend]:
    _refuse_inherited()
    _woken_in.add(os.getpid())
    kernel = webgpu.kernel(program, job)
    if named:
        return compiler.submit(WebGpuBackend, kernel, named)
    reference = wasm.kernel(program, job, engine.has_relaxed_simd())
    return compiler.submit(_tried, kernel, reference, int(job.width), int(job.height))


def _tried(
    kernel: webgpu.GpuKernel, reference: wasm.WasmKernel, width: int, height: int
) -> WebGpuBackend:
    """The back end, once its pixels have proved right and its `speed` is measured."""
    backend = WebGpuBackend(kernel, named=False)
    runs, pipeline = PixelRuns.to_check(width, height), backend.pipeline()
    compare(backend.draw(runs), runs.on_cpu(reference))
    if not pipeline.timed:
        timing = Timing(width, height, pipeline.gpu.latency)
        while timing.runs:
            began = perf_counter()
            backend.draw(timing.runs)
            timing.note(perf_counter() - began)
        pipeline.timed = timing.speed
    backend.speed = pipeline.speed
    return backend


def _is_inherited() -> bool:
    """A GPU's driver does not survive a fork, and would hang."""
    return bool(_woken_in - {os.getpid()})


def _refuse_inherited() -> None:
    if _is_inherited():
        raise Unavailable(
            "A forked process cannot use the GPU after its parent has. Start the workers with "
            'multiprocessing.get_context("spawn"), or use wasm.'
        )


@cache
def open_gpu() -> Gpu:
    """The machine's best adapter, and a device on it."""
    if not find_spec("wgpu"):
        raise Unavailable("The webgpu back end needs the gpu extra: pip install wgpu.")
    import wgpu

    try:
        adapter = wgpu.gpu.request_adapter_sync(power_preference="high-performance")
        device = adapter.request_device_sync()
    except RuntimeError as error:
        raise Unavailable(f"This machine has no WebGPU adapter: {error}") from None
    return Gpu(device, adapter.info["device"], adapter.info["adapter_type"] == "CPU")


def forget_gpu() -> None:
    """The next render gets a new device."""
    open_gpu.cache_clear()
    _pipelines.clear()


@contextmanager
def _failures() -> Iterator[None]:
    import wgpu

    try:
        yield
    except (wgpu.GPUError, wgpu.GPUPipelineError, RuntimeError) as error:
        forget_gpu()
        raise failure(error) from None


def _compile(code: str) -> Pipeline:
    gpu = open_gpu()
    with _failures():
        pipeline = Pipeline(gpu, code)
        described = pipeline.descriptors["render"]  # the film develops the sums itself
        pipeline.entries["render"] = gpu.device.create_compute_pipeline(**described)
    return pipeline


class WebGpuBackend:
    name, workers, latency = "webgpu", 1, 0.0

    def __init__(self, kernel: webgpu.GpuKernel, named: bool) -> None:
        gpu = open_gpu()
        gpu.admit(named)
        self.kernel, self.title, self.speed = kernel, f"The GPU ({gpu.name})", gpu.speed
        self.channels, self.tiles = kernel.channels, range(kernel.tile, kernel.tile + 1)
        self.pipeline()

    def pipeline(self) -> Pipeline:
        """Looked up for each tile, because the back end may have been sent to another process."""
        _refuse_inherited()
        return _pipelines.get(self.kernel.code, lambda: _compile(self.kernel.code))

    def draw(self, runs: PixelRuns) -> Sums:
        sums = np.zeros((runs.pixels, self.channels), np.float32)
        self.add(sums, runs.first, range(runs.samples), runs.gap)
        return sums

    def add(self, sums: Sums, first: int, samples: range, gap: int = 0) -> int:
        pipeline = self.pipeline()
        queue = pipeline.gpu.device.queue
        with _turn, _failures():
            bindings = Bindings(pipeline, self.kernel)
            bound = bindings.bind(Tile(first, len(sums)))
            bindings.write(bound.sums, sums.tobytes())
            began = perf_counter()
            bindings.render(bound, samples, gap)
            faults = checked(int.from_bytes(queue.read_buffer(bindings.faults), "little"))
            pipeline.pace.note(len(sums) * len(samples), perf_counter() - began)
            sums[...] = np.frombuffer(queue.read_buffer(bound.sums), np.float32).reshape(sums.shape)
        return faults

    def take(self, job: Job, program: Program | None) -> None:
        assert program
        self.kernel = self.kernel._replace(inputs=program.inputs(job))
