"""An export runs on a snapshot, shows on the page, and gives what is on screen."""

import io
import zipfile

import numpy as np
import PIL.Image
import pytest
from driver import GREY, HEIGHT, SAMPLES, WIDTH, levels

import pyrt
from pyrt.library.texture_file import from_text
from tests.playground.test_models import CODE, RING

# Each loading of the file has another grey.
RANDOM = "import random\nlevel = random.uniform(0.2, 0.8)\n" + GREY.format("level")


def picture(png):
    return np.asarray(PIL.Image.open(io.BytesIO(png)).convert("RGB"), int)


@pytest.mark.new_pythons
def test_an_export_outlasts_typing_other_code_and_another_page(playground, tmp_path):
    page, held, downloads = playground.page, [], []
    playground.load(CODE)
    playground.run()
    playground.add({"ring.obj": RING})
    playground.finish()
    page.route("**/unwrapper-*", lambda route: held.append(route))
    playground.button("Export").click()
    playground.control("Size of the model's maps").fill("16")
    page.on("download", listen := lambda download: downloads.append(download))
    playground.button("Model as .glb").dblclick()
    playground.button("GLSL").click()
    playground.button("WGSL").click()
    playground.until(playground.tray).to_contain_text("Unwrapping")
    page.keyboard.press("Escape")
    playground.button("Stop: Making texture.wgsl").click()

    playground.button("Remove ring.obj").click()
    playground.run(GREY.format(0.25))
    assert playground.grey() == 0.25
    page.locator(".home").click()
    playground.editor.wait_for(state="detached")
    assert playground.tray.get_by_role("progressbar").count() == 2
    held[0].continue_()
    page.unroute("**/unwrapper-*")
    playground.until(playground.tray).to_contain_text("Saved texture.glsl")
    assert "texture.wgsl was not made. Stopped." in playground.tray.inner_text()
    while len(downloads) < 2:
        page.wait_for_event("download")
    page.remove_listener("download", listen)
    assert [each.suggested_filename for each in downloads] == ["texture.glb", "texture.glsl"]
    assert pyrt.Mesh.load(downloads[0].path().read_bytes()).parts == ("top", "bottom")
    (model := tmp_path / "ring.obj").write_bytes(RING)
    assert downloads[1].path().read_text() == pyrt.export(from_text(CODE), model=model)


@pytest.mark.new_pythons
def test_an_export_has_the_tables_on_screen_and_stop_ends_only_that_one(playground):
    playground.load(RANDOM)
    playground.run()
    playground.button("Export").click()
    playground.control("Size of the maps").fill("8")
    assert abs(picture(playground.export("Colour")[1]).mean() - playground.shown().mean()) <= 1

    playground.control("Size of the render").fill("6000")
    playground.button("Render").click()
    playground.button("Height").click()
    with playground.page.expect_download() as download:
        playground.button("Stop: Making texture.png").click()
    assert download.value.suggested_filename == "texture_height.png"
    assert playground.finish() == "done"
    playground.control("Size of the render").fill("1920×1080")


def test_python_reopens_as_the_same_picture_even_after_an_error(playground):
    code = 'def texture(p, ink="#c84", scale=2.0):\n    return ink * (abs(scale * p.x) % 1)\n'
    light = {"sky": "sunset", "tonemap": "agx", "exposure": 0.5}
    playground.load(code, view="cube", options=light, cameras={"cube": {"yaw": 30}})
    playground.run()
    playground.control("Ink").fill("#801010")
    playground.slide("Scale", 3)
    shown = playground.shown()
    playground.slide("Scale", 5)
    assert playground.run(code + "slip") == "error"
    playground.page.get_by_role("slider", name="Scale").fill("3")
    playground.button("Export").click()
    exported = playground.export("Python")[1].replace(b"slip", b"")
    playground.page.keyboard.press("Escape")

    image = pyrt.render(from_text(exported), WIDTH, HEIGHT, SAMPLES, denoise=True)
    assert abs(levels(image.encode("png")) - shown).mean() < 0.5
    playground.page.evaluate("localStorage.clear()")
    playground.drop({"again.py": exported})
    playground.until(playground.editor).to_contain_text("VIEW")
    playground.run()
    assert np.array_equal(playground.shown(), shown)
    assert playground.control("Ink").input_value() == "#801010"


def test_a_planets_maps_are_of_its_globe(playground):
    playground.follow("demo=solar&world=giant")
    playground.until(playground.control("World")).to_have_value("giant")
    playground.button("Export").click()
    playground.until(playground.page.locator(".maps legend")).to_contain_text("whole globe")
    playground.control("Size of the maps").fill("32")
    name, archive = playground.export("All maps")
    files = zipfile.ZipFile(io.BytesIO(archive))
    globe = pyrt.bake("solar", size=32, params={"world": "giant"}, projection="equirectangular")
    assert name == "solar_all.zip"
    assert abs(picture(files.read("solar_color.png")) - picture(globe.encode("png"))).max() < 2
    assert not picture(files.read("solar_clouds.png")).any()


def test_messages_name_the_sites_controls(playground):
    playground.load("def texture(p):\n    return 0.5 + 0.1 * p + 0.1 * p.curvature")
    playground.run()
    playground.button("Export").click()
    playground.control("Size of the maps").fill("8")
    for label, remedy in (
        ("Unity", "untick “Make the set tile”"),
        ("Three.js", "drop the model here"),
    ):
        playground.export(label)
        playground.until(playground.tray).to_contain_text(remedy)
    assert "--" not in playground.tray.inner_text()
