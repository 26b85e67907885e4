"""The operators of rasters: one NumPy function, texel by texel."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from ..maths.vec import Field
from .passes import Floats, Number, Pass, Values
from .sources import Resampled

Operand: TypeAlias = Pass | Sequence[Field]  # or a number for each channel, or one for all

# For each comparison: the sign of a − b where it holds, and the field's value where they are equal.
_COMPARISONS: dict[np.ufunc, tuple[float, float]] = {
    np.greater: (1, 0.4999999),
    np.greater_equal: (1, 0.5000001),
    np.less: (-1, 0.4999999),
    np.less_equal: (-1, 0.5000001),
}


class Combined(Pass):
    """An image's alpha takes no part. It is kept, and two are multiplied."""

    work = "Combining rasters"

    def __init__(self, ufunc: np.ufunc, a: Operand, b: Operand) -> None:
        given = [x for x in (a, b) if isinstance(x, Pass)]
        grid = given[0].grid.joined(given[-1].grid)
        inputs = [x if x.grid == grid else Resampled(x, grid, x.wrap) for x in given]
        plain = [x for each in (a, b) if not isinstance(each, Pass) for x in each]
        counts = {x.channels - x.has_alpha for x in given} | {len(plain) or 1}
        self.has_alpha = any(x.has_alpha for x in given)
        counts |= {3} if self.has_alpha else set()
        if len(counts - {1}) > 1:
            raise ValueError(f"{min(counts - {1})} channels do not combine with {max(counts)}.")
        numbers = [Number("A raster's operand", x) for x in plain]
        wrap = all(x.wrap for x in given)
        super().__init__(max(counts) + self.has_alpha, grid, wrap, inputs, numbers)
        self._ufunc, self._swapped = ufunc, not isinstance(a, Pass)
        self.stepped = all(x.stepped for x in given)
        self.is_photo = any(x.is_photo for x in given) and ufunc not in _COMPARISONS
        self.own_side = max(x.own_side for x in given)

    def _identity(self, values: Values) -> object:
        return self._ufunc.__name__, self._swapped, [x.has_alpha for x in self.inputs]

    def _fill(self, values: Values, arrays: Sequence[Floats], numbers: Sequence[float]) -> Floats:
        pairs = list(zip(arrays, self.inputs, strict=True))
        operands = [array[..., :3] if x.has_alpha else array for array, x in pairs]
        operands += [np.array(numbers, np.float32)] if numbers else []
        result: Floats = self._ufunc(*operands[:: -1 if self._swapped else 1])
        if not self.has_alpha:
            return result
        return np.dstack([result, np.prod([array[..., 3] for array, x in pairs if x.has_alpha], 0)])


def combined(ufunc: np.ufunc, a: Operand, b: Operand) -> Pass:
    """A mask also remembers a smooth field whose level of 0.5 is its edge, for a bevel."""
    found, fields = Combined(ufunc, a, b), [x.unrounded for x in (a, b) if isinstance(x, Pass)]
    if ufunc in _COMPARISONS and not found.stepped:
        sign, level = _COMPARISONS[ufunc]
        difference = Combined(np.subtract, *((a, b) if sign > 0 else (b, a)))
        found.unrounded = Combined(np.add, difference, [level])
    elif ufunc in (np.minimum, np.maximum) and len(fields) == 2 and fields[0] and fields[1]:
        found.unrounded = Combined(ufunc, fields[0], fields[1])
    return found


def inverted(mask: Pass) -> Pass:
    found = Combined(np.subtract, [1.0], mask)
    found.unrounded = mask.unrounded and Combined(np.subtract, [1.0], mask.unrounded)
    return found
