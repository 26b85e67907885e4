"""The marble demo written for Mitsuba 3, to compare with. Needs LLVM (Debian's libllvm19)."""

from collections.abc import Callable
from itertools import product
from typing import Any

import drjit as dr
import mitsuba as mi
import numpy as np

from .common import TABLES
from .mitsuba_setup import SAMPLER, sky_tracer, start


def marble_texture() -> Any:
    orders = [mi.UInt32(order) for order in TABLES["permutations"]]
    gradients = mi.Float(np.ravel(TABLES["gradients"]))

    def noise(p: Any) -> Any:
        cell = dr.floor(p)
        f, whole = p - cell, mi.Vector3i(cell)
        fade = f * f * (3 - 2 * f)
        entries = [
            [dr.gather(mi.UInt32, orders[axis], (whole[axis] + k) & 255) for k in (0, 1)]
            for axis in range(3)
        ]
        values = []
        for i, j, k in product((0, 1), repeat=3):
            slot = entries[0][i] ^ entries[1][j] ^ entries[2][k]
            values.append(dr.dot(dr.gather(mi.Vector3f, gradients, slot), f - mi.Vector3f(i, j, k)))
        for axis in (2, 1, 0):
            values = [
                dr.lerp(a, b, fade[axis]) for a, b in zip(values[::2], values[1::2], strict=True)
            ]
        return values[0]

    class Marble(mi.Texture):  # type: ignore[misc]
        def eval(self, si: Any, active: Any = True) -> Any:
            p = mi.Vector3f(si.p)
            turbulence = dr.abs(sum(0.5**n * noise(p * 2**n) for n in range(7)))
            return mi.Color3f(0.5 + 0.5 * dr.sin(4 * p.z + 10 * turbulence))

    return Marble


def renderer() -> Callable[[int], Any]:
    """A function from a number of threads to the picture, at 400×225 and 100 samples."""
    start()
    mi.register_texture("marble", marble_texture())
    tracer = sky_tracer(lambda d: 1 + (0.5 + 0.5 * d.y) * mi.Color3f(-0.5, -0.3, 0))
    surface = mi.load_dict({"type": "diffuse", "reflectance": {"type": "marble"}})
    scene = mi.load_dict({
        "type": "scene",
        "sensor": {
            "type": "perspective", "fov": 20, "fov_axis": "y",
            "to_world": mi.ScalarTransform4f().look_at([13, 2, 3], [0, 0, 0], [0, 1, 0]),
            "film": {"type": "hdrfilm", "width": 400, "height": 225, "rfilter": {"type": "box"}},
            "sampler": SAMPLER,
        },
        "ground": {"type": "sphere", "center": [0, -1000, 0], "radius": 1000, "bsdf": surface},
        "ball": {"type": "sphere", "center": [0, 2, 0], "radius": 2, "bsdf": surface},
    })  # fmt: skip

    def render(threads: int) -> Any:
        dr.set_thread_count(threads)
        return np.array(mi.render(scene, integrator=tracer, spp=100))

    return render
