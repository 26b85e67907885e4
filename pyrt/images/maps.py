"""A baked map."""

from __future__ import annotations

import io
from collections.abc import Sequence
from copy import copy
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray

from ..errors import checks
from ..errors.notices import warn
from ..maths.colors import to_srgb
from . import alpha, filters
from .bitmap import COMMON, FLOAT, RAW, Bitmap, Floats
from .png_writing import write_png

KINDS = (
    *("color", "height", "normal", "roughness", "emission"),
    *("metallic", "opacity", "occlusion", "orm"),
)
# The further inputs of a material. A file's MAPS may take these names for maps of its own.
LOBES = (
    *("specular", "specular_color", "ior", "transmission", "clearcoat", "clearcoat_roughness"),
    *("sheen", "sheen_roughness", "anisotropy"),
)
SRGB = "color", "emission", "specular_color", "sheen"


class Map(Bitmap):
    """One baked map. `values` is float32, top row first.

    A colour or emission map is linear, of shape (height, width, 3 or 4), and its .png is sRGB. A
    normal map holds (n + 1) / 2. A grey map has the shape (height, width), and its 16-bit .png runs
    from `levels[0]`, black, to `levels[1]`, white: 0 to 1 for all but a height. An .npy file holds
    the values themselves. So does .exr, but premultiplied by alpha.

    `normalized`, `leveled` and `blurred` give a new map, which tiles if this one does.
    """

    FORMATS = (*COMMON, *RAW)
    caveat = ""  # a warning for whoever saves it as whole-number levels
    # A tile's own levels, which no neighbour shares, and the error for whoever saves it in those.
    unshared: tuple[tuple[float, float], str] | None = None
    baked: tuple[float, float] = (0.0, 1.0)  # what 0 and 1 were before it was leveled
    edges: filters.Edges = ("open", "open")

    def __init__(
        self, kind: str, values: NDArray[np.float32], levels: tuple[float, float] = (0.0, 1.0)
    ) -> None:
        self.kind, self.values, self.levels = kind, values, levels

    def __repr__(self) -> str:
        height, width = self.values.shape[:2]
        return f"<pyrt.Map {self.kind}, {width}×{height}>"

    def normalized(self) -> Map:
        """Stretched so that its least value is 0 and its greatest 1. One value throughout is ½."""
        plain = self.values[..., :3] if self.values.ndim == 3 else self.values
        low, high = float(plain.min()), float(plain.max())
        if "shared" in self.edges:
            warn(
                "A tile that is normalized by itself no longer meets its neighbours. Use "
                "leveled(), with the same two numbers for all."
            )
        return self.leveled(*((low, high) if low < high else (low - 1, high + 1)))

    def leveled(self, black: float, white: float, gamma: float = 1.0) -> Map:
        """`black` becomes 0 and `white` 1, with the rest clipped. A gamma above 1 brightens.

        Alpha stays as it is.
        """
        black, white = checks.number("black", black), checks.number("white", white)
        gamma = checks.number("gamma", gamma, 0.01, 100)
        if black == white:
            raise ValueError("black and white must be two different numbers.")
        if self.kind == "normal":
            raise ValueError("A normal map holds directions. To change it, bake with a `strength`.")
        values = self.values.copy()
        plain = values[..., :3] if values.ndim == 3 else values
        plain[...] = np.clip((plain - black) / (white - black), 0.0, 1.0) ** (1 / gamma)
        result = self._holding(values)
        result.levels, result.caveat, result.unshared = (0.0, 1.0), "", None
        result.baked = self.as_baked(black), self.as_baked(white)
        return result

    def blurred(self, sigma: float) -> Map:
        """A copy blurred by a Gaussian whose standard deviation is `sigma` texels."""
        sigma = checks.number("sigma", sigma, 0, max(self.values.shape[:2]))
        if self.values.shape[2:] == (4,):
            weighted = filters.blurred(alpha.weighted(self.values), sigma, self.edges)
            return self._holding(alpha.unweighted(weighted))
        values = filters.blurred(self.values, sigma, self.edges)
        if self.kind == "normal":
            values -= 0.5
            values = 0.5 + values * (0.5 / np.linalg.norm(values, axis=-1, keepdims=True))
        return self._holding(values)

    def as_baked(self, value: float) -> float:
        """What a value was before any `leveled` or `normalized`, leaving a gamma aside."""
        zero, one = self.baked
        return zero + (one - zero) * value

    def _holding(self, values: Floats) -> Map:
        other = copy(self)
        other.values = values
        return other

    def _floats(self) -> Floats:
        return self.values

    def _levels(self, row: Floats) -> NDArray[np.unsignedinteger]:
        black, white = self.levels
        share = np.clip(row if self.levels == (0, 1) else (row - black) / (white - black), 0.0, 1.0)
        if row.ndim == 1:
            return np.asarray(np.rint(65535 * share), ">u2")
        if self.kind in SRGB:
            share[:, :3] = to_srgb(share[:, :3])
        return np.asarray(np.rint(255 * share), np.uint8)

    def _write(self, file: BinaryIO, format: str) -> None:
        if self.unshared and self.unshared[0] is self.levels and format not in FLOAT:
            raise ValueError(self.unshared[1])
        super()._write(file, format)
        if self.caveat and format not in FLOAT:
            warn(self.caveat)


def packed_png(kind: str, planes: Sequence[Floats]) -> bytes:
    """The file of a map with these channels, which is never held whole."""

    def levels(rows: slice) -> NDArray[np.unsignedinteger]:
        band = np.stack([plane[rows] for plane in planes]).reshape(len(planes), -1).T
        return Map(kind, band)._levels(band if planes[1:] else band[:, 0])

    file, size = io.BytesIO(), planes[0].shape
    write_png(file, (*size, len(planes)) if planes[1:] else size, levels)
    return file.getvalue()
