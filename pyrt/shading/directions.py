"""From uniform numbers to directions. Each map is smooth, so stratified samples stay so."""

import math
from typing import NamedTuple

import numpy as np

from ..maths.vec import Field, Vec3
from ..tracing.control import select
from ..tracing.softmath import near_sin


def around(axis: Vec3, x: Field, y: Field, z: Field) -> Vec3:
    """(x, y, z) turned by the rotation that takes ±z to the unit vector `axis`.

    It is the frame of Duff et al. (2017), applied without being built.
    """
    sign = select(axis.z < 0, -1.0, 1.0)
    across = axis.x * x + axis.y * y
    along = z - across / (1 + abs(axis.z))
    return Vec3(x + axis.x * along, y + axis.y * along, axis.z * z - sign * across)


def _on_circle(radius: Field, turns: Field) -> tuple[Field, Field]:
    """For turns in [0, 1) both waves fold into ±π/2, which spares np.sin's range reduction."""
    across, along = abs(turns - 0.5), abs(turns - np.rint(turns - 0.25) - 0.25)
    x, y = (near_sin(math.tau * fold - math.pi / 2) for fold in (across, along))
    return radius * x, radius * y


def cosine(normal: Vec3, u: Field, v: Field) -> Vec3:
    """A unit vector with density cos θ / π about the normal."""
    return around(normal, *_on_circle(np.sqrt(u), v), np.sqrt(1 - u))


def cap(axis: Vec3, depth: Field, u: Field, v: Field) -> Vec3:
    """A unit vector uniform over the cap about `axis` where 1 − cos θ is below `depth`."""
    drop = depth * u
    return around(axis, *_on_circle(np.sqrt(drop * (2 - drop)), v), 1 - drop)


def sphere(u: Field, v: Field) -> Vec3:
    """A unit vector uniform over all directions."""
    return Vec3(*_on_circle(2 * np.sqrt(u * (1 - u)), v), 1 - 2 * u)


def disc(u: Field, v: Field) -> tuple[Field, Field]:
    """A point uniform over the unit disc."""
    return _on_circle(np.sqrt(u), v)


def reflect(direction: Vec3, normal: Vec3) -> Vec3:
    return direction - normal * (2 * direction.dot(normal))


def keep_above(direction: Vec3, normal: Vec3) -> Vec3:
    """The direction, mirrored in the surface if it points into it."""
    return direction - normal * (2 * np.minimum(direction.dot(normal), 0.0))


class Thinning(NamedTuple):
    """Takes a direction's height z to √(z (δ + (1 − δ) z)), and keeps its bearing.

    A density that ends abruptly at the horizon then falls to nothing there. δ = 0 changes nothing.
    """

    up: Vec3
    delta: Field

    def apply(self, direction: Vec3) -> Vec3:
        z = np.maximum(self.up.dot(direction), 0.0)
        # This is (1 − z′²) / (1 − z²), without the cancellation near the pole.
        narrowed = np.sqrt(1 - self.delta * z / (1 + z))
        raised = np.sqrt(z * (self.delta + (1 - self.delta) * z))
        thinned: Vec3 = (direction - self.up * z) * narrowed + self.up * raised
        return thinned

    def undo(self, direction: Vec3) -> tuple[Vec3, Field]:
        """The direction that `apply` takes to this one, and the factor on its density."""
        raised, delta = np.maximum(self.up.dot(direction), 0.0), self.delta
        root = np.sqrt(delta * delta + 4 * (1 - delta) * raised * raised) + 1e-20
        z = 2 * raised * raised / (delta + root)
        level = (direction - self.up * raised) * (1 / np.sqrt(1 - delta * z / (1 + z)))
        return level + self.up * z, 2 * raised / root
