"""What OBJ and MTL say beyond plain faces: groups, smoothing, colours and maps."""

import io

import numpy as np
import PIL.Image
import pytest

import pyrt
from pyrt import Mesh
from pyrt.scene.models import mtl, obj
from pyrt.scene.models.references import References
from tests.in_pyodide import run_in_pyodide

TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"
# Two faces meet at a right angle along x. One faces +z, and the other +y.
FOLD = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nvt 0 0\nvt 1 1\n"
IMAGES = {name: name.encode() for name in ("a.png", "b.png", "wall_normal.png", "Map #3.png")}


def pieces(text):
    return obj.read(text.encode(), "a", References("a.obj", None, {}))


def material(statements, head=""):
    files = {"a.mtl": f"{head}newmtl m\n{statements}\n".encode(), **IMAGES}
    return mtl.read("a.mtl", References("a.obj", None, files))["m"]


def pbr(statements):
    return material(statements)["pbrMetallicRoughness"]


def test_a_face_in_two_groups_is_chosen_by_either_or_by_the_whole_name():
    faces = "".join(f"g {g}\nf 1 2 3\n" for g in ("car wheel", "car door # left", "Box #1"))
    mesh = Mesh.load((TRIANGLE + faces).encode(), name="a.obj")
    assert mesh.parts == ("car wheel", "car door", "Box #1")
    assert mesh.chosen("car") == [True, True, False]
    assert mesh.chosen("wheel") == mesh.chosen("car wheel") == [True, False, False]


def test_a_pieces_path_is_its_object_and_its_group():
    said = "", "g lid", "o Old Chest", "g", "usemtl oak"
    found = pieces(TRIANGLE + "".join(f"{line}\nf 1 2 3\n" for line in said))
    paths = (), ("lid",), ("Old Chest", "lid"), ("Old Chest",), ("Old Chest",)
    assert tuple(piece.path for piece in found) == paths


@pytest.mark.parametrize(
    ("rows", "uv"),
    [
        (("0.25", "0.5 ", "0.75"), [(0.25, 0), (0.5, 0), (0.75, 0)]),
        (("0.25 1", "0.5", "0.75 0.5 1"), [(0.25, 1), (0.5, 0), (0.75, 0.5)]),
    ],
)
def test_a_vt_has_one_two_or_three_numbers(rows, uv):
    (piece,) = pieces(TRIANGLE + "".join(f"vt {row}\n" for row in rows) + "f 1/1 2/2 3/3")
    np.testing.assert_array_equal(piece.uv[piece.faces[0]], uv)


@pytest.mark.parametrize(
    ("first", "second", "smooth"),
    [
        ("s 1", "", True),
        ("s 1", "g other\nusemtl other", True),
        ("s 4 # four", "s 2\ns 4", True),
        ("s on", "", True),
        ("s 1", "s 2", False),
        ("s 1", "s off", False),
        ("s 0", "", False),
        ("", "", False),
    ],
)
def test_faces_of_one_smoothing_group_share_normals_even_across_a_uv_seam(first, second, smooth):
    text = f"{FOLD}{first}\nf 1/1 2/1 3/1\n{second}\nf 1/2 4/2 2/2\n"
    normals = Mesh.load(text.encode(), name="a.obj").model.corner_normals
    z, y, between = (0, 0, 1), (0, 1, 0), (0, 0.5**0.5, 0.5**0.5)
    wanted = [[between, between, z], [between, y, between]] if smooth else [[z] * 3, [y] * 3]
    np.testing.assert_allclose(normals, wanted, atol=1e-6)


@pytest.mark.parametrize(("said", "flat"), [("s off", True), ("", False)])
def test_with_smoothing_off_even_a_slight_bend_is_hard(said, flat):
    text = f"{TRIANGLE}v 0 -1 0.1\n{said}\nf 1 2 3\nf 1 4 2"
    normals = Mesh.load(text.encode(), name="a.obj").model.corner_normals
    assert np.allclose(normals[0], (0, 0, 1)) == flat


def test_a_vn_outranks_its_smoothing_group():
    text = f"{FOLD}vn 0.6 0 0.8\ns 1\nf 1//1 2//1 3//1\ns off\nf 1 4 2"
    normals = Mesh.load(text.encode(), name="a.obj").model.corner_normals
    np.testing.assert_allclose(normals, [[(0.6, 0, 0.8)] * 3, [(0, 1, 0)] * 3], atol=1e-6)


@pytest.mark.parametrize("most", [1, 255])
def test_vertex_colours_are_made_linear_where_an_object_has_them(most):
    painted = "".join(f"{line} {most} {most / 2} 0\n" for line in TRIANGLE.splitlines())
    text = f"o bare\n{TRIANGLE}v 1 1 0 1\nf 1 2 4\no painted\n{painted}f 5 6 7"
    bare, colored = pieces(text)
    assert bare.colors is None and colored.colors.dtype == np.float32
    np.testing.assert_allclose(colored.colors, [(1, 0.21404, 0)] * 3, atol=1e-5)


@pytest.mark.parametrize(
    ("statements", "factor"),
    [
        ("Kd 1 0 0 # red", [1, 0, 0, 1]),
        ("Kd 1 0 0#red 2\nd 0.5 #half", [1, 0, 0, 0.5]),
        ("Kd 0.5", [0.5, 0.5, 0.5, 1]),
        ("Kd 2 5E-1 -1\nTr 0.25", [1, 0.5, 0, 0.75]),
        ("d 0.5\nTr 0.25", [0.8, 0.8, 0.8, 0.5]),
        ("Tr 1.000000", [0.8, 0.8, 0.8, 1]),
    ],
)
def test_colour_and_opacity(statements, factor):
    assert pbr(statements)["baseColorFactor"] == factor
    assert material(statements)["alphaMode"] == ("OPAQUE" if factor[3] == 1 else "BLEND")


@pytest.mark.parametrize(
    ("said", "file"),
    [
        ("-blendu off -mm 0 1 -s 2 -o -0.5 1e-1 a.png", "a.png"),
        ("a.png -s 2 2 # tiled", "a.png"),
        ("a.png #wood", "a.png"),
        ('"Map #3.png"', "Map #3.png"),
    ],
)
def test_a_maps_file_is_found_among_options_and_comments(said, file):
    assert pbr(f"map_Kd {said}")["baseColorTexture"]["image"] == IMAGES[file]


@pytest.mark.parametrize(
    ("options", "column", "row"),
    [
        ("", 1, 0),
        ("-s 8 8 1", 2, 3),  # (2.64, 0.7) in the image
        ("-s 2", 2, 0),
        ("-o 0.25 0.6", 2, 3),
        ("-o 0.5 0.1 -s 0.25 3", 2, 1),
        ("-clamp on -s 8 -8", 3, 0),
    ],
)
def test_a_map_is_drawn_at_scale_times_uv_plus_offset(options, column, row):
    """Of an image of 4×5 cells, with rows counted upward, only the cell named is white."""
    cells = np.zeros((5, 4), np.uint8)
    cells[4 - row, column] = 255
    PIL.Image.fromarray(cells.repeat(16, 0).repeat(16, 1)).save(image := io.BytesIO(), "png")
    files = {"a.mtl": f"newmtl m\nmap_Kd {options} a.png".encode(), "a.png": image.getvalue()}
    text = f"mtllib a.mtl\n{TRIANGLE}vt 0.33 0.0875\nusemtl m\nf 1/1 2/1 3/1"
    mesh = Mesh.load(text.encode(), name="a.obj", files=files)
    scene = pyrt.Scene([mesh], pyrt.Camera((0.3, 0.3, 2), (0.3, 0.3, 0), 5), sky=1)
    assert pyrt.render(scene, 4, 4, 16, backend="numpy").linear.mean() > 0.9


def test_emission_keeps_its_map_and_its_strength():
    said = material("Ke 0 0 0\nmap_Ke -clamp on a.png")
    clamped = {"wrapS": 33071, "wrapT": 33071}
    assert said["emissiveFactor"] == [1, 1, 1]
    assert said["emissiveTexture"] == {"image": b"a.png", "sampler": clamped}
    said = material("Ke 8 4 0")
    assert said["emissiveFactor"] == [1, 0.5, 0]
    assert said["extensions"] == {"KHR_materials_emissive_strength": {"emissiveStrength": 8}}


@pytest.mark.parametrize(
    ("head", "statement"),
    [
        ("", "norm -bm 0.5 a.png"),
        ("", "bump wall_normal.png -bm 0.5"),
        ("# Blender 4.2.0 MTL File: 'None'\n", "map_Bump -bm 0.500000 a.png"),
    ],
)
def test_a_normal_map_is_kept_with_its_strength(head, statement):
    assert material(statement, head)["normalTexture"]["scale"] == 0.5


def test_the_colours_own_image_cuts_out():
    assert material("map_Kd a.png\nmap_d a.png")["alphaMode"] == "BLEND"
    assert material("map_Kd a.png")["alphaMode"] == "OPAQUE"


@pytest.mark.parametrize(("metal", "metallic"), [("", 0), ("map_Pm a.png", 1)])
def test_a_roughness_map_is_kept_alone_or_as_one_image_with_metalness(metal, metallic):
    said = pbr(f"Pr 0.5\nmap_Pr a.png\n{metal}")
    assert said["metallicRoughnessTexture"]["image"] == b"a.png"
    assert (said["roughnessFactor"], said["metallicFactor"]) == (1, metallic)


@pytest.mark.parametrize(
    ("statements", "named"),
    [
        ("map_d b.png", "map_d"),
        ("map_Pm b.png", "map_Pm"),
        ("map_Pr a.png\nmap_Pm b.png", "map_Pm"),
        ("Pm 1\nmap_Pr b.png", "map_Pr"),
        ("map_Pr -imfchan r b.png", "map_Pr"),
        ("bump b.png", "bump map"),
    ],
)
def test_a_map_that_gltf_would_read_wrongly_is_left_out_with_a_note(statements, named):
    with pytest.warns(pyrt.RenderWarning, match=named):
        assert "b.png" not in str(material(f"map_Kd a.png\n{statements}"))


def test_a_tab_whose_numpy_counts_in_32_bits_reads_the_same(tmp_path):
    text = f"{FOLD}v 1 1 0 1 0.5 0\ns 1\nf 1/1 2/1 5/1 3/1\nf 1/2 4/2 2/2\ns off\nf 1 3 4"
    program = f"""import numpy as np
from pyrt.scene.models import obj
(piece,) = obj.read({text.encode()}, "a", None)
rows = np.hstack([piece.vertices, piece.uv, piece.normals, piece.colors])[piece.faces]
"""
    run_in_pyodide(f"{program}np.save('/folder/rows', rows)", tmp_path)
    exec(program, desktop := {})
    np.testing.assert_allclose(np.load(tmp_path / "rows.npy"), desktop["rows"], atol=1e-6)
