"""An exported shader's pixel, run by the interpreter, against the mean of many samples on NumPy."""

import numpy as np
import pytest

import pyrt
from pyrt import noise
from pyrt.api.exporting.entries import Exported
from pyrt.ir.interpreter import evaluate
from pyrt.ir.ops import DTYPES
from pyrt.library.loading import load
from pyrt.tracing.tracer import lift

POINTS = np.random.default_rng(0).uniform(-20, 20, (3, 500)).astype(np.float32)
ACROSS, UPWARD = np.float32([[[0.8], [0], [0.6]], [[0], [1], [0]]])
SIMPLEX = noise.Simplex(frequency=10)


def shader(texture):
    """Gives the grey of pixels of some width, at some points."""
    file = load(texture)
    export = Exported(file, file.values())
    entry = export.entry("", lambda p: export.map("color", p)[:1])

    def pixels(width, points=POINTS, **sliders):
        given = {"p": points, "p_dx": width * ACROSS, "p_dy": width * UPWARD}
        values = {
            u.nodes[0]: DTYPES[u.type](sliders.get(u.name, *u.default)) for u in export.uniforms
        }
        for name, parts in entry.params.items():
            values |= dict(zip(map(lift, parts), given[name], strict=True))
        return evaluate(entry.outputs, values)[0]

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
