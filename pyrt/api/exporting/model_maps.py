"""Bakes what a texture asks of a model into one atlas, and reads that back in a shader.

Each number takes one or two bytes, from its least value to its greatest. Three bytes make an RGB
tile, and an image holds a grid of tiles, so that even a rich material takes few samplers.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from ...images.texels import through_samplers
from ...ir.graph import Node
from ...ir.ops import F32
from ...library.mesh_stages import FittedModel
from ...library.sizes import Size
from ...library.texture_file import TextureFile
from ...maths.functions import mix
from ...maths.vec import Field, Vec2
from ...scene.models.atlas import Atlas
from ...scene.models.own import map_sizes
from ...shading.image_texture import taps
from ...shading.interaction import SurfaceInteraction
from ...shading.parameters import Channels
from ...tracing.tracer import lift
from ..baking.baker import Baker
from ..baking.bakes import map_size
from ..baking.inventory import Inventory
from ..baking.layouts import layouts
from ..baking.model_canvas import ModelCanvas
from ..baking.options import BakeSettings
from .rasters import PackedImage
from .stand_in import Measured

MAX_SIDE = 4096  # of an image, which any device then takes
MOST_TEXELS = 2048**2  # unless a size is given. A GPU holds these maps with no compression.
MOST_IMAGES = 6  # of WebGL's 16 samplers, an engine's lights and the texture's images need the rest


def checked_size(size: Size | None) -> tuple[int, int]:
    sides = map_size(size, "flat")
    if max(sides) > MAX_SIDE:
        raise ValueError(f"A side of a shader's maps is at most {MAX_SIDE}, not {max(sides)}.")
    return sides


class ModelMaps:
    """`new_uvs` is the atlas, if it does not lie on the model's own UVs."""

    def __init__(
        self,
        fitted: FittedModel,
        fields: Mapping[Node, Measured],
        size: Size | None,
        covers: bool,
    ) -> None:
        """With no `size`, that of a texture which `covers` the model's own maps follows those."""
        self.new_uvs: Atlas | None = None
        self._numbers: dict[Node, Node] = {}
        self._stored: dict[Node, _Stored] = {}
        sides = None if size is None and covers else checked_size(size)
        if not fields:
            return
        atlas, planes = _baked(fitted, list(fields.values()), sides, covers)
        for (node, field), plane in zip(fields.items(), planes, strict=True):
            if plane.min() == plane.max():
                self._numbers[node] = lift(float(plane.min()), F32)
            else:
                self._stored[node] = _Stored(field, plane)
        if self._stored:
            self.new_uvs = atlas if atlas.fresh else None
            levels = [x for each in self._stored.values() for x in each.levels]
            self._tiles = _Tiles(levels, "repeat" if atlas.repeats else "clamp")

    def at(self, uv: Vec2) -> dict[Node, Node]:
        """What each placeholder stands for there."""
        if not self._stored:
            return self._numbers
        texels, blend = self._tiles.around(uv)
        firsts = accumulate((len(each.levels) for each in self._stored.values()), initial=0)
        return self._numbers | {
            node: lift(blend(*(each.decoded(texel[first:]) for texel in texels)), F32)
            for (node, each), first in zip(self._stored.items(), firsts, strict=False)
        }


def _baked(
    fitted: FittedModel, fields: Sequence[Measured], size: tuple[int, int] | None, covers: bool
) -> tuple[Atlas, list[NDArray[np.float32]]]:
    """They are the extra maps of a file, so a bake decides as ever whether the UVs serve."""

    def three(first: int) -> Callable[[SurfaceInteraction], Channels]:
        own = fields[first : first + 3]
        return lambda p: (*(field.at(p) for field in own), 0.0, 0.0)[:3]

    maps = {f"map {k}": three(k) for k in range(0, len(fields), 3)}
    asking = TextureFile(fitted.mesh.model.name, {"texture": 0.0, **maps})
    asking.bundled = True  # none of it is the user's code, so it needs no audit
    inventory = Inventory(asking, {}, wearer=fitted.mesh.model)
    (layout,) = layouts(fitted, inventory, size, None, False, "", _nothing, MOST_TEXELS).values()
    assert isinstance(layout.canvas, ModelCanvas)
    atlas = layout.canvas.atlas
    # One sample, at a texel's middle, copies a map of the model's own with no blur.
    own = (each for part in atlas.parts for each in map_sizes(atlas.model.material(part)))
    shrinks = covers and any(max(x.density) > max(layout.canvas.size) for x in own)
    settings = BakeSettings({"samples": 4 if shrinks or atlas.fresh else 1})
    baked = Baker(layout.inventory, layout.canvas, settings, None, None).maps(asking.extras)
    planes = [each.values[..., k] for each in baked.values() for k in range(3)]
    return atlas, planes[: len(fields)]


def _nothing(*_: object) -> frozenset[str]:
    return frozenset()


class _Stored:
    """A number's bytes, the highest first. A colour is stored by its root, as the eye sees it."""

    def __init__(self, field: Measured, plane: NDArray[np.float32]) -> None:
        self._is_color = field.is_color
        plane = np.sqrt(np.maximum(plane, 0)) if field.is_color else plane
        self._low = float(plane.min())
        self._step = (float(plane.max()) - self._low) / (256**field.bytes - 1)
        whole = np.rint((plane - self._low) / (self._step or 1)).astype(np.uint16)
        self.levels = [(whole >> 8 * k).astype(np.uint8) for k in reversed(range(field.bytes))]

    def decoded(self, parts: Sequence[Field]) -> Field:
        """From a texel's channels, each in [0, 1], of which its own come first."""
        whole: Field = 0.0
        for part in parts[: len(self.levels)]:
            whole = whole * 256 + np.rint(255 * part)
        value = self._low + whole * self._step
        return value * value if self._is_color else value


class _Tiles:
    def __init__(self, levels: Sequence[NDArray[np.uint8]], wrap: str) -> None:
        (height, width), self._wrap = levels[0].shape, wrap
        self._size, columns, rows = (width, height), MAX_SIDE // width, MAX_SIDE // height
        threes = [levels[k : k + 3] for k in range(0, len(levels), 3)]
        if len(threes) > MOST_IMAGES * columns * rows:
            raise ValueError(
                f"The model's maps take more than {MOST_IMAGES} images at {width}×{height}, which "
                "leaves a shader too few samplers. Give a smaller size."
            )
        self._places: list[tuple[PackedImage, int]] = []  # with each tile's first texel
        for first in range(0, len(threes), columns * rows):
            own = threes[first : first + columns * rows]
            down = -(-len(own) // columns)
            across = -(-len(own) // down)
            grid = np.zeros((down * height, across * width, 3), np.uint8)
            corners = [(k // across * height, k % across * width) for k in range(len(own))]
            for (top, left), planes in zip(corners, own, strict=True):
                grid[top : top + height, left : left + width, : len(planes)] = np.dstack(planes)
            image = PackedImage("map", grid)
            self._places += [(image, top * across * width + left) for top, left in corners]

    def around(self, uv: Vec2) -> tuple[list[list[Field]], Callable[..., Field]]:
        """All the bytes of each of the four nearest texels, and how to blend four numbers."""
        columns, right = taps(uv.x, self._size[0], self._wrap, smooth=True)
        rows, down = taps(1 - uv.y, self._size[1], self._wrap, smooth=True)

        def texel(row: Field, column: Field) -> list[Field]:
            reads = ((image, row * image.size[0] + column + at) for image, at in self._places)
            return [part for image, index in reads for part in image.read(index, color=False)[:3]]

        with through_samplers():
            texels = [texel(row, column) for row in rows for column in columns]
        return texels, lambda a, b, c, d: mix(mix(a, b, right), mix(c, d, right), down)
