"""A material, traced once. Renders, bakes and exports all read this graph, and not the user's code.

The graph's inputs are a position, the definition's numbers, and the surface's attributes. Each
attribute is a call of an `External`, which the surface at hand answers when the graph is used. On
tracers the graph is inlined, and on arrays it is interpreted.
"""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Container, Hashable, Mapping, Sequence
from copy import copy
from functools import lru_cache, partial
from itertools import cycle
from typing import Self, TypeVar, cast

import numpy as np

from ..errors.refusals import refusals
from ..ir import graph
from ..ir.graph import External, Node, Rate, Table, needed, substitute, tables_read, variable, walk
from ..ir.inlining import Rewrite, inline
from ..ir.interpreter import evaluate
from ..ir.ops import DTYPES, F32, Array
from ..maths.gradient import STEP, any_gradient
from ..maths.vec import Field, Vec3
from ..tracing.inputs import SpentInt, signature
from ..tracing.limit import size_limit
from ..tracing.live import Fixed, TraceCache, trace_live
from ..tracing.recording import recording
from ..tracing.templates import Filling, Template, fitted, with_tables
from ..tracing.tracer import Tracer, is_traced, lift, type_of
from ..tracing.tracer_trees import traced_nodes, with_traced
from ..tracing.tree import leaves, map_leaves, outline, unflatten
from .definition import Definition
from .interaction import ATTRIBUTES, Attribute, Surface, SurfaceInteraction, surface_of
from .material import Material
from .outputs import Outputs
from .sightings import note_call

T = TypeVar("T")
Pick = Callable[[Outputs], object]


class MaterialGraph(Material):
    """Its definition's numbers stay run-time inputs of a kernel, all but the `fixed` ones."""

    _constants: tuple[Field, ...] = ()  # if it is `templated`, what fills the template
    _tables: tuple[Table, ...] = ()

    def __init__(
        self, definition: Definition, cached: bool = False, like: MaterialGraph | None = None
    ) -> None:
        """Raises a TraceError if it cannot be traced. `cached` promises that no global changed.

        What is fixed in the graph that it is `like`, of the same functions, stays so.
        """
        trace = partial(_Trace, fixed=like._trace.fixed if type(like) is MaterialGraph else {})
        self.definition = definition
        self._trace: _Trace = _traces.get(definition, trace, False) if cached else trace(definition)

    @property
    def form(self) -> Outputs:
        """Its outputs at no point in particular: whether it has a bump, an alpha or an emission."""
        return self._trace.outputs

    @property
    def fixed(self) -> list[str]:
        """The parameters that its code asked Python about. Other values need a new trace."""
        return self._names_at(self._trace.fixed)

    @property
    def in_rasters(self) -> list[str]:
        """The live parameters that its rasters are filled from."""
        tables = tables_read(self._picked(lambda outputs: outputs)[1])
        read = set(walk(node for table in tables for node in table.arguments))
        return self._names_at({k for k, node in self._trace.uniforms.items() if node in read})

    def _names_at(self, places: Container[int]) -> list[str]:
        """The parameters that hold these of the definition's leaves."""
        count = len(leaves(self.definition))
        flags = unflatten(self.definition, (k in places for k in range(count))).values
        pairs = zip(self.definition.names, flags, strict=True)
        return [name for name, flag in pairs if any(leaves(flag))]

    def reading(self, values: Mapping[str, object]) -> Self:
        """The same graph, with other numbers or tracers for some parameters that are not fixed."""
        pairs = zip(self.definition.names, self.definition.values, strict=True)
        new = tuple(values.get(name, value) for name, value in pairs)
        return self._but(definition=self.definition._but(values=new))

    def templated(self) -> Self:
        """The same material, for interactive use, where no global changes.

        Its trace is an earlier one's, if only constants and tables tell them apart. A job that
        has another whole number then has the same signature, and finds the same program.
        """
        values = (SpentInt(x) if type(x) is int else x for x in self.definition.values)
        definition = self.definition._but(values=tuple(values))
        trace, (_, constants, tables) = self._trace.templated(definition)
        numbers = tuple(node.value for node in constants)
        return self._but(definition=definition, _trace=trace, _constants=numbers, _tables=tables)

    def on(self, model: str, parts: str) -> Self:
        """As it is on some parts of a model, with all that only others need folded away."""
        known = _OnParts(model, parts)
        picked, roots = self._picked(lambda outputs: outputs)
        found = inline(roots, {}, lambda *given: _cancelled(*given) or _inlined(known, *given))
        return self.giving(with_traced(picked, map(Tracer, found)))

    def giving(self, outputs: Outputs) -> Self:
        """With other outputs, which are made from the same inputs."""
        trace = copy(self._trace)
        trace.outputs = outputs
        return self._but(_trace=trace)

    def agrees(self, other: MaterialGraph, pick: Pick) -> bool:
        """Whether some outputs are certainly the other's, at every point."""
        if type(other) is not MaterialGraph:
            return False
        point = dict(zip(other._trace.position, self._trace.position, strict=True))
        others = substitute(other._folded(pick, lambda node, args: None), point)
        return self._folded(pick, lambda node, args: None) == others

    def outputs(self, p: SurfaceInteraction) -> Outputs:
        return self.read(p, lambda outputs: outputs)

    def read(self, p: Vec3, pick: Callable[[Outputs], T]) -> T:
        note_call(self, p)
        picked, roots = self._picked(pick)
        given = self._inputs() | dict(zip(self._trace.position, p, strict=True))
        if is_traced(*given.values()):
            values = {node: lift(value, node.type) for node, value in given.items()}
            found: Sequence[Field] = [
                Tracer(node) for node in inline(roots, values, partial(_inlined, surface_of(p)))
            ]
        else:
            arrays = {node: _as_array(value, node) for node, value in given.items()}
            computed = evaluate(roots, arrays, partial(_interpreted, surface_of(p)))
            found = [x.astype(DTYPES[root.type]) for x, root in zip(computed, roots, strict=True)]
        return with_traced(picked, found)

    def axes(self, pick: Pick) -> str:
        """Those of "xyz" along which some outputs change, away from any shape."""
        read = set(needed(self._folded(pick, partial(_inlined, Surface()))))
        return "".join(a for a, x in zip("xyz", self._trace.position, strict=True) if x in read)

    def constant(self, pick: Pick) -> tuple[float, ...] | None:
        """The numbers of some outputs, if they are the same at every point of every surface."""
        roots = self._folded(pick, lambda node, args: None)
        if any(root.rate == Rate.LANE for root in roots):
            return None
        return tuple(map(float, evaluate(roots, {})))

    def _picked(self, pick: Callable[[Outputs], T]) -> tuple[T, list[Node]]:
        with recording():
            picked = pick(self._trace.outputs)
        if not self._tables:
            return picked, traced_nodes(picked)
        tables = dict(zip(self._trace.template.tables, self._tables, strict=True))
        roots = with_tables(traced_nodes(picked), tables)
        return with_traced(picked, map(Tracer, roots)), roots

    def _inputs(self) -> dict[Node, Field]:
        given = leaves(self.definition)
        holes = dict(zip(self._trace.template.holes, self._constants, strict=True))
        return holes | {node: given[k] for k, node in self._trace.uniforms.items()}

    def _folded(self, pick: Pick, rewrite: Rewrite) -> list[Node]:
        """With the values that its parameters have as constants."""
        roots = [lift(leaf, F32) for leaf in leaves(self._picked(pick)[0])]
        values = {node: lift(value) for node, value in self._inputs().items()}
        return inline(roots, values, lambda *given: _cancelled(*given) or rewrite(*given))

    def __reduce__(self) -> tuple[Callable[[Definition], Material], tuple[Definition]]:
        """A worker that runs it on NumPy is sent its definition: a graph is too deep to pickle."""
        return _itself, (self.definition,)


def untraced(tree: T) -> T:
    """With each graph's definition in its place: NumPy, the reference, runs the user's own code."""
    return map_leaves(
        lambda x: x.definition if type(x) is MaterialGraph else x, tree, MaterialGraph
    )


class _Trace:
    """It is no Record, so a job's signature knows it by its identity."""

    template = Template(())
    _filled: tuple[_Trace, Filling] | None = None

    def __init__(self, definition: Definition, fixed: Fixed) -> None:
        self.position = tuple(variable(F32) for _ in range(3))
        self.fixed: Fixed
        (self.outputs, self.uniforms), self.fixed = trace_live(
            definition, partial(self._run, leaves(definition)), tables=False, fixed=fixed
        )

    @recording()
    @size_limit()
    @refusals()
    def _run(self, given: Sequence[object], live: Definition) -> tuple[Outputs, dict[int, Node]]:
        p = SurfaceInteraction.on(_Unknown(), Vec3(*map(Tracer, self.position)))
        uniforms = {k: lift(leaf) for k, leaf in enumerate(leaves(live)) if leaf is not given[k]}
        return live.outputs(p), uniforms

    def templated(self, definition: Definition) -> tuple[_Trace, Filling]:
        """The one of this definition's templates that fits it, which may have to be widened."""
        if not self._filled:
            key = signature(definition, tables=False), tuple(self.uniforms)
            earlier = [trace for known, _, trace in _templates if known == key]
            fits = (fit for trace in (*earlier, self) if (fit := trace._fitted(self)))
            self._filled = trace, _ = next(fits)
            if trace not in earlier:  # the definition keeps the identities in its key alive
                _templates.appendleft((key, definition, trace))
        return self._filled

    def _fitted(self, other: _Trace) -> tuple[_Trace, Filling] | None:
        """A template for the other: this one, or a copy with more holes."""
        if outline(self.outputs, _form) != outline(other.outputs, _form):
            return None
        pairs = list(zip(leaves(self.outputs), leaves(other.outputs), strict=True))
        varying = {k: x for k, x in enumerate(pairs) if is_traced(*x) or x[0] != x[1]}
        olds, news = ([lift(pair[side]) for pair in varying.values()] for side in (0, 1))
        same = dict(zip(self.position, other.position, strict=True))
        same |= {node: other.uniforms[k] for k, node in self.uniforms.items()}
        template = self.template._replace(roots=tuple(olds))
        if not (filling := fitted(template, news, same)):
            return None
        if filling.template is template:
            return self, filling
        wider, roots = copy(self), dict(zip(varying, filling.template.roots, strict=True))
        found = (Tracer(roots[k]) if k in roots else x for k, (x, _) in enumerate(pairs))
        wider.outputs, wider.template = unflatten(self.outputs, found), filling.template
        return wider, filling


def _form(leaf: object) -> Hashable:
    return F32 if isinstance(leaf, float | np.floating) or is_traced(leaf) else repr(leaf)


_traces: TraceCache[_Trace] = TraceCache(24)
_templates: deque[tuple[Hashable, Definition, _Trace]] = deque(maxlen=12)  # the newest first


class _Unknown(Surface):
    def measure(self, attribute: Attribute[T], p: Vec3, *arguments: Field) -> T:
        fields, settings = ((), arguments) if attribute.static else (arguments, ())
        args = [lift(value, F32) for value in (*p, *fields)]
        results = graph.call(
            _measurement(attribute.name, len(args), cast(Hashable, settings)), args
        )
        return unflatten(attribute.like, map(Tracer, results))


class _OnParts(_Unknown):
    """All that is known of it is that it lies on one of some parts of a model."""

    def __init__(self, model: str, parts: str) -> None:
        self._model, self._parts = model, parts

    def measure(self, attribute: Attribute[T], p: Vec3, *arguments: Field) -> T:
        if attribute.name == "among" and arguments[0] == self._model:
            pairs = zip(cycle(arguments[1]), self._parts)
            if len(answers := {asked for asked, own in pairs if own == "1"}) == 1:
                return cast(T, float(answers.pop()))
        return super().measure(attribute, p, *arguments)


class _Measurement(External):
    """`settings` are the arguments of a static attribute."""

    def __init__(self, name: str, count: int, settings: tuple[Hashable, ...]) -> None:
        super().__init__(name, count, list(map(type_of, leaves(ATTRIBUTES[name].like))))
        self.settings = settings


_measurement = lru_cache(maxsize=1024)(_Measurement)


def _measured(surface: Surface, external: External, args: Sequence[Field]) -> list[Field]:
    if isinstance(external, _Measurement):
        p, arguments = Vec3(*args[:3]), (*args[3:], *external.settings)
        return leaves(surface.measure(ATTRIBUTES[external.name], p, *arguments))
    inner = external.derived
    assert inner

    def slope(output: int, by: int) -> Field:
        def along(x: Field) -> Field:
            return _measured(surface, inner, [*args[:by], x, *args[by + 1 :]])[output]

        if is_traced(*args):
            return any_gradient(lambda q: along(q.x), Vec3(args[by], 0.0, 0.0)).x
        x = np.asarray(args[by], np.float64)
        return (along(x + STEP) - along(x - STEP)) / (2 * STEP)

    slopes = (slope(k, by) for k in range(len(inner.outputs)) for by in range(len(args)))
    return [*_measured(surface, inner, args), *slopes]


def _inlined(surface: Surface, node: Node, args: Sequence[Node]) -> list[Node] | None:
    if node.op != "call" or not isinstance(node.attr, External):
        return None
    values = _measured(surface, node.attr, list(map(Tracer, args)))
    return [lift(x, like.type) for x, like in zip(values, node.attr.outputs, strict=True)]


def _interpreted(surface: Surface, external: External, args: Sequence[Array]) -> list[Array]:
    values = _measured(surface, external, args)
    return list(map(_as_array, values, external.outputs))


def _as_array(value: Field, like: Node) -> Array:
    """Points in float64 keep their precision."""
    array = np.asarray(value)
    precise = like.type == F32 and array.ndim > 0 and array.dtype == np.float64
    return array if precise else array.astype(DTYPES[like.type], copy=False)[()]


def _cancelled(node: Node, args: Sequence[Node]) -> list[Node] | None:
    """x · 0, and a + (b − a) as a `mix` ends. Folding these changes only rounding and NaN."""
    for a, other in (args, args[::-1]) if node.op in ("mul", "add") else ():
        if node.op == "mul" and a.op == "const" and a.value == 0:
            return [a]
        if node.op == "add" and other.op == "sub" and other.args[1] is a:
            return [other.args[0]]
    return None


def _itself(definition: Definition) -> Material:
    return definition
