"""Estimates how much arithmetic a graph takes at one point."""

from collections.abc import Sequence
from math import prod

from .graph import Node, Rate, halves, walk

_TURNS = 256  # the most that a loop is taken to make


def operations(roots: Sequence[Node], branches: bool) -> int:
    """With `branches`, what a `when` can skip counts too."""

    def inputs(node: Node) -> Sequence[Node]:
        return (node.args[0], *halves(node)[1]) if node.op == "when" and not branches else node.args

    def own(node: Node) -> int:
        is_subroutine = node.op == "call" and not node.attr.builtin
        each = operations(node.attr.outputs, branches) if is_subroutine else 1
        return each * prod(turns[loop] for loop in node.loops)

    order = walk(roots, inputs)
    turns = {x.attr: _turns(x) for x in order if x.op == "loop"}
    return sum(own(x) for x in order if x.args and x.op != "result" and x.rate > Rate.UNIFORM)


def _turns(loop: Node) -> int:
    """One that can stop early is taken to make a quarter of its turns."""
    most = min(len(loop.attr.index.attr), _TURNS)
    return most if loop.args[1].op == "const" else -(-most // 4)
