"""Checks of arguments, with errors that name the argument and its range."""

import math
from collections.abc import Sequence
from numbers import Integral, Real
from typing import TypeVar

import numpy as np

from ..tracing.known import value_now
from ..tracing.layout import layout_of
from ..tracing.symbolic import Operators
from ..tracing.tracer import Tracer, is_traced

T = TypeVar("T")

MAX_SEED = 2**32 - 1


def varies(value: object) -> bool:
    """Whether it is one of a texture's vectors or arrays, which differ from point to point."""
    ours = isinstance(value, Operators | np.ndarray) and type(value) is not np.ndarray
    return ours and any(length < 0 for length in layout_of(value).dims)


def shown(value: object) -> str:
    """An argument for a message, which every point's numbers would drown."""
    return "a value that differs from point to point" if varies(value) else repr(value)


def whole(name: str, value: object, low: int, high: int) -> int:
    """A live one is fixed at its present value."""
    if type(value) is Tracer and value.code == "int" and (now := value_now(value.node)) is not None:
        value = int(now)
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        wanted = f"whole number from {low} to {high}"
        raise ValueError(f"{name} must be a {wanted}, not {shown(value)}.")
    return int(value)


def number(name: str, value: T, low: float = -math.inf, high: float = math.inf) -> float | T:
    """The value as a float. A tracer of one number passes, since that is not known yet."""
    if isinstance(value, float) and low < value < high:  # the usual case, and far the quickest
        return float(value)
    if is_traced(value) and not varies(value):
        return value
    if not isinstance(value, Real) or not math.isfinite(value) or not low <= float(value) <= high:
        wanted = "finite number" if math.isinf(high) else f"number from {low:g} to {high:g}"
        raise ValueError(f"{name} must be a {wanted}, not {shown(value)}.")
    return float(value)


def choice(name: str, value: object, choices: Sequence[str]) -> str:
    """The one of `choices` that the value spells, in any letter case."""
    for option in choices:
        if isinstance(value, str) and value.strip().casefold() == option.casefold():
            return option
    raise ValueError(f"{name} must be one of {', '.join(choices)}, not {shown(value)}.")
