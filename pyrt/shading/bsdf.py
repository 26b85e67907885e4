"""The one BSDF: a sum of lobes, of which those that are constantly zero vanish while tracing."""

from __future__ import annotations

import math
from enum import Enum, auto
from functools import partial
from typing import NamedTuple

import numpy as np

from ..maths.functions import mix
from ..maths.vec import Field, Vec3
from ..tracing.control import select, when
from ..tracing.switch import constant, same, switch
from . import lobes
from .lobes import NO_RESPONSE, Lobe, Response
from .parameters import BLACK, WHITE, Parameters, absent, alpha, rgb

SPECULAR = 1e30  # stands for the infinite pdf of a single direction
MIRROR = 0.1  # the roughness below which a metal shows a sharp picture


class Frame(NamedTuple):
    """All normals are on the side that the ray came from."""

    geometric: Vec3
    shading: Vec3
    incoming: Vec3
    inside: Field
    smooth: Vec3 | None = None  # the shading normal before any bump, where that is not geometric
    grain: Vec3 = BLACK  # the way in which anisotropy draws highlights out, roughly in the surface


class LobeKind(Enum):
    DIFFUSE = auto()
    GLOSSY = auto()
    SPECULAR = auto()
    NULL = auto()


class BSDFSample(NamedTuple):
    direction: Vec3
    weight: Vec3  # BSDF · cos / pdf, of the lobe that was chosen
    pdf: Field  # of all lobes together, or SPECULAR
    transmitted: Field
    diffuse: Field
    glossy: Field
    null: Field


class Look(NamedTuple):
    """What a denoiser keeps of a surface. Mirrors, glass and holes are left to what they show."""

    albedo: Vec3  # of the body: all that is matte, or rough metal
    coat: Field  # the albedo of the coat over it
    cover: Field  # their share of the surface
    normal: Vec3


class _Term(NamedTuple):
    odds: Field  # of being sampled; they sum to 1
    kind: LobeKind
    lobe: Lobe


def _split(whole: Field, fraction: Field) -> tuple[Field, Field]:
    """The fraction of a share, and the rest. A constant zero stays one, which x · 0 would not."""
    if absent(whole) or constant(fraction) in (0, 1):
        return (whole, 0.0) if constant(fraction) == 1 else (0.0, whole)
    return whole * fraction, whole * (1 - fraction)


class BSDF:
    """With `flat_sheets`, a sheet shows its colour times the light, whatever their angle."""

    def __init__(self, parameters: Parameters, frame: Frame, flat_sheets: bool = False) -> None:
        self._parameters, self._frame = parameters, frame
        self._tilted = not same(frame.shading, frame.geometric)
        self._terms: list[_Term] = []
        self._flat = BLACK
        self._coat: Field = 0.0
        color = rgb(parameters.color)

        body, hole = _split(1.0, alpha(parameters.color))
        metal, rest = _split(body, parameters.metallic)
        glass, rest = _split(rest, parameters.transmission)
        particles, rest = _split(rest, parameters.isotropic)
        sheet, solid = _split(rest, parameters.sheet)
        self._metal, self._particles, self._matte = metal, particles, sheet + solid
        self._add_reflection(metal, solid, color)
        if not absent(glass):
            self._add_glass(glass, color)
        self._add(particles, LobeKind.DIFFUSE, lobes.Isotropic(color * particles))
        if flat_sheets and not absent(sheet):
            self._flat = color * (sheet * (1 / math.pi))
            self._add(hole + sheet, LobeKind.NULL, lobes.Null(frame.incoming, hole))
        else:
            self._add(sheet, LobeKind.DIFFUSE, lobes.Sheet(frame.geometric, color * sheet))
            self._add(hole, LobeKind.NULL, lobes.Null(frame.incoming, hole))

    def sample(self, u: Field, v: Field, w: Field, pick: Field) -> BSDFSample:
        """From uniform numbers: three for a lobe, and one to pick it."""

        def follow(odds: Field, kind: LobeKind, lobe: Lobe) -> BSDFSample:
            direction, weight, transmitted = lobe.sample(u, v, w)
            pdf = SPECULAR if kind in (LobeKind.SPECULAR, LobeKind.NULL) else 0.0
            weight = weight * (1 / np.maximum(odds, 1e-20))
            kinds = kind is LobeKind.DIFFUSE, kind is LobeKind.GLOSSY, kind is LobeKind.NULL
            return BSDFSample(direction, weight, pdf, transmitted, *kinds)

        cases = []
        start: Field = 0.0
        for term in self._terms:
            end = start + term.odds
            cases.append(((pick >= start) & (term is self._terms[-1] or pick < end), term))
            start = end
        found = switch((mask, partial(follow, *term)) for mask, term in cases)
        return found._replace(pdf=found.pdf + self.pdf(found.direction))

    def evaluate(self, direction: Vec3) -> Response:
        """BSDF · cos toward a direction, and the density with which `sample` gives it."""
        value, pdf = self._flat, 0.0
        for odds, kind, lobe in self._terms:
            if kind in (LobeKind.DIFFUSE, LobeKind.GLOSSY):
                needed = odds > 0 if kind is LobeKind.GLOSSY else True
                found = when(needed, partial(lobe.evaluate, direction), NO_RESPONSE)
                value, pdf = value + found.value, pdf + odds * found.pdf
        return Response(value, pdf)

    def pdf(self, direction: Vec3) -> Field:
        """As `evaluate` gives it, in a shorter kernel."""

        def density(lobe: Lobe) -> Field:
            return lobe.evaluate(direction).pdf

        return sum(
            odds * when(odds > 0 if kind is LobeKind.GLOSSY else True, partial(density, lobe), 0.0)
            for odds, kind, lobe in self._terms
            if kind in (LobeKind.DIFFUSE, LobeKind.GLOSSY)
        )

    def transmits(self, direction: Vec3) -> Field:
        """Whether light from a direction that `evaluate` answers for comes through the surface."""
        return not absent(self._parameters.sheet) and self._frame.geometric.dot(direction) < 0

    def look(self) -> Look:
        metal, color, normal = self._metal, rgb(self._parameters.color), self._frame.shading
        rough = metal if absent(metal) else select(self._is_mirror(), 0.0, metal)
        cover = rough + self._matte + self._particles
        if not absent(self._particles):  # they face every way alike
            normal = select(self._particles > 0, -self._frame.incoming, normal)
        return Look(color * (cover - self._coat), self._coat, cover, normal)

    def coat(self, direction: Vec3) -> Vec3:
        """The part of `evaluate`'s value that is the coat's. Metal that shares its lobe wins."""
        if absent(self._coat):
            return BLACK
        odds, _, lobe = next(term for term in self._terms if term.kind is LobeKind.GLOSSY)
        found = when(odds > 0, partial(lobe.evaluate, direction), NO_RESPONSE)
        return select(self._metal < self._coat, found.value, BLACK)

    def is_coat(self, sample: BSDFSample) -> Field:
        return sample.glossy & (self._metal < self._coat)

    def is_sharp(self, sample: BSDFSample) -> Field:
        """Whether the sample sees as a mirror, glass or a hole does."""
        specular = np.logical_not(sample.diffuse | sample.glossy)
        if absent(self._metal):
            return specular
        return specular | sample.glossy & self._is_mirror() & (self._metal >= self._coat)

    def _is_mirror(self) -> Field:
        return self._parameters.roughness < MIRROR

    def _add(self, odds: Field, kind: LobeKind, lobe: Lobe) -> None:
        if not absent(odds):
            self._terms.append(_Term(odds, kind, lobe))

    def _add_reflection(self, metal: Field, solid: Field, color: Vec3) -> None:
        """One GGX lobe serves both the metal and the coat. The matte base gets what is left."""
        geometric, shading, incoming, _, smooth, _ = self._frame
        roughness = self._parameters.roughness
        # On a smooth mesh the horizon is the curved surface's, or each face would show.
        horizon = geometric if smooth is None else smooth
        coated = not (absent(solid) or absent(self._parameters.specular))
        none: Field = 0.0
        coat, matte, coat_odds, matte_odds = none, solid, none, solid
        if coated or not absent(metal):
            # A slope that faces away is mostly hidden. Taken as it is, Fresnel's term would draw
            # a white rim on the far side of every bump.
            normal = self._visible_normal(-0.6 * geometric.dot(incoming))
            width = np.maximum(roughness * roughness, 1e-4)
            if coated:
                # The facets that a ray sees on a rough surface face it, even at a grazing angle.
                cos = mix(lobes.facing(normal, incoming), 1.0, 0.75 * width)
                share = lobes.fresnel(cos, 1 / np.maximum(self._parameters.ior, 1.0))[0]
                share = share * self._parameters.specular
                coat, matte = _split(solid, share)
                self._coat = coat
                # A faint reflection of a bright light is what shows: follow it more often.
                coat_odds, matte_odds = _split(solid, np.sqrt(share))

            def reflectance(cos: Field) -> Vec3:
                schlick = BLACK if absent(metal) else mix(color, WHITE, (1 - cos) ** 5) * metal
                return schlick + coat

            glossy = lobes.Microfacet(normal, horizon, incoming, width, reflectance)
            tilted = lobes.TiltedMicrofacet(glossy)
            self._add(
                metal + coat_odds, LobeKind.GLOSSY, glossy if same(normal, horizon) else tilted
            )
        if same(shading, horizon):
            self._add(matte_odds, LobeKind.DIFFUSE, lobes.Lambert(shading, color * matte))
        else:
            base = lobes.TiltedLambert(
                shading, horizon, color * matte, Vec3(*np.minimum(color, 1.0))
            )
            self._add(matte_odds, LobeKind.DIFFUSE, base)

    def _add_glass(self, share: Field, color: Vec3) -> None:
        geometric, _, incoming, inside, *_ = self._frame
        ior = self._parameters.ior
        ratio, tint = select(inside, (ior, WHITE), (1 / ior, color))
        glass = lobes.Dielectric(
            self._visible_normal(0.01), geometric, incoming, ratio, share, tint
        )
        self._add(share, LobeKind.SPECULAR, glass)

    def _visible_normal(self, least_cos: Field) -> Vec3:
        """The shading normal, turned toward the ray until it has about this cosine."""
        _, shading, incoming, *_ = self._frame
        if not self._tilted:
            return shading
        turned: Vec3 = shading - incoming * np.maximum(shading.dot(incoming) + least_cos, 0.0)
        return turned.normalized()
