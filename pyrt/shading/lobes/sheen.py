"""The fuzz of cloth: the "Charlie" sheen of Estevez and Kulla (2017), as Three.js draws it."""

from __future__ import annotations

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from ...ir.graph import Table
from ...maths.functions import mix
from ...maths.vec import Field, Vec3
from ...tracing.control import lookup, select
from .. import directions
from ..directions import Thinning
from .lobe import NO_RESPONSE, Response, Scatter
from .microfacet import tilt

LEAST_ROUGHNESS = 0.07  # below this the fuzz is a rim too thin for any ray to find
_STOPS = 40  # along each side of the table of albedos


def charlie(view: Field, light: Field, halfway: Field, roughness: Field) -> Field:
    """BRDF · cos of white fuzz, from the normal's cosines with two directions and their bisector.

    The visibility term is that of Neubelt and Pettineo (2013), kept at or below 1.
    """
    power = 1 / (roughness * roughness)
    fibres = (2 + power) / math.tau * np.maximum(1 - halfway * halfway, 1e-12) ** (0.5 * power)
    return fibres * light / np.maximum(4 * (light + view - light * view), 1.0)


@cache
def _albedos() -> Table:
    """Its integral over the light's directions, by Gauss's rule.

    A smooth sheen changes fastest near the horizon. So the rows go by the logarithm of the
    roughness, and the columns and the rule's nodes by the square root of a cosine.
    """
    stops = np.linspace(0, 1, _STOPS, dtype=np.float32)
    view = (stops * stops)[:, None, None]
    nodes, weights = ((0.5 * x).astype(np.float32) for x in np.polynomial.legendre.leggauss(40))
    root = nodes + 0.5
    light, turn = root[:, None] ** 2, math.pi * root
    between = view * light + np.sqrt((1 - view * view) * (1 - light * light)) * np.cos(turn)
    halfway = (view + light) / np.sqrt(2 + 2 * between + 1e-12)
    areas = math.tau * np.outer(2 * root * weights, weights)
    rows = [
        (charlie(view, light, halfway, roughness) * areas).sum(axis=(1, 2))
        for roughness in LEAST_ROUGHNESS ** (1 - stops)
    ]
    return Table("sheen_albedos", np.ravel(rows))


def albedo(view: Field, roughness: Field) -> Field:
    """The share of light that `charlie` reflects. It passes 1 at the rim of a smooth sheen."""
    places = 1 - np.log(roughness) * (1 / math.log(LEAST_ROUGHNESS)), np.sqrt(view)
    y, x = (np.clip(place, 0.0, 1.0) * (_STOPS - 1) for place in places)
    row, column = (np.minimum(np.floor(place), _STOPS - 2) for place in (y, x))
    corner = (row * _STOPS + column).astype(np.int32)
    a, b, c, d = (lookup(_albedos(), corner + step)[0] for step in (0, 1, _STOPS, _STOPS + 1))
    return mix(mix(a, b, x - column), mix(c, d, x - column), y - row)


class Sheen(NamedTuple):
    """What a bump would send into the surface is mirrored out, and thins toward the horizon."""

    normal: Vec3
    geometric: Vec3
    incoming: Vec3
    roughness: Field
    color: Vec3

    def _weight(self, direction: Vec3) -> Field:
        """For a direction that is uniform over the normal's hemisphere."""
        view = np.clip(-self.incoming.dot(self.normal), 0.0, 1.0)
        light, halfway = np.maximum(direction.dot(self.normal), 0.0), direction - self.incoming
        cos = (view + light) / np.sqrt(halfway.dot(halfway) + 1e-12)
        return math.tau * charlie(view, light, cos, self.roughness)

    def _rays(self) -> Thinning:
        return Thinning(self.geometric, 0.5 * tilt(self.normal, self.geometric))

    def sample(self, u: Field, v: Field, w: Field) -> Scatter:
        drawn = directions.cap(self.normal, 1.0, u, v)
        direction = self._rays().apply(directions.keep_above(drawn, self.geometric))
        return Scatter(direction, self.color * self._weight(drawn))

    def evaluate(self, direction: Vec3) -> Response:
        folded, thinned = self._rays().undo(direction)
        weight: Field = 0.0
        count: Field = 0.0
        for drawn in (folded, directions.reflect(folded, self.geometric)):
            weight = weight + self._weight(drawn)
            count = count + select(drawn.dot(self.normal) > 0, 1.0, 0.0)
        density = thinned * (1 / math.tau)
        found = Response(self.color * (weight * density), count * density)
        return select(direction.dot(self.geometric) > 0, found, NO_RESPONSE)
