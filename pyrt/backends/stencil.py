"""A kernel that gives each texel a new value from those around it, again and again."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..codegen.kernel.ir import INT, Array, Value
from ..codegen.kernel.writer import Writer
from ..ir.graph import Node
from ..ir.ops import F32
from ..tracing.inputs import Inputs, Layout
from .executors import pool
from .mapping import BLOCK, WIDEST, Mapper

Floats = NDArray[np.float32]

MAX_REACH = 8
MAX_SIDE = 8192
_FOR_A_THREAD = 2**16  # texels. Fewer are done before another thread has woken.


class Tap(NamedTuple):
    """One plane's texel, so many to the right of the one in question and so many below it."""

    plane: int
    right: int
    down: int


class Planes:
    """Channels, each as one run of floats with a border all round.

    A neighbour is then a fixed step along the run, so a kernel loads whole vectors of them.
    """

    def __init__(self, values: Floats, reach: int, wrap: bool) -> None:
        self.height, self.width, count = values.shape
        self.reach, self.pitch = reach, self.width + 2 * reach
        length = (self.height + 2 * reach) * self.pitch
        self.runs = np.zeros((count, length + WIDEST), np.float32)
        self._grid = self.runs[:, :length].reshape(count, -1, self.pitch)
        self._columns, self._rows = (_border(n, reach, wrap) for n in (self.width, self.height))
        self.shifted(0, 0)[...] = np.moveaxis(values, -1, 0)
        self.mend_border()

    def shifted(self, right: int, down: int) -> Floats:
        """A view, of shape (planes, height, width)."""
        top, left = self.reach + down, self.reach + right
        return self._grid[:, top : top + self.height, left : left + self.width]

    def mend_border(self) -> None:
        for outer, inner in self._columns:
            self._grid[:, :, outer] = self._grid[:, :, inner]
        for outer, inner in self._rows:
            self._grid[:, outer] = self._grid[:, inner]


def _border(length: int, reach: int, wrap: bool) -> list[tuple[int, int]]:
    """Each line of a border, with the one inside that it repeats."""
    lines = *range(-reach, 0), *range(length, length + reach)
    return [(reach + k, reach + (k % length if wrap else np.clip(k, 0, length - 1))) for k in lines]


class Stencil(Mapper):
    """Its `results` replace the first planes. Any further planes stay as they are.

    Its kernel's `map(count, pitch)` is given each plane from the top left of the first texel's
    neighbours on. It also computes the side borders, which are then overwritten.
    """

    _ints = 1
    _room = BLOCK + 2 * MAX_REACH * (MAX_SIDE + 2 * MAX_REACH + 1)

    def __init__(self, taps: Mapping[Tap, Node], results: Sequence[Node], layout: Layout) -> None:
        self._taps = dict(taps)
        self.reach = max((max(abs(tap.right), abs(tap.down)) for tap in taps), default=0)
        read = {tap.plane: (node,) for tap, node in taps.items()}
        self._read = list(read)
        super().__init__(list(read.values()), [(node,) for node in results], layout, fused=False)

    def _variables(self) -> list[Node]:
        return list(self._taps.values())

    def _frame(self) -> object:
        return list(self._taps), len(self._results)

    def _load(self, w: Writer, arrays: Sequence[Array], index: Value) -> None:
        rows = [index]
        for _ in range(2 * self.reach):
            rows.append(w.op("add", INT, rows[-1], w.params[1]))
        for (plane, right, down), node in self._taps.items():
            at = w.op("add", INT, rows[self.reach + down], self.reach + right)
            (w.values[node],) = w.emit("load", [F32], [at], arrays[self._read.index(plane)])

    def iterate(
        self,
        values: Floats,
        count: int,
        wrap: bool,
        inputs: Inputs,
        workers: int,
        progress: Callable[[float], object],
    ) -> Floats:
        """`values` has the shape (height, width, planes), and the result has the first planes."""
        now, following = (Planes(values, self.reach, wrap) for _ in range(2))
        texels, changed = (now.height - 1) * now.pitch + now.width, len(self._results)
        workers = max(min(workers, texels // _FOR_A_THREAD), 1)
        kernel, most = self.choose("auto", texels * count / workers)
        parts = workers * -(-texels // (workers * most))
        size, margin = _whole_vectors(-(-texels // parts)), self.reach * (now.pitch + 1)

        def blocks(old: Planes, new: Planes) -> list[list[NDArray[np.generic]]]:
            found = []
            for start in range(0, texels, size):
                stop = start + _whole_vectors(min(size, texels - start))
                sources = [old.runs[k, start : stop + 2 * margin, None] for k in self._read]
                found.append([*sources, *new.runs[:changed, start + margin : stop + margin, None]])
            return found

        turns = (blocks(now, following), following), (blocks(following, now), now)
        with pool(workers) as threads:
            for turn in range(count):
                arrays, now = turns[turn % 2]
                list(threads.map(lambda block: kernel(block, inputs, following.pitch), arrays))
                now.mend_border()
                progress(turn / count)
        return np.ascontiguousarray(np.moveaxis(now.shifted(0, 0)[:changed], 0, -1))


def _whole_vectors(count: int) -> int:
    return -(-count // WIDEST) * WIDEST
