"""What a denoiser needs to know of each pixel, gathered as further channels of the film."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..images.denoising import DARKEST, NARROW_CHANNELS, Guides, brightness
from ..maths.vec import Field, Vec3
from ..scene.scene import Scene
from ..shading.parameters import BLACK
from ..tracing.control import select
from ..tracing.switch import constant
from ..tracing.tracer import is_traced
from ..tracing.tree import Record, leaves
from .path import BounceRecord, Path, PathTracer
from .sampler import Sampler
from .step import Step


class Tally(NamedTuple):
    """The brightness of what one path has added to a layer so far."""

    light: Field = 0.0
    albedo: Field = DARKEST

    def add(self, light: Field, albedo: Field) -> tuple[Tally, Field]:
        """Also what that adds to light² / albedo, so that a path's steps sum to its last value."""
        new = Tally(self.light + light, self.albedo + albedo)
        return new, new.light * new.light / new.albedo - self.light * self.light / self.albedo


class GuidedPath(NamedTuple):
    inner: Path
    sharp: Field = np.True_  # only mirrors, glass and cut-outs lie between it and the camera
    coated: Field = np.False_  # its first other bounce was off a coat
    body: Tally = Tally()
    coat: Tally = Tally()


class GuidedTracer(Record):
    """Takes the same paths as a PathTracer, and gives each step the channels of `Guides`."""

    def __init__(self, scene: Scene) -> None:
        self.tracer = PathTracer(scene)
        self.depth = self.tracer.depth

    def spawn(self, x: Field, y: Field, aspect: Field, sampler: Sampler) -> Step:
        step = self.tracer.spawn(x, y, aspect, sampler)
        light = Vec3(*step.light)
        guides = Guides(light, direct=light)
        return step._replace(path=GuidedPath(step.path), light=_channels(guides))

    def bounce(self, path: GuidedPath, sampler: Sampler, depth: Field) -> Step:
        seen = BounceRecord()
        step = self.tracer.bounce(path.inner, sampler, depth, seen)
        bsdf, look, light = seen.bsdf, seen.bsdf.look(), Vec3(*step.light)
        weight, cover = _only(path.sharp, path.inner.weight), select(path.sharp, look.cover, 0.0)
        onward = path._replace(inner=step.path, sharp=path.sharp & bsdf.is_sharp(seen.onward))
        direct = _only(onward.sharp, seen.beyond)
        if seen.emitted is not BLACK:
            direct = direct + weight * seen.emitted
        guides = Guides(
            light,
            albedo=weight * look.albedo,
            cover=cover,
            normal=look.normal * cover,
            direct=direct,
            relief=cover if bsdf.has_relief else 0.0,
        )

        # A traced bounce meets every material, and one on arrays only those that its paths do.
        if constant(look.coat) != 0 or not is_traced(path.coated):
            turns = path.sharp & bsdf.is_coat(seen.onward)
            shine = sum((bsdf.coat(toward) * lit for toward, lit in seen.lights), BLACK)
            coat = _only(path.coated, light) + _only(turns, seen.beyond) + weight * shine
            albedo = brightness(weight) * look.coat
            tally, square = path.coat.add(brightness(coat), albedo)
            guides = guides._replace(coat=coat, coat_albedo=albedo, coat_square=square)
            onward = onward._replace(coated=path.coated | turns, coat=tally)

        tally, square = path.body.add(brightness(guides.body), brightness(guides.albedo))
        channels = _channels(guides._replace(square=square))
        return step._replace(path=onward._replace(body=tally), light=channels)


def _only(mask: Field, light: Vec3) -> Vec3:
    return select(mask, light, BLACK)


def _channels(guides: Guides) -> tuple[Field, ...]:
    """Without the zeros at the end, so that a scene with no coat or relief has a narrow film."""
    channels = leaves(guides)
    while constant(channels[-1]) == 0 and len(channels) > NARROW_CHANNELS:
        channels.pop()
    return tuple(channels)
