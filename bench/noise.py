"""3D noise over 4 million points on one thread, beside two C libraries."""

import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial
from importlib import import_module
from typing import Any
from unittest.mock import patch

import numpy as np

import pyrt
from pyrt import noise
from pyrt.backends import machine_code
from pyrt.codegen.llvm.target import Family

from .common import print_table

COUNT, ROUNDS = 4_000_000, 9

# Our function, FastNoiseLite's type, FastNoiseSIMD's type, and the octaves.
CASES: dict[str, tuple[Callable[[Any], Any], str, str, int]] = {
    "Value": (noise.Value(1), "Value", "Value", 1),
    "Perlin": (noise.Perlin(1), "Perlin", "Perlin", 1),
    "Simplex": (noise.Simplex(1), "OpenSimplex2", "Simplex", 1),
    "Worley F1": (noise.Worley(1), "Cellular", "Cellular", 1),
    "Simplex fBm, 7 octaves": (
        partial(noise.fbm, noise.Simplex(1), octaves=7), "OpenSimplex2", "SimplexFractal", 7
    ),
    "Perlin fBm, 7 octaves": (
        partial(noise.fbm, noise.Perlin(1), octaves=7), "Perlin", "PerlinFractal", 7
    ),
}  # fmt: skip


def lite(kind: str, octaves: int, columns: Any) -> Callable[[], Any]:
    library = import_module("pyfastnoiselite.pyfastnoiselite")
    source = library.FastNoiseLite(1)
    source.frequency, source.noise_type = 1.0, getattr(library.NoiseType, f"NoiseType_{kind}")
    if octaves > 1:
        source.fractal_type, source.fractal_octaves = library.FractalType.FractalType_FBm, octaves
    return partial(source.gen_from_coords, columns)


def simd(kind: str, octaves: int, columns: Any) -> Callable[[], Any]:
    library = import_module("pyfastnoisesimd")
    source = library.Noise(seed=1, numWorkers=1)
    source.frequency, source.noiseType = 1.0, getattr(library.NoiseType, kind)
    source.fractal.octaves = octaves
    aligned = library.empty_coords(COUNT)
    aligned[:, :COUNT] = columns
    return partial(source.genFromCoords, aligned)


def rates(jobs: list[Callable[[], Any]]) -> list[float]:
    """Millions of points a second, at best. The jobs take turns, so that all meet the same load."""
    best = [0.0] * len(jobs)
    for _ in range(ROUNDS):
        for k, job in enumerate(jobs):
            start = time.perf_counter()
            values = job()
            best[k] = max(best[k], COUNT / (time.perf_counter() - start) / 1e6)
            assert values.size >= COUNT and values[:1000].std() > 0.01
    return best


def install(*options: str) -> None:
    """A requirements file cannot say that this one builds only against the NumPy at hand."""
    words = "install", "--quiet", "--no-build-isolation", *options, "pyfastnoisesimd==0.4.2"
    subprocess.run([sys.executable, "-m", "pip", *words], check=True, stdout=sys.stderr)


def main() -> None:
    print(f"Millions of random points a second, at best of {ROUNDS} runs.")
    print("pyrt's time includes tracing, at every call.\n")
    install()
    compare(CASES)
    if machine_code.host().family in (Family.AVX512, Family.AVX512_VBMI):
        with tempfile.TemporaryDirectory() as folder:
            flags = (f"-C--build-option={word}" for word in ("build", "--with-avx512=no"))
            install("--no-deps", "--no-cache-dir", f"--target={folder}", *flags)
            sys.stdout.flush()
            subprocess.run([sys.executable, "-m", "bench.noise", folder], check=True)


def with_avx2(folder: str) -> None:
    """On a processor that has more. `folder` holds a pyfastnoisesimd that was built without it."""
    sys.path.insert(0, folder)
    own = machine_code.host()
    narrower = own._replace(features=re.sub(r"\+(avx512|avx10|evex)", r"-\1", own.features))
    with patch.object(machine_code, "host", return_value=narrower):
        compare([name for name in CASES if "fBm" in name])


def compare(names: Iterable[str]) -> None:
    points = np.random.default_rng(0).uniform(-100, 100, (COUNT, 3)).astype(np.float32)
    columns, rows = np.ascontiguousarray(points.T), []
    for name in names:
        function, lite_kind, simd_kind, octaves = CASES[name]
        ours = [pyrt.jit(function, workers=1, backend=backend) for backend in ("wasm", "native")]
        theirs = [lite(lite_kind, octaves, columns), simd(simd_kind, octaves, columns)]
        found = rates([*(partial(compiled, points) for compiled in ours), *theirs])
        rows.append([name, *(f"{rate:.1f}" for rate in found), f"{found[1] / found[3]:.2f}×"])
    level = import_module("pyfastnoisesimd").extension.SIMD_LEVEL
    family = machine_code.host().family
    print(f"Native code uses {family and family.value}, and pyfastnoisesimd {level}.\n")
    header = "3D noise", "wasm", "native", "pyfastnoiselite", "pyfastnoisesimd", "native ÷ simd"
    print_table(header, rows)


if __name__ == "__main__":
    if sys.argv[1:]:
        with_avx2(sys.argv[1])
    else:
        main()
