"""Rasters that a texture makes from its parameters: on each back end, under sliders, and kept."""

import functools
import io
import signal
import subprocess
import sys
import time

import numpy as np
import PIL.Image
import pytest
from scipy import ndimage

import pyrt
from pyrt import Raster
from pyrt.backends import engine, native
from pyrt.backends.program import trace_cached
from pyrt.cli import main
from pyrt.integrator import Job
from pyrt.library.texture_file import from_text
from pyrt.library.view import View
from pyrt.rasters import cache, splines

TILES = """import numpy as np
import pyrt

def texture(p, gap=0.1, soft=0.02, lift=0.25, gain=1.0):
    mask = pyrt.Raster(lambda uv: (4 * uv.x % 1 > gap) & (2 * uv.y % 1 > gap), SIZE)
    raised = gain * mask.blurred(soft).filtered(lambda a: lift + a / 2)
    return raised(p.uv) * (1 - soft)
SIZE = None
"""


def tiles(size, gap=0.1, soft=0.02, lift=0.25, gain=1.0):
    u, v = np.meshgrid(*[(np.arange(size) + 0.5) / size] * 2)
    mask = ((4 * u % 1 > gap) & (2 * (1 - v) % 1 > gap)).astype(float)
    return gain * (lift + ndimage.gaussian_filter(mask, soft * size, mode="wrap") / 2) * (1 - soft)


def test_a_raster_works_on_every_back_end(backend):
    given = {"gap": 0.3, "soft": 0.04}
    baked = pyrt.bake(from_text(TILES), size=64, samples=1, backend=backend, params=given)
    np.testing.assert_allclose(baked.values[..., 0], tiles(64, **given), atol=3e-3)


def test_a_slider_compiles_nothing_and_redoes_only_what_depends_on_it(filled):
    file = from_text(TILES.replace("SIZE = None", "SIZE = 32"))
    file.steady = True

    def move(**values):
        filled.clear()
        job = Job(View(file, "flat").picture(values, {}), 8, 8)
        program = trace_cached(job)
        (buffer,) = program.inputs(job).buffers
        found = buffer.records.view(np.float32).reshape(36, 36, 1)
        expected = (tiles(32, **values) / (1 - values.get("soft", 0.02))).astype(np.float32)
        np.testing.assert_allclose(
            found, splines.coefficients(expected[..., None], True), atol=1e-3
        )
        return program, [work.split()[0] for work in filled]

    first, works = move()
    assert works == ["Drawing", "Blurring", "Filtering", "Combining"]
    compiled = engine.modules.misses, native._loaded.misses
    assert move(gap=0.4) == (first, works)
    assert move(soft=0.05) == (first, works[1:])
    assert move(lift=0.1) == (first, works[2:])
    assert move(gain=0.5) == (first, works[3:])
    assert move() == (first, [])
    assert (engine.modules.misses, native._loaded.misses) == compiled


@pytest.mark.parametrize("backend", ["auto", "numpy"])
def test_a_bake_with_its_checks_fills_each_raster_once(filled, backend):
    code = TILES.replace("uv.x % 1 > gap", "uv.x % 1 > 1.1 * gap")
    pyrt.bake(from_text(code), size=32, engine="godot", backend=backend, workers=1)
    assert len(filled) == 4


def test_a_raster_in_a_scene_takes_each_shapes_own_numbers():
    def texture(p, level):
        return pyrt.Emissive(Raster(lambda uv: level, 4).blurred(0.1)(p.uv))

    def picture(*levels):
        worn = [functools.partial(texture, level=level) for level in levels]
        balls = [pyrt.Sphere((x, 0, 0), 1, own) for x, own in zip((-1, 1), worn, strict=True)]
        return pyrt.Scene(balls, pyrt.Camera((0, 0, 9), (0, 0, 0), 5), sky=0)

    for levels in (0.2, 0.7), (0.9, 0.4):
        file = from_text("def scene(a=0.0, b=0.0):\n    return picture(a, b)")
        file._parts["scene"].__globals__["picture"] = picture
        found = pyrt.render(file, 4, 1, 1, params=dict(zip("ab", levels, strict=True))).linear
        np.testing.assert_allclose(found[0, [0, 3], 0], levels, atol=1e-6)


def test_a_raster_works_under_jit_in_a_loop_and_in_a_gradient():
    def rise(x, steep):
        def height(uv):
            return Raster(lambda uv: steep * uv.x, 64, wrap=False)(uv)

        total = pyrt.loop(20, lambda i, total: total + height(pyrt.Vec2(x, 0.5)), 0 * x)
        return total + pyrt.gradient(height)(pyrt.Vec2(x, 0.5)).x

    x = np.linspace(0.2, 0.8, 9, dtype=np.float32)
    for steep in 1.0, 3.0:
        np.testing.assert_allclose(pyrt.jit(rise)(x, steep=steep), steep * (20 * x + 1), 1e-4)


def test_any_number_of_workers_and_either_compiler_give_the_same_bits(filled, monkeypatch):
    def step(at):
        x = 0.25 * (at(1, 0) + at(-1, 0) + at(0, 1) + at(0, -1))
        return 3.9 * x * (1 - x) + 1e-3 * np.sin(at.uv.x * at())

    found = []
    for workers, seconds in (1, np.inf), (3, np.inf), (2, 0):
        monkeypatch.setattr(native, "break_even", lambda *_, s=seconds, **__: s)
        cache._recent.clear()
        with cache.Lease(workers).in_use():
            start = Raster(lambda uv: 0.5 + 0.4 * pyrt.noise.Simplex(frequency=9)(uv), 450)
            found.append(start.iterated(step, 60).values)
    assert len(filled) == 6 and found[0].std() > 0.1
    assert np.array_equal(found[0], found[1]) and np.array_equal(found[0], found[2])


def test_the_cache_is_bounded_and_a_bake_keeps_what_it_reads(filled, monkeypatch):
    monkeypatch.setattr(cache, "KEPT_BYTES", 3 * 4 * 32**2)
    for soft in np.linspace(0.01, 0.1, 6):
        pyrt.bake(from_text(TILES), size=32, engine="godot", params={"soft": soft})
        assert cache.size() <= cache.KEPT_BYTES
    assert filled.count("Blurring a raster") == 6

    def texture(p):
        return sum(Raster(lambda uv, k=k: k * uv.x * (1 - uv.x))(p) for k in range(8)) / 8

    filled.clear()
    pyrt.bake(texture, size=32, engine="godot")
    assert len(filled) == 8


def test_functions_that_differ_only_in_what_they_reach_are_told_apart():
    class Gain:
        def __init__(self, gain):
            self.gain = gain

        def __call__(self, array):
            return array * self.gain

    def nested(gain):
        def helper(array, depth=1):
            return helper(array, 0) if depth else array * gain[0]

        return lambda array: helper(array)

    ones = Raster(np.ones((2, 2)))
    for gain in 2.0, 3.0:
        other, table = ones * gain, np.full(999, gain)
        for function in (
            Gain(gain),
            nested([gain]),
            functools.partial(np.multiply, gain),
            lambda array, other=other: array * other.values,
            lambda array, table=table: array * table[500],
        ):
            assert ones.filtered(function).values[0, 0] == gain
        seeded = Raster(pyrt.Perlin(int(gain), frequency=3), 8).values
        centres = pyrt.Vec2(*Raster(lambda uv: uv, 8).values.T)
        np.testing.assert_allclose(
            seeded.T, pyrt.Perlin(int(gain), frequency=3)(centres), atol=1e-5
        )


def test_a_raster_that_is_returned_is_read_at_the_point():
    def returned(p):
        return Raster(lambda uv: uv.x)

    baked = [pyrt.bake(f, size=8).values for f in (returned, lambda p: returned(p)(p.uv))]
    assert np.array_equal(*baked) and np.ptp(baked[0]) > 0.5


def test_a_filter_sees_an_edit_of_what_it_imports_or_has_cached(tmp_path, filled):
    (tmp_path / "t.py").write_text("""import functools, pyrt
@functools.lru_cache
def half():
    return 0.5
def lift(array):
    import helper
    return array + helper.LEVEL * half()
def texture(p):
    return pyrt.Raster(lambda uv: 0).filtered(lift)(p)""")
    for level in 0.25, 0.875:
        (tmp_path / "helper.py").write_text(f"LEVEL = {level}")
        baked = pyrt.bake(tmp_path / "t.py", size=8, backend="numpy", workers=1)
        assert baked.values[0, 0, 0] == level / 2
    assert filled.count("Filtering a raster") == 2
    ones = Raster(np.ones((2, 2)))
    for gain in 2, 3:
        cached = functools.lru_cache(lambda gain=gain: gain)
        assert ones.filtered(lambda array, cached=cached: array * cached()).values[0, 0] == gain


def test_an_image_parameter_leaves_the_command_its_own_flag(tmp_path, capsys):
    code = "import pyrt\ndef texture(p, sky: pyrt.ImageTexture | None = None):\n    return 0.5"
    (tmp_path / "t.py").write_text(code)
    words = ["--sky", "noon", "--size", "4", "--samples", "1", "-o", str(tmp_path / "t.png")]
    assert main(["render", str(tmp_path / "t.py"), *words]) == 0
    assert "--set sky=VALUE" in capsys.readouterr().err


def test_a_parameter_that_a_filter_reaches_through_an_object_still_counts():
    code = """import types, pyrt
def texture(p, gain=0.5):
    box, own = types.SimpleNamespace(gain=gain), pyrt.Raster(lambda uv: gain)
    return pyrt.Raster(lambda uv: 1).filtered(lambda a: a * box.gain * own.values)(p)"""
    file = from_text(code)
    file.steady = True
    for gain in 0.5, 0.25:
        assert pyrt.bake(file, size=4, params={"gain": gain}).values[0, 0, 0] == gain**2


@pytest.mark.parametrize("backend", ["auto", "numpy"])
@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("pyrt.Raster(lambda uv: uv.x * p.y)(p)", "cannot use the texture's `p`"),
        ("pyrt.Raster(lambda uv: uv.x * h)(p)", "cannot use the texture's `p`"),
        ("pyrt.Raster(h)(p)", r"Write pyrt.Raster\(lambda uv"),
        ("ramp.blurred(h)(p)", "cannot use the texture's `p`"),
        ("ramp.filtered(lambda a: a * h)(p)", "cannot use the texture's `p`"),
        ("ramp.iterated(lambda at: at() + h, 2)(p)", "cannot use the texture's `p`"),
        ("(ramp * h)(p)", r"raster\(p.uv\) \* x"),
        ("(h * ramp)(p)", r"raster\(p.uv\) \* x"),
        ("ramp.blurred(3 * k)(p)", "sigma must be a number from 0 to 1, not 1.5"),
        ("ramp.filtered(lambda a: a.T[:2])(p)", "the shape that it is given"),
        ("ramp.filtered(lambda a: a.nothing)(p)", "nothing"),
        ("np.maximum(ramp, 0.5)", r"read it: raster\(p.uv\)"),
        ("np.where(ramp > 0.5, p.x, 0.0)", "(read|Call) it"),
        ("pyrt.smoothstep(0, 1, ramp)", r"read it: raster\(p.uv\)"),
        ("pyrt.mix('red', 'blue', ramp)", "Call it at the point"),
        ("np.roll(h, 1)", "pyrt.Raster"),
        ("h - h.mean()", "pyrt.Raster"),
    ],
)
def test_a_slip_names_its_line_and_its_cause(backend, line, said):
    head = "import numpy as np, pyrt\nramp = pyrt.Raster(lambda uv: uv.x)\n"
    file = from_text(f"{head}def texture(p, k=0.5):\n    h = abs(p.x) / 9\n    return {line}")
    with pytest.raises(ValueError, match=f"line 5: .*{said}"):
        pyrt.bake(file, size=16, backend=backend)


def test_the_audit_reads_a_rasters_own_function():
    code = "import numpy as np, pyrt\ndef texture(p, k=9.0):\n    return pyrt.Raster(lambda uv: "
    with pytest.warns(pyrt.RenderWarning, match="line 3: .*magnifies the last bits of a sine"):
        pyrt.bake(from_text(code + "np.sin(k * uv.x) * 43758.5 % 1)(p)"), size=16)


def test_an_export_writes_each_raster_and_says_what_that_fixes(tmp_path, capsys):
    (tmp_path / "t.py").write_text(
        TILES.replace("(1 - soft)", "tint").replace("=1.0", "=1.0, tint=0.5")
    )
    assert main(["export", str(tmp_path / "t.py"), "-o", str(tmp_path / "out.glsl")]) == 0
    written, said = capsys.readouterr()
    assert written.split() == [str(tmp_path / name) for name in ("out.glsl", "out_raster1.png")]
    assert "no slider for gap, soft, lift, gain." in said
    text = (tmp_path / "out.glsl").read_text()
    assert "uniform float u_t_tint" in text and "u_t_gap" not in text and "gap=0.1" in text
    red = np.asarray(PIL.Image.open(io.BytesIO((tmp_path / "out_raster1.png").read_bytes())))[
        ..., 0
    ]
    assert np.corrcoef(red[2:-2, 2:-2].ravel(), tiles(1024).ravel())[0, 1] > 0.999
    assert main(["export", str(tmp_path / "t.py"), "-o", "-"]) == 1
    assert "Give -o a file" in capsys.readouterr().err


@pytest.mark.parametrize("backend", ["native", "numpy"])
def test_ctrl_c_ends_a_long_filter(tmp_path, backend):
    code = """import pathlib, pyrt
start = pyrt.Raster(lambda uv: uv.x).filtered(lambda a: pathlib.Path("begun").touch() or a)
texture = start.iterated(lambda at: (at(1, 0) + at(0, 1)) ** 0.9 / 2, 100_000)"""
    (tmp_path / "t.py").write_text(code)
    command = [sys.executable, "-m", "pyrt", "render", "t.py", "--backend", backend]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        while not (tmp_path / "begun").exists() and process.poll() is None:
            time.sleep(0.02)
        time.sleep(0.3)
        process.send_signal(signal.SIGINT)
        try:
            assert process.wait(60) == 130 and "Stopped." in process.stderr.read()
        finally:
            process.kill()
