"""A shader that is exported for a model, on that model in Three.js, beside pyrt's own render."""

from base64 import b64encode

import numpy as np
import pytest
from scipy import ndimage

import pyrt
from pyrt.library.mesh_stages import FittedModel
from pyrt.shading.definition import Definition
from tests.models.documents import Document, turn
from tests.models.mapped import ball, ball_points, grid, torus

SIZE, EYE, FOV, SUN = 48, np.array([0.6, 1.2, 4.5]), 27, (0.6, 0.7, 1.0)
UV, FACES = grid(24, 12)
POINTS = np.float32(ball_points(UV)[0])
pytestmark = pytest.mark.filterwarnings("ignore:Use .*_model.glb", "ignore:The model's UVs")


def placed(p):
    return 0.5 + 0.25 * np.sin(3 * p + 1) + 0.2 * p.normal


def globe(doc, points=POINTS, normals=POINTS, more=(), **said):
    rows = {"TEXCOORD_0": np.float32(UV * (1, -1) + (0, 1)), **dict(more)}
    rows |= {} if normals is None else {"NORMAL": np.float32(normals)}
    return doc.add("meshes", primitives=[doc.primitive(points, FACES, rows, **said)])


def shown(doc, *nodes):
    doc.add("scenes", nodes=[doc.add("nodes", **node) for node in nodes])
    return doc.glb()


def in_three(bench, text, data, mesh, **view):
    """Through the preview's camera. It draws the .glb that the export wrote, or else `data`."""
    files = {name: b64encode(content).decode() for name, content in text.files.items()}
    written = [files.pop(name) for name in list(files) if name.endswith(".glb")]
    (low, high), model = mesh.bounds, b64encode(data).decode() if data else written[0]
    at, half = (low + high) / 2, (high - low).max() / 2
    view |= {"eye": [*(at + half * EYE)], "at": [*at], "fov": FOV, "sun": SUN, "size": 2 * SIZE}
    pixels = bench("worn", text, files, model, view)
    return np.reshape(pixels, (SIZE, 2, SIZE, 2, 4)).mean(axis=(1, 3))[::-1, :, :3]


def in_pyrt(texture, mesh, lit=False):
    def glowing(p):
        return pyrt.Diffuse(0.0, emission=texture(p))

    worn = FittedModel.of(mesh, None, None).wearing(
        Definition.of(texture if lit else glowing, [mesh.model])
    )
    sun = pyrt.Sun(SUN, shadows="off") if lit else None
    scene = pyrt.Scene([worn], pyrt.Camera(tuple(EYE), (0, 0, 0), FOV), sky=0, sun=sun)
    return pyrt.render(scene, SIZE, SIZE, 4, backend="numpy").linear


def daylit(mesh):
    """pyrt fades a bump's light toward the terminator, and Three.js does not."""
    return in_pyrt(lambda p: pyrt.Diffuse(1.0), mesh, lit=True)[..., 0] > 0.65


def assert_alike(three, ours, where=None, within=0.004):
    """Away from the outline. Where a pixel holds an edge, the two take other samples."""
    inside = ndimage.binary_erosion(ours.any(axis=-1) if where is None else where, iterations=2)
    errors = abs(three - ours)[inside].max(axis=-1)
    assert inside.mean() > 0.04 and ours[inside].std(axis=0).max() > 8 * within
    assert np.median(errors) < within and np.quantile(errors, 0.9) < 4 * within


def stretched():
    """Large, far off, turned, and scaled unequally."""
    doc = Document()
    node = {"translation": [300, -50, 20], "rotation": turn((1, 2, 3), 50), "scale": [30, -45, 40]}
    return shown(doc, {"mesh": globe(doc), **node})


def quantised():
    """With no normals, as Fox.glb has none."""
    doc = Document(extensionsRequired=["KHR_mesh_quantization"])
    doc.using("KHR_mesh_quantization")
    mesh = globe(doc, normals=None)
    whole = np.uint16(np.rint(8000 * (POINTS + 1)))
    ends = {"min": [0] * 3, "max": [16000] * 3}
    attributes = doc.tree["meshes"][mesh]["primitives"][0]["attributes"]
    attributes["POSITION"] = doc.accessor(whole, "strided", **ends)
    return shown(doc, {"mesh": mesh, "scale": [0.001] * 3})


@pytest.mark.parametrize("make", [stretched, quantised])
def test_on_its_own_file_the_pattern_has_the_scale_and_place_of_the_preview(bench, make):
    mesh = pyrt.Mesh.load(data := make())
    text = pyrt.export(placed, "threejs", model=mesh)
    assert not text.files
    assert_alike(in_three(bench, text, data, mesh), in_pyrt(placed, mesh))


def test_a_bump_is_as_steep_as_in_the_preview(bench):
    def rippled(p):
        return pyrt.Diffuse(0.4, bump=0.02 * np.sin(p.dot((9, 3, 2))) + 0.02 * np.sin(8 * p.y))

    mesh = pyrt.Mesh.load(data := stretched())
    three = in_three(bench, pyrt.export(rippled, "threejs-lit", model=mesh), data, mesh)
    assert_alike(three, in_pyrt(rippled, mesh, lit=True), daylit(mesh))


def test_an_obj_that_has_no_uvs_gets_those_of_the_preview(bench):
    def mapped(p):
        return pyrt.Vec3(p.uv.x, p.uv.y, 0.5 + 0.4 * p.x)

    lines = [f"v {x} {y} {z}" for x, y, z in 70 * POINTS + 200]
    data = "\n".join(lines + [f"f {a} {b} {c}" for a, b, c in FACES + 1]).encode()
    mesh = pyrt.Mesh.load(data, name="ball.obj")
    text = pyrt.export(mapped, "threejs", model=mesh)
    assert not text.files
    assert_alike(in_three(bench, text, data, mesh, obj=True), in_pyrt(mapped, mesh))


def test_meshes_under_different_nodes_get_a_copy_of_the_model(bench):
    doc = Document()
    body, wheel = globe(doc), globe(doc)
    data = shown(
        doc,
        {"mesh": body, "scale": [3, 3, 3]},
        {"mesh": wheel, "translation": [-3, -2, 2], "rotation": turn((0, 1, 0), 80)},
        {"mesh": wheel, "translation": [3, -2, 2], "scale": [-2, 2, 2]},
    )
    mesh = pyrt.Mesh.load(data)
    with pytest.warns(pyrt.RenderWarning, match="Use placed_model.glb .* parts are placed"):
        text = pyrt.export(placed, "threejs", model=mesh)
    ours = in_pyrt(placed, mesh)
    assert_alike(in_three(bench, text, None, mesh), ours)
    # On the model's own file, the largest mesh is still right.
    errors = abs(in_three(bench, text, data, mesh) - ours).max(axis=-1)
    assert errors[12:20, 20:28].max() < 0.02 and np.mean(errors > 0.1) > 0.05


@pytest.mark.parametrize("bent", [0, 50])
def test_the_pattern_stays_on_a_skinned_mesh_as_it_moves(bench, bent):
    """Its animation turns it as a whole. At rest its upper joint is `bent` from the bind pose."""
    doc, upper = Document(), (POINTS[:, 1:2] + 1) / 2
    joints = np.uint8([(0, 1, 0, 0)] * len(POINTS))
    weights = np.float32(np.c_[1 - upper, upper, 0 * upper, 0 * upper])
    mesh = globe(doc, 40 * POINTS, more={"JOINTS_0": joints, "WEIGHTS_0": weights})
    doc.add("nodes", children=[1], scale=[0.5] * 3)
    doc.add("nodes", rotation=turn((0, 1, 0), bent))
    doc.add("nodes", mesh=mesh, skin=doc.add("skins", joints=[0, 1]), scale=[7, 7, 7])
    doc.add("scenes", nodes=[0, 2])
    turns = np.float32([turn((0, 1, 0), 0), turn((0, 1, 0), 90), turn((0, 1, 0), 90)])
    sampler = {"input": doc.accessor(np.float32([0, 1, 2])), "output": doc.accessor(turns)}
    target = {"node": 0, "path": "rotation"}
    doc.add("animations", samplers=[sampler], channels=[{"sampler": 0, "target": target}])
    mesh = doc.load()
    text = pyrt.export(placed, "threejs", model=mesh)
    assert bool(text.files) == bool(bent)
    data = None if bent else doc.glb()
    assert_alike(in_three(bench, text, data, mesh, time=0), in_pyrt(placed, mesh))

    def turned_back(p):
        at, normal = (pyrt.Vec3(-v.z, v.y, v.x) for v in (p, p.normal))
        return 0.5 + 0.25 * np.sin(3 * at + 1) + 0.2 * normal

    later = in_three(bench, text, data, mesh, time=1.5)
    assert_alike(later, in_pyrt(turned_back, mesh.rotated((0, 1, 0), 90)))


def test_v_points_up_on_a_gltf_and_a_uniform_says_so_for_an_export_with_no_model(bench):
    def mapped(p):
        return pyrt.Vec3(0.5, p.uv.y, 0.5)

    mesh = pyrt.Mesh.load(data := stretched())
    ours = in_pyrt(mapped, mesh)
    assert_alike(in_three(bench, pyrt.export(mapped, "threejs", model=mesh), data, mesh), ours)
    bare = pyrt.export(mapped, "threejs")
    assert_alike(in_three(bench, bare, data, mesh, uniforms={"flipV": True}), ours)


def test_wear_comes_along_on_new_uvs_while_a_slider_stays_live(bench):
    def worn(p, wear=0.0):
        return pyrt.Vec3(p.occlusion, 0.4 * p.curvature, wear * p.curvature_at(0.1) + p.uv.y / 4)

    mesh = torus(mapped=False).scaled(20).translated((5, 60, 0))
    mesh = pyrt.Mesh(mesh.vertices, mesh.faces, uv=mesh.vertices[:, :2] / 40 % 1)
    with pytest.warns(pyrt.RenderWarning, match="the maps lie on new UVs"):
        text = pyrt.export(worn, "threejs", model=mesh, size=256)
    assert list(text.files) == ["worn_map1.png", "worn_model.glb"]
    three = in_three(bench, text, None, mesh, uniforms={"_wear": 0.3})
    assert_alike(three, in_pyrt(lambda p: worn(p, 0.3), mesh), within=0.008)


@pytest.mark.parametrize("unwrapped", [False, True])
def test_the_models_own_maps_light_alike_and_a_bump_follows_them(bench, unwrapped):
    """Its UVs are mirrored, and may overlap. Its tangents do not follow them."""
    source, doc = ball(), Document()
    u, v = np.mgrid[0:64, 0:64] * (2 * np.pi / 64)
    color = 255 * np.dstack([0.5 + 0.2 * np.sin(2 * u), 0.5 + 0.2 * np.cos(3 * v), 0 * u + 0.3])
    normal = 127.5 + 127.5 * np.dstack([0.3 * np.sin(3 * u), 0.3 * np.cos(2 * v), 0 * u + 0.9])
    paint = {"baseColorTexture": {"index": doc.texture(color)}, "metallicFactor": 0}
    doc.add("materials", pbrMetallicRoughness=paint, normalTexture={"index": doc.texture(normal)})
    across = np.cross((1, 2, 0.1), source.normals)
    across /= np.linalg.norm(across, axis=1, keepdims=True)
    s, t = source.uv.T
    rows = {
        "NORMAL": source.normals,
        "TANGENT": np.c_[across, np.ones(len(across))],
        "TEXCOORD_0": np.c_[0.5 - abs(s - 0.5) if unwrapped else s, t],
    }
    rows = {name: np.float32(each) for name, each in rows.items()}
    doc.add(
        "meshes", primitives=[doc.primitive(9 * source.vertices, source.faces, rows, material=0)]
    )
    mesh = pyrt.Mesh.load(data := shown(doc, {"mesh": 0}))

    def engraved(p):
        old = p.material
        # It is dark, since pyrt also follows light from one bump to the next.
        return pyrt.Diffuse(0.1 * old.color, bump=0.3 * old.color.y).replace(normal=old.normal)

    text = pyrt.export(engraved, "threejs-lit", model=mesh, size=256)
    assert ("engraved_model.glb" in text.files) == unwrapped
    three = in_three(bench, text, None if unwrapped else data, mesh)
    assert_alike(10 * three, 10 * in_pyrt(engraved, mesh, lit=True), daylit(mesh))
