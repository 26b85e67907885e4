"""A material is traced once, and renders, bakes and exports read that graph."""

import math
import pickle
import re

import numpy as np
import pytest
import trimesh

import pyrt
from pyrt import cli
from pyrt.api.exporting import entries
from pyrt.backends.program import Program, trace_cached
from pyrt.integrator import Job
from pyrt.library.loading import load
from pyrt.library.texture_file import from_text
from pyrt.library.view import View
from pyrt.shading import interaction
from pyrt.shading.interaction import SurfaceInteraction, scattered
from pyrt.tracing.tree import leaves

QUICK = {"size": 8, "samples": 1}
COUNTED = """
import numpy as np
import pyrt

def texture(p, scale=2.0, ridges=1.0, period: int = 0):
    print("called")
    noise = pyrt.Perlin(1, period=period)(p)
    steps = np.floor(scale * noise) if ridges > 0 else noise
    shine = pyrt.PBR(0.5 + 0.1 * steps, 0.4, emission=noise**2, bump=0.01 * steps)
    return pyrt.mix(shine, pyrt.Metal(), p.occlusion * (noise > 0.2) * (p.sunward > 0))
"""


@pytest.mark.parametrize(
    "command",
    [
        "bake wood.py --size 8 --samples 1 --map all",
        "bake wood.py --size 8 --samples 1 --for godot",
        "bake wood.py --size 8 --samples 1 --model box.obj -o out.glb",
        "export wood.py --to wgsl",
        "export wood.py --to threejs-lit",
        "render wood.py --size 8 --samples 1 --view plane",
    ],
)
def test_a_command_calls_the_function_at_most_five_times(command, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "wood.py").write_text(COUNTED)
    trimesh.creation.box().export("box.obj")
    assert cli.main(command.split()) == 0
    assert 2 <= capsys.readouterr().out.count("called") <= 5


def test_explaining_what_the_audit_finds_is_among_the_five_calls(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    hashed = COUNTED.replace("0.4,", "pyrt.fract(np.sin(noise) * 43758.5),")
    (tmp_path / "wood.py").write_text(hashed)
    assert cli.main(["bake", "wood.py", "--size", "8", "--samples", "1", "--for", "godot"]) == 0
    out, err = capsys.readouterr()
    assert "line 9" in err and "magnifies the last bits of a sine" in err
    assert out.count("called") == 5


def test_a_scenes_texture_is_traced_once_for_its_bump_its_light_and_its_shadow():
    calls = []

    def texture(p):
        calls.append(p)
        return pyrt.PBR(0.5, opacity=p.x > 0, emission=p.y**2, bump=0.1 * np.sin(p.z))

    scene = pyrt.Scene([pyrt.Sphere((0, 0, 0), 1, texture)], sun=pyrt.Sun((1, 1, 1)))
    assert Program(Job(scene, 4, 4)).bounce and len(calls) == 1


def everything(p):
    swirl = pyrt.loop(20, lambda i, x: np.sin(x + p.uv.x), p.y)
    tilt = pyrt.gradient(lambda q: q.uv.y * q.wrap(0.5 + 0.1 * q.x**2).x)(p)
    color = abs(pyrt.Vec3(swirl, tilt.x * 0.1, abs(p.z) ** 1.7 * 0.1))
    return pyrt.PBR(color, np.exp(-p.dot(p)), bump=np.arctan2(p.x, p.normal.y) * np.cbrt(p.z))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_on_arrays_a_graph_gives_what_its_function_does(dtype):
    p, graph = scattered(200).astype(dtype), load(everything).graph()
    found, expected = (m.read(p, lambda x: x) for m in (graph, graph.definition))
    for ours, theirs in zip(leaves(found), leaves(expected), strict=True):
        np.testing.assert_allclose(ours, theirs, rtol=2e-3, atol=2e-4)


def test_a_slope_inside_a_texture_follows_the_surfaces_uv(backend):
    """uv runs from 0 to 1 over 4 units."""
    slope = pyrt.bake(lambda p: pyrt.gradient(lambda q: q.uv.x)(p).x, **QUICK, backend=backend)
    np.testing.assert_allclose(slope.values, 0.25, atol=1e-3)


def test_a_graph_is_sent_to_a_worker_as_its_function():
    sent = pickle.loads(pickle.dumps(load(everything).graph()))
    assert sent.texture.texture is everything


def by_integer(p, axis=2):
    return np.sin(3 * p.x) ** 2 * np.sin(3 * p[axis]) ** 2


def by_choice(p, axis=2.0):
    return np.sin(3 * p.x) ** 2 * np.sin(3 * np.where(axis < 1.5, p.y, p.z)) ** 2


def by_weights(p, axis=2.0):
    return np.sin(3 * p.x) ** 2 * np.sin(3 * ((2 - axis) * p.y + (axis - 1) * p.z)) ** 2


def by_mix(p, axis=2.0):
    return np.sin(3 * p.x) ** 2 * np.sin(3 * pyrt.mix(p.y, p.z, axis - 1)) ** 2


@pytest.mark.parametrize("backend", ["numpy", "wasm"])
@pytest.mark.parametrize("texture", [by_integer, by_choice, by_weights, by_mix])
@pytest.mark.parametrize(("axis", "plane"), [(1, "xy"), (2, "xz")])
def test_the_plane_suits_the_given_values(texture, axis, plane, backend):
    settings = {"params": {"axis": axis}, "backend": backend}
    baked, chosen = (pyrt.bake(texture, **QUICK, **settings, plane=x) for x in (None, plane))
    assert np.array_equal(baked.values, chosen.values) and baked.values.std(axis=0).max() > 0.1
    shown = pyrt.render(texture, 8, 8, 1, view="flat", **settings).linear
    assert shown.std(axis=0).max() > 0.1


def rough_in_depth(p):
    return pyrt.PBR(by_integer(p, 1), 0.5 + 0.2 * np.sin(p.z))


def turned_in_a_loop(p):
    def turn(i, q):
        q.xy = q.xy.rotate(0.05)
        return q

    return np.sin(3 * pyrt.loop(20, turn, p).x) ** 2


@pytest.mark.parametrize("backend", ["numpy", "wasm"])
@pytest.mark.parametrize("texture", [rough_in_depth, turned_in_a_loop])
def test_an_axis_that_does_not_show_chooses_no_plane(texture, backend):
    baked, chosen = (pyrt.bake(texture, **QUICK, backend=backend, plane=x) for x in (None, "xy"))
    assert np.array_equal(baked.values, chosen.values)


def asks(p, k=0.5, a=0.25, b=0.29, c=0.75, gain=0.5, tint=(1.0, 0.5, 0.5)):
    first = p.x**2 if k > 0 else p.y**2
    return tint * (gain * np.minimum(first, 1) * math.cos(a) * int(b * 100) / 100 * max(c, 0.5))


def test_only_a_float_that_python_asks_about_is_fixed():
    assert load(asks).graph().fixed == ["k", "a", "b", "c"]
    text = pyrt.export(asks)
    assert re.findall(r"^uniform \w+ u_asks_(\w+)", text, re.MULTILINE) == ["gain", "tint"]


def test_a_fixed_float_is_pythons_own_number():
    """In float32, 0.29 · 100 is 29."""
    baked = pyrt.bake(lambda p, b=0.29: int(b * 100) / 100 + 0 * p.x, **QUICK)
    assert baked.values == pytest.approx(0.28)


def test_a_function_that_numpy_alone_has_fixes_only_its_own_float():
    def texture(p, width=2.0, gain=0.5):
        return gain * np.i0(width) ** -2 * np.interp(p.x, np.linspace(0, width, 3), [0, 1, 0])

    assert load(texture).graph().fixed == ["width"]


SCENE = """
from functools import partial
import pyrt

def stripes(p, k, gain):
    return gain * (p.x if k > 0 else p.y) ** 2

def scene(k=1.0, gain=0.5):
    return pyrt.Scene([pyrt.Sphere((0, 0, 0), 1, partial(stripes, k=k, gain=gain))])
"""
TEXTURE = "def texture(p, k=1.0, gain=0.5):\n    return gain * (p.x if k > 0 else p.y) ** 2"


@pytest.mark.parametrize("code", [SCENE, TEXTURE], ids=["scene", "texture"])
def test_beside_an_if_the_other_sliders_the_camera_and_the_size_compile_nothing(code):
    file = from_text(code)
    file.steady = True

    def program(size=8, yaw=0, **values):
        return trace_cached(Job(View(file).picture(values, {"yaw": yaw}), size, size))

    first = program()
    assert program(gain=0.25, yaw=30, size=16) is first
    assert program(k=-1.0) is not first


@pytest.mark.parametrize("language", ["glsl", "wgsl"])
def test_a_shader_has_a_materials_constants(language):
    text = pyrt.export(lambda p: pyrt.PBR(p.x, 0.3, metallic=1), language)
    returned = dict(re.findall(r"_(roughness|metallic)\(.*\{\s+return (\S+);", text))
    assert {role: float(x) for role, x in returned.items()} == {"roughness": 0.3, "metallic": 1}
    assert "roughness" not in pyrt.export(lambda p: p.x, language)


def test_a_bare_grey_is_matte_alone_and_in_a_set(backend):
    alone = pyrt.bake(lambda p: 0.1, "roughness", **QUICK, backend=backend)
    together = pyrt.bake(lambda p: 0.1, engine="blender", **QUICK, backend=backend)
    assert alone.values.min() == together["roughness"].values.min() == 1


def city(p):
    day = pyrt.smoothstep(-0.1, 0.1, p.sunward)
    return pyrt.Diffuse(0.1 + 0.5 * day, emission=2 * (1 - day))


def test_maps_have_the_colour_of_the_day_and_the_glow_of_the_night(backend):
    maps = pyrt.bake(city, ["color", "emission"], **QUICK, backend=backend)
    assert maps["color"].values == pytest.approx(0.6)
    assert maps["emission"].values == pytest.approx(2)


def test_so_have_shaders():
    returned = re.findall(r"return (?:vec3\()?([\d.]+)", pyrt.export(city))
    assert list(map(float, returned)) == pytest.approx([0.6, 2])


@pytest.mark.parametrize(
    ("texture", "remedy"),
    [(lambda p: 1 if p.x > 0 else 0, r"np\.where"), (lambda p: math.sin(p.x), r"np\.sin")],
)
def test_a_bake_gives_the_remedy_that_a_render_does(texture, remedy):
    for make in (pyrt.render, pyrt.bake, pyrt.export):
        with pytest.raises(pyrt.TraceError, match=remedy):
            make(texture)


@pytest.mark.parametrize("turns", [3, 20])
@pytest.mark.parametrize("stops", [False, True])
def test_a_point_keeps_its_attributes_in_a_loop(turns, stops, backend):
    def texture(p):
        def step(i, state):
            q, total = state
            return q + 0.5, total + q.uv.x / turns

        proceed = (lambda i, state: state[0].uv.y < 2) if stops else None
        last, total = pyrt.loop(turns, step, (p, 0 * p.x), proceed)
        return total * last.normal.y

    baked = pyrt.bake(texture, **QUICK, plane="xz", backend=backend).values[..., 0]
    np.testing.assert_allclose(baked, np.tile((np.arange(8) + 0.5) / 8, (8, 1)), atol=1e-5)


@pytest.mark.parametrize("turns", [3, 20])
def test_a_loop_refuses_to_change_its_points_attributes(turns):
    def zoom(i, q):
        q.uv *= 1.05
        return q

    with pytest.raises(ValueError, match=r"put p\.uv itself in the state"):
        pyrt.bake(lambda p: pyrt.loop(turns, zoom, p).uv.x, **QUICK)


def test_a_loop_of_no_turns_gives_a_copy():
    def texture(p):
        moved = pyrt.loop(0, lambda i, q: q, p)
        moved += 0.25
        return moved.x - p.x

    assert pyrt.bake(texture, **QUICK).values == pytest.approx(0.25)


def test_a_loop_may_read_a_class_that_is_named_like_a_random_generator():
    file = from_text(
        "import pyrt\nclass Generator:\n    gain = 0.01\nG = Generator()\ndef texture(p):\n"
        "    return pyrt.loop(20, lambda i, x: x + G.gain, 0 * p.x)"
    )
    assert pyrt.bake(file, **QUICK).values == pytest.approx(0.2)


def test_a_new_attribute_is_one_entry_and_its_measurement(monkeypatch):
    @interaction.attribute(0.0, "how far it is through the shape")
    def thickness(self):
        return 0.125

    def measure_thickness(self, point, face):
        return 2 * self.radius

    monkeypatch.setattr(SurfaceInteraction, "thickness", thickness, raising=False)
    monkeypatch.setitem(interaction.ATTRIBUTES, "thickness", thickness)
    ball = "pyrt.scene.shapes.sphere.Ball.measure_thickness"
    monkeypatch.setattr(ball, measure_thickness, raising=False)

    def texture(p):
        return pyrt.Emissive(p.thickness)

    moving = pyrt.Moving(pyrt.Sphere((0, 0, 0), 0.75, texture), (0.01, 0, 0))
    scene = pyrt.Scene([moving], pyrt.Camera((0, 0, 5), (0, 0, 0), 5), sky=0)
    assert pyrt.render(scene, 2, 2, 1).linear == pytest.approx(1.5)
    assert pyrt.bake(texture, **QUICK).values == pytest.approx(0.125)
    monkeypatch.setitem(entries.SUPPLIED, "thickness", thickness)
    monkeypatch.setitem(entries._SURFACE, "thickness", entries.variables_like(thickness.like))
    assert "thickness, a float, is how far it is through" in pyrt.export(texture)


def test_bake_names_an_option_that_it_lacks():
    with pytest.raises(TypeError, match="sample"):
        pyrt.bake("marble", sample=1)
