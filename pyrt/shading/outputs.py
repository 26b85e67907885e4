"""What a material gives at some points: as the inputs that users name, and as each map."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..maths.vec import Field, Vec3
from .parameters import MAX_TILT, Channels, Parameters, absent, alpha, grey, range_of, rgb

_COLORS = "color", "emission", "specular_color", "sheen"


class Outputs(NamedTuple):
    parameters: Parameters
    bump: Field | None = None  # a height in scene units
    lamp: bool = True  # whether rays are aimed at what it emits
    covers: bool = False  # whether it was made from `p.material`
    named: tuple[str, ...] = ()  # the names that it gave to `p.part`

    @property
    def height(self) -> Field:
        return 0.0 if self.bump is None else self.bump

    def raised(self, factor: Field) -> Outputs:
        """With a bump that is so many times as high."""
        return self if self.bump is None else self._replace(bump=self.bump * factor)

    def over(self, other: Outputs) -> Outputs:
        """Paint with no opacity of its own takes that of a model, so that snow fills no holes."""
        if other.covers and other.parameters.cuts_out and not self.parameters.cuts_out:
            return self.with_input("opacity", other.parameters.color[3:])
        return self

    def input(self, name: str) -> Field | Vec3:
        """One of `PBR`'s inputs."""
        found = self.parameters
        if name in _COLORS:
            return Vec3(*rgb(getattr(found, name)))
        if name == "normal":
            return Vec3(found.tilt[0], found.tilt[1], 1.0).normalized()
        if name == "bump":
            return self.height
        return alpha(found.color) if name == "opacity" else getattr(found, name)

    def with_input(self, name: str, given: Channels | None) -> Outputs:
        """With another value for one of those, or none. A colour with no alpha keeps opacity."""
        found = self.parameters
        value: Field
        if name == "bump":
            return self._replace(bump=given and given[0])
        if given is None:
            if name not in ("emission", "normal"):
                raise ValueError(f"{name} cannot be replaced by None. Give it a value.")
            given = () if name == "emission" else (0.0, 0.0, 1.0)
        if name == "color":
            value = (*rgb(given), found.color[3]) if found.cuts_out and not given[3:] else given
        elif name == "opacity":
            name, value = "color", (*rgb(found.color), grey(given))
        elif name == "emission":
            value = given[:3]
        elif name == "normal":
            name, value = "tilt", _tilt(given)
        else:
            value = tuple(rgb(given)) if name in _COLORS else grey(given)
        return self._replace(parameters=Parameters(**{**found._asdict(), name: value}))

    def map(self, kind: str) -> Channels:
        """A map's channels, as a render has them. With no bump, the luminance is the height.

        The `tilt` is in tangent space, and so is the direction before the `anisotropy`'s strength.
        """
        found = self.parameters
        if kind == "color":
            return found.color
        if kind == "emission":
            return tuple(rgb(found.emission))
        if kind == "height":
            return (grey(found.color) if self.bump is None else self.bump,)
        value = alpha(found.color) if kind == "opacity" else getattr(found, kind)
        parts = value if isinstance(value, tuple) else (value,)
        clipped = tuple(np.clip(part, *range_of(kind)) for part in parts)
        if kind == "anisotropy":
            return np.cos(found.anisotropy_rotation), np.sin(found.anisotropy_rotation), *clipped
        return clipped


def _tilt(normal: Channels) -> Channels:
    if len(normal) < 3:
        raise ValueError(
            "normal is a vector in tangent space, such as 2 * image(p.uv) - 1. Give a height as "
            "bump."
        )
    x, y, z = normal[:3]
    if absent(x, y):
        return 0.0, 0.0
    inverse = 1 / np.maximum(z, np.hypot(x, y) / MAX_TILT + 1e-20)
    return x * inverse, y * inverse
