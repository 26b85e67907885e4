"""Baking: time against pixels, and the peak memory of an 8192² bake written to a file."""

import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import pyrt

from .common import print_table

SAMPLES = 4
MB = 1e6


def seconds(side: int, backend: str) -> float:
    start = time.perf_counter()
    pyrt.bake("marble", size=side, samples=SAMPLES, backend=backend)
    return time.perf_counter() - start


def sharing(name: str) -> list[str]:
    """The processor's time for the colour and the normal, each by itself, and for all the maps."""

    def spent(maps: str, side: int = 1024) -> float:
        start = time.process_time()
        pyrt.bake(name, maps, side, samples=16, backend="native", workers=1)
        return time.process_time() - start

    for maps in ("color", "normal", "all"):
        spent(maps, 16)  # compiles the kernel
    pair, every = spent("color") + spent("normal"), spent("all")
    return [name, f"{pair:.2f}", f"{every:.2f}", f"{every / pair:.2f}"]


def memory(kind: str, ending: str) -> tuple[int, int]:
    """The result's bytes, and the most that this whole process has held."""
    baked = pyrt.bake("smooth", kind, 8192)
    assert isinstance(baked, pyrt.Map)
    with tempfile.TemporaryDirectory() as folder:
        baked.save(Path(folder, f"map.{ending}"))
    unit = 1 if sys.platform == "darwin" else 1024
    return baked.values.nbytes, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit


def main() -> None:
    # Memory comes first: a new process's peak starts from its parent's.
    rows = []
    for kind, ending in (("color", "png"), ("normal", "exr"), ("height", "png"), ("height", "npy")):
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            result, peak = fresh.submit(memory, kind, ending).result()
        sizes = result, peak
        rows.append((f"{kind}, .{ending}", *(f"{size / MB:.0f}" for size in sizes)))
    print_table(("8192² bake", "Result, MB", "Peak, MB"), rows)

    sides, timed = (1024, 2048, 4096, 8192), []
    for backend in ("wasm", "native"):
        seconds(64, backend)  # compiles the kernel
        times = [(seconds(side, backend), side**2) for side in sides]
        timed.append([backend, *(f"{t:.2f} s, {1e9 * t / n:.0f} ns a pixel" for t, n in times)])
    print_table((f"Marble, {SAMPLES} samples, all cores", *(f"{x}²" for x in sides)), timed)
    print_table(
        ("1024², 16 samples, one thread", "Colour and normal, s", "All maps, s", "Ratio"),
        map(sharing, ("wood", "cobblestones", "rust", "terrain")),
    )


if __name__ == "__main__":
    main()
