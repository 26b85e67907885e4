"""Traces a tree with its numbers as run-time inputs, all but those that its code must know."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Mapping
from typing import Generic, Protocol, TypeVar

from ..ir.graph import Table
from .inputs import is_number, make_live, signature
from .known import knowing
from .limit import TooLarge
from .tracer import TraceError, Tracer, lift
from .tree import leaves

T = TypeVar("T")
R = TypeVar("R")

Fixed = Mapping[int, object]  # the inputs that a trace has built in, by their places as leaves


def trace_live(
    tree: T, run: Callable[[T], R], tables: bool = True, fixed: Iterable[int] = ()
) -> tuple[R, Fixed]:
    """What `run` makes of the live tree. Without `tables`, only its numbers are live.

    A number that the code asks Python about, as with `if` or math.sin, is fixed, and the code is
    run again with it. If the code still cannot be traced, the last resort is to fix them all.
    Those that are known to be `fixed` spare it the first run.
    """
    given = leaves(tree)
    inputs = {k for k, x in enumerate(given) if is_number(x) or (tables and isinstance(x, Table))}
    live = {k for k in inputs if isinstance(given[k], Table) or _fits_a_uniform(given[k])}
    live.difference_update(fixed)
    while True:
        traced = make_live(tree, live)
        places = {
            x.node: k for k, x in enumerate(leaves(traced)) if k in live and type(x) is Tracer
        }
        with knowing({node: lift(given[k]) for node, k in places.items()}) as asked:
            try:
                result = run(traced)
                if not asked:
                    return result, {k: given[k] for k in inputs - live}
            except Exception as error:
                refused = isinstance(error, TraceError) and not isinstance(error, TooLarge)
                if not (asked or (refused and live)):
                    raise
        live = live - {places[node] for node in asked} if asked else set()


def _fits_a_uniform(number: object) -> bool:
    """A uint8 does not, nor an int64 that needs more than 32 bits."""
    try:
        lift(number)
    except TraceError:
        return False
    return True


class Trace(Protocol):
    @property
    def fixed(self) -> Fixed: ...


Traced = TypeVar("Traced", bound=Trace)


class TraceCache(Generic[Traced]):
    """For interactive use, where no global changes: a slider finds the trace that it had."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._traces: dict[Hashable, tuple[object, Traced]] = {}

    def get(self, tree: T, trace: Callable[[T], Traced], tables: bool = True) -> Traced:
        """`trace` passes `tables` to `trace_live`."""
        key, given = signature(tree, tables), leaves(tree)
        _, found = self._traces.pop(key, (None, None))
        if not found or any(given[k] != value for k, value in found.fixed.items()):
            found = trace(tree)
        self._traces[key] = tree, found  # the tree keeps the identities in its signature alive
        if len(self._traces) > self._size:
            del self._traces[next(iter(self._traces))]
        return found
