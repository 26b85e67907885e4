"""np.take, np.interp and the searches: reading a table that the traced code holds as an array."""

from collections.abc import Callable
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..ir import graph
from ..ir.graph import Table
from ..ir.ops import I32
from ..ir.ranges import bounds
from .control import lookup
from .dtypes import FLOATS, carried, cast, code_of, code_of_dtype, where
from .known import value_now
from .longs import fits, joined
from .symbolic import Field
from .tracer import TraceError, Tracer, is_traced, lift
from .vectors.values import Stack

_SHORT = 16  # entries, which are compared one by one. A longer table is bisected.

_tables: WeakValueDictionary[object, Table] = WeakValueDictionary()


def take(a: ArrayLike, indices: Tracer, axis: int | None = None, mode: str = "raise") -> Field:
    """A kernel cannot raise, so an index out of range is clipped."""
    rows = np.asarray(a)
    rows = rows.ravel() if axis is None else np.moveaxis(rows, axis, 0)
    if rows.ndim > 2 or rows[0].size > 4 or code_of(indices) in FLOATS:
        raise TraceError("np.take compiles with an integer index, and rows of up to 4 numbers.")
    index, count = cast(indices, "i4" if fits(indices, "i4") else "i8"), len(rows)
    if mode == "wrap":
        index = cast(index % count, "i4")
    elif index.code == "i8":
        index = cast(index.clip(-count, count), "i4")
    if mode == "raise" and not fits(indices, "u8") and bounds(index.node)[0] < 0:
        index = where(index < 0, index + count, index)
    columns = _read(rows, index)
    for column in columns:
        column.scalar = indices.scalar
    return columns[0] if rows.ndim == 1 else Stack(columns, last=axis == 0)


def _read(rows: Field, index: Field) -> list[Tracer]:
    def words(rows: Field) -> tuple[Tracer, ...]:
        key = rows.dtype.str, rows.shape, rows.tobytes()
        return tuple(
            Tracer(lift(x)) for x in lookup(_tables.setdefault(key, Table("table", rows)), index)
        )

    code = code_of_dtype(rows.dtype)
    if code == "b1":
        return [word != 0 for word in words(rows)]
    if code in FLOATS or code == "u4":
        return [carried(word.node, code) for word in words(rows)]
    lows = words(rows.astype(np.int32))
    if fits(rows.min(), "i4") and fits(rows.max(), "i4"):
        return [carried(low.node, code) for low in lows]
    highs = words((rows >> 32).astype(np.int32))
    return [joined(low, high, code) for low, high in zip(lows, highs, strict=True)]


def _bisect(passes: Callable[[Field], Field], edges: Field) -> Tracer:
    """How many of some edges pass a test, as an int32. Those that do come first."""
    count = Tracer(graph.const(0, I32))
    for bit in reversed(range(len(edges).bit_length())):
        further = cast(np.minimum(count + (1 << bit), len(edges)), "i4")
        count = where(passes(take(edges, further - 1, mode="clip")), further, count)
    return count


def _edges_now(name: str, edges: Field, x: Field) -> NDArray[np.number]:
    """The numbers in a table to be searched. A parameter among them stays live."""
    if isinstance(edges, list | tuple):
        edges = [value_now(e.node, fixes=False) if is_traced(e) and e.scalar else e for e in edges]
    if is_traced(x) and not is_traced(edges):
        table = np.asarray(edges)
        if table.ndim == 1 and table.dtype.kind in "biuf":
            return table
    raise TraceError(f"np.{name} compiles with one list of numbers for all the points.")


def _is_live(edges: Field) -> bool:
    return isinstance(edges, list | tuple) and is_traced(*edges)


def _place(edges: Field, x: Tracer, right: bool) -> Tracer:
    """How many edges are below x, or with `right` not above it. NaN is above every number.

    Live edges may be in any order. Others are a sorted array.
    """
    extra: Field = 0
    if not _is_live(edges):
        nans = np.isnan(edges)
        edges, extra = edges[~nans], np.isnan(x) * np.int32(nans.sum() if right else 0)
        # NumPy compares in float64. An edge that is rounded the right way gives the same answers.
        if code_of(x) == "f4":
            with np.errstate(over="ignore"):
                near = edges.astype(np.float32)
            missed = near < edges if right else near > edges
            edges = np.where(missed, np.nextafter(near, np.inf if right else -np.inf), near)
        elif code_of(x) not in FLOATS and edges.dtype.kind == "f":
            extra, edges = int(np.isneginf(edges).sum()), edges[np.isfinite(edges)]
            if np.any(abs(edges) >= 2.0**63):
                raise TraceError("integers are searched for among numbers that fit 64 bits.")
            edges = (np.ceil if right else np.floor)(edges).astype(np.int64)

    def passes(edge: Field) -> Field:
        return ~(x < edge) if right else ~(x <= edge)

    if len(edges) > _SHORT and not _is_live(edges):
        return cast(_bisect(passes, edges) + extra, "i4")
    return cast(sum(cast(passes(edge), "i4") for edge in edges) + extra, "i4")


def _as_index(place: Field, x: Tracer) -> Tracer:
    index = cast(place, code_of_dtype(np.dtype(np.intp)))
    index.scalar = x.scalar
    return index


def searchsorted(a: Field, v: Tracer, side: str = "left", sorter: Field = None) -> Field:
    table = _edges_now("searchsorted", a, v)
    np.searchsorted(table, 0, side, sorter)  # type: ignore[call-overload]  # names a wrong option
    if sorter is not None:
        table = table[sorter]
    if not np.array_equal(table, np.sort(table), equal_nan=True):
        raise TraceError("np.searchsorted compiles with a table that is sorted.")
    return _as_index(_place(a if _is_live(a) else table, v, side == "right"), v)


def digitize(x: Tracer, bins: Field, right: bool = False) -> Field:
    table = _edges_now("digitize", bins, x)
    if not (np.all(table[:-1] <= table[1:]) or np.all(table[:-1] >= table[1:])):
        raise TraceError("np.digitize takes bins that only rise, or only fall.")
    place = _place(bins if _is_live(bins) else np.sort(table), x, not right)
    ends = bins if _is_live(bins) else table
    falls = len(table) > 0 and ends[0] > ends[-1]
    return _as_index(where(falls, len(table) - place, place), x)


def _periodic(x: Field, xp: Field, fp: Field, period: float) -> Field:
    """The knots are put in order, which fixes any parameter among them."""
    if not 1e-30 < period < 1e30 or not len(xp):
        raise TraceError("np.interp compiles with some knots, and a period from 1e-30 to 1e30.")
    knots = np.array([float(knot) for knot in xp]) % period
    order = np.argsort(knots)
    knots = np.r_[knots[order[-1]] - period, knots[order], knots[order[0]] + period]
    x, near = cast(x, "f4"), float(np.float32(period))
    if near != period:  # what float32 loses of it adds up, turn by turn
        rest = np.fmod(x, near)
        x = rest - (x - rest) * ((period - near) / near)
    return cast(interp(x % near, knots, [fp[k] for k in (order[-1], *order, order[0])]), "f8")


def _knots(values: Field) -> Field:
    return [cast(value, "f4") if is_traced(value) else np.float32(value) for value in values]


def interp(
    x: Field, xp: Field, fp: Field, left: Field = None, right: Field = None, period: Field = None
) -> Field:
    if len(xp) != len(fp):
        raise TraceError("np.interp compiles with xp and fp of one length.")
    if period is not None:
        return _periodic(x, xp, fp, abs(float(period)))

    # In float32 throughout: a float64 knot is no offset that the user adds.
    x, xp, fp = cast(x, "f4"), _knots(xp), _knots(fp)

    def line(x0: Field, x1: Field, f0: Field, f1: Field) -> Field:
        width = cast(x1, "f4") - x0
        return f0 + (x - x0) * ((cast(f1, "f4") - f0) / where(width > 0, width, 1.0))

    if len(xp) <= _SHORT:
        value: Field = cast(fp[0], "f4")
        for k in range(len(xp) - 1):
            value = where(x < xp[k], value, line(xp[k], xp[k + 1], fp[k], fp[k + 1]))
    else:
        at = _bisect(lambda knot: ~(x < knot), xp[1:-1])
        segments = np.stack([xp[:-1], xp[1:], fp[:-1], fp[1:]], axis=1)
        value = line(*_read(segments, at))
    value = where(x >= xp[-1], fp[-1], value)
    value = where(x < xp[0], fp[0] if left is None else left, value)
    return value if right is None else where(x > xp[-1], right, value)
