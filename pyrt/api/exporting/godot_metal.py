"""The inputs that give a Godot pixel the light of the paint and of the metal that share it.

With one albedo for both, red paint among bright chips turns pale. But Godot's SPECULAR has no upper
limit. So a grey metal's reflection can go there, which leaves the albedo to the paint.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...maths.vec import Field, Vec3
from ...noise.fading import ingredient
from ...shading.parameters import LUMINANCE
from .entries import DARKEST

_SUNLIT = 4  # weights the error of a mixed hue, as a sun brightens paint more than metal
_SLIGHT = 1e-4  # a squared difference of colours that is too small to matter


class Finish(NamedTuple):
    albedo: Vec3
    metallic: Field
    reflectance: Field  # of what is not metal


def over_a_pixel(own: Finish) -> Finish:
    """Where the pixel holds one material, it changes nothing.

    Godot's diffuse colour is albedo × (1 − metallic), and its reflectance head on is
    mix(reflectance, albedo, metallic). The share of the metal that is `moved` leaves the albedo,
    and joins the reflectance as a grey. The rest is weighted by brightness.
    """
    lifted = Vec3(*(np.maximum(x, 0.0) for x in own.albedo)) + DARKEST
    whole = Vec3(*map(ingredient, lifted))
    metal = Vec3(*map(ingredient, lifted * own.metallic))
    bright = metal.dot(LUMINANCE)
    # How wrong the metal's hue is if it takes the pixel's, and if it is grey.
    mixed, grey = metal - whole * (bright / whole.dot(LUMINANCE)), metal - bright
    worse = _SUNLIT * mixed.dot(mixed)
    moved = worse / (worse + grey.dot(grey) + _SLIGHT)
    albedo = whole - metal * moved
    metallic = bright * (1 - moved) / np.maximum(albedo.dot(LUMINANCE), DARKEST)
    more = bright * moved / np.maximum(1 - metallic, DARKEST)
    return Finish(albedo - DARKEST, metallic, ingredient(own.reflectance) + more)
