"""A Job traced into two graphs, which each compiling back end wraps in its own loops."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property, reduce
from operator import or_
from typing import Any, NamedTuple

from ..codegen.fingerprint import Fingerprint, fingerprint
from ..errors.refusals import refusals
from ..integrator import Job
from ..integrator.step import Step
from ..ir.graph import Node, Rate, substitute, variable, walk
from ..ir.ops import BOOL, F32, I32, U32
from ..tracing.derivative import sharing_slopes
from ..tracing.inputs import Inputs, Layout
from ..tracing.limit import size_limit
from ..tracing.live import TraceCache, trace_live
from ..tracing.recording import recording
from ..tracing.tracer import Tracer, lift
from ..tracing.tree import leaves, unflatten


class TracedStep(NamedTuple):
    columns: tuple[Node, ...]  # what a path keeps until its next bounce
    light: tuple[Node, ...]  # one for each of the program's channels
    alive: Node
    faults: Node

    @staticmethod
    def of(step: Step, columns: Sequence[Node]) -> TracedStep:
        light = tuple(lift(channel, F32) for channel in step.light)
        return TracedStep(tuple(columns), light, lift(step.alive, BOOL), lift(step.faults, I32))

    def finished(self, channels: int) -> TracedStep:
        padded = self._replace(light=(*self.light, *[lift(0.0)] * (channels - len(self.light))))
        return unflatten(padded, sharing_slopes(leaves(padded)))


class Program:
    """`spawn` reads `pixel` and `sample`; `bounce`, if any, reads `columns`, `sample`, `depth`."""

    def __init__(self, job: Job) -> None:
        """Traces afresh, since a function's globals may have changed since the last time."""
        self.max_depth: int = job.integrator.depth
        self.guided = job.guided
        self.fixed = trace_live(job, self._trace)[1]
        self.printed: dict[Hashable, Any] = {}  # each back end's code, made once

    @recording()
    @size_limit()
    @refusals()
    def _trace(self, traced: Job) -> None:
        self.pixel = variable(I32)
        self.sample, self.depth = variable(U32, Rate.STAGE), variable(U32, Rate.STAGE)
        self.columns: tuple[Node, ...] = ()
        self.bounce: TracedStep | None = None
        self.tone = traced.tone
        step = traced.spawn(Tracer(self.pixel), Tracer(self.sample))
        self.spawn = TracedStep.of(step, ())
        if self.max_depth > 1:
            self._trace_bounce(traced, step)
        most = max(len(each.light) for each in (self.spawn, self.bounce) if each)
        self.channels = -(-max(most, 1) // 4) * 4  # floats to a pixel, in the sums
        self.spawn = self.spawn.finished(self.channels)
        self.bounce = self.bounce.finished(self.channels) if self.bounce else None
        self.layout = Layout(traced, leaves((self.spawn, self.bounce or ())))

    def _trace_bounce(self, job: Job, first: Step) -> None:
        starts = [lift(leaf) for leaf in leaves(first.path)]
        columns = [variable(start.type) for start in starts]
        path = unflatten(first.path, map(Tracer, columns))
        step = job.bounce(path, Tracer(self.sample), Tracer(self.depth))
        nexts = [lift(x, c.type) for x, c in zip(leaves(step.path), columns, strict=True)]
        bounce = TracedStep.of(step, nexts)
        reads = _columns_read(bounce, columns)
        same = _equal_columns(bounce, columns, starts, reads)
        needed = _needed(bounce, [columns.index(same.get(c, c)) for c in columns], reads)
        bounce = unflatten(bounce, substitute(leaves(bounce), same)) if same else bounce
        self.columns = tuple(columns[k] for k in needed)
        self.spawn = self.spawn._replace(columns=tuple(starts[k] for k in needed))
        self.bounce = bounce._replace(columns=tuple(bounce.columns[k] for k in needed))

    @cached_property
    def fingerprint(self) -> Fingerprint:
        variables = self.pixel, self.sample, self.depth, *self.columns
        roots = leaves((self.spawn, self.bounce or ()))
        return fingerprint(variables, roots, self.layout, (self.max_depth, self.channels))

    def inputs(self, job: Job) -> Inputs:
        return self.layout.pack(job)


def _columns_read(bounce: TracedStep, columns: list[Node]) -> dict[Node, int]:
    """For each node, after its arguments, a bit for each column that it depends on."""
    reads = {column: 1 << k for k, column in enumerate(columns)}
    for node in walk(leaves(bounce)):
        if node not in reads:
            bits = 0
            for arg in node.args:
                bits |= reads[arg]
            reads[node] = bits
    return reads


def _equal_columns(
    bounce: TracedStep, columns: list[Node], starts: list[Node], reads: dict[Node, int]
) -> dict[Node, Node]:
    """Columns that start equal and stay equal are one column: grey scenes carry one weight."""
    groups: list[Hashable] = list(starts)
    while True:
        leaders: dict[Hashable, Node] = {}
        pairs = zip(columns, groups, strict=True)
        same = {c: first for c, g in pairs if (first := leaders.setdefault(g, c)) is not c}
        if not same:
            return same
        # Each node's first equal, if those columns were one. That is quicker than making the nodes.
        equals, firsts = dict(same), dict[Hashable, Node]()
        merged = sum(reads[column] for column in {*same, *same.values()})
        for node in [node for node, bits in reads.items() if bits & merged and node.args]:
            parts = node.op, node.type, node.attr, *map(equals.get, node.args, node.args)
            equals[node] = firsts.setdefault(parts, node)
        groups = list(zip(groups, map(equals.get, bounce.columns, bounce.columns), strict=True))
        if len(set(groups)) == len(leaders):
            return same


def _needed(bounce: TracedStep, stand_ins: list[int], reads: dict[Node, int]) -> list[int]:
    """The columns that the light depends on, now or after more bounces.

    `stand_ins` has for each column the number of the first that equals it.
    """

    def read_by(nodes: Iterable[Node]) -> list[int]:
        bits = reduce(or_, map(reads.__getitem__, nodes))
        return [stand_in for k, stand_in in enumerate(stand_ins) if bits >> k & 1]

    first = read_by(leaves(bounce._replace(columns=())))
    return sorted(walk(first, lambda k: read_by([bounce.columns[k]])))


_programs: TraceCache[Program] = TraceCache(24)


def trace_cached(job: Job) -> Program:
    """For interactive use: a job that differs only in floats and tables traces nothing."""
    return _programs.get(job, Program)
