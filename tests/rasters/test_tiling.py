"""`tiled`, on pictures whose true pattern is known."""

import itertools

import numpy as np
import pytest
from scipy import ndimage, stats

from pyrt.rasters.seams import wraps
from pyrt.rasters.tiling import _cheapest_loop, tiled


def places(width, height):
    return np.meshgrid(*((np.arange(n) + 0.5) / n - 0.5 for n in (width, height)))


def wall(side=384, lean=0.0, keystone=0.0):
    """Mortar of 0.8 between bricks of 0.2, in courses that do not fit the picture."""
    x, y = places(side, side)
    x, y = np.array([x + lean * y, y - lean * x]) / (1 + keystone * y)
    course = 13.4 * y + 0.3
    along = 5.3 * x + 0.5 * np.floor(course) + 0.2
    inside = np.minimum(0.5 - abs(course % 1 - 0.5), 2.5 * (0.5 - abs(along % 1 - 0.5)))
    return np.float32(0.2 + 0.6 * np.clip(0.5 + (0.09 - inside) * 25, 0, 1))


def gravel(width=300, height=300, channels=3):
    noise = np.random.default_rng(2).normal(size=(height, width, channels))
    noise = ndimage.gaussian_filter(noise, (2, 2, 0))
    return np.float32(0.2 * np.exp(0.6 * noise / noise.std()))


def worst_step(values):
    """The largest mean step from one row or column to the next, across the edges too."""
    steps = (abs(values - np.roll(values, 1, axis)).swapaxes(0, axis) for axis in (0, 1))
    means = np.concatenate([step.reshape(len(step), -1).mean(1) for step in steps])
    return means.max() / np.median(means)


@pytest.mark.parametrize("lean, keystone", [(0, 0), (0.03, 0.05), (-0.1, 0.3)])
def test_every_brick_of_a_repeated_wall_is_whole_and_no_mortar_is_a_ghost(lean, keystone):
    source = wall(lean=lean, keystone=keystone)
    repeated = np.tile(tiled(source), (2, 2))
    bricks, _ = ndimage.label(repeated < 0.5)
    cut_off = np.concatenate([bricks[0], bricks[-1], bricks[:, 0], bricks[:, -1]])
    areas = np.delete(np.bincount(bricks.ravel()), [0, *cut_off])
    assert len(areas) > 60 and areas.max() < 1.15 * areas.min()
    # A cross-fade would leave texels of neither level, away from any edge.
    level = ndimage.morphological_gradient(repeated, 3) < 0.05
    assert np.minimum(abs(repeated - 0.2), abs(repeated - 0.8))[level].max() < 0.08


def test_gravel_loses_its_seam_and_keeps_its_histogram_and_its_contrast():
    source = gravel(360, 240)
    before = source.copy()
    result = tiled(source)
    assert result.shape == source.shape and result.dtype == np.float32 and (source == before).all()
    assert worst_step(source) > 3 and worst_step(result) < 1.4
    assert stats.ks_2samp(result.ravel(), source.ravel()).statistic < 0.02
    assert np.log(result[:, 10:40]).std() == pytest.approx(np.log(source).std(), rel=0.08)


def test_the_histogram_is_the_whole_photos_and_not_the_crops():
    x, y = places(300, 300)
    rim = np.float32(np.maximum(abs(x), abs(y)) ** 2)[..., None]
    source = gravel() * (1 - 2 * rim)
    whole, middle, result = (
        x.mean(2).ravel() for x in (source, source[30:-30, 30:-30], tiled(source))
    )
    assert stats.ks_2samp(middle, whole).statistic > 0.04
    assert stats.ks_2samp(result, whole).statistic < 0.01


def test_a_strip_of_sky_that_is_cropped_off_tints_nothing():
    source = gravel(channels=1).repeat(3, 2)
    source[:9] = 0.2, 0.5, 1.0
    assert np.quantile(np.ptp(tiled(source), axis=2), 0.95) < 0.005  # a curve for each gives 0.02


def test_deep_shadows_get_no_bright_specks():
    leaves = np.maximum(gravel() - 0.2, 0) * np.float32([0.01, 0.1, 0.01])
    leaves[gravel(channels=1)[..., 0] > 0.5] = 1
    red, green, _ = np.moveaxis(tiled(leaves), 2, 0)
    assert green[red < 0.02].max() < 0.3


@pytest.mark.parametrize("clear", [0, -2])
def test_what_is_transparent_has_no_say_in_the_histogram(clear):
    source = np.dstack([gravel(), np.full((300, 300), clear + 1, np.float32)])
    source[:20] = source[-20:] = 1, 1, 1, clear
    result = tiled(source, has_alpha=True)
    shown = (x[x[..., 3] > clear + 0.9, :3].mean(1) for x in (source, result))
    assert stats.ks_2samp(*shown).statistic < 0.02


def test_a_black_border_that_is_cropped_off_comes_back_as_no_blotches():
    source = gravel(channels=1) ** 0.3
    darkest, source[:6] = source.min(), 0
    assert np.quantile(tiled(source), 0.002) > 0.8 * darkest


def test_a_step_in_light_is_hidden_without_black_blotches():
    x, y = places(300, 300)
    source = np.float32(gravel(channels=1)[..., 0] ** 0.1 * np.exp(3 * x + 2 * y))
    result = np.log(tiled(source))
    for axis in 0, 1:
        assert abs(result - np.roll(result, 1, axis)).max() < 0.2  # the source's are 2 and 3
    assert result.min() > np.log(source.min()) + 0.5  # the dark corner is lifted


def test_a_guide_gives_every_size_the_same_cuts():
    large = gravel(512, 512, 1)[..., 0]
    small = large.reshape(256, 2, 256, 2).mean((1, 3))
    shrunk = tiled(large, large).reshape(256, 2, 256, 2).mean((1, 3))
    assert np.corrcoef(shrunk.ravel(), tiled(small, large).ravel())[0, 1] > 0.99


def test_what_wraps_already_is_left_as_it_is():
    noise = np.random.default_rng(1).random((90, 130), np.float32)
    checks = np.float32((np.indices((64, 64)) // 16).sum(0) % 2)
    smooth = ndimage.gaussian_filter(noise, 3, mode="wrap")
    slab = np.pad(1 + 0.1 * smooth, 3)  # its only joint is at its edge
    for source in smooth, checks, slab, np.zeros((9, 9), np.float32), tiled(gravel()):
        np.testing.assert_array_equal(tiled(source), source)


def test_grain_hides_no_step_in_light_and_a_size_makes_no_seam():
    grain = np.random.default_rng(4).uniform(0.3, 0.7, (300, 300, 1)).astype(np.float32)
    assert wraps(grain) and wraps(ndimage.gaussian_filter(grain, 0.7, mode="wrap"))
    assert not wraps(grain + np.linspace(0, 0.06, 300, dtype=np.float32)[:, None])


@pytest.mark.parametrize("shape", [(1, 1), (1, 7, 2), (3, 2, 4), (600, 5)])
def test_tiny_and_thin_pictures_keep_their_shape_and_their_range(shape):
    source = np.linspace(-3, 5, np.prod(shape), dtype=np.float32).reshape(shape)
    result = tiled(source)
    assert result.shape == shape and source.min() <= result.min() <= result.max() <= source.max()


def test_an_alpha_is_cut_but_never_dimmed():
    x, _ = places(200, 200)
    alpha = np.float32(np.where(x > 0, 1, 0.25))
    found = tiled(np.dstack([gravel(200, 200), alpha]), has_alpha=True)[..., 3]
    assert np.mean(np.minimum(abs(found - 1), abs(found - 0.25)) < 1e-3) > 0.95


def test_the_cut_is_the_cheapest_of_all_closed_paths():
    def price(path):
        """Each row's texels from where the path enters it to where it leaves."""
        ends = np.sort([np.roll(path, 1), path], axis=0).T
        runs = (
            row[a : b + 1].sum() - (row[a] + row[b]) / 2
            for row, (a, b) in zip(cost, ends, strict=True)
        )
        return sum(runs) + cost[np.arange(5), path].sum()

    cost = np.random.default_rng(3).random((5, 4)) ** 4
    least = min(map(price, itertools.product(range(4), repeat=5)))
    assert price(_cheapest_loop(cost)) == pytest.approx(least)
