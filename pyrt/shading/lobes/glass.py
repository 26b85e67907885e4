"""Glass: smooth or frosted, and solid or a thin wall."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

import numpy as np

from ...maths.vec import Field, Vec3
from ...tracing.control import select, when
from ...tracing.switch import constant
from .. import directions
from ..frame import Frame
from ..parameters import WHITE, Channels, Parameters, absent
from .fresnel import facing, fresnel, tinted
from .lobe import NO_RESPONSE, Response, Scatter
from .microfacet import GGX, mirroring_cos


class Glazing(NamedTuple):
    """Those of a material's `Parameters` that shape its glass. The defaults are plain glass."""

    roughness: Field = 0.0
    anisotropy: Field = 0.0
    thin: Field = 0.0
    specular: Field = 1.0
    specular_color: Channels = (1.0, 1.0, 1.0)


def separated(parameters: Parameters) -> tuple[Parameters, Glazing]:
    """A material's glass apart from the rest of it, each without the inputs that it does not read.

    A scene's materials share one BSDF, in which an input is constant only if it is for them all.
    Without this, a matte floor's roughness would bring frosted glass into a clear ball's kernel.
    """
    metal = constant(parameters.metallic) == 1
    glazing = Glazing()
    if not (metal or absent(parameters.transmission)):
        glazing = Glazing._make(getattr(parameters, name) for name in Glazing._fields)
    if metal or constant(parameters.transmission) == 1:
        parameters = parameters._replace(specular=0.0, specular_color=tuple(WHITE))
    return parameters, glazing


class Fork(NamedTuple):
    """How a facet divides a ray."""

    reflectance: Field  # in its largest channel; the rest goes through
    hue: Vec3
    odds: Field  # of following the reflection
    refracted: Field  # the cosine of the ray that goes through


class Dielectric(NamedTuple):
    """Smooth glass. `ratio` is the index on the ray's side over that on the other."""

    normal: Vec3
    geometric: Vec3
    incoming: Vec3
    ratio: Field
    share: Field
    tint: Vec3  # of the ray that goes through
    glazing: Glazing
    thin: bool  # whether it is a wall whose second face undoes the bend of its first

    def fork(self, cos: Field) -> Fork:
        reflectance, refracted = fresnel(cos, self.ratio)
        reflectance, hue = tinted(reflectance, self.ratio, Vec3(*self.glazing.specular_color))
        if constant(self.glazing.specular) != 1:
            # Past the critical angle the light has nowhere else to go.
            reflectance = select(refracted > 0, reflectance * self.glazing.specular, 1.0)
        # A faint reflection of a bright light is what shows, so it is followed more often than
        # its share. Not on the dense side: a path may return there often, and weights pile up.
        odds = select(self.ratio > 1, reflectance, np.sqrt(reflectance))
        return Fork(reflectance, hue, odds, refracted)

    def scatter(self, facet: Vec3, w: Field) -> Scatter:
        cos, mirrored = facing(facet, self.incoming), directions.reflect(self.incoming, facet)
        reflectance, hue, odds, refracted = self.fork(cos)
        transmitted = w >= odds
        gain = select(transmitted, (1 - reflectance, 1 - odds), (reflectance, odds))
        if self.thin:  # as in glTF, the ray goes on as the mirror image of its reflection
            through = directions.reflect(mirrored, self.normal)
        else:
            through = self.incoming * self.ratio + facet * (self.ratio * cos - refracted)
        direction = select(transmitted, through, mirrored)
        side = self.geometric * select(transmitted, -1.0, 1.0)
        weight = select(transmitted, self.tint, hue) * (self.share * gain[0] / gain[1])
        return Scatter(directions.keep_above(direction.normalized(), side), weight, transmitted)

    def sample(self, u: Field, v: Field, w: Field) -> Scatter:
        return self.scatter(self.normal, w)

    def evaluate(self, direction: Vec3) -> Response:
        return NO_RESPONSE


class RoughDielectric(NamedTuple):
    """GGX facets of smooth glass (Walter et al., 2007).

    A ray that a facet sends to the wrong side of the surface is mirrored back, so none is lost.

    On a smooth mesh, a ray that is aimed between a face and the curved surface's horizon starts in
    front of the face, for the sake of the opaque lobes. So `evaluate` leaves those directions out.
    """

    glass: Dielectric
    facets: GGX
    frame: Frame

    def sample(self, u: Field, v: Field, w: Field) -> Scatter:
        return self.glass.scatter(self.facets.facet(self.glass.incoming, u, v), w)

    def evaluate(self, direction: Vec3) -> Response:
        geometric = self.glass.geometric
        both = direction, directions.reflect(direction, geometric)

        def total(through: bool) -> Response:
            first, second = map(self._transmitted if through else self._reflected, both)
            return Response((first.value + second.value) * self.glass.share, first.pdf + second.pdf)

        above = when(direction.dot(geometric) > 0, partial(total, False), NO_RESPONSE)
        return when(self.frame.is_below(direction), partial(total, True), above)

    def _mirroring(self, outgoing: Vec3) -> tuple[Field, Field]:
        """The cosine at the facet that mirrors the ray this way, and the density of that."""
        incoming = self.glass.incoming
        return mirroring_cos(incoming, outgoing), self.facets.density(incoming, outgoing - incoming)

    def _refracting(self, outgoing: Vec3) -> tuple[Field, Field]:
        """Likewise, for the facet that bends it this way."""
        incoming = self.glass.incoming
        bend = outgoing - incoming * self.glass.ratio
        size = bend.dot(bend) + 1e-12
        facet = bend * (select(self.glass.ratio > 1, 1.0, -1.0) / np.sqrt(size))
        cos, refracted = (np.maximum(-way.dot(facet), 0.0) for way in (incoming, outgoing))
        # A mirror spreads its facets' rays by 4 cos, and refraction by size / refracted.
        return cos, self.facets.density(incoming, facet) * (4 * cos * refracted / size)

    def _reflected(self, outgoing: Vec3) -> Response:
        cos, density = self._mirroring(outgoing)
        fork = self.glass.fork(np.clip(cos, 1e-4, 1.0))
        return Response(fork.hue * (fork.reflectance * density), fork.odds * density)

    def _transmitted(self, outgoing: Vec3) -> Response:
        if self.glass.thin:
            cos, density = self._mirroring(directions.reflect(outgoing, self.glass.normal))
        else:
            cos, density = self._refracting(outgoing)
        fork = self.glass.fork(np.clip(cos, 1e-4, 1.0))
        # Rounding can lift a total reflection above 1.
        kept, odds = (np.maximum(1 - x, 0.0) * density for x in (fork.reflectance, fork.odds))
        return Response(self.glass.tint * kept, odds)
