"""How much light a dielectric reflects."""

from __future__ import annotations

import numpy as np

from ...maths.functions import mix
from ...maths.vec import Field, Vec3
from ...tracing.switch import constant
from ..parameters import WHITE, Parameters, brightest

CLEARCOAT_IOR = 1.5


def fresnel(cos: Field, ratio: Field) -> tuple[Field, Field]:
    """The share that a dielectric reflects, and the refracted ray's cosine. `ratio` is n₁/n₂."""
    refracted = np.sqrt(np.maximum(1 - ratio * ratio * (1 - cos * cos), 0.0))
    across = (ratio * cos - refracted) / (ratio * cos + refracted)
    along = (cos - ratio * refracted) / (cos + ratio * refracted)
    return 0.5 * (across * across + along * along), refracted


def facing(normal: Vec3, incoming: Vec3) -> Field:
    return np.clip(-incoming.dot(normal), 1e-4, 1.0)


def coat_reflectance(cos: Field, ratio: Field, alpha: Field) -> Field:
    """The facets that a ray sees on a rough surface face it, even at a grazing angle."""
    return fresnel(mix(cos, 1.0, 0.75 * alpha), ratio)[0]


def clearcoat_reflectance(parameters: Parameters, normal: Vec3, incoming: Vec3) -> Field:
    """The share of light that the clearcoat turns back, whether it comes from above or below."""
    cos = np.clip(abs(normal.dot(incoming)), 1e-4, 1.0)
    width = parameters.clearcoat_roughness * parameters.clearcoat_roughness
    return parameters.clearcoat * coat_reflectance(cos, 1 / CLEARCOAT_IOR, width)


def head_on(ior: Field) -> Field:
    """What a dielectric reflects along its normal, from either side."""
    return ((1 - ior) / (1 + ior)) ** 2


def tinted(reflectance: Field, ratio: Field, color: Vec3) -> tuple[Field, Vec3]:
    """A reflectance with glTF's specular colour: its largest channel, and all three over that.

    The colour multiplies the reflectance head on. From there it rises to 1 as Fresnel's does.
    """
    if all(constant(part) == 1 for part in color):
        return reflectance, WHITE
    least = head_on(ratio)
    rise = (reflectance - least) / (1 - least)
    parts = Vec3(*(np.clip(mix(np.minimum(least * x, 1.0), 1.0, rise), 0.0, 1.0) for x in color))
    most = brightest(parts)
    return most, parts * (1 / np.maximum(most, 1e-20))
