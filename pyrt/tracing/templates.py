"""One graph that stands for several traces, which differ only in their constants and tables.

Python has already done all the arithmetic of each trace, so a template gives what that trace would.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple
from weakref import WeakValueDictionary

from ..ir import graph
from ..ir.graph import External, Function, Key, Node, Rate, Table, variable, walk
from ..ir.inlining import inline
from ..ir.ops import BOOL

Pair = tuple[Node, Node]  # a template's node, and the trace's in the same place


class Template(NamedTuple):
    roots: tuple[Node, ...]
    holes: tuple[Node, ...] = ()  # uniforms, in the place of constants
    tables: tuple[Table, ...] = ()  # those that others take the place of


class Filling(NamedTuple):
    """What makes a template one trace."""

    template: Template
    constants: tuple[Node, ...]
    tables: tuple[Table, ...]


class _Unlike(Exception):
    pass


def fitted(template: Template, roots: Sequence[Node], same: Mapping[Node, Node]) -> Filling | None:
    """With the template itself if it has the holes that the roots need, or else a wider one.

    `same` gives the roots' variable for each of the template's. Every key gets a hole.
    """
    match = _Match(template.holes)
    try:
        new = match.graphs(template.roots, roots, same)
    except _Unlike:
        return None
    changed = (old for old, table in match.tables.items() if table is not old)
    tables = tuple(dict.fromkeys((*template.tables, *changed)))
    if (new, tables) != (template.roots, template.tables):
        template = Template(new, tuple(match.constants), tables)
    constants = tuple(match.constants[hole] for hole in template.holes)
    return Filling(template, constants, tuple(match.tables[old] for old in tables))


class _Match:
    def __init__(self, holes: Sequence[Node]) -> None:
        self._holes = set(holes)
        self.constants: dict[Node, Node] = {}  # by their holes
        self.tables: dict[Table, Table] = {}
        self._functions: set[tuple[Function, Function]] = set()

    def graphs(
        self, olds: Sequence[Node], news: Sequence[Node], same: Mapping[Node, Node]
    ) -> tuple[Node, ...]:
        """The old roots, with a hole for each constant that the new ones have otherwise."""
        same, made = dict(same), dict[Pair, Node]()
        roots = list(_pairs(olds, news))
        for pair in walk(roots, partial(self._arguments, same)):
            old, new = pair
            if new.op == "const":
                made[pair] = self._constant(old, new)
            else:
                args = tuple(map(made.__getitem__, zip(old.args, new.args, strict=True)))
                made[pair] = graph.with_args(old, args)
        return tuple(made[pair] for pair in roots)

    def _arguments(self, same: dict[Node, Node], pair: Pair) -> Iterator[Pair]:
        """Checks the two nodes themselves. A loop is met before its variables."""
        old, new = pair
        op = "const" if old in self._holes else old.op
        _need(op == new.op and old.type == new.type)
        if op == "var":
            _need(same.get(old, old) is new)
        elif op == "row":
            self._tables(old.attr, new.attr)
        elif op == "call":
            self._calls(old.attr, new.attr)
        elif op == "loop":
            _need(old.attr.index.attr == new.attr.index.attr)
            for a, b in _pairs(*((x.index, *x.carried) for x in (old.attr, new.attr))):
                _need(same.setdefault(a, b) is b)
        elif op == "result":
            _need(old.attr == new.attr)
        return _pairs(old.args, new.args)

    def _constant(self, old: Node, new: Node) -> Node:
        if old is new and type(old.attr) is not Key:
            return old
        _need(old.type != BOOL)
        is_free = old in self._holes and old not in self.constants
        hole = old if is_free else variable(old.type, Rate.UNIFORM)
        self.constants[hole] = new
        return hole

    def _tables(self, old: Table, new: Table) -> None:
        _need(self.tables.setdefault(old, new) is new)
        if old is not new:
            _need(type(old) is type(new) is Table)
            _need(len({(x.type, x.rows.shape, x.holds_bytes) for x in (old, new)}) == 1)

    def _calls(self, old: Function, new: Function) -> None:
        """Two functions may differ in their tables alone."""
        if old is new:
            for table in (each for each in old.data if isinstance(each, Table)):
                self._tables(table, table)
        elif (old, new) not in self._functions:
            self._functions.add((old, new))
            _need(old.name == new.name and not isinstance(old, External))
            same = dict(_pairs(old.params, new.params))
            _need(self.graphs(old.outputs, new.outputs, same) == old.outputs)


def _need(condition: bool) -> None:
    if not condition:
        raise _Unlike


def _pairs(olds: Sequence[Node], news: Sequence[Node]) -> Iterator[Pair]:
    _need(len(olds) == len(news))
    return zip(olds, news, strict=True)


_swapped: WeakValueDictionary[object, Function] = WeakValueDictionary()


def with_tables(roots: Sequence[Node], tables: Mapping[Table, Table]) -> list[Node]:
    """The roots, reading other tables, also in the functions that they call."""

    def rewrite(node: Node, args: Sequence[Node]) -> list[Node] | None:
        if node.op == "row" and node.attr in tables:
            return graph.row(tables[node.attr], args[0])
        if node.op != "call" or tables.keys().isdisjoint(node.attr.data):
            return None
        old: Function = node.attr
        key = old, *tables.items()
        if (new := _swapped.get(key)) is None:
            new = _swapped[key] = Function(old.name, old.params, with_tables(old.outputs, tables))
        return graph.call(new, args)

    return inline(roots, {}, rewrite)
