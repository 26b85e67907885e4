"""The few draws of a far pixel are dealt so that they find its mean."""

from typing import Annotated

import numpy as np
import pytest

import pyrt
from pyrt import noise
from tests.noise.shaded_pixels import (
    F1,
    MANY,
    SIMPLEX,
    colours,
    shader,
)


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


@pytest.mark.parametrize("end", [np.inf, 1e39])
def test_a_range_with_no_end_gets_a_slider_with_one(end):
    def texture(
        p,
        depth: Annotated[float, pyrt.Range(0, end)] = 0.2,
        n: Annotated[int, pyrt.Range(1, end)] = 1,
    ):
        return SIMPLEX(n * p) > depth

    assert "hint_range(0.0, 10.2," in pyrt.export(texture, "godot", params={"n": 2})
