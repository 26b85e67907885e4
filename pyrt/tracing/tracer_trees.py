"""The tracers among a tree's leaves: new ones, their nodes, and others in their places."""

from collections.abc import Iterable
from typing import TypeVar

from ..ir.graph import Node, variable
from ..ir.ops import F32
from .symbolic import Field
from .tracer import Tracer, is_traced, lift
from .tree import leaves, map_leaves

T = TypeVar("T")


def variables_like(shape: T) -> T:
    """With a new float variable for each leaf."""
    return map_leaves(lambda _: Tracer(variable(F32)), shape)


def traced_nodes(tree: object) -> list[Node]:
    return [lift(leaf) for leaf in leaves(tree) if is_traced(leaf)]


def with_traced(tree: T, values: Iterable[Field]) -> T:
    """With a value in place of each of its `traced_nodes`. Its plain leaves stay."""
    pending = iter(values)
    return map_leaves(lambda leaf: next(pending) if is_traced(leaf) else leaf, tree)
