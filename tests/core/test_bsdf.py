"""The BSDF samples with its own pdf, which is the density that theory gives."""

import numpy as np
import pytest
from kernels import run
from scattering import UP, bsdf_of, fresnel
from scipy import stats

import pyrt
from pyrt import Vec3
from pyrt.shading.directions import cosine
from pyrt.shading.lobes.microfacet import GGX
from pyrt.shading.parameters import Parameters


def scatter(backend, material, angle, *frame, count=40_000, weights=False, **more):
    def direction(*numbers):
        found = bsdf_of(material, angle, *frame, **more).sample(*numbers)
        return (*found.direction, found.weight.x)

    results = run(backend, direction, *np.random.default_rng(1).random((4, count))).astype(float)
    np.testing.assert_allclose(np.linalg.norm(results[:, :3], axis=1), 1, atol=1e-4)
    return (results[:, :3], results[:, 3]) if weights else results[:, :3]


def hemisphere():
    z, phi = np.meshgrid(
        (np.arange(400) + 0.5) / 400, (np.arange(800) + 0.5) / 400 - 1, indexing="ij"
    )
    r = np.sqrt(1 - z * z)
    return np.stack([r * np.cos(np.pi * phi), r * np.sin(np.pi * phi), z], axis=-1)


def chi_square(directions, density):
    """The p-value over 10 × 20 bins of the upper hemisphere."""
    expected = density(hemisphere()).reshape(10, 40, 20, 40).mean(axis=(1, 3)) * 2 * np.pi / 200
    assert expected.sum() == pytest.approx(1, abs=2e-3)
    angles = np.arctan2(directions[:, 1], directions[:, 0]) / np.pi
    seen = np.histogram2d(directions[:, 2].clip(max=1), angles, (10, 20), ((0, 1), (-1, 1)))[0]
    expected *= len(directions)
    used = expected > 5
    return stats.chi2.sf(((seen - expected)[used] ** 2 / expected[used]).sum(), used.sum() - 1)


def lambert(w):
    return w[..., 2] / np.pi


def ggx(angle, roughness):
    """Heitz's density of visible normals, with the lower hemisphere folded up."""
    view, alpha = np.array([-np.sin(angle), 0, np.cos(angle)]), roughness**2

    def reflected(w):
        cos = (w + view)[..., 2] / np.linalg.norm(w + view, axis=-1)
        spread = alpha**2 / (np.pi * (cos**2 * (alpha**2 - 1) + 1) ** 2) * (cos > 0)
        return spread * 2 / (1 + np.sqrt(1 + (alpha * np.tan(angle)) ** 2)) / (4 * view[2])

    return lambda w: reflected(w) + reflected(w * (1, 1, -1))


@pytest.mark.parametrize("normal", [(0, 0, 1), (0, 0, -1), (1, 0, 0), (0.48, -0.6, -0.64)])
def test_diffuse_bounces_follow_the_cosine(backend, normal):
    frame = np.linalg.svd([normal])[2][::-1]
    frame[2] = normal
    directions = scatter(backend, pyrt.Diffuse(), 0.5, normal) @ frame.T
    assert chi_square(directions, lambert) > 1e-3
    assert chi_square(directions, lambda w: 1.1 * lambert(w) * w[..., 2] ** 0.2) < 1e-6


def test_extreme_random_numbers_give_unit_directions(backend):
    u, v = (g.ravel() for g in np.meshgrid(*[[0, 0.25, 0.5, 1 - 2**-24]] * 2))
    for z in np.float32([1, -1]):
        up = Vec3(*np.float32([0, 0, z]))
        for sample in (
            lambda u, v, n=up: cosine(n, u, v),
            lambda u, v, n=up: GGX(n, 0.5).facet(-n, u, v),
        ):
            np.testing.assert_allclose(
                np.linalg.norm(run(backend, sample, u, v), axis=1), 1, atol=1e-5
            )


@pytest.mark.parametrize(("angle", "roughness"), [(0.2, 0.5), (1.1, 0.6), (1.3, 1.0)])
def test_metal_follows_ggx(backend, angle, roughness):
    assert (
        chi_square(scatter(backend, pyrt.Metal(1, roughness), angle), ggx(angle, roughness)) > 1e-3
    )


def test_a_coat_mixes_its_lobes_by_fresnel(backend):
    _, weights = scatter(backend, pyrt.Coated(0, 0), 1.2, weights=True)
    assert weights.mean() == pytest.approx(fresnel(1.2, 1 / 1.5), rel=0.03)
    directions, weights = scatter(backend, pyrt.Coated(0, 0.6), 1.2, weights=True)
    assert chi_square(directions[weights > 0], ggx(1.2, 0.6)) > 1e-3
    assert chi_square(directions[weights == 0], lambert) > 1e-3


@pytest.mark.parametrize(("angle", "inside"), [(0.3, False), (1.3, False), (0.65, True)])
def test_glass_obeys_snell_and_fresnel(backend, angle, inside):
    ratio = 1.5 if inside else 1 / 1.5
    directions, weights = scatter(backend, pyrt.Glass(), angle, inside=inside, weights=True)
    reflected = directions[:, 2] > 0
    np.testing.assert_allclose(
        directions[:, 0], np.sin(angle) * np.where(reflected, 1, ratio), atol=1e-5
    )
    share = fresnel(angle, ratio)
    each = [weights[~reflected].mean(), weights[reflected].mean()]
    counts = np.array([1 - share, share]) / each * len(reflected)
    assert stats.chisquare(np.bincount(reflected), counts, sum_check=False).pvalue > 1e-3


def test_glass_reflects_all_past_the_critical_angle(backend):
    assert (scatter(backend, pyrt.Glass(), 0.75, inside=True, count=999)[:, 2] > 0).all()


STEEP, AWAY = (0.8, 0.0, 0.6), (-0.36, 0.48, 0.8)
MIXED = {
    "bumpy diffuse": (pyrt.Diffuse(0.7), STEEP),
    "metal": (pyrt.Metal(0.5, 0.5), None),
    "bumpy metal": (pyrt.Metal(0.5, 0.6), STEEP),
    "coat": (pyrt.Coated(0.3, 0.5), None),
    "bumpy PBR": (pyrt.PBR(0.3, 0.6, metallic=0.4), AWAY),
}


@pytest.mark.parametrize("name", MIXED)
def test_samples_follow_the_pdf_and_weigh_what_evaluate_integrates_to(backend, name):
    material, shading = MIXED[name]
    directions, weights = scatter(backend, material, 0.9, UP, shading, weights=True)
    bsdf, grid = bsdf_of(material, 0.9, UP, shading), Vec3(*np.moveaxis(hemisphere(), -1, 0))
    value, pdf = bsdf.evaluate(grid)
    np.testing.assert_allclose(bsdf.pdf(grid), pdf, rtol=1e-6)
    assert directions[:, 2].min() >= 0
    assert chi_square(directions, lambda _: pdf) > 1e-3
    assert weights.mean() == pytest.approx(value.x.mean() * 2 * np.pi, rel=0.01)


def test_a_sheet_scatters_to_both_sides_by_its_pdf(backend):
    sheet = Parameters((1.0,), sheet=1.0)
    directions, bsdf = scatter(backend, sheet, 0.4), bsdf_of(sheet, 0.4)
    for side, share in ((1, 0.7), (-1, 0.3)):
        own = directions[side * directions[:, 2] > 0] * side
        assert len(own) / len(directions) == pytest.approx(share, abs=0.01)
        pdf = bsdf.pdf(Vec3(*np.moveaxis(side * hemisphere(), -1, 0))) / share
        assert chi_square(own, lambda _, pdf=pdf: pdf) > 1e-3


def random_walk(color, angle, alphas, count=20_000):
    """The albedo of a Smith microsurface of metal, bounce by bounce (Heitz et al., 2016)."""
    random, stretch = np.random.default_rng(2), np.array([*alphas, 1])
    rays = np.tile([np.sin(angle), 0, -np.cos(angle)], (count, 1))
    depths, colors, within = np.zeros(count), np.ones((count, 3)), np.arange(count)
    while len(within):
        view = -rays[within] * stretch
        area = (np.linalg.norm(view, axis=1) + view[:, 2]) / 2  # of the facets that face the ray
        depths[within] += view[:, 2] * random.exponential(size=len(within)) / area
        view, within = view[depths[within] > 0], within[depths[within] > 0]
        view /= np.linalg.norm(view, axis=1, keepdims=True)
        z, turn = random.uniform(-view[:, 2], 1), random.uniform(0, 2 * np.pi, len(within))
        r = np.sqrt(1 - z * z)
        facets = (view + np.stack([r * np.cos(turn), r * np.sin(turn), z], axis=1)) * stretch
        facets /= np.linalg.norm(facets, axis=1, keepdims=True)
        cos = -(rays[within] * facets).sum(axis=1, keepdims=True)
        colors[within] *= color + (1 - color) * (1 - cos) ** 5
        rays[within] += 2 * cos * facets
    return colors.mean(axis=0)


@pytest.mark.parametrize("shading", [None, (0.006, 0.008, 0.99995)], ids=["flat", "tilted"])
@pytest.mark.parametrize("angle", [0.1, 0.8, 1.3])
@pytest.mark.parametrize(("roughness", "anisotropy"), [(0.4, 0), (0.7, 0), (1, 0), (0.5, 0.8)])
def test_rough_metal_is_as_deep_as_a_random_walk_leaves_it(roughness, anisotropy, angle, shading):
    """With one tint for all bounces, the green is up to 2.4 times too bright."""
    color, alpha = np.array([0.9, 0.3, 0.05]), roughness**2
    walked = random_walk(color, angle, (alpha + (1 - alpha) * anisotropy**2, alpha))
    metal = pyrt.PBR(tuple(color), roughness, metallic=1, anisotropy=anisotropy)
    bsdf = bsdf_of(metal, angle, UP, shading)
    sampled = bsdf.sample(*np.random.default_rng(1).random((4, 20_000), np.float32)).weight
    value = bsdf.evaluate(Vec3(*np.moveaxis(hemisphere()[1::3, 1::4], -1, 0))).value
    for found in (np.mean([*sampled], axis=1), 2 * np.pi * np.mean([*value], axis=(1, 2))):
        np.testing.assert_allclose(found, walked, rtol=0.06, atol=0.003)
