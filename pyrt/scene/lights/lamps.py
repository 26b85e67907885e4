"""Shapes whose material emits, as one light."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import partial

import numpy as np

from ...maths.vec import Field, Vec3
from ...shading.materials import Emissive
from ...shading.parameters import BLACK, WHITE, brightest
from ...shading.texture import Sanitizer
from ...tracing.control import select, when
from ...tracing.switch import switch
from ..evaluator import MaterialEvaluator
from ..geometry import ScenePrimitive
from ..key_light import FarLight, KeyLight, NearLight
from ..palette import MaterialKind
from ..ray import Hit, Ray
from .light import LightSample
from .sun import Sun

_NO_LIGHT = LightSample(Vec3(0.0, 1.0, 0.0), 0.0, BLACK, 0.0)


class Lamps:
    """Each kind of material that emits is as likely as another; within one, power decides."""

    def __init__(self, evaluator: MaterialEvaluator) -> None:
        self._evaluator, self._geometry = evaluator, evaluator.geometry
        kinds = evaluator.palette.kinds
        found = enumerate(map(evaluator.outputs, kinds))
        aimed = {k: outputs.lamp for k, outputs in found if outputs.parameters.emission}
        self._kinds = [kinds[k] for k in aimed if aimed[k]]
        # The numbers of the kinds whose light is only found by chance.
        self.glows = [k for k in aimed if not aimed[k]]

    def __bool__(self) -> bool:
        return bool(self._kinds)

    def sample(
        self, origin: Vec3, u: Field, v: Field, pick: Field, sanitizer: Sanitizer
    ) -> LightSample:
        scaled = pick * len(self._kinds)
        chosen = np.minimum(np.floor(scaled), len(self._kinds) - 1)

        def aim(kind: MaterialKind) -> tuple[LightSample, Field]:
            index = kind.pick(scaled - chosen)
            direction, hit, pdf = self._geometry.ask(
                index, lambda lamp: lamp.sample(index, origin, u, v), kind.groups
            )
            pdf = pdf * self._odds(index)

            def shine() -> tuple[LightSample, Field]:
                own = Sanitizer()
                point = origin + direction * hit.t
                radiance = self._evaluator.emitted(kind, point, hit.side, direction, own)
                # Stopping just short keeps the lamp itself from casting a shadow.
                return LightSample(direction, hit.t * 0.999, radiance * (1 / pdf), pdf), own.faults

            return when(pdf > 0, shine, (_NO_LIGHT, np.int32(0)))

        found, faults = switch((chosen == k, partial(aim, e)) for k, e in enumerate(self._kinds))
        sanitizer.faults = sanitizer.faults | faults
        return found

    def pdf(self, ray: Ray, hit: Hit) -> Field:
        """The density with which `sample`, from the ray's origin, gives this hit on a lamp."""
        groups = sorted({group for kind in self._kinds for group in kind.groups})
        index = hit.side.primitive
        pdf = self._odds(index) * self._geometry.ask(index, lambda x: x.pdf(ray, hit), groups)
        for glow in self.glows:
            kind = self._evaluator.palette.assignments[index].kind
            pdf = select(kind == glow, 0.0, pdf)
        return pdf

    def _odds(self, index: Field) -> Field:
        return self._evaluator.palette.assignments[index].odds * (1 / len(self._kinds))


def key_light(sun: Sun | None, primitives: Sequence[ScenePrimitive]) -> KeyLight | None:
    """The sun, or else the most powerful of the primitives whose material is an `Emissive`."""
    if sun:
        return FarLight(sun.direction, sun.color)
    lamps = [(lamp, _radiance(worn)) for lamp, worn, _ in primitives if isinstance(worn, Emissive)]
    if not lamps:
        return None
    lamp, radiance = max(lamps, key=lambda each: each[0].area() * brightest(each[1]))
    low, high = lamp.bounds()
    radius = max(math.sqrt(lamp.area() / (4 * math.pi)), 1e-20)
    return NearLight(Vec3(*map(float, (low + high) * 0.5)), radius, radiance)


def _radiance(lamp: Emissive) -> Vec3:
    """A texture counts as white."""
    radiance = WHITE
    for factor in (lamp.color, lamp.strength):
        if isinstance(factor, float):
            radiance = radiance * factor
        elif isinstance(factor, Vec3 | tuple):
            radiance = radiance * Vec3(*tuple(factor)[:3])
    return radiance
