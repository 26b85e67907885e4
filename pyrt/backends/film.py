"""Running sums for each pixel."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from .planner import Tally, Tile

Sums = NDArray[np.float32]  # a row of channels for each pixel


class Film(Tally):
    """Any number of channels: a colour, say, and the albedo and normal that guide a denoiser."""

    def __init__(self, width: int, height: int, channels: int = 3, planar: bool = False) -> None:
        """If it is `planar`, each channel lies in one piece, which suits those that part ways."""
        super().__init__(width * height)
        self.shape = height, width, channels
        self.sums: Sums = np.zeros((height * width, channels), np.float32, "F" if planar else "C")

    def store(self, tile: Tile, samples: range, sums: Sums) -> None:
        """Takes the next tile's sums, which now include these samples. Spare channels are cut."""
        self.sums[tile.rows] = sums[:, : self.shape[2]]
        self.count(tile, samples)

    def develop(self, last: bool = False) -> NDArray[np.float32]:
        """The means, of shape (height, width, channels).

        The `last` time, they take the sums' place, so that a large picture is held once.
        """
        means = self.sums if last else self.sums.copy()
        means[: self.frontier] /= max(self.under_way.stop, 1)
        means[self.frontier :] /= max(self.samples, 1)
        return means.reshape(self.shape)
