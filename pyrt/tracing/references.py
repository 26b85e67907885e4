"""Everything that a user's function can reach by name: its helpers, their objects and so on."""

from __future__ import annotations

import builtins
import sys
from collections.abc import Iterable, Iterator
from functools import partial
from types import CellType, CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace

import numpy as np

from .layout import Composite

_LONGEST = 256  # a longer list is a table of data


class Scope:
    """The user's code: all that is not installed, and the package of the function in question."""

    def __init__(self, function: object) -> None:
        while isinstance(function, partial):
            function = function.func
        self._package = str(getattr(function, "__module__", "")).partition(".")[0]

    def has(self, module: object) -> bool:
        """By the module's name. A texture file and its neighbours are not in `sys.modules`."""
        package = str(module).partition(".")[0]
        if package in sys.stdlib_module_names or package in ("numpy", "pyrt"):
            return False
        file = getattr(sys.modules.get(package), "__file__", None) or ""
        return package == self._package or "-packages" not in file

    def reachable(self, root: object) -> Iterator[object]:
        pending, seen = [root], {}
        while pending:
            if id(value := pending.pop()) not in seen:
                seen[id(value)] = value
                yield value
                pending += self._parts(value)

    def stored(self, root: object) -> set[int]:
        """The ids of all that lies in a list, a dict or an object within reach."""
        names = FunctionType, CellType, MethodType, partial, type
        holders = (value for value in self.reachable(root) if not isinstance(value, names))
        return {id(part) for holder in holders for part in self._parts(holder)}

    def _parts(self, value: object) -> Iterable[object]:
        if isinstance(value, tuple | list | set | dict) and len(value) <= _LONGEST:
            return [*value, *value.values()] if isinstance(value, dict) else value
        if isinstance(value, FunctionType):
            return self.named_by(value)
        if isinstance(value, CellType):
            return [] if value == CellType() else [value.cell_contents]
        if isinstance(value, MethodType):
            return value.__func__, value.__self__
        if isinstance(value, partial):
            return value.func, *value.args, *value.keywords.values()
        if isinstance(value, staticmethod | classmethod):
            return [value.__func__]
        if isinstance(value, Composite | SimpleNamespace):
            return vars(value).values()
        if isinstance(value, type):
            return [*vars(value).values(), *value.__bases__] if self.has(value.__module__) else []
        if self.has(type(value).__module__):
            return type(value), *getattr(value, "__dict__", {}).values()
        return ()

    def named_by(self, function: FunctionType) -> list[object]:
        """Of a library's function only the closure counts, where a decorator keeps the user's."""
        found: list[object] = [*(function.__closure__ or ())]
        if not self.has(function.__globals__.get("__name__")):
            return found
        names = {name for code in codes_in(function) for name in code.co_names}
        found += [part for cell in found for part in self._parts(cell)]
        # NumPy may be imported inside the function.
        for space in (function.__globals__, vars(builtins), {"numpy": np}):
            found += [space[name] for name in names if name in space]
        modules = set()
        for value in found:  # it grows, so that `np.linalg.norm` is followed to its end
            if isinstance(value, ModuleType) and value not in modules:
                modules.add(value)
                if value.__name__.startswith("numpy") or self.has(value.__name__):
                    found += [vars(value)[name] for name in names if name in vars(value)]
        return [*found, *(function.__defaults__ or ()), function.__kwdefaults__]


def codes_in(function: FunctionType) -> list[CodeType]:
    """Its own, and those of the functions inside it."""
    codes = [function.__code__]
    for code in codes:
        codes += [inner for inner in code.co_consts if isinstance(inner, CodeType)]
    return codes
