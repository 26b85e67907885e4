"""A kernel: procedures of statements, over vectors of `width` lanes and plain integers.

A statement is `results = op(args)`. On vectors, besides the primitives of `ops`:

    madd, msub   (a, b, c) → c ± a · b, rounded once where the processor can
    min, max     pass on a NaN from their first operand only
    splat        (int) → that integer in every lane
    lanes        () → 0, 1, 2, …
    first        (vector) → its first lane, as an int
    any          (mask) → an int that is 0 if no lane is set
    union        (vector) → the `or` of its lanes, as an int

On ints there are add, sub and min. On the memory in attr:

    load         (int) → the columns of `width` records of an Array, from that one on
    store        (int, columns…) is its inverse
    compress     (int, mask, columns…) → how many lanes are set. It stores those side by side,
                 each column in its own Array, and may overwrite a whole vector's room
    film         (rows, four channels) adds to an Array's records: one for each lane, or if
                 `rows` is an int, those from it on
    row          (index) → the columns of a Table's row: each lane's own, or an int's in all
    input        () → the word attr of the inputs, in every lane

And to steer:

    assign       (values…) → mutable values, all at once
    for          (start, stop) → the index, rising by attr, with which the body is repeated
    while        (int) leaves the `for` whose body holds it directly, if that is 0
    if           (int) runs the body unless that is 0
    call         (arguments…) → the results of the Procedure in attr
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple

from ...ir.ops import Type
from ...tracing.inputs import Layout

Kind = Type | Literal["int"]
INT: Kind = "int"


class Value:
    """A register, a constant with its `bits`, or a value that has a `home` in memory."""

    __slots__ = ("alike", "bits", "home", "kind", "mutable")

    def __init__(self, kind: Kind, bits: int | None = None, mutable: bool = False) -> None:
        self.kind, self.bits, self.mutable = kind, bits, mutable
        self.home: int | None = None
        self.alike = False  # in all lanes


class Array(NamedTuple):
    """Records of `stride` words. A native caller may point a `lent` one at its own memory."""

    at: int
    stride: int
    lent: bool


@dataclass(slots=True, eq=False)  # quicker to make and to read than a NamedTuple
class Statement:
    op: str
    results: Sequence[Value]
    args: Sequence[Value]
    attr: Any = None
    body: Sequence[Statement] = ()


class Procedure:
    """None is recursive, so a value's home can be a fixed address."""

    def __init__(self, name: str, params: Sequence[Value] = ()) -> None:
        self.name, self.params = name, params
        self.body: list[Statement] = []
        self.results: Sequence[Value] = ()


class Kernel:
    """Its memory is `size` bytes that start as zeros. `fused` allows madd and msub."""

    def __init__(self, layout: Layout, width: int, fused: bool) -> None:
        self.layout, self.width, self.fused = layout, width, fused
        self.procedures: list[Procedure] = []
        self.exports: list[Procedure] = []
        self.lent: list[Array] = []
        self.size = 0
        self.inputs = self.array(layout.size)

    def array(self, records: int, stride: int = 1, lent: bool = False) -> Array:
        """With room for a last vector to run over, which also keeps arrays in other cache sets."""
        array = Array(self.allocate(4 * stride * (records + self.width) + 16, 64), stride, lent)
        self.lent += [array] * lent
        return array

    def allocate(self, size: int, alignment: int) -> int:
        at = -(-self.size // alignment) * alignment
        self.size = at + size
        return at

    def share(self, value: Value, alike: bool = False) -> Value:
        """Moves a value to memory, where every procedure can reach it."""
        size = 16 if alike else 4 * self.width
        value.home, value.alike = self.allocate(size, size), alike
        return value
