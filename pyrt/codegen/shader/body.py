"""Turns nodes into the statements of a shader's functions."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import count

from ...ir.graph import Function, Node, Table, halves, walk
from ...ir.ops import BOOL, F32, I32, U32
from ...ir.schedule import live_variables, schedule
from . import repairs
from .printer import Shader
from .spellings import Rank, Text, call

INLINED = 64  # the longest expression that goes without a name of its own
_AXES = "xyzw"


def members(function: Function) -> Sequence[str]:
    """The names of its several outputs in what it returns."""
    count = len(function.outputs)
    return _AXES[:count] if _is_vector(function.outputs) else [f"r{k}" for k in range(count)]


def _is_vector(nodes: Sequence[Node]) -> bool:
    return 2 <= len(nodes) <= 4 and {node.type for node in nodes} in ({F32}, {I32}, {U32})


def function_name(shader: Shader, function: Function) -> str:
    """Defines it at its first use. Several outputs are the `members` of a vector or a struct."""
    if function not in shader.functions:
        name = shader.names.new(function.name)
        params = {param: f"a{k}" for k, param in enumerate(function.params)}
        body = Body(shader, params, function.outputs, function not in repairs.STAND_INS)
        values = body.compute(function.outputs)
        type, ending = shader.type(function.outputs[0]), [f"return {values[0].code};"]
        if _is_vector(function.outputs):
            type = shader.type(*function.outputs)
            ending = [f"return {body.vector(type, values).code};"]
        elif len(values) > 1:
            fields = zip(members(function), map(shader.type, function.outputs), strict=True)
            type = shader.struct(f"{function.name}_result", fields)
            listed = ", ".join(value.within(Rank.SUM) for value in values)
            ending = [x.format(type=type, values=listed) for x in shader.dialect.struct_return]
        typed = [(text, shader.type(param)) for param, text in params.items()]
        typed += shader.passed_for(function.outputs)
        shader.define(name, typed, type, [*body.lines, *ending])
        shader.functions[function] = name, type
    return shader.functions[function][0]


def result_type(shader: Shader, function: Function) -> str:
    function_name(shader, function)
    return shader.functions[function][1]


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

    def _members(self, whole: Text, names: Iterable[str]) -> list[Text]:
        parts = [Text(f"{whole.code}.{name}") for name in names]
        self._vectors[tuple(parts)] = whole
        return parts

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
            return Text(
                invoke(function_name(self.shader, function), (self._values[x] for x in args))
            )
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
        return self._members(row, _AXES[: table.width])

    def _call(self, node: Node) -> list[Text]:
        function: Function = node.attr
        args = [self._values[arg] for arg in node.args]
        if function.builtin and function.builtin in self.dialect.natives:
            return [Text(invoke(self.dialect.natives[function.builtin], args))]
        if function.builtin:
            return [
                Text(invoke(function_name(self.shader, repairs.rounding_plainly(function)), args))
            ]
        args += [Text(name) for name, _ in self.shader.passed_for(function.outputs)]
        code = invoke(function_name(self.shader, function), args)
        if len(function.outputs) == 1:
            self._calling.add(node)
            return [Text(code)]
        result = self._keep(result_type(self.shader, function), code)
        return self._members(result, members(function))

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
        return self._members(result, _AXES[: len(elses)])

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
