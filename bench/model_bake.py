"""Seven octaves of noise baked to a model's UVs, beside Cycles.

In CPU time, on one thread. The model is BENCH_MODEL, or the shaderball. Cycles runs in Blender's
Python module, which tools/blender.py finds or installs.
"""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

import pyrt
from pyrt import noise
from pyrt.library.shaderball import shell
from pyrt.scene.models.atlas import Atlas
from tools import blender

from .common import print_table

SIZE, SAMPLES, SCALE, OCTAVES = 1024, 16, 5.0, 7


def texture(p: pyrt.Vec3) -> Any:
    return 0.5 + 0.5 * noise.fbm(noise.Perlin(), p * SCALE, OCTAVES)


def ours(mesh: pyrt.Mesh, backend: str) -> list[float]:
    """The first bake, which may compile, and the best of three more. Each lays out its texels."""
    times = []
    for _ in range(4):
        start = time.process_time()
        pyrt.bake(texture, "color", SIZE, model=mesh, samples=SAMPLES, backend=backend, workers=1)
        times.append(time.process_time() - start)
    return [times[0], min(times[1:])]


def cycles(mesh: pyrt.Mesh, uv: Any, faces: Any) -> float:
    with tempfile.TemporaryDirectory() as name:
        folder, script = Path(name), Path(__file__).with_name("cycles_bake.py")
        settings = np.array([SIZE, SAMPLES, SCALE, OCTAVES])
        np.savez(folder / "given.npz", points=mesh.vertices, faces=faces, uv=uv, settings=settings)
        command = [blender.python(), script, name]
        subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)
        return float(json.loads((folder / "seconds.json").read_text()))


def main() -> None:
    path = os.environ.get("BENCH_MODEL")
    mesh = (pyrt.Mesh.load(path) if path else shell()).fitted()
    atlas = Atlas(mesh.model, range(len(mesh.model.parts)), fresh=mesh.uv is None)
    uv = atlas.uv  # any unwrapping is done here, and both bake to the same UVs
    peer = cycles(mesh, uv, mesh.faces[atlas.faces])
    rows = [["Cycles", "", f"{peer:.2f} s"]]
    for backend in ("wasm", "native"):
        cells = (f"{t:.2f} s ({peer / t:.1f}×)" for t in ours(mesh, backend))
        rows.append([backend, *cells])
    print(f"On {Path(path or 'the shaderball').name}:\n")
    print_table([f"{SIZE}², {SAMPLES} samples", "First bake", "Later bakes"], rows)


if __name__ == "__main__":
    main()
