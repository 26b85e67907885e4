"""A user's function as it is now, to be called later, when the sliders in it have values."""

from __future__ import annotations

import hashlib
import io
import marshal
import os
import pickle
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from functools import cached_property, partial
from opcode import opmap
from operator import attrgetter
from types import CellType, FunctionType, ModuleType
from typing import cast

import numpy as np

from ..ir.buffer import Buffer
from ..maths.arrays import FieldArray
from ..tracing.known import value_now
from ..tracing.references import Scope, codes_in
from ..tracing.tracer import TraceError, Tracer
from ..tracing.tree import leaves, map_leaves
from .passes import OUTER_POINT, SIDE, USUAL_SIDE, Filled, uniforms

Function = Callable[..., object]

_SLOTS = "__dict__", "__weakref__"
_GENERATORS = "Generator", "RandomState", "Random"  # a draw changes one
_MOST_NAMED = 4096
# For each object that has no value to compare: itself, so that its id stays its own, and a name.
_named: dict[int, tuple[object, bytes]] = {}


class Snapshot:
    """`numbers` are the tracers in its closure and its defaults, which `given` replaces."""

    def __init__(self, function: Function) -> None:
        self._scope, self.numbers = Scope(function), list[Tracer]()
        self._function = self._copy(function, self._note)
        for leaf in self._reached():
            if isinstance(leaf, FieldArray):
                raise ValueError(OUTER_POINT)
            if isinstance(leaf, Tracer):
                uniforms([leaf.node])

    def given(self, numbers: Sequence[object]) -> Function:
        pending = iter(numbers)
        return self._copy(self._function, lambda _: next(pending))

    @property
    def is_plain(self) -> bool:
        return not list(self._live(self._reached()))

    def fix(self, everything: bool = False) -> None:
        """Makes the parameters that `given` cannot reach fixed ones, or else all of them."""
        own = set() if everything else set(map(id, self.numbers))
        for tracer in self._live(leaf for leaf in self._reached() if id(leaf) not in own):
            if value_now(tracer.node) is None:
                raise TraceError("this function is not compiled, so it takes only plain numbers.")

    @cached_property
    def key(self) -> str:
        """Equal for functions that do the same, given the same `numbers`."""
        try:
            _Describer(file := io.BytesIO(), self._scope).dump(self._function)
        except (pickle.PicklingError, TypeError, AttributeError, RecursionError):
            return os.urandom(16).hex()  # it holds something that cannot be compared
        return hashlib.sha256(file.getbuffer()).hexdigest()

    def _note(self, tracer: Tracer) -> Tracer:
        self.numbers.append(tracer.copy())
        return self.numbers[-1]

    def _reached(self) -> Iterator[object]:
        return (leaf for value in self._scope.reachable(self._function) for leaf in leaves(value))

    @staticmethod
    def _live(reached: Iterator[object]) -> Iterator[Tracer]:
        for leaf in reached:
            if isinstance(leaf, Filled):
                yield from (Tracer(node) for node in leaf._pass.variables if node is not SIDE)
            elif isinstance(leaf, Tracer):
                yield leaf

    def _copy(self, root: Function, change: Callable[[Tracer], object]) -> Function:
        copies: dict[int, object] = {}

        def of(tree: object) -> object:
            return map_leaves(leaf, tree)

        def leaf(x: object) -> object:
            if isinstance(x, Tracer):
                return change(x)
            if id(x) in copies:
                return copies[id(x)]
            copies[id(x)] = x  # which a list that holds itself finds
            if type(x) is list and x:
                copies[id(x)] = list(map(of, x))
            elif type(x) is dict and x:
                copies[id(x)] = {name: of(value) for name, value in x.items()}
            elif type(x) is np.ndarray or type(x).__name__ in _GENERATORS:
                copies[id(x)] = deepcopy(x)
            elif type(x) is partial:
                named = {name: of(value) for name, value in x.keywords.items()}
                copies[id(x)] = partial(cast(Function, of(x.func)), *map(of, x.args), **named)
            elif type(x) is FunctionType and self._scope.has(x.__globals__.get("__name__")):
                cells = tuple(CellType() for _ in x.__closure__ or ())
                names = {**x.__globals__}
                copy = copies[id(x)] = FunctionType(x.__code__, names, closure=cells)
                read = {name for code in codes_in(x) for name in code.co_names}
                names.update({name: of(names[name]) for name in sorted(read & names.keys())})
                for old, cell in zip(x.__closure__ or (), cells, strict=True):
                    if old != CellType():
                        cell.cell_contents = of(old.cell_contents)
                copy.__defaults__ = tuple(map(of, x.__defaults__ or ()))
                copy.__kwdefaults__ = {k: of(v) for k, v in (x.__kwdefaults__ or {}).items()}
            return copies[id(x)]

        return cast(Function, of(root))


class _Describer(pickle.Pickler):
    """What it writes is never read. It holds all that a function can reach, by value."""

    def __init__(self, file: io.BytesIO, scope: Scope) -> None:
        super().__init__(file)
        self._scope = scope

    def reducer_override(self, x: object) -> tuple[type[str], tuple[object], list[object]]:
        name: object
        parts: list[object] = []
        if type(x) is FunctionType:
            name, parts = marshal.dumps(x.__code__, 2), self._scope.named_by(x)
            if any(opmap["IMPORT_NAME"] in code.co_code[::2] for code in codes_in(x)):
                # Each load of a file has its own, and so its own copies of its neighbours.
                importer = attrgetter("__builtins__")(x)["__import__"]
                parts.append(_name_of(getattr(importer, "__self__", importer)))
        elif not isinstance(x, type) and "__wrapped__" in getattr(x, "__dict__", ()):
            name, parts = "wrapper", [vars(x)["__wrapped__"]]
        elif type(x) is CellType:
            name, parts = "cell", [x.cell_contents] if x != CellType() else []
        elif isinstance(x, type) and self._scope.has(x.__module__):
            members = vars(x).items()
            name, parts = x.__name__, [*x.__bases__, *(v for k, v in members if k not in _SLOTS)]
        elif isinstance(x, staticmethod | classmethod | property):
            name, parts = "method", [x.fget if isinstance(x, property) else x.__func__]
        elif isinstance(x, ModuleType):
            name = x.__name__
        elif isinstance(x, Tracer):
            name = x.code
        elif isinstance(x, Buffer):
            name = x.key
        elif isinstance(x, Filled):
            name = x._pass.key({SIDE: np.float32(USUAL_SIDE)})
        elif x is str or _has_value(x):
            return NotImplemented  # type: ignore[no-any-return]
        else:
            name = _name_of(x)
        return str, (name,), parts  # as its state, the parts may lead back to it


def _has_value(x: object) -> bool:
    """Whether pickle would write what it holds, and not only its name."""
    try:
        return not isinstance(x, type) and not isinstance(x.__reduce_ex__(4), str)
    except (TypeError, pickle.PicklingError):
        return False


def _name_of(x: object) -> bytes:
    if len(_named) > _MOST_NAMED:
        _named.clear()
    return _named.setdefault(id(x), (x, os.urandom(16)))[1]
