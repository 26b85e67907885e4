"""Shapes: their coordinates and transforms, the BVH over them, and the code that they share."""

from dataclasses import replace
from functools import partial

import numpy as np
import pytest
from kernels import run

import pyrt
from pyrt import Emissive, Rings, Scene, Sphere, Vec3
from pyrt.backends.program import Program
from pyrt.integrator import Job
from pyrt.ir.graph import walk
from pyrt.scene.geometry import Geometry, arrange
from pyrt.scene.ray import Ray
from pyrt.tracing.inputs import signature
from pyrt.tracing.tree import leaves


def balls(count, seed=0):
    rng = np.random.default_rng(seed)
    return rng.uniform(-4, 4, (count, 3)), 0.02 + rng.random(count) ** 4


LAYOUTS = {
    "scattered": balls(300),
    "equal": (np.zeros((100, 3)), np.ones(100)),
    "nested": (np.zeros((100, 3)), np.linspace(0.1, 5, 100)),
    "in a row": (np.arange(100)[:, None] * [0.1, 0, 0] - [5, 0, 0], np.full(100, 0.5)),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_bvh_finds_what_trying_every_sphere_finds(backend, layout):
    centers, radii = LAYOUTS[layout]
    eye, rng = Vec3(9.0, 0.0, 0.0), np.random.default_rng(1)
    shapes = map(Sphere, centers, radii)
    geometry = Geometry(arrange(part for shape in shapes for part in shape.primitives(eye)))
    origins, directions = rng.uniform(-3, 3, (2, 600, 3))
    directions[:60] = np.tile(np.r_[np.eye(3), -np.eye(3)], (10, 1))
    directions /= np.linalg.norm(directions, axis=1, keepdims=True)

    def nearest(*parts):
        return geometry.nearest(Ray(Vec3(*parts[:3]), Vec3(*parts[3:]))).t

    offsets = centers - origins[:, None]
    middle = np.einsum("rsk,rk->rs", offsets, directions)
    with np.errstate(invalid="ignore"):
        half = np.sqrt(radii**2 - (offsets**2).sum(axis=2) + middle**2)
    roots = np.hstack([middle - half, middle + half])
    expected = np.where(roots > 0, roots, 1e30).min(axis=1)
    assert (expected < 1e30).sum() > 20
    found = run(backend, nearest, *origins.T, *directions.T)[:, 0]
    np.testing.assert_allclose(found, expected, rtol=1e-3, atol=1e-4)


def marbles(count):
    centers, radii = balls(count)
    textures = (pyrt.NoiseTexture("marble", 1 + k) for k in range(count))
    return Scene(list(map(Sphere, centers, radii, textures)))


def test_one_more_shape_or_material_compiles_nothing():
    assert signature(Job(marbles(40), 8, 8)) == signature(Job(marbles(41), 8, 8))


def closure(scale):
    veins = pyrt.noise.Simplex(round(scale))
    return lambda p: 0.5 + 0.4 * pyrt.noise.fbm(veins, scale * p, 10)


@pytest.mark.parametrize("texture", [partial(pyrt.NoiseTexture, "marble"), closure])
def test_materials_that_differ_in_numbers_share_a_branch_and_keep_their_numbers(backend, texture):
    def scene(count):
        textures = (texture(1.1 + k) for k in range(count))
        shapes = list(map(Sphere, *balls(count), textures))
        return Scene(shapes, pyrt.Camera((0, 0, 9), fov=60), sky=1, depth=2)

    def size(scene):
        return len(walk(leaves(Program(Job(scene, 8, 8)).bounce)))

    assert size(scene(24)) == size(scene(9))
    for shape in scene(12).shapes[-2:]:
        above = shape.center + Vec3(0, 0, 1.5 * shape.radius)
        seen = replace(scene(12), camera=pyrt.Camera(above, shape.center, 0.001), sky=0)
        image = pyrt.render(
            replace(seen, sun=pyrt.Sun((0, 0, 1), shadows="off")), 1, 1, 1, 0, backend
        )
        expected = shape.material(shape.center + Vec3(0, 0, shape.radius))
        np.testing.assert_allclose(image.linear, expected, atol=0.01)


def test_a_camera_move_keeps_the_bvh():
    scene = marbles(30)
    moved = Scene(scene.shapes, scene.camera.orbit(10))
    assert Job(scene, 8, 8).integrator.geometry.bvh is Job(moved, 8, 8).integrator.geometry.bvh


def glance(shape, backend, origin, target, crowd=0):
    """What a shape emits toward one ray."""
    others = [Sphere((50 + k, 50, 50), 0.1) for k in range(crowd)]
    scene = Scene([*others, shape], pyrt.Camera(origin, target, 0.001), 0, depth=2)
    return pyrt.render(scene, 1, 1, 1, backend=backend).linear[0, 0]


@pytest.mark.parametrize("crowd", [0, 12, 30])
def test_a_point_knows_its_place_on_a_moved_sphere(backend, crowd):
    def seen(read):
        shape = Sphere((1, 0, 0), 1, lambda p: Emissive(read(p)))
        moved = shape.rotated((0, 1, 0), 90).scaled(2).translated((0, 3, 0))
        assert tuple(moved.center) == pytest.approx((0, 3, -2))
        # The turn takes the sphere's own (0.6, 0.8, 0) to (0, 0.8, −0.6).
        return glance(moved, backend, (0, 3 + 8, -2 - 6), moved.center, crowd)

    np.testing.assert_allclose(seen(lambda p: 1 + p.local), (1.6, 1.8, 1), atol=1e-4)
    np.testing.assert_allclose(seen(lambda p: 1 + p.normal), (1, 1.8, 0.4), atol=1e-4)
    uv = seen(lambda p: (*p.uv, 0))
    np.testing.assert_allclose(uv, (0.5, np.arccos(-0.8) / np.pi, 0), atol=1e-4)


def test_flat_maps_run_from_0_to_1_with_v_up(backend):
    for projection in ("flat", "equirectangular"):
        options = {"projection": projection, "samples": 1, "backend": backend}
        values = pyrt.bake(lambda p: (*p.uv, 0), "color", (8, 4), **options).values
        np.testing.assert_allclose(values[0, :, 0], (np.arange(8) + 0.5) / 8, atol=1e-5)
        np.testing.assert_allclose(values[:, 0, 1], (3.5 - np.arange(4)) / 4, atol=1e-5)


def test_a_height_of_uv_has_its_slope(backend):
    normal = pyrt.bake(lambda p: p.uv.x, "normal", 4, extent=2, strength=1.5, backend=backend)
    np.testing.assert_allclose(2 * normal.values - 1, np.tile((-0.6, 0, 0.8), (4, 4, 1)), atol=1e-4)


@pytest.mark.parametrize("shadows", ["analytic", "marched", "traced"])
def test_a_scene_that_is_turned_whole_looks_the_same(shadows):
    def seen(angle, factor):
        def place(shape):
            return shape.rotated((1, 2, 3), angle).scaled(factor)

        def point(p):
            return place(Sphere(p, 1)).center

        shapes = [Sphere((0, 0, 0), 0.45), Rings(frequency=20)]
        camera = pyrt.Camera(point((2, 1, 2)), (0, 0, 0), 30, point((0, 1, 0)))
        sizes = {"penumbra": 0.02 * factor, "thickness": 0.002 * factor}
        sun = pyrt.Sun(point((1, 0.5, 0)), shadows=shadows, size=0, **sizes)
        scene = Scene(list(map(place, shapes)), camera, 0, sun, depth=2)
        return pyrt.render(scene, 32, 32, 4).linear

    assert seen(0, 1).mean() > 0.02
    np.testing.assert_allclose(seen(70, 3), seen(0, 1), atol=2e-3)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Sphere((0, 0, 0), 0), "radius must be at least"),
        (lambda: Sphere((0, 0, 0), 1).rotated((0, 0, 0), 5), "axis must not be"),
        (lambda: Sphere((0, 0, 0), 1).scaled((1, 2, 1)), "factor must be a number"),
        (lambda: Sphere((0, 0, 0), 1, pyrt.Diffuse(bump=0.1)), "bump must be a height that varies"),
    ],
)
def test_a_shape_with_no_meaning_is_refused(make, message):
    with pytest.raises(ValueError, match=message):
        make()
