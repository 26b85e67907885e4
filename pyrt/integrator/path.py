"""The path tracer: next-event estimation and BSDF sampling, with multiple importance sampling."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

import numpy as np

from ..maths.vec import Field, Vec3
from ..scene.evaluator import MaterialEvaluator
from ..scene.geometry import UNROLLED, Geometry, arrange
from ..scene.lights.lamps import Lamps, key_light
from ..scene.lights.light import DistantLight, LightSample
from ..scene.lights.sky import Sky
from ..scene.lights.sun import Sunlight
from ..scene.palette import Palette
from ..scene.ray import MISS, Hit, PrimitiveSide, Ray, ShadowRay, Shadows
from ..scene.scene import Scene
from ..scene.shapes.faces import HitGeometry
from ..shading.bsdf import BSDF, SPECULAR, BSDFSample
from ..shading.frame import Frame
from ..shading.parameters import BLACK, WHITE, absent, brightest
from ..shading.texture import Sanitizer
from ..tracing.control import select, when
from ..tracing.switch import constant
from ..tracing.tree import Record
from .sampler import Sampler
from .step import Step

# A path whose weight falls below this survives in proportion, and then carries this much.
ROULETTE = 0.1


class Path(NamedTuple):
    """A path that has arrived at a surface. Only what its later light depends on is queued."""

    point: Vec3
    side: PrimitiveSide
    direction: Vec3
    weight: Vec3
    direct: Field  # no diffuse bounce lies between it and the camera
    pdf: Field  # with which its direction was chosen
    travelled: Field  # since that choice, which a cut-out does not make anew
    time: Field  # within the shutter's, or 0 in a still scene


class BounceRecord:
    """What a bounce did, for a caller that sorts its light."""

    bsdf: BSDF
    onward: BSDFSample
    beyond: Vec3  # the light that the onward ray adds to the pixel

    def __init__(self) -> None:
        self.emitted = BLACK
        self.lights: list[tuple[Vec3, Vec3]] = []  # each direction aimed at, and what arrives


class Vertex(NamedTuple):
    """A surface, made ready to scatter."""

    surface: HitGeometry
    side: PrimitiveSide
    normal: Vec3  # geometric, on the side that the path came from
    bsdf: BSDF
    evaluator: MaterialEvaluator
    record: BounceRecord
    occlusion: Field  # the material's own

    def ambient(self, transmitted: Field) -> Field:
        """What its occlusion leaves of all light but the sun's, as in a game engine."""
        return 1.0 if constant(self.occlusion) == 1 else select(transmitted, 1.0, self.occlusion)

    def occluded(self, aimed: LightSample) -> LightSample:
        """An aimed ray is dimmed as one that finds the same light by chance is."""
        if constant(self.occlusion) == 1:
            return aimed
        ambient = self.ambient(self.bsdf.transmits(aimed.direction))
        return aimed._replace(weight=aimed.weight * ambient)

    def ray(self, direction: Vec3, transmitted: Field) -> Ray:
        origin = self.surface.point
        if constant(self.surface.margin) != 0:
            origin = origin + self.normal * (self.surface.margin * select(transmitted, -1.0, 1.0))
        if any(constant(part) != 0 for part in self.surface.bulges[0]):
            # Light that only the curved surface sees would be cut off at the edge of each face.
            low = np.clip(1 - 10 * direction.dot(self.normal), 0.0, 1.0)
            bulge = select(self.side.back, *self.surface.bulges[::-1])
            origin = origin + bulge * select(transmitted, 0.0, low)
        return Ray(origin, direction, self.side.flipped(transmitted))


def power_heuristic(own: Field, other: Field) -> Field:
    """The weight of a sample taken with one pdf, where another strategy has the other."""
    if constant(other) == 0:
        return 1.0
    ratio = np.minimum(other / np.maximum(own, 1e-20), 1e9)
    return 1 / (1 + ratio * ratio)


class PathTracer(Record):
    def __init__(self, scene: Scene) -> None:
        eye = scene.camera.position
        primitives = arrange(part for shape in scene.shapes for part in shape.primitives(eye))
        self.camera, self.depth = scene.camera, scene.depth if primitives else 1
        self.geometry = Geometry(primitives)
        self.palette = Palette(primitives, len(primitives) <= UNROLLED)
        self.sun = Sunlight(scene.sun) if scene.sun else None
        self.key = key_light(scene.sun, primitives)
        sky = scene.sky if isinstance(scene.sky, DistantLight) else Sky(scene.sky)
        lights: list[DistantLight | None] = [sky, self.sun]
        if scene.backdrop is not None:
            lights.append(Sky(scene.backdrop, bounces=False))
        self.lights = tuple(light for light in lights if light)
        self.hazes = tuple(haze for shape in scene.shapes for haze in shape.media())

    def spawn(self, x: Field, y: Field, aspect: Field, sampler: Sampler) -> Step:
        ray = self.camera.ray(x, y, *sampler.next_2d())
        time = sampler.next_1d() if self.geometry.moves else 0.0
        return self._trace(ray, time, sampler, WHITE, np.True_, SPECULAR, 0.0)

    def bounce(
        self, path: Path, sampler: Sampler, depth: Field, record: BounceRecord | None = None
    ) -> Step:
        sanitizer, record = Sanitizer(), record or BounceRecord()
        vertex, emission = self._vertex(path, sanitizer, record)
        onward = vertex.bsdf.sample(*sampler.next_2d(), sampler.next_1d(), sampler.next_1d())
        survival, lamps = sampler.next_1d(), Lamps(vertex.evaluator)
        radiance = self._distant_light(vertex, path.direct, sampler)
        if lamps or lamps.glows:
            record.emitted = self._emitted(emission, path, lamps) if lamps else emission
            radiance = radiance + record.emitted
        if lamps:
            radiance = radiance + self._lamp_light(vertex, lamps, sampler, depth, sanitizer)

        ray = vertex.ray(onward.direction, onward.transmitted)
        weight, direct = path.weight * onward.weight, path.direct & np.logical_not(onward.diffuse)
        choice = select(onward.null, (path.pdf, path.travelled), (onward.pdf, 0.0))
        ambient = vertex.ambient(onward.transmitted)
        step = self._trace(ray, path.time, sampler, weight, direct, *choice, ambient)
        record.bsdf, record.onward = vertex.bsdf, onward
        record.beyond = Vec3(*step.light)
        # Russian roulette comes after the flight: sky is cheap, it is the next surface that costs.
        carried = abs(step.path.weight) if self.geometry.signed else step.path.weight
        odds = np.minimum(brightest(carried) * (1 / ROULETTE), 1.0)
        survivor = step.path._replace(weight=step.path.weight / np.maximum(odds, 1e-20))
        total = Vec3(*step.light) if radiance is BLACK else path.weight * radiance + step.light
        return Step(
            survivor, tuple(total), step.alive & (survival < odds), step.faults | sanitizer.faults
        )

    def _vertex(
        self, path: Path, sanitizer: Sanitizer, record: BounceRecord
    ) -> tuple[Vertex, Vec3]:
        """The surface that a path has reached, and what it emits."""
        geometry, side = self.geometry.at(path.time), path.side
        surface = geometry.ask(side.primitive, lambda x: x.hit_geometry(path.point, side.face))
        evaluator = MaterialEvaluator(geometry, self.palette, surface.point, side, self.key)
        parameters, glazing, slope, grain, sanitizer.faults = evaluator.shade()
        shading = surface.shading
        if not absent(*slope):
            shading = (shading * (1 + slope.dot(shading)) - slope).normalized()
        sign = select(side.back, -1.0, 1.0)
        normal = surface.geometric * sign
        smooth = normal if surface.shading is surface.geometric else surface.shading * sign
        shading = smooth if shading is surface.shading else shading * sign
        frame = Frame(normal, shading, path.direction, side.back ^ surface.hollow, smooth, grain)
        bsdf = BSDF(parameters, glazing, frame, flat_sheets=bool(self.sun and not self.sun.bounces))
        vertex = Vertex(surface, side, normal, bsdf, evaluator, record, parameters.occlusion)
        return vertex, bsdf.emission

    def _emitted(self, emission: Vec3, path: Path, lamps: Lamps) -> Vec3:
        """The light of a lamp that the path has found by chance."""
        ray = Ray(path.point - path.direction * path.travelled, path.direction)

        def weight() -> Field:
            return power_heuristic(path.pdf, lamps.pdf(ray, Hit(path.travelled, path.side)))

        return emission * when(brightest(emission) > 0, weight, 0.0)

    def _distant_light(self, vertex: Vertex, direct: Field, sampler: Sampler) -> Vec3:
        total = BLACK
        for light in self.lights:
            if aimed := light.sample(*sampler.next_2d()):
                if not isinstance(light, Sunlight):
                    aimed = vertex.occluded(aimed)
                total = total + self._next_event(
                    vertex, aimed, light.bounces or direct, light.shadows, sampler
                )
        return total

    def _lamp_light(
        self, vertex: Vertex, lamps: Lamps, sampler: Sampler, depth: Field, sanitizer: Sanitizer
    ) -> Vec3:
        aimed = lamps.sample(vertex.surface.point, *sampler.next_2d(), sampler.next_1d(), sanitizer)
        # After the last bounce no path finds a lamp by chance, so aiming stands for both ways.
        pdf = select(depth == self.depth - 1, SPECULAR, aimed.pdf)
        aimed = vertex.occluded(aimed._replace(pdf=pdf))
        return self._next_event(vertex, aimed, True, Shadows(), sampler)

    def _next_event(
        self, vertex: Vertex, aimed: LightSample, wanted: Field, shadows: Shadows, sampler: Sampler
    ) -> Vec3:
        """The light that a vertex sends on from one sample of a light."""
        value, pdf = vertex.bsdf.evaluate(aimed.direction)
        light = value * aimed.weight
        lit = (brightest(light) > 0) & wanted
        geometry = vertex.evaluator.geometry
        chance = sampler.next_1d() if geometry.has_volumes else None

        def arriving() -> Field:
            ray = vertex.ray(aimed.direction, vertex.bsdf.transmits(aimed.direction))
            reach = aimed.distance
            if constant(reach) is None and ray.origin is not vertex.surface.point:
                # From beside the point, the same direction could meet the lamp itself too soon.
                offset = aimed.direction * reach - (ray.origin - vertex.surface.point)
                reach = np.maximum(offset.length(), 1e-20)
                ray = ray._replace(direction=offset * (1 / reach))
            shadow = ShadowRay(ray, select(lit, reach, -1.0), shadows)
            passed = geometry.transmittance(shadow, vertex.evaluator.opacity)
            if geometry.has_volumes:
                unblocked = shadow._replace(reach=select(passed > 0, shadow.reach, -1.0))
                passed = passed * geometry.attenuation(unblocked, chance)
            return passed * power_heuristic(aimed.pdf, pdf)

        share = when(lit, arriving, 0.0)
        vertex.record.lights.append((aimed.direction, aimed.weight * share))
        return light * share

    def _trace(
        self,
        ray: Ray,
        time: Field,
        sampler: Sampler,
        weight: Vec3,
        direct: Field,
        pdf: Field,
        travelled: Field,
        ambient: Field = 1.0,
    ) -> Step:
        """The path at the next surface or collision, or the light of those that lie beyond all."""
        geometry = self.geometry.at(time)
        hit = geometry.nearest(ray)
        faults: Field = np.int32(0)
        if geometry.has_volumes:
            hit, tracked, faults = geometry.collide(ray, hit, sampler.next_1d())
            weight = weight * tracked if geometry.signed else weight
        t, arrived, radiance = hit.t, hit.t < MISS, BLACK
        for haze in self.hazes if self.key else ():
            assert self.key
            opacity, glow = haze.along(ray, t, travelled, self.key)
            share = select(direct, 1.0, 0.0)
            radiance = radiance + weight * glow * share
            weight = weight * (1 - opacity * share)

        def gather(light: DistantLight) -> tuple[Vec3, Field]:
            sanitizer = Sanitizer()
            emitted = light.emitted(ray.direction, sanitizer)
            emitted = emitted if isinstance(light, Sunlight) else emitted * ambient
            return emitted * power_heuristic(pdf, light.pdf(ray.direction)), sanitizer.faults

        beyond = BLACK
        for light in self.lights:
            seen = light.bounces or direct & np.logical_not(arrived)
            emitted, noted = when(seen, partial(gather, light), (BLACK, np.int32(0)))
            beyond, faults = beyond + emitted, faults | noted
        carried = weight * ambient
        path = Path(ray.at(t), hit.side, ray.direction, carried, direct, pdf, travelled + t, time)
        return Step(
            path, tuple(radiance + select(arrived, BLACK, weight) * beyond), arrived, faults
        )
