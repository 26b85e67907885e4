"""Shaders and sets for Godot are loaded, compiled and drawn by Godot 4.6 itself."""

import re

import numpy as np
import PIL.Image
import pytest
from godot_square import (
    COLOR,
    SIZE,
    SUN,
    X,
    Y,
    added,
    assert_shows,
    bumped,
    exported,
    hills,
    linear,
    on_square,
    probed,
    unit,
)
from test_export import AWKWARD, NAMES, corners

import pyrt
from pyrt import cli
from pyrt.library.texture_file import from_text
from pyrt.shading.raster_settings import rasters_of
from tools.godot import Thing

pytestmark = pytest.mark.filterwarnings(
    "ignore:.*p.material is a grey",
    "ignore:The rasters are exported",
    "ignore:A (Godot mesh|shader for Godot) has no",
)


@pytest.fixture(autouse=True)
def _small_rasters():
    with rasters_of(64):
        yield


@pytest.mark.parametrize("name", NAMES)
def test_godot_and_its_driver_compile_every_preset(godot, name):
    text = pyrt.export(name, "godot")
    declared = re.findall(r"^uniform \w+ (\w+)", text, re.MULTILINE)
    godot.compile(material := added(godot, text))
    assert {*godot.ask("uniforms", material=material)} == {*declared}


@pytest.mark.parametrize(
    ("code", "complaint"),
    [
        ("void fragment() { ALBEDO = vec3(1.0) * 2; }", "Invalid arguments"),
        ("void fragment() { float a[40000]; ALPHA = a[int(UV.x)]; }", "compilation failed"),
    ],
)
def test_a_shader_that_the_parser_or_the_driver_refuses_is_an_error(godot, code, complaint):
    folder = godot.add({"bad.gdshader": f"shader_type spatial; {code}".encode()})
    with pytest.raises(RuntimeError, match=complaint):
        godot.compile(f"{folder}bad.gdshader")


def wall(p):
    brick = pyrt.patterns.bricks(p.uv + 0.013, 3, 5)
    face = pyrt.smoothstep(0, 0.05, brick.edge)
    return pyrt.PBR(pyrt.mix(0.6, "#a43", face) * (1 - brick.random(0) / 2), face, bump=0.03 * face)


@pytest.mark.parametrize("name", ["hammered_copper", "coral", "bricks", wall])
def test_a_texture_shows_its_maps_and_its_bump(godot, name):
    draw = probed(godot, pyrt.export(name, "godot"))
    assert_shows(draw("color"), on_square(name))
    finish = np.dstack([on_square(name, kind) for kind in ("roughness", "metallic")])
    assert_shows(draw("finish")[..., :2], finish)
    assert_shows(2 * draw("normal") - 1, bumped(name), 0.03, 0.95)


def test_powers_of_faded_noise_do_not_stall_the_driver(godot):
    def tinted(p, gamma=1.5):
        color = pyrt.mix("#203860", "#ffe080", 0.5 + 0.5 * pyrt.noise.Simplex()(p)) ** gamma
        return (0.1 + 0.8 * color) ** gamma

    shader = exported(godot, tinted)
    assert_shows(linear(godot.picture(Thing(shader), ambient=1)), on_square(tinted))


def test_perlins_tables_give_the_marble(godot):
    draw = probed(godot, pyrt.export("marble", "godot"))
    assert_shows(draw("color"), on_square("marble"))
    assert_shows(draw("color", seed=2**31 - 1), on_square("marble", values={"seed": 2**31 - 1}))


def test_uniforms_and_the_seed_change_the_picture_as_the_parameters_do(godot):
    draw = probed(godot, pyrt.export("malachite", "godot", seed=3))
    assert_shows(draw("color"), on_square("malachite", values={"seed": 3}))
    changed = {"seed": 11, "scale": 0.7, "tint": "#c06020"}
    values = pyrt.library.loading.load("malachite").values(changed)
    assert_shows(draw("color", **changed), on_square("malachite", values=values))


HILLS = np.dstack([-0.3 * np.cos(3 * X), -0.2 * (Y + 1), 1 + 0 * X])


def matte(p, glow=0.25):
    holed = np.where(p.x**2 + p.y**2 < 0.1, 0, 1)
    return pyrt.Diffuse((*p.uv * 0.7, 0.07, holed), bump=hills(p), emission=(0, 0, glow))


LIT = 0.7 * COLOR, np.array([0, 0, 0.25]), (X**2 + Y**2 > 0.1)[..., None]


def lamberts(normal):
    color, glow, solid = LIT
    return (color * (unit(normal) @ SUN)[..., None] + glow) * solid


def test_a_lit_cut_out_follows_lamberts_law_on_both_sides(godot):
    text = pyrt.export(matte, "godot")
    assert "ALPHA_SCISSOR_THRESHOLD" in text
    material = added(godot, text)
    front, back = (godot.picture(Thing(material, rotation=(0, x, 0)), sun=[*SUN]) for x in (0, 180))
    assert_shows(linear(front), lamberts(HILLS))
    assert_shows(linear(back)[:, ::-1], lamberts(HILLS * (1, -1, 1)))  # a hill is a hollow there


def test_a_bump_leans_as_a_mirrored_or_a_stretched_surface_does(godot):
    text = pyrt.export(lambda p: pyrt.Diffuse(0.5, bump=1.2 * p.x + 0.8 * p.y), "godot")
    draw = probed(godot, text)
    mirrored, (x, y, z) = (
        2 * draw("normal", {"scale": scale})[32, 32] - 1 for scale in ((-2, 2, 2), (3, 1.5, 1))
    )
    assert mirrored == pytest.approx(unit(np.array([1.2, -0.8, 1])), abs=0.01)
    assert x / y == pytest.approx((1.2 / 3) / (0.8 / 1.5), rel=0.03)
    assert 1.5 < -y / z / (0.8 / 1.5) < 3  # the relief grows by between the two factors


def test_a_soft_opacity_blends_and_bright_emission_keeps_its_strength(godot):
    def veil(p):
        return pyrt.PBR(1, opacity=p.uv.x, emission=20 * p.uv.y)

    text = pyrt.export(veil, "godot")
    assert "SCISSOR" not in text
    decoded = "EMISSION * (EMISSION * (EMISSION * 0.305306011 + 0.682171111) + 0.012522878)"
    draw = probed(godot, text, {"white": "ALBEDO", "glow": f"pyrt_output_color({decoded} / 20.0)"})
    opacity = COLOR[..., :1]  # which this renderer applies to sRGB's levels
    assert_shows(draw("white"), linear(255 * opacity), 0.012)
    assert_shows(
        draw("glow"), linear(255 * opacity * (1.055 * COLOR[..., 1:2] ** (1 / 2.4) - 0.055)), 0.012
    )


def test_further_inputs_reach_godot_in_its_own_terms(godot):
    def varnished(p):
        u, v = p.uv
        coat = {"clearcoat": u, "clearcoat_roughness": 0.3 * v}
        brushed = {"anisotropy": 0.5 * u, "anisotropy_rotation": v}
        return pyrt.PBR(0.5, 0.5, ior=1 + u, occlusion=v, bump=hills(p), **coat, **brushed)

    probes = {
        "coat": "vec3(CLEARCOAT, CLEARCOAT_ROUGHNESS, AO)",
        "lobe": "vec3(ROUGHNESS, ANISOTROPY, SPECULAR)",
        "grain": "0.5 + 0.5 * TANGENT",
        "smooth": "0.5 + 0.5 * NORMAL",
        "tilt": "0.5 + 0.5 * normalize(mat3(TANGENT, BINORMAL, NORMAL) * (NORMAL_MAP - 0.5))",
    }
    encoded = {name: f"pyrt_output_color({code})" for name, code in probes.items()}
    draw, (u, v, _) = (
        probed(godot, pyrt.export(varnished, "godot"), encoded),
        COLOR.T.swapaxes(1, 2),
    )
    width = np.maximum((0.3 * v) ** 2 - 0.001, 0) / 0.099
    assert_shows(draw("coat"), np.dstack([u, width, v]))
    roughness, anisotropy, specular = np.moveaxis(draw("lobe"), -1, 0)
    aspect = np.sqrt(1 - 0.9 * anisotropy)
    found = np.dstack([roughness**2 / aspect, roughness**2 * aspect, 0.16 * specular**2])
    assert_shows(found, np.dstack([0.25 + 0.75 * (u / 2) ** 2, 0.25 + 0 * u, (u / (2 + u)) ** 2]))
    across = np.cross(HILLS, np.dstack([np.cos(v), np.sin(v), 0 * v]))
    assert_shows(2 * draw("grain") - 1, unit(np.cross(across, HILLS)), 0.016)
    assert_shows(2 * draw("smooth") - 1, np.array([0, 0, 1]), 0.016)
    assert_shows(2 * draw("tilt") - 1, unit(HILLS), 0.016)


def test_images_come_along_with_all_their_bits(godot, tmp_path):
    rng = np.random.default_rng(2)
    PIL.Image.fromarray(rng.integers(256, size=(6, 9, 4), dtype=np.uint8)).save(
        tmp_path / 'a"*.png'
    )
    color, mask = (pyrt.ImageTexture(tmp_path / 'a"*.png', data) for data in (False, True))
    fine = pyrt.ImageTexture(rng.integers(30000, 30200, (5, 5), np.uint16), True)

    def printed(p):
        r, g, _ = color(p.uv).rgb
        return r, g * mask(0.5 * p.uv).b, 300 * (fine(p.uv).r - 30000 / 65535)

    text = pyrt.export(printed, "godot")
    assert_shows(probed(godot, text)("color"), on_square(printed))
    files = text.contents("printed.gdshader")
    pictures = sorted(name for name in files if name.endswith(".png"))
    assert pictures == ["printed_image1.png", "printed_raster1.png"]
    for name in pictures:
        settings = godot.ask("settings", path=f"{godot.add(files)}{name}.import")
        assert settings["compress/mode"] == settings["detect_3d/compress_to"] == 0


LONG = np.linspace(0, 1, 1500, dtype=np.float32)


def test_integers_long_tables_and_tiny_numbers_follow_numpy(godot):
    def hard(p):
        whole, odd, exact, _ = corners(p)
        tiny = np.maximum(p.x * 1e-20, 1e-30) * 1e20
        listed = np.take(LONG, (p.uv.y * 1499).astype(int))
        return 0.5 + whole / 200, 0.5 + 0.1 * odd + 0.01 * exact, 0.5 * (tiny + listed)

    assert_shows(probed(godot, pyrt.export(hard, "godot"))("color"), on_square(hard).clip(0))


def test_a_table_too_long_for_the_driver_is_refused():
    with pytest.raises(ValueError, match="at most 16,384 numbers, not 20,000"):
        pyrt.export(lambda p: np.take(np.arange(20000.0), p.x.astype(int)), "godot")


def test_no_name_or_help_breaks_the_shader(godot):
    listed = "i v0 a0 c uv smooth mix TIME vec3 hint_range vertex light pyrt_p roughness"
    names = listed.split()
    source = AWKWARD.replace("loop=0.1", ", ".join(f"{x}=0.02" for x in [*names, "loop"]))
    source = source.replace("((loop,", f"(({', '.join(names)}, loop,")
    source = source.replace("return total", "return 0.5 + total / 8 + 0 * p.uv.x")
    file = from_text(source, '2 木目"*/\\\n#define.py')
    text = pyrt.export(file, "godot")
    assert_shows(probed(godot, text)("color"), on_square(file))
    assert {"mix_2", "light_2", "roughness"} < {*godot.ask("uniforms", material=added(godot, text))}


@pytest.mark.parametrize("name", ["albedo", "smooth", "p", "linear"])
def test_a_file_may_have_the_name_of_one_of_the_shaders_own_variables(godot, name):
    code = "import pyrt\ndef texture(p, _2d=0.5, tint='#808080'):\n"
    file = from_text(f"{code}    return pyrt.PBR(tint * _2d, bump=0.01 * p.x)", f"{name}.py")
    assert "_2d" in godot.ask("uniforms", material=exported(godot, file))


SLIDERS = """from typing import Annotated
import pyrt
def texture(p, depth: Annotated[float, pyrt.Range(0, 0.01), "How deep */ #if [b]"] = 0.002,
            rows: Annotated[float, pyrt.Range(1, 9, 0.5)] = 2, tint="#804020"):
    return pyrt.PBR(tint, bump=depth * p.x * rows, sheen=0.5, transmission=0.5)
"""


def test_the_command_writes_a_shader_whose_uniforms_suit_the_inspector(godot, tmp_path, capsys):
    (tmp_path / "mine.py").write_text(SLIDERS)
    with pytest.warns(pyrt.RenderWarning, match="no place for mine's transmission, sheen"):
        text = pyrt.export(tmp_path / "mine.py", "godot")
    assert cli.main(["export", f"{tmp_path}/mine.py", "-o", f"{tmp_path}/mine.gdshader"]) == 0
    assert (tmp_path / "mine.gdshader").read_text() == text
    hints = godot.ask("uniforms", material=added(godot, text))
    ranges = [[float(x) for x in hints[name].split(",")] for name in ("depth", "rows")]
    np.testing.assert_allclose(ranges, [[0, 0.01, 1e-5], [1, 9, 0.5]], rtol=1e-5)
    assert "/** How deep if b */\nuniform float depth" in text
    assert "uniform vec3 tint : source_color = vec3(0.50196" in text


def baked(godot, texture):
    maps = pyrt.bake(texture, size=SIZE, extent=2, plane="xy", engine="godot", seamless=False)
    files = dict(maps.files())
    return godot.add(files) + next(name for name in files if name.endswith(".tres"))


def test_a_sets_albedo_normal_and_emission_follow_lamberts_law(godot):
    shown = linear(godot.picture(Thing(baked(godot, matte)), sun=[*SUN]))
    # A set has Godot's usual faint reflection.
    assert_shows(shown, lamberts(HILLS), 0.02, 0.95)


@pytest.mark.parametrize(
    "further",
    [
        {},
        {"specular": 0.3, "clearcoat": 1, "clearcoat_roughness": 0.3},
        {"anisotropy": 0.7, "anisotropy_rotation": 0.6},
    ],
)
def test_a_set_shines_as_the_shader_does(godot, further):
    def plate(p):
        u, v = p.uv
        finish = {"roughness": 0.45 + 0.4 * u, "metallic": v, "occlusion": 1 - 0.5 * u}
        # Godot's own materials take no account of a normal map in an anisotropic highlight.
        bump = None if "anisotropy" in further else hills(p)
        return pyrt.PBR((0.6, 0.4 * u, 0.2), bump=bump, **finish, **further)

    materials = baked(godot, plate), exported(godot, plate)
    maps, shader = (godot.picture(Thing(x), sun=[*0.4 * SUN], ambient=0.2) for x in materials)
    assert_shows(linear(maps), linear(shader), 0.02, 0.95)
