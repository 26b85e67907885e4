"""The reference back end: the integrator run on arrays, dropping dead paths at each bounce."""

from collections.abc import Iterator
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from ..integrator import Job
from ..integrator.step import Step
from ..shading.definition import Definition
from ..shading.graph import untraced
from ..tracing.tree import map_leaves

T = TypeVar("T")
Indices = NDArray[np.integer]

TILES = range(8192, 16384 + 1, 8192)  # small enough for the temporaries to stay in cache
SPEED = 1e5  # a guess at paths a second
_FEWEST = 67  # with fewer points, their axis could be taken for a colour's or a short table's


def _narrow(leaf: object) -> object:
    """Keeps values at 32 bits, where NumPy would widen them."""
    if isinstance(leaf, np.ndarray) and leaf.itemsize == 8:
        return leaf.astype(np.float32 if leaf.dtype.kind == "f" else np.int32)
    return np.float32(leaf) if isinstance(leaf, float) else leaf


def _narrowed(job: Job) -> Job:
    """A file's parameters stay Python's floats, as those are that a trace fixes."""
    return map_leaves(_narrow, job, Definition)


def _padded(indices: Indices) -> Indices:
    return np.resize(indices, _FEWEST) if len(indices) < _FEWEST else indices


def _keep(path: T, lanes: Indices, count: int) -> T:
    return map_leaves(lambda x: _narrow(np.broadcast_to(x, count)[lanes]), path)


def _steps(job: Job, pixels: NDArray[np.int32], samples: range) -> Iterator[tuple[Step, Indices]]:
    """Each step of all the paths, with the live ones' numbers. Those count sample by sample."""

    def sample_of(slots: Indices) -> np.uint32 | Indices:
        if len(samples) == 1:  # which spares the sampler most of its work
            return np.uint32(samples.start)
        return (samples.start + slots // len(pixels)).astype(np.uint32)

    live = len(pixels) * len(samples)
    slots = _padded(np.arange(live, dtype=np.int32))
    step = job.spawn(np.tile(pixels, len(samples))[slots], sample_of(slots))
    for depth in range(1, job.integrator.depth + 1):
        yield step, slots[:live]
        survivors = np.flatnonzero(np.broadcast_to(step.alive, len(slots))[:live])
        if depth == job.integrator.depth or not len(survivors):
            break
        live, lanes = len(survivors), _padded(survivors)
        path, slots = _keep(step.path, lanes, len(slots)), slots[lanes]
        step = job.bounce(path, sample_of(slots), np.uint32(depth))


def samples_to_fill(pixels: int) -> int:
    """How many samples of so few pixels run together. Short arrays would be mostly overhead."""
    return TILES[0] // pixels or 1


def render_tile(job: Job, sums: NDArray[np.float32], first: int, samples: range) -> int:
    """Adds samples to `sums`, whose rows are the pixels from `first` on. Returns fault bits."""
    job, faults = _narrowed(untraced(job)), 0
    pixels = np.arange(first, first + len(sums), dtype=np.int32)
    together = samples_to_fill(len(sums))
    with np.errstate(all="ignore"):
        for at in range(0, len(samples), together):
            batch = samples[at : at + together]
            lights = []
            for step, slots in _steps(job, pixels, batch):
                lights.append((step.light[: sums.shape[1]], slots))
                faults |= int(np.bitwise_or.reduce(np.ravel(step.faults)))
            # Sample by sample, so that no bit depends on how many of them ran together.
            for start in range(0, len(batch) * len(sums), len(sums)):
                for channels, slots in lights:
                    own = slice(*slots.searchsorted((start, start + len(sums))))
                    rows = slots[own] - start
                    for channel, light in enumerate(channels if len(rows) else ()):
                        sums[rows, channel] += light[own] if np.ndim(light) else light
    return faults


def rehearsal(job: Job, paths: int) -> Iterator[object]:
    """Runs so many paths from all over the picture, top to bottom, a bounce at each turn."""
    steps = np.arange(paths) + 0.5
    rows, columns = steps / paths * job.height, steps * 0.618034 % 1 * job.width
    pixels = rows.astype(np.int32) * job.width + columns.astype(np.int32)
    return _steps(_narrowed(job), pixels, range(1))


def rehearse(job: Job, paths: int = 144) -> None:
    """Runs a few paths to their ends, so that a plain bug raises its error."""
    with np.errstate(all="ignore"):
        list(rehearsal(job, paths))
