"""A bake's default sampling, against closed forms and against many more samples."""

from functools import cache

import numpy as np
import pytest

import pyrt
from pyrt.api.baking import adaptive, cubature
from pyrt.api.baking.adaptive.ranking import Channel
from pyrt.backends.driver import Driver
from pyrt.library import slices
from pyrt.noise import Simplex

SIDE = 256


@pytest.fixture(autouse=True)
def paths(monkeypatch):
    """The samples of each pass. Small maps stand in for large ones, so trials are left out."""
    monkeypatch.setattr(adaptive, "FEWEST_TEXELS", 1000)
    taken, render, trial = [], Driver.render, adaptive.trial.chosen_rules

    def uncounted(*given):
        count, found = len(taken), trial(*given)
        del taken[count:]
        return found

    def counted(driver, film, samples, progress):
        taken.append(film.pixels * samples - film.paths)
        render(driver, film, samples, progress)

    monkeypatch.setattr(adaptive.trial, "chosen_rules", uncounted)
    monkeypatch.setattr(Driver, "render", counted)
    return taken


def baked(texture, map="color", backend="wasm", **options):
    return pyrt.bake(texture, map, SIDE, plane="xy", extent=1, backend=backend, **options)


def error(found, right):
    return 255 * np.sqrt(np.mean((found - right) ** 2))


def blots(p):
    noise = Simplex(frequency=3)(p)
    return pyrt.PBR(np.where(noise > 0.2, 0.8, 0.1), bump=0.05 * abs(noise + 0.3))


@cache
def evenly(samples):
    return baked(blots, ["color", "normal"], "native", samples=samples)


def test_a_wave_gets_its_exact_mean_over_each_texel_from_few_samples(paths):
    found = baked(lambda p: 0.5 + 0.4 * np.sin(90 * p.x)).values[..., 0]
    edges = np.linspace(-0.5, 0.5, SIDE + 1)
    means = 0.5 - 0.4 * np.diff(np.cos(90 * edges)) * SIDE / 90
    centres = 0.5 + 0.4 * np.sin(90 * (edges[:-1] + 0.5 / SIDE))
    assert error(found, means) < 0.01 and error(centres, means) > 0.3
    assert sum(paths) < 2 * SIDE**2


@pytest.mark.parametrize("backend", ["numpy", "wasm", "native", "webgpu"])
def test_edges_and_creases_are_as_good_as_with_16_samples(backend, paths):
    found = baked(blots, ["color", "normal"], backend)
    assert sum(paths) < 8 * SIDE**2
    usual, right = evenly(16), evenly(144)
    for kind in found:
        assert error(found[kind].values, right[kind].values) < error(
            usual[kind].values, right[kind].values
        )


def test_an_error_too_small_for_8_bits_still_does_not_grow():
    def haze(p):
        return 0.5 + 0.25 * abs(Simplex(frequency=6)(p))

    found, usual, right = (baked(haze, backend="native", samples=n).values for n in (None, 16, 233))
    assert error(found, right) < error(usual, right) < 0.05


def test_a_faint_maps_few_edges_get_samples_and_a_rough_map_does_not_hide_them(paths):
    def texture(p):
        spots = Simplex(frequency=2)(p) > 0.5
        return pyrt.PBR(0.5 + 0.4 * Simplex(frequency=30)(p), roughness=0.5 + 0.01 * spots)

    found, usual, right = (
        baked(texture, ["color", "roughness"], "native", samples=n) for n in (None, 16, 233)
    )
    assert sum(paths[:-2]) < 7 * SIDE**2
    for kind, own in found.items():
        assert error(own.values, right[kind].values) < error(usual[kind].values, right[kind].values)


def _beside_a_peak(p):
    spots = Simplex(frequency=9)(p) > 0.1
    return np.where(spots, np.where(p.x > 0, 50.0, 0.5), 0.0)


@pytest.mark.parametrize("kind", ["emission", "height"])
def test_what_a_file_clips_takes_no_samples_from_the_rest(kind):
    def texture(p):
        return pyrt.PBR(0.5, emission=_beside_a_peak(p), bump=_beside_a_peak(p))

    found, usual, right = (
        baked(texture, kind, samples=n, levels=(0, 1)).values[:, :120] for n in (None, 16, 144)
    )
    assert error(found, right) < 1.2 * error(usual, right)


@pytest.mark.parametrize("axis", "xy")
def test_lines_that_miss_every_centre_are_not_lost(axis):
    def wires(p):
        return np.where(abs(getattr(p, axis) * SIDE % 32 - 16.15) < 0.1, 1.0, 0.0)

    assert not baked(wires, samples=1).values.any()
    assert baked(wires).values.mean() == pytest.approx(0.2 / 32, rel=0.2)


def test_a_thin_ring_has_no_gaps():
    """It is a quarter of a texel wide, and too short for the trial to find what is missed of it."""

    def ring(p):
        return np.where(abs(np.hypot(p.x, p.z) - 0.6) < 0.0005, 0.0, 0.5)

    found = pyrt.bake(ring, size=1024, plane="xz", extent=4).values[..., 0]
    turns = np.linspace(0, 2 * np.pi, 2000)
    rows, columns = (np.int32(512 + 0.6 * 256 * f(turns)) for f in (np.sin, np.cos))
    assert np.mean(found[rows, columns] < 0.49) > 0.95


def test_workers_change_no_bit_and_progress_rises_to_its_end():
    shares = []
    one = baked(blots, workers=1, progress=lambda done, total: shares.append(done / total))
    np.testing.assert_array_equal(one.values, baked(blots, workers=3).values)
    assert shares == sorted(shares) and shares[-1] == 1


def test_a_given_number_of_samples_is_taken_in_every_texel(paths):
    baked(blots, samples=16)
    assert paths == [16 * SIDE**2]


def test_terrain_tiles_take_the_usual_samples(paths):
    baked(blots, shared_edges=True)
    assert paths == [16 * SIDE**2]


def test_a_models_islands_are_as_good_up_to_their_rims(paths):
    corners = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 1)], float)
    uv = [(0.05, 0.1), (0.9, 0.03), (0.8, 0.95), (0.1, 0.7)]
    model = pyrt.Mesh(corners, [(0, 1, 2), (0, 2, 3)], uv=uv)
    found, usual, right = (
        pyrt.bake(blots, size=SIDE, model=model, backend="wasm", samples=n).values
        for n in (None, 16, 144)
    )
    assert sum(paths[:-2]) < paths[-2] and error(found, right) < error(usual, right)


def test_a_flat_map_and_one_with_no_numbers_stay_finite():
    assert (baked(lambda p: 0.25).values == 0.25).all()
    with pytest.warns(pyrt.RenderWarning, match="NaN"):
        assert np.isfinite(baked(lambda p: np.sqrt(p.x)).values).all()


def _creases(p):
    return pyrt.PBR(0.5, bump=0.02 * abs(np.sin(31 * p.x + 17 * p.y)) + 0.1 * p.y)


@pytest.mark.parametrize("extent, offset", [((1, 1), 0), ((1, 3), 0), ((1, 1), 300)])
def test_creases_get_right_slopes_in_oblong_texels_and_where_heights_lose_digits(
    extent, offset, paths
):
    place = {"plane": "xy", "extent": extent, "offset": (0, offset, 0), "backend": "native"}
    found, usual, right = (
        pyrt.bake(_creases, "normal", SIDE, samples=n, **place).values for n in (None, 16, 144)
    )
    assert error(found, right) < error(usual, right)
    assert offset or sum(paths[:-2]) < 4 * SIDE**2


def test_a_step_too_small_to_be_probed_leaves_no_specks_in_the_normals():
    def texture(p):
        disc = np.hypot(p.x - 0.11, p.y - 0.07) < 0.0075
        return pyrt.PBR(0.5, bump=0.01 * abs(Simplex(1)(p * 8)) + 0.03 * disc)

    found, right = (baked(texture, "normal", "native", samples=n).values for n in (None, 64))
    assert abs(found - right).max() < 0.1


def test_a_steep_slope_is_no_step():
    def has_steps(height):
        return slices.has_steps(lambda u, v: pyrt.Vec3(u, v, 0 * u), lambda p: [height(p)])

    assert not has_steps(lambda p: np.sin(4000 * p.x))
    assert has_steps(lambda p: np.sin(4 * p.y) + 0.01 * (p.x > 0))


def chosen(sizes, errors):
    """The samples for each rank, if an error falls with their number as given."""
    rules = cubature.choices(stepped=True)
    table = np.array([errors(rule.count) for rule in rules])[..., None]
    return [rule.count for rule in adaptive.trial._cheapest(rules, table, np.array(sizes))]


def test_more_samples_in_a_few_rough_texels_let_the_rest_take_one():
    assert chosen([990, 10], lambda n: [0.1 / n**0.5, 1e3 / n**1.5]) == [1, 34]


def test_a_bake_takes_no_more_than_16_samples_on_average():
    assert chosen([500, 500], lambda n: [1 / n**0.5, 2 / n**0.5]) == [16, 16]


def test_an_error_that_one_texel_makes_is_doubted():
    rules, channels = cubature.choices(stepped=True), [Channel(0, "plain", 0.0, 1.0)]

    def errors(means):
        def sample(texels, rule):
            return np.float32([means if rule.count == 5 else 0 * means])

        flat, tried = np.zeros((1, 3, 102), np.float32), [103 + np.arange(100)]
        return adaptive.trial._errors(rules, flat, tried, channels, sample)[1].item()

    spread, lone = np.full(100, 1 / 255), np.eye(100)[0] * 10 / 255
    assert errors(spread) == pytest.approx(1, rel=1e-4) and errors(lone) > 1.4


def test_a_shallow_step_on_deep_relief_shows_in_the_normals():
    def texture(p):
        return pyrt.PBR(0.5, bump=0.02 * np.sin(5 * p.y) + 0.0001 * (p.x > 0.1))

    normals = 2 * baked(texture, "normal", samples=16).values - 1
    rises = -(normals[..., 0] / normals[..., 2]).sum(axis=1) / SIDE
    np.testing.assert_allclose(rises, 0.0001, rtol=0.02)


def test_steps_that_run_along_the_texels_leave_no_specks_in_the_normals():
    found, right = (pyrt.bake("bricks", "normal", 512, samples=n).values for n in (None, 64))
    assert abs(found - right).max() < 0.2
