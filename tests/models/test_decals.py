"""p.project."""

import numpy as np
import pytest
from documents import SQUARE, Document
from mapped import quads

import pyrt
from pyrt import Camera, Emissive, Scene, Sphere, Vec3
from pyrt.scene.shapes.faces import Face
from pyrt.shading.definition import Definition, Parametric
from pyrt.shading.graph import MaterialGraph
from pyrt.shading.interaction import Given, SurfaceInteraction
from pyrt.shading.underneath import Underneath


def projected(points, normal, *given, **options):
    """Off any model: a row of u, v and inside for each point."""
    p = SurfaceInteraction.on(Given({"normal": Vec3(normal)}), Vec3(*np.float32(points).T))
    uv, inside = p.project(*given, **options)
    return np.array([*uv, inside]).T


@pytest.mark.parametrize(
    ("direction", "right", "up", "options"),
    [
        ((0, 0, -1), (1, 0, 0), (0, 1, 0), {}),
        ((0, 0, 7), (-1, 0, 0), (0, 1, 0), {}),
        ((-1, 0, 0), (0, 0, -1), (0, 1, 0), {}),
        ((0, -1, 0), (1, 0, 0), (0, 0, -1), {}),
        ((0, 1, 0), (1, 0, 0), (0, 0, 1), {}),
        ((0, 0, -1), (0, 1, 0), (-1, 0, 0), {"rotation": np.pi / 2}),
        ((0, -1, 0), (0, 0, 1), (1, 0, 0), {"up": (2, 1, 0)}),
    ],
)
def test_it_is_upright_and_unmirrored_seen_along_its_direction(direction, right, up, options):
    at, normal = np.array([0.2, 0.1, 0.5]), np.cross(right, up)
    points = at + np.array([(0, 0), (0.1, 0), (0, 0.05), (0.21, 0), (0, -0.11)]) @ [right, up]
    found = projected(points, normal.tolist(), at, direction, (0.4, 0.2), **options)
    expected = (0.5, 0.5, 1), (0.75, 0.5, 1), (0.5, 0.75, 1), (1.025, 0.5, 0), (0.5, -0.05, 0)
    np.testing.assert_allclose(found, expected, atol=1e-5)


def test_it_fades_on_faces_that_it_grazes_and_misses_those_that_turn_away():
    angles = np.radians([0, 69, 75, 81, 90, 180])
    normal = np.sin(angles), 0 * angles, np.cos(angles)
    inside = projected(np.zeros((6, 3)), normal, (0, 0, 0))[:, 2]
    np.testing.assert_allclose(inside, [1, 1, 0.5, 0, 0, 0], atol=0.05)


def test_off_a_model_it_reaches_a_depth_either_way():
    points = np.outer([0.45, -0.45, 0.65, -0.65, 0.09, -0.13], (0, 0, 1))
    assert projected(points, (0, 0, 1), (0, 0, 0), size=0.3)[:, 2].tolist() == [1, 1, 0, 0, 1, 1]
    assert projected(points, (0, 0, 1), (0, 0, 0), depth=0.1)[:, 2].tolist() == [0, 0, 0, 0, 1, 0]


def plates(on_gpu):
    """Both face +z. The front one spans x from −1 to 1 at z = 0, the other 0 to 2 at z = −0.5."""
    doc, places = Document().mesh(), [(0, 0, 0), (1, 0, -0.5)][:: -1 if on_gpu else 1]
    if on_gpu:
        rows = {"TRANSLATION": doc.accessor(np.float32(places))}
        doc.using("EXT_mesh_gpu_instancing")
        doc.add("nodes", mesh=0, extensions={"EXT_mesh_gpu_instancing": {"attributes": rows}})
    for place in () if on_gpu else places:
        doc.add("nodes", mesh=0, translation=place)
    return doc.load()


def seen_from_behind(mesh, texture, backend):
    """At x = 1.5, 0.5 and −0.5: the back plate in the open and in the shadow, and the front one."""
    camera = Camera((0.5, 0, -100), (0.5, 0, 0), 2 * np.degrees(np.arctan(0.001)))
    scene = Scene([mesh.wearing(texture)], camera, sky=0, depth=2)
    return pyrt.render(scene, 15, 1, 1, backend=backend).linear[0, 2::5, 0]


def glowing(**options):
    return lambda p: Emissive(p.project(size=4, **options)[1])


@pytest.mark.parametrize(("on_gpu", "backend"), [(False, "wasm"), (True, "numpy")])
def test_it_lands_on_the_first_face_in_its_way_however_far_off_it_is_placed(on_gpu, backend):
    found = seen_from_behind(plates(on_gpu), glowing(at=(0.5, 0, -9)), backend)
    assert found.tolist() == [1, 0, 1]


def test_a_depth_lets_it_pass_what_lies_in_front():
    found = seen_from_behind(plates(False), glowing(at=(0.5, 0, -0.45), depth=0.2), "numpy")
    assert found.tolist() == [1, 1, 0]


def test_a_bumpy_model_that_is_turned_and_scaled_does_not_shadow_itself():
    v, u = np.mgrid[-1:1:20j, -1:1:20j]
    low = (np.arange(19)[:, None] * 20 + np.arange(19)).ravel()
    faces = np.vstack([np.c_[low, low + 1, low + 21], np.c_[low, low + 21, low + 20]])
    mesh = pyrt.Mesh(np.c_[u.ravel(), v.ravel(), 0.1 * np.sin(5 * u * v).ravel()], faces)
    mesh = mesh.rotated((0, 1, 0), 90).scaled(300).translated((50, 0, 0))
    facets, face = mesh.facets(), np.arange(len(faces), dtype=np.int32)
    under = Underneath(Face(facets, face), [mesh.model])
    p = SurfaceInteraction.on(under, facets.position(face, 0.3, 0.0))
    assert p.project((0, 0, 0), (-1, 0, 0), 700)[1].min() == 1


@pytest.mark.parametrize("backend", ["numpy", "wasm"])
def test_it_can_be_embossed(backend):
    def ramp(p):
        uv, inside = p.project((0, 0, 0), size=4)
        return pyrt.Diffuse(bump=2 * uv.x * inside)

    options = {"model": quads((0, 0, 1, 1)), "size": 8, "samples": 1, "backend": backend}
    found, expected = (
        pyrt.bake(texture, "normal", **options).values
        for texture in (ramp, lambda p: pyrt.Diffuse(bump=0.5 * p.x))
    )
    np.testing.assert_allclose(found, expected, atol=2e-3)


def test_its_numbers_stay_live():
    def texture(p, x=0.0, tilt=0.0, size=0.0, turn=0.0, depth=0.0):
        uv, inside = p.project((x, 0, 0), (tilt, 0, -1), size, rotation=turn, depth=depth)
        return uv.x * inside

    values = dict.fromkeys(("x", "tilt", "size", "turn", "depth"), 0.5)
    definition = Definition(Parametric(texture, tuple(values)), None, values, [plates(False).model])
    assert MaterialGraph(definition).fixed == []


def test_on_a_ball_it_shows_on_the_near_side_only():
    ball = Sphere((0, 0, 0), 1, lambda p: Emissive(p.project((0.2, 0, 0.5), size=0.6)[1]))
    for z, expected in ((5, 1), (-5, 0)):
        scene = Scene([ball], Camera((0, 0, z), (0, 0, 0), 1))
        np.testing.assert_allclose(pyrt.render(scene, 4, 4, 1).linear, expected)


def test_a_shader_takes_the_normal_for_it():
    code = str(pyrt.export(lambda p: p.project((0, 0, 1))[1], to="glsl"))
    assert "vec3 p, vec3 normal" in code


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"at": (0, 0)}, "at must be three numbers"),
        ({"direction": (0, 0, 0)}, "direction must point somewhere"),
        ({"up": (0, 0, 2)}, "up lies along its direction"),
        ({"size": (1, 1, 1)}, r"a number or \(width, height\)"),
        ({"size": -1}, "size must be a number from 0"),
        ({"depth": -1}, "depth must be a number from"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        projected(SQUARE[:2], (0, 0, 1), **{"at": (0, 0, 0), **options})
