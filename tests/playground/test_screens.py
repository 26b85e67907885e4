"""The picture and its errors stay in view while the code or a control is edited."""

import pytest
from driver import fragment

LONG = "".join(f"# line {k}\n" for k in range(80))
MANY = ", ".join(f"k{k}=0.5" for k in range(16))
CODE = f"{LONG}def texture(p, {MANY}):\n    return k0"

# Whether all of a box is on the screen, with nothing from outside it over its top or bottom.
IN_VIEW = """(node) => {
  const { left, right, top, bottom } = node.getBoundingClientRect();
  const own = (y) => node.contains(document.elementFromPoint((left + right) / 2, y));
  const inside = left >= 0 && right <= innerWidth && top >= 0 && bottom <= innerHeight + 1;
  return inside && own(top + 2) && own(bottom - 2);
}"""


@pytest.mark.parametrize("screen", [(390, 720), (320, 568), (844, 390), (568, 320), (1366, 650)])
def test_the_picture_stays_in_view(shared_tab, screen):
    playground = shared_tab  # one file stays open, so one Python serves every screen
    page = playground.page
    page.set_viewport_size(dict(zip(("width", "height"), screen, strict=True)))
    frame, line = page.locator(".frame"), page.locator(".cm-activeLine")

    def seen(*boxes):
        page.evaluate("new Promise((done) => requestAnimationFrame(() => setTimeout(done, 50)))")
        return [box.evaluate(IN_VIEW) for box in boxes] == [True] * len(boxes)

    if not playground.editor.count():
        playground.follow(fragment({"code": ""}))
    playground.run(CODE)
    for name in ("K15", "K1"):
        slider = page.get_by_role("slider", name=name, exact=True)
        slider.focus()
        assert seen(frame, slider)

    playground.editor.press("Control+End")
    assert seen(frame, line)
    page.keyboard.type(" + slip ")
    playground.until(playground.alert).to_contain_text("slip")
    assert seen(frame, line, playground.alert)
    page.evaluate("scrollBy(0, 60)")
    page.keyboard.press("Control+Home")
    assert seen(line, playground.alert)
    assert page.evaluate("document.documentElement.scrollWidth") <= screen[0]


def test_new_controls_do_not_move_the_editor_on_a_phone(playground):
    page = playground.page
    page.set_viewport_size({"width": 390, "height": 720})
    page.evaluate("document.body.style.overflowAnchor = 'none'")  # as in Safari
    playground.run("def texture(p):\n    return 0.5")
    playground.editor.press("Control+Home")
    for key in ("End", "ArrowLeft", "ArrowLeft"):
        page.keyboard.press(key)
    before = playground.editor.bounding_box()["y"]
    page.keyboard.insert_text(", a=1.0, b=2.0")
    page.get_by_role("slider", name="B", exact=True).wait_for()
    assert playground.editor.bounding_box()["y"] == pytest.approx(before, abs=1)


def test_a_long_status_is_not_cut_off_on_a_phone(playground):
    playground.page.set_viewport_size({"width": 320, "height": 568})
    playground.run("texture = 0.5")
    short, long = playground.page.locator(".status").evaluate(
        """(node) => ["Paused", "Reading Sci-Fi Helmet (final, with its straps).gltf…"]
        .map((text) => {
          node.textContent = text;
          return [node.scrollWidth - node.clientWidth, node.offsetHeight];
        })"""
    )
    assert long == short and short[0] == 0


def test_run_is_in_sight_where_the_page_asks_for_it(playground):
    playground.page.set_viewport_size({"width": 390, "height": 664})
    playground.page.evaluate("scrollTo(0, 0)")
    playground.load("texture = 0.5")
    run = playground.page.locator(".frame").get_by_role("button", name="Run")
    assert run.evaluate(IN_VIEW)
    run.click()
    assert playground.finish() == "done" and run.count() == 0
