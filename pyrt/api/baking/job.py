"""What a bake averages over each texel: every map's channels, from one copy of the graph."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...images import alpha
from ...integrator import Job
from ...integrator.step import Step
from ...ir.buffer import Buffer
from ...library.seams import SeamBlend
from ...maths.vec import Field, Vec3
from ...shading.interaction import moved, slope, tangents
from ...shading.material import Material
from ...shading.parameters import Channels
from ...shading.texture import Sanitizer, channels
from ...shading.unlit import maps_at
from ...tracing.control import length, lookup
from ...tracing.tree import Record
from .canvas import Canvas, Texel
from .cubature import Rule, Sample, even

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

    @property
    def slopes_at(self) -> int | None:
        """The first channel of slopes whose means a rule may find with the help of heights."""
        first = 0
        for spec in self.specs:
            if spec.kind == "normal" and not spec.stepped and self.canvas.is_flat:
                return first
            first += spec.depth
        return None

    def light(self, texel: Texel, sample: Sample) -> list[Field]:
        """The maps' channels, weighted. With `slopes_at`, three follow that a film may leave out:

        the two slopes as the heights help to find them, and the square of the slopes' length.
        """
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
        weighted = [part * sample.of_value for part in light]
        if (first := self.slopes_at) is None:
            return weighted
        (spec,), (x, y) = (s for s in self.specs if s.kind == "normal"), light[first : first + 2]
        rises = sample.rises(self.value(spec, texel.point)[0], x, y, *texel.size)
        return [*weighted, *rises, (x * x + y * y) * sample.of_value]


def _in_frame(x: Field, y: Field, texel: Texel) -> Channels:
    """From the surface's tangent space to the map's, which new UVs have turned."""
    across, upward = tangents(texel.point)
    return tuple(map((across * x + upward * y).dot, (texel.right, texel.up)))


_EVERY_TEXEL = Buffer("texels", np.zeros(0, np.int32))


class BakeJob(Job):
    """Its channels are the maps' in turn."""

    def __init__(self, reader: MapReader, samples: int) -> None:
        picture: Any = reader
        super().__init__(picture, *reader.canvas.film)
        self.rule, self.texels = even(samples).rows, _EVERY_TEXEL

    def at(self, texels: NDArray[np.integer], rule: Rule) -> BakeJob:
        """A job with the same kernel, whose pixels are these texels of the canvas's film."""
        return self._but(texels=Buffer("texels", texels), rule=rule.rows)

    def spawn(self, pixel: Field, sample: Field) -> Step:
        canvas, sanitizer = self.integrator.canvas, Sanitizer()
        pixel = np.where(length(self.texels) > 0, lookup(self.texels, pixel)[0], pixel)
        place = Sample.of(lookup(self.rule, sample))
        texel = canvas.texel(*self.column_and_row(pixel), 0.5 + place.x, 0.5 - place.y)
        light = tuple(map(sanitizer.finite, self.integrator.light(texel, place)))
        return Step((), light, np.False_, sanitizer.faults)
