"""A model in the playground: dropped, turned, tuned, kept and exported."""

import io
import zipfile

import numpy as np
import pytest
from driver import HEIGHT, SAMPLES, WIDTH, levels

import pyrt
from pyrt.library.texture_file import from_text
from pyrt.scene.models import coverage
from tests.gltf import Glb, complaints, examined
from tests.models import comparing
from tests.models.documents import at_random
from tests.models.mapped import bilinear, torus

CODE = "def texture(p, gain=0.4):\n    return 0.5 + gain * p\n"
LISTEN = """() => new MutationObserver(([{ target }]) => (window.said += target.textContent))
  .observe(document.querySelector(".status"), { childList: true })"""
BUILDS = """import pyrt.scene.models.model as m
if not hasattr(m, "built"):
    m.built, real = [], m.BVH
    m.BVH = lambda *given: m.built.append(1) or real(*given)
def texture(p, gain=0.4):
    print("built", len(m.built))
    return 0.5 + gain * p
"""


def obj(mesh):
    """In two objects, with no UVs."""
    lines = [f"v {x} {y} {z}" for x, y, z in mesh.vertices * 50]
    for name, faces in zip(("top", "bottom"), np.split(mesh.faces + 1, 2), strict=True):
        lines += [f"o {name}", *(f"f {a} {b} {c}" for a, b, c in faces)]
    return "\n".join(lines).encode()


RING = obj(torus())


def drop(playground, files):
    playground.add(files)
    playground.control("Upward axis").wait_for(state="attached")
    assert playground.page.get_by_role("radio", name="Model").is_checked()
    return playground.finish()


def agrees(playground, **options):
    assert playground.finish() == "done", playground.alert.inner_text()
    mesh = pyrt.Mesh.load(RING, name="ring.obj")
    image = pyrt.render(
        from_text(CODE), WIDTH, HEIGHT, SAMPLES, model=mesh, denoise=True, **options
    )
    return abs(playground.shown() - levels(image.encode("png"))).mean() < 0.5


def fetched(playground):
    return playground.page.evaluate("performance.getEntriesByType('resource').map((e) => e.name)")


def test_a_dropped_model_is_shown_turned_kept_and_exported(newcomer, tmp_path):
    playground, page, requests = newcomer, newcomer.page, []
    page.context.on("request", lambda request: requests.append(request))
    playground.load(CODE)
    assert playground.run() == "done"
    assert not [url for url in fetched(playground) if "trimesh" in url or "unwrapper" in url]

    page.evaluate(LISTEN)
    drop(playground, {"Ring.OBJ": RING})
    assert agrees(playground) and "Sorting 576 triangles" in page.evaluate("said")
    playground.slide("Gain", 0.2)
    playground.canvas.press("ArrowRight")
    playground.finish()
    yaw = playground.stored()[0]["cameras"]["model"]["yaw"]
    assert yaw and agrees(playground, params={"gain": 0.2}, yaw=yaw)

    page.reload()
    playground.run()
    page.locator("details:has(#options) summary").click()
    playground.control("Parts").select_option("top")
    assert agrees(playground, params={"gain": 0.2}, yaw=yaw, parts="top")

    playground.button("Export").click()
    playground.control("Size of the model's maps").fill("256")
    name, data = playground.export("Model as .glb")
    assert name.endswith(".glb") and complaints(data) == []
    mesh, glb = pyrt.Mesh.load(data), Glb(data)
    assert mesh.parts == ("top", "bottom") and np.allclose(mesh.bounds, torus().bounds * 50)
    top = mesh.model.parts[0].faces
    assert coverage.hidden_share(mesh.uv[mesh.faces[top]], mesh.model.areas[top]) == 0
    color = glb.material(glb.primitives[0])["pbrMetallicRoughness"]["baseColorTexture"]
    at = np.unique(mesh.faces[top])
    found = bilinear(pyrt.ImageTexture(glb.file(color)).pixels, mesh.uv[at])[:, :3]
    assert abs(found - (0.5 + 0.2 * mesh.vertices[at] / 50)).max() < 0.02

    playground.control("Size of the maps").fill("16")
    names = zipfile.ZipFile(io.BytesIO(playground.export("Godot")[1])).namelist()
    assert any(name.endswith("_model.glb") for name in names)
    assert "It is made for top of the model Ring." in playground.export("GLSL")[1].decode()
    playground.control("Size of the maps").fill("abc")
    playground.button("Godot shader").click()
    playground.until(playground.tray).to_contain_text("was not made")
    assert "abc" in (said := playground.tray.inner_text()) and ", line " not in said
    (tmp_path / "Ring.OBJ").write_bytes(RING)
    (tmp_path / "ring.py").write_bytes(playground.export("Python")[1])
    again = pyrt.render(tmp_path / "ring.py", WIDTH, HEIGHT, SAMPLES, denoise=True)
    assert abs(playground.shown() - levels(again.encode("png"))).mean() < 0.5
    sent = [r for r in requests if not r.url.startswith(("data:", "blob:"))]
    assert all(r.method == "GET" and r.url.startswith(playground.home) for r in sent)
    assert playground.errors == []


@pytest.mark.new_pythons
def test_a_slider_builds_no_bvh_and_an_example_takes_over_the_model(playground):
    playground.load(BUILDS)
    playground.run()
    drop(playground, {"ring.obj": RING})
    for gain in (0.1, 0.3):
        playground.slide("Gain", gain)
    assert playground.output.inner_text().strip() == "built 1"
    playground.follow("example=1_colour")
    playground.until(playground.page.get_by_role("radio", name="Model")).to_be_checked()
    assert playground.finish() == "done"
    playground.button("Remove ring.obj").click()
    playground.until(playground.page.get_by_role("radio", name="Model")).to_be_hidden()


@pytest.mark.new_pythons
@pytest.mark.parametrize("asset", ["trimesh.zip", "unwrapper-*"])
def test_stop_answers_while_a_download_hangs_and_the_next_try_works(playground, asset):
    page, held = playground.page, []
    playground.load(CODE)
    playground.run()
    page.route(f"**/{asset}", lambda route: held.append(route))
    if asset == "trimesh.zip":
        playground.drop({"ring.obj": RING})
        playground.until(playground.tray).to_contain_text("Fetching the model reader")
    else:
        drop(playground, {"ring.obj": RING})
        playground.button("Export").click()
        playground.button("Model as .glb").click()
        playground.until(playground.tray).to_contain_text("Unwrapping")
        page.keyboard.press("Escape")
    playground.button("Stop").click()
    playground.until(playground.canvas).to_have_attribute("data-state", "stopped")
    for route in held:
        route.continue_()
    page.unroute(f"**/{asset}")
    playground.until(playground.tray).to_contain_text("was stopped")
    playground.run()
    drop(playground, {"ring.obj": RING})
    assert agrees(playground)


def test_a_rigged_model_comes_back_whole_on_uvs_that_the_page_makes(playground):
    given = at_random(2).glb()
    playground.load(CODE)
    playground.run()
    drop(playground, {"rig.glb": given})
    playground.button("Export").click()
    for size in ("Size of the model's maps", "Size of the maps"):
        playground.control(size).fill("32")
    _, data = playground.export("Model as .glb")
    playground.until(playground.page.locator("#export")).to_contain_text("pyrt has made new ones")
    (_, before), (issues, after) = examined(given, data)
    baked = comparing.check(comparing.Contents(given, before), comparing.Contents(data, after))
    assert issues == [] and baked and all(fresh for _, _, fresh in baked)

    name, archive = playground.export("Colour")
    assert name == "texture_color.zip"
    assert zipfile.ZipFile(io.BytesIO(archive)).namelist() == [
        "texture_color.png",
        "texture_model.glb",
    ]
    playground.page.locator("[name=unwrap]").select_option("own")
    assert playground.export("Colour")[0] == "texture_color.png"
    playground.page.locator("[name=unwrap]").select_option("")
