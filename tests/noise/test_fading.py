"""An exported shader's pixel, run by the interpreter, against the mean of many samples on NumPy."""

import numpy as np
import pytest

import pyrt
from pyrt import noise, patterns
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


def test_a_warp_blurs_its_cells_the_same_however_the_surface_is_turned():
    pixels = shader("granite")
    np.testing.assert_array_equal(pixels(-0.03), pixels(0.03))
    assert pixels(0.03).std() > 0.45 * pixels(0.03, fade=0).std()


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
