"""Sets of maps, and the files that engines load."""

import json
import re
import runpy
import sys
import zipfile
from collections import defaultdict
from pathlib import Path
from unittest.mock import MagicMock, Mock

import numpy as np
import PIL.Image
import pytest
import trimesh

import pyrt
from tests.gltf import complaints

PLATE = """
def texture(p, seed=0):
    paint, steel = pyrt.PBR((0.2, 0.0, 1.0), 0.8), pyrt.PBR(0.6, 0.2, metallic=1)
    return pyrt.mix(paint, steel, p.x > seed)
def height(p): return -0.5 * p.z
def rust(p, seed, cover=0.25): return cover + 0 * p.x
MAPS = {"Rust": rust}
"""
UP, DOWN = (128, 70, 242), (128, 185, 242)  # the normal of a slope of ½ up the map


def pixel(path, column=0):
    return np.asarray(PIL.Image.open(path))[2, column].tolist()


ORM = (255, 204, 0), (255, 51, 255)  # of the paint, and of the steel
MASK = (0, 255, 0, 51), (255, 255, 0, 204)


@pytest.mark.parametrize(
    ("engine", "prefix", "names", "levels", "lean"),
    [
        ("gltf", "", "baseColor orm normal", ORM, UP),
        ("godot", "", "albedo orm normal", ORM, UP),
        ("Unity", "", "BaseMap MaskMap Normal", MASK, UP),
        ("unreal", "T_", "BaseColor ORM Normal", ORM, DOWN),
        ("blender", "", "color metallic normal", (0, 65535), UP),
    ],
)
def test_each_engine_gets_its_packing(cli, script, engine, prefix, names, levels, lean):
    color, packed, normal = (f"{prefix}mine_{name}" for name in names.split())
    result = cli(f"bake {script(PLATE)} --for {engine} --size 8 --no-seamless -o set")
    assert sorted(result.out.split()) == sorted(map(str, Path("set").iterdir()))
    assert pixel(f"set/{color}.png") == [124, 0, 255]
    np.testing.assert_array_equal([pixel(f"set/{packed}.png", k) for k in (0, 7)], levels)
    assert "no height" not in result.err
    np.testing.assert_allclose(pixel(f"set/{normal}.png"), lean, atol=1)
    assert pixel(*Path("set").glob("*mine_rust.png")) == 16384


def test_godots_resource_names_the_files_beside_it(cli, script):
    lamp = "def texture(p): return pyrt.PBR(0.5, opacity=p.x > 0, emission=(4, 1, 0), bump=p.z / 8)"
    cli(f"bake {script(lamp)} --for godot --size 8 --extent 8 --no-seamless -o set.ZIP")
    with zipfile.ZipFile("set.ZIP") as archive:
        text, names = archive.read("mine.tres").decode(), archive.namelist()
        assert pixel(archive.open("mine_emission.png")) == [255, 137, 0]
    paths = {id: path for path, id in re.findall(r'path="(.*)" id="(.*)"', text)}
    worn = {slot: paths[id] for slot, id in re.findall(r'(\w+)_texture = \w+\("(.*)"', text)}
    assert [*worn] == ["albedo", "orm", "normal", "heightmap", "emission"]
    assert [*worn.values(), "mine.tres", "mine_godot.json"] == names
    for line in "transparency = 2", "emission_energy_multiplier = 4.0", "heightmap_scale = 10.9375":
        assert line in text.splitlines()


def test_a_glb_passes_the_validator_and_reads_back(cli, script):
    lines = [
        f"{script(PLATE)} -o plate.glb",
        "lava -o lava.glb --projection equirectangular",
        "rings --for gltf",
        f"{script('texture = pyrt.Glass(ior=1.33)', 'glass.py')} -o glass.glb",
    ]
    printed = (cli(f"bake {line} --size 8 --samples 1 --no-seamless").out for line in lines)
    paths = [re.search(r".*\.glb", out)[0] for out in printed]
    assert [complaints(Path(path).read_bytes()) for path in paths] == [[]] * 4
    assert b'"transmissionFactor":1.0' in Path("glass.glb").read_bytes()
    (plate,) = trimesh.load("plate.glb").geometry.values()
    np.testing.assert_array_equal(plate.vertices[:, :2], 4 * plate.visual.uv - 2)
    assert plate.visual.material.metallicRoughnessTexture.getpixel((7, 0)) == (255, 51, 255)
    (globe,) = trimesh.load("lava.glb").geometry.values()
    assert globe.volume == pytest.approx(4 / 3 * np.pi, rel=0.01)  # so it faces outward


def test_a_set_for_an_engine_holds_what_a_render_shows():
    baked = pyrt.bake(lambda p: 0.2 + 0.01 * p.x, size=4, engine="godot", seamless=False)
    assert list(baked) == ["color", "roughness"] and (baked["roughness"].values == 1).all()
    lamp = pyrt.bake(pyrt.Emissive((1, 0.5, 0)), size=4, engine="gltf")
    assert not lamp["color"].values.any() and lamp["emission"].values[0, 0, 1] == 0.5


@pytest.mark.parametrize(
    ("material", "metallic"),
    [
        (pyrt.Metal(), 1),
        (pyrt.Coated(), 0),
        (pyrt.Glass(), 0),
        (pyrt.Diffuse(), 0),
        ("hammered_copper", 1),
    ],
)
def test_released_materials_bake_their_metalness(material, metallic):
    assert (pyrt.bake(material, "metallic", 4, backend="numpy").values == metallic).all()


@pytest.mark.filterwarnings("ignore:.*blended")
@pytest.mark.parametrize("seamless", [False, True])
def test_a_set_holds_the_maps_that_are_baked_alone(backend, seamless):
    def worn(p):
        wear = 0.5 + 0.4 * np.sin(p.x + 2 * p.z)
        return pyrt.PBR((wear, 0.2, 0.1), wear, metallic=1 - wear, opacity=wear, bump=wear)

    options = {"size": "12x8", "samples": 2, "seamless": seamless}
    together = pyrt.bake(worn, "all", backend=backend, **options)
    assert " ".join(together) == "color height normal roughness metallic opacity occlusion orm"
    for kind, baked in together.items():
        alone = pyrt.bake(worn, kind, backend="numpy", **options)
        np.testing.assert_allclose(baked.values, alone.values, atol=1e-4, err_msg=kind)


def test_a_range_of_seeds_writes_variants(cli, script):
    result = cli(f"bake {script(PLATE)} --seed 0:2 --map metallic --size 8")
    assert result.out.split() == ["mine_0_metallic.png", "mine_1_metallic.png"]
    assert [pixel(name, 4) for name in result.out.split()] == [65535, 0]
    assert cli("bake mine.py --seed 3:5 --size 4 -o a.glb").out.split() == ["a_3.glb", "a_4.glb"]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("wood --for maya", "one of gltf, godot"),
        ("wood --for unreal --convention opengl", "directx normals"),
        ("wood --for godot --map color", "Leave out --map"),
        ("wood --for godot -o a.png", "a folder, or a .zip"),
        ("wood --seed 4:0", "0:4 is 0, 1, 2 and 3"),
        ("plain.py --seed 0:2", "a parameter named seed"),
        ("named.py", "line 2: `MAPS = "),
    ],
)
def test_a_mistake_is_named_before_any_work(cli, script, folder, line, words):
    script("texture = 0.5", "plain.py")
    script("MAPS = {'../up': abs}\ntexture = 0.5", "named.py")
    result = cli(f"bake {line}")
    assert result.status and words in result.err
    assert {path.suffix for path in folder.iterdir()} == {".py"}


GLOWING = "def texture(p): return pyrt.PBR(0.5, emission=(4, 1, 0), bump=np.cos(np.pi * p.x) / 8)"


@pytest.mark.parametrize("kind", ["godot", "unity", "unreal", "blender", "materialx", "maps"])
def test_a_set_carries_its_scales(cli, script, kind):
    words = "" if kind == "maps" else f"--for {kind}"
    cli(f"bake {script(GLOWING)} {words} --size 16 --samples 1 --strength 2 -o set.zip")
    with zipfile.ZipFile("set.zip") as archive:
        said = json.loads(archive.read(f"mine_{kind}.json"))
        height, glow = (
            np.asarray(PIL.Image.open(archive.open(name)))
            for words in ("height|relief", "emiss")
            for name in archive.namelist()
            if re.search(words, name, re.IGNORECASE)
        )
    x = (np.arange(16) - 7.5) / 16 * said["width"]
    heights = said["height_black"] + said["height_scale"] * height[0] / 65535
    np.testing.assert_allclose(heights, 2 * np.cos(np.pi * x) / 8, atol=1e-4)
    linear = ((glow[0, 0, :2] / 255 + 0.055) / 1.055) ** 2.4
    np.testing.assert_allclose(linear * said["emission_strength"], (4, 1), rtol=0.01)


def test_a_leveled_height_keeps_its_scale(script, folder):
    maps = pyrt.bake(script(GLOWING), size=16, engine="godot", backend="numpy")
    before = json.loads(dict(maps.files())["mine_godot.json"])["height_scale"]
    maps["height"] = maps["height"].normalized()
    assert json.loads(dict(maps.files())["mine_godot.json"])["height_scale"] == before


def test_blenders_script_lights_the_emission_and_wires_one_relief(cli, script, monkeypatch):
    names = cli(f"bake {script(GLOWING)} --for blender --size 16 --samples 1").out.split()
    assert not any(re.search("height|bump|disp", name) for name in names)  # Node Wrangler's tags
    bpy, bsdf = MagicMock(), Mock(type="BSDF_PRINCIPLED", inputs=defaultdict(Mock))
    bpy.app.version, bpy.context.space_data = (5, 0), None
    tree = bpy.data.materials.new().node_tree
    tree.nodes.__iter__.return_value = [bsdf]
    monkeypatch.setitem(sys.modules, "bpy", bpy)
    runpy.run_path("mine.blender.py")
    loaded = [Path(call.args[0]).name for call in bpy.data.images.load.mock_calls if call.args]
    assert loaded == [name for name in names if name.endswith(".png")]
    ends = [call.args[1] for call in tree.links.new.call_args_list]
    wired = {name for name, socket in bsdf.inputs.items() if socket in ends}
    assert wired == {"Base Color", "Roughness", "Normal", "Emission Color"}
    assert bsdf.inputs["Emission Strength"].default_value == 4


HILLS = "def height(p): return np.sin(p.x) + 0.1 * p.x"


@pytest.mark.parametrize(
    "words", ["--map height", "--map all", "--map height -o a.r16", "--for unity", "-o a.zip"]
)
def test_tiles_without_levels_are_refused_before_the_work(cli, script, folder, words):
    result = cli(f"bake {script(HILLS)} --shared-edges --size 16384 --samples 4096 {words}")
    assert result.status == 1 and "the same --levels" in result.err
    assert [path.name for path in folder.iterdir()] == ["mine.py"]


def test_tiles_meet_with_the_levels_that_the_refusal_offers(cli, script):
    line = f"bake {script(HILLS)} --shared-edges --size 9 --for unreal"
    levels = re.search(r"such as (\S+),", cli(line).err)[1]
    for name, x in ("west", 0), ("east", 4):
        assert cli(f"{line} --levels {levels} --offset {x},0,0 -o {name}").status == 0
    west, east = (np.asarray(PIL.Image.open(f"{n}/T_mine_Height.png")) for n in ("west", "east"))
    assert (west[:, -1] == east[:, 0]).all() and 0 < west.min() < east.max() < 65535


def test_a_tile_from_python_needs_levels_only_for_whole_numbers(script, folder):
    tile = pyrt.bake(script(HILLS), "height", 5, shared_edges=True, backend="numpy")
    for refused in (tile, tile.blurred(1)):
        with pytest.raises(ValueError, match="levels="):
            refused.save("a.png")
    tile.save("a.npy")
    tile.leveled(-2, 2).save("b.png")
    tile.levels = -2, 2
    tile.save("c.png")
    assert sorted(path.stem for path in folder.iterdir()) == ["a", "b", "c", "mine"]


@pytest.mark.parametrize(
    ("source", "warned"),
    [
        ("texture = pyrt.Glass()", True),
        ("texture = 0.5", False),
        ("MAPS = {'transmission': lambda p: 0.5}\ntexture = 0.5", False),
    ],
)
def test_only_glass_is_said_to_be_left_out(cli, script, source, warned):
    result = cli(f"bake {script(source)} --for godot --size 16 --samples 1 -o set.zip")
    assert result.status == 0
    assert ("no place for mine's transmission" in result.err) == warned
