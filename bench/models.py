"""Rays, renders and loading, beside Embree, Mitsuba and Cycles: python -m bench.models [FILE]

All in CPU time, on one thread. The model is FILE, or $BENCH_MODEL, or else the shaderball. Cycles
runs in Blender's Python module, which tools/blender.py finds or installs.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import mitsuba as mi
import numpy as np
import trimesh

import pyrt
from pyrt import Vec3
from pyrt.library.shaderball import shell
from pyrt.scene.models.normals import unit
from pyrt.scene.ray import Hit, Ray
from tools import blender

from . import mitsuba_meshes as peer
from .common import TABLES, print_table
from .mitsuba_marble import marble_texture
from .mitsuba_setup import sky_tracer, start

BACKENDS = "native", "wasm"
SIZE, EYE, FOV, SAMPLES = (240, 180), (1.5, 1.4, 4.6), 30, 64
LOAD = """
import sys, time, pyrt
start = time.process_time()
pyrt.Mesh.load(sys.argv[1]).primitives(pyrt.Vec3(0, 0, 0))
peak = next(line for line in open("/proc/self/status") if line.startswith("VmHWM"))
print(f"{time.process_time() - start:.1f} s, {int(peak.split()[1]) // 1024} MB")
"""


def timed(work: Callable[[], Any], repeats: int = 3) -> tuple[float, Any]:
    """The least time, after a first run that compiles."""
    result, times = work(), []
    for _ in range(repeats):
        began = time.process_time()
        work()
        times.append(time.process_time() - began)
    return min(times), result


def rays(mesh: pyrt.Mesh, side: int = 512) -> None:
    rng, count, model = np.random.default_rng(0), side * side, mesh.model
    y, x = np.indices((side, side)).reshape(2, -1) * (2 / side) - 1
    faces = rng.choice(len(mesh.faces), count, p=model.areas / model.areas.sum())
    corners, normals = mesh.vertices[mesh.faces[faces]], model.face_normals[faces]
    points = np.einsum("nk,nkd->nd", rng.dirichlet((1, 1, 1), count), corners)
    kinds = {
        "Camera": (np.tile((0, 0, 4), (count, 1)), np.c_[x, y, np.full(count, -4)]),
        "Scattered": (points + 1e-4 * normals, normals + unit(rng.normal(size=(count, 3)))),
    }
    ((triangles, _),) = mesh.primitives(Vec3(0, 0, 0))
    embree = mi.load_dict({"type": "scene", "mesh": peer.shape(mesh)})

    def nearest(origin: Vec3, direction: Vec3) -> Any:
        return triangles.intersect(Ray(origin, direction), np.int32(0), Hit(99.0)).t

    def theirs(ray: Any, coherent: bool) -> Any:
        return np.array(embree.ray_intersect_preliminary(ray, coherent=coherent).t)

    rows = []
    for kind, (origins, directions) in kinds.items():
        given = [Vec3(*a.astype(np.float32).T.copy()) for a in (origins, unit(directions))]
        ray = mi.Ray3f(mi.Point3f(*given[0]), mi.Vector3f(*given[1]))
        # Embree gets the hint about coherence that suits it better.
        tries = (timed(partial(theirs, ray, coherent)) for coherent in (False, True))
        best, truth = min(tries, key=lambda found: found[0])
        row = [kind, f"{count / best / 1e6:.1f}"]
        for backend in BACKENDS:
            seconds, found = timed(partial(pyrt.jit(nearest, workers=1, backend=backend), *given))
            row.append(f"{count / seconds / 1e6:.1f} ({best / seconds:.2f}×)")
        rows.append([*row, int((abs(found - np.minimum(truth, 99)) > 1e-3).sum())])
    print_table(
        ["Million rays a second", "Embree, through Mitsuba", *BACKENDS, "Hits that differ"], rows
    )


def _noise(first: Any, second: Any) -> float:
    """The RMSE of displayed values, from two seeds."""
    shown = np.sqrt(np.clip([first, second], 0, 1))
    return float(np.sqrt(np.mean((shown[0] - shown[1]) ** 2) / 2))


def _mitsuba(mesh: pyrt.Mesh, floor: pyrt.Mesh) -> tuple[float, Any]:
    mi.register_texture("marble", marble_texture())
    shapes = {
        "model": peer.shape(mesh, bsdf={"type": "diffuse", "reflectance": {"type": "marble"}}),
        "floor": peer.shape(floor, bsdf=peer.diffuse(0.5)),
    }
    scene = peer.scene(shapes, EYE, FOV, SIZE, 1.0)
    render = partial(mi.render, scene, integrator=sky_tracer(lambda _: 1.0), spp=SAMPLES)
    seconds, first = timed(lambda: np.array(render()), 1)
    return seconds, (first, np.array(render(seed=1)))


def _cycles(mesh: pyrt.Mesh, floor: pyrt.Mesh) -> tuple[float, Any]:
    with tempfile.TemporaryDirectory() as name:
        folder, script = Path(name), Path(__file__).with_name("cycles_model.py")
        arrays = {"model": mesh.vertices, "model_faces": mesh.faces, "floor": floor.vertices}
        given: dict[str, Any] = {**arrays, "floor_faces": floor.faces}
        np.savez(folder / "scene.npz", eye=EYE, fov=FOV, size=SIZE, **given)
        command = [blender.python(), script, name, SAMPLES]
        subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)
        return json.loads((folder / "seconds.json").read_text()), np.load(folder / "pictures.npy")


def renders(mesh: pyrt.Mesh) -> None:
    """Marble on the model, on a floor under a white sky."""
    floor = peer.floor(mesh.bounds[0, 1])
    marble = pyrt.NoiseTexture("marble", perlin=pyrt.Perlin.from_tables(**TABLES))
    scene = pyrt.Scene([mesh.wearing(marble), floor], pyrt.Camera(EYE, (0, 0, 0), FOV), sky=1)

    def ours(samples: int, seed: int = 0, backend: str = "native") -> Any:
        return pyrt.render(scene, *SIZE, samples, seed, backend, workers=1).linear

    peers = {"Mitsuba": _mitsuba, "Cycles": _cycles}
    rows = []
    for name, render in peers.items():
        seconds, pictures = render(mesh, floor)
        goal, samples = _noise(*pictures), SAMPLES // 2
        while (error := _noise(ours(samples), ours(samples, 1))) > goal:
            samples = max(samples + 1, int(samples * (error / goal) ** 1.5))  # never too far
        times = [timed(partial(ours, samples, backend=backend), 1)[0] for backend in BACKENDS]
        levels = f"{np.mean(ours(samples)) / np.mean(pictures):.3f}"
        ratios = [f"{own:.2f} s ({own / seconds:.2f}×)" for own in times]
        rows.append([name, f"{goal:.4f}", f"{seconds:.2f} s", samples, *ratios, levels])
    header = [f"At {SAMPLES} samples", "Error", "Time", "pyrt's samples for that error", *BACKENDS]
    print_table([*header, "Ratio of brightness"], rows)


def loads() -> None:
    """Each in a process of its own, from the import of trimesh to a BVH and all that rays need."""
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        for sections in (250, 1000):
            ring = trimesh.creation.torus(1, 0.4, sections, 500)
            row = [f"{len(ring.faces):,}"]
            for format in ("glb", "obj"):
                ring.export(path := f"{folder}/ring.{format}")
                env = {**os.environ, "PYRT_CACHE_DIR": f"{path}.{sections}"}  # an empty one
                row.append(
                    subprocess.check_output([sys.executable, "-c", LOAD, path], env=env, text=True)
                )
            rows.append([cell.strip() for cell in row])
    print_table(["Triangles", "GLB", "OBJ"], rows)


def main() -> None:
    start()
    path = sys.argv[1] if sys.argv[1:] else os.environ.get("BENCH_MODEL")
    mesh = (pyrt.Mesh.load(path) if path else shell()).fitted()
    print(f"On {Path(path).name if path else 'the shaderball'}, {len(mesh.faces):,} triangles:\n")
    rays(mesh)
    renders(mesh)
    loads()


if __name__ == "__main__":
    main()
