"""What the BSDF asks of a lobe, and two lobes that have no shape of their own."""

from __future__ import annotations

from typing import NamedTuple, Protocol

from ...maths.vec import Field, Vec3
from ..parameters import BLACK, WHITE


class Scatter(NamedTuple):
    direction: Vec3
    weight: Vec3  # BSDF · cos / pdf
    transmitted: Field = False  # the ray goes on from the other side of the surface


class Response(NamedTuple):
    value: Vec3  # BSDF · cos
    pdf: Field  # in solid angle


NO_RESPONSE = Response(BLACK, 0.0)


class Lobe(Protocol):
    def sample(self, u: Field, v: Field, w: Field) -> Scatter:
        """From uniform numbers: two for a direction, and one for any choice."""

    def evaluate(self, direction: Vec3) -> Response:
        """Nothing, for a specular lobe: no direction that is chosen otherwise can meet it."""


class Null(NamedTuple):
    """Lets the ray pass, as the holes in a cut-out do."""

    incoming: Vec3
    share: Field

    def sample(self, u: Field, v: Field, w: Field) -> Scatter:
        return Scatter(self.incoming, WHITE * self.share, True)

    def evaluate(self, direction: Vec3) -> Response:
        return NO_RESPONSE


class Dimmed(NamedTuple):
    """A lobe under a layer, which lets a share of the light reach it."""

    lobe: Lobe
    share: Field

    def sample(self, u: Field, v: Field, w: Field) -> Scatter:
        found = self.lobe.sample(u, v, w)
        return found._replace(weight=found.weight * self.share)

    def evaluate(self, direction: Vec3) -> Response:
        value, pdf = self.lobe.evaluate(direction)
        return Response(value * self.share, pdf)
