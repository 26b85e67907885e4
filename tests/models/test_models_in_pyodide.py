"""A tab has no Pillow and no SciPy, and its NumPy counts in 32 bits."""

import numpy as np
import trimesh

from tests.in_pyodide import run_in_pyodide

PROGRAM = """
import numpy as np
import pyrt
from pyrt.scene.models import lattices, own, relief

values = []
for name in ("a.glb", "a.obj", "a.stl", "a.ply", "quads.obj"):
    mesh = pyrt.Mesh.load(f"{folder}/{name}")
    mesh.primitives(pyrt.Vec3(0, 0, 0))
    values += [mesh.vertices[mesh.faces].ravel(), mesh.model.corner_normals.ravel()]
facets, faces = mesh.facets(), np.arange(len(mesh.faces))
p = facets.position(faces, 0.01, 0.5)
measured = facets.measure_occlusion(p, faces), facets.measure_curvature(p, faces) / 10
surveys, weights = mesh.model.surveys, pyrt.Vec3(0.49, 0.01, 0.5)
values += [surveys.curvature(0.02, faces, weights) / 10, surveys.occlusion(0.2, faces, weights)]
image = pyrt.ImageTexture(np.uint8(128 + 40 * np.sin(np.arange(3072) / 99).reshape(32, 32, 3)))
rows, axes = np.eye(3)[:2], (pyrt.Vec2(1.0, 0.0), pyrt.Vec2(0.0, 1.0))
uv, tangents = mesh.model.points[mesh.faces][..., :2], np.ones((len(faces), 3, 4), np.float32)
mapped = relief.Mapped(own.NormalMap(image, rows, axes, 1.0), faces, uv, tangents)
patches = lattices.Patches(lattices.Lattice(mesh.model.surface, 0.13))
values = np.hstack([*values, *measured, relief.tilts(patches, [mapped]).ravel()])
"""
QUADS = "v 0 0 0\nv 9 0 0\nv 9 1 0\nv 0 1 0\nv 0 0 1\nv 9 0 1\nvt 0 1"
QUADS += "\no A\nf 1/1 2 3 4\no B\nf 1 5 6 2"


def test_a_model_loads_and_is_measured_as_on_the_desktop(tmp_path):
    for format in ("glb", "obj", "stl", "ply"):
        trimesh.creation.cylinder(1, 2, 12).export(tmp_path / f"a.{format}")
    (tmp_path / "quads.obj").write_text(QUADS)
    run_in_pyodide(f"folder = '/folder'{PROGRAM}np.save('/folder/v', values)", tmp_path)
    exec(PROGRAM, desktop := {"folder": tmp_path})
    np.testing.assert_allclose(np.load(tmp_path / "v.npy"), desktop["values"], atol=0.02)
