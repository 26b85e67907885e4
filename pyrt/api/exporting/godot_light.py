"""A Godot shader's `light()`, which adds up what each of a pixel's finishes reflects."""

from __future__ import annotations

import re
from collections.abc import Mapping
from itertools import islice

import numpy as np

from ...codegen.shader.printer import block
from ...maths.functions import mix
from ...maths.vec import Vec3
from ...shading.lobes.microfacet import further_bounces
from ...tracing.recording import recording
from ...tracing.tracer import lift
from ...tracing.tracer_trees import variables_like
from .entries import EntryPoint

_TINY = 1e-12
_VARYING = re.compile(r"pyrt_(tint|shares|finish\d)")
# The parameters of the function that light() calls, with their widths and their arguments.
_GIVEN = {
    "pyrt_n": (3, "NORMAL"),
    "pyrt_l": (3, "LIGHT"),
    "pyrt_v": (3, "VIEW"),
    "pyrt_metal": (3, "ALBEDO * METALLIC"),
    "pyrt_metalness": (1, "METALLIC"),
    "pyrt_rough": (1, "ROUGHNESS"),
    "pyrt_compatible": (1, "float(CURRENT_RENDERER == RENDERER_COMPATIBILITY)"),
    "pyrt_bounces": (1, "float(CURRENT_RENDERER == RENDERER_FORWARD_PLUS)"),
}


def for_light(entry: EntryPoint) -> dict[str, int]:
    """The varyings that take some of its results to light(), with their widths."""
    own = ((name, x) for name, x in entry.results.items() if _VARYING.fullmatch(name))
    return {f"{name}_lit": width for name, width in own}


@recording()
def lighting(varyings: Mapping[str, int]) -> EntryPoint:
    """Godot's own shading, which is Lambert's law and GGX, given those with their widths.

    Only Forward+ gives back the light that meets a second facet.
    """
    widths = {name: width for name, (width, _) in _GIVEN.items()} | dict(varyings)
    params = {name: variables_like((0.0,) * width) for name, width in widths.items()}
    *vectors, (metallic,), (usual,), (compatible,), (bounces,) = islice(
        params.values(), len(_GIVEN)
    )
    tint, shares, *finishes = map(params.__getitem__, varyings)
    normal, light, view, metal = (Vec3(*x) for x in vectors)
    halfway = (light + view) * (1 / np.maximum((light + view).length(), _TINY))
    lit, seen = np.maximum(normal.dot(light), 0.0), np.maximum(normal.dot(view), 1e-4)
    upright, turned = (np.clip(x.dot(halfway), 0.0, 1.0) for x in (normal, light))
    # One minus the squared cosine would cancel, as the Mobile renderer's vectors have 16 bits.
    across = normal.cross(halfway)
    aside = np.where(upright > 0, across.dot(across), 1.0)
    specular = Vec3(0.0, 0.0, 0.0)
    for share, (*more, rougher) in zip(shares, finishes, strict=True):
        alpha, head_on = np.square(usual + rougher), metal + Vec3(*more)
        facets = np.square(alpha / np.maximum(aside + (upright * alpha) ** 2, _TINY))
        visible = 0.5 / np.maximum(mix(2 * lit * seen, lit + seen, alpha), _TINY)
        # A reflectance under 2% dims the rim too, by each renderer's own measure.
        rim = mix(np.maximum(16.5 * sum(head_on), metallic), 50 * head_on.y, compatible)
        fresnel = mix(head_on, np.clip(rim, 0.0, 1.0), (1 - turned) ** 5)
        again = head_on * (bounces * further_bounces(alpha)) + 1
        specular = specular + fresnel * again * (share * facets * visible)
    outputs = tuple(lift(x * (lit * (1 / np.pi))) for x in (*tint, *specular))
    return EntryPoint("light", "", params, outputs, {"pyrt_diffuse": 3, "pyrt_mirrored": 3})


def light_function(entry: EntryPoint, call: str) -> str:
    passed = [_GIVEN[name][1] if name in _GIVEN else name for name in entry.params]
    lines = [
        "vec3 pyrt_diffuse, pyrt_mirrored;",
        f"{call}({', '.join([*passed, *entry.results])});",
        "DIFFUSE_LIGHT += pyrt_diffuse * LIGHT_COLOR * ATTENUATION;",
        "SPECULAR_LIGHT += pyrt_mirrored * LIGHT_COLOR * (ATTENUATION * SPECULAR_AMOUNT);",
    ]
    said = (
        "// A far pixel can hold several finishes, such as wet and dry. This lights each of them."
    )
    return f"{said}\n{block('void light() {', lines)}"
