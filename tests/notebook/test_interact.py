"""The widget, driven from Python. test_jupyter.py drives it from a page."""

import html
import io
import sys
import threading
from typing import Annotated, Literal

import ipywidgets
import numpy as np
import PIL.Image
import pytest

import pyrt
from pyrt import Control, Range
from pyrt.backends import engine


def dots(
    p,
    style: Literal["disc", "ring"] = "disc",
    hole: Annotated[float, Control(needs={"style": ["ring"]}, slider=(0, "rim"))] = 0.2,
    rim: Annotated[float, Range(0, 1), "Where it ends.", Control("Outer radius")] = 0.8,
    ink=(0.123, 0.4, 0.7),
    gain=0.2,
    lit=True,
    seed: int = 0,
):
    r = p.xz.length()
    return ink * gain * lit * (r < rim) * (r >= (hole if style == "ring" else 0))


def within(widget, kind):
    found = [widget] if isinstance(widget, kind) else []
    return found + [x for child in getattr(widget, "children", ()) for x in within(child, kind)]


def messages(panel):
    assert panel.wait(60)
    return within(panel, ipywidgets.HTML)[0].value


def small(texture, **options):
    return pyrt.interact(texture, 16, 12, **{"samples": 2, "backend": "wasm", **options})


def test_annotations_give_the_controls():
    panel = small(dots, view="flat", params={"gain": "0,5"}, backend="numpy")
    kinds = [type(control).__name__ for control in panel.controls.values()]
    assert " ".join(kinds) == "Dropdown FloatText FloatText ColorPicker FloatText Checkbox IntText"
    hole, rim, gain = within(panel, ipywidgets.FloatSlider)[:3]
    assert (hole.disabled, hole.max, rim.tooltip, gain.value) == (True, 0.8, "Where it ends.", 0.5)

    panel.controls["style"].value, rim.value = "ring", 0.1
    panel.controls["gain"].value = 1.25  # past its slider's end
    assert (hole.disabled, hole.max, gain.value) == (False, 0.1, 0.8)
    assert [panel.params[name] for name in ("hole", "rim", "gain")] == [0.2, 0.1, 1.25]
    assert tuple(panel.params["ink"]) == (0.123, 0.4, 0.7)
    assert messages(panel) == ""


def test_a_slider_compiles_nothing_and_the_picture_is_renders():
    panel = small(dots, samples=8)
    assert messages(panel) == ""
    before, first = engine.modules.misses, panel.image
    for value in (0.3, 0.4, 0.7):
        within(panel, ipywidgets.FloatSlider)[2].value = value
    panel.controls["ink"].value = "#ff8000"
    assert messages(panel) == "" and engine.modules.misses == before

    assert panel.params["gain"] == 0.7 and (panel.image.linear != first.linear).any()
    expected = pyrt.render(dots, 16, 12, 8, backend="wasm", params=panel.params, denoise=True)
    np.testing.assert_array_equal(panel.image.linear, expected.linear)
    assert within(panel, ipywidgets.Image)[0].value == expected.encode("png")


def test_it_refines_in_the_background_until_it_is_superseded_or_closed():
    panel = pyrt.interact(dots, 64, 48, 2**20, view="flat", backend="wasm")
    seen, changed = [], threading.Condition()

    def note(_):
        with changed:
            seen.append((panel.image.samples, panel.image.linear.max()))
            changed.notify()

    def until(condition):
        with changed:
            assert changed.wait_for(condition, 60)

    within(panel, ipywidgets.Label)[0].observe(note, "value")
    until(lambda: len(seen) >= 2)
    assert seen[0][0] < seen[1][0] and not panel.wait(0)
    panel.controls["gain"].value = 1.0
    until(lambda: seen[-1][1] > 0.6)
    panel.close()
    assert panel.wait(60) and panel.image.samples < 2**20


def test_errors_and_warnings_show_as_text_and_go_when_mended():
    def moody(p, mood: Literal["fine", "cross", "bright"] = "cross"):
        if mood == "cross":
            raise KeyError("<b>no</b>")
        return 0.5 + 0.1 * np.sin(p.x) + 50 * (mood == "bright")

    panel = small(moody)
    assert "<b>" not in messages(panel) and panel.image is None
    assert "test_interact.py, line" in messages(panel)
    assert "KeyError: '<b>no</b>'" in html.unescape(messages(panel))
    for view in ("flat", "ball"):
        within(panel, ipywidgets.Dropdown)[1].value = view
        assert "KeyError" in messages(panel)
    panel.controls["mood"].value = "bright"
    assert 'role="status"' in messages(panel) and "KeyError" not in messages(panel)
    panel.controls["mood"].value = "fine"
    assert messages(panel) == ""


def test_a_typed_number_out_of_range_is_told():
    panel = small(dots, view="flat", backend="numpy")
    panel.controls["rim"].value = 7
    assert "rim must be" in messages(panel)


def test_an_images_path_is_typed(tmp_path):
    def sign(p, logo: pyrt.ImageTexture | None = None):
        return logo(p.uv) if logo else 0.5

    panel = small(sign, view="flat", backend="numpy")
    panel.controls["logo"].value = str(tmp_path / "logo.png")
    assert "There is no file logo.png" in messages(panel)
    PIL.Image.new("L", (2, 2), 255).save(tmp_path / "white.png")
    panel.controls["logo"].value = str(tmp_path / "white.png")
    assert not messages(panel) and panel.image.linear.min() == pytest.approx(1)


def test_a_scene_keeps_its_shape_and_its_own_view_parameter():
    panel = pyrt.interact("rings", 32, samples=1, params={"view": "mask"}, backend="numpy")
    assert messages(panel) == "" and panel.params["view"] == "mask"
    png = within(panel, ipywidgets.Image)[0].value
    assert PIL.Image.open(io.BytesIO(png)).size == (32, 18)


@pytest.mark.parametrize(
    "wrong",
    [{"params": {"rim": 2}}, {"view": "bowl"}, {"samples": 0}, {"zom": 2}, {"backend": "fast"}],
)
def test_a_wrong_argument_is_raised_in_its_cell(wrong):
    with pytest.raises(ValueError, match="must be"):
        small(dots, **wrong)


def test_without_the_extra_it_says_what_to_install(monkeypatch):
    monkeypatch.setitem(sys.modules, "ipywidgets", None)
    with pytest.raises(ImportError, match=r"`notebook` extra.*pip install"):
        pyrt.interact(dots)
