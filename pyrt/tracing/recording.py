"""What is under way in this thread: a trace, or a call of a user's function."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

import numpy as np

T = TypeVar("T")

in_users_code: ContextVar[bool] = ContextVar("in_users_code", default=False)

# How many points the texture now running was given: −1 if they are traced, None outside one.
texture_points: ContextVar[int | None] = ContextVar("texture_points", default=None)


@contextmanager
def holding(variable: ContextVar[T], value: T) -> Iterator[None]:
    """Within it, this thread's `variable` has that value."""
    token = variable.set(value)
    try:
        yield
    finally:
        variable.reset(token)


def recording() -> np.errstate:
    """For a trace, where folding constants may overflow as the kernel would, in silence."""
    return np.errstate(all="ignore")
