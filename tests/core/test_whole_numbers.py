"""Another seed, or another whole number, gives what a first trace would, with the same kernel."""

import numpy as np
import pytest

import pyrt
from pyrt.backends import engine
from pyrt.noise import Perlin, Simplex, Value, Worley, hash, noise1d


def seeded(p, seed=0):
    cells = Worley(seed + 1, frequency=3)(p) + hash(np.floor(3 * p.x), seed)
    return 0.5 + 0.1 * (
        Simplex(seed)(p) + Value(seed)(p) + Perlin(seed)(p) + noise1d(p.x, seed) + cells
    )


def rastered(p, seed=0):
    return pyrt.Raster(lambda uv: 0.5 + 0.4 * Simplex(seed, frequency=3, period=1)(uv))(p.uv)


@pytest.mark.parametrize("texture", [seeded, rastered])
def test_another_seed_compiles_nothing_and_agrees_with_numpy(texture):
    def baked(seed, backend):
        return pyrt.bake(texture, size=16, samples=1, seed=seed, backend=backend).values

    first, compiled = baked(1, "wasm"), engine.modules.misses
    for seed in (2, 2**32 - 2):
        other = baked(seed, "wasm")
        assert engine.modules.misses == compiled
        assert abs(other - first).mean() > 0.01
        np.testing.assert_allclose(other, baked(seed, "numpy"), atol=1e-4)
