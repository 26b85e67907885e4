"""The models that a texture is put on, and the materials that they had."""

from __future__ import annotations

from collections.abc import Sequence
from contextvars import copy_context
from functools import partial, reduce
from operator import or_
from typing import Protocol, TypeVar

import numpy as np

from ..errors.notices import OfValues, warn
from ..maths.transform import Transform
from ..maths.vec import Field, Vec3
from ..tracing.control import select, when
from ..tracing.recording import texture_points
from ..tracing.tree import leaves, map_leaves
from .decals import Projector
from .interaction import Attribute, Surface, SurfaceInteraction, among, on_mesh
from .material import Evaluated, Material, outputs_at
from .materials import PBR

T = TypeVar("T")

GREY = PBR(0.25, 0.5)  # what lies under a texture where there is no material
_CLEARANCE = 1e-3  # a face hides nothing that lies so close behind it, where a model is 2 long
_MISSED = OfValues(
    "A decal misses the model. In a view or a bake, the model is centred, and lies between −1 and "
    "1. Check p.project's at, direction and size."
)


class Surveys(Protocol):
    """A model's centred copy, measured at a scale, at the weights of a face's corners."""

    def curvature(self, radius: float, face: Field, weights: Vec3) -> Field: ...

    def occlusion(self, distance: float, face: Field, weights: Vec3) -> Field: ...


class Wearer(Protocol):
    """A model, as a texture may ask about it. Some of its parts are a "0" or a "1" for each."""

    @property
    def key(self) -> str:
        """What its faces know it by."""

    @property
    def own_material(self) -> Material: ...

    @property
    def part_names(self) -> Sequence[str]:
        """None, if it came from no file."""

    @property
    def surveys(self) -> Surveys: ...

    def blocks(self, origin: Vec3, direction: Vec3, reach: Field) -> Field:
        """Whether a ray meets its centred copy."""

    def parts_named(self, name: str) -> str:
        """Those that have the name, which none need."""


class Underneath(Surface):
    """A surface that may belong to one of the `wearers`. It notes what is asked of those."""

    def __init__(self, rest: Surface, wearers: Sequence[Wearer]) -> None:
        self._rest, self.wearers = rest, wearers
        self.covered, self.named = False, dict[str, None]()

    def otherwise(self, attribute: Attribute[T], p: Vec3, *arguments: Field) -> T:
        return self._rest.measure(attribute, p, *arguments)

    def material(self, p: Vec3) -> Material:
        self.covered = True
        point = SurfaceInteraction.on(self._rest, p)
        found: Material = GREY
        for wearer in self.wearers:
            own = Evaluated(outputs_at(wearer.own_material, point))
            found = Material.where(among(point, wearer.key), own, found)
        return Evaluated(found.outputs(point)._replace(covers=True))

    def part(self, p: Vec3, name: str) -> Field:
        point = SurfaceInteraction.on(self._rest, p)
        parts = {wearer.key: wearer.parts_named(name) for wearer in self.wearers}
        names = dict.fromkeys(each for wearer in self.wearers for each in wearer.part_names)
        if names and not any("1" in each for each in parts.values()):
            raise ValueError(unknown_part(name, list(names)))
        self.named[name] = None
        return reduce(or_, (among(point, *each) for each in parts.items()), False)

    def surveyed(self, p: Vec3, name: str, scale: float) -> Field:
        if not self.wearers:
            return self._rest.surveyed(p, name, scale)
        point, keys = SurfaceInteraction.on(self._rest, p), [each.key for each in self.wearers]
        found: Field = self._rest.measure(SurfaceInteraction._unless_on, p, name, *keys)
        at = on_mesh(point)
        weights = Vec3(1 - at.b - at.c, at.b, at.c)

        def on(surveys: Surveys) -> Field:
            if name == "occlusion":
                return surveys.occlusion(scale, at.face, weights)
            frame = self._rest.measure(SurfaceInteraction._model_frame, p)
            return surveys.curvature(scale, at.face, weights) / frame.scale

        for wearer in self.wearers:
            found = when(among(point, wearer.key), partial(on, wearer.surveys), found)
        return found

    def shadow(self, p: Vec3, toward: Vec3, reach: Field, wanted: Field) -> tuple[Field, Field]:
        if not self.wearers:
            return self._rest.shadow(p, toward, reach, wanted)
        point = SurfaceInteraction.on(self._rest, p)
        frame = self._rest.measure(SurfaceInteraction._model_frame, p)
        # On NumPy a bump's slope is taken from points a little under the surface.
        start = _CLEARANCE + 10 * abs(on_mesh(point).lift) / frame.scale
        direction = frame.inverse_direction(toward) + Vec3(np.zeros_like(p.x))
        origin = frame.inverse_point(p) + direction * start
        on_any = hidden = np.zeros_like(p.x, bool)
        for wearer in self.wearers:
            on = among(point, wearer.key)
            span = select(on & wanted, reach / frame.scale - start, -1.0) + np.zeros_like(p.x)
            hidden = when(on, partial(wearer.blocks, origin, direction, span), hidden)
            on_any = on_any | on
        return on_any, hidden

    def check_aim(self, p: Vec3, projector: Projector) -> None:
        models = [wearer for wearer in self.wearers if wearer.part_names]
        if not models:
            return
        frame = self._rest.measure(SurfaceInteraction._model_frame, p)
        if any(np.size(x) == 0 or np.ptp(x) for x in leaves((frame, projector[:6]))):
            return  # there are several copies of the model, or of the decal
        frame, aim = map_leaves(lambda x: np.ravel(x)[0], (frame, projector._replace(depth=0.0)))
        if not copy_context().run(_meets, aim, frame, models):
            warn(_MISSED)


def _meets(aim: Projector, frame: Transform, models: Sequence[Wearer]) -> bool:
    """Whether any of a grid of the projector's rays does. They become this context's points."""
    x, y = np.mgrid[-0.5:0.5:32j, -0.5:0.5:32j].reshape(2, -1).astype(np.float32)
    texture_points.set(len(x))
    middle = frame.inverse_point(aim.at + aim.right * x * aim.width + aim.up * y * aim.height)
    forward = frame.inverse_direction(aim.forward) + Vec3(0 * x)
    origin = middle - forward * (middle.dot(forward) + 2)  # just outside the model
    return any(np.any(model.blocks(origin, forward, 0 * x + 4)) for model in models)


def unknown_part(name: str, names: Sequence[str]) -> str:
    listed = ", ".join(f'"{each}"' if "," in each else each for each in names)
    return f"A part must be one of {listed}, not {name!r}."
