import re

import numpy as np
import pytest
from driver import GREY, HEIGHT, WIDTH, desktop

from pyrt.library import presets
from tools.playground_api import api

STRIPES = """\
from typing import Annotated, Literal
import numpy as np
import pyrt

def texture(p, scale: Annotated[float, pyrt.Range(1, 20)] = 5.0, tint=(0.8, 0.4, 0.2)):
    return pyrt.mix(0.05, tint, 0.5 + 0.5 * np.sin(scale * p.z))
"""
CHOOSER = 'def texture(p, k: Literal["a"] = "a"):'
SCENE = """\
import pyrt
def wood(p):
    {}
scene = pyrt.Scene([pyrt.Sphere((0, 0, 0), 1, {})], pyrt.Camera((0, 0, 4), (0, 0, 0), 30))
"""


def test_write_break_and_fix_on_pauses_in_typing(playground):
    playground.load(GREY.format(0.25))
    playground.run()
    assert playground.grey() == 0.25
    good = playground.shown()

    playground.editor.fill(GREY.format("shade"))
    playground.until(playground.alert).to_contain_text("line 3")
    assert "'shade' is not defined" in playground.alert.inner_text()
    assert playground.page.locator(".cm-lintRange-error").all_inner_texts() == ["return shade"]
    assert np.array_equal(playground.shown(), good)

    playground.editor.fill(GREY.format(0.64))
    playground.until(playground.alert).to_be_empty()
    assert playground.grey() == 0.64
    assert playground.page.locator(".cm-lintRange-error").count() == 0


def test_a_slip_is_marked_on_its_line_in_plain_words(playground):
    for code, line, words in [
        ("x = 1\ndef texture(p)\n    return 1", "def texture(p)", "expected ':'"),
        ("def texture(p):\n    if p.x > 0:\n        return 1", "if p.x > 0:", "where("),
        ("x = 1\ndef texture(p):\n    p.x", "def texture(p):", "lack a `return`"),
        ("def texture(p):\n    raise SystemExit(3)", "raise SystemExit(3)", "SystemExit"),
        ("def texture(p):\n    return texture(p)", "return texture(p)", "recursion"),
        ('x = 1\nk = input("k?")', 'k = input("k?")', "becomes a control"),
        ('texture = 0.5\nVIEW = "sphere"', 'VIEW = "sphere"', "one of ball, spheres"),
        ("x = 1\nscene = 3", "scene = 3", "must be a pyrt.Scene"),
        (CHOOSER + "\n    return 1", CHOOSER, "from typing import Literal"),
        (SCENE.format("p.x", "wood"), "def wood(p):", "lack a `return`"),
        (SCENE.format("return p.x, p.y", "pyrt.Metal(wood)"), "def wood(p):", "not 2 values"),
        ("def texture(p):\n    return fbm(p)", "return fbm(p)", "noise.fbm(pyrt.Perlin(), p)"),
        ("def texture(p):\n    return max(p.x, 0)", "return max(p.x, 0)", "np.maximum(p.x, 0)"),
        ("def texture(p):\n    return p.x ^ 2", "return p.x ^ 2", "Write p.x ** 2"),
        ("import pyrt\npyrt.Worley()", "pyrt.Worley()", "Write pyrt.noise.Worley()"),
        ("import pyrt\npyrt.smoothstop", "pyrt.smoothstop", "mean pyrt.smoothstep?"),
        (SCENE.format("return pyrt.Perlin(p)", "wood"), "return pyrt.Perlin(p)", "Perlin()(p)"),
        ("x = 1", "", "Define `texture(p)`"),
    ]:
        assert playground.run(code) == "error"
        assert words in playground.alert.inner_text()
        assert "Traceback" not in playground.alert.inner_text()
        assert "".join(playground.page.locator(".cm-lintRange-error").all_inner_texts()) == line


def test_pyrt_is_imported_from_the_builds_bytecode(playground):
    """Its flags say that it is an unchecked hash. What Python compiles itself has a date."""
    read = "import pyrt\nprint(open(pyrt.__spec__.cached, 'rb').read(8)[4])\n"
    playground.load(read + "def texture(p):\n    return 0.5")
    playground.run()
    assert playground.output.inner_text() == "1\n"


def test_print_shows_real_values_once_and_follows_a_slider(playground):
    playground.load('print("top")\ndef texture(p, k=0.5):\n    print(k, p.x.dtype)\n    return k')
    playground.run()
    assert playground.output.inner_text() == "top\n0.5 float32\n"
    playground.control("K").fill("0.25")
    playground.control("K").blur()
    playground.until(playground.output).to_have_text("top\n0.25 float32\n")


def test_what_cannot_be_traced_runs_on_numpy_with_a_note(playground):
    playground.load("import numpy as np\n" + GREY.format("0.25 + 0 * np.sort(p.x)"))
    playground.run()
    assert playground.grey() == 0.25
    assert playground.canvas.get_attribute("data-backend") == "numpy"
    assert "line 4" in playground.notices.inner_text()
    assert "np.sort" in "".join(playground.page.locator(".cm-lintRange-warning").all_inner_texts())


def test_a_sine_hash_gets_a_note_and_a_mean_over_the_points_is_refused(playground):
    code = "import numpy as np\n" + GREY
    playground.load(code.format("np.sin(np.floor(9 * p.x)) * 43758.5 % 1"))
    assert playground.run() == "done"
    assert re.search(r"line 4.*noise\.hash", playground.notices.inner_text())
    assert playground.run(code.format("abs(p.x - p.x.mean())")) == "error"
    assert "looks across points" in playground.alert.inner_text()


def test_sliders_and_pickers_change_the_picture_and_trace_nothing(playground):
    traced = "not issubclass(type(p.x), np.ndarray)"
    count = f"print(len(traces)); traces.extend([1] * ({traced})); return"
    counting = "traces = []\n" + STRIPES.replace("return", count)
    playground.load(counting, view="spheres")
    playground.run()
    slider = playground.page.get_by_role("slider", name="Scale")
    assert [slider.get_attribute(end) for end in ("min", "max")] == ["1", "20"]
    counts = []
    for control, value in ((slider, "7"), (slider, "9"), (playground.control("Tint"), "#3366cc")):
        control.fill(value)
        playground.finish()
        counts.append(int(playground.output.inner_text()))
    assert counts[0] > 0 and len(set(counts)) == 1
    expected = desktop(STRIPES, "spheres", {"scale": 9, "tint": "#3366cc"})
    assert abs(playground.shown() - expected).mean() < 0.5


def test_a_setting_outlives_an_edit_but_not_a_new_default(playground):
    code = 'VIEW = "flat"\ndef texture(p, k={}):\n    return {}\n'
    playground.load(code.format(0.25, "k"))
    playground.run()
    playground.page.get_by_role("slider", name="K").fill("0.8")
    assert playground.grey() == 0.8
    playground.run(code.format(0.25, "k / 2"))
    assert playground.grey() == 0.4
    playground.run(code.format(0.5, "k / 2"))
    assert playground.grey() == 0.25


def test_a_parameter_may_share_a_name_with_an_option(playground):
    playground.load('VIEW = "flat"\ndef texture(p, width=0.25, extent=1.0):\n    return width')
    playground.run()
    playground.page.locator("#params").get_by_role("slider", name="Width").fill("0.5")
    assert playground.grey() == 0.5
    assert playground.shown().shape == (HEIGHT, WIDTH, 3)


def test_each_view_is_the_desktops_picture(playground):
    playground.load(STRIPES)
    playground.run()
    for view in ("spheres", "flat", "planet", "ball"):
        playground.choose(view)
        assert playground.finish() == "done"
        assert abs(playground.shown() - desktop(STRIPES, view)).mean() < 0.5
    playground.canvas.press("ArrowLeft")
    playground.finish()
    assert abs(playground.shown() - desktop(STRIPES, "ball", options={"yaw": 5})).mean() < 0.5


def test_the_flat_view_reads_out_unclipped_values(playground):
    extent = 9
    half = extent * WIDTH / HEIGHT / 2
    playground.load(GREY.format("p.x + 1"), options={"plane": "xy", "extent": extent})
    playground.run()
    cells = playground.page.locator(".inspector tbody td")
    playground.until(cells.first).not_to_be_empty()
    summary = [float(text) for text in cells.all_inner_texts()]
    assert summary == pytest.approx([1, 1 - half, 1, 1 + half], abs=0.01)
    corners = playground.page.locator(".inspector polygon").first.get_attribute("points").split()
    assert all(float(corner.split(",")[1]) < 0.02 for corner in corners[1:-1])  # evenly spread

    box = playground.canvas.bounding_box()
    playground.canvas.hover(position={"x": 0.75 * box["width"], "y": 0.25 * box["height"]})
    playground.until(cells.first).not_to_have_text("1.000")
    assert float(cells.first.inner_text()) == pytest.approx(1 + half / 2, abs=0.05)
    point = playground.page.locator(".point").inner_text().strip("p= ()").split(",")
    assert float(point[1]) == pytest.approx(extent / 4, abs=0.05)


def test_completions_and_signatures_come_from_the_library(playground):
    page = playground.page
    playground.load("import pyrt\nfrom pyrt import noise\ngrain = pyrt.Perlin(1)\n")
    playground.editor.press("Control+End")
    for typed, offered in (
        ("pyrt.smo", "smoothstep"),
        ("grain.tu", "turb"),
        ("noise.rid", "ridged"),
    ):
        page.keyboard.type(f"\n{typed}")
        playground.until(page.get_by_role("listbox").get_by_role("option").first).to_contain_text(
            offered
        )
        page.keyboard.press("Escape")
    page.keyboard.type("\ngrain.turb(p, ")
    strip = page.locator(".help .signature")
    playground.until(strip.locator("strong")).to_have_text("depth=7")
    assert "absolute value of a sum" in strip.inner_text()


def write(playground, code):
    """Replaces the code, and types its last character."""
    playground.editor.press("Control+a")
    playground.page.keyboard.insert_text(code[:-1])
    playground.page.keyboard.type(code[-1])


def test_a_dot_offers_what_that_kind_of_value_has(playground):
    labels = playground.page.locator(".cm-completionLabel")
    for code, first in (
        ("p.", ["uv", "normal", "x", "y", "z", "xy", "xz", "yz"]),
        ("p.uv.", ["x", "y", "yx", "length", "normalized", "dot", "cross", "rotate"]),
        ("old = p.material\nold.", ["replace", "color", "roughness"]),
        ("p.material.replace(ior=2).sheen.", ["x", "y", "z"]),
        ("p.ver", ["vertex_color"]),
        ("def texture(q): q.", ["uv", "normal"]),
        ("v = p.xz.rotate(0.3)  # turned\nv.", ["x", "y", "yx"]),
        ("pyrt.patterns.bricks(p.wrap(2)).", ["cell", "edge", "kind", "random", "uv"]),
    ):
        write(playground, code)
        playground.until(labels.nth(len(first) - 1)).to_have_text(first[-1])
        assert labels.all_inner_texts()[: len(first)] == first
        assert not {"argmax", "cumsum", "layout", "moved_to"} & set(labels.all_inner_texts())


def test_help_stresses_the_parameter_at_the_cursor(playground):
    strip = playground.page.locator(".help .signature")
    for code, signature, stressed in (
        ("np.maximum(p.x, ", "np.maximum(x1, x2)", ["x2"]),
        ("np.where(p.x > 0, ", "np.where(condition, x, y)", ["x"]),
        ("pyrt.Perlin(1, ", "pyrt.Perlin(seed=0, *, frequency=1, period=0)", []),
        ("pyrt.sdf.union(a, b, ", "pyrt.sdf.union(first, *others, smooth=0.0)", ["*others"]),
    ):
        write(playground, code)
        playground.until(strip.locator("code").first).to_have_text(signature)
        assert strip.locator("strong").all_inner_texts() == stressed


def test_every_function_has_a_signature_and_nothing_private_is_offered():
    for scope in api().values():
        for name, entry in scope.items():
            assert name == "__call__" or not name.startswith("_")
            assert "params" in entry or entry["kind"] not in ("function", "method"), name
            assert not any(param.startswith("_") for param in entry.get("params", ())), name


def test_help_can_be_read_whole_on_a_phone(playground):
    page, size = playground.page, playground.page.viewport_size
    page.set_viewport_size({"width": 390, "height": 720})
    try:
        write(playground, "pyrt.mix(0, 1, pyrt.noise.Worley) ")
        for _ in range(4):  # onto the name, as a tap would
            page.keyboard.press("ArrowLeft")
        playground.button("More").click()
        text = page.locator(".help .text")
        assert text.evaluate("(box) => box.scrollWidth <= box.clientWidth")
        last = text.locator("li").last
        playground.until(last).to_contain_text("a random value for each region")
        last.scroll_into_view_if_needed()
        playground.until(last).to_be_in_viewport(ratio=0.9)
        playground.button("Less").click()
        playground.until(last).to_be_hidden()
    finally:
        page.set_viewport_size(size)


@pytest.mark.parametrize(("key", "code"), [("Enter", "x = ab\n"), ("Tab", "x = abs")])
def test_tab_accepts_a_completion_and_enter_ends_the_line(playground, key, code):
    page = playground.page
    playground.editor.fill("x = a")
    page.keyboard.type("b")
    playground.until(page.get_by_role("listbox").get_by_role("option").first).to_have_text("abs")
    page.wait_for_timeout(150)  # a list that has only just opened ignores keys
    page.keyboard.press(key)
    assert playground.code() == code


def test_a_bad_argument_is_reported_on_the_line_that_gave_it(playground):
    assert playground.run("import pyrt\npyrt.Rings(inner=1, outer=0.6)") == "error"
    assert playground.alert.inner_text().startswith("texture.py, line 2: ")


def test_the_examples_hold_every_preset_and_a_path_to_marble(playground):
    page = playground.page
    playground.button("Examples").click()
    links = page.locator("#examples a").evaluate_all("(links) => links.map((a) => a.hash)")
    assert {f"#example={name}" for name in presets.NAMES} <= set(links)
    page.get_by_role("link", name="One colour").click()
    titles = "One colour", "Position", "Stripes", "Noise", "Turbulence", "Marble", "Painting over"
    for title in titles:
        playground.until(playground.editor).to_contain_text(f'"""{title}.')
        assert playground.finish() == "done"
        assert not playground.notices.inner_text()
        if title != titles[-1]:
            page.get_by_role("link", name="Next:").click()


def test_a_file_may_define_a_whole_scene(playground):
    playground.follow("example=materials")
    assert playground.finish() == "done"
    assert playground.page.get_by_role("radio").count() == 1
    assert playground.page.get_by_role("radio", name="Scene").is_checked()
    assert playground.shown().std() > 20
