"""The finishes that share a far pixel, such as puddles and mud, or paint and chips of metal.

Light is linear in a matte colour, but not in the roughness or the metallic value: half mirror and
half chalk is not satin. So where an engine allows it, a pixel is lit as up to three finishes.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import reduce
from operator import add
from typing import NamedTuple, TypeVar

import numpy as np

from ...ir.graph import walk
from ...ir.ops import F32
from ...maths.vec import Field, Vec3
from ...noise.fading import ingredient, is_faded
from ...shading.parameters import LUMINANCE, rgb
from ...tracing.switch import constant
from ...tracing.tracer import lift
from ...tracing.tree import leaves
from .entries import Exported

DARKEST = 1e-3  # a black surface is still as metallic as it says
_TRACE = 1e-4  # the least share of metal and of non-metal, so that each has a mean
_EVEN = 1e-4  # a variance of the roughness that is mostly rounding
_RAISED = 2.0  # with this added, the roughness's powers need no more draws than it does
# The least deviations within a pixel that are worth a further finish. A highlight's width goes by
# ratios, so the roughness's is a share of its mean.
_OF_METALLIC, _OF_ROUGHNESS = 0.03, 0.2

Value = TypeVar("Value", Vec3, Field)
Mean = Callable[[Field], Field]


class Finish(NamedTuple):
    share: Field  # of the pixel
    color: Vec3
    roughness: Field
    metallic: Field
    specular: Field  # how much a non-metal reflects, in any linear measure

    @staticmethod
    def at(exported: Exported, p: Vec3) -> Finish:
        color, metallic, specular = (exported.map(x, p) for x in ("color", "metallic", "specular"))
        return Finish(1.0, rgb(color), exported.roughness(p), *metallic, *specular)

    def part(self, share: Field, mean: Mean) -> Finish:
        """Each input that fades takes that mean."""
        color = (np.maximum(x, 0.0) for x in self.color)
        red, green, blue, *rest = (mean(x) if has_noise(x) else x for x in (*color, *self[2:]))
        return Finish(share, Vec3(red, green, blue), *rest)


def finishes(exported: Exported, own: Finish) -> list[Finish]:
    """Their shares add up to 1. Where nothing has faded, each is like `own`."""
    return next((x for x in _splits(exported, own) if exported.trial.passes(x, own)), [own])


def blended(exported: Exported, own: Finish) -> Finish:
    """One finish for all. Metal counts by its brightness, so it and non-metal keep their light."""
    if not (has_noise(own.color) and has_noise(own.metallic)):
        return own
    metallic = _weighted(abs(own.color.dot(LUMINANCE)) + DARKEST)(own.metallic)
    return own._replace(metallic=metallic) if exported.trial.passes([metallic], own) else own


def total(shared: Sequence[Finish], of: Callable[[Finish], Value]) -> Value:
    """Over the pixel."""
    return reduce(add, (of(finish) * finish.share for finish in shared))


def _splits(exported: Exported, own: Finish) -> Iterator[list[Finish]]:
    """The ways to divide the pixel, best first."""

    def varies(value: Field, weight: Field, least: float = 0.0, of_mean: float = 0.0) -> bool:
        if not has_noise(value):
            return False
        share, *sums = exported.trial.far_means([weight * value**k for k in range(3)])
        mean, square = sums / share
        return bool((share * (square - mean**2) > (least + of_mean * mean) ** 2 + _EVEN).any())

    rest: Field = 1.0
    metals = []
    if varies(own.metallic, 1.0, least=_OF_METALLIC):
        metal = _TRACE + (1 - 2 * _TRACE) * own.metallic
        rest, metals = 1 - metal, [own.part(ingredient(metal), _weighted(metal))]
    share = 1 - metals[0].share if metals else 1.0
    if varies(own.roughness, rest, of_mean=_OF_ROUGHNESS):
        is_metal = not metals and constant(own.metallic) != 0
        yield [*_rough_and_smooth(own, share, _weighted(rest), is_metal), *metals]
    if metals:
        yield [own.part(share, _weighted(rest)), *metals]


def _rough_and_smooth(own: Finish, share: Field, mean: Mean, is_metal: bool) -> list[Finish]:
    """By Gauss's rule of two points, which is exact if the roughness takes only two values.

    They have its mean, its variance and its skew. What sets the reflection's strength follows it
    along a straight line.
    """
    raised, roughness = own.roughness + _RAISED, mean(own.roughness)
    first, second, third = roughness + _RAISED, mean(raised**2), mean(raised**3)
    variance = np.maximum(second - first * first, 0.0)
    lean = 0.5 * (third - first * (3 * second - 2 * first * first)) / (variance + _EVEN)
    reach = np.sqrt(lean * lean + variance + _EVEN**2)
    up, down = np.maximum(reach + lean, _EVEN), np.maximum(reach - lean, _EVEN)

    def side(step: Field, part: Field) -> Finish:
        def along(value: Field) -> Field:
            usual = mean(value)
            slope = (mean(value * raised) - usual * first) / (variance + _EVEN)
            return usual + step * np.clip(slope, -usual / up, usual / down)  # neither is below 0

        found = own.part(share * part / (up + down), mean)
        following = own.part(found.share, along)
        return found._replace(
            color=following.color if is_metal else found.color,
            roughness=np.clip(roughness + step, 0.0, 1.0),
            specular=following.specular,
        )

    return [side(up, down), side(-down, up)]


def _weighted(weight: Field) -> Mean:
    if not has_noise(weight):
        return ingredient
    return lambda value: ingredient(weight * value) / ingredient(weight)


def has_noise(value: Field | Vec3) -> bool:
    """One that fades."""
    return any(map(is_faded, walk(lift(x, F32) for x in leaves(value))))
