"""A spatial shader that feeds a texture's material to Godot's own lighting."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from ...codegen.shader.godot import GODOT, is_reserved
from ...codegen.shader.names import identifier
from ...codegen.shader.printer import block
from ...ir.graph import Node
from ...ir.ops import BOOL, F32, I32
from ...maths.colors import to_srgb
from ...noise.fading import unfaded
from ...shading.interaction import SurfaceInteraction
from ...shading.parameters import Channels
from ...tracing.tracer import Tracer, lift
from ..baking import conversions
from .converted import burleys_anisotropy, grey_reflectance
from .entries import SUPPLIED, EntryPoint, Exported, Uniform
from .finishes import Finish, finishes
from .godot_files import eight_bit_png, material_files, with_deep_images_as_rasters
from .godot_finishes import as_one, skys_roughness, varyings
from .godot_light import for_light, light_function, lighting
from .losses import lacking, lost_hue, note_lost
from .pixels import PIXEL
from .text import caveats, comment, numbers, print_entries, stem

if TYPE_CHECKING:
    from .on_model import OnModel

MAX_NUMBERS = 16384  # with twice as many in its constant arrays, a driver draws nothing right

# Godot lets no parameter or variable have a uniform's name. These are the code's own.
_OWN = re.compile(r"[avk]\d+|i|c|srgb|bits|(pyrt|t)_\w+")

# For each parameter of the function: its varying, how that is set, and how it is passed.
_VARYINGS = {
    "p": ("vec3 pyrt_p", "VERTEX", "pyrt_p"),
    "uv": ("vec2 pyrt_uv", "vec2(UV.x, 1.0 - UV.y)", "pyrt_uv"),
    "normal": ("vec3 pyrt_normal", "NORMAL", "normalize(pyrt_normal)"),
    "map_uv": ("vec2 pyrt_map_uv", "vec2(UV.x, 1.0 - UV.y)", "pyrt_map_uv"),
    # Where both sides are drawn, Godot turns NORMAL round on the back.
    "outward": (
        "vec3 pyrt_outward",
        "mat3(VIEW_MATRIX) * MODEL_NORMAL_MATRIX * NORMAL",
        "pyrt_side * pyrt_smooth",
    ),
}
_PASSED = {
    "vertex_color": "COLOR.rgb",
    **{f"view_d{axis}": f"dFd{axis}(VERTEX)" for axis in "xy"},
    **{
        f"{name}_d{axis}": f"dFd{axis}(pyrt_{name})"
        for name in ("p", "uv", "map_uv")
        for axis in "xy"
    },
}
# Godot loads TEXCOORD_2 to 4 as CUSTOM0 and CUSTOM1. A mesh that lacks them has zeros, but for w.
_NO_REST = "CUSTOM0.xyz == vec3(0.0) && CUSTOM0.w >= 0.0 && CUSTOM1.xy == vec2(0.0)"
_AT_REST = {
    "p": f"({_NO_REST}) ? VERTEX : CUSTOM0.xyz",
    "normal": f"({_NO_REST}) ? NORMAL : vec3(CUSTOM0.w, CUSTOM1.xy)",
}
_SIDE = (
    "vec3 pyrt_smooth = normalize(NORMAL);",
    "float pyrt_side = sign(dot(pyrt_smooth, pyrt_outward));",
)
# Godot gives a mesh that has no normals the same one everywhere. glTF asks for each face's own.
_FACETED = (
    "vec3 pyrt_face = cross(dFdx(VERTEX), dFdy(VERTEX));",
    "vec3 pyrt_eye = PROJECTION_MATRIX[3][3] == 1.0 ? vec3(0.0, 0.0, 1.0) : -VERTEX;",
    "float pyrt_turn = sign(dot(pyrt_face, pyrt_eye));",
    "vec3 pyrt_smooth = pyrt_turn * normalize(pyrt_face);",
    "float pyrt_side = FRONT_FACING ? 1.0 : -1.0;",
    "NORMAL = pyrt_smooth;",
)
_FACE_NORMAL = "pyrt_side * pyrt_turn * normalize(cross(dFdx(pyrt_p), dFdy(pyrt_p)))"
# How each result is used, if it is not just put in the variable of its name.
_USES = {
    "albedo": ["ALBEDO = pyrt_output_color({});"],
    "emission": ["EMISSION = pyrt_output_color({});"],
    "bumped": ["NORMAL = pyrt_side * {};"],
    "grain": [
        "BINORMAL = normalize(cross(NORMAL, {}));",
        "TANGENT = normalize(cross(BINORMAL, NORMAL));",
    ],
}
_GODOTS_OWN = "clearcoat", "anisotropy"  # each renderer lights these in its own way
# Godot's clear coat follows NORMAL, and stays smooth over a NORMAL_MAP. This map leads back to the
# bump's normal, to which TANGENT and BINORMAL are still at right angles, as anisotropy needs.
_UNDER_COAT = (
    "NORMAL = pyrt_smooth;",
    "NORMAL_MAP = 0.5 - 0.5 * normalize(vec3(dot(NORMAL, TANGENT), dot(NORMAL, BINORMAL), -1.0));",
)


def _channels(exported: Exported, p: SurfaceInteraction) -> dict[str, Channels]:
    """By the names of Godot's variables, in the order in which they must be set."""
    form, inputs = exported.graph.form.parameters, exported.inputs

    def one(kind: str) -> Channels:
        return exported.input(kind, p)

    reflectance = np.minimum(grey_reflectance(exported, p), conversions.GODOTS_REFLECTANCE)
    own = Finish.at(exported, p)._replace(specular=reflectance)
    found = _finish(finishes(exported, own), inputs.keys().isdisjoint(_GODOTS_OWN))
    if form.cuts_out:
        found["alpha"] = _alpha(exported, p)
    if form.emission:
        found["emission"] = one("emission")
    if "occlusion" in inputs:
        found["ao"] = one("occlusion")
    if "clearcoat" in inputs:
        width = conversions.godots_coat_roughness(*one("clearcoat_roughness"))
        found |= {"clearcoat": one("clearcoat"), "clearcoat_roughness": (np.clip(width, 0, 1),)}
    if "anisotropy" in inputs:
        found |= burleys_anisotropy(exported, p, own.roughness)
    if exported.is_bumpy:
        found["bumped"] = exported.normal(p)
    if "anisotropy" in inputs or {"bumped", "clearcoat"} <= found.keys():
        found["grain"] = exported.grain(p)
    return found


def _finish(shared: Sequence[Finish], can_light: bool) -> dict[str, Channels]:
    one, further = shared[0], dict[str, Channels]()
    if len(shared) > 1:
        one = as_one(shared)
        if can_light:
            one = one._replace(roughness=skys_roughness(shared))
            further = dict(varyings(shared, one))
    return {
        "roughness": (one.roughness,),
        "albedo": tuple(one.color),
        "metallic": (one.metallic,),
        "specular": (conversions.godots_specular(one.specular),),
        **further,
    }


def _alpha(exported: Exported, p: SurfaceInteraction) -> Channels:
    """A hard cut does not fade: the scissor would take all of a mean that is under a half."""
    (alpha,) = exported.map("opacity", p)
    (whole,) = unfaded([lift(alpha, F32)])
    return (Tracer(whole) if _is_hard(whole) else alpha,)


def _is_hard(opacity: Node) -> bool:
    """Whether it is 0 or 1 everywhere, as a comparison or `np.where(hole, 0, 1)` is."""
    pending, seen = [opacity], set()
    while pending:
        if (node := pending.pop()) in seen or node.type == BOOL:
            continue
        seen.add(node)
        if node.op == "select":
            pending += node.args[1:]
        elif node.op in ("min", "max", "mul", "convert"):
            pending += node.args
        elif node.op != "const" or node.value not in (0, 1):
            return False
    return True


def _declaration(name: str, uniform: Uniform) -> str:
    param, type = uniform.param, GODOT.type(uniform.type, len(uniform.nodes))
    if uniform.range is None:
        hint, default = (
            "source_color",
            f"vec3({numbers([float(to_srgb(x)) for x in uniform.default])})",
        )
    else:
        # The inspector's usual step of 0.001 is too coarse for a bump's depth.
        fine = min(10 ** np.floor(np.log10(np.ptp(uniform.range) or 1) - 3), 0.001)
        step = param.step or (1 if uniform.type == I32 else fine)
        hint = f"hint_range({numbers([*uniform.range, step], uniform.type)})"
        default = numbers(uniform.default, uniform.type)
    said = param.help or param.label * (param.label.lower() != name.replace("_", " "))
    # Nothing that is left can end the comment, or start a directive or a tooltip's markup.
    words = " ".join(re.sub(r"[^\w ,.;:!?'%°()+-]", " ", said).split())
    return f"/** {words} */\n" * bool(words) + f"uniform {type} {name} : {hint} = {default};"


def _read(uniform: Uniform, code: str, component: int) -> str:
    name, dot, axis = code.partition(".")
    return f"pyrt_source_color({name}).{axis}" if dot else code


def _stages(entry: EntryPoint, call: str, is_hard: bool, model: OnModel | None) -> Iterator[str]:
    read = {name.removesuffix("_dx").removesuffix("_dy") for name in entry.params}
    if {"pyrt_bumped", "pyrt_grain"} & entry.results.keys():
        read.add("outward")
    rows = {name: row for name, row in _VARYINGS.items() if name in read}
    passed = {name: row[2] for name, row in rows.items()} | _PASSED
    passed |= lacking("A Godot mesh", (read & SUPPLIED.keys()) - passed.keys())
    values = {name: row[1] for name, row in rows.items()}
    if model and model.filename:
        values |= _AT_REST
    if model and model.map_set:
        values["map_uv"] = "vec2(UV2.x, 1.0 - UV2.y)"
    kept = for_light(entry)
    declared = [row[0] for row in rows.values()]
    declared += [f"{GODOT.type(F32, width)} {name}" for name, width in kept.items()]
    yield "\n".join(f"varying {each};" for each in declared)
    yield block("void vertex() {", [f"pyrt_{name} = {values[name]};" for name in rows])
    lines: list[str] = [*_SIDE] if "outward" in read else []
    if model and model.lacks_normals:
        lines = [*_FACETED]
        passed |= {"normal": _FACE_NORMAL} if model.is_flat else {}
    lines += [f"{GODOT.type(F32, width)} {name};" for name, width in entry.results.items()]
    lines.append(f"{call}({', '.join([*map(passed.__getitem__, entry.params), *entry.results])});")
    for name in entry.results:
        own = name.removeprefix("pyrt_")
        usual = f"{name}_lit" if f"{name}_lit" in kept else own.upper()
        lines += [use.format(name) for use in _USES.get(own, [usual + " = {};"])]
    if {"pyrt_bumped", "pyrt_clearcoat"} <= entry.results.keys():
        lines += _UNDER_COAT
    yield block("void fragment() {", lines + ["ALPHA_SCISSOR_THRESHOLD = 0.5;"] * is_hard)


def _note_losses(exported: Exported) -> None:
    inputs, losses = exported.inputs, conversions.Converted()
    lacked = [name for name in ("transmission", "sheen") if name in inputs]
    losses.lose(conversions.DROPPED, *lacked, *lost_hue(exported))
    if "clearcoat" in inputs and (roughness := inputs["clearcoat_roughness"].numbers):
        losses.clipped(
            conversions.godots_coat_roughness(np.array(roughness)), "clearcoat_roughness"
        )
    for how, names in losses.losses.items():
        note_lost("Godot", exported, names, how)


def shader(exported: Exported) -> str:
    def results(p: SurfaceInteraction) -> dict[str, Channels]:
        return {f"pyrt_{name}": x for name, x in _channels(exported, p).items()}

    # With no role, the function of smooth.py would have the name of the variable pyrt_smooth.
    entry = with_deep_images_as_rasters(exported.entry("material", results))
    taken = {*entry.params, *PIXEL._fields}
    names = (identifier(uniform.name) for uniform in exported.uniforms)
    reserved = [x for x in names if x in taken or is_reserved(x) or _OWN.fullmatch(x)]
    lights = [lighting(kept)] if (kept := for_light(entry)) else []
    printed = print_entries(GODOT, exported, [entry, *lights], read=_read, reserved=reserved)
    if printed.numbers > MAX_NUMBERS:
        raise ValueError(
            f"A Godot shader's tables hold at most {MAX_NUMBERS:,} numbers, not "
            f"{printed.numbers:,}. Put a long table in a pyrt.Raster, which becomes an image."
        )
    bound = printed.samplers.copied("image", eight_bit_png)
    exported.beside = partial(material_files, bound)
    _note_losses(exported)

    modes, is_hard = "", False
    if exported.graph.form.parameters.cuts_out:
        is_hard = _is_hard(exported.entry("", partial(_alpha, exported)).outputs[0])
        modes = "\nrender_mode cull_disabled" + (";" if is_hard else ", depth_prepass_alpha;")
    uniforms = [_declaration(name, uniform) for name, uniform in printed.uniforms.items()]
    uniforms += [f"uniform sampler2D {x} : filter_nearest, repeat_disable;" for x in bound]
    code = [printed.code, *_stages(entry, printed.calls[0], is_hard, exported.model)]
    code += map(light_function, lights, printed.calls[1:])
    parts = [
        comment(
            f"{stem(exported)}, exported by pyrt as a shader for Godot 4. It reads the texture at "
            "each point of the mesh, in the mesh's own space.",
            exported.model.advice if exported.model else "",
            "Use the .tres file beside it, which binds its images. Keep their .import files: the "
            "images must not be compressed."
            if bound
            else "Give it to a ShaderMaterial, and find its parameters in the inspector.",
            *caveats(exported),
        ),
        f"shader_type spatial;{modes}",
        "\n".join(uniforms),
        GODOT.helpers_for("\n".join(code)),
        *code,
    ]
    return "\n\n".join(filter(None, parts)) + "\n"
