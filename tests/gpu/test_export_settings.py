"""An export as its user meets it: unconfigured, cloned, with another seed, and from afar."""

import re
from functools import partial

import numpy as np
import pytest
from test_export import (
    LANGUAGES,
    POINTS,
    assert_agree,
    defaults,
    functions,
    grid,
    on_numpy,
    run,
    serve_images,
    stripes,
    tabled,
)

import pyrt
from pyrt import noise
from pyrt.library.texture_file import from_text
from pyrt.noise import basis

SEEDED = """from typing import Annotated
import pyrt
def texture(p, scale: Annotated[float, pyrt.Range(0.5, 9, 0.25)] = 2.0, seed=3):
    grain = pyrt.noise.Simplex(seed + 1, frequency=scale)(p)
    return 0.5 + 0.3 * grain + 0.1 * pyrt.noise.hash(1, seed) + 0.01 * (seed - 5)
"""


def seeded(**values):
    file = from_text(SEEDED)
    return file, lambda p: file._parts["texture"](p, **values)


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_shader_that_nobody_configures_shows_its_defaults(bench, language):
    text, vector = pyrt.export(stripes, language), {"glsl": "vec4", "wgsl": "vec4f"}[language]
    unset = {} if language == "glsl" else [[0] * 8]
    found = bench(language, text, f"{vector}(pyrt_stripes(p), 0.0)", unset, POINTS.ravel().tolist())
    assert_agree(np.reshape(found, (-1, 4))[:, :3], on_numpy(stripes))
    lowered = defaults(language, pyrt.export(stripes, language, {"lift": 0}))
    assert_agree(
        run(bench, language, text, uniforms=lowered), on_numpy(lambda p: stripes(p, lift=0))
    )


def test_the_seed_is_a_uniform_and_a_slider_has_its_range(bench):
    file, usual = seeded()
    text = pyrt.export(file)
    assert "uniform float u_texture_scale;  // 2.0  (from 0.5 to 9)" in text
    assert_agree(run(bench, "glsl", text, uniforms={"u_texture_scale": [2]}), on_numpy(usual))
    given = {"u_texture_scale": [2], "u_texture_seed": [4]}
    assert_agree(run(bench, "glsl", text, uniforms=given), on_numpy(seeded(seed=7)[1]))

    text = pyrt.export(file, "threejs")
    assert "u_texture_scale: { value: 2.0, min: 0.5, max: 9, step: 0.25 }" in text
    pixels = bench("three", text, {"size": 8, "extent": 2, "uniforms": {"seed": 7, "fade": 0}})
    assert_agree(np.reshape(pixels, (-1, 4))[:, :1], on_numpy(seeded(seed=7)[1], grid(8, 2, 0)))


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_noise_with_tables_takes_another_seed(bench, language):
    text, seed = pyrt.export(tabled, language.replace("wgsl", "wgsl-buffer")), 2**31 - 1
    bits = float(np.int32(seed - 2**23).view(np.float32))  # WGSL's buffer is given as floats
    given = {"u_tabled_seed": [seed - 2**23]} if language == "glsl" else [[bits, 0, 0, 0]]
    assert_agree(run(bench, language, text, uniforms=given), on_numpy(partial(tabled, seed=seed)))


def test_a_seed_that_cannot_be_a_uniform_is_built_in_and_fixes_nothing_else():
    text = pyrt.export(seeded()[0], seed=(seed := 2**32 - 1))
    assert f"seed={seed}" in text and re.findall(r"uniform \w+ (\w+)", text) == ["u_texture_scale"]


@pytest.mark.parametrize("target", ["threejs", "threejs-lit"])
def test_a_clone_is_the_same_material(bench, gpu_browser, target):
    image = pyrt.Raster(lambda uv: uv.x * uv.y, 8)

    def texture(p, tint=(0.9, 0.3, 0.1)):
        return pyrt.Diffuse(pyrt.Vec3(*tint) * image(p.uv), bump=0.1 * np.sin(3 * p.x))

    text, view = pyrt.export(texture, target), {"size": 8, "extent": 2, "sun": [1, 2, 0]}
    serve_images(gpu_browser, text)
    made, cloned = (bench("three", text, view | {"cloned": flag}) for flag in (False, True))
    assert made == cloned and np.ptp(np.reshape(made, (-1, 4))[:, 0]) > 0.2


FINE = {
    "fbm": lambda p: 0.5 + noise.fbm(noise.Simplex(frequency=0.7), p, 9, gain=0.9),
    "ridged": lambda p: noise.ridged(noise.Perlin(), 0.7 * p, 12, gain=0.9),
    "by uv": lambda p: noise.billow(noise.Value(frequency=2), p.uv, 9, gain=0.9),
    "cells": lambda p: noise.Worley(frequency=40)(p.xz) + 0.1 * p.x,
    "turbulence": lambda p: pyrt.Perlin().turb(40 * p) + 0.5 + 0.1 * p.x,
}


@pytest.mark.parametrize("name", FINE)
def test_noise_that_is_finer_than_a_pixel_fades_to_its_mean(bench, name):
    """The truth is a bake, which averages each pixel."""
    texture, view = FINE[name], {"size": 32, "extent": 4, "y": 0.3}
    truth = pyrt.bake(texture, size=32, samples=256, plane="xz", extent=4, offset=0.3).values
    text = pyrt.export(texture, "threejs")
    errors = [
        np.reshape(bench("three", text, view | {"uniforms": {"fade": k}}), (32, 32, 4))[::-1, :, 0]
        - truth[..., 0]
        for k in (1, 0)
    ]
    assert abs(errors[0].mean()) < 0.025
    assert errors[0].std() < 0.6 * errors[1].std()


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_filtered_function_is_the_plain_one_up_close_and_level_from_afar(bench, language):
    def texture(p):
        return 0.5 + noise.fbm(noise.Simplex(), p)

    text, (vec3, vec4) = (
        pyrt.export(texture, language),
        (f"vec{n}{'f' * (language == 'wgsl')}" for n in "34"),
    )
    near, far = (f"pyrt_texture_filtered(p, {vec3}({x}), {vec3}(0.0))" for x in ("1e-3", "1.0"))
    value, none = f"{vec4}(pyrt_texture(p), {near}, {far}, 0.0)", defaults(language, text)
    found = np.reshape(bench(language, text, value, none, POINTS.ravel().tolist()), (-1, 4))
    np.testing.assert_allclose(found[:, 1], found[:, 0], atol=1e-5)
    assert found[:, 0].std() > 0.1 and np.all(found[:, 2] == 0.5)


SHARP = {
    "specks": lambda p: noise.Simplex(frequency=100)(p) > 0.4,
    "cells": lambda p: noise.Worley(feature="cell", frequency=9)(p) > 0.8,
    **{name: name for name in ("granite", "cobblestones", "earth", "rust")},
}


@pytest.mark.parametrize("name", SHARP)
def test_from_afar_a_material_keeps_its_mean_colour(bench, name):
    text = pyrt.export(SHARP[name])
    ((plain, width), *_), points = (
        functions(text).items(),
        np.random.default_rng(1).random((4096, 4)),
    )
    far = f"{plain}_filtered(p, vec3(9.0), vec3(0.0))" if f"{plain}_filtered(" in text else None
    means = [
        np.reshape(bench("glsl", text, value, {}, (2 * points - 1).ravel().tolist()), (-1, 4)).mean(
            0
        )
        for call in (f"{plain}(p)", far or f"{plain}(p)")
        for value in [f"vec4({call}{', 0.0' * (4 - width)})"]
    ]
    assert means[0][0] > 0.03
    np.testing.assert_allclose(*means, rtol=0.1, atol=0.01)


@pytest.mark.parametrize(
    "level", ["random.Random(f'a{seed}').random()", "np.sin(seed * 12.9898) * 43758.5453 % 1"]
)
def test_a_seed_that_only_python_can_follow_is_built_in(bench, level):
    code = f"import random, numpy as np\ndef texture(p, seed=2):\n    return p.x + {level}"
    file = from_text(code)
    text = pyrt.export(file)
    assert "seed=2" in text
    assert_agree(run(bench, "glsl", text), on_numpy(file._parts["texture"]))


def test_a_textures_own_fade_keeps_its_name_and_no_export_changes_another():
    def texture(p, fade=0.5):
        return fade * noise.Worley(frequency=60)(p)

    basis._distributions.clear()
    first = pyrt.export(texture, "threejs")
    assert "u_texture_fade: { value: 0.5" in first and "u_texture_pixel_fade: { value: 1.0" in first
    basis._distributions.clear()
    pyrt.export(lambda p: noise.Worley(7, jitter=0)(p), "threejs")
    assert pyrt.export(texture, "threejs") == first
