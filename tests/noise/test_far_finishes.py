"""Finishes that share a far pixel each keep their light, and faded slopes become roughness."""

import numpy as np
import pytest

import pyrt
from pyrt import noise
from pyrt.api.exporting import godot, threejs_finishes, unity, unreal
from pyrt.api.exporting.finishes import Finish, blended, finishes
from pyrt.tracing.tree import leaves
from tests.noise.shaded_pixels import F1, F2, MANY, POINTS, SIMPLEX, shader

OTHER = noise.Simplex(2, frequency=14)
MUD, WATER = pyrt.PBR((0.3, 0.2, 0.1), 0.9, specular=0.5), pyrt.PBR(0.02, 0.1)
GOLD = pyrt.PBR((1, 0.8, 0.3), 0.4, metallic=1)


def shared(texture):
    """For each finish: its share, red, green, blue, roughness, metallic and specular."""
    pixels = shader(texture, lambda e, p: leaves(tuple(finishes(e, Finish.at(e, p)))))
    return lambda width, **sliders: pixels(width, **sliders).reshape(-1, 7, POINTS.shape[1])


def one(export, p):
    finish = blended(export, Finish.at(export, p))
    return finish.color.x, finish.metallic


def roughness(export, p):
    return (export.roughness(p),)


def test_a_far_pixel_holds_the_mud_the_puddles_and_the_gold_that_it_covers():
    def texture(p):
        return pyrt.mix(pyrt.mix(MUD, WATER, SIMPLEX(p) > 0.3), GOLD, OTHER(p) > 0.4)

    wet, gold = (SIMPLEX(pyrt.Vec3(*MANY)) > 0.3).mean(), (OTHER(pyrt.Vec3(*MANY)) > 0.4).mean()
    found = shared(texture)(30.0).mean(axis=2)
    shares = (1 - wet) * (1 - gold), wet * (1 - gold), gold
    np.testing.assert_allclose(found[:, 0], shares, atol=0.03)
    np.testing.assert_allclose(found[:, 4:6], [(0.9, 0), (0.1, 0), (0.4, 1)], atol=0.005)
    np.testing.assert_allclose(found[:2, 6], (0.5, 1), atol=0.005)
    ground = np.average([(0.3, 0.2, 0.1), (0.02,) * 3], 0, found[:2, 0])
    np.testing.assert_allclose(found[:, 1:4], [ground, ground, (1, 0.8, 0.3)], atol=0.005)


def test_polished_and_scuffed_metal_each_keep_their_colour():
    found = shared(lambda p: pyrt.mix(GOLD, pyrt.Metal(0.5, 0.1), SIMPLEX(p) > 0))(30.0)
    each = (1, 0.8, 0.3, 0.4), (0.5, 0.5, 0.5, 0.1)
    np.testing.assert_allclose(found.mean(axis=2)[:, 1:5], each, atol=0.005)


def test_close_up_every_finish_is_the_textures_own():
    def inputs(p):
        return (0.5 + 0.5 * x for x in (SIMPLEX(p), SIMPLEX(p + 5), OTHER(p)))

    def texture(p):
        red, rough, metallic = inputs(p)
        return pyrt.PBR((red, 0.2, 0), rough, metallic=metallic)

    found = shared(texture)(1e-4)
    assert len(found) == 3
    np.testing.assert_allclose(found[:, 0].sum(axis=0), 1, atol=1e-5)
    errors = abs(found[:, [1, 4, 5]] - np.array([*inputs(pyrt.Vec3(*POINTS))]))
    assert (errors * found[:, :1]).max() < 2e-3


def test_puddles_that_only_a_slider_brings_get_a_finish():
    def texture(p, water=0.0):
        return pyrt.mix(MUD, WATER, SIMPLEX(p) > 1 - 2 * water)

    (dry, wet), (half, other) = (shared(texture)(30.0, water=x).mean(axis=2) for x in (0, 0.5))
    assert dry[0] * dry[4] + wet[0] * wet[4] == pytest.approx(0.9, abs=0.002)
    assert (half[0], half[4], other[4]) == pytest.approx((0.5, 0.9, 0.1), abs=0.04)


@pytest.mark.parametrize("rough", [lambda p: 0.8 + 0.1 * SIMPLEX(p), lambda p: p.x % 1])
def test_godot_keeps_its_own_lighting_where_one_finish_will_do(rough):
    assert "light()" not in pyrt.export(lambda p: pyrt.PBR(SIMPLEX(p), rough(p)), "godot")


def test_far_chips_of_bright_metal_do_not_lighten_the_paint_between_them():
    def texture(p):
        is_bare = SIMPLEX(p) > 0
        return pyrt.PBR(np.where(is_bare, 0.9, 0.1), metallic=is_bare)

    pixels = shader(texture, one)
    color, metallic = pixels(30.0)
    np.testing.assert_allclose(color * (1 - metallic), 0.05, atol=0.005)
    np.testing.assert_allclose(color * metallic, 0.45, atol=0.02)
    np.testing.assert_array_equal(pixels(1e-4)[1], SIMPLEX(pyrt.Vec3(*POINTS)) > 0)


@pytest.mark.parametrize(
    "read",
    [
        lambda e, p: unity._results(e, p)["Metallic"],
        lambda e, p: unreal._results(e, p)["Metallic"],
        lambda e, p: threejs_finishes.results(e, p)["finish0"][1:],
    ],
)
def test_an_engine_with_one_finish_weights_the_metal_by_its_brightness(read):
    def texture(p):
        is_bare = SIMPLEX(p) > 0
        return pyrt.PBR(np.where(is_bare, 0.9, 0.1), metallic=is_bare, transmission=0.5)

    np.testing.assert_allclose(shader(texture, read)(30.0), 0.9, atol=0.01)


def test_threejs_takes_a_negative_channel_as_black():
    def texture(p):
        return pyrt.PBR(pyrt.Vec3(p.x, 0.2, 0.1), metallic=OTHER(p) > 0)

    tints = shader(texture, lambda e, p: threejs_finishes.results(e, p)["tint0"][:1])(30.0)
    np.testing.assert_allclose(tints, POINTS[0] > 0, atol=1e-4)


@pytest.mark.parametrize(
    "texture",
    [
        lambda p: pyrt.PBR(0.2 + 0.6 * (SIMPLEX(p) > 0), metallic=noise.Simplex(2)(14 * p) > 0.5),
        lambda p: pyrt.PBR(0.5 + 0.5 * noise.fbm(SIMPLEX, p, 6), metallic=SIMPLEX(p) > 0),
    ],
)
def test_no_noise_is_held_back_for_the_sake_of_a_weight(texture):
    assert shader(texture, one)(30.0).std(axis=1).max() < 1e-6
    assert shared(texture)(30.0).std(axis=2).max() < 1e-5


@pytest.mark.parametrize(
    "height",
    [
        lambda p: 0.01 * SIMPLEX(p),
        lambda p: 0.004 * noise.fbm(SIMPLEX, 2 * p, 3) + 0.005 * OTHER(p),
        lambda p: 0.005 * np.sin(60 * p.y + 2 * noise.Simplex()(p)),
        lambda p: 0.01 * np.sin(SIMPLEX(p)),
        lambda p: 0.002 * SIMPLEX(p + 0.1 * abs(OTHER(p))),
        lambda p: 0.001 * np.sin(8 * SIMPLEX(p)),
        lambda p: 0.003 * SIMPLEX(p + 0.1 * pyrt.Vec3(OTHER(p), 0, 0)),
    ],
)
def test_the_slopes_that_have_faded_go_into_the_roughness(height):
    def texture(p):
        return pyrt.PBR(0.5, 0.1, bump=height(p))

    widths = shader(texture, lambda e, p: (e.roughness(p) ** 4,))  # GGX's α²
    p, step = pyrt.Vec3(*np.float64(MANY)), 1e-3
    ways = pyrt.Vec3(0.8, 0, 0.6) * step, pyrt.Vec3(0, 1, 0) * step
    square = sum(np.mean((height(p + x) - height(p - x)) ** 2) for x in ways) / (2 * step) ** 2
    assert widths(30.0).mean() - 0.1**4 == pytest.approx(0.3 * square, rel=0.2)
    np.testing.assert_array_equal(shader(texture, roughness)(1e-4), np.float32(0.1))


def test_a_noise_in_the_textures_own_loop_adds_no_roughness():
    def texture(p):
        height = pyrt.loop(40, lambda i, x: x + 0.001 * SIMPLEX(p * (1 + 0.1 * i)), 0 * p.x)
        return pyrt.PBR(0.5, 0.25 + 0 * p.x, bump=height)

    np.testing.assert_array_equal(shader(texture, roughness)(30.0), 0.25)


FINE = noise.Simplex(frequency=100)


@pytest.mark.parametrize(
    "bend",
    [
        lambda p: 8 * FINE(p),
        lambda p: 2 * FINE(p),
        lambda p: 8 * np.clip(FINE(p), -1, 1),
        lambda p: 2 * np.tanh(FINE(p)),
        lambda p: 6 * pyrt.Perlin().turb(100 * p, 3),
        lambda p: 6 * F1(10 * p),
        lambda p: 0.3 * pyrt.smoothstep(-0.02, 0.02, FINE(p)),
    ],
)
def test_a_wave_is_as_faint_as_the_faded_noise_that_scatters_it_leaves_it(bend):
    def texture(p):
        return pyrt.PBR(0.5, 0.1, bump=0.02 * np.sin(p.y + bend(p)))

    upward = shader(texture, lambda e, p: e.normal(p)[1:2])(0.1)  # a 60th of a wave
    left = abs(np.exp(1j * np.asarray(bend(pyrt.Vec3(*MANY)))).mean())
    assert abs(upward).max() / 0.02 == pytest.approx(left, abs=0.1)


def test_level_water_stays_smooth_beside_bumpy_ground():
    def texture(p):
        ground = pyrt.PBR(0.5, 0.1, bump=0.05 * OTHER(p))
        return pyrt.mix(ground, pyrt.PBR(0.5, 0.1), SIMPLEX(p) > 0)

    rough, smooth = shared(texture)(30.0).mean(axis=2)
    assert smooth[[0, 4]] == pytest.approx((0.5, 0.1), abs=0.04)
    assert rough[4] > 0.6


def test_a_height_with_no_slope_at_some_values_keeps_a_roughness():
    pixels = shader(lambda p: pyrt.PBR(0.5, 0.3, bump=0.01 * abs(SIMPLEX(p)) ** 0.5), roughness)
    for width in 0.0, 1e-4, 0.05, 30.0:
        assert ((pixels(width) >= 0.2999) & (pixels(width) <= 1.0001)).all()


def godots(export, p):
    found = godot._channels(export, p)
    return *found["albedo"], *found["metallic"], *found["specular"], *found["roughness"]


def test_godots_patina_stays_green_among_chips_of_copper():
    def texture(p):
        is_bare = SIMPLEX(p) > 0
        return pyrt.PBR(pyrt.mix((0.04, 0.28, 0.22), (0.95, 0.64, 0.54), is_bare), metallic=is_bare)

    red, green, _, _, _, _ = shader(texture, godots)(30.0).mean(axis=1)
    assert red < 0.8 * green  # the mean colour has more red than green


@pytest.mark.parametrize(
    "color",
    [SIMPLEX, lambda p: pyrt.Vec3(2 * SIMPLEX(p), 0.2, 1.5), lambda p: pyrt.Vec3(p.x / 20, 0.2, 0)],
)
def test_godots_inputs_are_the_textures_own_close_up_and_stay_in_range(color):
    def metal(p):
        return pyrt.smoothstep(-0.2, 0.2, SIMPLEX(p + 3))

    pixels = shader(lambda p: pyrt.PBR(color(p), metallic=metal(p)), godots)
    p, (red, _, _, metallic, specular, _) = pyrt.Vec3(*POINTS), pixels(1e-4)
    np.testing.assert_allclose(red, np.maximum(pyrt.Vec3(0, 0, 0) + color(p), 0).x, atol=2e-3)
    np.testing.assert_allclose(metallic, metal(p), atol=1e-3)
    np.testing.assert_allclose(specular[metallic < 0.99], 0.5, atol=1e-3)
    assert 0 < pixels(30.0)[3].mean() < 1


def test_a_fault_in_another_output_leaves_godots_paint_its_hue():
    def texture(p):
        is_bare, cracks = SIMPLEX(p) > 0, F2(p + 7) - F1(p + 7) < 0.05
        return pyrt.PBR(pyrt.mix((0.5, 0.05, 0.05), 0.9, is_bare), cracks, metallic=is_bare)

    *albedo, metallic, _, _ = shader(texture, godots)(30.0).mean(axis=1)
    np.testing.assert_allclose(np.multiply(albedo, 1 - metallic), (0.25, 0.025, 0.025), atol=0.01)
