"""A contact sheet: pictures or maps in a grid, each over its labels."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from copy import copy
from typing import TypeAlias

import numpy as np
import PIL.Image
from numpy.typing import NDArray
from PIL import ImageDraw, ImageFont

from .bitmap import COMMON, FLOAT, MAX_WEBP_SIDE
from .image import Image
from .maps import Map

FORMATS = tuple(format for format in COMMON if format not in FLOAT)
MAX_SIDE, MAX_PIXELS = MAX_WEBP_SIDE, 2**25

_PAPER, _INK, _EMPTY = "#202020", "#f0f0f0", "#303030"
_SMALLEST_TEXT = 14  # pixels
_TEXTS_A_SIDE = 90  # so that a label can be read when the whole sheet is on a screen
_BETWEEN = "    "  # labels on one line

Cell: TypeAlias = NDArray[np.uint8] | Map


class Sheet:
    """The grid, with a place of `size` pixels for each tuple of `labels`, row by row."""

    def __init__(
        self, labels: Sequence[Sequence[str]], columns: int, size: tuple[int, int]
    ) -> None:
        (width, height), rows = size, math.ceil(len(labels) / columns)
        fitting = max(columns * width, rows * height) // _TEXTS_A_SIDE
        text = max(_SMALLEST_TEXT, min(max(fitting, width // 28), width // 12))
        self._font, self._gap = ImageFont.load_default(text), text // 2
        self._captions = [_BETWEEN.join(own) for own in labels]
        if max(map(self._font.getlength, self._captions)) > width:
            self._captions = ["\n".join(own) for own in labels]
        lines = [caption.split("\n") for caption in self._captions]
        widest = max(self._font.getlength(line) for own in lines for line in own)
        self._cell, self._columns, self._line = size, columns, text * 4 // 3
        self._pitch = (
            max(width, math.ceil(widest) + self._gap) + self._gap,
            height + len(lines[0]) * self._line + 2 * self._gap,
        )
        self.size = columns * self._pitch[0] + self._gap, rows * self._pitch[1] + self._gap
        if max(self.size) > MAX_SIDE or math.prod(self.size) > MAX_PIXELS:
            raise ValueError(
                f"The sheet would be {self.size[0]}×{self.size[1]} pixels. It can have {MAX_SIDE} "
                f"a side, and {MAX_PIXELS // 10**6} million in all. Choose a smaller size for each "
                "variant, or fewer variants."
            )

    def drawn(self, cells: Mapping[int, Cell]) -> Map:
        """With these in their places. A place that has none stays empty."""
        paper = PIL.Image.new("RGB", self.size, _PAPER)
        pen, (width, height) = ImageDraw.Draw(paper), self._cell
        levels = _shared_levels([cell for cell in cells.values() if isinstance(cell, Map)])
        for k, caption in enumerate(self._captions):
            row, column = divmod(k, self._columns)
            left, top = self._gap + column * self._pitch[0], self._gap + row * self._pitch[1]
            if (cell := cells.get(k)) is None:
                paper.paste(_EMPTY, (left, top, left + width, top + height))
            else:
                if isinstance(cell, Map):
                    grey = copy(cell)
                    grey.levels = levels
                    cell = _shown(grey)
                paper.paste(PIL.Image.fromarray(cell).resize(self._cell), (left, top))
            for n, line in enumerate(caption.split("\n")):
                place = left, top + height + self._gap // 3 + n * self._line
                pen.text(place, line, _INK, self._font)
        return Map("sheet", np.divide(np.asarray(paper), 255, dtype=np.float32))


def cell_of(picture: Image | Map) -> Cell:
    """What a sheet keeps of it. A grey map waits for the levels that it shares with the others."""
    return picture if isinstance(picture, Map) and picture.values.ndim == 2 else _shown(picture)


def _shared_levels(maps: Sequence[Map]) -> tuple[float, float]:
    """So that one grey is one height in all of them."""
    own = {each.levels for each in maps}
    if len(own) < 2:
        return own.pop() if own else (0.0, 1.0)
    low, high = min(x.values.min() for x in maps), max(x.values.max() for x in maps)
    return float(low), float(high if high > low else low + 1)


def _shown(picture: Image | Map) -> NDArray[np.uint8]:
    """The bytes of its PNG, over a chequerboard where it has alpha."""
    levels = np.stack([picture._levels(row) for row in picture._floats()])
    if levels.ndim == 2:
        return np.asarray(np.rint(levels / 257), np.uint8)
    if levels.shape[2] == 3:
        return np.asarray(levels, np.uint8)
    y, x = np.ogrid[: len(levels), : levels.shape[1]]
    behind, alpha = np.where((x // 8 + y // 8) % 2, 112, 144)[..., None], levels[..., 3:] / 255
    return np.asarray(np.rint(behind + alpha * (levels[..., :3] - behind)), np.uint8)
