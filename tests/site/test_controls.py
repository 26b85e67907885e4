import re

import numpy as np
import pytest
from playwright.sync_api import expect

from tests.site.visitor import MARBLE, SMALL


@pytest.mark.parametrize(
    ("page", "name", "value"),
    [
        (MARBLE, "scale", "9"),
        (MARBLE, "octaves", "2"),
        (MARBLE, "distortion", "0"),
        (MARBLE, "seed", "7"),
        (MARBLE, "width", "50"),
        ("r205-perlin-smooth/", "blend", "hermite"),
        ("rings/", "dust", "#ff2200"),
        ("rings/", "shadows", "off"),
    ],
)
def test_control_changes_the_picture_and_its_link_gives_it_again(tab, page, name, value):
    before = tab.go(f"{page}?{SMALL}").pixels()
    tab.set(name, value)
    after = tab.pixels()
    assert not np.array_equal(before, after)
    assert tab.options()[name] == value.removeprefix("#")
    assert np.array_equal(tab.go(tab.page.url.removeprefix(tab.home)).pixels(), after)


def test_slider_works_by_keyboard_and_reset_undoes_it(tab):
    original = tab.go(MARBLE).pixels()
    tab.page.get_by_role("slider", name="Octaves").press("Home")
    assert not np.array_equal(tab.pixels(), original)
    assert tab.options() == {"octaves": "1"}
    tab.press("Reset")
    assert np.array_equal(tab.pixels(), original)
    assert tab.options() == {}


def test_drag_and_keys_move_the_camera(tab):
    before = tab.go(f"{MARBLE}?{SMALL}").pixels()
    box, mouse = tab.canvas.bounding_box(), tab.page.mouse
    mouse.move(box["x"] + 300, box["y"] + 100)
    mouse.down()
    mouse.move(box["x"] + 300 - box["width"] / 4, box["y"] + 150, steps=12)
    mouse.up()
    dragged = tab.options()
    assert float(dragged["yaw"]) == pytest.approx(45, abs=0.5) and float(dragged["pitch"]) > 0
    assert not np.array_equal(tab.pixels(), before)
    for key in ("ArrowLeft", "+"):
        tab.canvas.press(key)
    keyed = tab.options()
    assert float(keyed["yaw"]) == pytest.approx(float(dragged["yaw"]) + 5)
    assert keyed["zoom"] == "1.1"


def test_pinch_zooms(new_tab):
    tab = new_tab(has_touch=True).open(f"{MARBLE}?{SMALL}").wait()
    touch = tab.page.context.new_cdp_session(tab.page)
    for type, xs in (("touchStart", (300, 400)), ("touchMove", (250, 450)), ("touchEnd", ())):
        points = [{"x": x, "y": 300, "id": k} for k, x in enumerate(xs)]
        touch.send("Input.dispatchTouchEvent", {"type": type, "touchPoints": points})
    assert float(tab.options()["zoom"]) == pytest.approx(2, abs=0.01)


def test_preset_sets_the_controls_and_the_plot_follows(tab):
    before = tab.go(f"rings/?{SMALL}").pixels()
    curve, ticks = tab.page.locator(".plot polyline").first, tab.page.locator(".plot .axis span")
    expect(ticks.last).to_have_text("0.9")
    plotted = curve.get_attribute("points")
    tab.press("Saturn")
    assert not np.array_equal(tab.pixels(), before) and tab.size() == (96, 54)
    assert float(tab.page.input_value("#control-gap_width")) > 0
    expect(curve).not_to_have_attribute("points", plotted)
    tab.set("outer", 1.5)
    expect(ticks.last).to_have_text("1.4")


@pytest.mark.parametrize(
    ("path", "words"),
    [
        (f"{MARBLE}?width=0", ["width", "1 to 16384"]),
        (f"{MARBLE}?width=1e9", ["width", "1 to 16384"]),
        (f"{MARBLE}?samples=abc", ["samples", "from 1 to", "abc"]),
        (f"{MARBLE}?width=16000&height=16000", ["width × height", "48,000,000"]),
        (f"{MARBLE}?backend=<b>x</b>", ["back end", "<b>x</b>"]),
        ("rings/?inner=1.2", ["inner", "outer"]),
        ("rings/?inner=0.2", ["inner"]),
    ],
)
def test_bad_option_is_named_and_reset_recovers(tab, path, words):
    message = tab.go(path).wait("error").alert.inner_text()
    assert all(word in message.lower() for word in words), message
    assert ", line " not in message
    tab.press("Reset")
    expect(tab.page.locator(".view")).to_have_attribute("data-live", "", timeout=60_000)
    expect(tab.alert).to_be_empty()


def test_each_bad_option_is_named_until_it_is_mended(tab):
    tab.go(f"{MARBLE}?{SMALL}&scale=abc&octaves=3&workers=-1").wait("error")
    faults = tab.page.locator(".control:has([aria-invalid]) .fault")
    expect(tab.alert).to_have_text(re.compile(r"Scale must .*'abc'.\sWorkers must .*'-1'.$"))
    expect(faults).to_contain_text(["'abc'", "'-1'"])
    tab.set("scale", 2)
    expect(faults).to_have_text(["Must be a whole number from 0 to 64, not '-1'."])
    tab.set("workers", 1)
    expect(tab.wait().page.locator("[aria-invalid]")).to_have_count(0)
    tab.go("playground/?seed=x&samples=abc").wait("error")
    expect(tab.alert).to_have_text(re.compile(r"Samples must .*'abc'.\sseed must .*'x'.$"))


def test_options_work_as_people_type_them(tab):
    clean = tab.go(f"r205-perlin-smooth/?{SMALL}&blend=hermite").pixels()
    tab.go("r205-perlin-smooth/?Width=+96&HEIGHT=54.0&samples=4&blend=Hermite+&utm_source=x")
    assert np.array_equal(tab.pixels(), clean)
    assert tab.page.input_value("#control-blend") == "hermite"
    expect(tab.page.locator(".notices")).to_contain_text("'utm_source' is ignored")


@pytest.mark.parametrize("ratio", [1.25, 2, 3])
def test_fitted_canvas_settles_at_the_screens_pixels(new_tab, ratio):
    tab = new_tab(device_scale_factor=ratio, viewport={"width": 701, "height": 800})
    tab.open("r205-perlin-hash/?fit=yes&samples=1").wait()
    sizes = []
    for width in (701, 433):
        tab.page.set_viewport_size({"width": width, "height": 800})
        tab.page.wait_for_timeout(300)
        seen = tab.wait().watch_samples()
        box = tab.canvas.bounding_box()
        assert tab.size() == pytest.approx((box["width"] * ratio, box["height"] * ratio), abs=0.1)
        assert "width" not in tab.options()
        assert seen() == []
        sizes.append(tab.size())
    assert sizes[1] < sizes[0]
