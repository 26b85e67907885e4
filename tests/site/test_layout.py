"""The controls and their picture stay together, on a laptop and on a phone."""

import re

import pytest
from playwright.sync_api import expect

from pyrt.library.demos import DEMOS
from tests.site.visitor import SMALL, Tab

SCREENS = {"laptop": (1366, 650), "upright": (390, 720), "landscape": (750, 340)}
# Those of some nodes that another lies over.
OVERLAPPED = """(nodes, cover) => {
  const a = cover.getBoundingClientRect();
  const meets = (b) =>
    a.left < b.right && b.left < a.right && a.top < b.bottom - 0.5 && b.top < a.bottom - 0.5;
  return nodes.filter((node) => meets(node.getBoundingClientRect())).map((node) => node.outerHTML);
}"""
# Notes the next event of a type. It first lets a script's scroll be drawn, and send its events.
LISTEN = """async (type) => {
  for (let frames = 0; frames < 3; frames++) await new Promise(requestAnimationFrame);
  window.heard = false;
  addEventListener(type, () => (window.heard = true), { once: true });
}"""


@pytest.fixture(scope="module")
def touch_tab(browser, home):
    with browser.new_context(has_touch=True, is_mobile=True) as context:
        yield Tab(context, home).open("")


def visit(tab, screen):
    width, height = SCREENS[screen]
    tab.page.set_viewport_size({"width": width, "height": height})
    return tab.go(f"rings/?{SMALL}").wait()


def uncovered(locator):
    """Whether it lies whole on the screen, with nothing over its centre."""
    return locator.evaluate(
        """(node) => {
          const { x, y, width, height, right, bottom } = node.getBoundingClientRect();
          const top = document.elementFromPoint(x + width / 2, y + height / 2);
          const inside = x >= 0 && y >= -1 && right <= innerWidth && bottom <= innerHeight + 1;
          return inside && node.contains(top);
        }"""
    )


@pytest.mark.parametrize("screen", SCREENS)
def test_the_picture_and_an_error_stay_in_view_and_nothing_moves(touch_tab, screen):
    tab = visit(touch_tab, screen)
    tab.unfold()
    for name in ("shadows", "gap_width", "dust", "seed", "zoom", "samples", "sun_elevation"):
        control = tab.page.locator(f"#control-{name}")
        control.evaluate("(control) => control.scrollIntoView({ block: 'nearest' })")
        assert uncovered(control) and uncovered(tab.page.locator(".frame")), name
    assert tab.page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    below = tab.page.locator("#control-outer")
    control.fill("200")
    before = below.bounding_box()
    control.press("Enter")
    message = "Sun height must be a number from -90 to 90, not '200'."
    expect(tab.alert).to_have_text(message)
    expect(control).to_have_attribute("aria-invalid", "true")
    fault = tab.page.locator(".control", has=control).locator(".fault")
    expect(fault).to_have_text("Must be a number from -90 to 90, not '200'.")
    assert uncovered(tab.alert) and below.bounding_box() == before
    tab.set("sun_elevation", 20)
    expect(tab.wait().page.locator("[aria-invalid]")).to_have_count(0)


@pytest.mark.parametrize("screen", SCREENS)
def test_an_error_is_whole_and_covers_no_other_control(touch_tab, screen):
    tab = visit(touch_tab, screen)
    fault = tab.page.locator(".fault:not(:empty)")
    others = tab.page.locator(".control:not(:has([aria-invalid])) > *, .panel summary")
    for name, wrong, right in (("inner", 1.2, 0.5), ("width", 0, 96)):  # with help, and without
        tab.set(name, wrong)
        tab.wait("error")
        assert others.evaluate_all(OVERLAPPED, fault.element_handle()) == []
        assert fault.evaluate("(fault) => fault.scrollHeight <= fault.clientHeight + 1")
        expect(tab.page.locator("small", has=fault).locator(".about")).to_be_hidden()
        tab.set(name, right)
        tab.wait()


def test_the_hint_lies_clear_of_the_picture(touch_tab):
    page = visit(touch_tab, "upright").page
    hint = page.get_by_text("Drag to orbit")
    expect(hint).to_be_visible()
    assert page.locator(".frame, .status").evaluate_all(OVERLAPPED, hint.element_handle()) == []


def test_the_navigation_fits_a_phone_and_reaches_every_demo(touch_tab):
    page = visit(touch_tab, "upright").page
    page.set_viewport_size({"width": 360, "height": 720})
    nav, more = page.locator("nav"), page.locator("nav summary")
    assert nav.bounding_box()["height"] < 2 * more.bounding_box()["height"]
    more.tap()
    links = nav.get_by_role("link").all()
    paths = [link.get_attribute("href") for link in links]
    demos = [f"../{demo.slug}/" for demo in DEMOS.values()]
    assert paths == [*demos, "../playground/", "../docs/"]
    assert all(map(uncovered, links))
    page.locator("h1").tap()
    expect(nav.get_by_role("link", name="Globe")).to_be_hidden()
    more.tap()
    nav.get_by_role("link", name="Globe").tap()
    expect(page.locator("h1")).to_have_text("Globe")
    touch_tab.wait().set("texels", 32)
    touch_tab.wait()
    assert touch_tab.errors == []


def test_a_scroll_may_start_on_a_slider_and_a_slide_moves_it(touch_tab):
    tab = visit(touch_tab, "upright")
    slider = tab.page.get_by_role("slider", name="Sun direction")
    finger = tab.page.context.new_cdp_session(tab.page)

    def swipe(start, across, down, until):
        """Gives the setting, and how far the page has moved, once it has heard that event."""
        slider.evaluate("(slider) => slider.scrollIntoView({ block: 'center' })")
        tab.page.evaluate(LISTEN, until)
        box, top = slider.bounding_box(), tab.page.evaluate("scrollY")
        assert box["height"] >= 44
        x, y = box["x"] + start * box["width"], box["y"] + box["height"] / 2
        for k, type in enumerate(["touchStart", *["touchMove"] * 6]):
            point = {"x": x + across * k / 6, "y": y + down * k / 6}
            finger.send("Input.dispatchTouchEvent", {"type": type, "touchPoints": [point]})
        finger.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
        tab.page.wait_for_function("() => window.heard")
        return tab.page.input_value("#control-sun_azimuth"), tab.page.evaluate("scrollY") - top

    for start in (0.85, 0.5):  # on the track, and on the thumb
        value, scrolled = swipe(start, 12, -120, until="scrollend")
        assert (value, slider.input_value()) == ("0", "0") and scrolled > 50
        assert float(tab.options().get("sun_azimuth", 0)) == 0
    value, _ = swipe(0.5, 90, 5, until="touchend")
    assert float(value) == pytest.approx(95, abs=15)
    expect(tab.page).to_have_url(re.compile(f"sun_azimuth={value}(&|$)"))


def test_a_tap_on_a_sliders_track_moves_it_there(touch_tab):
    tab = visit(touch_tab, "upright")
    slider = tab.page.get_by_role("slider", name="Sun direction")
    box = slider.bounding_box()

    def tap(x):
        slider.tap(position={"x": x, "y": box["height"] / 2})
        return float(tab.options().get("sun_azimuth", 0))

    assert tap(box["width"] / 2 + 8) == 0  # on the thumb
    assert tap(box["width"] * 0.75) == pytest.approx(97, abs=3)
    assert tap(2) == -180
