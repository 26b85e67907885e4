"""A JavaScript module with a Three.js ShaderMaterial around an exported function."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ...codegen.shader.dialects import GLSL
from ...errors.notices import remedy, warn
from ...ir.ops import F32, I32
from ...maths.vec import Vec3
from ...shading.interaction import Surface
from ...shading.parameters import Channels
from ...shading.unlit import look
from ...tracing.tree import leaves
from .entries import SUPPLIED, EntryPoint, Exported, Uniform
from .text import Printed, built_in, comment, glsl_uniforms, numbers, print_entries, stem

_MODULE = """{head}

import * as THREE from "three";

class PyrtMaterial extends THREE.ShaderMaterial {{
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
{varyings}{attributes}
void main() {{
  {vary}
  gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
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
}
# For each parameter of a function: its varying, how that is set, and how it is passed.
_FROM_MESH = {
    "p": ("vec3 vPoint", "position", "vPoint"),
    "uv": ("vec2 vPointUv", "uv", "vPointUv"),
    "normal": ("vec3 vPointNormal", "normal", "normalize(vPointNormal)"),
    "vertex_color": ("vec3 vPointColor", "color.rgb", "vPointColor"),
}
# Three.js declares it only for `vertexColors`, which also multiplies the material's colour by it.
_COLOR_ATTRIBUTE = """
#if !defined(USE_COLOR) && !defined(USE_COLOR_ALPHA)
attribute vec3 color;
#endif"""
BAKE_INSTEAD = "To keep it, bake to the model: " + remedy(
    desktop="pyrt bake --model.", site="drop it here, and export it as .glb."
)
_NEED_LIGHT = "normal", "occlusion", "transmission", "clearcoat", "sheen", "anisotropy"
_SEE_THROUGH = ("transparent: true", "side: THREE.DoubleSide", "depthWrite: false")


class Wiring(NamedTuple):
    """GLSL that takes a mesh's own coordinates to the exported functions."""

    varyings: str
    attributes: str  # beside those that Three.js declares
    vary: str  # in the vertex shader
    calls: list[str]

    @staticmethod
    def of(printed: Printed, entries: Sequence[EntryPoint]) -> Wiring:
        # A change across a pixel, such as uv_dx, needs its varying too.
        read = {name.removesuffix("_dx") for each in entries for name in each.params}
        lacked = {name: _default(name) for name in (SUPPLIED.keys() & read) - _FROM_MESH.keys()}
        for name in sorted(lacked):
            warn(
                f"A Three.js mesh has no p.{name}, so it is {lacked[name]} throughout. "
                + BAKE_INSTEAD
            )
        rows = [row for name, row in _FROM_MESH.items() if name in read]
        passed = {name: row[2] for name, row in _FROM_MESH.items()} | lacked | _PIXEL
        return Wiring(
            "\n".join(f"varying {declared};" for declared, _, _ in rows),
            _COLOR_ATTRIBUTE if "vertex_color" in read else "",
            "\n  ".join(f"{declared.split()[1]} = {value};" for declared, value, _ in rows),
            [
                f"{call}({', '.join(passed[name] for name in each.params)})"
                for call, each in zip(printed.calls, entries, strict=True)
            ],
        )


def _default(name: str) -> str:
    """The GLSL for an attribute of a surface that does not measure it."""
    parts = leaves(Surface().measure(SUPPLIED[name], Vec3(0.0, 0.0, 1.0)))
    return f"{GLSL.type(F32, len(parts))}({numbers(parts)})" if parts[1:] else numbers(parts)


def module(exported: Exported) -> str:
    cuts_out = exported.graph.form.parameters.cuts_out

    def shown(p: Vec3) -> Channels:
        return exported.map("color", p) if cuts_out else (*look(p, exported.material), 1.0)

    main = exported.entry("", shown)
    printed = print_entries(GLSL, exported, [main])
    varyings, attributes, vary, (call,) = Wiring.of(printed, [main])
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
        varyings=varyings,
        attributes=attributes,
        vary=vary,
        call=call,
    )


def fill(
    template: str,
    exported: Exported,
    printed: Printed,
    about: str,
    geometry: str,
    options: Sequence[str],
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
    return template.format(
        head=comment(
            f"{stem(exported)}, exported by pyrt as a Three.js material. {about}",
            f"  const geometry = new THREE.{geometry};\n"
            "  scene.add(new THREE.Mesh(geometry, createMaterial()));",
            on_images,
            " ".join(exported.stand_ins),
            built_in(exported),
        ),
        params='folder = ""' if loader else "",
        loader=loader,
        copied=_COPIED,
        uniforms="".join(f"\n      {name}: {{ {text} }}," for name, text in values.items()),
        options="".join(f"\n    {option}," for option in options),
        glsl=f"{glsl_uniforms(printed)}\n\n{printed.code}".strip(),
        **code,
    )
