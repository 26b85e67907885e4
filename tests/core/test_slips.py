"""A common slip gets its line, its cause, and code that works in its place."""

import subprocess
import sys

import pytest

import pyrt
from pyrt.errors.explaining import SourceError
from pyrt.library.texture_file import from_text

FILE = """\
import math
import numpy as np
import pyrt
perlin = pyrt.Perlin()
def texture(p, k=0.5):
    return {}
"""
SCENE = FILE.replace("texture", "wood") + (
    "scene = pyrt.Scene([pyrt.Sphere((0, 0, 0), 1, wood)], pyrt.Camera((0, 0, 4), (0, 0, 0), 30))"
)


def fault(code):
    with pytest.raises(SourceError) as caught:
        pyrt.render(from_text(code), 8, 8, 1, backend="wasm")
    return caught.value


@pytest.mark.parametrize(
    ("slip", "cause", "mended"),
    [
        ("pyrt.worley(p)", "no attribute 'worley'", "pyrt.noise.Worley()(p)"),
        ("pyrt.noise.circle(p.xy, 1)", "no attribute 'circle'", "pyrt.sdf.circle(p.xy, 1)"),
        ("pyrt.cos(p.x)", "no attribute 'cos'", "np.cos(p.x)"),
        ("np.fract(p.x)", "no attribute 'fract'", "pyrt.fract(p.x)"),
        ("pyrt.noise(p)", "is a module", "pyrt.Perlin()(p)"),
        ("pyrt.noise.perlin(2 * p)", "is a module", "pyrt.Perlin()(2 * p)"),
        ("pyrt.patterns(p)", "is a module", "pyrt.patterns.bricks(p.uv).edge"),
        ("pyrt.sdf(p)", "is a module", "pyrt.sdf.sphere(p, 1)"),
        ("np.random(p)", "is a module", "pyrt.noise.hash(p)"),
        ("pyrt.Perlin(p)", "is a class", "pyrt.Perlin()(p)"),
        ("pyrt.Perlin(p.x, p.y)", "is a class", "pyrt.Perlin()((p.x, p.y))"),
        ("pyrt.noise.Value(p.xz, seed=2)", "is a class", "pyrt.noise.Value(seed=2)(p.xz)"),
        ("fbm(p)", "'fbm' is not defined", "pyrt.noise.fbm(pyrt.Perlin(), p)"),
        ("pyrt.noise.ridged(p, 3)", "a noise first", "pyrt.noise.ridged(pyrt.Perlin(), p, 3)"),
        ("sin(p.x)", "'sin' is not defined", "np.sin(p.x)"),
        ("pi", "'pi' is not defined", "np.pi"),
        ("lerp(0, 1, p.x)", "'lerp' is not defined", "pyrt.mix(0, 1, p.x)"),
        ("vec3(1, 0, 0)", "'vec3' is not defined", "pyrt.Vec3(1, 0, 0)"),
        ("length(p - 1)", "'length' is not defined", "(p - 1).length()"),
        ("normal", "'normal' is not defined", "p.normal"),
        ("p.x ^ 2", "not a power", "p.x ** 2"),
        ("k ^ 2", "not a power", "k ** 2"),
        ("p.x ^ 2 + p.y ^ 2", "not a power", "p.x ** 2 + p.y ** 2"),
        ("p.x > 0 & p.y > 0", "in brackets", "(p.x > 0) & (p.y > 0)"),
        ("max(p.x, 0)", "one answer", "np.maximum(p.x, 0)"),
        ("min([p.x, p.y, 1])", "one answer", "np.minimum(np.minimum(p.x, p.y), 1)"),
        ("np.min(p.x, p.y)", "one answer", "np.minimum(p.x, p.y)"),
        ("math.floor(p.x)", "one number", "np.floor(p.x)"),
        ("round(p.x)", "one number", "np.round(p.x)"),
        ("hash(p)", "one number", "pyrt.noise.hash(p)"),
    ],
)
def test_a_slip_gets_a_remedy_that_runs(slip, cause, mended):
    error = fault(FILE.format(slip))
    assert error.line == 6
    assert cause in error.reason
    assert f" {mended}" in error.reason.partition(cause)[2]
    graph = from_text(FILE.format(mended)).graph()
    assert len(graph.form.parameters.color) in (1, 3)


@pytest.mark.parametrize("slip", ["pyrt.Perlin(p)", "p.x ^ 2", "max(p.x, 0)", "fbm(p)"])
def test_a_texture_inside_a_scene_gets_the_same_remedy(slip):
    assert fault(SCENE.format(slip)).reason == fault(FILE.format(slip)).reason


@pytest.mark.parametrize(
    ("code", "ending"),
    [
        ("def texture(q):\n  return sin(q.x)", "Add `import numpy as np`, and write np.sin(q.x)."),
        ("import numpy\ndef texture(q):\n  return max(q.x, 0)", "Write numpy.maximum(q.x, 0)."),
        ("from pyrt import noise as n\nn.Worly()", "Did you mean n.Worley?"),
        ("from pyrt import noise as n\ngrain = Worley(3)", "Write n.Worley(3)."),
        ("import pyrt\ngrain = (pyrt\n  .Simplex(3))", "Write pyrt.noise.Simplex(3)."),
        ("import pyrt\ngrain = pyrt.Worley()", "Write pyrt.noise.Worley()."),
        ("from pyrt import mix, Worley", "Write `from pyrt.noise import Worley`."),
        ("def texture(p, scale=1.0):\n  return scael", "Did you mean scale?"),
        ("x = itertools.count()", "Add `import itertools`."),
        (
            "from __future__ import annotations\ndef texture(p, k: Literal[1] = 1): return 1",
            "Add `from typing import Literal`.",
        ),
    ],
)
def test_a_remedy_uses_the_files_own_names(code, ending):
    assert fault(code).reason.endswith(ending)


@pytest.mark.parametrize(
    ("slip", "ending"),
    [
        ("size * p.x", "name 'size' is not defined"),
        ("half * p.x", "name 'half' is not defined"),
        ("pyrt.Perlin(-1)(p)", "not -1."),
        ("pyrt.noise.fbm(perlin, p, 99)", "not 99."),
        ("pyrt.noise.fbm(perlin, p, p.x)", "not a value that differs from point to point."),
        ("pyrt.noise.fbm(perlin(p), p)", "as in fbm(pyrt.Perlin(), p)."),
        ("p(p.x)", "object is not callable"),
        ("max(1, 'a')", "'str' and 'int'"),
    ],
)
def test_another_fault_is_not_taken_for_a_slip(slip, ending):
    assert fault(FILE.format(slip)).reason.endswith(ending)


def test_the_command_prints_the_line_and_the_remedy(tmp_path):
    (file := tmp_path / "wood.py").write_text(FILE.format("fbm(p)"))
    command = [sys.executable, "-m", "pyrt", "render", file, "-o", tmp_path / "wood.png"]
    said = subprocess.run(command, capture_output=True, text=True).stderr
    assert "wood.py, line 6: `return fbm(p)`: " in said
    assert said.endswith("Write pyrt.noise.fbm(pyrt.Perlin(), p).\n")


def test_a_misspelt_input_of_a_material_gets_the_right_name():
    said = str(fault(FILE.format("p.material.colour")))
    assert "p.material is a material" in said
    assert "Did you mean p.material.color?" in said
    assert "names that PBR takes" in str(fault(FILE.format("p.material.albedo")))


@pytest.mark.parametrize("look", ["p.material", "pyrt.PBR()", "pyrt.mix(pyrt.PBR(), 0.5, p.x)"])
def test_assigning_to_a_materials_input_is_never_ignored(look):
    code = FILE.replace("return {}", f"look = {look}\n    look.color = 0.2\n    return look")
    error = fault(code)
    assert (error.line, "look.replace(color=…)" in str(error)) == (7, True)


def test_a_decal_that_is_not_unpacked_gets_its_remedy():
    slip = "pyrt.ImageTexture(np.ones((2, 2)))(p.project((0, 0, 0)))"
    assert "uv, inside = p.project" in str(fault(FILE.format(slip)))
