"""Remedies in the user's own words, for slips that show in the expression which failed.

Python's message for `max(p.x, 0)` is the same as for `if p.x > 0`, so these read the code.
"""

from __future__ import annotations

import ast
import math
import sys
from contextlib import suppress
from difflib import get_close_matches
from functools import reduce
from inspect import isclass, isfunction, ismodule, signature
from types import ModuleType

import numpy as np

from .culprit import Culprit, culprit_of
from .homes import MODULES, Home, home_of, public_names

_IMPORTS = {
    "np": "import numpy as np",
    "numpy": "import numpy",
    "pyrt": "import pyrt",
    "math": "import math",
    "Annotated": "from typing import Annotated",
    "Literal": "from typing import Literal",
}
# For a module that is called: a function of it, and the call's end.
_INSTEAD_OF_MODULE = {
    "pyrt": (Home("pyrt", "Perlin"), "()({})"),
    "pyrt.noise": (Home("pyrt", "Perlin"), "()({})"),
    "pyrt.patterns": (Home("pyrt.patterns", "bricks"), "({}.uv).edge"),
    "pyrt.sdf": (Home("pyrt.sdf", "sphere"), "({}, 1)"),
    "numpy.random": (Home("pyrt.noise", "hash"), "({})"),
}
_METHODS = {"length": "length", "normalize": "normalized", "normalized": "normalized"}


def reason_for(error: BaseException, filename: str, said: str) -> str | None:
    """The cause and what to write, if the slip is a known one. `said` is Python's own account."""
    with suppress(RecursionError):  # an expression too deep to read gets no remedy
        if culprit := culprit_of(error, filename):
            return _reason(culprit, error, said.rstrip("."))
    # An annotation that is evaluated later fails outside the file's own lines.
    if isinstance(error, NameError) and error.name:
        if error.name in _IMPORTS:
            return f"{said}. Add `{_IMPORTS[error.name]}`."
        if (home := home_of(error.name)) and home.name == error.name:
            return f"{said}. Add `from {home.module} import {home.name}`."
    return None


def _reason(culprit: Culprit, error: BaseException, said: str) -> str | None:
    match culprit.node, error:
        case ast.Name() as node, NameError(name=name) if name == node.id:
            remedy = _unknown_name(culprit, node)
        case ast.Attribute() as node, AttributeError(obj=owner) if "has no attribute" in said:
            if hasattr(type(owner), "roughness"):  # a material, whose class means nothing to a user
                said = f"{ast.unparse(node.value)} is a material, and has no {node.attr!r}"
                inputs = _nearest(node.attr, dir(owner), f"{ast.unparse(node.value)}.")
                return f"{said}. {inputs or 'Its inputs have the names that PBR takes.'}"
            remedy = _unknown_attribute(culprit, node)
        case ast.ImportFrom() as node, ImportError() if node.module in MODULES:
            said, remedy = said.partition(" (")[0], _unknown_import(node)
        case ast.Call() as node, TypeError() | ValueError():
            return _wrong_call(culprit, node)
        case ast.BinOp() | ast.AugAssign() as node, TypeError():
            return _wrong_operator(culprit, node)
        case _:
            return None
    return remedy and f"{said}. {remedy}"


def _unknown_name(culprit: Culprit, node: ast.Name) -> str | None:
    name, call = node.id, culprit.call_of(node)
    is_owner = isinstance(culprit.parent(node), ast.Attribute)
    if name in _IMPORTS:
        return f"Add `{_IMPORTS[name]}`."
    if is_owner and name in sys.stdlib_module_names:
        return f"Add `import {name}`."
    if call and name in _METHODS and len(call.args) == 1:
        return f"Write {ast.unparse(ast.Attribute(call.args[0], _METHODS[name]))}()."
    if not call and (point := culprit.point_with(name)):
        return f"Write {point}.{name} in its place."
    home = home_of(name)
    if home and (call or (home.name == name and _is_used_bare(home))):
        return _write_home(culprit, home, call)
    return _nearest(name, list(culprit.variables))


def _is_used_bare(home: Home) -> bool:
    """Where it is not called, `step` or `half` is more likely a variable that was never set."""
    if home.module.startswith("pyrt"):
        return not isfunction(home.thing)
    is_dtype = isclass(home.thing) and home.name[-1].isdigit()
    return is_dtype or isinstance(home.thing, float) or home.name in ("linalg", "newaxis")


def _unknown_attribute(culprit: Culprit, node: ast.Attribute) -> str | None:
    owner, call = culprit.value(node.value), culprit.call_of(node)
    home, prefix = home_of(node.attr), f"{ast.unparse(node.value)}."
    if ismodule(owner) and owner.__name__ in (*MODULES, "math"):
        if home:
            return _write_home(culprit, home, call)
        known = public_names(owner.__name__) if owner.__name__ in MODULES else dir(owner)
        return _nearest(node.attr, known, prefix)
    return None if owner is None else _nearest(node.attr, dir(owner), prefix)


def _unknown_import(node: ast.ImportFrom) -> str | None:
    known = public_names(str(node.module))
    name = next((alias.name for alias in node.names if alias.name not in known), "")
    home = home_of(name)
    return f"Write `from {home.module} import {home.name}`." if home else _nearest(name, known)


def _nearest(name: str, known: list[str], prefix: str = "") -> str | None:
    close = get_close_matches(name, [k for k in known if k[0] != "_" and k != name], 1, 0.75)
    return f"Did you mean {prefix}{close[0]}?" if close else None


def _wrong_call(culprit: Culprit, call: ast.Call) -> str | None:
    function, written = culprit.value(call.func), ast.unparse(call.func)
    if ismodule(function):
        return f"{written} is a module, not a function. {_instead_of(culprit, function, call)}"
    if not callable(function) or not any(map(culprit.varies, call.args)):
        return None
    if ending := _mended_ending(culprit, function, call):
        cause = "is a class: make one, then call that with the point"
        if not isclass(function):
            cause = "takes a noise first, and then the point"
        return f"{written} {cause}. Write {written}{ending}."
    return _for_one_number(culprit, function, call)


def _instead_of(culprit: Culprit, module: ModuleType, call: ast.Call) -> str:
    if module.__name__ in _INSTEAD_OF_MODULE:
        home, ending = _INSTEAD_OF_MODULE[module.__name__]
        point = next((arg.id for arg in call.args if isinstance(arg, ast.Name)), "p")
        return _write(culprit, home, ending.format(point), ", for example")
    held = home_of(module.__name__.rpartition(".")[2])
    if held and callable(held.thing):  # pyrt.noise.perlin is the file that holds Perlin
        return _write_home(culprit, held, call)
    return f"Call one of its functions, as in {ast.unparse(call.func)}.name(…)."


def _for_one_number(culprit: Culprit, function: object, call: ast.Call) -> str | None:
    """For Python's own functions, which cannot take one number for each point."""
    name = str(getattr(function, "__name__", ""))
    # A whole number after np.max's array is its axis.
    is_axis = ast.unparse(call.args[-1]).lstrip("-").isdigit()
    if function in (min, max) or (function in (np.min, np.max) and not is_axis):
        return _extreme(culprit, name, call)
    if function is hash:
        home = Home("pyrt.noise", "hash")
    elif function is round or (
        function is getattr(math, name, False)
        and getattr(vars(np).get(name), "nin", 0) == len(call.args)
    ):
        home = Home("numpy", name)
    else:
        return None
    remedy = _write(culprit, home, f"({_arguments(call)})")
    return f"{ast.unparse(call.func)}() takes one number, not one for each point. {remedy}"


def _extreme(culprit: Culprit, name: str, call: ast.Call) -> str | None:
    parts, home = call.args, Home("numpy", f"{name}imum")
    if len(parts) == 1 and isinstance(parts[0], ast.List | ast.Tuple):
        parts = parts[0].elts
    if call.keywords or len(parts) < 2:
        return None
    each = home.spelled(culprit.variables)
    nested = reduce(lambda a, b: f"{each}({a}, {b})", map(ast.unparse, parts))
    remedy = _write(culprit, home, nested.removeprefix(each))
    return f"{ast.unparse(call.func)}() gives one answer for all the points together. {remedy}"


def _wrong_operator(culprit: Culprit, node: ast.BinOp | ast.AugAssign) -> str | None:
    if isinstance(node.op, ast.BitXor):
        # `a ^ 2 + b ^ 2` is read as `(a ^ (2 + b)) ^ 2`, and fails at its first half.
        whole: ast.AST = node
        while isinstance(up := culprit.parent(whole), ast.BinOp) and isinstance(up.op, ast.BitXor):
            whole = up
        power = ast.unparse(whole).replace("^", "**")
        return f"`^` is the exclusive or of whole numbers, not a power. Write {power}."
    in_comparison = isinstance(culprit.parent(node), ast.Compare)
    if isinstance(node.op, ast.BitAnd | ast.BitOr) and in_comparison:
        return (
            "`&` and `|` are worked out before `<` and `>`. Put each comparison in brackets, as in "
            "(p.x > 0) & (p.y > 0)."
        )
    return None


def _write_home(culprit: Culprit, home: Home, call: ast.Call | None) -> str:
    """The name in its right place, with the call mended too, so that one edit is enough."""
    thing = home.thing
    if not call:
        return _write(culprit, home, "", " in its place")
    if ismodule(thing):
        return _instead_of(culprit, thing, call)
    return _write(culprit, home, _mended_ending(culprit, thing, call) or f"({_arguments(call)})")


def _mended_ending(culprit: Culprit, function: object, call: ast.Call) -> str | None:
    """What should follow the function's name, if it was given the point too early."""
    points = [argument for argument in call.args if culprit.varies(argument)]
    if not points or points[0] is not call.args[0]:
        return None
    module = str(getattr(function, "__module__", ""))
    is_ours = module.startswith("pyrt.") and ".rasters." not in module  # which wants a lambda
    if isclass(function) and is_ours and "__call__" in dir(function):
        rest = [ast.unparse(part) for part in (*call.args, *call.keywords) if part not in points]
        needed = [p.name for p in signature(function).parameters.values() if p.default is p.empty]
        point = ", ".join(map(ast.unparse, points))
        return f"({', '.join(rest or needed)})({point if len(points) == 1 else f'({point})'})"
    has_second = call.args[1:2] == points[1:2] != [] or any(k.arg == "p" for k in call.keywords)
    takes_basis = isfunction(function) and function.__code__.co_varnames[:2] == ("basis", "p")
    if takes_basis and not has_second:
        return f"({_arguments(call, Home('pyrt', 'Perlin').spelled(culprit.variables) + '()')})"
    return None


def _arguments(call: ast.Call, *first: str) -> str:
    return ", ".join([*first, *map(ast.unparse, [*call.args, *call.keywords])])


def _write(culprit: Culprit, home: Home, ending: str, aside: str = "") -> str:
    code = home.spelled(culprit.variables) + ending
    statement = home.missing_import(culprit.variables)
    return f"Add `{statement}`, and write {code}{aside}." if statement else f"Write {code}{aside}."
