"""Every material gives its inputs, can have some replaced, and mixes input by input."""

from dataclasses import replace

import numpy as np
import pytest

import pyrt
from pyrt import PBR, Vec3, mix, where
from pyrt.backends.program import Program
from pyrt.integrator import Job
from pyrt.ir.graph import walk
from pyrt.library.loading import load
from pyrt.shading.material import INPUTS
from pyrt.shading.parameters import absent
from pyrt.tracing.tree import leaves

FULL = {
    "color": (0.1, 0.2, 0.3),
    "roughness": 0.15,
    "metallic": 0.25,
    "opacity": 0.35,
    "ior": 1.7,
    "emission": (2.0, 1.0, 0.5),
    "normal": (0.0, 0.6, 0.8),
    "occlusion": 0.45,
    "specular": 0.55,
    "specular_color": (0.9, 0.8, 0.7),
    "transmission": 0.65,
    "clearcoat": 0.75,
    "clearcoat_roughness": 0.85,
    "sheen": (0.3, 0.2, 0.1),
    "sheen_roughness": 0.95,
    "anisotropy": 0.05,
    "anisotropy_rotation": 2.0,
}
FLAT = {"size": (8, 2), "samples": 1, "plane": "xy", "extent": (1, 1), "offset": (0.5, 0.5, 0)}
X = (np.arange(8) + 0.5) / 8


def numbers(value):
    return pytest.approx(np.array(leaves(value), float), rel=1e-5)


def row(texture, kind="color", **options):
    return pyrt.bake(texture, kind, **FLAT, **options).values[0]


@pytest.mark.parametrize(
    "made",
    [
        PBR(**FULL),
        pyrt.Diffuse().replace(**FULL),
        pyrt.Metal().replace(**FULL),
        mix(pyrt.Glass(), PBR(**FULL), 1.0),
        where(True, PBR(**FULL), 0.5),
        mix(PBR(), PBR(), 0.5).replace(**FULL),
    ],
)
def test_a_material_gives_back_each_input_however_it_was_made(made):
    assert {*FULL, "bump"} == set(INPUTS)
    for name, value in FULL.items():
        assert leaves(value) == numbers(getattr(made, name)), name


def test_an_input_that_was_left_out_is_a_number_to_compute_with():
    for made in PBR(), pyrt.Diffuse(), mix(PBR(), 0.5, 0.3), pyrt.Coated():
        assert (made.metallic, made.bump, made.opacity, made.clearcoat) == (0, 0, 1, 0)
        assert leaves(Vec3(2 * made.emission)) == [0, 0, 0] and leaves(made.normal) == [0, 0, 1]
    assert (pyrt.Diffuse().roughness, pyrt.Metal().metallic, pyrt.Glass().transmission) == (1, 1, 1)


def test_a_wet_layer_darkens_the_mix_that_it_covers(backend):
    def wet(p):
        dry = mix(PBR((1, 0, 0), 0.9), PBR((0, 0, 1), 0.7), p.x)
        return dry.replace(color=0.5 * dry.color, roughness=dry.roughness - 0.5)

    assert row(wet, backend=backend) == pytest.approx(0.5 * np.c_[1 - X, 0 * X, X], abs=1e-6)
    assert row(wet, "roughness", backend=backend) == pytest.approx(0.4 - 0.2 * X, abs=1e-6)


@pytest.mark.parametrize("backend", ["numpy", "wasm"])
def test_changing_an_input_that_was_read_leaves_the_material(backend):
    def texture(p):
        both = mix(PBR(p.x, p.x), PBR(p.x, p.x), p.y)
        color, roughness = both.color, both.roughness
        color *= 0
        roughness *= 0
        return both.color * both.roughness

    assert row(texture, backend=backend)[:, 0] == pytest.approx(X**2, abs=1e-6)


def test_a_material_of_functions_gives_functions():
    both = mix(PBR(lambda p: p.x), 1.0, 0.5)
    assert row(pyrt.Diffuse(both.color))[:, 1] == pytest.approx(0.5 + X / 2)


def test_a_matte_material_that_is_given_a_roughness_gets_a_gloss_and_keeps_its_alpha():
    glossy = mix(pyrt.Diffuse((1, 1, 1, 0.5)), (0, 0, 0, 0.5), 0.5).replace(
        roughness=0.2, color="red"
    )
    assert (glossy.specular, glossy.opacity) == (1, 0.5)
    assert pyrt.Diffuse().replace(roughness=0.2, specular=0.5).specular == 0.5


def test_an_unknown_input_lists_the_real_ones():
    with pytest.raises(ValueError, match=r"one of color, roughness.*not 'metalness'"):
        PBR().replace(metalness=1)
    with pytest.raises(ValueError, match="tangent space"):
        row(PBR(normal=lambda p: p.x))


def test_what_describes_a_lobe_comes_from_the_side_that_has_it():
    paint = PBR(clearcoat=0.8, clearcoat_roughness=0.3, anisotropy=0.6, anisotropy_rotation=1.0)
    for mud in PBR(), PBR(clearcoat=0.0, anisotropy=0.0, anisotropy_rotation=2.0):
        muddy = mix(paint, mud, 0.75)
        found = muddy.clearcoat, muddy.clearcoat_roughness, muddy.anisotropy_rotation
        assert numbers(found) == [0.2, 0.3, 1.0]
    twice = mix(paint, PBR(clearcoat=0.4, clearcoat_roughness=0.6), 0.5)
    assert twice.clearcoat_roughness == pytest.approx(0.4, rel=1e-5)


def test_a_slider_at_zero_is_no_finding_of_the_audit():
    def texture(p, coat=0.0, glow=0.0, opacity=1.0):
        shiny = PBR(p.x**2, clearcoat=coat, clearcoat_roughness=0.7, emission=glow, opacity=opacity)
        return mix(PBR(), shiny, p.y)

    assert row(texture).shape == (8, 4)


def test_a_mix_has_no_lobe_that_neither_side_has():
    found = load(lambda p: mix(PBR(p.y), pyrt.Metal(), p.x)).graph().form.parameters
    unused = found.transmission, found.sheet, found.isotropic, found.clearcoat, found.anisotropy
    assert absent(*unused, *found.sheen, *found.tilt) and not absent(found.metallic)


def test_inputs_at_their_defaults_add_nothing_to_a_kernel():
    def size(material):
        program = Program(Job(pyrt.two_perlin_spheres(material), 1, 1))
        return len(walk(leaves((program.spawn, program.bounce))))

    spelled = PBR(metallic=0, clearcoat=0, sheen=0, transmission=0, occlusion=1, normal=(0, 0, 1))
    assert size(pyrt.Coated()) == size(PBR()) == size(spelled) < size(PBR(normal=(0.1, 0, 1)))


@pytest.mark.parametrize(
    "shape",
    [
        pyrt.Sphere((0, 0, 0), 1),
        pyrt.Box((-1, -1, -1), (1, 1, 1)),
        pyrt.Box((-1, -1, -1), (1, 1, 1)).rotated((1, 0, 0), 90),
        pyrt.Box((-1, -1, -1), (1, 1, 1)).rotated((0, 1, 0), 90),
        pyrt.Quad((-1, -1, 1), (2, 0, 0), (0, 2, 0)),
    ],
)
def test_a_normal_leans_the_way_that_u_and_v_grow_on_any_shape(shape):
    """So it is lit as a height is that falls along those."""

    def lit(material):
        worn = replace(shape, material=material).rotated((0, 0, 1), 30)
        sun = pyrt.Sun((0.5, 0.3, 1), shadows="off")
        scene = pyrt.Scene([worn], pyrt.Camera((0, 0, 5), (0, 0, 0), 0.1), sky=0, sun=sun, depth=2)
        return pyrt.render(scene, 4, 4, 1, backend="numpy").linear.mean()

    wide, tall = (2 * np.pi, np.pi) if isinstance(shape, pyrt.Sphere) else (2, 2)
    falling = lit(lambda p: pyrt.Diffuse(1, bump=-0.3 * wide * p.uv.x + 0.2 * tall * p.uv.y))
    assert lit(pyrt.Diffuse(1).replace(normal=(0.3, -0.2, 1))) == pytest.approx(falling, abs=2e-3)
    assert abs(lit(pyrt.Diffuse(1)) - falling) > 0.02


def test_a_bump_and_a_normal_add_and_mix_as_slopes(backend):
    def texture(p):
        tilted = PBR(normal=(3, 0, 4))
        return mix(tilted, tilted.replace(bump=0.5 * p.y, normal=(-1, 0, 4)), 0.5)

    slopes = np.array([(0.75 - 0.25) / 2, -0.25, 1])
    found = 2 * row(texture, "normal", backend=backend) - 1
    assert found == pytest.approx(np.tile(slopes / np.linalg.norm(slopes), (8, 1)), abs=1e-5)
