"""einsum, average, diff and the partial sorts, along the short axes of traced stacks."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import pairwise

import numpy as np

from ..layout import Arrangement, dims_of, layout_of, point_dims
from ..symbolic import Field, TraceError
from .reductions import Fields, along, converted, ordering, short_axis, sorted_items

LONGEST_SORT = 128


def dtype_of(value: Field) -> np.dtype[np.generic]:
    """That of np.asarray(value), for numbers, fields and lists of those."""
    if isinstance(value, tuple | list):
        return np.result_type(*map(dtype_of, value))
    return np.dtype(value.dtype if hasattr(value, "dtype") else type(value))


def _items(value: Field, dtype: np.dtype[np.generic]) -> Arrangement:
    layout = layout_of(value)
    items = [
        x if getattr(x, "dtype", object) == dtype else converted(x, dtype) for x in layout.items
    ]
    return Arrangement(items, layout.dims)


def _subscripts(text: str, ranks: Sequence[int]) -> tuple[list[str], str]:
    """Each operand's labels, and the result's. An ellipsis becomes labels that are not letters."""
    left, arrow, result = text.replace(" ", "").partition("->")
    terms = left.split(",")
    spans = [n - len(term.replace("...", "")) for term, n in zip(terms, ranks, strict=True)]
    dots = "".join(chr(0x2460 + k) for k in range(max(spans)))
    if not arrow:
        counts = Counter(filter(str.isalpha, left))
        result = "..." + "".join(sorted(label for label, n in counts.items() if n == 1))
    terms = [x.replace("...", dots[len(dots) - n :]) for x, n in zip(terms, spans, strict=True)]
    return terms, result.replace("...", dots)


def _einsum(text: object, *operands: Field, optimize: object = False) -> Arrangement:
    if not isinstance(text, str):
        raise TraceError('einsum compiles with its subscripts as text, as in "...i,...i->...".')
    dtype = dtype_of(operands)
    layouts = [_items(operand, dtype) for operand in operands]
    indices = [layout.indices() for layout in layouts]
    np.einsum(text, *indices)  # which names any mistake in the subscripts
    terms, result = _subscripts(text, [len(layout.dims) for layout in layouts])
    every = (n for layout in layouts for n in layout.dims)
    axes = set(zip("".join(terms), every, strict=True))
    long = {(label, n) for label, n in axes if n != 1}
    lengths = dict(axes) | dict(long)
    dims = tuple(lengths[label] for label in result)
    summed = [label for label in sorted(lengths) if label not in result]
    kept = tuple(n for n in dims if n < 0)
    is_mixed = len(long) > len(dict(long)) or any(lengths[label] < 0 for label in summed)
    if is_mixed or kept not in ((), point_dims()) or 0 in lengths.values():
        raise TraceError(
            "this einsum mixes up the points. Give their axis one label, or `...`, and keep that "
            'in the result, as in "ij,...j->...i".'
        )

    def term(at: dict[str, int]) -> Field:
        factors = (
            layout.items[own[tuple(at[x] % n for x, n in zip(labels, own.shape, strict=True))]]
            for layout, own, labels in zip(layouts, indices, terms, strict=True)
        )
        return reduce(np.multiply, factors)

    def element(outer: Sequence[int]) -> Field:
        inner = np.ndindex(*(lengths[label] for label in summed))
        places = (dict(zip([*result, *summed], (*outer, *at), strict=True)) for at in inner)
        return reduce(np.add, map(term, places))

    items = [element(outer) for outer in np.ndindex(*(max(n, 1) for n in dims))]
    return Arrangement(items, dims, "view" if len(operands) == 1 and not summed else "array")


def _average(
    a: Field, axis: int | None = None, weights: Field = None, *, keepdims: bool = False
) -> Field:
    if weights is None:
        return np.mean(a, axis=axis, keepdims=keepdims)
    is_whole = dtype_of(a).kind in "biu"
    dtype = np.result_type(dtype_of(a), dtype_of(weights), np.float64 if is_whole else bool)
    dims, shares = dims_of(a), _items(weights, dtype)
    axis = short_axis("average", dims, axis)
    if shares.dims not in (dims, (dims[axis],)):
        raise TraceError("average takes a weight for each component, or a stack of weights.")
    if all(isinstance(share, np.generic) for share in shares.items):
        if not (total := sum(shares.items)):
            raise TraceError("the weights of an average must not add up to zero.")
        # By a power of two, which rounds nothing, into the range of a float32.
        shares.items = [np.ldexp(share, -math.frexp(total)[1]) for share in shares.items]
    if shares.dims != dims:
        shares.dims = tuple(n if k == axis else 1 for k, n in enumerate(dims))
    spread = shares.spread(dims)
    products = [x * share for x, share in zip(_items(a, dtype).items, spread, strict=True)]
    top, bottom = (
        along("average", lambda row: reduce(np.add, row), Arrangement(x, dims), axis, keepdims)
        for x in (products, spread)
    )
    return Arrangement([x / y for x, y in zip(top.items, bottom.items, strict=True)], top.dims)


def _diff(
    a: Field, n: int = 1, axis: int = -1, prepend: Field = None, append: Field = None
) -> Field:
    if n == 0:
        return a

    def differences(items: Fields) -> list[Field]:
        if not 0 < n < len(items):
            raise TraceError(f"{len(items)} components have no differences of order {n}.")
        change = np.not_equal if items[0].dtype == bool else np.subtract
        for _ in range(n):
            items = [change(after, before) for before, after in pairwise(items)]
        return list(items)

    def end(value: Field) -> Field:
        """One number goes before or after every row."""
        if dims_of(value):
            return value
        return np.full_like(np.take(a, [0], axis), value, dtype=dtype_of(value))

    axis = short_axis("diff", dims_of(a), axis)
    if prepend is not None or append is not None:
        a = np.concatenate([end(x) for x in (prepend, a, append) if x is not None], axis)
    return along("diff", differences, a, axis)


def _sort(name: str, rule: Callable[[Fields], list[Field]], a: Field, axis: int) -> Arrangement:
    if dims_of(a)[short_axis(name, dims_of(a), axis)] > LONGEST_SORT:
        raise TraceError(f"{name} compiles for up to {LONGEST_SORT} components.")
    return along(name, rule, a, axis)


def _argsort(
    a: Field, axis: int = -1, kind: str | None = None, *, stable: bool | None = None
) -> Arrangement:
    return _sort("argsort", ordering, a, axis)


def _partitioning(function: Callable[..., object]) -> Callable[..., Arrangement]:
    """A sorted row is partitioned about every place."""

    def rule(a: Field, kth: Field, axis: int = -1, kind: str = "introselect") -> Arrangement:
        sort = sorted_items if function is np.partition else ordering
        result = _sort(function.__name__, sort, a, axis)
        function(np.zeros(result.dims[axis]), kth, kind=kind)  # which names a wrong `kth`
        return result

    return rule


def settled(function: Callable[..., object], result: Field, a: Field, axis: object) -> Field:
    """NumPy's own result of a partial sort, in the order that a kernel gives.

    NumPy leaves the order of ties, and of a partition's two sides, to the processor.
    """
    if not isinstance(axis, int | np.integer) or not 0 < dims_of(a)[axis] <= LONGEST_SORT:
        return result
    sort = np.sort if function is np.partition else np.argsort
    result[...] = sort(np.asarray(a), axis, kind="stable")
    return result


ON_AXES: dict[Callable[..., object], Callable[..., Field]] = {
    np.einsum: _einsum,
    np.average: _average,
    np.diff: _diff,
    np.argsort: _argsort,
    **{function: _partitioning(function) for function in (np.partition, np.argpartition)},
}
