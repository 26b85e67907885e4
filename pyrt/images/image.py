"""A finished picture."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from .bitmap import COMMON, Bitmap
from .display import DEFAULT_TONEMAP, Tone


class Image(Bitmap):
    """A rendered picture. `linear` is its light: float32 of shape (height, width, 3), top first.

    It saves as linear .exr or .npy, or through its tone map as .png, .jpg, .webp, .tif, .tga or
    plain .ppm.
    """

    FORMATS = (*COMMON, "ppm")

    def __init__(
        self,
        linear: NDArray[np.float32],
        samples: int = 0,
        backend: str = "",
        tone: Tone | None = None,
    ) -> None:
        self.linear, self.samples, self.backend = linear, samples, backend
        self.tone = tone or Tone()

    def toned(self, tonemap: str = DEFAULT_TONEMAP, exposure: float = 0.0) -> Image:
        """The same light through another tone map: neutral, agx, srgb or gamma."""
        return Image(self.linear, self.samples, self.backend, Tone(tonemap, exposure))

    def __repr__(self) -> str:
        height, width = self.linear.shape[:2]
        return f"<pyrt.Image {width}×{height}, {self.samples} samples, {self.backend}>"

    def _floats(self) -> NDArray[np.float32]:
        return self.linear

    def _levels(self, row: NDArray[np.float32]) -> NDArray[np.uint8]:
        return self.tone.to_bytes(row)
