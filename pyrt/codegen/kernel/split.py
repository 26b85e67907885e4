"""Cuts long procedures into short ones: a compiler's time grows with the square of their length."""

from collections.abc import Sequence

from .ir import Kernel, Procedure, Statement, Value

LONGEST = 3000  # in instructions, roughly


def split(kernel: Kernel, procedure: Procedure) -> list[Procedure]:
    """The procedure and its new parts. A value that two of them use moves to memory."""
    parts: list[Procedure] = []
    procedure.body = _shortened(procedure.body, parts)[0]
    owners = dict.fromkeys((*procedure.params, *procedure.results), procedure)
    for part in (procedure, *parts) if parts else ():
        for value in dict.fromkeys(mentioned(part.body)):
            in_register = value.bits is None and value.home is None
            if in_register and owners.setdefault(value, part) is not part:
                kernel.share(value)
    return [*parts, procedure]


def mentioned(body: Sequence[Statement]) -> list[Value]:
    found: list[Value] = []
    for statement in body:
        found += statement.args
        found += statement.results
        if statement.body:
            found += mentioned(statement.body)
    return found


def _shortened(body: Sequence[Statement], parts: list[Procedure]) -> tuple[list[Statement], int]:
    """A body that does the same, and its length."""
    lengths = []
    for statement in body:
        length = 1 + len(statement.results) // 2 + 8 * (statement.op in ("row", "call", "if"))
        if statement.body:
            statement.body, more = _shortened(statement.body, parts)
            length += more
        lengths.append(length)
    if sum(lengths) <= LONGEST:
        return list(body), sum(lengths)
    calls, room = [], 0
    for statement, length in zip(body, lengths, strict=True):
        if statement.op == "while":  # it cannot leave a loop from another procedure
            calls.append(statement)
            room = 0
            continue
        if length > room:
            parts.append(Procedure("part"))
            calls.append(Statement("call", (), (), parts[-1]))
            room = LONGEST
        parts[-1].body.append(statement)
        room -= length
    return calls, len(calls)
