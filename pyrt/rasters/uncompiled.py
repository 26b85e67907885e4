"""The passes that run a function on NumPy: one of the whole array, or one that cannot compile."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..backends.stencil import MAX_REACH, Planes, Tap
from ..errors.explaining import blame
from ..errors.notices import announce
from ..ir.interpreter import evaluate
from ..maths.arrays import for_texture, in_texture
from ..maths.vec import Field, Vec2
from ..shading.raster_settings import rasters_of
from ..tracing.rebinding import call_users
from ..tracing.tracer import lift
from .drawn import Neighbours, centres, channels_of, check_step, steps
from .passes import Floats, Grid, Pass, Values, uniforms
from .snapshots import Function, Snapshot

_BAND = 2**16  # texels
_TRIAL = 9, 11  # rows and columns
_FEWEST = 67  # with fewer points, their axis could be taken for a colour's


class _OnNumpy(Pass):
    adds_detail = True
    _snapshot: Snapshot

    def _identity(self, values: Values) -> object:
        return self._snapshot.key, self._plain(values)

    def _plain(self, values: Values) -> list[object]:
        return [x.item() for x in evaluate(list(map(lift, self._snapshot.numbers)), values)]

    def _fill(self, values: Values, arrays: Sequence[Floats], numbers: Sequence[float]) -> Floats:
        size = self.size(values)
        with rasters_of(max(size)):
            return self._run(self._snapshot.given(self._plain(values)), size, *arrays, *numbers)

    def _run(self, function: Function, size: tuple[int, int], /, *given: Field) -> Floats:
        raise NotImplementedError


class Filtered(_OnNumpy):
    work = "Filtering a raster"

    def __init__(self, source: Pass, snapshot: Snapshot) -> None:
        snapshot.fix()
        self._snapshot, self.has_alpha = snapshot, source.has_alpha
        live = uniforms(map(lift, snapshot.numbers))
        super().__init__(source.channels, source.grid, source.wrap, [source], variables=live)

    def _run(self, function: Function, size: tuple[int, int], /, *given: Field) -> Floats:
        array = np.array(given[0] if self.channels > 1 else given[0][..., 0])
        with in_texture(0.0):
            result = function(array)
        found = np.asarray(result)
        if found.shape != array.shape or found.dtype.kind not in "fiub":
            said = f"shape {found.shape}" if found.ndim else repr(result)[:60]
            what = f"{found.dtype}" if found.shape == array.shape else said
            message = (
                f"filtered's function must return real numbers in an array of the shape that it "
                f"is given, {array.shape}, not {what}."
            )
            raise blame(getattr(function, "func", function), ValueError(message))
        return np.array(found, np.float32)


class DrawnOnNumpy(_OnNumpy):
    work = "Drawing a raster"

    def __init__(self, snapshot: Snapshot, grid: Grid, wrap: bool) -> None:
        snapshot.fix(everything=True)
        self._snapshot = snapshot
        function, (u, v) = snapshot.given(self._plain({})), _flat_centres(*_TRIAL[::-1])
        whole, part = (_drawn(function, u[own], v[own]) for own in (slice(None), slice(25, None)))
        if not np.allclose(whole[25:], part, 1e-4, 1e-6, equal_nan=True):
            message = (
                "a raster's function gets one texel at a time, so it cannot look across them or "
                "draw random numbers. Use a filter such as normalized() or filtered(function), "
                "or pyrt.noise.hash."
            )
            raise blame(function, ValueError(message))
        super().__init__(whole.shape[1], grid, wrap)

    def _run(self, function: Function, size: tuple[int, int], /, *given: Field) -> Floats:
        (u, v), bands = _flat_centres(*size), []
        for first in range(0, len(u), _BAND):
            announce(self.work, first / len(u))
            bands.append(_drawn(function, u[first : first + _BAND], v[first : first + _BAND]))
        return np.concatenate(bands).reshape(*size[::-1], -1)


class IteratedOnNumpy(_OnNumpy):
    work = "Iterating a raster"

    def __init__(self, source: Pass, snapshot: Snapshot, count: Field) -> None:
        snapshot.fix(everything=True)
        self._snapshot, self.has_alpha = snapshot, source.has_alpha
        step = snapshot.given(self._plain({}))
        trial = _stepped(step, np.full((*_TRIAL, source.channels), 0.5, np.float32), source.wrap)
        check_step(step, source, trial.shape[2])
        super().__init__(source.channels, source.grid, source.wrap, [source], [steps(count)])

    def _run(self, function: Function, size: tuple[int, int], /, *given: Field) -> Floats:
        texels, count = given[0], round(float(given[1]))
        for turn in range(count):
            announce(self.work, turn / count)
            texels = _stepped(function, texels, self.wrap)
        return np.asarray(texels)


def _flat_centres(width: int, height: int) -> list[Floats]:
    return [part.ravel() for part in np.broadcast_arrays(*centres(width, height))]


def _field(values: Floats) -> Field:
    return for_texture(np.resize(values, _FEWEST) if values.size < _FEWEST else values.ravel())


def _called(function: Function, argument: object, uv: Vec2, count: int) -> Floats:
    with np.errstate(all="ignore"), in_texture(uv.x):
        parts = channels_of(function, call_users(function, argument))
    columns = [np.broadcast_to(np.asarray(part), len(uv.x))[:count] for part in parts]
    return np.stack(columns, axis=-1, dtype=np.float32)


def _drawn(function: Function, u: Floats, v: Floats) -> Floats:
    uv = Vec2(_field(u), _field(v))
    return _called(function, uv, uv, len(u))


def _stepped(step: Function, texels: Floats, wrap: bool) -> Floats:
    (height, width, channels), planes = texels.shape, Planes(texels, MAX_REACH, wrap)

    def read(tap: Tap) -> Field:
        return _field(planes.shifted(tap.right, tap.down)[tap.plane])

    uv = Vec2(*map(_field, _flat_centres(width, height)))
    at = Neighbours(read, channels, uv, 1 / width)
    return _called(step, at, uv, width * height).reshape(height, width, -1)
