"""A texture reads the model's own material, and a bake keeps what it leaves alone."""

import numpy as np
import pytest
from documents import FACING, SQUARE, SQUARE_UV, Document
from mapped import ball, bilinear
from painted import (
    SIDE,
    add_instance,
    add_square,
    mapped_material,
    normal_map,
    spelled_out,
    square,
    waves,
)

import pyrt
from pyrt import PBR, cli, mix, where
from tests.gltf import Glb, complaints, examined

pytestmark = pytest.mark.filterwarnings("ignore:The model has a clearcoat with its own normal")

DARK = 0.01
CENTRES = {"size": SIDE, "samples": 1}
MIRRORED = SQUARE_UV * (-1, 1) + (1, 0)


def as_it_is(p):
    return p.material


def linear(levels):
    share = levels / 255
    return np.where(share <= 0.04045, share / 12.92, ((share + 0.055) / 1.055) ** 2.4)


def unit(rows):
    return rows / np.linalg.norm(rows, axis=-1, keepdims=True)


def own_normals():
    return unit((normal_map() / 127.5 - 1) * (0.8, 0.8, 1))


def lit(mesh, sun=(0.5, 0.4, 1), backend="wasm"):
    """Head on and from afar, so that the pixels are the texels of a square."""
    camera = pyrt.Camera((0, 0, 100), (0, 0, 0), 2 * np.degrees(np.arctan(0.01)))
    scene = pyrt.Scene([mesh], camera, sky=0, sun=pyrt.Sun(sun, shadows="off"), depth=2)
    return pyrt.render(scene, SIDE, SIDE, 4, backend=backend).linear


def matte(p):
    """It is dark, since pyrt also follows light from one bump to the next."""
    return pyrt.Diffuse(DARK).replace(normal=p.material.normal)


def glb_of(texture, doc, **options):
    return pyrt.bake(texture, model=doc.load(), engine="gltf", **CENTRES | options).encode("glb")


def expected_maps():
    return {
        "color": linear(waves(0)) * (0.9, 0.8, 0.7),
        "roughness": waves(1)[..., 1] / 255,
        "metallic": waves(1)[..., 2] / 510,
        "occlusion": 0.5 + waves(2)[..., 0] / 510,
        "emission": linear(waves(3)) * (0.1, 0.2, 0.3),
        "normal": 0.5 + 0.5 * own_normals(),
        "specular": waves(4, 4)[..., 3] / 255,
        "specular_color": linear(waves(5)),
        "ior": 1.4,
        "transmission": waves(6)[..., 0] / 510,
        "clearcoat": 0.7 * waves(7)[..., 0] / 255,
        "clearcoat_roughness": 0.6 * waves(7)[..., 1] / 255,
        "sheen": linear(waves(8)) * (1, 0.5, 0.25),
        "sheen_roughness": 0.9 * waves(8, 4)[..., 3] / 255,
        "anisotropy": np.array([0.5 + 0.5 * np.cos(0.5), 0.5 + 0.5 * np.sin(0.5), 0.6]),
    }


def test_each_input_is_read_from_the_channel_that_gltf_gives_it(backend):
    expected = expected_maps()
    maps = pyrt.bake(
        as_it_is, list(expected), model=square(True).load(), backend=backend, **CENTRES
    )
    for kind, values in expected.items():
        assert abs(maps[kind].values - values).max() < 2e-4, kind


def test_each_input_that_varies_comes_back_from_the_glb_that_it_was_baked_to():
    def touched(p):
        old = p.material
        names = {*expected_maps(), "anisotropy_rotation"} - {"ior"}
        return old.replace(**{name: getattr(old, name) + 1e-9 * p.x for name in names})

    before, after = square(True).glb(), glb_of(touched, square(True))
    assert not complaints(after)
    old, new = (spelled_out(glb)["Paint"]["extensions"] for glb in (before, after))
    assert new.keys() == old.keys() and new != old
    coats = (said["KHR_materials_clearcoat"]["clearcoatNormalTexture"] for said in (old, new))
    assert next(coats) == next(coats)
    expected = expected_maps()
    maps = pyrt.bake(as_it_is, list(expected), model=pyrt.Mesh.load(after), **CENTRES)
    for kind, values in expected.items():
        assert abs(maps[kind].values - values).max() < 0.006, kind


def test_a_material_that_passes_through_is_not_touched_at_all():
    doc = square(True, COLOR_0=np.float32(np.eye(4, 3)), uv=8 * SQUARE_UV)
    after = glb_of(as_it_is, doc)
    assert spelled_out(after) == spelled_out(doc.glb())
    assert Glb(after).primitives == Glb(doc.glb()).primitives


@pytest.mark.parametrize(
    ("changes", "rebaked"),
    [
        (lambda p: {"color": p.material.color * p.x**2}, {"baseColorTexture", "baseColorFactor"}),
        (lambda p: {"roughness": 0.2}, {"metallicRoughnessTexture", "metallicFactor"}),
        (lambda p: {"bump": 0.1 * p.x}, {"normalTexture"}),
        (lambda p: {"emission": None}, {"emissiveTexture", "emissiveFactor"}),
        (lambda p: {"clearcoat": p.x**2}, {"KHR_materials_clearcoat"}),
    ],
)
def test_the_maps_that_a_mix_leaves_alone_keep_their_bytes(changes, rebaked):
    def texture(p):
        return mix(
            p.material,
            p.material.replace(**changes(p)),
            1.0 if "emissiveFactor" in rebaked else p.y,
        )

    def entries(glb):
        said = spelled_out(glb)["Paint"]
        return said.pop("pbrMetallicRoughness") | said.pop("extensions") | said

    old, new = entries(square(True).glb()), entries(glb_of(texture, square(True)))
    assert {key for key in old | new if old.get(key) != new.get(key)} == rebaked


def test_a_map_that_is_put_back_takes_the_place_of_the_models_own():
    maps = pyrt.bake(as_it_is, model=square().load(), engine="gltf", **CENTRES)
    with pytest.raises(ValueError, match="read-only"):
        maps["color"].values[...] = 0
    maps["color"] = maps["color"].leveled(2, 3)
    glb = Glb(maps.encode("glb"))
    said = glb.material(glb.primitives[0])
    assert not glb.image(said["pbrMetallicRoughness"]["baseColorTexture"]).any()
    assert said["normalTexture"]["scale"] == 0.8


def test_occlusion_on_a_second_set_of_uvs_is_drawn_and_forces_no_new_ones():
    doc = square(uv=2 * SQUARE_UV, TEXCOORD_1=SQUARE_UV)
    doc.tree["materials"][0]["occlusionTexture"]["texCoord"] = 1
    darker = pyrt.bake(
        lambda p: p.material.replace(color=0.5 * p.material.color),
        model=doc.load(),
        engine="gltf",
        size=SIDE,
    )
    assert not darker.has_new_uvs
    assert spelled_out(darker.encode("glb"))["Paint"]["occlusionTexture"]["texCoord"] == 1
    shown = lit(doc.load(lambda p: pyrt.Emissive(p.material.occlusion)))[..., 0]
    assert abs(shown - expected_maps()["occlusion"]).max() < 0.01


@pytest.mark.parametrize(
    ("own", "repeats", "size"),
    [((512, 256), 1, (512, 256)), ((16, 16), 1, (1024, 1024)), ((512, 512), 4, (2048, 2048))],
)
def test_the_default_size_holds_the_detail_of_the_models_own_maps(own, repeats, size):
    doc = Document()
    pbr = {"baseColorTexture": {"index": doc.texture(np.zeros((*own[::-1], 3)))}}
    add_square(doc, "Plate", doc.add("materials", pbrMetallicRoughness=pbr), uv=repeats * SQUARE_UV)
    baked = pyrt.bake(as_it_is, "roughness", model=doc.load(), samples=1, unwrap=repeats > 1)
    assert baked.values.shape == size[::-1]


def test_parts_with_no_uvs_that_pass_through_get_none():
    doc = Document().mesh()
    doc.add("nodes", mesh=0)
    assert Glb(glb_of(as_it_is, doc)).primitives == Glb(doc.glb()).primitives


def test_a_clearcoats_normal_map_is_not_left_on_tangents_that_do_not_suit_it():
    with pytest.warns(pyrt.RenderWarning, match="clearcoat's own normal map"):
        glb = glb_of(as_it_is, square(True), unwrap=True)
    assert not complaints(glb) and "clearcoatNormalTexture" not in str(Glb(glb).tree)


@pytest.mark.parametrize("mirrored", [False, True])
def test_a_normal_map_is_lit_by_lamberts_law(backend, mirrored):
    normals = own_normals()[:, ::-1] * (-1, 1, 1) if mirrored else own_normals()
    found = lit(square(uv=MIRRORED if mirrored else SQUARE_UV).load(matte), backend=backend) / DARK
    assert abs(found[..., 0] - normals @ unit(np.array([0.5, 0.4, 1]))).mean() < 0.004


def test_a_normal_map_follows_the_files_tangents_and_else_its_own_transform():
    turned = square(TANGENT=np.float32([(0, 1, 0, 1)] * 4))
    x, y, z = np.moveaxis(own_normals(), -1, 0)
    sun = unit(np.array([0.5, 0.4, 1]))
    assert abs(lit(turned.load(matte))[..., 0] / DARK - np.dstack([-y, x, z]) @ sun).mean() < 0.004

    # Turning and mirroring the image is the same as doing so to the UVs.
    moved = square()
    moves = {"rotation": 0.7, "scale": [-1, 1]}
    moved.tree["materials"][0]["normalTexture"]["extensions"] = {"KHR_texture_transform": moves}
    cos, sin = np.cos(0.7), np.sin(0.7)
    laid = square(uv=SQUARE_UV * (-1, 1) @ [[cos, -sin], [sin, cos]])
    assert abs(lit(moved.load(matte)) - lit(laid.load(matte))).max() < 1e-3 * DARK


@pytest.mark.parametrize("unwrap", [False, True])
def test_a_bump_over_a_normal_map_survives_mirrored_and_new_uvs(unwrap):
    shape, doc = ball(), Document()
    attributes = {"NORMAL": np.float32(shape.normals), "TEXCOORD_0": np.float32(shape.uv)}
    doc.mesh(shape.vertices, shape.faces, attributes, material=mapped_material(doc))
    doc.add("nodes", mesh=0)

    def bumpy(p):
        return matte(p).replace(color="#808080", bump=0.03 * np.sin(p.dot((5, 3, 2))))

    baked = pyrt.Mesh.load(glb_of(bumpy, doc, size=192, unwrap=unwrap))
    wanted, found, plain = (
        lit(mesh) / linear(128)
        for mesh in (doc.load(bumpy), baked, doc.load(lambda p: bumpy(p).replace(bump=None)))
    )
    assert abs(found - wanted).mean() < 0.002 and abs(plain - wanted).mean() > 0.02


def test_anisotropy_points_the_same_way_on_new_uvs():
    doc = square(uv=SQUARE_UV @ [[0.6, 0.8], [0.8, -0.6]] / 2 + 0.3)
    glb = Glb(glb_of(PBR(anisotropy=0.5, anisotropy_rotation=0.4), doc, unwrap=True))
    (primitive,) = glb.primitives
    said = glb.material(primitive)["extensions"]["KHR_materials_anisotropy"]
    *tangent, sign = glb.rows(primitive, "TANGENT")[0]
    angle = said["anisotropyRotation"]
    found = np.cos(angle) * np.array(tangent) + np.sin(angle) * sign * np.cross((0, 0, 1), tangent)
    old_u, old_v = np.array([0.6, -0.8, 0]), np.array([-0.8, -0.6, 0])
    assert found == pytest.approx(np.cos(0.4) * old_u + np.sin(0.4) * old_v, abs=1e-3)


def test_a_varying_index_becomes_a_specular_colour_that_reflects_as_much():
    with pytest.warns(pyrt.RenderWarning, match="refracts by one number"):
        glb = Glb(glb_of(lambda p: PBR(ior=1.5 + 0.3 * p.x, transmission=p.y > 0), square()))
    said = {k.split("_")[2]: v for k, v in glb.material(glb.primitives[0])["extensions"].items()}
    ior, tint = (
        said["ior"]["ior"],
        linear(255 * glb.image(said["specular"]["specularColorTexture"])[0, :, 0]),
    )
    wanted = 1.2 + 0.6 * (np.arange(SIDE) + 0.5) / SIDE
    assert tint * ((ior - 1) / (ior + 1)) ** 2 == pytest.approx(
        ((wanted - 1) / (wanted + 1)) ** 2, rel=0.02
    )
    glass = glb.image(said["transmission"]["transmissionTexture"])[:, 0, 0]
    assert glass.tolist() == [1] * (SIDE // 2) + [0] * (SIDE // 2)


def test_solid_glass_is_given_a_volume_and_a_pane_is_not():
    globe = pyrt.bake(pyrt.Glass(), size=8, engine="gltf", projection="equirectangular").encode(
        "glb"
    )
    pane = glb_of(lambda p: p.material.replace(transmission=p.x**2), square(True))
    assert not any(issues for issues, _ in examined(globe))
    solid, thin = (Glb(glb).tree["materials"][0]["extensions"] for glb in (globe, pane))
    assert solid["KHR_materials_volume"] == {"thicknessFactor": 2}
    assert "KHR_materials_volume" not in thin


def test_a_map_of_the_files_own_may_have_an_inputs_name(tmp_path):
    (tmp_path / "mine.py").write_text(
        "import pyrt\ntexture = lambda p: pyrt.PBR(transmission=p.x > 0)\n"
        "MAPS = {'transmission': lambda p: 0.25}"
    )
    maps = pyrt.bake(tmp_path / "mine.py", size=4, engine="gltf", seamless=False)
    assert (maps["transmission"].values == 0.25).all()
    glb = Glb(maps.encode("glb"))
    said = glb.tree["materials"][0]["extensions"]["KHR_materials_transmission"]
    assert glb.image(said["transmissionTexture"])[0, :, 0].tolist() == [0, 0, 1, 1]


def ship():
    doc = Document()
    add_square(doc, "Hull", mapped_material(doc, "Steel"), -1)
    return add_square(doc, "Sail", mapped_material(doc, "Cloth", seed=1), 1)


def test_parts_get_different_materials_in_one_bake_and_the_others_stay():
    after = glb_of(lambda p: where(p.part(" hull"), PBR((1, 0, 0)), p.material), ship())
    old, new = spelled_out(ship().glb()), spelled_out(after)
    assert new["Cloth"] == old["Cloth"] and "normalTexture" not in new["Steel"]
    color = Glb(after).tree["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]
    assert (Glb(after).image(color) == (1, 0, 0)).all()


def test_a_part_is_named_by_its_material_too_and_is_nowhere_off_a_model(backend):
    def texture(p):
        return pyrt.Emissive(p.part("Cloth") + 0.5 * p.part("Hull"))

    assert lit(ship().load(texture), backend=backend)[0, [2, -2], 0].tolist() == [0.5, 1]
    assert not pyrt.bake(texture, "emission", 4, backend=backend).values.any()


def test_an_unknown_part_is_an_error_that_lists_the_real_ones(tmp_path, capsys):
    (tmp_path / "ship.glb").write_bytes(ship().glb())
    (tmp_path / "a.py").write_text("def texture(p):\n    return 1.0 * p.part('mast')\n")
    for command in "render", "bake":
        words = [command, tmp_path / "a.py", "--model", tmp_path / "ship.glb", "-o", tmp_path]
        assert cli.main(list(map(str, words))) == 1
        said = capsys.readouterr().err
        assert "a.py, line 2" in said and "one of Hull, Steel, Sail, Cloth, not 'mast'" in said


def test_instances_that_a_texture_tells_apart_are_baked_apart():
    doc = add_instance(square(x=-1), "Twin", 0, 1)

    def texture(p):
        return pyrt.Emissive(0.25 + 0.5 * p.part("Twin"))

    with pytest.warns(pyrt.RenderWarning, match="overlap"):
        baked = pyrt.Mesh.load(glb_of(texture, doc))
    assert lit(baked)[SIDE // 2, [4, -4], 0] == pytest.approx([0.25, 0.75], abs=0.01)


def test_one_texture_on_two_models_and_a_ball_reads_what_each_had(backend):
    def glowing(p):
        return pyrt.Emissive(p.material.color)

    def plate(grey):
        doc = Document()
        said = doc.add("materials", pbrMetallicRoughness={"baseColorFactor": [grey] * 3 + [1]})
        return add_square(doc, "Plate", said).load(glowing).scaled(0.3)

    shapes = [plate(0.1).translated((-0.7, 0, 0)), pyrt.Sphere((0, 0, 0), 0.3, glowing)]
    shapes.append(plate(0.9).translated((0.7, 0, 0)))
    scene = pyrt.Scene(shapes, pyrt.Camera((0, 0, 100), (0, 0, 0), 0.1), sky=0, depth=2)
    found = pyrt.render(scene, 13, 1, 2, backend=backend).linear[0, [2, 6, 10], 0]
    assert found == pytest.approx([0.1, 0.25, 0.9])


def test_vertex_colours_are_a_mask_and_tint_the_models_own_colour_once():
    colors = np.float32([(0, 1, 1), (1, 1, 1), (1, 1, 1), (0, 1, 1)])
    doc, ramp = square(COLOR_0=colors), (np.arange(SIDE) + 0.5) / SIDE
    mask = pyrt.bake(lambda p: p.vertex_color, "color", model=doc.load(), **CENTRES).values
    assert mask[0] == pytest.approx(np.c_[ramp, [[1, 1]] * SIDE], abs=1e-5)
    assert (pyrt.bake(lambda p: p.vertex_color, "color", 2).values == 1).all()
    halved = glb_of(lambda p: p.material.replace(color=p.material.color / 2), doc)
    found = pyrt.bake(as_it_is, "color", model=pyrt.Mesh.load(halved), **CENTRES).values
    assert abs(found - expected_maps()["color"] * mask / 2).max() < 0.003


def test_a_scan_with_vertex_colours_and_no_material_shows_those():
    lines = [f"v {x} {y} {z} 1 0 0.5" for x, y, z in SQUARE] + ["f 1 2 3 4"]
    scan = pyrt.Mesh.load("\n".join(lines).encode(), name="scan.obj")
    found = pyrt.bake(as_it_is, ["color"], 8, model=scan)["color"]
    assert bilinear(found, np.array([[0.5, 0.5]]))[0] == pytest.approx([1, 0, 0.214], abs=1e-3)


def test_the_command_shows_a_model_as_it_is_and_bakes_it_for_an_engine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    doc = Document()
    glow = doc.add(
        "materials",
        emissiveFactor=[0, 1, 0],
        pbrMetallicRoughness={"baseColorFactor": [0, 0, 0, 1]},
    )
    doc.mesh(more={"NORMAL": FACING, "TEXCOORD_0": SQUARE_UV}, material=glow).add("nodes", mesh=0)
    (tmp_path / "My Ship.GLB").write_bytes(doc.glb())
    assert cli.main(["render", "My Ship.GLB", "--size", "9", "--samples", "4", "-o", "a.npy"]) == 0
    assert np.load("a.npy")[4, 4] == pytest.approx([0, 1, 0], abs=0.05)  # and a gloss
    assert cli.main(["bake", "My Ship.GLB", "--size", "4", "--for", "godot", "-o", "set/"]) == 0
    assert (tmp_path / "set/My Ship_emission.png").exists()
    assert cli.main(["bake", "My Ship.GLB", "--size", "4", "-o", "My Ship.GLB"]) == 1
    assert (tmp_path / "My Ship.GLB").read_bytes() == doc.glb()
