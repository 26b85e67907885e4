"""The desktop's driver: it hands the schedule's tasks to workers, and waits."""

from __future__ import annotations

import logging
import math
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from functools import cached_property
from itertools import islice
from time import perf_counter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors.notices import warn
from ..images.denoising import CHANNELS, narrowed
from ..integrator import Job
from ..ir.graph import walk
from ..shading.texture import MAX_ALBEDO, Fault, describe_faults
from ..tracing.tree import leaves
from . import native
from .audit.jobs import check_agreement
from .chooser import WORTH, BackendError, Chooser, Unavailable
from .denoiser import denoise
from .desktop import SUCCESSORS, Backend, NumpyBackend, Preparing, WasmBackend
from .executors import count_workers, pool
from .film import Film, Sums
from .numpy import rehearsal, samples_to_fill
from .planner import BATCH, SHORTEST_TIMING, cut, tile_size
from .schedule import Schedule, Task

Progress = Callable[[int, int], object]

_FEW_PATHS = 144
_IN_FLIGHT_ELSEWHERE = 64  # tasks, for an executor whose size is not known
_TAKEN_OVER = (
    "%s took over from the CPU. It rounds differently, so the last bits may differ from "
    "run to run. Name a back end for a result that repeats exactly."
)


class _Result(NamedTuple):
    sums: Sums
    faults: int
    seconds: float


def _advance(backend: Backend, sums: Sums, first: int, samples: range) -> _Result:
    """One task. It returns new sums and changes nothing, so it may run anywhere, or twice."""
    began, channels = perf_counter(), sums.shape[1]
    wide = np.zeros((len(sums), max(channels, backend.channels)), np.float32)
    if samples.start:
        wide[:, :channels] = sums
    faults = backend.add(wide, first, samples)
    return _Result(wide[:, :channels], faults, perf_counter() - began)


def warn_of_range(colors: NDArray[np.float32]) -> None:
    """For flat pictures, whose kernels let any finite number pass."""
    found = {Fault.NEGATIVE: colors.min() < -1e-4, Fault.TOO_BRIGHT: colors.max() > MAX_ALBEDO}
    for message in describe_faults(sum(fault for fault in found if found[fault])):
        warn(message)


class Driver:
    """Traces a job, and fills a film with it. `backend` is the one at work, or the last.

    With an executor `auto` keeps to wasm, or each worker would choose for itself, and unseen.
    `audit` compares the user's compiled code with NumPy.
    """

    def __init__(
        self,
        job: Job,
        backend: str = "auto",
        workers: int | None = None,
        executor: Executor | None = None,
        audit: bool = True,
    ) -> None:
        self._job, self._workers, self._executor = job, count_workers(workers), executor
        offered = [] if executor else [name for name, s in SUCCESSORS.items() if s.is_offered()]
        self._chooser = Chooser(backend, offered, warn)
        self._program = self._chooser.trace(job)
        # Rasters are filled here and now, since Ctrl-C would not reach another thread.
        if self._program:
            self._program.inputs(job)
        else:
            with np.errstate(all="ignore"):
                list(islice(rehearsal(job, _FEW_PATHS), 2))
        if audit:
            self.audit()
        self._opened: dict[str, Backend] = {}
        self._preparing: dict[str, Preparing] = {}
        self._outdated: set[str] = set()  # the back ends that hold an earlier job's inputs
        self._schedule = Schedule(self._chooser)
        self._warm = 0, 0.0  # the paths and the seconds of the tiles that waited for no compiler
        self._has_told = False  # that a GPU took over
        if self._chooser.awaited:
            self._prepare(self._chooser.awaited)
            self._adopt(self._chooser.awaited)

    @cached_property
    def backend(self) -> Backend:
        """Opened late, so that wasm is not printed for a job that machine code takes at once."""
        return self._chosen()

    def audit(self) -> None:
        if self._program:  # a global that has changed shows in the graph's size
            size = len(walk(leaves((self._program.spawn, self._program.bounce or ()))))
            for notice in check_agreement(self._job, size):
                warn(notice)

    def new_film(self) -> Film:
        return Film(int(self._job.width), int(self._job.height), self._channels)

    @property
    def _channels(self) -> int:
        guides = self._program.channels if self._program else CHANNELS
        return guides if self._job.guided else 3

    def develop(self, film: Film) -> NDArray[np.float32]:
        """The film's colours, denoised if it has guides. That is the film's last use."""
        means, compiled = film.develop(last=True), self._program is not None
        if not self._job.guided:
            return means
        guides = means if compiled else narrowed(means)
        return denoise(guides, max(film.samples, 1), self._workers, compiled)

    def sketch(self, width: int, height: int, samples: int) -> Film:
        """A small film of the same picture, on this machine. It waits for no successor."""
        job, film = self._job.resized(width, height), Film(width, height, self._channels)
        kind = native.NativeBackend if self._chooser.current == "native" else WasmBackend
        backend: Backend = kind(self._program, job) if self._program else NumpyBackend(job)
        tiles = cut(film.pixels, tile_size(film.pixels, self._workers, backend.tiles, BATCH))
        with pool(self._workers) as workers:
            taken = range(samples)
            work = [
                workers.submit(_advance, backend, film.sums[x.rows], x.first, taken) for x in tiles
            ]
            for tile, future in zip(tiles, work, strict=True):
                film.store(tile, taken, future.result().sums)
        return film

    def take(self, job: Job) -> None:
        """Goes on with a job that differs only in its kernel's inputs."""
        self._job, self._outdated = job, {*self._opened, *self._preparing}

    def expect(self, paths: int) -> None:
        """Prepares at once for so much work, if it will be asked for in parts."""
        if self._program and "native" in self._chooser.candidates:
            lanes = paths / self._workers
            self._review(native.guess_wasm(self._program.fingerprint, lanes), begun=False)

    def render(self, film: Film, samples: int, progress: Progress | None = None) -> None:
        """Takes the samples. After an interruption the film still develops, with fewer."""
        total, self._warm = film.pixels * samples, (0, 0.0)
        self.expect(total - film.paths)
        with pool(self._workers, self._executor) as workers:
            while film.samples < samples:
                self._hand_over()
                for _ in self._fill(film, samples, workers):
                    if progress:
                        progress(film.paths, total)
                    paths, seconds = self._warm
                    if film.samples < samples:
                        pace = seconds / paths if seconds > SHORTEST_TIMING else 0.0
                        self._review(pace * (total - film.paths), begun=True)
        if self._program and "native" in self._chooser.candidates:
            native.note_wasm(self._program.fingerprint, self._warm[1])

    def _fill(self, film: Film, samples: int, workers: Executor) -> Iterator[None]:
        """Yields after each tile that it stores, for as long as this back end is the chosen one."""
        backend, count = self.backend, min(self._workers, self.backend.workers)
        size = tile_size(film.pixels, count, backend.tiles, BATCH)
        in_flight = _IN_FLIGHT_ELSEWHERE if self._executor else 2 * count - 1
        # With more tasks than tiles, a pixel's next pass could begin before its last has ended.
        in_flight = min(in_flight, film.pixels // size or 1)
        at_once = min(count, in_flight)
        cold = 0 if backend.name == "webgpu" else at_once  # tiles that may wait for a compiler
        fewest = samples_to_fill(film.pixels) if backend.name == "numpy" else 1
        tempo = BATCH._replace(fewest_samples=fewest)
        tasks = self._schedule.tasks(backend, film, samples, size, lambda: tempo)
        running: deque[tuple[Task, Future[_Result]]] = deque()
        try:
            while True:
                for task in islice(tasks, in_flight - len(running)):
                    work = backend, film.sums[task.tile.rows], task.tile.first, task.samples
                    running.append((task, workers.submit(_advance, *work)))
                if not running or self._chooser.current != backend.name:
                    return
                task, future = running.popleft()
                sums, faults, seconds = future.result()
                film.store(*task, sums)
                self._schedule.note(backend, task.paths, seconds, faults)
                if (cold := cold - 1) < 0:
                    wait = seconds / at_once
                    self._schedule.note_wait(backend, task.paths, wait, not film.frontier)
                    self._warm = self._warm[0] + task.paths, self._warm[1] + wait
                yield
        except BackendError as error:
            self._chooser.failed(backend.name, error)
        finally:
            for _, future in running:
                future.cancel()

    def _review(self, seconds_left: float, begun: bool) -> None:
        """Prepares the successors that so much work is worth. Until it has `begun`, that waits."""
        worth = dict(WORTH) if begun else dict.fromkeys(WORTH, math.inf)
        if self._program and "native" in self._chooser.candidates:
            worth["native"] = native.break_even(self._program.fingerprint, begun)
        for name in self._chooser.due(seconds_left, worth):
            self._prepare(name)
        for name, future in list(self._preparing.items()):
            if future.done() or (name == "native" and not begun):
                self._adopt(name)

    def _prepare(self, name: str) -> None:
        assert self._program
        named = not self._chooser.automatic
        self._preparing[name] = SUCCESSORS[name].prepare(self._program, self._job, named)

    def _adopt(self, name: str) -> None:
        try:
            self._opened[name] = self._preparing.pop(name).result()
        except BackendError as error:
            if isinstance(error, Unavailable) and not self._chooser.automatic:
                raise
            self._chooser.failed(name, error)
        else:
            if name == "webgpu":
                self._schedule.race.enter(name, self._opened[name].speed, latency=0.0)
            self._chooser.ready(name)

    def _chosen(self) -> Backend:
        name, program = self._chooser.current, self._program
        if name not in self._opened:
            self._opened[name] = (
                WasmBackend(program, self._job) if program else NumpyBackend(self._job)
            )
        elif name in self._outdated:
            self._opened[name].take(self._job, program)
        self._outdated.discard(name)
        return self._opened[name]

    def _hand_over(self) -> None:
        before, self.backend = self.backend, self._chosen()
        if self.backend is not before and self.backend.name == "webgpu" and not self._has_told:
            self._has_told = True
            logging.getLogger("pyrt").info(_TAKEN_OVER, self.backend.title)
