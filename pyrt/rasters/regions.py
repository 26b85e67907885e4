"""The islands of a mask: sets of true texels that touch along their sides.

The work is done on runs, the stretches of true texels in a row, which are far fewer than texels.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..images.filters import Floats
from .nearest import Ints, Mask, bands, down_to_sites, right_to_sites

Indices = NDArray[np.intp]
Doubles = NDArray[np.float64]

# Where the naming grids start, in cells. No pattern's centres are likely to lie on these lines.
_GRID_OFFSET = np.array([0.1377, 0.3819])


class Islands(NamedTuple):
    nearest: Ints  # each texel's island. A gap has the nearest one.
    center: Floats  # each island's centroid, as (u, v)
    size: Floats  # the side of a square of its area, in tile widths
    name: NDArray[np.uint32]  # distinct, and nearly always the same at another size of the mask


class _Runs(NamedTuple):
    """A run goes from one bound up to the next, in the mask with a false column on its right."""

    bounds: Indices
    parts: Indices  # each run's island, where nothing wraps
    total: int  # of those parts


def labelled(mask: Mask, wrap: bool) -> tuple[Ints, int]:
    """Each texel's island, counted from 1 in reading order, with 0 for the gaps; and how many."""
    runs = _runs(mask)
    if not wrap:
        return _painted(runs, runs.parts + 1, mask.shape), runs.total
    owners, count = _components(runs.total, *_seams(runs, mask)[:2])
    return _painted(runs, (owners + 1)[runs.parts], mask.shape), count


def islands(mask: Mask, wrap: bool) -> Islands:
    """An empty mask has one island, of no size, in the middle."""
    height, width = mask.shape
    runs = _runs(mask)
    if not runs.total:
        middle, nothing = np.full((1, 2), 0.5, np.float32), np.zeros(1, np.float32)
        return Islands(np.zeros(mask.shape, np.int32), middle, nothing, np.zeros(1, np.uint32))
    owners, tiles = np.arange(runs.total), np.zeros((2, runs.total))
    if wrap:
        seams = _seams(runs, mask)
        owners, _ = _components(runs.total, *seams[:2])
        tiles = _tiles(owners, *seams)

    starts, lengths = runs.bounds[::2], (runs.bounds[1::2] - runs.bounds[::2]).astype(float)
    rows = starts // width
    middles = (starts - rows * width + lengths / 2) / width, (rows + 0.5) / height
    part_areas = np.bincount(runs.parts, lengths)
    areas = np.bincount(owners, part_areas)
    x, y = (
        np.bincount(owners, np.bincount(runs.parts, lengths * middle) + part_areas * tile) / areas
        for middle, tile in zip(middles, tiles, strict=True)
    )
    center = np.stack([x - np.floor(x), np.ceil(y) - y], axis=1)
    size = np.sqrt(areas) / width
    nearest = _spread(_painted(runs, (owners + 1)[runs.parts], mask.shape), mask, wrap)
    nearest -= 1
    return Islands(
        nearest, center.astype(np.float32), size.astype(np.float32), _names(center, size)
    )


def _runs(mask: Mask) -> _Runs:
    width = mask.shape[1]
    # A run that ends its row ends at the next row's start, so each row gets a column more.
    changes = np.empty((len(mask), width + 1), bool)
    changes[:, 0], changes[:, -1] = mask[:, 0], mask[:, -1]
    np.not_equal(mask[:, 1:], mask[:, :-1], out=changes[:, 1:-1])
    bounds = np.flatnonzero(changes)
    starts, ends = bounds[::2], bounds[1::2]
    first = np.searchsorted(ends, starts - (width + 1), "right")
    counts = np.searchsorted(starts, ends - (width + 1)) - first
    lower = np.repeat(np.arange(len(starts)), counts)
    upper = np.repeat(first - (np.cumsum(counts) - counts), counts) + np.arange(len(lower))
    parts, count = _components(len(starts), upper, lower)
    return _Runs(bounds - bounds // (width + 1), parts, count)


def _components(count: int, ones: Indices, others: Indices) -> tuple[Indices, int]:
    """Numbers a graph's components in the order of their first nodes. Also gives how many."""
    if not len(ones):
        return np.arange(count), count
    parents = np.arange(count)
    np.minimum.at(parents, np.maximum(ones, others), np.minimum(ones, others))
    roots = parents == np.arange(count)
    while not np.array_equal(grandparents := parents[parents], parents):
        parents = grandparents
    trees = (np.cumsum(roots) - 1)[parents]
    ones, others = trees[ones], trees[others]
    apart = np.flatnonzero(ones != others)
    numbers, count = _components(int(np.count_nonzero(roots)), ones[apart], others[apart])
    return numbers[trees], count


def _seams(runs: _Runs, mask: Mask) -> tuple[Indices, Indices, Indices]:
    """The parts that touch across an edge: the right or lower one, the other, and 0 for x or 1."""
    height, width = mask.shape
    lefts = np.flatnonzero(mask[:, 0] & mask[:, -1]) * width
    tops = np.flatnonzero(mask[0] & mask[-1])
    ones, others = (
        runs.parts[np.searchsorted(runs.bounds, np.concatenate(texels), "right") // 2]
        for texels in ((lefts + (width - 1), tops + (height - 1) * width), (lefts, tops))
    )
    return ones, others, np.repeat([0, 1], [len(lefts), len(tops)])


def _tiles(owners: Indices, ones: Indices, others: Indices, axes: Indices) -> Doubles:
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


def _painted(runs: _Runs, labels: Indices, shape: tuple[int, ...]) -> Ints:
    colors = np.zeros(len(runs.bounds) + 1, np.int32)
    colors[1::2] = labels
    lengths = np.diff(runs.bounds, prepend=0, append=shape[0] * shape[1])
    return np.repeat(colors, lengths).reshape(shape)


def _spread(labels: Ints, mask: Mask, wrap: bool) -> Ints:
    """Each gap takes the label of the nearest true texel."""
    height, width = mask.shape
    downs = down_to_sites(mask, wrap)
    texels = np.arange(mask.size, dtype=np.int32).reshape(mask.shape)
    for band in bands(mask.shape):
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

    Of the islands that share a cell, as rings do, the largest has its number. The others have a
    hash of that and their rank, with the top bit set.
    """
    level = np.clip(np.log2(1 / size) + 0.71, 0, 15).astype(np.uint32)
    side = np.uint32(1) << level
    column, row = ((center.T * side + _GRID_OFFSET[:, None]).astype(np.uint32)) & side - 1
    names: NDArray[np.uint32] = (side + row) * side + column
    order = np.argsort(names)
    same = np.diff(names[order]) == 0
    tied = order[np.append(same, False) | np.append(False, same)]
    tied = tied[np.lexsort((tied, -size[tied], names[tied]))]
    ranks = np.arange(len(tied)) - np.searchsorted(names[tied], names[tied])
    later, ranks = tied[ranks > 0], ranks[ranks > 0]
    hashes = (names[later] * np.uint32(0x9E3779B1) >> 2).astype(np.int64) + ranks
    order = np.argsort(hashes, kind="stable")
    steps = np.arange(len(order))
    # Equal hashes move up to the next free numbers.
    names[later[order]] = np.maximum.accumulate(hashes[order] - steps) + steps + 2**31
    return names
