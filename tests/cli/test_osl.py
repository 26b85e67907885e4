"""The OSL export, as far as it needs no Blender. tests/blender/ runs it in Cycles."""

import ast
import re

import numpy as np
import pytest

import pyrt
from pyrt.library import presets, texture_file
from pyrt.shading.raster_settings import rasters_of

pytestmark = pytest.mark.filterwarnings(
    "ignore:A shader cannot read a model's",
    "ignore:The rasters are exported as images",
    "ignore:A Blender mesh has no",
)

UNRULY = r"""
from typing import Annotated
import numpy as np
import pyrt
def texture(
    p, normal=0.1, P=0.2, roughness=0.3, größe=0.4, Vector=0.5, found=0.6,
    output: Annotated[float, pyrt.Range(0, 1), pyrt.Control('a" ]] */ \\'), '"}\n#if %s'] = 0.7,
):
    values = normal, P, roughness, größe, Vector, found, output
    return pyrt.PBR(0.5 + 0.1 * sum(np.sin(p.x * k) * x for k, x in enumerate(values)), roughness)
"""
_EDGES = [0, 1, 2, 3, 7, 31, 2**16, 2**24 + 1, 2**31 - 1, 2**31, 2**31 + 129, 2**32 - 2, 2**32 - 1]
_RANDOM = np.random.default_rng(4).integers(0, 2**32, 64 - len(_EDGES))
NUMBERS = np.uint32([*_EDGES, *_RANDOM])


def _tame(a):
    """A float with those bits, unless it would be subnormal or NaN."""
    power = a >> 23 & 255
    return np.where((power == 0) | (power == 255), a & 0xFF800000, a).view(np.float32)


# Each gives 32 bits from two unsigned integers.
WORDS = {
    "wrapping": lambda a, b: (a * b + a - b) ^ -a ^ (a << (b & 31)),
    "shift": lambda a, b: a >> (b & 31),
    "divide": lambda a, b: a // np.maximum(b, 1),
    "compare": lambda a, b: (a < b).astype(np.uint32) + 2 * (a <= b).astype(np.uint32),
    "extremes": lambda a, b: np.minimum(a, b) + 3 * np.maximum(a, b),
    "to float": lambda a, b: (a ^ b).astype(np.float32).view(np.uint32),
    "from float": lambda a, b: ((a ^ b) & 0xFFFFFF00).astype(np.float32).astype(np.uint32),
    "bits": lambda a, b: (
        (-_tame(a ^ b)).view(np.uint32) & np.where(a ^ b, 2**32 - 1, 2**31 - 1).astype(np.uint32)
    ),
}


def on_words(operation):
    """A texture that shows its 32 bits for each pair of NUMBERS, 11 to a channel."""

    def texture(p):
        a, b = (np.take(NUMBERS, (32 * x + 32).astype(np.int32), mode="clip") for x in (p.x, p.z))
        word = operation(a, b)
        return tuple((word >> k & 2047).astype(np.int32) / 2047 for k in (0, 11, 22))

    return texture


def code_of(text):
    return re.sub(r'"(\\\\|[^"\n\\])*"|//.*', "", text)


@pytest.mark.parametrize("name", presets.NAMES)
def test_every_preset_exports_with_no_word_that_osl_lacks(name):
    with rasters_of(16):
        code = code_of(pyrt.export(name, "osl"))
    assert not re.findall(r"\b(?:bool|true|false|uint|[iu]?vec\d|const|out|\d\w*u)\b", code)
    assert re.search(rf"shader material_{name}\(.*output color Base_Color", code, re.DOTALL)


def test_helpers_are_printed_only_if_used():
    assert "unsigned_" not in pyrt.export(lambda p: np.sin(p.x), "osl")
    text = pyrt.export(on_words(WORDS["divide"]), "osl")
    defined = re.findall(r"^int (unsigned_\w+)\(", text, re.MULTILINE)
    assert defined == [f"unsigned_{name}" for name in ("lt", "le", "max", "shr", "div")]


def test_names_labels_and_help_stay_text():
    text = pyrt.export(texture_file.from_text(UNRULY, '"\n*/ 木.py'), "osl")
    code = code_of(text)
    assert code.isascii() and not re.search(r'["\\]|#if', code)
    assert len(re.findall(r"^  float u_\w+ = [\d.]+ \[\[ [^\[\]]+ \]\],$", code, re.MULTILINE)) == 7
    assert 'float u_output = 0.7 [[ string label = "a /"' in text
    assert "float min = 0.0, float max = 1.0 ]]" in text


def test_two_parameters_with_one_label_get_sockets_of_their_own_names():
    text = pyrt.export(lambda p, Gain=1.0, gain=2.0, lift=3.0: Gain * p.x + gain * lift, "osl")
    assert re.findall(r'float u_\w+ = .*?label = "(\w+)"', text) == ["Gain", "gain", "Lift"]


def test_the_command_writes_the_script_and_the_images_that_it_names(cli, tmp_path):
    with rasters_of(16):
        names = cli("export coral -o wall.osl").out.split()
    tree = ast.parse((tmp_path / "wall.osl.py").read_text())
    said = {ast.unparse(x.targets[0]): x.value for x in tree.body if isinstance(x, ast.Assign)}
    shader, images = (ast.literal_eval(said[name]) for name in ("SHADER", "IMAGES"))
    assert images and {*names} == {shader, f"{shader}.py", *images.values()}
    for name, file in images.items():
        assert f'string {name} = "//{file}"' in (tmp_path / shader).read_text()
