"""Rendering as its users meet it: repeatable, and plain about what went wrong."""

import math
from functools import cache

import numpy as np
import pytest
from kernels import run

import pyrt
from pyrt.backends import program, wasm
from pyrt.backends.driver import Driver
from pyrt.integrator import Job
from pyrt.integrator.flat import Flat
from pyrt.integrator.sampler import Sampler
from pyrt.library.demos import DEMOS
from pyrt.shading.texture import Bound

MARBLE = pyrt.two_perlin_spheres(pyrt.NoiseTexture("marble"))


def small(texture, backend="wasm"):
    return pyrt.render(pyrt.two_perlin_spheres(texture), 31, 17, 3, backend=backend)


def test_a_seed_gives_the_same_bits_whatever_the_workers(backend):
    pictures = [pyrt.render(MARBLE, 301, 171, 3, 5, backend, workers=n).linear for n in (1, 2, 5)]
    assert all(np.array_equal(pictures[0], other) for other in pictures[1:])
    assert not np.array_equal(pictures[0], pyrt.render(MARBLE, 301, 171, 3, 6, backend).linear)


def test_passes_and_tiles_change_no_bit(backend):
    add = Driver(Job(MARBLE, 67, 31), backend).backend.add
    whole, pieces = np.zeros((2, 67 * 31, 4), np.float32)
    add(whole, 0, range(6))
    for samples in (range(1), range(1, 6)):
        for first, last in ((0, 3), (3, 1030), (1030, 67 * 31)):
            add(pieces[first:last], first, samples)
    np.testing.assert_array_equal(pieces, whole)


@pytest.mark.parametrize("size", [(7680, 4320), (16383, 16384), (3, 16384)])
def test_pixels_of_huge_pictures_find_their_places(backend, size):
    width, height = size
    add = Driver(Job(Flat(lambda at: (at.x, at.y, 0)), width, height), backend).backend.add
    first, sums = width * (height - 1) - 500, np.zeros((503, 4), np.float32)
    add(sums, first, range(1))
    row, column = np.divmod(first + np.arange(503), width)
    assert np.abs(sums[:, 0] * height + width / 2 - column - 0.5).max() < 0.51
    assert np.abs(height / 2 - sums[:, 1] * height - row - 0.5).max() < 0.51


@pytest.mark.parametrize("count", [4, 32, 256])
def test_each_pair_of_numbers_is_stratified_in_every_way(backend, count):
    def pair(sample, seed):
        return Sampler(seed, sample, seed * 77, seed >> 28).next_2d()

    u, v = run(
        backend, pair, np.arange(count, dtype=np.uint32), np.full(count, 0x3ABCDEF1, np.uint32)
    ).T[:2]
    for columns in 2 ** np.arange(count.bit_length()):
        cells = np.floor(u * columns) * count + np.floor(v * count / columns)
        assert len(set(cells)) == count


@pytest.mark.parametrize("samples", [1, 2, 3, 4])
def test_few_samples_show_no_pattern(samples):
    """No frequency stands out in the noise of a plain floor under a mottled sky."""
    floor, camera = pyrt.Sphere((0, -1000, 0), 1000), pyrt.Camera((0, 1, 0))
    scene = pyrt.Scene([floor], camera, lambda d: (d.x > 0.2) * 1.0)
    noise = pyrt.render(scene, 128, 128, samples).linear[..., 0]
    power = np.abs(np.fft.fft2(noise - noise.mean())) ** 2
    assert power.max() < 16 * power.mean()  # white noise peaks near ln(128²) ≈ 10


def test_many_spheres_keep_their_own_materials(backend):
    def stripes(p):
        return 0.25 + 0 * p.x

    colors = np.random.default_rng(2).random((30, 3))
    lamps = [pyrt.Emissive(color) for color in colors]
    lamps[7], colors[7] = pyrt.Emissive(stripes), 0.25
    spheres = [pyrt.Sphere((k - 14.5, 0, 0), 0.45, lamp) for k, lamp in enumerate(lamps)]
    camera = pyrt.Camera((0, 0, 500), (0, 0, 0), math.degrees(1 / 500))
    image = pyrt.render(pyrt.Scene(spheres, camera), 90, 3, 1, backend=backend).linear
    np.testing.assert_allclose(image[1, 1::3], colors, atol=1e-6)


def test_an_empty_scene_is_its_sky(backend):
    image = pyrt.render(pyrt.Scene([], sky=(0.1, 0.2, 0.3)), 3, 1, 2, backend=backend)
    np.testing.assert_allclose(image.linear, [[(0.1, 0.2, 0.3)] * 3], atol=1e-6)


def in_place(p):
    x = p.x
    x *= 0
    return x + 0.9, 0.5, 0.1


ORANGE = [
    (0.9, 0.5, 0.1),
    np.array([0.9, 0.5, 0.1]),
    lambda p: np.array([0.9, 0.5, 0.1]),
    lambda p: [0.9 + 0 * p.x, 0.5, 0.1],
    lambda p: p * 0 + (0.9, 0.5, 0.1),
    lambda p: np.stack([0 * p.x + c for c in (0.9, 0.5, 0.1)]),
    lambda p: np.stack([0 * p.x + c for c in (0.9, 0.5, 0.1)], axis=-1),
    lambda p: np.ones_like(p.x)[:, None] * np.array([0.9, 0.5, 0.1]),
    lambda p: pyrt.where(p.x < 1e9, (0.9, 0.5, 0.1), (0, 0, 0)),
    lambda p: np.array([0 * p.x + 0.9, 0.5, 0.1]),
    lambda p: np.dstack([0 * p.x + c for c in (0.9, 0.5, 0.1)]),
    lambda p: (0.9, 0.5, 0.1) * np.ones_like(p.x),
    in_place,
]


@cache
def plain_orange(backend):
    return small(pyrt.Diffuse((0.9, 0.5, 0.1)), backend).linear


@pytest.mark.parametrize("texture", ORANGE)
def test_a_colour_may_take_any_usual_form(backend, texture):
    np.testing.assert_allclose(small(texture, backend).linear, plain_orange(backend), atol=1e-5)


@pytest.mark.parametrize(
    ("texture", "cause"),
    [
        (lambda p: p.x, "negative"),
        (lambda p: np.sqrt(p.x) % 1, "NaN or infinity"),
        (lambda p: 1 / np.floor(abs(p.x)), "NaN or infinity"),
        (lambda p: (255, 128, 0), "from 0 to 1"),
    ],
)
def test_bad_values_poison_no_pixel_and_are_named(backend, texture, cause):
    with pytest.warns(pyrt.RenderWarning) as caught:
        image = small(texture, backend).linear
    assert any(cause in str(warning.message) for warning in caught)
    assert np.isfinite(image).all()
    assert image.min() >= 0


def masked(p):
    grey = np.zeros_like(p.x)
    grey[np.where(p.x > 0)] = 1
    return grey


@pytest.mark.parametrize(
    ("texture", "line", "remedy"),
    [
        (masked, "grey[np.where(p.x > 0)] = 1", "the mask itself"),
        (lambda p: np.array([0.2, 0.8])[(p.x > 0).astype(int)], "astype(int)]", "np.take"),
        (lambda p: np.full(p.x.shape, 0.5), "p.x.shape", "np.zeros_like"),
        (lambda p: 1 / np.i0(p.x), "np.i0", "i0 cannot be compiled"),
    ],
)
def test_untraceable_code_renders_on_numpy_with_its_line_and_remedy(texture, line, remedy):
    with pytest.warns(pyrt.RenderWarning, match=r"test_render.py, line \d+: `") as caught:
        image = small(texture)
    assert line in str(caught[0].message)
    assert remedy in str(caught[0].message)
    assert image.backend == "numpy"
    np.testing.assert_array_equal(image.linear, small(texture, "numpy").linear)


@pytest.mark.parametrize(
    ("texture", "error", "message"),
    [
        (lambda p: p.w, AttributeError, "'w'"),
        (lambda p: None, ValueError, "lack a `return`"),
        (lambda p: (p.x, p.y), ValueError, "not 2 values"),
        (lambda p: 1 if p.x > 0 else 0, pyrt.TraceError, r"np.where\(condition, a, b\)"),
        (lambda p: math.sin(p.x), pyrt.TraceError, "np.sin for math.sin"),
    ],
)
def test_a_plain_bug_raises_with_its_cause(texture, error, message):
    with pytest.raises(error, match=message):
        small(texture)


def test_a_changed_global_is_seen():
    grey = 0.2

    def texture(p):
        return grey

    dark = small(texture).linear.mean()
    grey = 0.9
    assert small(texture).linear.mean() > 2 * dark


@pytest.mark.parametrize(
    ("name", "changes"),
    [
        ("marble", {"scale": 2.5, "distortion": 0, "yaw": 30, "zoom": 2}),
        ("rings", {"inner": 0.6, "dust": "#ff0000", "seed": 4, "sun_elevation": -20, "pitch": 9}),
    ],
)
def test_sliders_and_the_view_compile_nothing(name, changes, monkeypatch):
    first = wasm.prepare(Job(DEMOS[name].picture(), 400, 225))
    job = Job(DEMOS[name].picture(changes), 64, 48, seed=3)
    fresh = wasm.kernel(program.Program(job), job)
    monkeypatch.setattr(program, "Program", None)
    assert wasm.prepare(job) == fresh
    assert fresh.module == first.module
    assert fresh.inputs != first.inputs


def test_plain_python_on_a_float_parameter_still_compiles():
    def texture(p, angle):
        return abs(math.cos(angle)) if angle > 0 else 0.0

    image = small(Bound(texture, angle=math.pi / 3))
    assert image.backend == "wasm"
    np.testing.assert_allclose(image.linear, small(0.5).linear, atol=1e-5)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: pyrt.render(MARBLE, width=0), "width must be a whole number from 1 to 16384"),
        (lambda: pyrt.render(MARBLE, height=1e9), "height must be a whole number from 1 to 16384"),
        (lambda: pyrt.render(MARBLE, samples="abc"), "samples must be a whole number from 1 to"),
        (lambda: pyrt.render(MARBLE, seed=-1), "seed must be"),
        (lambda: pyrt.render(MARBLE, backend="cuda"), "backend must be one of auto, numpy, wasm"),
        (lambda: pyrt.NoiseTexture("wood"), "mode must be one of hash, smooth, turb, marble"),
        (lambda: pyrt.Sphere((0, 0), 1), "center must be three numbers"),
        (lambda: pyrt.Sphere((0, 0, 0), 1e9), "radius must be a number from"),
        (lambda: pyrt.Sphere((0, 0, 0), 1, {}), "material must be a number, a colour or a"),
        (lambda: pyrt.Camera((0, 0, 0)), "target must differ from its position"),
        (lambda: pyrt.Sun((0, 0, 0)), "direction must not be"),
        (lambda: DEMOS["hash"].picture({"scale": "nan"}), "scale must be a number from 0.1 to 32"),
        (lambda: DEMOS["hash"].picture({"size": 2}), "must be one of scale, seed"),
        (lambda: DEMOS["rings"].picture({"ice": "bluish"}), "ice must be a colour such as"),
    ],
)
def test_bad_arguments_are_named_with_their_range(make, message):
    with pytest.raises(ValueError, match=message):
        make()


def test_options_work_as_people_type_them():
    typed = {
        "Gap-Width": " 1e-1 ",
        "SHADOWS": " Traced",
        "ice": "#F00",
        "dust": "0, 0.5 1",
        "yaw": "−5",
    }
    clean = {
        "gap_width": 0.1,
        "shadows": "traced",
        "ice": (1, 0, 0),
        "dust": (0, 0.5, 1),
        "yaw": -5,
    }
    kernels = [wasm.prepare(Job(DEMOS["rings"].picture(values), 8, 8)) for values in (typed, clean)]
    assert kernels[0] == kernels[1]
