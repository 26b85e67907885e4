"""Stop, the gate before a link's code, and the isolation of whatever runs."""

import pytest
from driver import GREY, fragment

from tests.site.intruder import intruder, listening

FOREVER = 'print("looping")\nwhile True: pass'
HOARD = "import numpy as np\nnp.kept = []\nwhile True: np.kept.append(np.empty(2**26, 'u1'))"
MARKUP = "<img src=x id=injected><b id=injected>"


def test_stop_answers_an_endless_loop_and_the_next_run_works(playground):
    playground.load('while True: print("looping")')
    playground.button("Run").click()
    playground.until(playground.output).to_contain_text("Output stops at")
    hint = playground.page.get_by_text("endless loop, press Stop")
    playground.until(hint).to_be_visible()
    stopping = "(stop) => (stop.click(), document.querySelector('canvas').dataset.state)"
    assert playground.button("Stop").evaluate(stopping) == "stopped"
    assert not hint.is_visible()
    playground.run(GREY.format(0.25))
    assert playground.grey() == 0.25


def test_stop_works_while_python_loads(newcomer):
    held = []
    newcomer.page.route("**/stdlib.pack", lambda route: held.append(route))
    newcomer.load(FOREVER)
    newcomer.button("Run").click()
    assert newcomer.canvas.get_attribute("data-state") == "loading"
    newcomer.button("Stop").click()
    assert newcomer.canvas.get_attribute("data-state") == "stopped"
    held[0].continue_()
    newcomer.ready()
    newcomer.page.wait_for_timeout(500)
    assert not newcomer.output.text_content()
    newcomer.run(GREY.format(0.25))
    assert newcomer.grey() == 0.25


def test_mended_code_replaces_a_loop_without_stop(playground):
    playground.load(FOREVER)
    playground.button("Run").click()
    playground.until(playground.output).to_contain_text("looping")
    playground.editor.fill(GREY.format(0.25))
    assert playground.grey() == 0.25


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (
            HOARD,
            "memory",
        ),
        ("import os\nos._exit(1)", "Python stopped"),
    ],
)
def test_run_works_after_python_is_spent(playground, code, words):
    playground.load(code)
    assert playground.run() == "error"
    assert words in playground.alert.inner_text()
    playground.run("import numpy as np\nroom = np.empty(2**27, 'u1')\n" + GREY.format(0.25))
    assert playground.grey() == 0.25
    playground.errors.clear()  # the dying worker's


def test_a_links_code_runs_only_on_run(newcomer):
    page = newcomer.page
    # Every request that the page sends to a worker.
    page.add_init_script("""{
      const post = Worker.prototype.postMessage;
      window.sent = [];
      Worker.prototype.postMessage = function (data) {
        sent.push(data.code ?? "");
        post.call(this, data);
      };
    }""")

    def ran():
        return any("stranger" in code for code in page.evaluate("sent"))

    def try_everything_else():
        newcomer.editor.press("Control+End")
        page.keyboard.type("# edited")
        page.get_by_role("radio", name="Planet").check()
        page.get_by_label("Size", exact=True).select_option("400×225")
        assert newcomer.button("Reset").is_disabled()
        newcomer.canvas.press("ArrowLeft")
        newcomer.button("Export").click()
        newcomer.button("Colour").click()
        newcomer.until(newcomer.tray).to_contain_text("Press Run first")
        page.keyboard.press("Escape")
        page.wait_for_timeout(800)

    newcomer.follow()  # a first visit's example runs, and so opens the gate
    assert newcomer.finish() == "done"
    newcomer.load('print("stranger")\ndef texture(p, scale=1.0):\n    return 0.5\n')
    assert "Read it, then press Run" in page.locator(".invitation").inner_text()
    assert page.get_by_role("slider").count() == 0
    try_everything_else()
    assert not ran()

    page.reload()
    newcomer.ready()
    try_everything_else()
    assert not ran()
    newcomer.button("Run").click()
    newcomer.until(newcomer.output).to_have_text("stranger")
    assert ran()


def test_a_demos_address_cannot_smuggle_code_in(playground):
    for setting in ("scale=print(1)", 'blend=x"+print(1)+"', "seed=1e99", "scale=1,2,3"):
        playground.follow(f"demo=smooth&{setting}")
        name = setting.split("=")[0]
        playground.until(playground.notices).to_contain_text(f"{name} must be")
        assert "print" not in playground.code()


@pytest.mark.new_pythons
def test_code_reaches_neither_another_origin_nor_the_page_nor_storage(playground):
    with listening() as (other, heard):
        playground.load(intruder(other))
        page = playground.page
        page.evaluate("void (new BroadcastChannel('page').onmessage = () => (window.hailed = 1))")
        assert playground.run() == "done"
        page.wait_for_timeout(1000)
        assert playground.output.inner_text() == "origin null\n"
        assert page.evaluate("window.hailed") is None
        assert page.evaluate("caches.keys()") == heard == []
    playground.errors.clear()  # the worker's refused requests


@pytest.mark.new_pythons
def test_one_files_tampering_does_not_outlive_it(playground):
    playground.load("import pyrt\npyrt.planted = 1\ntexture = 0.5")
    assert playground.run() == "done"
    playground.load("import sys, pyrt\nprint(hasattr(pyrt, 'planted'))\ntexture = 0.5")
    playground.run()
    assert playground.output.inner_text() == "False\n"


def test_output_errors_and_names_stay_text(playground):
    page = playground.page
    playground.load(
        f"from typing import Literal\nprint({MARKUP!r})\n"
        f"def texture(p, kind: Literal[{MARKUP!r}] = {MARKUP!r}):\n    return 0.5\n",
        name=MARKUP,
    )
    playground.run()
    assert playground.output.inner_text() == f"{MARKUP}\n"
    assert playground.control("Kind").input_value() == MARKUP
    playground.run(f"raise ValueError({MARKUP!r})")
    assert MARKUP in playground.alert.inner_text()
    page.locator(".cm-lintRange-error").first.hover()
    playground.until(page.locator(".cm-diagnostic")).to_have_text(MARKUP)
    assert page.locator("#injected").count() == 0


@pytest.mark.new_pythons
def test_forged_replies_stay_text_and_save_nothing(playground):
    downloads = []
    playground.page.once("download", lambda download: downloads.append(download))
    forging = f"""import js
from pyodide.ffi import to_js
text = {MARKUP!r}
param = dict(name=text, label=text, help=text, choices=[text], kind="choice")
param.update(default=1, value=1)
for id in range(500):
    for kind in ("file", "notice", "print", "fault", "source"):
        fields = dict(name="x.html", payload=text, message=text, text=text, line=text, view=text)
        params = [param, None, dict(param, kind="constructor")]
        js.postMessage(to_js(dict(fields, id=id, type=kind, params=params)))
texture = 0.5
"""
    playground.follow(fragment({"code": forging}))
    assert playground.run() == "done"
    assert playground.notices.inner_text() == MARKUP
    assert playground.page.locator("#injected").count() == 0
    assert not downloads
