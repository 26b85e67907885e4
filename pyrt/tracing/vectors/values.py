"""Vectors, stacks and a texture's arrays. An operation on any of them may give any other."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Generic, Self, TypeVar

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..layout import (
    LONGEST_VECTOR,
    Arrangement,
    BareArray,
    Composite,
    Dims,
    broadcast,
    dims_of,
    layout_of,
    point_dims,
    rearranged,
    short_axes,
    spelled,
)
from ..recording import in_users_code
from ..symbolic import Field, Floats, Symbolic, TraceError
from ..tree import map_leaves
from .arithmetic import SCALARS, WORDS, BareVector
from .components import (
    TRACED,
    by_component,
    count_points,
    cross,
    join,
    owned,
    packed,
    parts_of,
    with_points,
)
from .dispatch import Function, Options, apply_function, apply_ufunc
from .indexing import AXES, index_stack, index_vector, swizzle
from .reductions import converted

T = TypeVar("T")
V = TypeVar("V", bound="Vector")


def built(result: object) -> Field:
    """What a rule has described, as the types of this module."""
    if type(result) is BareArray:
        return result.view(FieldArray)
    if type(result) is tuple or type(result) is list:
        return type(result)(map(built, result))
    if type(result) is not Arrangement:
        return result
    if result.form == "vector":
        return vector_of(*map(built, result.items))
    count = count_points(result.items)
    if count == TRACED:
        items = result.items if result.form == "view" else owned(result.items, result.dims)
        return _stack(items, result.dims)
    array = packed(result.items, result.dims)
    return array if count is None else array.view(FieldArray)


def components(value: object, size: int | None = None, beside: object = None) -> list[Field]:
    """The fields of a vector, a colour or a stack. One value stands for all `size` of them."""
    return [built(part) for part in parts_of(value, size, beside)]


def componentwise(function: Function, *args: object) -> Field:
    """Applies a function to each component if any argument has some, else just applies it."""
    shapes, traced = set(), False
    for arg in args:
        if type(arg) is np.ndarray or type(arg) is FieldArray:
            shapes.add(arg.shape)
        elif isinstance(arg, Symbolic):
            traced = True
        elif not isinstance(arg, SCALARS):
            shapes.add(())
    if not shapes:
        return function(*args)
    shape = shapes.pop()
    if not (shapes or traced) and len(shape) == 1 and shape != (3,):  # fields, all alike
        return function(*args)
    return built(by_component(function, *args))


def as_texture_arrays(result: T, arguments: Sequence[object]) -> T:
    """A result worked out on plain arrays, as a texture's arrays if the arguments were."""
    count = count_points(arguments)
    return result if count is None else map_leaves(lambda x: built(with_points(x, count)), result)


def _through(names: str) -> Iterator[Function]:
    """Methods that call NumPy's functions of these names."""

    def method(function: Function) -> Function:
        return lambda self, *args, **options: function(self, *args, **options)

    return (method(getattr(np, name)) for name in names.split())


class _Dispatching:
    """Hands NumPy's calls to the rules."""

    __slots__ = ()

    def __array_ufunc__(
        self, ufunc: np.ufunc, method: str, /, *inputs: Field, **options: Field
    ) -> Field:
        return built(apply_ufunc(ufunc, method, inputs, options))

    def __array_function__(
        self, function: Function, types: object, args: Sequence[Field], options: Options, /
    ) -> Field:
        return built(apply_function(function, args, options))


class _ArrayMethods(_Dispatching):
    sum, prod, mean, std, var, min, max = _through("sum prod mean std var min max")
    argmin, argmax, any, all, cumsum, repeat = _through("argmin argmax any all cumsum repeat")
    clip, round, copy, __copy__ = _through("clip round copy copy")
    squeeze, swapaxes, argsort = _through("squeeze swapaxes argsort")
    T = property(np.transpose)


def _own(part: Field) -> Field:
    """A texture's vectors share no component, so `c.x *= 2` changes that one alone."""
    return part.copy() if isinstance(part, _MUTABLE) else part


def _for_each(mask: Field, part: Field) -> Field:
    """A copy of a component that has a value for each of the mask's points."""
    part = np.float32(part) if type(part) in (int, float) else part
    return np.where(mask, part, part)


def _in_place(function: Function) -> Callable[[V, object], V]:
    def method(self: V, other: object) -> V:
        # A texture runs many times, and each run would start from what the last one left here.
        if in_users_code.get() and getattr(self, "_lasting", False) and dims_of(self)[0] > 0:
            raise TraceError(
                "this changes a vector that was made outside the function, and so would change it "
                "again at each call. Write v = v * 2 for v *= 2, or start from v.copy()."
            )
        self._store(range(len(self)), function(self, other))
        return self

    return method


class _Swizzle(Generic[T]):
    """Tells a checker what `Vector.__getattr__` gives."""

    if TYPE_CHECKING:

        def __get__(self, vector: object, owner: type) -> T: ...
        def __set__(self, vector: object, value: object) -> None: ...


class Vector(BareVector, _ArrayMethods):
    """What Vec2 and Vec3 share. Operators and NumPy's elementwise functions act on each component.

    The other operand is a vector, a colour, a stack, or one value for all components. As for an
    array, `v *= 2` changes the vector under all its names.
    """

    __slots__ = ("_lasting",)  # whether it was made outside any call of a user's function

    __iadd__, __isub__ = _in_place(operator.add), _in_place(operator.sub)
    __imul__, __itruediv__ = _in_place(operator.mul), _in_place(operator.truediv)
    __imod__, __ifloordiv__ = _in_place(operator.mod), _in_place(operator.floordiv)
    __ipow__, __imatmul__ = _in_place(operator.pow), _in_place(operator.matmul)

    if TYPE_CHECKING:
        r = g = b = _Swizzle[Floats]()
        xx = xy = xz = yx = yy = yz = zx = zy = zz = rg = rb = gb = _Swizzle["Vec2"]()
        xyz = xzy = yxz = yzx = zxy = zyx = xxx = yyy = zzz = rgb = bgr = _Swizzle["Vec3"]()

    def _holding(self, parts: Iterable[Field]) -> Self:
        return vector_of(*parts)  # type: ignore[return-value]

    def moved_to(self, *parts: Field) -> Vector:
        """A point of the same kind, somewhere else."""
        return (Vec3 if len(parts) == 3 else Vec2)(*parts)

    def as_array(self) -> Field:
        """A stack of shape (points, n)."""
        return built(self.layout())

    def __array__(
        self, dtype: DTypeLike | None = None, copy: bool | None = None
    ) -> NDArray[np.generic]:
        if count_points(self) == TRACED:
            raise TraceError(
                "a plain array's method, or a function from outside NumPy, cannot take a vector. "
                "Write matrix @ p, np.dot(a, p) or p.astype(dtype), or pass p.x, p.y and p.z."
            )
        return np.stack(np.broadcast_arrays(*map(np.asarray, self)), axis=-1, dtype=dtype)

    def __getattr__(self, name: str) -> Field:
        """Swizzles, as in p.xz and color.bgr. They are copies."""
        if name == "normalize":
            raise AttributeError("a vector's unit vector is v.normalized().")
        if not set(name) <= AXES.keys() and type(self) in (Vec2, Vec3):
            raise AttributeError(
                f"a plain Vec{len(self)} has no attribute {name!r}. Read a surface's attributes, "
                "such as p.uv, from the texture's own p, before any arithmetic or warp.",
                name=name,
            )
        picks, parts = swizzle(name, len(self), f"a Vec{len(self)}"), tuple(vars(self).values())
        return parts[picks[0]] if len(picks) == 1 else built(join([_own(parts[k]) for k in picks]))

    def __setattr__(self, name: str, value: object) -> None:
        if len(name) > len(self) or not all(letter in AXES for letter in name):
            object.__setattr__(self, name, value)
        else:
            self._store(swizzle(name, len(self), f"a Vec{len(self)}"), value)

    def _store(self, picks: Sequence[int], value: object, masks: list[Field] | None = None) -> None:
        new = [_own(part) for part in components(value, len(picks), self)]
        for k, part in zip(picks, new, strict=True):
            if masks is not None:
                part, given = _for_each(masks[k], self[k]), part
                part[masks[k]] = given
            vars(self)[self.axes[k]] = part

    def __getitem__(self, key: object) -> Field:
        """p[0], and p[..., 0] or p[mask] as for an array of shape (..., 3)."""
        parts = tuple(self)
        if isinstance(key, int | np.integer | slice):
            return parts[key]
        masks, picks = index_vector(len(self), key)
        if masks is not None:
            parts = tuple(_for_each(m, x)[m] for x, m in zip(parts, masks, strict=True))
        if not picks.ndim:
            return parts[picks]
        return built(join([parts[k] for k in picks], as_stack=isinstance(key, tuple)))

    def __setitem__(self, key: object, value: object) -> None:
        masks, picks = index_vector(len(self), key)
        self._store(np.ravel(picks).tolist(), value, masks)

    def astype(self, dtype: DTypeLike, copy: bool = True) -> Self:
        return self._holding(converted(part, dtype) for part in self)


_set_lasting = vars(Vector)["_lasting"].__set__  # several times quicker than `__setattr__`


class Vec2(Vector):
    """A point in a plane, such as a texture coordinate. `Vec2(t)` is `Vec2(t, t)`."""

    axes = "xy"

    def __init__(self, x: Field, y: Field = None) -> None:
        if not (isinstance(x, SCALARS) and isinstance(y, SCALARS)):
            x, y = _spelled_out(2, x, y)
        own = self.__dict__
        own["x"], own["y"] = _own(x), _own(y)
        _set_lasting(self, not in_users_code.get())

    def __iter__(self) -> Iterator[Field]:
        return iter((self.x, self.y))

    def cross(self, other: object) -> Field:
        """The signed area of the parallelogram between the two."""
        return cross(tuple(self), components(other, 2, self))[0]

    def rotate(self, angle: Field) -> Vec2:
        """Turned anticlockwise about the origin, by an angle in radians."""
        trig = math if type(angle) in (float, int) else np  # Python's floats widen nothing
        cos, sin = trig.cos(angle), trig.sin(angle)
        return Vec2(cos * self.x - sin * self.y, sin * self.x + cos * self.y)


class Vec3(Vector):
    """A point, a direction or a linear colour. Also `Vec3(t)`, `Vec3(uv, z)` or `Vec3("#a33")`."""

    axes = "xyz"
    z: Floats

    def __init__(self, x: Field, y: Field = None, z: Field = None) -> None:
        if not (isinstance(x, SCALARS) and isinstance(y, SCALARS) and isinstance(z, SCALARS)):
            x, y, z = _spelled_out(3, x, y, z)
        own = self.__dict__
        own["x"], own["y"], own["z"] = _own(x), _own(y), _own(z)
        _set_lasting(self, not in_users_code.get())

    def __iter__(self) -> Iterator[Field]:
        return iter((self.x, self.y, self.z))

    def cross(self, other: object) -> Vec3:
        """At right angles to both, and as long as the parallelogram between them is large."""
        parts = tuple(other) if isinstance(other, Vec3) else components(other, 3, self)
        return Vec3(*cross(tuple(self), parts))


def _spelled_out(size: int, *given: object) -> list[Field]:
    """A constructor's arguments as components, as a shader reads them."""
    values = [value for value in given if value is not None]
    if len(values) == 1:
        return components(values[0], size)
    if len(values) == size and not any(isinstance(value, Composite) for value in values):
        return values
    parts = [part for value in values for part in components(value)]
    if len(parts) != size:
        raise TypeError(f"A Vec{size} has {WORDS[size]} components, not {len(parts)}.")
    return parts


def vector_of(*parts: Field) -> Vector:
    """A Vec2 or Vec3 that holds these very fields."""
    vector = object.__new__(Vec3 if len(parts) == 3 else Vec2)
    own = vector.__dict__
    own["x"], own["y"] = parts[:2]
    if len(parts) == 3:
        own["z"] = parts[2]
    _set_lasting(vector, not in_users_code.get())
    return vector


def _as_a_vector(array: object, name: str) -> Field:
    """A stack of two to four has a vector's swizzles and methods."""
    size = short_axes(dims_of(array))
    parts = components(array) if len(size) == 1 and size[0] <= LONGEST_VECTOR else []
    if len(parts) in (2, 3) and name in ("length", "normalized", "cross", "rotate"):
        return getattr(vector_of(*parts), name)
    picks = swizzle(name, len(parts), "an array")
    return parts[picks[0]] if len(picks) == 1 else built(join([parts[k].copy() for k in picks]))


class FieldArray(_Dispatching, BareArray):  # type: ignore[misc]
    """The arrays that a texture gets on NumPy.

    They are NumPy's own in all but one way: they know which axis holds the points. So where NumPy
    would fail to line a colour up with them, as in `(1, 0.5, 0.2) * p.x`, they do as tracers do.
    """

    __slots__ = ()

    def __array_ufunc__(  # type: ignore[override]
        self, ufunc: np.ufunc, method: str, /, *inputs: Field, **options: Field
    ) -> Field:
        if method == "__call__" and not options and ufunc.nout == 1 and not ufunc.signature:
            # Most of a texture's work, which needs no second look.
            operands = []
            for x in inputs:
                if type(x) is FieldArray and x.ndim == 1:
                    x = x.view(np.ndarray)
                elif not isinstance(x, float | int | np.generic):
                    break
                operands.append(x)
            else:
                return ufunc(*operands).view(FieldArray)
        return built(apply_ufunc(ufunc, method, inputs, options))

    __getattr__ = _as_a_vector
    (argsort,) = _through("argsort")  # so that ties go as in a kernel

    def __repr__(self) -> str:
        return repr(self.view(np.ndarray))

    def dot(self, other: Field, /, out: Field = None) -> Field:  # type: ignore[override]
        return np.dot(self, other) if out is None else np.dot(self, other, out)


_MUTABLE = Symbolic, FieldArray


class Stack(_ArrayMethods, Composite):
    """An array of tracers. `Stack(items, last)` has shape (points, n), or else (n, points).

    A view holds the same tracers as its base, so a change to either shows in both.
    """

    __slots__ = ("dims",)  # not in vars(), so that as a tree it has only its tracers for leaves
    dims: Dims
    items: tuple[Field, ...]
    (dot,) = _through("dot")

    def __init__(self, items: Sequence[Field], last: bool) -> None:
        self.dims = (*point_dims(), len(items)) if last else (len(items), *point_dims())
        self.items = tuple(owned(items, self.dims))

    def blank(self) -> Self:
        stack = super().blank()
        stack.dims = self.dims
        return stack

    def layout(self) -> Arrangement:
        return Arrangement(self.items, self.dims)

    @property
    def ndim(self) -> int:
        return len(self.dims)

    def astype(self, dtype: DTypeLike, copy: bool = True) -> Field:
        return _stack([item.astype(dtype) for item in self.items], self.dims)

    def view(self, dtype: DTypeLike) -> Field:
        return _stack([item.view(dtype) for item in self.items], self.dims)

    def reshape(self, *shape: int) -> Field:
        return built(rearranged("reshape", lambda labels: labels.reshape(*shape), self))

    def transpose(self, *axes: int) -> Field:
        return built(rearranged("transpose", lambda labels: labels.transpose(*axes), self))

    def __getattr__(self, name: str) -> Field:
        if not name.startswith("_") and hasattr(np.ndarray, name):
            return getattr(self.items[0], name)  # a tracer has a dtype, and says why it has no more
        return _as_a_vector(self, name)

    def __repr__(self) -> str:
        return f"<{self.dtype} of shape {spelled(self.dims)}>"

    def __getitem__(self, key: object) -> Field:
        picked, masks = index_stack(self.layout(), key)
        if masks[0] is ...:
            return built(picked)
        return _stack(list(map(operator.getitem, picked.items, masks)), picked.dims)

    def __setitem__(self, key: object, value: object) -> None:
        (picked, masks), given = index_stack(self.layout(), key), layout_of(value)
        if broadcast([picked.dims, given.dims]) != picked.dims:
            raise TraceError(f"shape {spelled(given.dims)} does not fit in {spelled(picked.dims)}.")
        # Copies, because the two sides may overlap, as in c[..., :] = c[..., ::-1].
        parts = list(map(_own, given.spread(picked.dims)))
        for item, mask, part in zip(picked.items, masks, parts, strict=True):
            item[mask] = part

    def __len__(self) -> int:
        if self.dims[0] < 0:
            raise TraceError("this would count or loop over the points. Write r, g, b = c.T.")
        return self.dims[0]

    def __iter__(self) -> Iterator[Field]:
        return map(self.__getitem__, range(len(self)))

    def __bool__(self) -> bool:
        return bool(self.items[0])

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Field:
        if short_axes(self.dims) == self.dims:  # of parameters, which this fixes
            return np.reshape([item.__array__(dtype) for item in self.items], self.dims)
        return self.items[0].__array__(dtype)


def _stack(items: Sequence[Field], dims: Dims) -> Field:
    """It holds these very tracers. With no short axis, it is the one tracer."""
    if dims in ((), point_dims()):
        return items[0]
    stack = object.__new__(Stack)
    stack.items, stack.dims = tuple(items), dims
    return stack
