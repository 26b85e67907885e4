"""The largest graph that is compiled. A trace stops as soon as it passes that."""

import math
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar
from numbers import Integral

from ..ir.graph import Node, watcher
from .recording import holding, in_users_code
from .tracer import TraceError

MAX_NODES = 200_000

# Compiling an operation takes about as long as NumPy takes to run it on this many points.
FEW_POINTS = 200_000
MAX_NODES_FOR_FEW = 6_000  # in one user's function. Fewer compile too quickly to matter.

_has_few_points: ContextVar[bool] = ContextVar("has_few_points", default=False)


class TooLarge(TraceError):
    """Tracing it in another way would not help."""


def tracing_for(backend: str, *counts: object) -> AbstractContextManager[None]:
    """Under `auto`, a long function is not compiled for a job that NumPy would finish sooner.

    The job's points are the product of `counts`, which its caller may not have checked yet.
    """
    points = math.prod(int(count) for count in counts if isinstance(count, Integral))
    return holding(_has_few_points, backend == "auto" and points < FEW_POINTS)


@contextmanager
def size_limit() -> Iterator[None]:
    made, in_a_row, has_few_points = 0, 0, _has_few_points.get()

    def note(node: Node) -> None:
        nonlocal made, in_a_row
        made, in_a_row = made + 1, in_a_row + 1 if has_few_points and in_users_code.get() else 0
        if made > MAX_NODES:
            raise TooLarge(
                f"this takes more than {MAX_NODES:,} operations for each point, and Python's `for` "
                "repeats them all. Write pyrt.loop, and keep its numbers in an array for np.take."
            )
        if in_a_row > MAX_NODES_FOR_FEW:
            raise TooLarge(
                f"this takes more than {MAX_NODES_FOR_FEW:,} operations for each point, which are "
                f"worth compiling only for {FEW_POINTS:,} samples or more in all. Write pyrt.loop, "
                'or give backend="wasm".'
            )

    with holding(watcher, note):
        yield
