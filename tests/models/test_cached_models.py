"""What is worked out from a model is kept on disk, by the model's contents."""

import sys

import numpy as np
import pytest
import trimesh

import pyrt
from pyrt import disk_cache
from pyrt.scene import bvh
from pyrt.scene.models import loading, normals, scaled_survey, survey, unwrapping


@pytest.fixture(autouse=True)
def _empty(tmp_path, monkeypatch):
    monkeypatch.setenv("PYRT_CACHE_DIR", str(tmp_path))
    monkeypatch.setattr(disk_cache, "WORTH_KEEPING", 0)


def afresh(data, name):
    """As another process would load it."""
    loading._known.clear()
    return pyrt.Mesh.load(data, name=name).model


@pytest.mark.parametrize("format", ["obj", "stl", "ply"])
def test_a_second_reading_needs_no_trimesh_and_gives_the_same(format, monkeypatch):
    data = trimesh.creation.icosphere(1).export(file_type=format)
    data = data.encode() if isinstance(data, str) else data
    first = afresh(data, f"a.{format}")
    monkeypatch.setitem(sys.modules, f"trimesh.exchange.{format}", None)
    second = afresh(data, f"b.{format}")
    for name in ("vertices", "faces", "uv", "normals"):
        np.testing.assert_array_equal(getattr(second, name), getattr(first, name), strict=True)
    assert second.parts[0].name in ("b", first.parts[0].name) and second.name == "b"


def test_a_second_command_measures_nothing_until_the_shape_changes(monkeypatch):
    def worked_out(length):
        rod = trimesh.creation.cylinder(0.02, length, sections=6)
        model = afresh(rod.export(file_type="glb", include_normals=True), "rod.glb")
        problem = unwrapping.problem(model, np.arange(len(model.faces)))
        return [
            *survey.occlusion(model.surface),
            *survey.curvature(model.surface),
            *scaled_survey.curvature(model, 0.05),
            *scaled_survey.occlusion(model, 0.5),
            *unwrapping.solve([problem]),
            model.bvh.nodes.records,
            model.bvh.depth,
        ]

    first = worked_out(2)
    for module, name in (
        (survey, "Lattice"),
        (scaled_survey, "Lattice"),
        (unwrapping, "_unwrapped"),
        (bvh, "cluster"),
        (normals, "of_corners"),
    ):
        monkeypatch.setattr(module, name, None)
    for again, made in zip(worked_out(2), first, strict=True):
        np.testing.assert_array_equal(again, made, strict=True)
    with pytest.raises(TypeError, match="not callable"):
        worked_out(2.001)
