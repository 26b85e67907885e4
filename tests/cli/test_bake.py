import json
from pathlib import Path

import numpy as np
import OpenEXR
import PIL.Image
import pytest

import pyrt
from pyrt.library import loading

NOISE = pyrt.Perlin(3)
HILLS = """
n = pyrt.Perlin(3)
def texture(p): return 0.5 + 0.5 * n(p)
def height(p, amount=0.3): return amount * n(p)
"""


def cloud(p):
    return 0.5 + 0.5 * NOISE(1.3 * p)


def centres(count, extent):
    return ((np.arange(count) + 0.5) / count - 0.5) * extent


def pixels(path):
    return np.asarray(PIL.Image.open(path))


def exr(path):
    (channel,) = OpenEXR.File(str(path)).channels().values()
    return channel.pixels


def seam_ratio(values):
    """The worse of the two seams' differences, over the largest of any inner pair of lines."""
    ratios = []
    for lines in (values, values.swapaxes(0, 1)):
        steps = abs(np.roll(lines, -1, 0) - lines).reshape(len(lines), -1).mean(axis=1)
        ratios.append(steps[-1] / steps[:-1].max())
    return max(ratios)


@pytest.mark.parametrize(
    ("plane", "expected"),
    [
        ("xy", lambda s, t: (s, t, 0.25)),
        ("XZ", lambda s, t: (s, 0.25, -t)),
        ("yz", lambda s, t: (0.25, t, s)),
    ],
)
@pytest.mark.parametrize("samples", [1, 16])
def test_a_pixel_holds_the_texture_at_its_centre(plane, expected, samples, backend):
    settings = {"plane": plane, "extent": 2, "offset": 0.25, "samples": samples}
    baked = pyrt.bake(lambda p: 0.1 * p + 0.5, size="12x8", backend=backend, **settings)
    point = pyrt.Vec3(*expected(*np.meshgrid(centres(12, 3), -centres(8, 2))))
    np.testing.assert_allclose(baked.values, 0.1 * np.asarray(point) + 0.5, atol=1e-6)


def test_an_edge_is_anti_aliased_to_its_coverage():
    baked = pyrt.bake(lambda p: p.x > 0.25 + 0 * p.z, "height", 4, extent=4, samples=64)
    np.testing.assert_array_equal(baked.values, [[0, 0, 0.75, 1]] * 4)


def test_equirectangular_has_north_up_and_east_to_the_right():
    baked = pyrt.bake(lambda p: 0.5 + 0.5 * p, size=32, projection="equirectangular", samples=1)
    east, north = np.meshgrid(centres(32, 2 * np.pi), -centres(16, np.pi))
    point = np.cos(north) * np.cos(east), np.sin(north), -np.cos(north) * np.sin(east)
    np.testing.assert_allclose(2 * baked.values - 1, np.stack(point, -1), atol=1e-5)


def test_colour_is_srgb_in_png_and_linear_in_exr_and_npy(folder):
    baked = pyrt.bake(lambda p: (0.5, 0.2158605, 0.002, 0.25), size=(6, 5))
    for name in ("a.png", "a.EXR", "a.npy"):
        baked.save(name)
    assert pixels("a.png").shape == (5, 6, 4)
    assert (pixels("a.png") == (188, 128, 7, 64)).all()
    np.testing.assert_allclose(np.load("a.npy")[2, 3], (0.5, 0.2158605, 0.002, 0.25), rtol=1e-6)
    np.testing.assert_allclose(exr("a.EXR")[2, 3], (0.125, 0.0539651, 0.0005, 0.25), rtol=1e-6)
    assert baked._repr_png_() == Path("a.png").read_bytes()


def test_a_grey_height_has_sixteen_bits(folder):
    baked = pyrt.bake(lambda p: 0.5 + 0.25 * p.x, "height", "500x4", extent="4x1")
    baked.save("a.png")
    baked.save("a.exr")
    ramp = np.tile((np.arange(500) + 0.5) / 500, (4, 1))
    np.testing.assert_allclose(pixels("a.png"), 65535 * ramp, atol=0.6)
    np.testing.assert_allclose(exr("a.exr"), ramp, atol=1e-6)


def test_a_height_in_scene_units_fills_the_png_and_says_its_range(cli, script):
    name = script("def height(p): return 0.1 * p.x")
    result = cli(f"bake {name} --map height --size 8 --extent 8")
    assert "black is -0.35 and white is 0.35. Give neighbouring tiles the same" in result.err
    np.testing.assert_allclose(pixels("mine_height.png")[0], np.linspace(0, 65535, 8), atol=1)
    cli(f"bake {name} --map height --size 8 --extent 8 --levels -1,1")
    expected = 65535 * (0.5 + 0.05 * centres(8, 8))
    np.testing.assert_allclose(pixels("mine_height.png")[0], expected, atol=1)


def test_rings_bake_to_their_display_values_with_straight_alpha(cli):
    cli("bake rings --size 200 --samples 1")
    expected = pyrt.Rings().rgba(np.hypot(*np.meshgrid(centres(200, 2), centres(200, 2))))
    np.testing.assert_allclose(pixels("rings_color.png") / 255, expected, atol=0.5 / 255 + 2e-3)


@pytest.mark.parametrize(("convention", "green"), [("opengl", 1), ("DirectX", -1)])
def test_a_normal_map_agrees_with_its_height_maps_slope(cli, script, convention, green, backend):
    line = f"bake {script(HILLS)} --size 192x128 --extent 2 --backend {backend} --samples 4"
    cli(f"{line} --map height -o h.exr")
    cli(f"{line} --map normal --convention {convention}")
    down, right = np.gradient(exr("h.exr"), 2 / 128)
    normal = pixels("mine_normal.png") / 127.5 - 1
    assert right.std() > 0.1 and down.std() > 0.1
    inner = np.s_[1:-1, 1:-1]
    np.testing.assert_allclose((-normal[..., 0] / normal[..., 2])[inner], right[inner], atol=0.015)
    np.testing.assert_allclose(
        (green * normal[..., 1] / normal[..., 2])[inner], down[inner], atol=0.015
    )


def test_a_step_in_the_height_shows_in_the_normals(backend):
    def brick(p):
        return np.where(p.x > 0.3, 0.2, 0.0) + 0.05 * p.z

    normal = 2 * pyrt.bake(brick, "normal", 16, strength=1, samples=64, backend=backend).values - 1
    right, up = np.moveaxis(-normal[..., :2] / normal[..., 2:], -1, 0)
    np.testing.assert_allclose(right.sum(axis=1) * 4 / 16, 0.2, atol=1e-4)
    np.testing.assert_allclose(up, -0.05, atol=1e-4)
    assert (right.argmax(axis=1) == 9).all()


def test_what_glows_gets_an_emission_map(cli):
    assert cli("bake lava --size 8").out == "lava_emission.png\n"
    assert "lava_emission.png" in cli("bake lava --size 8 --map all").out.split()


def test_a_globes_normals_lean_away_from_rising_ground():
    settings = {"projection": "equirectangular", "samples": 1, "strength": 1}
    normal = 2 * pyrt.bake(lambda p: p.y + p.z, "normal", 32, **settings).values - 1
    east, north = np.meshgrid(centres(32, 2 * np.pi), -centres(16, np.pi))
    slopes = -np.cos(east), np.cos(north) + np.sin(north) * np.sin(east)
    np.testing.assert_allclose(-normal[..., :2] / normal[..., 2:], np.stack(slopes, -1), atol=1e-4)


def test_an_untraceable_height_still_gives_normals():
    def slow(p):
        return np.array([0.5 * float(x) for x in p.x])

    with pytest.warns(pyrt.RenderWarning, match="runs on NumPy"):
        normal = 2 * pyrt.bake(slow, "normal", 8, strength=1).values - 1
    np.testing.assert_allclose(normal[..., 0] / normal[..., 2], -0.5, atol=2e-3)


@pytest.mark.parametrize("kind", ["color", "height", "normal"])
@pytest.mark.filterwarnings("ignore:The normal map is nearly flat")
def test_a_blended_map_has_no_seam_and_says_so(kind):
    assert seam_ratio(pyrt.bake(cloud, kind, "160x96").values) > 2
    with pytest.warns(pyrt.RenderWarning, match="blended"):
        assert seam_ratio(pyrt.bake(cloud, kind, "160x96", seamless=True).values) <= 1


def test_a_blended_normal_map_is_the_slope_of_the_blended_height():
    with pytest.warns(pyrt.RenderWarning, match="blended"):
        height, normal = (
            pyrt.bake(cloud, kind, 256, extent=2, seamless=True, strength=1, samples=1).values
            for kind in ("height", "normal")
        )
    slope = (np.roll(height, -1, 1) - np.roll(height, 1, 1)) * 64
    np.testing.assert_allclose((0.5 - normal[..., 0]) / (normal[..., 2] - 0.5), slope, atol=0.03)


def test_a_periodic_texture_is_left_exact():
    def waves(p):
        return 0.5 + 0.25 * np.sin(np.pi * p.x + 1) + 0.25 * (p.z % 1 > 0.3)

    tiled, plain = (pyrt.bake(waves, size=32, seamless=s).values for s in (True, False))
    np.testing.assert_array_equal(tiled, plain)


def test_a_period_parameter_makes_an_exact_tile_of_any_shape():
    def waves(p, period: int = 0):
        turn = 2 * np.pi / (period or 10)
        return 0.5 + 0.25 * np.sin(turn * p.x + 1) + 0.25 * np.sin(turn * p.z + 2)

    baked = pyrt.bake(waves, "height", "721x1281", extent=7, seamless=True, samples=1).values
    x, z = np.meshgrid(centres(721, 7), centres(1281, 14))
    np.testing.assert_allclose(baked, waves(pyrt.Vec3(x, 0, z), 7), atol=1e-5)
    assert seam_ratio(baked) <= 1
    with pytest.warns(pyrt.RenderWarning, match="whole-number extent"):
        pyrt.bake(waves, size=8, extent=2.5, seamless=True)


def test_maps_come_from_a_materials_inputs():
    def ore(p):
        return pyrt.Metal((0.9, 0.6, 0.2), 0.5 + 0.1 * p.x, bump=lambda q: q.z, emission=0.25)

    maps = {k: pyrt.bake(ore, k, 8).values for k in ("color", "roughness", "height", "emission")}
    np.testing.assert_allclose(maps["color"][3, 3], (0.9, 0.6, 0.2), rtol=1e-6)
    np.testing.assert_allclose(maps["roughness"][0], 0.5 + 0.1 * centres(8, 4), atol=1e-6)
    np.testing.assert_allclose(maps["height"][:, 0], centres(8, 4), atol=1e-6)
    assert (maps["emission"] == 0.25).all()


@pytest.mark.parametrize(
    "name", [n for n in loading.names() if "def texture" in loading.load(n).text]
)
def test_no_default_bake_is_flat(name):
    source = loading.load(name)
    # So that a model keeps its own normal map, `weathered` adds no relief.
    for kind in (None, "roughness" if name == "weathered" else "normal"):
        assert pyrt.bake(source, kind, 32, samples=1).values.std(axis=(0, 1)).max() > 0.005


@pytest.mark.parametrize("axes", ["x", "y", "z", "xy", "yz", "xz"])
def test_the_default_plane_shows_every_axis_that_matters(axes):
    baked = pyrt.bake(lambda p: sum(np.sin(3 * getattr(p, a)) ** 2 for a in axes) / 2, size=16)
    varying = [baked.values.std(axis=axis).max() > 0.05 for axis in (0, 1)]
    assert sum(varying) == len(axes)


def test_marbles_default_shows_its_stripes():
    rows = pyrt.bake("marble", "height", 128, samples=1).values.mean(axis=1)
    spectrum = abs(np.fft.rfft(rows - rows.mean()))
    assert spectrum.argmax() == round(8 * 4 / (2 * np.pi))  # sin(4z) over 8 units


def test_a_bake_agrees_with_the_reference_values(perlin):
    rows = json.loads((Path(__file__).parents[1] / "data/noise.json").read_text())
    for row in rows[::25]:
        texture = pyrt.NoiseTexture("smooth", perlin=perlin)
        baked = pyrt.bake(texture, "height", 1, offset=row["p"], samples=1)
        assert baked.values[0, 0] == pytest.approx(row["smooth"], abs=1e-4)


@pytest.mark.parametrize(
    ("texture", "words"),
    [
        (lambda p: p.x, "negative"),
        (lambda p: (200, 120, 40), "0 to 1"),
        (lambda p: np.sqrt(p.x) / 2, "NaN"),
    ],
)
def test_a_bad_colour_is_named_and_poisons_nothing(texture, words):
    with pytest.warns(pyrt.RenderWarning, match=words):
        assert np.isfinite(pyrt.bake(texture, size=8).values).all()
