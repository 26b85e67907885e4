"""A noise with few cells fades to their mean, for any seed and settings."""

from itertools import product
from typing import Annotated

import numpy as np
import pytest

import pyrt
from pyrt import noise, patterns
from pyrt.api.exporting import own_means
from pyrt.ir.graph import walk
from pyrt.ir.schedule import schedule
from pyrt.library.presets import malachite
from tests.noise.shaded_pixels import (
    F1,
    F2,
    MANY,
    SIMPLEX,
    colours,
    comment,
    exported,
    shader,
    supersampled,
)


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


@pytest.mark.parametrize("seed", [0, 2])
def test_a_noise_of_a_noise_fades_to_the_mean_of_the_few_cells_that_it_reads(seed):
    pixels = shader("malachite", colours, seed)
    truth = pixels(1.0, MANY, fade=0).mean(axis=1)
    for width in 0.03, 0.1, 3.0:
        np.testing.assert_allclose(pixels(width, MANY).mean(axis=1), truth, rtol=0.05, atol=0.002)
    assert pixels(3.0).std(axis=1).max() < 1e-6


def test_a_noise_with_a_period_fades_to_its_own_mean_for_each_seed():
    def texture(p, seed=0):
        return 2 + noise.Value(seed, frequency=2, period=1)(p)

    pixels, truth = shader(texture), texture(pyrt.Vec3(*MANY)).mean()
    assert abs(truth - 2) > 0.05
    assert pixels(20.0).mean() == pytest.approx(truth, abs=0.015)
    assert "these settings: seed=0." in comment(texture)
    for seed in 1, 2, 3:
        found, truth = pixels(20.0, seed=seed), texture(pyrt.Vec3(*MANY), seed)
        assert found.mean() == pytest.approx(truth.mean(), abs=0.015)
        assert found.std() < 0.25 * truth.std()


@pytest.mark.parametrize(
    "field",
    [
        lambda p, seed: patterns.bricks(p.xy, 2, 4).random(seed),
        lambda p, seed: noise.Value(seed, frequency=2, period=1)(p.xy),
    ],
)
def test_a_seed_that_has_the_usual_mean_by_chance_does_not_lend_it_to_others(field):
    means = np.array([field(pyrt.Vec3(*MANY), seed).mean() for seed in range(60)])
    usual, odd = np.argsort(abs(means - np.round(2 * means.mean()) / 2))[[0, -1]].tolist()
    pixels = shader(lambda p, seed=usual: 2 + field(p, seed))
    assert pixels(20.0, MANY, seed=odd).mean() == pytest.approx(2 + means[odd], abs=0.02)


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
    assert pixels(30.0, seed=5).std() < 0.25 * pixels(30.0, seed=5, fade=0).std()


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


def test_a_noise_with_no_one_mean_has_that_of_each_pixel():
    def texture(p):
        return noise.Value()((0.3, 0.7, 0.4 + 60 / (1 + p.length())))

    pixels, truth = shader(texture), supersampled(texture, 4.0)
    assert np.std(pixels(4.0) - truth) < 0.4 * np.std(pixels(4.0, fade=0) - truth)
    assert pixels(4.0).mean() == pytest.approx(truth.mean(), abs=0.005)


def test_no_uniform_gives_a_far_surface_another_tint():
    pixels = shader("malachite", colours)
    for moved in {"seed": 2}, {"seed": 4}, {"bands": 40}, {"bands": 5}, {"scale": 6}:
        truth = pixels(1.0, MANY, fade=0, **moved).mean(axis=1)
        found = pixels(3.0, MANY, **moved).mean(axis=1)
        np.testing.assert_allclose(found, truth, rtol=0.05, atol=0.002)
        assert pixels(3.0, **moved).std(axis=1).max() < 1e-6


def agate(p, bands=4.0, shift: Annotated[float, pyrt.Range(-10, 10)] = 0.0, seed=0):
    layer = noise.noise1d(bands * noise.fbm(noise.Simplex(seed, frequency=1.5), p, 3) + shift, seed)
    return 0.1 + pyrt.smoothstep(0.5, 0.8, layer)


@pytest.mark.parametrize("bands", [4.0, 10.0])
def test_no_two_sliders_together_give_a_far_surface_another_tint(bands):
    def texture(p, bands=bands, shift: Annotated[float, pyrt.Range(-10, 10)] = 0.0):
        return agate(p, bands, shift)

    pixels = shader(texture)
    assert pixels(30.0).std() < 1e-6
    for moved in product([0.55 * bands, bands, 2.3 * bands], [-6.0, 0.0, 0.95, 10.0]):
        settings = dict(zip(["bands", "shift"], moved, strict=True))
        truth = texture(pyrt.Vec3(*MANY), **settings).mean()
        found = pixels(30.0, **settings)
        assert found.std() < 1e-6 and found.mean() == pytest.approx(truth, rel=0.1)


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


def test_a_slider_keeps_the_fading_and_the_tint_from_end_to_end():
    assert "these settings" not in comment("malachite")
    pixels = shader("malachite", colours)
    for bands in 2.0, 4.33, 7.0, 14.0, 20.0, 39.0, 40.0:
        found, truth = pixels(3.0, bands=bands), pixels(1.0, MANY, fade=0, bands=bands)
        assert found.std(axis=1).max() < 1e-5
        np.testing.assert_allclose(found.mean(axis=1), truth.mean(axis=1), rtol=0.05, atol=0.002)


@pytest.mark.parametrize("moved", [{"bands": 23.8}, {"seed": 4}])
def test_a_moved_uniform_leaves_no_stripe_of_another_tint_on_the_way_to_the_horizon(moved):
    pixels = shader("malachite", colours, seed=2)
    truth = pixels(1.0, np.hstack([MANY, 3 * MANY]), fade=0, **moved).mean(axis=1)
    for width in np.geomspace(0.03, 1, 7):
        found = pixels(width, MANY[:, :2000], **moved).mean(axis=1)
        np.testing.assert_allclose(found, truth, rtol=0.07, atol=0.002)


@pytest.mark.parametrize("octaves", [1, 2])
def test_a_threshold_behind_a_noise_of_a_noise_leaves_no_stripe(octaves):
    def texture(p, cover=0.0):
        place = 5 * noise.fbm(noise.Simplex(5), p, 4), 0.5
        return 0.2 + pyrt.smoothstep(-0.15, 0.15, noise.fbm(noise.Value(7), place, octaves) - cover)

    pixels = shader(texture)
    for cover in -0.4, 0.0, 0.4:
        truth = texture(pyrt.Vec3(*MANY), cover).mean()
        for width in np.geomspace(0.05, 1, 5):
            assert pixels(width, MANY, cover=cover).mean() == pytest.approx(truth, rel=0.07)


def test_a_noise_that_two_correlated_noises_move_keeps_its_mean():
    def texture(p, bands=6.0):
        return noise.Value()((bands * (F2(p) - F1(p)), 0.5))

    pixels = shader(texture)
    for bands in 6.0, 2.0:
        truth = texture(pyrt.Vec3(*MANY), bands).mean()
        assert pixels(30.0, MANY, bands=bands).mean() == pytest.approx(truth, abs=0.02)


@pytest.mark.parametrize(
    "texture",
    [
        lambda p, seed=0: pyrt.Perlin(seed)((4 * SIMPLEX(p), 0.3, 0.6)) ** 2,
        lambda p, seed=0: noise.fbm(noise.Worley(seed), (4 * SIMPLEX(p), 0.3, 0.6), 4) ** 2,
    ],
)
def test_a_noise_that_is_too_dear_to_repeat_is_read_once_and_the_comment_says_when(texture):
    pixels = shader(texture)
    assert pixels(30.0).std() < 1e-6 and "these settings: seed=0." in comment(texture)
    np.testing.assert_allclose(pixels(30.0, seed=1), pixels(30.0, seed=1, fade=0), rtol=1e-5)


def banded(place, seed=0):
    return noise.Value(seed)((place, 0.5))


def two_stones(p):
    field = 4 * noise.fbm(SIMPLEX, p, 3)
    first, second = (noise.fbm(noise.Value(k), (field, 0.5), 3) > -0.1 for k in (0, 1))
    return first * second


ENTANGLED = {
    "a slope": lambda p: banded(0.1 * pyrt.gradient(SIMPLEX)(p).x),
    "a product": lambda p: banded(2 * SIMPLEX(p) * SIMPLEX(p + 0.01)),
    "bricks": lambda p: noise.noise1d(5 * patterns.bricks(p.xy, 1, 2).random(0) + SIMPLEX(p)) ** 2,
    "two stones": two_stones,
    "white lines": lambda p: banded(7 * noise.fbm(noise.Simplex(2), 1.5 * p, 4), 3) > 0.55,
}


@pytest.mark.parametrize("name", ENTANGLED)
def test_a_few_celled_noise_keeps_its_mean_whatever_moves_it_or_goes_with_it(name):
    texture, pixels = ENTANGLED[name], shader(ENTANGLED[name])
    for width in 0.2, 30.0:
        truth = texture(pyrt.Vec3(*MANY)).mean()
        assert pixels(width, MANY).mean() == pytest.approx(truth, abs=0.025)
    assert pixels(30.0).std() < 0.25 * pixels(30.0, fade=0).std()


def test_a_noise_that_is_always_too_dear_is_named_in_the_comment(monkeypatch):
    def texture(p):
        return noise.Value()((0.3, 0.7, 0.4 + 60 / (1 + p.length())))

    monkeypatch.setattr(own_means, "_BEARABLE", 10)
    pixels = shader(texture)
    np.testing.assert_allclose(pixels(400.0), pixels(400.0, fade=0), rtol=1e-5)
    assert "take too long" in comment(texture)


def test_a_few_celled_noise_that_is_held_back_is_right_for_another_seed():
    def texture(p, seed=0):
        own = noise.Value(seed, frequency=2, period=1)
        return (own(p) - own(p + 0.001)) * 100 + own(p) + (F2(p) - F1(p) < 0.05) * own(p)

    pixels = shader(lambda p, seed=0: texture(p, seed) ** 2)
    for seed in 0, 3:
        truth = (texture(pyrt.Vec3(*MANY), seed) ** 2).mean()
        assert pixels(30.0, MANY, seed=seed).mean() == pytest.approx(truth, rel=0.1)


def test_two_random_numbers_of_a_few_pieces_stay_correlated_and_still_fade():
    def texture(p):
        piece = patterns.bricks(p.xy, 1, 4)
        return (piece.random(0) > 0.5) & (piece.random(4) > 0.5)

    found, truth = shader(texture)(30.0, MANY), texture(pyrt.Vec3(*MANY))
    assert found.mean() == pytest.approx(truth.mean(), abs=0.02)
    assert found.std() < 0.25 * truth.std()


def test_two_sliders_that_act_only_together_keep_the_tint():
    def texture(p, amount=0.0, shift=0.0):
        return noise.Value(frequency=2, period=1)((p.x, p.y, 0.1 + 4 * amount * shift))

    truth, usual = (texture(pyrt.Vec3(*MANY), x, x).mean() for x in (0.3, 0.0))
    assert abs(truth - usual) > 0.1
    found = shader(texture)(30.0, MANY, amount=0.3, shift=0.3)
    assert found.mean() == pytest.approx(truth, abs=0.02)


def test_a_noise_of_a_noise_keeps_its_broad_bands_while_its_fine_ones_fade():
    pixels = shader(malachite.texture, lambda e, p: e.map("color", p)[1:2])

    def green(p):
        return malachite.texture(p).color.y

    for width in 0.05, 0.1:
        found, truth = pixels(width), supersampled(green, width)
        assert np.corrcoef(found, truth)[0, 1] > 0.85 and found.std() > 0.7 * truth.std()
        np.testing.assert_allclose(pixels(width, bands=13.001), found, atol=0.002)


def test_a_slider_for_the_octaves_of_a_noise_of_a_noise_keeps_the_fading():
    pixels = shader(lambda p, octaves=3.0: noise.fbm(noise.Value(), (4 * SIMPLEX(p), 0.5), octaves))
    assert pixels(30.0, octaves=5.5).std() < 1e-6


def test_a_periodic_noises_octaves_keep_their_own_variance_as_they_fade():
    def texture(p):
        return noise.fbm(noise.Value(6, frequency=2, period=1), p.xy, 2)

    pixels, values = shader(lambda p: texture(p) ** 2), texture(pyrt.Vec3(*MANY))
    for width in 0.1, 0.4, 1.0, 30.0:
        variance = pixels(width, MANY).mean() - values.mean() ** 2
        assert variance == pytest.approx(values.var(), rel=0.2)
    assert pixels(30.0).std() < 1e-6


def test_the_exported_settings_run_none_of_the_loop_that_others_need():
    export = exported(lambda p, seed=0: patterns.bricks(p.xy, 1, 2).random(seed) ** 2)
    roots = export.entry("", lambda p: colours(export, p)).outputs
    certain = schedule(roots, lambda x: False)
    (loop,) = (x for x in certain if x.op == "loop")
    assert not [x for x in walk([loop]) if x.op == "when"]


def test_many_noises_with_tables_share_one_budget_for_other_seeds():
    def texture(p, seed=0):
        return pyrt.Vec3(*(noise.noise1d(3 * SIMPLEX(p), seed + k) for k in range(3)))

    pixels = shader(texture, colours)
    assert (pixels(30.0).std(axis=1) < 1e-6).sum() == 3
    assert (pixels(30.0, seed=1).std(axis=1) < 1e-6).sum() == 1
