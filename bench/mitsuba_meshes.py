"""Meshes in Mitsuba 3. `python -m bench.mitsuba_meshes` remakes the tests' reference picture."""

from typing import Any

import mitsuba as mi
import numpy as np
import trimesh

import pyrt
from pyrt.library.slices import grid_faces

from .common import DATA
from .mitsuba_setup import DEPTH, SAMPLER, start


def shape(mesh: pyrt.Mesh, **children: Any) -> Any:
    """With the same shading normals: each corner of a face gets a vertex of its own."""
    properties = mi.Properties()
    for name, child in children.items():
        properties[name] = mi.load_dict(child)
    count = mesh.faces.size
    made = mi.Mesh("mesh", count, count // 3, props=properties, has_vertex_normals=True)
    arrays = mi.traverse(made)
    arrays["vertex_positions"] = mesh.vertices[mesh.faces].astype(np.float32).ravel()
    arrays["faces"] = np.arange(count, dtype=np.uint32)
    arrays.update()  # which computes normals, so the true ones come after
    axes = np.array([[*axis] for axis in mesh.transform[:3]], np.float32)
    arrays["vertex_normals"] = (mesh.model.corner_normals @ axes).ravel()
    arrays.update()
    return made


def scene(shapes: dict[str, Any], eye: Any, fov: float, size: Any, sky: float) -> Any:
    """The camera looks at the origin."""
    return mi.load_dict({
        "type": "scene",
        "integrator": {"type": "path", "max_depth": DEPTH},
        "sensor": {
            "type": "perspective", "fov": fov, "fov_axis": "y",
            "to_world": mi.ScalarTransform4f().look_at(list(eye), [0, 0, 0], [0, 1, 0]),
            "film": {
                "type": "hdrfilm", "width": size[0], "height": size[1], "rfilter": {"type": "box"}
            },
            "sampler": SAMPLER,
        },
        "sky": {"type": "constant", "radiance": sky},
        **shapes,
    })  # fmt: skip


def diffuse(color: Any) -> dict[str, Any]:
    return {"type": "diffuse", "reflectance": {"type": "rgb", "value": color}}


def floor(height: float) -> pyrt.Mesh:
    corners = [(x, height, z) for z in (20, -20) for x in (-20, 20)]
    return pyrt.Mesh(corners, grid_faces(2, 2), 0.5)


def main() -> None:
    """A smooth matte ring, a cut gem of glass and a lamp, on a floor."""
    start()
    ring, gem = trimesh.creation.torus(0.6, 0.3, 48, 24), trimesh.creation.icosahedron()
    meshes = {
        "ring": pyrt.Mesh(ring.vertices, ring.faces).rotated((0, 1, 0), 30).translated((-1, 0, 0)),
        "gem": pyrt.Mesh(gem.vertices, gem.faces).scaled(0.85).translated((1, 0, 0.3)),
        "lamp": pyrt.Mesh(gem.vertices, gem.faces).scaled(0.8).translated((0, 2.9, 0.5)),
        "floor": floor(-0.95),
    }
    wears: dict[str, Any] = {
        "ring": {"bsdf": diffuse([0.8, 0.4, 0.2])},
        "gem": {"bsdf": {"type": "dielectric", "int_ior": 1.5, "ext_ior": 1.0}},
        "lamp": {"bsdf": diffuse(0.0), "emitter": {"type": "area", "radiance": 12.0}},
        "floor": {"bsdf": diffuse(0.5)},
    }
    shapes = {name: shape(mesh, **wears[name]) for name, mesh in meshes.items()}
    picture = mi.render(scene(shapes, (0, 2, 6), 28, (24, 16), 0.2), spp=16384)
    arrays = {name: mesh.vertices.astype(np.float32) for name, mesh in meshes.items()}
    faces = {f"{name}_faces": mesh.faces.astype(np.int16) for name, mesh in meshes.items()}
    stored: dict[str, Any] = {"picture": np.array(picture), **arrays, **faces}
    np.savez_compressed(DATA / "meshes.npz", **stored)


if __name__ == "__main__":
    main()
