"""Runs an exported shader's pixel on the interpreter, and finds its true mean on NumPy."""

import numpy as np

import pyrt
from pyrt import noise
from pyrt.api.exporting.entries import Exported
from pyrt.ir.interpreter import evaluate
from pyrt.ir.ops import DTYPES
from pyrt.library.loading import load
from pyrt.tracing.tracer import lift

POINTS = np.random.default_rng(0).uniform(-20, 20, (3, 500)).astype(np.float32)
ACROSS, UPWARD = np.float32([[[0.8], [0], [0.6]], [[0], [1], [0]]])
SIMPLEX = noise.Simplex(frequency=10)
F1, F2 = (noise.Worley(feature=name, frequency=10) for name in ("f1", "f2"))
MANY = np.random.default_rng(2).uniform(-20, 20, (3, 4000)).astype(np.float32)


def exported(texture, seed=None):
    file = load(texture)
    return Exported(file, file.values(None, seed))


def shader(texture, read=lambda export, p: export.map("color", p)[:1], seed=None):
    """Gives the grey of pixels of some width, at some points, or what else is `read`."""
    export = exported(texture, seed)
    entry = export.entry("", lambda p: read(export, p))

    def pixels(width, points=POINTS, **sliders):
        dx, dy = width * ACROSS, width * UPWARD
        given = {"p": points, "p_dx": dx, "p_dy": dy, "view_dx": dx, "view_dy": dy}
        given |= {"outward": np.cross(ACROSS, UPWARD, axis=0), "uv_dx": dx[:2], "uv_dy": dy[:2]}
        given |= {"occlusion": np.float32([1]), "curvature": np.float32([0])}
        values = {
            node: DTYPES[u.type](sliders.get(u.name, default))
            for u in export.uniforms
            for node, default in zip(u.nodes, u.default, strict=True)
        }
        for name, parts in entry.params.items():
            values |= dict(zip(map(lift, parts), given[name], strict=True))
        return np.squeeze(np.broadcast_arrays(*evaluate(entry.outputs, values)))

    return pixels


def supersampled(texture, width, **sliders):
    places = (np.mgrid[:8, :8].reshape(2, -1, 1, 1) + 0.5) / 8 - 0.5
    places = places + np.random.default_rng(1).uniform(-1, 1, (2, 64, 1, 500)) / 16
    points = POINTS + width * (places[0] * ACROSS + places[1] * UPWARD)
    values = texture(pyrt.Vec3(*np.float32(np.hstack(points))), **sliders)
    return np.reshape(values, (64, -1)).mean(axis=0)


def colours(export, p):
    return export.map("color", p)


def comment(texture):
    return " ".join(pyrt.export(texture, "godot").replace("//", "").split())
