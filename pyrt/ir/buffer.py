"""Bulk data that a kernel reads: a hierarchy's nodes, a mesh's triangles, an image's pixels."""

from __future__ import annotations

import copy
import os
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Protocol
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .graph import Node, Table, stored_type
from .ops import DTYPES, U32, Array

MAX_BYTES = 2**31 - 2**27  # of all of a kernel's buffers: addresses have 32 bits


class Buffer(Table):
    """Read-only records of 32-bit numbers, read with `control.lookup`.

    Each of `columns` has shape (n,) or (n, k), and its own type. Neither the contents nor n shape
    a kernel. A worker is sent a Buffer once and knows it by its identity, so keep the same object
    for the same data.

    To a printer it is a table of unsigned words, with `parts` rows to a record.
    """

    def __init__(self, name: str, *columns: ArrayLike) -> None:
        arrays = [np.asarray(array) for array in columns]
        if not arrays or any(a.ndim not in (1, 2) or len(a) != len(arrays[0]) for a in arrays):
            shapes = ", ".join(str(array.shape) for array in arrays)
            raise ValueError(f"{name} takes arrays of shape (n,) or (n, k), not {shapes}.")
        blocks = [array[:, None] if array.ndim == 1 else array for array in arrays]
        self.name, self.live, self.type, self.holds_bytes = name, False, U32, False
        self.key = os.urandom(8).hex()  # unlike id(), it is never reused and survives pickling
        self.length = len(arrays[0])
        self.types = tuple(stored_type(block) for block in blocks for _ in range(block.shape[1]))
        self.width = len(self.types) if len(self.types) < 3 else 4
        self.parts = -(-len(self.types) // 4)

        # An empty buffer keeps one record of zeros, for reads to be clamped to.
        shape = max(self.length, 1), self.parts * self.width
        check_size(name, 4 * shape[0] * shape[1])
        self.records, at = np.zeros(shape, np.uint32), 0
        for block in blocks:
            typed = self.records.view(DTYPES[stored_type(block)])
            typed[: self.length, at : at + block.shape[1]] = block
            at += block.shape[1]
        self.records.flags.writeable = False
        self.extent = self.extent_from(0)

    @property
    def rows(self) -> NDArray[np.uint32]:  # type: ignore[override]
        return self.records.reshape(-1, self.width)

    def extent_from(self, first: int) -> Table:
        """What a kernel learns as it runs: the first row in its heap, the last record, n."""
        extent = Table(f"{self.name}_extent", [(first, len(self.records) - 1, self.length)])
        extent.holds_bytes = False  # the same kernel may be given a longer buffer
        return extent

    def given(self, values: Sequence[Array]) -> Buffer:
        return self

    def stand_in(self) -> Buffer:
        live = copy.copy(self)
        live.live, live.extent = True, self.extent.stand_in()
        return live


class DeferredBuffer(Buffer):
    """Its columns are `make(*arguments)`, which runs only if something reads them.

    `kinds` has a letter for each number of a record, as NumPy's dtype.kind.
    """

    def __init__(
        self, name: str, kinds: str, make: Callable[..., Iterable[ArrayLike]], *arguments: object
    ) -> None:
        self._make, self._made = partial(make, *arguments), dict[str, Buffer]()  # stand-ins share
        blank = Buffer(name, *(np.zeros(0, f"{kind}4") for kind in kinds))
        vars(self).update({k: v for k, v in vars(blank).items() if k not in ("records", "length")})
        self.extent = _DeferredExtent(self)

    def _filled(self) -> Buffer:
        if not self._made:
            self._made["buffer"] = Buffer(self.name, *self._make())
        return self._made["buffer"]

    def __getstate__(self) -> dict[str, object]:
        """Once it is made, a worker need not be sent what it was made from."""
        return {**vars(self), "_make": None} if self._made else dict(vars(self))

    records = property(lambda self: self._filled().records)
    length = property(lambda self: self._filled().length)


class _DeferredExtent(Table):
    """A kernel is given a buffer's extent when it runs. The interpreter asks for it here."""

    def __init__(self, buffer: DeferredBuffer) -> None:
        vars(self).update(vars(buffer.extent))
        self._buffer = buffer

    def columns(self, index: Array) -> list[Array]:
        return self._buffer.extent_from(0).columns(index)


class Recipe(Protocol):
    """How a pass before the kernel fills a buffer of floats, given some numbers."""

    @property
    def channels(self) -> int: ...

    def key(self, values: Sequence[Array]) -> str:
        """Equal only where the contents are."""

    def texels(self, values: Sequence[Array]) -> NDArray[np.float32]:
        """The records, as rows and columns."""

    def filled(self, values: Sequence[Array]) -> Buffer: ...


class ComputedBuffer(Buffer):
    """Its contents depend on the values of its `arguments`, so it has no records of its own.

    Every node that reads it has those among its own arguments, and so a change to the graph's
    uniforms reaches it. A kernel is given what the recipe makes of their values.
    """

    def __init__(self, recipe: Recipe, arguments: tuple[Node, ...]) -> None:
        blank = Buffer("raster", np.zeros((0, recipe.channels), np.float32))
        vars(self).update({k: v for k, v in vars(blank).items() if k not in ("records", "length")})
        self.recipe, self.arguments = recipe, arguments
        self.extent = ComputedExtent(self)

    @staticmethod
    def of(recipe: Recipe, arguments: tuple[Node, ...]) -> ComputedBuffer:
        """The same object for the same two, so that equal reads are one node."""
        key = recipe, arguments
        return _computed.get(key) or _computed.setdefault(key, ComputedBuffer(*key))

    def with_arguments(self, arguments: tuple[Node, ...]) -> ComputedBuffer:
        return self.of(self.recipe, arguments)

    def given(self, values: Sequence[Array]) -> Buffer:
        return self.recipe.filled(values)


class ComputedExtent(Table):
    def __init__(self, buffer: ComputedBuffer) -> None:
        vars(self).update(vars(buffer.extent))
        self._buffer, self.arguments = buffer, buffer.arguments

    def with_arguments(self, arguments: tuple[Node, ...]) -> Table:
        return self._buffer.with_arguments(arguments).extent

    def given(self, values: Sequence[Array]) -> Table:
        return self._buffer.given(values).extent


_computed: WeakValueDictionary[object, ComputedBuffer] = WeakValueDictionary()


def check_size(what: str, size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(
            f"{what} would take {size / 2**20:,.0f} MB, and a kernel can read "
            f"{MAX_BYTES // 2**20:,} MB in all. Use smaller images or a lighter model."
        )
