"""What web/runtime/pool.js is told of a kernel, by a page's Python or by the site's build."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from ..backends.film import Sums
from ..backends.wasm import WasmKernel
from ..integrator import Job
from ..ir.buffer import Buffer


class Begun(NamedTuple):
    """A render as web/runtime/head-start.js leaves it."""

    sums: Sums
    samples: int
    paused: bool


def plan(
    kernel: WasmKernel,
    pixels: int,
    module: Callable[[bytes], object],
    data: Callable[[Buffer], object],
) -> dict[str, object]:
    """A `Plan`, but for its tiles and workers. The functions give the form that JavaScript gets."""
    return {
        "module": module(kernel.module),
        "inputs": kernel.inputs.words,
        "buffers": [
            {"at": kernel.layout.heap + offset, "data": data(buffer)}
            for (offset, _), buffer in kernel.inputs.placed().items()
        ],
        "layout": kernel.layout._asdict(),
        "channels": kernel.channels,
        "pixels": pixels,
    }


def filter_plan(
    job: Job, channels: int, relaxed: bool, module: Callable[[bytes], object]
) -> dict[str, object]:
    """A `Filter` of web/runtime/windows.js, but for its windows."""
    from ..backends import denoiser  # a page that does not denoise never waits for it

    made = denoiser.module(channels, relaxed, job.tone.tonemap)
    return {
        "module": module(made.code),
        "inputs": made.layout.pack(job.tone).words,
        "layout": made.addresses._asdict(),
        "border": denoiser.BORDER,
    }


def windows(job: Job, workers: int) -> list[list[list[int]]]:
    from ..backends import denoiser

    cut = denoiser.windows(int(job.width), int(job.height), workers)
    return [[list(columns), list(rows)] for columns, rows in cut]
