"""What tiles stays exact. The rest is blended, and looks in its bands as it does elsewhere."""

import numpy as np
import PIL.Image
import pytest

import pyrt

NOISE = pyrt.Perlin(3)


def blended(texture, kind="color"):
    with pytest.warns(pyrt.RenderWarning, match="blended"):
        return pyrt.bake(texture, kind, 400, plane="xz", seamless=True, samples=1).values


def test_the_bands_and_their_corner_keep_the_contrast():
    values = blended(lambda p: 0.5 + 0.5 * NOISE(37.3 * p), "height")
    inside = values[120:, :280]
    for band in (values[:, 330:350], values[50:70], values[40:80, 320:360]):
        assert band.std() / inside.std() == pytest.approx(1, abs=0.1)
        assert band.mean() == pytest.approx(inside.mean(), abs=0.02)


def test_stripes_that_run_across_a_band_gain_no_contrast():
    values = blended(lambda p: 0.5 + 0.3 * np.sin(10 * p.z), "height")
    assert np.ptp(values, axis=1).max() < 1e-5 < np.ptp(values)


def test_outside_the_bands_the_texture_is_untouched():
    def signed(p):
        return 3 * NOISE(5.3 * p)

    plain = pyrt.bake(signed, "height", 400, plane="xz", samples=1).values
    np.testing.assert_allclose(blended(signed, "height")[120:, :280], plain[120:, :280], atol=1e-5)


def test_blending_keeps_colours_in_range_and_weights_them_by_alpha():
    def spots(p):
        inside = np.where(NOISE(3.3 * p) > 0, 1.0, 0.0)
        return inside, 0.5 * inside, 0.0, inside

    values = blended(spots)
    alpha = values[..., 3]
    assert (alpha.min(), alpha.max()) == pytest.approx((0, 1))
    assert ((alpha > 0.1) & (alpha < 0.9)).mean() > 0.1
    assert abs(values[alpha > 0.01, :3] - (1, 0.5, 0)).max() < 1e-4


def test_blending_gives_no_value_that_the_texture_lacks():
    values = blended(lambda p: pyrt.mix((0.1, 0.3, 0.5), (0.4, 0.05, 0.6), NOISE(7.3 * p) > 0))
    np.testing.assert_allclose(values.min(axis=(0, 1)), (0.1, 0.05, 0.5), atol=1e-5)
    np.testing.assert_allclose(values.max(axis=(0, 1)), (0.4, 0.3, 0.6), atol=1e-5)


def test_a_blended_height_has_no_level_patches():
    values = blended(lambda p: 0.1 * pyrt.noise.Simplex(3)(5 * p), "height")
    assert (np.diff(values, axis=0) == 0).mean() < 1e-4


def seam(values):
    """The steps across the two edges, against the mean step inside."""
    turns = values, values.swapaxes(0, 1)
    return [abs(v[0] - v[-1]).mean() / abs(np.diff(v, axis=0)).mean() for v in turns]


def test_a_set_for_an_engine_tiles_unless_told_not_to(cli):
    def albedo(words):
        cli(f"bake malachite --for godot --size 64 --extent 1 --samples 4 {words}")
        return np.asarray(PIL.Image.open("malachite_albedo.png"), float)

    assert max(seam(albedo(""))) < 1.3
    assert max(seam(albedo("--no-seamless"))) > 1.5
    assert "not both" in cli("bake malachite --seamless --no-seamless").err


def test_a_textures_own_flag_keeps_no_seamless(cli, script):
    name = script("def texture(p, seamless=True): return 0.5 + 0.1 * p.x if not seamless else 0.0")
    assert "blended" not in cli(f"bake {name} --for godot --size 4 --no-seamless").err
    assert np.asarray(PIL.Image.open("mine_albedo.png")).min() > 100


@pytest.mark.filterwarnings("ignore:.*blended")
def test_the_colour_alone_is_the_sets_tile():
    def rough(p):  # only its height needs blending
        return pyrt.PBR(0.5 + 0.4 * np.sin(np.pi * p.x), bump=NOISE(1.3 * p))

    for texture in (rough, "wood", "malachite"):
        whole = pyrt.bake(texture, size=8, engine="unity", samples=1, backend="numpy")
        alone = pyrt.bake(texture, "color", 8, seamless=True, samples=1, backend="numpy")
        np.testing.assert_array_equal(whole["color"].values, alone.values)


def photo(side, frame=False, **options):
    """Grain, under light that falls off to one corner, and perhaps with a dark door frame."""
    light = 0.2 + 0.25 * np.add.outer(*[np.linspace(0, 1, side)] * 2)
    grey = light + 0.02 * np.random.default_rng(0).random((side, side))
    grey[:, side * 29 // 100 : side * 31 // 100] *= 0 if frame else 1
    return pyrt.ImageTexture(grey, **options)


PHOTO = photo(64)


@pytest.mark.parametrize(
    "texture",
    [
        photo(16),
        photo(1500),
        photo(200, frame=True),
        photo(64, filter="nearest"),
        photo(64, wrap="clamp"),
        lambda p: 0.2 + 0.25 * (p.uv.x % 1 + p.uv.y % 1),
        lambda p: PHOTO(p.uv) * (1 + 0.1 * NOISE(1.3 * p)),
    ],
)
def test_a_photo_is_made_to_tile(texture):
    def baked(seamless):
        options = {"plane": "xz", "samples": 1, "backend": "numpy", "seamless": seamless}
        return pyrt.bake(lambda p: texture(p), size=16, **options).values

    with pytest.warns(pyrt.RenderWarning, match="blended"):
        tiled = baked(True)
    assert min(seam(baked(False))) > 3 and max(seam(tiled)) < 2
    np.testing.assert_allclose(tiled[3:13, 3:13], baked(False)[3:13, 3:13], atol=1e-6)


def test_a_mended_photo_compiles(backend):
    image = photo(16)
    with pytest.warns(pyrt.RenderWarning, match="blended"):
        here, reference = (
            pyrt.bake(lambda p: image(p.uv), "all", 8, seamless=True, samples=1, backend=name)
            for name in (backend, "numpy")
        )
    for kind in ("color", "normal"):
        np.testing.assert_allclose(here[kind].values, reference[kind].values, atol=1e-3)


CHESS = pyrt.ImageTexture(np.indices((8, 8)).sum(axis=0) % 2 * 1.0)
GRAIN = pyrt.ImageTexture(np.random.default_rng(0).random((64, 64)))


@pytest.mark.parametrize(
    "texture",
    [
        lambda p: (np.floor(p.x) + np.floor(p.z)) % 2,
        lambda p: pyrt.patterns.bricks(p.uv, 17, 34).random(3),
        lambda p: 1.0 * (p.uv.x % 1 < 0.02),
        lambda p: 0.5 + 0.5 * np.sin(2 * np.pi * p.uv.x),
        lambda p: CHESS(p.uv),
        lambda p: GRAIN(p.uv),
        lambda p: (0.5 + 0.1 * p.x, 0.5, 0.5, 1.0 * (p.x**2 + p.z**2 < 3)),
    ],
)
def test_what_tiles_already_stays_exact(texture):
    options = {"size": 16, "plane": "xz", "samples": 1, "backend": "numpy"}
    tiled, plain = (pyrt.bake(texture, seamless=s, **options).values for s in (True, False))
    np.testing.assert_array_equal(tiled, plain)
