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


def live_variables(roots: Sequence[Node]) -> dict[Node, list[int]]:
    """For each loop, the places of the carried values that its used results depend on."""
    used: dict[Node, list[Node]] = {}
    for node in walk(roots):
        if node.op == "result" and node.args[0].op == "loop":
            used.setdefault(node.args[0], []).append(node.args[0].attr.carried[node.attr])
    return {loop: _live(loop, variables) for loop, variables in used.items()}


def _live(loop: Node, used: Sequence[Node]) -> list[int]:
    nexts = dict(zip(loop.attr.carried, halves(loop)[1], strict=True))

    def inputs(node: Node) -> Sequence[Node]:
        return (nexts[node],) if node in nexts else node.args if loop.attr in node.loops else ()

    read = set(walk([loop.args[1], *used], inputs))
    return [k for k, variable in enumerate(nexts) if variable in read]
