"""Turns what goes wrong in a user's file into one plain message."""

from __future__ import annotations

import inspect
import linecache
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from ..tracing.symbolic import READ_IT_FIRST
from ..tracing.tracer import TraceError
from .location import Location, is_guest, locate

# The remedy for a slip, by what Python or NumPy says about it.
_HINTS = {
    r"could not be broadcast.*\([34],\)": "A tuple is no array of colours: choose between colours "
    "with pyrt.where(condition, a, b), blend them with pyrt.mix(a, b, t), and scale one as "
    "pyrt.Vec3(r, g, b) * x.",
    "truth value of an array": "`if` asks one answer of many points. Write "
    "pyrt.where(condition, a, b), &, |, np.minimum or np.maximum.",
    "arrays can be converted to Python scalars": "The math module takes one number, not one for "
    "each point. Write np.sin for math.sin.",
    "can't multiply sequence|can only concatenate tuple|unsupported operand.*'tuple'": "A tuple "
    "does no arithmetic. Write pyrt.Vec3(r, g, b).",
    "cannot assign to field": "It cannot be changed. For a material, make a copy with the new "
    "value, as in look = look.replace(color=…).",
    "'(Raster|Terrain|_Grey)' does not support ufuncs": READ_IT_FIRST,
    "inhomogeneous shape": "Return a colour as (r, g, b).",
    "null bytes|codec can't decode|Non-UTF-8|encoding declaration": "Save the file as UTF-8.",
}


class SourceError(ValueError):
    """A fault in a user's file. `line` counts from 1, and is None if no one line is at fault."""

    def __init__(self, reason: str, filename: str = "", line: int | None = None) -> None:
        super().__init__(f"{Location(filename, line)}{reason}")
        self.reason, self.filename, self.line = reason, filename, line


def blame(function: object, error: ValueError) -> ValueError:
    """The error at the function's first line, for a fault in what it returned."""
    code = getattr(inspect.unwrap(function), "__code__", None) if callable(function) else None
    if code and is_guest(code):
        return SourceError(str(error), code.co_filename, code.co_firstlineno)
    return error


def explain(error: BaseException, filename: str, line: int | None = None) -> SourceError:
    """Any error as a SourceError, at `line` if the traceback shows none of this file's."""
    if isinstance(error, SourceError):
        is_elsewhere = filename and error.filename != filename  # as in a module beside the file
        return SourceError(str(error), filename, line) if is_elsewhere else error
    said = (error.msg if isinstance(error, SyntaxError) else str(error)).strip()
    plain = type(error) is ValueError or isinstance(error, TraceError)
    reason = said if plain else f"{type(error).__name__}: {said}".rstrip(": ")
    if known := _known_slip(error, filename, reason):
        reason = known
    elif hint := next((hint for slip, hint in _HINTS.items() if re.search(slip, said)), ""):
        reason = f"{reason.split('. Use a.any()')[0].rstrip('.')}. {hint}"
    own = locate(error, filename).line
    return SourceError(f"{_deeper(error, filename) if own else ''}{reason}", filename, own or line)


def _deeper(error: BaseException, filename: str) -> Location:
    """The line at fault in another file of the user's, such as a module beside this one."""
    inner = locate(error)
    if isinstance(error, SyntaxError) and error.filename:
        inner = Location(error.filename, error.lineno)
    if filename in ("", inner.filename) or not os.path.isfile(inner.filename):
        return Location()
    linecache.checkcache(inner.filename)  # a watch outlives its saves
    return inner


def _known_slip(error: BaseException, filename: str, said: str) -> str | None:
    if not isinstance(error, NameError | AttributeError | ImportError | TypeError | ValueError):
        return None
    from .slips import reason_for  # pages wait for every import

    return reason_for(error, filename, said)


@contextmanager
def explained(filename: str, line: int | None = None) -> Iterator[None]:
    """Runs code of this file, if there is one. An error that passes through it is explained."""
    try:
        with np.errstate(all="ignore"):
            yield
    except Exception as error:
        if filename and (line or locate(error, filename).line):
            raise explain(error, filename, line) from error
        raise
