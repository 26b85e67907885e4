"""A raster's sources, its reading and its filters, against closed forms and SciPy."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import cloudpickle
import numpy as np
import PIL.Image
import pytest
from scipy import ndimage, special

import pyrt
from pyrt import Raster, Vec2, Vec3
from pyrt.noise import Simplex
from pyrt.shading.raster_settings import rasters_of

RANDOM = np.random.default_rng(5).random((24, 40)).astype(np.float32)
POINTS = Vec2(*np.random.default_rng(6).uniform(-1, 2, (2, 500)).astype(np.float32))
TAU = 2 * np.pi


def centres(width, height):
    return np.meshgrid((np.arange(width) + 0.5) / width, 1 - (np.arange(height) + 0.5) / height)


def wave(uv):
    return np.sin(TAU * uv.x) * np.cos(TAU * uv.y)


def disc(uv):
    return (uv - 0.5).length() < 0.3


def test_a_function_gets_each_texels_centre_with_v_up():
    expected = np.stack(centres(5, 3), axis=-1)
    np.testing.assert_allclose(Raster(lambda uv: uv, (5, 3)).values, expected, atol=1e-7)


@pytest.mark.parametrize(
    ("function", "kind", "expected"),
    [
        (lambda uv: 0.25, np.ndarray, [0.25]),
        (lambda uv: uv.x > -1, np.ndarray, [1]),
        (lambda uv: (0.25, 2), Vec2, [0.25, 2]),
        (lambda uv: "#ff0000", Vec3, [1, 0, 0]),
        (lambda uv: np.stack([0 * uv.x + k for k in range(4)], axis=-1), tuple, [0, 1, 2, 3]),
    ],
)
def test_it_holds_one_to_four_channels(function, kind, expected):
    read = Raster(function, 4)(POINTS)
    assert isinstance(read, kind)
    assert np.reshape(tuple(read), (len(expected), -1))[:, 7].tolist() == expected


def test_its_size_follows_the_bake_unless_it_has_one():
    shapes = set()

    def note(array):
        shapes.add(array.shape)
        return array

    shared = Raster(wave).filtered(note)

    def texture(p):
        return abs(
            shared(p) * Raster(wave, 12).filtered(note)(p) * Raster(RANDOM).filtered(note)(p)
        )

    pyrt.bake(texture, size=(48, 20), samples=1)
    assert shapes == {(48, 48), (12, 12), (24, 40)}
    assert shared.values.shape == (1024, 1024)


def test_an_image_keeps_its_aspect_and_is_averaged_as_light(tmp_path):
    levels = np.random.default_rng(1).integers(0, 256, (40, 60, 3), np.uint8)
    PIL.Image.fromarray(levels).save(tmp_path / "a.png")
    light = np.where(levels > 10, ((levels / 255 + 0.055) / 1.055) ** 2.4, levels / 255 / 12.92)
    np.testing.assert_allclose(Raster(tmp_path / "a.png").values, light, atol=1e-6)
    np.testing.assert_allclose(Raster(tmp_path / "a.png", data=True).values, levels / 255, 1e-6)
    seen = []
    raster = Raster(tmp_path / "a.png").filtered(lambda array: seen.append(array) or array)
    pyrt.bake(raster, size=30, samples=1)
    np.testing.assert_allclose(seen[0], light.reshape(20, 2, 30, 2, 3).mean((1, 3)), atol=1e-6)
    assert Raster(PIL.Image.fromarray(levels[..., 0])).values.shape == (40, 60)


def test_a_clear_texel_leaves_no_dark_rim():
    levels = np.zeros((16, 16, 4), np.uint8)
    levels[4:12, 4:12] = 255, 0, 0, 255
    for found in Raster(levels).blurred(0.05).values, Raster(levels, 6).values:
        assert found[found[..., 3] > 0.02][:, 0].min() > 0.99
        assert found[..., 3].mean() == pytest.approx(0.25, abs=1e-4)


def test_resizing_keeps_the_mean_and_follows_a_smooth_function():
    assert Raster(RANDOM, (7, 11)).values.mean() == pytest.approx(RANDOM.mean(), abs=1e-6)
    grown = Raster(Raster(wave, 32), (100, 70)).values
    np.testing.assert_allclose(grown, wave(Vec2(*centres(100, 70))), atol=0.012)


def test_reading_follows_a_smooth_function_across_the_wrap_and_keeps_a_masks_range():
    np.testing.assert_allclose(Raster(wave, 64)(POINTS), wave(POINTS), atol=3e-3)
    mask = Raster(disc, 16)(POINTS)
    assert -1e-6 <= mask.min() < 1e-6 and 1 - 1e-6 < mask.max() <= 1 + 1e-6
    clamped = Raster(lambda uv: uv.x, 64, wrap=False)(POINTS)
    np.testing.assert_allclose(clamped, np.clip(POINTS.x, 1 / 128, 127 / 128), atol=2e-3)


def test_no_texel_grid_shows_in_a_bumps_normals():
    """Eight pixels to a texel. A linear blend's slopes would be 10% off, and in steps."""
    rough, exact = (
        pyrt.bake(lambda p, f=f: pyrt.PBR(0.5, bump=0.1 * f(p.uv)), "normal", 256, extent=1).values
        for f in (Raster(wave, 32), wave)
    )
    # A peak between texels is flattened, since no value may leave the texels' range.
    assert np.quantile(abs(rough - exact), 0.95) < 1e-3 and abs(rough - exact).max() < 0.02
    assert abs(np.diff(rough, 2, axis=1)).max() < 5 * abs(np.diff(exact, 2, axis=1)).max()


def test_operators_work_texel_by_texel():
    a, b = Raster(RANDOM), Raster(RANDOM[::-1])
    x, y = RANDOM, RANDOM[::-1]
    found = abs(1 - np.float32(3) * a / (b + 1)) ** 2 + ((a > 0.5) & ~(b >= 0.3) | (a < b))
    expected = (1 - 3 * x / (y + 1)) ** 2 + ((x > 0.5) & (y < 0.3) | (x < y))
    np.testing.assert_allclose(found.values, expected, atol=1e-5)
    coarse = Raster(lambda uv: 2, 3)
    np.testing.assert_allclose((coarse - a).values, 2 - x, atol=1e-6)
    red, green, blue = a * (1, 0.5, 0)
    np.testing.assert_allclose([red.values, green.values, blue.values], [x, x / 2, 0 * x])


@pytest.mark.parametrize("wrap", [True, False])
def test_lengths_are_in_tile_widths(wrap):
    mode, raster = "wrap" if wrap else "nearest", Raster(RANDOM, wrap=wrap)
    blurred = ndimage.gaussian_filter(RANDOM, 2, mode=mode)
    np.testing.assert_allclose(raster.blurred(0.05).values, blurred, atol=2e-4)
    around = np.tile(RANDOM, (3, 3)) if wrap else np.pad(RANDOM, ((24, 24), (40, 40)))
    far = ndimage.distance_transform_edt(around <= 0.98)[24:48, 40:80]
    np.testing.assert_allclose((raster > 0.98).distance().values, far / 40, atol=1e-6)


@pytest.mark.parametrize("size", [48, 160])
def test_a_bevel_is_a_cone_on_a_disc_at_any_size(size):
    depth = 0.3 - np.hypot(*(np.array(centres(size, size)) - 0.5))
    found = Raster(disc, size).bevelled(0.1).values
    np.testing.assert_allclose(found, np.clip(depth / 0.1, 0, 1), atol=0.35 / size / 0.1)
    assert abs(found - np.clip(depth / 0.1, 0, 1))[depth > 3 / size].max() < 0.1 / size / 0.1
    compared = (Raster(lambda uv: (uv - 0.5).length(), size) < 0.3).bevelled(0.1).values
    np.testing.assert_allclose(compared, found, atol=0.06 / size / 0.1)
    assert np.array_equal(Raster(disc, size).bevelled(0).values, depth > 0)


def test_regions_have_their_centres_sizes_and_tints():
    def two(uv):
        return ((uv + 0.5) % 1 - Vec2(0.55, 0.5)).length() < 0.2, (uv - 0.5).length() < 0.1

    islands = Raster(lambda uv: np.logical_or(*two(uv)), 128).regions()
    at = Vec2(np.array([0.9, 0.1, 0.5, 0.5, 0.0]), np.array([0.05, 0.95, 0.5, 0.63, 0.0]))
    np.testing.assert_allclose(islands.center(at).x, [0.05, 0.05, 0.5, 0.5, 0.05], atol=2e-3)
    sides = np.sqrt(np.pi) * np.array([0.2, 0.2, 0.1, 0.1, 0.2])
    np.testing.assert_allclose(islands.size(at), sides, atol=2e-3)
    tints = [set(islands.random(seed)(POINTS).tolist()) for seed in (0, 1)]
    assert list(map(len, tints)) == [2, 2] and len(tints[0] | tints[1]) == 4


def test_a_slope_blur_smears_downhill_by_its_amount():
    line = Raster(lambda uv: np.exp(-(((uv.y - 0.6) / 0.02) ** 2)), 200, wrap=False)
    for amount in 0.2, -0.2:
        column = line.slope_blurred(lambda uv: 7 * uv.y, amount).values[:, 50]
        assert column.sum() == pytest.approx(line.values[:, 50].sum(), rel=1e-3)
        middle = np.average(centres(1, 200)[1][:, 0], weights=column)
        assert middle == pytest.approx(0.6 - amount / 2, abs=2e-3)
    np.testing.assert_allclose(line.slope_blurred(lambda uv: 1, 0.2).values, line.values, atol=1e-5)


def test_occlusion_in_a_groove_is_its_closed_form():
    """At the bottom of a long groove, the open share of the sky is the sine of half its angle."""
    groove = Raster(lambda uv: np.minimum(abs(uv.x - 0.5) / 0.1, 1), 201)
    for depth, slope in (None, 1), (0.2, 2):
        found = groove.occlusion(0.1, depth).values
        assert found[9, 100] == pytest.approx(1 / np.hypot(1, slope), abs=0.01)
        assert found[9, 10] == 1


def test_curvature_is_the_difference_of_two_blurs_of_a_cliff():
    found = Raster(lambda uv: uv.x > 0.5, (400, 4), wrap=False).curvature(0.04).values[1]
    x = (centres(400, 1)[0][0] - 0.5) / 0.04
    expected = special.ndtr(2 * x) - special.ndtr(x)
    np.testing.assert_allclose(found, expected / expected.max(), atol=5e-3)


def test_levels():
    lopsided = Raster(lambda uv: np.exp(3 * Simplex(frequency=6)(uv)), 128)
    stretched, flat = lopsided.normalized().values, lopsided.equalized().values
    assert (stretched.min(), stretched.max()) == (0, 1)
    np.testing.assert_allclose(np.sort(flat, None), np.linspace(0, 1, flat.size), atol=5e-4)
    assert np.all(np.diff(flat.ravel()[np.argsort(stretched, None)]) > -1e-5)
    plateau = (lopsided | 1.0).equalized().values
    assert np.mean(plateau > 0.7) == pytest.approx(0.3, abs=1e-3)
    for level in Raster.normalized, Raster.equalized:
        assert np.all(level(Raster(lambda uv: 3, 4)).values == 0.5)


def test_an_empty_or_a_full_mask_has_a_defined_result():
    empty, full = (Raster(np.full((30, 40), value)) for value in (0.0, 1.0))
    np.testing.assert_allclose(empty.distance().values, 50 / 40)
    assert not empty.bevelled(0.1).values.any() and not empty.regions().size.values.any()
    assert np.all(full.bevelled(0.1).values == 1) and not full.distance().values.any()
    assert np.ptp(empty.regions().random().values) == 0


KERNEL = np.random.default_rng(3).random((5, 3)) / 7


def correlate(at):
    return sum(KERNEL[2 - dy, 1 + dx] * at(dx, dy) for dx in (-1, 0, 1) for dy in range(-2, 3))


@pytest.mark.parametrize("shape", [(24, 40), (1, 1), (3, 2), (300, 301)])
@pytest.mark.parametrize("wrap", [True, False])
def test_a_stencil_is_scipys_correlation(wrap, shape):
    expected = start = np.random.default_rng(4).random((*shape, 2))
    for _ in range(3):
        expected = ndimage.correlate(
            expected, KERNEL[..., None], mode="wrap" if wrap else "nearest"
        )
    found = Raster(start, wrap=wrap).iterated(correlate, 3).values
    np.testing.assert_allclose(found, expected, rtol=1e-5)


def test_a_step_knows_its_place_and_reads_other_rasters():
    other = Raster(RANDOM)
    found = Raster(0 * RANDOM).iterated(lambda at: at() + other(at.uv) + at.uv.y * at.texel, 2)
    np.testing.assert_allclose(found.values, 2 * (RANDOM + centres(40, 24)[1] / 40), atol=1e-6)


def test_code_that_cannot_compile_runs_on_numpy_and_says_so():
    with pytest.warns(pyrt.RenderWarning, match="runs on NumPy"):
        drawn = Raster(lambda uv: special.erf(uv.x), (5, 3))
    np.testing.assert_allclose(drawn.values, special.erf(centres(5, 3)[0]), atol=1e-6)
    with pytest.warns(pyrt.RenderWarning, match="runs on NumPy"):
        stepped = Raster(RANDOM).iterated(lambda at: special.erf(at(1, 1)), 2)
    expected = special.erf(special.erf(np.roll(RANDOM, (2, -2), (0, 1))))
    np.testing.assert_allclose(stepped.values, expected, atol=1e-6)


def test_a_filter_has_the_values_that_its_function_named_when_it_was_given():
    raster, array = Raster(RANDOM), RANDOM.copy()
    for k in range(3):
        raster = raster.filtered(lambda a: a + k)  # noqa: B023
    other = Raster(array)
    array[...] = 0
    np.testing.assert_allclose((raster + other).values, 2 * RANDOM + 3, atol=1e-6)


def test_a_filter_keeps_the_contents_of_arrays_and_lists_and_a_generators_state():
    ones, array, listed, rasters = Raster(np.ones((2, 2))), np.zeros(1), [0], []
    for k in 1, 2:
        array[0] = listed[0] = k
        rasters.append(ones.filtered(lambda a: a * array[0] + listed[0]))
    assert [raster.values[0, 0] for raster in rasters] == [2, 4]
    generator = np.random.default_rng(0)
    drawn = [ones.filtered(lambda a: a * generator.random()).values[0, 0] for _ in range(2)]
    assert drawn == [np.float32(np.random.default_rng(0).random())] * 2


def test_two_sizes_combine_at_the_finer_and_an_image_keeps_its_proportions():
    level, photo = Raster(lambda uv: 1), Raster(PIL.Image.new("L", (40, 30)))
    assert (level + Raster(np.ones((600, 1200)))).values.shape == (600, 1200)
    assert (Raster(np.ones((8, 8))) * level).values.shape == (1024, 1024)
    assert (level * photo).values.shape == (768, 1024)


def test_arithmetic_leaves_an_images_alpha_alone():
    levels = np.zeros((8, 8, 4), np.uint8)
    levels[2:6, 2:6] = 255
    logo, one = Raster(levels), Raster(np.ones((8, 8)))
    for changed, color in (1 - logo, 0), (one * logo * Vec3(0.5, 0, 1), (0.5, 0, 1)):
        assert np.array_equal(changed.values[..., 3], levels[..., 3] / 255)
        np.testing.assert_allclose(changed.blurred(0.1).values[2, 2, :3], color, atol=1e-3)


@pytest.mark.parametrize(
    "mask",
    [
        lambda field: field >= 0,
        lambda field: ~(field < 0),
        lambda field: (field > 0) & (field > -1),
        lambda field: Raster(lambda uv: field(uv) > 0, 64),
    ],
)
def test_every_kind_of_comparison_has_a_smooth_bevel(mask):
    field = Raster(lambda uv: 0.3 - (uv - 0.5).length(), 64)
    inner = (field.values > 3 / 64) & (field.values < 0.2)
    assert abs(0.25 * mask(field).bevelled(0.25).values - field.values)[inner].max() < 0.07 / 64


def test_a_small_logos_bevel_shows_no_pixels_in_a_large_bake():
    u, v = centres(64, 64)
    levels = np.full((64, 64, 4), 255, np.uint8)
    levels[np.hypot(u - 0.5, v - 0.5) < 0.4, :3] = 0
    levels[0, 0, 3] = 254
    with rasters_of(512):
        found = (Raster(PIL.Image.fromarray(levels)) < 0.5).bevelled(0.25).values
    x, y = np.array(centres(512, 512)) - 0.5
    down, across = np.gradient(found * 0.25 * 512)
    ring = abs(np.hypot(x, y) - 0.33) < 0.05
    error = np.hypot(across + x / np.hypot(x, y), down - y / np.hypot(x, y))[ring]
    assert error.mean() < 0.06


def test_a_filter_may_read_rasters_from_other_threads():
    other = Raster(RANDOM).blurred(0.1)

    def add(array):
        with ThreadPoolExecutor(1) as pool:
            return array + pool.submit(lambda: other.values).result(60)

    np.testing.assert_allclose(Raster(RANDOM).filtered(add).values, RANDOM + other.values)


def test_the_longest_chains_can_be_baked():
    filtered = drawn = Raster(lambda uv: 0.5, 4)
    for _ in range(39):
        drawn = Raster(lambda uv, last=drawn: last(uv), 4)
        filtered = (filtered + 0).blurred(0.1) * 1
    assert pyrt.bake(lambda p: drawn(p) * filtered(p), size=2).values[0, 0, 0] == pytest.approx(
        0.25
    )


def test_a_nan_does_not_spread():
    with pytest.warns(pyrt.RenderWarning, match="test_raster.py, line .* NaN"):
        found = Raster(lambda uv: np.sqrt(uv.x - 0.5), 8).blurred(0.1).values
    assert np.isfinite(found).all() and found.max() > 0.3


def test_a_raster_can_be_sent_to_a_worker():
    raster = Raster(lambda uv: disc(uv), 16).bevelled(0.2).slope_blurred(wave, 0.05)
    raster = raster.iterated(correlate, 2).filtered(lambda a: a * 2) + Raster(wave).blurred(0.1)[0]
    for k in 0.1, 0.5:
        raster = raster.iterated(lambda at: at() + k, 1)  # noqa: B023
    sent = pickle.loads(cloudpickle.dumps(raster))
    assert np.array_equal(sent.values, raster.values)


@pytest.mark.parametrize(
    ("make", "said"),
    [
        (lambda r: Raster(wave, 10_000), "size must be a whole number from 1 to 8192"),
        (lambda r: Raster(np.zeros((1, 9000))), "1 to 8,192 texels a side, not 9,000×1"),
        (lambda r: Raster(np.zeros(7)), r"not shape \(7,\)"),
        (lambda r: Raster(None), "a raster is made from a function of uv"),
        (lambda r: Raster(wave, wrap="clamp"), "wrap must be True or False"),
        (lambda r: Raster(lambda uv: None), "1 to 4 numbers for each texel, not NoneType"),
        (lambda r: Raster(lambda uv: r), r"Read it at the point: raster\(uv\)"),
        (lambda r: Raster(lambda uv: [uv.x] * 5), "not 5 values"),
        (lambda r: Raster(lambda uv: uv.x - uv.x.mean()), "cannot look across them"),
        (lambda r: r.blurred(4), "sigma must be a number from 0 to 1, not 4. .* in tiles"),
        (lambda r: r.bevelled(-0.1), "width must be"),
        (lambda r: r.filtered(lambda a: a[1:]).values, r"\(24, 40\), not shape \(23, 40\)"),
        (lambda r: r.filtered(lambda a: None).values, "not None"),
        (lambda r: r.filtered(np.fft.fft2).values, "not complex"),
        (lambda r: r.filtered(3), "must be a function"),
        (lambda r: r.iterated(lambda at: (at(), 1), 1), "as many channels as its raster has, 1"),
        (lambda r: r.iterated(lambda at: at(9, 0), 1), "dx must be a whole number from -8 to 8"),
        (lambda r: r.iterated(correlate, 10**6), "count must be"),
        (lambda r: Raster(lambda uv: uv).distance(), "Pick one"),
        (lambda r: Raster(lambda uv: uv) + Vec3(1.0), "2 channels do not combine with 3"),
        (lambda r: r.iterated(lambda at: at[0, 1], 1), "call `at`"),
        (lambda r: r.iterated(lambda at: at(0.5), 1), "dx must be a whole number"),
        (lambda r: r.regions()(POINTS), r"Read its .random\(\)"),
        (lambda r: 0.5 * Raster(lambda uv: (1, 2, 3, 4))(POINTS), r"raster\[3\] is the alpha"),
        (lambda r: r > 0.5 and r, "Join masks with &"),
        (lambda r: r(Vec3(0.0)), "two coordinates"),
        (lambda r: [r := r + 1 for _ in range(200)], "at most 120 filters"),
    ],
)
def test_bad_input_gets_its_cause(make, said):
    with pytest.raises(ValueError, match=said):
        make(Raster(RANDOM))
