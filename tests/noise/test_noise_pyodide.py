import numpy as np

from tests.in_pyodide import run_in_pyodide

PROGRAM = """
import numpy as np
import pyrt
from pyrt import noise

p = np.sin(np.arange(3003.0)).reshape(-1, 3) * 40
kinds = noise.Perlin, noise.Value, noise.Simplex, noise.Worley
fields = [kind(seed, period=period) for kind in kinds for seed, period in ((7, 0), (2**32 - 1, 5))]
fields += [noise.Worley(3, "edge"), lambda p: noise.ridged(noise.Simplex(2), p, 2.5)]
values = [f(p[:, :axes]) for field in fields for f in (field, pyrt.jit(field)) for axes in (2, 3)]

# `int` has 32 bits in Pyodide and 64 on the desktop. Compiled code follows NumPy on each.
for dtype in (int, np.int64):
    def hashed(x):
        total = pyrt.loop(12, lambda i, h: h * 31 + np.where(x > i, 1, 0) + 3**i, x.astype(dtype))
        return (total * 374761393 >> 13) % 1000
    np.testing.assert_array_equal(pyrt.jit(hashed)(p[:, 0]), hashed(p[:, 0]), strict=True)
values.append(pyrt.jit(hashed)(p[:, 0]))

def tiled(p):
    uv = p.xz @ np.array([[np.cos(p.y), 0.5], [0, 1]])
    nearest = np.min([pyrt.patterns.hexagons(p.xy).edge, pyrt.sdf.box(uv, 1)], axis=0)
    return ("teal" * nearest).sum(axis=-1) + noise.hash(np.floor(p))
values.append(pyrt.jit(tiled)(p / 8))
"""


def test_a_seed_gives_the_same_values_in_pyodide_eager_and_compiled(tmp_path):
    run_in_pyodide(PROGRAM + "np.save('/folder/values.npy', values)", tmp_path)
    exec(PROGRAM, desktop := {})
    np.testing.assert_allclose(np.load(tmp_path / "values.npy"), desktop["values"], atol=1e-4)
