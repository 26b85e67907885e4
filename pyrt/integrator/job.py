"""A picture of a given size and seed: all that a back end needs to know."""

from __future__ import annotations

from typing import Any

import numpy as np

from ..errors import checks
from ..images.display import Tone
from ..maths.hashing import scramble
from ..maths.vec import Field
from ..scene.scene import Scene
from ..tracing.tree import Record
from .guides import GuidedTracer
from .path import PathTracer
from .sampler import Sampler
from .step import Integrator, Step

MAX_SIDE = 16384
MAX_SAMPLES = 2**20


class Job(Record):
    """With `denoise`, a scene's light comes with the denoiser's guides. A flat view needs none."""

    def __init__(
        self,
        picture: Scene | Integrator,
        width: int,
        height: int,
        seed: int = 0,
        *,
        tone: Tone | None = None,
        denoise: bool = False,
    ) -> None:
        self.integrator: Any = picture
        if isinstance(picture, Scene):
            self.integrator = GuidedTracer(picture) if denoise else PathTracer(picture)
        self.guided = isinstance(self.integrator, GuidedTracer)
        # A page's back end shows the picture itself. Elsewhere the curve is not used.
        self.tone = tone or Tone("gamma")
        self.width: Field = np.int32(checks.whole("width", width, 1, MAX_SIDE))
        self.height: Field = np.int32(checks.whole("height", height, 1, MAX_SIDE))
        seed = checks.whole("seed", seed, 0, checks.MAX_SEED)
        self.seed = scramble(np.array([seed], np.uint32))[0]

    def resized(self, width: int, height: int) -> Job:
        """The same at a size that is no larger, without arranging the scene again."""
        return self._but(width=np.int32(width), height=np.int32(height))

    def column_and_row(self, pixel: Field) -> tuple[Field, Field]:
        """`pixel` (int32) counts along the rows from the top left."""
        # SIMD cannot divide integers, and past 2²⁴ pixels the float quotient can be one off.
        row = (pixel.astype(np.float32) * (1 / self.width.astype(np.float32))).astype(np.int32)
        column = pixel - row * self.width
        carry = (column >= self.width).astype(np.int32) - (column < 0).astype(np.int32)
        return column - carry * self.width, row + carry

    def spawn(self, pixel: Field, sample: Field) -> Step:
        """Starts a path."""
        width, height = self.width.astype(np.float32), self.height.astype(np.float32)
        column, row = self.column_and_row(pixel)
        key = scramble(pixel.view(np.uint32) * 0x9E3779B9 + self.seed)
        sampler = Sampler(self.seed, sample, key, np.uint32(0))
        u, v = sampler.next_2d()
        x = (column.astype(np.float32) - 0.5 * width + u) * (1 / height)
        y = (0.5 * height - row.astype(np.float32) - v) * (1 / height)
        step: Step = self.integrator.spawn(x, y, width / height, sampler)
        return step._replace(path=(key, step.path))

    def bounce(self, path: tuple[Field, object], sample: Field, depth: Field) -> Step:
        """Scatters a path at its vertex number `depth`, from 1, and flies it to the next."""
        key, inner = path
        step: Step = self.integrator.bounce(inner, Sampler(self.seed, sample, key, depth), depth)
        return step._replace(path=(key, step.path))
