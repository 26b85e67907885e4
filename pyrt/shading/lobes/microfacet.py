"""Rough surfaces as many small mirrors, whose normals have the GGX distribution."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from ...maths.functions import mix
from ...maths.vec import Field, Vec3
from ...tracing.control import select
from ...tracing.switch import same
from .. import directions
from ..directions import Thinning
from ..parameters import WHITE, absent
from .lobe import NO_RESPONSE, Lobe, Response, Scatter

LEAST_ALPHA = 1e-4

Reflectance: TypeAlias = Callable[[Field, Vec3], Vec3]  # by a facet's cosine, and the ray it sends


class Grain(NamedTuple):
    """Two unit vectors in the surface, and GGX's α along the first."""

    along: Vec3
    across: Vec3
    alpha: Field


class GGX(NamedTuple):
    normal: Vec3
    alpha: Field  # across the grain, if there is one
    grain: Grain | None = None

    @staticmethod
    def of(normal: Vec3, roughness: Field, least: Field = LEAST_ALPHA) -> GGX:
        return GGX(normal, np.maximum(roughness * roughness, least))

    def drawn_out(self, way: Vec3, anisotropy: Field) -> GGX:
        """Rougher one way, as in glTF. Where that way is zero or upright, it stays as it is."""
        if absent(anisotropy):
            return self
        across = self.normal.cross(way)
        known = across.dot(across) > 1e-6
        across = select(known, across, directions.around(self.normal, 0.0, 1.0, 0.0)).normalized()
        alpha = mix(self.alpha, 1.0, select(known, anisotropy * anisotropy, 0.0))
        return self._replace(grain=Grain(across.cross(self.normal), across, alpha))

    def mean_alpha(self) -> Field:
        return np.sqrt(self.alpha * self.grain.alpha) if self.grain else self.alpha

    def _stretch(self, vector: Vec3) -> Vec3:
        normal, alpha, grain = self
        stretched: Vec3 = vector * alpha + normal * (vector.dot(normal) * (1 - alpha))
        if grain:
            stretched = stretched + grain.along * (vector.dot(grain.along) * (grain.alpha - alpha))
        return stretched.normalized()

    def facet(self, incoming: Vec3, u: Field, v: Field) -> Vec3:
        """A facet's normal, chosen by its visible area (Dupuy and Benyoub, 2023)."""
        normal, view = self.normal, self._stretch(-incoming)
        # The small lift keeps the sum from vanishing at the cap's rim.
        halfway = directions.cap(normal, 1 + view.dot(normal), u, v) + view + normal * 1e-6
        return self._stretch(halfway)

    def _breadth(self, direction: Vec3) -> Field:
        """(1 + 2Λ) · |cos|, with Smith's Λ."""
        normal, alpha, grain = self
        cos = -direction.dot(normal)
        square = alpha**2 + (1 - alpha**2) * cos * cos
        if grain:
            square = square + (grain.alpha**2 - alpha**2) * direction.dot(grain.along) ** 2
        return np.sqrt(square)

    def escaping(self, incoming: Vec3, outgoing: Vec3) -> Field:
        """The share of a facet's reflection that meets no other facet: Smith's G₂ / G₁."""
        down, up = (np.maximum(x.dot(self.normal), 1e-6) for x in (-incoming, outgoing))
        before, after = self._breadth(incoming), self._breadth(outgoing)
        return up * (before + down) / (up * before + down * after)

    def albedo(self, color: Vec3) -> Vec3:
        """Of facets of this colour, under even light, over all bounces (Kulla and Conty, 2017)."""
        odds = further_bounces(self.mean_alpha())
        return Vec3(*(x / (1 + odds * np.maximum(1 - x, 0.0)) for x in color))

    def density(self, incoming: Vec3, halfway: Vec3) -> Field:
        """Of the ray that a `facet` mirrors. `halfway` is that facet's normal, of any length."""
        normal, alpha, grain = self
        size, height = halfway.dot(halfway) + 1e-12, halfway.dot(normal)
        if grain:
            narrowed = alpha / grain.alpha
            level = halfway.dot(grain.across) ** 2 + (narrowed * halfway.dot(grain.along)) ** 2
        else:
            aside = halfway.cross(normal)
            narrowed, level = 1.0, aside.dot(aside)
        spread = (level + (alpha * height) ** 2 + 1e-20) / size
        visible = 2 * (-incoming.dot(normal) + self._breadth(incoming))
        return select(height > 0, (alpha / spread) ** 2 * narrowed / (math.pi * visible), 0.0)


class Microfacet(NamedTuple):
    """GGX reflection. What a facet sends into the surface is mirrored back out, so none is lost."""

    facets: GGX
    geometric: Vec3
    incoming: Vec3
    reflectance: Reflectance

    def sample(self, u: Field, v: Field, w: Field) -> Scatter:
        facet = self.facets.facet(self.incoming, u, v)
        outgoing = directions.reflect(self.incoming, facet)
        direction = directions.keep_above(outgoing, self.geometric)
        return Scatter(direction, self.reflectance(-self.incoming.dot(facet), outgoing))

    def evaluate(self, direction: Vec3) -> Response:
        value, pdf = NO_RESPONSE
        for outgoing in (direction, directions.reflect(direction, self.geometric)):
            density = self.facets.density(self.incoming, outgoing - self.incoming)
            cos = mirroring_cos(self.incoming, outgoing)
            value, pdf = value + self.reflectance(cos, outgoing) * density, pdf + density
        return select(direction.dot(self.geometric) > 0, Response(value, pdf), NO_RESPONSE)


class TiltedMicrofacet(NamedTuple):
    """GGX about a shading normal, with no knife edge and no loss.

    Its facets thin out toward their own horizon, and its rays toward the true one. That is slight
    for a polished surface, and nothing where there is no tilt.
    """

    lobe: Microfacet

    def _thinning(self) -> tuple[Thinning, Thinning]:
        ggx, geometric, *_ = self.lobe
        depth = ggx.mean_alpha() * tilt(ggx.normal, geometric)
        return Thinning(ggx.normal, depth), Thinning(geometric, 0.5 * depth)

    def sample(self, u: Field, v: Field, w: Field) -> Scatter:
        ggx, geometric, incoming, reflectance = self.lobe
        facets, rays = self._thinning()
        facet = facets.apply(ggx.facet(incoming, u, v))
        outgoing = directions.reflect(incoming, facet)
        direction = directions.keep_above(outgoing, geometric)
        return Scatter(rays.apply(direction), reflectance(-incoming.dot(facet), outgoing))

    def evaluate(self, direction: Vec3) -> Response:
        ggx, geometric, incoming, reflectance = self.lobe
        facets, rays = self._thinning()
        direction, thinned = rays.undo(direction)
        value, pdf = NO_RESPONSE
        for outgoing in (direction, directions.reflect(direction, geometric)):
            facet = (outgoing - incoming + ggx.normal * 1e-9).normalized()
            drawn, factor = facets.undo(facet)
            cos, seen = (np.maximum(-incoming.dot(f), 0.0) for f in (facet, drawn))
            density = ggx.density(incoming, directions.reflect(incoming, drawn) - incoming)
            density = density * (thinned * factor * seen / (cos + 1e-9))
            value, pdf = value + reflectance(cos, outgoing) * density, pdf + density
        return Response(value, pdf)


def further_bounces(alpha: Field) -> Field:
    """The odds that light meets one more facet: a fit to (1 − Ē) / Ē."""
    return alpha * (0.25 + 1.2 * alpha)


def reflection(facets: GGX, horizon: Vec3, incoming: Vec3, reflectance: Reflectance) -> Lobe:
    lobe = Microfacet(facets, horizon, incoming, reflectance)
    return lobe if same(facets.normal, horizon) else TiltedMicrofacet(lobe)


def metal_reflectance(facets: GGX, incoming: Vec3, color: Vec3, cos: Field, outgoing: Vec3) -> Vec3:
    """Schlick's at the first facet. Light that meets more facets takes the colour of each."""
    mean = Vec3(*np.minimum(mix(color, WHITE, 1 / 21), 1.0))  # of Schlick's, over all angles
    later: Vec3 = mix(facets.albedo(mean), WHITE, facets.escaping(incoming, outgoing))
    first: Vec3 = mix(color, WHITE, (1 - cos) ** 5)
    return first * later


def mirroring_cos(incoming: Vec3, outgoing: Vec3) -> Field:
    """The cosine at the facet that turns one direction into the other."""
    return np.sqrt(np.maximum(0.5 - 0.5 * outgoing.dot(incoming), 0.0))


def tilt(normal: Vec3, horizon: Vec3) -> Field:
    """How much a lobe is thinned for its normal's tilt: from 0, for none, to 0.8."""
    return np.minimum(3 * normal.cross(horizon).length(), 0.8)
