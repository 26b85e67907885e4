"""Decides which block of code computes each node, and in what order."""

from collections.abc import Callable, Iterable, Sequence

from .graph import Node, halves, walk


def schedule(roots: Sequence[Node], known: Callable[[Node], bool]) -> list[Node]:
    """The statements of one block. A printer schedules the body of each when and loop in turn.

    What a loop's body needs but does not change is moved before the loop. What only the thens
    of a when need is left out, so that it can be skipped.
    """

    def certain(node: Node) -> Iterable[Node]:
        """What a when or a loop needs in any case."""
        if node.op == "when":
            return (node.args[0], *halves(node)[1])
        inside = walk(node.args, lambda n: () if n.loops <= node.loops else n.args)
        return [n for n in inside if n.loops <= node.loops]

    in_block = {root: None for root in roots if not known(root)}
    for node in (queue := list(in_block)):  # which grows
        for arg in certain(node) if node.op in ("when", "loop") else node.args:
            if arg not in in_block and not known(arg):
                in_block[arg] = None
                queue.append(arg)

    def before(node: Node) -> Iterable[Node]:
        if node.op != "when":
            return certain(node) if node.op == "loop" else node.args
        inside = walk(node.args, lambda n: () if n in in_block else n.args, known)
        return [n for n in inside if n in in_block]

    return walk(roots, before, known)
