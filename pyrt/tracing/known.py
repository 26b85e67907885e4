"""The present values of a trace's run-time inputs, for code that asks Python about one.

`if scale > 0` cannot be recorded. It is answered from the value that `scale` has now, and the
trace then holds for that value alone.
"""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar

from ..ir.graph import Node, Rate, walk
from ..ir.interpreter import evaluate
from ..ir.ops import Array
from .recording import holding

_Inputs = tuple[Mapping[Node, Node], set[Node]]  # each uniform's constant, and those asked about
_traces: ContextVar[tuple[_Inputs, ...]] = ContextVar("traces", default=())


@contextmanager
def knowing(constants: Mapping[Node, Node]) -> Iterator[set[Node]]:
    """Gives a set, which gains each of these uniforms that an answer has depended on."""
    asked: set[Node] = set()
    with holding(_traces, (*_traces.get(), (constants, asked))):
        yield asked


def value_now(node: Node, fixes: bool = True) -> Array | None:
    """None for a node that depends on more than the known inputs.

    The answer `fixes` those, unless the caller's code is right for their other values too.
    """
    if node.rate > Rate.UNIFORM or not _traces.get():
        return None
    nodes, known = walk([node]), {k: v for own, _ in _traces.get() for k, v in own.items()}
    variables = {each for each in nodes if each.op == "var"}
    if not variables <= known.keys() or any(n.op == "row" and n.attr.live for n in nodes):
        return None
    for own, asked in _traces.get() if fixes else ():
        asked.update(variables & own.keys())
    return evaluate([node], {variable: known[variable].value for variable in variables})[0]
