"""The shapes of values that hold a few numbers for each point.

They are NumPy's, with −1 for the length of the points' axis: (−1, 3) for colours stacked last,
(2, 2, −1) for a matrix of fields. Points on several axes are −1, −2, and so on.
"""

import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from .mutation import Selection
from .recording import holding, texture_points
from .symbolic import Field, Operators, Symbolic, TraceError
from .tree import Record

Dims = tuple[int, ...]
Labels = NDArray[np.int_]

LONGEST_VECTOR = 4

_points: ContextVar[Dims] = ContextVar("points", default=(-1,))


def point_axes(count: int) -> AbstractContextManager[None]:
    """Traces for points that lie along this many axes, as those of an image lie along two."""
    return holding(_points, tuple(range(-1, -1 - count, -1)))


def point_dims() -> Dims:
    return _points.get()


def short_axes(dims: Dims) -> Dims:
    """A shape without the points' axes."""
    return tuple(length for length in dims if length >= 0)


def spelled(dims: Dims) -> str:
    return f"({', '.join('points' if length < 0 else str(length) for length in dims)})"


def broadcast(shapes: Sequence[Dims]) -> Dims | None:
    """NumPy's rule, or None where it fails or would pair each point with every other."""
    joint = []
    for axis in range(-max(map(len, shapes)), 0):
        lengths = {dims[axis] for dims in shapes if len(dims) >= -axis} - {1}
        if len(lengths) > 1:
            return None
        joint.append(lengths.pop() if lengths else 1)
    spread = [length for length in joint if length < 0]
    return tuple(joint) if len(spread) == len(set(spread)) else None


class Arrangement:
    """Any value, as its fields in C order and its shape.

    As the result of a rule, it says what to make of them: a new array, a view, or a vector.
    """

    def __init__(
        self, items: Sequence[Field], dims: Dims, form: Literal["array", "view", "vector"] = "array"
    ) -> None:
        self.items, self.dims, self.form = items, dims, form

    def indices(self) -> Labels:
        """Where each item lies, with length 1 along the points' axes."""
        return np.arange(len(self.items)).reshape([1 if n < 0 else n for n in self.dims])

    def spread(self, dims: Dims) -> list[Field]:
        """The items, repeated as broadcasting to a shape repeats them."""
        picks = np.broadcast_to(self.indices(), [1 if n < 0 else n for n in dims])
        return [self.items[k] for k in picks.ravel().tolist()]


class Composite(Record, Operators):
    """Several numbers for each point: a vector, or a stack of tracers."""

    def layout(self) -> Arrangement:
        raise NotImplementedError


class BareArray(np.ndarray[Any, Any]):
    """An array with an axis of points. If it has only one axis, that is the one."""

    __slots__ = ()

    @property
    def points(self) -> int:
        """How many it holds: fewer than the texture was given, once a mask has picked some."""
        count = texture_points.get()
        if count is not None and count in self.shape:
            return count
        longest = max(self.shape, default=1)
        return int(longest if longest > LONGEST_VECTOR or not self.ndim else self.shape[0])

    def layout(self) -> Arrangement:
        dims = dims_of(self)
        if len(dims) < 2:
            return Arrangement([self], dims)
        rows = np.moveaxis(self.view(np.ndarray), dims.index(-1), -1)
        return Arrangement([rows[at].view(type(self)) for at in np.ndindex(rows.shape[:-1])], dims)


def dims_of(value: object) -> Dims:
    if isinstance(value, BareArray):
        axis = value.shape.index(value.points) if value.ndim else None
        return tuple(-1 if k == axis else length for k, length in enumerate(value.shape))
    return value.shape if isinstance(value, np.ndarray) else layout_of(value).dims


def layout_of(value: object) -> Arrangement:
    """A slider's value is the same for all points, so like a number it has no axis for them."""
    if isinstance(value, Symbolic | Selection):
        is_scalar = isinstance(value, Symbolic) and value.scalar
        return Arrangement([value], () if is_scalar else point_dims())
    if isinstance(value, Arrangement):
        return value
    if isinstance(value, Composite | BareArray):
        return value.layout()
    if isinstance(value, np.ndarray):
        return Arrangement(value.ravel().tolist(), value.shape)
    if not isinstance(value, tuple | list):
        return Arrangement([value], ())
    rows = [layout_of(row) for row in value]
    dims = max((row.dims for row in rows), key=len, default=())
    if any(row.dims not in (dims, short_axes(dims)) for row in rows):
        shapes = " and ".join(sorted({spelled(row.dims) for row in rows}))
        raise TraceError(f"the rows of an array have one shape, not {shapes}.")
    return Arrangement([item for row in rows for item in row.items], (len(rows), *dims))


def arrange(array: Field, dims: Dims) -> Field:
    """An array of shape (points…, items), in the shape `dims`."""
    count = array.ndim - 1
    array = array.reshape(*array.shape[:-1], *short_axes(dims))
    if len(dims) != array.ndim:
        return array
    later = iter(range(count, array.ndim))
    return array.transpose([-1 - n if n < 0 else next(later) for n in dims])


def follow(function: Callable[..., Labels], layouts: list[Arrangement]) -> Arrangement | None:
    """Runs the function on labels for a few dozen points, and reads where each item has gone.

    The result is None unless every point has kept its own values. It is a view if NumPy's is.
    """
    lengths = dict(zip(point_dims(), (61, 7, 5, *[2] * 29), strict=False))
    strides = {n: math.prod(lengths[m] for m in lengths if m > n) for n in lengths}
    total = math.prod(lengths.values())

    def labelled(indices: Labels, dims: Dims) -> Labels:
        labels = indices * total
        for axis, n in enumerate(dims):
            if n < 0:
                along = np.arange(lengths[n]).reshape(-1, *[1] * (len(dims) - axis - 1))
                labels = labels + strides[n] * along
        return np.asarray(labels)

    items: list[Field] = []
    given = []
    for layout in layouts:
        given.append(labelled(layout.indices() + len(items), layout.dims))
        items += layout.items
    labels = np.asarray(function(*given))
    if not labels.size:
        return None
    axes = {(strides[n], lengths[n]): n for n in lengths}
    steps = (
        labels.flat[math.prod(labels.shape[k + 1 :]) % labels.size] for k in range(labels.ndim)
    )
    dims = tuple(
        axes.get((int(step - labels.flat[0]), int(n)), int(n))
        for step, n in zip(steps, labels.shape, strict=True)
    )
    indices = labels[tuple(slice(1 if n < 0 else None) for n in dims)] // total
    kept = {n for n in dims if n < 0} == {n for x in layouts for n in x.dims if n < 0}
    in_order = bool(short_axes(dims)) or dims in ((), point_dims())
    if not (kept and in_order and np.array_equal(labelled(indices, dims), labels)):
        return None
    is_view = any(np.may_share_memory(labels, source) for source in given)
    return Arrangement([items[k] for k in np.ravel(indices)], dims, "view" if is_view else "array")


def rearranged(name: str, function: Callable[..., Labels], *values: object) -> Arrangement:
    """What a NumPy function that only moves elements about makes of traced values."""
    layouts = [layout_of(value) for value in values]
    try:
        moved = follow(function, layouts)
    except ValueError as error:
        shapes = " and ".join(spelled(layout.dims) for layout in layouts)
        raise TraceError(f"{name} does not take {shapes} with these options.") from error
    if moved is None:
        raise TraceError(f"this {name} mixes up the points. Apply it to the short axis: axis=-1.")
    return moved
