"""Special functions, searches and work along a short axis give what plain NumPy gives."""

import numpy as np
import pytest

import pyrt
from pyrt.ir.graph import variable
from pyrt.ir.interpreter import evaluate
from pyrt.ir.ops import F32, I32
from pyrt.library.loading import load
from pyrt.tracing import stand_in
from pyrt.tracing.layout import layout_of
from pyrt.tracing.tracer import TraceError, Tracer, lift
from tests.vectors.textures import POINTS, values

RNG = np.random.default_rng(2)
ODD = np.float32([np.nan, np.inf, -np.inf, 0, 0.1, 0.7, 1, -1, 1e-30, -3e-5, 5000, -1e20])
GRID = np.stack(np.meshgrid(ODD, ODD, ODD)).reshape(3, -1)
X, Y, Z = np.c_[GRID, RNG.uniform(-3, 3, (3, 500)), RNG.uniform(-0.4, 0.4, (3, 99))].astype("f4")
K = RNG.choice(np.int32([-(2**31), -3, 0, 1, 2, 2, 7, 2**24, 2**24 + 1, 2**31 - 1]), len(X))
LONG = np.round(np.linspace(-2, 2, 50), 1)  # with repeats
MATRIX = RNG.uniform(0.5, 1, (2, 3))

# `s` is the stack of x, y and z, and `t` one of integers.
AGREEING = """
np.arcsinh(x)
np.arcsinh(k)
np.sinc(x)
np.sinc(k % 5)
np.logaddexp(x, y)
np.logaddexp(0, 20 * x)
np.polyval([0.5, -1, 0.25, 3], np.where(abs(x) == np.float32(1e20), 0, x))
np.polyval(np.float32([2, 1]), s)
np.polyval([3, 0, -1], k)
np.polyval([y, z], x)
np.polyval([], x)
np.poly1d([2, 1])(x)
np.isclose(x, y)
np.isclose(x, y, 0.4, atol=0.01, equal_nan=True)
np.isclose(s, 0.7, atol=abs(np.stack([y, y, z], -1)) % 0.25)
np.isclose(k, 2**24, rtol=0)
np.isclose(k, x, atol=0.5)
np.digitize(x, [-1, 0.1, 0.1, 0.7, np.inf])
np.digitize(x, [-np.inf, -1e300, 0, 1e-60, 0.1, 0.7, 1], right=True)
np.digitize(x, [1, 0.7, 0.1, 0, -1])
np.digitize(s, LONG[::-1], True)
np.digitize(x, bins=[1, 1])
np.digitize(x, [])
np.digitize(k % 10 / 10, [0.1, 0.2, 0.3, 0.7])
np.searchsorted(LONG, x)
np.searchsorted(LONG, s, side="right")
np.searchsorted([0, 1, np.nan], x) + 4 * np.searchsorted([0, 1, np.nan], x, "right")
np.searchsorted([1, -1, 0], x, sorter=[1, 2, 0])
np.searchsorted([-np.inf, 1.5, 2, 2**24 + 0.5, np.inf], k)
np.searchsorted(np.arange(-9, 30) ** 7, k, "right")
np.interp(np.clip(x, -1e6, 1e6), [5, 1, -3], [2, 3, 4], period=2 * np.pi)
np.interp(s, [0.25, 0.5], [1, 2], left=9, period=-1)
np.interp(x, [0, 1], [1, 2], period=1)
np.interp(x, np.arange(20), 2 + np.sin(np.arange(20)), period=32)
np.einsum("...i,...i", s, abs(s) % 1)
np.einsum("ij,nj->in", MATRIX, abs(s))
np.einsum("ni,nj->nji", t, t, optimize=True)
np.einsum("n,i", x, [1, 2])
np.einsum("nii->n", t[:, :, None] * t[:, None, :])
np.einsum("ni,ni->n", s > 0, s[:, :1] < 1)
np.einsum("ni", s)
np.einsum("in,i->n", [x % 1, y % 1], [1, 2])
np.average(abs(s), -1)
np.average(abs(s), 1, [1e200, 2e200, 5e199], keepdims=True)
np.average(abs(t % 9), axis=-1, weights=(1, 2, 3))
np.average([x % 1, y % 1], axis=0, weights=[2 + np.sign(z), 3 + np.sign(x)])
np.average(s.T % 1, axis=0, weights=np.float32([3, 1, 2]))
np.diff(s)
np.diff(t, 2)
np.diff(s > 0)
np.diff([x, y], axis=0)
np.diff(s, prepend=0, append=s[:, :1])
np.argsort(s, kind="stable")
t.T.argsort(axis=0, stable=True)
np.argsort([x > 0, y > 0, z > 0], 0, "stable")
np.partition(s, 1)[:, 1]
np.partition(t, (0, -1), axis=1)
np.take_along_axis(s, np.argpartition(s, 1), -1)[:, 1]
""".strip().splitlines()

REFUSED = """
np.searchsorted([1, 0, 2], x)
np.searchsorted(x, 0.5)
np.searchsorted([y, z], x)
np.digitize(x, [0, 2, 1])
np.digitize(x, s)
np.polyval(x, 2.0)
np.polyval(MATRIX, s)
np.interp(x, [0, 1], [0, 1], period=0)
np.einsum("ni->i", s)
np.einsum("ni,mi->nm", s, s)
np.einsum("n,n->n", x, np.ones(9))
np.einsum(s, [0, 1], [0])
np.average(s)
np.average(s, 0, [1, 2, 3])
np.average(s, -1, [1, -1, 0])
np.average(s, -1, returned=True)
np.diff(s, axis=0)
np.diff(s, 3)
np.argsort(s, None)
np.partition(s, 1, axis=0)
""".strip().splitlines()


def result(program, np, x, y, z, k):
    stacks = {"s": np.stack([x, y, z], -1), "t": np.stack([k, k // 2, k % 3], -1)}
    return eval(program, globals() | locals() | stacks)


def traced(program):
    """Its value at the points above, by the interpreter, in the dtype that the trace says."""
    inputs = {variable(I32 if array is K else F32): array for array in (X, Y, Z, K)}
    layout = layout_of(result(program, stand_in.numpy, *map(Tracer, inputs)))
    dtype = layout.items[0].dtype
    nodes = [lift(item, F32 if dtype.kind == "f" else I32) for item in layout.items]
    rows = [np.broadcast_to(row, len(X)) for row in evaluate(nodes, inputs)]
    short = [n for n in layout.dims if n >= 0]
    return np.moveaxis(np.reshape(rows, (*short, -1)), -1, layout.dims.index(-1)), dtype


@pytest.mark.parametrize("program", AGREEING)
def test_a_trace_has_numpys_values_shape_and_dtype(program):
    with np.errstate(all="ignore"):
        (found, dtype), expected = traced(program), result(program, np, X, Y, Z, K)
    assert (found.shape, dtype) == (expected.shape, expected.dtype)
    if dtype.kind == "f":
        tiny = 0 if "arcsinh" in program else 1e-6
        np.testing.assert_allclose(found, expected, rtol=2e-6, atol=tiny)
    else:
        np.testing.assert_array_equal(found, expected.astype(np.int32))


@pytest.mark.parametrize("program", REFUSED)
def test_what_a_kernel_cannot_match_is_refused(program):
    with pytest.raises(TraceError):
        traced(program)


def smooth(p):
    s = np.stack([p[0], p[1], p[2]], -1)
    waves = np.sinc(p[0]) + np.arcsinh(3 * p[1]) + np.logaddexp(p[0], p[2])
    curves = np.polyval([0.5, -1, 0.3], p[2]) + np.interp(p[1], [0.4, 1.1], [0, 1], period=1.7)
    mean = np.average(np.diff(s) ** 2, axis=-1, weights=np.exp(s[..., :2]))
    middle = np.partition(s + np.float32([0, 1 / 8, 1 / 4]), 1)[..., 1]
    return waves + curves + mean + middle + np.einsum("...i,i,...i->...", s, [1, 2, 3], s)


def stepped(p):
    """With many ties, whose order NumPy's own sorts leave to the processor."""
    s = np.floor(np.stack([p.x, p.y, p.z, -p.x, -p.y, -p.z, p.x + p.y], -1))
    bands = np.digitize(p, [1, 0, -0.5])[..., 1] + np.searchsorted(LONG, p.z)
    ends = np.partition(s, 3)[..., 0] + np.isclose(p.x, p.y, atol=0.5)
    return pyrt.Vec3(bands + ends, s.argsort() @ 2 ** np.arange(7), np.argsort(p)[..., 0])


def test_every_back_end_agrees_also_on_ties(backend):
    found = values(backend, lambda p: stepped(p) + pyrt.Vec3(smooth(p), 0, 0))
    s = np.floor(np.c_[POINTS, -POINTS, POINTS[:, 0] + POINTS[:, 1]])
    x, y, z = POINTS.T
    first = np.digitize(y, [1, 0, -0.5]) + np.searchsorted(LONG, z) + s.min(-1)
    first += (abs(x - y) < 0.5) + smooth(POINTS.T.astype(float))
    order = np.argsort(s, kind="stable") @ 2 ** np.arange(7)
    np.testing.assert_allclose(found, np.c_[first, order, POINTS.argmin(-1)], atol=1e-4)


def test_slopes_match_differences_also_at_zero_and_at_ties():
    points = np.r_[POINTS, np.float32([(0, 0, 0), (1e-4, -1e-4, 1e-4), (0.5, 0.08, 0.5)])].T
    slopes = pyrt.gradient(smooth)(pyrt.Vec3(*points))
    for slope, step in zip(slopes, 1e-6 * np.eye(3)[..., None], strict=True):
        expected = (smooth(points + step) - smooth(points - step)) / 2e-6
        np.testing.assert_allclose(slope, expected, atol=2e-5, rtol=2e-5)


def test_parameters_stay_live_as_bins_weights_and_coefficients():
    def texture(p, a=0.2, b=0.6):
        mean = np.average(np.stack([p.x, p.z], -1), -1, [a, b])
        bands = np.digitize(p.x, [a, b]) + np.interp(p.z, [0, 0.5], [a, b], period=1)
        return (bands + np.polyval([a, 1, b], mean) ** 2) / 99

    assert load(texture).graph().fixed == []
    for params in ({}, {"a": 0.9}):
        wasm, plain = (
            pyrt.bake(texture, size=8, samples=1, params=params, backend=backend).values
            for backend in ("wasm", "numpy")
        )
        np.testing.assert_allclose(wasm, plain, atol=1e-6)


def test_the_order_of_parameters_can_index_a_table():
    def texture(p, a=0.9, b=0.1):
        greys = np.array([0.25, 0.5])
        return greys[np.argsort([a, b])][0] + greys[np.argsort(np.array([a, b]))][1] + 0 * p.x

    assert pyrt.bake(texture, size=2, backend="wasm").values == pytest.approx(0.75)
