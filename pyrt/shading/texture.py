"""What a texture is: any function of a Vec3 that returns a grey or a colour, or a constant."""

from __future__ import annotations

from collections.abc import Callable
from enum import IntFlag
from functools import lru_cache
from types import NoneType
from typing import TypeAlias, cast

import numpy as np

from ..errors.explaining import blame
from ..maths.arrays import FieldArray, in_texture
from ..maths.vec import Field, Vec3
from ..tracing.control import select, when
from ..tracing.layout import Composite
from ..tracing.rebinding import call_users
from ..tracing.tracer import Tracer, is_traced
from ..tracing.tree import Record
from ..tracing.vectors.values import components
from .interaction import moved
from .sightings import note_call

TextureFunction: TypeAlias = Callable[[Vec3], object]  # it gives a grey, a colour or a material
Texture: TypeAlias = TextureFunction | Vec3 | tuple[Field, ...] | str | Field | None

# The book's turbulence is not clamped and passes 1 now and then; 0–255 colours lie far beyond.
MAX_ALBEDO = 2.0


class Bound(Record):
    """A function of a point with its keyword arguments, whose floats stay run-time inputs."""

    def __init__(self, function: Callable[..., object], /, **arguments: object) -> None:
        self.function, self.names = function, tuple(arguments)
        self.values = tuple(arguments.values())

    def __call__(self, p: Vec3) -> object:
        return call_users(self.function, p, **dict(zip(self.names, self.values, strict=True)))


class WithAlpha(Record):
    """A texture whose call gives a colour alone, to compute with. Worn whole, it has its alpha."""

    def worn(self, p: Vec3) -> object:
        raise NotImplementedError


class Fault(IntFlag):
    """What a texture did wrong. Kernels return these bits."""

    NOT_FINITE = 1
    NEGATIVE = 2
    TOO_BRIGHT = 4
    TOO_DENSE = 8

    def where(self, mask: Field) -> Field:
        """Its bit where the mask holds, and 0 elsewhere."""
        return select(mask, np.int32(self), np.int32(0))


def describe_faults(bits: int) -> list[str]:
    messages = {
        Fault.NOT_FINITE: "A texture returned NaN or infinity, which is drawn as black. Look for "
        "a division by zero, or the root or logarithm of a negative number.",
        Fault.NEGATIVE: "A texture returned a negative number, which is drawn as black. Noise runs "
        "from −1 to 1: use 0.5 + 0.5 * noise, or np.clip.",
        Fault.TOO_BRIGHT: "A texture returned a colour far above 1. Colours run from 0 to 1: "
        "divide 0–255 values by 255.",
        Fault.TOO_DENSE: "A volume's density is in places far above what was expected, which makes "
        "the picture very noisy. Give its highest value: Volume(…, max_density=…).",
    }
    return [message for fault, message in messages.items() if bits & fault]


def evaluate(texture: Texture, p: Vec3) -> object:
    if not callable(texture):
        return texture
    note_call(texture, p)
    with in_texture(p.x):
        value = call_users(texture.worn if isinstance(texture, WithAlpha) else texture, moved(p, p))
        if getattr(type(value), "_reads_as_a_texture", False):  # as a raster does
            return evaluate(cast(Texture, value), p)
    misshapen = isinstance(value, np.ndarray) and (is_traced(*p) or value.shape != np.shape(p.x))
    if misshapen or type(value) in (NoneType, str, tuple, list):
        try:
            channels(value, p)
        except ValueError as error:
            function = texture.function if isinstance(texture, Bound) else texture
            raise blame(function, error) from None
    return value


def channels(value: object, p: Vec3) -> tuple[Field, ...]:
    """What a texture returned for the points p, as 1, 3 or 4 float32 channels.

    An array of 3 or 4 numbers is a constant colour, so callers never pass just 3 or 4 points.
    """
    points = () if is_traced(*p) else np.shape(p.x)
    if isinstance(value, Composite | FieldArray | str):
        value = tuple(components(value))
    elif isinstance(value, np.ndarray) and value.shape not in (points, ()):
        value = tuple(np.moveaxis(value, -1, 0) if value.shape[:-1] == points else value)
    parts = tuple(value) if isinstance(value, Vec3 | tuple | list) else (value,)
    if len(parts) not in (1, 3, 4):
        raise ValueError(
            f"A texture returns a grey or a colour (r, g, b), not {len(parts)} values."
        )
    converted = {id(part): _channel(part, points) for part in parts}
    return tuple(converted[id(part)] for part in parts)


def _channel(part: Field, points: tuple[int, ...]) -> Field:
    if isinstance(part, Tracer):
        return part.astype(np.float32)
    if part is None:
        raise ValueError("The texture returned None. Does it lack a `return`?")
    if isinstance(part, np.ndarray) and part.dtype == object:
        raise ValueError(
            "A texture's channels are numbers. To choose between materials, write pyrt.where."
        )
    if isinstance(part, Composite) or np.asarray(part).dtype.kind not in "fiub":
        raise ValueError(f"A texture's channels are numbers, not {type(part).__name__}.")
    if np.shape(part) == (3,) != points:
        raise ValueError("A channel holds three values. Write constant colours as tuples or Vec3s.")
    if np.shape(part) not in (points, ()):
        raise ValueError(
            f"A texture returns one value a point: shape {points}, not {np.shape(part)}."
        )
    return np.asarray(part, np.float32)[()]


def read(texture: Texture, p: Vec3) -> tuple[Field, ...]:
    return channels(evaluate(texture, p), p)


class Sanitizer:
    """Keeps the values that textures gave safe, and notes their faults."""

    def __init__(self) -> None:
        self.faults: Field = np.int32(0)

    def color(self, parts: tuple[Field, ...], limit: float = MAX_ALBEDO) -> Vec3:
        """A grey or a colour, from 0 to a limit."""
        safe = self._within(tuple(map(_float, parts[:3])), limit)
        return Vec3(*(safe if len(safe) == 3 else safe * 3))

    def number(self, value: Field, low: float, high: float) -> Field:
        """Clipped to a range."""
        if type(value) is float and low <= value <= high:
            return _float(value)
        return np.clip(self.finite(value), low, high)

    def finite(self, value: Field) -> Field:
        good = np.isfinite(value)
        self.faults = self.faults | select(good, np.int32(0), np.int32(Fault.NOT_FINITE))
        return select(good, value, np.float32(0))

    def _within(self, parts: tuple[Field, ...], limit: float) -> tuple[Field, ...]:
        # Read as unsigned integers, the floats from +0 to the limit come first, and in order.
        highest = parts[0].view(np.uint32)
        for part in parts[1:]:
            highest = np.maximum(highest, part.view(np.uint32))

        def repair() -> tuple[Field, tuple[Field, ...]]:
            sanitizer = Sanitizer()
            values = [sanitizer.finite(part) for part in parts]
            for value in values:  # a rounding error's worth below zero is no fault
                sanitizer.faults = sanitizer.faults | Fault.NEGATIVE.where(value < -1e-4)
                sanitizer.faults = sanitizer.faults | Fault.TOO_BRIGHT.where(value > limit)
            return sanitizer.faults, tuple(np.clip(value, 0.0, limit) for value in values)

        faults, safe = when(
            highest > np.float32(limit).view(np.uint32), repair, (np.int32(0), parts)
        )
        self.faults = self.faults | faults
        return safe


_shared = lru_cache(maxsize=64)(np.float32)  # `select` passes over what is one object


def _float(value: Field) -> Field:
    return _shared(value) if isinstance(value, float) else value
