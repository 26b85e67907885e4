"""The model, the light and the files belong to the user, and outlive a change of code."""

import io
import json
import zipfile

import numpy as np
import pytest
from driver import Playground, fragment, unpacked

from tests.images.test_image_files import by_openexr
from tests.models.documents import at_random
from tests.playground.test_files import grey
from tests.playground.test_models import CODE, RING

SKY = by_openexr(RGB=np.random.default_rng(1).random((4, 8, 3), np.float32))
SCENE = "import pyrt\nscene = pyrt.two_perlin_spheres(0.5)"


def choose(playground, label, value):
    playground.unfold()
    playground.control(label).select_option(value)
    assert playground.finish() == "done", playground.alert.inner_text()


def things(playground):
    assert playground.finish() == "done", playground.alert.inner_text()
    settings = (playground.control(label).input_value() for label in ("Upward axis", "Sky"))
    return playground.view(), playground.files(), *settings


def test_they_outlive_examples_a_reload_the_flat_view_and_an_opened_file(playground):
    playground.follow("example=1_colour")
    playground.add({"ring.obj": RING, "sky.exr": SKY})
    playground.finish()
    choose(playground, "Upward axis", "z")
    mine = "model", ["ring.obj", "sky.exr"], "z", "sky.exr"
    drafts = len(playground.stored())

    playground.follow("example=2_position")
    playground.page.reload()
    assert things(playground) == mine
    playground.choose("Flat")
    playground.follow("example=1_colour")
    assert things(playground) == mine and len(playground.stored()) == drafts
    playground.drop({"mine.py": CODE.encode()})
    playground.until(playground.editor).to_contain_text("gain")
    playground.run()
    assert things(playground) == mine

    playground.drop({"scene.py": SCENE.encode()})
    playground.until(playground.editor).to_contain_text("scene")
    assert "sky" not in playground.stored()[0]["options"]
    playground.follow("example=1_colour")
    playground.button("Remove sky.exr").click()
    assert things(playground) == ("model", ["ring.obj"], "z", "own")
    playground.choose("Ball")
    playground.follow("example=1_colour")
    playground.finish()
    assert (playground.view(), playground.files()) == ("ball", ["ring.obj"])


def test_a_file_is_read_before_it_replaces_anything_and_each_model_keeps_its_axis(playground):
    rig = at_random(2).glb()
    playground.load(CODE)
    playground.run()
    playground.add({"rig.glb": rig})
    playground.finish()
    choose(playground, "Upward axis", "z")
    picture = playground.shown()

    playground.add({"rig.glb": rig[: len(rig) // 2], "other.glb": rig[:40]})
    said = playground.tray.inner_text()
    assert "rig.glb is cut short" in said and "The one that you had is still there" in said
    playground.run()
    assert things(playground) == ("model", ["rig.glb"], "z", "own")
    assert np.array_equal(playground.shown(), picture)

    playground.add({"ring.obj": RING})
    assert things(playground) == ("model", ["rig.glb", "ring.obj"], "y", "own")
    playground.add({"ring.obj": RING[: RING.rindex(b"\n", 0, -500)]})
    assert "Not added: ring.obj. It looks cut short" in playground.tray.inner_text()
    choose(playground, "Model file", "rig.glb")
    assert np.array_equal(playground.shown(), picture)
    choose(playground, "Model file", "ring.obj")
    playground.button("Remove ring.obj").click()
    assert things(playground) == ("model", ["rig.glb"], "z", "own")


def test_a_gltf_waits_for_its_buffer_and_keeps_it_against_a_short_one(playground):
    corners = np.float32([[0, 0, 0], [1, 0, 0], [0, 1, 0]]).tobytes()
    position = {"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}
    document = {
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [position],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "my%20data.bin", "byteLength": 36}],
    }
    playground.load(CODE)
    playground.add({"a.gltf": json.dumps(document).encode()})
    assert "my data.bin is missing. Drop it on the page too" in playground.tray.inner_text()
    playground.add({"my data.bin": corners})
    playground.add({"my data.bin": corners[:20]})
    assert "Not added: my data.bin" in playground.tray.inner_text()
    playground.run()
    assert things(playground)[:2] == ("model", ["a.gltf", "my data.bin"])


def test_a_link_says_what_it_lacks_keeps_its_staging_and_gets_files_only_when_asked(playground):
    staging = {"model": "ring.obj", "up": "z", "parts": "top", "sky": "sky.exr"}
    link = fragment({"code": CODE, "view": "model", "options": staging})
    wants = playground.page.locator(".lacking")
    playground.follow(link)
    playground.until(wants).to_contain_text("the model ring.obj and the sky sky.exr, which are not")
    assert playground.run() == "done"
    playground.add({"ring (1).obj": RING, "sky.exr": SKY})
    theirs = "model", ["ring (1).obj", "sky.exr"], "z", "sky.exr"
    assert things(playground) == theirs and playground.control("Parts").input_value() == "top"
    assert not wants.inner_text()
    assert unpacked(playground.share())["options"] == staging | {"model": "ring (1).obj"}

    playground.load(SCENE, view="scene")
    assert playground.files() == [] and playground.button("Use your files here").is_visible()
    playground.run()
    playground.add({"ring.obj": RING})
    playground.until(playground.tray).to_contain_text("no texture(p) to put on ring.obj")

    playground.follow(link)
    playground.button("Use your files here").click()
    playground.run()
    assert things(playground)[2:] == theirs[2:]
    assert playground.control("Model file").input_value() == "ring.obj"


def test_back_after_share_gives_your_own_draft(playground):
    playground.load("# start")
    playground.editor.fill("# mine")
    playground.add({"notes.txt": b"mine"})
    playground.share()
    playground.follow("example=1_colour")
    playground.page.go_back()
    playground.until(playground.page.locator(".invitation")).to_contain_text("Your draft")
    playground.editor.fill("# mine, and more")
    assert playground.files() == ["notes.txt"] and len(playground.stored()) == 1


def test_saved_drafts_open_whole_in_another_browser(playground, browser, home):
    playground.load(CODE, name="first", values={"gain": 0.2}, options={"exposure": 1})
    playground.add({"notes.txt": b"one"})
    playground.drop({"second.py": "# Größe".encode()})
    playground.until(playground.editor).to_have_text("# Größe")
    playground.button("Open").click()
    name, one = playground.export("Save this draft")
    _, every = playground.export("Save all drafts")
    assert name == "second.pyrt"
    with zipfile.ZipFile(io.BytesIO(every)) as archive:
        assert archive.testzip() is None and len(archive.namelist()) == 4
        assert archive.read("1-second/notes.txt") == b"one"

    def without_ids(drafts):
        return [{"models": {}} | draft | {"files": list(draft["files"])} for draft in drafts]

    with browser.new_context() as context:
        context.add_init_script("navigator.storage.persist = async () => (window.asked = true)")
        context.route("**/*.pack", lambda route: route.abort())  # it needs no Python
        other = Playground(context, home)
        other.load("# elsewhere")
        other.drop({"cut.pyrt": every[:-30]})
        other.until(other.tray).to_contain_text("It is cut short")
        other.drop({name: one})
        other.until(other.editor).to_have_text("# Größe")
        other.drop({"drafts.pyrt": every})
        other.until(other.tray).to_contain_text("The 2 drafts")
        assert without_ids(other.stored()) == without_ids(playground.stored())
        assert other.page.evaluate("window.asked")
        other.button("Open").click()
        again = zipfile.ZipFile(io.BytesIO(other.export("Save this draft")[1]))
        assert again.read("1-second/notes.txt") == b"one"


@pytest.mark.new_pythons
def test_a_slow_drop_is_not_disturbed_by_the_export_sheet_and_never_reaches_a_link(playground):
    page, held = playground.page, []
    playground.load(CODE)
    playground.run()
    playground.add({"a.png": (png := grey(9))})
    playground.finish()
    page.route("**/trimesh.zip", lambda route: held.append(route))
    playground.drop({"ring.obj": RING, "a.png": png[:40]})
    playground.until(playground.tray).to_contain_text("Fetching the model reader")
    playground.drop({"secret.txt": b"mine"})
    playground.button("Export").click()
    page.keyboard.press("Escape")
    playground.load("# theirs", options={"exposure": -6})
    held[0].continue_()
    page.unroute("**/trimesh.zip")
    playground.until(page.locator(".apart")).to_contain_text("a.png, ring.obj and secret.txt")
    assert playground.files() == [] and "Not added: a.png" in playground.tray.inner_text()

    playground.editor.fill("# theirs, edited")
    playground.follow()
    assert "exposure" not in page.evaluate("localStorage['pyrt.kit.v1']")
