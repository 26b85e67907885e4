"""A JavaScript module that feeds a texture's material to Three.js's own physical shading."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

import numpy as np

from ...codegen.shader.dialects import GLSL
from ...maths.gradient import gradient
from ...maths.vec import Field, Vec2, Vec3
from ...shading.interaction import Given, SurfaceInteraction
from ...shading.parameters import Channels, rgb
from ...tracing.control import select
from .entries import EntryPoint, Exported, entry
from .text import print_entries
from .threejs import Wiring, fill

_MODULE = """{head}

import * as THREE from "three";

export function createMaterial({params}) {{
  const material = new THREE.MeshPhysicalMaterial({{{options}
  }});
  material.uniforms = {{{uniforms}
  }};{defaults}
  material.customProgramCacheKey = () => glsl;
  material.onBeforeCompile = (shader) => {{
    Object.assign(shader.uniforms, material.uniforms);
    shader.vertexShader = extend(shader.vertexShader, vertex);
    shader.fragmentShader = extend(shader.fragmentShader, fragment);
  }};
  return material;
}}
{loader}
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
_BEFORE_LIGHTS = "emissivemap_fragment"
_USES = {
    "": ("color_fragment", "diffuseColor *= {};"),
    "finish": (
        "metalnessmap_fragment",
        "vec2 finish = {}.xy;\n  roughnessFactor *= finish.x;\n  metalnessFactor *= finish.y;",
    ),
    "emission": (_BEFORE_LIGHTS, "totalEmissiveRadiance += {};"),
    # The clear coat has taken its normal before this.
    "normal": ("normal_fragment_maps", "normal = faceDirection * {};"),
    "grain": (
        _BEFORE_LIGHTS,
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
    "ior": (_BEFORE_LIGHTS, "float ior = max({}, 1.0);"),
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
    name: (_BEFORE_LIGHTS, f"{declared} = {declared.split()[1]} * {{}};")
    for name, (_, declared) in _PROPERTIES.items()
}
# A mesh that has no colours is white, as in a render.
_WHITE_VERTICES = "\n  material.defaultAttributeValues = { color: [1, 1, 1] };"
# The outward normal, and how the view's position, the point and its uv change across a pixel.
_SCREEN = {
    "outward": "faceDirection * normal",
    "view_dx": "dFdx(-vViewPosition)",
    "view_dy": "dFdy(-vViewPosition)",
    "p_dx": "dFdx(vPoint)",
    "p_dy": "dFdy(vPoint)",
}
_UV_SCREEN = {"uv_dx": "vec3(dFdx(vPointUv), 0.0)", "uv_dy": "vec3(dFdy(vPointUv), 0.0)"}
_STILL = Vec3(0.0, 0.0, 0.0)


class _Pixel(NamedTuple):
    """The values of `_SCREEN` and `_UV_SCREEN`."""

    outward: Vec3
    view_dx: Vec3
    view_dy: Vec3
    p_dx: Vec3
    p_dy: Vec3
    uv_dx: Vec3 = _STILL
    uv_dy: Vec3 = _STILL

    def tangents(self) -> tuple[Vec3, Vec3]:
        """In view space, the ways in which u and v grow. With no UVs, the screen's x serves."""
        outward, view_dx, view_dy, _, _, uv_dx, uv_dy = self
        turn = uv_dx.x * uv_dy.y - uv_dy.x * uv_dx.y
        side = np.where(turn < 0, -1.0, 1.0)
        along = select(turn == 0, view_dx, (view_dx * uv_dy.y - view_dy * uv_dx.y) * side)
        tangent = (along - outward * outward.dot(along)).normalized()
        facing = np.where(view_dx.cross(view_dy).dot(outward) < 0, -side, side)
        return tangent, outward.cross(tangent) * facing


def _slope(exported: Exported, p: SurfaceInteraction, pixel: _Pixel) -> Vec3:
    """The bump's in view space, by Mikkelsen's surface gradient, which needs no tangents."""
    outward, view_dx, view_dy, p_dx, p_dy, uv_dx, uv_dy = pixel

    def height(step: Vec2) -> Field:
        uv = p.uv + uv_dx.xy * step.x + uv_dy.xy * step.y
        beside = Given({"uv": uv}, p.surface)
        there = SurfaceInteraction.on(beside, p + p_dx * step.x + p_dy * step.y)
        return exported.map("height", there)[0]

    rise = gradient(height)(Vec2(*[np.zeros_like(p.x)] * 2))
    across, upward = view_dy.cross(outward), outward.cross(view_dx)
    # A mesh's relief grows with it.
    scale = (view_dx.length() + view_dy.length()) / (p_dx.length() + p_dy.length())
    area = view_dx.dot(across)
    slope: Vec3 = (across * rise.x + upward * rise.y) * np.where(area == 0, 0.0, scale / area)
    return slope


def _normal(exported: Exported, p: SurfaceInteraction, *screen: Vec3) -> Channels:
    """In view space. As in a render, the slopes of the bump and of the `normal` add up."""
    pixel = _Pixel(*screen)
    normal = pixel.outward
    if exported.graph.form.bump is not None:
        normal = normal - _slope(exported, p, pixel)
    if "normal" in exported.inputs:
        (tangent, bitangent), (x, y) = pixel.tangents(), exported.map("tilt", p)
        normal = normal + tangent * x + bitangent * y
    return tuple(normal.normalized())


def _grain(exported: Exported, p: SurfaceInteraction, *screen: Vec3) -> Channels:
    """In view space, the way in which highlights are drawn out."""
    (tangent, bitangent), (x, y, _) = _Pixel(*screen).tangents(), exported.map("anisotropy", p)
    return tuple(tangent * x + bitangent * y)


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
            entries.append(own)
    return options, entries


def module(exported: Exported) -> str:
    form, inputs = exported.graph.form, exported.inputs

    def color(p: Vec3) -> Channels:
        return (*rgb(exported.map("color", p)), *exported.map("opacity", p))

    def finish(p: Vec3) -> Channels:
        return (*exported.map("roughness", p), *exported.map("metallic", p), 0.0)

    options, further = _further(exported)
    entries = [entry("", "", color), entry("finish", "", finish), *further]
    if form.parameters.emission:
        entries.append(entry("emission", "", partial(exported.map, "emission")))
    bumped = form.bump is not None
    by_uv = bumped and "uv" in entry("", "", partial(exported.map, "height")).params
    screen = _SCREEN | (_UV_SCREEN if by_uv or inputs.keys() & {"normal", "anisotropy"} else {})
    if bumped or "normal" in inputs:
        entries.append(entry("normal", "", partial(_normal, exported), *screen))
    if "anisotropy" in inputs:
        entries.append(entry("grain", "", partial(_grain, exported), *screen))

    printed = print_entries(GLSL, exported, entries)
    varyings, attributes, vary, calls = Wiring.of(printed, entries, screen)
    pieces: dict[str, str] = {}
    for each, call in zip(entries, calls, strict=True):
        chunk, use = _USES[each.role]
        pieces[chunk] = f"{pieces.get(chunk, '')}\n  {use.format(call)}"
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
        defaults=_WHITE_VERTICES if attributes else "",
        attributes=attributes and f" + /* glsl */ `{attributes}`",
        varyings=varyings,
        vary=vary,
        fragment="".join(f"\n  {chunk}: /* glsl */ `{code}`," for chunk, code in pieces.items()),
    )
