"""The include files for Unity and Unreal, compiled by glslang and run by wgpu."""

import re

import numpy as np
import PIL.Image
import pytest

import pyrt
from pyrt import noise
from pyrt.cli import main
from pyrt.errors.notices import collected
from pyrt.library import texture_file
from pyrt.shading.interaction import Given, SurfaceInteraction
from pyrt.shading.raster_settings import rasters_of
from tests.eager import map_of
from tests.gpu import nodes
from tests.gpu.nodes import ALONG_U, ALONG_V, NORMAL, POINTS, TINT, UV
from tests.gpu.test_export import AWKWARD, NAMES, assert_agree, corners, tabled
from tests.models.documents import SQUARE, Document

pytestmark = pytest.mark.filterwarnings(
    "ignore:A shader (cannot read|for)", "ignore:The rasters are", "ignore:A mesh in .* has no"
)
UNITY, UNREAL = TARGETS = "hlsl", "hlsl-unreal"
both = pytest.mark.parametrize("target", TARGETS)


@pytest.fixture(autouse=True)
def _small_rasters():
    with rasters_of(32):
        yield


def expected(texture, kind="color", values=None, step=(0, 0)):
    """On the plane, or a `step` in uv from its points."""

    def vector(type, rows):
        return type(*np.broadcast_to(rows, (len(UV), len(rows.T))).T.astype(np.float32))

    mesh = {
        "uv": vector(pyrt.Vec2, UV + step),
        "normal": vector(pyrt.Vec3, NORMAL),
        "vertex_color": pyrt.Vec3(*TINT),
    }
    p = vector(pyrt.Vec3, POINTS + np.dot(step, [ALONG_U, ALONG_V]))
    found = map_of(texture, kind, values)(SurfaceInteraction.on(Given(mesh), p))
    parts = found if isinstance(found, tuple) else (found,)
    return np.stack([np.broadcast_to(x, len(UV)) for x in parts], axis=-1)


def assert_shows(found, texture, values=None):
    color = expected(texture, "color", values)[:, :3] * np.ones(3)
    assert_agree(found["BaseColor"], color)
    roughness = found["Roughness"] if "Roughness" in found else 1 - found["Smoothness"]
    assert_agree(roughness, expected(texture, "roughness", values))


def assert_bumped(found, texture, values=None):
    """By central differences along the plane's edges, which are 2 long and at right angles."""
    normal = NORMAL
    for step, edge in zip(np.eye(2) * 1e-4, (ALONG_U, ALONG_V), strict=True):
        ahead, behind = (expected(texture, "height", values, x) for x in (step, -step))
        normal = normal - (ahead - behind) / 4e-4 * edge / 2
    normal = normal / np.linalg.norm(normal, axis=1, keepdims=True)
    tilts, errors = (np.linalg.norm(normal - x, axis=1) for x in (NORMAL, found["Normal"]))
    assert tilts.mean() > 0.02
    assert np.quantile(errors, 0.9) < 0.05 * tilts.mean()


@pytest.mark.parametrize("name", NAMES)
def test_every_preset_compiles(name):
    for target in TARGETS:
        assert nodes.compiled(nodes.fragment(target, pyrt.export(name, target), {}), runs=False)


def stone(p, seed=3, scale=1.5, tint=(0.8, 0.5, 0.2)):
    level = noise.fbm(noise.Simplex(seed), scale * p, 2)
    cell = np.take([0.2, 0.5, 0.7], (9 * p.x).astype(np.int32), mode="wrap")
    return pyrt.PBR(pyrt.Vec3(*tint) * (0.5 + level / 2), roughness=cell, bump=0.05 * level)


@both
def test_solid_noise_and_its_bump_follow_the_sliders(target):
    changed = {"seed": 77, "scale": 2.25, "tint": (0.1, 0.9, 0.4)}
    sliders = {f"u_{name}": value for name, value in changed.items()} | {"u_fade": 0}
    found = nodes.run(target, pyrt.export(stone, target), sliders)
    assert_shows(found, stone, changed)
    assert_bumped(found, stone, changed)


def test_a_noise_with_tables_takes_another_seed():
    found = nodes.run(UNITY, pyrt.export(tabled, UNITY), {"u_seed": 2**24 - 1, "u_fade": 0})
    assert_shows(found, tabled, {"seed": 2**24 - 1})


def test_the_node_without_sliders_shows_the_defaults_and_fades_fine_noise():
    text = pyrt.export(stone, UNITY, {"scale": 2.5}, seed=9)
    plain, usual, sharp = (nodes.run(UNITY, text, x) for x in (None, {}, {"u_fade": 0}))
    assert_shows(sharp, stone, {"scale": 2.5, "seed": 9})
    assert_agree(plain["BaseColor"], usual["BaseColor"])
    assert plain["BaseColor"][:, 0].std() < 0.9 * sharp["BaseColor"][:, 0].std()


@pytest.mark.parametrize(("name", "target"), [("marble", UNREAL), ("bricks", UNITY)])
def test_a_preset_matches_numpy(name, target):
    assert_shows(nodes.run(target, pyrt.export(name, target), {"u_fade": 0}), name)


@both
def test_a_pattern_a_raster_and_an_image_lie_the_right_way_up(target, tmp_path):
    texels = np.random.default_rng(2).integers(0, 256, (5, 7, 3), np.uint8)
    PIL.Image.fromarray(texels).save(path := tmp_path / "logo.png")
    logo = pyrt.ImageTexture(path)

    def wall(p):
        height = pyrt.Raster(lambda uv: uv.x * uv.y**2 > 0.2).blurred(0.1)
        brick = pyrt.patterns.bricks(p.uv, 3, 5).random(1)
        return pyrt.PBR(logo(p.uv), roughness=brick, bump=0.2 * height(p.uv))

    found = nodes.run(target, pyrt.export(wall, target), files={path.name: path.read_bytes()})
    assert abs(found["BaseColor"] - expected(wall)).max() < 0.005  # a GPU's sRGB is approximate
    assert_agree(
        found.get("Roughness", 1 - found.get("Smoothness", 0)), expected(wall, "roughness")
    )
    assert_bumped(found, wall)


def test_integers_loops_and_infinity_follow_numpy():
    def packed(p):
        whole, odd, exact, waves = corners(p)
        return pyrt.PBR(pyrt.Vec3(whole, odd, exact), roughness=0.4 + waves / 9)

    found = nodes.run(UNREAL, pyrt.export(packed, UNREAL))
    assert_shows(found, packed)


def coated(p):
    return pyrt.PBR(
        (*(p.vertex_color * abs(p.normal + 0.2)), 0.5),
        **{"roughness": 0.5, "metallic": 0.25, "emission": (4, 1, 0), "occlusion": 0.7},
        **{"normal": (0.36, 0.48, 0.8), "anisotropy": 0.6, "anisotropy_rotation": 0.5},
        **{"clearcoat": 0.9, "clearcoat_roughness": 0.2, "sheen": (0.4, 0.2, 0)},
        **{"sheen_roughness": 0.1, "transmission": 0.2, "ior": 2, "specular": 0.5},
    )


@both
def test_each_input_arrives_in_the_engines_terms_or_is_named_in_a_note(target):
    with collected() as notes:
        found = nodes.run(target, pyrt.export(coated, target))
    frame = np.array([ALONG_U / 2, ALONG_V / 2, NORMAL])
    wanted = {
        "BaseColor": TINT * abs(NORMAL + 0.2),
        "Metallic": 0.25,
        "AmbientOcclusion": 0.7,
        "Normal": (0.36, 0.48, 0.8) @ frame,
    }
    if target == UNITY:
        wanted |= {"Smoothness": 0.5, "Emission": (4, 1, 0), "Alpha": 0.5}
        wanted |= {"CoatMask": 0.9, "CoatSmoothness": 0.8}
        dropped = "specular, ior, transmission, sheen, anisotropy"
    else:
        # Its widths, roughness² × (1 ± anisotropy), are 0.52 and 0.25, and it reflects 1/18.
        wanted |= {"Roughness": 0.385**0.5, "Anisotropy": 0.135 / 0.385, "Specular": 1 / 18 / 0.08}
        wanted |= {"EmissiveColor": (4, 1, 0), "Opacity": 0.4, "Refraction": 2}
        wanted |= {"ClearCoat": 0.9, "ClearCoatRoughness": 0.2, "FuzzColor": (0.4, 0.2, 0)}
        wanted["Tangent"] = (np.cos(0.5), np.sin(0.5), 0) @ frame
        dropped = "sheen_roughness"
    assert found.keys() == wanted.keys()
    for name, value in wanted.items():
        assert abs(found[name] - value).max() < 1e-3, name
    (note,) = notes
    assert f"'s {dropped}, so" in note


@pytest.mark.parametrize(("stem", "target"), [("float", UNITY), ("2 木目*/\\\n#error", UNREAL)])
def test_reserved_and_foreign_names_give_valid_shaders(stem, target):
    file = texture_file.from_text(AWKWARD, f"{stem}.py")
    text = pyrt.export(file, target)
    assert text.isascii()
    assert_shows(nodes.run(target, text, {}), file)


def test_unreals_comment_names_a_file_that_can_exist_and_each_respelled_parameter():
    text = pyrt.export(lambda p, __x=0.5, x=0.2: __x * p.x + x, UNREAL)
    said = " ".join(
        text.contents("Tom's #2.ush")["Tom's #2.ush"].decode().replace("//", "").split()
    )
    assert "as Tom_s _2.ush." in said and "/Project/Tom_s _2.ush" in said
    assert re.search(r"u_x_2 Float 1 0.2 \(from [^)]*\) \(for x\)", said)


def test_a_graph_of_half_precision_may_include_a_file_twice_beside_another():
    text = pyrt.export(stone, UNITY)
    source = nodes.fragment(UNITY, text + text + pyrt.export("hash", UNITY))
    start, _, end = source.rpartition("Pyrt_stone_float")
    assert nodes.compiled(f"{start}Pyrt_stone_half{end}")


def test_unreals_file_survives_a_pass_without_derivatives():
    """For ray tracing, Unreal defines them away."""
    text = pyrt.export(coated, UNREAL)
    flat = type(text)(f"#define ddx(x) 0\n#define ddy(x) 0\n{text}")
    assert abs(nodes.run(UNREAL, flat)["Normal"] - NORMAL).max() < 1e-3


# A floor and a wall, 4 long, so that the preview halves them. They have no UVs.
ROOM = "v -2 -2 -2\nv -2 -2 2\nv 2 -2 2\nv 2 -2 -2\nv 2 2 -2\nv -2 2 -2\nf 1 2 3 4\nf 1 4 5 6\n"


@both
def test_on_a_model_the_pattern_has_the_previews_scale(target):
    doc = Document(scenes=[{"nodes": [0]}], nodes=[{"mesh": 0}])
    doc.mesh(2 * SQUARE)
    found = nodes.run(target, pyrt.export(lambda p: p + 2, target, model=doc.load()))
    assert abs(found["BaseColor"] - (POINTS / 2 + 2)).max() < 1e-4


def test_unreal_gets_a_gltf_copy_of_a_model_in_another_format(tmp_path):
    (model := tmp_path / "room.obj").write_text(ROOM)
    assert not pyrt.export("hash", "unity", model=model).files
    with pytest.warns(pyrt.RenderWarning, match="Use hash_model.glb .* axes and units"):
        assert list(pyrt.export("hash", "unreal", model=model).files) == ["hash_model.glb"]


@both
def test_tables_that_direct3d_11_cannot_hold_are_refused(target):
    def seeded(count):
        return lambda p: sum(pyrt.noise.noise1d(p.x, seed=k) for k in range(count))

    lengths = re.findall(r"static const \w+ \w+\[(\d+)\]", pyrt.export(seeded(2), target))
    assert sum(map(int, lengths)) == 4096
    with pytest.raises(ValueError, match=r"at most 4,096 elements.* not 6,144"):
        pyrt.export(seeded(3), target)


@pytest.mark.filterwarnings("ignore:Use .*_model.glb")
def test_a_models_copy_gives_the_rest_pose_and_the_maps_place_in_its_uv_sets(tmp_path):
    def dusty(p):
        return pyrt.PBR(p + 2, emission=p.normal + 2, metallic=p.occlusion)

    (model := tmp_path / "room.obj").write_text(ROOM)
    rest = np.array(
        [[0.1, 0.2, 0.3, 0.36, 0.48, 0.8], [1, 0.5, -1, 0, 0, 0], [0, -1, 0.5, 0, 0, 0]]
    )
    sets = {1: np.eye(3)[:, 1:], **dict(enumerate(np.split(rest, 3, axis=1), 2))}
    unity, unreal = (
        nodes.run(x, pyrt.export(dusty, x, model=model, size=16), sets=sets) for x in TARGETS
    )
    for found, emission in ((unity, "Emission"), (unreal, "EmissiveColor")):
        assert abs(found["BaseColor"] - ((rest[0] + UV @ rest[1:])[:, :3] / 2 + 2)).max() < 1e-4
        assert abs(found[emission] - 2 - rest[0, 3:]).max() < 1e-4
    assert np.ptp(unity["Metallic"]) > 0.1
    assert abs(unity["Metallic"] - unreal["Metallic"]).max() < 1e-3


@pytest.mark.parametrize(("ending", "engine"), [("hlsl", "Unity"), ("ush", "Unreal")])
def test_the_outputs_ending_chooses_the_engine(ending, engine, tmp_path):
    assert main(["export", "hash", "-o", str(path := tmp_path / f"hash.{ending}")]) == 0
    assert f"exported by pyrt for {engine}." in path.read_text()
