"""Exported functions as GLSL or WGSL, with their uniforms and a comment on how to use them."""

from __future__ import annotations

import base64
import re
import textwrap
from collections.abc import Sequence
from typing import NamedTuple

from ...codegen.shader.constants import define_table
from ...codegen.shader.dialects import GLSL, WGSL, Dialect
from ...codegen.shader.names import Names, identifier
from ...codegen.shader.printer import Body, Shader, invoke, literal
from ...codegen.shader.storage import StoredTables
from ...images.texels import ImageSampler
from ...ir.graph import Table, walk_calls
from ...ir.ops import F32
from ...tracing.tracer import lift
from ...tracing.tree import leaves
from .entries import SUPPLIED, EntryPoint, Exported, Uniform
from .samplers import Samplers

# In all tables together.
MAX_NUMBERS = 65536
MAX_STORED = 2**24
SLOW_NUMBERS = 256  # from here on, constant arrays cost Mesa's lavapipe seconds


class Printed(NamedTuple):
    code: str  # the tables and functions
    calls: list[str]  # each entry's name
    uniforms: dict[str, Uniform]  # by name; in WGSL, the members of one struct
    numbers: int  # in the tables
    samplers: Samplers


def stem(exported: Exported) -> str:
    return identifier(exported.file.name)


def numbers(values: Sequence[float]) -> str:
    return ", ".join(literal(value, F32) for value in values)


def comment(*paragraphs: str) -> str:
    """An indented paragraph keeps its lines."""
    parts = [text if text[0] == " " else textwrap.fill(text, 97) for text in paragraphs if text]
    return "\n".join(f"// {line}".rstrip() for line in "\n\n".join(parts).splitlines())


def built_in(exported: Exported) -> str:
    """A sentence on the parameters that are no uniforms. No character of it can end a comment."""
    pairs = (f"{identifier(name)}={value}" for name, value in exported.built_in.items())
    listed = re.sub(r"[^\w =,.()+-]", "?", ", ".join(pairs), flags=re.ASCII)
    return f"Built in, so export again to change them: {listed}." if listed else ""


def print_entries(
    dialect: Dialect,
    exported: Exported,
    entries: Sequence[EntryPoint],
    stored: StoredTables | None = None,
) -> Printed:
    name = stem(exported)
    nodes = list(walk_calls(node for entry in entries for node in entry.outputs))
    tables = dict.fromkeys(node.attr for node in nodes if node.op == "row")
    size, samplers = sum(table.rows.size for table in tables), Samplers(tables, name)
    exported.rasters = samplers.rasters
    if size > (MAX_STORED if stored else MAX_NUMBERS):
        raise ValueError(
            f"A shader's tables hold at most {MAX_NUMBERS:,} numbers, or {MAX_STORED:,} as "
            f"wgsl-buffer, not {size:,}."
        )
    names = Names("u_" if dialect is WGSL else f"u_{name}_")
    named = {names.new(u.name): u for u in exported.uniforms if not set(u.nodes).isdisjoint(nodes)}
    owner = f"u_{name}." if dialect is WGSL else ""
    reads = {
        node: owner + member + (f".{axis}" if len(uniform.nodes) > 1 else "")
        for member, uniform in named.items()
        for axis, node in zip("xyz", uniform.nodes, strict=False)
    }

    def define(shader: Shader, function: str, table: Table) -> None:
        if isinstance(table, ImageSampler):
            samplers.define(shader, function, table)
        else:
            (stored.define_table if stored else define_table)(shader, function, table)

    shader = Shader(dialect, f"pyrt_{name}_", reads, define)
    calls = [shader.names.new(entry.role) if entry.role else f"pyrt_{name}" for entry in entries]
    for call, entry in zip(calls, entries, strict=True):
        params = {
            lift(part): f"{param}.{axis}" if len(vector) > 1 else param
            for param, vector in entry.params.items()
            for axis, part in zip("xyz", vector, strict=False)
        }
        body = Body(shader, params, entry.outputs)
        values, type = body.compute(entry.outputs), dialect.type(F32, len(entry.outputs))
        result = invoke(type, values) if len(values) > 1 else values[0].code
        typed = [(param, dialect.type(F32, len(parts))) for param, parts in entry.params.items()]
        shader.define(call, typed, type, [*body.lines, f"return {result};"])
    return Printed("\n\n".join(shader.definitions), calls, named, size, samplers)


def glsl_uniforms(printed: Printed) -> str:
    lines = [
        f"uniform {GLSL.type(F32, len(uniform.nodes))} {name};  // {numbers(uniform.default)}"
        for name, uniform in printed.uniforms.items()
    ]
    return "\n".join(lines + printed.samplers.glsl())


def _wgsl_uniforms(printed: Printed, name: str) -> tuple[str, str]:
    """What to say about the uniforms, and their declaration."""
    if not printed.uniforms:
        return "", ""
    members, floats = [], list[float]()
    for member, uniform in printed.uniforms.items():
        width = len(uniform.nodes)
        floats += [0.0] * (-len(floats) % 4 if width > 1 else 0) + [*uniform.default]
        members.append(f"  {member}: {WGSL.type(F32, width)},  // {numbers(uniform.default)}")
    floats += [0.0] * (-len(floats) % 4)
    advice = (
        f"Bind a uniform buffer to u_{name}, at any group and binding that you have free. "
        f"With the defaults it holds new Float32Array([{numbers(floats)}])."
    )
    binding = f"@group(0) @binding(0) var<uniform> u_{name}: Pyrt_{name};"
    return advice, "\n".join([f"struct Pyrt_{name} {{", *members, "}", binding])


def _wgsl_tables(printed: Printed, stored: StoredTables | None) -> tuple[list[str], str, str]:
    """What to say about the tables, their buffer's declaration, and its contents."""
    if stored is None:
        slow = (
            "Its tables are constant arrays, which some drivers, such as Mesa's lavapipe, take "
            "minutes to compile. For those, export to wgsl-buffer."
        )
        return [slow] if printed.numbers >= SLOW_NUMBERS else [], "", ""
    if not stored.data:
        return [], "", ""
    advice = [
        f"Bind a storage buffer to {stored.name}. Its {len(stored.data):,} bytes are on the last "
        "line, in base64. With this text as `code`:",
        f"  const [, data] = code.match(/^\\/\\/ {stored.name} = (\\S+)/m);\n"
        "  const bytes = Uint8Array.from(atob(data), (c) => c.charCodeAt(0));",
    ]
    contents = f"// {stored.name} = {base64.b64encode(stored.data).decode()}"
    return advice, stored.declaration(binding=1 if printed.uniforms else 0), contents


def standalone(exported: Exported, language: str) -> str:
    dialect, name = GLSL if language == "glsl" else WGSL, stem(exported)
    stored = StoredTables(f"tables_{name}") if language == "wgsl-buffer" else None
    entries = exported.entries()
    printed = print_entries(dialect, exported, entries, stored)
    on_tables, buffer, contents = _wgsl_tables(printed, stored) if dialect is WGSL else ([], "", "")
    usage = "\n".join(
        f"  {call}({', '.join(entry.params)})  gives {entry.meaning}, "
        f"as {dialect.type(F32, len(entry.outputs))}"
        for call, entry in zip(printed.calls, entries, strict=True)
    )
    if dialect is WGSL:
        kind, (advice, declared) = "WGSL", _wgsl_uniforms(printed, name)
        bound = [binding for binding in (declared, buffer) if binding]
        buffer = f"{buffer}\n{printed.samplers.wgsl(len(bound))}".strip()
    else:
        kind, declared = "GLSL ES 3.00", glsl_uniforms(printed)
        advice = "Set every uniform, for each starts at 0. Its default stands beside it."
    head = comment(
        f"{name}, exported by pyrt as {kind}. Paste it into a shader, above the code that calls "
        f"it. For a point p, a {dialect.type(F32, 3)}:",
        usage,
        " ".join(
            f"{name}, a {dialect.type(F32, len(leaves(each.like)))}, is {each.in_shaders}."
            for name, each in SUPPLIED.items()
            if any(name in entry.params for entry in entries)
        ),
        advice if printed.uniforms else "",
        *on_tables,
        printed.samplers.advice(),
        " ".join(exported.stand_ins),
        built_in(exported),
    )
    precision = "precision highp float;\nprecision highp int;" if dialect is GLSL else ""
    parts = head, precision, declared, buffer, printed.code, contents
    return "\n\n".join(filter(None, parts)) + "\n"
