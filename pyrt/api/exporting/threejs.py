"""A JavaScript module with a Three.js ShaderMaterial around an exported function."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from ...codegen.shader.dialects import GLSL
from ...errors.notices import warn
from ...ir.ops import I32
from ...maths.vec import Vec3
from ...shading.parameters import Channels
from ...shading.unlit import look
from .entries import SUPPLIED, EntryPoint, Exported, Uniform
from .losses import lacking
from .text import Printed, caveats, comment, glsl_uniforms, numbers, print_entries, stem

if TYPE_CHECKING:
    from .on_model import OnModel

_MODULE = """{head}

import * as THREE from "three";

class PyrtMaterial extends THREE.ShaderMaterial {{{defaults}
  copy(source) {{
    super.copy(source);
    this.uniforms = copied(source.uniforms);
    return this;
  }}
}}

export function createMaterial({params}) {{
  return new PyrtMaterial({{
    uniforms: {{{uniforms}
    }},
    vertexShader,
    fragmentShader,{options}
  }});
}}
{copied}{loader}
const vertexShader = /* glsl */ `
#include <morphtarget_pars_vertex>
#include <skinning_pars_vertex>
{varyings}{attributes}
void main() {{
  {vary}
  #include <morphinstance_vertex>
  #include <skinbase_vertex>
  #include <begin_vertex>
  #include <morphtarget_vertex>
  #include <skinning_vertex>
  #include <project_vertex>
}}
`;

// The texture alone, for a shader of your own.
export const glsl = /* glsl */ `
{glsl}
`;

const fragmentShader = glsl + /* glsl */ `
{varyings}
void main() {{
  gl_FragColor = {call};
  #include <tonemapping_fragment>
  #include <colorspace_fragment>
}}
`;
"""
_COPIED = """
// A clone shares the images, which may still be loading.
function copied(uniforms) {
  const entries = Object.entries(uniforms).map(([name, { value, ...slider }]) => [
    name,
    { value: value?.isVector3 || value?.isColor ? value.clone() : value, ...slider },
  ]);
  return Object.fromEntries(entries);
}
"""
# The fields of PIXEL, in view space.
_PIXEL = {
    "outward": "faceDirection * normal",
    "view_dx": "dFdx(-vViewPosition)",
    "view_dy": "dFdy(-vViewPosition)",
    "p_dx": "dFdx(vPoint)",
    "p_dy": "dFdy(vPoint)",
    "uv_dx": "dFdx(vPointUv)",
    "uv_dy": "dFdy(vPointUv)",
    "map_uv_dx": "dFdx(vMapsUv)",
    "map_uv_dy": "dFdy(vMapsUv)",
}
# For each parameter of a function: its varying, how that is set, and how it is passed.
_FROM_MESH = {
    "p": ("vec3 vPoint", "position", "vPoint"),
    "uv": ("vec2 vPointUv", "upright(uv)", "vPointUv"),
    "normal": ("vec3 vPointNormal", "normal", "normalize(vPointNormal)"),
    "vertex_color": ("vec3 vPointColor", "color.rgb", "vPointColor"),
    "map_uv": ("vec2 vMapsUv", "upright(uv)", "vMapsUv"),
}
# In the .glb that an export writes, as GLTFLoader names its UV sets.
_AT_REST = {
    "p": "uv3.y == 0.0 && texcoord_4 == vec2(0.0) ? position : vec3(uv2, uv3.x)",
    "normal": "uv3.y == 0.0 && texcoord_4 == vec2(0.0) ? normal : vec3(uv3.y, texcoord_4)",
}
_FACE_NORMAL = (
    "normalize(vPointNormal != vec3(0.0) ? vPointNormal : "
    "cross(dFdx(vPoint), dFdy(vPoint)) * (gl_FrontFacing ? 1.0 : -1.0))"
)
# For each further attribute: what it is on a mesh that lacks it, as in a render, and the macros
# with which Three.js declares it itself.
_ATTRIBUTES: dict[str, tuple[list[int], list[str]]] = {
    "color": ([1, 1, 1], ["USE_COLOR", "USE_COLOR_ALPHA"]),
    **{f"uv{n}": ([0, 0], [f"USE_UV{n}"]) for n in (1, 2, 3)},
    "texcoord_4": ([0, 0], []),
}
_UPRIGHT = """
uniform bool flipV;
vec2 upright(vec2 given) { return vec2(given.x, flipV ? 1.0 - given.y : given.y); }"""
_ON_MODEL = """\
  const material = createMaterial();
  model.traverse((part) => {
    if (part.isMesh) part.material = material;
  });"""
_ON_FLIPPING = (
    "uniforms.flipV.value must be true for a mesh from GLTFLoader, whose v runs down, and false "
    "for others."
)
_NEED_LIGHT = "normal", "occlusion", "transmission", "clearcoat", "sheen", "anisotropy"
_SEE_THROUGH = ("transparent: true", "side: THREE.DoubleSide", "depthWrite: false")


class Wiring(NamedTuple):
    """GLSL that takes a mesh's own coordinates to the exported functions."""

    varyings: str
    attributes: str  # beside those that Three.js declares
    vary: str  # in the vertex shader
    calls: list[str]
    defaults: str  # a field of the material's class
    flips: bool  # whether it reads the uniform flipV

    @staticmethod
    def of(printed: Printed, entries: Sequence[EntryPoint], model: OnModel | None) -> Wiring:
        # A change across a pixel, such as uv_dx, needs its varying too.
        read = {name.removesuffix("_dx") for each in entries for name in each.params}
        lacked = lacking("A Three.js mesh", (SUPPLIED.keys() & read) - _FROM_MESH.keys())
        values = {name: row[1] for name, row in _FROM_MESH.items()}
        passed = {name: row[2] for name, row in _FROM_MESH.items()} | lacked | _PIXEL
        if model:
            values |= _AT_REST if model.filename else {}
            values |= {"map_uv": "upright(uv1)"} if model.map_set else {}
            passed |= {"normal": _FACE_NORMAL} if model.is_flat else {}
        rows = {row[0]: values[name] for name, row in _FROM_MESH.items() if name in read}
        words = set(re.findall(r"\w+", " ".join(rows.values())))
        further = {name: row for name, row in _ATTRIBUTES.items() if name in words}
        defaults = {name: usual for name, (usual, _) in further.items()}
        defaults |= {"normal": [0, 0, 0]} if model and model.is_flat else {}
        listed = ", ".join(f"{name}: {usual}" for name, usual in defaults.items())
        return Wiring(
            "\n".join(f"varying {declared};" for declared in rows),
            "".join(_declared(name, *row) for name, row in further.items())
            + (_UPRIGHT if "upright" in words else ""),
            "\n  ".join(f"{declared.split()[1]} = {value};" for declared, value in rows.items()),
            [
                f"{call}({', '.join([*(passed[name] for name in each.params), *each.results])})"
                for call, each in zip(printed.calls, entries, strict=True)
            ],
            listed and f"\n  defaultAttributeValues = {{ {listed} }};",
            "upright" in words,
        )


def _declared(name: str, usual: Sequence[int], macros: Sequence[str]) -> str:
    line, unless = f"attribute vec{len(usual)} {name};", (f"!defined({x})" for x in macros)
    return f"\n#if {' && '.join(unless)}\n{line}\n#endif" if macros else f"\n{line}"


def module(exported: Exported) -> str:
    cuts_out = exported.graph.form.parameters.cuts_out

    def shown(p: Vec3) -> Channels:
        return exported.map("color", p) if cuts_out else (*look(p, exported.material), 1.0)

    main = exported.entry("", shown)
    printed = print_entries(GLSL, exported, [main])
    wiring = Wiring.of(printed, [main], exported.model)
    if lost := [name for name in _NEED_LIGHT if name in exported.inputs]:
        warn(
            f"An unlit material leaves out {exported.file.name}'s {', '.join(lost)}. The lit "
            "export, threejs-lit, keeps that."
        )
    geometry = "SphereGeometry(2, 64, 32)"
    if exported.graph.axes(lambda outputs: outputs.parameters) == "xz":
        side = exported.file.extent(exported.values)
        geometry = f"PlaneGeometry({side:g}, {side:g}).rotateX(-Math.PI / 2)"
    return fill(
        _MODULE,
        exported,
        printed,
        "It is unlit, and reads the texture at each point of the mesh, in the mesh's own space.",
        geometry,
        _SEE_THROUGH if cuts_out else (),
        wiring,
        attributes=wiring.attributes,
        call=wiring.calls[0],
    )


def fill(
    template: str,
    exported: Exported,
    printed: Printed,
    about: str,
    geometry: str,
    options: Sequence[str],
    wiring: Wiring,
    **code: str,
) -> str:
    """A module's text. `code` goes into the template's own fields."""

    def fields(uniform: Uniform) -> str:
        listed = numbers(uniform.default, uniform.type)
        if not uniform.range:
            return f"value: new THREE.Vector3({listed})"
        step = uniform.param.step or (uniform.type == I32 and 1)
        ends = "min: {:g}, max: {:g}".format(*uniform.range)
        return f"value: {listed}, {ends}" + (f", step: {step:g}" if step else "")

    images, loader, on_images = printed.samplers.threejs()
    values = {name: fields(uniform) for name, uniform in printed.uniforms.items()}
    values |= {name: f"value: {image}" for name, image in images.items()}
    usage = f"  const geometry = new THREE.{geometry};\n"
    usage += "  scene.add(new THREE.Mesh(geometry, createMaterial()));"
    if model := exported.model:
        usage = _ON_MODEL
    if wiring.flips:
        values["flipV"] = f"value: {'true' if model and model.is_gltf else 'false'}"
    return template.format(
        head=comment(
            f"{stem(exported)}, exported by pyrt as a Three.js material. {about}",
            model.advice if model else "",
            usage,
            _ON_FLIPPING if wiring.flips else "",
            on_images,
            *caveats(exported),
        ),
        params='folder = ""' if loader else "",
        loader=loader,
        defaults=wiring.defaults,
        varyings=wiring.varyings,
        vary=wiring.vary,
        copied=_COPIED,
        uniforms="".join(f"\n      {name}: {{ {text} }}," for name, text in values.items()),
        options="".join(f"\n    {option}," for option in options),
        glsl=f"{glsl_uniforms(printed)}\n\n{printed.code}".strip(),
        **code,
    )
