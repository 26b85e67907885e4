"""What Godot draws of an exported shader's far pixels: their tint, and their finishes' light."""

import numpy as np
import pytest
from godot_square import (
    SUN,
    added,
    assert_shows,
    exported,
    hills,
    linear,
    on_square,
    probed,
    without_light,
)

import pyrt
from pyrt.library.presets import malachite
from tools.godot import Thing


def stone(p, reach=40.0, bands=13.0, seed=0):
    return malachite.texture(reach * p, bands=bands, seed=seed)


def test_a_far_surface_has_the_tint_of_its_uniforms_and_not_of_the_export(godot):
    draw, tints = probed(godot, pyrt.export(stone, "godot")), []
    square = {"extent": 2, "plane": "xy", "offset": 0, "seamless": False}
    for moved in {}, {"seed": 2}, {"bands": 40}:
        tints.append(
            pyrt.bake(stone, size=32, samples=16, params=moved, **square).values.mean((0, 1))
        )
        far = draw("color", fade=1, **moved)
        np.testing.assert_allclose(far.mean((0, 1)), tints[-1], rtol=0.05, atol=0.002)
        assert np.ptp(far, axis=(0, 1)).max() < 0.01
        near = {"reach": 0.02, **moved}
        assert_shows(draw("color", fade=1, **near), on_square(stone, values=near))
    assert all(abs(tint / tints[0] - 1).max() > 0.15 for tint in tints[1:])


def chipped(p):
    is_bare = pyrt.smoothstep(0.05, 0.08, pyrt.noise.fbm(pyrt.noise.Simplex(frequency=200), p, 3))
    paint, steel = pyrt.PBR((0.5, 0.05, 0.05), 0.5), pyrt.PBR(0.9, 0.5, metallic=1)
    return pyrt.mix(paint, steel, is_bare)


@pytest.mark.parametrize(
    "light", [{"ambient": 1}, {"sun": SUN.tolist(), "sky": True, "ambient": 0.4}]
)
def test_far_paint_keeps_its_hue_among_chips_of_bright_metal(godot, light):
    shader = exported(godot, chipped)
    far, sharp = (linear(godot.picture(Thing(shader, {"fade": k}), **light)) for k in (1, 0))
    assert np.ptp(far, axis=(0, 1)).max() < 0.1 * np.ptp(sharp, axis=(0, 1)).max()
    np.testing.assert_allclose(far.mean((0, 1)), sharp.mean((0, 1)), rtol=0.1, atol=0.003)


def puddled(p):
    wet, gilt = (pyrt.noise.Simplex(seed)(200 * p) > 0.3 for seed in (1, 2))
    ground = pyrt.mix(pyrt.PBR((0.05, 0.1, 0.3), 0.9), pyrt.PBR(0.02, 0.25), wet)
    return pyrt.mix(ground, pyrt.PBR((1, 0.7, 0.3), 0.5, metallic=1), gilt)


LOW = {"rotation": (-80, 0, 0), "scale": (1, 8, 1)}  # it fills the picture, seen from 10° up


@pytest.mark.parametrize(
    ("light", "within"),
    [
        ({"sun": (0, 0.05, -0.05)}, 0.1),
        ({"sun": (0.6, 0.5, -0.5)}, 0.1),
        ({"sun": SUN.tolist()}, 0.1),
        ({"sky": True}, 0.15),
    ],
)
def test_a_far_floor_has_the_light_of_all_its_finishes(godot, light, within):
    text = pyrt.export(puddled, "godot")
    far = linear(godot.picture(Thing(added(godot, text), **LOW), **light))
    own = Thing(added(godot, text, without_light), {"fade": 0}, **LOW)
    sharp = linear(godot.picture(own, size=(128, 128), **light))
    assert np.ptp(far, axis=(0, 1)).max() < 0.1 * np.ptp(sharp, axis=(0, 1)).max()
    np.testing.assert_allclose(far.mean((0, 1)), sharp.mean((0, 1)), rtol=within)


@pytest.mark.parametrize("degrees", [2, 6, 20])
def test_far_puddles_reflect_the_sky_at_every_angle(godot, degrees):
    def texture(p):
        is_wet = pyrt.noise.Simplex(frequency=200)(p) > 0.1
        return pyrt.mix(pyrt.PBR(0.06, 0.85), pyrt.PBR(0.02, 0.1), is_wet)

    shader, low = exported(godot, texture), {"rotation": (degrees - 90, 0, 0), "scale": (1, 4, 1)}
    extent = 7 * np.sin(np.radians(degrees)) / 4
    far, sharp = (
        linear(godot.picture(Thing(shader, {"fade": k}, **low), extent=extent, sky=True)).mean()
        for k in (4, 0)
    )
    assert far == pytest.approx(sharp, rel=0.15)


@pytest.mark.parametrize("sun", [SUN.tolist(), (-0.8, 0.1, -0.5)])
def test_close_up_its_light_function_is_godots_own_lighting(godot, sun):
    def texture(p):
        red, rough, metallic = (0.5 + 0.5 * pyrt.noise.Simplex(k)(p) for k in range(3))
        return pyrt.PBR(
            (red, 0.3 * (p.x > 0), 0.1), rough, metallic=metallic, specular=p.uv.y, bump=hills(p)
        )

    text = pyrt.export(texture, "godot")
    assert without_light(text) != text
    ours, godots = (
        linear(godot.picture(Thing(added(godot, text, edit), {"fade": 0}, "sphere"), sun=sun))
        for edit in (str, without_light)
    )
    assert_shows(ours, godots, share=0.999)
