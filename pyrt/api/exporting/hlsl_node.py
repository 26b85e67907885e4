"""An HLSL include file for a node of an engine's material editor: its pins and its functions."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from typing import NamedTuple

from ...codegen.shader.dialects import Dialect
from ...codegen.shader.names import commented
from ...ir.ops import F32, I32
from ...shading.interaction import SurfaceInteraction
from ...shading.parameters import Channels
from .entries import EntryPoint, Exported, Uniform
from .losses import lacking
from .text import Printed, caveats, comment, described, numbers, print_entries, stem


class Pin(NamedTuple):
    name: str
    type: str  # in HLSL
    said: str  # what to connect it to


class Editor(NamedTuple):
    """The texts with `{}` are templates of code."""

    engine: str
    dialect: Dialect
    results: Callable[[Exported, SurfaceInteraction], Mapping[str, Channels]]  # by the pins' names
    direction: str  # from the engine's object space to glTF's axes
    unit: float  # the engine's unit of length, in metres
    v_is_up: bool
    sources: Mapping[str, str]  # the node that gives each of `_MESH`, and "UV" for any UV set
    types: Mapping[str, str]  # the editor's word for each of HLSL's
    image: Callable[[str], tuple[str, str]]  # an image's parameters, and its texture and sampler
    function: Callable[[str, Sequence[str], Sequence[Pin], Sequence[str]], str]
    steps: Callable[[str, Sequence[Pin], Sequence[Pin]], str]  # how the node calls a function
    opening: str  # how to make the node
    on_images: str


# Each input that the mesh can give, in the order of the pins.
_MESH = {
    **dict.fromkeys(("Position", "ObjectNormal", "WorldPosition", "WorldNormal"), "float3"),
    **{f"UV{k}": "float2" for k in range(5)},
    "VertexColor": "float3",
}
_IMAGE = "Texture2D"
MAX_ELEMENTS = 4096  # Direct3D 11 keeps all of a shader's constant arrays in one buffer


def include_file(editor: Editor, exported: Exported) -> str:
    name, entry = stem(exported), exported.entry("", partial(editor.results, exported))
    printed = print_entries(editor.dialect, exported, [entry])
    if printed.elements > MAX_ELEMENTS:
        raise ValueError(
            f"An HLSL shader's tables hold at most {MAX_ELEMENTS:,} elements, which is Direct3D "
            f"11's limit, not {printed.elements:,}. Use fewer seeds of Perlin and noise1d, or put "
            "the pattern in a pyrt.Raster, which becomes an image."
        )
    lines, arguments = _wiring(editor, exported, entry)
    used = set(re.findall(r"\w+", " ".join([*lines, *arguments])))
    mesh = [Pin(x, type, _source(editor, x)) for x, type in _MESH.items() if x in used]
    samplers = printed.samplers
    images = [Pin(own, _IMAGE, samplers.said(image)) for image, own in samplers.names.items()]
    sliders = [_slider(editor, own, uniform) for own, uniform in printed.uniforms.items()]
    outputs = [Pin(x, editor.dialect.type(F32, width), "") for x, width in entry.results.items()]

    def function(called: str, inputs: Sequence[Pin]) -> str:
        params = [editor.image(x.name)[0] if x in images else f"{x.type} {x.name}" for x in inputs]
        passed = [*arguments, *_settings(editor, printed, inputs), *entry.results]
        call = f"{printed.calls[0]}({', '.join(passed)});"
        return editor.function(called, params, outputs, [*lines, call])

    plain, adjustable = f"Pyrt_{name}", f"PyrtSliders_{name}"
    on_sliders = (
        "That shows the parameters' defaults. To change them, use this instead:",
        editor.steps(adjustable, [*mesh, *images, *sliders], outputs),
        _table(editor, "Further inputs, with their defaults:", sliders),
    )
    head = comment(
        f"{name}, exported by pyrt for {editor.engine}. {editor.opening}",
        editor.steps(plain, [*mesh, *images], outputs),
        _table(editor, "Inputs, in this order:", [*mesh, *images]),
        _table(editor, "Outputs, in this order:", outputs),
        *(on_sliders if sliders else ()),
        editor.on_images * bool(images),
        exported.model.advice if exported.model else "",
        *caveats(exported),
    )
    parts = [
        head,
        f"#ifndef PYRT_INCLUDED_{name}\n#define PYRT_INCLUDED_{name}",
        printed.code,
        function(plain, [*mesh, *images]),
        function(adjustable, [*mesh, *images, *sliders]) if sliders else "",
        "#endif",
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _wiring(editor: Editor, exported: Exported, entry: EntryPoint) -> tuple[list[str], list[str]]:
    """The statements that take the pins to pyrt's axes, and the entry's own arguments."""

    def uv(k: int, v_up: bool = True) -> str:
        return f"UV{k}" if v_up == editor.v_is_up else f"float2(UV{k}.x, 1.0 - UV{k}.y)"

    model, scale = exported.model, f" * {editor.unit}" * (editor.unit != 1)
    values = {
        "p": editor.direction.format("Position") + scale,
        "uv": uv(0),
        "normal": f"normalize({editor.direction.format('ObjectNormal')})",
        "vertex_color": "VertexColor",
        "map_uv": uv(model.map_set if model else 0),
        "outward": "normalize(WorldNormal)",
        "view": "WorldPosition",
    }
    if model and model.filename:
        # The importer has treated these as UVs, so they are read with glTF's v.
        values["p"] = f"float3({uv(2, False)}, UV3.x)"
        values["normal"] = f"normalize(float3({uv(3, False)}.y, {uv(4, False)}))"
    bases = {name: re.sub("_d[xy]$", "", name) for name in entry.params}
    lacked = lacking(f"A mesh in {editor.engine}", set(bases.values()) - values.keys())
    widths = {bases[name]: len(parts) for name, parts in entry.params.items()}
    lines = [
        f"{editor.dialect.type(F32, width)} {name} = {(values | lacked)[name]};"
        for name, width in widths.items()
    ]
    return lines, [x if x == base else f"dd{x[-1]}({base})" for x, base in bases.items()]


def _source(editor: Editor, pin: str) -> str:
    return editor.sources["UV"].format(pin[2:]) if pin.startswith("UV") else editor.sources[pin]


def _slider(editor: Editor, name: str, uniform: Uniform) -> Pin:
    """A pin holds no integer, so the seed's is a float."""
    said = described(uniform) + "  (a linear colour)" * (uniform.range is None)
    if not name.endswith(f"_{uniform.name}"):
        said += f"  (for {commented(uniform.name)})"
    return Pin(name, editor.dialect.type(F32, len(uniform.nodes)), said)


def _settings(editor: Editor, printed: Printed, inputs: Sequence[Pin]) -> Iterable[str]:
    """The entry's uniforms and images. A uniform that is none of the `inputs` has its default."""
    pins = {pin.name for pin in inputs}
    for name, type in printed.passed[0]:
        if uniform := printed.uniforms.get(name):
            given = f"int(round({name}))" if uniform.type == I32 else name
            yield given if name in pins else f"{type}({numbers(uniform.default, uniform.type)})"
        elif type == _IMAGE:
            yield editor.image(name)[1]


def _table(editor: Editor, title: str, pins: Sequence[Pin]) -> str:
    width = max((len(pin.name) for pin in pins), default=0)
    rows = (f"    {x.name:{width}}  {editor.types[x.type]:12}  {x.said}" for x in pins)
    return "\n".join([f"  {title}", *rows])
