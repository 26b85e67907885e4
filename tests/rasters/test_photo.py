"""From a photo to a material: even light, `Raster.tiled`, and the preset."""

from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import pyrt
from pyrt.cli import main
from tests.rasters.test_tiling import gravel, places, worst_step


def levels(linear):
    return np.uint8(255 * np.clip(linear, 0, 1) ** (1 / 2.2))


@pytest.mark.parametrize("channels", [1, 3])
def test_uneven_light_goes_without_halos_or_blotches(channels):
    x, y = places(300, 200)
    spot = 1 - 0.5 * np.exp(-20 * ((x - 0.1) ** 2 + y**2))
    light = np.exp(2 * x - y - 3 * (x**2 + y**2)) * spot
    surface = 0.3 * gravel(300, 200, channels)
    photo = pyrt.Raster(levels(surface * light[..., None]))
    even = np.atleast_3d(photo.high_passed(0.05).values)
    plain = np.atleast_3d(pyrt.Raster(levels(surface)).high_passed(0.05).values)
    found, true = even / even.mean(), plain / plain.mean()
    assert np.quantile(abs(np.log(found / true)), 0.98) < 0.2 and np.ptp(np.log(light)) > 3
    assert even.min() > 0 and even.mean() == pytest.approx(photo.values.mean(), rel=0.01)
    for edge in np.s_[:, :5], np.s_[:, -5:], np.s_[:5], np.s_[-5:]:
        assert found[edge].mean() == pytest.approx(true[edge].mean(), rel=0.08)


def test_a_tile_stays_a_tile_when_its_light_is_evened():
    x, y = places(96, 96)
    tile = np.dstack([2 + np.sin(2 * np.pi * x + 1) + 0.5 * np.cos(14 * np.pi * y)] * 3)
    here, moved = (pyrt.Raster(t).high_passed(0.2).values for t in (tile, np.roll(tile, 30, 1)))
    np.testing.assert_allclose(np.roll(here, 30, 1), moved, rtol=1e-4)


def test_a_tiled_raster_wraps_and_is_cut_alike_at_every_size_of_a_bake():
    source = Image.fromarray(levels(gravel(192, 192)))
    photo = pyrt.Raster(source, wrap=False).tiled()
    small, large = (pyrt.bake(lambda p: photo(p.uv), size=n).values[..., 0] for n in (96, 384))
    shrunk = large.reshape(96, 4, 96, 4).mean((1, 3))
    assert np.corrcoef(shrunk.ravel(), small.ravel())[0, 1] > 0.98
    assert worst_step(large) < 2 < 4 < worst_step(pyrt.Raster(source, 384, wrap=False).values)
    np.testing.assert_allclose(*(photo((u, 0.25)) for u in (0.125, 1.125)))


def test_a_square_from_a_long_photo_is_not_stretched():
    noise = gravel(400, 160, 1)
    for source in noise, Image.fromarray(levels(noise[..., 0])):
        square = pyrt.Raster(source).tiled(square=True).values
        down, across = (np.diff(square, axis=axis).std() for axis in (0, 1))
        assert square.shape == (160, 160) and down == pytest.approx(across, rel=0.1)


def test_an_enlarged_cut_out_is_no_brighter_than_itself():
    alpha = np.random.default_rng(0).random((16, 16, 1)) > 0.5
    rgba = np.dstack([levels(gravel(16, 16)) * alpha, 255 * alpha]).astype(np.uint8)
    assert pyrt.Raster(rgba, size=64).values.max() <= 1


@pytest.mark.parametrize("mode", ["RGB", "L", "RGBA"])
def test_the_preset_bakes_a_set_that_tiles(mode, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    photo = Image.fromarray(levels(gravel(180, 120) * np.linspace(0.2, 1.5, 180)[:, None]))
    photo = photo.convert(mode)
    if mode == "RGBA":
        photo.putalpha(200)
    photo.save("photo_albedo.png")  # the name that the bake would choose
    before = Path("photo_albedo.png").read_bytes()
    line = "bake photo --picture photo_albedo.png --size 96 --for godot"
    assert not main(line.split())
    assert Path("photo_albedo.png").read_bytes() == before
    assert "blended" not in capsys.readouterr().err
    maps = {}
    for kind in "albedo", "height", "normal", "orm":
        with Image.open(f"photo_baked_{kind}.png") as image:
            maps[kind] = np.atleast_3d(image).astype(float)
        assert worst_step(maps[kind]) < 1.7, kind
    assert maps["albedo"].shape[2] == 3 + (mode == "RGBA")
    bright, high = maps["albedo"][..., 1].ravel(), maps["height"].ravel()
    open_sky, rough, _ = maps["orm"].reshape(-1, 3).T
    hollows, tops = high < np.quantile(high, 0.1), high > np.quantile(high, 0.9)
    for rising in bright, open_sky, -rough:
        assert rising[tops].mean() > rising[hollows].mean() + 10
