"""What a file's VIEW says is what the same flags would say."""

import numpy as np
import PIL.Image
import pytest

import pyrt
from pyrt.cli import main
from pyrt.library.texture_file import from_text
from pyrt.library.view import View

CODE = "def texture(p):\n    return abs(p) % 1\n"
TWO = "o a\nv 0 0 0\nv 1 0 0\nv 0 1 1\nf 1 2 3\no b\nv 0 0 2\nv 2 0 0\nv 0 1 2\nf 4 5 6\n"


def viewed(view):
    return from_text(f"{CODE}VIEW = {view!r}")


def picture(source, **options):
    return pyrt.render(source, 8, 8, 1, backend="numpy", **options).encode("png")


@pytest.mark.parametrize(
    ("name", "shared", "own"),
    [
        ("cube", {"exposure": 1}, {"yaw": 40, "zoom": 1.5}),
        ("plane", {"extent": 2, "plane": "xy", "offset": 0.8}, {"yaw": 40}),
        ("flat", {"plane": "xy", "offset": 0.8}, {"repeat": 2, "tonemap": "agx"}),
    ],
)
def test_options_are_defaults_of_its_own_view_alone(name, shared, own):
    source, plain = viewed({"name": name, **shared, "options": own}), from_text(CODE)
    assert (
        picture(source) == picture(plain, view=name, **shared, **own) != picture(plain, view=name)
    )
    lit = {key: value for key, value in shared.items() if key == "exposure"}
    assert picture(source, view="ball") == picture(plain, **lit)


def test_the_plane_view_takes_its_slice():
    said = {"name": "plane", "extent": 2, "plane": "xy", "offset": 1}
    file = from_text(f"VIEW = {said}\ndef texture(p):\n    return 0.5")
    defaults = {param.name: param.default for param in View(file).params()}
    assert (defaults["extent"], defaults["plane"], defaults["offset"]) == (2, "xy", 1)


def test_a_bake_takes_its_slice():
    place = {"plane": "yz", "offset": 0.8}
    ours = pyrt.bake(viewed(place), size=4, backend="numpy").values
    assert np.array_equal(ours, pyrt.bake(from_text(CODE), size=4, backend="numpy", **place).values)


def test_its_model_lies_beside_it_and_gives_way_to_another_view(tmp_path):
    (model := tmp_path / "two.obj").write_text(TWO)
    (file := tmp_path / "a.py").write_text(CODE + "VIEW = dict(model='two.obj', up='z', parts='b')")
    plain = from_text(CODE)
    assert picture(file) == picture(plain, model=model, up="z", parts="b")
    assert picture(file, up="y") == picture(plain, model=model, parts="b") != picture(file)
    model.unlink()
    assert picture(file, view="cube") == picture(plain, view="cube")
    assert pyrt.bake(file, size=2, backend="numpy").values.shape[:2] == (2, 2)
    with pytest.raises(ValueError, match=r"There is no file two\.obj"):
        picture(file)


def test_a_planets_map_shows_its_surface_unless_a_slice_is_asked_for(tmp_path):
    planet = from_text('def texture(p):\n    return p.length() / 2\nVIEW = "planet"')
    globe = pyrt.bake(planet, size=8, backend="numpy").values
    assert globe.shape[:2] == (4, 8) and np.allclose(globe, 0.5, atol=1e-5)
    for option in ({"projection": "flat"}, {"plane": "xy"}, {"offset": 0}):
        assert pyrt.bake(planet, size=8, backend="numpy", **option).values.shape[:2] == (8, 8)
    main(["bake", "earth", "--size=8", "--backend=numpy", "-o", str(tmp_path / "earth.png")])
    assert PIL.Image.open(tmp_path / "earth.png").size == (8, 4)


@pytest.mark.parametrize(
    ("view", "words"),
    [
        ({"options": {"repeat": 2}}, "An option in VIEW must be one of yaw"),
        ({"options": {"zoom": 0}}, "zoom must be"),
        ({"options": 3}, "options are a dict"),
        ({"model": 3}, "model is a file's path"),
        ({"name": "cube", "model": "a.glb"}, "takes the place of the cube view"),
        ({"projection": "round"}, "projection must be one of"),
    ],
)
def test_a_slip_is_named_with_its_line(view, words):
    with pytest.raises(ValueError, match=f"line 3.*{words}"):
        viewed(view)
