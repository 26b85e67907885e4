"""A Gaussian blur of amounts that lie on a surface, whose cost follows the area and not the volume.

Amounts are spread over the nodes of a sparse grid with quadratic B-splines, and read back with the
same. The two make a quintic B-spline, which is close to a Gaussian. Its width wavers with the place
in a cell, and a second grid, half a cell along, cancels that.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .lattices import Samples
from .normals import Floats, Integers, Reals

_STRIDES = np.array([2**40, 2**20, 1], np.int64)  # a node's key holds its three coordinates
_COLUMNS = np.array(list(product(range(3), range(3), [0]))) @ _STRIDES
_BATCH = 2**13  # points at a time, so that their 27 nodes each stay in the processor's cache


class Sources(NamedTuple):
    """A row for each point. The `amounts` are blurred, with the divergence of the `flows`."""

    points: Floats
    normals: Floats
    weights: Floats
    amounts: Floats
    flows: Floats | None = None


class Blur:
    """The amounts near a point, over the weights near it.

    Each counts by (1 + cos) / 2 of its normal with the point's, which leaves out the far side of a
    thin wall.
    """

    def __init__(self, sources: Sources, sigma: float) -> None:
        self._grids = [_Grid(sources, math.sqrt(2) * sigma, shift) for shift in (0.0, 0.5)]

    def at(self, samples: Samples, otherwise: float = 0.0) -> Reals:
        """It is `otherwise` where no weight is near."""
        found = np.empty(len(samples.points), np.float32)
        for some in batches(len(found)):
            sums = np.add(*(grid.at(samples.points[some]) for grid in self._grids))
            sides = np.einsum("nk,nkd->nd", samples.smooth[some], sums[:, 1:])
            amount, weight = (sums[:, 0] + sides).T
            found[some] = np.where(weight > 1e-20, amount / np.maximum(weight, 1e-20), otherwise)
        return found


def batches(count: int, size: int = _BATCH) -> Iterator[slice]:
    return (slice(first, first + size) for first in range(0, count, size))


def _distinct(keys: NDArray[np.int64]) -> NDArray[np.int64]:
    """In order. It is several times as quick as np.unique, which hashes."""
    keys.sort()
    return keys[np.r_[True, keys[1:] != keys[:-1]]]


class _Grid:
    def __init__(self, sources: Sources, cell: float, shift: float) -> None:
        self._cell, self._shift, points = cell, shift, sources.points
        some = (_distinct(self._cells(points[k])[0]) for k in batches(len(points), 2**18))
        keys = _distinct(np.concatenate(list(some)))
        for stride in _STRIDES:
            keys = _distinct(np.concatenate([keys, keys + stride, keys + 2 * stride]))
        self._keys = np.r_[keys, 2**62]  # the last stands for every node that is missing
        # An amount and its weight are one complex number, so that one pass adds up both.
        sums = np.zeros((len(self._keys), 4), np.complex64)
        for batch in batches(len(points)):
            nodes, offsets = self._nodes(points[batch])
            shares = self._shares(sources, batch, offsets)
            np.add.at(sums[:, 0], nodes.ravel(), shares.ravel())
            for k, part in enumerate(sources.normals[batch].T, 1):
                np.add.at(sums[:, k], nodes.ravel(), (shares * part.astype(np.complex64)).ravel())
        self._sums = sums.view(np.float32)

    def at(self, points: Floats) -> Floats:
        """Shape (points, 4, 2): the amount and the weight, by 1 and by each part of the normal."""
        nodes, offsets = self._nodes(points)
        x, y, z = spline(offsets)
        shares = np.ascontiguousarray(_outer(_outer(x, y), z).T)
        return (shares[:, None] @ self._sums.take(nodes.T, axis=0)).reshape(-1, 4, 2)

    def _shares(self, sources: Sources, batch: slice, offsets: Floats) -> NDArray[np.complex64]:
        x, y, z = spline(offsets)
        level = _outer(x, y)
        shares = np.empty((27, offsets.shape[1]), np.complex64)
        shares.imag = _outer(level, z * sources.weights[batch])
        if sources.flows is None:
            shares.real = _outer(level, z * sources.amounts[batch])
            return shares
        # By parts, a flow's divergence under a kernel is the flow against the kernel's gradient.
        slopes = np.stack([offsets - 0.5, -2 * offsets, offsets + 0.5], axis=1)
        dx, dy, dz = slopes * (sources.flows[batch].T / -self._cell)[:, None]
        across = _outer(x * sources.amounts[batch] + dx, y) + _outer(x, dy)
        shares.real = _outer(across, z) + _outer(level, dz)
        return shares

    def _cells(self, points: Floats) -> tuple[NDArray[np.int64], Floats]:
        """The key of each point's first node, and its offsets from its middle one: (3, points)."""
        place = np.ascontiguousarray(points.T) / self._cell + self._shift
        nearest = np.rint(place)
        x, y, z = (nearest.astype(np.int64) + 2**19) * _STRIDES[:, None]
        return x + y + z, place - nearest

    def _nodes(self, points: Floats) -> tuple[Integers, Floats]:
        """The 27 round each point, with shape (27, points), and its offsets."""
        keys, offsets = self._cells(points)
        cells, which = np.unique(keys, return_inverse=True)
        wanted = _COLUMNS[:, None] + cells
        at, nodes = np.searchsorted(self._keys, wanted), np.empty((9, 3, len(cells)), np.intp)
        for k in range(3):
            there = self._keys[at] == wanted + k
            nodes[:, k] = np.where(there, at, len(self._keys) - 1)
            at += there
        return nodes.reshape(27, -1).take(which, axis=1), offsets


def spline(offsets: Floats) -> Floats:
    """A quadratic B-spline's three weights, along a new second axis."""
    weights = (0.5 - offsets) ** 2 / 2, 0.75 - offsets**2, (0.5 + offsets) ** 2 / 2
    return np.stack(weights, axis=1)


def _outer(a: Floats, b: Floats) -> Floats:
    return (a[:, None] * b).reshape(-1, a.shape[1])
