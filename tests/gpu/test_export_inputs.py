"""PBR's further inputs in exported shaders, against Three.js's own material and closed forms."""

import numpy as np
import pytest

import pyrt
from tests.gpu.test_export import functions, run
from tests.gpu.test_export_surface import SIZE, SUN, U, V, drawn

LEFT = {
    **{"specular": 0.6, "specular_color": (1, 0.3, 0.1), "ior": 2.4, "transmission": 0.25},
    **{"clearcoat": 0.9, "clearcoat_roughness": 0.6, "sheen": (0.1, 0.9, 0.5)},
    **{"sheen_roughness": 0.9, "anisotropy": 0.8, "anisotropy_rotation": 0.7},
}
RIGHT = {
    **{"specular": 0.9, "specular_color": (0.2, 0.6, 1), "ior": 1.8, "transmission": 0.6},
    **{"clearcoat": 0.5, "clearcoat_roughness": 0.4, "sheen": (0.9, 0.2, 0.1)},
    **{"sheen_roughness": 0.7, "anisotropy": 0.5, "anisotropy_rotation": -0.5},
}
BY_HAND = """import * as THREE from "three";
export const createMaterial = () => new THREE.MeshPhysicalMaterial({{
  color: new THREE.Color(0.1, 0.1, 0.1), roughness: 0.5, sheen: 1, ior: {ior},
  specularIntensity: {specular}, specularColor: new THREE.Color{specular_color},
  transmission: {transmission}, clearcoat: {clearcoat}, clearcoatRoughness: {clearcoat_roughness},
  sheenColor: new THREE.Color{sheen}, sheenRoughness: {sheen_roughness},
  anisotropy: {anisotropy}, anisotropyRotation: {anisotropy_rotation},
}});"""


def halves(p):
    return pyrt.where(p.x < 0, pyrt.PBR(0.1, 0.5, **LEFT), pyrt.PBR(0.1, 0.5, **RIGHT))


def test_lit_inputs_shade_as_threejs_own_properties_do(bench):
    def by_hand(inputs):
        view = {"size": SIZE, "extent": 2, "sun": SUN.tolist()}
        return np.reshape(bench("three", BY_HAND.format(**inputs), view), (SIZE, SIZE, 4))[..., :3]

    left, right = by_hand(LEFT), by_hand(RIGHT)
    assert abs(left / right - 1).max() > 0.3
    both = np.where(U[..., None] < 0.5, left, right)
    np.testing.assert_allclose(drawn(bench, halves), both, rtol=2e-3)
    np.testing.assert_allclose(drawn(bench, pyrt.PBR(0.1, 0.5, **LEFT)), left, rtol=2e-3)


@pytest.mark.parametrize("sun", [(0.1, 1, 0.1), (0.5, 0.6, 0)])
@pytest.mark.parametrize(
    "layers", [{}, {"clearcoat": 0.8, "clearcoat_roughness": 0.5, "sheen": 0.4}]
)
def test_a_far_pixel_has_the_light_of_all_its_finishes(bench, sun, layers):
    mud = pyrt.PBR((0.05, 0.1, 0.3), 0.9, specular=0.2, **layers)
    water, gold = pyrt.PBR(0.02, 0.3, **layers), pyrt.PBR((1, 0.7, 0.3), 0.5, metallic=1, **layers)

    def texture(p):
        wet, gilt = (pyrt.noise.Simplex(seed)(200 * p) > 0 for seed in (1, 2))
        return pyrt.mix(pyrt.mix(mud, water, wet), gold, gilt)

    far = drawn(bench, texture, sun=sun, uniforms={"fade": 1})
    each = [drawn(bench, x, sun=sun) for x in (mud, water, gold)]
    np.testing.assert_allclose(far, np.average(each, 0, (1, 1, 2)), rtol=0.1)
    near = drawn(bench, texture, sun=sun)
    assert np.min([abs(near / x - 1).max(axis=-1) for x in each], axis=0).max() < 0.01


def test_a_normal_adds_to_a_bump_and_occlusion_spares_the_sun(bench):
    def leaning(p):
        inputs = {"normal": (0.5 * p.x, -0.4, 1), "bump": 0.3 * p.x, "occlusion": p.uv.y}
        return pyrt.PBR(0.5, 1, specular=0, **inputs)

    # The tangent is +x, and the bitangent −z.
    normal = np.dstack([0.5 * (2 * U - 1) - 0.3, np.ones_like(U), np.full_like(U, 0.4)])
    cosine = normal @ SUN / np.linalg.norm(normal, axis=-1)
    lit = drawn(bench, leaning, ambient=True)[..., 0]
    np.testing.assert_allclose(lit, 0.5 * (cosine + V), atol=4e-3)


def test_a_clear_coat_lies_flat_over_a_bump(bench):
    def coated(p):
        coat = {"clearcoat": 1, "clearcoat_roughness": 0.5}
        return pyrt.PBR(0, 1, specular=0, bump=0.3 * np.sin(3 * p.x), normal=(0, p.x, 1), **coat)

    # GGX of width ¼ reflects 0.04 × D / 4 head on, and D is 1 / (π × ¼²) there.
    assert drawn(bench, coated, sun=[0, 1, 1e-4]) == pytest.approx(0.16, rel=0.01)


@pytest.mark.parametrize("to", ["threejs", "threejs-lit"])
def test_a_mesh_gives_its_vertex_colours_or_white(bench, to):
    def tinted(p):
        return pyrt.Emissive(0.5 * p.vertex_color)

    ramp = [0, 1, 0.5, 1, 1, 0.5, 0, 0, 0.5, 1, 0, 0.5]  # the top row's two, then the bottom's
    expected = 0.5 * np.dstack([U, V, np.full_like(U, 0.5)])
    np.testing.assert_allclose(drawn(bench, tinted, to, colors=ramp), expected, atol=1e-4)
    assert drawn(bench, tinted, to) == pytest.approx(0.5)


@pytest.mark.parametrize("language", ["glsl", "wgsl"])
def test_a_plain_export_has_a_function_for_each_input(bench, language):
    text, points = pyrt.export(halves, language), np.tile([[-1.0] * 4, [1.0] * 4], (32, 1))
    names = [f"pyrt_halves_{name}" for name in LEFT]
    assert list(functions(text))[3:] == names
    for group in (names[:2], names[2:6], names[6:8], names[8:]):
        inputs = [name.removeprefix("pyrt_halves_") for name in group]
        expected = [np.hstack([side[name] for name in inputs]) for side in (LEFT, RIGHT)]
        found = run(bench, language, text, points, group)[:2]
        np.testing.assert_allclose(found, expected, atol=1e-5)


def test_an_input_that_is_left_out_gets_no_function():
    def plain(p, shine=1.0):
        return pyrt.PBR(0.5, specular=shine, normal=(p.x, 0, 1), sheen_roughness=0.2)

    found = [name.removeprefix("pyrt_plain") for name in functions(pyrt.export(plain))]
    assert found == ["", "_roughness", "_metallic", "_normal", "_specular"]


@pytest.mark.parametrize(
    ("texture", "to", "said"),
    [
        (lambda p: p.material, "wgsl", "p.material is a grey PBR"),
        (lambda p: 0.5 * p.part("hull"), "threejs-lit", "p.part is false"),
        (pyrt.PBR(clearcoat=1, sheen=0.5), "threejs", "leaves out texture's clearcoat, sheen"),
    ],
)
def test_an_export_says_what_it_cannot_have(texture, to, said):
    with pytest.warns(pyrt.RenderWarning, match=said):
        pyrt.export(texture, to)
