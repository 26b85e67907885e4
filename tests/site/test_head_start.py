"""A demo's default picture is live before Python is, and Python goes on from it."""

import numpy as np
import pytest
from playwright.sync_api import expect

import pyrt
from bench import startup
from pyrt.library.demos import DEMOS
from tests.site.visitor import MARBLE, PATIENCE_MS, SMALL, decode

PYTHON = "**/worker.pack"
# Pauses after the first sample, and lists every count of samples that the canvas shows.
PAUSE_EARLY = """window.counts = [];
new MutationObserver(([{ target }]) => {
  const samples = Number(target.dataset.samples);
  if (samples && !counts.length) document.querySelector(".pause").click();
  if (samples || counts.length) counts.push(samples);
}).observe(document, { subtree: true, attributeFilter: ["data-samples"] });"""

PAUSE_AT_ONCE = 'addEventListener("pageready", () => document.querySelector(".pause").click())'
# Opens and closes a picture of one tile, and keeps only a weak reference to its sums.
DRAW = """(pixels) => {
  const tiles = early.pool.open({ pixels, tile: pixels, workers: 1 });
  window.drawn = new WeakRef(tiles.sums()[0]);
  tiles.close();
}"""


def desktop(name, samples):
    demo = DEMOS[name]
    image = pyrt.render(demo.file, *demo.file.view.size, samples, backend="wasm")
    return decode(image.encode("png")).astype(int)


def shown(tab):
    return decode(tab.png())


def hold_python(tab):
    held = []
    tab.page.route(PYTHON, lambda route: held.append(route))
    return held


def test_each_demo_shows_the_desktops_samples_with_no_python(new_tab):
    tab = new_tab()
    tab.page.route("**/*.{pack,wasm,whl}", lambda route: None)
    tab.page.add_init_script(PAUSE_EARLY)
    for name, demo in DEMOS.items():
        tab.open(f"{demo.slug}/").wait("stopped")
        assert np.abs(shown(tab) - desktop(name, int(tab.data("samples")))).mean() < 0.2, name
        # Two bring an image, and the solar system has a dozen materials in its kernel.
        budget = {"globe": 700e3, "finale": 700e3, "solar": 210e3}.get(name, 160e3)
        assert 30e3 < tab.page.evaluate(startup.FETCHED) < budget, name
    assert tab.errors == []


def test_python_goes_on_from_a_paused_picture_and_saves_it(new_tab):
    tab = new_tab()
    held = hold_python(tab)
    tab.page.add_init_script(PAUSE_EARLY)
    before = shown(tab.open(MARBLE).wait("stopped"))
    expect(tab.page.locator(".status")).to_contain_text("Loading Python")
    tab.ask_for("PPM")
    expect(tab.page.locator(".saving")).to_contain_text("Saving when Python has loaded.")
    with tab.page.expect_download() as download:
        held[0].continue_()
    assert np.abs(decode(download.value.path().read_bytes()).astype(int) - before).max() <= 1
    assert tab.data("state") == "stopped" and np.array_equal(shown(tab), before)
    expect(tab.page.locator(".status")).not_to_contain_text("Python")

    tab.press("Resume")
    assert np.abs(tab.pixels() - desktop("marble", 100)).mean() < 0.1
    counts = tab.page.evaluate("counts")
    assert counts == sorted(set(counts))
    assert tab.errors == []


def test_a_denoised_picture_needs_no_python_which_then_saves_the_same(new_tab):
    tab, kernels = new_tab(), []
    held = hold_python(tab)
    tab.page.on("request", lambda sent: sent.url.endswith(".kernel") and kernels.append(sent.url))
    for refused in ("samples=0", "samples=101", "workers=1.5", "scale=9"):
        assert tab.open(f"{MARBLE}?denoise=true&{refused}").wait("loading") and not kernels
    tab.open(f"{MARBLE}?denoise=true&samples=14&workers=3")
    before = tab.pixels().astype(int)
    expected = pyrt.render("marble", samples=14, backend="wasm", denoise=True).encode("png")
    assert np.abs(before - decode(expected)).mean() < 0.1
    assert ["denoised" in url for url in kernels] == [True]

    tab.ask_for("PPM")
    with tab.page.expect_download() as download:
        tab.page.unroute(PYTHON)
    assert held and np.abs(decode(download.value.path().read_bytes()) - before).max() <= 1
    assert tab.errors == []


def test_the_kernel_comes_once_and_waits_for_no_script(new_tab):
    tab, kernels = new_tab(), []
    hold_python(tab)
    tab.page.route("**/main-*.js", lambda route: None)
    tab.page.on("request", lambda sent: sent.url.endswith(".kernel") and kernels.append(sent.url))
    with tab.page.expect_request("**/*.kernel"), tab.page.expect_request("**/main-*.js"):
        tab.page.goto(f"{tab.home}{MARBLE}?denoise=true&samples=2", wait_until="commit")
    tab.page.unroute("**/main-*.js")
    assert tab.wait().data("samples") == "2" and len(kernels) == 1
    assert tab.errors == []


def before_the_scripts(new_tab):
    """A tab that has only what its head has begun, until its script is unrouted."""
    tab = new_tab()
    tab.page.route("**/main-*.js", lambda route: None)
    tab.page.goto(f"{tab.home}{MARBLE}?denoise=true&workers=1", wait_until="commit")
    tab.page.wait_for_function("() => window.early")
    return tab


def test_tiles_serve_the_next_picture_of_their_size_and_are_freed_by_another_size(new_tab):
    page = before_the_scripts(new_tab).page
    page.evaluate(DRAW, 64)
    first = page.evaluate_handle("drawn")
    page.evaluate(DRAW, 64)
    page.request_gc()
    assert page.evaluate("(first) => first.deref() && first.deref() === drawn.deref()", first)
    page.evaluate(DRAW, 48)
    page.request_gc()
    assert page.evaluate("(first) => !first.deref() && Boolean(drawn.deref())", first)


def test_the_heads_workers_end_if_the_picture_needs_python_after_all(new_tab):
    tab = before_the_scripts(new_tab)
    (worker,) = tab.page.workers or [tab.page.wait_for_event("worker")]
    # As when a reload has come too early for the last change of a setting.
    tab.page.evaluate(f"history.replaceState(null, '', '?{SMALL}')")
    with worker.expect_event("close", timeout=PATIENCE_MS):
        tab.page.unroute("**/main-*.js")
    assert tab.wait().size() == (96, 54) and tab.errors == []


def test_other_settings_wait_for_python_and_its_failure_is_shown(new_tab):
    tab = new_tab()
    held = hold_python(tab)
    badge = tab.page.get_by_text("The new picture waits for Python")
    before = tab.open("r205-perlin-hash/").pixels()
    expect(badge).to_be_hidden()
    tab.set("scale", 9)
    expect(badge).to_be_visible()
    assert tab.data("state") == "loading" and np.array_equal(shown(tab), before)
    held[0].abort()
    assert np.array_equal(decode(tab.wait("error").save("PNG")[1]), before)
    tab.ask_for("PPM")
    expect(tab.page.locator(".saving")).to_contain_text("this file needs Python")
    tab.press("Reset")
    expect(tab.canvas).to_have_attribute("data-samples", "100")
    expect(tab.alert).to_contain_text("could not be downloaded")
    tab.press("Retry")
    assert tab.wait().data("samples") == "100"
    assert tab.errors == []


def test_pause_and_save_work_before_python(new_tab):
    tab = new_tab()
    python, kernel = hold_python(tab), []
    tab.page.route("**/*.kernel", lambda route: kernel.append(route))
    tab.page.add_init_script(PAUSE_AT_ONCE)
    with tab.page.expect_request(PYTHON):  # its download begins all the same
        tab.open("r205-perlin-hash/")
    assert tab.page.locator(".status").inner_text() == "Paused"
    with tab.page.expect_response("**/*.kernel"):
        kernel[0].continue_()
    assert (tab.data("state"), tab.data("samples")) == ("stopped", "0")

    tab.press("Resume")
    picture = tab.pixels()
    name, file = tab.save("PNG")
    assert name == "hash.png" and np.array_equal(decode(file), picture)

    tab.ask_for("GLSL function")
    tab.canvas.drag_to(tab.page.locator("h1"))
    assert np.array_equal(shown(tab.wait("loading")), picture)
    with tab.page.expect_download() as download:
        python[0].continue_()
    assert download.value.suggested_filename.endswith(".glsl")
    assert not np.array_equal(tab.pixels(), picture)
    assert tab.errors == []


@pytest.mark.parametrize("hangs", [False, True])
def test_python_starts_without_the_kernel(new_tab, hangs):
    tab = new_tab()
    tab.page.route("**/*.kernel", lambda route: hangs or route.fulfill(body="<h1>Sign in</h1>"))
    tab.page.route("**/*.{pack,wasm,whl}", lambda route: route.abort())
    expect(tab.open(MARBLE).alert).to_contain_text("Python could not be downloaded")
    assert tab.errors == []
