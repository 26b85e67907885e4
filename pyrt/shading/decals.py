"""Places a picture on a surface, as a projector with parallel rays would."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from ..errors import checks
from ..maths.functions import smoothstep
from ..maths.vec import Field, Vec2, Vec3, triple
from ..tracing.control import select
from ..tracing.tracer import is_traced

Triple: TypeAlias = Vec3 | Sequence[float]
Size: TypeAlias = float | Vec2 | Sequence[float]

GRAZING = 0.17, 0.34  # cosines. A decal fades out on faces that turn 70° to 80° from it.
_LEAST_DEPTH = 0.5  # by default, where there is no model to cast a shadow
_FADE = 1.2  # times its depth, at which a decal is gone
_FAR = 1e6

# From the way to the projector, how far off that is, and which points matter: whether each lies on
# a model, and whether that model hides it.
Shadow = Callable[[Vec3, Field, Field], tuple[Field, Field]]


class Projector(NamedTuple):
    at: Vec3
    forward: Vec3
    right: Vec3
    up: Vec3
    width: Field
    height: Field
    depth: Field | None

    @staticmethod
    def of(
        at: Triple,
        direction: Triple,
        size: Size,
        rotation: float,
        up: Triple | None,
        depth: float | None,
    ) -> Projector:
        forward = _unit("direction", direction)
        # From straight above or below, x runs to the right, as it does from the front.
        right = forward.cross(Vec3(0.0, 1.0, 0.0))
        right = select(right.length() > 1e-3, right, Vec3(1.0, 0.0, 0.0))
        if up is not None:
            wanted = forward.cross(_unit("up", up))
            if not is_traced(*wanted) and wanted.length() <= 1e-3:
                raise ValueError("p.project's up lies along its direction. Give one across it.")
            right = select(wanted.length() > 1e-3, wanted, right)
        right = right.normalized()
        angle = checks.number("p.project's rotation", rotation)
        upward, cos, sin = right.cross(forward), np.cos(angle), np.sin(angle)
        if not is_traced(angle):  # NumPy's float64 would widen every point
            cos, sin = float(cos), float(sin)
        axes = right * cos + upward * sin, upward * cos - right * sin
        if depth is not None:
            depth = checks.number("p.project's depth", depth, 1e-6, _FAR)
        return Projector(triple("p.project's at", at), forward, *axes, *_sides(size), depth)

    def cast(self, p: Vec3, normal: Vec3, shadow: Shadow) -> tuple[Vec2, Field]:
        """The decal's coordinates, and how much of it shows."""
        offset = p - self.at
        x, y = offset.dot(self.right) / self.width, offset.dot(self.up) / self.height
        facing = smoothstep(*GRAZING, -normal.dot(self.forward))
        shown = select(np.maximum(abs(x), abs(y)) <= 0.5, facing, 0.0)
        behind = offset.dot(self.forward)

        def within(depth: Field) -> Field:
            return 1 - smoothstep(1.0, _FADE, abs(behind) / depth)

        if self.depth is None:
            on_model, hidden = shadow(-self.forward, _FAR, shown > 0)
            depth = np.maximum(np.maximum(self.width, self.height), np.float32(_LEAST_DEPTH))
            shown = shown * select(on_model, 1.0, within(depth))
        else:
            shown = shown * within(self.depth)
            _, hidden = shadow(-self.forward, behind + self.depth, shown > 0)
        return Vec2(x + 0.5, y + 0.5), select(hidden, 0.0, shown)


def _unit(name: str, given: Triple) -> Vec3:
    vector = triple(f"p.project's {name}", given)
    if not is_traced(*vector) and not vector.length():
        raise ValueError(f"p.project's {name} must point somewhere, and (0, 0, 0) does not.")
    return vector * (1 / np.maximum(vector.length(), np.float32(1e-20)))


def _sides(size: Field) -> tuple[Field, Field]:
    listed = isinstance(size, Vec2 | Vec3 | tuple | list) or (
        type(size) is np.ndarray and size.ndim == 1
    )
    sides = list(size) if listed else [size, size]
    if len(sides) != 2:
        raise ValueError(f"p.project's size is a number or (width, height), not {size!r}.")
    # A slider may reach 0.
    width, height = (checks.number("p.project's size", side, 0.0, _FAR) for side in sides)
    return np.maximum(width, np.float32(1e-9)), np.maximum(height, np.float32(1e-9))
