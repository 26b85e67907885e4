"""A point's own coordinates, and materials, where they meet gradients, loops, jit and choices."""

import numpy as np
import pytest

import pyrt

pytestmark = pytest.mark.filterwarnings("error")
U = np.tile((np.arange(8) + 0.5) / 8, (8, 1))
X = 4 * U - 2


@pytest.fixture(params=["wasm", "numpy"])
def bake(request):
    def values(texture, map="color"):
        found = pyrt.bake(texture, map, 8, extent=4, samples=1, backend=request.param).values
        return found[..., 0] if found.ndim == 3 else found

    return values


def halved_in_place(p):
    p.uv.x *= 0.5
    return p.uv.x


def halved_whole(p):
    p.uv *= 0.5
    return p.uv.x


def halved_by_a_helper(p):
    def halve(v):
        v[...] *= 0.5

    halve(p.uv)
    return p.uv.x


def halved_in_turns(p):
    uv, last = p.uv, 0
    for _ in range(2):
        last = uv.x
        uv *= 0.5
    return last


@pytest.mark.parametrize(
    ("texture", "expected"),
    [
        (halved_in_place, U / 2),
        (halved_whole, U / 2),
        (halved_by_a_helper, U / 2),
        (halved_in_turns, U / 2),
        (lambda p: (p.wrap(4 + 4 * p.uv.x).x - 0.5) * (1 + p.uv.x) + 0.5, U),
        (pyrt.jit(lambda p: p.uv.x * p.normal.y), U),
        (lambda p: pyrt.gradient(lambda q: q.uv.x**2)(p).x, U / 2),
        (lambda p: pyrt.gradient(lambda q: q.x * p.uv.x)(p).x, U),
        (lambda p: pyrt.gradient(lambda q: q.x * q.x * p.uv.x / 2)(p.uv).x, U * U),
    ],
)
def test_uv_keeps_changes_and_has_slopes(bake, texture, expected):
    assert bake(texture) == pytest.approx(expected, abs=1e-4)


def test_a_gradient_reads_the_shape_that_a_ray_met():
    def slope(p):
        return pyrt.Emissive(pyrt.gradient(lambda q: q.local.x)(p).x)

    shapes = [pyrt.Sphere((0, 0, 0), 1, slope).scaled(2), pyrt.Box((3, 3, 3), (4, 4, 4), slope)]
    scene = pyrt.Scene(shapes, pyrt.Camera((0, 0, 3)), depth=2)
    for backend in "wasm", "numpy":
        image = pyrt.render(scene, 5, 5, 1, backend=backend)
        assert image.linear[2, 2] == pytest.approx(0.5, abs=1e-3)


@pytest.mark.parametrize(
    "texture",
    [
        lambda p: (2 * p).uv.x,
        lambda p: pyrt.noise.warp(pyrt.noise.Simplex(), p).normal.x,
        lambda p: pyrt.loop(20, lambda i, q: q + q.local, 2 * p),
    ],
)
def test_a_plain_vector_says_where_the_surface_is(bake, texture):
    with pytest.raises(AttributeError, match="from the texture's own p"):
        bake(texture)


def darkened_by_a_helper(p):
    def darken(color):
        color *= 0.25

    color = pyrt.Vec3(p.uv, 0)
    darken(color)
    return color


def darkened_in_a_loop(p):
    first, second = p.uv, p.uv.yx
    for color in first, second:
        color *= 0.25
    return first.x


@pytest.mark.parametrize("texture", [darkened_by_a_helper, darkened_in_a_loop])
def test_an_update_reaches_every_name_of_a_vector(bake, texture):
    assert bake(texture) == pytest.approx(U / 4)


def test_where_takes_nothing_from_the_material_that_it_leaves(bake):
    def root(p):
        return pyrt.where(p.x > 0, pyrt.Metal(np.sqrt(p.x) / 2), pyrt.Diffuse(0.5))

    assert bake(root) == pytest.approx(np.where(X > 0, np.sqrt(abs(X)) / 2, 0.5))


def test_where_reads_a_function_as_its_condition(bake):
    halves = pyrt.where(lambda p: p.x > 0, pyrt.Metal(), 0.5)
    assert bake(halves, "metallic") == pytest.approx(1.0 * (X > 0))


def test_a_blend_can_be_given_another_glow_or_colour(bake):
    blend = pyrt.mix(pyrt.Emissive(0.5), "red", 0.5)
    assert bake(blend.replace(emission=0.4), "emission") == pytest.approx(0.4)
    assert bake(blend.replace(color=0.3), "color") == pytest.approx(0.3)


def test_what_is_no_value_gets_its_remedy(bake):
    with pytest.raises(TypeError, match="Call it at the point"):
        pyrt.mix(pyrt.NoiseTexture(), "red", 0.5)
    with pytest.raises(TypeError, match="Call it at the point"):
        pyrt.where(lambda p: p.x > 0, 0, 1)
    with pytest.raises(ValueError, match="Pick a component"):
        bake(lambda p: pyrt.where(p > 0, pyrt.Metal(), 0.5))
    with pytest.raises(ValueError, match=r"pyrt\.where"):
        bake(lambda p: np.where(p.x > 0, pyrt.Metal(), pyrt.Glass()))
