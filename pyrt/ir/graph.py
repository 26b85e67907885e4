"""The graph: immutable, interned nodes, so that equal subexpressions are one object.

Besides the primitives of `ops`, a node is one of:

    const    attr is its bit pattern, which may be a Key
    var      a unique leaf: an argument, a uniform, or a loop's index or carried value
    row      (index, its table's arguments…) → the columns of one row of the Table in attr; the
             index is in range
    call     (arguments…) → the outputs of the Function in attr
    when     (mask, thens…, elses…) → a select whose thens run only if some lane needs them
    loop     (count, proceed, starts…, nexts…) → the last carried values of the Loop in attr
    result   (one of the four above) → its output number attr
"""

from __future__ import annotations

import struct
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextvars import ContextVar
from copy import copy
from enum import IntEnum
from functools import cached_property, partial
from operator import attrgetter
from typing import Any, TypeVar
from weakref import ref

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .ops import BOOL, DTYPES, F32, I32, U32, Array, Type, compute

N = TypeVar("N")  # a node, or a pair of nodes


class Rate(IntEnum):
    """How often a value changes. A printer computes it no more often than that."""

    CONST = 0
    UNIFORM = 1  # once a render
    STAGE = 2  # once for a queue of paths: the sample index, the depth
    ITERATION = 3  # with a loop's index, alike in all lanes
    LANE = 4


class Node:
    __slots__ = ("__weakref__", "args", "attr", "loops", "op", "rate", "type")

    def __init__(
        self, op: str, type: Type, args: tuple[Node, ...], attr: object, rate: Rate
    ) -> None:
        self.op, self.type, self.args = op, type, args
        self.attr: Any = attr  # its type follows from `op`, as the head of this file lists
        # The loops whose variables this node reads: it cannot be computed outside them.
        loops = _NO_LOOPS
        for arg in args:
            if arg.rate is not rate and arg.rate > rate:
                rate = arg.rate
            if arg.loops is not loops and arg.loops:
                loops = loops | arg.loops if loops else arg.loops
        self.loops: frozenset[Loop] = loops
        self.rate: Rate = rate

    @property
    def value(self) -> Any:
        """A constant as a NumPy scalar."""
        bits = np.uint32(self.attr)
        return bits != 0 if self.type == BOOL else bits.view(DTYPES[self.type])


class Key(int):
    """The bits of a constant that a seed gave. A kernel is given them, as it is a table's rows."""


def stored_type(array: NDArray[np.generic]) -> Type:
    return {"f": F32, "u": U32}.get(array.dtype.kind, I32)


class Table:
    """Read-only rows of one to four 32-bit numbers, which a kernel reads from memory.

    A live table stands in for another during tracing: a kernel may be given other contents.
    """

    arguments: tuple[Node, ...] = ()  # the uniforms that an earlier pass computes its rows from

    def __init__(self, name: str, rows: ArrayLike, live: bool = False) -> None:
        data = np.asarray(rows)
        self.name, self.live = name, live
        self.type = stored_type(data)
        self.rows = data.astype(DTYPES[self.type]).reshape(len(data), -1)
        self.rows.flags.writeable = False
        self.width: int = self.rows.shape[1]
        # A permutation's entries index another table, with no need to clamp them.
        self.holds_bytes = self.type != F32 and not (self.rows >> 8).any()

    def columns(self, index: Array) -> list[Array]:
        """Of some rows."""
        return [column[np.asarray(index)] for column in self.rows.T]

    def with_arguments(self, arguments: tuple[Node, ...]) -> Table:
        return self

    def given(self, values: Sequence[Array]) -> Table:
        """The table that it is when its arguments have these values."""
        return self

    def stand_in(self) -> Table:
        return self._live

    @cached_property
    def _live(self) -> Table:
        """Always the same one, so that a subroutine that reads it need not be recorded again."""
        live = copy(self)
        live.live = True
        return live


class Function:
    """A graph with parameters, printed once and called.

    `builtin` is the NumPy function that it approximates, where shader languages have their own.
    """

    def __init__(
        self,
        name: str,
        params: Sequence[Node],
        outputs: Sequence[Node],
        builtin: np.ufunc | None = None,
    ) -> None:
        self.name, self.params, self.outputs = name, tuple(params), tuple(outputs)
        self.builtin = builtin
        self.shape: object = None  # the tree that its Python source returned

    @cached_property
    def data(self) -> list[Table | Node]:
        return data_read(self.outputs)


class External(Function):
    """A function with no body yet. `inline` and the interpreter are told what it computes.

    One that is `derived` from another also gives each output's derivative by each parameter.
    """

    def __init__(
        self, name: str, count: int, types: Sequence[Type], derived: External | None = None
    ) -> None:
        super().__init__(name, [variable(F32) for _ in range(count)], list(map(variable, types)))
        self.derived = derived

    @cached_property
    def jacobian(self) -> External:
        types, count = [output.type for output in self.outputs], len(self.params)
        return External(self.name, count, types + [F32] * (len(types) * count), self)


class Loop:
    """The variables of one loop, which makes at most `turns`."""

    def __init__(self, types: Iterable[Type], turns: int = 2**31 - 1) -> None:
        self.index = Node("var", I32, (), range(turns), Rate.ITERATION)
        self.carried = tuple(variable(type) for type in types)
        for node in (self.index, *self.carried):
            node.loops = frozenset([self])


# Called with each new node.
watcher: ContextVar[Callable[[Node], None] | None] = ContextVar("watcher", default=None)
_NO_LOOPS: frozenset[Loop] = frozenset()
_interned: dict[tuple[object, ...], ref[Node]] = {}  # WeakValueDictionary doubles a node's cost
_forget, _CONST = _interned.pop, Rate.CONST  # looked up once, and not for each node
_LEAST_RATE = {"row": Rate.UNIFORM, "call": Rate.UNIFORM, "loop": Rate.LANE}
_ONE_F32, _MASK = 0x3F800000, 0xFFFFFFFF


def _intern(op: str, type: Type, args: tuple[Node, ...], attr: object = None) -> Node:
    parts = (op, type, attr, args)
    known = _interned.get(parts)
    node = None if known is None else known()
    if node is None:
        node = Node(op, type, args, attr, _CONST if attr is None else _LEAST_RATE.get(op, _CONST))
        _interned[parts] = ref(node, partial(_forget, parts))
        if op == "loop":
            node.loops -= {attr}
        if note := watcher.get():
            note(node)
    return node


def variable(type: Type, rate: Rate = Rate.LANE, name: str | None = None) -> Node:
    return Node("var", type, (), name, rate)


def const(value: Any, type: Type) -> Node:
    if type == F32:
        value = float(value)
        # struct refuses a finite number that float32 cannot hold, where NumPy gives infinity.
        packed = struct.pack("<f", value * 1e300 if abs(value) > 3.4028235e38 else value)
        return _intern("const", F32, (), int.from_bytes(packed, "little"))
    return _intern("const", type, (), _MASK * bool(value) if type == BOOL else int(value) & _MASK)


def key(bits: int) -> Node:
    return _intern("const", U32, (), Key(bits))


def apply(op: str, type: Type, *args: Node) -> Node:
    """A primitive, folded where that changes no value."""
    if args[0].op == "const" and op in ("add", "mul", "min", "max", "and", "or", "xor"):
        args = args[::-1]
    first, last = args[0], args[-1]
    if op == "select":
        if first.op == "const" or args[1] is last:
            return args[1] if first.attr else last
    elif first is last and op in ("min", "max", "and", "or"):
        return first
    elif last.op == "const":
        if first.op == "const":
            with np.errstate(all="ignore"):
                return const(compute(op, type, [arg.value for arg in args]), type)
        neutral = _MASK if op == "and" else 0
        if op in ("mul", "div", "udiv"):
            neutral = _ONE_F32 if type == F32 else 1
        if op in _HAS_NEUTRAL and last.attr == neutral:
            return first
        if (op, last.attr) in (("and", 0), ("or", _MASK)):
            return last
    return _intern(op, type, args)


_HAS_NEUTRAL = frozenset(["add", "sub", "mul", "div", "udiv", "and", "or", "xor", "shl", "shr"])


def reinterpret(node: Node, target: Type) -> Node:
    """The same 32 bits as another type."""
    if node.op == "bitcast" and F32 not in (node.args[0].type, node.type):
        node = node.args[0]
    return node if node.type == target else apply("bitcast", target, node)


def _results(node: Node, types: Iterable[Type]) -> list[Node]:
    return [_intern("result", type, (node,), at) for at, type in enumerate(types)]


def row(table: Table, index: Node) -> list[Node]:
    node = _intern("row", table.type, (index, *table.arguments), table)
    return _results(node, [table.type] * table.width)


def call(function: Function, args: Sequence[Node]) -> list[Node]:
    if function.builtin and args[0].op == "const":
        with np.errstate(all="ignore"):
            return [const(function.builtin(args[0].value), F32)]
    node = _intern("call", BOOL, tuple(args), function)
    return _results(node, [output.type for output in function.outputs])


def when(mask: Node, thens: Sequence[Node], elses: Sequence[Node]) -> list[Node]:
    if mask.op == "const":
        return list(thens if mask.attr else elses)
    pairs = list(zip(thens, elses, strict=True))
    distinct = list(dict.fromkeys(pair for pair in pairs if pair[0] is not pair[1]))
    node = _intern("when", BOOL, (mask, *(a for a, _ in distinct), *(b for _, b in distinct)))
    results = dict(zip(distinct, _results(node, [a.type for a, _ in distinct]), strict=True))
    return [results.get(pair, pair[0]) for pair in pairs]


def loop(
    variables: Loop, count: Node, proceed: Node, starts: Sequence[Node], nexts: Sequence[Node]
) -> list[Node]:
    node = _intern("loop", BOOL, (count, proceed, *starts, *nexts), variables)
    return _results(node, [start.type for start in starts])


def halves(node: Node) -> tuple[tuple[Node, ...], tuple[Node, ...]]:
    """A when's (thens, elses), or a loop's (starts, nexts)."""
    rest = node.args[1 if node.op == "when" else 2 :]
    return rest[: len(rest) // 2], rest[len(rest) // 2 :]


_Stack = tuple[N, Iterator[N], "_Stack[N] | None"]  # a node, its later siblings, and the rest


def walk(
    roots: Iterable[N],
    inputs: Callable[[N], Iterable[N]] = attrgetter("args"),
    skip: Callable[[N], bool] | None = None,
) -> list[N]:
    """Every node that the roots need, each after its inputs. Iterative, for graphs are deep.

    A node to `skip` is left out, with all that only it needs.
    """
    order: list[N] = []
    seen: dict[N, None] = {}  # Pyodide is slow to call a method, so this is no set
    stack: _Stack[N] | None = None  # and this no list
    pending = iter(roots)
    while True:
        for node in pending:
            if node not in seen:
                seen[node] = None
                if skip and skip(node):
                    continue
                stack = node, pending, stack
                pending = iter(inputs(node))
                break
        else:
            if stack is None:
                return order
            node, pending, stack = stack
            order.append(node)


def reached(roots: Iterable[Node]) -> dict[Node, None]:
    """The nodes of `walk`, the nearest first, in a third of its time."""
    seen = dict.fromkeys(roots)
    for node in (queue := list(seen)):  # which grows
        for arg in node.args:
            if arg not in seen:
                seen[arg] = None
                queue.append(arg)
    return seen


def needed(roots: Sequence[Node]) -> list[Node]:
    """Like `walk`, but one result of a when or a loop needs only what flows into it."""
    loops = {node.attr: node for node in reached(roots) if node.op == "loop"}
    carried = {v: (node, k) for loop, node in loops.items() for k, v in enumerate(loop.carried)}

    def inputs(node: Node) -> Iterable[Node]:
        chosen = node.op == "result" and node.args[0].op in ("when", "loop")
        if not chosen and node not in carried:
            return node.args
        owner, k = (node.args[0], node.attr) if chosen else carried[node]
        first, second = halves(owner)
        return *owner.args[: -2 * len(first)], first[k], second[k]

    return walk(roots, inputs)


def walk_calls(roots: Iterable[Node]) -> list[Node]:
    """Like `walk`, and through the bodies of called functions."""
    return walk(roots, lambda n: (*n.args, *n.attr.outputs) if n.op == "call" else n.args)


def with_args(node: Node, args: tuple[Node, ...]) -> Node:
    """The same operation on other arguments."""
    if args == node.args:
        return node
    if node.attr is None and node.op != "when":
        return apply(node.op, node.type, *args)
    attr = node.attr.with_arguments(args[1:]) if node.op == "row" else node.attr
    return _intern(node.op, node.type, args, attr)


def data_read(roots: Iterable[Node]) -> list[Table | Node]:
    """The tables and the keys of the roots and of the functions that they call, each once."""
    found: list[Table | Node] = []
    for node in reached(roots):
        if node.op == "call":
            found += node.attr.data
        elif node.op == "row":
            found.append(node.attr)
        elif type(node.attr) is Key:
            found.append(node)
    return list(dict.fromkeys(found))


def tables_read(roots: Iterable[Node]) -> list[Table]:
    return [each for each in data_read(roots) if isinstance(each, Table)]


def substitute(roots: Sequence[Node], replacements: Mapping[Node, Node]) -> list[Node]:
    """The roots with some nodes replaced, within the replacements too."""
    new: dict[Node, Node] = {}
    changed = new.keys()
    for node in walk(roots, lambda n: (replacements[n],) if n in replacements else n.args):
        if node in replacements:
            new[node] = new.get(replacements[node], replacements[node])
        elif not changed.isdisjoint(node.args):
            new[node] = with_args(node, tuple(map(new.get, node.args, node.args)))
    return [new.get(root, root) for root in roots]
