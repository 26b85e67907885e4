"""A noise whose slope a kernel needs is not run again for its value."""

import numpy as np

import pyrt
from pyrt.ir.graph import variable, walk
from pyrt.ir.interpreter import evaluate
from pyrt.ir.ops import F32
from pyrt.noise import Simplex, warp
from pyrt.tracing.derivative import sharing_slopes
from pyrt.tracing.recording import recording
from pyrt.tracing.tracer import Tracer, lift


def test_a_warped_noise_runs_once_and_gives_the_same():
    def height(p):
        return Simplex(1)(warp(Simplex(2), p))

    axes = [variable(F32) for _ in range(3)]
    with recording():
        p = pyrt.Vec3(*map(Tracer, axes))
        roots = [lift(x) for x in (height(p), Simplex(3)(p), *pyrt.gradient(height)(p))]
    shared = sharing_slopes(roots)
    calls = [sum(node.op == "call" for node in walk(each)) for each in (roots, shared)]
    assert calls == [9, 5]
    points = dict(zip(axes, np.random.default_rng(0).random((3, 99), np.float32), strict=True))
    np.testing.assert_array_equal(evaluate(shared, points), evaluate(roots, points))
