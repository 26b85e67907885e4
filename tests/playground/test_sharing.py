"""Links, drafts, and files in and out."""

import io

import numpy as np
import PIL.Image
import pytest
from driver import GREY, HEIGHT, SAMPLES, SMALL, WIDTH, Playground, fragment, levels, unpacked

import pyrt
from pyrt.library.demos import DEMOS
from pyrt.library.texture_file import from_text
from pyrt.library.view import View

WAVES = """\
import numpy as np
# Größe 木
def texture(p, scale=2.0):
    return 0.5 + 0.4 * np.sin(scale * p.x), 0.3, 0.1
"""
PYTHON = "**/*.{pack,wasm}"
HASHES = "(links) => links.map((link) => link.hash)"
# A link of version 1. It must open for ever.
STORED = (
    "v1=eJwdjM0KgzAQhF8l7KmCiG3Bw4Jv4iWYUQS7kbhWi-Tduzq3-ebnJPEfENOqMSFQSX0Mlw8YnOLQL"
    "eGxlG5M-LV19Sy4E2dKsERu3Imtvn7esBKfdCHiuno32fCE3c6G2auV4qJTlLtlzxAlfuX8B-cgKp8"
)


def test_a_link_carries_code_parameters_and_view(playground):
    playground.load(WAVES, name="waves")
    playground.run()
    playground.page.get_by_role("slider", name="Scale").fill("5")
    playground.page.get_by_role("radio", name="Spheres").check()
    playground.finish()
    playground.canvas.press("ArrowLeft")
    playground.finish()
    picture, link = playground.shown(), playground.share()
    settings = {"values": {"scale": "5"}, "view": "spheres", "cameras": {"spheres": {"yaw": 5}}}
    assert unpacked(link) == {"name": "waves", "code": WAVES, "options": {}, **settings}

    playground.follow("example=1_colour")
    playground.finish()
    playground.page.evaluate("sessionStorage.clear()")
    playground.follow(link.split("#")[1])
    assert playground.code() == WAVES
    playground.run()
    assert np.array_equal(playground.shown(), picture)


def test_a_stored_link_still_opens(playground):
    playground.follow(STORED)
    assert playground.page.get_by_label("File name").input_value() == "stored.py"
    playground.run()
    assert playground.grey() == 0.36
    assert playground.page.get_by_role("radio", name="Flat").is_checked()


def test_a_bad_link_gets_a_message_and_costs_no_code(playground):
    good = fragment({"code": WAVES})
    middle = len(good) // 2
    flipped = good[:middle] + ("A" if good[middle] != "A" else "B") + good[middle + 1 :]
    playground.load(GREY.format(0.1))
    for link, words in [
        (good[:-1], "cut off"),
        (good[:middle], "cut off"),
        (flipped, "damaged"),
        ("v1=", "cut off"),
        ("v1=%%%", "damaged"),
        (fragment([1]), "damaged"),
        (fragment({"code": 7}), "damaged"),
        (fragment({"code": "", "values": {"a": {}}}), "damaged"),
        (fragment({"code": "#" * 200_001}), "too large"),
        (fragment(b" " * 10**8), "too large"),
        (good.replace("v2", "v3", 1), "format"),
        ("example=constructor", "no example"),
        ("draft=elsewhere", "use Share"),
    ]:
        playground.trouble.evaluate("(message) => message.replaceChildren()")
        playground.follow(link)
        playground.until(playground.trouble).to_contain_text(words)
        assert playground.code() == GREY.format(0.1)


def test_a_link_opens_with_the_punctuation_that_a_message_leaves_on_it(playground):
    for k, ending in enumerate([".", ").", ">", ">,", '")', "]", "%3E", "…", "==.", ")'s"]):
        link = fragment({"code": f"# link {k}"})
        playground.follow(f"{link[:20]}%0A{link[20:]}{ending}")
        playground.until(playground.editor).to_have_text(f"# link {k}")
    playground.follow("example=1_colour).")
    playground.until(playground.editor).to_contain_text("One colour")


def test_an_edit_to_a_link_survives_a_reload_and_a_crash(newcomer, home):
    newcomer.page.context.route(PYTHON, lambda route: route.abort())  # it needs none
    newcomer.load(WAVES)
    newcomer.editor.fill("# edited")
    newcomer.page.reload()
    newcomer.until(newcomer.editor).to_have_text("# edited")
    newcomer.editor.fill("# just before the crash")
    context = newcomer.page.context
    with newcomer.page.expect_event("crash"), pytest.raises(Exception, match=r"ABORTED|crash"):
        newcomer.page.goto("chrome://crash")
    revived = Playground(context, home)
    revived.follow()
    revived.until(revived.editor).to_have_text("# just before the crash")


def drafts(playground):
    """The code of each, read through the Open sheet."""
    playground.button("Open").click()
    links = playground.page.locator(".drafts a").evaluate_all(HASHES)
    playground.page.keyboard.press("Escape")
    found = []
    for link in links:
        playground.follow(link[1:])
        found.append(playground.code())
    return sorted(found)


def test_two_tabs_on_one_draft_keep_both_edits(newcomer, home):
    newcomer.page.context.route(PYTHON, lambda route: route.abort())  # it needs none
    newcomer.load("# start")
    newcomer.editor.fill("# shared")
    second = Playground(newcomer.page.context, home)
    second.follow()
    second.until(second.editor).to_have_text("# shared")
    second.editor.fill("# second tab")
    newcomer.editor.fill("# first tab")
    second.editor.fill("# second tab, again")
    newcomer.page.wait_for_function("() => JSON.stringify(localStorage).includes('again')")
    assert drafts(newcomer) == ["# first tab", "# second tab, again"]


def test_examples_links_and_files_never_replace_a_draft(playground):
    page = playground.page
    playground.load("# start")
    playground.editor.fill("# mine")
    playground.follow("example=1_colour")
    playground.load("# theirs")
    playground.editor.fill("# theirs, edited")
    picked = {"name": "Picked.PY", "mimeType": "", "buffer": b"\xef\xbb\xbf# picked\r\nx = 1"}
    playground.button("Open").click()
    page.get_by_label("A .py file").set_input_files(picked)
    playground.until(page.get_by_label("File name")).to_have_value("Picked.py")

    playground.drop({"dropped.py": b"# dropped"})
    playground.until(playground.editor).to_have_text("# dropped")
    page.get_by_label("A .py file").set_input_files(picked | {"buffer": "# Café".encode("cp1252")})
    playground.until(playground.trouble).to_contain_text("Save it as UTF-8")
    playground.drop({"b.py": b"#" * 200_001})
    playground.until(playground.trouble).to_contain_text("longer than")
    assert drafts(playground) == ["# dropped", "# mine", "# picked\nx = 1", "# theirs, edited"]


def test_full_storage_is_reported_until_there_is_room(playground):
    playground.load("# start")
    playground.page.evaluate("""() => {
      for (let size = 2 ** 23, key = 0; size >= 1; )
        try { localStorage.setItem(key++, "x".repeat(size)); } catch { size /= 2; }
    }""")
    playground.editor.fill("# no room")
    playground.until(playground.trouble).to_contain_text("not saved")
    playground.page.evaluate("localStorage.clear()")
    playground.until(playground.trouble).to_be_empty()
    assert drafts(playground) == ["# no room"]


def test_exports_match_the_desktops(playground, tmp_path):
    page, values = playground.page, {"scale": 3}
    playground.load(WAVES, name="waves", values=values, view="spheres", options={"extent": 2})
    playground.run()
    playground.button("Export").click()
    name, code = playground.export("Python")
    assert (name, code.decode()) == (
        "waves.py",
        WAVES.replace("2.0", "3.0") + '\n\nVIEW = {"name": "spheres", "extent": 2.0}\n',
    )
    assert playground.tray.inner_text().startswith("Saved waves.py.")
    file = tmp_path / name
    file.write_bytes(code)

    page.get_by_label("Size of the render").fill("80 X 50")
    name, png = playground.export("Render")
    expected = pyrt.render(
        View(from_text(WAVES), "spheres").picture(values), 80, 50, SAMPLES, denoise=True
    )
    assert name == "waves.png"
    assert abs(levels(png) - levels(expected.encode("png"))).mean() < 0.5

    page.get_by_label("Size of the maps").fill("48x32")
    for label, kind in (("Colour", "color"), ("Height", "height"), ("Normal", "normal")):
        name, png = playground.export(label)
        baked = pyrt.bake(file, kind, "48x32", params=values, extent=2).encode("png")
        ours, theirs = (np.asarray(PIL.Image.open(io.BytesIO(b)), int) for b in (png, baked))
        assert name == f"waves_{kind}.png" and ours.shape[:2] == (32, 48)
        assert abs(ours - theirs).max() <= 1 < np.ptp(ours)

    for label, target in (("GLSL", "glsl"), ("WGSL", "wgsl"), ("Three.js", "threejs")):
        expected = pyrt.export(from_text(WAVES, "waves.py"), target, values)
        assert playground.export(label)[1].decode() == expected

    for size, words in (("big", "like 512"), ("16000", "at most 48,000,000")):
        page.get_by_label("Size of the maps").fill(size)
        playground.button("Colour").click()
        playground.until(playground.tray).to_contain_text(words)


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("hash", "seed=5"),
        ("smooth", "blend=hermite&scale=2.5"),
        ("turb", "octaves=3&pitch=10"),
        ("marble", "distortion=4&yaw=30&zoom=1.2"),
        ("rings", "shadows=marched&dust=%23a88d68&seed=3&sun_azimuth=-40&yaw=10"),
        *(("rings", f"view={view}&outer=1.2&seed=2") for view in ("radius", "mask", "fbm")),
        *(("rings", f"view={view}&gap_width=0.1") for view in ("density", "color", "final")),
    ],
)
def test_a_demos_file_draws_the_demo(playground, name, settings):
    playground.follow(f"demo={name}&{settings}")
    assert playground.finish() == "done"
    values = dict(pair.replace("%23", "#").split("=") for pair in settings.split("&"))
    seed = int(values.get("seed", 0))
    expected = pyrt.render(
        DEMOS[name].picture(values), WIDTH, HEIGHT, SAMPLES, seed=seed, denoise=True
    ).toned("gamma")
    assert abs(playground.shown() - levels(expected.encode("png"))).mean() < 0.5

    playground.button("Export").click()
    source = from_text(playground.export("Python")[1])
    playground.page.keyboard.press("Escape")
    desktop = pyrt.render(source, WIDTH, HEIGHT, SAMPLES, seed=seed, denoise=True)
    assert abs(desktop.linear - expected.linear).mean() < 1e-3


def test_demo_pages_and_cards_lead_here_and_do_not_download_the_editor(newcomer, home):
    page, sizes = newcomer.page, "performance.getEntriesByType('resource')"
    scripts = f"{sizes}.reduce((n, r) => n + r.name.endsWith('.js') * r.decodedBodySize, 0)"
    page.goto(home)
    links = page.get_by_role("link", name="in playground").evaluate_all(HASHES)
    assert links == [f"#demo={name}" for name in DEMOS]

    page.goto(f"{home}r205-perlin-marble/{SMALL}&yaw=20")
    page.get_by_role("slider", name="Scale").fill("2.5")
    assert newcomer.finish() == "done"
    picture = newcomer.shown()
    assert page.evaluate(scripts) < 100_000
    page.get_by_role("link", name="Open in playground").click()
    newcomer.until(page.locator("#params-scale")).to_have_value("2.5")
    assert page.evaluate(scripts) > 300_000
    assert newcomer.finish() == "done"
    assert abs(newcomer.shown() - picture).mean() < 0.5

    page.goto(f"{home}cornell/?samples=1")
    page.get_by_role("link", name="Open in playground").click()
    newcomer.editor.wait_for()
    assert newcomer.finish() == "done" and newcomer.shown().shape[:2] == (400, 400)
    newcomer.button("Export").click()
    assert page.get_by_label("Size of the render").input_value() == "1920×1920"
