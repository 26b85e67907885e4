"""Exports are compiled and run in Chromium's WebGL2 and WebGPU, and in Three.js."""

import io
import math
import re
from base64 import b64decode

import numpy as np
import PIL.Image
import pytest

import pyrt
from pyrt.backends.gpu_desktop import open_gpu
from pyrt.library import loading, presets, texture_file
from pyrt.library.slices import Slice
from pyrt.shading.interaction import SurfaceInteraction
from pyrt.shading.raster_settings import rasters_of
from pyrt.shading.texture import channels
from pyrt.shading.unlit import look
from tests.eager import map_of
from tests.vectors.test_more_numpy import smooth, stepped
from tests.vectors.textures import values

NAMES = ["hash", "smooth", "turb", "marble", "rings", *presets.NAMES]
pytestmark = pytest.mark.filterwarnings(
    "ignore:A shader cannot read a model's materials", "ignore:The rasters are exported as images"
)
LANGUAGES = ["glsl", "wgsl"]
POINTS = np.random.default_rng(5).uniform(-1, 1, (256, 4)).astype(np.float32)
# As for points that lie on no shape.
ARGUMENTS = {"p": "p", "normal": "normalize(p)", "occlusion": "1.0", "curvature": "0.0"}


@pytest.fixture(autouse=True)
def _small_rasters():
    with rasters_of(64):
        yield


def images_of(text):
    """An export's, as the harness takes them."""
    pictures = (PIL.Image.open(io.BytesIO(png)).convert("RGBA") for png in text.files.values())
    return [{"width": x.width, "height": x.height, "bytes": [*x.tobytes()]} for x in pictures]


def serve_images(browser, text):
    for name, png in text.files.items():
        browser.contexts[0].route(f"**/{name}", lambda to, _, png=png: to.fulfill(body=png))


def floats(text):
    return [float(number) for number in text.split(",")]


def functions(text):
    """Each function that the header offers, and how many channels it gives."""
    found = re.findall(r"^//   (\w+)\(p[\w, ]*\) .* as (\w+)$", text, re.MULTILINE)
    plain = (each for each in found if not each[0].endswith("_filtered"))
    return {name: int(type[3]) if type.startswith("vec") else 1 for name, type in plain}


def defaults(language, text):
    """The uniforms' values, as the comments give them."""
    if language == "glsl":
        found = re.findall(r"^uniform \w+ (\w+);  // ([^(\n]*)", text, re.MULTILINE)
        return {name: floats(values) for name, values in found}
    return [floats(found) for found in re.findall(r"Array\(\[(.*?)\]", text.replace("\n//", ""))]


def run(bench, language, text, points=POINTS, names=None, uniforms=None):
    """The channels of the named functions, four at most, side by side."""
    names = names or [next(iter(functions(text)))]
    width, vector = sum(map(functions(text).get, names)), "vec4" if language == "glsl" else "vec4f"

    def call(name):
        takes = re.search(rf"^//   {name}\((.*?)\)", text, re.MULTILINE)[1].split(", ")
        return f"{name}({', '.join(ARGUMENTS[parameter] for parameter in takes)})"

    value = f"{vector}({', '.join(map(call, names))}{', 0.0' * (4 - width)})"
    uniforms = uniforms or defaults(language, text)
    pixels = bench(language, text, value, uniforms, points.ravel().tolist(), images_of(text))
    return np.reshape(pixels, (-1, 4))[:, :width]


def on_numpy(texture, points=POINTS):
    p = pyrt.Vec3(*points.T[:3])
    return np.stack([np.broadcast_to(c, len(points)) for c in channels(texture(p), p)], axis=-1)


def assert_agree(actual, expected):
    """A point in a hundred may fall on the other side of an edge."""
    assert actual.shape == expected.shape
    assert expected.any()
    assert np.quantile(abs(actual - expected).max(axis=-1), 0.99) < 2e-3 * min(
        1, abs(expected).max()
    )


@pytest.mark.parametrize("language", LANGUAGES)
@pytest.mark.parametrize("name", NAMES)
def test_exported_function_agrees_with_numpy(bench, name, language):
    points = POINTS * (1 if name == "rings" else 2)
    text = pyrt.export(name, language)
    assert next(iter(functions(text))) == f"pyrt_{name}"
    # Each run compiles the whole shader, so a colour shares one with a number, and numbers too.
    runs = []
    for function, width in sorted(functions(text).items(), key=lambda pair: -pair[1]):
        room = [each for each in runs if sum(each.values()) + width <= 4]
        if not room:
            runs += (room := [{}])
        room[0][function] = width
    for widths in runs:
        channels = run(bench, language, text, points, list(widths))
        results = np.split(channels, np.cumsum(list(widths.values()))[:-1], axis=1)
        for function, found in zip(widths, results, strict=True):
            role = function.removeprefix(f"pyrt_{name}").lstrip("_") or "color"
            expected = on_numpy(map_of(name, role), points)
            if role == "metallic" and not expected.any():
                assert not found.any()
            else:
                assert_agree(found, expected)


@pytest.mark.parametrize("language", LANGUAGES)
def test_special_functions_searches_and_sorts_agree_with_numpy(bench, language):
    def texture(p):
        return (stepped(p) + smooth(p)) / 100

    found = run(bench, language, pyrt.export(texture, language))
    assert_agree(found, values("numpy", texture, POINTS[:, :3]))


@pytest.mark.parametrize("name", NAMES)
def test_firefoxs_shader_compiler_accepts_the_wgsl_too(name):
    """The wgpu package shares it, and raises on a shader that it refuses."""
    assert open_gpu().device.create_shader_module(code=pyrt.export(name, "wgsl"))


def grid(size, extent, y):
    """The points that `three` shows from above, bottom row first."""
    steps = ((np.arange(size) + 0.5) / size - 0.5) * extent
    x, z = np.meshgrid(steps, -steps)
    return np.stack([x, x * 0 + y, z], axis=-1).reshape(-1, 3).astype(np.float32)


@pytest.mark.parametrize("name", [name for name in NAMES if name != "rings"])
@pytest.mark.filterwarnings("ignore:A Three.js mesh has no", "ignore:.*unlit")
def test_threejs_material_shows_the_texture(bench, gpu_browser, name):
    serve_images(gpu_browser, text := pyrt.export(name, "threejs"))
    pixels = bench("three", text, {"size": 32, "extent": 3.7, "y": 0.3})
    texture = loading.load(name).definition()

    square = Slice("xz", 3.7, 3.7, 0.3)
    expected = on_numpy(
        lambda p: look(SurfaceInteraction.on(square, p), texture), grid(32, 3.7, 0.3)
    )
    assert_agree(np.reshape(pixels, (-1, 4))[:, :3], expected)


@pytest.mark.parametrize(
    ("below", "sun", "angles"),
    [(False, (1, 0.5, 0), {}), (True, (0, 0, 1), {"sun_azimuth": 90, "sun_elevation": 0})],
)
def test_threejs_rings_are_transparent_two_sided_and_shadowed(bench, below, sun, angles):
    text = pyrt.export("rings", "threejs", {"planet_radius": 0.45, "penumbra": 0, **angles})
    assert "PlaneGeometry(2, 2).rotateX" in text
    for name in ("planet_radius", "penumbra", "sun_azimuth", "sun_elevation"):
        assert f"uniform float u_rings_{name};" in text
    view = {"size": 64, "extent": 2, "below": below}
    pixels = np.reshape(bench("three", text, view), (64, 64, 4))[:: -1 if below else 1]
    q, sun = grid(64, 2, 0).astype(float), np.array(sun) / math.hypot(*sun)
    shadowed = (q @ sun < 0) & (np.linalg.norm(q - np.outer(q @ sun, sun), axis=1) < 0.45)
    rgba = pyrt.Rings().rgba(np.linalg.norm(q, axis=1))
    assert rgba[shadowed, 3].mean() > 0.1
    expected = ((rgba[:, :3] + 0.055) / 1.055) ** 2.4 * rgba[:, 3:] * ~shadowed[:, None]
    assert_agree(pixels.reshape(-1, 4)[:, :3], expected)


@pytest.mark.parametrize("screen", ["direct", "composer"])
def test_threejs_rings_without_shadows_show_their_own_colours_on_screen(bench, screen):
    text = pyrt.export("rings", "threejs")
    pixels = np.reshape(bench("three", text, {"size": 64, "extent": 2, "screen": screen}), (-1, 4))
    rgba = pyrt.Rings().rgba(np.linalg.norm(grid(64, 2, 0).astype(float), axis=1))
    solid = rgba[:, 3] > 0.999  # elsewhere the canvas blends bytes, and a composer linear light
    assert solid.sum() > 50
    assert abs(pixels[solid, :3] - 255 * rgba[solid, :3]).max() < 1.5


@pytest.mark.parametrize("name", ["rings", "marble", "malachite"])
def test_wgsl_reads_its_tables_from_a_buffer(bench, name):
    text = pyrt.export(name, "wgsl-buffer")
    assert "= array<" not in text
    assert_agree(run(bench, "wgsl", text), on_numpy(map_of(name)))


@pytest.mark.parametrize("name", ["rings", "marble"])
def test_wgsl_with_a_buffer_runs_under_wgpu(name):
    """On lavapipe, constant arrays of this size would take minutes."""
    text, device = pyrt.export(name, "wgsl-buffer"), open_gpu().device
    main = f"""@group(0) @binding(2) var<storage, read_write> data: array<vec4f>;
        @compute @workgroup_size({len(POINTS)}) fn main(@builtin(local_invocation_index) i: u32) {{
          data[i] = vec4f(pyrt_{name}(data[i].xyz));
        }}"""
    compute = {"module": device.create_shader_module(code=text + main), "entry_point": "main"}
    pipeline = device.create_compute_pipeline(layout="auto", compute=compute)
    buffers = [
        device.create_buffer_with_data(data=data, usage="UNIFORM|STORAGE|COPY_SRC")
        for data in (np.float32(defaults("wgsl", text)), b64decode(text.split()[-1]), POINTS)
    ]
    entries = [{"binding": k, "resource": {"buffer": b}} for k, b in enumerate(buffers)]
    group = device.create_bind_group(layout=pipeline.get_bind_group_layout(0), entries=entries)
    encoder = device.create_command_encoder()
    work = encoder.begin_compute_pass()
    work.set_pipeline(pipeline)
    work.set_bind_group(0, group)
    work.dispatch_workgroups(1)
    work.end()
    device.queue.submit([encoder.finish()])
    actual = np.frombuffer(device.queue.read_buffer(buffers[2]), np.float32).reshape(-1, 4)
    expected = on_numpy(map_of(name))
    assert_agree(actual[:, : expected.shape[1]], expected)


def tabled(p, seed=2**23):
    """Each of the tables that are made from a seed."""
    perlin, q = pyrt.Perlin(seed + 1), 3 * p + 0.1
    color = 0.5 + perlin(q) / 2, perlin.noise_hash(p + 0.01), pyrt.noise.noise1d(3 * q.x, seed)
    return pyrt.Vec3(*color)


def stripes(p, scale=3.0, tint=(0.2, 0.4, 0.8), lift=0.1, count=2):
    return pyrt.Vec3(*tint) * np.sin(count * scale * p.x) + lift


@pytest.mark.parametrize("language", LANGUAGES)
def test_uniforms_change_the_picture_as_the_parameters_do(bench, language):
    changed = {"scale": 5.5, "tint": (0.9, 0.1, 0.3), "lift": 0.25}
    uniforms = defaults(language, pyrt.export(stripes, language, changed))
    actual = run(bench, language, pyrt.export(stripes, language), uniforms=uniforms)
    assert_agree(actual, on_numpy(lambda p: stripes(p, **changed)))


AWKWARD = """
import numpy as np
def texture(p, loop=0.1, float=0.2, größe=0.3, grosse=0.4, 色=0.5, __x__=0.6, x=0.7, gl_a=0.8):
    total = 0
    for k, value in enumerate((loop, float, größe, grosse, 色, __x__, x, gl_a)):
        total = total + np.sin(p.x * (k + 1)) * value
    return total
"""


@pytest.mark.parametrize("stem", ["texture", "gl", "2 木目`${x}\\\n*"])
def test_reserved_and_foreign_names_give_valid_shaders(bench, stem):
    file = texture_file.from_text(AWKWARD, f"{stem}.py")
    for language in LANGUAGES:
        text = pyrt.export(file, language)
        assert text.isascii()
        assert_agree(run(bench, language, text), on_numpy(map_of(file)))
    pixels = bench("three", pyrt.export(file, "threejs"), {"size": 8, "extent": 2})
    assert_agree(np.reshape(pixels, (-1, 4))[:, :1], on_numpy(map_of(file), grid(8, 2, 0)))


def test_two_exports_share_a_shader(bench):
    expected = on_numpy(map_of("turb")) + on_numpy(map_of("marble"))
    for language, vector in (("glsl", "vec4"), ("wgsl", "vec4f")):
        first, second = (pyrt.export(name, language) for name in ("turb", "marble"))
        text = first + second.replace("@binding(0)", "@binding(1)")
        value = f"{vector}(pyrt_turb(p) + pyrt_marble(p))"
        pixels = bench(language, text, value, defaults(language, text), POINTS.ravel().tolist())
        assert_agree(np.reshape(pixels, (-1, 4))[:, :1], expected)


TABLE = np.random.default_rng(1).integers(-(2**31), 2**31, 5000, dtype=np.int32)


def corners(p):
    """What the shader languages spell or round in their own ways."""
    n = np.floor(p.x * 50).astype(np.int32)
    bits = -(n.astype(np.uint32) << (n & 7).astype(np.uint32)) // 7 >> 3
    a, b = pyrt.loop(20, lambda i, s: (s[1], s[0] + 0.1 * i), (p.x, p.y), lambda i, s: s[0] < 2)
    whole = (
        n % -7 + n // 3 + (n >> 1) + (np.take(TABLE, n * 97, mode="wrap") >> 28) + (n > -(2**31))
    )
    odd = np.where(
        (p.x < p.y) ^ (p.y <= p.z), np.minimum(np.where(p.z > 0, np.inf, 1.0), 3.0), a - b
    )
    exact = (n * 41.0) % 41.0 + np.rint(n * 0.5) + (p.x - 2) ** np.floor(p.y * 3) + p.y % -0.3
    return whole + (bits & 15).astype(np.int32), odd, exact, np.cos(300 * p.z) + np.log(2 + p.x)


@pytest.mark.parametrize("language", LANGUAGES)
def test_integers_loops_and_infinity_follow_numpy(bench, language):
    assert_agree(run(bench, language, pyrt.export(corners, language)), on_numpy(corners))


def test_a_materials_other_maps_are_functions_too(bench):
    def glowing(p):
        return pyrt.Metal(0.5, roughness=p.x**2, bump=lambda q: 0.1 * q.y, emission=abs(p.z))

    text = pyrt.export(glowing, "glsl")
    x, y, z = POINTS.T[:3, :, None]
    for role, expected in (("roughness", x**2), ("height", 0.1 * y), ("emission", abs(z))):
        assert_agree(run(bench, "glsl", text, names=[f"pyrt_glowing_{role}"])[:, :1], expected)


def test_noise_is_printed_once():
    text = pyrt.export("marble", "glsl", {"octaves": 12})
    assert text.count("float pyrt_marble_perlin(") == 1
    assert "= pyrt_marble_perlin(" in text
    assert len(text) < 1.01 * len(pyrt.export("marble", "glsl", {"octaves": 11}))
    assert len(text.splitlines()) < 200


def test_worleys_tables_are_too_short_to_hold_up_a_compiler():
    text = pyrt.export(lambda p: pyrt.noise.Worley(feature="edge")(p), "wgsl")
    assert re.findall(r"^(\S+) \w+ = array<(\w+), \d+>", text, re.M) == [("var<private>", "u32")]
    assert "wgsl-buffer" not in text


def test_a_float_that_python_branches_on_is_built_in():
    def gated(p, level=0.5, gain=2.0):
        return p.x * gain if level > 0.2 else p.y

    text = pyrt.export(gated, "glsl")
    assert defaults("glsl", text) == {"u_gated_gain": [2.0]}
    assert "level=0.5" in text


def test_what_cannot_be_exported_says_why():
    file = texture_file.from_text("def texture(p):\n    return p.x - p.x.mean()\n", "wood.py")
    with pytest.raises(ValueError, match=r"wood\.py, line 2.*all the points"):
        pyrt.export(file)
    with pytest.raises(ValueError, match="glsl, wgsl, threejs"):
        pyrt.export("marble", "metal")
    with pytest.raises(ValueError, match="at most 65,536 numbers"):
        pyrt.export(lambda p: np.take(np.zeros(70000), p.x.astype(int)))
    with pytest.raises(ValueError, match="NaN or infinity"):
        pyrt.export(lambda p: np.take(np.full(9, np.inf), p.x.astype(int)))
