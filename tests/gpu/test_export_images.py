"""Exported textures read their images through samplers, and tone maps agree with Three.js's."""

import re

import numpy as np
import PIL.Image
import pytest
from test_export import POINTS, defaults, grid, on_numpy, run, serve_images

import pyrt
from pyrt.images.display import Tone
from tools.environment import ROOT

LEVELS = np.random.default_rng(2).integers(30, 256, (30, 40, 4), np.uint8)
TABLE = np.linspace(1, 0, 9)
NAME = "my `logo` ${1}#.png"


@pytest.fixture
def texture(tmp_path):
    PIL.Image.fromarray(LEVELS).save(tmp_path / NAME)
    color, mask = (pyrt.ImageTexture(tmp_path / NAME, data, "mirror") for data in (False, True))

    def texture(p, scale=0.7):
        return color(scale * p.xz) * mask(p.xz * 0.1).g * np.take(TABLE, (2 + 2 * p.y).astype(int))

    return texture


@pytest.mark.parametrize("target", ["glsl", "wgsl", "wgsl-buffer"])
def test_an_exported_function_reads_its_images_from_samplers(bench, texture, target):
    text, language = pyrt.export(texture, target), target[:4]
    spaces = re.findall(r"// my \?logo.*\.png, 40x30, (\w+)$", text, re.MULTILINE)
    assert sorted(spaces) == ["linear", "sRGB"]
    image = {"width": 40, "height": 30, "bytes": LEVELS.ravel().tolist()}
    images = [{**image, "srgb": space == "sRGB"} for space in spaces]
    value = f"{'vec4' if language == 'glsl' else 'vec4f'}(pyrt_texture(p), 0.0)"
    got = bench(language, text, value, defaults(language, text), POINTS.ravel().tolist(), images)
    np.testing.assert_allclose(np.reshape(got, (-1, 4))[:, :3], on_numpy(texture), atol=1e-3)


def test_a_threejs_material_loads_its_images(bench, gpu_browser, texture, tmp_path):
    gpu_browser.contexts[0].route("**/my%20*%23.png", lambda to: to.fulfill(path=tmp_path / NAME))
    pixels = bench("three", pyrt.export(texture, "threejs"), {"size": 16, "extent": 3, "y": 0.3})
    expected = on_numpy(texture, grid(16, 3, 0.3))
    np.testing.assert_allclose(np.reshape(pixels, (-1, 4))[:, :3], expected, atol=1e-3)


@pytest.mark.parametrize(("name", "function"), [("agx", "AgX"), ("neutral", "Neutral")])
def test_a_tone_map_shows_what_threejs_shows(bench, name, function):
    chunks = ROOT / "node_modules/three/src/renderers/shaders/ShaderChunk"
    code = (chunks / "tonemapping_pars_fragment.glsl.js").read_text().split("`")[1]
    light, value = 2 ** (6 * POINTS - 2), f"vec4({function}ToneMapping(p), 1.0)"
    uniforms = {"toneMappingExposure": [2]}
    toned = bench("glsl", f"precision highp float;{code}", value, uniforms, light.ravel().tolist())
    expected = Tone("srgb").to_bytes(np.reshape(toned, (-1, 4))).astype(int)
    assert abs(Tone(name, 1).to_bytes(light) - expected).max() <= 1


def rastered(p, sigma=0.05, gain=0.7):
    image = pyrt.Raster(LEVELS[..., :3]).blurred(sigma)
    mask = pyrt.Raster(lambda uv: image(uv).g * 5 - uv.x, (9, 7), wrap=False)
    return gain * image(p.xz) + 0.1 * pyrt.gradient(mask)(p.xz).x


@pytest.mark.parametrize("target", ["glsl", "wgsl"])
def test_an_exported_function_reads_its_rasters_from_their_images(bench, target):
    with pytest.warns(pyrt.RenderWarning, match="no slider for sigma"):
        text = pyrt.export(rastered, target)
    assert list(text.files) == re.findall(r"// (\S+png), \d+x\d+, linear$", text, re.MULTILINE)
    np.testing.assert_allclose(run(bench, target, text), on_numpy(rastered), atol=1e-4)


def test_a_threejs_material_loads_its_rasters(bench, gpu_browser):
    with pytest.warns(pyrt.RenderWarning, match="no slider for sigma"):
        text = pyrt.export(rastered, "threejs")
    serve_images(gpu_browser, text)
    pixels = bench("three", text, {"size": 16, "extent": 3, "y": 0.3})
    expected = on_numpy(rastered, grid(16, 3, 0.3))
    np.testing.assert_allclose(np.reshape(pixels, (-1, 4))[:, :3], expected, atol=1e-3)
