"""A texture file imports what lies beside it, and no other file sees that."""

import shutil
import sys
import wave
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import pytest
from markupsafe import _speedups

import pyrt


def write(**texts):
    for name, text in texts.items():
        path = Path(f"{name.replace('__', '/', 1)}.py")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)


def grey(path):
    return pyrt.bake(path, size=2, samples=1).values[0, 0, 0]


@pytest.mark.parametrize(
    "text",
    [
        "import palette\ndef texture(p): return palette.GREY",
        "def texture(p):\n  from palette import GREY\n  return GREY",
        "from helper import *\ndef texture(p): return shade()",
        "texture = __import__('palette').GREY",
    ],
)
def test_each_file_gets_its_own_palette(folder, text):
    helper = "def shade():\n  import palette\n  return palette.GREY"
    write(a__mine=text, a__helper=helper, a__palette="GREY = 0.25")
    write(b__mine=text, b__helper=helper, b__palette="GREY = 0.75")
    write(c__mine=text, c__helper=helper)
    assert (grey("a/mine.py"), grey("b/mine.py")) == (0.25, 0.75)
    with pytest.raises(ValueError, match="No module named 'palette'"):
        grey("c/mine.py")


def test_a_neighbours_function_reaches_other_processes(folder):
    shade = "import inks\ndef shade(p, gain=2.0): return gain * inks.GREY + 0 * p.x"
    write(a__mine="from helper import shade as texture", a__helper=shade, a__inks="GREY = 0.25")
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        baked = pyrt.bake("a/mine.py", size=2, samples=1, backend="numpy", executor=pool)
    assert (baked.values == 0.5).all()


def test_an_edited_neighbour_is_read_again(folder):
    write(mine="from palette import GREY as texture", palette="GREY = 0.25")
    assert grey("mine.py") == 0.25
    write(palette="GREY = 0.75")
    assert grey("mine.py") == 0.75


def test_a_neighbour_hides_the_standard_library_from_its_own_file_alone(folder):
    write(mine="import wave\ntexture = wave.GREY", wave="GREY = 0.25")
    assert grey("mine.py") == 0.25
    assert sys.modules["wave"] is wave


def test_neither_the_file_itself_nor_a_plain_folder_hides_a_module(folder):
    Path("numpy").mkdir()
    write(random="import random, numpy\ntexture = random.choice([numpy.float32(0.25)])")
    assert grey("random.py") == 0.25


def test_a_package_beside_the_file_imports_its_own_parts(folder):
    holder = "import dataclasses\n@dataclasses.dataclass\nclass Ink:\n  grey: 'float' = 0.25"
    write(kit____init__="from .inks import Ink", kit__inks=holder, kit__more="from . import inks")
    write(loose__half="HALF = 0.5")
    text = "import loose.half\nfrom kit import Ink, more\nassert more.inks.Ink is Ink\n"
    write(mine=f"{text}texture = Ink().grey + loose.half.HALF")
    assert grey("mine.py") == 0.75


def test_a_file_leaves_the_search_path_alone_even_while_it_runs(folder):
    write(a__mine=f"import sys, inks\nassert sys.path == {sys.path}\ntexture = 0.25", a__inks="")
    assert grey("a/mine.py") == 0.25
    assert not [name for name in sys.modules if "__texture" in name or "inks" in name.split(".")]


def test_a_compiled_module_beside_the_file_is_imported(folder):
    shutil.copy(_speedups.__file__, ".")
    write(mine="import _speedups\ntexture = len(_speedups._escape_inner('<')) / 16")
    assert grey("mine.py") == len("&lt;") / 16


@pytest.mark.parametrize("slip", ["def (:", "ease = lambda t: tt"])
def test_an_error_in_a_neighbour_names_its_line_too(tmp_path, slip):
    (tmp_path / "glaze.py").write_text(f"X = 1\n{slip}\n")
    (tmp_path / "pot.py").write_text("import glaze\ndef texture(p): return glaze.ease(p.x)")
    with pytest.raises(ValueError, match=r"^pot.py, line \d: `.*`: glaze.py, line 2: `") as caught:
        pyrt.bake(tmp_path / "pot.py", size=4)
    assert slip in str(caught.value)
