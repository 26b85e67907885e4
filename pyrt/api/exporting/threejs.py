"""A JavaScript module with a Three.js ShaderMaterial around an exported function."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ...codegen.shader.dialects import GLSL
from ...errors.notices import remedy, warn
from ...ir.ops import F32
from ...maths.vec import Vec3
from ...shading.interaction import Surface
from ...shading.parameters import Channels
from ...shading.unlit import look
from ...tracing.tree import leaves
from .entries import SUPPLIED, EntryPoint, Exported, entry
from .text import Printed, built_in, comment, glsl_uniforms, numbers, print_entries, stem

_MODULE = """{head}

import * as THREE from "three";

export function createMaterial({params}) {{
  return new THREE.ShaderMaterial({{
    uniforms: {{{uniforms}
    }},
    vertexShader,
    fragmentShader,{options}
  }});
}}
{loader}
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
    def of(
        printed: Printed, entries: Sequence[EntryPoint], given: Mapping[str, str] = {}
    ) -> Wiring:
        """`given` holds the expressions for any other parameters."""
        # A change across a pixel, such as uv_dx, needs its varying too.
        read = {name.removesuffix("_dx") for each in entries for name in each.params}
        lacked = {name: _default(name) for name in (SUPPLIED.keys() & read) - _FROM_MESH.keys()}
        for name in sorted(lacked):
            warn(
                f"A Three.js mesh has no p.{name}, so it is {lacked[name]} throughout. "
                + BAKE_INSTEAD
            )
        rows = [row for name, row in _FROM_MESH.items() if name in read]
        passed = {name: row[2] for name, row in _FROM_MESH.items()} | lacked | dict(given)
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

    main = entry("", "", shown)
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

    def value(default: tuple[float, ...]) -> str:
        return f"new THREE.Vector3({numbers(default)})" if len(default) > 1 else numbers(default)

    images, loader, on_images = printed.samplers.threejs()
    values = {name: value(uniform.default) for name, uniform in printed.uniforms.items()} | images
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
        uniforms="".join(f"\n      {name}: {{ value: {text} }}," for name, text in values.items()),
        options="".join(f"\n    {option}," for option in options),
        glsl=f"{glsl_uniforms(printed)}\n\n{printed.code}".strip(),
        **code,
    )
