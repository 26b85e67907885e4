"""Metal and paint that share a far pixel each keep their light."""

import numpy as np
import pytest

import pyrt
from pyrt import noise
from pyrt.api.exporting import godot
from pyrt.api.exporting.entries import Exported
from tests.noise.shaded_pixels import (
    F1,
    F2,
    POINTS,
    SIMPLEX,
    shader,
)


def test_far_chips_of_bright_metal_do_not_lighten_the_paint_between_them():
    def texture(p):
        is_bare = SIMPLEX(p) > 0
        return pyrt.PBR(np.where(is_bare, 0.9, 0.1), metallic=is_bare)

    pixels = shader(texture, lambda e, p: (e.map("color", p)[0], *e.metallic(p)))
    color, metallic = pixels(30.0)
    np.testing.assert_allclose(color * (1 - metallic), 0.05, atol=0.005)
    np.testing.assert_allclose(color * metallic, 0.45, atol=0.02)
    np.testing.assert_array_equal(pixels(1e-4)[1], SIMPLEX(pyrt.Vec3(*POINTS)) > 0)


@pytest.mark.parametrize("target", ["osl", "hlsl", "hlsl-unreal", "threejs-lit"])
def test_each_engine_but_godot_gets_the_weighted_metallic_value(target, monkeypatch):
    monkeypatch.setattr(Exported, "metallic", lambda export, p: (0.4321 * p.x,))
    assert "0.4321" in pyrt.export(lambda p: pyrt.PBR(0.5, metallic=SIMPLEX(p) > 0), target)


@pytest.mark.parametrize(
    "texture",
    [
        lambda p: pyrt.PBR(0.2 + 0.6 * (SIMPLEX(p) > 0), metallic=noise.Simplex(2)(14 * p) > 0.5),
        lambda p: pyrt.PBR(0.5 + 0.5 * noise.fbm(SIMPLEX, p, 6), metallic=SIMPLEX(p) > 0),
    ],
)
def test_no_noise_is_held_back_for_the_sake_of_that_weight(texture):
    pixels = shader(texture, lambda e, p: (e.map("color", p)[0], *e.metallic(p)))
    assert pixels(30.0).std(axis=1).max() < 1e-6


def godots(export, p):
    found = godot._channels(export, p)
    return *found["albedo"], *found["metallic"], *found["specular"], *found["roughness"]


def test_godots_patina_stays_green_among_chips_of_copper():
    def texture(p):
        is_bare = SIMPLEX(p) > 0
        return pyrt.PBR(pyrt.mix((0.04, 0.28, 0.22), (0.95, 0.64, 0.54), is_bare), metallic=is_bare)

    red, green, _, _, _, _ = shader(texture, godots)(30.0).mean(axis=1)
    assert red < 0.8 * green  # the mean colour has more red than green


@pytest.mark.parametrize("color", [SIMPLEX, lambda p: pyrt.Vec3(2 * SIMPLEX(p), 0.2, 1.5)])
def test_godots_inputs_are_the_textures_own_close_up_and_stay_in_range(color):
    def metal(p):
        return pyrt.smoothstep(-0.2, 0.2, SIMPLEX(p + 3))

    pixels = shader(lambda p: pyrt.PBR(color(p), metallic=metal(p)), godots)
    p, (red, _, _, metallic, specular, _) = pyrt.Vec3(*POINTS), pixels(1e-4)
    np.testing.assert_allclose(red, np.maximum(pyrt.Vec3(0, 0, 0) + color(p), 0).x, atol=2e-3)
    np.testing.assert_allclose(metallic, metal(p), atol=1e-3)
    np.testing.assert_allclose(specular[metallic < 0.99], 0.5, atol=1e-3)
    assert 0 < pixels(30.0)[3].mean() < 1


def test_a_fault_in_another_output_leaves_godots_paint_its_hue():
    def texture(p):
        is_bare, cracks = SIMPLEX(p) > 0, F2(p + 7) - F1(p + 7) < 0.05
        return pyrt.PBR(pyrt.mix((0.5, 0.05, 0.05), 0.9, is_bare), cracks, metallic=is_bare)

    *albedo, metallic, _, _ = shader(texture, godots)(30.0).mean(axis=1)
    np.testing.assert_allclose(np.multiply(albedo, 1 - metallic), (0.25, 0.025, 0.025), atol=0.01)
