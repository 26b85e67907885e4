"""Frosted glass, clearcoat, sheen, anisotropy and occlusion in whole scenes."""

from functools import cache

import numpy as np
import pytest
from scattering import fresnel

import pyrt
from pyrt import PBR, Glass, Scene, Sphere, Vec3
from pyrt.backends.program import Program
from pyrt.images.denoising import Guides
from pyrt.integrator import Job
from pyrt.integrator.guides import GuidedTracer
from pyrt.scene.models.own import Pane
from pyrt.shading import bsdf
from pyrt.tracing.tracer import TraceError

CAMERA = pyrt.Camera((0, 0, 6), (0, 0, 0), 20)  # the unit sphere just fits its view
CLOSE = pyrt.Camera((0, 0, 6), (0, 0, 0), 10)  # and fills this one


def ripples(p):
    return 0.03 * np.sin(20 * p.x) * np.sin(20 * p.y)


def layered(color, kind=PBR, **inputs):
    usual = {"metallic": 0.2, "transmission": 0.5, "specular": 0.8, "specular_color": 2}
    usual |= {"clearcoat": 0.8, "clearcoat_roughness": 0.2, "sheen": 0.7, "sheen_roughness": 0.4}
    usual |= {"anisotropy": 0.6, "anisotropy_rotation": 0.5, "bump": ripples}
    return kind(color, 0.4, **usual | inputs)


def ball(material, *others, camera=CLOSE, **scene):
    return Scene([Sphere((0, 0, 0), 1, material), *others], camera, **{"sky": 1, **scene})


def render(scene, samples, size=16, backend="wasm", **options):
    return pyrt.render(scene, size, size, samples, backend=backend, workers=1, **options).linear


@pytest.mark.parametrize(
    "material",
    [Glass(roughness=lambda p: abs(p.x)), layered(1), layered(1, Pane, opacity=0.7)],
    ids=["frosted", "solid", "thin"],
)
def test_white_layers_vanish_in_a_furnace(material):
    image = render(ball(material, camera=CAMERA, depth=100), 2048)
    assert image.mean() == pytest.approx(1, abs=4e-3)
    np.testing.assert_allclose(image, 1, atol=0.2)


@cache
def showcase(backend):
    def paint(p):
        inputs = {"sheen": (0.9, 0.4, 0.1), "specular_color": (1, 2, 3), "occlusion": 0.7}
        solid, thin = (layered("#c64", kind, **inputs) for kind in (PBR, Pane))
        return pyrt.mix(solid, thin, 0.5 + p.y)

    scene = ball(paint, camera=CAMERA, sky=0.3, sun=pyrt.Sun((1, 1, 0.2), size=20), depth=5)
    return render(scene, 2, 24, backend)


@pytest.mark.parametrize("compiled", ["wasm", "native", "webgpu"])
def test_a_material_with_every_lobe_follows_the_same_paths_as_on_numpy(compiled):
    assert showcase("numpy").std() > 0.05
    assert np.mean(abs(showcase(compiled) - showcase("numpy")) > 0.01) < 0.02


@pytest.mark.parametrize(
    "material", [Glass(roughness=0.5), layered(0.8, Pane)], ids=["frosted", "layered"]
)
def test_a_sun_behind_glass_lights_it_as_a_bright_patch_of_sky_does(material):
    """Aiming through the surface and finding the light by chance must agree."""
    toward, edge = Vec3(0.48, 0.6, -0.64), np.cos(np.radians(20))
    by_chance = render(ball(material, sky=lambda d: (d.dot(toward) > edge) / (2 - 2 * edge)), 1024)
    aimed = render(ball(material, sky=0, sun=pyrt.Sun(toward, size=40)), 256)
    assert aimed.mean() == pytest.approx(by_chance.mean(), rel=0.03)


def test_a_sun_of_no_size_shines_through_frosted_glass_with_little_noise():
    scene = ball(Glass(roughness=0.6), sky=0, sun=pyrt.Sun((0.3, 0.3, -1), size=0))
    first, second = (render(scene, 64, seed=seed) for seed in (0, 1))
    assert first.min() > 0
    assert abs(first - second).mean() < 0.25 * first.mean()


def test_glass_whose_roughness_turns_out_zero_is_plain_glass():
    def seen(glass):
        return render(ball(glass, sky=lambda d: 0.5 + d.x / 2, sun=pyrt.Sun(size=30)), 4)

    np.testing.assert_allclose(seen(Glass(roughness=0.0)), seen(Glass()), atol=1e-4)


def test_a_clearcoat_dims_a_lamp_alike_whether_it_is_aimed_at_or_met():
    def floor(**inputs):
        lamp = Sphere((0, 3, 0), 1.5, PBR(0, specular=0, emission=1, **inputs))
        below = pyrt.Camera((3, 1, 0), (0, 0, 0), 0.1)
        return render(Scene([Sphere((0, -1000, 0), 1000, 1), lamp], below, 0, depth=3), 64).mean()

    # The lamp fills a quarter of the floor's sky, where the sine at its surface goes as √u.
    kept = 1 - fresnel(np.arcsin(np.sqrt((np.arange(2000) + 0.5) / 2000)), 1 / 1.5).mean()
    assert floor(clearcoat=1.0) == pytest.approx(0.25 * kept, rel=0.01)
    assert floor(clearcoat=1.0, lamp=False) == pytest.approx(0.25 * kept, rel=0.02)


LIGHTS = {
    "sky": ([], {"sky": 1}, 0.4),
    "environment": ([], {"sky": pyrt.Environment(np.eye(8, 16)[..., None] * [9, 9, 9] + 0.1)}, 0.4),
    # So large a lamp is found by chance about as often as by aim.
    "lamp": ([Sphere((3, 0, 3), 2.4, pyrt.Emissive())], {"sky": 0}, 0.4),
    "sun": ([], {"sky": 0, "sun": pyrt.Sun((1, 0, 1), size=90)}, 1),
}


@pytest.mark.parametrize("light", LIGHTS)
def test_occlusion_dims_all_light_but_the_suns(light):
    lamps, scene, kept = LIGHTS[light]
    dim, full = (
        render(ball(PBR(0.8, 0.4, occlusion=x), *lamps, **scene), 4, 8, "numpy") for x in (0.4, 1)
    )
    assert full.mean() > 0.05
    np.testing.assert_allclose(dim.mean(), kept * full.mean(), rtol=0.02)


def test_occlusion_leaves_emission_and_what_comes_through():
    def seen(occlusion):
        frosted = Pane(1, 0.6, transmission=1, specular=0, occlusion=occlusion, emission=0.1)
        pane = pyrt.Quad((-2, -2, 0), (4, 0, 0), (0, 4, 0), frosted.replace(lamp=False))
        lamp = Sphere((0, 0, -4), 1, pyrt.Emissive(1, 3))
        return render(Scene([pane, lamp], CLOSE, 0), 4, 8, "numpy")

    assert seen(1).mean() > 0.2
    np.testing.assert_allclose(seen(0.2), seen(1), rtol=1e-5)


def kernel(*materials):
    shapes = [Sphere((3 * k, 0, 0), 1, material) for k, material in enumerate(materials)]
    return Program(Job(Scene(shapes, sun=pyrt.Sun(), depth=2), 8, 8, denoise=True)).fingerprint


def test_what_describes_an_absent_lobe_leaves_the_kernel_as_it_is():
    def unused(p):
        shape = {"clearcoat_roughness": 0.3, "sheen_roughness": 0.2, "anisotropy_rotation": 1.0}
        return Pane(0.5, clearcoat=0.0, sheen=0.0, anisotropy=0.0, transmission=0.0, **shape)

    assert kernel(unused) == kernel(lambda p: PBR(0.5)) == kernel(lambda p: pyrt.Coated(0.5, 0.5))
    assert kernel(lambda p: Glass(roughness=0.0)) == kernel(lambda p: Glass())


@pytest.mark.parametrize(
    ("part", "without", "user"),
    [
        ("RoughDielectric", [Glass(), pyrt.Diffuse(), pyrt.Metal()], Glass(roughness=0.1)),
        ("coat_reflectance", [Glass(), pyrt.Diffuse(), pyrt.Metal()], pyrt.Coated()),
        ("Dimmed", [PBR(transmission=0.5)], PBR(clearcoat=0.5)),
        ("Dimmed", [PBR(metallic=0.5)], PBR(sheen=0.5)),
    ],
)
def test_a_scene_traces_only_the_lobes_of_its_materials(part, without, user, monkeypatch):
    def traced(*_):
        raise TraceError(part)

    monkeypatch.setattr(bsdf, part, traced)
    kernel(*without)
    with pytest.raises(TraceError, match=part):
        kernel(*without, user)


def guides_of(material):
    """The means over a ball, under a white sky."""
    job = Job(ball(material, depth=2), 16, 16, denoise=True)
    assert isinstance(job.integrator, GuidedTracer)
    pixels, steps = np.arange(256, dtype=np.int32), []
    for sample in np.arange(12, dtype=np.uint32):
        with np.errstate(all="ignore"):
            step = job.bounce(job.spawn(pixels, sample).path, sample, np.uint32(1))
        steps.append([np.mean(channel) for channel in step.light])
    return Guides.of(np.mean(steps, axis=0))


def test_the_denoiser_is_told_the_albedo_of_each_layer():
    """Under a white sky, each layer's light is its albedo."""
    found = guides_of(PBR((0.6, 0.1, 0), clearcoat=1, sheen=(0, 0.5, 1), sheen_roughness=0.8))
    np.testing.assert_allclose(found.body, found.albedo, rtol=0.1)
    np.testing.assert_allclose(found.coat, found.coat_albedo, rtol=0.1)
    assert found.coat_albedo > 0.07
    assert found.cover == pytest.approx(1)


def test_the_denoiser_is_told_how_deep_rough_metal_is():
    found = guides_of(pyrt.Metal((0.9, 0.5, 0.2), 1))
    np.testing.assert_allclose(found.body, found.albedo, rtol=0.1)


def test_the_denoiser_looks_through_clear_glass_and_at_frosted_glass():
    assert guides_of(Glass(roughness=0.05)).cover == 0
    assert guides_of(Glass(roughness=0.3)).cover == pytest.approx(1)
    assert guides_of(pyrt.Metal(1, 0.05)).cover == 0
    assert guides_of(PBR(1, 0.05, metallic=1, anisotropy=0.5)).cover == pytest.approx(1)
