"""Run-time inputs: the numbers and tables that a kernel is given instead of being built with."""

from collections.abc import Container, Hashable, Mapping, Sequence
from itertools import starmap
from typing import Any, NamedTuple, TypeVar

import numpy as np

from ..ir.buffer import Buffer, check_size
from ..ir.graph import Node, Rate, Table, data_read, variable
from ..ir.interpreter import evaluate
from ..ir.ops import I32
from .dtypes import carried
from .tracer import TraceError, Tracer, lift, type_of
from .tree import leaves, outline, unflatten

T = TypeVar("T")


class LiveInt(int):
    """A whole number that is an input, where a plain int would shape the code."""


class SpentInt(int):
    """A whole number that a template's holes have taken over from, so it shapes no more code."""


def is_number(leaf: object) -> bool:
    """Floats and NumPy scalars are inputs. Python's int, bool and str shape the code."""
    return isinstance(leaf, float | np.number | LiveInt)


def make_live(tree: T, places: Container[int] | None = None) -> T:
    """With a uniform for each number and a stand-in for each table, or only for those leaves."""
    stand_ins: dict[Table, Table] = {}

    def replace(place: int, leaf: object) -> object:
        if places is not None and place not in places:
            return leaf
        if isinstance(leaf, Table):
            if leaf not in stand_ins:
                stand_ins[leaf] = leaf.stand_in()
            return stand_ins[leaf]
        if type(leaf) is LiveInt:
            return carried(variable(I32, Rate.UNIFORM), "int")
        return Tracer(variable(type_of(leaf), Rate.UNIFORM)) if is_number(leaf) else leaf

    return unflatten(tree, starmap(replace, enumerate(leaves(tree))))


def signature(tree: object, tables: bool = True) -> Hashable:
    """Equal for trees that one trace can serve. Valid while the tree's functions are alive.

    Without `tables`, those are no inputs, and so must be the very same.
    """
    met: dict[Table, int] = {}

    def describe(leaf: object) -> Hashable:
        if tables and isinstance(leaf, Buffer):
            return leaf.types, met.setdefault(leaf, len(met))
        if tables and isinstance(leaf, Table):
            return leaf.type, leaf.rows.shape, leaf.holds_bytes, met.setdefault(leaf, len(met))
        if is_number(leaf):
            return type_of(leaf), None
        if type(leaf) is SpentInt:
            return SpentInt
        return (type(leaf).__name__, leaf) if isinstance(leaf, int | str | None) else id(leaf)

    return outline(tree, describe)


def stride(table: Table) -> int:
    """Words from one row to the next: a power of two."""
    return 4 if table.width == 3 else table.width


class Inputs(NamedTuple):
    """All that a kernel reads: a few words that change often, and a heap of buffers that last."""

    words: bytes
    buffers: tuple[Buffer, ...]  # one for each of the Layout's
    offsets: tuple[int, ...]  # in the heap, in bytes
    heap: int  # its size

    def placed(self) -> dict[tuple[int, str], Buffer]:
        """Each buffer by (offset, key). Whoever holds that pair already need not be sent it."""
        return {(at, b.key): b for at, b in zip(self.offsets, self.buffers, strict=True)}


class Layout:
    """Where each uniform, key and table of a graph lies in one array of 32-bit words."""

    def __init__(self, live: object, roots: Sequence[Node]) -> None:
        if any(root.loops for root in roots):
            raise TraceError(
                "a value from inside a compiled loop is used after it. "
                "Put that value in the loop's state."
            )
        self._leaves = [x if isinstance(x, Tracer | Table) else None for x in leaves(live)]
        uniforms = [leaf.node for leaf in self._leaves if isinstance(leaf, Tracer)]
        data = data_read(roots)
        self.keys = [each for each in data if isinstance(each, Node)]
        self.uniforms = {node: at for at, node in enumerate((*uniforms, *self.keys))}
        self.tables: dict[Table, int] = {}
        self.buffers: list[Buffer] = []
        self.size = (len(uniforms) + len(self.keys)) // 4 * 4 + 4
        for table in data:
            if isinstance(table, Buffer):
                self.buffers.append(table)
            elif isinstance(table, Table):
                self.tables[table] = self.size
                self.size += -(-len(table.rows) * stride(table) // 4) * 4

    def pack(self, tree: object) -> Inputs:
        """The inputs for a tree with the signature of the live one."""
        words = np.zeros(self.size, np.uint32)
        for key in self.keys:
            words[self.uniforms[key]] = key.attr
        given: dict[Table, Any] = {}
        numbers: dict[Node, Node] = {}
        for stand_in, leaf in zip(self._leaves, leaves(tree), strict=True):
            if isinstance(stand_in, Tracer):
                numbers[stand_in.node] = lift(leaf)
                words[self.uniforms[stand_in.node]] = numbers[stand_in.node].attr
            elif isinstance(stand_in, Table):
                given[stand_in] = leaf
                if isinstance(stand_in, Buffer):
                    given[stand_in.extent] = leaf.extent
        buffers = tuple(_filled(given.get(buffer, buffer), numbers) for buffer in self.buffers)
        offsets, heap = _arrange(buffers)
        for stand_in, buffer, at in zip(self.buffers, buffers, offsets, strict=True):
            given[stand_in.extent] = buffer.extent_from(at // (4 * buffer.width))
        for table, at in self.tables.items():
            block = words[at : at + len(table.rows) * stride(table)].reshape(len(table.rows), -1)
            block[:, : table.width] = given.get(table, table).rows.view(np.uint32)
        return Inputs(words.tobytes(), buffers, offsets, heap)


def _filled(buffer: Buffer, numbers: Mapping[Node, Node]) -> Buffer:
    bound = {node: number.value for node, number in numbers.items()} if buffer.arguments else {}
    return buffer.given(evaluate(buffer.arguments, bound))


def _arrange(buffers: tuple[Buffer, ...]) -> tuple[tuple[int, ...], int]:
    """Offsets, and the heap's size. The largest go first, and stay put when small ones grow."""
    offsets, size = {}, 0
    for buffer in sorted(dict.fromkeys(buffers), key=lambda buffer: -buffer.records.nbytes):
        offsets[buffer] = size
        size += -(-buffer.records.nbytes // 64) * 64
    check_size("This picture's images and models", size)
    return tuple(offsets[buffer] for buffer in buffers), size
