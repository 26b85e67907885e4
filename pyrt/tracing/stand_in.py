"""The `np` that a user's code sees. NumPy's own module is never changed.

NumPy asks no array type about a list, as in np.array([r, g, b]), nor about the index of np.take.
So a user's code gets a stand-in for the module, in which those few functions know a texture's
values. Given anything else, each calls NumPy's own. `isinstance` has a stand-in too.
"""

from __future__ import annotations

import builtins
from collections.abc import Callable
from functools import partial
from types import ModuleType
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from .layout import Composite, dims_of, layout_of
from .mutation import Selection
from .recording import in_users_code
from .symbolic import PYTHON, Field
from .tracer import Tracer, is_traced
from .vectors.arithmetic import BareVector
from .vectors.broadcasting import each, on_arrays
from .vectors.components import count_points, with_points
from .vectors.dispatch import Function, apply_function
from .vectors.values import FieldArray, Stack, built


def _is_list_of_fields(value: object) -> bool:
    """A long list is looked into no further than its start, so that tables cost nothing."""
    return isinstance(value, list | tuple) and any(
        isinstance(row, Tracer | FieldArray | Stack)
        or _is_list_of_fields(tuple(row) if isinstance(row, BareVector) else row)
        for row in value[:16]
    )


def _stacked(value: Field) -> Field:
    if not _is_list_of_fields(value):
        return value
    return built(layout_of(with_points(value, count_points(value) or 0)))


def _of_lists(function: Function, *args: object, **options: object) -> Field:
    operands = 2 if function in (np.dot, np.cross) else 1
    return function(*map(_stacked, args[:operands]), *args[operands:], **options)


def _of_point_lists(function: Function, *args: Field, **options: object) -> Field:
    """A list of parameters is left to NumPy, since its result is often an index or a table."""

    def operand(value: Field) -> Field:
        has_points = _is_list_of_fields(value) and min(dims_of(stack := _stacked(value))) < 0
        return stack if has_points else value

    return function(*map(operand, args), **options)


def _array(function: Function, *args: Field, **options: Field) -> Field:
    dtype: DTypeLike | None = args[1] if len(args) > 1 else options.get("dtype")
    is_usual = args and dtype is not object and options.keys() <= {"dtype", "copy"}
    value = args[0] if is_usual else None
    if isinstance(value, Tracer | Stack):
        array = value.copy() if function is np.array else value
    elif isinstance(value, BareVector) and count_points(value) is not None:
        array = value.as_array()
    elif _is_list_of_fields(value):
        array = _stacked(value)
    else:
        return function(*args, **options)
    return array if dtype is None or array.dtype == dtype else array.astype(dtype)


def take(
    a: Field, indices: Field, axis: int | None = None, out: Field = None, mode: str = "raise"
) -> Field:
    """A kernel cannot raise, so a texture's index is clipped to −n … n − 1 on every back end."""
    options: dict[str, Any] = {"axis": axis, "mode": mode, "out": out}
    if isinstance(indices, Composite):
        return built(each(partial(take, a, **options), [indices]))
    if isinstance(indices, Selection):
        return indices.call(take, a, indices, **options)
    if isinstance(indices, Tracer):
        return indices.__array_function__(np.take, (), (a, indices), options)
    if isinstance(a, Composite):
        return built(apply_function(np.take, (a, indices), options))
    index = np.asanyarray(indices)
    is_textures = in_users_code.get() or isinstance(index, FieldArray)
    if mode == "raise" and is_textures and index.dtype.kind in "iu":
        count = np.size(a, axis)
        indices = np.clip(index.astype(np.int64), -count, count - 1).astype(np.intp)
    return built(on_arrays(np.take, (a, indices), options))


def _isinstance(value: object, kinds: type | tuple[type, ...], /) -> bool:
    """A branch on a tracer's type goes the way that it goes on NumPy."""
    if type(value) is Tracer and value.scalar:
        kind = PYTHON.get(value.code, value.dtype.type)
    elif isinstance(value, Tracer | Stack | Selection):
        kind = np.ndarray
    else:
        return isinstance(value.__wrapped__ if type(value) is _StandIn else value, kinds)
    return issubclass(kind, kinds) or isinstance(value, kinds)


class _StandIn:
    """One of NumPy's functions, with another way to call it. It is pickled as NumPy's own."""

    def __init__(self, real: Function, rule: Function | None = None, **methods: Function) -> None:
        self.__wrapped__, self._call = real, partial(rule, real) if rule else real
        vars(self).update(methods, __doc__=real.__doc__)

    def __call__(self, *args: object, **options: object) -> Field:
        return self._call(*args, **options)

    def __getattr__(self, name: str) -> object:
        return getattr(self.__wrapped__, name)

    def __eq__(self, other: object) -> bool:
        return other is self or other is self.__wrapped__

    def __hash__(self) -> int:
        return hash(self.__wrapped__)

    def __reduce__(self) -> tuple[object, ...]:
        return getattr, (partial(self.__wrapped__), "func")


def _module(real: ModuleType, **own: object) -> ModuleType:
    """It has the real one's name, so cloudpickle sends a worker the real one."""
    module = ModuleType(real.__name__, real.__doc__)
    vars(module).update(vars(real), __getattr__=partial(getattr, real), **own)
    for name, value in own.items():
        STAND_INS[id(getattr(real, name))] = value
    return module


# By the id of what each stands for.
STAND_INS: dict[int, object] = {id(isinstance): _isinstance}

_OF_LISTS = "sum prod min max any all mean argmin argmax sort dot cross"
_OF_POINT_LISTS = "average diff argsort partition argpartition einsum"
_REDUCING = "minimum maximum add multiply logical_and logical_or"

numpy = STAND_INS[id(np)] = _module(
    np,
    linalg=_module(np.linalg, norm=_StandIn(np.linalg.norm, _of_lists)),
    take=_StandIn(np.take, lambda _, *args, **options: take(*args, **options)),
    isscalar=_StandIn(np.isscalar, lambda real, x: x.scalar if is_traced(x) else real(x)),
    **{name: _StandIn(getattr(np, name), _array) for name in ("array", "asarray")},
    **{name: _StandIn(getattr(np, name), _of_lists) for name in _OF_LISTS.split()},
    **{name: _StandIn(getattr(np, name), _of_point_lists) for name in _OF_POINT_LISTS.split()},
    **{
        name: _StandIn(getattr(np, name), reduce=partial(_of_lists, getattr(np, name).reduce))
        for name in _REDUCING.split()
    },
)


def with_stand_ins(importer: Callable[..., object] = builtins.__import__) -> dict[str, object]:
    """The builtins for a user's code, under which `import numpy` gives the stand-in."""

    def import_(*args: object, **options: object) -> object:
        module = importer(*args, **options)
        return STAND_INS.get(id(module), module)

    return {**vars(builtins), "isinstance": _isinstance, "__import__": import_}
