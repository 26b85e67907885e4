"""On the desktop: wasm and native beside Mitsuba 3, and how time grows with pixels and spheres."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from timeit import repeat, timeit
from typing import Any

import numpy as np

import pyrt

from . import mitsuba_marble
from .common import MODES, error, print_table, reference_scene

PRESETS = (
    "bricks",
    "concrete",
    "veined_marble",
    "clouds",
    "leather",
    "terrain",
)
MARBLE = reference_scene("marble")
CPU = ("wasm", "native")


def _seconds(work: Callable[[], object]) -> float:
    """After one run that leaves compiled code in each renderer's cache."""
    return min(repeat(work, number=1, repeat=3)[1:])


def _against_mitsuba() -> None:
    theirs, rows = mitsuba_marble.renderer(), []
    for threads in (1, 2):
        jobs: list[Callable[[], Any]] = [partial(theirs, threads)]
        jobs += [partial(_linear, backend, threads) for backend in CPU]
        times = [_seconds(job) for job in jobs]
        pairs = zip(times, jobs, strict=True)
        cells = [f"{t:.2f} s, error {error(job(), 'marble'):.4f}" for t, job in pairs]
        rows.append([threads, *cells, *(f"{times[0] / t:.1f}×" for t in times[1:])])
    print_table(["Threads", "Mitsuba 3", *CPU, *(f"Speed-up, {name}" for name in CPU)], rows)


def _linear(backend: str, threads: int) -> Any:
    return pyrt.render(MARBLE, backend=backend, workers=threads).linear


def _native_against_wasm() -> None:
    """Whole calls of `render`, tracing included, which take turns so as to meet the same load."""
    rows = []
    for name in (*MODES, "rings", *PRESETS):
        jobs = [partial(pyrt.render, name, 400, 225, 48, backend=b, workers=1) for b in CPU]
        rounds = [[timeit(job, number=1) for job in jobs] for _ in range(2)]
        slow, fast = np.min(rounds, axis=0) * 1e9 / (400 * 225 * 48)
        rows.append([name, f"{slow:.0f} ns", f"{fast:.1f} ns", f"{slow / fast:.1f}×"])
    print_table(["One thread, a sample", *CPU, "Speed-up"], rows)


def _command() -> None:
    """A new process each time, on all cores."""

    def run(backend: str, samples: int, cache: str = "") -> None:
        with tempfile.TemporaryDirectory() as folder:
            options = "--backend", backend, "--samples", str(samples), "-o", f"{folder}/a.png"
            command = sys.executable, "-m", "pyrt", "render", "marble", *options
            environment = {**os.environ, "PYRT_CACHE_DIR": cache or folder}
            subprocess.run(command, env=environment, check=True, capture_output=True)

    rows = []
    with tempfile.TemporaryDirectory() as cache:
        for samples in (10, 100, 400):
            jobs = [partial(run, backend, samples) for backend in ("wasm", "auto", "native")]
            jobs.append(partial(run, "native", samples, cache))
            rows.append([samples, *(f"{_seconds(job):.2f} s" for job in jobs)])
    print_table(["`pyrt render marble`, samples", "wasm", "auto", "native", "native, cached"], rows)


def _nanoseconds(backend: str, scene: pyrt.Scene, width: int, height: int, samples: int) -> str:
    seconds = _seconds(lambda: pyrt.render(scene, width, height, samples, 0, backend, workers=1))
    return f"{1e9 * seconds / (width * height * samples):.0f} ns"


def _crowd(count: int) -> pyrt.Scene:
    """The marble scene, with small marble balls strewn over at most a tenth of the ground."""
    places = np.random.default_rng(0).uniform(-8, 8, (count - 2, 2))
    texture, radius = pyrt.NoiseTexture("marble"), min(0.2, 0.2 * (200 / count) ** 0.5)
    balls = [pyrt.Sphere((x, radius, z), radius, texture) for x, z in places]
    return pyrt.Scene([*pyrt.two_perlin_spheres(texture).shapes, *balls])


def main() -> None:
    _against_mitsuba()
    _native_against_wasm()
    _command()
    sizes = (400, 225, 100), (1920, 1080, 8), (3840, 2160, 4)
    rows = [[b, *(_nanoseconds(b, MARBLE, *size) for size in sizes)] for b in CPU]
    print_table(["One thread, a sample", *(f"{w}×{h}" for w, h, _ in sizes)], rows)
    counts = 2, 20, 200, 10_000
    rows = [[b, *(_nanoseconds(b, _crowd(n), 400, 225, 64) for n in counts)] for b in CPU]
    print_table(["One thread, a sample", *(f"{n:,} spheres" for n in counts)], rows)


if __name__ == "__main__":
    main()
