"""A planet's rings: a transparent, two-sided annulus whose look depends only on the radius."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ...errors import checks
from ...maths.functions import mix, smoothstep
from ...maths.transform import IDENTITY, Transform
from ...maths.vec import Field, Triple, Vec2, Vec3, as_color, triple
from ...noise import line
from ...shading.interaction import SurfaceInteraction
from ...shading.material import Material
from ...shading.outputs import Outputs
from ...shading.parameters import Parameters
from ...shading.texture import Texture
from ...tracing.control import loop, select, when
from ..camera import REACH
from ..ray import Hit, PrimitiveSide, Ray, ShadowRay
from .faces import HitGeometry
from .shape import Opacity, Primitive, Shape
from .sphere import Sphere

EDGE = 0.01  # the width over which an edge fades


@dataclass(frozen=True, eq=False)
class Rings(Shape):
    """A planet's rings, from the radius `inner` to `outer`, lying level about `center`.

    `frequency` is the bands in a unit of radius. `contrast` sharpens them, and `coverage` is
    about the share that they fill. `dust` and `ice` are display colours, not linear ones.
    A division `gap_width` wide lies at the radius `gap`. All are in the units before any scaling.
    """

    inner: float = 0.5
    outer: float = 0.9
    _: KW_ONLY
    frequency: float = 200.0
    octaves: int = 5
    contrast: float = 1.0
    coverage: float = 0.5
    dust: Triple | str = (0.8, 0.75, 0.7)
    ice: Triple | str = (0.9, 0.95, 1.0)
    gap: float = 0.75
    gap_width: float = 0.0
    seed: int = 0
    center: Triple = (0, 0, 0)
    _axes: Transform = field(default=IDENTITY, repr=False)  # as turned and scaled

    def __post_init__(self) -> None:
        for name in ("inner", "outer", "frequency", "gap", "gap_width"):
            self._settle(**{name: checks.number(name, getattr(self, name), 0, 1e4)})
        self._settle(
            octaves=checks.whole("octaves", self.octaves, 1, line.MAX_OCTAVES),
            contrast=checks.number("contrast", self.contrast, 0.01, 100),
            coverage=checks.number("coverage", self.coverage, 0, 1),
            dust=as_color("dust", self.dust, 1, display=True),
            ice=as_color("ice", self.ice, 1, display=True),
            center=triple("center", self.center, -REACH, REACH),
            _hashes=line.hashes(self.seed),
        )
        if not vars(self)["_hashes"].seed:
            self._settle(seed=np.uint32(self.seed))  # a run-time input, as its table is
        if all(isinstance(r, float) for r in (self.inner, self.outer)) and self.inner >= self.outer:
            raise ValueError(
                f"The rings' inner radius ({self.inner:g}) must be less than the outer "
                f"({self.outer:g})."
            )

    def mask(self, r: Field) -> Field:
        """1 between the inner and the outer radius, 0 beyond them and in the gap."""
        r = line.as_field(r)
        annulus = smoothstep(0, EDGE, r - self.inner) * smoothstep(0, EDGE, self.outer - r)
        division = smoothstep(0, EDGE / 2, self.gap_width / 2 - abs(r - self.gap))
        return annulus * (1 - division)

    def density(self, r: Field) -> Field:
        """Noise pushed apart into bands and gaps. In [0, 1]."""
        middle, half = 1 - self.coverage, 0.2 / self.contrast
        return smoothstep(middle - half, middle + half, self.fbm(self.frequency, r))

    def color(self, r: Field) -> Vec3:
        """From dust to ice, by noise a quarter as fine as the bands."""
        return mix(Vec3(self.dust), Vec3(self.ice), self.fbm(self.frequency / 4, r))

    def alpha(self, r: Field) -> Field:
        """The share of light that the rings stop. In [0, 1]."""
        return self.mask(r) * self.density(r)

    def rgba(self, r: Field) -> NDArray[np.floating]:
        """Display colour and alpha for an array of radii, in shape (..., 4)."""
        return np.stack([*self.color(r), self.alpha(r)], axis=-1)

    def fbm(self, frequency: Field, r: Field) -> Field:
        """The noise under the bands and the colour. In [0, 1)."""
        return line.fractal(vars(self)["_hashes"], frequency * line.as_field(r), self.octaves)

    def transformed(self, transform: Transform) -> Self:
        center, axes = transform.point(Vec3(self.center)), transform.after(self._axes)
        return replace(self, center=center, _axes=axes)

    def primitives(self, eye: Vec3) -> Sequence[tuple[Primitive, Material | Texture]]:
        return [
            (Annulus(self, self._axes._replace(offset=Vec3(self.center))), _Particles(rings=self))
        ]

    def check_among(self, shapes: Sequence[Shape]) -> None:
        inner = self.inner * self._axes.scale
        for other in shapes:
            if isinstance(other, Sphere) and not (other.center - self.center).length():
                if inner < other.radius:
                    raise ValueError(
                        f"The rings' inner radius ({inner:g}) lies inside the planet: it must "
                        f"be at least the planet's radius, {other.radius:g}."
                    )
            elif isinstance(other, Rings) and other is not self and self._overlaps(other):
                raise ValueError(
                    "Two sets of rings overlap in one plane, so neither is in front. Part their "
                    "radii, or raise the center of one a little."
                )

    def _overlaps(self, other: Rings) -> bool:
        offset, up = Vec3(other.center) - self.center, self._axes.y
        (a, b), (c, d) = ((r.inner * r._axes.scale, r.outer * r._axes.scale) for r in (self, other))
        apart = offset.length()
        level = up.cross(other._axes.y).length() < 1e-9 and abs(offset.dot(up)) < 1e-9 * b
        return bool(level and apart < b + d and apart + b > c and apart + d > a)


class _Particles(Material):
    def __init__(self, rings: Rings) -> None:
        self.rings = rings

    def outputs(self, p: SurfaceInteraction) -> Outputs:
        r = _radius(p.local)
        linear = self.rings.color(r) ** 2  # the article's colours have a gamma of 2
        return Outputs(Parameters((*linear, self.rings.alpha(r)), sheet=1.0))


def _radius(local: Vec3) -> Field:
    return np.hypot(local.x, local.z)


class Annulus(Primitive):
    """The rings' plane is y = 0 of `frame`."""

    def __init__(self, rings: Rings, frame: Transform) -> None:
        self.rings, self.frame = rings, frame

    def bounds(self) -> tuple[Vec3, Vec3]:
        across = Vec3(*(math.sqrt(max(1 - part * part, 0.0)) for part in self.frame.y))
        reach = across * (self.rings.outer * self.frame.scale)
        return self.frame.offset - reach, self.frame.offset + reach

    def area(self) -> float:
        return math.pi * (self.rings.outer**2 - self.rings.inner**2) * float(self.frame.scale) ** 2

    def intersect(self, ray: Ray, index: Field, nearest: Hit) -> Hit:
        up, offset = self.frame.y, self.frame.offset - ray.origin
        rise = ray.direction.dot(up)
        level = abs(rise) < 1e-9
        t = offset.dot(up) / select(level, 1.0, rise)
        gap = ray.direction * t - offset
        inner, outer = ((r * self.frame.scale) ** 2 for r in (self.rings.inner, self.rings.outer))
        within = (gap.dot(gap) > inner) & (gap.dot(gap) < outer)
        meets = ~level & (ray.start.primitive != index) & (t > 0) & (t < nearest.t) & within
        return select(meets, Hit(t, PrimitiveSide.of(index, rise > 0)), nearest)

    def hit_geometry(self, point: Vec3, face: Field) -> HitGeometry:
        return HitGeometry(point, self.frame.y, self.frame.y)

    def measure_local(self, point: Vec3, face: Field) -> Vec3:
        return self.frame.inverse_point(point)

    def measure_tangents(self, point: Vec3, face: Field) -> tuple[Vec3, Vec3]:
        return self.frame.x, -self.frame.z

    def measure_uv(self, point: Vec3, face: Field) -> Vec2:
        local = self.measure_local(point, face)
        return Vec2(*(part * (0.5 / self.rings.outer) + 0.5 for part in (local.x, -local.z)))

    def transmittance(self, shadow: ShadowRay, index: Field, opacity: Opacity | None) -> Field:
        """Marched shadows step through a slab, whose extinction gives the rings' own alpha."""
        method, _, steps, thickness = shadow.shadows
        if method != "marched":
            return super().transmittance(shadow, index, opacity)
        point = self.frame.inverse_point(shadow.ray.origin)
        to_sun = self.frame.inverse_direction(shadow.ray.direction)
        thickness = thickness / self.frame.scale
        rise = np.maximum(abs(to_sun.y), 1e-4)
        middle, half = point.y * select(to_sun.y < 0, 1.0, -1.0) / rise, 0.5 * thickness / rise
        start = np.maximum(middle - half, 0.0)
        beyond = _radius(point) + self.rings.outer + abs(point.y) + thickness
        stride = (np.minimum(middle + half, beyond) - start) / steps

        def step(i: Field, depth: Field) -> Field:
            alpha = self.rings.alpha(_radius(point + to_sun * (start + (i + 0.5) * stride)))
            extinction = -np.log(1 - np.minimum(alpha, 0.999)) * rise / thickness
            return depth + extinction * stride

        crossed = (shadow.ray.start.primitive != index) & (stride > 0)
        return when(crossed, lambda: np.exp(-loop(steps, step, np.zeros_like(stride))), 1.0)
