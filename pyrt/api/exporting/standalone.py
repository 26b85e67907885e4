"""Plain GLSL or WGSL functions, with their uniforms and a comment on how to use them."""

from __future__ import annotations

import base64
from collections.abc import Callable, Mapping
from functools import partial
from typing import NamedTuple

from ...codegen.shader.dialects import GLSL, WGSL, Dialect
from ...codegen.shader.printer import literal
from ...codegen.shader.spellings import Rank, Text
from ...codegen.shader.storage import StoredTables
from ...ir.ops import BOOL, F32, I32
from ...tracing.tree import leaves
from .entries import SUPPLIED, EntryPoint, Exported, Uniform
from .text import Printed, caveats, comment, described, glsl_uniforms, numbers, print_entries, stem

SLOW_NUMBERS = 256  # from here on, arrays in the code cost Mesa's lavapipe seconds

_FILTERED = (
    "In a fragment shader, call the _filtered functions, in which noise that is finer than a pixel "
    "fades out and does not shimmer. For p_dx and p_dy pass {0}(p) and {1}(p), and likewise for uv."
)


class _Declared(NamedTuple):
    """What a language puts around the functions."""

    advice: list[str]
    head: list[str]
    tail: str = ""


def glsl(exported: Exported) -> str:
    def declared(printed: Printed) -> _Declared:
        advice = "Each uniform's default stands beside it." * bool(printed.uniforms)
        precision = "precision highp float;\nprecision highp int;"
        return _Declared([advice], [precision, glsl_uniforms(printed)])

    return _text(exported, GLSL, "GLSL ES 3.00", ("dFdx", "dFdy"), declared)


def wgsl(exported: Exported, buffered: bool = False) -> str:
    stored = StoredTables(f"tables_{stem(exported)}") if buffered else None

    def declared(printed: Printed) -> _Declared:
        advice, uniforms = _wgsl_uniforms(printed, stem(exported))
        on_tables, buffer, contents = _wgsl_tables(printed, stored)
        samplers = printed.samplers.wgsl(bool(uniforms) + bool(buffer))
        head = [uniforms, f"{buffer}\n{samplers}".strip()]
        return _Declared([advice, *on_tables], head, contents)

    return _text(exported, WGSL, "WGSL", ("dpdx", "dpdy"), declared, stored)


def _text(
    exported: Exported,
    dialect: Dialect,
    language: str,
    derivatives: tuple[str, str],
    declare: Callable[[Printed], _Declared],
    stored: StoredTables | None = None,
) -> str:
    name, entries = stem(exported), exported.entries()
    filtered = list(filter(None, map(exported.filtered, entries)))
    entries += filtered
    unset = f"pyrt_unset_{name}"
    printed = print_entries(dialect, exported, entries, stored, partial(_read, dialect, unset))
    # A seed's uniform is added to the exported seed, so that it is right until someone sets it.
    uniforms = {
        k: u._replace(default=(0,)) if u.type == I32 else u for k, u in printed.uniforms.items()
    }
    declared = declare(printed._replace(uniforms=uniforms))
    test = _all_zero(dialect, name, unset, uniforms)
    seeds = [
        (k, u.default[0]) for k, u in printed.uniforms.items() if u.type == I32 and u.default[0]
    ]
    head = comment(
        f"{name}, exported by pyrt as {language}. Paste it into a shader, above the code that "
        f"calls it. For a point p, a {dialect.type(F32, 3)}:",
        _usage(dialect, printed, entries),
        " ".join(
            f"{name}, a {dialect.type(F32, len(leaves(each.like)))}, is {each.in_shaders}."
            for name, each in SUPPLIED.items()
            if any(name in entry.params for entry in entries)
        ),
        _FILTERED.format(*derivatives) * bool(filtered),
        " ".join(
            [
                "While all its parameters are 0, it shows their defaults. Once you set one, set "
                "them all. For all zeros, make one 1e-30." * bool(test),
                *(f"{member} is added to the seed, {seed}." for member, seed in seeds),
            ]
        ).strip(),
        *declared.advice,
        printed.samplers.advice(),
        _on_model(exported, entries),
        *caveats(exported),
    )
    parts = head, *declared.head, test, printed.code, declared.tail
    return "\n\n".join(filter(None, parts)) + "\n"


def _on_model(exported: Exported, entries: list[EntryPoint]) -> str:
    if not (model := exported.model):
        return ""
    said = [model.advice, "Pass each vertex's position and normal as its mesh has them."]
    if model.filename:
        said[1] = (
            "For p pass (TEXCOORD_2.xy, TEXCOORD_3.x), and for a normal (TEXCOORD_3.y, "
            "TEXCOORD_4.xy)."
        )
    if any("map_uv" in entry.params for entry in entries):
        said.append(f"map_uv is UV set {model.map_set}.")
    if model.is_gltf and any("uv" in name for entry in entries for name in entry.params):
        said.append("glTF's v runs down, so pass UVs as (u, 1 - v).")
    return " ".join(said)


def _usage(dialect: Dialect, printed: Printed, entries: list[EntryPoint]) -> str:
    return "\n".join(
        f"  {call}({', '.join(entry.params)})  gives {entry.meaning}, "
        f"as {dialect.type(F32, len(entry.outputs))}"
        for call, entry in zip(printed.calls, entries, strict=True)
    )


def _read(dialect: Dialect, unset: str, uniform: Uniform, code: str, component: int) -> str:
    """These languages give a uniform no default."""
    if not (default := uniform.default[component]):
        return code
    usual = Text(literal(default, uniform.type), Rank.UNARY)
    if uniform.type == I32:
        return dialect.primitives["add", None](Text(code), usual).within(Rank.ATOM)
    select = dialect.primitives.get(("select", uniform.type), dialect.primitives["select", None])
    return select(Text(f"{unset}()"), usual, Text(code)).within(Rank.ATOM)


def _all_zero(dialect: Dialect, name: str, unset: str, uniforms: Mapping[str, Uniform]) -> str:
    """The function that tells whether no parameter has been set, if any default needs it."""
    floats = {member: uniform for member, uniform in uniforms.items() if uniform.type == F32}
    if not any(any(uniform.default) for uniform in floats.values()):
        return ""
    parts = [
        (f"abs({dialect.uniform_read.format(stem=name, name=member)}{axis})")
        for member, uniform in floats.items()
        for axis in ([".x", ".y", ".z"] if uniform.nodes[1:] else [""])
    ]
    head = dialect.function.format(name=unset, params="", type=dialect.type(BOOL))
    return f"{head}\n  return {' + '.join(parts)} == 0.0;\n}}"


def _wgsl_uniforms(printed: Printed, name: str) -> tuple[str, str]:
    """What to say about the uniforms, and their declaration."""
    if not printed.uniforms:
        return "", ""
    members, floats = [], list[float]()
    for member, uniform in printed.uniforms.items():
        width = len(uniform.nodes)
        floats += [0.0] * (-len(floats) % 4 if width > 1 else 0) + [*uniform.default]
        members.append(f"  {member}: {WGSL.type(uniform.type, width)},  // {described(uniform)}")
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
            "Its tables are arrays in the code, which some drivers, such as Mesa's lavapipe, take "
            "long to compile. For those, export to wgsl-buffer."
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
