"""Smoke, fog and cloud: a medium that fills a closed shape."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, replace
from typing import Self

from ...errors import checks
from ...maths.transform import Transform
from ...maths.vec import Vec3
from ...shading.interaction import SurfaceInteraction
from ...shading.material import Material, as_texture
from ...shading.materials import StandardMaterial
from ...shading.outputs import Outputs
from ...shading.parameters import Parameters
from ...shading.texture import Texture, read
from .interiors import Homogeneous, Patchy
from .shape import Primitive, Shape

MAX_DENSITY = 1e12


@dataclass(frozen=True, eq=False)
class Volume(Shape):
    """Smoke, fog or cloud that fills the shape `boundary`, which is not itself drawn.

    A length d of it lets exp(−density · d) of the light through. Of the rest it scatters `color`,
    evenly in all directions. Both may be textures, and a density below zero is empty space.
    `max_density` is the most that such a density reaches, which is otherwise found by probing.
    """

    boundary: Shape
    density: Texture = 1.0
    color: Texture = 0.8
    _: KW_ONLY
    max_density: float | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.boundary, Shape) or not self.boundary.is_closed():
            raise ValueError(
                "A volume's boundary must enclose it: a pyrt.Sphere, a pyrt.Box, or a pyrt.Mesh "
                "with no holes whose faces all turn the same way."
            )
        if callable(self.density):
            as_texture("density", self.density)
        else:
            self._settle(density=checks.number("density", self.density, 0, MAX_DENSITY))
        if self.max_density is not None:
            self._settle(max_density=checks.number("max_density", self.max_density, 0, MAX_DENSITY))
        self._settle(color=as_texture("color", self.color))

    def transformed(self, transform: Transform) -> Self:
        return replace(self, boundary=self.boundary.transformed(transform))

    def primitives(self, eye: Vec3) -> Sequence[tuple[Primitive, Material | Texture]]:
        ((boundary, _),) = self.boundary.primitives(eye)
        if callable(self.density):
            return [(Patchy(boundary, self.density, self.max_density), Scatterer(self.color))]
        return [(Homogeneous(boundary, self.density), Scatterer(self.color))]


class Scatterer(StandardMaterial):
    """The particles of a volume."""

    def outputs(self, p: SurfaceInteraction) -> Outputs:
        return Outputs(Parameters(read(self.color, p)[:3], isotropic=1.0))
