"""A shader that is exported for a model is drawn on that model by Godot 4.6."""

import numpy as np
import pytest
from godot_square import (
    COLOR,
    X,
    Y,
    assert_shows,
    probed,
)

import pyrt
from tests.models.documents import FACING, SQUARE, SQUARE_UV, Document

pytestmark = pytest.mark.filterwarnings(
    "ignore:.*p.material is a grey",
    "ignore:The rasters are exported",
    "ignore:A (Godot mesh|shader for Godot) has no",
)


def banner():
    """A square that is 10 across. One bone holds its left edge, and another its right."""
    doc, more = Document(scene=0), {"TEXCOORD_0": SQUARE_UV, "NORMAL": FACING}
    more["JOINTS_0"] = np.uint8([(k, 0, 0, 0) for k in (0, 1, 1, 0)])
    more["WEIGHTS_0"] = np.float32([(1, 0, 0, 0)] * 4)
    doc.add("skins", joints=[1, 2], inverseBindMatrices=doc.accessor(np.float32([np.eye(4)] * 2)))
    doc.mesh(5 * SQUARE, more=more).add("nodes", mesh=0, skin=0)
    doc.add("nodes", name="left", children=[2])
    doc.add("nodes", name="right")
    doc.add("scenes", nodes=[0, 1])
    return doc.glb()


def waves(p):
    return 0.5 + 0.4 * np.sin(5 * p.x + 2 * p.y), p.uv.y, 0.5 + 0.3 * p.normal.z


def waves_at(x):
    return np.dstack([0.5 + 0.4 * np.sin(5 * x + 2 * Y), COLOR[..., 1], 0.8 + 0 * X])


def test_the_pattern_stays_on_a_skinned_model_in_two_poses(godot, tmp_path):
    (tmp_path / "banner.glb").write_bytes(banner())
    with pytest.warns(pyrt.RenderWarning, match="Use waves_model.glb"):
        text = pyrt.export(waves, "godot", model=tmp_path / "banner.glb")
    placed = {"shape": godot.add(text.files) + "waves_model.glb", "scale": (0.2,) * 3}
    draw = probed(godot, text, **placed)
    assert_shows(draw("color"), waves_at(X))
    # The right edge goes twice as far from the left, and only half of the banner is in view.
    assert_shows(draw("color", {"pose": {"right": (10, 0, -5)}}), waves_at((X - 1) / 2))


def test_a_still_model_with_no_normals_wears_the_shader_in_its_own_file(godot, tmp_path):
    doc = Document(scene=0).mesh(5 * (SQUARE + np.outer(SQUARE[:, 0], (0, 0, 0.75))))
    doc.add("scenes", nodes=[doc.add("nodes", mesh=0)])
    (tmp_path / "ramp.glb").write_bytes(doc.glb())

    def facing(p):
        return 0.5 + 0.4 * np.sin(5 * p.x), 0.5 + 0.5 * p.normal.x, 0.5 + 0.5 * p.normal.z

    text = pyrt.export(facing, "godot", model=tmp_path / "ramp.glb")
    draw = probed(godot, text, shape=godot.add({"a.glb": doc.glb()}) + "a.glb", scale=(0.2,) * 3)
    assert_shows(draw("color"), np.dstack([0.5 + 0.4 * np.sin(5 * X), 0.2 + 0 * X, 0.9 + 0 * X]))
    assert_shows(2 * draw("normal") - 1, np.array([-0.6, 0, 0.8]), 0.016)


@pytest.mark.parametrize("has_uv", [True, False])
@pytest.mark.filterwarnings("ignore:Use .*_model.glb", "ignore:.*UVs")
def test_a_models_own_materials_come_along_as_a_map(godot, tmp_path, has_uv):
    """A model that has no UVs gets a second set for the map."""
    doc, colors, halves = Document(scene=0), [(0.6, 0.1, 0, 1), (0, 0.2, 0.9, 1)], []
    for k, color in enumerate(colors):
        more = {"TEXCOORD_0": np.float32(np.add(SQUARE_UV, (0, k)) * (1, 0.5))} if has_uv else {}
        material = doc.add("materials", pbrMetallicRoughness={"baseColorFactor": color})
        points = SQUARE * (1, 0.5, 1) + (0, 0.5 - k, 0)
        halves.append(doc.primitive(points, more={"NORMAL": FACING, **more}, material=material))
    doc.add("scenes", nodes=[doc.add("nodes", mesh=doc.add("meshes", primitives=halves))])
    (tmp_path / "flag.glb").write_bytes(doc.glb())

    text = pyrt.export(lambda p: p.material, "godot", model=tmp_path / "flag.glb", size=128)
    (glb,) = [x for name, x in text.files.items() if name.endswith(".glb")] or [doc.glb()]
    assert ("UV2" in text) != has_uv
    shown = probed(godot, text, shape=godot.add({"a.glb": glb}) + "a.glb")("color")
    assert_shows(shown, np.where(Y[..., None] > 0, *colors)[..., :3])
