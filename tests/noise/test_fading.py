"""An exported shader's pixel, run by the interpreter, against the mean of many samples on NumPy."""

from typing import Annotated

import numpy as np
import pytest

import pyrt
from pyrt import noise, patterns
from pyrt.api.exporting import godot
from pyrt.api.exporting.entries import Exported
from pyrt.ir.graph import walk
from pyrt.ir.ops import I32, U32
from tests.noise.shaded_pixels import (
    ACROSS,
    F1,
    F2,
    MANY,
    POINTS,
    SIMPLEX,
    colours,
    comment,
    exported,
    shader,
    supersampled,
)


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


def test_a_shaders_comment_says_if_some_noise_never_fades_and_else_nothing():
    assert "would change its mean" in comment(CORRELATED["cracks"])
    assert "shimmer" not in comment(TEXTURES["octaves"])

    def texture(p, seed=0):
        return pyrt.PBR(CORRELATED["cracks"](p), roughness=patterns.bricks(p.xy, 1, 2).random(seed))

    assert "these settings: seed=0." in comment(lambda p, seed=0: noise.noise1d(SIMPLEX(p), seed))
    both = comment(texture)
    assert "would change its mean" in both and "these settings: seed=0." in both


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


@pytest.mark.parametrize("wear", [0.15, 0.5, 0.85])
def test_the_draws_are_dealt_for_an_open_flat_surface_and_for_its_sliders(wear):
    """Worn paint's blue is in its bare steel, which a hollow would hide."""
    pixels = shader("worn_paint", colours)
    truth = pixels(1.0, np.hstack([MANY, 3 * MANY, 7 * MANY]), fade=0, wear=wear).mean(axis=1)
    np.testing.assert_allclose(pixels(30.0, wear=wear).mean(axis=1), truth, rtol=0.08, atol=0.002)


def test_far_pixels_take_further_draws_if_no_deal_finds_a_mean():
    def texture(p):
        return 10 * (abs(SIMPLEX(p) - 0.1) < 0.025)

    truth = texture(pyrt.Vec3(*np.hstack([MANY, 3 * MANY, 7 * MANY]))).mean()
    assert shader(texture)(30.0).mean() == pytest.approx(truth, rel=0.12)


def test_far_chips_of_bright_metal_do_not_lighten_the_paint_between_them():
    def texture(p):
        is_bare = SIMPLEX(p) > 0
        return pyrt.PBR(np.where(is_bare, 0.9, 0.1), metallic=is_bare)

    pixels = shader(texture, lambda e, p: (e.map("color", p)[0], *e.metallic(p)))
    color, metallic = pixels(30.0)
    np.testing.assert_allclose(color * (1 - metallic), 0.05, atol=0.005)
    np.testing.assert_allclose(color * metallic, 0.45, atol=0.02)
    np.testing.assert_array_equal(pixels(1e-4)[1], SIMPLEX(pyrt.Vec3(*POINTS)) > 0)


@pytest.mark.parametrize("target", ["osl", "hlsl", "hlsl-unreal", "threejs-lit"])
def test_each_engine_but_godot_gets_the_weighted_metallic_value(target, monkeypatch):
    monkeypatch.setattr(Exported, "metallic", lambda export, p: (0.4321 * p.x,))
    assert "0.4321" in pyrt.export(lambda p: pyrt.PBR(0.5, metallic=SIMPLEX(p) > 0), target)


@pytest.mark.parametrize(
    "texture",
    [
        lambda p: pyrt.PBR(0.2 + 0.6 * (SIMPLEX(p) > 0), metallic=noise.Simplex(2)(14 * p) > 0.5),
        lambda p: pyrt.PBR(0.5 + 0.5 * noise.fbm(SIMPLEX, p, 6), metallic=SIMPLEX(p) > 0),
    ],
)
def test_no_noise_is_held_back_for_the_sake_of_that_weight(texture):
    pixels = shader(texture, lambda e, p: (e.map("color", p)[0], *e.metallic(p)))
    assert pixels(30.0).std(axis=1).max() < 1e-6


@pytest.mark.parametrize("first, second", [(0.1, 0.1), (0.1, 0.2), (0, 0.5), (0.3, 0.3)])
def test_a_mean_that_few_draws_miss_by_chance_holds_no_noise_back(first, second):
    def texture(p):
        return (SIMPLEX(p) > first) & (noise.Simplex(2)(14 * p) > second)

    pixels, truth = shader(texture), texture(pyrt.Vec3(*MANY)).mean()
    assert pixels(30.0).std() < 1e-6
    for width in 0.03, 0.06, 30.0:
        assert pixels(width, MANY).mean() == pytest.approx(truth, abs=0.02)


@pytest.mark.parametrize("level, half", [(0, 0.02), (0, 0.006), (0.1, 0.008)])
def test_thin_veins_keep_their_light_while_a_coarse_noise_has_not_faded(level, half):
    def texture(p):
        return (abs(SIMPLEX(p) - level) < half) * (1 + 0.3 * noise.Simplex(6)(0.3 * p))

    pixels, truth = shader(texture), texture(pyrt.Vec3(*np.hstack([MANY, 3 * MANY]))).mean()
    for width in 0.12, 0.3, 1.0, 30.0:
        assert pixels(width, MANY).mean() == pytest.approx(truth, rel=0.2, abs=0.003)


def ripple(p):
    return np.sin(44 * p.x + 2 * noise.Simplex()(0.1 * p))


@pytest.mark.parametrize(
    "shape", [lambda x: x, lambda x: x * x, lambda x: pyrt.smoothstep(0, 1, x)]
)
def test_ripples_that_noise_bends_fade_out_of_the_bump(shape):
    def texture(p):
        return pyrt.PBR(bump=0.01 * shape(ripple(p)))

    pixels = shader(texture, Exported.normal)
    np.testing.assert_array_equal(pixels(1e-3), pixels(1e-3, fade=0))
    assert pixels(0.3).std(axis=1).max() < 1e-6 < 0.1 < pixels(0.3, fade=0).std(axis=1).max()


@pytest.mark.parametrize("mask", [lambda x: x > 0, lambda x: x > -0.1, lambda x: x * x])
def test_a_slope_behind_a_rippled_mask_keeps_its_mean(mask):
    pixels = shader(lambda p: pyrt.PBR(bump=0.002 * p.y * mask(ripple(p))), Exported.normal)
    assert pixels(0.3, MANY)[1].mean() == pytest.approx(-0.001, rel=0.25)


def test_godots_patina_stays_green_among_chips_of_copper():
    def texture(p):
        is_bare = SIMPLEX(p) > 0
        return pyrt.PBR(pyrt.mix((0.04, 0.28, 0.22), (0.95, 0.64, 0.54), is_bare), metallic=is_bare)

    red, green, _, _, _, _ = shader(texture, godots)(30.0).mean(axis=1)
    assert red < 0.8 * green  # the mean colour has more red than green


def test_a_warp_blurs_its_cells_the_same_however_the_surface_is_turned():
    pixels = shader("granite")
    np.testing.assert_array_equal(pixels(-0.03), pixels(0.03))
    assert pixels(0.03).std() > 0.45 * pixels(0.03, fade=0).std()


def test_specks_that_two_sliders_thin_out_do_not_vanish():
    def texture(p, moss: Annotated[float, pyrt.Range(0, 1)] = 0.0, flowers=0.15):
        soil = 0.1 + 0.02 * SIMPLEX(4 * p)
        is_mossy = noise.fbm(SIMPLEX, p / 8, 4) + moss > 0.5
        is_picked = noise.Worley(feature="cell", frequency=10)(p.xz) < flowers
        return np.where(is_mossy, 0.05 + 0.85 * is_picked * (F1(p.xz) < 0.22), soil)

    pixels = shader(texture)
    for flowers in 0.1, 0.2, 0.3:
        truth = texture(pyrt.Vec3(*np.hstack([MANY, 3 * MANY, 7 * MANY])), 1.0, flowers).mean()
        assert pixels(30.0, moss=1, flowers=flowers).mean() == pytest.approx(truth, rel=0.2)


def godots(export, p):
    found = godot._channels(export, p)
    return *found["albedo"], *found["metallic"], *found["specular"], *found["roughness"]


@pytest.mark.parametrize("color", [SIMPLEX, lambda p: pyrt.Vec3(2 * SIMPLEX(p), 0.2, 1.5)])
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


@pytest.mark.parametrize("end", [np.inf, 1e39])
def test_a_range_with_no_end_gets_a_slider_with_one(end):
    def texture(
        p,
        depth: Annotated[float, pyrt.Range(0, end)] = 0.2,
        n: Annotated[int, pyrt.Range(1, end)] = 1,
    ):
        return SIMPLEX(n * p) > depth

    assert "hint_range(0.0, 10.2," in pyrt.export(texture, "godot", params={"n": 2})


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
