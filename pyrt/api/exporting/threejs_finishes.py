"""Runs Three.js's own lighting once for each of the finishes that share a pixel."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ...maths.vec import Vec3
from ...shading.parameters import Channels
from .entries import EntryPoint, Exported
from .finishes import Finish, blended, finishes, has_noise, total

BEFORE_LIGHTS = "emissivemap_fragment"
_FAINT = 1e-6
# What a finish multiplies. The last is a local variable wherever it varies.
_FACTORS = "roughnessFactor", "metalnessFactor", "specularIntensity"
_LIGHTS = "physical_fragment", "fragment_begin", "fragment_maps", "fragment_end"
_PARTS = "directDiffuse", "directSpecular", "indirectDiffuse", "indirectSpecular"
# All finishes have the same of these, so each counts them afresh.
_LAYERS = {"USE_CLEARCOAT": "clearcoatSpecular", "USE_SHEEN": "sheenSpecular"}


def results(exported: Exported, p: Vec3) -> dict[str, Channels]:
    """Each of several has its colour and its specular as factors of the pixel's mean ones."""
    own = Finish.at(exported, p)
    is_glass = "transmission" in exported.inputs  # Three.js sends light through only once
    first, *others = shared = [blended(exported, own)] if is_glass else finishes(exported, own)
    if not others:
        return {"finish0": (first.roughness, first.metallic)}
    color = Vec3(*(np.maximum(x, _FAINT) for x in total(shared, lambda x: x.color)))
    specular = np.maximum(total(shared, lambda x: x.specular), _FAINT)
    found: dict[str, Channels] = {}
    for k, each in enumerate(shared):
        more = [each.specular / specular] * has_noise(own.specular)
        found[f"finish{k}"] = each.roughness, each.metallic, *more
        found[f"tint{k}"] = *(each.color / color), each.share
    return found


def uses(entry: EntryPoint) -> Iterator[tuple[str, str]]:
    """Code, with the chunk that it follows. `{}` stands for the entry's call."""
    count, width = len(entry.results) // 2, entry.results["finish0"]
    factors = dict(zip(_FACTORS, "xyz"[:width], strict=False))
    lines = [*(f"vec{own} {name};" for name, own in entry.results.items()), "{};"]
    if count:
        lines += [
            "vec4 meanColor = diffuseColor;",
            f"vec{width} given = vec{width}({', '.join(factors)});",
            "diffuseColor.rgb *= tint0.rgb;",
        ]
    lines += [f"{name} *= finish0.{axis};" for name, axis in factors.items()]
    yield BEFORE_LIGHTS, "\n  ".join(lines)
    if not count:
        return
    lines = [
        "// A far pixel can hold several finishes, such as wet and dry. This lights the others.",
        "ReflectedLight lit = reflectedLight;",
        *(f"lit.{part} *= tint0.a;" for part in _PARTS),
    ]
    for k in range(1, count):
        own = [
            f"vec4 diffuseColor = meanColor * vec4(tint{k}.rgb, 1.0);",
            *(f"float {name} = given.{axis} * finish{k}.{axis};" for name, axis in factors.items()),
            f"ReflectedLight reflectedLight = ReflectedLight({', '.join(['vec3(0.0)'] * 4)});",
        ]
        for macro, name in _LAYERS.items():
            own += [f"#ifdef {macro}", f"{name}Direct = {name}Indirect = vec3(0.0);", "#endif"]
        own += [f"#include <lights_{chunk}>" for chunk in _LIGHTS]
        own += [f"lit.{part} += tint{k}.a * reflectedLight.{part};" for part in _PARTS]
        lines += ["{", *(f"  {line}" for line in own), "}"]
    yield "lights_fragment_end", "\n  ".join([*lines, "reflectedLight = lit;"])
