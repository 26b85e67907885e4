"""What a bake averages over each texel: every map's channels, from one copy of the graph."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...images import alpha
from ...integrator import Job
from ...integrator.sampler import Sampler
from ...integrator.step import Step
from ...ir.buffer import Buffer
from ...library.seams import SeamBlend
from ...maths.functions import fract
from ...maths.vec import Field, Vec3
from ...shading.interaction import moved, slope, tangents
from ...shading.material import Material
from ...shading.parameters import Channels
from ...shading.texture import Sanitizer, channels
from ...shading.unlit import maps_at
from ...tracing.control import length, lookup
from ...tracing.tree import Record
from .canvas import Canvas, Texel

_DIRECTED = "tilt", "anisotropy"  # their first two channels are a vector in tangent space


class MapSpec(NamedTuple):
    """One map's channels in the film. A normal's hold the height's two slopes, and a spare."""

    kind: str
    depth: int
    own: Material | None = None  # whose colour it is, if it is not one of the baked material's maps
    blend: SeamBlend | None = None
    stepped: bool = False  # whether slopes are differences across a texel, and not the gradient


class MapReader(Record):
    """Holds the material once, so that its numbers are the same inputs in all the maps.

    It stands in a job where a picture's integrator would, and its `light` is that of the `specs`.
    """

    depth = 1

    def __init__(self, material: Material, canvas: Canvas, specs: Sequence[MapSpec] = ()) -> None:
        self.material, self.canvas, self.specs = material, canvas, tuple(specs)

    def values(self, specs: Sequence[MapSpec], p: Vec3) -> list[Channels]:
        """Each map's channels, before any is made a slope. A normal's is the height."""
        blended = any(spec.blend for spec in specs) and self.canvas.blended
        kinds = ["height" if x.kind == "normal" else x.kind for x in specs if x.own is None]

        def unblended(q: Vec3) -> tuple[Channels, ...]:
            shared = iter(maps_at(self.material, kinds, q) if kinds else ())
            found = (maps_at(x.own, ["color"], q)[0] if x.own else next(shared) for x in specs)
            return tuple(tuple(each[: x.depth]) for each, x in zip(found, specs, strict=True))

        copies = blended.read(unblended, p) if blended else [unblended(p)]
        pairs = zip(specs, zip(*copies, strict=True), strict=True)
        return [spec.blend(p, own) if spec.blend else own[0] for spec, own in pairs]

    def value(self, spec: MapSpec, p: Vec3) -> Channels:
        return self.values([spec], p)[0]

    def slopes(self, spec: MapSpec, texel: Texel) -> Channels:
        """The height's rise to the right and upward."""
        p, axes = texel.point, (texel.right, texel.up)

        def height(q: Vec3) -> Field:
            return self.value(spec, q)[0]

        if not spec.stepped:
            return (*map(slope(height, p).dot, axes), 0.0)

        def rise(tangent: Vec3, size: Field) -> Field:
            step = tangent * (size / 2)
            return (height(moved(p, p + step)) - height(moved(p, p - step))) / size

        return (*map(rise, axes, texel.size), 0.0)

    def light(self, texel: Texel) -> list[Field]:
        plain = [spec for spec in self.specs if spec.kind != "normal"]
        values = iter(self.values(plain, texel.point))
        light: list[Field] = []
        for spec in self.specs:
            parts = self.slopes(spec, texel) if spec.kind == "normal" else next(values)
            if spec.kind in _DIRECTED and spec.own is None:
                parts = (*_in_frame(parts[0], parts[1], texel), *parts[2:])
            if len(parts) == 4:
                weight = alpha.weight(parts[3])
                parts = (*(part * weight for part in parts[:3]), weight)
            light += [channels(part, texel.point)[0] for part in parts] * (spec.depth // len(parts))
        return light


def _in_frame(x: Field, y: Field, texel: Texel) -> Channels:
    """From the surface's tangent space to the map's, which new UVs have turned."""
    across, upward = tangents(texel.point)
    return tuple(map((across * x + upward * y).dot, (texel.right, texel.up)))


class _Pattern(Sampler):
    """The same golden-ratio points in every texel, balanced about its centre.

    Random points would leave grain in a smooth 16-bit height.
    """

    def __init__(self, count: Field, sample: Field) -> None:
        super().__init__(count, sample, np.uint32(0), np.uint32(0))
        self._count, self._index = (x.view(np.int32).astype(np.float32) for x in (count, sample))

    def next_2d(self) -> tuple[Field, Field]:
        step = self._index - 0.5 * (self._count - 1)
        return 0.5 + step / self._count, fract(0.5 + step * 0.618034)


_EVERY_TEXEL = Buffer("texels", np.zeros(0, np.int32))


class BakeJob(Job):
    """Its channels are the maps' in turn."""

    def __init__(self, reader: MapReader, samples: int) -> None:
        picture: Any = reader
        super().__init__(picture, *reader.canvas.film)
        self.samples, self.first, self.texels = np.uint32(samples), np.uint32(0), _EVERY_TEXEL

    def at(self, texels: NDArray[np.integer], samples: int) -> BakeJob:
        """A job with the same kernel, whose pixels are these texels of the canvas's film.

        Of an odd number of samples, the first is the texel's centre.
        """
        count, first = np.uint32(samples), np.uint32(samples // 2)
        return self._but(texels=Buffer("texels", texels), samples=count, first=first)

    def spawn(self, pixel: Field, sample: Field) -> Step:
        canvas, sanitizer = self.integrator.canvas, Sanitizer()
        pixel = np.where(length(self.texels) > 0, lookup(self.texels, pixel)[0], pixel)
        sample = sample + self.first
        sample = sample - self.samples * (sample >= self.samples)
        texel = canvas.texel(*self.column_and_row(pixel), *_Pattern(self.samples, sample).next_2d())
        light = tuple(map(sanitizer.finite, self.integrator.light(texel)))
        return Step((), light, np.False_, sanitizer.faults)
