"""The Cornell box beside Mitsuba 3: the time to the same error, on one thread.

Mitsuba needs LLVM (Debian's libllvm19).
"""

import math
from collections.abc import Callable
from functools import partial
from time import process_time
from typing import Any

import mitsuba as mi
import numpy as np

import pyrt
from pyrt.library.demos import DEMOS

from .common import print_table, rmse
from .mitsuba_setup import DEPTH, SAMPLER, start

SIDE, SAMPLES, CONVERGED = 200, 64, 8192
SEEDS = range(1, 4)
SCENE = DEMOS["cornell"].picture()

Renderer = Callable[[int, int], Any]  # from a number of samples and a seed to linear light


def _mitsuba() -> Renderer:
    """Its lamps have one face, so the book's is two rectangles. The upper is never aimed at."""
    start()
    move = mi.ScalarTransform4f

    def matte(color: Any) -> dict[str, Any]:
        inner = {"type": "diffuse", "reflectance": {"type": "rgb", "value": list(color)}}
        return {"type": "twosided", "bsdf": inner}

    def rectangle(corner: Any, u: Any, v: Any, **more: Any) -> dict[str, Any]:
        columns = np.array([u / 2, v / 2, u.cross(v).normalized(), corner + (u + v) / 2]).T
        return {"type": "rectangle", "to_world": move(np.r_[columns, [[0, 0, 0, 1]]]), **more}

    def shining(odds: float) -> dict[str, Any]:
        emitter = {"type": "area", "radiance": 15.0, "sampling_weight": odds}
        return {"bsdf": matte([0] * 3), "emitter": emitter}

    def block(height: float, turn: float, offset: list[float]) -> dict[str, Any]:
        half = [82.5, height / 2, 82.5]
        place = move().translate(offset).rotate([0, 1, 0], turn).translate(half).scale(half)
        return {"type": "cube", "to_world": place, "bsdf": matte([0.73] * 3)}

    assert isinstance(SCENE, pyrt.Scene)
    *walls, lamp = (shape for shape in SCENE.shapes if isinstance(shape, pyrt.Quad))
    shapes = [
        *(rectangle(wall.corner, wall.u, wall.v, bsdf=matte(wall.material)) for wall in walls),
        rectangle(lamp.corner, lamp.u, lamp.v, **shining(1.0)),
        rectangle(lamp.corner + pyrt.Vec3(0, 0.01, 0), lamp.v, lamp.u, **shining(0.0)),
        block(330, 15, [265, 0, 295]),
        block(165, -18, [130, 0, 65]),
    ]
    scene = mi.load_dict({
        "type": "scene",
        "integrator": {"type": "path", "max_depth": DEPTH, "rr_depth": 4},
        "sensor": {
            "type": "perspective", "fov": 40,
            "to_world": move().look_at([278, 278, -800], [278, 278, 0], [0, 1, 0]),
            "film": {"type": "hdrfilm", "width": SIDE, "height": SIDE, "rfilter": {"type": "box"}},
            "sampler": SAMPLER,
        },
        **{f"shape{k}": shape for k, shape in enumerate(shapes)},
    })  # fmt: skip
    return lambda samples, seed: np.array(mi.render(scene, spp=samples, seed=seed))


def _pyrt(backend: str, samples: int, seed: int) -> Any:
    return pyrt.render(SCENE, SIDE, SIDE, samples, seed, backend, workers=1).linear


def _measure(render: Renderer, samples: int, reference: Any) -> tuple[float, float]:
    """The least CPU time, tracing included, and the mean error. A first run fills the caches."""
    render(samples, 0)
    times, errors = [], []
    for seed in SEEDS:
        began = process_time()
        picture = render(samples, seed)
        times.append(process_time() - began)
        errors.append(rmse(picture, reference))
    return min(times), float(np.mean(errors))


def main() -> None:
    reference, theirs = pyrt.render(SCENE, SIDE, SIDE, CONVERGED).linear, _mitsuba()
    if not math.isclose(theirs(SAMPLES, 0).mean(), reference.mean(), rel_tol=0.01):
        raise SystemExit("The two renderers do not draw the same scene.")
    their_time, goal = _measure(theirs, SAMPLES, reference)
    rows = [["Mitsuba 3", SAMPLES, f"{goal:.4f}", f"{their_time:.2f} s", "1"]]
    for backend in ("wasm", "native"):
        samples, error, seconds = SAMPLES // 2, math.inf, 0.0
        while error > goal:
            samples += SAMPLES // 16
            seconds, error = _measure(partial(_pyrt, backend), samples, reference)
        share = f"{seconds / their_time:.2f}"
        rows.append([backend, samples, f"{error:.4f}", f"{seconds:.2f} s", share])
    print_table([f"{SIDE}×{SIDE}", "Samples", "Error", "CPU time", "Share"], rows)


if __name__ == "__main__":
    main()
