"""An export's graph computes the entries of another seed's tables. They must be those tables'."""

import numpy as np
import pytest

import pyrt
from pyrt.api.exporting.entries import Exported
from pyrt.ir.graph import walk_calls
from pyrt.library.texture_file import from_text
from pyrt.noise import lattice, line
from pyrt.shading.untraced import graph_of
from pyrt.tracing.inputs import LiveInt
from pyrt.tracing.tracer_trees import traced_nodes

SEEDS = [0, 1, 77, 2**24 + 1, 2**31 - 1, 2**32 - 1]
P = pyrt.Vec3(*np.random.default_rng(2).uniform(-300, 300, (3, 200)).astype(np.float32))


@pytest.mark.parametrize("seed", SEEDS)
def test_an_order_is_found_entry_by_entry(seed):
    word, places = np.array([seed], np.uint32), np.arange(256, dtype=np.int32)
    for axis, order in enumerate(lattice.tables_of(seed)[2:]):
        found = lattice.shuffled_at(word, axis, (places, (places + 1) % 256))
        np.testing.assert_array_equal(np.transpose(found), order.rows)


def test_the_sine_in_fixed_point_wraps_where_float64_does():
    seeds = np.array([*SEEDS, *np.random.default_rng(3).integers(2**32, size=20)], np.uint32)
    index = np.arange(8192)
    truth = np.sin(seeds[:, None] * 8192.0 + index) * 1e4 % 1
    assert abs(line.hash_of(seeds[:, None], index) - truth).max() < 1e-7


@pytest.mark.parametrize("n", [122925461, 534483448, 3083975227, 17969367914])
def test_a_sine_that_float64_rounds_to_one_gives_zero(n):
    """These are within 10⁻⁸ of an odd multiple of π/2."""
    assert abs(np.sin(float(n))) == 1
    assert line.hash_of(np.array([n // 8192], np.uint32), np.array([n % 8192])) == 0


def file_of(code):
    head = "import numpy as np, pyrt\nfrom pyrt.noise import *\nTOP = Perlin(9)\n"
    return from_text(f"{head}def texture(p, scale=1.0, seed=3):\n    return {code}")


def exported(file, seed=None):
    return Exported(file, file.values(None, seed))


@pytest.mark.parametrize(
    "code",
    [
        "Perlin(seed + 1)(p) + TOP(p)",
        "Perlin(seed, period=(3, 0))(p.xz)",
        "Perlin(seed).hermite(p.xy) + Perlin(seed, period=300).trilinear(p)",
        "Perlin(seed).noise_hash(p) + Perlin(seed, period=2).noise_hash(p.xy)",
        "pyrt.gradient(Perlin(seed))(p).x",
        "fbm1d(30 * p.x, 2, seed + 1)",
        "pyrt.Rings(seed=seed).fbm(1, p.x)",
    ],
)
def test_one_graph_serves_every_seed(code):
    file = file_of(f"2 + ({code}) / 2")
    graph = exported(file).graph
    assert not graph.fixed
    for seed in 3, 0, 2**31 - 1:
        found = graph.reading({"seed": LiveInt(seed)}).read(P, lambda x: x.parameters.color)
        truth = graph_of(file.definition(file.values(None, seed)))
        np.testing.assert_allclose(found, truth.read(P, lambda x: x.parameters.color), atol=1e-5)


@pytest.mark.filterwarnings("ignore:The rasters are exported")
@pytest.mark.parametrize(
    "code",
    [
        "Perlin(int(seed))(p)",
        "p.x + Perlin(seed)(np.full((5, 3), 0.4)).sum() + noise1d(0.5, seed)",
        "pyrt.Raster(Perlin(seed), size=8)(p.uv) + Perlin(seed)(p)",
    ],
)
def test_a_seed_that_python_or_a_raster_needs_is_built_in_with_its_tables_alone(code):
    text = pyrt.export(file_of(f"scale * ({code})"))
    assert "seed=3" in text and "u_texture_scale" in text and "lattice" not in text


def test_an_export_checks_the_seed_as_a_render_does():
    with pytest.raises(Exception, match="seed must be a whole number from 0 to 4294967295, not -1"):
        pyrt.export(file_of("Perlin(seed - 4)(p)"))
    assert "seed" not in exported(file_of("Perlin(seed + 1)(p)"), 2**31 - 1).built_in


def test_only_an_export_computes_entries():
    file = file_of("Perlin(seed)(p) + noise1d(p.x, seed)")
    graph = graph_of(file.definition(file.values())._but(values=(1.0, LiveInt(3))))
    assert graph.fixed == ["seed"]
    assert not any(node.op == "loop" for node in walk_calls(traced_nodes(graph.form)))
