"""How a ray has met a surface: the directions that a BSDF is built about."""

from typing import NamedTuple

import numpy as np

from ..maths.vec import Field, Vec3
from ..tracing.switch import same
from .parameters import BLACK


class Frame(NamedTuple):
    """All normals are on the side that the ray came from."""

    geometric: Vec3
    shading: Vec3
    incoming: Vec3
    inside: Field
    smooth: Vec3 | None = None  # the shading normal before any bump, where that is not geometric
    grain: Vec3 = BLACK  # the way in which anisotropy draws highlights out, roughly in the surface

    @property
    def horizon(self) -> Vec3:
        """On a smooth mesh it is the curved surface's, or each face would show."""
        return self.geometric if self.smooth is None else self.smooth

    def is_below(self, direction: Vec3) -> Field:
        """Whether a direction leads through both the face and the curved surface."""
        return np.maximum(self.geometric.dot(direction), self.horizon.dot(direction)) < 0

    def visible(self, normal: Vec3, least_cos: Field) -> Vec3:
        """A shading normal, turned toward the ray until it has about this cosine."""
        if same(normal, self.geometric):
            return normal
        incoming = self.incoming
        turned: Vec3 = normal - incoming * np.maximum(normal.dot(incoming) + least_cos, 0.0)
        return turned.normalized()

    def reflecting(self, normal: Vec3) -> Vec3:
        """A slope that faces away is mostly hidden.

        Taken as it is, Fresnel's term would draw a white rim on the far side of every bump.
        """
        return self.visible(normal, -0.6 * self.geometric.dot(self.incoming))
