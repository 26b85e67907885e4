"""A model's own materials in the playground: seen as they are, painted over and exported."""

import io

import numpy as np
import PIL.Image
import pytest
from driver import HEIGHT, SAMPLES, WIDTH, levels

import pyrt
from pyrt.api.baking.bakes import Bake
from pyrt.library.texture_file import from_text
from tests.gltf import Glb
from tests.models.documents import FACING, SQUARE, SQUARE_UV, Document

SIDE = 256  # the least at which a bake follows a model's maps
PAINT = """import pyrt
VIEW = {"exposure": 0.5}
def texture(p, gain=0.4):
    old = p.material
    new = old.replace(color=gain * old.color * p.vertex_color, clearcoat=abs(p.y))
    return pyrt.where(p.part("Bow's"), new, old)
"""
COUNTING = PAINT.replace(
    "def texture(p, gain=0.4):\n",
    """from pyrt.backends.program import Program
if not hasattr(pyrt, "runs"):
    pyrt.runs, pyrt.kernels, real = [], [], Program.__init__
    Program.__init__ = lambda *given, **more: pyrt.kernels.append(1) or real(*given, **more)
pyrt.runs.append(1)
def texture(p, gain=0.4):
    print(len(pyrt.runs), len(pyrt.kernels), p.part("Bow's"))
""",
)


def ship():
    """Two squares side by side, each with an image of its own."""
    doc, ramp = Document(), np.linspace(40, 250, SIDE)[:, None, None] * np.ones((1, SIDE, 1))
    for k, (name, tint) in enumerate((("Bow's", (1, 0.8, 0.3)), ("Stern", (0.2, 0.5, 1)))):
        said = {"baseColorTexture": {"index": doc.texture(np.rint(ramp * tint))}}
        material = doc.add("materials", pbrMetallicRoughness={**said, "metallicFactor": 0})
        more = {"NORMAL": FACING, "TEXCOORD_0": np.float32(SQUARE_UV)}
        more["COLOR_0"] = np.float32([(1, 0.5, 1)] * len(SQUARE_UV))
        mesh = doc.add("meshes", primitives=[doc.primitive(SQUARE, more=more, material=material)])
        doc.add("nodes", name=name, mesh=mesh, translation=[2 * k, 0, 0])
    doc.add("scenes", nodes=[0, 1])
    return doc.glb()


def color_size(data):
    glb = Glb(data)
    texture = glb.material(glb.primitives[0])["pbrMetallicRoughness"]["baseColorTexture"]
    return PIL.Image.open(io.BytesIO(glb.file(texture))).size


def test_a_model_is_painted_over_compared_with_its_original_and_exported(playground):
    page, original, mesh = playground.page, playground.button("Original"), pyrt.Mesh.load(ship())

    def desktop(file, **more):
        image = pyrt.render(file, WIDTH, HEIGHT, SAMPLES, model=mesh, denoise=True, **more)
        return levels(image.encode("png"))

    def shows(picture):
        assert playground.finish() == "done", playground.alert.inner_text()
        return abs(playground.shown() - picture).mean() < 0.3

    before = desktop(lambda p: p.material, exposure=0.5)
    after = desktop(from_text(PAINT), params={"gain": 0.2})
    assert abs(before - after).mean() > 1
    playground.load(COUNTING)
    assert playground.run() == "done" and original.is_hidden()
    playground.add({"ship.glb": ship()})
    playground.control("Upward axis").wait_for(state="attached")
    playground.finish()
    printed = []
    for gain in (0.3, 0.2):
        playground.slide("Gain", gain)
        printed.append(playground.output.inner_text().strip())
    # It ran once for the ball and once for the model, and each of those took one kernel.
    assert printed == ["2 2 [ True  True  True False False]"] * 2 and shows(after)

    saved = playground.stored()
    original.click()
    assert shows(before) and playground.stored() == saved
    assert playground.number("Gain") == 0.2
    playground.button("Export").click()
    assert shows(after) and original.get_attribute("aria-pressed") == "false"
    playground.until(playground.button("Clearcoat")).to_be_visible()
    assert playground.button("Sheen").is_hidden()
    assert color_size(playground.export("Model as .glb")[1]) == (SIDE, SIDE)
    playground.control("Size of the model's maps").fill("16")
    assert color_size(playground.export("Model as .glb")[1]) == (16, 16)
    playground.control("Size of the model's maps").fill("")
    page.keyboard.press("Escape")

    assert playground.run(PAINT.replace("Bow's", "Keel")) == "error"
    assert "line 6" in playground.alert.inner_text() and "Stern" in playground.alert.inner_text()
    playground.editor.press("Control+End")
    page.keyboard.type("(p.part('b")
    playground.until(page.locator(".cm-completionLabel")).to_have_text(["Bow's"])
    page.locator(".cm-completionLabel").click()
    assert "p.part('Bow\\'s')" in playground.code()
    assert playground.run(PAINT + "return") == "error"
    original.click()
    assert shows(before) and page.locator(".cm-lintRange-error").count() == 1


def test_maps_that_follow_a_model_are_halved_to_fit_in_memory():
    bake = Bake(from_text(PAINT), None, {"model": pyrt.Mesh.load(ship()), "samples": 1})
    bake.most_texels = SIDE**2
    with pytest.warns(pyrt.RenderWarning, match="are 128×128, where .* asks for 256×256"):
        assert color_size(bake.maps(None, "gltf", None).encode("glb")) == (SIDE // 2,) * 2
