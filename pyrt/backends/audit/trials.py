"""Runs a user's function on some real points, and compares what two runs give."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ...errors.explaining import SourceError
from ...errors.location import Location, locate
from ...errors.notices import OfValues, collected
from ...shading.raster_settings import blank_rasters
from ...tracing.tracer import Tracer
from ...tracing.tree import leaves, map_leaves
from .functions import Functions

T = TypeVar("T")
Array = NDArray[np.generic]
Values = NDArray[np.float64]  # a row for each of a result's numbers, and a column for each point

POINTS = 1021  # a prime, so that no short axis matches
TOLERANCE = 2e-3  # of a value's size: half a level in 255
NOISE_FLOOR = 1e-5


class LooksAcrossPoints(SourceError):
    """The one finding that stops a render."""


class Converter(NamedTuple):
    """Passes each of a tree's arrays through `convert`, if it has a row for each point."""

    convert: Callable[[Array], object]
    points: int
    inlines: bool = False  # whether a graph that is at hand may stand for its function

    def __call__(self, tree: T) -> T:
        def leaf(value: object) -> object:
            if isinstance(value, np.ndarray) and value.shape[:1] == (self.points,):
                return self.convert(value)
            return value

        return map_leaves(leaf, tree)


class Trial(NamedTuple):
    """A call of the `functions` on so many points. `call` converts each of its arguments."""

    call: Callable[[Converter], object]
    points: int
    functions: Functions

    def run(self, convert: Callable[[Array], object], inlines: bool = False) -> object:
        return self.call(Converter(convert, self.points, inlines))

    def on_numpy(self, batch: NDArray[np.intp] | None = None) -> Values:
        """At all the points, or at those of a batch."""
        picks = np.arange(self.points) if batch is None else batch
        return as_rows(fields(self.run(lambda array: array[picks]), len(picks)), len(picks))

    def verdict(self, check: Callable[[Trial], str | None]) -> str | None:
        """What the check has to say, or else why it could not run."""
        try:
            # The real run gives the other notices.
            with np.errstate(all="ignore"), blank_rasters(), collected() as notices:
                return check(self) or next((x for x in notices if isinstance(x, OfValues)), None)
        except LooksAcrossPoints:
            raise
        except Exception as error:
            return unchecked(error, self.functions.home)


def unchecked(error: Exception, home: Location) -> str:
    place = locate(error)
    return (
        f"{place if place.line else home}pyrt could not check this code, because trying it on "
        f'NumPy raised {type(error).__name__}: {str(error).rstrip(".")}. Use backend="numpy" to '
        "see what it does there."
    )


def fields(value: object, points: int) -> list[object]:
    """A tree's numbers, each one for all the points or one for each. The rest is left out."""
    found: list[object] = []
    for leaf in leaves(tuple(value) if isinstance(value, list) else value):
        if isinstance(leaf, Tracer | int | float):
            found.append(leaf)
        elif isinstance(leaf, np.ndarray | np.generic) and leaf.dtype.kind in "fiub":
            array = np.asarray(leaf)
            if points in array.shape:
                found += list(np.moveaxis(array, array.shape.index(points), -1).reshape(-1, points))
            elif array.size <= 4:
                found += list(array.flat)
    return found


def as_rows(numbers: Sequence[object], points: int) -> Values:
    rows = [np.broadcast_to(np.asarray(number, float), points) for number in numbers]
    return np.reshape(rows, (-1, points))


def margins(values: Values) -> Values:
    """By how much each value may change unseen. Near zero, that goes by its row's usual size."""
    sizes = np.where(np.isfinite(values), abs(values), 0.0)
    usual = np.sort(sizes)[:, [int(0.9 * sizes.shape[1])]]
    margin: Values = TOLERANCE * np.maximum(sizes, usual) + NOISE_FLOOR
    return margin


def apart(expected: Values, found: Values, margin: Values) -> NDArray[np.bool_]:
    """At which points any row differs by more than the margin."""
    if len(expected) != len(found):
        return np.ones(np.broadcast_shapes(expected.shape[1:], found.shape[1:]), bool)
    # Where float32 overflows and float64 does not, both are off any scale.
    wild = ~(abs(expected) < 1e37) & ~(abs(found) < 1e37)
    return np.asarray((~(abs(expected - found) <= margin) & ~wild).any(axis=0))
