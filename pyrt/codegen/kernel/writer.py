"""Writes a kernel's procedures: the caller's loops, and the graphs that they compute."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from ...ir.graph import Function, Node, Rate, halves
from ...ir.ops import BOOL, F32, I32
from ...ir.schedule import schedule
from .ir import INT, Kernel, Kind, Procedure, Statement, Value
from .split import split

_MOST_INLINED = 64  # copies of sin and its kin, after which they are called


class Builder:
    """What the procedures of one kernel share."""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel, self.inlined = kernel, 0
        self.uniforms: dict[Node, Value] = {}
        self.setup = Procedure("setup")  # computes all that depends only on the inputs
        self._functions: dict[Function, Procedure] = {}
        self._constants: dict[Node, Value] = {}

    def constant(self, node: Node) -> Value:
        if node not in self._constants:
            self._constants[node] = Value(node.type, node.attr)
        return self._constants[node]

    def function(self, function: Function) -> Procedure:
        if function not in self._functions:
            writer = Writer(self, function.name, [param.type for param in function.params])
            writer.values.update(zip(function.params, writer.params, strict=True))
            self._functions[function] = writer.finish(writer.compute(function.outputs))
        return self._functions[function]

    def finish(self, *exports: Procedure) -> Kernel:
        writer, words = Writer(self, "setup"), self.kernel.layout.uniforms
        derived = [node for node in self.uniforms if node not in words]
        for node, value in zip(derived, writer.compute(derived), strict=True):
            writer.assign([self.uniforms[node]], [value])
        inputs = [(value, words[node]) for node, value in self.uniforms.items() if node in words]
        self.setup.body = [Statement("input", [value], (), word) for value, word in inputs]
        self.setup.body += writer.procedure.body
        self.kernel.procedures += split(self.kernel, self.setup)
        self.kernel.exports += exports
        return self.kernel


class Writer:
    """One procedure being written. `values` holds each node that is computed so far."""

    def __init__(self, builder: Builder, name: str, params: Iterable[Kind] = ()) -> None:
        self._builder, self._kernel = builder, builder.kernel
        self._inputs = self._kernel.layout.uniforms
        self.params = [Value(kind) for kind in params]
        self.procedure = Procedure(name, self.params)
        self.values: dict[Node, Any] = {}  # a list, for a row, call, when or loop
        self._body = self.procedure.body
        self._hoisted = Rate.CONST  # nodes that change this seldom are computed elsewhere
        self._staged: dict[Node, Value] = {}
        self._uses: dict[Node, int] = {}

    def finish(self, results: Sequence[Value] = ()) -> Procedure:
        self.procedure.results = results
        self._kernel.procedures += split(self._kernel, self.procedure)
        return self.procedure

    def emit(
        self, op: str, kinds: Iterable[Kind], args: Iterable[Value | int], attr: object = None
    ) -> list[Value]:
        results = [Value(kind) for kind in kinds]
        self._body.append(Statement(op, results, list(map(_as_value, args)), attr))
        return results

    def op(self, op: str, kind: Kind, *args: Value | int) -> Value:
        return self.emit(op, [kind], args)[0]

    def call(self, procedure: Procedure, *args: Value | int) -> list[Value]:
        return self.emit("call", [value.kind for value in procedure.results], args, procedure)

    def variable(self, start: Value | int) -> Value:
        variable = Value(_as_value(start).kind, mutable=True)
        self.assign([variable], [start])
        return variable

    def assign(self, variables: Sequence[Value], values: Iterable[Value | int]) -> None:
        self._body.append(Statement("assign", variables, list(map(_as_value, values))))

    @contextmanager
    def count(self, start: Value | int, stop: Value | int, step: int = 1) -> Iterator[Value]:
        index = Value(INT, mutable=True)
        with self._inside(Statement("for", [index], [*map(_as_value, (start, stop))], step)):
            yield index

    @contextmanager
    def if_any(self, mask: Value) -> Iterator[None]:
        with self._inside(Statement("if", (), [self.op("any", INT, mask)])):
            yield

    @contextmanager
    def hoisting(self, rate: Rate) -> Iterator[None]:
        """Within, uniform nodes come from `setup`, and stage-rate ones from before the block."""
        body, position = self._body, len(self._body)
        self._hoisted = rate
        yield
        self._hoisted, self._body = Rate.UNIFORM, []
        for node, value in zip(self._staged, self.compute(list(self._staged)), strict=True):
            self.assign([self._staged[node]], [value])
        body[position:position] = self._body
        self._hoisted, self._body, self._staged = Rate.CONST, body, {}

    def compute(self, roots: Sequence[Node]) -> list[Value]:
        outer, uses = self._uses, dict[Node, int]()
        for node in (read := list(roots)):  # which grows
            if node in uses:
                uses[node] += 1
            else:
                uses[node] = 1
                read += () if self._known(node) else node.args
        self._uses = uses
        values = self._block(roots)
        self._uses = outer
        return values

    @contextmanager
    def _inside(self, statement: Statement) -> Iterator[None]:
        outer, self._body = self._body, []
        yield
        statement.body = self._body
        outer.append(statement)
        self._body = outer

    def _known(self, node: Node) -> bool:
        return node.rate <= self._hoisted or node in self.values or node in self._inputs

    def _value(self, node: Node) -> Value:
        if node.rate > self._hoisted and node in self.values:
            value: Value = self.values[node]
            return value
        if node.op == "const" and node not in self._inputs:
            return self._builder.constant(node)
        shared = self._staged if node.rate == Rate.STAGE else self._builder.uniforms
        if node not in shared:
            shared[node] = self._kernel.share(Value(node.type), alike=True)
        return shared[node]

    def _block(self, roots: Sequence[Node]) -> list[Value]:
        """Computes the roots in a scope of their own, which later code does not see into."""
        order = schedule(roots, self._known)
        products = self._products(order) if self._kernel.fused else {}
        absorbed = set(products.values())
        for node in order:
            if node.op in ("row", "call", "when", "loop"):
                self.values[node] = getattr(self, f"_{node.op}")(node)
            elif node.op == "result":
                self.values[node] = self.values[node.args[0]][node.attr]
            elif node in products:
                rest = node.args[node.args[1] is not products[node]]
                operands = *products[node].args, rest
                self.values[node] = self._primitive(f"m{node.op}", F32, operands)
            elif node not in absorbed:
                self.values[node] = self._primitive(node.op, node.type, node.args)
        values = list(map(self._value, roots))
        for node in order:
            self.values.pop(node, None)
        return values

    def _products(self, order: list[Node]) -> dict[Node, Node]:
        """For each sum that can absorb one, a product that nothing else needs."""
        lone = {node for node in order if node.op == "mul" and self._uses[node] == 1}
        return {
            node: arg
            for node in order
            if node.type == F32 and node.op in ("add", "sub")
            for arg in node.args[node.op == "sub" :]
            if arg in lone
        }

    def _primitive(self, op: str, kind: Kind, operands: Sequence[Node]) -> Value:
        args, value = [self._value(node) for node in operands], Value(kind)
        self._body.append(Statement(op, (value,), args))
        if op in ("min", "max") and kind == F32 and args[1].bits is None:
            # A lane of all ones is a NaN too.
            return self.op("or", F32, value, self.op("ne", BOOL, args[1], args[1]))
        return value

    def _row(self, node: Node) -> list[Value]:
        table, index = node.attr, node.args[0]
        row: Value | int = index.attr if index.op == "const" else self._value(index)
        if Rate.CONST < index.rate < Rate.LANE:
            row = self.op("first", INT, row)
        return self.emit("row", [table.type] * table.width, [row], table)

    def _call(self, node: Node) -> list[Value]:
        function: Function = node.attr
        args = [self._value(arg) for arg in node.args]
        if not function.builtin or self._builder.inlined == _MOST_INLINED:
            return self.call(self._builder.function(function), *args)
        # It is short: a call would cost more, in registers saved around it.
        self._builder.inlined += 1
        self.values.update(zip(function.params, args, strict=True))
        return self.compute(function.outputs)

    def _update(self, variables: list[Value], nodes: Sequence[Node], mask: Value | None) -> None:
        pairs = zip(self._block(nodes), variables, strict=True)
        values = [
            self.op("select", old.kind, mask, new, old) if mask else new for new, old in pairs
        ]
        self.assign(variables, values)

    def _when(self, node: Node) -> list[Value]:
        thens, elses = halves(node)
        mask, results = self._value(node.args[0]), [self.variable(self._value(n)) for n in elses]
        with self.if_any(mask):
            self._update(results, thens, mask)
        return results

    def _loop(self, node: Node) -> list[Value]:
        (count, proceed, *_), (starts, nexts) = node.args, halves(node)
        carried = [self.variable(self._value(start)) for start in starts]
        self.values.update(zip(node.attr.carried, carried, strict=True))
        always = proceed.op == "const" and proceed.attr
        going = None if always else self.variable(Value(BOOL, 2**32 - 1))
        turns = (
            int(count.value) if count.op == "const" else self.op("first", INT, self._value(count))
        )
        with self.count(0, turns) as index:
            self.values[node.attr.index] = self.op("splat", I32, index)
            if going:
                self.assign([going], [self.op("and", BOOL, going, *self._block([proceed]))])
                self.emit("while", (), [self.op("any", INT, going)])
            self._update(carried, nexts, going)
        return carried


def _as_value(value: Value | int) -> Value:
    return Value(INT, value) if isinstance(value, int) else value
