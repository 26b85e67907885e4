"""The manual's contents, its reference, and its examples."""

import base64
import inspect
import json
import re
import zlib

import numpy as np
import PIL.Image
import pytest
from bs4 import BeautifulSoup
from playwright.sync_api import expect

import pyrt
from pyrt import noise, patterns, sdf
from tests.site.visitor import MARBLE, SMALL, decode
from tools.environment import ROOT
from tools.manual import contents, documents, examples
from tools.playground_api import INTERNAL, NEVER_CALLED

PUBLIC = {
    f"{module.__name__}.{name}": getattr(module, name)
    for module in (pyrt, noise, patterns, sdf)
    for name in module.__all__
    if not inspect.ismodule(getattr(module, name))
}
GREY = "def texture(p):\n    return 0.5\n"


def linked_code(html):
    """The code behind each "Open in playground", unpacked as docs/playground.md says."""
    packed = re.findall(r'href="\.\./playground/#v2=([\w-]+)"', html)
    return [json.loads(zlib.decompress(base64.urlsafe_b64decode(x + "==")))["code"] for x in packed]


@pytest.fixture(scope="module")
def entries(built_site):
    """The reference's signatures by their anchors. Each is followed by its description."""
    files = built_site.glob("docs/api-*.html")
    pages = (BeautifulSoup(file.read_bytes(), "html.parser") for file in files)
    found = {term["id"]: term for page in pages for term in page.select("dt.sig[id]")}
    return found | {"pyrt.Perlin": found["pyrt.noise.Perlin"]}


def members(cls):
    """A class's own methods and properties, apart from those that only the renderer calls."""
    if cls in (pyrt.Vec2, pyrt.Vec3):  # the rest are an array's
        return ["x", "y", "length", "normalized", "dot", "cross"]
    if cls in NEVER_CALLED:  # a point's are listed under `p`
        return []
    own = {
        name: x
        for base in cls.__mro__
        if "pyrt" in base.__module__
        for name, x in vars(base).items()
    }
    kinds = property, classmethod, type(members)
    hidden = INTERNAL | set(getattr(cls, "__dataclass_fields__", ()))
    return [k for k, x in own.items() if isinstance(x, kinds) and k[0] != "_" and k not in hidden]


def test_every_public_name_has_an_entry_with_a_description(entries):
    classes = {name: cls for name, cls in PUBLIC.items() if inspect.isclass(cls)}
    del classes["pyrt.Perlin"]  # its methods are those of pyrt.noise.Perlin
    methods = [f"{name}.{member}" for name, cls in classes.items() for member in members(cls)]
    assert {"pyrt.Mesh.load", "pyrt.Mesh.faces", "pyrt.Box.rotated"} < set(methods)
    methods += [f"pyrt.Material.{name}" for name in ("replace", "color", "anisotropy_rotation")]
    methods += [f"p.{name}" for name in ("material", "part", "vertex_color")]
    for name in (*PUBLIC, *methods, "p.uv", "p.normal", "p.wrap"):
        first = entries[name].find_next_sibling("dd").find(recursive=False)
        assert first and first.name == "p" and len(first.text.split()) >= 4, name
    assert "Call self" not in str([term.parent.text for term in entries.values()])


def test_a_signature_shows_the_public_parameters_and_no_others(entries):
    for name, term in entries.items():
        shown = [param.text for param in term.select(".sig-param .n")]
        assert not any(param.startswith("_") for param in shown), name
        if name in PUBLIC and not name.endswith(("Error", "Warning", "Material", "Interaction")):
            real = inspect.signature(PUBLIC[name]).parameters
            assert shown == [param for param in real if param[0] != "_"], name


def test_every_noise_pattern_and_distance_shape_has_a_picture_of_its_own(entries, built_site):
    drawn = [name for name in PUBLIC if name.count(".") == 2 and name != "pyrt.patterns.Piece"]
    assert len(drawn) >= 32
    for name in drawn:
        entry = entries[name].parent
        with PIL.Image.open(built_site / "docs" / entry.img["src"]) as picture:
            assert np.asarray(picture.convert("L")).std() > 10, name
        (code,) = linked_code(str(entry))
        assert f"{name.removeprefix('pyrt.')}(" in code and code == entry.pre.text


def test_the_sidebar_follows_the_table_of_contents(built_site):
    written = re.findall(r"^\| \[.*?([\w-]+)\.md\)", documents.CONTENTS.read_text("utf-8"), re.M)
    page = BeautifulSoup((built_site / "docs/index.html").read_bytes(), "html.parser")
    shown = [link["href"] for link in page.select(".sidebar-tree .toctree-l1 > a")]
    shown.remove("api.html")
    assert shown == [f"{name.lower()}.html" for name in written]
    captions = [caption.text for caption in page.select(".sidebar-tree .caption")]
    assert captions == ["Tutorial", "How-to guides", "Reference", "Internals"]


def test_a_page_that_is_not_listed_stops_the_build(tmp_path):
    text = documents.pages(tmp_path)["index"]
    with pytest.raises(SystemExit, match=r"List noise\.md in a table"):
        contents.front_page(text.replace("(noise.md)", "(#noise)"))


@pytest.mark.parametrize(
    "code",
    [
        "x = 1",
        "def texture(p:",
        "def texture(p):\n    return np.sin(p.x)\n",  # the page imported NumPy further up
        "def texture(p):\n    return p.x, p.y\n",
        "def one(p): return 1\ndef other(p): return 0\n",
        f"import scipy\n{GREY}",
        f"from PIL import Image\n{GREY}",
        f"import pyrt\nlogo = pyrt.ImageTexture('docs/images/patterns.png')\n{GREY}",
        f"import pyrt\n{GREY}pyrt.render(texture, 4, 4, 1)",
        f"from pyrt import interact as show\n{GREY}",
        f"import pyrt\nf = pyrt.jit(abs, backend='native')\n{GREY}",
        "import pyrt\nscene = pyrt.Scene([pyrt.Sphere((0, 0, 0), 1, lambda p: missing)])",
    ],
)
def test_code_that_would_fail_in_a_tab_gets_no_link(code, monkeypatch):
    monkeypatch.chdir(ROOT)  # where the picture that one of them names does exist
    text = f"```python\n{code}\n```\n"
    assert examples.with_links(text) == text


def test_a_whole_texture_or_scene_gets_a_link():
    scene = "import pyrt\nscene = pyrt.Scene([pyrt.Sphere((0, 0, 0), 1)])\n"
    text = "".join(f"```python\n{code}```\n\nThen:\n" for code in (GREY, "x = 1\n", scene))
    assert linked_code(examples.with_links(text)) == [GREY, scene]


def test_a_visitor_finds_an_example_and_runs_it(new_tab, built_site):
    tab, requests = new_tab(), []
    page = tab.page
    page.context.on("request", lambda request: requests.append(request))
    page.on("console", lambda line: line.type == "error" and tab.errors.append(line.text))
    tab.open(f"{MARBLE}?{SMALL}").page.get_by_role("link", name="Manual").click()
    expect(page).to_have_url(f"{tab.home}docs/")
    page.go_back()
    expect(page.locator("#control-width")).to_have_value("96")
    page.go_forward()
    # The site's router leaves the link to the browser, and does not fetch the page first.
    assert {x.resource_type for x in requests if x.url == f"{tab.home}docs/"} == {"document"}

    page.get_by_role("textbox", name="Search").fill("shader")
    page.keyboard.press("Enter")
    found = page.locator("#search-results li > a")
    expect(found.last).to_be_visible()
    expect(found.first).to_have_attribute("href", re.compile("^(shaders|cli|api)"))
    page.get_by_role("textbox", name="Search").fill("hexagons")
    page.keyboard.press("Enter")
    page.locator("#search-results").get_by_role("link", name="pyrt.patterns.hexagons").click()
    entry = page.locator("dl", has=page.locator(":target"))
    expect(entry.get_by_role("img")).to_be_in_viewport()
    entry.get_by_role("link", name="Open in playground").click()
    editor = page.get_by_role("textbox", name="Python code")
    expect(editor).to_contain_text("patterns.hexagons(p.xy)")
    tab.press("Run")
    expect(tab.canvas).to_have_attribute("data-samples", re.compile("[1-9]"))
    assert decode(tab.png()).std() > 30

    # While this Python is up, it also tries every other example that has a link.
    # After the first Run, an edit runs by itself.
    linked = {f.stem: linked_code(f.read_text("utf-8")) for f in built_site.glob("docs/*.html")}
    assert linked["tutorial"]
    codes = [code for found in linked.values() for code in found]
    editor.press("Control+a")
    page.keyboard.insert_text(
        "import pyrt\nfrom pyrt.library.texture_file import from_text\n"
        f"for source in map(from_text, {codes!r}):\n"
        "    view = 'scene' if 'scene' in source.views else 'flat'\n"
        "    pyrt.render(source, 4, 4, 1, backend='numpy', view=view)\n"
        f"print('All ran')\n{GREY}"
    )
    outcome = page.locator(".output").or_(tab.alert).filter(has_text=re.compile("All ran|line"))
    expect(outcome).to_have_text("All ran")

    # From the playground the manual opens beside it, so even Undo is kept.
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Manual").click()
    expect(opened.value).to_have_url(f"{tab.home}docs/")
    editor.press("Control+z")
    expect(editor).not_to_contain_text("All ran")
    assert [x.url for x in requests if not x.url.startswith((tab.home, "data:", "blob:"))] == []
    assert tab.errors == []


def test_the_manual_fits_a_phone_and_its_menu_opens(new_tab):
    tab = new_tab(viewport={"width": 360, "height": 720}, has_touch=True)
    for name in ("cli", "api-output", "api-noise", "index"):
        width = tab.open(f"docs/{name}.html").page.evaluate("document.documentElement.scrollWidth")
        assert width <= 360, name
    tab.page.locator(".nav-overlay-icon").tap()
    tab.page.locator(".sidebar-tree").get_by_role("link", name="Functions and classes").tap()
    expect(tab.page.locator("h1")).to_contain_text("Functions and classes")
