"""Which UVs a bake uses when it is not told, and how many sets of maps it makes."""

import json
import runpy
import sys
from unittest.mock import MagicMock, Mock, patch

import MaterialX
import numpy as np
import pytest
from documents import FACING, SQUARE_UV, Document
from mapped import bilinear, quads

import pyrt
from pyrt.cli import main
from tests.gltf import Glb, complaints

QUICK = {"size": 64, "samples": 1, "backend": "numpy"}
STACKED = (0, 0, 1, 1), (0, 0, 1, 1)


def place(p):
    return 0.5 + 0.5 * p


def tiles(names, plain=0):
    """Squares in a row, each with the whole of a map of its own; and some that have none."""
    document = Document()
    for k, name in enumerate([*names, *[None] * plain]):
        maps = {"emissiveTexture": {"index": document.texture([[k]])}} if name else {}
        material = document.add("materials", name=name or f"Plain {k}", **maps)
        document.mesh(more={"NORMAL": FACING, "TEXCOORD_0": SQUARE_UV}, material=material)
        document.add("nodes", mesh=k, translation=[3 * k, 0, 0])
    return document


def error_of(data):
    """The furthest that a triangle's middle is from `place`, as a viewer would show the file."""
    glb, mesh, errors = Glb(data), pyrt.Mesh.load(data).fitted(), []
    for primitive, part in zip(glb.primitives, mesh.model.parts, strict=True):
        texture = glb.material(primitive)["pbrMetallicRoughness"]["baseColorTexture"]
        uv, points = (
            rows[mesh.faces[part.faces]].mean(axis=1) for rows in (mesh.uv, mesh.vertices)
        )
        shown = bilinear(pyrt.ImageTexture(glb.file(texture)).pixels, uv % 1)[:, :3]
        errors.append(abs(shown - place(points)).max())
    return max(errors)


@pytest.mark.parametrize(
    "islands", [STACKED, [(0, 0, 1, 1), (0.5, 0.5, 0.5, 0.5)], [(0, 0, 3, 3)], [(0.3,) * 4]]
)
def test_uvs_that_would_show_another_places_pattern_are_replaced(islands):
    with pytest.warns(pyrt.RenderWarning, match="pyrt has made new ones"):
        maps = pyrt.bake(place, model=quads(*islands), engine="gltf", **QUICK)
    assert error_of(maps.encode("glb")) < 0.02


def test_a_small_mark_on_one_of_two_stacked_faces_is_noticed():
    with pytest.warns(pyrt.RenderWarning, match="overlap, and 50%"):
        marked = lambda p: 1.0 * ((p - (0.5, 0, 0)).length() < 0.04)  # noqa: E731
        assert pyrt.bake(marked, ["color"], model=quads(*STACKED), **QUICK).has_new_uvs


@pytest.mark.parametrize(
    ("texture", "islands"),
    [
        (lambda p: 0.5 + 0.5 * np.sin(9 * p.uv.x) * (p.uv.y > 0.4), STACKED),
        (lambda p: 1.0 * (p.uv.x % 1 > 0.5), [(0, 0, 3, 3)]),
        (lambda p: abs(p.x), [(0, 0, 1, 1), (1, 0, 0, 1)]),  # mirrored, as the texture is
        (pyrt.Metal(0.5), STACKED),
    ],
)
def test_uvs_that_overlap_are_kept_where_the_texture_is_the_same(texture, islands):
    assert not pyrt.bake(texture, model=quads(*islands), engine="gltf", **QUICK).has_new_uvs


def test_insisting_on_the_files_uvs_keeps_them_and_says_what_is_wrong():
    with pytest.warns(pyrt.RenderWarning, match="overlap, and 50% .* as asked"):
        kept = pyrt.bake(place, "color", model=quads(*STACKED), unwrap=False, **QUICK)
    assert kept.values[..., 0].max() < 0.5
    bare = pyrt.Mesh([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)])
    with pytest.raises(ValueError, match="mesh has no UVs to keep"):
        pyrt.bake(place, model=bare, unwrap=False, **QUICK)


def test_shadows_that_differ_between_stacked_faces_are_not_baked_onto_both():
    """The upper square is in the open, and roofs the lower."""
    mesh = quads(*STACKED)
    points = np.vstack([mesh.vertices[:4], mesh.vertices[:4] - np.array([0, 0, 0.1])])
    mesh = pyrt.Mesh(points[::-1], 7 - mesh.faces[::-1], uv=mesh.uv[::-1])
    with pytest.warns(pyrt.RenderWarning, match="leaves out the shadows"):
        maps = pyrt.bake(pyrt.Metal(0.5), model=mesh, engine="godot", **QUICK)
    assert not maps.has_new_uvs and maps["occlusion"].values.min() == 1
    with pytest.warns(pyrt.RenderWarning, match="new ones"):
        assert pyrt.bake(pyrt.Metal(0.5), "occlusion", model=mesh, **QUICK).values.min() < 0.3


def test_uvs_that_were_squeezed_for_a_transform_to_stretch_are_replaced():
    """As gltfpack quantizes them."""
    document = Document(nodes=[{"mesh": 0}], extensionsUsed=["KHR_texture_transform"])
    stretch = {"KHR_texture_transform": {"scale": [16, 16]}}
    texture = {"index": document.texture([[0]]), "extensions": stretch}
    document.add("materials", emissiveTexture=texture)
    mesh = document.mesh(more={"TEXCOORD_0": SQUARE_UV / 16}, material=0).load()
    with pytest.warns(pyrt.RenderWarning, match="almost no texels"):
        assert pyrt.bake(place, model=mesh, engine="gltf", **QUICK).has_new_uvs


def test_a_palettes_tiny_uvs_are_replaced_unless_the_texture_is_a_palette_too():
    mesh = quads((0.1, 0.1, 0.101, 0.101), (0.7, 0.1, 0.701, 0.101))
    assert not pyrt.bake(lambda p: p.uv.x, model=mesh, engine="gltf", **QUICK).has_new_uvs
    with pytest.warns(pyrt.RenderWarning, match="almost no texels"):
        assert error_of(pyrt.bake(place, model=mesh, engine="gltf", **QUICK).encode("glb")) < 0.02


def test_a_part_that_has_no_area_at_rest_is_named():
    document = tiles([], plain=2)
    document.tree["nodes"][1] |= {"name": "Spark", "scale": [0, 0, 0]}
    with pytest.warns(pyrt.RenderWarning, match="no area at rest, Spark"):
        pyrt.bake(place, model=document.load(), **QUICK)


def test_materials_that_had_maps_get_a_set_each_on_their_own_uvs():
    mesh = tiles(["Hull/left", "hull left"], plain=1).load()
    maps = pyrt.bake(place, model=mesh, engine="gltf", **QUICK)
    assert maps.materials == ("Hull_left", "hull_left_2", "Plain_2") and not maps.has_new_uvs
    data = maps.encode("glb")
    assert complaints(data) == [] and error_of(data) < 0.01
    assert [each["name"] for each in Glb(data).tree["materials"]] == [
        "Hull/left",
        "hull left",
        "Plain 2",
    ]
    maps["Plain_2/color"] = maps["Hull_left/color"]
    assert error_of(maps.encode("glb")) > 0.3
    with pytest.raises(KeyError, match="Hull_left/color"):
        maps["color"]


@pytest.mark.parametrize(("count", "options"), [(13, {"engine": "gltf"}), (2, {"map": ["color"]})])
def test_dozens_of_materials_or_a_single_map_are_unwrapped_into_one(count, options):
    mesh = tiles([f"M{k}" for k in range(count)]).load()
    with pytest.warns(pyrt.RenderWarning, match="new ones"):
        maps = pyrt.bake(place, model=mesh, **options, **QUICK)
    assert maps.materials == () and maps.has_new_uvs
    assert count < 13 or error_of(maps.encode("glb")) < 0.01


@pytest.mark.parametrize(
    ("words", "ending"),
    [("--for godot", "_height.png"), ("--map color,height -o paint.exr", "_height.exr")],
)
def test_the_command_names_each_sets_files_and_gives_heights_in_the_models_units(
    tmp_path, monkeypatch, words, ending
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ship.glb").write_bytes(tiles(["Hull", "Sail"]).glb())
    code = "import pyrt\ntexture = lambda p: pyrt.PBR(0.5, bump=0.1 * p.y)"
    (tmp_path / "paint.py").write_text(code)
    assert not main(f"bake paint.py --model ship.glb --size 128 --samples 1 {words}".split())
    assert {x.name for x in tmp_path.glob(f"*{ending}")} == {
        f"paint_{x}{ending}" for x in ("Hull", "Sail")
    }
    (listing,) = tmp_path.glob("*.json")
    sail = json.loads(listing.read_text())["materials"]["Sail"]
    # The ship is 5 long, so a unit of the texture's is 2.5 of its own. A square is 2 wide.
    assert sail["width"] == pytest.approx(2)
    assert sail["height_scale"] == pytest.approx(2.5 if "exr" in ending else 0.2, rel=0.01)


@pytest.mark.parametrize(
    ("words", "status", "said"),
    [
        ("", 0, "pyrt has made new ones"),
        ("--no-unwrap", 0, "kept, as asked"),
        ("--unwrap --no-unwrap", 1, "not both"),
    ],
)
def test_the_command_says_what_it_does_about_overlaps(
    tmp_path, monkeypatch, capsys, words, status, said
):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.glb").write_bytes(tiles([], plain=2).glb())
    assert (
        main(f"bake granite --model a.glb --size 16 --samples 1 -o b.glb {words}".split()) == status
    )
    assert said in capsys.readouterr().err


def test_blenders_script_gives_each_slot_its_own_set_and_a_later_texture_finds_them(tmp_path):
    """Run on a stand-in for the little of Blender that chooses slots."""
    document = tiles(["Material", "Material.001", "x"])
    del document.tree["materials"][2]["name"]
    slots = [Mock(material=None) for _ in range(3)]
    for slot, name in zip(slots, ("Material.001", "Material.004", "Material_2"), strict=True):
        slot.name = name
    bpy = MagicMock()
    bpy.app.version, bpy.context.space_data = (5, 0), None
    bpy.context.selected_objects = [Mock(material_slots=[slot]) for slot in slots]
    for each in bpy.context.selected_objects:
        each.name = "Renamed"

    def new_material(name):
        material, properties = MagicMock(label=name), {}
        material.__setitem__.side_effect, material.get = properties.__setitem__, properties.get
        material.node_tree.nodes.__iter__.return_value = [MagicMock(type="BSDF_PRINCIPLED")]
        return material

    bpy.data.materials.new = new_material
    maps = pyrt.bake(place, model=document.load(), engine="blender", **QUICK)
    for maps.name in ("a", "b"):
        maps.save(tmp_path)
        with patch.dict(sys.modules, bpy=bpy):
            runpy.run_path(str(tmp_path / f"{maps.name}.blender.py"))
        sets = "Material_001", "Material", "material_2"
        assert [slot.material.label for slot in slots] == [f"{maps.name}_{x}" for x in sets]


def test_materialx_has_a_material_with_its_own_maps_for_each_set():
    model = tiles(["a-b", "a_b", "c"]).load()
    files = dict(pyrt.bake(place, model=model, engine="materialx", **QUICK).files())
    MaterialX.readFromXmlString(
        document := MaterialX.createDocument(), files["place.mtlx"].decode()
    )
    surfaces = [x.getConnectedNode("surfaceshader") for x in document.getMaterialNodes()]
    colors = [x.getConnectedNode("base_color").getInputValue("file") for x in surfaces]
    assert colors == [f"place_{name}_color.png" for name in ("a-b", "a_b", "c")]
    assert set(colors) < files.keys()
    said = [x.getDocString().partition(" of ")[0] for x in document.getMaterialNodes()]
    assert said == ["For 'a-b'", "For 'a_b'", "For 'c'"]


def test_a_set_for_another_model_is_left_in_its_folder(tmp_path):
    for name in ("car", "van"):
        mesh = pyrt.Mesh.load(tiles([f"{name}1", f"{name}2"]).glb(), name=f"{name}.glb")
        pyrt.bake(place, model=mesh, engine="godot", **QUICK).save(tmp_path)
    assert len(list(tmp_path.glob("*.tres"))) == 4


def test_maps_that_lose_the_model_with_their_uvs_are_named(tmp_path):
    def bake(kind, count):
        mesh = tiles([], plain=count).load()
        pyrt.bake(place, [kind], model=mesh, unwrap=True, **QUICK).save(tmp_path)

    bake("color", 2)
    bake("normal", 2)
    with pytest.warns(pyrt.RenderWarning, match="no longer suit older maps such as place_color"):
        bake("normal", 3)
