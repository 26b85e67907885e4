"""The OSL export, set up by its script, and rendered by Cycles."""

import shutil

import numpy as np
import PIL.Image
import png
import pytest

import pyrt
from pyrt.library import texture_file
from pyrt.library.texture_file import from_text
from pyrt.shading.raster_settings import rasters_of
from tests.cli.test_osl import UNRULY, WORDS, on_words
from tests.eager import map_of
from tests.gpu.test_export import AWKWARD, NAMES, assert_agree, corners, on_numpy, tabled

SIZE, EXTENT, HEIGHT = 64, 2.0, 0.3
TURN = 0.5  # of the plate, whose object space is then not the world's
pytestmark = pytest.mark.filterwarnings(
    "ignore:A shader cannot read a model's",
    "ignore:The rasters are exported as images",
    "ignore:A Blender mesh has no",
)


@pytest.fixture
def wear(blender, tmp_path):
    """Puts a texture on a plate, as its user would."""

    def wear(texture, **plate):
        with rasters_of(SIZE):
            pyrt.export(texture, "osl").save(tmp_path / "shader.osl")
        blender.plate(EXTENT, HEIGHT, TURN, scale=2, **plate)
        blender.run_script(tmp_path / "shader.osl.py")
        blender.set_inputs({"Fade": 0})

    return wear


def seen(blender, socket="Base Color"):
    blender.show(socket)
    return np.reshape(blender.render(SIZE), (-1, 3)) - 1


def baked(texture, map="color", **more):
    where = {"plane": "xz", "extent": EXTENT, "offset": HEIGHT, "seamless": False}
    found = pyrt.bake(texture, map=map, size=SIZE, samples=1, backend="numpy", **where, **more)
    return np.atleast_3d(found.values)


def flat(values):
    return np.broadcast_to(values[..., :3], (*values.shape[:2], 3)).reshape(-1, 3)


def in_plate(vectors):
    cos, sin = np.cos(TURN), np.sin(TURN)
    return vectors @ np.array([[1, 0, 0], [0, cos, -sin], [0, sin, cos]])


def points():
    steps = ((np.arange(SIZE) + 0.5) / SIZE - 0.5) * EXTENT
    x, z = np.meshgrid(steps, steps)
    return np.float32([x, 0 * x + HEIGHT, z]).reshape(3, -1).T


@pytest.mark.parametrize("name", NAMES)
def test_every_preset_has_the_colours_of_its_bake(blender, wear, name):
    wear(name)
    assert_agree(seen(blender), flat(baked(name)))


@pytest.mark.parametrize(
    ("name", "kind", "socket"),
    [
        ("rust", "roughness", "Roughness"),
        ("worn_paint", "metallic", "Metallic"),
        ("lava", "emission", "Emission Color"),
        ("rings", "opacity", "Alpha"),
    ],
)
def test_other_maps_reach_their_sockets(blender, wear, name, kind, socket):
    wear(name)
    assert_agree(seen(blender, socket), flat(baked(name, kind)))


def dented(p):
    dents = pyrt.Raster(lambda uv: np.sin(2 * np.pi * uv.x) * np.cos(4 * np.pi * uv.y), size=64)
    return pyrt.PBR(0.5, bump=0.1 * dents.blurred(0.02)(p.uv))


def tilted(p):
    return pyrt.PBR(0.5, normal=pyrt.Vec3(0.4 * np.sin(3 * p.x), 0.5 * p.z, 1.0))


def waved(p):
    return pyrt.PBR(0.5, bump=0.1 * pyrt.Perlin(3).noise(2 * p) + 0.03 * np.sin(9 * p.uv.y))


def wrapped(p):
    return pyrt.PBR(0.5, bump=0.02 * pyrt.noise.Simplex(frequency=5, period=1)(p.wrap(2)))


@pytest.mark.parametrize("texture", ["rust", "hammered_copper", waved, wrapped, dented, tilted])
def test_the_normal_is_that_of_the_bake(blender, wear, texture):
    wear(texture)
    expected = 2 * flat(baked(texture, "normal")) - 1
    assert np.hypot(*expected.T[:2]).mean() > 0.1
    assert_agree(in_plate(seen(blender, "Normal")), expected)


def test_from_behind_the_normal_is_turned_round(blender, wear):
    wear(waved)
    front = seen(blender, "Normal").reshape(SIZE, SIZE, 3)
    blender.start()
    wear(waved, below=True)
    assert abs(seen(blender, "Normal").reshape(SIZE, SIZE, 3)[:, ::-1] + front).max() < 2e-3


@pytest.mark.parametrize("name", ["rust", "granite"])
def test_inputs_and_the_seed_change_it_as_the_parameters_do(blender, wear, name):
    wear(name)
    changed = {"scale": 3.7} | ({"age": 0.7, "paint": (0.5, 0.1, 0.2)} if name == "rust" else {})
    inputs = {k.title(): [*x, 1] if k == "paint" else x for k, x in changed.items()}
    blender.set_inputs({**inputs, "Seed": 731})
    assert_agree(seen(blender), flat(baked(name, params=changed, seed=731)))


def test_a_noise_with_tables_takes_another_seed(blender, wear):
    wear(tabled)
    for seed in 2**23, 2**31 - 1:
        blender.set_inputs({"Seed": seed})
        assert_agree(seen(blender), flat(baked(tabled, seed=seed)))


def test_fine_noise_fades_unless_told_not_to(blender, wear):
    wear(lambda p: 0.5 + pyrt.noise.fbm(pyrt.noise.Simplex(frequency=100), p))
    sharp = seen(blender)
    blender.set_inputs({"Fade": 1})
    assert seen(blender).std() < 0.05 * sharp.std()


def test_each_sample_of_a_far_pixel_takes_one_of_its_finishes(blender, wear):
    def texture(p):
        wet, gilt = (pyrt.noise.Simplex(seed)(200 * p) > 0 for seed in (1, 2))
        ground = pyrt.mix(pyrt.PBR(0.3, 0.9), pyrt.PBR(0.3, 0.1), wet)
        return pyrt.mix(ground, pyrt.PBR(0.8, 0.5, metallic=1), gilt)

    wear(texture)
    blender.set_inputs({"Fade": 1})
    found = np.c_[
        seen(blender)[:, 0], seen(blender, "Roughness")[:, 0], seen(blender, "Metallic")[:, 0]
    ]
    finishes = np.array([[0.3, 0.9, 0], [0.3, 0.1, 0], [0.8, 0.5, 1]])
    shares = (abs(found[:, None] - finishes).max(axis=2) < 0.01).mean(axis=0)
    assert shares.sum() == pytest.approx(1)
    np.testing.assert_allclose(shares, [0.25, 0.25, 0.5], atol=0.06)


@pytest.mark.parametrize("channel", range(4))
def test_integers_loops_and_infinity_follow_numpy(blender, wear, channel):
    def one(p):
        value = corners(pyrt.Vec3(p.x, 0.9 * p.z, p.x * p.z))[channel]
        return pyrt.Diffuse(0.0, emission=abs(value))

    wear(one)
    assert_agree(seen(blender, "Emission Color"), on_numpy(map_of(one, "emission"), points()))


@pytest.mark.parametrize("name", WORDS)
def test_unsigned_integers_and_bit_casts_keep_every_bit(blender, wear, name):
    texture = on_words(WORDS[name])
    wear(texture)
    expected = on_numpy(map_of(texture), points())
    assert expected.std() > 0
    assert (np.rint(2047 * seen(blender)) == np.rint(2047 * expected)).all()


def test_dividing_by_zero_gives_infinity(blender, wear):
    def step(p, softness=0.0):
        return np.clip(p.x / softness, 0, 1)

    wear(step)
    assert (seen(blender)[:, 0].round(3) == (points()[:, 0] > 0)).all()


def _image(kind, path):
    random = np.random.default_rng(2).random((12, 20, 4))
    if kind == "float":
        return np.float32(random * (1, 0.9, 1e-3, 1))
    if kind == "deep":
        png.from_array(np.uint16(65535 * random).reshape(12, -1), "RGBA;16").save(path)
    else:
        PIL.Image.fromarray(np.uint8(255 * random)).convert(kind).save(path)
    return path


@pytest.mark.parametrize("kind", ["RGB", "RGBA", "L", "deep", "float"])
def test_images_arrive_unchanged(blender, wear, tmp_path, kind):
    source = _image(kind, tmp_path / "photo.png")
    color, data = pyrt.ImageTexture(source), pyrt.ImageTexture(source, data=True)

    def texture(p):
        return pyrt.Vec3(color(p.uv)[0], data(p.uv)[1], color.alpha(p.uv))

    wear(texture)
    assert_agree(seen(blender), flat(baked(texture)))


def test_a_saved_project_can_move(blender, wear, tmp_path_factory, tmp_path):
    blender.save(tmp_path / "scene.blend")
    wear("coral")
    blender.save(tmp_path / "scene.blend")
    moved = shutil.move(tmp_path, tmp_path_factory.mktemp("moved"))
    blender.reopen(f"{moved}/scene.blend")
    assert_agree(seen(blender), flat(baked("coral")))


def test_images_are_found_beside_the_shader_too(blender, wear):
    wear("coral")
    blender.set_inputs({"Image 1": "//shader_raster1.png"})
    assert_agree(seen(blender), flat(baked("coral")))


@pytest.mark.parametrize("color", [None, (0.2, 0.5, 0.7)])
def test_vertex_colours_are_read_and_are_otherwise_white(blender, wear, color):
    wear(lambda p: p.vertex_color * p.normal.y, color=color)
    assert abs(seen(blender) - (color or 1)).max() < 1e-4


def test_a_path_may_hold_a_quotation_mark(blender, tmp_path):
    (folder := tmp_path / 'tiles 12"').mkdir()
    with rasters_of(SIZE):
        pyrt.export("coral", "osl").save(folder / '3".osl')
    blender.plate(EXTENT, HEIGHT, TURN)
    blender.run_script(folder / '3".osl.py')
    blender.set_inputs({"Fade": 0})
    assert_agree(seen(blender), flat(baked("coral")))


@pytest.mark.filterwarnings("ignore:A texture returned")
def test_names_stay_text(blender, wear):
    for source, stem in (AWKWARD, "2 木目`${x}\\\n*"), (UNRULY, "shader"):
        blender.start()
        wear(file := texture_file.from_text(source, f"{stem}.py"))
        assert_agree(seen(blender), flat(baked(file)))
    inputs = blender.sockets()["inputs"]
    assert inputs["Roughness"] == pytest.approx(0.3) and "Größe" in inputs


def test_every_output_that_has_a_socket_is_linked_to_it(blender, wear):
    def everything(p):
        lobes = {"clearcoat": 1, "sheen": 0.2, "anisotropy": 0.3, "transmission": 0.1, "ior": 1.4}
        more = {"specular": 0.5, "specular_color": (1, 0, 0), "emission": 1, "occlusion": 0.5}
        return pyrt.PBR((1, 1, 1, 0.5), bump=p.x, **lobes, **more)

    wear(everything)
    outputs = blender.sockets()["outputs"]
    assert (outputs.pop("Height"), outputs.pop("Occlusion")) == ([], [])
    assert len(outputs) == 18 and all(links == [name] for name, links in outputs.items())


def test_a_file_and_a_parameter_may_have_the_names_of_the_shaders_own_variables(blender, wear):
    wear(from_text("def texture(p, _2d=0.25, Vector=2.0): return _2d * Vector", "side.py"))
    assert abs(seen(blender) - 0.5).max() < 1e-3
