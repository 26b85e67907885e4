"""glTF models that have materials of their own, made with none of pyrt's code."""

import numpy as np
from documents import FACING, SQUARE, SQUARE_UV, Document

from tests.gltf import Glb

SIDE = 32
_V, _U = np.mgrid[SIDE - 0.5 : 0 : -1, 0.5:SIDE] / SIDE
EXTENSIONS = "specular", "ior", "transmission", "clearcoat", "sheen", "anisotropy", "iridescence"


def waves(seed, channels=3):
    """Smooth levels that repeat, from 0.1 to 0.9."""
    rng = np.random.default_rng(seed)
    phases = rng.random((2, channels, 1, 1))
    planes = np.sin(2 * np.pi * (_U + phases[0])) + np.sin(2 * np.pi * (_V + phases[1]))
    return np.rint(255 * (0.5 + 0.2 * np.moveaxis(planes, 0, -1)))


def normal_map():
    normals = np.dstack([waves(9, 2) / 255 - 0.5, np.full((SIDE, SIDE), 0.8)])
    return np.rint(127.5 + 127.5 * normals / np.linalg.norm(normals, axis=-1, keepdims=True))


def mapped_material(doc, name="Paint", seed=0, lobes=False):
    def texture(k, channels=3):
        return {"index": doc.texture(waves(10 * seed + k, channels))}

    said = {
        "pbrMetallicRoughness": {
            "baseColorTexture": texture(0),
            "baseColorFactor": [0.9, 0.8, 0.7, 1],
            "metallicRoughnessTexture": texture(1),
            "metallicFactor": 0.5,
        },
        "normalTexture": {"index": doc.texture(normal_map()), "scale": 0.8},
        "occlusionTexture": {**texture(2), "strength": 0.5},
        "emissiveTexture": texture(3),
        "emissiveFactor": [0.1, 0.2, 0.3],
    }
    if lobes:
        more = (
            {"specularTexture": texture(4, 4), "specularColorTexture": texture(5)},
            {"ior": 1.4},
            {"transmissionFactor": 0.5, "transmissionTexture": texture(6)},
            {
                "clearcoatFactor": 0.7,
                "clearcoatTexture": texture(7),
                "clearcoatRoughnessFactor": 0.6,
                "clearcoatRoughnessTexture": texture(7),
                "clearcoatNormalTexture": {"index": doc.texture(normal_map())},
            },
            {
                "sheenColorFactor": [1, 0.5, 0.25],
                "sheenColorTexture": texture(8),
                "sheenRoughnessFactor": 0.9,
                "sheenRoughnessTexture": texture(8, 4),
            },
            {"anisotropyStrength": 0.6, "anisotropyRotation": 0.5},
            {"iridescenceFactor": 1},
        )
        said["extensions"] = dict(
            zip((f"KHR_materials_{x}" for x in EXTENSIONS), more, strict=True)
        )
        doc.using(*said["extensions"])
    return doc.add("materials", name=name, **said)


def add_square(doc, name, material, x=0.0, uv=SQUARE_UV, **more):
    """It is 2 wide, and faces +z."""
    attributes = {"NORMAL": FACING, "TEXCOORD_0": np.float32(uv), **more}
    mesh = doc.add("meshes", primitives=[doc.primitive(SQUARE, more=attributes, material=material)])
    return add_instance(doc, name, mesh, x)


def add_instance(doc, name, mesh, x):
    node = doc.add("nodes", name=name, mesh=mesh, translation=[x, 0, 0])
    doc.tree.setdefault("scenes", [{"nodes": []}])[0]["nodes"].append(node)
    return doc


def square(lobes=False, **more):
    doc = Document()
    return add_square(doc, "Plate", mapped_material(doc, lobes=lobes), **more)


def spelled_out(data):
    """Each material by its name, with each texture's bytes in place of its index."""
    glb = Glb(data)

    def resolved(value):
        if not isinstance(value, dict):
            return value
        found = {key: resolved(inner) for key, inner in value.items()}
        return found | {"index": glb.file(value)} if "index" in value else found

    return {said["name"]: resolved(said) for said in glb.tree["materials"]}
