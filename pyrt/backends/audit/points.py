"""A trial of a texture. All that the audit knows about shading points is here."""

from __future__ import annotations

from typing import TypeVar

import numpy as np

from ...maths.vec import Field, Vec3
from ...shading.graph import untraced
from ...shading.interaction import Attribute, Surface, SurfaceInteraction, moved, scattered
from ...shading.material import Material, outputs_at
from ...shading.texture import Texture
from .functions import Functions
from .trials import POINTS, Converter, Trial

T = TypeVar("T")
FEWEST_POINTS = 16


def texture_trial(texture: Texture | Material, p: Vec3 | None = None) -> Trial:
    """A bump is differentiated, so it may never meet real points. It gets scattered ones."""
    if p is None or max(map(np.size, p)) < FEWEST_POINTS:
        p = scattered(POINTS)

    def call(convert: Converter) -> object:
        point = SurfaceInteraction.on(_Converted(p, convert), convert(Vec3(*p)))
        # A graph is checked as it is, unless the audit needs to see which line makes each node.
        found = outputs_at(convert(texture if convert.inlines else untraced(texture)), point)
        return found.parameters.weighted(), found.bump

    return Trial(call, max(map(np.size, p)), Functions(texture))


class _Converted(Surface):
    """The real points' attributes, converted as their positions are."""

    def __init__(self, p: Vec3, convert: Converter) -> None:
        self._p, self._convert = moved(p, p), convert

    def measure(self, attribute: Attribute[T], p: Vec3, *arguments: Field) -> T:
        # An argument may be traced in one run and plain in the other, so both measure with 1.
        given = arguments if attribute.static else [1.0] * len(arguments)
        return self._convert(self._p.measure(attribute, *given))
