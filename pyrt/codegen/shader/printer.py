"""Holds a shader's definitions. Its user says where uniforms and tables are kept."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np

from ...ir.graph import Function, Node, Table, walk_calls
from ...ir.ops import BOOL, F32, I32, U32, Type
from .dialects import GLSL, Dialect
from .names import Names
from .spellings import Rank, Text

Typed = tuple[str, str]  # a name and its type


def literal(value: float, type: Type, dialect: Dialect = GLSL) -> str:
    """A finite number, in the fewest digits that give its 32 bits back."""
    if type == F32:
        return str(np.float32(value))
    if type == U32:
        return (f"{value}" if value < 65536 else f"{value:#x}") + dialect.unsigned_suffix
    if type == I32 and value == -(2**31):
        return "(-2147483647 - 1)"
    return dialect.booleans[bool(value)] if type == BOOL else str(value)


def block(head: str, lines: Iterable[str]) -> str:
    """`head` opens a brace, and this closes it."""
    return "\n".join([head, *(f"  {line}" for line in lines), "}"])


class Shader:
    """A shader being built: `definitions` lists each before its first use.

    `uniforms` holds the expression that reads each. `define_table(shader, name, table)` defines
    the function `name` from a row's index to the row, or an array `name`, which it adds to
    `arrays`. With `keep_nan`, min and max pass a NaN on.

    `passed` holds the parameters that carry a uniform or a table, where that is no global. Each
    function that needs them takes them after its own.
    """

    def __init__(
        self,
        dialect: Dialect,
        prefix: str,
        uniforms: Mapping[Node, str],
        define_table: Callable[[Shader, str, Table], None],
        keep_nan: bool = False,
        passed: Mapping[Node | Table, Sequence[Typed]] | None = None,
    ) -> None:
        self.dialect, self.uniforms, self.keep_nan = dialect, uniforms, keep_nan
        self.names = Names(prefix)
        self.definitions: list[str] = []
        self.arrays: set[str] = set()
        self.functions: dict[Function, Typed] = {}  # each printed one's name and result type
        self._define_table = define_table
        self._defined: dict[object, str] = {}
        self.passed = passed or {}

    def passed_for(self, roots: Iterable[Node]) -> list[Typed]:
        """Those of `passed` that a function needs to compute the roots."""
        if not self.passed:
            return []
        read = {node.attr if node.op == "row" else node for node in walk_calls(roots)}
        return list(
            dict.fromkeys(x for key in self.passed if key in read for x in self.passed[key])
        )

    def define(
        self, name: str, params: Iterable[tuple[str, str]], type: str, lines: Iterable[str]
    ) -> None:
        """Adds a function. Each parameter is a name and a type."""
        listed = ", ".join(self.dialect.typed.format(name=n, type=t) for n, t in params)
        head = self.dialect.function.format(name=name, params=listed, type=type)
        self.definitions.append(block(head, lines))

    def define_procedure(
        self,
        name: str,
        params: Iterable[tuple[str, str]],
        results: Sequence[tuple[str, str, str]],
        lines: Iterable[str],
    ) -> None:
        """Adds a function that gives its results in parameters: each is a name, a type and code."""
        dialect = self.dialect
        listed = [dialect.typed.format(name=n, type=t) for n, t in params]
        listed += [dialect.output.format(name=n, type=t) for n, t, _ in results]
        head = dialect.procedure.format(name=name, params=", ".join(listed))
        lines = [*lines, *(dialect.assignment.format(name=n, value=x) for n, _, x in results)]
        self.definitions.append(block(head, lines))

    def struct(self, name: str, fields: Iterable[tuple[str, str]]) -> str:
        dialect, name = self.dialect, self.names.new(name)
        listed = (dialect.member.format(dialect.typed.format(name=n, type=t)) for n, t in fields)
        self.definitions.append(dialect.struct.format(name=name, members=" ".join(listed)))
        return name

    def table(self, table: Table) -> str:
        if table not in self._defined:
            self._defined[table] = self.names.new(table.name)
            self._define_table(self, self._defined[table], table)
        return self._defined[table]

    def constant(self, node: Node) -> Text:
        # The largest float32 counts as special too: its shortest digits lie beyond it.
        is_finite = node.attr & 0x7FFFFFFF < 0x7F7FFFFF
        if node.type != F32 or (is_finite and not 0 < abs(node.value) < self.dialect.tiny):
            code = literal(node.value, node.type, self.dialect)
            return Text(code, Rank.UNARY if code[0] == "-" else Rank.ATOM)
        if "special" not in self._defined:
            self._defined["special"] = self.names.new("from_bits")
            self.definitions.append(self.dialect.special.format(name=self._defined["special"]))
        return Text(f"{self._defined['special']}({literal(node.attr, U32, self.dialect)})")

    def type(self, *nodes: Node) -> str:
        """Of one node, or of a vector of several."""
        return self.dialect.type(nodes[0].type, len(nodes))
