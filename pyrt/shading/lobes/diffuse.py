"""Lobes that scatter light widely, wherever it came from."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...maths.hashing import scramble, unit_float
from ...maths.vec import Field, Vec3
from ...tracing.control import select, when
from .. import directions
from .lobe import Response, Scatter

FADE = 3.0  # a bump's light fades where the true cosine is under a third of its own
REFLECTED = 0.7  # the share of a sheet's light that stays on the side it came from


class Lambert(NamedTuple):
    normal: Vec3
    color: Vec3

    def sample(self, u: Field, v: Field, w: Field) -> Scatter:
        return Scatter(directions.cosine(self.normal, u, v), self.color)

    def evaluate(self, direction: Vec3) -> Response:
        pdf = np.maximum(self.normal.dot(direction), 0.0) * (1 / math.pi)
        return Response(self.color * pdf, pdf)


class TiltedLambert(NamedTuple):
    """Lambert's law about a shading normal, fading out toward the true horizon.

    Its cosine is min(cos_shading, FADE · cos_geometric). What that cuts off has met the next bump,
    so it is reflected once more, in a broad lobe that leans the other way and adds nothing along
    the shading normal. A white surface thus loses no light.
    """

    normal: Vec3
    geometric: Vec3
    color: Vec3
    albedo: Vec3  # of the second reflection

    def _lean(self, direction: Vec3) -> Field:
        """How far a direction goes along the tilt: 1 at the shading normal. In [−1, 1]."""
        tilt = self.normal - self.geometric * self.normal.dot(self.geometric)
        return np.clip(direction.dot(tilt) / (tilt.dot(tilt) + 1e-12), -1.0, 1.0)

    def sample(self, u: Field, v: Field, w: Field) -> Scatter:
        first = directions.cosine(self.normal, u, v)

        def again() -> tuple[Vec3, Vec3]:
            # Whether it comes to this depends on u, v and w, so they are hashed into fresh numbers.
            key = scramble(scramble(u.view(np.uint32)) + v.view(np.uint32)) + w.view(np.uint32)
            x, y, z = (unit_float(scramble(key + k)) for k in range(3))
            second = directions.cosine(self.geometric, x, y)
            turned = -directions.reflect(second, self.geometric)
            return select(z < self._lean(second), turned, second), self.color * self.albedo

        cut = w * self.normal.dot(first) >= FADE * self.geometric.dot(first)
        return Scatter(*when(cut, again, (first, self.color)))

    def evaluate(self, direction: Vec3) -> Response:
        cos = np.maximum(self.geometric.dot(direction), 0.0)
        kept = np.clip(self.normal.dot(direction), 0.0, FADE * cos) * (1 / math.pi)
        # The mean of min(a · ω, b · ω)⁺ is (|a| + |b| − |a − b|) / 2, in units of Lambert's.
        cut = 0.5 * ((self.normal - self.geometric * FADE).length() - (FADE - 1))
        gained = np.maximum(cut, 0.0) * cos * (1 - self._lean(direction)) * (1 / math.pi)
        return Response(self.color * (self.albedo * gained + kept), kept + gained)


class Sheet(NamedTuple):
    """Diffuse reflection and transmission."""

    normal: Vec3
    color: Vec3

    def sample(self, u: Field, v: Field, w: Field) -> Scatter:
        transmitted = w >= REFLECTED
        side = self.normal * select(transmitted, -1.0, 1.0)
        return Scatter(directions.cosine(side, u, v), self.color, transmitted)

    def evaluate(self, direction: Vec3) -> Response:
        cos = self.normal.dot(direction)
        pdf = np.maximum(cos * (REFLECTED / math.pi), cos * ((REFLECTED - 1) / math.pi))
        return Response(self.color * pdf, pdf)


class Isotropic(NamedTuple):
    """The phase function of a volume."""

    color: Vec3

    def sample(self, u: Field, v: Field, w: Field) -> Scatter:
        return Scatter(directions.sphere(u, v), self.color)

    def evaluate(self, direction: Vec3) -> Response:
        return Response(self.color * (0.25 / math.pi), 0.25 / math.pi)
