"""Another seed, or another whole number, gives what a first trace would, with the same kernel."""

import math

import numpy as np
import pytest

import pyrt
from pyrt.backends import engine, wasm
from pyrt.backends.program import trace_cached
from pyrt.integrator import Job
from pyrt.library import displacement
from pyrt.library.haste import Haste, hurried
from pyrt.library.slices import Slice
from pyrt.library.texture_file import TextureFile
from pyrt.library.view import View
from pyrt.noise import Perlin, Simplex, Value, Worley, fbm, hash, noise1d
from pyrt.tracing.recording import holding


def seeded(p, seed=0):
    cells = Worley(seed + 1, frequency=3)(p) + hash(np.floor(3 * p.x), seed)
    return 0.5 + 0.1 * (
        Simplex(seed)(p) + Value(seed)(p) + Perlin(seed)(p) + noise1d(p.x, seed) + cells
    )


def rastered(p, seed=0):
    return pyrt.Raster(lambda uv: 0.5 + 0.4 * Simplex(seed, frequency=3, period=1)(uv))(p.uv)


@pytest.mark.parametrize("texture", [seeded, rastered])
def test_another_seed_compiles_nothing_and_agrees_with_numpy(texture):
    def baked(seed, backend):
        return pyrt.bake(texture, size=16, samples=1, seed=seed, backend=backend).values

    first, compiled = baked(1, "wasm"), engine.modules.misses
    for seed in (2, 2**32 - 2):
        other = baked(seed, "wasm")
        assert engine.modules.misses == compiled
        assert abs(other - first).mean() > 0.01
        np.testing.assert_allclose(other, baked(seed, "numpy"), atol=1e-4)


def counted(p, count=4, seed=0):
    """Its arithmetic needs float64, and more than 32 bits."""
    shift = math.sin(12.9898 * count) * 43758.5453 % 1 + count**20 % 7
    steps = np.take(np.linspace(0.2, 0.9, 5) ** count, (abs(p.x) * 4).astype(int), mode="clip")
    ripples = fbm(Perlin(seed, frequency=count), p + shift, 11) + Simplex(seed)(p * 4)
    return pyrt.PBR(steps * (0.6 + 0.2 * ripples), roughness=1 / count, bump=0.02 * ripples)


def branching(p, count=4, seed=0):
    waves = sum(np.sin(k * p.x + seed) for k in range(count // 8 + 1))
    return 0.5 + 0.1 * (waves if count % 2 else np.cos(count * p.z))


@pytest.mark.parametrize(
    ("texture", "view", "most"), [(counted, "ball", 2), (branching, "flat", 6)]
)
def test_a_template_draws_what_each_whole_number_would(texture, view, most):
    file = TextureFile("texture", {"texture": texture})
    file.steady, programs = True, set()
    for count, seed in (4, 1), (5, 2), (7, 2**32 - 1), (9, 1), (6, 3), (4, 1), (11, 5):
        values, pictures = {"count": count, "seed": seed}, []
        for templated in False, True:
            job = Job(View(file, view).picture(values, templated=templated), 8, 8)
            kernel, sums = wasm.prepare(job), np.zeros((64, 4), np.float32)
            kernel.render(engine.instance_for(kernel.module), sums, 0, range(1))
            pictures.append(sums)
        programs.add(trace_cached(job))
        np.testing.assert_allclose(*pictures, atol=1e-3)
    assert len(programs) <= most


def test_a_hurried_displacement_is_coarse_only_until_the_fine_mesh_is_at_hand():
    def ridges(p, count=3, depth=0.1):
        return pyrt.Diffuse(0.5, bump=depth * np.sin(count * p.x))

    def sheet(count, depth):
        material = file.graph({"count": count, "depth": depth}).templated()
        with holding(hurried, haste := Haste()):
            mesh = displacement.plane(material, region, True)
        x, y, _ = mesh.vertices.T
        np.testing.assert_allclose(y, depth * np.sin(count * x), atol=1e-5)
        return material, haste.is_coarse, len(mesh.faces)

    file, region = TextureFile("ridges", {"texture": ridges}), Slice("xz", 2, 2, 0.0)
    file.steady = True
    for count, depth in (3, 0.1), (4, 0.1), (5, 0.2):
        material, is_coarse, faces = sheet(count, depth)
        assert is_coarse
    displacement.plane(material, region, True)
    assert sheet(5, 0.2)[1:] == (False, 16 * faces)
