"""docs/painting.md, followed to the letter on a rigged, normal-mapped model."""

import shutil
from pathlib import Path

import numpy as np
import PIL.Image
from documents import FACING, SQUARE, SQUARE_UV, Document, turn

from tests.examples import examples, run_command
from tests.gltf import Glb, complaints
from tools.environment import ROOT

SIDE, GROOVE, RIDGE = 128, 64, 96  # rows, from the top
BLUE, GREEN = (20, 40, 120), (0, 255, 0)


def relief():
    """A V-shaped groove and a ridge, each 4 rows high."""
    rows = np.arange(SIDE) + 0.5
    lean = sum(
        sign * np.sign(rows - row) * (abs(rows - row) < 2)
        for sign, row in ((0.7, GROOVE), (-0.7, RIDGE))
    )
    normals = np.c_[0 * lean, lean, np.sqrt(1 - lean**2)]
    return np.repeat(np.rint(127.5 + 127.5 * normals)[:, None], SIDE, axis=1)


def helmet():
    """A skinned plate that faces +x, and a plain one far behind it."""
    doc, east = Document(), [[0, 0, -1], [0, 1, 0], [1, 0, 0]]
    colour = {"baseColorTexture": {"index": doc.texture([[BLUE]])}, "metallicFactor": 0}
    bumps = {"index": doc.texture(relief())}
    doc.add("materials", name="Leather", pbrMetallicRoughness=colour, normalTexture=bumps)
    doc.add("materials", name="MetalPartsMat", pbrMetallicRoughness=colour)
    more = {
        "NORMAL": np.float32(FACING @ east),
        "TANGENT": np.float32([(0, 0, -1, 1)] * 4),
        "TEXCOORD_0": SQUARE_UV,
        "JOINTS_0": np.zeros((4, 4), np.uint8),
        "WEIGHTS_0": np.float32([(1, 0, 0, 0)] * 4),
    }
    plates = [np.float32(SQUARE @ east + (x, 0, 0)) for x in (0.5, -0.5)]
    parts = [doc.primitive(plate, more=more, material=k) for k, plate in enumerate(plates)]
    doc.add("nodes", name="Helmet", mesh=doc.add("meshes", primitives=parts), skin=0)
    doc.add("skins", joints=[doc.add("nodes", name="Neck")])
    nods = np.float32([turn((0, 0, 1), 0), turn((0, 0, 1), 30)])
    keys = {"input": doc.accessor(np.float32([0, 1])), "output": doc.accessor(nods)}
    channel = {"sampler": 0, "target": {"node": 1, "path": "rotation"}}
    doc.add("animations", name="Nod", samplers=[keys], channels=[channel])
    doc.add("scenes", nodes=[0, 1])
    return doc.glb()


def test_the_job_ends_in_a_painted_model_that_still_animates(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("helmet.glb").write_bytes(helmet())
    Path("props").mkdir()
    shutil.copy("helmet.glb", "props")
    PIL.Image.new("RGB", (2, 2), GREEN).save("logo.png")
    for language, example in examples((ROOT / "docs/painting.md").read_text(encoding="utf-8")):
        if language == "python":
            Path("veteran.py").write_text(example, encoding="utf-8")
        else:
            run_command(example, SIDE if "veteran.glb" in example else 16)

    data = Path("veteran.glb").read_bytes()
    before, after = Glb(helmet()), Glb(data)
    assert not complaints(data)
    assert [each["name"] for each in after.tree["animations"]] == ["Nod"]
    assert after.tree["skins"] == before.tree["skins"]
    leather, brass = map(after.material, after.primitives)
    own = before.material(before.primitives[0])
    assert after.file(leather["normalTexture"]) == before.file(own["normalTexture"])

    def colours(material):
        return 255 * after.image(material["pbrMetallicRoughness"]["baseColorTexture"])[..., :3]

    front, back, decal = colours(leather), colours(brass), (15, SIDE // 2)
    np.testing.assert_allclose(front[decal], GREEN, atol=12)
    np.testing.assert_allclose(back[decal], (0xE0, 0xB2, 0x4C), atol=12)
    rows = np.median(front, axis=1)
    np.testing.assert_allclose(rows[40], BLUE, atol=3)
    assert rows[GROOVE, 0] > BLUE[0] + 20 and rows[GROOVE, 2] < BLUE[2], "brown dirt"
    assert rows[RIDGE, 0] > BLUE[0] + 20 and rows[RIDGE, 2] > BLUE[2], "pale wear"
    assert Glb(Path("old/helmet.glb").read_bytes()).tree["animations"]
