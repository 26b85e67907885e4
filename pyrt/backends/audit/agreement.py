"""Compares a function's graph with what NumPy makes of the same points.

That takes one call of a function whose graph is at hand, and one more to explain a difference.
"""

from __future__ import annotations

import random
from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ...errors.location import Location, users_line
from ...ir.graph import Node, variable, walk, watcher
from ...ir.interpreter import evaluate
from ...ir.ops import DTYPES, F32, I32, U32
from ...tracing.recording import holding, recording
from ...tracing.tracer import Tracer, lift
from .trials import Array, Trial, Values, apart, as_rows, fields, margins

NUDGES = np.repeat([5e-7, 4e-6], 8)  # of a coordinate: a few of float32's steps, and a few dozen
COMMON = 0.03  # of the points. Chaotic code, which magnifies rounding, may differ at so many.
FEWEST = 3  # points that differ plainly, where rounding cannot be the cause
PLAINLY = 10  # times the margin
HASH_FACTOR = 1000  # a sine that is magnified more has lost its fraction to rounding
COARSE = 2.0**12  # from here float32's steps show in a number's fraction
DRAWS = r"\b(random|rng)\.\w|default_rng"

_DIFFERS = "compiled, this gives other values than on NumPy"
_RANDOM = (
    "a compiled function draws a random number once, for all points, where NumPy draws anew at "
    "each call. Write pyrt.noise.hash(cell, seed), or draw the numbers outside the function."
)
_SINE_HASH = (
    "this hash magnifies the last bits of a sine, so each back end and each GPU draws another "
    "pattern. Write pyrt.noise.hash(cell), which gives the same bits everywhere."
)
_BRANCH = (
    f"{_DIFFERS}, because the code goes another way here: it gets stand-ins, not arrays. "
    "Treat every argument alike, with NumPy's functions."
)
_FLOAT32 = (
    f"{_DIFFERS}, because compiled code has only float32, which loses the last digits of a number "
    "near {:.2g}. For a hash, write pyrt.noise.hash(cell). Otherwise keep the numbers small, as by "
    'taking a large offset modulo its period first, or use backend="numpy".'
)
_OTHER = f'{_DIFFERS}. Write it with other NumPy functions, or use backend="numpy".'


class Traced:
    """A trial's graph. Its variables are `bound` to the trial's arrays."""

    @recording()
    def __init__(self, trial: Trial, inlines: bool = False) -> None:
        self.bound: dict[Node, Array] = {}
        self._points = trial.points
        self.outputs = [
            lift(x, F32) for x in fields(trial.run(self._stand_in, inlines), trial.points)
        ]

    def _stand_in(self, array: Array) -> object:
        if array.ndim > 1:
            return np.stack([self._variable(column) for column in array.T], axis=-1)
        return self._variable(array)

    def _variable(self, array: Array) -> Tracer:
        kind = array.dtype.kind
        if kind in "iu" and array.itemsize == 8:
            words = np.right_shift(array, 32), array
            high, low = (self._variable(x.astype(np.uint32)).astype(array.dtype) for x in words)
            whole: Tracer = high << 32 | low
            return whole
        node = variable(F32 if kind == "f" else U32 if kind == "u" else I32)
        self.bound[node] = array.astype(DTYPES[node.type])
        return Tracer(node) if kind == "f" else Tracer(node).astype(array.dtype)

    def values(self) -> Values:
        return as_rows(evaluate(self.outputs, self.bound), self._points)

    def at(self, points: NDArray[np.intp]) -> dict[Node, Array]:
        return {node: array[points] for node, array in self.bound.items()}

    def around(self, points: NDArray[np.intp]) -> Values:
        """The outputs a rounding error away from these points, with a last axis for the nudges."""
        signs, count = random.Random(0), len(NUDGES)
        bound = self.at(np.repeat(points, count))
        for node in [node for node in bound if node.type == F32]:
            steps = np.tile(NUDGES * [1, -1, *signs.choices((1, -1), k=count - 2)], len(points))
            x = bound[node].astype(np.float32)
            bound[node] = (x + steps * np.clip(abs(x), 0.1, 1e3)).astype(np.float32)
        values = as_rows(evaluate(self.outputs, bound), count * len(points))
        return values.reshape(-1, len(points), count)


def disagreement(trial: Trial) -> str | None:
    """The warning, if the graph and NumPy part."""
    traced, expected = Traced(trial, inlines=True), trial.on_numpy()
    wrong = _wrong_points(traced, expected)
    # Any sine hash is named, since a fused multiply or a GPU changes it where this run may not.
    return _explain(trial, traced, wrong) if len(wrong) or _sine_hash(traced.outputs) else None


def _wrong_points(traced: Traced, expected: Values) -> NDArray[np.intp]:
    """Where the graph differs from NumPy. There are none if rounding can account for it."""
    count, margin = expected.shape[1], margins(expected)
    found = traced.values()
    points = np.flatnonzero(apart(expected, found, margin))
    if len(points) < FEWEST:
        return points[:0]
    expected, found, margin = expected[:, points], found[:, points], margin[:, points]
    # A point on the edge of a floor or a comparison gets NumPy's value just beside it.
    beside = traced.around(points)
    off_edges = apart(expected[..., None], beside, margin[..., None]).all(axis=-1)
    if off_edges.sum() > COMMON * count:
        return points[off_edges]
    # Where the value is steep or chaotic, the nudges show how far rounding can move it.
    sway = np.nan_to_num(np.ptp(beside, axis=-1))
    points = points[off_edges & apart(expected, found, PLAINLY * margin + 2 * sway)]
    distinct = set(zip(*traced.at(points).values(), strict=True))  # a small picture repeats them
    return points if len(distinct) >= FEWEST else points[:0]


def _explain(trial: Trial, first: Traced, wrong: NDArray[np.intp]) -> str:
    """Traces again, and this time notes which of the user's lines makes each node."""
    lines: dict[Node, Location] = {}
    home = trial.functions.home
    with holding(watcher, lambda node: lines.update({node: users_line() or home})):
        traced = Traced(trial)
    if cut := _sine_hash(traced.outputs):
        return f"{lines.get(cut, home)}{_SINE_HASH}"
    if apart(earlier := first.values(), traced.values(), margins(earlier)).any():
        return f"{next(iter(trial.functions.lines(DRAWS)), home)}{_RANDOM}"
    sizes = _cut_sizes(traced.outputs, traced.at(wrong))
    if coarse := [node for node, size in sizes.items() if size > COARSE]:
        cut = max(coarse, key=sizes.__getitem__)
        return f"{lines.get(cut, home)}{_FLOAT32.format(sizes[cut])}"
    if branches := trial.functions.lines(r"\b(isinstance|hasattr|type)\("):
        return f"{branches[0]}{_BRANCH}"
    return f"{home}{_OTHER}"


def _sine_hash(outputs: list[Node]) -> Node | None:
    """Where a magnified sine is cut at whole numbers, as in fract(sin(x) * 43758.5)."""
    magnified: set[Node] = set()
    for node in walk(outputs):
        if node.op == "mul" and node.args[1].op == "const" and node.args[0].op == "result":
            (call,) = node.args[0].args
            sine = call.op == "call" and call.attr.builtin in (np.sin, np.cos)
            if sine and abs(node.args[1].value) > HASH_FACTOR:
                magnified.add(node)
        elif not magnified.isdisjoint(node.args):
            if node.op in ("floor", "trunc", "call"):
                return node
            if node.op in ("abs", "add"):
                magnified.add(node)
    return None


def _cut_sizes(outputs: list[Node], bound: Mapping[Node, Array]) -> dict[Node, float]:
    """For each node that needs a float's last digits, the usual size of that float."""
    cuts = [
        node
        for node in walk(outputs)
        if node.op in ("floor", "ceil", "trunc", "rint", "convert", "call") and not node.loops
        if node.args and node.args[0].type == F32
    ]
    values = evaluate([node.args[0] for node in cuts], bound)
    return {node: float(np.median(np.abs(x))) for node, x in zip(cuts, values, strict=True)}
