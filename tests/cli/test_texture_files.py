"""What docs/texture-files.md promises, beyond a texture and its parameters."""

import re
from pathlib import Path

import numpy as np
import pytest

import pyrt
from pyrt.backends import wasm
from pyrt.backends.program import Program
from pyrt.integrator import Job
from pyrt.library import loading
from pyrt.library.demos import DEMOS
from pyrt.library.texture_file import from_text
from pyrt.library.view import View
from pyrt.tracing.inputs import signature
from tests.eager import map_of

MANUAL = (Path(__file__).parents[2] / "docs/texture-files.md").read_text("utf-8")
MARBLE, LOGO, RING, STRIPES = re.findall(r"```python\n(.*?)```", MANUAL, re.DOTALL)
HEAD = "import pyrt\nfrom typing import Annotated, Literal\n"


def test_the_manuals_files_draw():
    assert pyrt.render(from_text(MARBLE), 16, 9, 1).linear.std() > 0.05
    assert pyrt.render(from_text(STRIPES), 16, 9, 1).linear.std() > 0.05
    assert pyrt.render(from_text(LOGO), 4, 4, 1, view="flat").linear.mean() == pytest.approx(0.5)
    ring = from_text(RING)
    assert ring.view.size == (512, 512)
    for style, area in (("disc", 0.8**2), ("ring", 0.8**2 - 0.4**2)):
        image = pyrt.render(ring, 32, 32, 16, params={"style": style})
        assert image.linear.mean() == pytest.approx(np.pi * area / 4, abs=0.005)


@pytest.mark.parametrize(
    ("typed", "read"), [("2,5", 2.5), (" 0,125 ", 0.125), ("−1,25", -1.25), ("1234,567", 1234.567)]
)
def test_a_decimal_comma_is_read(typed, read):
    assert from_text("def texture(p, a=1.0): return a").values({"a": typed}) == {"a": read}


@pytest.mark.parametrize("typed", ["1,000", "3x2", "1,2,3", "1,000.5", "2 5", ""])
def test_a_doubtful_number_is_quoted(typed):
    with pytest.raises(ValueError, match=f"^a must .*{re.escape(repr(typed))}"):
        from_text("def texture(p, a=1.0): return a").values({"a": typed})


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("VIEW = {'sise': 3}", "A key of VIEW must be one of name, only, size"),
        ("VIEW = {'size': 'big'}", "size must be like"),
        ("VIEW = {'extent': -1}", "extent must be a number from"),
        ("VIEW = {'extent': lambda far: far}", "give far a default"),
        ("VIEW = {'zoom': 3}", "zoom must be a pair"),
        ("VIEW = {'display': True}", "not 'display'"),
        ("SHOWN = pyrt.Control(display=True)", "unexpected keyword argument 'display'"),
        ("PLACES = pyrt.Control(flies=True)", "unexpected keyword argument 'flies'"),
        ("def height(p, a: Annotated[float, pyrt.Control(needs='b')] = 1.0): 0", "needs must be"),
        ("def height(p, a: Annotated[float, pyrt.Control(slider=(0, 'b'))] = 1.0): 0", "names 'b'"),
        ("def height(p, a: Annotated[float, pyrt.Control(needs={'k': ['c']})] = 1.0): 0", "'c'"),
    ],
)
def test_a_slip_in_a_view_or_a_control_is_named_at_its_line(line, words):
    with pytest.raises(ValueError, match=f"^texture.py, line 3: .*{re.escape(words)}"):
        from_text(f"{HEAD}{line}\ndef texture(p, k: Literal['a', 'b'] = 'a'): return 1")


def test_a_partial_in_a_scene_needs_no_new_kernel():
    source = from_text(
        f"{HEAD}from functools import partial\n"
        "def glow(p, grey): return pyrt.Emissive(grey)\n"
        "def scene(grey=0.5):\n"
        "  return pyrt.Scene(pyrt.Sphere((0, 0, 0), 9, partial(glow, grey=grey)))"
    )
    first, second = (View(source).picture({"grey": grey}) for grey in (0.5, 0.25))
    assert signature(Job(first, 4, 4)) == signature(Job(second, 4, 4))
    np.testing.assert_allclose(pyrt.render(second, 4, 4, 1).linear, 0.25)


@pytest.mark.parametrize("name", DEMOS)
def test_a_demo_is_an_ordinary_file(cli, folder, name):
    (folder / "copy.py").write_text(cli(f"list {name}").out, "utf-8")

    def kernel(what):
        """The same code with the same inputs draws the same picture."""
        view = View(loading.load(what))
        job = Job(view.picture(view.file.values(seed=5)), 16, 9)
        program = Program(job)
        inputs = program.inputs(job)
        buffers = [buffer.records.tobytes() for buffer in inputs.buffers]
        return wasm.kernel(program, job, True).module, inputs.words, buffers, vars(view.tone())

    assert kernel("copy.py") == kernel(name)
    assert loading.load("copy.py").params == loading.load(name).params


@pytest.mark.parametrize("name", ["hash", "smooth", "turb", "marble"])
def test_a_perlin_demo_is_the_librarys_texture(name):
    p = pyrt.Vec3(*np.random.default_rng(0).uniform(-3, 3, (3, 50)).astype(np.float32))
    expected = pyrt.NoiseTexture(name, 2.5, pyrt.Perlin(4))(p)
    assert np.array_equal(map_of(name, "color", {"scale": 2.5, "seed": 4})(p), expected)
