"""Finds the user's functions in a tree, and remembers what an audit said of them."""

from __future__ import annotations

import inspect
import re
from collections.abc import Callable, Hashable, Iterable
from types import CodeType, FunctionType

from ...errors.location import Location, is_guest, is_users
from ...errors.notices import OfValues
from ...tracing.tree import leaves

_REMEMBERED = 64
_verdicts: dict[Hashable, tuple[list[CodeType], list[str]]] = {}  # the codes keep their ids alive


class Functions(dict[int, FunctionType]):
    """By the identity of their code, since an edit makes new code."""

    def __init__(self, tree: object) -> None:
        pending, seen = [leaf for leaf in leaves(tree) if callable(leaf)], set()
        for leaf in pending:
            if id(leaf) in seen or isinstance(leaf, type):
                continue
            seen.add(id(leaf))
            inner = inspect.unwrap(getattr(leaf, "func", leaf))
            function = inner if inspect.isroutine(inner) else type(inner).__call__
            function = getattr(function, "__func__", function)
            if inspect.isfunction(function) and is_guest(function.__code__):
                self[id(function.__code__)] = function
            elif inspect.isfunction(inner):  # pyrt's own, which may hold one of the user's
                held = inspect.getclosurevars(inner).nonlocals.values()
                pending += [leaf for leaf in leaves(tuple(held)) if callable(leaf)]

    @property
    def home(self) -> Location:
        """Where the first one is defined."""
        codes = (function.__code__ for function in self.values())
        return next((Location(code.co_filename, code.co_firstlineno) for code in codes), Location())

    def lines(self, pattern: str) -> list[Location]:
        """The lines that match, in these functions and in those of the user's that they name."""
        found: list[Location] = []
        pending = [(function.__code__, function) for function in self.values()]
        for code, owner in pending:
            numbers = sorted({line for _, _, line in code.co_lines() if line})
            found += [Location(code.co_filename, line) for line in numbers]
            pending += [(inner, owner) for inner in code.co_consts if isinstance(inner, CodeType)]
            names = {**owner.__globals__, **inspect.getclosurevars(owner).nonlocals}
            for named in map(names.get, code.co_names + code.co_freevars):
                if not inspect.isfunction(named) or (named.__code__, named) in pending:
                    continue
                if is_users(named.__code__):
                    pending.append((named.__code__, named))
        return [line for line in found if re.search(pattern, line.code.partition("  #")[0])]


def remembered(
    tree: object, version: Hashable, audit: Callable[[Functions], Iterable[str | None]]
) -> list[str]:
    """An audit's warnings. It runs once for the same code and `version`, whatever the floats."""
    functions = Functions(tree)
    if not functions:
        return []
    settings = tuple(leaf for leaf in leaves(tree) if isinstance(leaf, int | str))
    key = tuple(functions), version, settings
    if known := _verdicts.get(key):
        return known[1]
    if len(_verdicts) >= _REMEMBERED:
        _verdicts.clear()
    codes = [function.__code__ for function in functions.values()]
    found = list(dict.fromkeys(filter(None, audit(functions))))
    _verdicts[key] = codes, [each for each in found if not isinstance(each, OfValues)]
    return found
