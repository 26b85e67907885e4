"""The lobes of glTF's extensions, each against its own pdf and against theory."""

from functools import cache

import numpy as np
import pytest
from kernels import run
from scattering import UP, bsdf_of, fresnel
from scipy import integrate, stats

from pyrt import Vec3
from pyrt.shading.bsdf import BSDF, SPECULAR
from pyrt.shading.frame import Frame
from pyrt.shading.lobes import sheen
from pyrt.shading.lobes.glass import separated
from pyrt.shading.parameters import Parameters
from pyrt.shading.texture import Sanitizer

# Cells of the sphere, by latitude and longitude. A bin of the χ² test holds 24 × 16 of them.
BINS, FINE = (12, 16), (24, 16)
THETA, PHI = np.meshgrid(
    (np.arange(288) + 0.5) * np.pi / 288, (np.arange(256) - 127.5) * np.pi / 128, indexing="ij"
)
CELLS = np.stack([np.sin(THETA) * np.cos(PHI), np.sin(THETA) * np.sin(PHI), np.cos(THETA)])
AREAS = np.sin(THETA) * (np.pi / 288) * (np.pi / 128)
GRID = Vec3(*np.float32(CELLS))
NUMBERS = np.random.default_rng(1).random((4, 30_000), np.float32)
TILTED, ASKEW = (-0.36, 0.48, 0.8), (0.7, 0.5, 0.2)

WHITE = Parameters((1.0,), roughness=0.6, specular=1.0)
BLACK = Parameters((0.0,))
GLASS = WHITE._replace(transmission=1.0)
FUZZ = {"sheen": (1.0, 1.0, 1.0), "sheen_roughness": 0.4}
VARNISH = {"clearcoat": 0.9, "clearcoat_roughness": 0.45}
EVERYTHING = WHITE._replace(
    metallic=0.2, transmission=0.6, thin=0.4, specular=0.8, anisotropy=0.6, **FUZZ, **VARNISH
)
CASES = {
    "specular": WHITE._replace(specular=0.7, specular_color=(9.0, 9.0, 9.0)),
    "frosted": GLASS,
    "frosted, from inside": GLASS._replace(specular=0.5),
    "thin wall": GLASS._replace(thin=1.0),
    "clearcoat": Parameters((1.0,), **VARNISH),
    "sheen": Parameters((1.0,), **FUZZ),
    "anisotropy": WHITE._replace(roughness=0.4, metallic=1.0, anisotropy=0.7),
    "everything": EVERYTHING,
    "everything, in colour": EVERYTHING._replace(
        color=(0.3, 0.6, 0.9), sheen=(0.5, 0.9, 0.1), specular_color=(2.0, 6.0, 1.0)
    ),
}


def case(name, shading):
    inside = "inside" in name
    return bsdf_of(CASES[name], 0.6 if inside else 1.1, UP, shading, inside, ASKEW)


def binned(density):
    return (density * AREAS).reshape(BINS[0], FINE[0], BINS[1], FINE[1]).sum(axis=(1, 3))


@cache
def integrals(name, shading):
    """Of the red value and of the pdf, over each bin."""
    value, pdf = case(name, shading).evaluate(GRID)
    return binned(value.x), binned(pdf)


def albedo(bsdf):
    return np.array([(part * AREAS).sum() for part in bsdf.evaluate(GRID).value])


def mean_weight(bsdf, side=None):
    found = bsdf.sample(*NUMBERS)
    counted = True if side is None else side * found.direction.z > 0
    return np.array([np.mean(part * counted) for part in found.weight])


@pytest.mark.parametrize("backend", ["numpy", "wasm"])
@pytest.mark.parametrize("shading", [None, TILTED], ids=["flat", "tilted"])
@pytest.mark.parametrize("name", CASES)
def test_samples_follow_the_pdf_and_weigh_what_evaluate_gives(name, shading, backend):
    def sample(*numbers):
        found = case(name, shading).sample(*numbers)
        x, y, z = found.direction
        return np.arctan2(np.hypot(x, y), z), np.arctan2(y, x), found.weight.x, found.pdf

    theta, phi, weights, pdfs = run(backend, sample, *NUMBERS).astype(float).T
    values, odds = integrals(name, shading)
    assert odds.sum() == pytest.approx(1, abs=2e-3)

    def histogram(weights):
        ranges = (0, np.pi), (-np.pi, np.pi)
        return np.histogram2d(theta, phi, BINS, ranges, weights=weights)[0]

    count = len(theta)
    seen, expected = histogram(None), odds * count
    used = expected > 10
    assert seen[~used].sum() < 1.3 * expected[~used].sum() + 20
    assert stats.chi2.sf(((seen - expected)[used] ** 2 / expected[used]).sum(), used.sum()) > 1e-3
    used = expected > 50
    errors = (histogram(weights) - values * count)[used] / np.sqrt(histogram(weights**2)[used])
    assert stats.chi2.sf((errors**2).sum(), used.sum()) > 1e-3

    toward = np.float32([np.sin(theta) * np.cos(phi), np.sin(theta) * np.sin(phi), np.cos(theta)])
    again = case(name, shading).pdf(Vec3(*toward[:, :2000]))
    assert np.mean(abs(pdfs[:2000] / again - 1) > 1e-3) < 0.005
    if "colour" not in name:
        assert values.sum() == pytest.approx(1, abs=3e-3)
        assert weights.mean() == pytest.approx(1, abs=4 * weights.std() / np.sqrt(count) + 1e-5)


@pytest.mark.parametrize("angle", [0.1, 1.0, 1.5])
def test_no_channel_of_a_coloured_layer_gains_energy(angle):
    """The base loses what the brightest channel of each layer takes."""
    tinted = EVERYTHING._replace(sheen=(1.0, 0.5, 0.0), specular_color=(9.0, 1.0, 0.0))
    red, green, blue = albedo(bsdf_of(tinted, angle))
    assert red == pytest.approx(1, abs=0.01)
    assert red > green > blue


@pytest.mark.parametrize("base", [BLACK, BLACK._replace(transmission=1.0)], ids=["coat", "glass"])
def test_specular_scales_the_reflection_and_its_colour_tints_it_head_on(base):
    tinted = base._replace(roughness=0.0, specular=0.5, specular_color=(0.0, 2.0, 100.0))
    np.testing.assert_allclose(mean_weight(bsdf_of(tinted, 0)), [0, 0.04, 0.5], 0.02, 1e-5)
    np.testing.assert_allclose(mean_weight(bsdf_of(tinted, 1.5705)), 0.5, 0.02)
    plain = tinted._replace(specular_color=(1.0, 1.0, 1.0))
    np.testing.assert_allclose(mean_weight(bsdf_of(plain, 1.2)), fresnel(1.2, 1 / 1.5) / 2, 0.03)


def test_glass_with_no_specular_still_reflects_all_past_the_critical_angle():
    dull = GLASS._replace(roughness=0.0, specular=0.0, specular_color=(0.0, 0.5, 1.0))
    np.testing.assert_allclose(mean_weight(bsdf_of(dull, 0.7, inside=True), -1), 1, 1e-5)
    np.testing.assert_allclose(mean_weight(bsdf_of(dull, 0.75, inside=True), 1), 1, 1e-5)


def visible_facets(view, facet, along, across):
    """D · G₁ / cos of the view, from Heitz (2014). The first α is along x."""
    x, y, z = facet
    spread = (z > 0) / (np.pi * along * across * ((x / along) ** 2 + (y / across) ** 2 + z**2) ** 2)
    slope = np.hypot(along * view[0], across * view[1]) / view[2]
    return spread * 2 / (1 + np.sqrt(1 + slope**2)) / view[2]


def both_sides(density):
    """What leaves on the wrong side of the surface is mirrored back."""
    return density + density[::-1]


@pytest.mark.parametrize("grain", [(0.9, 0, 0.3), (0, -1.2, 0.1), (0, 0, 0), (0, 0, 1)])
def test_anisotropy_widens_ggx_along_the_grain_as_gltf_says(grain):
    metal = WHITE._replace(roughness=0.4, metallic=1.0, anisotropy=0.7)
    widths = [0.16 + 0.84 * 0.49 * bool(part) for part in grain[:2]]
    view = np.array([-np.sin(0.9), 0, np.cos(0.9)])
    halfway = CELLS + view[:, None, None]
    expected = visible_facets(view, halfway / np.linalg.norm(halfway, axis=0), *widths) / 4
    found = bsdf_of(metal, 0.9, grain=grain).evaluate(GRID).value.x
    np.testing.assert_allclose(found, both_sides(expected) * (CELLS[2] > 0), 2e-3, 1e-6)


@pytest.mark.parametrize(("angle", "inside"), [(0.9, False), (0.5, True)])
def test_frosted_glass_transmits_as_walter_says(angle, inside):
    near, far = (1.5, 1) if inside else (1, 1.5)
    view = np.array([-np.sin(angle), 0, np.cos(angle)])[:, None, None]
    facet = near * view + far * CELLS
    facet *= np.sign(facet[2]) / np.linalg.norm(facet, axis=0)
    front, back = (view * facet).sum(axis=0), (CELLS * facet).sum(axis=0)
    with np.errstate(invalid="ignore"):
        kept = np.where((front > 0) & (back < 0), 1 - fresnel(np.arccos(front), near / far), 0)
    stretch = far**2 * abs(back) / (near * front + far * back) ** 2
    expected = kept * visible_facets(view, facet, 0.36, 0.36) * front * stretch
    found = bsdf_of(GLASS, angle, inside=inside).evaluate(GRID).value.x
    below = CELLS[2] < 0
    np.testing.assert_allclose(found[below], both_sides(expected)[below], 2e-3, 1e-4)


@pytest.mark.parametrize("inside", [False, True])
@pytest.mark.parametrize(("roughness", "shading"), [(0.0, TILTED), (0.2, None), (0.2, TILTED)])
def test_a_thin_wall_tints_from_either_side_and_bends_no_ray(roughness, shading, inside):
    pane = GLASS._replace(color=(0.2, 0.5, 1.0), roughness=roughness, thin=1.0)
    bsdf = bsdf_of(pane, 0.8, UP, shading, inside)
    found = bsdf.sample(*NUMBERS)
    through = np.stack(found.direction, axis=-1)[found.transmitted]
    np.testing.assert_allclose(np.median(through, axis=0), [np.sin(0.8), 0, -np.cos(0.8)], 0, 0.01)
    assert (through.std(axis=0).max() > 0.05) == (roughness > 0)
    cos = np.dot(shading or UP, [-np.sin(0.8), 0, np.cos(0.8)])
    kept = 1 - fresnel(np.arccos(cos), 1 / 1.5)
    np.testing.assert_allclose(mean_weight(bsdf, -1), kept * np.array(pane.color), 0.015)


def test_on_a_smooth_mesh_aimed_rays_leave_to_chance_only_what_they_cannot_follow():
    """Between a face and the curved surface, light reaches the matte part from the front."""
    up, smooth = (Vec3(*np.float32(normal)) for normal in (UP, TILTED))
    frame = Frame(up, smooth, Vec3(*np.float32([0.96, 0, -0.28])), np.False_, smooth)
    milky = GLASS._replace(transmission=0.5, thin=1.0, roughness=0.8)
    bsdf = BSDF(*separated(milky.safe(Sanitizer())), frame)
    found = bsdf.sample(*NUMBERS)
    by_chance = found.pdf >= np.float32(SPECULAR)
    np.testing.assert_array_equal(bsdf.transmits(found.direction) | by_chance, found.transmitted)
    left = np.mean(found.weight.x * by_chance)
    assert left > 0.02
    np.testing.assert_allclose(albedo(bsdf) + left, 1, atol=0.005)


def test_a_clearcoat_mirrors_about_the_normal_before_the_bump():
    varnished = BLACK._replace(clearcoat=0.5, emission=(2.0,))
    bsdf, share = bsdf_of(varnished, 1.2, UP, TILTED), 0.5 * fresnel(1.2, 1 / 1.5)
    found = bsdf.sample(*NUMBERS)
    mirrored = np.stack(found.direction, axis=-1)[found.weight.x > 0]
    np.testing.assert_allclose(np.median(mirrored, axis=0), [np.sin(1.2), 0, np.cos(1.2)], 0, 1e-4)
    assert found.weight.x.mean() == pytest.approx(share, rel=0.03)
    assert bsdf.emission.x == pytest.approx(2 * (1 - share), rel=1e-4)


def charlie(view, light, roughness):
    """BRDF · cos, as KHR_materials_sheen writes it. Three.js keeps the visibility below 1."""
    halfway = (view + light) / np.linalg.norm(view + light, axis=-1, keepdims=True)
    inverse = roughness**-2
    fibres = (2 + inverse) * (1 - halfway[..., 2] ** 2) ** (inverse / 2) / (2 * np.pi)
    v, cos = view[2], light[..., 2]
    return fibres * cos * np.minimum(1 / (4 * (cos + v - cos * v)), 1)


def test_sheen_is_gltfs_charlie():
    cloth = BLACK._replace(sheen=(0.5, 0.5, 0.5), sheen_roughness=0.4)
    view, above = np.array([-np.sin(1.4), 0, np.cos(1.4)]), CELLS[2] > 0
    found = bsdf_of(cloth, 1.4).evaluate(GRID).value.x[above]
    np.testing.assert_allclose(found, 0.5 * charlie(view, CELLS[:, above].T, 0.4), 1e-3, 1e-6)


@pytest.mark.parametrize("roughness", [0.07, 0.11, 0.23, 0.5, 0.83, 1.0])
def test_the_table_of_the_sheens_albedo_agrees_with_quadrature(roughness):
    z, turn = np.linspace(0, 1, 201)[:, None] ** 2, np.linspace(0, np.pi, 101)
    ring = np.sqrt(1 - z * z)
    light = np.stack(np.broadcast_arrays(ring * np.cos(turn), ring * np.sin(turn), z), axis=-1)
    for cos in (0.002, 0.02, 0.1, 0.3, 0.65, 0.999):
        values = charlie(np.array([np.sqrt(1 - cos * cos), 0, cos]), light, roughness)
        exact = 2 * integrate.simpson(integrate.simpson(values, x=turn), x=z[:, 0])
        found = sheen.albedo(np.float32(cos), np.float32(roughness))
        assert found == pytest.approx(exact, abs=3e-3, rel=3e-3)


def test_no_input_in_range_gives_a_nan_or_a_wild_weight(backend):
    """Each input is at one of its ends, or close to one, as often as it is between them."""
    rng, count = np.random.default_rng(2), 20_000

    def draw(*ends):
        return np.where(rng.random(count) < 0.6, rng.choice(ends, count), rng.random(count))

    shares = [draw(0, 1, 1e-6, 0.021) for _ in range(13)]
    ior = rng.choice([0.05, 0.67, 0.9999, 1, 1.0003, 1.01, 1.5, 20], count)
    numbers = [draw(0, 0.5, 1 - 2**-24) for _ in range(4)]
    angles = draw(0, 1, 0.9999) * np.pi / 2, draw(0, 1) * 1.52, draw(0, 0.25, 0.5) * 2 * np.pi

    def scatter(ior, angle, slant, turn, u, v, w, pick, inside, grain, hue, fuzz, *shares):
        names = "roughness", "metallic", "transmission", "thin", "specular", "anisotropy"
        names += "clearcoat", "clearcoat_roughness", "sheen_roughness"
        inputs = dict(zip(names, shares, strict=True))
        parameters = WHITE._replace(
            ior=ior, specular_color=(1e3 * hue, hue, 0.0), sheen=(fuzz, fuzz, 0.0), **inputs
        )
        up, incoming = Vec3(*np.float32(UP)), Vec3(np.sin(angle), 0 * angle, -abs(np.cos(angle)))
        tilted = Vec3(np.sin(slant) * np.cos(turn), np.sin(slant) * np.sin(turn), np.cos(slant))
        frame = Frame(up, tilted, incoming, inside > 0.5, grain=Vec3(grain, 0.0, 0.0))
        bsdf = BSDF(*separated(parameters.safe(Sanitizer())), frame)
        found = bsdf.sample(u, v, w, pick)
        value = bsdf.evaluate(Vec3(*np.where(w < 0.2, incoming, found.direction))).value
        return found.direction.length(), found.weight.x, found.pdf, value.x

    results = run(backend, scatter, ior, *angles, *numbers, *shares)
    assert np.isfinite(results).all()
    assert results.min() >= 0
    length, weight, pdf, _ = results.T
    np.testing.assert_allclose(length[weight > 0], 1, atol=1e-3)
    assert weight.max() < 150
    assert pdf.max() <= np.float32(SPECULAR)
