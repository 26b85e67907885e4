"""An exported shader's pixel, run by the interpreter, against the mean of many samples on NumPy."""

import re
from itertools import product
from typing import Annotated

import numpy as np
import pytest

import pyrt
from pyrt import noise, patterns
from pyrt.api.exporting.entries import Exported
from pyrt.ir.graph import walk
from pyrt.ir.interpreter import evaluate
from pyrt.ir.ops import DTYPES, I32, U32
from pyrt.library.loading import load
from pyrt.library.presets import malachite
from pyrt.tracing.tracer import lift

POINTS = np.random.default_rng(0).uniform(-20, 20, (3, 500)).astype(np.float32)
ACROSS, UPWARD = np.float32([[[0.8], [0], [0.6]], [[0], [1], [0]]])
SIMPLEX = noise.Simplex(frequency=10)
F1, F2 = (noise.Worley(feature=name, frequency=10) for name in ("f1", "f2"))
MANY = np.random.default_rng(2).uniform(-20, 20, (3, 4000)).astype(np.float32)


def exported(texture, seed=None):
    file = load(texture)
    return Exported(file, file.values(None, seed))


def shader(texture, read=lambda export, p: export.map("color", p)[:1], seed=None):
    """Gives the grey of pixels of some width, at some points, or what else is `read`."""
    export = exported(texture, seed)
    entry = export.entry("", lambda p: read(export, p))

    def pixels(width, points=POINTS, **sliders):
        dx, dy = width * ACROSS, width * UPWARD
        given = {"p": points, "p_dx": dx, "p_dy": dy, "view_dx": dx, "view_dy": dy}
        given |= {"outward": np.cross(ACROSS, UPWARD, axis=0), "uv_dx": dx[:2], "uv_dy": dy[:2]}
        values = {
            node: DTYPES[u.type](sliders.get(u.name, default))
            for u in export.uniforms
            for node, default in zip(u.nodes, u.default, strict=True)
        }
        for name, parts in entry.params.items():
            values |= dict(zip(map(lift, parts), given[name], strict=True))
        return np.squeeze(evaluate(entry.outputs, values))

    return pixels


def supersampled(texture, width, **sliders):
    places = (np.mgrid[:8, :8].reshape(2, -1, 1, 1) + 0.5) / 8 - 0.5
    places = places + np.random.default_rng(1).uniform(-1, 1, (2, 64, 1, 500)) / 16
    points = POINTS + width * (places[0] * ACROSS + places[1] * UPWARD)
    values = texture(pyrt.Vec3(*np.float32(np.hstack(points))), **sliders)
    return np.reshape(values, (64, -1)).mean(axis=0)


def steep(p):
    return pyrt.gradient(lambda q: noise.fbm(SIMPLEX, q, 3))(p).length() > 40


TEXTURES = {
    "specks": lambda p: SIMPLEX(p) > 0.4,
    "octaves": lambda p: noise.fbm(SIMPLEX, p, 5, gain=0.7) > 0.15,
    "two noises": lambda p: (SIMPLEX(p) > 0) & (noise.Value(frequency=10)(p) > 0),
    "cells": lambda p: noise.Worley(feature="cell", frequency=10)(p) > 0.8,
    "dots": lambda p: noise.Worley(frequency=10)(p) < 0.4,
    "hashes": lambda p: noise.hash(np.floor(10 * p)) ** 4,
    "a warp": lambda p: SIMPLEX(noise.warp(noise.Simplex(1, frequency=10), p, 0.05)) > 0.2,
    "rings": lambda p: pyrt.fract(10 * p.x + SIMPLEX(p / 20)) ** 3,
    "veins": lambda p: np.sin(60 * p.x + 3 * pyrt.Perlin().turb(p, 3)) > 0.5,
    "a root": lambda p: np.sqrt(noise.billow(SIMPLEX, p, 3)),
    "a palette": lambda p: np.take([0.1, 0.9], np.where(SIMPLEX(p) > 0.2, 1, 0)),
    "a slope": steep,
}


@pytest.mark.parametrize("name", TEXTURES)
def test_a_pixel_is_exact_close_up_and_holds_still_at_the_mean_from_afar(name):
    texture, pixels = TEXTURES[name], shader(TEXTURES[name])
    np.testing.assert_array_equal(pixels(1e-4), pixels(1.0, fade=0))
    assert np.mean(abs(pixels(1e-4) - texture(pyrt.Vec3(*POINTS))) < 1e-2) > 0.99
    for width, most in (0.07, 0.7), (0.4, 0.05):
        truth, beside = supersampled(texture, width), POINTS + 0.3 * width * ACROSS
        faded, sharp = (pixels(width, fade=k) for k in (1, 0))
        assert np.std(pixels(width, beside) - faded) < most * np.std(
            pixels(width, beside, fade=0) - sharp
        )
        assert np.std(faded - truth) < 0.8 * np.std(sharp - truth)
        assert abs(faded.mean() - truth.mean()) < 0.03


@pytest.mark.parametrize("level", [-0.3, 0.2, 0.6, 0.75])
def test_the_mean_follows_a_slider_down_to_rare_specks(level):
    def texture(p, level=0.0):
        return SIMPLEX(p) > level

    truth = supersampled(texture, 1.0, level=level).mean()
    assert abs(shader(texture)(1.0, level=level).mean() - truth) < min(0.02, truth / 2)


def test_the_mean_follows_a_slider_for_the_octaves():
    def texture(p, octaves=2.0):
        return noise.fbm(SIMPLEX, p, octaves, gain=0.9) > 0.2

    found = [shader(texture)(1.0, octaves=k).mean() for k in (2.0, 7.0)]
    truths = [supersampled(texture, 1.0, octaves=k).mean() for k in (2.0, 7.0)]
    np.testing.assert_allclose(found, truths, atol=0.025)
    assert truths[0] - truths[1] > 0.1


def test_specks_in_a_textures_own_loop_are_not_erased():
    def texture(p):
        return pyrt.loop(10, lambda i, total: total + (SIMPLEX(p + i) > 0.4), 0 * p.x) / 10

    assert abs(shader(texture)(1.0).mean() - supersampled(texture, 1.0).mean()) < 0.02


def test_godots_scissor_cuts_the_noise_itself_and_not_its_mean():
    text = pyrt.export(lambda p: pyrt.PBR(0.5, opacity=SIMPLEX(p) > 0.4), "godot")
    assert "ALPHA_SCISSOR_THRESHOLD" in text and "draws" not in text


def rise(field, p, step):
    return field(p + pyrt.Vec3(step, 0, 0)) - field(p)


def beat(p):
    phase = 60 * p.x + SIMPLEX(p)
    return np.sin(phase) * np.sin(phase + 0.3)


def slope_by_hand(p):
    return 50 * abs(rise(lambda q: noise.fbm(noise.Simplex(), q, 7), p, 0.001))


CORRELATED = {
    "a root": lambda p: np.sqrt(F2(p) - F1(p)),
    "cracks": lambda p: F2(p) - F1(p) < 0.05,
    "a slope by hand": slope_by_hand,
    "a product": lambda p: 4 * SIMPLEX(p) * SIMPLEX(p + 0.001),
    "an emboss": lambda p: pyrt.clamp(0.5 + 3 * rise(SIMPLEX, p, 0.002)) ** 2,
    "a beat": beat,
}


@pytest.mark.parametrize("name", CORRELATED)
def test_noises_that_depend_on_each_other_keep_their_mean(name):
    texture = CORRELATED[name]
    pixels, truth = shader(texture), texture(pyrt.Vec3(*MANY)).mean()
    for width in 0.01, 0.06, 1.0:
        assert pixels(width, MANY).mean() == pytest.approx(truth, rel=0.1)


def test_a_noise_that_is_right_at_its_own_mean_still_fades():
    assert shader(CORRELATED["an emboss"])(1.0).std() < 1e-6


def test_only_the_noise_to_blame_is_held_back_and_for_any_output():
    def texture(p):
        specks = SIMPLEX(p) > 0.4
        return pyrt.PBR(specks, roughness=slope_by_hand(p) + 0.1 * specks)

    pixels = shader(texture, lambda e, p: (e.map("color", p)[0], *e.map("roughness", p)))
    (color, roughness), truths = pixels(1.0), pixels(1.0, fade=0).mean(axis=1)
    assert color.std() < 1e-6
    np.testing.assert_allclose([color.mean(), roughness.mean()], truths, atol=0.03)


def test_a_draw_that_a_slider_leaves_with_no_value_does_not_count():
    def texture(p, share=0.0):
        return np.sqrt(F2(p) - share * F1(p))

    truth = texture(pyrt.Vec3(*POINTS), 1.0).mean()
    assert shader(texture)(1.0, share=1.0).mean() == pytest.approx(truth, rel=0.2)


@pytest.mark.parametrize(
    "texture",
    [
        lambda p: noise.fbm(pyrt.Perlin(frequency=0.1), p, 9) > 0,
        lambda p: noise.Value(frequency=2, period=1)(p) > 0,
        lambda p, seed=0: patterns.bricks(p.xy, 1, 2).random(seed) > 0.8,
    ],
)
def test_a_seed_whose_few_cells_have_a_mean_of_their_own_still_fades(texture):
    assert shader(texture)(20.0).std() < 1e-6


def colours(export, p):
    return export.map("color", p)


@pytest.mark.parametrize("seed", [0, 2])
def test_a_noise_of_a_noise_fades_to_the_mean_of_the_few_cells_that_it_reads(seed):
    pixels = shader("malachite", colours, seed)
    truth = pixels(1.0, MANY, fade=0).mean(axis=1)
    for width in 0.03, 0.1, 3.0:
        np.testing.assert_allclose(pixels(width, MANY).mean(axis=1), truth, rtol=0.05, atol=0.002)
    assert pixels(3.0).std(axis=1).max() < 1e-6


def test_a_noise_with_a_period_fades_to_its_own_mean_and_for_no_other_seed():
    def texture(p, seed=0):
        return 2 + noise.Value(seed, frequency=2, period=1)(p)

    pixels, truth = shader(texture), texture(pyrt.Vec3(*MANY)).mean()
    assert abs(truth - 2) > 0.05
    assert pixels(20.0).mean() == pytest.approx(truth, abs=0.015)
    np.testing.assert_array_equal(pixels(20.0, seed=1), pixels(20.0, seed=1, fade=0))


def test_a_noise_of_a_coarse_noise_fades_to_its_mean_over_all_places():
    pixels = shader(lambda p: malachite.texture(p, scale=0.4, seed=1), colours)
    truth = pixels(1.0, np.hstack([4 * MANY, 9 * MANY]), fade=0).mean(axis=1)
    np.testing.assert_allclose(pixels(30.0).mean(axis=1), truth, rtol=0.05)
    assert pixels(30.0).std(axis=1).max() < 1e-6


FEW_CELLS = {
    "tiles": lambda p, seed=0: noise.Worley(seed, "cell", frequency=4, period=1)(p.xy) > 0.7,
    "boards": lambda p, seed=2: patterns.planks(p.xy, 1, 8).random(seed) ** 2,
    "a Worley of a noise": lambda p, seed=1: noise.Worley(seed)((4 * SIMPLEX(p), 0.5)),
    "agate": lambda p, seed=2: noise.noise1d(8 * F1(p), seed),
    "strata": lambda p, seed=0: noise.noise1d(6 * SIMPLEX(p), seed) ** 2,
}


@pytest.mark.parametrize("name", FEW_CELLS)
def test_any_noise_fades_to_the_mean_of_its_few_cells_and_keeps_another_seeds(name):
    texture, pixels = FEW_CELLS[name], shader(FEW_CELLS[name])
    truth, other = (texture(pyrt.Vec3(*MANY), *seed).mean() for seed in ((), (5,)))
    assert pixels(30.0).std() < 1e-6
    assert pixels(30.0).mean() == pytest.approx(truth, abs=0.02)
    assert pixels(30.0, MANY, seed=5).mean() == pytest.approx(other, abs=0.02)


def test_a_worley_whose_jitter_is_a_slider_fades_for_every_seed():
    pixels = shader(lambda p, jitter=0.6, seed=0: noise.Worley(seed, jitter=jitter)(p))
    assert pixels(30.0, seed=5).std() < 1e-6


def test_a_hash_of_a_cells_random_number_fades_for_every_seed():
    def texture(p, seed=0):
        return noise.hash(4096 * noise.Worley(seed, "cell", frequency=10)(p), seed) ** 8

    pixels = shader(texture)
    for seed in range(4):
        assert pixels(1.0, seed=seed).mean() == pytest.approx(1 / 9, rel=0.05)
    assert np.corrcoef(pixels(0.06), pixels(0.06, fade=0))[0, 1] > 0.99


@pytest.mark.parametrize(
    "place",
    [
        lambda p: 0.4 + 60 * p / (1 + p.dot(p)),
        lambda p: (0.3, 0.7, 0.4 + 40.2 * np.clip(p.y, -1, 1)),
    ],
)
def test_a_noise_does_not_take_the_mean_of_cells_that_only_far_places_show(place):
    pixels = shader(lambda p: 0.5 + 0.5 * pyrt.Perlin()(place(p)))
    truth = pixels(1.0, MANY / 20, fade=0).mean()
    assert pixels(1.0, MANY / 20).mean() == pytest.approx(truth, abs=0.015)


def test_a_noise_with_no_one_mean_does_not_fade():
    pixels = shader(lambda p: noise.Value()((0.3, 0.7, 0.4 + 60 / (1 + p.length()))))
    np.testing.assert_array_equal(pixels(1.0), pixels(1.0, fade=0))


def test_no_uniform_gives_a_far_surface_another_tint():
    pixels = shader("malachite", colours)
    for moved in {"seed": 2}, {"seed": 4}, {"bands": 40}, {"bands": 5}, {"scale": 6}:
        truth = pixels(1.0, MANY, fade=0, **moved).mean(axis=1)
        found = pixels(3.0, MANY, **moved).mean(axis=1)
        np.testing.assert_allclose(found, truth, rtol=0.05, atol=0.002)
    assert pixels(3.0, scale=6).std(axis=1).max() < 1e-6  # that leaves the mean, so it still fades


def comment(texture):
    return " ".join(pyrt.export(texture, "godot").replace("//", "").split())


def agate(p, bands=4.0, shift: Annotated[float, pyrt.Range(-10, 10)] = 0.0, seed=0):
    layer = noise.noise1d(bands * noise.fbm(noise.Simplex(seed, frequency=1.5), p, 3) + shift, seed)
    return 0.1 + pyrt.smoothstep(0.5, 0.8, layer)


@pytest.mark.parametrize("bands", [4.0, 10.0])
def test_no_two_sliders_together_give_a_far_surface_another_tint(bands):
    def texture(p, bands=bands, shift: Annotated[float, pyrt.Range(-10, 10)] = 0.0):
        return agate(p, bands, shift)

    pixels = shader(texture)
    assert pixels(30.0).std() < 1e-6 and "shift at 0" in comment(texture)
    for moved in product([0.55 * bands, bands, 2.3 * bands], [-6.0, 0.0, 0.95, 10.0]):
        settings = dict(zip(["bands", "shift"], moved, strict=True))
        truth = texture(pyrt.Vec3(*MANY), **settings).mean()
        assert pixels(30.0, MANY, **settings).mean() == pytest.approx(truth, rel=0.1)


@pytest.mark.parametrize("bands, seed", [(6.0, 1), (3.0, 1), (2.0, 0)])
def test_no_stripe_of_another_tint_lies_where_a_noise_of_a_noise_begins_to_fade(bands, seed):
    def texture(p, bands=bands):
        layer = noise.noise1d(bands * noise.fbm(noise.Simplex(seed), 2 * p, 3), seed)
        return 0.03 + 0.82 * pyrt.smoothstep(0.3, 0.7, layer)

    pixels, truth = shader(texture), texture(pyrt.Vec3(*MANY)).mean()
    for width in np.geomspace(0.03, 1, 12):
        assert pixels(width, MANY).mean() == pytest.approx(truth, rel=0.15)
    assert pixels(30.0).std() < 1e-6


def test_a_scale_with_no_range_of_its_own_does_not_stop_the_fading():
    def texture(p, scale=2.0, bands=6.0):
        return noise.noise1d(noise.Simplex()(p * scale) * bands) ** 2

    pixels = shader(texture)
    for scale, bands in (3.0, 6.0), (0.5, 6.5):
        found, truth = pixels(30.0, scale=scale, bands=bands), texture(pyrt.Vec3(*MANY), 3, bands)
        assert found.std() < 1e-6 and found.mean() == pytest.approx(truth.mean(), rel=0.1)


def test_a_slider_whose_small_moves_reach_other_cells_keeps_the_tint():
    def texture(p, shift=1000.0):
        return noise.noise1d(shift + 3 * SIMPLEX(p)) ** 2

    pixels = shader(texture)
    for shift in 940.0, 990.0, 1000.0, 1005.0, 1060.0:
        truth = texture(pyrt.Vec3(*MANY), shift).mean()
        assert pixels(30.0, MANY, shift=shift).mean() == pytest.approx(truth, rel=0.1)


@pytest.mark.parametrize("width", [0.2, 0.5, 1.0])
def test_a_noise_that_is_read_within_about_one_cell_keeps_its_mean(width):
    def texture(p):
        return noise.Worley(0, "cell")((0.3 + width * SIMPLEX(p), 0.5))

    truth = texture(pyrt.Vec3(*MANY)).mean()
    assert shader(texture)(30.0, MANY).mean() == pytest.approx(truth, rel=0.05)


def test_a_noise_whose_scale_is_exported_at_0_fades_at_others():
    assert shader(lambda p, grain=0.0: SIMPLEX(p * grain + 0.3))(30.0, grain=1.0).std() < 1e-6


def test_a_shaders_comment_says_if_some_noise_never_fades_and_else_nothing():
    assert "would change its mean" in comment(CORRELATED["cracks"])
    assert "shimmer" not in comment(TEXTURES["octaves"])

    def texture(p, seed=0):
        return pyrt.PBR(CORRELATED["cracks"](p), roughness=FEW_CELLS["strata"](p, seed))

    both = comment(texture)
    assert "would change its mean" in both and "these settings" not in both


def test_a_slider_keeps_the_fading_and_the_tint_as_far_as_the_shaders_comment_says():
    head = comment("malachite")
    low, high = map(float, re.search(r"bands from (\S+) to (\S+), seed at 0", head).groups())
    assert low < 5 and high > 35
    pixels = shader("malachite", colours)
    for bands in low, 7.0, 14.0, 20.0, high:
        found, truth = pixels(3.0, MANY, bands=bands), pixels(1.0, MANY, fade=0, bands=bands)
        assert found.std(axis=1).max() < 1e-5
        np.testing.assert_allclose(found.mean(axis=1), truth.mean(axis=1), rtol=0.05, atol=0.002)
    assert pixels(3.0, bands=high + 0.1).std(axis=1).max() > 0.01


@pytest.mark.parametrize("octaves", [1, 2])
@pytest.mark.parametrize("basis", [noise.Simplex(), noise.Value(), pyrt.Perlin()])
def test_each_kind_of_noise_stays_near_its_mean_over_a_pixel_of_up_to_a_cell(basis, octaves):
    def texture(p):
        return noise.fbm(basis, p, octaves)

    pixels = shader(texture)
    for width in 0.25, 0.5, 1.0:
        error = np.std(supersampled(texture, width) - pixels(width))
        assert error < 0.45 * width * pixels(width, fade=0).std() + 0.02


def test_draws_that_miss_a_mean_by_chance_are_dealt_again():
    """The terrain's blue is in its lakes and its snow, each of which gets two or three draws."""
    pixels = shader("terrain", colours)
    truth = pixels(1.0, np.hstack([MANY, 3 * MANY]), fade=0).mean(axis=1)
    np.testing.assert_allclose(pixels(30.0).mean(axis=1), truth, rtol=0.08)


@pytest.mark.parametrize("pattern", [patterns.planks, patterns.truchet, patterns.scatter])
def test_a_patterns_pieces_keep_their_places(pattern):
    def texture(p):
        piece = pattern(p.xy)
        return piece.edge + piece.uv.x

    pixels = shader(texture)
    np.testing.assert_array_equal(pixels(1.0), pixels(1.0, fade=0))


@pytest.mark.parametrize(
    "texture",
    [
        lambda p: pyrt.PBR(normal=pyrt.Vec3(2 * abs(SIMPLEX(p)), F1(p) - 0.5, 0.5).normalized()),
        lambda p: pyrt.PBR(bump=0.02 * noise.fbm(SIMPLEX, p, 3) ** 2),
        lambda p: pyrt.PBR(bump=0.01 * np.sqrt(abs(SIMPLEX(p)))),
        lambda p: pyrt.PBR(bump=0.01 * np.log(abs(SIMPLEX(p)))),
    ],
)
def test_a_far_normal_has_unit_length(texture):
    pixels = shader(texture, Exported.normal)
    for width in 0.06, 1.0:
        np.testing.assert_allclose(np.linalg.norm(pixels(width), axis=0), 1, atol=1e-5)


def test_the_draws_repeat_no_noise_and_choose_no_integer():
    def texture(p):
        warped = noise.warp(noise.Simplex(1, frequency=10), p, 0.05)
        is_steep = pyrt.gradient(SIMPLEX)(warped).length() > 20
        return np.take(
            [0.1, 0.5, 0.9], np.where(SIMPLEX(warped) > 0.2, 2, np.where(is_steep, 1, 0))
        )

    export = exported(texture)
    order = walk(export.entry("", lambda p: export.map("color", p)).outputs)
    (loop,) = {
        x for node in order if node.op == "row" and node.attr.name == "draws" for x in node.loops
    }
    repeated = [node for node in order if loop in node.loops]
    assert not [node.attr.name for node in repeated if node.op == "call"]
    assert not [node for node in repeated if node.op == "select" and node.type in (I32, U32)]


def test_a_seed_that_is_a_coordinate_stays_live():
    def texture(p, seed=2):
        return SIMPLEX(pyrt.Vec3(p.x, p.y, seed))

    truth = texture(pyrt.Vec3(*POINTS), 5)
    np.testing.assert_allclose(shader(texture)(1e-4, seed=5), truth, atol=1e-3)
