"""A stand-in for an array, which records what is done to it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache
from inspect import signature
from typing import Any, NoReturn

import numpy as np
from numpy.typing import DTypeLike

from ..ir import graph
from ..ir.graph import Node, reinterpret
from ..ir.ops import BOOL, DIRECT, DTYPES, F32, I32, U32, Type
from .counters import operate
from .known import value_now
from .layout import Composite, rearranged
from .mutation import Selection, is_whole, mask_of, overwrite, store_result, under, updated, view_of
from .symbolic import USE_A_RASTER, Field, Symbolic, refuse
from .symbolic import TraceError as TraceError
from .vectors.dispatch import MAKE_STACKS, apply_function, apply_ufunc
from .vectors.values import built

Rule = Callable[..., Any]  # it takes and gives what its NumPy function does
Operator = Callable[["Tracer", object], "Tracer"]

# NumPy's functions, as its dispatch protocols name them, and what each does to tracers. They are
# written on tracers, in `rules`.
RULES: dict[Callable[..., object], Rule] = {}

_ONE_ANSWER = (
    "`if`, `and`, `or`, min() and max() ask one answer of many points. "
    "Write np.where(condition, a, b), &, |, np.minimum or np.maximum. Between two materials, "
    "write pyrt.where."
)
_ONE_NUMBER = (
    "float(), int() and the math module take one number, not one for each point. "
    "Use NumPy's function (np.sin for math.sin), or x.astype(int)."
)
_FOREIGN = (
    "table[index], a function of a tuple, or one from outside NumPy cannot be compiled. "
    "Write np.take(table, index, axis=0), and make the tuple a Vec2, a Vec3 or np.stack([a, b])."
)
_TAKE = (
    " For table.take(index), write np.take(table, index, axis=0). Outside a texture file, that "
    "does not compile in a method, or under a function that assigns to a global."
)
_LEAST = {I32: -(2**31), U32: 0}
_TAKES = {F32: (int, float, np.float32), I32: (int, np.int32), U32: (int, np.uint32), BOOL: ()}
_ALL_POINTS = (
    "all() and any() ask one answer of many points. To stop a loop where its work is done, write "
    "pyrt.loop(count, body, state, proceed); to choose a value, np.where(condition, a, b)."
)
_ACROSS_POINTS = (
    *(np.roll, np.gradient, np.diff, np.convolve),
    *(np.mean, np.median, np.std, np.var, np.min, np.max, np.ptp, np.percentile),
)
_constant = lru_cache(maxsize=512)(graph.const)


def _asked(answer: Callable[[Any], object], message: str) -> Callable[..., Any]:
    """A method that needs a plain number, which only a run-time input has: see `known`."""

    def method(self: Tracer, *args: object, **options: object) -> object:
        if (value := value_now(self.node)) is None:
            raise TraceError(message)
        return answer(value)

    return method


def _direct(ufunc: np.ufunc, x: Tracer, other: Any = None, swap: bool = False) -> Tracer | None:
    """The result, if the ufunc is one primitive here and nothing has to be promoted.

    That is most of a trace, and a page's first picture waits for it.
    """
    own, scalar = x.node.type, x.scalar
    found = DIRECT[own].get(ufunc)
    if found is None or x.kind is not None:
        return None
    op, result = found
    if other is None:
        return Tracer(graph.apply(op, result, x.node), scalar) if ufunc.nin == 1 else None
    if op in ("shl", "shr") and (swap or type(other) is not int or not 0 <= other < 32):
        return None
    if type(other) is Tracer:
        if other.kind is not None or other.node.type != own:
            return None
        node, scalar = other.node, scalar and other.scalar
    elif type(other) in _TAKES[own] and (
        own == F32 or _LEAST[own] <= other <= _LEAST[own] + 0xFFFFFFFF
    ):
        node = _constant(other, own) if other else graph.const(other, own)  # −0.0 == 0.0
    else:
        return None
    if swap:
        return Tracer(graph.apply(op, result, node, x.node), scalar)
    return Tracer(graph.apply(op, result, x.node, node), scalar)


def _forms(ufunc: np.ufunc) -> tuple[Operator, Operator, Operator]:
    """The methods for a ∘ b, b ∘ a and a ∘= b."""

    def forward(self: Tracer, other: object) -> Tracer:
        if (result := _direct(ufunc, self, other)) is not None:
            return result
        if getattr(type(other), "__array_ufunc__", True) is None:  # its own operator is to be used
            return NotImplemented  # type: ignore[no-any-return]
        found: Tracer = operate(ufunc, RULES[ufunc], self, other)
        return found

    def reflected(self: Tracer, other: object) -> Tracer:
        result = _direct(ufunc, self, other, True)
        return operate(ufunc, RULES[ufunc], other, self) if result is None else result

    def in_place(self: Tracer, other: object) -> Tracer:
        return updated(self, forward(self, other))

    return forward, reflected, in_place


def _unary(ufunc: np.ufunc) -> Callable[[Tracer], Tracer]:
    def method(self: Tracer) -> Tracer:
        result = _direct(ufunc, self)
        return operate(ufunc, RULES[ufunc], self) if result is None else result

    return method


class Tracer(Symbolic):
    """One number for each point, not yet known.

    It is mutable as an array is: `+=` gives it another node. A `scalar` stands for one number,
    such as a slider's or a loop's counter, and is immutable as a number is.
    """

    __slots__ = ()

    def __repr__(self) -> str:
        if self.code == "int" and (value := value_now(self.node)) is not None:
            return repr(int(value))  # a live seed, from which the code may make a text
        return f"<one {self.dtype} for each point>"

    __add__, __radd__, __iadd__ = _forms(np.add)
    __sub__, __rsub__, __isub__ = _forms(np.subtract)
    __mul__, __rmul__, __imul__ = _forms(np.multiply)
    __truediv__, __rtruediv__, __itruediv__ = _forms(np.divide)
    __floordiv__, __rfloordiv__, __ifloordiv__ = _forms(np.floor_divide)
    __mod__, __rmod__, __imod__ = _forms(np.remainder)
    __pow__, __rpow__, __ipow__ = _forms(np.power)
    __and__, __rand__, __iand__ = _forms(np.bitwise_and)
    __or__, __ror__, __ior__ = _forms(np.bitwise_or)
    __xor__, __rxor__, __ixor__ = _forms(np.bitwise_xor)
    __lshift__, __rlshift__, __ilshift__ = _forms(np.left_shift)
    __rshift__, __rrshift__, __irshift__ = _forms(np.right_shift)
    __lt__, __gt__ = _forms(np.less)[:2]
    __le__, __ge__ = _forms(np.less_equal)[:2]
    __eq__, __ne__ = _forms(np.equal)[0], _forms(np.not_equal)[0]  # type: ignore[assignment]
    __neg__, __abs__, __invert__ = map(_unary, (np.negative, np.absolute, np.invert))

    def __divmod__(self, other: object) -> tuple[Tracer, Tracer]:
        return self // other, self % other

    def __rdivmod__(self, other: object) -> tuple[Tracer, Tracer]:
        return self.__rfloordiv__(other), self.__rmod__(other)

    def __array_ufunc__(
        self, ufunc: np.ufunc, method: str, *inputs: Field, **options: Any
    ) -> Field:
        if method == "__call__" and not options:
            swap = inputs[0] is not self
            other = inputs[0 if swap else 1] if len(inputs) == 2 else None
            if (result := _direct(ufunc, self, other, swap)) is not None:
                return result
        if any(isinstance(x, Composite | Selection) for x in (*inputs, *options.get("out", ()))):
            return NotImplemented  # a vector applies the function to each component
        if method != "__call__":
            remedy = (
                " Write np.outer, or x[..., None] and an operator." if method == "outer" else ""
            )
            raise TraceError(
                f"np.{ufunc.__name__}.{method} looks at all the points together.{remedy}"
            )
        if any(map(_has_components, inputs)):
            return built(apply_ufunc(ufunc, method, inputs, options))
        if not options:
            return _rule_for(ufunc, inputs)(*inputs)
        if options.keys() - {"where"} != {"out"} or ufunc.nout > 1:
            raise TraceError(
                f"np.{ufunc.__name__} compiles with no keyword but one `out`, and `where` beside "
                "it. For another dtype, convert the operands with astype."
            )
        return store_result(options["out"][0], ufunc(*inputs), options.get("where", True))

    def __array_function__(
        self,
        function: Rule,
        types: Sequence[type],
        args: Sequence[Field],
        options: dict[str, Any],
    ) -> Field:
        if any(issubclass(kind, Composite | Selection) for kind in types):
            return NotImplemented
        if function in MAKE_STACKS or (
            function in (np.where, np.clip)
            and any(map(_has_components, (*args, *options.values())))
        ):
            return built(apply_function(function, args, options))
        rule, out = _rule_for(function, args), options.pop("out", None)
        try:
            result = rule(*args, **options)
        except TypeError as error:
            if error.__traceback__ and error.__traceback__.tb_next:  # it arose inside the rule
                raise
            names = ", ".join(signature(rule).parameters)
            raise TraceError(f"np.{function.__name__} compiles only with ({names}).") from None
        if out is None:
            return result
        out[...] = result
        return out

    def astype(self, dtype: DTypeLike, copy: bool = True) -> Tracer:
        converted: Tracer = RULES[np.astype](self, dtype, copy=copy)
        return converted

    def view(self, dtype: DTypeLike | None = None) -> Tracer:
        return view_of(self, dtype)

    def clip(self, min: Field = None, max: Field = None, **options: Any) -> Field:
        return np.clip(self, min, max, **options)

    def round(self, decimals: int = 0, **options: Any) -> Field:
        return np.round(self, decimals, **options)

    def fill(self, value: Field) -> None:
        overwrite(self, value)

    __copy__ = Symbolic.copy

    def __deepcopy__(self, memo: object) -> Tracer:
        return self.copy()

    def __getitem__(self, key: Field) -> Field:
        parts = key if isinstance(key, tuple) else (key,)
        if all(part is None or is_whole(part) for part in parts) and None in parts:
            return built(rearranged("index", lambda labels: labels[key], self))
        return view_of(self) if is_whole(key) else Selection(mask_of(key), self.copy())

    def __setitem__(self, key: object, value: Field) -> None:
        if is_whole(key):
            overwrite(self, value)
        else:
            overwrite(self, under(mask_of(key), value), key)

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_") or not hasattr(np.ndarray, name):
            raise AttributeError(f"an array has no attribute {name!r}")
        if name in ("all", "any"):
            raise TraceError(_ALL_POINTS)
        raise TraceError(
            f"`.{name}` looks at all the points together. Work on each point alone, with "
            f"functions such as np.maximum, np.where and np.zeros_like. {USE_A_RASTER}"
        )

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> Field:
        if (value := value_now(self.node)) is not None:
            return np.asarray(value, dtype)
        if dtype is not None and np.dtype(dtype).kind in "fiub":
            name = np.dtype(dtype).name
            remedy = f"Write x.astype(np.{name}).{_TAKE if name.startswith('int') else ''}"
            raise TraceError(f"this converts by way of a plain array. {remedy}")
        raise TraceError(_FOREIGN)

    def __format__(self, spec: str) -> str:
        number = int if self.code == "int" else float
        return format(number(self), spec) if spec else repr(self)

    __bool__ = _asked(bool, _ONE_ANSWER)
    __float__, __round__ = _asked(float, _ONE_NUMBER), _asked(round, _ONE_NUMBER)
    __int__ = __trunc__ = _asked(int, _ONE_NUMBER)
    __index__ = _asked(int, _FOREIGN)
    __hash__ = _asked(hash, _FOREIGN)
    __iter__ = __len__ = refuse(
        "a Python loop over the points, or len(), cannot be compiled. "
        "Apply NumPy functions to the whole array."
    )


def _has_components(value: object) -> bool:
    """Whether a constant is several numbers, or the name of a colour."""
    return type(value) in (tuple, list, str) or (type(value) is np.ndarray and value.size > 1)


def _rule_for(function: Rule, operands: Sequence[object]) -> Rule:
    if function in (np.all, np.any):
        raise TraceError(_ALL_POINTS)
    if function not in RULES:
        for operand in (x for x in operands if type(x) is Tracer):
            value_now(operand.node)  # a parameter is then fixed, and NumPy computes the function
        if function in _ACROSS_POINTS:
            raise TraceError(f"np.{function.__name__} looks across points. {USE_A_RASTER}")
        raise TraceError(
            f"{function.__name__} cannot be compiled. Build it from arithmetic, np.where and "
            "elementwise functions such as np.exp, np.sin and np.interp."
        )
    return RULES[function]


def type_of(value: object) -> Type:
    """The type of a tracer's node, or of the constant or uniform that would hold a number."""
    if type(value) is Tracer:
        return value.node.type
    if isinstance(value, float):
        return F32
    if isinstance(value, int):
        return BOOL if isinstance(value, bool) else I32
    if not (isinstance(value, np.generic | np.ndarray) and value.size == 1):
        remedy = "Call it" if callable(value) else "Give one value for each point"
        raise TraceError(f"a {type(value).__name__} stands where a number belongs. {remedy}.")
    dtype = value.dtype
    if dtype.kind not in "fb" and dtype.str[1:] not in ("i4", "u4", "i8"):
        raise TraceError(f"kernels have no {dtype}. Use np.float32, np.int32 or np.uint32.")
    return {"f": F32, "i": I32, "u": U32, "b": BOOL}[dtype.kind]


def common_type(*values: object, least: Type = BOOL) -> Type:
    """The graph's type that takes them all: float wins, then unsigned, then signed."""
    types = {least, *map(type_of, values)}
    return F32 if F32 in types else U32 if U32 in types else I32 if I32 in types else BOOL


def lift(value: Field, target: Type | None = None) -> Node:
    """The node of a tracer or a plain number, converted to `target`."""
    if type(value) is not Tracer:
        own = I32 if target and isinstance(value, np.integer) else type_of(value)
        number, target = value.item() if isinstance(value, np.ndarray) else value, target or own
        if target in (I32, U32) and not -(2**31) <= number < 2 ** (31 if target == I32 else 32):
            raise TraceError(f"{number} does not fit 32 bits. Hash with x.astype(np.uint32).")
        return _constant(number, target) if number else graph.const(number, target)
    node, own, kind = value.node, value.node.type, value.kind
    if target is None or own == target:
        return node
    if kind and target in (F32, BOOL) and kind.high:
        return value.astype(DTYPES[target]).node
    if target == BOOL:
        return graph.apply("ne", BOOL, node, graph.const(0, own))
    if own == BOOL:
        return graph.apply("select", target, node, graph.const(1, target), graph.const(0, target))
    if (own, target) == (F32, U32):  # through int32, so that a negative number wraps as on x86
        x = Tracer(node)
        return reinterpret(lift(np.where(x < 2.0**31, x, x - 2.0**32), I32), U32)
    return (
        graph.apply("convert", target, node) if F32 in (own, target) else reinterpret(node, target)
    )


def primitive(op: str, least: Type = I32, result: Type | None = None) -> Callable[..., Tracer]:
    """The rule that converts its operands to one type, `least` or wider, and applies `op`."""

    def rule(*values: object) -> Tracer:
        shared = common_type(*values, least=least)
        return Tracer(graph.apply(op, result or shared, *[lift(v, shared) for v in values]))

    return rule


def is_traced(*values: object) -> bool:
    return Tracer in map(type, values)
