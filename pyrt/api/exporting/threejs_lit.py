"""A JavaScript module that feeds a texture's material to Three.js's own physical shading."""

from __future__ import annotations

from functools import partial

from ...codegen.shader.dialects import GLSL
from ...maths.vec import Vec3
from ...shading.parameters import Channels, rgb
from . import threejs_finishes
from .entries import EntryPoint, Exported
from .text import print_entries
from .threejs import Wiring, fill
from .threejs_finishes import BEFORE_LIGHTS

_MODULE = """{head}

import * as THREE from "three";

// A class of its own, so that clone() keeps the texture.
class PyrtMaterial extends THREE.MeshPhysicalMaterial {{
  uniforms = {{}};{defaults}

  copy(source) {{
    this.uniforms = copied(source.uniforms);
    return super.copy(source);
  }}

  customProgramCacheKey() {{
    return glsl;
  }}

  onBeforeCompile(shader) {{
    Object.assign(shader.uniforms, this.uniforms);
    shader.vertexShader = extend(shader.vertexShader, vertex);
    shader.fragmentShader = extend(shader.fragmentShader, fragment);
  }}
}}

export function createMaterial({params}) {{
  const material = new PyrtMaterial({{{options}
  }});
  material.uniforms = {{{uniforms}
  }};
  return material;
}}
{copied}{loader}
// Puts each piece of code after the chunk that it names.
function extend(shader, pieces) {{
  for (const [chunk, code] of Object.entries(pieces)) {{
    const line = `#include <${{chunk}}>`;
    if (!shader.includes(line)) throw new Error(`This version of Three.js lacks ${{line}}.`);
    shader = shader.replace(line, () => `${{line}}\\n${{code}}`);
  }}
  return shader;
}}

// The texture alone, for a shader of your own.
export const glsl = /* glsl */ `
{glsl}
`;

const varyings = /* glsl */ `
{varyings}
`;

const vertex = {{
  common: varyings{attributes},
  begin_vertex: /* glsl */ `
  {vary}`,
}};

const fragment = {{
  common: glsl + varyings,{fragment}
}};
"""
# For each function: the chunk that it follows, and how it is used.
_USES = {
    "": ("color_fragment", "diffuseColor *= {};"),
    "emission": (BEFORE_LIGHTS, "totalEmissiveRadiance += {};"),
    # The clear coat has taken its normal before this.
    "normal": ("normal_fragment_maps", "normal = faceDirection * {};"),
    "grain": (
        BEFORE_LIGHTS,
        "tbn[1] = normalize(cross(normal, {}));\n  tbn[0] = cross(tbn[1], normal);",
    ),
    "occlusion": (
        "aomap_fragment",
        """float unoccluded = {};
  reflectedLight.indirectDiffuse *= unoccluded;
  reflectedLight.indirectSpecular *= unoccluded;
  #ifdef USE_CLEARCOAT
  clearcoatSpecularIndirect *= unoccluded;
  #endif
  #ifdef USE_SHEEN
  sheenSpecularIndirect *= unoccluded;
  #endif""",
    ),
    "ior": (BEFORE_LIGHTS, "float ior = max({}, 1.0);"),
}
# For each input that is a property of the material: that, and the uniform that it becomes.
_PROPERTIES = {
    "specular": ("specularIntensity", "float specularIntensity"),
    "specular_color": ("specularColor", "vec3 specularColor"),
    "transmission": ("transmission", "float transmission"),
    "clearcoat": ("clearcoat", "float clearcoat"),
    "clearcoat_roughness": ("clearcoatRoughness", "float clearcoatRoughness"),
    "sheen": ("sheenColor", "vec3 sheenColor"),
    "sheen_roughness": ("sheenRoughness", "float sheenRoughness"),
    "anisotropy": ("anisotropy", "vec2 anisotropyVector"),
}
# A local variable hides the uniform from the chunks that follow, so those need no change.
_USES |= {
    name: (BEFORE_LIGHTS, f"{declared} = {declared.split()[1]} * {{}};")
    for name, (_, declared) in _PROPERTIES.items()
}


def _further(exported: Exported) -> tuple[list[str], list[EntryPoint]]:
    """The material's options, and a function for each input that is not just a number."""
    options, entries = ["sheen: 1"] if "sheen" in exported.inputs else [], []
    for name, own in exported.inputs.items():
        if name in _PROPERTIES:
            listed = ", ".join(f"{x:g}" for x in own.numbers or [1] * len(own.outputs))
            value = f"new THREE.Color({listed})" if own.outputs[1:] else listed
            options.append(f"{_PROPERTIES[name][0]}: {value}")
        elif name == "ior" and own.numbers:
            options.append(f"ior: {max(*own.numbers, 1):g}")
        if name == "occlusion" or (name in (*_PROPERTIES, "ior") and not own.numbers):
            entries.append(exported.entry(name, partial(exported.input, name)))
    return options, entries


def module(exported: Exported) -> str:
    form, inputs = exported.graph.form, exported.inputs

    def color(p: Vec3) -> Channels:
        return (*rgb(exported.map("color", p)), *exported.map("opacity", p))

    options, further = _further(exported)
    finish = exported.entry("finish", partial(threejs_finishes.results, exported))
    entries = [exported.entry("", color), *further]
    if form.parameters.emission:
        entries.append(exported.entry("emission", partial(exported.map, "emission")))
    if exported.is_bumpy:
        entries.append(exported.entry("normal", exported.normal))
    if "anisotropy" in inputs:
        entries.append(exported.entry("grain", exported.grain))
    entries.append(finish)  # it scales a local variable that one of the others declares

    printed = print_entries(GLSL, exported, entries)
    wiring = Wiring.of(printed, entries, exported.model)
    pieces: dict[str, str] = {}
    for each, call in zip(entries, wiring.calls, strict=True):
        uses = threejs_finishes.uses(each) if each is finish else [_USES[each.role]]
        for chunk, use in uses:
            pieces[chunk] = f"{pieces.get(chunk, '')}\n  {use.replace('{}', call)}"
    if form.parameters.cuts_out:
        options += ["transparent: true", "side: THREE.DoubleSide", "alphaTest: 0.004"]
    return fill(
        _MODULE,
        exported,
        printed,
        "It takes the scene's lights, and reads the texture at each point of the mesh, in the "
        "mesh's own space. Metals need a scene.environment. Its parameters are material.uniforms.",
        "SphereGeometry(1, 64, 32)",
        ["roughness: 1", "metalness: 1", *options],
        wiring,
        attributes=wiring.attributes and f" + /* glsl */ `{wiring.attributes}`",
        fragment="".join(f"\n  {chunk}: /* glsl */ `{code}`," for chunk, code in pieces.items()),
    )
