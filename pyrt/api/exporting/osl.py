"""A shader for Blender's Script node, whose outputs are the Principled BSDF's inputs."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from ...codegen.shader.osl import OSL
from ...ir.ops import F32
from ...maths.vec import Vec3
from ...shading.interaction import SurfaceInteraction
from ...shading.parameters import Channels
from ..baking import conversions
from ..baking.blender import SOCKETS
from .converted import burleys_anisotropy
from .entries import SUPPLIED, EntryPoint, Exported, Uniform
from .finishes import Finish, finishes
from .losses import lacking
from .osl_images import define_image, stacked_png
from .osl_script import script
from .text import caveats, comment, numbers, print_entries, stem

_HIDDEN = 'string widget = "null"'
# The inputs through which the mesh reaches the shader.
_INPUTS = {
    "Vector": f'point Vector = transform("object", P) [[ {_HIDDEN} ]]',
    "Vertex_Color": 'color Vertex_Color = 1 [[ string label = "Vertex Color" ]]',
    **{
        name: f'point {name} = 0 [[ string label = "{name.replace("_", " ")}", {_HIDDEN} ]]'
        for name in ("UV", "Map_UV", "Rest_1", "Rest_2", "Rest_3")
    },
}
# On the back of a surface, Cycles turns round N, and the derivatives of what the vertices hold.
_SIDE = "float side = backfacing() ? -1.0 : 1.0;"
_OWN_NORMAL = 'normal own_normal = normalize(transform("object", normal(side * N)));'
_Y_UP = "vector({0}.x, {0}.z, -{0}.y)"  # undoes what Blender's glTF importer does
# That importer also flips each v. A rest normal of zero says that the mesh's own will do.
_AT_REST = [
    "vector rest_normal = vector(1.0 - Rest_2.y, Rest_3.x, 1.0 - Rest_3.y);",
    "int rests = dot(rest_normal, rest_normal) > 0.01 && isconnected(Rest_3);",
]
_PASSED = {
    "uv": "float2(UV.x, UV.y)",
    "map_uv": "float2(Map_UV.x, Map_UV.y)",
    "vertex_color": "vector(Vertex_Color)",
    "outward": "side * N",
    **{f"view_d{axis}": f"D{axis}(P)" for axis in "xy"},
    **{f"p_d{axis}": f"D{axis}(mesh_p)" for axis in "xy"},
    **{
        f"{name.lower()}_d{axis}": f"float2(side * D{axis}({name}.x), side * D{axis}({name}.y))"
        for name in ("UV", "Map_UV")
        for axis in "xy"
    },
}
_FINDS = """// An image that is not where its input says is looked for beside this file.
string found(string image) {
  int exists = 0;
  gettextureinfo(image, "exists", exists);
  return exists ? image : concat(substr(__FILE__, 0, folder_length(__FILE__)), file_name(image));
}"""
_PATHS = """string after_last(string path, string separator) {
  string parts[64];
  return parts[split(path, parts, separator) - 1];
}

string file_name(string path) { return after_last(after_last(path, "/"), "\\\\"); }

int folder_length(string path) { return strlen(path) - strlen(file_name(path)); }"""


def _channels(exported: Exported, p: SurfaceInteraction) -> dict[str, Channels]:
    """By the names of the node's outputs."""
    form, inputs = exported.graph.form, exported.inputs

    def one(kind: str) -> Channels:
        return exported.input(kind, p)

    found = {kind: one(kind) for kind in inputs if kind in SOCKETS and kind != "normal"}
    first, *others = finishes(exported, Finish.at(exported, p))
    found |= _of_finish(exported, p, first)
    further: dict[str, Channels] = {}
    if "anisotropy" in inputs:
        found["tangent"] = exported.grain(p)
    if "sheen" in inputs:
        further["Sheen Weight"] = (1.0,)
    if form.parameters.cuts_out:
        found["opacity"] = one("opacity")
    if form.parameters.emission:
        found["emission"], further["Emission Strength"] = one("emission"), (1.0,)
    if exported.is_bumpy:
        found["normal"] = exported.normal(p)
    if form.bump is not None:
        further["Height"] = one("height")
    if "occlusion" in inputs:
        further["Occlusion"] = one("occlusion")
    named = _by_socket(found) | further
    for k, finish in enumerate(others, 2):
        own = _by_socket(_of_finish(exported, p, finish)) | {"share": (finish.share,)}
        named |= {f"finish{k}_{socket}": channels for socket, channels in own.items()}
    return {socket.replace(" ", "_"): channels for socket, channels in named.items()}


def _of_finish(exported: Exported, p: Vec3, finish: Finish) -> dict[str, Channels]:
    found: dict[str, Channels] = {
        "color": tuple(finish.color),
        "roughness": (finish.roughness,),
        "metallic": (finish.metallic,),
    }
    if "specular" in exported.inputs:
        found["specular"] = (conversions.blenders_specular(finish.specular),)
    if "specular_color" in exported.inputs:
        tint, metallic = exported.input("specular_color", p), finish.metallic
        found["specular_color"] = tuple(conversions.white_on_metal(x, metallic) for x in tint)
    if "anisotropy" in exported.inputs:
        found |= burleys_anisotropy(exported, p, finish.roughness)
    return found


def _by_socket(found: Mapping[str, Channels]) -> dict[str, Channels]:
    return {socket: found[kind] for kind, socket in SOCKETS.items() if kind in found}


def _choice(further: Sequence[str]) -> Iterator[str]:
    """Each of a pixel's samples takes one of its finishes, and Cycles averages their light."""
    if further:
        yield "float chance = hashnoise(P);"
    for own, names in groupby(further, lambda name: name.partition("_")[0]):
        *sockets, share = names
        taken = " ".join(f"{name.removeprefix(own + '_')} = {name};" for name in sockets)
        yield f"if (chance >= 0.0 && chance < {share}) {{ {taken} }}"
        yield f"chance -= {share};"


def _string(text: str) -> str:
    """Nothing that is left can end the string, or the list that holds it in a compiled shader."""
    return '"' + " ".join(re.sub(r"[^\w ,.;:!?'%°()/+-]", " ", text).split()) + '"'


def _input(name: str, uniform: Uniform, uniforms: Sequence[Uniform]) -> str:
    """Blender finds a socket by its label, so one that two share gives way to their names."""
    param, type = uniform.param, OSL.type(uniform.type)
    is_own = [other.param.label for other in uniforms].count(param.label) == 1
    said = [f"string label = {_string(param.label if param.label and is_own else param.name)}"]
    said += [f"string help = {_string(param.help)}"] if param.help else []
    default = numbers(uniform.default, uniform.type)
    if uniform.range is None:
        type, default = "color", f"color({default})"
    else:
        ends = zip(("min", "max"), uniform.range, strict=True)
        said += [f"{type} {key} = {numbers([end], uniform.type)}" for key, end in ends]
    return f"{type} {name} = {default} [[ {', '.join(said)} ]]"


def _type(name: str, width: int) -> str:
    return "float" if width == 1 else "normal" if name in ("Normal", "Tangent") else "color"


def _output(name: str, width: int) -> str:
    return f'output {_type(name, width)} {name} = 0 [[ string label = "{name.replace("_", " ")}" ]]'


def _from_mesh(exported: Exported, entry: EntryPoint) -> Iterator[str]:
    """Statements that give each of the entry's parameters a variable."""
    model = exported.model
    # Blender's other importers leave a mesh's own coordinates as they are in the file.
    axes = _Y_UP if not model or model.is_gltf else "vector({0})"
    passed = {"p": axes.format("Vector"), "normal": axes.format("own_normal"), **_PASSED}
    passed |= lacking("A Blender mesh", (entry.params.keys() & SUPPLIED.keys()) - passed.keys())
    yield _SIDE
    if "normal" in entry.params:
        yield _OWN_NORMAL
    if model and model.filename:
        yield from _AT_REST
        passed["p"] = f"rests ? vector(Rest_1.x, 1.0 - Rest_1.y, Rest_2.x) : {passed['p']}"
        passed |= {x: f"(rests ? side : 1.0) * {passed[x]}" for x in ("p_dx", "p_dy")}
        passed["normal"] = f"rests ? normalize(rest_normal) : {passed['normal']}"
    for name, parts in entry.params.items():
        yield f"{OSL.type(F32, len(parts))} mesh_{name} = {passed[name]};"


def shader(exported: Exported) -> str:
    name, model = stem(exported), exported.model
    entry = exported.entry("", lambda p: _channels(exported, p))
    lines = list(_from_mesh(exported, entry))
    # `normal` is a type.
    entry = entry._replace(params={f"mesh_{own}": x for own, x in entry.params.items()})
    printed = print_entries(OSL, exported, [entry], define_image=define_image)
    bound = printed.samplers.copied("osl_image", stacked_png)
    passed = [f"found({own})" if own in bound else own for own, _ in printed.passed[0]]
    further = {own: x for own, x in entry.results.items() if own.startswith("finish")}
    lines += [f"{_type(own, width)} {own} = 0;" for own, width in further.items()]
    lines.append(f"{printed.calls[0]}({', '.join([*entry.params, *passed, *entry.results])});")
    lines += _choice(list(further))
    if "Normal" in entry.results:
        lines.append("Normal *= side;")

    read = set(re.findall(r"\w+", " ".join(lines)))
    sockets = [
        *(declared for own, declared in _INPUTS.items() if own in read),
        *(_input(own, uniform, exported.uniforms) for own, uniform in printed.uniforms.items()),
        *(
            f'string {own} = "//{file}" [[ string label = "Image {k}" ]]'
            for k, (own, file) in enumerate(bound.items(), 1)
        ),
        *(_output(own, width) for own, width in entry.results.items() if own not in further),
    ]
    main = "shader material_{}(\n  {}\n) {{\n  {}\n}}".format(
        name, ",\n  ".join(sockets), "\n  ".join(lines)
    )
    numbered = {"UV": 0, "Map_UV": model.map_set if model else 0}
    numbered |= {f"Rest_{k}": k + 1 for k in (1, 2, 3)}
    uv_sets = {own: number for own, number in numbered.items() if own in read}
    worn = (model.filename or "the model") if model else None
    exported.beside = lambda file: {f"{file}.py": script(name, file, bound, uv_sets, worn)}
    head = comment(
        f"{name}, exported by pyrt as a shader for Blender's Script node. It reads the texture at "
        "each point of the mesh, in the mesh's own space.",
        "Run the .py file beside it in Blender's Text Editor. That makes the material, and puts it "
        "on the selected objects.",
        model.advice if model else "",
        *caveats(exported),
    )
    finds = [_PATHS, _FINDS] if bound else []
    parts = head, OSL.helpers_for(printed.code + main), *finds, printed.code, main
    return "\n\n".join(filter(None, parts)) + "\n"
