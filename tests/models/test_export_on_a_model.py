"""What an export for a model computes and writes. tests/gpu/ runs such shaders in Three.js."""

import numpy as np
import pytest
import trimesh
from documents import SQUARE, SQUARE_UV, Document, at_random
from painted import add_instance, add_square, mapped_material, square

import pyrt
from pyrt.api.exporting import Target, model_maps, shader_text, standalone
from pyrt.api.exporting.entries import Exported
from pyrt.api.exporting.files import MODEL_COPY, STEM
from pyrt.api.exporting.importer import Importer
from pyrt.cli import main
from pyrt.ir.interpreter import evaluate
from pyrt.library.loading import load
from pyrt.library.view import fit_model
from pyrt.shading.interaction import Given, SurfaceInteraction
from pyrt.tracing.tracer import lift
from tests.gltf import Glb, examined

pytestmark = pytest.mark.filterwarnings(
    "ignore:Use .*_model.glb", "ignore:The model has", "ignore:The model's UVs"
)
X, Y = np.random.default_rng(0).uniform(-0.9, 0.9, (2, 200)).astype(np.float32)


def exported(texture, model, parts=None, up=None, **options):
    file = load(texture)
    return Exported(file, file.values(), fit_model(file, model, parts, up), **options)


def computed(export, kind, **given):
    """A map, as the shader has it. `given` has a row for each component of each parameter."""
    entry = export.entry(kind, lambda p: export.map(kind, p))
    values = {
        x: np.float32(k) for u in export.uniforms for x, k in zip(u.nodes, u.default, strict=True)
    }
    for name, parts in entry.params.items():
        values |= dict(zip(map(lift, parts), np.float32(given[name]), strict=True))
    return np.array(np.broadcast_arrays(*evaluate(entry.outputs, values)))


def placed(p):
    return 0.5 + 0.25 * p + 0.2 * p.normal


def test_a_z_up_stl_is_turned_and_a_height_is_in_its_own_units(tmp_path):
    trimesh.creation.box([10, 20, 40]).apply_translation([0, 0, 20]).export(tmp_path / "m.stl")
    export = exported(lambda p: pyrt.Diffuse(p, bump=0.1 * p.y), tmp_path / "m.stl", up="z")
    corner = [[5], [10], [40]]
    np.testing.assert_allclose(computed(export, "color", p=corner)[:, 0], [0.25, 1, -0.5])
    np.testing.assert_allclose(computed(export, "height", p=corner), 0.1 * 20, rtol=1e-6)
    assert export.model.filename is None and not export.model.is_gltf


def test_noise_fades_by_a_pixels_size_on_the_preview():
    def grainy(p):
        return pyrt.noise.Simplex(3)(5 * p)

    large = pyrt.Mesh(50 * SQUARE, [(0, 1, 2), (0, 2, 3)])
    steps = np.array([X / 4, Y / 4, 0 * X])
    given = {"p": np.array([X, Y, 0 * X]), "p_dx": steps, "p_dy": steps}
    expected = computed(exported(grainy, None), "color", **given)
    found = computed(exported(grainy, large), "color", **{k: 50 * x for k, x in given.items()})
    np.testing.assert_allclose(found, expected, atol=1e-4)
    assert 0.1 < np.mean(expected == 0) < 0.9


def test_every_input_of_the_models_material_comes_along_in_few_images(monkeypatch):
    monkeypatch.setattr(model_maps, "MAX_SIDE", 64)  # so an image holds four tiles
    mesh = square(lobes=True).load()
    export, uv = exported(lambda p: p.material, mesh, size=32), np.array([X, Y]) / 2 + 0.5
    own = mesh.model.material(0)
    point = SurfaceInteraction.on(Given({"uv": pyrt.Vec2(*uv)}), pyrt.Vec3(X, Y, 0 * X))
    kinds = "color emission roughness metallic occlusion tilt specular specular_color sheen"
    for kind in f"{kinds} sheen_roughness transmission clearcoat clearcoat_roughness".split():
        expected = np.array(own.outputs(point).map(kind))
        found = computed(export, kind, p=[X, Y, 0 * X], map_uv=uv)
        assert np.ptp(expected) > 0.1
        np.testing.assert_allclose(found, expected, atol=0.004, err_msg=kind)
    assert export.inputs["ior"].numbers == pytest.approx((1.4,))
    standalone.glsl(export)
    assert export.samplers.files().keys() == {f"{STEM}_map{k}.png" for k in (1, 2)}


def two_plates():
    doc = Document()
    add_square(doc, "Left", mapped_material(doc), -1, SQUARE_UV * (0.45, 1))
    plain = doc.add("materials", pbrMetallicRoughness={"roughnessFactor": 0.3})
    return add_square(doc, "Right", plain, 1, SQUARE_UV * (0.45, 1) + (0.55, 0)).load()


def test_only_what_varies_on_the_worn_parts_is_a_map():
    def rough(p):
        return pyrt.PBR(np.where(p.part("Left"), 0.25, 0.75), p.material.roughness)

    right = exported(rough, two_plates(), "Right")
    assert [each.numbers for each in right.entries()[:2]] == [(0.75,), (pytest.approx(0.3),)]
    assert right.model.advice == "It is made for Right of the model model."
    both = exported(rough, two_plates(), size=64)
    found = computed(both, "color", p=np.zeros((3, 2)), map_uv=[(0.44, 0.56), (0.5, 0.5)])
    assert found.tolist() == [[0.25, 0.75]]


def test_instances_of_one_mesh_wear_the_same_and_need_no_copy():
    doc = add_square(Document(materials=[{}]), "A", 0, -3)
    export = exported(lambda p: p.x, add_instance(doc, "B", 0, 3).load())
    assert export.model.filename is None
    np.testing.assert_allclose(computed(export, "color", p=[X, Y, 0 * X])[0], (X - 3) / 4, 1e-5)


def test_the_copy_is_as_valid_as_the_model_and_holds_where_the_preview_has_each_corner():
    documents = [at_random(seed) for seed in range(4)]
    exports = [exported(lambda p: p * p.occlusion, doc.load(), size=32) for doc in documents]
    copies = [export.model.files[MODEL_COPY] for export in exports]
    reports = examined(*copies, *(doc.glb() for doc in documents))
    for doc, copy, after, before in zip(documents, copies, reports, reports[4:], strict=False):
        assert {x["code"] for x in after[0]} <= {x["code"] for x in before[0]}
        for kind in ("animations", "skins", "materials", "scenes"):
            assert len(Glb(copy).tree[kind]) == len(doc.tree[kind])
        old, new = doc.load(), pyrt.Mesh.load(copy)
        np.testing.assert_allclose(new.vertices[new.faces], old.vertices[old.faces], atol=1e-5)

    mesh, export = documents[0].load(), exported(placed, documents[0].load(), parts="Body")
    glb, fitted = Glb(export.model.files[MODEL_COPY]), mesh.fitted()
    part = next(part for part in mesh.model.parts if part.name == "Body")
    primitive = glb.tree["meshes"][part.origin.mesh]["primitives"][0]
    rest = np.hstack([glb.rows(primitive, f"TEXCOORD_{n}") for n in (2, 3, 4)]).T
    own = np.unique(mesh.faces[part.faces])
    expected = 0.5 + 0.25 * fitted.vertices[own] + 0.2 * fitted.normals[own]
    found = computed(export, "color", p=rest[:3], normal=rest[3:]).T
    np.testing.assert_allclose(found, expected, atol=1e-5)


@pytest.mark.parametrize("deforms", [False, True])
def test_a_morphed_mesh_is_copied_only_for_an_engine_that_deforms_it_first(deforms):
    doc = Document(scenes=[{"nodes": [0]}], nodes=[{"mesh": 0}])
    doc.mesh(targets=[{"POSITION": doc.accessor(np.ones((4, 3), np.float32))}])
    file, target = load(placed), Target("txt", lambda exported: "", Importer(deforms))
    text = shader_text(file, target, {}, fit_model(file, doc.load()))
    assert list(text.files) == ["placed_model.glb"] * deforms


def test_the_command_takes_a_files_own_model_and_writes_over_no_input(tmp_path, capsys):
    model, script = tmp_path / "ramp_model.glb", tmp_path / "ramp.py"
    model.write_bytes(data := at_random(0).glb())
    script.write_text(
        'VIEW = {"model": "ramp_model.glb"}\ndef texture(p, size=1.0): return size * p.x'
    )
    assert main(["export", str(script), "--size", "3", "-o", f"{tmp_path}/"]) == 0
    assert model.read_bytes() == data and (tmp_path / "ramp_model2.glb").exists()
    text = (tmp_path / "ramp.glsl").read_text()
    assert "Use ramp_model2.glb" in text and "u_ramp_size;  // 3.0" in text
    assert main(["export", str(script), "-o", "-"]) == 1
    assert "also writes ramp_model2.glb" in capsys.readouterr().err


def test_notes_and_errors_name_what_cannot_come_along():
    mesh = square().load()
    with pytest.warns(pyrt.RenderWarning, match="p.material is a grey PBR.* give --model"):
        pyrt.export(lambda p: p.material)
    with pytest.warns(pyrt.RenderWarning, match="casts no rays"):
        pyrt.export(lambda p: p.project((0, 0, 0))[1], model=mesh)
    with pytest.raises(ValueError, match="Give the model too"):
        pyrt.export("marble", size=256)
    with pytest.raises(ValueError, match="at most 4096"):
        pyrt.export(lambda p: p.occlusion, model=mesh, size="8k")
    with pytest.raises(ValueError, match="one of Plate, Paint, not 'Lid'"):
        pyrt.export(lambda p: 1.0 * p.part("Lid"), model=mesh)


def test_no_name_of_a_model_or_a_part_can_end_a_comment():
    doc = add_square(Document(materials=[{}]), "a\\\n*/`${b}", 0)
    mesh = pyrt.Mesh.load(doc.glb(), name="x\\\ny`.glb")
    text = pyrt.export("hash", "glsl", model=mesh, parts=[mesh.parts[0]])
    assert "// It is made for a???????b? of the model x??y?." in text
