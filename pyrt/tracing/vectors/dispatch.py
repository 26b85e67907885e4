"""What NumPy's functions do to vectors, stacks and a texture's arrays, traced or not."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial, reduce
from inspect import signature
from typing import Any

import numpy as np

from ..layout import Arrangement, Composite, dims_of, layout_of, rearranged, short_axes
from ..symbolic import Field, Symbolic, TraceError
from .arithmetic import BareVector
from .axes import ON_AXES, settled
from .broadcasting import each, has_vectors, lines_up, on_arrays, store
from .components import TRACED, as_plain, count_points, cross, join, parts_of, product
from .reductions import ALONG, along, converted, fold

Function = Callable[..., Field]
# A call's keywords, as NumPy passes them on from the caller.
Options = dict[str, Any]

# Elementwise functions that are not ufuncs, with the names of their operands.
_ELEMENTWISE: dict[Callable[..., object], tuple[str, ...]] = {
    np.where: ("condition", "x", "y"),
    np.clip: ("a", "a_min", "a_max", "min", "max"),
    **dict.fromkeys([np.round, np.around, np.copy, np.nan_to_num, np.interp, np.astype], ("a",)),
    **dict.fromkeys([np.zeros_like, np.ones_like, np.empty_like, np.sinc, np.fix], ("a",)),
    np.full_like: ("a", "fill_value"),
    np.isclose: ("a", "b", "rtol", "atol"),
}
# These take a table, and are elementwise in the other of their first two arguments: the one here.
_WITH_TABLE: dict[Callable[..., object], int] = {np.polyval: 1, np.searchsorted: 1, np.digitize: 0}
_PARTIAL_SORTS: dict[Callable[..., object], int] = {  # with the place of `axis`
    np.argsort: 1,
    np.partition: 2,
    np.argpartition: 2,
}
_JOINING = np.stack, np.dstack, np.hstack, np.vstack, np.column_stack, np.concatenate
_MOVING = (
    *(np.transpose, np.moveaxis, np.swapaxes, np.squeeze, np.expand_dims, np.reshape),
    *(np.roll, np.flip, np.repeat, np.tile, np.take, np.delete),
)
_PRODUCTS = np.dot, np.matmul
# These may give components where their arguments are tracers that have none.
MAKE_STACKS = frozenset([*_JOINING, np.select, np.choose, np.outer, np.expand_dims, np.einsum])
# Without an axis these could mean all the points, as in (c - c.min()) / (c.max() - c.min()).
_STATISTICS = np.min, np.amin, np.max, np.amax, np.mean, np.median, np.ptp, np.var, np.std


def apply_ufunc(ufunc: np.ufunc, method: str, inputs: Sequence[Field], options: Options) -> Field:
    if method == "reduce" and isinstance(inputs[0], Composite):
        options = {
            key: value for key, value in options.items() if value is not None or key == "axis"
        }
        if isinstance(inputs[0], BareVector):
            options.setdefault("axis", -1)
            return _on_vector(ufunc.reduce, inputs[0], options)
        options.setdefault("axis", 0)
        return along(f"{ufunc.__name__}.reduce", partial(fold, ufunc), inputs[0], **options)
    if ufunc is np.vecdot and not options:
        return np.sum(np.multiply(*inputs), axis=-1)
    if method != "__call__" or (ufunc.signature and ufunc not in _PRODUCTS):
        return on_arrays(getattr(ufunc, method), inputs, options)
    out = options.get("out")
    is_product = ufunc in _PRODUCTS
    plain = not any(isinstance(x, Composite | Symbolic) for x in (*inputs, *(out or ())))
    if plain and (not has_vectors(*inputs) if is_product else lines_up(inputs)):
        return on_arrays(ufunc, inputs, options)
    options = {key: value for key, value in options.items() if key != "out"}
    result = product(*inputs) if is_product else each(partial(ufunc, **options), inputs)
    if out is None:
        return result
    if out[0] is inputs[0] and dims_of(out[0]) == (-1,):
        return result  # `grey *= color` has no room for its result, and rebinds as a tracer does
    for target, value in zip(out, result if ufunc.nout > 1 else (result,), strict=True):
        store(target, value)
    return out if ufunc.nout > 1 else out[0]


def _on_vector(function: Function, vector: BareVector, options: Options) -> Field:
    """A function along the components."""
    array, axis = vector.as_array(), options.get("axis")
    if (
        array.ndim > 1
        and axis not in (-1, array.ndim - 1)
        and (axis is not None or function in _STATISTICS)
    ):
        raise TraceError(
            f"this {function.__name__} looks at all the points together. For one value a point, "
            "from its components, write axis=-1."
        )
    result = function(array, **options | {"axis": -1})
    same_shape = len(dims_of(result)) == array.ndim and not options.get("keepdims")
    return join([result[..., k] for k in range(len(vector))]) if same_shape else result


def apply_function(function: Function, args: Sequence[Any], options: Options) -> Field:
    if function in _ELEMENTWISE and len(args) >= (3 if function is np.where else 1):
        return _elementwise(function, args, options)
    if function in _JOINING:
        return _joined(function, *args, **options)
    if function in _PRODUCTS and len(args) == 2 and not options and has_vectors(*args):
        return product(*args)
    if function is np.cross and len(args) == 2 and not options and all(map(_is_vector, args)):
        left = parts_of(args[0], None, args[1])
        parts = cross(left, parts_of(args[1], len(left), tuple(left)))
        as_stack = not any(isinstance(arg, BareVector) for arg in args)
        return join(parts, as_stack) if len(parts) == 3 else parts[0]
    if function is np.outer and len(args) == 2 and not options and _is_traced_row(args[0]):
        return args[0][:, None] * np.ravel(args[1])
    if function is np.select:
        return _select(*args, **options)
    if function is np.choose and len(args) == 2 and not options:
        return _choose(*args)
    if function is np.take_along_axis and count_points(args) == TRACED:
        return _take_along_axis(*args, **options)
    if function in _WITH_TABLE and len(args) > 1 and count_points(args) == TRACED:
        return _with_table(function, args, options)
    if function in ON_AXES and count_points((*args, *options.values())) == TRACED:
        return _on_axes(function, args, options)
    if function in _PARTIAL_SORTS and args and count_points(args[:1]) is not None:
        a, axis = _as_array(args[0]), (*args[_PARTIAL_SORTS[function] :], -1)[0]
        return settled(function, on_arrays(function, args, options), a, options.get("axis", axis))
    if args and isinstance(args[0], Composite | Symbolic):
        if function in ALONG or (
            isinstance(args[0], BareVector) and function in (np.roll, np.flip)
        ):
            return _along_axis(function, args, options)
        if function in _MOVING and count_points(args[:1]) == TRACED != count_points(args[1:]):
            name = function.__name__
            return rearranged(name, lambda labels: function(labels, *args[1:], **options), args[0])
    return on_arrays(function, args, options)


def _is_vector(value: Field) -> bool:
    return len(short_axes(dims_of(value))) == 1


def _is_traced_row(value: object) -> bool:
    """np.outer would flatten the points of an image, which lie along two axes."""
    return isinstance(value, Symbolic) and dims_of(value) == (-1,)


def _elementwise(function: Function, args: Sequence[Field], options: Options) -> Field:
    names, options = _ELEMENTWISE[function], dict(options)
    out, keys = options.pop("out", None), [name for name in names if name in options]
    given, count = args[: len(names)], len(args[: len(names)])
    operands = [*given, *map(options.pop, keys)]

    def call(*parts: Field) -> Field:
        named = dict(zip(keys, parts[count:], strict=True))
        rest = {key: as_plain(value) for key, value in options.items()}
        return function(*parts[:count], *as_plain(args[count:]), **named, **rest)

    result = each(call, operands)
    if out is not None:
        store(out, result)
    return result if out is None else out


def _as_array(value: Field) -> Field:
    return value.as_array() if isinstance(value, BareVector) else value


def _with_table(function: Function, args: Sequence[Field], options: Options) -> Field:
    at, given = _WITH_TABLE[function], list(map(_as_array, args))
    if isinstance(table := given[1 - at], Composite):
        if len(dims_of(table)) != 1:
            raise TraceError(f"{function.__name__} compiles with one table for all the points.")
        given[1 - at] = list(layout_of(table).items)
    return each(lambda x: function(*given[:at], x, *given[at + 1 :], **options), [given[at]])


def _on_axes(function: Function, args: Sequence[Field], options: Options) -> Field:
    rule = ON_AXES[function]
    try:
        signature(rule).bind(*args, **options)
    except TypeError:
        names = ", ".join(signature(rule).parameters)
        raise TraceError(f"np.{function.__name__} compiles only with ({names}).") from None
    return rule(*map(_as_array, args), **{key: _as_array(x) for key, x in options.items()})


def _along_axis(function: Function, args: Sequence[Field], options: Options) -> Field:
    names = {np.linalg.norm: ("ord", "axis"), np.roll: ("shift", "axis")}.get(function, ("axis",))
    if len(args) > len(names) + 1:
        raise TraceError(f"give the options of {function.__name__} by name.")
    options = dict(zip(names, args[1:], strict=False)) | options
    if isinstance(args[0], BareVector):
        return _on_vector(function, args[0], options)
    options.setdefault("axis", -1 if function is np.sort else None)
    return along(function.__name__, ALONG[function], args[0], **options)


def _joined(function: Function, arrays: Sequence[Field], *args: Field, **options: Field) -> Field:
    """np.stack and its kin. A number that is stacked is repeated for every point."""
    arrays, dtype = list(arrays), options.get("dtype")
    count = count_points(arrays)
    if count != TRACED:
        arrays = list(map(_as_array, arrays))
        stacks = function not in (np.hstack, np.concatenate)
        model = next((array for array in arrays if np.ndim(array)), 0)
        arrays = [
            np.full(np.shape(model), x, np.result_type(model, x))
            if np.isscalar(x) and stacks
            else x
            for x in arrays
        ]
        return on_arrays(function, (arrays, *args), options)
    options.pop("dtype", None)
    layouts = [layout_of(array) for array in arrays]
    dims = max((layout.dims for layout in layouts), key=len)
    spread = [Arrangement(x.spread(dims), dims) if x.dims == () else x for x in layouts]
    result = rearranged(
        function.__name__, lambda *labels: function(labels, *args, **options), *spread
    )
    if dtype is not None:
        result.items = [converted(item, dtype) for item in result.items]
    return result


def _select(condlist: Sequence[Field], choicelist: Sequence[Field], default: Field = 0) -> Field:
    cases = reversed(list(zip(condlist, choicelist, strict=True)))
    return reduce(lambda rest, case: np.where(case[0], case[1], rest), cases, default)


def _choose(a: Field, choices: Sequence[Field]) -> Field:
    """A kernel cannot raise, so an index out of range is clipped."""
    *others, last = choices
    return _select([a <= k for k in range(len(others))], others, last)


def _take_along_axis(arr: Field, indices: Field, axis: int = -1) -> Field:
    items, dims = layout_of(arr).items, dims_of(arr)
    if len(short_axes(dims)) != 1 or dims[axis] < 0 or len(dims_of(indices)) != len(dims):
        raise TraceError("take_along_axis compiles along the short axis, with index[..., None].")
    return each(lambda index: _choose(index % len(items), items), [indices])
