"""Makes a slice of any texture tile, by fading its edges into stuff that runs on across them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Literal, TypeVar

import numpy as np

from ..images import alpha
from ..maths.functions import smoothstep
from ..maths.vec import Field, Vec3
from ..shading.interaction import SurfaceInteraction
from ..tracing.control import when
from ..tracing.tree import Record
from .slices import PLACES, MapAt, Samples, Slice, as_samples

T = TypeVar("T")

BLENDED = 0.3  # the share of a tile, along each axis, that fades
_LEAST = 1e-30

# What an axis's edges fade into. The last edge may take what lies "beyond" the first. If the
# texture breaks there, as a photo does, both take the tile's "middle". None leaves them alone.
Fade = Literal["beyond", "middle"] | None


class Seams(Record):
    """How a slice is mended, across and upward."""

    def __init__(self, region: Slice, fades: tuple[Fade, Fade]) -> None:
        self.region, self.fades = region, fades

    def read(self, texture: Callable[[Vec3], T], p: Vec3) -> list[T]:
        """At the point, the one that it fades into across, the one upward, and the one for both.

        A copy that has no share is not computed, and the first stands for it.
        """
        across, upward = (self.shift(p, axis) for axis in (0, 1))
        u, v = (self.share(p, axis) > 0 for axis in (0, 1))

        def at(place: Vec3) -> T:
            return texture(SurfaceInteraction.on(self.region, place))

        own = at(p)
        others = (u, p - across), (v, p - upward), (u & v, p - across - upward)
        return [own, *(when(shows, partial(at, place), own) for shows, place in others)]

    def shift(self, p: Vec3, axis: int) -> Vec3:
        tiles: Field = 1.0 if self.fades[axis] else 0.0
        if self.fades[axis] == "middle":
            tiles = np.where(self._place(p, axis) > 0, np.float32(0.5), np.float32(-0.5))
        shift: Vec3 = self.region.sides[axis] * tiles
        return shift

    def share(self, p: Vec3, axis: int) -> Field:
        """The shifted copy's, in [0, 1]."""
        if self.fades[axis] == "middle":
            return smoothstep(0.5 - BLENDED / 2, 0.5, abs(self._place(p, axis)))
        return smoothstep(0.5 - BLENDED, 0.5, self._place(p, axis)) if self.fades[axis] else 0.0

    def _place(self, p: Vec3, axis: int) -> Field:
        """From −½ to ½."""
        side = self.region.sides[axis]
        return (p - self.region.center).dot(side) / side.dot(side)


class SeamBlend(Record):
    """Mixes a texture's values at the copies of a point so that it tiles, and keeps its contrast.

    A weighted mean of copies has the variance Σ wᵢ wⱼ ρᵢⱼ σ², where ρ is their correlation. So its
    distance from the texture's own mean is divided by the root of that sum.
    """

    def __init__(self, seams: Seams, read: MapAt) -> None:
        region = seams.region

        def sampled(p: Vec3) -> Samples:
            return as_samples(read(SurfaceInteraction.on(region, p)), p)

        self.seams, values = seams, sampled(region.point(*PLACES))
        weights = np.ones_like(values)
        if len(values) == 4:
            weights[:3] = alpha.weight(values[3])
        self.means = tuple(np.average(values, axis=1, weights=weights).tolist())
        # More contrast must not give a value that the texture never has.
        self.lows, self.highs = (
            tuple(x.tolist()) for x in (values.min(axis=1), values.max(axis=1))
        )
        wide = region.point(*(8 * PLACES))  # one tile may hold too few features to tell
        here = sampled(wide)
        shifted = (wide - seams.shift(wide, axis) for axis in (0, 1))
        self.likeness = tuple(_correlation(here, sampled(place)) for place in shifted)

    def __call__(self, p: Vec3, values: Sequence[Sequence[Field]]) -> tuple[Field, ...]:
        """`values` holds each copy's channels."""
        u, v = (self.seams.share(p, axis) for axis in (0, 1))
        weights = (1 - u) * (1 - v), u * (1 - v), (1 - u) * v, u * v
        copies = list(zip(*values, strict=True))
        shares = [weights] * len(copies)
        if len(copies) == 4:
            covered = [w * alpha.weight(a) for w, a in zip(weights, copies[3], strict=True)]
            shares[:3] = [tuple(part / sum(covered) for part in covered)] * 3
        return tuple(map(self._mix, shares, copies, self.means, self.lows, self.highs))

    def _mix(
        self,
        weights: Sequence[Field],
        copies: Sequence[Field],
        mean: Field,
        low: Field,
        high: Field,
    ) -> Field:
        (a, b, c, d), (across, upward) = weights, self.likeness
        # With weights that add up to 1, this is Σ wᵢ wⱼ ρᵢⱼ, and exactly 1 outside the bands.
        variance = 1 - 2 * (
            (a * b + c * d) * (1 - across)
            + (a * c + b * d) * (1 - upward)
            + (a * d + b * c) * (1 - across * upward)
        )
        plain = sum(weight * copy for weight, copy in zip(weights, copies, strict=True))
        more = (plain - mean) * (1 / np.sqrt(variance) - 1)
        # It eases into the end of the range, since a clipped height would have level patches.
        room = np.maximum(np.where(more > 0, high - plain, plain - low), 0.0)
        return plain + more * (room / np.maximum(np.hypot(room, more), _LEAST))


def _correlation(first: Samples, second: Samples) -> float:
    """Over all channels, in [0, 1]: copies that cancel have no contrast to restore."""
    a, b = (x - x.mean(axis=1, keepdims=True) for x in (first, second))
    spread = np.sqrt(np.sum(a * a) * np.sum(b * b))
    return float(np.clip(np.sum(a * b) / spread, 0, 1)) if spread else 1.0
