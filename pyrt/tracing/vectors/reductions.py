"""NumPy's functions along a short axis, restated for a list of tracers."""

from collections.abc import Callable, Sequence
from functools import partial, reduce
from itertools import accumulate, combinations

import numpy as np
from numpy.typing import DTypeLike

from ..layout import Arrangement, Dims, layout_of, spelled
from ..symbolic import Field, TraceError

Fields = Sequence[Field]


def converted(field: Field, dtype: DTypeLike) -> Field:
    return (field if hasattr(field, "astype") else np.asarray(field)[()]).astype(dtype)


def _counted(items: Fields) -> Fields:
    """A sum counts booleans."""
    return [item.astype(int) if item.dtype == bool else item for item in items]


def _mean(items: Fields) -> Field:
    return reduce(np.add, _counted(items)) / len(items)


def _variance(items: Fields, ddof: int = 0) -> Field:
    mean = _mean(items)
    return sum((item - mean) ** 2 for item in items) / (len(items) - ddof)


def _norm(items: Fields, ord: float | None = None) -> Field:
    if ord in (None, 2):
        return np.sqrt(reduce(np.add, (item * item for item in items)))
    if ord in (np.inf, -np.inf):
        return reduce(np.maximum if ord > 0 else np.minimum, map(abs, items))
    if ord == 0:
        return sum(item != 0 for item in items) * 1.0
    return sum(abs(item) ** ord for item in items) ** (1 / ord)


def _best(better: np.ufunc, items: Fields) -> Field:
    """The first index of the best item. A NaN beats any number, as in NumPy."""
    best, index = items[0], np.zeros_like(items[0], dtype=int)
    for k, item in enumerate(items[1:], 1):
        wins = better(item, best)
        if item.dtype.kind == "f":
            wins = wins | (np.isnan(item) & ~np.isnan(best))
        best, index = np.where(wins, item, best), np.where(wins, k, index)
    return index


def ordering(items: Fields) -> list[Field]:
    """A stable argsort, from each item's rank: how many go before it. NaN goes last."""
    zero = np.zeros_like(items[0], dtype=np.int32)
    nans = [np.isnan(item) for item in items if item.dtype.kind == "f"]
    ranks = [zero + k for k in range(len(items))]
    for j, k in combinations(range(len(items)), 2):
        passes = items[k] < items[j]
        step = (passes | (nans[j] & ~nans[k]) if nans else passes).astype(np.int32)
        ranks[j], ranks[k] = ranks[j] + step, ranks[k] - step

    def ranked(place: int) -> Field:
        index = zero
        for k, rank in enumerate(ranks[1:], 1):
            index = np.where(rank == place, np.int32(k), index)
        return index.astype(np.intp)

    return list(map(ranked, range(len(items))))


def sorted_items(items: Fields) -> list[Field]:
    """Batcher's merge exchange: n log² n comparisons. NaN goes last, as in NumPy."""
    # Sorted as an infinity and put back afterwards, a NaN costs the comparisons nothing.
    nans = [np.isnan(item) for item in items if item.dtype.kind == "f"]
    row = [np.where(nan, np.inf, item) for nan, item in zip(nans, items, strict=False)] or list(
        items
    )
    powers = [1 << bit for bit in reversed(range((len(row) - 1).bit_length()))]
    for p in powers:
        for gap, side in [(p, 0), *((q - p, p) for q in powers if q > p)]:
            for k in range(len(row) - gap):
                if k & p == side:
                    a, b = row[k], row[k + gap]
                    row[k], row[k + gap] = np.minimum(a, b), np.maximum(a, b)
    if not nans:
        return row
    numbers = len(row) - reduce(np.add, [nan.astype(np.int32) for nan in nans])
    return [np.where(k < numbers, item, np.nan) for k, item in enumerate(row)]


def _median(items: Fields) -> Field:
    return _mean(sorted_items(items)[(len(items) - 1) // 2 : len(items) // 2 + 1])


def fold(ufunc: np.ufunc, items: Fields) -> Field:
    """ufunc.reduce."""
    if ufunc in (np.add, np.multiply):
        items = _counted(items)
    if ufunc in (np.logical_and, np.logical_or):
        items = [item != 0 for item in items]
    return reduce(ufunc, items)


# Each gives one field, or a list of them to take the axis's place.
ALONG: dict[Callable[..., object], Callable[..., Field]] = {
    np.sum: partial(fold, np.add),
    np.prod: partial(fold, np.multiply),
    **dict.fromkeys([np.min, np.amin], partial(fold, np.minimum)),
    **dict.fromkeys([np.max, np.amax], partial(fold, np.maximum)),
    np.any: partial(fold, np.logical_or),
    np.all: partial(fold, np.logical_and),
    np.ptp: lambda items: fold(np.maximum, items) - fold(np.minimum, items),
    np.count_nonzero: lambda items: fold(np.add, [item != 0 for item in items]),
    np.mean: _mean,
    np.median: _median,
    np.var: _variance,
    np.std: lambda items, ddof=0: np.sqrt(_variance(items, ddof)),
    np.linalg.norm: _norm,
    np.argmin: partial(_best, np.less),
    np.argmax: partial(_best, np.greater),
    np.sort: sorted_items,
    np.cumsum: lambda items: list(accumulate(_counted(items))),
}


def short_axis(name: str, dims: Dims, axis: object) -> int:
    """The axis, counted from the first. That of the points is refused."""
    if axis is None and len(dims) == 1:
        axis = 0
    if (
        not isinstance(axis, int | np.integer)
        or not -len(dims) <= axis < len(dims)
        or dims[axis] < 0
    ):
        choice = -1 if not dims or dims[-1] >= 0 else 0
        raise TraceError(
            f"this {name} looks at all the points of shape {spelled(dims)} together. "
            f"For one value a point, write axis={choice}."
        )
    return int(axis) % len(dims)


def along(
    name: str,
    rule: Callable[..., Field],
    stack: object,
    axis: object,
    keepdims: bool = False,
    **options: object,
) -> Arrangement:
    """Applies one of the rules above along an axis of a stack."""
    layout = layout_of(stack)
    dims = list(layout.dims)
    axis = short_axis(name, layout.dims, axis)
    if unknown := options.keys() - {"ord", "ddof"}:
        raise TraceError(f"{name} compiles without `{unknown.pop()}`.")
    rows = np.moveaxis(layout.indices(), axis, -1)
    results = [
        rule([layout.items[k] for k in row], **options) for row in rows.reshape(-1, dims[axis])
    ]
    if isinstance(results[0], list):
        flat = [item for row in results for item in row]
        dims[axis] = len(results[0])
        order = np.moveaxis(np.arange(len(flat)).reshape(*rows.shape[:-1], -1), -1, axis)
        return Arrangement([flat[k] for k in order.flat], tuple(dims))
    if keepdims:
        dims[axis] = 1
    else:
        del dims[axis]
    return Arrangement(results, tuple(dims))
