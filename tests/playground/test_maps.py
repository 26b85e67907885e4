import io
import zipfile

import numpy as np
import PIL.Image

import pyrt
from pyrt.library.texture_file import from_text

# It has the lava preset's maps, from a noise that a tab bakes ten times as fast.
EMBERS = """import pyrt
def texture(p, period: int = 0):
    heat = abs(pyrt.Perlin(frequency=2, period=period)(p))
    glow = pyrt.Vec3(3.0, 0.9, 0.1) * heat
    return pyrt.Coated(0.014, roughness=0.5, emission=glow, bump=0.3 * heat, lamp=False)
"""


def test_export_offers_the_maps_that_a_material_has(playground):
    page = playground.page
    buttons = page.locator(".maps button:visible")
    polished = "import pyrt\ndef texture(p):\n    return pyrt.Coated(0.5, roughness=abs(p.x) % 1)"
    lit = "import pyrt\ndef texture(p):\n    return pyrt.PBR(0, 1, emission=1, normal=p, sheen=p)"
    for code, offered in [
        (lit, ["Normal", "Emission", "Sheen"]),
        ("texture = 0.5", ["Colour", "Height", "Normal"]),
        (polished, ["Colour", "Height", "Normal", "Roughness", "ORM"]),
        ("import pyrt\nscene = pyrt.two_perlin_spheres(0.5)", []),
        (EMBERS, ["Height", "Normal", "Roughness", "Emission", "Occlusion", "ORM"]),
    ]:
        page.keyboard.press("Escape")
        assert playground.run(code) == "done", playground.alert.inner_text()
        playground.button("Export").click()
        playground.until(buttons).to_have_text(offered)
        assert page.get_by_text("A scene has no maps").is_visible() == (not offered)

    page.get_by_label("Size of the maps").fill("24")
    name, png = playground.export("Emission")
    baked = pyrt.bake(from_text(EMBERS), "emission", 24).encode("png")
    ours, theirs = (np.asarray(PIL.Image.open(io.BytesIO(b)), int) for b in (png, baked))
    assert name == "texture_emission.png"
    assert abs(ours - theirs).max() <= 1 and np.ptp(ours) > 100

    name, archive = playground.export("Godot")
    expected = dict(pyrt.bake(from_text(EMBERS), size=24, engine="godot").files())
    with zipfile.ZipFile(io.BytesIO(archive)) as files:
        assert name == "texture_godot.zip"
        assert files.namelist() == list(expected)
        packed = files.read("texture_orm.png"), expected["texture_orm.png"]
    ours, theirs = (np.asarray(PIL.Image.open(io.BytesIO(b)), int) for b in packed)
    assert abs(ours - theirs).max() <= 1 and np.ptp(ours[..., 0]) > 0
    name, model = playground.export("glTF")
    assert (name, model[:4]) == ("texture.glb", b"glTF")
    name, code = playground.export("WGSL with a buffer")
    assert name == "texture_buffer.wgsl" and b"var<storage" in code
    name, code = playground.export("Lit Three.js")
    assert name == "texture_lit.js" and b"MeshPhysicalMaterial" in code


def test_the_sheet_shows_the_tile_that_a_set_gives(playground):
    page, caption = playground.page, playground.page.locator(".tile p")
    pixels = "(c) => [...c.getContext('2d').getImageData(0, 0, 128, 128).data]"
    page.keyboard.press("Escape")
    playground.load("def texture(p):\n    return 0.5 + 0.1 * p")
    playground.button("Export").click()
    playground.until(caption).to_contain_text("once the code has run")
    playground.button("Run").dispatch_event("click")  # which leaves the sheet open
    playground.until(caption).to_contain_text("Four of")
    playground.control("Size of the maps").fill("128")
    page.keyboard.press("Tab")
    for tiles, said in ((True, "edges are blended"), (False, "Seams may show")):
        playground.control("Make the set tile").set_checked(tiles)
        playground.until(caption).to_contain_text(said)
        shown = np.reshape(page.locator(".tile canvas").evaluate(pixels), (128, 128, 4))[..., :3]
        with zipfile.ZipFile(io.BytesIO(playground.export("Godot")[1])) as files:
            given = np.asarray(PIL.Image.open(files.open("texture_albedo.png")), int)
        assert abs(shown - given).max() <= 1
        assert (abs(given[:, 0] - given[:, -1]).max() < 4) == tiles
    playground.control("Make the set tile").check()
