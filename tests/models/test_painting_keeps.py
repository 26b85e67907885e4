"""What a layer of paint must leave as it was, in models that are less than plain."""

import numpy as np
import pytest
from documents import SQUARE, SQUARE_UV, Document
from painted import add_square, normal_map, spelled_out, waves

import pyrt
from pyrt import PBR, cli, mix, where
from pyrt.errors.notices import collected, listening
from pyrt.library.texture_file import from_text
from tests.gltf import Glb

QUICK = {"size": 16, "samples": 1}
GLASS = {"KHR_materials_transmission": {"transmissionFactor": 1}}
RED = {"baseColorFactor": [0.9, 0.1, 0.1, 1], "metallicFactor": 0}


def plates(*makers, uv=SQUARE_UV):
    """Each maker takes the document, and gives what a material says."""
    doc = Document()
    for k, make in enumerate(makers):
        said = make(doc) if callable(make) else make
        material = None if said is None else doc.add("materials", name=f"M{k}", **said)
        add_square(doc, f"Plate {k}", material, 2.5 * k, uv)
        if said is None:
            del doc.tree["meshes"][-1]["primitives"][0]["material"]
        doc.using(*(said or {}).get("extensions", ()))
    return doc


def mapped(image, moves=None, **more):
    def make(doc):
        texture = {"index": doc.texture(image)}
        if moves:
            doc.using("KHR_texture_transform")
            texture["extensions"] = {"KHR_texture_transform": moves}
        return {"pbrMetallicRoughness": {"baseColorTexture": texture}, **more}

    return make


def baked(texture, doc, **options):
    return pyrt.bake(texture, model=doc.load(), engine="gltf", **QUICK | options).encode("glb")


def shaded(p):
    return p.material.replace(color=p.material.color * (0.7 + 0.2 * p.y))


@pytest.mark.parametrize("layer", ["weathered", "snowed", "mossy", "wet", "mud"])
def test_a_layer_fills_no_holes(layer):
    leaf = np.full((16, 16, 4), 200)
    leaf[:, :8, 3] = 0
    texture = (lambda p: mix(p.material, PBR(0.1), 0.9)) if layer == "mud" else layer
    model = plates(mapped(leaf, alphaMode="MASK")).load().rotated((1, 0, 0), -90)
    opacity = pyrt.bake(texture, "opacity", model=model, **QUICK).values
    assert opacity[:, 1:7].max() == 0
    assert opacity[:, 9:15].min() == 1


def test_a_choice_replaces_the_holes_too():
    model = plates(mapped(np.zeros((2, 2, 4)), alphaMode="MASK")).load()
    found = pyrt.bake(lambda p: where(p.x > 0, PBR(), p.material), "opacity", model=model, **QUICK)
    assert found.values[8, [2, 13]].tolist() == [0, 1]


@pytest.mark.filterwarnings("ignore:.*UVs")
def test_a_window_makes_no_wall_see_through():
    clear = {"alphaMode": "BLEND", "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0.3]}}
    doc = plates({"pbrMetallicRoughness": RED}, clear, {"extensions": GLASS})
    found = spelled_out(baked(shaded, doc, unwrap=True))
    assert [x.get("alphaMode", "OPAQUE") for x in found.values()] == ["OPAQUE", "BLEND", "OPAQUE"]
    assert [list(x.get("extensions", ())) for x in found.values()] == [[], [], [*GLASS]]


def test_a_part_with_no_material_keeps_the_grey_that_it_was_drawn_in():
    (said,) = Glb(baked(shaded, plates(None))).tree["materials"]
    finish = said["pbrMetallicRoughness"]
    assert (finish["metallicFactor"], finish["roughnessFactor"]) == (0, 0.5)
    (said,) = Glb(baked(lambda p: p.material.replace(roughness=0.1), plates(None))).tree[
        "materials"
    ]
    assert said["pbrMetallicRoughness"]["baseColorFactor"] == [0.25, 0.25, 0.25, 1]


def test_an_empty_material_is_gltfs_white_metal():
    doc = Document()
    add_square(doc, "Plate", doc.add("materials"))
    assert pyrt.bake(lambda p: p.material, "metallic", model=doc.load(), **QUICK).values.min() == 1


def test_the_size_follows_a_map_that_a_transform_repeats():
    def size(scale):
        model = plates(mapped(np.zeros((256, 256, 3)), {"scale": scale})).load()
        return pyrt.bake(shaded, model=model, engine="gltf", samples=1)["color"].values.shape[:2]

    assert size([2, 1]) == (256, 512)
    with pytest.warns(pyrt.RenderWarning, match="2048×256. They would need about 16384×256"):
        assert size([64, 1]) == (256, 2048)


@pytest.mark.filterwarnings("ignore:The model has an unlit")
def test_an_unlit_material_stays_so_or_becomes_no_metal():
    doc = plates(mapped(waves(0), extensions={"KHR_materials_unlit": {}}))
    assert spelled_out(baked(shaded, doc))["M0"]["extensions"] == {"KHR_materials_unlit": {}}
    with pytest.warns(pyrt.RenderWarning, match="becomes a lit one"):
        glb = Glb(baked(lambda p: p.material.replace(emission=0.1), doc))
    (said,) = glb.tree["materials"]
    assert "extensions" not in said
    assert glb.image(said["pbrMetallicRoughness"]["metallicRoughnessTexture"])[..., 2].max() == 0


def test_materials_that_differ_only_in_their_numbers_both_see_their_models():
    def own(p):
        return p.material.color

    model = plates({"pbrMetallicRoughness": RED}).load()
    pair = [model.wearing(pyrt.Emissive(own, k)).translated((4 * k - 3, 0, 0)) for k in (0.5, 1.0)]
    scene = pyrt.Scene(pair, pyrt.Camera((0, 0, 100), (0, 0, 0), 0.5), sky=0)
    found = pyrt.render(scene, 2, 1, 1).linear[0]
    np.testing.assert_allclose(found, [(0.45, 0.05, 0.05), (0.9, 0.1, 0.1)], rtol=1e-5)


@pytest.mark.filterwarnings("ignore:pyrt cannot read KTX2")
def test_an_image_that_cannot_be_read_is_never_replaced():
    doc, ktx = plates(mapped(waves(0))), b"\xabKTX 20\xbb\r\n\x1a\n" + bytes(64)
    doc.tree["images"][0] = {"bufferView": doc.view(ktx), "mimeType": "image/ktx2"}
    with pytest.raises(ValueError, match=r"M0's baseColor image is in a format.*ktxdecompress"):
        baked(shaded, doc)
    assert ktx in baked(lambda p: p.material.replace(roughness=0.1), doc)


def notes_of_a_render(doc, material=None):
    mesh = doc.load() if material is None else doc.load().wearing(material)
    with collected() as notes:
        pyrt.render(pyrt.Scene([mesh]), 2, 2, 1, backend="numpy")
    return notes


@pytest.mark.parametrize(
    ("extension", "file", "kind"),
    [
        ("KHR_texture_basisu", b"\xabKTX 20\xbb\r\n\x1a\n", "KTX2"),
        ("EXT_texture_avif", b"\0\0\0\x1cftypavif", "AVIF"),
        ("MSFT_texture_dds", b"DDS |", "DDS"),
    ],
)
def test_an_image_in_a_format_that_pyrt_lacks_is_not_called_damaged(extension, file, kind):
    doc, file = plates(mapped(waves(0))), file + bytes(128)
    doc.using(extension)
    source = doc.add("images", bufferView=doc.view(file), mimeType=f"image/{kind.lower()}")
    doc.tree["textures"][0]["extensions"] = {extension: {"source": source}}
    assert notes_of_a_render(doc) == []  # it has a PNG to fall back on
    del doc.tree["textures"][0]["source"]
    (note,) = notes_of_a_render(doc)
    assert f"cannot read {kind} images" in note and "PNG or JPEG" in note
    assert ("ktxdecompress" in note) == (kind == "KTX2")
    with pytest.raises(ValueError, match=f"is in {kind} format, which pyrt cannot read. Save it"):
        pyrt.ImageTexture(file)


def test_a_note_names_what_a_render_does_not_show_of_a_material():
    def coated(factor):
        def make(doc):
            coat = {"clearcoatNormalTexture": {"index": doc.texture(normal_map())}}
            return {"extensions": {"KHR_materials_clearcoat": coat | {"clearcoatFactor": factor}}}

        return make

    unlit = {"extensions": {"KHR_materials_unlit": {}}}
    doc = plates(unlit, unlit, coated(1))
    first, second = notes_of_a_render(doc)
    assert "unlit" in first and "clearcoat with its own normal map" in second
    assert notes_of_a_render(doc, PBR()) == notes_of_a_render(plates(coated(0))) == []


def test_a_turned_normal_map_keeps_its_direction_when_tangents_are_added():
    def make(doc):
        doc.using("KHR_texture_transform")
        moves = {"KHR_texture_transform": {"rotation": np.pi / 2}}
        return {"normalTexture": {"index": doc.texture(normal_map()), "extensions": moves}}

    def normals(model):
        return pyrt.bake(lambda p: p.material, "normal", 32, model=model, samples=1).values

    brushed = baked(lambda p: p.material.replace(anisotropy=0.5), plates(make), size=32)
    before = normals(plates(make).load())
    np.testing.assert_allclose(normals(pyrt.Mesh.load(brushed)), before, atol=0.01)
    assert np.ptp(before[..., :2]) > 0.3


@pytest.mark.parametrize("volume", [{}, {"attenuationDistance": 2}])
def test_a_pane_that_becomes_solid_glass_gets_a_thickness(volume):
    doc = plates({"extensions": GLASS | ({"KHR_materials_volume": volume} if volume else {})})
    bent = np.float32(SQUARE + np.outer([0, 0, 0, 0.5], (0, 0, 1)))
    doc.tree["meshes"][0]["primitives"][0]["attributes"]["POSITION"] = doc.accessor(bent)
    found = spelled_out(baked(lambda p: where(p.part("M0"), pyrt.Glass(), p.material), doc))
    said = found["M0"]["extensions"]["KHR_materials_volume"]
    assert said.pop("thicknessFactor") == 0.5
    assert said == volume


def test_a_volume_stays_on_new_uvs():
    own = {"KHR_materials_volume": {"thicknessFactor": 0.2, "attenuationDistance": 2}}
    found = spelled_out(baked(shaded, plates({"extensions": own}), unwrap=True))
    assert found["M0"]["extensions"] == own


def test_nearly_parallel_brushings_blend_to_the_same_line():
    first, second = (PBR(anisotropy=1.0, anisotropy_rotation=x) for x in (0.05, np.pi - 0.05))
    assert np.sin(mix(first, second, 0.5).anisotropy_rotation) == pytest.approx(0, abs=1e-6)


def test_a_matte_material_that_is_made_glass_reflects():
    assert pyrt.Diffuse(1).replace(transmission=1).specular == 1


def test_a_batch_spares_the_glb_beside_a_model(tmp_path, capsys):
    (tmp_path / "a.obj").write_text(
        "v 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3"
    )
    (tmp_path / "a.glb").write_text("mine")
    (tmp_path / "empty").mkdir()
    (tmp_path / "dim.py").write_text("def texture(p):\n    return p.material.replace(color=0.1)")
    models = [str(tmp_path / name) for name in ("a.obj", "empty")]
    words = [str(tmp_path / "dim.py"), "--model", *models, "-o", f"{tmp_path}/", "--size", "8"]
    assert cli.main(["bake", *words]) == 0
    assert (tmp_path / "a.glb").read_text() == "mine"
    assert (tmp_path / "a_baked.glb").is_file()
    said = capsys.readouterr().err
    assert "holds no model" in said
    assert "no height" not in said


def test_numbers_stay_numbers_on_new_uvs():
    doc = plates({"pbrMetallicRoughness": RED | {"roughnessFactor": 0.3}})
    (said,) = Glb(baked(shaded, doc, unwrap=True)).tree["materials"]
    assert "occlusionTexture" not in said
    assert said["pbrMetallicRoughness"] == {
        "baseColorTexture": {"index": 0},
        "metallicFactor": 0,
        "roughnessFactor": 0.3,
    }


@pytest.mark.parametrize("backend", ["wasm", "numpy"])
def test_a_decal_that_misses_is_noted_and_a_tiny_one_is_not(backend):
    def decal(y):
        layer = "pyrt.PBR(0.0), p.project((0.3, y, 0), size=0.01)[1]"
        code = f"import pyrt\ndef texture(p, y={y}):\n    return pyrt.mix(p.material, {layer})"
        return from_text(code)

    options = {"model": plates({}).load(), "backend": backend, **QUICK}
    pyrt.bake(decal(0.9), **options)
    with pytest.warns(pyrt.RenderWarning, match="A decal misses the model"):
        pyrt.bake(decal(1.4), **options)


def test_with_no_output_the_painted_model_is_written(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ship.glb").write_bytes(plates({}).glb())
    (tmp_path / "dim.py").write_text("def texture(p):\n    return p.material.replace(color=0.1)")
    assert cli.main(["bake", "dim.py", "--model", "ship.glb", "--size", "8"]) == 0
    assert capsys.readouterr().out.split() == ["ship_dim.glb"]
    with pytest.raises(SystemExit):
        cli.main(["bake", "dim.py", "ship.glb"])
    assert "Write --model before" in capsys.readouterr().err


def test_measuring_a_model_is_announced_once_it_begins():
    heard = []
    model = plates({}).load()
    with listening(lambda work, share: heard.append(work)):
        pyrt.bake(shaded, model=model, **QUICK)
        assert not heard
        pyrt.bake(lambda p: 0.5 + p.y * p.occlusion_at(0.37) / 4, model=model, **QUICK)
    assert "Measuring" in heard[0]
