"""The islands of a mask: sets of true texels that touch along their sides.

The mask is cut into strips of two rows. What hangs together within a strip is a run of its
columns. Runs are far fewer than texels, and the islands are the components of their graph.
"""

from __future__ import annotations

from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..images.filters import Floats
from .nearest import Doubles, Indices, Ints, Mask, bands, down_to_sites, right_to_sites

# Where the naming grids start, in cells. No pattern's centres are likely to lie on these lines.
_GRID_OFFSET = np.array([0.1377, 0.3819])


class Islands(NamedTuple):
    nearest: Ints  # each texel's island. A gap has the nearest one.
    center: Floats  # each island's centroid, as (u, v)
    size: Floats  # the side of a square of its area, in tile widths
    name: NDArray[np.uint32]  # distinct, and nearly always the same at another size of the mask


class _Runs:
    """Each run also takes the gap after it, so that every column of every strip has one."""

    def __init__(self, mask: Mask) -> None:
        self.mask = mask
        even = np.pad(mask, ((0, 1), (0, 0))) if len(mask) % 2 else mask
        self.strips = even.reshape(-1, 2, mask.shape[1])
        self.upper, self.lower = upper, lower = even[::2].ravel(), even[1::2].ravel()
        goes_on = self._goes_on(upper)
        goes_on |= self._goes_on(lower)
        self.begins = np.greater(upper | lower, goes_on, out=goes_on)
        self.count = int(np.count_nonzero(self.begins))

    def _goes_on(self, rows: Mask) -> Mask:
        """Where a texel and the one on its left are both true."""
        both = np.empty_like(rows)
        np.logical_and(rows[1:], rows[:-1], out=both[1:])
        both[:: self.mask.shape[1]] = False
        return both

    @property
    def few(self) -> bool:
        """Few runs are quicker to find from their `starts`, and many from their `numbers`."""
        return self.count <= self.mask.size // 64

    @cached_property
    def starts(self) -> Indices:
        return np.flatnonzero(self.begins)

    @cached_property
    def numbers(self) -> Ints:
        numbers = self.begins.astype(np.int32)
        numbers[0] -= 1
        return np.cumsum(numbers, out=numbers)

    def at(self, places: Indices) -> Ints:
        """The runs at places in the strips, which are counted in reading order."""
        if self.few:
            return np.searchsorted(self.starts, places, "right").astype(np.int32) - 1
        return _take(self.numbers, places)

    def links(self) -> tuple[Ints, Ints]:
        """The runs that touch from one strip to the next: the upper ones, and the lower ones."""
        width = self.mask.shape[1]
        touching = self.lower[:-width] & self.upper[width:]
        places = np.flatnonzero(np.greater(touching, self._goes_on(touching), out=touching))
        return self.at(places), self.at(places + width)

    def seams(self) -> tuple[Ints, Ints, Indices]:
        """The runs that touch across an edge: the right or low ones, the others, and the axes."""
        mask, (height, width) = self.mask, self.mask.shape
        lefts = np.flatnonzero(mask[:, 0] & mask[:, -1]) // 2 * width
        tops = np.flatnonzero(mask[0] & mask[-1])
        ones = np.concatenate([lefts + (width - 1), tops + (height - 1) // 2 * width])
        axes = np.repeat([0, 1], [len(lefts), len(tops)])
        return self.at(ones), self.at(np.concatenate([lefts, tops])), axes

    def moments(self) -> list[Doubles]:
        """Each run's area in texels, and the sums of their centres' x and y, in tiles."""
        height, width = self.mask.shape
        lower = self.lower.astype(np.int32)
        counts = self.upper + lower
        columns = counts.reshape(-1, width) * np.arange(width, dtype=np.int32)
        area, x, y = (
            np.add.reduceat(each.ravel(), self.starts, dtype=np.int32).astype(float)
            for each in (counts, columns, lower)
        )
        return [
            area,
            (x + area / 2) / width,
            (y + area * (self.starts // width * 2 + 0.5)) / height,
        ]

    def painted(self, labels: Ints) -> Ints:
        """Each true texel has its run's label, and the others 0."""
        height, width = self.mask.shape
        if self.few:
            lengths = np.diff(self.starts, prepend=0, append=self.begins.size)
            colors = np.repeat(np.append(np.int32(0), labels), lengths).reshape(-1, 1, width)
            return (colors * self.strips).reshape(-1, width)[:height]
        result, numbers = np.empty(self.strips.shape, np.int32), self.numbers.reshape(-1, 1, width)
        for band in bands((len(result), width)):
            result[band] = self.strips[band]
            result[band] *= _take(labels, numbers[band])
        return result.reshape(-1, width)[:height]


def _take(values: Ints, places: Ints | Indices) -> Ints:
    return values.take(places, mode="clip")  # the quickest mode


def labelled(mask: Mask, wrap: bool) -> tuple[Ints, int]:
    """Each texel's island, counted from 1, with 0 for the gaps; and how many there are."""
    runs = _Runs(mask)
    uppers, lowers = runs.links()
    if wrap:
        ones, others, _ = runs.seams()
        uppers, lowers = np.append(uppers, others), np.append(lowers, ones)
    owners, count = _components(runs.count, uppers, lowers)
    owners += 1
    return runs.painted(owners), count


def islands(mask: Mask, wrap: bool) -> Islands:
    """An empty mask has one island, of no size, in the middle."""
    if not mask.any():
        middle, nothing = np.full((1, 2), 0.5, np.float32), np.zeros(1, np.float32)
        return Islands(np.zeros(mask.shape, np.int32), middle, nothing, np.zeros(1, np.uint32))
    runs = _Runs(mask)
    owners, count = _components(runs.count, *runs.links())
    area, x, y = runs.moments()
    if wrap:  # the islands so far are parts, which the seams join
        ones, others, axes = runs.seams()
        parts, ones, others = owners, owners[ones], owners[others]
        wholes, _ = _components(count, ones, others)
        right, down = _tiles(wholes, ones, others, axes).take(parts, axis=1)
        owners, x, y = wholes.take(parts), x + area * right, y + area * down
    area, x, y = (np.asarray(np.bincount(owners, each), float) for each in (area, x, y))
    center, size = np.array([x / area, -y / area]), np.sqrt(area) / mask.shape[1]
    center -= np.floor(center)
    nearest = _spread(runs.painted(owners), mask, wrap)
    return Islands(
        nearest,
        center.T.astype(np.float32, order="C"),
        size.astype(np.float32),
        _names(center, size),
    )


def _components(count: int, ones: Ints, others: Ints) -> tuple[Ints, int]:
    """Numbers a graph's components in the order of their first nodes. Also gives how many.

    In each round a node hangs from its lowest neighbour, and the links move up to the roots.
    """
    parents, rounds = np.arange(count, dtype=np.int32), []
    while len(apart := np.flatnonzero(ones != others)):
        if len(apart) < len(ones):
            ones, others = _take(ones, apart), _take(others, apart)
        children = np.maximum(ones, others).astype(np.intp)
        lows = np.minimum(ones, others)
        np.minimum.at(parents, children, lows)
        above = _take(parents, children)
        while not np.array_equal(further := _take(parents, above), above):
            parents[children] = above = further
        rounds.append(children)
        ones, others = above, _take(parents, lows)
    numbers = np.ones(count, np.int32)
    for children in rounds:
        numbers[children] = 0
    total = int(np.count_nonzero(numbers))
    numbers[:1] = 0
    np.cumsum(numbers, out=numbers)
    for children in reversed(rounds):
        numbers[children] = _take(numbers, _take(parents, children))
    return numbers, total


def _tiles(owners: Ints, ones: Ints, others: Ints, axes: Indices) -> Doubles:
    """How many tiles right and down each part must move for its island to be in one piece.

    An island that goes on for ever along an axis has no middle there, and stays in the tile.
    """
    links: dict[int, list[tuple[int, int, int]]] = {}
    for one, other, axis in set(zip(ones.tolist(), others.tolist(), axes.tolist(), strict=True)):
        links.setdefault(one, []).append((other, 1 - axis, axis))
        links.setdefault(other, []).append((one, axis - 1, -axis))
    places: dict[int, tuple[int, int]] = {}
    endless = np.zeros((2, len(owners)), bool)
    for first in links:
        if first in places:
            continue
        places[first], queue = (0, 0), [first]
        for part in queue:
            for other, right, down in links[part]:
                place = places[part][0] + right, places[part][1] + down
                if other not in places:
                    places[other] = place
                    queue.append(other)
                elif places[other] != place:
                    endless[:, owners[part]] |= np.not_equal(places[other], place)
    tiles = np.zeros(endless.shape)
    for part, place in places.items():
        tiles[:, part] = np.where(endless[:, owners[part]], 0, place)
    return tiles


def _spread(labels: Ints, mask: Mask, wrap: bool) -> Ints:
    """Each gap takes the label of the nearest true texel."""
    height, width = mask.shape
    downs = down_to_sites(mask, wrap)
    texels = np.arange(mask.size, dtype=np.int32).reshape(mask.shape)
    for band in bands(mask.shape, "Finding a raster's regions"):
        rights, _ = right_to_sites(downs[band], wrap)
        rights += texels[0]
        if wrap:
            rights -= rights // width * width
        in_column = labels.take(
            texels[band] + np.clip(downs[band], -height, height) * width, mode="wrap"
        )
        downs[band] = in_column.take(rights + texels[: len(rights), :1])
    return downs


def _names(center: Doubles, size: Doubles) -> NDArray[np.uint32]:
    """The centroid's cell, in a grid whose cells are about as large as the island.

    Islands that share a cell are ranked by where they lie in it, and then, as rings are, by size.
    The first has the cell's number. The others have a hash of that and their rank, above 2³¹.
    """
    level = np.clip(np.log2(1 / size) + 0.71, 0, 15).astype(np.uint32)
    side = np.uint32(1) << level
    fine = ((center * side + _GRID_OFFSET[:, None]) * 16).astype(np.uint32)
    column, row = fine >> 4 & side - 1
    names: NDArray[np.uint32] = (side + row) * side + column
    order = np.argsort(names)
    same = np.diff(names[order]) == 0
    tied = order[np.append(same, False) | np.append(False, same)]
    across, up = fine[:, tied] & 15
    tied = tied[np.lexsort((tied, -size[tied], across, up, names[tied]))]
    ranks = np.arange(len(tied)) - np.searchsorted(names[tied], names[tied])
    later, ranks = tied[ranks > 0], ranks[ranks > 0]
    hashes = (names[later] * np.uint32(0x9E3779B1) >> 2).astype(np.int64) + ranks
    order = np.argsort(hashes, kind="stable")
    steps = np.arange(len(order))
    # Equal hashes move up to the next free numbers.
    names[later[order]] = np.maximum.accumulate(hashes[order] - steps) + steps + 2**31
    return names
