"""Compiles each demo's default picture, plain and denoised, for web/runtime/head-start.js."""

from __future__ import annotations

import gzip
import json
import math
from collections.abc import Callable
from itertools import product
from pathlib import Path

from pyrt.backends import wasm
from pyrt.backends.chooser import Chooser
from pyrt.backends.desktop import WasmBackend
from pyrt.backends.engine import RELAXED_PROBE
from pyrt.backends.planner import (
    FILTER_SPEED,
    INTERACTIVE,
    REMAINDER,
    Tally,
    sketch_size,
    tile_size,
)
from pyrt.backends.schedule import Schedule
from pyrt.browser import demo as requests
from pyrt.browser.plans import filter_plan, plan, windows
from pyrt.integrator import Job
from pyrt.library.demos import DEMOS, Demo

from .environment import cached
from .runtime import pyrt_sources

SIMD = {"relaxed": True, "plain": False}
KINDS = {"usual": False, "denoised": True}  # a page fetches only the one that it shows
WORKERS = range(1, 17)  # the sizes of a page's pool
PIECE = 1024  # bytes


def head_starts(publish: Callable[[Path], str]) -> dict[str, dict[str, object]]:
    """By demo, its files' addresses, and the module that tells a browser which one it can run."""
    folder = cached("head-starts", [*pyrt_sources(), Path(__file__)], _write)
    return {
        name: {
            kind: {simd: publish(folder / f"{name}.{kind}.{simd}.kernel") for simd in SIMD}
            for kind in KINDS
        }
        | {"probe": list(RELAXED_PROBE), "samples": demo.file.view.samples}
        for name, demo in DEMOS.items()
    }


def _write(folder: Path) -> None:
    for name, demo in DEMOS.items():
        for (kind, denoise), (simd, relaxed) in product(KINDS.items(), SIMD.items()):
            recipe = _compile(demo, relaxed, denoise)
            (folder / f"{name}.{kind}.{simd}.kernel").write_bytes(_pack(recipe))


def _compile(demo: Demo, relaxed: bool, denoise: bool) -> dict[str, object]:
    """What pyrt.browser.render would do on WebAssembly, if its guess at the speed were right."""
    picture, settings, _ = requests.prepare(demo, {})
    size, total = (settings["width"], settings["height"]), settings["samples"]

    def stage(width: int, height: int) -> dict[str, object]:
        job = Job(picture, width, height, settings["seed"], tone=demo.tone, denoise=denoise)
        kernel = wasm.prepare(job, relaxed)
        pixels = width * height
        return {
            "size": (width, height),
            "plan": plan(kernel, pixels, bytes, lambda buffer: buffer.records.tobytes()),
            "tiles": [tile_size(pixels, workers, wasm.TILES, INTERACTIVE) for workers in WORKERS],
            "filter": filter_plan(job, kernel.channels, relaxed, bytes) if job.guided else None,
            "windows": [windows(job, workers) for workers in WORKERS] if job.guided else None,
        }

    pixels, schedule = math.prod(size), Schedule(Chooser("wasm", (), print))
    filtering = 1 / FILTER_SPEED if denoise else 0.0  # seconds to a pixel
    # A denoised frame is dear, and no drag waits for these passes, so they are the longest.
    tempo = INTERACTIVE.at_least(INTERACTIVE.most_seconds) if denoise else INTERACTIVE
    passes = schedule.tasks(WasmBackend, Tally(pixels), total, pixels, lambda: tempo)
    stops = [task.samples.stop for task in passes]
    sketch = sketch_size(*size, 1 / (1 / wasm.SPEED + filtering))
    return {
        "sketch": sketch and stage(*sketch),
        "picture": stage(*size),
        "stops": stops,
        "remainder": REMAINDER,
    }


def _pack(value: object) -> bytes:
    """The gzip of a line of JSON, and then of the bytes that each {"spans": …} in it joins.

    A sketch shares nearly all its bytes with its picture, too far apart for gzip to notice.
    """
    spans: dict[bytes, tuple[int, int]] = {}

    def place(piece: bytes) -> tuple[int, int]:
        start = sum(map(len, spans))
        return spans.setdefault(piece, (start, start + len(piece)))

    def cut(content: bytes) -> dict[str, object]:
        return {"spans": [place(content[at : at + PIECE]) for at in range(0, len(content), PIECE)]}

    line = json.dumps(value, default=cut).encode()
    return gzip.compress(b"".join([line, b"\n", *spans]), mtime=0)
