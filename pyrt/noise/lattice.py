"""What a seed means. All of it is fixed for good: a seed keeps its texture in every release."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike

from ..ir.graph import Table
from ..maths.hashing import scramble
from ..maths.vec import Field
from ..tracing.control import lookup, loop, subroutine

SIZE = 256
_GRADIENTS, _VALUES, _ORDERS = 0, 1, 2  # a seed's streams. Each axis has an order of its own.

Row = tuple[Field, ...]

_hash = subroutine("hash")(scramble)


def _key(seed: Field, stream: Field) -> Field:
    return _hash(_hash(seed) + stream)


def _draw(key: Field, index: Field) -> Field:
    """A stream's random uint32. NumPy's generators may change between versions; this does not."""
    return _hash(_hash(index.astype(np.uint32) + 1) ^ key)


def _uniform(key: Field, index: Field) -> Field:
    """In (0, 1)."""
    return (_draw(key, index) + 0.5) / 2**32


def gradient_of(seed: Field, slot: Field) -> Row:
    x, y, z = (2 * _uniform(_key(seed, _GRADIENTS), 3 * slot + k) - 1 for k in range(3))
    length = np.sqrt(x * x + y * y + z * z)
    return x / length, y / length, z / length


def value_of(seed: Field, slot: Field) -> Row:
    return (_uniform(_key(seed, _VALUES), slot),)


def _partner(key: Field, place: Field) -> Field:
    """The place that the shuffle swaps this one with: ⌊uniform · (place + 1)⌋, within 32 bits."""
    bits, count = _draw(key, place), place.astype(np.uint32) + 1
    low = (bits & 0xFFFF) * count + (count >> 1)
    return ((bits >> 16) * count + (low >> 16) >> 16).astype(np.int32)


def _shuffled(seed: Field, axis: int) -> list[int]:
    """Fisher–Yates."""
    order = list(range(SIZE))
    partners = _partner(_key(seed, _ORDERS + axis), np.arange(SIZE)).tolist()
    for i in range(SIZE - 1, 0, -1):
        j = partners[i]
        order[i], order[j] = order[j], order[i]
    return order


def shuffled_at(seed: Field, axis: Field, places: Row) -> Row:
    """One or two entries of an axis's order, with no table.

    It follows each place back through the swaps. Those of lower places cannot have moved it.
    """
    key = _key(seed, _ORDERS + axis)
    first = np.minimum(places[0], places[-1])

    def undo(step: Field, now: Row) -> Row:
        i = first + step
        j = _partner(key, i)
        return tuple(np.where(x == i, j, np.where(x == j, i, x)) for x in now)

    return loop(SIZE, undo, places, lambda step, _: first + step < SIZE)


def tables_from(
    gradients: ArrayLike, values: ArrayLike, permutations: ArrayLike
) -> tuple[Table, ...]:
    """The gradients, the values, and for each axis a table of (entry, next entry)."""
    gradients, values = np.asarray(gradients, float), np.asarray(values, float)
    permutations = np.asarray(permutations)
    for name, array, shape in (("gradients", gradients, (SIZE, 3)), ("values", values, (SIZE,))):
        if array.shape != shape or not np.isfinite(array).all():
            raise ValueError(f"{name} must be finite numbers of shape {shape}, not {array.shape}.")
    if permutations.shape != (3, SIZE) or (np.sort(permutations) != np.arange(SIZE)).any():
        raise ValueError("permutations must be three orderings of the numbers 0 to 255.")
    pairs = np.stack([permutations, np.roll(permutations, -1, axis=1)], axis=-1).astype(np.int32)
    axes = [Table(f"order_{axis}", rows) for axis, rows in zip("xyz", pairs, strict=True)]
    return Table("gradients", gradients), Table("values", values), *axes


@lru_cache(maxsize=64)
def joined(orders: tuple[Table, ...]) -> Table:
    """All three orders in one table of single numbers, with a byte for each axis."""
    return Table("orders", sum(order.rows[:, 0] << 8 * axis for axis, order in enumerate(orders)))


def entry_of(joined: Table, axis: Field, place: Field) -> Field:
    return lookup(joined, place)[0] >> (8 * axis.view(np.int32) & 24) & 255


@lru_cache(maxsize=64)
def tables_of(seed: int) -> tuple[Table, ...]:
    word, slots = np.array([seed], np.uint32), np.arange(SIZE)
    gradients, (values,) = np.transpose(gradient_of(word, slots)), value_of(word, slots)
    return tables_from(gradients, values, [_shuffled(word, axis) for axis in range(3)])
