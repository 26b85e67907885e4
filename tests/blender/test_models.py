"""The shader and the set on a model in Cycles, beside pyrt's own render of it."""

import numpy as np
import pytest
from scipy import ndimage

import pyrt
from pyrt.library.mesh_stages import FittedModel
from pyrt.shading.definition import Definition
from tests.gpu.test_export_models import FACES, POINTS, UV, globe, placed, shown, stretched
from tests.models.documents import Document, turn
from tests.models.mapped import ball_points, grid

SIZE, DISTANCE, FOV = 32, 4.5, 27
pytestmark = pytest.mark.filterwarnings("ignore:Use .*_model.glb", "ignore:The model's UVs")


def skinned():
    doc, upper = Document(), (POINTS[:, 1:2] + 1) / 2
    joints = np.uint8([(0, 1, 0, 0)] * len(POINTS))
    weights = np.float32(np.c_[1 - upper, upper, 0 * upper, 0 * upper])
    mesh = globe(doc, 40 * POINTS, more={"JOINTS_0": joints, "WEIGHTS_0": weights})
    doc.add("nodes", children=[1], scale=[0.5] * 3)
    doc.add("nodes", rotation=turn((0, 1, 0), 20))
    doc.add("nodes", mesh=mesh, skin=doc.add("skins", joints=[0, 1]))
    doc.add("scenes", nodes=[0, 2])
    return doc.glb()


def as_obj():
    lines = [f"v {x} {y} {z}" for x, y, z in 70 * POINTS + 200] + [f"vt {u} {v}" for u, v in UV]
    lines += [f"vn {x} {y} {z}" for x, y, z in POINTS]
    faces = ("f " + " ".join(f"{k}/{k}/{k}" for k in face) for face in FACES + 1)
    return "\n".join([*lines, *faces]).encode()


def wear_shader(blender, folder, texture, model):
    written = pyrt.export(texture, "osl", model=model, size=128).save(folder / "shader.osl")
    blender.load(next((path for path in written if path.suffix == ".glb"), model))
    blender.run_script(folder / "shader.osl.py")


def wear_set(blender, folder, texture, model):
    written = pyrt.bake(texture, engine="blender", model=model, size=256, samples=1).save(folder)
    if not any(path.suffix == ".glb" for path in written):
        blender.load(model)
    blender.run_script(next(path for path in written if path.suffix == ".py"))


def assert_as_baked(blender, texture, model, within=2e-3):
    blender.show("Base Color")
    baked = pyrt.bake(texture, model=model, size=SIZE, samples=1, backend="numpy").values
    errors = abs(np.array(blender.bake(SIZE)) - 1 - baked)[3:-3].max(axis=-1)
    assert baked.std() > 0.1 and np.quantile(errors, 0.99) < within


@pytest.mark.parametrize(("name", "make"), [("ball.glb", stretched), ("ball.obj", as_obj)])
def test_the_pattern_has_the_scale_and_place_of_the_preview(blender, tmp_path, name, make):
    (model := tmp_path / name).write_bytes(make())
    wear_shader(blender, tmp_path, placed, model)
    assert_as_baked(blender, placed, model)


def test_the_pattern_stays_on_a_skinned_model_in_two_poses(blender, tmp_path):
    (model := tmp_path / "ball.glb").write_bytes(skinned())
    wear_shader(blender, tmp_path, placed, model)
    assert_as_baked(blender, placed, model)
    assert blender.bend(1.0) > 10
    assert_as_baked(blender, placed, model)


def test_the_script_asks_for_the_copy_of_the_model(blender, tmp_path):
    pyrt.export(placed, "osl", model=pyrt.Mesh.load(skinned())).save(tmp_path / "shader.osl")
    blender.plate(1)
    with pytest.raises(RuntimeError, match=r"Import shader_model\.glb"):
        blender.run_script(tmp_path / "shader.osl.py")


def _stripes(p):
    return 0.5 + 0.5 * np.sin(7 * p.y + 3 * p.x)


def _ripples(p):
    return 0.02 * np.sin(p.dot((9, 3, 2))) + 0.02 * np.sin(8 * p.y)


MATERIALS = {
    "matte": lambda p: placed(p),
    "bumpy": lambda p: pyrt.PBR(placed(p), 0.3 + 0.3 * _stripes(p), bump=_ripples(p)),
    "metal": lambda p: pyrt.PBR((0.9, 0.6, 0.3), 0.35, metallic=_stripes(p), bump=_ripples(p)),
    "tilted": lambda p: pyrt.PBR(0.7, 0.3, metallic=1, normal=pyrt.Vec3(0.3 * p.y, 0.3 * p.x, 1.0)),
    "glowing": lambda p: pyrt.PBR(0.2, emission=pyrt.Vec3(3, 1, 0.2) * _stripes(p)),
    "cut out": lambda p: pyrt.PBR((0.8, 0.3, 0.2, _stripes(p))),
    "tinted": lambda p: pyrt.PBR(
        0.02, 0.3, specular=_stripes(p), specular_color=(1, 0.5, 0.2), ior=2
    ),
    "dense": lambda p: pyrt.PBR(0.02, 0.3, ior=1.2 + _stripes(p)),
    "coated": lambda p: pyrt.PBR(
        (0.3, 0, 0), 0.6, clearcoat=_stripes(p), clearcoat_roughness=0.2, bump=_ripples(p)
    ),
    "brushed": lambda p: pyrt.PBR(0.8, 0.3, metallic=1, anisotropy=0.7, anisotropy_rotation=0.6),
    "swirled": lambda p: pyrt.PBR(
        0.8, 0.3, metallic=1, anisotropy=0.7, anisotropy_rotation=2 * p.y
    ),
    "glass": lambda p: pyrt.PBR((0.6, 0.9, 0.8), 0.15, transmission=1),
    "velvet": lambda p: pyrt.PBR((0.2, 0, 0.05), 1, sheen=(0.9, 0.5, 0.5), sheen_roughness=0.5),
}
# Cycles has other models of these lobes.
DIFFERENCES = {"tinted": 0.06, "coated": 0.045, "brushed": 0.07, "swirled": 0.13, "velvet": 0.3}


@pytest.fixture(scope="module")
def stage(tmp_path_factory):
    """A smooth ball, and a sky that has one soft lamp."""
    folder, doc, (uv, faces) = tmp_path_factory.mktemp("stage"), Document(), grid(96, 48)
    points = np.float32(ball_points(uv)[0])
    rows = {"TEXCOORD_0": np.float32(uv * (1, -1) + (0, 1)), "NORMAL": points}
    mesh = doc.add("meshes", primitives=[doc.primitive(points, faces, rows)])
    (folder / "ball.glb").write_bytes(shown(doc, {"mesh": mesh}))
    v, u = np.mgrid[0:1:128j, 0:1:256j]
    lamp = 0.3 + 12 * np.exp(-((u - 0.88) ** 2 * 4 + (v - 0.3) ** 2) * 100)
    pyrt.Image(np.float32(np.dstack([lamp] * 3))).save(folder / "sky.exr")
    return folder / "ball.glb", folder / "sky.exr"


def in_pyrt(texture, model, sky):
    mesh = pyrt.Mesh.load(model)
    worn = FittedModel.of(mesh, None, None).wearing(Definition.of(texture, [mesh.model]))
    scene = pyrt.Scene(
        [worn], pyrt.Camera((0, 0, DISTANCE), (0, 0, 0), FOV), sky=pyrt.Environment(sky)
    )
    return pyrt.render(scene, SIZE, SIZE, 128).linear[..., :3]


@pytest.mark.parametrize("name", MATERIALS)
def test_lit_by_cycles_the_shader_and_the_set_look_as_in_pyrt(blender, stage, tmp_path, name):
    model, sky = stage
    pictures = [in_pyrt(MATERIALS[name], model, sky)]
    for wear in wear_shader, wear_set:
        blender.start()
        wear(blender, tmp_path, MATERIALS[name], model)
        blender.look_from(DISTANCE, FOV)
        blender.panorama(sky)
        pictures.append(np.array(blender.render(SIZE, 64)))
    inside = np.hypot(*np.mgrid[-1 : 1 : SIZE * 1j, -1 : 1 : SIZE * 1j]) < 0.85
    ours, shader, maps = (ndimage.gaussian_filter(x, (1, 1, 0))[inside] for x in pictures)
    assert abs(shader - maps).mean() < 0.01 * ours.mean()
    for theirs in shader, maps:
        assert abs(theirs - ours).mean() < DIFFERENCES.get(name, 0.025) * ours.mean()


def test_what_a_texture_reads_of_the_model_comes_as_maps_on_new_uvs(blender, stage, tmp_path):
    def worn(p):
        return pyrt.Diffuse(0.0, emission=pyrt.Vec3(p.occlusion, abs(0.2 * p.curvature), 0.5))

    doc, (uv, faces) = Document(), grid(64, 48)
    points = ball_points(uv)[0]
    waist = 0.75 + 0.25 * np.cos(8 * points[:, 1:2])
    doc.mesh(np.float32(points * (waist * (1, 0, 1) + (0, 1, 0))), faces)
    (model := tmp_path / "vase.glb").write_bytes(shown(doc, {"mesh": 0}))
    wear_shader(blender, tmp_path, worn, model)
    assert "Map UV" in blender.sockets()["inputs"]
    blender.look_from(DISTANCE, FOV)
    blender.panorama(stage[1])
    ours, theirs = in_pyrt(worn, model, stage[1]), np.array(blender.render(SIZE, 16))
    on_it = ndimage.binary_erosion(abs(ours[..., 2] - 0.5) < 0.01)
    assert ours[on_it, :2].std(axis=0).min() > 0.05 and abs(theirs - ours)[on_it].mean() < 0.02


def test_a_set_on_new_uvs_brings_its_own_copy_of_the_model(blender, tmp_path):
    (model := tmp_path / "ball.glb").write_bytes(stretched())
    pyrt.bake(placed, engine="blender", model=model, unwrap=True, size=256).save(tmp_path)
    blender.run_script(tmp_path / "placed.blender.py")
    blender.select_meshes()
    blender.show("Base Color")
    baked = pyrt.bake(placed, model=tmp_path / "placed_model.glb", size=SIZE, samples=1).values
    found = np.array(blender.bake(SIZE)) - 1
    on_it = found.min(axis=-1) > -0.5
    assert on_it.mean() > 0.3 and np.median(abs(found - baked)[on_it]) < 0.01


def test_a_set_finds_a_mesh_with_vertex_colours_and_no_name_or_material(blender, tmp_path):
    doc = Document()
    mesh = globe(doc, more={"COLOR_0": np.ones_like(POINTS)})
    (model := tmp_path / "ball.glb").write_bytes(shown(doc, {"mesh": mesh}))
    wear_set(blender, tmp_path, placed, model)
    assert_as_baked(blender, placed, model, within=0.01)


def test_a_flat_set_lies_on_a_plate_as_it_was_baked(blender, tmp_path):
    maps = pyrt.bake("rust", engine="blender", size=SIZE)
    maps.save(tmp_path)
    blender.plate(2)
    blender.run_script(tmp_path / "rust.blender.py")
    for kind, socket in ("color", "Base Color"), ("roughness", "Roughness"), ("normal", "Normal"):
        blender.show(socket)
        found, baked = np.array(blender.render(SIZE)) - 1, np.atleast_3d(maps[kind].values)
        assert abs(found - (2 * baked - 1 if kind == "normal" else baked)).max() < 0.015
