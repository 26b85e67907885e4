"""Copies a graph into another, as if its source had been traced there."""

from collections.abc import Callable, Mapping, Sequence

from . import graph
from .graph import Loop, Node, walk

# For a node and its new arguments: its value, or each of its results. None leaves it as it is.
Rewrite = Callable[[Node, tuple[Node, ...]], Sequence[Node] | None]


def inline(roots: Sequence[Node], values: Mapping[Node, Node], rewrite: Rewrite) -> list[Node]:
    """The roots, with `values` for their variables, and folded where those are constant.

    Each loop gets new variables, so that one copy can lie inside another.
    """
    order = walk(roots)
    new: dict[Node, Sequence[Node]] = {variable: (value,) for variable, value in values.items()}
    loops: dict[Loop, Loop] = {}
    for old in dict.fromkeys(node.attr for node in order if node.op == "loop"):
        loops[old] = fresh = Loop((node.type for node in old.carried), len(old.index.attr))
        pairs = zip((old.index, *old.carried), (fresh.index, *fresh.carried), strict=True)
        new.update((variable, (value,)) for variable, value in pairs)
    for node in order:
        if not node.args:
            new.setdefault(node, (node,))
        elif node.op == "result":
            new[node] = (new[node.args[0]][node.attr],)
        else:
            args = tuple([new[arg][0] for arg in node.args])
            new[node] = rewrite(node, args) or _rebuilt(node, args, loops)
    return [new[root][0] for root in roots]


def _rebuilt(node: Node, args: tuple[Node, ...], loops: Mapping[Loop, Loop]) -> Sequence[Node]:
    if node.op == "row":
        return graph.row(node.attr.with_arguments(args[1:]), args[0])
    if node.op == "call":
        return graph.call(node.attr, args)
    if node.op not in ("when", "loop"):
        return (graph.with_args(node, args),)
    count = len(graph.halves(node)[0])
    head, first, second = args[: -2 * count], args[-2 * count : -count], args[-count:]
    if node.op == "when":
        return graph.when(head[0], first, second)
    return graph.loop(loops[node.attr], head[0], head[1], first, second)
