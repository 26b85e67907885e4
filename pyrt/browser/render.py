"""The page's driver: one progressive render, which sends the page a frame after each pass."""

from __future__ import annotations

import asyncio
import math
from collections import defaultdict
from collections.abc import Mapping
from time import perf_counter
from typing import Any, Protocol

import js
import numpy as np
from pyodide.ffi import JsProxy

from ..backends.chooser import BackendError, Chooser, Mismatch, Unavailable
from ..backends.planner import (
    FILTER_SPEED,
    FIRST_PICTURE_SECONDS,
    INTERACTIVE,
    Speed,
    Tally,
    Tempo,
    Tile,
    sketch_size,
)
from ..backends.program import trace_cached
from ..backends.schedule import Schedule, Task
from ..images.image import Image
from ..integrator import Job
from ..integrator.step import Integrator
from ..scene.scene import Scene
from .backends import AsyncBackend, AsyncNumpy, AsyncWasm, colors
from .gpu import GPU, Standing
from .plans import Begun


class Reply(Protocol):
    def __call__(self, type: str, payload: JsProxy | None = None, **fields: object) -> None:
        """Answers a request. The fields are JSON; a payload is an ImageData or a Uint8Array."""


STILL = 0.3  # seconds. Checks wait for the picture to stand still, so that no drag waits for them.
MOST_DENOISED = 9_000_000  # pixels: above 4K. Each has 80 bytes of sums, and a file doubles that.
FILTERING = 0.25  # of the time of a pass, the most that denoising its frame should add
_speeds = {"numpy": Speed(), "wasm": Speed()}  # one render's are the best guess for the next
_filters: dict[str, Speed] = defaultdict(Speed)  # the denoiser's, in pixels a second


class Render:
    """`settings` holds a seed, and the values of `options.image_params`.

    With `haste` among them, the first picture comes that many times sooner, and coarser. With
    `audit`, the user's code is compared with NumPy. `tone` is the display transform. It ends
    early after so many `seconds`, and begins at full size if `sketch` is false.
    """

    def __init__(
        self, picture: Scene | Integrator, settings: Mapping[str, Any], pool: JsProxy, reply: Reply
    ) -> None:
        self._settings, self._pool, self._reply = settings, pool, reply
        self.size: tuple[int, int] = settings["width"], settings["height"]
        self._denoise = settings["denoise"]
        if self._denoise and math.prod(self.size) > MOST_DENOISED:
            self._denoise = False
            self._notify(
                f"A tab denoises at most {MOST_DENOISED:,} pixels, so this is not denoised."
            )
        seed, tone = settings["seed"], settings.get("tone")
        self.job = Job(picture, *self.size, seed, tone=tone, denoise=self._denoise)
        offered = ["webgpu"] if GPU.is_offered else []
        self._chooser = Chooser(settings["backend"], offered, self._notify)
        self._program = self._chooser.trace(self.job, cached=True)
        self._workers: int = settings["workers"] or pool.size
        self._standing = GPU.standing(self._program, self._workers) if self._program else Standing()
        # A GPU's pass cannot be cancelled, so it is never planned by another program's speed.
        speeds = {**_speeds, "webgpu": self._standing.speed}
        self._schedule = Schedule(self._chooser, self._standing.race, speeds)
        self._recall_gpu()
        self.backend = self._open(self.job)
        self._done = Tally(math.prod(self.size))
        self._preparing: asyncio.Task[None] | None = None
        self._resumed = asyncio.Event()
        self._resumed.set()
        self._sums = asyncio.Lock()  # held while they are between two whole numbers of samples
        self._has_gpus_samples = self._is_checked = False

    @property
    def samples(self) -> int:
        return self._done.samples

    async def take_over(self, begun: Begun) -> None:
        """Goes on from the samples that the page took, and shows, before Python was there."""
        self.pause(begun.paused)
        if begun.samples:
            async with self._sums:
                await self.backend.write(begun.sums.reshape(self._done.pixels, -1))
                self._done = Tally(self._done.pixels, begun.samples)

    async def run(self) -> None:
        try:
            await self._passes()
        except BackendError as error:  # its sums are lost, and the CPU takes the same samples again
            self._fail(error)
            self.close()
            self._has_gpus_samples = False
            self.backend = self._open(self.job)
            await self._passes()

    async def _passes(self) -> None:
        speed = 1 / (1 / self._schedule.speed(self.backend) + self._filter_seconds())
        size = sketch_size(*self.size, speed / self._settings.get("haste", 1))
        if size and not self.samples and self._settings.get("sketch", True):
            await self._sketch(size)
        if self._chooser.awaited:
            await self._prepare()
        total, done = self._settings["samples"], self._done
        still_at, is_audited = perf_counter() + STILL, not self._settings.get("audit")
        end = perf_counter() + self._settings.get("seconds", math.inf)
        while done.samples < total:
            await self._hand_over()
            # The pool cuts a pass into tiles itself, so each task is a whole pass.
            for task in self._schedule.tasks(self.backend, done, total, done.pixels, self._tempo):
                await self._pass(task)
                if perf_counter() > end:
                    return
                is_still = done.samples == total or perf_counter() > still_at
                if is_still or not self._resumed.is_set():
                    await self._check_gpu()
                if is_still and not is_audited:
                    is_audited = True
                    self._audit()
                if self._chooser.due(math.inf):  # a visitor's next picture will want the shader too
                    self._preparing = asyncio.ensure_future(self._prepare())

    def _tempo(self) -> Tempo:
        return INTERACTIVE.at_least(self._filter_seconds() * self._done.pixels / FILTERING)

    async def _pass(self, task: Task) -> None:
        if not self._resumed.is_set():
            self._reply("paused")
            await self._resumed.wait()
        async with self._sums:
            backend, began = self.backend, perf_counter()
            await self._add(backend, task)
            self._done.count(*task)
            await self._show(backend, self.size, self.samples)
        self._schedule.note_wait(backend, task.paths, perf_counter() - began, ends_pass=True)
        self._has_gpus_samples |= backend.name == "webgpu"

    def pause(self, paused: bool) -> None:
        """Takes effect when the pass ends."""
        (self._resumed.clear if paused else self._resumed.set)()

    async def image(self) -> Image:
        """The picture so far."""
        async with self._sums:
            if not (samples := self.samples):
                raise ValueError("There is no picture to save yet.")
            try:
                sums = await self.backend.read()
            except BackendError:
                raise ValueError("The GPU has lost this picture. Press Restart.") from None
            means = (sums if self.job.guided else sums[:, :3]) / np.float32(samples)
            linear = colors(means.reshape(*self.size[::-1], -1), samples)
            return Image(linear, samples, self.backend.name, self.job.tone)

    def close(self) -> None:
        self._done = Tally(self._done.pixels)
        if self._preparing:
            self._preparing.cancel()
        self.backend.close()

    def _notify(self, message: str) -> None:
        self._reply("notice", message=message)

    def _audit(self) -> None:
        from ..backends.audit.jobs import check_agreement

        for notice in check_agreement(self.job) if self._program else ():
            self._notify(notice)

    async def _check_gpu(self) -> None:
        """The trial may have seen other settings, and a fault may show only with these."""
        if self._chooser.automatic and self._has_gpus_samples and not self._is_checked:
            assert self._program
            self._is_checked = True
            await GPU.pipeline(self._program).check(self._program, self.job)

    def _recall_gpu(self) -> None:
        """Goes by what earlier renders have learnt. The first picture is for the quickest."""
        chooser, standing = self._chooser, self._standing
        if not (self._program and chooser.candidates):
            return
        if chooser.automatic and standing.is_wrong:
            chooser.failed("webgpu", Unavailable())
        elif GPU.at_hand(self._program) and (standing.has_passed or not chooser.automatic):
            chooser.ready("webgpu")
            sketch = int(_speeds["wasm"].believed(AsyncWasm.speed) * FIRST_PICTURE_SECONDS)
            chooser.weigh(standing.race, min(math.prod(self.size), sketch))

    def _open(self, job: Job) -> AsyncBackend:
        if not self._program:
            return AsyncNumpy(job)
        # A program whose floats are built in has its size built in too.
        program = self._program if job is self.job else trace_cached(job)
        if self._chooser.current == "webgpu" and (job is self.job or GPU.at_hand(program)):
            try:
                return GPU.pipeline(program).open(program, job)
            except Unavailable as error:
                self._fail(error)
        # A denoised picture's passes are long, and so are the tiles that a slider would wait for.
        prompt = job is self.job and job.guided and "haste" in self._settings
        return AsyncWasm(program, job, self._pool, self._workers, prompt)

    async def _prepare(self) -> None:
        assert self._program
        try:
            await GPU.prepare(self._program, self.job, named=not self._chooser.automatic)
        except BackendError as error:
            self._fail(error)
        else:
            self._chooser.ready("webgpu")

    def _fail(self, error: BackendError) -> None:
        if isinstance(error, Mismatch):  # a texture that magnifies rounding is no fault of the GPU
            self._standing.is_wrong = True
        elif not isinstance(error, Unavailable):
            GPU.give_up()
        self._chooser.failed("webgpu", error)

    def _filter_seconds(self) -> float:
        """What the denoiser adds to a frame, for each pixel."""
        speed = _filters[self.backend.name].believed(FILTER_SPEED * self.backend.workers)
        return 1 / speed if self.job.guided else 0.0

    async def _sketch(self, size: tuple[int, int]) -> None:
        backend = self._open(self.job.resized(*size))
        try:
            await self._add(backend, Task(Tile(0, math.prod(size)), range(1)))
            await self._show(backend, size, 1)
        finally:
            backend.close()

    async def _hand_over(self) -> None:
        if self._chooser.current != self.backend.name:
            async with self._sums:
                sums = await self.backend.read() if self.samples else None
                self.backend.close()
                self.backend = self._open(self.job)
                if sums is not None:
                    await self.backend.write(sums)

    async def _add(self, backend: AsyncBackend, task: Task) -> None:
        began = perf_counter()
        faults = await backend.add(task.samples)
        self._schedule.note(backend, task.paths, perf_counter() - began, faults)

    async def _show(self, backend: AsyncBackend, size: tuple[int, int], samples: int) -> None:
        image, began = js.ImageData.new(*size), perf_counter()
        await backend.develop(image, samples)
        if self.job.guided and samples > 1:  # a first frame may have waited for a compiler
            guess = FILTER_SPEED * backend.workers
            _filters[backend.name].note(guess, math.prod(size), perf_counter() - began)
        self._reply(
            "frame",
            image,
            width=self.size[0],
            height=self.size[1],
            samples=self.samples,
            total=self._settings["samples"],
            backend=backend.name,
            workers=backend.workers,
        )
