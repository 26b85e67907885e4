"""A baked .glb is the file that went in, but for the baked parts' materials."""

import itertools

import comparing
import compressed
import numpy as np
import pytest
from comparing import Contents
from documents import FACING, SQUARE, SQUARE_UV, Document, at_random, turn
from mapped import bilinear

import pyrt
from tests.gltf import Glb, complaints, examined

pytestmark = pytest.mark.filterwarnings("ignore:.*(UVs|variants):pyrt.RenderWarning")
MAPPED = {"NORMAL": FACING, "TEXCOORD_0": SQUARE_UV}
QUICK = {"samples": 1, "backend": "numpy"}
RAMP = np.array([0.3, 0.4, -0.2])


def paint(p):
    return pyrt.PBR(0.5 + 0.4 * p, bump=p.dot(tuple(RAMP)))


def baked(document, texture=paint, size=16, **options):
    options = {"engine": "gltf", **QUICK, **options}
    return pyrt.bake(texture, size=size, model=document.load(), **options).encode("glb")


def compared(document, data):
    (_, before), (issues, after) = examined(document.glb(), data)
    assert issues == []
    return comparing.check(Contents(document.glb(), before), Contents(data, after))


def test_whatever_is_not_baked_in_a_random_document_is_unchanged():
    choices = None, "Thing 1", ["Body", "Thing 3"], "group"
    cases = list(zip(map(at_random, range(12)), itertools.cycle(choices)))
    files = [file for doc, parts in cases for file in (doc.glb(), baked(doc, parts=parts))]
    reports, fresh = examined(*files), []
    nodes = {None: {1, 2, 3, 7}, "Thing 1": {1}, "['Body', 'Thing 3']": {3, 7}, "group": {1, 2}}
    for k, (_, parts) in enumerate(cases):
        old, new = (Contents(files[j], reports[j][1]) for j in (2 * k, 2 * k + 1))
        assert reports[2 * k][0] == reports[2 * k + 1][0] == []
        found = comparing.check(old, new)
        # Node 4 is in another scene, where its mesh may be one that is repainted.
        assert {node for node, _, _ in found} - {4} == nodes[parts and str(parts)]
        fresh += [each for _, _, each in found]

        was, now = (file.tree["extensions"]["ACME_things"] for file in (old, new))
        assert new.accessor(now["curve"]) == old.accessor(was["curve"])
        assert new.view(now["sound"]) == old.view(was["sound"])
        badges = (file.view(file.tree["images"][now["badge"]]["bufferView"]) for file in (old, new))
        assert len(set(badges)) == 1
        used = {texture["source"] for texture in new.tree["textures"]} | {now["badge"]}
        assert used == set(range(len(new.tree["images"])))
    assert any(fresh)


def test_a_bake_on_the_files_own_uvs_adds_no_vertex_and_drops_the_old_images():
    document = Document(nodes=[{"mesh": 0}], extensionsUsed=["KHR_materials_unlit"])
    old = {"baseColorTexture": {"index": document.texture([[(1, 2, 3)]])}}
    unlit = {"KHR_materials_unlit": {}}
    document.add("materials", name="Fur", pbrMetallicRoughness=old, extensions=unlit)
    data = baked(document.mesh(more=MAPPED, material=0))
    assert compared(document, data) == [(0, 0, False)]
    before, after = Glb(document.glb()), Glb(data)
    assert before.view(0) not in data and "extensionsUsed" not in after.tree
    assert [material["name"] for material in after.tree["materials"]] == ["Fur"]
    assert len(after.tree["images"]) == 3 and len(after.rows(after.primitives[0], "POSITION")) == 4


def test_instances_share_one_mesh_unless_only_some_are_chosen():
    nodes = [
        {"name": name, "mesh": 0, "translation": [3 * k, 0, 0]} for k, name in enumerate("abc")
    ]
    document = Document(nodes=nodes).mesh(more=MAPPED)
    assert [node["mesh"] for node in Glb(baked(document)).tree["nodes"]] == [0, 0, 0]
    data = baked(document, parts="a,c")
    assert [node["mesh"] for node in Glb(data).tree["nodes"]] == [1, 0, 1]
    assert compared(document, data) == [(0, 0, False), (2, 0, False)]


def test_vertex_colours_are_kept_but_tint_only_the_parts_that_are_not_baked():
    colors = {**MAPPED, "COLOR_0": np.float32([(1, 0, 0)] * 4)}
    nodes = [{"name": "Label", "mesh": 0}, {"mesh": 1, "translation": [3, 0, 0]}]
    document = Document(nodes=nodes).mesh(more=colors).mesh(more=colors)
    data = baked(document, parts="label")
    assert compared(document, data) == [(0, 0, False)]
    again = pyrt.bake(paint, size=8, model=pyrt.Mesh.load(data), parts="label", engine="gltf")
    for glb in (Glb(data), Glb(again.encode("glb"))):
        sets = [sorted(n for n in each["attributes"] if "COLOR" in n) for each in glb.primitives]
        assert sets == [["COLOR_0", "COLOR_1"], ["COLOR_0"]]


def test_a_material_that_an_animation_changes_is_kept_beside_the_baked_one():
    document = Document(nodes=[{"mesh": 0}], extensionsUsed=["KHR_animation_pointer"])
    document.add("materials", name="Lamp", emissiveFactor=[1, 0, 0])
    pointer = {"KHR_animation_pointer": {"pointer": "/materials/0/emissiveFactor"}}
    times, glows = (document.accessor(np.float32(x)) for x in ([0, 1], np.eye(3)[:2]))
    channel = {"sampler": 0, "target": {"path": "pointer", "extensions": pointer}}
    document.add("animations", samplers=[{"input": times, "output": glows}], channels=[channel])
    glb = Glb(baked(document.mesh(more=MAPPED, material=0)))
    assert glb.tree["materials"][0] == document.tree["materials"][0]
    assert glb.primitives[0]["material"] == 1


def test_new_uvs_give_a_variants_normal_map_no_tangents_that_belong_to_them():
    name, tangents = "KHR_materials_variants", np.float32([(1, 0, 0, 1)] * 4)
    document = Document(nodes=[{"mesh": 0}], extensionsUsed=[name])
    document.tree["extensions"] = {name: {"variants": [{"name": "Dented"}]}}
    document.add("materials", normalTexture={"index": document.texture([[(128, 128, 255)]])})
    mappings = {name: {"mappings": [{"material": 0, "variants": [0]}]}}
    data = baked(
        document.mesh(more=MAPPED | {"TANGENT": tangents}, extensions=mappings), unwrap=True
    )
    assert {issue["code"] for issue in complaints(data)} == {
        "MESH_PRIMITIVE_GENERATED_TANGENT_SPACE"
    }
    glb = Glb(data)
    assert glb.tree["materials"][0]["normalTexture"]["texCoord"] == 1


@pytest.mark.parametrize("name", ["draco", "draco_quantized", "meshopt"])
@pytest.mark.parametrize("unwrap", [False, True])
def test_a_compressed_model_comes_back_valid_and_whole(name, unwrap):
    given = compressed.files()[f"{name}.glb"]
    mesh = pyrt.Mesh.load(given)
    data = pyrt.bake(paint, size=8, model=mesh, engine="gltf", unwrap=unwrap, **QUICK).encode("glb")
    (old_issues, before), (issues, after) = examined(given, data)
    assert {issue["code"] for issue in issues} <= {issue["code"] for issue in old_issues}
    assert not [issue for issue in issues if "WEIGHTS" in issue["code"]]
    old, new = (
        Contents(*pair).meshes()[0]["primitives"][0] for pair in ((given, before), (data, after))
    )
    weights = [
        np.array(each["attributes"].pop("WEIGHTS_0")[1])[comparing.corners(each)]
        for each in (old, new)
    ]
    assert abs(weights[1] - weights[0]).max() <= 0.01 * weights[0].max()
    assert comparing.check_primitive(old, new) == unwrap


@pytest.mark.parametrize(
    ("extension", "kept"),
    [({"ACME_x": {"version": 3, "ids": [1, 2]}}, False), ({"KHR_texture_x": {"texture": 0}}, True)],
)
def test_an_unknown_extension_keeps_an_old_image_only_if_it_may_mean_that(extension, kept):
    document = Document(nodes=[{"mesh": 0}], extensions=extension, extensionsUsed=[*extension])
    document.add("materials", emissiveTexture={"index": document.texture([[(1, 2, 3)]])})
    glb, old = Glb(baked(document.mesh(more=MAPPED, material=0))), Glb(document.glb()).view(0)
    assert (glb.file({"index": 0}) == old) == kept and len(glb.tree["images"]) == 3 + kept


def test_primitives_that_share_their_vertices_are_not_each_given_them_all():
    points = np.vstack([SQUARE + np.array([3 * k, 0, 0]) for k in range(20)])
    more = {"TEXCOORD_0": np.float32(points[:, :2] / 60 + 0.02), "COLOR_0": np.float32(0 * points)}
    document = Document(nodes=[{"mesh": 0}])
    first = document.primitive(points, None, more)
    quads = (document.accessor(np.uint16([0, 1, 2, 0, 2, 3]) + 4 * k) for k in range(20))
    document.add("meshes", primitives=[{**first, "indices": quad} for quad in quads])
    assert len(document.load().vertices) == 80
    glb = Glb(baked(document, pyrt.Diffuse(0.5)))
    assert len({each["attributes"]["COLOR_0"] for each in glb.primitives}) == 1


def test_a_texture_that_cannot_be_decoded_passes_through():
    name, stream = "KHR_texture_basisu", b"\xabKTX 20\xbb\r\n\x1a\n" + bytes(80)
    nodes = [{"mesh": 0}, {"name": "New", "mesh": 1, "translation": [3, 0, 0]}]
    document = Document(nodes=nodes, extensionsUsed=[name], extensionsRequired=[name])
    image = document.add("images", bufferView=document.view(stream), mimeType="image/ktx2")
    texture = document.add("textures", extensions={name: {"source": image}})
    document.add("materials", pbrMetallicRoughness={"baseColorTexture": {"index": texture}})
    document.mesh(more=MAPPED, material=0).mesh(more=MAPPED)
    glb = Glb(baked(document, parts="New"))
    assert glb.tree["extensionsRequired"] == [name]
    assert glb.tree["textures"][0] == document.tree["textures"][0]
    assert glb.view(glb.tree["images"][0]["bufferView"]) == stream
    assert "extensionsRequired" not in Glb(baked(document)).tree


@pytest.mark.parametrize("unwrap", [False, True])
@pytest.mark.parametrize("given", [{}, {"TANGENT": np.float32([(0.6, 0.8, 0, -1)] * 4)}])
@pytest.mark.parametrize("scale", [(1, 1, 1), (-2, 0.5, 3)])
def test_the_normal_map_decodes_under_any_node_and_with_the_files_tangents(scale, given, unwrap):
    """By glTF's formulas, against the closed form of a ramp."""
    node = {"mesh": 0, "scale": scale, "rotation": turn((0, 1, 0), 90)}
    document = Document(nodes=[node]).mesh(more=MAPPED | given)
    glb = Glb(baked(document, size=64, unwrap=unwrap))
    (primitive,) = glb.primitives
    matrix = np.array([(0, 0, 1), (0, 1, 0), (-1, 0, 0)]) * scale
    *tangent, sign = glb.rows(primitive, "TANGENT")[0]
    tangent, normal = matrix @ tangent / np.linalg.norm(matrix @ tangent), np.array([1, 0, 0])
    bitangent = np.cross(normal, tangent) * sign * np.sign(np.linalg.det(matrix))
    image = glb.image(glb.material(primitive)["normalTexture"])
    uv = glb.rows(primitive, "TEXCOORD_0").mean(axis=0, keepdims=True) * (1, -1) + (0, 1)
    found = (2 * bilinear(image, uv)[0] - 1) @ np.array([tangent, bitangent, normal])
    wanted = np.array([1, -RAMP[1], -RAMP[2]])
    np.testing.assert_allclose(found, wanted / np.linalg.norm(wanted), atol=0.008)


def test_a_model_that_is_stood_upright_gets_a_parent_and_keeps_its_own_transforms():
    document = at_random(1)
    mesh = pyrt.Mesh.load(document.glb(), up="z")
    data = pyrt.bake(paint, size=8, model=mesh, engine="gltf", samples=1).encode("glb")
    assert complaints(data) == []
    nodes = Glb(data).tree["nodes"]
    assert nodes[: len(document.tree["nodes"])] == document.tree["nodes"]
    np.testing.assert_allclose(pyrt.Mesh.load(data).bounds, mesh.bounds, atol=1e-6)


def test_an_obj_keeps_its_objects_and_its_shape_far_from_the_origin():
    corners = np.add(list(itertools.product((0, 2.01), repeat=3)), (500_000, 100, 5_400_000))
    text = "".join(f"v {x} {y} {z}\n" for x, y, z in corners)
    text += "o door\nusemtl oak\nf 1 2 4 3\nusemtl iron\nf 5 7 8 6\no sill\ng left\nf 1 5 6 2"
    files = {"a.mtl": b"newmtl oak\nKd 1 0 0\nnewmtl iron\nKd 0 0 1"}
    mesh = pyrt.Mesh.load(f"mtllib a.mtl\n{text}".encode(), name="a.obj", files=files)
    data = pyrt.bake(paint, size=16, model=mesh, parts="oak", engine="gltf").encode("glb")
    assert complaints(data) == []
    glb = Glb(data)
    door, sill, left = glb.tree["nodes"]
    assert [door["name"], sill["name"], left["name"]] == ["door", "sill", "left"]
    assert sill["children"] == [2] and len(glb.tree["meshes"][door["mesh"]]["primitives"]) == 2
    assert [glb.material(each).get("name") for each in glb.primitives[:2]] == ["oak", "iron"]
    points = np.vstack([glb.rows(each, "POSITION") for each in glb.primitives[:2]])
    found = np.unique(points.astype(float) + door["translation"], axis=0)
    np.testing.assert_allclose(found, corners, rtol=0, atol=1e-6)


def test_65536_vertices_get_32_bit_indices():
    points = np.vstack([SQUARE + 3 * np.array([*divmod(k, 128), 0]) for k in range(16_400)])
    faces = (np.array([(0, 1, 2), (0, 2, 3)]) + 4 * np.arange(16_400)[:, None, None]).reshape(-1, 3)
    mesh = pyrt.Mesh(points, faces, uv=points[:, :2] / 400)
    glb = Glb(
        pyrt.bake(pyrt.Diffuse(0.5), size=8, model=mesh, engine="gltf", **QUICK).encode("glb")
    )
    indices = glb.rows(glb.primitives[0], "indices")
    assert indices.dtype == np.uint32 and indices.max() > 65535
    assert (glb.rows(glb.primitives[0], "POSITION")[indices] == points[faces]).all()
