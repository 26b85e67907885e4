import io
import zipfile

import numpy as np
import PIL.Image
import trimesh

import pyrt
from pyrt.library.texture_file import from_text

# It goes through each kind of pass.
CODE = """import pyrt
VIEW = "flat"
def texture(p, level=0.25):
    mask = pyrt.Raster(lambda uv: (uv - 0.5).length() < 0.3)
    hills = mask.bevelled(0.1).slope_blurred(mask.distance(), 0.02).occlusion(0.2, 0.5)
    tints = mask.regions().random().filtered(lambda a: 0 * a + level)
    even = tints.iterated(lambda at: (at(1, 0) + at(0, -1)) / 2, 3).blurred(0.01)
    return even(p.uv) * (hills(p.uv) > 0)
"""


def test_rasters_follow_a_slider_and_are_exported_as_on_the_desktop(playground):
    playground.run(CODE.replace("    return", "    print(even(p.uv).round(2))\n    return"))
    assert playground.grey() == 0.25
    assert playground.output.inner_text().split() == ["[0.25", *["0.25"] * 3, "0.25]"]
    playground.slide("Level", 0.5)
    assert playground.grey() == 0.5 and not playground.notices.inner_text()

    code = CODE.replace("even(p.uv) * (hills(p.uv) > 0)", "hills(p.uv) * even(p.uv)")
    assert playground.run(code) == "done"
    playground.button("Export").click()
    playground.page.get_by_label("Size of the maps").fill("48")
    baked = pyrt.bake(from_text(code), "color", 48, params={"level": 0.5}).encode("png")
    pngs = playground.export("Colour")[1], baked
    ours, theirs = (np.asarray(PIL.Image.open(io.BytesIO(png)), int) for png in pngs)
    assert abs(ours - theirs).max() <= 1 and np.ptp(ours) > 10

    name, archive = playground.export("GLSL")
    assert name == "texture_glsl.zip"
    names = zipfile.ZipFile(io.BytesIO(archive)).namelist()
    assert names == ["texture.glsl", "texture_raster1.png", "texture_raster2.png"]
    playground.until(playground.tray).to_contain_text("no slider for level")


def test_a_long_filter_shows_its_progress_and_stop_ends_it(playground):
    step = "lambda at: (at(1, 0) + at(0, 1)) ** 0.9 / 2"
    playground.load(f"import pyrt\ntexture = pyrt.Raster(lambda uv: uv.x).iterated({step}, 10**5)")
    playground.button("Run").click()
    playground.until(playground.page.get_by_text("Iterating a raster…")).to_be_visible()
    playground.button("Stop").click()
    assert playground.canvas.get_attribute("data-state") == "stopped"
    playground.run('VIEW = "flat"\ntexture = 0.25')
    assert playground.grey() == 0.25


def test_a_displaced_plane_is_exported_as_its_mesh(playground):
    view = 'VIEW = {"name": "plane", "options": {"displace": True}}'
    hill = "pyrt.PBR(0.5, bump=0.5 - abs(p.uv.x - 0.5))"
    assert playground.run(f"import pyrt\n{view}\ndef texture(p):\n    return {hill}") == "done"
    playground.button("Export").click()
    playground.page.get_by_label("Size of the maps").fill("32")
    glb = io.BytesIO(playground.export("glTF")[1])
    mesh = trimesh.load(glb, "glb", force="mesh")
    assert len(mesh.vertices) == 17**2 and 0.45 < np.ptp(mesh.vertices[:, 1]) < 0.51
    for label, name in ("Godot shader", "texture.gdshader"), ("HLSL for Unreal", "texture.ush"):
        assert playground.export(label)[0] == name
    for label, wanted in ("OSL for Blender", "texture.osl"), ("MaterialX", "texture.mtlx"):
        assert wanted in zipfile.ZipFile(io.BytesIO(playground.export(label)[1])).namelist()


def test_on_a_phone_an_exports_note_replaces_the_last_and_covers_no_button(playground):
    playground.page.set_viewport_size({"width": 375, "height": 667})
    assert playground.run(CODE) == "done"
    for sheet in ("Open", "Export"):  # by keyboard, the second opens before the first has closed
        playground.button(sheet).press("Enter")
    playground.export("Godot shader")
    playground.page.wait_for_timeout(1100)  # a note that has only just come is kept
    assert playground.export("Lit Three.js")[0] == "texture_threejs-lit.zip"
    playground.until(playground.tray).to_contain_text("Saved texture_threejs-lit.zip")
    assert "godot" not in playground.tray.inner_text()
    playground.page.evaluate("new Promise((x) => requestAnimationFrame(() => setTimeout(x)))")
    pressed = playground.button("Lit Three.js").bounding_box()
    assert pressed["y"] + pressed["height"] <= playground.tray.bounding_box()["y"]
    assert playground.button("Close").bounding_box()["y"] > 0
    assert playground.page.locator("#export .tray").count() == 1
    contents = playground.page.locator("#export .contents")
    contents.evaluate("(contents) => contents.scrollTo(0, 0)")
    box, note = contents.bounding_box(), playground.tray.bounding_box()
    assert box["y"] + box["height"] <= note["y"] + 0.5 and note["y"] + note["height"] < 667
