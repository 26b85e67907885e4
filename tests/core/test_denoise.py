"""The denoiser against converged pictures, and what it must leave alone."""

from functools import cache

import numpy as np
import pytest

import pyrt
from pyrt.backends import denoiser, gpu_desktop, webgpu
from pyrt.backends.driver import Driver
from pyrt.backends.gpu import Bindings, Pipeline
from pyrt.backends.planner import cut
from pyrt.backends.program import Program
from pyrt.images import denoising
from pyrt.images.display import Tone
from pyrt.integrator import Job
from pyrt.library.loading import load
from pyrt.library.view import View
from tests.conftest import DATA

SIZE = 96, 54
CAMERA = pyrt.Camera((2, 3, 11), (0, 0.85, 0), fov=22)
OVERHEAD = pyrt.Camera((0, 10, 0.01), (0, 0, 0), fov=30)


def error(image, truth):
    return np.sqrt(np.mean((np.sqrt(np.clip(image, 0, 1)) - np.sqrt(np.clip(truth, 0, 1))) ** 2))


def shoot(scene, samples, denoise=False, size=SIZE, **more):
    return pyrt.render(scene, *size, samples, denoise=denoise, **{"backend": "wasm", **more}).linear


def checks(p):
    return 0.1 + 0.7 * ((np.floor(2 * p.x) + np.floor(2 * p.z)) % 2)


def ground(material=checks):
    return pyrt.Sphere((0, -1000, 0), 1000, material)


def still_life():
    shapes = [
        ground(),
        pyrt.Sphere((-2.1, 1, 0), 1, pyrt.Coated((0.6, 0.0, 0.0))),
        pyrt.Sphere((0, 1, 0), 1, pyrt.Glass()),
        pyrt.Sphere((2.1, 1, 0), 1, pyrt.Metal((0.9, 0.7, 0.4), 0.3)),
        pyrt.Sphere((1, 0.3, 1.6), 0.3, pyrt.Emissive((1, 0.5, 0.2), 8)),
    ]
    return pyrt.Scene(shapes, CAMERA)


@cache
def guides(width, height, samples=2):
    driver = Driver(Job(still_life(), width, height, denoise=True), "wasm")
    driver.render(film := driver.new_film(), samples)
    return film.develop()


@pytest.mark.parametrize(
    ("mode", "samples", "bar"),
    [("hash", 12, 0.0121), ("smooth", 4, 0.0084), ("turb", 12, 0.0097), ("marble", 8, 0.0120)],
)
def test_a_few_samples_reach_the_error_of_the_baselines_hundred(perlin, mode, samples, bar):
    scene = pyrt.two_perlin_spheres(pyrt.NoiseTexture(mode, perlin=perlin))
    truth = np.load(DATA / "images.npz")[mode].astype(float)
    assert error(shoot(scene, samples, True, (400, 225)), truth) < bar


@pytest.mark.parametrize("preset", ["wood", "rust"])
def test_a_preset_matches_four_times_the_samples(preset):
    scene = View(load(preset), "ball").picture()  # by name, a seed would change the texture too
    truth = shoot(scene, 256, seed=1)
    assert error(shoot(scene, 4, True), truth) < error(shoot(scene, 16), truth)


def test_the_mean_stays_and_the_filter_fades_out():
    changes = []
    for samples in (1, 16, 256):
        plain, smooth = (shoot(still_life(), samples, denoise) for denoise in (False, True))
        assert smooth.mean((0, 1)) == pytest.approx(plain.mean((0, 1)), rel=0.005)
        changes.append(error(smooth, plain))
    assert changes[0] > 4 * changes[1] > 16 * changes[2] > 0


def ribs(depth, **material):
    """Five pixels to a rib, in a picture 100 pixels high."""
    fov = 2 * np.degrees(np.arctan(50 * (2 * np.pi / 50 / 5) / 10))

    def ribbed(p):
        return pyrt.PBR(0.6, bump=depth * np.sin(50 * p.x), **material)

    wall = pyrt.Quad((-5, -5, 0), (10, 0, 0), (0, 10, 0), ribbed)
    return pyrt.Scene([wall], pyrt.Camera((0, 0, 10), (0, 0, 0), fov), pyrt.Environment("studio"))


def contrast(image):
    """The amplitude of a wave five pixels long."""
    return abs(np.fft.rfft(image.mean((0, 2)))[image.shape[1] // 5])


@pytest.mark.parametrize(
    ("depth", "material"),
    [(0.006, {}), (0.002, {}), (0.002, {"metallic": 1, "roughness": 0.3})],
    ids=["deep", "shallow", "metal"],
)
def test_ribs_keep_their_contrast(depth, material):
    scene, size = ribs(depth, **material), (100, 100)
    truth = shoot(scene, 128, size=size, seed=1)
    for samples in (8, 64):
        assert 0.85 < contrast(shoot(scene, samples, True, size)) / contrast(truth) < 1.15


def test_ribs_lose_their_grain_and_tend_to_the_plain_picture():
    scene, size = ribs(0.002), (20, 100)
    pairs = [[shoot(scene, n, denoise, size) for denoise in (False, True)] for n in (8, 64, 512)]
    assert error(pairs[0][1], pairs[2][0]) < 0.25 * error(pairs[0][0], pairs[2][0])
    changes = [error(*pair) for pair in pairs]
    assert changes[0] > 3 * changes[1] > 9 * changes[2] > 0


def test_bumpy_metal_gets_no_black_specks():
    def bumpy(p):
        bump = 0.02 * np.sin(20 * p.x) * np.sin(20 * p.y)
        return pyrt.PBR(0.7, metallic=1, roughness=0.15, bump=bump)

    plain, denoised, truth = (
        pyrt.render(bumpy, 128, 96, samples, denoise=denoise).linear.sum(axis=2)
        for samples, denoise in ((4, False), (4, True), (64, False))
    )
    assert (denoised > 0.25 * np.minimum(plain, truth)).all()


def test_the_flakes_of_car_paint_get_no_worse():
    ball = View(load("car_paint"), "ball").picture()
    camera = pyrt.Camera(
        ball.camera.position, (-0.25, 0.3, 0.9), fov=2.5
    )  # a pixel or two to a flake
    scene, size = pyrt.Scene(ball.shapes, camera, pyrt.Environment("studio")), (48, 48)
    truth = shoot(scene, 512, size=size, seed=1)
    for samples, share in ((8, 0.7), (64, 1.0)):
        plain, smooth = (shoot(scene, samples, denoise, size) for denoise in (False, True))
        assert error(smooth, truth) < share * error(plain, truth)


def matte_life():
    return pyrt.Scene([ground(), pyrt.Sphere((0, 1, 0), 1, 0.5)], CAMERA)


def test_numpy_filters_a_matte_scene_as_a_kernel_does():
    image, expected = (shoot(matte_life(), 2, True, backend=name) for name in ("numpy", "wasm"))
    assert np.mean(abs(image - expected) > 0.001) < 0.005


def test_back_ends_agree(backend):
    image, expected = (shoot(still_life(), 2, True, backend=name) for name in (backend, "wasm"))
    assert np.mean(abs(image - expected) > 0.01) < 0.005


@pytest.mark.parametrize("between", [None, "mirror", "hole"])
def test_a_texture_under_even_light_keeps_every_pixel(between):
    floor, camera = pyrt.Quad((-50, 0, -50), (0, 0, 100), (100, 0, 0), checks), OVERHEAD
    pane = (-1, 8, -1), (0, 0, 2), (2, 0, 0)
    shapes = [floor]
    if between == "mirror":  # it hides too little of the sky to cast a shadow
        camera = pyrt.Camera((0, 7.99, 0), (0, 9, 0.001), fov=30)
        shapes.append(pyrt.Quad((-0.01, 8, -0.01), (0, 0, 0.02), (0.02, 0, 0), pyrt.Metal(1.0, 0)))
    elif between == "hole":
        shapes.append(pyrt.Quad(*pane, pyrt.PBR(0.5, opacity=0.0)))
    scene = pyrt.Scene(shapes, camera, sky=1.0)
    plain = shoot(scene, 1)
    assert plain.std() > 0.3
    assert np.mean(abs(shoot(scene, 1, True) - plain)) < 1e-3


def test_a_floor_in_a_mirror_is_denoised_too():
    mirror = pyrt.Quad((-0.01, 8, -0.01), (0, 0, 0.02), (0.02, 0, 0), pyrt.Metal(1.0, 0))
    camera = pyrt.Camera((0, 7.99, 0), (0, 9, 0.001), fov=30)
    scene = pyrt.Scene([ground(), mirror], camera, sky=lambda d: 2 * np.maximum(d.x, 0))
    truth = shoot(scene, 512, seed=1)
    assert error(shoot(scene, 16, True), truth) < 0.6 * error(shoot(scene, 16), truth)


def test_a_hard_shadow_keeps_its_edge():
    sun = pyrt.Sun((1, 1, 0), size=0.1)
    scene = pyrt.Scene([ground(0.5), pyrt.Sphere((6, 6, 0), 1.5, 0.5)], OVERHEAD, 0.05, sun)
    truth, smooth = shoot(scene, 256)[27, :, 1], shoot(scene, 8, True)[27, :, 1]
    assert np.ptp(truth) > 0.2
    off = abs(smooth - truth) / np.ptp(truth)
    # Only the pixel that each of the two edges crosses may be far off. Its samples differ, which
    # looks like noise, so it takes light from its neighbours. The denoiser keeps the picture's
    # mean, so the lit neighbour loses what it gives, and cannot be held to 5% like the rest.
    assert np.sum(off > 0.08) <= 2 and np.sum(off > 0.05) <= 4


def test_the_sky_and_flat_views_are_untouched():
    starry = pyrt.Scene([], CAMERA, sky=lambda d: (np.sin(300 * d.x) > 0) * 1.0)
    assert np.array_equal(shoot(starry, 2, True), shoot(starry, 2))
    assert np.array_equal(shoot("wood", 1, True, view="flat"), shoot("wood", 1, view="flat"))


@pytest.mark.parametrize("size", [(1, 1), (3, 2), (2, 70), (490, 130)])
def test_windows_and_workers_do_not_show(size):
    image = guides(*size)
    whole = denoising.denoise(image, 2)
    alone, shared = (denoiser.denoise(image, 2, workers) for workers in (1, 4))
    assert np.array_equal(alone, shared)
    np.testing.assert_allclose(alone, whole, rtol=1e-4, atol=1e-5)


def test_a_spoilt_pixel_spoils_no_other_nor_the_next_picture():
    clean = denoiser.denoise(guides(*SIZE), 2)
    for value in (np.nan, np.inf, 1e30):
        image = guides(*SIZE).copy()
        image[40, 20] = value
        spoilt = ~(abs(denoiser.denoise(image, 2)) < 100).all(axis=2)
        assert np.argwhere(spoilt).tolist() in ([], [[40, 20]])
    assert np.array_equal(denoiser.denoise(guides(*SIZE), 2), clean)


def test_the_shader_filters_a_coated_scene_across_tiles():
    job, image = Job(still_life(), *SIZE, tone=Tone("agx", 1), denoise=True), guides(*SIZE)
    kernel, gpu = webgpu.kernel(Program(job), job), gpu_desktop.open_gpu()
    pipeline = Pipeline(gpu, kernel.code, guided=True)
    for name in ("separate", "blend", "develop"):
        pipeline.entries[name] = gpu.device.create_compute_pipeline(**pipeline.descriptors[name])
    bindings, sums = Bindings(pipeline, kernel, 2000), 2 * image.reshape(-1, kernel.channels)
    tiles, shown = [bindings.bind(tile) for tile in cut(len(sums), 2000)], b""
    for bound in tiles:
        bindings.write(bound.sums, sums[bound.tile.rows].tobytes())
    bindings.denoise(tiles, SIZE[0], 2)
    for bound in tiles:
        bindings.develop(bound, 2)
        shown += gpu.device.queue.read_buffer(bindings.bytes, 0, 4 * bound.tile.pixels)
    expected = job.tone.to_rgba(denoising.denoise(image, 2)).ravel().astype(int)
    assert abs(np.frombuffer(shown, np.uint8) - expected).max() <= 1


def test_it_costs_nothing_when_off_and_a_wide_film_only_for_a_coat_or_relief():
    matte = pyrt.Scene([ground()], CAMERA)
    guided = matte, still_life(), ribs(0.002, specular=0)
    jobs = Job(matte, *SIZE), *(Job(scene, *SIZE, denoise=True) for scene in guided)
    assert [Program(job).channels for job in jobs] == [4, 16, 20, 20]


def test_an_interrupted_render_is_denoised():
    def stop(done, total):
        if done >= 4 * 96 * 54:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt) as raised:
        shoot("marble", 10_000, True, progress=stop, workers=1)
    image = raised.value.image
    np.testing.assert_allclose(image.linear, shoot("marble", image.samples, True), atol=1e-6)
