"""No setting is lost, and none is shown where it was not asked for."""

import pytest
from driver import Playground, desktop, fragment, unpacked

from pyrt.library import presets
from pyrt.library.demos import DEMOS

TUNABLE = """\
from typing import Annotated
import pyrt
VIEW = "flat"
def texture(p, k: Annotated[float, pyrt.Range(0, 1)] = 0.25, j=1.0):
    return k * j
"""


def tune(playground):
    playground.load(TUNABLE)
    playground.run()
    playground.slide("K", 0.81)


def test_an_edited_default_stands_after_a_reload_and_before_the_first_run(playground):
    playground.follow("example=3_stripes")
    playground.finish()
    code = playground.code()
    playground.slide("Scale", 30)
    playground.editor.fill(code.replace("12.0", "5.0"))
    playground.page.reload()
    playground.run()
    assert playground.number("Scale") == 5

    playground.slide("Scale", 20)
    playground.follow("example=1_colour")
    playground.page.go_back()
    playground.until(playground.editor).to_contain_text("= 5.0")
    playground.run(code.replace("12.0", "6.0"))
    assert playground.number("Scale") == 6


def test_a_default_may_be_edited_through_a_constant(playground):
    code = "K = {}\nHALF = K / 2\n" + TUNABLE.replace("0.25", "HALF")
    playground.load(code.format(0.5), values={"k": 0.81})
    playground.run()
    assert playground.grey() == 0.81
    playground.run(code.format(0.72))
    assert playground.grey() == 0.36


def test_a_run_of_half_edited_code_erases_nothing(playground):
    tune(playground)
    for half_edited, grey in [
        ('VIEW = "flat"\ndef texture(p):\n    return 0.16', 0.16),
        ('VIEW = "flat"\ndef texture(p, k=0.36):\n    return k', 0.36),
        (TUNABLE.replace("(0, 1)", "(0, 0.5)"), 0.25),
    ]:
        playground.run(half_edited)
        assert playground.grey() == grey
    assert "default is used instead" in playground.notices.inner_text()
    playground.slide("J", 2)  # saves the draft, and is not refused for the other's sake
    assert playground.grey() == 0.5
    playground.slide("J", 1)
    playground.run(TUNABLE)
    assert playground.grey() == 0.81


def test_a_link_holds_no_setting_that_its_code_has_overruled(playground):
    tune(playground)
    playground.editor.fill(TUNABLE.replace("0.25", "0.36"))
    assert unpacked(playground.share())["values"] == {}


def test_reset_clears_only_what_is_on_show(playground):
    playground.load(TUNABLE, values={"k": 0.81, "gone": 2}, cameras={"ball": {"yaw": 9}})
    assert playground.button("Reset").is_disabled()
    playground.run()
    playground.button("Reset").click()
    assert playground.grey() == 0.25
    [draft] = playground.stored()
    assert (draft["values"], draft["cameras"]) == ({"gone": 2}, {"ball": {"yaw": 9}})


def test_each_view_keeps_its_camera_and_looking_makes_no_draft(playground):
    code = "def texture(p):\n    return abs(p.x) % 1"
    playground.load(code, options={"yaw": 30})
    playground.run()
    playground.choose("Spheres")
    playground.finish()
    playground.canvas.press("ArrowUp")
    playground.finish()
    playground.follow("example=1_colour")
    playground.page.go_back()
    playground.until(playground.editor).to_contain_text("abs")
    playground.run()
    for view, camera in (("spheres", {"pitch": 5}), ("flat", {}), ("ball", {"yaw": 30})):
        playground.choose(view)
        playground.finish()
        assert abs(playground.shown() - desktop(code, view, options=camera)).mean() < 0.5
    assert playground.stored() == []


def test_an_address_opens_what_it_names_and_the_tinkering_is_a_draft(playground):
    link = fragment({"code": TUNABLE.replace("j=1.0", "j=1.0, scale=4.0")})
    for address in ("example=3_stripes", "demo=marble", link):
        playground.follow(address)
        playground.run()
        original = playground.number("Scale")
        playground.slide("Scale", 7)
        playground.follow(address)
        playground.run()
        assert playground.number("Scale") == original != 7
    assert ["scale 7" in row for row in playground.drafts()] == [True] * 3

    playground.page.evaluate("sessionStorage.clear()")  # as closing the tab does
    playground.button("Open").click()
    playground.page.get_by_role("link", name="3_stripes.py").click()
    playground.until(playground.editor).to_contain_text("Stripes.")
    assert playground.finish() == "done"  # the site's own code needs no Run
    assert playground.number("Scale") == 7


def test_a_setting_in_one_tab_goes_on_top_of_anothers_edit(playground, home):
    playground.load("# start")
    playground.editor.fill("# old")
    second = Playground(playground.page.context, home)
    second.page.route("**/*.pack", lambda route: route.abort())  # it needs no Python
    second.follow()

    def saved_by(tab, text):
        tab.page.wait_for_function(
            "(text) => JSON.stringify(localStorage).includes(text)", arg=text
        )

    playground.editor.fill("# new")
    saved_by(second, "# new")
    second.choose("Flat")
    second.until(second.editor).to_have_text("# new")
    saved_by(playground, "flat")
    playground.editor.fill("# newer")
    second.page.close()
    assert [(draft["code"], draft["view"]) for draft in playground.stored()] == [
        ("# newer", "flat")
    ]


def test_text_typed_without_enter_outlives_a_reload(playground):
    page = playground.page
    playground.follow("example=3_stripes")
    playground.finish()
    playground.control("Scale").fill("17")
    page.reload()
    playground.until(playground.control("Scale")).to_have_value("17")

    playground.unfold()
    playground.control("Samples").fill("3")
    page.reload()
    playground.until(playground.control("Samples")).to_have_value("3")
    playground.control("File name").fill("zebra")
    page.reload()
    playground.until(playground.control("File name")).to_have_value("zebra.py")
    assert [draft["values"] for draft in playground.stored()] == [{"scale": "17"}]


def test_reset_and_stop_stop_the_clock(playground):
    playground.run(TUNABLE.replace("Range(0, 1)", "Range(0, 1), pyrt.Control(plays=0.01)"))
    clock = playground.control("K")
    for button in (playground.button("Reset"), playground.page.locator(".source .stop")):
        playground.button("Play").click()
        playground.until(clock).not_to_have_value("0.25")
        button.click()
        assert playground.page.locator(".play").inner_text() == "Play"
    assert playground.data("state") == "stopped"


def test_the_solar_system_promises_no_click_here():
    assert "click" not in DEMOS["solar"].file.text.lower()


def test_a_displaced_view_ends_on_the_fine_mesh_of_each_whole_number(playground):
    code = (
        'import numpy as np, pyrt\nVIEW = {"name": "plane", "options": {"displace": True}}\n'
        "def texture(p, ribs: int = 150):\n"
        "    return pyrt.Diffuse(0.7, bump=0.3 * np.sin(ribs * p.uv.x))\n"
    )
    assert playground.run(code) == "done"
    playground.slide("Ribs", 170)
    assert abs(playground.shown() - desktop(code, values={"ribs": 170})).mean() < 1


# As on a slow phone, the Python that compiles ahead hears nothing for two seconds.
SLOW_TO_PREPARE = """() => {
  const post = Worker.prototype.postMessage;
  Worker.prototype.postMessage = function (data, ...rest) {
    if (data.action === "prepare" && !window.preparer) {
      window.preparer = this;
      this.held = new Promise((resolve) => setTimeout(resolve, 2000));
    }
    if (data.action === "run") window.drawer = this;
    if (this.held) this.held.then(() => post.call(this, data, ...rest));
    else post.call(this, data, ...rest);
  };
}"""


@pytest.mark.new_pythons
def test_a_preset_that_was_pointed_at_is_drawn_as_on_the_desktop_by_the_same_python(playground):
    playground.follow("example=3_stripes")
    playground.finish()
    playground.page.evaluate(SLOW_TO_PREPARE)
    playground.button("Examples").click()
    link = playground.page.locator('#examples [href="#example=tiles"]')
    link.hover()
    playground.page.wait_for_function("() => !!window.preparer")
    link.click()
    playground.until(playground.control("Count")).to_be_visible()
    playground.slide("Count", 9)
    theirs = desktop(presets.source("tiles"), values={"count": 9})
    assert abs(playground.shown() - theirs).mean() < 1
    assert playground.page.evaluate("preparer === drawer")
