"""What a material is at a point: one record, which the BSDF, bakes and exports all read."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple, TypeAlias

import numpy as np

from ..maths.vec import Field, Vec3
from ..tracing.switch import constant, same
from ..tracing.tree import map_leaves
from .texture import Sanitizer

Interpolation: TypeAlias = Callable[[Field, Field], Field]
Channels: TypeAlias = tuple[Field, ...]  # a grey, RGB, or RGB and alpha

BLACK, WHITE = Vec3(0.0, 0.0, 0.0), Vec3(1.0, 1.0, 1.0)
LUMINANCE = (0.2126, 0.7152, 0.0722)
MAX_RADIANCE = 1e12
MIN_IOR, MAX_IOR = 0.05, 20.0
MAX_TILT = 20.0  # a slope of 87°


def grey(parts: Channels) -> Field:
    return parts[0] if len(parts) == 1 else Vec3(*parts[:3]).dot(LUMINANCE)


def rgb(parts: Channels) -> Vec3:
    """Black, for no channels."""
    return Vec3(*(parts * 3)[:3]) if parts else BLACK


def alpha(parts: Channels) -> Field:
    return parts[3] if len(parts) == 4 else 1.0


def absent(*parts: Field) -> bool:
    """Whether they are zero at every point, whatever the run-time inputs."""
    return all(constant(part) == 0 for part in parts)


class Parameters(NamedTuple):
    """The colour's alpha is the opacity. Each share takes its part of what those before it leave.

    What is left after `metallic`, `transmission`, `isotropic` and `sheet` is matte. The `sheen`
    lies over all that, and the `clearcoat` over the sheen. The names are glTF's.
    """

    color: Channels
    emission: Channels = ()  # none at all, for a material that is no lamp
    roughness: Field = 1.0
    ior: Field = 1.5
    metallic: Field = 0.0
    transmission: Field = 0.0  # glass
    thin: Field = 0.0  # the share of the glass that is a pane, and bends no ray
    sheet: Field = 0.0  # a thin layer of particles, which scatters to both sides
    isotropic: Field = 0.0  # the particles of a volume, which scatter every way alike
    specular: Field = 0.0  # how much of a dielectric's reflection the matte part and the glass have
    specular_color: Channels = (1.0, 1.0, 1.0)  # multiplies that reflection, head on
    clearcoat: Field = 0.0
    clearcoat_roughness: Field = 0.0
    sheen: Channels = (0.0, 0.0, 0.0)
    sheen_roughness: Field = 0.5
    anisotropy: Field = 0.0
    anisotropy_rotation: Field = 0.0  # in radians, from the tangent toward the bitangent
    occlusion: Field = 1.0
    # The normal in tangent space, as (x / z, y / z). Like a bump's slopes, these add and blend.
    tilt: Channels = (0.0, 0.0)

    @property
    def cuts_out(self) -> bool:
        return len(self.color) == 4

    @property
    def is_matte(self) -> bool:
        """Whether no input ever gave it a gloss. An input is never one of Python's floats."""
        return type(self.specular) is float and self.specular == 0

    def widened(self, colors: int, emissions: int) -> Parameters:
        """With so many channels of colour and of emission."""
        color = (*rgb(self.color), alpha(self.color))
        return self._replace(color=color[:colors], emission=tuple(rgb(self.emission))[:emissions])

    def mixed(self, other: Parameters, blend: Interpolation) -> Parameters:
        """Each number is a blend of this one's and the other's.

        What only describes a lobe goes by how much of the lobe each side has. So mud that has no
        clearcoat thins out the paint's, and does not change its roughness.
        """

        def between(a: Field, b: Field, by: Interpolation = blend) -> Field:
            if isinstance(a, tuple):
                return tuple(between(x, y, by) for x, y in zip(a, b, strict=True))
            return a if _equal(a, b) else by(a, b)

        def by_share(share: Callable[[Parameters], Field]) -> Interpolation:
            own, others = share(self), share(other)
            if absent(own) or absent(others):
                return lambda a, b: b if absent(own) and not absent(others) else a
            if _equal(own, others):
                return blend
            kept, taken = (np.float32(1e-6) + blend(*ends) for ends in ((1.0, 0.0), (0.0, 1.0)))
            t = others * taken / np.maximum(own * kept + others * taken, 1e-30)
            return lambda a, b: a + (b - a) * t

        if not (absent(self.anisotropy) or absent(other.anisotropy)):
            other = other._turned_near(self.anisotropy_rotation)
        widths = [max(len(a), len(b)) for a, b in zip(self[:2], other[:2], strict=True)]
        pairs = zip(self._fields, self.widened(*widths), other.widened(*widths), strict=True)
        return Parameters._make(
            between(a, b, by_share(_SHARES[name]) if name in _SHARES and a is not b else blend)
            for name, a, b in pairs
        )

    def _turned_near(self, angle: Field) -> Parameters:
        """A half turn leaves the anisotropy's line as it is, so a blend can go the short way."""
        own = self.anisotropy_rotation
        if _equal(own, angle):
            return self
        return self._replace(anisotropy_rotation=own - np.pi * np.rint((own - angle) / np.pi))

    def safe_opacity(self, sanitizer: Sanitizer) -> Field:
        return sanitizer.number(alpha(self.color), 0.0, 1.0)

    def safe_emission(self, sanitizer: Sanitizer) -> Vec3:
        """The radiance that leaves, of which a cut-out lets its share go."""
        if not self.emission:
            return BLACK
        return sanitizer.color(self.emission, MAX_RADIANCE) * self.safe_opacity(sanitizer)

    def safe(self, sanitizer: Sanitizer) -> Parameters:
        """Within their ranges, with four channels of colour and three of emission."""

        def within(name: str, value: Field) -> Field:
            if name in _SHARES and absent(_SHARES[name](self)):
                value = self._field_defaults[name]  # so the kernel does not even check it
            return map_leaves(lambda part: sanitizer.number(part, *range_of(name)), value)

        color = (*sanitizer.color(self.color), self.safe_opacity(sanitizer))
        emission = tuple(self.safe_emission(sanitizer))
        return Parameters._make([color, emission, *map(within, self._fields[2:], self[2:])])

    def weighted(self) -> Parameters:
        """For a comparison: what describes a lobe counts only by how much of the lobe there is."""
        return Parameters._make(
            map_leaves(partial(np.multiply, _SHARES[name](self)), x) if name in _SHARES else x
            for name, x in zip(self._fields, self, strict=True)
        )


_RANGES = {
    "ior": (MIN_IOR, MAX_IOR),
    "specular_color": (0.0, 1e3),
    "anisotropy_rotation": (-1e5, 1e5),
    "tilt": (-MAX_TILT, MAX_TILT),
}
# For each number that only describes a lobe: how much of that lobe there is.
_SHARES: dict[str, Callable[[Parameters], Field]] = {
    "thin": lambda found: found.transmission,
    "specular": lambda found: 1 - found.metallic,
    "specular_color": lambda found: 1 - found.metallic,
    "clearcoat_roughness": lambda found: found.clearcoat,
    "sheen_roughness": lambda found: brightest(rgb(found.sheen)),
    "anisotropy_rotation": lambda found: found.anisotropy,
}


def range_of(name: str) -> tuple[float, float]:
    """Of one of the parameters after the colour and the emission."""
    return _RANGES.get(name, (0.0, 1.0))


def _equal(a: Field, b: Field) -> bool:
    return same(a, b) or (constant(a) is not None and constant(a) == constant(b))


def brightest(color: Vec3) -> Field:
    return np.maximum(np.maximum(color.x, color.y), color.z)
