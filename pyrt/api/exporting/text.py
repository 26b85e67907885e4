"""Prints an export's functions in any language, and what every target says about them."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import islice
from typing import NamedTuple, TypeVar

from ...codegen.shader.body import Body, invoke
from ...codegen.shader.constants import define_table, elements
from ...codegen.shader.dialects import GLSL, Dialect
from ...codegen.shader.names import Names, commented, identifier
from ...codegen.shader.printer import Shader, Typed, literal
from ...codegen.shader.storage import StoredTables
from ...images.texels import ImageSampler
from ...ir.graph import Node, Table, walk_calls
from ...ir.ops import F32, Type
from ...tracing.tracer import lift
from .entries import EntryPoint, Exported, Uniform
from .samplers import Samplers

T = TypeVar("T")

# In all tables together.
MAX_NUMBERS = 65536
MAX_STORED = 2**24

_HELD_BACK = (
    "Some of its noise may shimmer far away, because fading that would change its mean or take "
    "too long. A baked set of maps does not."
)
_SLOWER = (
    "Far pixels are slower, or shimmer more, unless it has these settings: {}. Once you have "
    "chosen others, export again with them."
)


class Printed(NamedTuple):
    code: str  # the tables and functions
    calls: list[str]  # each entry's name
    uniforms: dict[str, Uniform]  # by name; in WGSL, the members of one struct
    numbers: int  # in the tables
    elements: int  # in the tables' constant arrays
    samplers: Samplers
    # For each entry, the uniforms and images that it takes between its parameters and its results.
    passed: list[list[Typed]]


def stem(exported: Exported) -> str:
    return identifier(exported.file.name)


def numbers(values: Sequence[float], type: Type = F32) -> str:
    return ", ".join(literal(value, type) for value in values)


def comment(*paragraphs: str) -> str:
    """An indented paragraph keeps its lines."""
    parts = [text if text[0] == " " else textwrap.fill(text, 97) for text in paragraphs if text]
    return "\n".join(f"// {line}".rstrip() for line in "\n\n".join(parts).splitlines())


def caveats(exported: Exported) -> list[str]:
    """Paragraphs on what differs from the texture. No character of them can end a comment."""
    pairs = (f"{identifier(name)}={value}" for name, value in exported.built_in.items())
    listed = commented(", ".join(pairs))
    measured = ", ".join(
        f"{identifier(uniform.name)}={numbers(uniform.default, uniform.type)}"
        for uniform in exported.uniforms
        if not exported.trial.measured_at.isdisjoint(uniform.nodes)
    )
    return [
        " ".join(exported.stand_ins),
        _HELD_BACK if exported.trial.holds_back else "",
        measured and _SLOWER.format(measured),
        listed and f"Built in, so export again to change them: {listed}.",
    ]


def print_entries(
    dialect: Dialect,
    exported: Exported,
    entries: Sequence[EntryPoint],
    stored: StoredTables | None = None,
    read: Callable[[Uniform, str, int], str] = lambda uniform, code, component: code,
    reserved: Iterable[str] = (),
    define_image: Callable[[Samplers, Shader, str, ImageSampler], None] = Samplers.define,
) -> Printed:
    """`read` may wrap the code that reads a uniform. No uniform gets a `reserved` name."""
    name = stem(exported)
    nodes = list(walk_calls(node for entry in entries for node in entry.outputs))
    tables = dict.fromkeys(node.attr for node in nodes if node.op == "row")
    size, samplers = sum(table.rows.size for table in tables), Samplers(tables, name)
    exported.samplers = samplers
    if size > (MAX_STORED if stored else MAX_NUMBERS):
        raise ValueError(
            f"A shader's tables hold at most {MAX_NUMBERS:,} numbers, or {MAX_STORED:,} as "
            f"wgsl-buffer, not {size:,}."
        )
    names = Names("", reserved)
    named = {
        names.new(dialect.uniform.format(stem=name, name=identifier(uniform.name))): uniform
        for uniform in exported.uniforms
        if not set(uniform.nodes).isdisjoint(nodes)
    }
    reads = {
        node: read(uniform, dialect.uniform_read.format(stem=name, name=member) + axis, k)
        for member, uniform in named.items()
        for k, (axis, node) in enumerate(_components(uniform.nodes))
    }

    def define(shader: Shader, function: str, table: Table) -> None:
        if isinstance(table, ImageSampler):
            define_image(samplers, shader, function, table)
        else:
            (stored.define_table if stored else define_table)(shader, function, table)

    passed = _as_parameters(dialect, named, samplers) if dialect.image_params else {}
    shader = Shader(dialect, f"pyrt_{name}_", reads, define, passed=passed)
    further = [shader.passed_for(entry.outputs) for entry in entries]
    calls = [shader.names.new(entry.role) if entry.role else f"pyrt_{name}" for entry in entries]
    for call, entry, more in zip(calls, entries, further, strict=True):
        params = {
            lift(part): param + axis
            for param, vector in entry.params.items()
            for axis, part in _components(vector)
        }
        body = Body(shader, params, entry.outputs)
        values, results = iter(body.compute(entry.outputs)), []
        for result, width in (entry.results or {"": len(entry.outputs)}).items():
            own, type = list(islice(values, width)), dialect.type(F32, width)
            results.append((result, type, invoke(type, own) if width > 1 else own[0].code))
        typed = [(param, dialect.type(F32, len(parts))) for param, parts in entry.params.items()]
        typed += more
        if entry.results:
            shader.define_procedure(call, typed, results, body.lines)
        else:
            shader.define(call, typed, results[0][1], [*body.lines, f"return {results[0][2]};"])
    code, count = (
        "\n\n".join(shader.definitions),
        sum(map(elements, tables.keys() - samplers.names)),
    )
    return Printed(code, calls, named, size, count, samplers, further)


def _as_parameters(
    dialect: Dialect, uniforms: Mapping[str, Uniform], samplers: Samplers
) -> dict[Node | Table, list[Typed]]:
    passed: dict[Node | Table, list[Typed]] = {}
    for name, uniform in uniforms.items():
        typed = name, dialect.type(uniform.type, len(uniform.nodes))
        passed |= {node: [typed] for node in uniform.nodes}
    for image, name in samplers.names.items():
        passed[image] = [(own.format(name=name), type) for own, type in dialect.image_params]
    return passed


def _components(vector: Sequence[T]) -> Iterable[tuple[str, T]]:
    """Each, with what follows the vector's name to read it."""
    return zip([".x", ".y", ".z", ".w"] if len(vector) > 1 else [""], vector, strict=False)


def described(uniform: Uniform) -> str:
    """Its default and its slider, for a comment."""
    ends = uniform.range and "  (from {:g} to {:g})".format(*uniform.range)
    return numbers(uniform.default, uniform.type) + (ends or "")


def glsl_uniforms(printed: Printed) -> str:
    lines = [
        f"uniform {GLSL.type(uniform.type, len(uniform.nodes))} {name};  // {described(uniform)}"
        for name, uniform in printed.uniforms.items()
    ]
    return "\n".join(lines + printed.samplers.glsl())
