import pytest
from driver import GREY
from visitor import VIOLATIONS

from tools.environment import ROOT

AXE = (ROOT / "node_modules/axe-core/axe.min.js").read_text("utf-8")


def violations(page):
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE)
    found = page.evaluate(VIOLATIONS)
    return [(fault["id"], node["target"]) for fault in found for node in fault["nodes"]]


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_axe_finds_nothing_and_nothing_overflows(playground, scheme, width):
    page = playground.page
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 720})
    playground.load(GREY.format(0.5), view="flat")
    assert violations(page) == []
    playground.follow("example=6_marble")
    page.get_by_role("radio", name="Flat").check()
    page.locator(".inspector tbody tr").first.wait_for()
    page.locator("summary", has_text="Image").click()
    assert playground.run('print("said")\nwrong = "text" + 1  # a slip') == "error"
    assert violations(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= width
    for name in ("Examples", "Open", "Export", "Share"):
        playground.button(name).click()
        sheet = page.get_by_role("dialog", name=name)
        for box in (sheet, sheet.locator(".contents")):
            assert box.evaluate("(box) => box.scrollWidth <= box.clientWidth")
        assert violations(page) == []
        page.keyboard.press("Escape")


def test_the_keyboard_alone_writes_runs_and_slides(playground):
    page, keys = playground.page, playground.page.keyboard

    def tab_to(target):
        for _ in range(20):
            keys.press("Tab")
            if target.evaluate("(target) => target === document.activeElement"):
                return
        pytest.fail(f"Tab never reaches {target}")

    playground.load('VIEW = "flat"')
    page.locator("main h1").focus()
    tab_to(playground.editor)
    keys.press("Control+End")
    keys.type("\ndef texture(p, grey=0.25):\nreturn grey")
    keys.press("Control+Enter")
    assert playground.grey() == 0.25
    keys.press("Escape")  # closes the list of completions
    keys.press("Escape")
    tab_to(page.get_by_role("slider", name="Grey"))
    keys.press("ArrowRight")
    assert playground.grey() == 0.26


def test_fitted_canvas_follows_a_resize_that_a_request_overtakes(playground):
    playground.run("texture = 0.5")
    playground.page.locator("select.size").select_option("fit")
    assert playground.finish() == "done"
    with playground.page.expect_download():
        playground.page.evaluate(
            """() => {
              document.querySelector(".frame").style.width = "160px";
              document.querySelector("#export [value=glsl]").click();
            }"""
        )
    playground.until(playground.canvas).to_have_attribute("width", "160")
    assert (playground.finish(), playground.size()) == ("done", (160, 90))
