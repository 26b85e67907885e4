import gzip
import io
import mimetypes
import shutil
import zipfile
from urllib.request import urlopen

import numpy as np
import pytest
from playwright.sync_api import expect

from bench import startup
from pyrt.library.demos import DEMOS
from tests.site.visitor import MARBLE, SMALL, VIOLATIONS
from tools import server, site
from tools.environment import ROOT

PATHS = ["", *(f"{demo.slug}/?{SMALL}" for demo in DEMOS.values())]


def test_a_tour_loads_python_once_and_stays_on_the_site(new_tab, built_site):
    tab, requests, failures = new_tab(), [], []
    tab.page.context.on("request", lambda request: requests.append(request.url))
    tab.page.on("response", lambda response: response.ok or failures.append(response.url))
    tab.open("").page.locator(".card").get_by_role("link", name="Hash", exact=True).click()
    for title in ("Hash", "Smooth", "Turbulence", "Marble"):
        expect(tab.page.locator("h1")).to_have_text(title)
        expect(tab.page.locator("h1")).to_be_focused()
        expect(tab.page.locator(".lesson pre")).to_contain_text("perlin.")
        tab.wait().page.click(".next")
    expect(tab.page).to_have_url(f"{tab.home}rings/")
    tab.page.go_back()
    expect(tab.page).to_have_title("Marble · pyrt")
    tab.wait()
    assert sum(url.endswith(".wasm") for url in requests) == 1
    assert [url for url in requests if not url.startswith((tab.home, "data:", "blob:"))] == []
    assert failures == tab.errors == []
    assert (built_site / ".nojekyll").exists()


def test_download_is_at_most_13_mb(built_site):
    assert 5e6 < startup.download_size(built_site) <= 13e6


def test_page_opened_from_disk_says_how_to_serve_it(new_tab, built_site):
    for folder in (ROOT, built_site, built_site / "rings"):
        tab = new_tab(folder.as_uri()).open("/index.html")
        expect(tab.page.get_by_text("python3 build.py serve")).to_be_visible()


def test_server_ignores_the_systems_types(built_site, home, monkeypatch):
    mimetypes.init()
    for suffix, expected in ((".js", "text/javascript"), (".wasm", "application/wasm")):
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
        path = next(built_site.rglob(f"*{suffix}")).relative_to(built_site).as_posix()
        with urlopen(home + path) as response:
            assert response.headers["Content-Type"] == expected


def test_reload_after_a_new_build_runs_the_new_python(new_tab, built_site, tmp_path, monkeypatch):
    folder = shutil.copytree(built_site, tmp_path / "site")
    files = site.runtime_files()
    wheel, content = (
        tmp_path / files["wheel"].name,
        io.BytesIO(gzip.decompress(files["wheel"].read_bytes())),
    )
    with zipfile.ZipFile(content, "a") as archive:  # a package takes precedence over the module
        new_code = "async def new(*_): raise ValueError('new build')\n__getattr__ = lambda _: new"
        archive.writestr("pyrt/browser/demo/__init__.py", new_code)
    wheel.write_bytes(gzip.compress(content.getvalue()))
    monkeypatch.setattr(site, "runtime_files", lambda: {**files, "wheel": wheel})
    with server.serving(folder) as address:
        tab = new_tab(address).open(f"{MARBLE}?{SMALL}").wait()
        site.build(folder)
        tab.page.reload()
        assert "new build" in tab.wait("error").alert.inner_text()


def test_render_needs_no_timer_that_a_background_tab_would_hold(new_tab, tab):
    hidden = new_tab()
    hidden.page.add_init_script("requestAnimationFrame = setTimeout = setInterval = () => 1")
    path = f"{MARBLE}?{SMALL}"
    assert np.array_equal(hidden.open(path).pixels(), tab.go(path).pixels())


def test_build_leaves_a_folder_of_other_files_alone(tmp_path):
    (tmp_path / "index.html").write_text("mine")
    with pytest.raises(SystemExit, match="something other than a build"):
        site.build(tmp_path)
    assert (tmp_path / "index.html").read_text() == "mine"


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_pages_pass_axe_and_fit_the_window(tab, scheme, width):
    tab.page.emulate_media(color_scheme=scheme)
    tab.page.set_viewport_size({"width": width, "height": 800})
    tab.page.evaluate((ROOT / "node_modules/axe-core/axe.min.js").read_text("utf-8"))
    for path in [*PATHS, f"{MARBLE}?width=0"]:
        tab.go(path)
        if path:
            tab.wait("error" if "width=0" in path else "done").unfold()
        violations = tab.page.evaluate(VIOLATIONS)
        assert [(v["id"], v["nodes"][0]["html"]) for v in violations] == [], path
        assert tab.page.evaluate("document.documentElement.scrollWidth") <= width, path
