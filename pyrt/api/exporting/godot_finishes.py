"""Godot's inputs for a pixel that several finishes share.

Godot lights it from the sky with one set of inputs, so those are chosen to reflect about as much as
all the finishes do. For suns and lamps, `godot_light.py` is told how each differs from them.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from ...ir.ops import F32
from ...maths.vec import Field, Vec3
from ...shading.parameters import LUMINANCE, Channels
from ...tracing.tracer import lift
from .finishes import DARKEST, Finish, total
from .pixels import PIXEL

_LIT = 4  # weights the error of a mixed hue, as a scene may light paint and not reflect a sky
_SLIGHT = 1e-4  # a squared difference of colours that is too small to matter
_GLOSS = 1e-6  # the least, whose powers a float32 still holds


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
    """The one whose rim reflects as much of the sky as the finishes' rims do together.

    By Lazarov's fit, which Godot uses, that is g × min(g², most), where g is 1 − roughness.
    """
    cos = PIXEL.squareness()
    most = np.exp2(-9.28 * cos)
    # More than his 1, since at a low angle a smooth floor also mirrors the bright horizon.
    power = 1.9 - 1.5 * cos

    def rim(finish: Finish) -> Field:
        gloss = np.maximum(1 - finish.roughness, _GLOSS)
        return np.minimum(gloss * gloss, most) * gloss**power

    mean = total(shared, rim)
    return 1 - np.maximum(mean ** (1 / (2 + power)), (mean / most) ** (1 / power))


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
