"""Erosion: what it keeps, and the valleys that it cuts, as steepest descent finds them."""

import numpy as np
import pytest
from scipy import ndimage, stats

import pyrt
from pyrt import Raster
from pyrt.backends import engine, native
from pyrt.backends.program import trace_cached
from pyrt.errors.notices import listening
from pyrt.integrator import Job
from pyrt.library.texture_file import from_text
from pyrt.library.view import View
from pyrt.noise import Simplex, fbm
from pyrt.rasters import cache, runoff


def noise(size, wrap=True):
    return Raster(lambda uv: fbm(Simplex(3, frequency=2, period=1), uv, 5), size, wrap)


def correlation(a, b):
    return np.corrcoef(a.ravel(), b.ravel())[0, 1]


def detail(heights):
    return heights - ndimage.gaussian_filter(heights, len(heights) / 64, mode="wrap")


def drainage(heights):
    """By steepest descent: each texel's catchment, and the Strahler order of the cut channels."""
    steps = [(y, x) for y in (-1, 0, 1) for x in (-1, 0, 1) if x or y]
    places = np.arange(heights.size).reshape(heights.shape)
    drops = np.array([(heights - np.roll(heights, s, (0, 1))) / np.hypot(*s) for s in steps])
    lower = np.choose(drops.argmax(0), [np.roll(places, s, (0, 1)) for s in steps])
    lower = np.where(drops.max(0) > 0, lower, -1).ravel().tolist()
    is_cut = (detail(heights) < -0.004 * np.ptp(heights)).ravel().tolist()
    area, order, joining = [1] * heights.size, [0] * heights.size, [[] for _ in lower]
    for k in np.argsort(-heights, axis=None).tolist():
        second, first = sorted([0, 0, *joining[k]])[-2:]
        order[k] = first + (first == second and (first > 0 or (is_cut[k] and area[k] > 20)))
        if lower[k] >= 0:
            area[lower[k]] += area[k]
            joining[lower[k]].append(order[k])
    return np.reshape(area, heights.shape), np.reshape(order, heights.shape)


@pytest.mark.parametrize("wrap", [True, False])
@pytest.mark.parametrize("size", [128, (150, 67), (7, 5), (90, 1)])
def test_it_keeps_the_mass_and_the_range(size, wrap):
    before = (land := noise(size, wrap) + 2).values
    eroded = land.eroded(2)
    after = eroded.values
    assert abs(after - before).mean() > 0.01 * np.ptp(before)
    assert after.sum(dtype=float) == pytest.approx(before.sum(dtype=float), rel=1e-7)
    assert before.min() - 1e-6 <= after.min() and after.max() <= before.max() + 1e-6
    for mask in (eroded.flow.values, eroded.sediment.values):
        assert 0 <= mask.min() < mask.max() <= 1


@pytest.mark.parametrize("walled", [False, True])
def test_the_stencil_itself_only_moves_ground(walled):
    """The uplift that ends each grid would hide a leak."""
    state = np.zeros((40, 50, 4), np.float32)
    state[..., 0], state[..., 3] = 30 * noise((50, 40)).values, runoff.PIT
    if walled:
        state[[0, -1], :, 3] = state[:, [0, -1], 3] = runoff.WALL
    inside = state[..., 3] != runoff.WALL
    after = runoff.run(state, runoff.Weather(0.02, 1, 1, 0.05), 100, lambda _: None)
    (ground, _, load, _), before = after[inside].T.astype(float), state[inside][:, 0]
    assert abs(ground - before).mean() > 1 and load.min() >= 0
    assert abs((ground + load - before).mean()) < 2 * np.spacing(abs(before).max())


def test_without_wrap_nothing_crosses_an_edge():
    """A slope's foot is the neighbour of its top in a tile, which then slumps over that edge."""
    ramp = np.tile(np.linspace(0, 1, 64), (64, 1))
    walled, wrapped = (Raster(ramp, wrap=wrap).eroded().values.mean(0) for wrap in (False, True))
    assert walled[-1] > 0.9 and walled[0] < walled[8:].min()
    assert abs(wrapped[-1] - wrapped[0]) < 0.3


def test_a_tile_has_no_seam():
    heights = noise(128).eroded().values
    for lines in (heights, heights.T):
        bends = abs(np.roll(lines, 1, 0) - 2 * lines + np.roll(lines, -1, 0)).mean(axis=1)
        assert max(bends[0], bends[-1]) < bends[1:-1].max()


def test_a_smooth_hill_gets_branching_valleys_that_the_flow_marks():
    hill = Raster(lambda uv: (np.sin(np.pi * uv.x) * np.sin(np.pi * uv.y)) ** 2, 256)
    eroded = hill.eroded()
    (_, unworn), (area, order) = drainage(hill.values), drainage(eroded.values)
    slopes = hill.values > 0.15
    assert unworn[slopes].max() <= 1 and order[slopes].max() >= 3
    assert stats.spearmanr(area[slopes], eroded.flow.values[slopes]).statistic > 0.6
    relative = detail(eroded.values)
    assert (
        relative[slopes & (area > 100)].mean() < -0.01 < 0 < relative[slopes & (area == 1)].mean()
    )


def test_sediment_lies_in_hollows_and_is_level():
    land = noise(128)
    eroded = land.eroded()
    silted, bare = eroded.sediment.values > 0.8, eroded.sediment.values == 0
    slope = np.hypot(*np.gradient(eroded.values))
    assert silted.mean() > 0.02 and bare.mean() > 0.5
    assert (eroded.values > land.values)[silted].mean() > 0.95
    assert slope[silted].mean() < 0.2 * slope[bare].mean()


def test_a_cliff_slumps_where_no_rain_gathers():
    state = np.zeros((1, 40, 4), np.float32)
    state[0, 10:30, 0], state[..., 3] = 12, runoff.PIT
    after = runoff.run(state, runoff.Weather(0, 1, 2, 0), 1500, lambda _: None)
    assert 0.5 < abs(np.diff(after[0, :, 0])).max() <= 2


@pytest.mark.parametrize("size", [512, 300])
def test_the_valleys_are_the_same_at_any_size(size):
    small, large = noise(128).eroded(), noise(size).eroded()
    before = detail(noise(128).values)
    cuts = [detail(x.values) - before for x in (small, Raster(large, 128))]
    assert correlation(*cuts) > 0.85
    assert correlation(small.flow.values, Raster(large.flow, 128).values) > 0.6


@pytest.mark.parametrize(("scale", "offset"), [(0.5, 0.5), (1500, 3000), (1e-20, 0), (3e38, 0)])
def test_a_height_in_any_unit_erodes_alike(scale, offset):
    """Each rounds otherwise, so this also shows that rounding does not grow into other valleys."""
    before, usual = noise(128).values, noise(128).eroded().values
    after = Raster(before.astype(float) * scale + offset).eroded().values
    assert np.std((after.astype(float) - offset) / scale - usual) < 0.01 * np.std(usual - before)


def test_a_16_bit_image_erodes_as_its_heights_do():
    levels = np.rint(32768 + 30000 * noise(96).values).astype(np.uint16)
    image, array = Raster(levels, wrap=False, data=True), Raster(levels / 65535, wrap=False)
    assert np.std(image.eroded().values - array.eroded().values) < 1e-3


def test_flat_land_stays_flat_and_no_amount_changes_nothing():
    flat, land = Raster(np.full((9, 9), 0.3)).eroded(), noise(128)
    assert (flat.values == np.float32(0.3)).all()
    assert not flat.flow.values.any() and not flat.sediment.values.any()
    np.testing.assert_array_equal(land.eroded(0).values, land.values)
    assert not land.eroded(0).sediment.values.any()
    changes = [np.std(land.eroded(x).values - land.values) for x in (1e-3, 0.1, 0.5, 1, 2)]
    assert changes == sorted(changes) and changes[0] < 0.02 * changes[3]


def test_any_number_of_workers_and_either_compiler_give_the_same_bits(filled, monkeypatch):
    found = []
    for workers, seconds in (1, np.inf), (2, np.inf), (2, 0):
        monkeypatch.setattr(native, "break_even", lambda *_, s=seconds, **__: s)
        cache._recent.clear()
        with cache.Lease(workers).in_use():
            eroded = noise(364).eroded()  # the smallest that two threads share
            found.append([x.values for x in (eroded, eroded.flow, eroded.sediment)])
    assert filled.count("Eroding a raster") == 3
    assert np.array_equal(found[0], found[1]) and np.array_equal(found[0], found[2])


def test_the_amount_is_a_slider_that_compiles_nothing(filled):
    file = from_text(
        "import pyrt\n"
        "def texture(p, amount=1.0):\n"
        "    land = pyrt.Raster(lambda uv: uv.x * uv.y, 32).eroded(amount)\n"
        "    return land(p.uv) * land.flow(p.uv) + land.sediment(p.uv)\n"
    )
    file.steady = True

    def move(amount):
        job = Job(View(file, "flat").picture({"amount": amount}, {}), 8, 8)
        program = trace_cached(job)
        return program, program.inputs(job).buffers[0].records

    (first, before), compiled = move(1.0), (engine.modules.misses, native._loaded.misses)
    second, after = move(0.3)
    assert second is first and not np.array_equal(before, after)
    assert (engine.modules.misses, native._loaded.misses) == compiled
    assert (filled.count("Drawing a raster"), filled.count("Eroding a raster")) == (1, 2)


def test_progress_only_rises():
    shares = []
    with listening(lambda work, share: work.startswith("Eroding") and shares.append(share)):
        noise(130).eroded(0.77).values.sum()
    assert len(shares) > 50 and shares == sorted(shares) and (shares[0], shares[-1]) == (0, 1)


@pytest.mark.parametrize("amount", [-0.1, 5, np.nan, "much"])
def test_a_bad_amount_is_named(amount):
    with pytest.raises(ValueError, match="amount must be a number from 0 to 4"):
        pyrt.Raster(np.eye(4)).eroded(amount)
