"""A BSDF with no scene around it, and Fresnel's equations as the textbooks have them."""

import numpy as np

from pyrt import Vec3
from pyrt.shading.bsdf import BSDF
from pyrt.shading.frame import Frame
from pyrt.shading.lobes.glass import separated
from pyrt.shading.parameters import Parameters
from pyrt.shading.texture import Sanitizer

UP = (0.0, 0.0, 1.0)


def bsdf_of(material, angle, normal=UP, shading=None, inside=False, grain=(1, 0, 0)):
    """For a ray that comes down the z axis, turned by `angle` toward x."""
    up, origin = Vec3(*np.float32(normal)), Vec3(*np.float32([0, 0, 0]))
    incoming = Vec3(*np.float32([np.sin(angle), 0, -np.cos(angle)]))
    tilted = up if shading is None else Vec3(*np.float32(shading))
    given = isinstance(material, Parameters)
    parameters = material if given else material.read(origin, lambda found: found.parameters)
    frame = Frame(up, tilted, incoming, np.bool_(inside), grain=Vec3(*np.float32(grain)))
    return BSDF(*separated(parameters.safe(Sanitizer())), frame)


def fresnel(angle, ratio):
    bent = np.arcsin(np.sin(angle) * ratio)
    return (
        (np.sin(angle - bent) / np.sin(angle + bent)) ** 2
        + (np.tan(angle - bent) / np.tan(angle + bent)) ** 2
    ) / 2
