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
from .frame import Frame
from .lobes import sheen
from .lobes.diffuse import Isotropic, Lambert, Sheet, TiltedLambert
from .lobes.fresnel import clearcoat_reflectance, coat_reflectance, facing, tinted
from .lobes.glass import Dielectric, Glazing, RoughDielectric
from .lobes.lobe import NO_RESPONSE, Dimmed, Lobe, Null, Response
from .lobes.microfacet import GGX, metal_reflectance, reflection
from .parameters import BLACK, WHITE, Parameters, absent, alpha, brightest, rgb

SPECULAR = 1e30  # stands for the infinite pdf of a single direction
MIRROR = 0.1  # the roughness below which metal and glass show a sharp picture
LEAST_BLUR = 2e-4  # in radians: float32 cannot give the density of a finer one, so it is smooth


class LobeKind(Enum):
    DIFFUSE = auto()
    SHEEN = auto()
    GLOSSY = auto()  # metal, and the coat over what is matte
    CLEARCOAT = auto()
    FROSTED = auto()
    SPECULAR = auto()
    NULL = auto()


_SINGLE = LobeKind.SPECULAR, LobeKind.NULL  # these send a ray in single directions


class BSDFSample(NamedTuple):
    direction: Vec3
    weight: Vec3  # BSDF · cos / pdf, of the lobe that was chosen
    pdf: Field  # of all lobes together, or SPECULAR
    transmitted: Field
    diffuse: Field  # sheen too
    glossy: Field
    clearcoat: Field
    frosted: Field
    null: Field


class Look(NamedTuple):
    """What a denoiser keeps of a surface. Mirrors, clear glass and holes leave what they show."""

    albedo: Vec3  # of the body: all that is matte, rough metal, frosted glass or sheen
    coat: Field  # the albedo of the coats over it
    cover: Field  # their share of the surface
    normal: Vec3


class _Term(NamedTuple):
    odds: Field  # of being sampled; they sum to 1
    kind: LobeKind
    lobe: Lobe

    def needed(self) -> Field:
        """A diffuse lobe costs less than the branch that would skip it."""
        return self.kind is LobeKind.DIFFUSE or self.odds > 0

    def evaluate(self, direction: Vec3) -> Response:
        return when(self.needed(), partial(self.lobe.evaluate, direction), NO_RESPONSE)

    def pdf(self, direction: Vec3) -> Field:
        return when(self.needed(), lambda: self.lobe.evaluate(direction).pdf, 0.0)


def _split(whole: Field, fraction: Field) -> tuple[Field, Field]:
    """The fraction of a share, and the rest. A constant zero stays one, which x · 0 would not."""
    if absent(whole) or constant(fraction) in (0, 1):
        return (whole, 0.0) if constant(fraction) == 1 else (0.0, whole)
    return whole * fraction, whole * (1 - fraction)


def _is_polished(inputs: Parameters | Glazing) -> Field:
    """Whether its lobes show a sharp picture."""
    polished = inputs.roughness < MIRROR
    return polished if absent(inputs.anisotropy) else polished & (inputs.anisotropy < MIRROR)


class BSDF:
    """With `flat_sheets`, a sheet shows its colour times the light, whatever their angle."""

    def __init__(
        self, parameters: Parameters, glazing: Glazing, frame: Frame, flat_sheets: bool = False
    ) -> None:
        self._parameters, self._glazing, self._frame = parameters, glazing, frame
        self.emission = rgb(parameters.emission)  # as it leaves toward the ray
        self._terms: list[_Term] = []
        self._layers: list[tuple[Field, Look]] = []  # the share that each takes, from the lowest
        self._flat = BLACK
        self._absorbed = BLACK  # of a metal's colour, by the bounces after the first
        self._coat: Field = 0.0
        self._frosted: Field = 0.0
        color = rgb(parameters.color)

        body, hole = _split(1.0, alpha(parameters.color))
        metal, rest = _split(body, parameters.metallic)
        glass, rest = _split(rest, parameters.transmission)
        particles, rest = _split(rest, parameters.isotropic)
        sheet, solid = _split(rest, parameters.sheet)
        self._metal, self._particles, self._matte = metal, particles, sheet + solid
        wall, self._bulk = _split(glass, glazing.thin)
        self._add_reflection(metal, solid, color)
        for share, thin in ((wall, True), (self._bulk, False)):
            if not absent(share):
                self._add_glass(share, color, thin)
        self._add(particles, LobeKind.DIFFUSE, Isotropic(color * particles))
        passing = hole
        if flat_sheets and not absent(sheet):
            self._flat, passing = color * (sheet * (1 / math.pi)), hole + sheet
            body = body - sheet
        else:
            self._add(sheet, LobeKind.DIFFUSE, Sheet(frame.geometric, color * sheet))
        if not absent(*parameters.sheen):
            self._add_sheen(body)
        if not absent(parameters.clearcoat):
            self._add_clearcoat(body)
        self._add(passing, LobeKind.NULL, Null(frame.incoming, hole))

    def sample(self, u: Field, v: Field, w: Field, pick: Field) -> BSDFSample:
        """From uniform numbers: three for a lobe, and one to pick it."""

        def follow(odds: Field, kind: LobeKind, lobe: Lobe) -> BSDFSample:
            direction, weight, transmitted = lobe.sample(u, v, w)
            single: Field = kind in _SINGLE
            if kind is LobeKind.FROSTED:  # where no aimed ray stands for it, it counts in full
                single = transmitted & np.logical_not(self.transmits(direction))
            return BSDFSample(
                direction,
                weight * (1 / np.maximum(odds, 1e-20)),
                select(single, SPECULAR, 0.0),
                transmitted,
                diffuse=kind in (LobeKind.DIFFUSE, LobeKind.SHEEN),
                glossy=kind is LobeKind.GLOSSY,
                clearcoat=kind is LobeKind.CLEARCOAT,
                frosted=kind is LobeKind.FROSTED,
                null=kind is LobeKind.NULL,
            )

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
        for term in self._terms:
            if term.kind not in _SINGLE:
                found = term.evaluate(direction)
                value, pdf = value + found.value, pdf + term.odds * found.pdf
        return Response(value, pdf)

    def pdf(self, direction: Vec3) -> Field:
        """As `evaluate` gives it, in a shorter kernel."""
        return sum(x.odds * x.pdf(direction) for x in self._terms if x.kind not in _SINGLE)

    def transmits(self, direction: Vec3) -> Field:
        """Whether light from a direction that `evaluate` answers for comes through the surface."""
        if not absent(self._frosted):
            return self._frame.is_below(direction)
        return not absent(self._parameters.sheet) and self._frame.geometric.dot(direction) < 0

    def look(self) -> Look:
        metal, color, normal = self._metal, rgb(self._parameters.color), self._frame.shading
        rough = metal if absent(metal) else select(_is_polished(self._parameters), 0.0, metal)
        cover = rough + self._matte + self._particles
        if not absent(self._particles):  # they face every way alike
            normal = select(self._particles > 0, -self._frame.incoming, normal)
        albedo, coat = color * (cover - self._coat), self._coat
        if not absent(metal):
            albedo = albedo - self._absorbed * rough
        if not absent(self._frosted):
            frosted = select(_is_polished(self._glazing), 0.0, self._frosted)
            # Glass reflects some white, which a dark tint alone would not account for.
            albedo, cover = albedo + mix(color, WHITE, 0.1) * frosted, cover + frosted
        for share, layer in self._layers:
            albedo = albedo * (1 - share) + layer.albedo
            coat = layer.coat if absent(coat) else coat * (1 - share) + layer.coat
            cover = cover * (1 - share) + layer.cover
        return Look(albedo, coat, cover, normal)

    @property
    def has_relief(self) -> bool:
        """Whether the shading normal may differ from the shape's own."""
        return not same(self._frame.shading, self._frame.geometric)

    def coat(self, direction: Vec3) -> Vec3:
        """The part of `evaluate`'s value that is the coats'. Metal that shares a lobe wins."""
        total = BLACK
        for term in self._terms:
            if term.kind is LobeKind.GLOSSY and not absent(self._coat):
                value = term.evaluate(direction).value
                total = total + select(self._metal < self._coat, value, BLACK)
            elif term.kind is LobeKind.CLEARCOAT:
                total = total + term.evaluate(direction).value
        return total

    def is_coat(self, sample: BSDFSample) -> Field:
        return sample.glossy & (self._metal < self._coat) | sample.clearcoat

    def is_sharp(self, sample: BSDFSample) -> Field:
        """Whether the sample sees as a mirror, clear glass or a hole does."""
        sharp = np.logical_not(sample.diffuse | sample.glossy | sample.clearcoat | sample.frosted)
        if not absent(self._metal):
            mirror = sample.glossy & _is_polished(self._parameters) & (self._metal >= self._coat)
            sharp = sharp | mirror
        if not absent(self._frosted):
            sharp = sharp | sample.frosted & _is_polished(self._glazing)
        return sharp

    def _add(self, odds: Field, kind: LobeKind, lobe: Lobe) -> None:
        if not absent(odds):
            self._terms.append(_Term(odds, kind, lobe))

    def _add_reflection(self, metal: Field, solid: Field, color: Vec3) -> None:
        """One GGX lobe serves both the metal and the coat. The matte base gets what is left."""
        frame, parameters = self._frame, self._parameters
        shading, horizon, incoming = frame.shading, frame.horizon, frame.incoming
        coated = not (absent(solid) or absent(parameters.specular))
        none: Field = 0.0
        coat, matte, coat_odds, matte_odds = BLACK, solid, none, solid
        if coated or not absent(metal):
            facets = GGX.of(frame.reflecting(shading), parameters.roughness)
            facets = facets.drawn_out(frame.grain, parameters.anisotropy)
            if coated:
                cos, ratio = facing(facets.normal, incoming), 1 / np.maximum(parameters.ior, 1.0)
                share = coat_reflectance(cos, ratio, facets.mean_alpha())
                share, hue = tinted(share, ratio, rgb(parameters.specular_color))
                share = share * parameters.specular
                self._coat, matte = _split(solid, share)
                coat = hue * self._coat
                # A faint reflection of a bright light is what shows: follow it more often.
                odds = np.sqrt(share)
                if not absent(self._glazing.roughness):
                    # Frosted glass keeps a path in for long, and its weights would pile up.
                    odds = mix(share, odds, self._outside())
                coat_odds, matte_odds = _split(solid, odds)

            if not absent(metal):
                self._absorbed = color - facets.albedo(color)

            def reflectance(cos: Field, outgoing: Vec3) -> Vec3:
                if absent(metal):
                    return coat
                return metal_reflectance(facets, incoming, color, cos, outgoing) * metal + coat

            glossy = reflection(facets, horizon, incoming, reflectance)
            self._add(metal + coat_odds, LobeKind.GLOSSY, glossy)
        if same(shading, horizon):
            self._add(matte_odds, LobeKind.DIFFUSE, Lambert(shading, color * matte))
        else:
            base = TiltedLambert(shading, horizon, color * matte, Vec3(*np.minimum(color, 1.0)))
            self._add(matte_odds, LobeKind.DIFFUSE, base)

    def _add_glass(self, share: Field, color: Vec3, thin: bool) -> None:
        frame, glazing, ior = self._frame, self._glazing, self._parameters.ior
        if thin:
            ratio, tint = 1 / np.maximum(ior, 1.0), color
        else:
            ratio, tint = select(frame.inside, (ior, WHITE), (1 / ior, color))
        normal = frame.visible(frame.shading, 0.01)
        glass = Dielectric(
            normal, frame.geometric, frame.incoming, ratio, share, tint, glazing, thin
        )
        if not absent(glazing.roughness, glazing.anisotropy):
            # The nearer its index is to 1, the less a facet's slope turns a ray.
            least = LEAST_BLUR / (0.5 if thin else np.clip(abs(ior - 1), 0.5 * LEAST_BLUR, 0.5))
            blurs = np.maximum(glazing.roughness, glazing.anisotropy) ** 2 > least
            frosted, share = select(blurs, (share, 0.0), (0.0, share))
            facets = GGX.of(normal, glazing.roughness, np.minimum(least, 1.0))
            facets = facets.drawn_out(frame.grain, glazing.anisotropy)
            lobe = RoughDielectric(glass._replace(share=frosted), facets, frame)
            self._add(frosted, LobeKind.FROSTED, lobe)
            self._frosted = self._frosted + frosted
        self._add(share, LobeKind.SPECULAR, glass._replace(share=share))

    def _add_sheen(self, body: Field) -> None:
        frame, color = self._frame, rgb(self._parameters.sheen) * self._outside()
        normal = frame.reflecting(frame.shading)
        roughness = np.maximum(self._parameters.sheen_roughness, sheen.LEAST_ROUGHNESS)
        albedo = sheen.albedo(facing(normal, frame.incoming), roughness)
        color = color * (1 / np.maximum(albedo, 1.0))
        share = np.minimum(brightest(color) * albedo, 1.0)
        lobe = sheen.Sheen(normal, frame.horizon, frame.incoming, roughness, color * body)
        self._cover(body, share, LobeKind.SHEEN, lobe)
        self._layers.append((share, Look(color * (albedo * body), 0.0, share * body, normal)))

    def _add_clearcoat(self, body: Field) -> None:
        frame, parameters = self._frame, self._parameters
        share = clearcoat_reflectance(parameters, frame.horizon, frame.incoming)
        self.emission, share = self.emission * (1 - share), share * self._outside()
        facets = GGX.of(frame.reflecting(frame.horizon), parameters.clearcoat_roughness)
        lobe = reflection(facets, frame.horizon, frame.incoming, lambda *_: WHITE * (share * body))
        self._cover(body, share, LobeKind.CLEARCOAT, lobe)
        self._layers.append((share, Look(BLACK, share * body, share * body, facets.normal)))

    def _outside(self) -> Field:
        """0 for a ray within solid glass, which meets no layer that lies on the glass; else 1."""
        return (
            1.0 if absent(self._bulk) else select(self._frame.inside & (self._bulk > 0), 0.0, 1.0)
        )

    def _cover(self, body: Field, share: Field, kind: LobeKind, lobe: Lobe) -> None:
        """Lays a lobe over all so far, which lose its share. Like a coat, it gets more rays."""
        odds = np.sqrt(share)
        self._terms = [
            _Term(term.odds * (1 - odds), term.kind, Dimmed(term.lobe, 1 - share))
            for term in self._terms
        ]
        self._add(body * odds, kind, lobe)
