"""A bounding volume hierarchy over boxes of any content, walked nearest child first.

Each lane follows its own ray, so a step costs a wait for memory, and steps must be few and their
data small. A node therefore has four children, with boxes of 8-bit coordinates within its own, and
fills one cache line (after Ylitie, Karras and Laine, 2017). A lane has no array of its own: its
stack is a row of variables, which shift.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import reduce
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..ir.buffer import Buffer
from ..maths.vec import Field, Vec3
from ..tracing.control import length, lookup, loop, select
from ..tracing.switch import constant
from ..tracing.tracer import is_traced
from ..tracing.tree import Record
from .cache import MODELS
from .clustering import Corners, Nodes, cluster
from .ray import Ray

T = TypeVar("T")
Span = tuple[Field, Field]

_NONE = np.int32(-1)
_ROUNDINGS = np.int32(16)  # by which a ray may leave a box before it enters, and still meet it
_MISSED = np.int32(0x7FFFFFF8)  # sorts after any distance, and has no slot


class _Walk(NamedTuple):
    node: Field  # the next to open, or _NONE
    items: tuple[Field, ...]  # of the last node, still to be visited; negative for none
    # Siblings that wait: 512 · the first one's node, and up to three of (4 + slot), 3 bits each.
    stack: tuple[Field, ...]


class BVH(Record):
    """`boxes` has a row (low x, y, z, high x, y, z) for each item, and `names` may number them.

    A node has its low corner; the size of a step along each axis; for each of the six sides a
    word with a byte for each child; and the children. A child is an item, ~node, or _NONE. Those
    that are nodes come first, and follow each other. The root is node 0.
    """

    def __init__(
        self, boxes: NDArray[np.floating], names: NDArray[np.integer] | None = None
    ) -> None:
        *columns, levels = MODELS.arrays(("bvh", boxes, names), lambda: _built(boxes, names))
        self.nodes = Buffer("nodes", *columns)
        self.depth = max(-(-(int(levels) - 1) // 4) * 4, 8)  # it shapes the code, so is coarse

    @staticmethod
    def joined(trees: Sequence[BVH]) -> tuple[BVH, NDArray[np.int32]]:
        """One that holds them all side by side, and the root of each."""
        counts = [tree.nodes.length for tree in trees]
        roots = (np.cumsum(counts) - counts).astype(np.int32)
        words = np.vstack([tree.nodes.records for tree in trees]).view(np.int32)
        words[:, 12:] -= np.where(words[:, 12:] < _NONE, np.repeat(roots, counts)[:, None], 0)
        nodes = Buffer("nodes", words[:, :6].view(np.float32), words[:, 6:])
        return trees[0]._but(nodes=nodes, depth=max(tree.depth for tree in trees)), roots

    def walk(
        self,
        ray: Ray,
        visit: Callable[[Field, Field, T], T],
        state: T,
        reach: Callable[[T], Field],
        margin: Field = 0.0,
        root: Field = 0,
    ) -> T:
        """Folds `visit(item, active, state)` over the items whose box the ray meets in its reach.

        `visit` must leave the state alone where it is not `active`. Boxes grow by `margin`.
        """
        inverse = Vec3(*(1 / select(abs(d) < 1e-20, 1e-20, d) for d in ray.direction))

        def step(_: Field, walking: tuple[_Walk, T]) -> tuple[_Walk, T]:
            """Visits one item, and opens a node once none is left. Their loads overlap."""
            walk, state = walking
            item = _highest(walk.items)
            left = tuple(select(other == item, _NONE, other) for other in walk.items)
            state = visit(item, item >= 0, state)
            numbers, limit = lookup(self.nodes, walk.node), _bits(reach(state))
            opening = (_highest(left) < 0) & (walk.node >= 0)
            items, keys = [], []
            for k, (enter, leave) in enumerate(_spans(numbers, ray.origin, inverse, margin)):
                child = numbers[12 + k]
                meets = opening & (enter - _ROUNDINGS <= np.minimum(leave, limit))
                items.append(select(meets, child, left[k]))
                key = enter & _MISSED | np.int32(4 + k)
                keys.append(select(meets & (child < _NONE), key, _MISSED))
            node, stack = _onward(walk, opening, ~numbers[12], keys)
            over = limit < 0
            items = [select(over, _NONE, item) for item in items]
            return _Walk(select(over, _NONE, node), tuple(items), stack), state

        def unfinished(_: Field, walking: tuple[_Walk, T]) -> Field:
            return _highest((walking[0].node, *walking[0].items)) >= 0

        zero = np.zeros_like(ray.origin.x + inverse.x).astype(np.int32)
        first = select(reach(state) < 0, _NONE, zero + root)
        start = _Walk(first, (zero - 1,) * 4, (zero,) * self.depth)
        return loop(None, step, (start, state), unfinished)[1]


class Few(Record):
    """Stands in for the BVH of so few items that all lanes may as well try each together."""

    MOST = 12

    def __init__(self, names: NDArray[np.integer]) -> None:
        self.names = Buffer("items", names)

    def walk(
        self, ray: Ray, visit: Callable[[Field, Field, T], T], state: T, reach: Callable[[T], Field]
    ) -> T:
        def step(k: Field, state: T) -> T:
            return visit(lookup(self.names, k)[0], reach(state) >= 0, state)

        return loop(length(self.names), step, state)


def _highest(values: Sequence[Field]) -> Field:
    return reduce(np.maximum, values)


def _spans(node: Sequence[Field], origin: Vec3, inverse: Vec3, margin: Field) -> list[Span]:
    """For each child, where along the ray it enters its box, and where it leaves, as `_bits`."""
    enters: list[list[Field]] = []
    leaves: list[list[Field]] = []
    for axis, (start, slope) in enumerate(zip(origin, inverse, strict=True)):
        step, base = node[3 + axis] * slope, (node[axis] - start) * slope
        low, high = node[6 + axis], node[9 + axis]
        near, far = select(slope < 0, (high, low), (low, high))
        wider = 0.0 if constant(margin) == 0 else margin * abs(slope)
        for found, word, first in ((enters, near, base - wider), (leaves, far, base + wider)):
            sides = ((word >> 8 * k & 255).astype(np.float32) for k in range(4))
            found.append([_bits(side * step + first) for side in sides])
    return [
        (_highest((x, y, z, np.int32(0))), np.minimum(np.minimum(u, v), w))
        for x, y, z, u, v, w in zip(*enters, *leaves, strict=True)
    ]


def _bits(distance: Field) -> Field:
    """As integers, floats from 0 up keep their order, and the others lie below. A minimum of
    those takes one instruction, and a ray that is NaN meets nothing.
    """
    return (distance if is_traced(distance) else np.asarray(distance, np.float32)).view(np.int32)


def _onward(
    walk: _Walk, opening: Field, first: Field, keys: list[Field]
) -> tuple[Field, tuple[Field, ...]]:
    """The nearest child that was met, with the others stacked; or else the top of the stack."""
    for a, b in ((0, 1), (2, 3), (0, 2), (1, 3), (1, 2)):
        keys[a], keys[b] = np.minimum(keys[a], keys[b]), np.maximum(keys[a], keys[b])
    waiting = keys[1] & 7 | (keys[2] & 7) << 3 | (keys[3] & 7) << 6
    top, *below = walk.stack
    descends, pushes = keys[0] != _MISSED, waiting != 0
    pops, rest = opening & ~descends, top >> 3 & 63
    shifts = pops & (rest == 0)
    popped = select(top == 0, _NONE, (top >> 9) + (top & 3))
    node = select(descends, first + (keys[0] & 3), select(pops, popped, walk.node))
    kept = (select(pops, top & -512 | rest, top), *below)
    pushed, shifted = (first << 9 | waiting, *walk.stack[:-1]), (*below, np.int32(0))
    return node, select(pushes, pushed, select(shifts, shifted, kept))


def _built(
    boxes: NDArray[np.floating], names: NDArray[np.integer] | None
) -> tuple[NDArray[np.number], ...]:
    """The columns of the nodes, and then the number of levels."""
    corners = np.array(boxes, np.float32).T
    # Outward by a few roundings, so that no box is flat and none is smaller than its item.
    slack = 2.0**-21 * abs(corners).max(axis=0) + 1e-30
    low, high, pairs, items = cluster(corners[:3] - slack, corners[3:] + slack)
    levels = _widened(low, high, pairs)
    slots = np.vstack(levels)
    inner = (slots >= 0) & (slots < pairs.shape[1])
    named = items if names is None else names[items]
    children = np.where(slots < 0, _NONE, named.take(slots - pairs.shape[1], mode="clip"))
    children[inner] = ~np.arange(1, len(slots))
    return *_quantized(low, high, slots), children.astype(np.int32), np.array(len(levels))


def _widened(low: Corners, high: Corners, pairs: Nodes) -> list[Nodes]:
    """Level by level, four nodes of the binary tree, or −1, for each node of the wide one."""
    inner = pairs.shape[1]
    if not inner:
        return [np.array([[0, -1, -1, -1]], np.int32)]
    x, y, z = high[:, :inner] - low[:, :inner]
    areas = np.r_[x * (y + z) + y * z, np.full(inner + 2, -1, np.float32)]  # leaves stay shut
    levels, parents = [], np.zeros(1, np.int32)
    while len(parents):
        slots = np.full((len(parents), 4), -1, np.int32)
        slots[:, :2] = pairs[:, parents].T
        for free in (2, 3):  # the largest child gives way to its own two
            largest = areas[slots].argmax(axis=1)
            (rows,) = np.nonzero(areas[slots[np.arange(len(slots)), largest]] >= 0)
            slots[rows, largest[rows]], slots[rows, free] = pairs[:, slots[rows, largest[rows]]]
        slots.view(np.uint32).sort(axis=1)  # inner nodes, leaves, and then the empty slots
        levels.append(slots)
        parents = slots[(slots >= 0) & (slots < inner)]
    return levels


def _quantized(low: Corners, high: Corners, slots: Nodes) -> tuple[NDArray[np.number], ...]:
    """Each node's corner, its steps, and its children's sides, which are rounded outward."""
    filled = np.where(slots < 0, slots[:, :1], slots).T
    low, high = low[:, filled], high[:, filled]
    least = low.min(axis=1)
    size = high.max(axis=1) - least
    # Each box gets a margin of a part of a step, for the rounding of the walk and of the items.
    steps = np.maximum(size, size.max(axis=0) / 64) / 250
    corner = np.nextafter(least - steps / 2, np.float32(-np.inf))
    steps = np.maximum(steps, (high.max(axis=1) - corner) / 254)
    low, high = ((side - corner[:, None]) / steps[:, None] for side in (low, high))
    sides = np.vstack([np.floor(low - 0.125), np.ceil(high + 0.125)]).clip(0, 255).astype(np.uint8)
    return corner.T, steps.T, np.ascontiguousarray(sides.transpose(2, 0, 1)).view("<i4")[..., 0]
