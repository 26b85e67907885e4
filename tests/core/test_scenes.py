"""Scenes beyond the demos."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pytest

import pyrt
from pyrt import Rings, Scene, Sphere

PERLIN = pyrt.Perlin(seed=2)


def glaze(p):
    color = pyrt.mix((0.9, 0.1, 0.1), (1, 1, 1), pyrt.fract(p.x))
    return pyrt.Coated(color, pyrt.fract(p.y), bump=lambda q: 0.05 * PERLIN.noise(4 * q))


def crowd(count, shadows):
    """Overlapping spheres of every material, among three sets of rings."""
    rng, shapes = np.random.default_rng(1), []
    for k in range(count):
        color, roughness = rng.random(3), rng.random()
        materials = [
            *(color, glaze, pyrt.Glass(color), 1, roughness, pyrt.Emissive(color, 2)),
            *(pyrt.Metal(color, roughness), pyrt.Coated(color, emission=0.1)),
        ]
        shapes.append(Sphere(rng.uniform(-2, 2, 3), 1.5 / count**0.3, materials[k % 8]))
    shapes += [Rings(0.5, 1.5, frequency=9), Rings(1.5, 3), Rings(1, 2, center=(0, 1, 1), seed=2)]
    sun = pyrt.Sun((1, 2, 1), np.float32(0.6), shadows=shadows, penumbra=0.1, steps=10, size=20)
    return Scene(shapes, pyrt.Camera((9, 4, 3), fov=30), sun=sun)


@cache
def crowd_on(backend, count, shadows):
    return pyrt.render(crowd(count, shadows), 24, 14, 2, backend=backend)


@pytest.mark.parametrize("compiled", ["wasm", "native", "webgpu"])
@pytest.mark.parametrize(("count", "shadows"), [(3, "marched"), (9, "analytic"), (40, "traced")])
def test_kernels_follow_the_same_paths_as_numpy(compiled, count, shadows):
    image, reference = (crowd_on(backend, count, shadows) for backend in (compiled, "numpy"))
    assert image.backend == compiled
    assert np.mean(abs(image.linear - reference.linear) > 0.01) < 0.02


@pytest.mark.parametrize("shadows", ["analytic", "marched", "traced"])
def test_no_sunlight_enters_a_closed_room(backend, shadows):
    shapes = [Sphere((0, 0, 0), 50), Sphere((0, 2, 0), 2)]
    scene = Scene(shapes, sun=pyrt.Sun((0, 1, 0), shadows=shadows), depth=4)
    assert pyrt.render(scene, 16, 9, 2, backend=backend).linear.max() == 0


def test_a_glowing_room_sums_its_geometric_series(backend):
    room = Sphere((0, 0, 0), 20, pyrt.Diffuse(0.5, emission=0.25))
    image = pyrt.render(Scene([room]), 1, 1, 256, backend=backend)
    np.testing.assert_allclose(image.linear, 0.25 / (1 - 0.5), rtol=0.02)


def test_a_texture_may_be_a_named_tuple():
    class Grey(NamedTuple):
        low: float
        middle: float
        high: float

        def __call__(self, p):
            return self.middle

    grey, plain = (pyrt.render(pyrt.two_perlin_spheres(t), 8, 4, 1) for t in (Grey(0, 0.5, 1), 0.5))
    np.testing.assert_allclose(grey.linear, plain.linear, atol=1e-5)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Sphere((0, 0, 0), 1, pyrt.Glass), r"Call it: Glass\(\)"),
        (lambda: Sphere((0, 0, 0), 1, atmosphere=True), "pyrt.Atmosphere"),
        (lambda: Scene([Rings(0.5, 0.9), Rings(0.8, 1.2)]), "overlap in one plane"),
    ],
)
def test_a_scene_with_no_meaning_is_refused(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make()
