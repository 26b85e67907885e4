"""Runs a graph on NumPy arrays. This defines what every printer must compute.

Variables that are given as float64 keep that precision, which no printer has.
"""

from collections.abc import Callable, Mapping, Sequence
from weakref import WeakKeyDictionary

import numpy as np

from .graph import External, Function, Node, halves, walk
from .ops import Array, compute
from .schedule import schedule

Externals = Callable[[External, Sequence[Array]], Sequence[Array]]
_Values = dict[Node, Sequence[Array]]  # one array for a node, or one for each of its results


def evaluate(
    roots: Sequence[Node], bound: Mapping[Node, Array], externals: Externals | None = None
) -> list[Array]:
    """The roots' values, given a value for each variable and a way to call each External."""
    values: _Values = {node: (value,) for node, value in bound.items()}
    with np.errstate(all="ignore"):
        return _Block(roots, values.__contains__).run(values, externals)


class _Block:
    """Nodes in their order, each with the values that nothing after it reads."""

    def __init__(self, roots: Sequence[Node], known: Callable[[Node], bool]) -> None:
        self._roots = roots
        self._spent: dict[Node, list[Node]] = {node: [] for node in schedule(roots, known)}
        last: dict[Node, Node] = {}
        for node in self._spent:
            reads: Sequence[Node] = node.args
            if node.op in ("when", "loop"):
                reads = walk(reads, lambda n: () if n in self._spent else n.args, known)
            last.update((read, node) for read in reads if read in self._spent)
        for read in last.keys() - set(roots):
            self._spent[last[read]].append(read)

    def run(self, values: _Values, externals: Externals | None) -> list[Array]:
        values = dict(values)
        for node, spent in self._spent.items():
            values[node] = _evaluate(node, values, externals)
            for read in spent:
                del values[read]
        return [values[root][0] for root in self._roots]


_bodies: WeakKeyDictionary[Function, _Block] = WeakKeyDictionary()


def _evaluate(node: Node, values: _Values, externals: Externals | None) -> Sequence[Array]:
    if node.op == "const":
        return (node.value,)
    if node.op == "result":
        return (values[node.args[0]][node.attr],)
    if node.op == "loop":
        return _loop(node, values, externals)
    if node.op == "when":
        (thens, elses), mask = halves(node), values[node.args[0]][0]
        if not np.ndim(mask) and not mask:
            return [values[n][0] for n in elses]
        found = _Block(thens, values.__contains__).run(values, externals)
        return _select(mask, found, [values[n][0] for n in elses])
    args = [values[arg][0] for arg in node.args]
    if node.op == "row":
        columns: list[Array] = node.attr.given(args[1:]).columns(args[0])
        return columns
    if node.op == "call":
        return _call(node.attr, args, externals)
    return (compute(node.op, node.type, args),)


def _call(function: Function, args: list[Array], externals: Externals | None) -> Sequence[Array]:
    if isinstance(function, External):
        assert externals
        return externals(function, args)
    if function.builtin and args[0].dtype == np.float64:
        return (function.builtin(args[0]),)
    if function not in _bodies:
        _bodies[function] = _Block(function.outputs, set(function.params).__contains__)
    given: _Values = {param: (arg,) for param, arg in zip(function.params, args, strict=True)}
    return _bodies[function].run(given, externals)


def _select(mask: Array, thens: Sequence[Array], elses: Sequence[Array]) -> list[Array]:
    return [np.where(mask, a, b) for a, b in zip(thens, elses, strict=True)]


def _loop(node: Node, values: _Values, externals: Externals | None) -> Sequence[Array]:
    starts, nexts = halves(node)
    variables = node.attr.index, *node.attr.carried
    body = _Block([node.args[1], *nexts], {*values, *variables}.__contains__)
    state, going = [values[start][0] for start in starts], np.array(True)
    for index in range(int(values[node.args[0]][0])):
        turn = {v: (x,) for v, x in zip(variables, (np.int32(index), *state), strict=True)}
        proceed, *following = body.run({**values, **turn}, externals)
        going = np.logical_and(going, proceed)
        if not going.any():
            break
        state = _select(going, following, state)
    return state
