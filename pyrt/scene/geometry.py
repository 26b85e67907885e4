"""A scene's primitives, arranged for rays to search."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Sequence
from functools import lru_cache, partial
from typing import NamedTuple, TypeVar, cast

import numpy as np

from ..maths.hashing import scramble, unit_float
from ..maths.vec import Field
from ..shading.material import Material
from ..shading.texture import Texture
from ..tracing.control import loop, select, when
from ..tracing.rows import Rows, structure
from ..tracing.switch import switch
from ..tracing.tree import Record
from .bvh import BVH
from .ray import MISS, Hit, PrimitiveSide, Ray, ShadowRay
from .shapes.interiors import Flight, Interior, Patchy
from .shapes.shape import Opacity, Primitive

T = TypeVar("T")

UNROLLED = 8  # up to so many primitives are each tested in turn, by code of its own
LOOPED = 24  # up to so many are each tested in a loop, which is still quicker than a BVH


class ScenePrimitive(NamedTuple):
    primitive: Primitive
    material: Material | Texture
    group: int


def arrange(parts: Iterable[tuple[Primitive, Material | Texture]]) -> list[ScenePrimitive]:
    """In the order of their indices: those that differ only in numbers form a group.

    Volumes come last.
    """
    groups: dict[Hashable, int] = {}
    parts = sorted(parts, key=lambda part: not part[0].solid)
    found = [ScenePrimitive(p, m, groups.setdefault(structure(p), len(groups))) for p, m in parts]
    return sorted(found, key=lambda each: each.group)


class Group(NamedTuple):
    first: Field  # the index of the first
    rows: Rows[Primitive]

    def holds(self, index: Field) -> Field:
        return (index >= self.first) & (index < self.first + self.rows.count)


class Geometry(Record):
    """Beyond UNROLLED primitives, the code is the same however many there are of each kind."""

    def __init__(self, primitives: Sequence[ScenePrimitive]) -> None:
        solids = [each.primitive for each in primitives if each.primitive.solid]
        unrolled = len(solids) <= UNROLLED
        grouped: dict[int, list[Primitive]] = {}
        for each in primitives:
            grouped.setdefault(each.group, []).append(each.primitive)
        groups, first = [], 0
        for own in grouped.values():
            rows = Rows("shapes", own, unrolled if own[0].solid else len(own) <= UNROLLED)
            groups.append(Group(first if unrolled else np.int32(first), rows))
            first += len(own)
        self.groups = tuple(groups)
        self.surfaces = sum(own[0].solid for own in grouped.values())  # how many of the groups
        self.moves = any(each.primitive.is_moving() for each in primitives)
        self.signed = any(isinstance(each.primitive, Patchy) for each in primitives)
        self.time: Field = None
        boxes = ([*low, *high] for low, high in (solid.bounds() for solid in solids))
        self.bvh = None if len(solids) <= LOOPED else _hierarchy(np.array(list(boxes)).tobytes())

    def at(self, time: Field) -> Geometry:
        """As it stands at a time from 0, when the shutter opens, to 1."""
        return self._but(time=time)

    @property
    def has_volumes(self) -> bool:
        return self.surfaces < len(self.groups)

    def nearest(self, ray: Ray) -> Hit:
        """The first surface. Its distance is MISS where the ray meets none."""

        def visit(_: int, primitive: Primitive, index: Field, hit: Hit) -> Hit:
            return primitive.intersect(ray, index, hit)

        nothing = Hit(np.full_like(ray.direction.x, MISS), PrimitiveSide(np.int32(0)))
        return self._fold(ray, visit, nothing, lambda hit: hit.t)

    def transmittance(self, shadow: ShadowRay, opacity: Callable[[int], Opacity | None]) -> Field:
        """The share of light that passes along a ray. `opacity` gives that of each group."""

        def visit(group: int, primitive: Primitive, index: Field, light: Field) -> Field:
            return light * primitive.transmittance(shadow, index, opacity(group))

        def reach(light: Field) -> Field:
            return select(light > 0, shadow.reach, -1.0)

        method, penumbra, _, thickness = shadow.shadows
        if method == "off":
            return 1.0
        margin = 0.0 if method == "traced" else 0.5 * (penumbra + thickness)
        return self._fold(shadow.ray, visit, np.ones_like(shadow.ray.origin.x), reach, margin)

    def collide(self, ray: Ray, hit: Hit, u: Field) -> tuple[Hit, Field, Field]:
        """A collision in a volume, if one comes before the hit; the flight's weight; any faults."""

        def visit(
            volume: Interior, index: Field, u: Field, state: tuple[Flight, PrimitiveSide]
        ) -> tuple[Flight, PrimitiveSide]:
            flight, side = volume.collide(ray, state[0], u), state[1]
            return flight, select(flight.t < state[0].t, PrimitiveSide.of(index, False), side)

        (t, weight, faults), side = self._fold_volumes(u, visit, (Flight(hit.t), hit.side))
        return Hit(t, side), weight, faults

    def attenuation(self, shadow: ShadowRay, u: Field) -> Field:
        """The share of light that the volumes let along a ray."""

        def visit(volume: Interior, _: Field, u: Field, light: Field) -> Field:
            return light * volume.attenuation(shadow.ray, shadow.reach, u)

        full: Field = 1.0
        return full if shadow.shadows.method == "off" else self._fold_volumes(u, visit, full)

    def ask(
        self, index: Field, question: Callable[[Primitive], T], groups: Sequence[int] | None = None
    ) -> T:
        """Of each point's own primitive, which lies in one of `groups`."""

        def answer(group: Group) -> T:
            return question(group.rows[index - group.first].at(self.time))

        chosen = self.groups if groups is None else [self.groups[k] for k in groups]
        return switch((group.holds(index), partial(answer, group)) for group in chosen)

    def _fold(
        self,
        ray: Ray,
        visit: Callable[[int, Primitive, Field, T], T],
        state: T,
        reach: Callable[[T], Field],
        margin: Field = 0.0,
    ) -> T:
        """Visits at least those primitives that come within `margin` of the ray's reach."""
        surfaces = self.groups[: self.surfaces]

        def in_turn(k: int, row: Field, state: T) -> T:
            first, rows = surfaces[k]
            return visit(k, rows[row].at(self.time), first + row, state)

        if self.bvh is None:
            for k, (first, rows) in enumerate(surfaces):
                for index, primitive in enumerate(rows.records):
                    state = visit(k, primitive.at(self.time), np.int32(first + index), state)
                if not rows.records:
                    state = loop(rows.count, partial(in_turn, k), state)
            return state

        def leaf(index: Field, active: Field, state: T) -> T:
            def meet(k: int, group: Group, state: T) -> T:
                return visit(k, group.rows[index - group.first].at(self.time), index, state)

            for k, group in enumerate(surfaces):
                mask = active & group.holds(index) if len(surfaces) > 1 else active
                state = when(mask, partial(meet, k, group, state), state)
            return state

        return self.bvh.walk(ray, leaf, state, reach, margin)

    def _fold_volumes(
        self, u: Field, visit: Callable[[Interior, Field, Field, T], T], state: T
    ) -> T:
        """Visits every volume, each with a uniform number of its own. The first has u itself."""

        def meet(group: Group, row: Field, state: T) -> T:
            index = np.zeros_like(u).astype(np.int32) + (group.first + row)
            own = unit_float(scramble(u.view(np.uint32) + scramble(index.view(np.uint32) + 1)))
            own = select(row == 0, u, own) if group is self.groups[self.surfaces] else own
            return visit(cast(Interior, group.rows[row].at(self.time)), index, own, state)

        for group in self.groups[self.surfaces :]:
            state = loop(group.rows.count, partial(meet, group), state)
        return state


@lru_cache(maxsize=4)
def _hierarchy(boxes: bytes) -> BVH:
    """The same tree for the same boxes, so that a slider or the camera rebuilds nothing."""
    return BVH(np.frombuffer(boxes).reshape(-1, 6))
