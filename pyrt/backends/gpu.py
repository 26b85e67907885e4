"""Binds and dispatches the WebGPU back end's shader, for the desktop and the browser alike.

The calls have the wgpu package's spelling, which browser/webgpu.py lends to JavaScript's objects.
Nothing here waits: compiling a pipeline and reading a buffer are each platform's own.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from enum import IntFlag
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from ..images.denoising import STEPS
from ..tracing.inputs import Inputs
from .chooser import BackendError, Unavailable
from .planner import Tile
from .webgpu import BINDINGS, CUT_SHORT, SPARE, Dispatch, GpuKernel, Pace

if TYPE_CHECKING:
    from wgpu import GPUBuffer, GPUComputePipeline, GPUDevice

ENTRIES, DENOISER_ENTRIES = ("render", "develop"), ("separate", "blend")
_COMPUTE = 4  # GPUShaderStage.COMPUTE


class Usage(IntFlag):
    """WebGPU's GPUBufferUsage."""

    MAP_READ = 1
    COPY_SRC = 4
    COPY_DST = 8
    UNIFORM = 64
    STORAGE = 128


def failure(cause: object) -> BackendError:
    reason = " ".join(str(cause).split())[:300]
    return BackendError(f"The GPU failed, so the render goes on with wasm. The cause: {reason}")


def checked(faults: int) -> int:
    """The fault bits, unless they say that the sums are wrong."""
    if faults & CUT_SHORT:
        raise failure("it cut this picture's long loops short.")
    return faults


class Gpu:
    def __init__(self, device: GPUDevice, name: str, software: bool) -> None:
        self.device, self.name, self.software = device, name, software
        self.latency = 0.0  # the seconds that a wait takes when there is nothing to wait for
        self.most_bytes = math.inf  # in one binding
        self._heap: GPUBuffer | None = None
        self._held: set[tuple[int, str]] = set()  # in the heap

    def buffer(self, size: int, usage: Usage = Usage.STORAGE | Usage.COPY_SRC) -> GPUBuffer:
        return self.device.create_buffer(size=size, usage=int(usage | Usage.COPY_DST))

    def heap(self, inputs: Inputs) -> GPUBuffer:
        """The device's copy of the inputs' buffers, once the writes that it needs are queued."""
        held, self._held = self._held, set()
        if self._heap is None or self._heap.size < inputs.heap:
            if self._heap is not None:
                self._heap.destroy()
            self._heap, held = self.buffer(inputs.heap + SPARE), set()
        placed, write = inputs.placed(), self.device.queue.write_buffer
        for (offset, key), buffer in placed.items():
            if (offset, key) not in held:
                write(self._heap, offset, buffer.records.ravel().view(np.uint8))
        self._held = set(placed) or held
        return self._heap

    @property
    def speed(self) -> float:
        """A guess at its paths a second."""
        return 1e6 if self.software else 2e7

    def admit(self, named: bool) -> None:
        """A software adapter is slower than wasm, so it works only when it is asked for."""
        if self.software and not named:
            raise Unavailable(f"{self.name} is a software adapter.")

    def check_room(self, kernel: GpuKernel, pixels: int) -> None:
        """A picture that is too large is no fault of the GPU, which may take the next."""
        if (size := kernel.largest_binding(pixels)) > self.most_bytes:
            raise Unavailable(
                f"This picture needs a buffer of {math.ceil(size / 2**20)} MB, and the GPU's hold "
                f"{self.most_bytes // 2**20:.0f} MB, so the render uses wasm."
            )


class Pipeline:
    """A shader on a GPU. Whoever makes it compiles `descriptors` into `entries`."""

    def __init__(self, gpu: Gpu, code: str, guided: bool = False) -> None:
        self.gpu, self.pace, device = gpu, Pace(), gpu.device
        self.layout = device.create_bind_group_layout(
            entries=[
                {"binding": k, "visibility": _COMPUTE, "buffer": {"type": type}}
                for k, type in enumerate(BINDINGS)
            ]
        )
        layout = device.create_pipeline_layout(bind_group_layouts=[self.layout])
        module = device.create_shader_module(code=code)
        self.descriptors = {
            name: {"layout": layout, "compute": {"module": module, "entry_point": name}}
            for name in (ENTRIES + DENOISER_ENTRIES if guided else ENTRIES)
        }
        self.entries: dict[str, GPUComputePipeline] = {}
        self.timed: float | None = None  # its paths a second, once it has had its trial

    @property
    def speed(self) -> float:
        return self.timed or self.gpu.speed


class BoundTile(NamedTuple):
    tile: Tile
    sums: GPUBuffer


def _whole(bound: BoundTile, samples: int) -> Dispatch:
    return Dispatch(bound.tile.first, 0, bound.tile.pixels, 0, samples)


class Bindings:
    """One picture's buffers. `shown` is the most pixels that are developed at once."""

    def __init__(self, pipeline: Pipeline, kernel: GpuKernel, shown: int = 1) -> None:
        self._pipeline, self._kernel, self._gpu = pipeline, kernel, pipeline.gpu
        self._work = self._gpu.buffer(4 * len(Dispatch._fields), Usage.UNIFORM)
        sizes = len(kernel.inputs.words), 4, 4 * shown
        self._words, self.faults, self.bytes = map(self._gpu.buffer, sizes)
        self._buffers = [self._work, self._words, self.faults, self.bytes]
        self._layers: list[GPUBuffer] = []  # the denoiser's surfaces, lights and spare lights
        self.write(self._words, kernel.inputs.words)

    def bind(self, tile: Tile) -> BoundTile:
        """The tile, with sums of zero."""
        self._buffers.append(sums := self._gpu.buffer(4 * self._kernel.channels * tile.pixels))
        return BoundTile(tile, sums)

    def write(self, buffer: GPUBuffer, data: bytes) -> None:
        self._gpu.device.queue.write_buffer(buffer, 0, data)

    def render(self, bound: BoundTile, samples: range, gap: int = 0) -> None:
        """With a `gap`, the tile's pixels are runs with so many between them."""
        works = self._pipeline.pace.split(*bound.tile, samples)
        self._dispatch("render", bound, (work._replace(dx=gap) for work in works), {})

    def denoise(self, tiles: Sequence[BoundTile], width: int, samples: int) -> None:
        """Smooths the light of a whole picture, which a guided kernel's `develop` needs."""
        if not self._layers:
            features, light = self._kernel.layer_sizes(tiles[-1].tile.stop)
            self._layers = [self._gpu.buffer(size) for size in (features, light, light)]
            self._buffers += self._layers
        surfaces, lights, spare = self._layers
        for bound in tiles:
            self._dispatch("separate", bound, [_whole(bound, samples)], {6: lights, 7: surfaces})
        for dx, dy in STEPS:
            for bound in tiles:
                work = _whole(bound, samples)._replace(width=width, dx=dx, dy=dy)
                self._dispatch("blend", bound, [work], {3: surfaces, 4: lights, 6: spare})
            lights, spare = spare, lights

    def develop(self, bound: BoundTile, samples: int) -> None:
        lights = {4: self._layers[1]} if self._kernel.guided else {}
        self._dispatch("develop", bound, [_whole(bound, samples)], lights)

    def close(self) -> None:
        for buffer in self._buffers:
            buffer.destroy()

    def _dispatch(
        self,
        entry: str,
        bound: BoundTile,
        works: Iterable[Dispatch],
        instead: Mapping[int, GPUBuffer],
    ) -> None:
        # The group is made anew, since another picture may have used the heap meanwhile.
        device, words, heap = self._gpu.device, self._words, self._gpu.heap(self._kernel.inputs)
        buffers = self._work, words, words, heap, heap, bound.sums, self.faults, self.bytes
        entries = [
            {"binding": k, "resource": {"buffer": instead.get(k, b)}} for k, b in enumerate(buffers)
        ]
        group = device.create_bind_group(layout=self._pipeline.layout, entries=entries)
        for work in works:
            self.write(self._work, work.tobytes())
            encoder = device.create_command_encoder()
            compute = encoder.begin_compute_pass()
            compute.set_pipeline(self._pipeline.entries[entry])
            compute.set_bind_group(0, group)
            compute.dispatch_workgroups(work.groups)
            compute.end()
            device.queue.submit([encoder.finish()])
