"""Tells whether two traces would print the same kernel, more quickly than printing them."""

import hashlib
from collections.abc import Sequence
from typing import NamedTuple
from weakref import WeakKeyDictionary

from ..ir.buffer import Buffer
from ..ir.graph import Function, Key, Node, Rate, Table, walk
from ..tracing.inputs import Layout


class Fingerprint(NamedTuple):
    digest: str
    size: int  # in nodes
    work: int  # the nodes computed for each lane, counting each call's, and a loop's once


def fingerprint(
    variables: Sequence[Node], roots: Sequence[Node], layout: Layout, frame: object
) -> Fingerprint:
    """`frame` is plain data that says what else shapes the kernel around these graphs."""
    digest, outside, sizes, work = _summarise(variables, roots)
    places: dict[object, int] = {buffer: k for k, buffer in enumerate(layout.buffers)}
    places.update([*layout.uniforms.items(), *layout.tables.items()])
    whole = digest, [places[thing] for thing in outside], layout.size, frame
    return Fingerprint(_digest(whole), sum(sizes.values()), work)


class _Summary(NamedTuple):
    """Of a graph, and of the functions that it calls."""

    digest: str  # equal for graphs that differ only in which `outside` things they read
    outside: tuple[Node | Table, ...]  # uniforms, keys and tables
    sizes: dict[str, int]  # the nodes of each graph, by its digest
    work: int


_functions: WeakKeyDictionary[Function, _Summary] = WeakKeyDictionary()


def _summarise(params: Sequence[Node], roots: Sequence[Node]) -> _Summary:
    nodes = walk([*params, *roots])
    numbers = {node: k for k, node in enumerate(nodes)}
    outside: dict[Node | Table, int] = {}
    sizes: dict[str, int] = {}

    def detail(node: Node) -> object:
        attr = node.attr
        if node.op == "var":
            is_uniform = node.rate == Rate.UNIFORM
            return int(node.rate), is_uniform and outside.setdefault(node, len(outside))
        if type(attr) is Key:
            return "key", outside.setdefault(node, len(outside))
        if node.op == "row":
            kind = isinstance(attr, Buffer) or (len(attr.rows), attr.holds_bytes)
            return outside.setdefault(attr, len(outside)), attr.width, kind
        if node.op == "call":
            if attr not in _functions:
                _functions[attr] = _summarise(attr.params, attr.outputs)
            called = _functions[attr]
            sizes.update(called.sizes)
            reads = [outside.setdefault(thing, len(outside)) for thing in called.outside]
            return called.digest, reads, bool(attr.builtin)
        return [numbers.get(x) for x in (attr.index, *attr.carried)] if node.op == "loop" else attr

    described = [(n.op, n.type, [numbers[arg] for arg in n.args], detail(n)) for n in nodes]
    digest = _digest((len(params), [numbers[root] for root in roots], described))
    varying = [node for node in nodes if node.rate == Rate.LANE]
    work = sum(_functions[node.attr].work if node.op == "call" else 1 for node in varying)
    return _Summary(digest, tuple(outside), {**sizes, digest: len(nodes)}, work)


def _digest(plain: object) -> str:
    return hashlib.sha256(repr(plain).encode()).hexdigest()
