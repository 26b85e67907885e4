"""What a shader knows of its pixel: the bump's normal, the tangents, and each noise's footprint."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from ...ir.graph import Node, substitute, variable, walk
from ...ir.ops import F32
from ...maths.gradient import gradient
from ...maths.vec import Field, Vec2, Vec3
from ...noise.fading import Faded, is_faded, is_footprint, unmarked
from ...shading.interaction import Attribute, Given, SurfaceInteraction
from ...tracing.control import select
from ...tracing.derivative import rough_changes
from ...tracing.tracer import Tracer, lift
from ...tracing.tracer_trees import variables_like

Sides = Mapping[Node, Sequence[Node]]  # how each variable changes across a pixel, and up it

_GOLDEN_ANGLE = 2.39996
# The sides and the normal of the pixel on which an export tries its fading.
ACROSS, UPWARD, OUTWARD = np.array([[0.8, 0.0, 0.6], [0.36, 0.8, -0.48], [-0.48, 0.6, 0.64]])


def _map_uv(p: SurfaceInteraction) -> Vec2:
    return p.uv


MAP_UV = Attribute(_map_uv, Vec2(0.0, 0.0), "where the model's maps lie, with v up", static=False)


class Pixel(NamedTuple):
    """The outward unit normal, and how the position, the point and its UVs change across a pixel.

    `outward` and `view` are in any one space that keeps angles, such as the camera's or the
    world's. A normal that is found from them is in that space too.
    """

    outward: Vec3
    view_dx: Vec3
    view_dy: Vec3
    p_dx: Vec3
    p_dy: Vec3
    uv_dx: Vec2
    uv_dy: Vec2
    map_uv_dx: Vec2
    map_uv_dy: Vec2

    def tangents(self) -> tuple[Vec3, Vec3]:
        """The ways in which u and v grow. With no UVs, the screen's x serves."""
        outward, view_dx, view_dy, _, _, uv_dx, uv_dy, *_ = self
        turn = uv_dx.x * uv_dy.y - uv_dy.x * uv_dx.y
        side = np.where(turn < 0, -1.0, 1.0)
        along = select(turn == 0, view_dx, (view_dx * uv_dy.y - view_dy * uv_dx.y) * side)
        along = along - outward * outward.dot(along)
        tangent = along * (1 / np.maximum(along.length(), 1e-30))  # a ray's hit has no derivatives
        facing = np.where(view_dx.cross(view_dy).dot(outward) < 0, -side, side)
        return tangent, outward.cross(tangent) * facing

    def squareness(self) -> Field:
        """From 0 to ½. At a low angle, it is about the view's cosine."""
        dx, dy = self.view_dx, self.view_dy
        return dx.cross(dy).length() / np.maximum(dx.dot(dx) + dy.dot(dy), 1e-30)

    def slope(
        self,
        height: Callable[[Vec3], Field],
        p: SurfaceInteraction,
        stretched: Callable[[Vec3], Vec3],
    ) -> Vec3:
        """Of a height in the units of p, by Mikkelsen's surface gradient. It needs no tangents.

        `stretched` takes a step in p to the shape that the height was made for.
        """
        outward, view_dx, view_dy, p_dx, p_dy, uv_dx, uv_dy, map_dx, map_dy = self

        def beside(step: Vec2) -> Field:
            uv = p.uv + uv_dx * step.x + uv_dy * step.y
            map_uv = p.measure(MAP_UV) + map_dx * step.x + map_dy * step.y
            surface = Given({"uv": uv, "map_uv": map_uv}, p.surface)
            return height(SurfaceInteraction.on(surface, p + p_dx * step.x + p_dy * step.y))

        rise = gradient(beside)(Vec2(*[np.zeros_like(p.x)] * 2))
        across, upward = view_dy.cross(outward), outward.cross(view_dx)
        # A mesh's relief grows with it.
        own = stretched(p_dx).length() + stretched(p_dy).length()
        scale = (view_dx.length() + view_dy.length()) / own
        area = view_dx.dot(across)
        slope: Vec3 = (across * rise.x + upward * rise.y) * np.where(area == 0, 0.0, scale / area)
        return slope


# A function that reads one of these takes it as a parameter of that name.
PIXEL = variables_like(Pixel._make([Vec3(0.0, 0.0, 0.0)] * 5 + [Vec2(0.0, 0.0)] * 4))


def widened(sides: Sides, fade: Field) -> Sides:
    return {x: [lift(fade * Tracer(step)) for step in steps] for x, steps in sides.items()}


def with_footprints(roots: Sequence[Node], sides: Sides) -> list[Node]:
    order = walk(roots)
    asked = list(filter(is_footprint, order))
    # A noise may move another's point. Each changes along its own way, so that no two cancel, and
    # apart from the pixel's two sides, so that it counts the same however the surface is turned.
    noises = {x: variable(F32) for x in filter(is_faded, order)}
    none = [lift(0.0)] * 2
    moving = {x: [*steps, *none] for x, steps in sides.items()}
    for k, (noise, stand_in) in enumerate(noises.items(), 1):
        change, angle = Faded.remainder(noise).change, k * _GOLDEN_ANGLE
        moving[stand_in] = [*none, lift(change * math.cos(angle)), lift(change * math.sin(angle))]
    cells = substitute([x for each in asked for x in each.args[0].args], noises)
    steps = iter(rough_changes(cells, moving))

    def span(result: Node) -> Node:
        ways = zip(*(map(Tracer, next(steps)) for _ in result.args[0].args), strict=True)
        dx, dy, first, second = (sum(x * x for x in way) for way in ways)
        return lift(np.sqrt(np.maximum(dx, dy) + np.maximum(first, second)))

    restored = {stand_in: noise for noise, stand_in in noises.items()}
    return unmarked(roots, {result: span(result) for result in asked} | restored)
