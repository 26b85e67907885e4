"""Exact derivatives of a graph, mostly in forward mode: each float carries its partials."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from weakref import WeakKeyDictionary

import numpy as np

from ..ir import graph
from ..ir.graph import Function, Loop, Node, halves, reached, substitute, walk
from ..ir.ops import BOOL, F32
from .symbolic import Field
from .tracer import TraceError, Tracer, lift

_ZERO, _ONE = graph.const(0, F32), graph.const(1, F32)


def _arctan2(angle: Field, y: Field, x: Field) -> tuple[Field, ...]:
    square = x * x + y * y
    return tuple(np.where((square > 0) & (square < math.inf), top / square, 0.0) for top in (x, -y))


def _power(value: Field, x: Field, y: Field) -> tuple[Field, Field]:
    return np.where(x == 0, y == 1, y * value / x), np.where(
        value == 0, 0.0, value * np.log(abs(x))
    )


# For y = op(a, b), the partial derivative by each operand.
_PARTIALS: dict[str, Callable[..., Sequence[Field]]] = {
    "add": lambda y, a, b: (1, 1),
    "sub": lambda y, a, b: (1, -1),
    "mul": lambda y, a, b: (b, a),
    "div": lambda y, a, b: (1 / b, -y / b),
    "neg": lambda y, a: (-1,),
    "abs": lambda y, a: (np.sign(a),),
    "sqrt": lambda y, a: (np.where(y > 0, 0.5 / y, 0.0),),
}
# These are level between their jumps. A bitcast is one only if its bits come from a step.
_STEPS = frozenset(["floor", "ceil", "trunc", "rint", "convert", "row", "bitcast"])
# By a subroutine's name. Its approximation has kinks, such as |x| at 0, that the function lacks.
_FUNCTIONS: dict[str, Callable[..., Sequence[Field]]] = {
    "sin": lambda y, a: (np.cos(a),),
    "cos": lambda y, a: (-np.sin(a),),
    "exp": lambda y, a: (y,),
    "exp2": lambda y, a: (y * math.log(2),),
    "log": lambda y, a: (1 / a,),
    "log2": lambda y, a: (math.log2(math.e) / a,),
    "log10": lambda y, a: (math.log10(math.e) / a,),
    "cbrt": lambda y, a: (np.where(y == 0, 0.0, 1 / (3 * y * y)),),
    "arctan2": _arctan2,
    "power": _power,
    "exact_power": _power,
    "footprint": lambda y, *cells: [0] * len(cells),
    "steady": lambda y, value: (1,),
    "reduce": lambda y, a, b: (1, np.rint((y - a) / b)),
}
# These level off, so one can be flat where its operand has overflowed: 1 / (1 + exp(−x)).
_SATURATING = frozenset(["div", "sqrt", "exp", "exp2", "cbrt", "arctan2", "power", "exact_power"])
_POLYNOMIAL = frozenset(["add", "sub", "mul", "neg", "min", "max", "select"])
_jacobians: WeakKeyDictionary[Function, Function] = WeakKeyDictionary()


class Sloped(Function):
    """A function of one output that states its own derivatives."""

    def partials(self, result: Field, *args: Field) -> Sequence[Field]:
        raise NotImplementedError


def derivatives(
    roots: Sequence[Node], variables: Sequence[Node]
) -> tuple[list[Node], list[list[Node]]]:
    """The roots, rebuilt to share work with their derivatives, and those: [root][variable]."""
    seeds = {v: [_ONE if v is other else _ZERO for other in variables] for v in variables}
    forward = _Forward(seeds, len(variables))
    slopes = forward.run(roots)
    flat = substitute([*roots, *(slope for row in slopes for slope in row)], forward.rebuilt)
    rest = iter(flat[len(roots) :])
    return flat[: len(roots)], [[next(rest) for _ in variables] for _ in roots]


def sharing_slopes(roots: Sequence[Node]) -> list[Node]:
    """The roots, where a call whose derivatives they also need takes its value from those.

    A material's colour and its bump mostly read the same noises, which then run once.
    """
    calls = {(node.attr, node.args): node for node in reached(roots) if node.op == "call"}
    if not any((_jacobians.get(function), args) in calls for function, args in calls):
        return list(roots)
    new: dict[Node, Node] = {}
    changed = new.keys()
    for node in walk(roots):
        args = node.args
        if not changed.isdisjoint(args):
            args = tuple(map(new.get, args, args))
        if node.op == "call" and (both := calls.get((_jacobians.get(node.attr), args))):
            new[node] = both
        elif args is not node.args:
            new[node] = graph.with_args(node, args)
    return [new.get(root, root) for root in roots]


def rough_changes(
    roots: Sequence[Node], changes: Mapping[Node, Sequence[Node]]
) -> list[list[Node]]:
    """How the roots change along some directions, given how the variables do: [root][direction].

    It counts arithmetic, and takes noises and loops to be level, so it costs next to nothing.
    """
    count = len(next(iter(changes.values())))
    return _Rough({node: list(steps) for node, steps in changes.items()}, count).run(roots)


def _jacobian(function: Function) -> Function:
    """The function, followed by each output's derivative by each parameter."""
    if isinstance(function, graph.External):
        return function.jacobian
    if function not in _jacobians:
        outputs: Sequence[Node] = function.outputs
        if (slopes := _backward(outputs, function.params)) is None:
            outputs, slopes = derivatives(outputs, function.params)
        flat = [*outputs, *(slope for row in slopes for slope in row)]
        _jacobians[function] = Function(f"{function.name}_slope", function.params, flat)
    return _jacobians[function]


def _backward(outputs: Sequence[Node], params: Sequence[Node]) -> list[list[Node]] | None:
    """In reverse mode, which is one pass for all the parameters.

    It serves only for one output that is piecewise a polynomial, as a noise is. Elsewhere a partial
    can be infinite in a branch that is not taken, which forward mode leaves out.
    """
    moving = {param for param in params if param.type == F32}
    level = _STEPS - {"bitcast"} | {"lt", "le", "eq", "ne"}
    for node in (order := walk(outputs, skip=lambda node: node.op in level)):
        if moving.isdisjoint(node.args):
            continue
        if node.op not in _POLYNOMIAL and (node.op != "div" or node.args[1] in moving):
            return None
        moving.add(node)
    if len(outputs) > 1:
        return None
    adjoints: dict[Node, Field] = {outputs[0]: 1.0}
    for node in (x for x in reversed(order) if x in adjoints and x in moving and x.args):
        adjoint, (value, *args) = adjoints[node], map(Tracer, (node, *node.args))
        if node.op in ("select", "min", "max"):
            first = args[0] if node.op == "select" else value == args[0]
            picked = np.where(first, adjoint, 0.0), np.where(first, 0.0, adjoint)
            terms: Sequence[Field] = (0.0, *picked)[-len(args) :]
        else:
            terms = tuple(partial * adjoint for partial in _PARTIALS[node.op](value, *args))
        for arg, term in zip(node.args, terms, strict=True):
            adjoints[arg] = adjoints.get(arg, 0.0) + term
    return [[lift(adjoints.get(x, 0.0), F32) if x in moving else _ZERO for x in params]]


class _Forward:
    def __init__(self, seeds: dict[Node, list[Node]], count: int) -> None:
        self._slopes, self._count = dict(seeds), count
        self._parts: dict[Node, list[list[Node]]] = {}
        self._bits: set[Node] = set()  # integers made from the bits of a float that has a slope
        self.rebuilt: dict[Node, Node] = {}  # a call → one that returns its derivatives too

    def _of(self, node: Node) -> list[Node]:
        return self._slopes.get(node) or [_ZERO] * self._count

    def run(self, roots: Sequence[Node], within: Loop | None = None) -> list[list[Node]]:
        """What lies outside the loop `within` has its slopes already."""
        for node in walk(roots, lambda n: n.args if not within or within in n.loops else ()):
            if node.op == "bitcast" or self._bits:
                self._follow_bits(node)
            if node.op == "result" and node.args[0] in self._parts and node.type == F32:
                self._slopes[node] = self._parts[node.args[0]][node.attr]
            elif self._slopes.keys().isdisjoint(self._reads(node)):
                continue
            elif node.op in ("call", "when", "loop"):
                self._parts[node] = getattr(self, f"_{node.op}")(node)
            elif node.type == F32 and node.op in ("select", "min", "max"):
                self._slopes[node] = self._pick(node)
            elif node.type == F32 and node.op in _PARTIALS:
                partials = _PARTIALS[node.op](*map(Tracer, (node, *node.args)))
                self._slopes[node] = self._chain(partials, node.args, node.op)
            elif node.type == F32 and node.op not in _STEPS:
                raise TraceError(f"pyrt has no rule for the derivative of `{node.op}`.")
        return [self._of(root) for root in roots]

    def _follow_bits(self, node: Node) -> None:
        if self._bits.isdisjoint(node.args):
            source = node.args[0] if node.op == "bitcast" else _ZERO
            if source.type == F32 and any(slope is not _ZERO for slope in self._of(source)):
                self._bits.add(node)
        elif node.op == "bitcast" and node.type == F32:
            raise TraceError(
                "a float that is rebuilt from another's bits with view() has no derivative. "
                "Compute it with arithmetic, or take np.floor of it first."
            )
        elif node.op in ("call", "when", "loop") or node.type not in (F32, BOOL):
            self._bits.add(node)

    @staticmethod
    def _reads(node: Node) -> Iterable[Node]:
        return reached(node.args) if node.op == "loop" else node.args

    def _chain(self, partials: Sequence[Field], args: Sequence[Node], name: str = "") -> list[Node]:
        sums = [_ZERO] * self._count
        for partial, arg in zip(partials, args, strict=True):
            if arg not in self._slopes or (type(partial) is int and not partial):
                continue
            factor = lift(partial, F32)
            for k, slope in enumerate(self._slopes[arg]):
                if slope is _ZERO:
                    continue
                term = graph.apply("mul", F32, factor, slope)
                if name in _SATURATING and slope.op != "const":  # not the NaN of 0 × ∞
                    term = graph.apply("select", F32, lift(Tracer(factor) == 0), _ZERO, term)
                sums[k] = graph.apply("add", F32, sums[k], term)
        return sums

    def _pick(self, node: Node) -> list[Node]:
        a, b = node.args[-2:]
        mask = node.args[0] if node.op == "select" else lift(Tracer(node) == Tracer(a))
        pairs = zip(self._of(a), self._of(b), strict=True)
        return [graph.apply("select", F32, mask, *pair) for pair in pairs]

    def _rows(self, flat: Sequence[Node]) -> list[list[Node]]:
        return [list(flat[k : k + self._count]) for k in range(0, len(flat), self._count)]

    def _flat(self, nodes: Sequence[Node]) -> list[Node]:
        return [slope for node in nodes for slope in self._of(node)]

    def _call(self, node: Node) -> list[list[Node]]:
        function: Function = node.attr
        rule = function.partials if isinstance(function, Sloped) else _FUNCTIONS.get(function.name)
        if rule:
            value = graph.call(function, node.args)[0]
            known = rule(*map(Tracer, (value, *node.args)))
            return [self._chain(known, node.args, function.name)]
        results = graph.call(_jacobian(function), node.args)
        self.rebuilt[node] = results[0].args[0]
        partials = iter(map(Tracer, results[len(function.outputs) :]))
        return [
            self._chain([next(partials) for _ in node.args], node.args) for _ in function.outputs
        ]

    def _when(self, node: Node) -> list[list[Node]]:
        return self._rows(graph.when(node.args[0], *map(self._flat, halves(node))))

    def _loop(self, node: Node) -> list[list[Node]]:
        """A second loop, which carries the derivatives along with the values."""
        old, (starts, nexts) = node.attr, halves(node)
        new = Loop([*(start.type for start in starts), *[F32] * (len(starts) * self._count)])
        seeds = dict(zip(old.carried, self._rows(new.carried[len(starts) :]), strict=True))
        outside = {n: slopes for n, slopes in self._slopes.items() if old not in n.loops}
        inner = _Forward({**outside, **seeds}, self._count)
        slopes = [slope for row in inner.run(nexts, old) for slope in row]
        renamed = dict(zip((old.index, *old.carried), (new.index, *new.carried), strict=False))
        body = substitute([node.args[1], *nexts, *slopes], inner.rebuilt)
        proceed, *following = substitute(body, renamed)
        results = graph.loop(new, node.args[0], proceed, [*starts, *self._flat(starts)], following)
        return self._rows(results[len(starts) :])


class _Rough(_Forward):
    def _follow_bits(self, node: Node) -> None:
        pass

    def _call(self, node: Node) -> list[list[Node]]:
        if node.attr.name in _FUNCTIONS:
            return super()._call(node)
        return [[_ZERO] * self._count] * len(node.attr.outputs)

    def _loop(self, node: Node) -> list[list[Node]]:
        return [[_ZERO] * self._count] * len(node.attr.carried)
