"""`pyrt.Raster`: texels that a texture makes, filters and reads."""

from __future__ import annotations

import os
from collections.abc import Callable
from functools import cached_property, partial
from typing import NoReturn, TypeAlias, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ..errors import checks
from ..errors.notices import warn
from ..errors.refusals import falling_back, why_not_compiled
from ..images.reading import ImageSource
from ..maths.vec import Field, Floats, Vec2, Vec3
from ..shading.image_texture import Coordinates, ImageTexture, texture_coordinates
from ..tracing.control import loop
from ..tracing.known import value_now
from ..tracing.limit import TooLarge
from ..tracing.recording import texture_points
from ..tracing.symbolic import READ_IT_FIRST
from ..tracing.tracer import TraceError
from ..tracing.vectors.values import components
from . import arithmetic, erosion, operations, reading
from .drawn import Drawn, Iterated, Neighbours, Texel, texel_of
from .masks import Bevelled, OfIslands
from .passes import MAX_SIDE, OUTER_POINT, SIDE, Filled, Filter, Grid, NotUniform, Number, Pass
from .photos import HighPassed, Tiled
from .snapshots import Snapshot
from .sources import FromArray, FromImage, Resampled, own_grid
from .uncompiled import DrawnOnNumpy, Filtered, IteratedOnNumpy

Source: TypeAlias = "Callable[[Vec2], object] | Raster | ImageTexture | ImageSource"
Operand: TypeAlias = "Raster | float | Floats | Vec2 | Vec3 | tuple[float, ...]"
Operator: TypeAlias = Callable[["Raster", Operand], "Raster"]

_SMEARS = 16  # reads along the way, in a slope blur
_IN_TILES = "A raster's lengths are in tiles: 0.01 is a hundredth of its width."


def _operator(ufunc: np.ufunc, swapped: bool = False) -> Operator:
    def method(self: Raster, other: Operand) -> Raster:
        if not isinstance(other, Raster) and (checks.varies(other) or callable(other)):
            raise ValueError(
                "a raster combines with a number, a colour or another raster. To use it with a "
                "texture's values, read it first, as in raster(p.uv) * x."
            )
        pair = self._pass, other._pass if isinstance(other, Raster) else components(other)
        return Raster._of(arithmetic.combined(ufunc, *pair[:: -1 if swapped else 1]))

    return method


class Raster(Filled):
    """A grid of texels over one tile, for what needs neighbours: a blur, a bevel, a flood fill.

    `source` is a function, which gets each texel's centre as a Vec2 from 0 to 1; or an image, an
    array or another raster. It has one to four channels. An image's colours are made linear,
    unless it is `data`. With `wrap` every filter crosses the edges, so a tile stays a tile;
    without, the edges clamp.

    `size` is a side or (width, height). With none, a raster follows the bake's size, and an array
    keeps its own. Lengths are in tiles, so a result looks the same at every size.

    Every filter gives a new raster, and so do `+ - * / ** < >` and `raster[channel]`. Nothing is
    computed until it is read, and a slider redoes only the rasters that depend on it.
    """

    _reads_as_a_texture = True  # if a texture returns it
    __array_ufunc__ = None  # so that NumPy's numbers leave an operator to the raster

    def __init__(
        self,
        source: Source,
        size: int | tuple[int, int] | None = None,
        wrap: bool = True,
        *,
        data: bool = False,
    ) -> None:
        for name, flag in ("wrap", wrap), ("data", data):
            if not isinstance(flag, bool | np.bool):
                raise ValueError(f"{name} must be True or False, not {flag!r}.")
        self._pass = _first_pass(source, _grid(size), bool(wrap), data)

    @staticmethod
    def _of(source: Pass) -> Raster:
        raster = object.__new__(Raster)
        raster._pass = source
        return raster

    def __repr__(self) -> str:
        (width, height, follows, _), count = self._pass.grid, self._pass.channels
        size = "the bake's size" if follows else f"{width:g}×{height:g}"
        return f"<pyrt.Raster of {size}, {count} channel{'s' * (count > 1)}>"

    def __call__(self, uv: Coordinates) -> Texel:
        """Its value at (u, v), with (0, 0) at its bottom left. It is smooth enough for a bump.

        One channel gives a number for each point, two a Vec2, three a Vec3, and four a tuple.
        """
        return texel_of(reading.read(self._pass, *texture_coordinates(uv)))

    @property
    def values(self) -> NDArray[np.float32]:
        """A new array, top row first: (height, width), with a last axis for several channels."""
        side, own = reading.side_now(self._pass.own_side), self._pass
        given = {node: side if node is SIDE else value_now(node) for node in own.variables}
        if any(value is None for value in given.values()):
            raise TraceError("this raster's parameters have no values here. Use filtered().")
        array = own.array(cast(dict, given))  # type: ignore[type-arg]
        return np.array(array if own.channels > 1 else array[..., 0])

    def __array__(
        self, dtype: DTypeLike | None = None, copy: bool | None = None
    ) -> NDArray[np.generic]:
        if texture_points.get() is not None:
            raise ValueError(READ_IT_FIRST)
        return np.asarray(self.values, dtype)

    def __getitem__(self, channel: int) -> Raster:
        """One channel, counted from 0."""
        count = self._pass.channels
        if isinstance(channel, int) and not -count <= channel < count:  # which ends an unpacking
            raise IndexError(f"this raster's channels are 0 to {count - 1}, not {channel}.")
        index = checks.whole("A raster's channel", channel, -count, count - 1) % count
        found = Filter("Reading a raster", operations.channel, [self._pass], (), 1, index=index)
        found.stepped = self._pass.stepped
        return Raster._of(found)

    __add__, __radd__ = _operator(np.add), _operator(np.add)
    __sub__, __rsub__ = _operator(np.subtract), _operator(np.subtract, swapped=True)
    __mul__, __rmul__ = _operator(np.multiply), _operator(np.multiply)
    __truediv__, __rtruediv__ = _operator(np.divide), _operator(np.divide, swapped=True)
    __pow__, __and__, __or__ = _operator(np.power), _operator(np.minimum), _operator(np.maximum)
    __lt__, __le__ = _operator(np.less), _operator(np.less_equal)
    __gt__, __ge__ = _operator(np.greater), _operator(np.greater_equal)

    def __neg__(self) -> Raster:
        return self * -1.0

    def __invert__(self) -> Raster:
        return Raster._of(arithmetic.inverted(self._pass))

    def __abs__(self) -> Raster:
        return self | -self

    def __bool__(self) -> NoReturn:
        raise ValueError(
            "`if`, `and` and `or` ask one answer of many texels. Join masks with & and |, or read "
            "the raster first, as in pyrt.where(raster(p.uv) > 0.5, a, b)."
        )

    def blurred(self, sigma: float) -> Raster:
        """Blurred by a Gaussian whose standard deviation is `sigma`. A wide one is as quick."""
        return self._filter("Blurring", operations.blurred, _length("sigma", sigma), alpha=True)

    def high_passed(self, sigma: float) -> Raster:
        """What a blur by `sigma` removes, about the mean. It takes uneven light out of a photo.

        An image or a colour is divided by its blur. From any other raster the blur is subtracted.
        """
        return Raster._of(HighPassed(self._pass, _length("sigma", sigma)))

    def tiled(self, *, square: bool = False) -> Raster:
        """A photo that repeats, with no seam and no ghosts. One that does already is unchanged.

        It is cropped to where its opposite edges match, and joined where they differ least. It
        keeps its shape, unless `square` takes the square in its middle first.
        """
        return Raster._of(Tiled(self._pass, bool(square)))

    def distance(self) -> Raster:
        """The distance to the nearest texel above 0.5. With none, it is the tile's diagonal."""
        return self.grey()._filter("Measuring", operations.distance)

    def bevelled(self, width: float) -> Raster:
        """A ramp from 0 at the edge of what is above 0.5, to 1 at `width` inside that edge."""
        mask = self.grey()._pass
        exact = mask.between_texels() if isinstance(mask, Drawn) else mask.unrounded
        return Raster._of(Bevelled(exact or mask, _length("width", width)))

    def regions(self) -> Regions:
        """The connected islands above 0.5, each with its `random(seed)`, `center` and `size`."""
        return Regions(self.grey()._pass)

    def slope_blurred(self, guide: Source, amount: float) -> Raster:
        """Smeared down the slope of `guide`, which is a raster or a source for one.

        It moves by `amount` where the guide's slope is its usual one. A negative amount goes up.
        """
        own, length = self._pass, _length("amount", amount, -1).checked(amount)
        heights = guide if isinstance(guide, Raster) else Raster(guide, wrap=own.wrap)
        fitted = Resampled(heights.grey()._pass, own.grid, heights._pass.wrap)
        ways = Filter(
            "Slope-blurring a raster", operations.downhill, [fitted], (), 2, wrap=fitted.wrap
        )
        smeared = Drawn(partial(_smeared, own, ways, length), own.grid, own.wrap)
        smeared.work, smeared.has_alpha, smeared.own_side = ways.work, own.has_alpha, own.own_side
        return Raster._of(smeared)

    def occlusion(self, radius: float, depth: float | None = None) -> Raster:
        """Of a height: the share of the sky that its hills within `radius` leave open, in [0, 1].

        A height of 1 stands `depth` high, which by default is the radius.
        """
        high = Number("depth", radius if depth is None else depth, 0, 1e6)
        return self.grey()._filter("Shading", operations.occlusion, _length("radius", radius), high)

    def curvature(self, radius: float) -> Raster:
        """Of a height, at the scale of `radius`: above 0 on a ridge, and below 0 in a hollow.

        It is 0 on any plane, and reaches 1 and −1 beside a cliff of height 1.
        """
        return self.grey()._filter("Blurring", operations.curvature, _length("radius", radius))

    def normalized(self) -> Raster:
        """Stretched so that its least value is 0 and its greatest 1. One value throughout is ½."""
        return self._leveled(operations.normalized)

    def equalized(self) -> Raster:
        """With a flat histogram from 0 to 1 in each channel, so that `> 0.7` covers 30%."""
        return self._leveled(operations.equalized)

    def eroded(self, amount: float = 1.0) -> Terrain:
        """Of a height, in any unit: with valleys that rain has cut, and slopes that have slumped.

        It keeps its mean. `amount` runs from 0 to 4. The result has a `flow` and a `sediment`.
        """
        own, strength = self.grey()._pass, Number("amount", amount, 0, erosion.MAX_AMOUNT)
        return Terrain(Filter(erosion.WORK, erosion.eroded, [own], [strength], 3, wrap=own.wrap))

    def iterated(self, step: Callable[[Neighbours], object], count: int) -> Raster:
        """After `count` turns of your own stencil, which is compiled.

        `step(at)` gives a texel's next value. `at(dx, dy)` is the present value of the texel `dx`
        to the right and `dy` up, at most 8 away, and `at()` its own. `at.uv` is its centre, and
        `at.texel` a texel's side in tiles.
        """
        own, snapshot = self._pass, Snapshot(_function("step", step))
        return Raster._of(
            _compiled_or_not(
                lambda: Iterated(own, step, count, snapshot),
                lambda: IteratedOnNumpy(own, snapshot, count),
            )
        )

    def filtered(self, function: Callable[[NDArray[np.float32]], object]) -> Raster:
        """What your own function makes of the whole array. It must keep the array's shape.

        It gets a copy of `values`, and runs on NumPy, so it may call any library.
        """
        return Raster._of(Filtered(self._pass, Snapshot(_function("function", function))))

    def _filter(
        self, verb: str, operation: Callable[..., Field], *numbers: Number, alpha: bool = False
    ) -> Raster:
        own = self._pass
        options = {"wrap": own.wrap} | ({"has_alpha": own.has_alpha} if alpha else {})
        return Raster._of(Filter(f"{verb} a raster", operation, [own], numbers, None, **options))

    def _leveled(self, operation: Callable[..., Field]) -> Raster:
        own = self._pass
        found = Filter("Levelling a raster", operation, [own], has_alpha=own.has_alpha)
        found.stepped = own.stepped
        return Raster._of(found)

    def grey(self) -> Raster:
        """One channel, as a mask or a height: a colour's luminance, over black."""
        own = self._pass
        if own.channels == 2:
            raise ValueError("a mask or a height has one channel. Pick one, as in raster[0].")
        if own.channels == 1:
            return self
        work = "Reading a raster"
        return Raster._of(Filter(work, operations.grey, [own], (), 1, has_alpha=own.has_alpha))


class _Grey(Raster):
    """One channel of a pass. Type checkers then know that a read gives numbers."""

    def __init__(self, source: Pass, channel: int) -> None:
        self._pass = Raster._of(source)[channel]._pass

    def __call__(self, uv: Coordinates) -> Floats:
        return cast(Floats, super().__call__(uv))


class Terrain(_Grey):
    """An eroded height, with two masks from 0 to 1.

    `flow` is 0 on ridges and 1 in rivers. `sediment` is 0 on bare rock and near 1 on filled plains.
    """

    def __init__(self, eroded: Pass) -> None:
        super().__init__(eroded, 0)
        self.flow, self.sediment = _Grey(eroded, 1), _Grey(eroded, 2)


class Regions:
    """A mask's islands. Each answer is a raster, in which a gap has its nearest island's value."""

    def __init__(self, mask: Pass) -> None:
        self._mask = mask

    def random(self, seed: int = 0) -> Raster:
        """One number in [0, 1) for each island, and another for each seed."""
        seed = checks.whole("seed", seed, 0, 2 * checks.MAX_SEED + 1)
        return Raster._of(OfIslands(self._mask, "random", seed))

    @cached_property
    def center(self) -> Raster:
        """Each island's centroid, as a uv."""
        return Raster._of(OfIslands(self._mask, "center"))

    @cached_property
    def size(self) -> Raster:
        """The side of a square that has the island's area, in tiles."""
        return Raster._of(OfIslands(self._mask, "size"))

    def __call__(self, uv: object) -> NoReturn:
        raise ValueError("regions() is no raster. Read its .random(), .center or .size.")


def _length(name: str, value: Field, low: float = 0) -> Number:
    return Number(name, value, low, 1, _IN_TILES)


def _function(name: str, value: Callable[..., object]) -> Callable[..., object]:
    if not callable(value):
        raise ValueError(f"{name} must be a function, not {checks.shown(value)}.")
    return value


def _grid(size: object) -> Grid | None:
    if size is None:
        return None
    sides = size if isinstance(size, tuple | list) and len(size) == 2 else (size, size)
    return own_grid(*(checks.whole("A raster's size", side, 1, MAX_SIDE) for side in sides))


def _first_pass(source: Source, grid: Grid | None, wrap: bool, data: bool) -> Pass:
    if isinstance(source, Raster):
        return Resampled(source._pass, grid or source._pass.grid, wrap)
    if isinstance(source, ImageTexture):
        return FromImage(source._but(data=True) if data else source, grid, wrap)
    if callable(source):
        snapshot, function, own = Snapshot(source), source, grid or Grid()
        return _compiled_or_not(
            lambda: Drawn(function, own, wrap, snapshot), lambda: DrawnOnNumpy(snapshot, own, wrap)
        )
    if checks.varies(source):
        raise ValueError(f"{OUTER_POINT} Write pyrt.Raster(lambda uv: …).")
    is_file = isinstance(source, str | bytes | os.PathLike) or hasattr(source, "read")
    if is_file or hasattr(source, "getexif"):
        return FromImage(ImageTexture(source, data), grid, wrap)
    array = np.asarray(source)
    if array.ndim not in (2, 3) or array.shape[2:] > (4,) or not array.size:
        given = f"shape {array.shape}" if array.ndim else checks.shown(source)[:60]
        raise ValueError(
            "a raster is made from a function of uv, an image, or an array of shape (height, "
            f"width) or (height, width, 1 to 4), not {given}."
        )
    grid = grid or own_grid(array.shape[1], len(array))
    if array.dtype.kind in "fb":
        return FromArray(array, grid, wrap)
    return FromImage(ImageTexture(array, data), grid, wrap)


def _compiled_or_not(compiled: Callable[[], Pass], on_numpy: Callable[[], Pass]) -> Pass:
    try:
        return compiled()
    except TraceError as refusal:
        if isinstance(refusal, TooLarge | NotUniform):
            raise
        with falling_back(refusal):
            found = on_numpy()
        warn(why_not_compiled(refusal))
        return found


def _smeared(source: Pass, ways: Pass, amount: Field, uv: Vec2) -> tuple[Field, ...]:
    """The mean of the texels along the way up from each one."""
    stride = amount / (_SMEARS - 1)

    def climb(_: Field, state: tuple[Field, ...]) -> tuple[Field, ...]:
        u, v, *sums = state
        across, upward = reading.read(ways, u, v, taps=2)
        u, v = u - stride * across, v - stride * upward
        return u, v, *map(np.add, sums, reading.read(source, u, v, taps=2))

    _, _, *sums = loop(_SMEARS - 1, climb, (*uv, *reading.read(source, *uv)))
    return tuple(total / _SMEARS for total in sums)
