"""Runs the materials of a scene at the points where rays meet it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

import numpy as np

from ..maths.vec import Field, Vec3
from ..shading.definition import Definition
from ..shading.graph import MaterialGraph
from ..shading.interaction import NIGHT, Attribute, Surface, SurfaceInteraction, slope, tangents
from ..shading.lobes.fresnel import clearcoat_reflectance
from ..shading.lobes.glass import Glazing, separated
from ..shading.material import Material
from ..shading.outputs import Outputs
from ..shading.parameters import BLACK, Parameters, absent
from ..shading.texture import Sanitizer, channels
from ..tracing.control import when
from ..tracing.derivative import sharing_slopes
from ..tracing.merging import choose
from ..tracing.tracer import TraceError, Tracer, is_traced
from ..tracing.tracer_trees import traced_nodes, with_traced
from ..tracing.tree import leaves
from .geometry import Geometry
from .key_light import KeyLight
from .palette import MaterialKind, Palette
from .ray import PrimitiveSide
from .shapes.shape import Opacity, Primitive

T = TypeVar("T")


class Shading(NamedTuple):
    parameters: Parameters  # all safe
    glazing: Glazing
    slope: Vec3  # the gradient of the bump, less the tilt of the material's normal
    grain: Vec3  # the way in which its anisotropy draws highlights out
    faults: Field


class MaterialEvaluator:
    """Serves one bounce, whose rays have arrived at `point`."""

    def __init__(
        self,
        geometry: Geometry,
        palette: Palette,
        point: Vec3,
        side: PrimitiveSide,
        key: KeyLight | None,
    ) -> None:
        self.geometry, self.palette = geometry, palette
        self._point, self._side, self._key = point, side, key
        self._graphs: dict[MaterialKind, MaterialGraph] = {}
        self._outputs: dict[MaterialKind, Outputs] = {}

    def shade(self) -> Shading:
        cases = [partial(self._shade, kind) for kind in self.palette.kinds]
        return choose(self.palette.assignments[self._side.primitive].kind, cases)

    def outputs(self, kind: MaterialKind) -> Outputs:
        """At the rays' points. They also tell whether its materials emit, or cut out."""
        if kind not in self._outputs:
            self._outputs[kind] = self._read(kind, self._point, self._side, lambda x: x)
        return self._outputs[kind]

    def emitted(
        self, kind: MaterialKind, point: Vec3, side: PrimitiveSide, ray: Vec3, sanitizer: Sanitizer
    ) -> Vec3:
        """What a ray in this direction sees of a lamp."""
        found = self._read(kind, point, side, lambda x: x.parameters)
        emission = found.safe_emission(sanitizer)
        if absent(found.clearcoat):
            return emission
        normal = self._on(kind, point, side).normal
        return emission * (1 - clearcoat_reflectance(found.safe(Sanitizer()), normal, ray))

    def opacity(self, group: int) -> Opacity | None:
        """For shadow rays through a group of primitives; None if they are all solid."""
        kinds = {k: kind for k, kind in enumerate(self.palette.kinds) if group in kind.groups}
        cut = {k: kind for k, kind in kinds.items() if self.outputs(kind).parameters.cuts_out}

        def at(point: Vec3, side: PrimitiveSide) -> Field:
            def of(kind: MaterialKind) -> Field:
                return self._read(
                    kind, point, side, lambda x: x.parameters.safe_opacity(Sanitizer())
                )

            chosen = self.palette.assignments[side.primitive].kind
            opacity: Field = 1.0
            for k, kind in cut.items():
                opacity = when(len(kinds) == 1 or chosen == k, partial(of, kind), opacity)
            return opacity

        return at if cut else None

    def _read(
        self, kind: MaterialKind, point: Vec3, side: PrimitiveSide, pick: Callable[[Outputs], T]
    ) -> T:
        return self._material(kind, side).read(self._on(kind, point, side), pick)

    def _on(self, kind: MaterialKind, point: Vec3, side: PrimitiveSide) -> SurfaceInteraction:
        return SurfaceInteraction.on(_Met(self.geometry, side, kind.groups, self._key), point)

    def _material(self, kind: MaterialKind, side: PrimitiveSide) -> Material:
        """A user's code is traced once, however many rays ask about it."""
        if kind in self._graphs:
            return self._graphs[kind]
        row = 0 if kind.lone else self.palette.assignments[side.primitive].row
        worn = kind.materials[row]
        if isinstance(worn, MaterialGraph):
            return worn
        if kind.lone and is_traced(*self._point):
            return self._graphs.setdefault(kind, MaterialGraph(Definition.of(worn, kind.wearers)))
        return Definition.of(worn, kind.wearers)

    def _shade(self, kind: MaterialKind) -> Shading:
        found, sanitizer, rise = self.outputs(kind), Sanitizer(), BLACK
        if found.bump is not None:
            # The whole texture is differentiated, so a bump follows whatever moves its point.
            p = self._point
            steep = slope(lambda q: self._read(kind, q, self._side, lambda x: x.height), p)
            rise = Vec3(*(np.clip(sanitizer.finite(x), -1e6, 1e6) for x in channels(steep, p)))
        safe, grain = found.parameters.safe(sanitizer), BLACK
        if not absent(*safe.tilt, safe.anisotropy):
            across, upward = tangents(self._on(kind, self._point, self._side))
            if not absent(*safe.tilt):
                rise = rise - across * safe.tilt[0] - upward * safe.tilt[1]
            if not absent(safe.anisotropy):
                angle = safe.anisotropy_rotation
                grain = across * np.cos(angle) + upward * np.sin(angle)
        shading = Shading(*separated(safe), rise, grain, sanitizer.faults)
        # Left until the end of the trace, this would rebuild all the scattering that follows.
        shared = sharing_slopes(nodes := traced_nodes(shading))
        return shading if shared == nodes else with_traced(shading, map(Tracer, shared))


class _Met(Surface):
    """The surface of points that each lie on a primitive of their own, in one of `groups`."""

    def __init__(
        self, geometry: Geometry, side: PrimitiveSide, groups: Sequence[int], key: KeyLight | None
    ) -> None:
        self._geometry, self._side, self._groups, self._key = geometry, side, groups, key

    def measure_sunward(self, p: Vec3) -> Field:
        return (
            self._key.facing(p, self.measure(SurfaceInteraction.normal, p)) if self._key else NIGHT
        )

    def otherwise(self, attribute: Attribute[T], p: Vec3, *arguments: Field) -> T:
        def measure(primitive: Primitive) -> T:
            # On NumPy a bump is traced for its slope, while each point has its own shape's numbers.
            if is_traced(*p) and any(type(x) is np.ndarray and x.ndim for x in leaves(primitive)):
                raise TraceError("a traced point lies on shapes that are given as arrays.")
            return primitive.measure(attribute, p, self._side.face, *arguments)

        return self._geometry.ask(self._side.primitive, measure, self._groups)
