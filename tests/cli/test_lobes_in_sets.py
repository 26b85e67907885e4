"""PBR's further inputs in each engine's set, read back by that engine's own formulas."""

import ast
import io
import json
import re

import numpy as np
import PIL.Image
import pytest

import pyrt
from pyrt.errors.notices import collected
from pyrt.library.texture_file import from_text


def baked(texture, engine):
    """The set's files by the ends of their names, and the notes. An image is its two texels."""
    with collected() as notes:
        maps = pyrt.bake(texture, size="2x1", engine=engine, seamless=False, backend="numpy")
    found = {}
    for name, content in maps.files():
        end = name.removeprefix("T_").removeprefix(maps.name)[1:].removesuffix(".png")
        if name.endswith(".png"):
            levels = np.asarray(PIL.Image.open(io.BytesIO(content)))[0]
            found[end] = levels / np.iinfo(levels.dtype).max
        else:
            found[end.rpartition(".")[2]] = content.decode(errors="replace")
    return found, " ".join(notes)


def halves(left, right):
    return lambda p: pyrt.where(p.x < 0, pyrt.PBR(**left), pyrt.PBR(**right))


def resource(text):
    return dict(re.findall(r"^(\w+) = (.*)$", text, re.MULTILINE))


def blenders(script):
    (said,) = ast.literal_eval(re.search(r"SETS = (.*)\nOBJECTS", script, re.DOTALL)[1]).values()
    return said


def close(values, tolerance=0.005):
    return pytest.approx(np.array(values), abs=tolerance)


COATS = halves({"clearcoat": 1, "clearcoat_roughness": 0.1}, {"clearcoat": 0.4})


def test_a_coat_that_varies_is_a_map_in_every_engine():
    godot, unity, unreal, blender = (
        baked(COATS, engine)[0] for engine in ("godot", "unity", "unreal", "blender")
    )
    amounts = godot["clearcoat"][:, 0], unity["ClearCoat"][:, 0], unreal["ClearCoat"]
    assert np.array([*amounts, blender["coat"]]) == close([[1, 0.4]] * 4)
    assert 0.001 + 0.099 * godot["clearcoat"][0, 1] == close(0.1**2, 3e-4)
    assert 1 - unity["ClearCoat"][:, 1] == close([0.1, 0])
    assert np.array([unreal["ClearCoatRoughness"], blender["coatroughness"]]) == close(
        [[0.1, 0]] * 2
    )
    said = resource(godot["tres"])
    assert [said[f"clearcoat{x}"] for x in ("_enabled", "", "_roughness")] == ["true", "1.0", "1.0"]
    assert said["clearcoat_texture"] == 'ExtResource("clearcoat")'
    assert blenders(blender["py"])["sockets"]["coat"] == "Coat Weight"


def test_what_does_not_vary_is_a_number():
    paint = pyrt.PBR(clearcoat=0.75, clearcoat_roughness=0.25)
    sets = {x: baked(paint, x)[0] for x in ("godot", "unity", "unreal", "blender")}
    assert not any("coat" in name.lower() for files in sets.values() for name in files)
    assert resource(sets["godot"]["tres"])["clearcoat"] == "0.75"
    assert json.loads(sets["unity"]["json"])["clearcoat_smoothness"] == 0.75
    assert json.loads(sets["unreal"]["json"])["clearcoat_roughness"] == 0.25
    assert blenders(sets["blender"]["py"])["values"]["Coat Weight"] == 0.75


def test_anisotropy_has_gltfs_widths_and_direction_in_each_engines_terms():
    brushed = pyrt.PBR(roughness=0.4, metallic=1, anisotropy=0.5, anisotropy_rotation=np.pi / 6)
    widths, direction = [0.16 + 0.84 * 0.25, 0.16], [0.866, 0.5]

    def burleys(roughness, anisotropy):
        return roughness**2 * np.sqrt(1 - 0.9 * anisotropy) ** np.array([-1, 1])

    godot, blender, unreal = (baked(brushed, x)[0] for x in ("godot", "blender", "unreal"))
    assert burleys(godot["orm"][0, 1], godot["flowmap"][0, 3]) == close(widths)
    assert 2 * godot["flowmap"][0, :2] - 1 == close(direction)
    assert resource(godot["tres"])["anisotropy_flowmap"] == 'ExtResource("flowmap")'
    values = blenders(blender["py"])["values"]
    assert burleys(blender["roughness"][0], values["Anisotropic"]) == close(widths)
    assert 2 * np.array(values["Tangent"][:2]) - 1 == close(direction)
    said = json.loads(unreal["json"])
    assert unreal["ORM"][0, 1] ** 2 * (1 + said["anisotropy"] * np.array([1, -1])) == close(widths)
    assert said["tangent"] == close([0.866, -0.5, 0])  # its green points down
    turning = halves({"anisotropy": 1, "anisotropy_rotation": np.pi / 6}, {"anisotropy": 1})
    assert 2 * baked(turning, "unreal")[0]["Tangent"][0] - 1 == close(said["tangent"])


def test_reflectance_is_kept_in_each_engines_terms():
    dull = pyrt.PBR(specular=0.5, ior=2.0)  # it reflects ½ × (⅓)² head on
    godot, notes = baked(dull, "godot")
    said = resource(godot["tres"])
    assert 0.16 * float(said["metallic_specular"]) ** 2 == close(1 / 18, 1e-5) and not notes
    assert 'type="StandardMaterial3D"' in godot["tres"] and said["metallic"] == "1.0"
    channels = [said[f"{x}_texture_channel"] for x in ("ao", "roughness", "metallic")]
    assert channels == ["0", "1", "2"]
    assert 0.08 * json.loads(baked(dull, "unreal")[0]["json"])["specular"] == close(1 / 18, 1e-5)
    varied = halves({"specular": 0.5, "ior": 2.0}, {"specular_color": (2, 1, 0)})
    blender = baked(varied, "blender")[0]
    whites = blenders(blender["py"])["whites"]
    assert blender["ior"] * whites["IOR"] == close([2, 1.5])
    assert blender["specular"] == close([0.25, 0.5])
    assert whites["Specular Tint"] == 2 and blender["tint"][1] == close([1, 0.735, 0])


@pytest.mark.parametrize(
    ("engine", "normal", "occlusion", "green"),
    [
        ("godot", "normal", lambda files: files["orm"][:, 0], 0.8),
        ("unity", "Normal", lambda files: files["MaskMap"][:, 1], 0.8),
        ("unreal", "Normal", lambda files: files["ORM"][:, 0], 0.2),
        ("blender", "normal", lambda files: files["occlusion"], 0.8),
    ],
)
def test_a_materials_normal_and_occlusion_reach_every_set(engine, normal, occlusion, green):
    files, _ = baked(halves({"normal": (0, 0.6, 0.8)}, {"occlusion": 0.2}), engine)
    assert files[normal][0] == close([0.5, green, 0.9]) and occlusion(files) == close([1, 0.2])


GLASSES = halves({"transmission": 1, "ior": 1.3}, {"transmission": 1})


@pytest.mark.parametrize(
    ("texture", "engine", "said"),
    [
        (pyrt.PBR(sheen=1, anisotropy=1), "unity", "no place for .*'s sheen, anisotropy,"),
        (pyrt.PBR(ior=1.8), "unity", "no place for .*'s ior,"),
        (pyrt.PBR(sheen=1, sheen_roughness=0.2), "unreal", "no place for .*'s sheen_roughness,"),
        (pyrt.PBR(specular_color=(1, 0, 0)), "unreal", "no place for .*'s specular_color's hue"),
        (pyrt.PBR(ior=2.4), "unreal", "as high as .*'s ior,"),
        (GLASSES, "unreal", "one number for .*'s ior, so it takes the mean"),
        (GLASSES, "gltf", "one number for .*'s ior, so it takes the highest"),
        (halves({"specular": 0.2}, {}), "godot", "one number for .*'s specular,"),
        (pyrt.PBR(clearcoat=1, clearcoat_roughness=0.5), "godot", "high as .*'s clearcoat_rough"),
        (pyrt.PBR(roughness=0.1, anisotropy=1), "blender", "as high as .*'s anisotropy"),
        (GLASSES, "blender", "^$"),
        (lambda p: pyrt.where(p.x < 0, pyrt.PBR(), pyrt.Diffuse()), "unity", "^$"),
        (pyrt.PBR(metallic=1, specular=0.2), "godot", "^$"),
    ],
)
def test_a_note_names_what_a_set_loses_and_nothing_else(texture, engine, said):
    assert re.search(said, baked(texture, engine)[1])


@pytest.mark.parametrize(
    ("engine", "material", "word"),
    [
        ("gltf", "glb", "clearcoatTexture"),
        ("godot", "tres", "clearcoat"),
        ("blender", "py", "Tint"),
    ],
)
def test_a_files_own_map_fills_no_input_of_its_name(engine, material, word):
    source = "import pyrt\ntexture = pyrt.PBR()\nMAPS = dict.fromkeys(['clearcoat', 'tint'], abs)"
    files, _ = baked(from_text(source), engine)
    text = str(blenders(files["py"])) if engine == "blender" else files[material]
    assert {"clearcoat", "tint"} <= files.keys() and word not in text
