"""Lights a Godot pixel that several finishes share.

A `light()` function adds up what each reflects of a lamp or a sun. Godot itself lights the pixel
from the sky, with one set of inputs, so those are chosen to reflect about as much as all do.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

import numpy as np

from ...codegen.shader.printer import block
from ...ir.ops import F32
from ...maths.functions import mix
from ...maths.vec import Field, Vec3
from ...shading.lobes.microfacet import further_bounces
from ...shading.parameters import LUMINANCE, Channels, brightest
from ...tracing.recording import recording
from ...tracing.tracer import lift
from ...tracing.tracer_trees import variables_like
from .entries import EntryPoint
from .finishes import DARKEST, Finish, total

_LIT = 4  # weights the error of a mixed hue, as a scene may light paint and not reflect a sky
_SLIGHT = 1e-4  # a squared difference of colours that is too small to matter
# Godot reflects the sky as the cube of 1 − roughness at the lowest angles, and less steeply above.
_GRAZING = 2.5
_TINY = 1e-12
_RIM = 50  # as in Godot, a reflectance under 2% also dims the rim
_VARYING = re.compile(r"pyrt_(tint|shares|finish\d)")
# The parameters of the function that light() calls, with their widths and their arguments.
_GIVEN = {
    "pyrt_n": (3, "NORMAL"),
    "pyrt_l": (3, "LIGHT"),
    "pyrt_v": (3, "VIEW"),
    "pyrt_metal": (3, "ALBEDO * METALLIC"),
    "pyrt_rough": (1, "ROUGHNESS"),
    "pyrt_bounces": (1, "float(CURRENT_RENDERER == RENDERER_FORWARD_PLUS)"),
}


def for_light(entry: EntryPoint) -> dict[str, int]:
    """The varyings that take some of its results to light(), with their widths."""
    own = ((name, x) for name, x in entry.results.items() if _VARYING.fullmatch(name))
    return {f"{name}_lit": width for name, width in own}


def as_one(shared: Sequence[Finish]) -> Finish:
    """Godot's inputs, with reflectances as their `specular`. The roughness is the plain mean.

    Godot's diffuse colour is albedo × (1 − metallic), and its reflectance head on is
    mix(reflectance, albedo, metallic). With one albedo for both, red paint among bright chips would
    turn pale. But SPECULAR has no upper limit, so the share of the metal that is `moved` leaves the
    albedo, and joins the reflectance as a grey. The rest is weighted by brightness.
    """
    roughness, reflectance = (
        total(shared, lambda x: x.roughness),
        total(shared, lambda x: x.specular),
    )
    color: Vec3 = total(shared, lambda x: x.color)
    if len({lift(x.metallic, F32) for x in shared}) == 1:
        return Finish(1.0, color, roughness, shared[0].metallic, reflectance)
    whole = color + DARKEST
    metal = total(shared, lambda x: (x.color + DARKEST) * x.metallic)
    bright = metal.dot(LUMINANCE)
    # How wrong the metal's hue is if it takes the pixel's, and if it is grey.
    mixed, grey = metal - whole * (bright / whole.dot(LUMINANCE)), metal - bright
    worse = _LIT * mixed.dot(mixed)
    moved = worse / (worse + grey.dot(grey) + _SLIGHT)
    albedo = whole - metal * moved
    metallic = bright * (1 - moved) / np.maximum(albedo.dot(LUMINANCE), DARKEST)
    more = bright * moved / np.maximum(1 - metallic, DARKEST)
    return Finish(1.0, albedo - DARKEST, roughness, metallic, reflectance + more)


def skys_roughness(shared: Sequence[Finish]) -> Field:
    gloss = total(shared, lambda x: np.maximum(1 - x.roughness, _TINY) ** _GRAZING)
    return 1 - gloss ** (1 / _GRAZING)


def varyings(shared: Sequence[Finish], one: Finish) -> Iterator[tuple[str, Channels]]:
    """How the finishes differ from Godot's inputs, so that decals and edits of those count.

    Godot multiplies the diffuse light by its own diffuse colour, so that is divided out.
    """
    diffuse, usual = (total(x, _diffuse) + _SLIGHT for x in (shared, [one]))
    yield "tint", tuple(np.maximum(diffuse, _SLIGHT) / np.maximum(usual, _SLIGHT))
    yield "shares", tuple(finish.share for finish in shared)
    for k, (_, color, roughness, metallic, reflectance) in enumerate(shared, 1):
        head_on = color * metallic + reflectance * (1 - metallic) - one.color * one.metallic
        yield f"finish{k}", (*head_on, roughness - one.roughness)


def _diffuse(finish: Finish) -> Vec3:
    color: Vec3 = finish.color * (1 - finish.metallic)
    return color


@recording()
def lighting(varyings: Mapping[str, int]) -> EntryPoint:
    """Godot's own shading, which is Lambert's law and GGX, given those with their widths.

    Only Forward+ gives back the light that meets a second facet.
    """
    widths = {name: width for name, (width, _) in _GIVEN.items()} | dict(varyings)
    params = {name: variables_like((0.0,) * width) for name, width in widths.items()}
    *vectors, (usual,), (bounces,) = islice(params.values(), len(_GIVEN))
    tint, shares, *finishes = map(params.__getitem__, varyings)
    normal, light, view, metal = (Vec3(*x) for x in vectors)
    halfway = (light + view) * (1 / np.maximum((light + view).length(), _TINY))
    lit, seen = np.maximum(normal.dot(light), 0.0), np.maximum(normal.dot(view), 1e-4)
    upright, turned = (np.clip(x.dot(halfway), 0.0, 1.0) for x in (normal, light))
    specular = Vec3(0.0, 0.0, 0.0)
    for share, (*more, rougher) in zip(shares, finishes, strict=True):
        alpha, head_on = np.square(usual + rougher), metal + Vec3(*more)
        facets = np.square(alpha / np.maximum(1 - upright**2 + (upright * alpha) ** 2, _TINY))
        visible = 0.5 / np.maximum(mix(2 * lit * seen, lit + seen, alpha), _TINY)
        rim = np.clip(_RIM * brightest(head_on), 0.0, 1.0)
        fresnel = mix(head_on, rim, (1 - turned) ** 5)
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
