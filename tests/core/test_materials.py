"""Materials in a scene: they conserve energy, and look as their inputs say."""

import numpy as np
import pytest

import pyrt
from pyrt import Vec3

CAMERA = pyrt.Camera((0, 0, 6), (0, 0, 0), 10)  # the unit sphere fills its view


def ripples(p):
    return 0.05 * np.sin(20 * p.x) * np.sin(20 * p.y)


def ball(material, backend, samples=16, **scene):
    scene = pyrt.Scene(
        [pyrt.Sphere((0, 0, 0), 1, material)], **{"camera": CAMERA, "sky": 1, **scene}
    )
    return pyrt.render(scene, 24, 24, samples, backend=backend).linear


WHITE = {
    "diffuse": pyrt.Diffuse(1),
    "mirror": pyrt.Metal(1, 0),
    "rough metal": pyrt.Metal(1, 1),
    "textured metal": pyrt.Metal(1, lambda p: abs(p.x)),
    "glass": pyrt.Glass(),
    "diamond": pyrt.Glass(ior=2.4),
    "coat": pyrt.Coated(1, 0.3),
    "bumpy diffuse": pyrt.Diffuse(1, bump=ripples),
    "bumpy metal": pyrt.Metal(1, 0.2, bump=ripples),
    "bumpy glass": pyrt.Glass(bump=ripples),
    "half lamp": pyrt.Diffuse(0.5, emission=0.5),
    "lamp": pyrt.Emissive(0.25, 4),
    "rough bumpy coat": pyrt.Coated(1, 0.7, bump=lambda p: 8 * ripples(p)),
    "any PBR coat": pyrt.PBR(1, lambda p: abs(p.x), metallic=lambda p: abs(p.y)),
    "cut-out": pyrt.Diffuse(lambda p: (1, 1, 1, abs(p.x))),
    "glass mixed with metal": pyrt.mix(pyrt.Glass(), pyrt.Metal(1, 0.4), lambda p: abs(p.x)),
    "coat from a function": lambda p: pyrt.Coated(np.ones_like(p.x), abs(p.y)),
}


@pytest.mark.parametrize("name", WHITE)
def test_white_materials_vanish_in_a_furnace(backend, name):
    whole = pyrt.Camera((0, 0, 6), (0, 0, 0), 20)
    image = ball(WHITE[name], backend, 32, camera=whole, depth=100)
    assert image.mean() == pytest.approx(1, abs=3e-3)
    # Only a choice between a reflection and what lies under it adds noise.
    chooses = any(word in name for word in ("glass", "diamond", "coat"))
    np.testing.assert_allclose(image, 1, atol=0.25 if chooses else 1e-4)


@pytest.mark.parametrize("radius", [0.001, 1, 1000])
@pytest.mark.parametrize("center", [(0, 0, 0), (0, -1, 0)])
def test_a_grey_sphere_under_a_white_sky_has_no_dark_dots(backend, radius, center):
    center = radius * np.array(center)
    for height in (0.002, 2):
        camera = pyrt.Camera(np.add(center, (0, radius * (1 + height), 0)), center, 20)
        scene = pyrt.Scene([pyrt.Sphere(center, radius, 0.5)], camera, sky=1)
        np.testing.assert_allclose(pyrt.render(scene, 64, 64, 4, backend=backend).linear, 0.5)


def test_roulette_keeps_a_long_series_unbiased(backend):
    """Inside a glowing sphere of albedo a, radiance is e / (1 − a)."""
    room = pyrt.Sphere((0, 0, 0), 20, pyrt.Diffuse((0.2, 0.5, 0.8), emission=0.1))
    image = pyrt.render(pyrt.Scene([room], depth=100), 32, 32, 16, backend=backend).linear
    np.testing.assert_allclose(image.mean(axis=(0, 1)), [0.125, 0.2, 0.5], rtol=0.005)


@pytest.mark.parametrize(
    "material",
    [
        pyrt.Diffuse(0.7),
        pyrt.Metal((0.9, 0.6, 0.3), 0.7),
        pyrt.Coated(0.5, 0.7),
        pyrt.Metal(0.9, 0.1),
    ],
)
def test_a_sun_lights_as_a_bright_patch_of_sky_does(backend, material):
    """Aiming at the sun and finding it by chance must agree."""
    toward, edge = Vec3(0.48, 0.6, 0.64), np.cos(np.radians(20))
    by_chance = ball(material, backend, 128, sky=lambda d: (d.dot(toward) > edge) / (2 - 2 * edge))
    aimed = ball(material, backend, 128, sky=0, sun=pyrt.Sun(toward, size=40))
    np.testing.assert_allclose(aimed.mean(axis=(0, 1)), by_chance.mean(axis=(0, 1)), rtol=0.02)


def test_bump_tilts_the_normal_by_the_slope(backend):
    sun, narrow = pyrt.Sun((0.6, 0, 0.8), size=0), pyrt.Camera((0, 0, 6), (0, 0, 0), 0.01)
    image = ball(
        pyrt.Diffuse(1, bump=lambda p: -0.75 * p.x), backend, 1, sky=0, sun=sun, camera=narrow
    )
    np.testing.assert_allclose(image, 1, atol=1e-3)  # it now faces the sun; without, 0.8


def test_a_bump_fades_into_the_night():
    sun, side_on = pyrt.Sun((1, 0, 0), size=0), pyrt.Camera((0, 0, 600), (0, 0, 0), 0.04)
    rough = pyrt.Diffuse(1, bump=lambda p: 0.02 * np.sin(60 * p.x + 40 * p.y))
    scene = pyrt.Scene([pyrt.Sphere((0, 0, 0), 1, rough)], side_on, 0, sun)
    columns = pyrt.render(scene, 128, 128, 4).linear[..., 0].mean(axis=0)
    assert columns[:64].max() == 0
    assert columns[64] < 0.003 < columns[70] < columns[100]
    assert np.abs(np.diff(columns)).max() < 0.02


def test_a_bump_grows_no_brighter_as_it_turns_from_the_light():
    from_above = pyrt.Camera((0, 0, 6), (0, 0, 0), 0.01)

    def lit(slope):
        tilted = pyrt.Diffuse(0.8, bump=lambda p: slope * p.x)
        sun = pyrt.Sun((0.6, 0, 0.8), size=0)
        return ball(tilted, "numpy", 1, sky=0, sun=sun, camera=from_above, depth=2).mean()

    assert (np.diff([lit(slope) for slope in np.linspace(-0.5, 1.2, 18)]) < 0).all()


def test_a_rough_coat_over_a_steep_bump_stays_matte_and_dark():
    rust = pyrt.Coated((0.1, 0.02, 0.01), roughness=1, bump=lambda p: 4 * ripples(p))
    image = ball(rust, "wasm", 256, camera=pyrt.Camera((0, 0, 6), (0, 0, 0), 13))
    assert image[..., 2].max() < 0.09
    assert (image[..., 0] > 1.8 * image[..., 2]).all()


def test_a_bump_travels_with_its_texture(backend):
    def moon(p):
        return pyrt.Diffuse(0.5 + 0.4 * np.sin(5 * p.y), bump=ripples(p))

    def seen(shape, at):
        camera = pyrt.Camera(np.add(at, (0, 0, 6)), at, 20)
        scene = pyrt.Scene([shape], camera, 0, pyrt.Sun((1, 1, 1), size=0), depth=2)
        return pyrt.render(scene, 24, 24, 1, backend=backend).linear

    c = (1.3, 2.1, -0.7)
    home = seen(pyrt.Sphere((0, 0, 0), 1, moon), (0, 0, 0))
    for texture in (lambda p: moon(p - c), lambda p: moon(p.local)):
        np.testing.assert_allclose(seen(pyrt.Sphere(c, 1, texture), c), home, atol=0.01)
    assert np.abs(seen(pyrt.Sphere(c, 1, moon), c) - home).max() > 0.2


@pytest.mark.parametrize(
    "bubble", [(0.99, pyrt.Glass(ior=1 / 1.5)), (-0.99, pyrt.Glass())], ids=["ior", "radius"]
)
def test_a_thin_shell_of_glass_hardly_bends_rays(bubble):
    def seen(*shapes):
        scene = pyrt.Scene(shapes, CAMERA, lambda d: 0.5 + 4 * np.clip(d.x, -0.1, 0.1))
        return pyrt.render(scene, 8, 8, 256).linear[4, :, 0]

    outer = pyrt.Sphere((0, 0, 0), 1, pyrt.Glass())
    plain, hollow = seen(), seen(outer, pyrt.Sphere((0, 0, 0), *bubble))
    np.testing.assert_allclose(hollow, plain, atol=0.13)
    assert hollow[-1] > hollow[0] + 0.3
    assert seen(outer)[-1] < seen(outer)[0]  # a solid ball turns the view over


def test_opacity_cuts_out_and_casts_its_shadow(backend):
    """Light crosses a ball of opacity 0.3 twice, on its way down to the floor."""
    veil = pyrt.Sphere((0, 5, 0), 2, pyrt.PBR(0, ior=1, opacity=0.3))
    floor = pyrt.Sphere((0, -1000, 0), 1000, 1)
    scene = pyrt.Scene([floor, veil], pyrt.Camera((3, 1, 0), (0, 0, 0), 5), 0, pyrt.Sun((0, 1, 0)))
    np.testing.assert_allclose(pyrt.render(scene, 4, 4, 4, backend=backend).linear, 0.49, atol=2e-3)
    through = ball(lambda p: (0, 0, 0, 0.3 + 0 * p.x), backend, 64)
    assert through.mean() == pytest.approx(0.49, abs=0.01)


def test_mix_gives_each_material_where_its_mask_says(backend):
    paint, steel = pyrt.PBR("#246", 0.4), pyrt.PBR(0.6, 0.3, metallic=1, bump=ripples)
    both = ball(lambda p: pyrt.mix(paint, steel, p.x > 0), backend, 4, sky=lambda d: 0.5 + d.y / 2)
    for material, half in ((paint, slice(0, 11)), (steel, slice(13, 24))):
        alone = ball(material, backend, 4, sky=lambda d: 0.5 + d.y / 2)
        assert np.mean(abs(both - alone)[:, half] > 1e-3) < 0.02


@pytest.mark.parametrize("backend", ["numpy", "auto"])
def test_a_plain_number_is_the_height_of_a_level_layer(backend):
    def texture(p, level=0.5):
        ground = pyrt.mix(pyrt.PBR(bump=0.1), pyrt.PBR(bump=p.y), p.y > 0)
        return pyrt.mix(ground, pyrt.PBR(bump=0.04 * level), p.x > 0)

    square = {"size": 2, "extent": 2, "plane": "xy", "samples": 1, "backend": backend}
    heights = pyrt.bake(texture, "height", **square).values
    np.testing.assert_allclose(heights.squeeze(), [[0.5, 0.02], [0.1, 0.02]], atol=1e-6)


@pytest.mark.parametrize("texture", [pyrt.PBR(bump=0.1), lambda p: pyrt.PBR(p.x**2, bump=0.1)])
def test_a_plain_number_is_no_bump_for_a_whole_texture(texture):
    with pytest.raises(ValueError, match="bump must be a height that varies"):
        pyrt.bake(texture, size=2)
