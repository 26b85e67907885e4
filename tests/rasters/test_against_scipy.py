"""The filters' array functions, against SciPy's and against shapes whose answers are known."""

import numpy as np
import pytest
from scipy import ndimage
from scipy.sparse import coo_array, csgraph
from scipy.spatial import KDTree

import pyrt
from pyrt.backends import windows
from pyrt.images import filters
from pyrt.rasters.distance import depth, distance
from pyrt.rasters.occlusion import occlusion
from pyrt.rasters.regions import islands, labelled

shapes = pytest.mark.parametrize("shape", [(1, 1), (1, 9), (7, 1), (2, 2), (37, 53), (64, 120)])
wraps = pytest.mark.parametrize("wrap", [False, True])


def noise(shape, seed=0):
    return np.random.default_rng(seed).random(shape, np.float32)


def masks(shape):
    """Sparse, noisy, dense and smooth. None is empty."""
    values = noise(shape)
    smooth = ndimage.gaussian_filter(values, 3, mode="wrap")
    yield from (values <= np.quantile(values, share) for share in (0, 0.01, 0.3, 0.6, 0.97, 1))
    yield smooth <= np.median(smooth)


def far_masks():
    """With texels hundreds away from any site, which take another path."""
    y, x = np.mgrid[:330, :700]
    yield (x == 650) & (y == 20)
    yield noise(x.shape) < 4e-5
    yield np.hypot(x - 500, y - 100) < 60
    yield np.hypot(x - 330, y - 160) > 325
    yield (y == 3) | (x == 40)
    yield x == 2 * y + 1
    yield np.arange(900)[None] == 100
    yield np.arange(900)[:, None] == 100


def scipy_distance(mask, wrap):
    margins = [(side // 2 * wrap,) * 2 for side in mask.shape]
    found = ndimage.distance_transform_edt(~np.pad(mask, margins, "wrap"))
    return found[margins[0][0] :, margins[1][0] :][: mask.shape[0], : mask.shape[1]]


def scipy_labels(mask, wrap):
    labels, count = ndimage.label(mask)
    if not wrap:
        return labels, count
    pairs = np.hstack([labels[[0, -1]], labels[:, [0, -1]].T])
    pairs = pairs[:, pairs.all(axis=0)]
    graph = coo_array((np.ones(pairs.shape[1]), tuple(pairs)), (count + 1, count + 1))
    count, joined = csgraph.connected_components(graph)
    return joined[labels], count - 1


@shapes
@pytest.mark.parametrize(
    ("edge", "mode"), [("wrapped", "wrap"), ("clamped", "nearest"), ("open", "reflect")]
)
def test_a_blur_is_scipys_at_every_width(shape, edge, mode):
    values = noise((*shape, 2))
    for sigma in (0, 0.25, 1, 3, 9, 30, 120):
        expected = ndimage.gaussian_filter(values, (sigma, sigma, 0), mode=mode)
        found = filters.blurred(values, sigma, (edge, edge))
        np.testing.assert_allclose(found, expected, atol=2e-5)


@pytest.mark.parametrize("sigma", [2, 12, 40, 200])
def test_a_blurred_step_only_rises(sigma):
    step = np.tile(np.arange(401) > 150, (3, 1)).astype(np.float32)
    assert np.diff(filters.blurred(step, sigma, ("clamped", "clamped"))).min() > -2e-6


@shapes
@wraps
def test_distances_are_scipys(shape, wrap):
    for mask in masks(shape):
        np.testing.assert_allclose(distance(mask, wrap), scipy_distance(mask, wrap), rtol=1e-6)


@wraps
def test_long_distances_are_scipys(wrap):
    for mask in far_masks():
        np.testing.assert_allclose(distance(mask, wrap), scipy_distance(mask, wrap), rtol=1e-6)


def test_an_empty_mask_has_the_diagonal_no_depth_and_one_island():
    empty = np.zeros((3, 4), bool)
    assert (distance(empty, True) == 5).all() and labelled(empty, True)[1] == 0
    assert not depth(empty.astype(np.float32), True, 2).any()
    nearest, center, size, name = islands(empty, True)
    assert not nearest.any() and center.tolist() == [[0.5, 0.5]]
    assert size.tolist() == [0] and len(name) == 1


@shapes
@wraps
def test_labels_are_scipys(shape, wrap):
    y, x = np.indices(shape) - 20
    spiral = np.sin(np.hypot(x, y) + np.arctan2(y, x)) > 0
    for mask in (*masks(shape), spiral, (x + y) % 2 == 0):
        (found, count), (expected, wanted) = labelled(mask, wrap), scipy_labels(mask, wrap)
        assert count == wanted == found.max() and np.array_equal(found > 0, mask)
        assert len(set(zip(found[mask], expected[mask], strict=True))) == count
        assert len(set(islands(mask, wrap).name)) == max(count, 1)


@wraps
def test_a_gap_has_its_nearest_island(wrap):
    for mask in (noise((37, 53)) < 0.02, noise((70, 300)) < 5e-4, noise((40, 700)) < 2e-4):
        nearest = islands(mask, wrap).nearest
        assert np.array_equal(nearest[mask] + 1, labelled(mask, wrap)[0][mask])
        each = [scipy_distance(mask & (nearest == k), wrap) for k in range(nearest.max() + 1)]
        assert len(each) > 2
        np.testing.assert_array_equal(
            np.take_along_axis(np.array(each), nearest[None], 0)[0], np.min(each, 0)
        )


def test_centres_and_sizes_are_scipys_wherever_the_seams_fall():
    mask = np.pad(ndimage.gaussian_filter(noise((59, 88)), 2) > 0.52, 1)
    labels, count = ndimage.label(mask)
    each = range(1, count + 1)
    centers, areas = np.array(ndimage.center_of_mass(mask, labels, each)), np.bincount(labels[mask])
    for shift, wrap in (((0, 0), False), ((30, 41), True), ((13, 70), True)):
        found = islands(np.roll(mask, shift, (0, 1)), wrap)
        own = np.roll(found.nearest, np.negative(shift), (0, 1))[mask]
        y, x = ((centers + shift + 0.5) / mask.shape % 1).T
        expected = np.stack([x, 1 - y], axis=1)[labels[mask] - 1]
        np.testing.assert_allclose(found.center[own], expected, atol=1e-6)
        np.testing.assert_allclose((found.size[own] * 90) ** 2, areas[labels[mask]], rtol=1e-5)


def test_a_stripe_round_the_tile_is_centred_across_itself():
    stripe = np.zeros((20, 30), bool)
    stripe[-1:] = stripe[:3] = True
    np.testing.assert_allclose(islands(stripe, True).center, [[0.5, 0.95]], atol=1e-6)


def cells(u, v):
    ways, _ = KDTree(noise((60, 2), 1), boxsize=1).query(np.stack([u, v], axis=-1), 2)
    return ways[..., 1] - ways[..., 0] > 0.015


def bricks(u, v):
    return (v * 14 % 1 > 0.15) & ((u * 6 + np.floor(v * 14) / 2) % 1 > 0.07)


def rings(u, v):
    radius = np.hypot(u - 0.5, v - 0.5)
    return (radius < 0.48) & (radius * 25 % 1 < 0.6)


@pytest.mark.parametrize("pattern", [cells, bricks, rings])
def test_islands_keep_their_names_at_another_size(pattern):
    drawn = [pattern(*(np.indices((n, n), np.float32)[::-1] + 0.5) / n) for n in (256, 768)]
    small, large = (found.name[found.nearest] for found in (islands(m, True) for m in drawn))
    assert (small == large[1::3, 1::3])[drawn[0]].mean() > 0.9


def disc(x, y):
    return 52.2 - np.hypot(x - 63.3, y - 60.1)


def turned_square(x, y):
    place = (x - 63.3 + 1j * (y - 60.1)) * np.exp(0.08j)
    return 48 - np.maximum(abs(place.real), abs(place.imag))


@pytest.mark.parametrize("shape", [disc, turned_square])
@pytest.mark.parametrize(("given", "share"), [("function", 0.02), ("soft", 0.15), ("hard", 0.25)])
def test_a_bevel_has_its_shapes_own_slopes(shape, given, share):
    """Its slopes' errors are a small share of SciPy's, which show as streaks."""
    true = np.roll(shape(*np.indices((120, 128), np.float32)[::-1]), (50, 70), (0, 1))
    values = np.clip(true + 0.5, 0, 1) if given == "soft" else np.float32(true > 0)

    def inside(x, y):
        return shape((x - 70) % 128, (y - 50) % 120) > 0

    def tilt(depths):
        return np.hypot(*np.gradient(depths - true))[(true > 1) & (true < 19)].mean()

    found = depth(values, True, 20, inside if given == "function" else None)
    assert abs(found - true.clip(0, 20)).max() < (0.6 if given == "hard" else 0.3)
    assert tilt(found) < share * tilt(scipy_distance(true <= 0, True))


@shapes
@wraps
def test_a_depth_is_within_a_texel_of_the_distance_to_the_outside(shape, wrap):
    for mask in masks(shape):
        for reach in (3, 500):
            found = depth(np.float32(~mask), wrap, reach)
            expected = np.clip(scipy_distance(mask, wrap) - 0.5, 0, reach)
            assert not found[mask].any() and abs(found - expected).max() < 0.6


def test_a_border_is_an_edge_only_where_it_wraps_onto_a_gap():
    half = np.tile(np.arange(600) < 400, (3, 1)).astype(np.float32)
    np.testing.assert_allclose(depth(half, False, 999)[:, 0], 399.5, atol=1e-3)
    np.testing.assert_allclose(depth(half, True, 999)[:, 0], 0.5, atol=1e-3)
    assert (depth(np.ones((3, 3), np.float32), False, 7) == 7).all()


@pytest.mark.parametrize("radius", [0.06, 0.2, 1.0])
def test_occlusion_looks_the_same_at_every_size(radius):
    def hills(uv):
        return np.sin(6 * np.pi * uv.x) * np.sin(4 * np.pi * uv.y + np.sin(2 * np.pi * uv.x))

    small, large = (pyrt.Raster(hills, size).occlusion(radius, 0.1).values for size in (100, 300))
    assert small.min() < 0.8 and abs(small - large[1::3, 1::3]).mean() < 0.01


def test_occlusion_sees_a_wall_only_within_its_reach():
    wall = np.tile(np.arange(200) >= 150, (8, 1)) * np.float32(50)
    for reach in (20, 60):
        sky = occlusion(wall, (1, 1), ("clamped", "clamped"), reach=reach)[4]
        assert sky[150 - reach] < 0.99 and (sky[: 150 - reach] == 1).all()


@pytest.mark.parametrize("kind", ["flat", "globe", "model"])
def test_occlusion_is_the_same_compiled_as_on_numpy(kind, monkeypatch):
    random = np.random.default_rng(0)
    heights = 2 * random.random((45, 70), np.float32)
    pitch = {
        "flat": (0.5, 0.8),
        "globe": (np.linspace(0.1, 1, 45)[:, None], 0.8),
        "model": tuple(0.5 + random.random((2, 45, 70), np.float32)),
    }[kind]
    islands = np.tile(np.arange(70) // 9, (45, 1)) if kind == "model" else None
    on_numpy = occlusion(heights, pitch, ("wrapped", "open"), islands)
    monkeypatch.setattr(windows, "FEWEST_COMPILED", 1)
    compiled = occlusion(heights, pitch, ("wrapped", "open"), islands, workers=2)
    assert np.ptp(on_numpy) > 0.5 and abs(compiled - on_numpy).max() < 1e-5
