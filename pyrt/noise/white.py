"""A random number for each cell."""

import numpy as np

from ..errors import checks
from ..maths.coordinates import check_coordinate, coordinates
from ..maths.hashing import scramble, unit_float
from ..maths.vec import Field, Floats, Vector
from ..tracing.tracer import is_traced
from ..tracing.vectors.values import Stack
from .basis import STRIDES, as_key, index_of
from .fading import faded_by_cell

_STEPS = 1024


def hash(cell: Field, seed: int = 0) -> Floats:
    """A random float32 in [0, 1) for a number or a point, with the same bits on every back end.

    Coordinates count to the nearest 1/1024: `cell + 0.37` has a value of its own, and a rounding
    error in the last bits does not change it.
    """
    if not is_traced(seed):
        seed = checks.whole("seed", seed, 0, 2 * checks.MAX_SEED + 1) & checks.MAX_SEED
    is_point = isinstance(cell, Vector | tuple | list) or _is_stacked(cell)
    parts = cell if isinstance(cell, Vector | tuple) else coordinates(cell) if is_point else (cell,)
    with np.errstate(over="ignore"):  # hashes wrap, which NumPy's scalars would warn of
        bits = scramble(_word(seed) + np.uint32(0x2545F491))
        for part in parts:
            bits = scramble((as_key(bits) if is_traced(part) else bits) + _word(part))
        return faded_by_cell(unit_float(bits), tuple(parts))


def _is_stacked(cell: Field) -> bool:
    if isinstance(cell, np.ndarray):
        return cell.ndim > 1 and cell.shape[-1] in (2, 3)
    return isinstance(cell, Stack)


def _word(x: Field) -> Field:
    """32 bits for a number, the same for an integer and for the float that equals it."""
    x = x if is_traced(x) else np.asanyarray(x)[()]
    if x.dtype.kind in "iub":
        return x.astype(np.uint32) * np.uint32(STRIDES[0])
    if x.dtype.kind != "f":
        raise ValueError("hash takes a number or a point, such as np.floor(8 * p.uv).")
    check_coordinate(x)
    whole = np.floor(x + 0.5 / _STEPS)
    steps = index_of(np.rint((x - whole) * _STEPS)).view(np.uint32)
    return index_of(whole).view(np.uint32) * np.uint32(STRIDES[0]) + steps * np.uint32(STRIDES[1])
