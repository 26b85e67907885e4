"""The back ends behind one asynchronous interface, so that the worker stays free to answer."""

from __future__ import annotations

import asyncio
from collections.abc import Iterator
from functools import cached_property
from typing import Protocol
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray
from pyodide.ffi import JsProxy, to_js

from ..backends import engine, wasm
from ..backends import numpy as reference
from ..backends.film import Film, Sums
from ..backends.planner import INTERACTIVE, cut, tile_size
from ..backends.program import Program
from ..backends.schedule import Paced
from ..images.denoising import CHANNELS, NARROW_CHANNELS, narrowed
from ..integrator import Job
from ..ir.buffer import Buffer
from .plans import filter_plan, plan, windows


class AsyncBackend(Paced, Protocol):
    """One picture's running sums. Its methods are called one at a time, but for `close`."""

    workers: int

    async def add(self, samples: range) -> int:
        """Adds these samples to every pixel. Returns fault bits."""

    async def develop(self, image: JsProxy, samples: int) -> None:
        """Fills an ImageData with the mean. It follows each `add`."""

    async def read(self) -> Sums: ...

    async def write(self, sums: Sums) -> None:
        """Takes over from another back end."""

    def close(self) -> None:
        """Drops the sums, and any work under way."""


class AsyncNumpy:
    name, workers, speed, latency = "numpy", 1, reference.SPEED, 0.0

    def __init__(self, job: Job) -> None:
        self._job = job
        self._film = Film(int(job.width), int(job.height), CHANNELS if job.guided else 3)

    async def add(self, samples: range) -> int:
        faults, film = 0, self._film
        for tile in cut(len(film.sums), reference.TILES[-1]):
            sums = film.sums[tile.rows]
            faults |= reference.render_tile(self._job, sums, tile.first, samples)
            film.store(tile, samples, sums)
            await asyncio.sleep(0)
        return faults

    async def develop(self, image: JsProxy, samples: int) -> None:
        shown = self._job.tone.to_rgba(colors(self._film.develop(), samples))
        image.data.assign(shown.ravel())

    async def read(self) -> Sums:
        return self._film.sums

    async def write(self, sums: Sums) -> None:
        self._film.sums = sums

    def close(self) -> None:
        pass


class AsyncWasm:
    """The sums stay outside Python's heap, in the tiles of web/runtime/pool.js."""

    name, speed, latency = "wasm", wasm.SPEED, 0.0

    def __init__(
        self, program: Program, job: Job, pool: JsProxy, workers: int, prompt: bool = False
    ) -> None:
        kernel = wasm.kernel(program, job, engine.has_relaxed_simd())
        self.workers, self._pixels = workers, int(job.width) * int(job.height)
        self._channels, self._job = kernel.channels, job
        self._tile = tile_size(self._pixels, workers, wasm.TILES, INTERACTIVE)
        fields = plan(kernel, self._pixels, engine.compile_module, _shared)
        fields |= {"tile": self._tile, "workers": workers, "prompt": prompt}
        self._tiles = pool.open(to_js(fields))

    async def add(self, samples: range) -> int:
        return int(await self._tiles.add(samples.start, len(samples)))

    async def develop(self, image: JsProxy, samples: int) -> None:
        if self._job.guided:
            await self._tiles.denoise(image, self._filter, samples)
        else:
            self._tiles.develop(image)

    async def read(self) -> Sums:
        sums = np.empty((self._pixels, self._channels), np.float32)
        for held, rows in self._pair(sums):
            held.assign_to(rows)
        return sums

    async def write(self, sums: Sums) -> None:
        for held, rows in self._pair(sums):
            held.assign(rows)

    def close(self) -> None:
        self._tiles.close()

    @cached_property
    def _filter(self) -> JsProxy:
        job, relaxed = self._job, engine.has_relaxed_simd()
        fields = filter_plan(job, self._channels, relaxed, engine.compile_module)
        return to_js({**fields, "windows": windows(job, self.workers)})

    def _pair(self, sums: Sums) -> Iterator[tuple[JsProxy, NDArray[np.uint8]]]:
        """Each tile's bytes, with its part of `sums`."""
        for held, tile in zip(self._tiles.sums(), cut(self._pixels, self._tile), strict=False):
            yield held, sums[tile.rows].ravel().view(np.uint8)


def colors(means: NDArray[np.float32], samples: int) -> NDArray[np.float32]:
    """Those of a film's means, which are denoised in this worker if they include guides."""
    if means.shape[2] < NARROW_CHANNELS:
        return means[..., :3]
    from ..backends.denoiser import denoise

    return denoise(narrowed(means), samples)


_copies: WeakKeyDictionary[Buffer, JsProxy] = WeakKeyDictionary()


def _shared(buffer: Buffer) -> JsProxy:
    """A buffer's one copy in JavaScript, by whose identity the pool knows what a worker holds."""
    if buffer not in _copies:
        _copies[buffer] = to_js(buffer.records.ravel().view(np.uint8))
    return _copies[buffer]
