"""`pyrt.loop`: a loop that checks that recording its body once stands for running it each turn."""

import pickle
import random
import sys
from collections.abc import Callable
from copy import copy
from typing import TypeVar

from ..ir.buffer import ComputedBuffer
from ..ir.graph import Node, walk_calls
from . import control
from .dtypes import Form
from .references import Scope
from .tracer import TraceError, Tracer, is_traced
from .tree import leaves, map_leaves, unflatten
from .vectors.values import Vec3

T = TypeVar("T")


def loop(
    count: int,
    body: Callable[[int, T], T],
    state: T,
    proceed: Callable[[int, T], object] | None = None,
) -> T:
    """Runs `state = body(i, state)` for i below `count`, and returns the last state.

    The state is a value, a Vec3 or a tuple of those, and the body gets a copy of it. A point
    leaves the loop for good once `proceed(i, state)` is false for it. A long loop is compiled as
    a loop, so `i` is a traced integer there: index tables with np.take.
    """

    def run(i: int, now: T) -> T:
        return body(i, _like(state, map_leaves(copy, now)))

    def turn(i: int, now: T) -> T:
        first = run(i, now)
        if not is_traced(i):
            return first
        # A pure body leaves the same behind, and records the same graph, a second time.
        before, draws = _surroundings(body)
        second = run(i, now)
        after, later_draws = _surroundings(body)
        if list(map(id, after)) != list(map(id, before)):
            raise TraceError(
                "a compiled loop's body is recorded once, so it cannot change a variable outside "
                "it. Put that variable in the loop's state."
            )
        if draws != later_draws or not _alike(_nodes(first), _nodes(second)):
            raise TraceError(
                "a compiled loop's body is recorded once, so it cannot draw random numbers or "
                "keep count. Draw before the loop and read np.take(draws, i), or use Python's for."
            )
        return first

    going = proceed and (lambda i, now: proceed(i, _like(state, now)))
    return _like(state, control.loop(count, turn, map_leaves(copy, state), going))


def _like(start: T, now: T) -> T:
    """Where the state began as a texture's point, it has that point's attributes in every turn."""
    if isinstance(start, tuple) and isinstance(now, tuple) and len(start) == len(now):
        return tuple.__new__(type(now), map(_like, start, now))
    is_point = isinstance(now, Vec3) and isinstance(start, Vec3) and type(start) is not Vec3
    return unflatten(start, leaves(now)) if is_point else now


def _surroundings(body: object) -> tuple[list[object], bytes]:
    """All that the body can reach, and the states of generators: two draws may well be equal."""
    found = [x.node if type(x) is Tracer else x for x in Scope(body).reachable(body)]
    numpys = sys.modules.get("numpy.random")  # NumPy imports it on first use
    kinds = (random.Random, numpys.Generator, numpys.RandomState) if numpys else (random.Random,)
    own = [x for x in found if type(x) in kinds]
    return found, pickle.dumps((own, random.getstate(), numpys and numpys.get_state()))


def _nodes(state: object) -> list[Node]:
    return [node for leaf in leaves(state) for node in Form.of(leaf).nodes(leaf)]


def _alike(first: list[Node], second: list[Node]) -> bool:
    """Whether two graphs are equal, but for the variables of the loops within them."""
    pending, seen = list(zip(first, second, strict=False)), set()
    while pending:
        a, b = pair = pending.pop()
        if a is b or pair in seen:
            continue
        seen.add(pair)
        if _outline(a) != _outline(b):
            return False
        pending += zip(a.args, b.args, strict=True)
    return len(first) == len(second)


def _outline(node: Node) -> tuple[object, ...]:
    attr = node.attr
    if node.op == "row":
        attr = attr.name if isinstance(attr, ComputedBuffer) else attr.rows.tobytes()
    elif node.op == "call":
        attr = attr.name, [x.attr.rows.tobytes() for x in walk_calls(attr.outputs) if x.op == "row"]
    return node.op, node.type, len(node.args), None if node.op == "loop" else attr
