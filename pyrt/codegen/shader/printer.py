"""Turns nodes into a shader's functions. Its user says where uniforms and tables are kept."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count

import numpy as np

from ...ir.graph import Function, Node, Table, halves, walk, walk_calls
from ...ir.ops import BOOL, F32, I32, U32, Type
from ...ir.schedule import live_variables, schedule
from . import repairs
from .dialects import GLSL, Dialect
from .names import Names
from .spellings import Rank, Text, call

INLINED = 64  # the longest expression that goes without a name of its own
_AXES = "xyzw"

Typed = tuple[str, str]  # a parameter's name and type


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


def members(function: Function) -> Sequence[str]:
    """The names of its several outputs in what it returns."""
    count = len(function.outputs)
    return _AXES[:count] if _is_vector(function.outputs) else [f"r{k}" for k in range(count)]


def _is_vector(nodes: Sequence[Node]) -> bool:
    return 2 <= len(nodes) <= 4 and {node.type for node in nodes} in ({F32}, {I32}, {U32})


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

    def function(self, function: Function) -> str:
        """Its name. It returns several outputs as a vector or a struct, with `members`."""
        if function not in self._defined:
            name = self._defined[function] = self.names.new(function.name)
            params = {param: f"a{k}" for k, param in enumerate(function.params)}
            body = Body(self, params, function.outputs, function not in repairs.STAND_INS)
            values = body.compute(function.outputs)
            type, ending = self.type(function.outputs[0]), [f"return {values[0].code};"]
            if _is_vector(function.outputs):
                type = self.type(*function.outputs)
                ending = [f"return {body.vector(type, values).code};"]
            elif len(values) > 1:
                types = map(self.type, function.outputs)
                fields = zip(members(function), types, strict=True)
                type = self.struct(f"{function.name}_result", fields)
                listed = ", ".join(value.within(Rank.SUM) for value in values)
                ending = [x.format(type=type, values=listed) for x in self.dialect.struct_return]
            typed = [(text, self.type(param)) for param, text in params.items()]
            typed += self.passed_for(function.outputs)
            self.define(name, typed, type, [*body.lines, *ending])
            self._defined[function, "type"] = type
        return self._defined[function]

    def result_type(self, function: Function) -> str:
        self.function(function)
        return self._defined[function, "type"]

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


def invoke(name: str, args: Iterable[Text]) -> str:
    listed = list(args)
    return call(name, len(listed))(*listed).code


class Body:
    """The statements of one function, which computes `roots` from `params`."""

    def __init__(
        self,
        shader: Shader,
        params: Mapping[Node, str],
        roots: Sequence[Node],
        repaired: bool = True,
    ) -> None:
        self.shader, self.dialect, self._repaired = shader, shader.dialect, repaired
        self.lines: list[str] = []
        self._values = {node: Text(code) for node, code in {**shader.uniforms, **params}.items()}
        self._parts: dict[Node, list[Text]] = {}  # the outputs of rows, calls, whens and loops
        self._live = live_variables(roots)
        self._readers: dict[Node, list[Node]] = {}  # a root is its own reader
        for reader in walk(roots, self._reads):
            for arg in self._reads(reader):
                self._readers.setdefault(arg, []).append(reader)
        for root in roots:
            self._readers.setdefault(root, []).append(root)
        self._calling: set[Node] = set()  # those whose text holds a call of a subroutine
        self._homes: dict[Node, Text] = {}  # a loop's next values that can overwrite the last
        self._vectors: dict[tuple[Text, ...], Text] = {}  # each one's name, by its components
        self._numbers = count()
        self._indent = ""

    def compute(self, roots: Sequence[Node]) -> list[Text]:
        for node in schedule(roots, lambda node: node in self._values or node in self._parts):
            if node not in self._readers:
                continue
            if node.op in ("row", "call", "when", "loop"):
                self._parts[node] = getattr(self, f"_{node.op}")(node)
                continue
            if node.op == "const":
                text = self.shader.constant(node)
            elif node.op == "result":
                text = self._parts[node.args[0]][node.attr]
            else:
                text = self._primitive(node)
            # A name, a member of one, or a number is as short as a new name would be.
            is_short = re.fullmatch(r"[\w.+-]+", text.code)
            self._values[node] = text if is_short else self._placed(node, text)
        return [self._values[root] for root in roots]

    def vector(self, type: str, components: Sequence[Text]) -> Text:
        return self._vectors.get(tuple(components)) or Text(invoke(type, components))

    def _components(self, vector: Text, width: int) -> list[Text]:
        components = [Text(f"{vector.code}.{axis}") for axis in _AXES[:width]]
        self._vectors[tuple(components)] = vector
        return components

    def _placed(self, node: Node, text: Text) -> Text:
        """The text itself, if it can stand in its one reader, and otherwise a name for it."""
        reader, *others = self._readers[node]
        calls = not self._calling.isdisjoint(self._reads(node))
        if not (others or len(text.code) > INLINED or (calls and _moves_calls(reader, node))):
            if calls:
                self._calling.add(node)
            return text
        if home := self._homes.get(node):
            self._assign([home], [text])
        return home or self._keep(self.shader.type(node), text.code)

    def _stand_in(self, node: Node) -> tuple[Function, tuple[Node, ...]] | None:
        return repairs.stand_in(node, self.shader.keep_nan) if self._repaired else None

    def _reads(self, node: Node) -> tuple[Node, ...]:
        if node.op == "loop":
            return (*node.args[:2], *(half[k] for half in halves(node) for k in self._live[node]))
        repair = self._stand_in(node)
        return repair[1] if repair else node.args

    def _say(self, line: str) -> None:
        self.lines.append(self._indent + line)

    def _keep(self, type: str, code: str, mutable: bool = False) -> Text:
        name = f"v{next(self._numbers)}"
        template = self.dialect.variable if mutable else self.dialect.value
        self._say(template.format(name=name, type=type, value=code))
        return Text(name)

    def _primitive(self, node: Node) -> Text:
        if repair := self._stand_in(node):
            function, args = repair
            return Text(invoke(self.shader.function(function), (self._values[x] for x in args)))
        op, type = node.op, node.args[-1].type
        operands = [self._values[arg] for arg in node.args]
        if op in ("convert", "bitcast"):
            casts = self.dialect.conversions if op == "convert" else self.dialect.bitcasts
            return casts[type, node.type](*operands)
        spellings = self.dialect.primitives
        return (spellings.get((op, type)) or spellings[op, None])(*operands)

    def _row(self, node: Node) -> list[Text]:
        table: Table = node.attr
        name, passed = self.shader.table(table), self.shader.passed.get(table, ())
        index = ", ".join([self._values[node.args[0]].code, *(param for param, _ in passed)])
        code = f"{name}[{index}]" if name in self.shader.arrays else f"{name}({index})"
        if table.width == 1:
            return [Text(code)]
        row = self._keep(self.dialect.type(table.type, table.width), code)
        return self._components(row, table.width)

    def _call(self, node: Node) -> list[Text]:
        function: Function = node.attr
        args = [self._values[arg] for arg in node.args]
        if function.builtin and function.builtin in self.dialect.natives:
            return [Text(invoke(self.dialect.natives[function.builtin], args))]
        if function.builtin:
            return [Text(invoke(self.shader.function(repairs.rounding_plainly(function)), args))]
        args += [Text(name) for name, _ in self.shader.passed_for(function.outputs)]
        code = invoke(self.shader.function(function), args)
        if len(function.outputs) == 1:
            self._calling.add(node)
            return [Text(code)]
        result = self._keep(self.shader.result_type(function), code)
        return [Text(f"{result.code}.{member}") for member in members(function)]

    def _variables(self, starts: Sequence[Node]) -> list[Text]:
        return [self._keep(self.shader.type(x), self._values[x].code, True) for x in starts]

    def _block(self, head: str, fill: Callable[[], None]) -> None:
        """A scope of its own, which later code does not see into."""
        self._say(head + " {")
        outer = self._values, self._parts, self._homes, self._indent
        self._values, self._parts, self._homes = dict(self._values), dict(self._parts), {}
        self._indent += "  "
        fill()
        self._values, self._parts, self._homes, self._indent = outer
        self._say("}")

    def _assign(self, targets: Sequence[Text], values: Sequence[Text]) -> None:
        for target, value in zip(targets, values, strict=True):
            if target != value:
                self._say(f"{target.code} = {value.code};")

    def _when(self, node: Node) -> list[Text]:
        thens, elses = halves(node)
        head = f"if ({self._values[node.args[0]].code})"
        if not _is_vector(elses):
            results = self._variables(elses)
            self._block(head, lambda: self._assign(results, self.compute(thens)))
            return results
        type = self.shader.type(*elses)
        result = self._keep(type, self.vector(type, [self._values[x] for x in elses]).code, True)
        self._block(head, lambda: self._assign([result], [self.vector(type, self.compute(thens))]))
        return self._components(result, len(elses))

    def _loop(self, node: Node) -> list[Text]:
        (times, proceed, *_), live = node.args, self._live[node]
        starts, nexts, lasts = ([x[k] for k in live] for x in (*halves(node), node.attr.carried))
        carried, index = self._variables(starts), f"k{next(self._numbers)}"  # i32 is a type

        def fill() -> None:
            self._values[node.attr.index] = Text(index)
            self._values.update(zip(lasts, carried, strict=True))
            if proceed.op != "const" or not proceed.attr:
                self._say(f"if (!{self.compute([proceed])[0].within(Rank.ATOM)}) {{ break; }}")
            for last, following, variable in zip(lasts, nexts, carried, strict=True):
                if self._readers.get(last) == [following]:
                    self._homes[following] = variable
            values = self.compute(nexts)
            # A value that reads a variable which is assigned before its own is computed first.
            for k, value in enumerate(values):
                changed = (x.code for x, new in zip(carried[:k], values, strict=False) if x != new)
                if not set(re.findall(r"\w+", value.code)).isdisjoint(changed):
                    values[k] = self._keep(self.shader.type(nexts[k]), value.code)
            self._assign(carried, values)

        start = self.dialect.variable.format(name=index, type=self.dialect.scalars[I32], value=0)
        head = f"for ({start} {index} < {self._values[times].code}; {index}++)"
        self._block(self.dialect.loop_hint + head, fill)
        kept = dict(zip(live, carried, strict=True))
        return [kept.get(k, Text("")) for k in range(len(node.attr.carried))]


def _moves_calls(reader: Node, node: Node) -> bool:
    """Whether the node's text, within the reader's, would come into a loop or a branch."""
    if reader.op == "loop":
        return node not in halves(reader)[0] and reader.attr not in node.loops
    may_skip = reader.op == "select" or (reader.op in ("and", "or") and reader.type == BOOL)
    return may_skip or reader.loops != node.loops
