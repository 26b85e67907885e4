"""`bake --displace`: a mesh whose vertices the height moves, judged by the height's own formula."""

from pathlib import Path

import numpy as np
import pytest
import trimesh

import pyrt
from tests.gltf import Glb, examined

HILLS = """
def height(p): return 0.5 * np.sin(p.x) + 0.3 * np.cos(p.z + 1) + 0.01 * np.sin(20 * p.x + 9 * p.z)
def texture(p): return (0.3, 0.5, 0.2)
"""
SMALL = "--size 128 --mesh-size 16 --samples 4 --backend numpy"


def hills(x, z):
    return 0.5 * np.sin(x) + 0.3 * np.cos(z + 1)


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


class Land:
    def __init__(self, data):
        glb = Glb(data)
        (primitive,) = glb.primitives
        names = "POSITION", "NORMAL", "TANGENT", "TEXCOORD_0", "indices"
        own, self.normals, self.tangents, self.uv, self.faces = (
            glb.rows(primitive, name) for name in names
        )
        self.positions = own + glb.tree["nodes"][0].get("translation", 0)
        self.map = 2 * glb.image(glb.material(primitive)["normalTexture"]) - 1

    def shaded(self):
        """A point in each face, and the normal that glTF's formula gives there."""
        blend = np.array([0.2, 0.3, 0.5])
        point, normal, tangent, uv = (
            blend @ rows[self.faces]
            for rows in (self.positions, self.normals, self.tangents, self.uv)
        )
        column, row = (uv * self.map.shape[1::-1]).astype(int).T
        x, y, z = self.map[row, column].T[..., None]
        bitangent = np.cross(unit(normal), unit(tangent[:, :3])) * tangent[:, 3:]
        centre = (np.c_[column, row] + 0.5) / self.map.shape[1::-1]
        return point, centre, unit(x * unit(tangent[:, :3]) + y * bitangent + z * unit(normal))


def test_a_sheet_lies_level_and_its_mesh_and_map_together_give_the_true_normals(cli, script):
    assert cli(f"bake {script(HILLS)} --displace {SMALL} --plane xz").out == "mine.glb\n"
    land = Land(Path("mine.glb").read_bytes())
    x, y, z = land.positions.T
    assert (len(land.faces), x.min(), x.max(), z.min(), z.max()) == (512, -2, 2, -2, 2)
    np.testing.assert_allclose(y, hills(x, z), atol=0.015)
    assert (trimesh.load("mine.glb", force="mesh").face_normals[:, 1] > 0.8).all()

    _, uv, normals = land.shaded()
    x, z = 4 * uv.T - 2
    ripple = 0.01 * np.cos(20 * x + 9 * z)
    true = np.c_[-0.5 * np.cos(x) - 20 * ripple, 1 + 0 * x, 0.3 * np.sin(z + 1) - 9 * ripple]
    np.testing.assert_allclose(normals, unit(true), atol=0.02)
    # The map holds the ripple, whose slope reaches 0.2, and not the hills, whose slope is 0.5.
    assert 0.15 < abs(land.map[8:-8, 8:-8, 0]).max() < 0.22
    assert abs(land.map[..., 0].mean()) < 0.02


@pytest.mark.parametrize(("offset", "axis"), [("4,0,0", 0), ("0,0,4", 2)])
def test_tiles_with_shared_edges_meet_where_they_load(cli, script, offset, axis):
    def edge(place):
        cli(f"bake {script(HILLS)} --displace --shared-edges {SMALL} --offset {place} -o tile.glb")
        land = Land(Path("tile.glb").read_bytes())
        on = land.positions[:, axis] == 2
        column, row = (land.uv[on] * 128).astype(int).T
        return np.c_[land.positions[on], land.normals[on], land.map[row, column]]

    first = edge("0,0,0")
    assert len(first) == 17
    np.testing.assert_array_equal(first, edge(offset))


def test_a_seamless_sheet_meets_itself():
    def waves(p):
        return pyrt.Diffuse(0.5, bump=0.1 * np.sin(np.pi * p.x + 1) * np.cos(np.pi * p.z / 2 + 2))

    baked = pyrt.bake(waves, size=32, samples=1, displace=True, seamless=True, backend="numpy")
    land = Land(baked.encode("glb"))
    grid = np.c_[land.positions[:, 1], land.normals].reshape(17, 17, 4)
    assert np.ptp(grid[..., 0]) > 0.02
    np.testing.assert_array_equal(grid[0], grid[-1])
    np.testing.assert_array_equal(grid[:, 0], grid[:, -1])


def test_a_planet_is_closed_and_has_the_true_shape_and_normals():
    def egg(p):
        return pyrt.Diffuse(0.5, bump=0.3 * p.x + 0.2 * p.y)

    options = {"projection": "equirectangular", "mesh_size": 32, "backend": "numpy"}
    land = Land(pyrt.bake(egg, size=256, samples=1, displace=True, **options).encode("glb"))
    lean = np.array([0.3, 0.2, 0])
    radii = np.linalg.norm(land.positions, axis=1)
    np.testing.assert_allclose(radii, 1 + unit(land.positions) @ lean, atol=0.006)
    corners, same = np.unique(land.positions + 0.0, axis=0, return_inverse=True)
    solid = trimesh.Trimesh(corners, same[land.faces], process=False)
    assert solid.is_watertight
    assert solid.volume > 4

    _, uv, normals = land.shaded()
    turn, rise = 2 * np.pi * (uv[:, 0] - 0.5), np.pi * (0.5 - uv[:, 1])
    out = np.c_[np.cos(rise) * np.cos(turn), np.sin(rise), -np.cos(rise) * np.sin(turn)]
    height = (out @ lean)[:, None]
    true = unit(out - (lean - out * height) / (1 + height))
    np.testing.assert_allclose(normals, true, atol=0.02)


def test_the_validator_passes_every_kind():
    def cliffs(p):
        return pyrt.Diffuse(0.5, bump=0.4 * (np.sin(5 * p.x) * np.sin(5 * p.z) > 0))

    kinds = [
        {"size": "48x20"},
        {"size": 1},
        {"size": 2, "shared_edges": True, "offset": (4, 0, 0), "mesh_size": 8},
        {"size": 32, "projection": "equirectangular"},
        {"size": 2, "projection": "equirectangular"},
    ]
    baked = (pyrt.bake(cliffs, displace=True, samples=1, backend="numpy", **x) for x in kinds)
    assert [issues for issues, _ in examined(*(x.encode("glb") for x in baked))] == [[]] * 5


def test_a_folder_gets_the_glb_and_a_strength_raises_a_colour(cli, script):
    grey = script("def texture(p): return 0.5 + p.x / 8")
    assert cli(f"bake {grey} --displace --strength 2 {SMALL} -o out/").out == "out/mine.glb\n"
    x, y, _ = Land(Path("out/mine.glb").read_bytes()).positions.T
    np.testing.assert_allclose(y, 1 + x / 4, atol=1e-3)


def test_a_files_own_parameter_keeps_the_flag(cli, script):
    own = script("def texture(p, displace=0.0): return displace + 0 * p.x")
    cli(f"bake {own} --displace 0.25 --size 2 --backend numpy -o map.npy")
    assert np.load("map.npy").max() == 0.25


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("mine.py --displace -o land.png", "End it in .glb"),
        ("mine.py --displace --map height", "Leave out --map"),
        ("mine.py --displace --for godot", "no other engine"),
        ("mine.py --displace --model box.obj -o land.glb", "takes no model"),
        ("mine.py --displace --mesh-size 5000", "1024"),
        ("mine.py --mesh-size 8", "Ask to displace"),
        ("mine.py --displace --projection equirectangular --strength -9", "past the centre"),
        ("marble --displace", "no height to displace by"),
    ],
)
def test_what_cannot_be_displaced_is_refused(cli, script, folder, words, said):
    script(HILLS)
    trimesh.creation.box().export("box.obj")
    result = cli(f"bake {words} --size 16 --backend numpy")
    assert result.status
    assert said in result.err
    assert sorted(path.name for path in folder.glob("*.*")) == ["box.obj", "mine.py"]
