"""A material's inputs at a point, in the forms that several engines take."""

from __future__ import annotations

import numpy as np

from ...maths.vec import Field, Vec3
from ...shading.parameters import Channels, grey
from ..baking import conversions
from .entries import Exported


def grey_reflectance(exported: Exported, p: Vec3) -> Field:
    """Of what is not metal, head on."""
    (ior,), (specular,) = exported.input("ior", p), exported.input("specular", p)
    tint = exported.input("specular_color", p)
    return grey(tuple(conversions.dielectric_reflectance(ior, x, specular) for x in tint))


def ggx_widths(exported: Exported, p: Vec3, roughness: Field) -> tuple[Field, Field]:
    """Along the grain, and across it."""
    return conversions.ggx_widths(roughness, *exported.input("anisotropy", p))


def burleys_anisotropy(exported: Exported, p: Vec3, roughness: Field) -> dict[str, Channels]:
    roughness, anisotropy = conversions.burleys_anisotropy(*ggx_widths(exported, p, roughness))
    return {"roughness": (roughness,), "anisotropy": (np.minimum(anisotropy, 1.0),)}
