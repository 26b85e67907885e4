"""Erosion on one thread: its stencil compiled and on NumPy, and the whole of it at three sizes."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from unittest.mock import patch

import numpy as np

import pyrt
from pyrt.backends import native
from pyrt.noise import Simplex, fbm
from pyrt.rasters import cache, erosion, runoff
from pyrt.rasters.passes import Floats

from .common import print_table

SIDE, STEPS = 1024, 10
WEATHER = runoff.Weather(0.01, 1.0, 2.5, 0.05)


def heights(side: int) -> Floats:
    return pyrt.Raster(lambda uv: fbm(Simplex(frequency=2, period=1), uv, 8), side).values


def seconds(work: Callable[[], object]) -> float:
    """The best of three, so that compiling does not count."""

    def once() -> float:
        start = time.process_time()
        work()
        return time.process_time() - start

    return min(once() for _ in range(3))


@contextmanager
def one_thread_of(backend: str) -> Iterator[None]:
    worth = 0.0 if backend == "native" else np.inf
    with patch.object(native, "break_even", return_value=worth), cache.Lease(1).in_use():
        yield


def on_numpy(state: Floats) -> Floats:
    """The same function, on shifted views of float32 planes."""
    planes = list(np.moveaxis(state, -1, 0))

    def at(padded: list[Floats], dx: int, dy: int) -> list[Floats]:
        return [plane[1 - dy : 1 - dy + SIDE, 1 + dx : 1 + dx + SIDE] for plane in padded]

    for _ in range(STEPS):
        planes = list(runoff.step(WEATHER, partial(at, [np.pad(x, 1, "wrap") for x in planes])))
    return np.dstack(planes)


def stencil_rows() -> list[list[str]]:
    """For each back end: the milliseconds of a step, and how many times as fast as NumPy it is."""
    state = np.zeros((SIDE, SIDE, 4), np.float32)
    state[..., 0], state[..., 3] = 0.2 * SIDE * heights(SIDE), runoff.PIT
    compiled = partial(runoff.run, state, WEATHER, STEPS, lambda _: None)
    expected, spent = on_numpy(state), {"numpy": seconds(partial(on_numpy, state))}
    for backend in ("wasm", "native"):
        with one_thread_of(backend):
            np.testing.assert_allclose(compiled()[..., 0], expected[..., 0], atol=1e-3)
            spent[backend] = seconds(compiled)
    return [[k, f"{1e3 * x / STEPS:.1f}", f"{spent['numpy'] / x:.1f}×"] for k, x in spent.items()]


def whole_row(side: int) -> list[str]:
    row, work = [f"{side}²"], partial(erosion.eroded, heights(side)[..., None], 1.0, True)
    for backend in ("wasm", "native"):
        with one_thread_of(backend):
            row.append(f"{seconds(work):.2f}")
    return row


def main() -> None:
    print_table(["Back end", f"A step at {SIDE}², ms", "Against NumPy"], stencil_rows())
    print_table(["`eroded()`", "wasm, s", "native, s"], map(whole_row, (512, 1024, 2048)))


if __name__ == "__main__":
    main()
