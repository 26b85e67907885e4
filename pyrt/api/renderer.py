"""One picture of a view, from its settings to its image."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable
from concurrent.futures import Executor
from time import monotonic
from typing import TypedDict, Unpack

import numpy as np

from ..backends.chooser import BACKENDS
from ..backends.driver import Driver, Progress, warn_of_range
from ..backends.film import Film
from ..errors import checks
from ..errors.notices import reporting_to
from ..images.image import Image
from ..integrator import MAX_SAMPLES, Job
from ..integrator.flat import Flat
from ..library.params import DENOISE
from ..library.texture_file import Values
from ..library.view import View
from ..rasters.cache import Lease
from ..tracing.limit import tracing_for

Preview = Callable[[Image], object]

SKETCH, SKETCH_ON_NUMPY = (2**15, 4), (2**13, 1)  # the most pixels, and their samples
PREVIEW_GROWTH, PREVIEW_SECONDS = 4, 1.0  # from one preview to the next, at least


class Work(TypedDict, total=False):
    """Who computes the samples."""

    backend: str
    workers: int | None
    executor: Executor | None


def is_compiled(work: Work) -> bool:
    return checks.choice("backend", work.get("backend", "auto"), BACKENDS) != "numpy"


class Interrupted(KeyboardInterrupt):
    """Ctrl-C during a render. `image` is the picture so far."""

    def __init__(self, image: Image) -> None:
        super().__init__()
        self.image = image


class Renderer:
    """Traced and ready, with an empty `film`. The arguments are `render`'s.

    Its own `progress` hears of the rasters, and `run`'s of the samples. With a `preview`, `run`
    shows a sketch before it audits the user's code.
    """

    def __init__(
        self,
        view: View,
        params: Values | None,
        options: Values,
        *,
        size: tuple[int, int],
        samples: int,
        seed: int | None,
        denoise: bool = False,
        progress: Progress | None = None,
        preview: Preview | None = None,
        **work: Unpack[Work],
    ) -> None:
        self._file, self._samples = view.file, checks.whole("samples", samples, 1, MAX_SAMPLES)
        self._rasters, self._preview = Lease(work.get("workers")), preview
        tracing = tracing_for(work.get("backend", "auto"), *size, samples)
        with tracing, self._rasters.in_use(), reporting_to(progress):
            picture = view.picture(view.file.values(params, seed), options, is_compiled(work))
            self._flat, self._tone = isinstance(picture, Flat), view.tone(options)
            job = Job(picture, *size, 0 if seed is None else seed, denoise=DENOISE.parse(denoise))
            with view.file.explained():
                self._driver = Driver(job, **work, audit=not (view.file.bundled or preview))
        self.film = self._driver.new_film()

    def run(self, progress: Progress | None = None, check_range: bool = True) -> Image:
        """The flat view of a texture warns of colours that are out of range."""
        try:
            with self._file.explained():
                if self._preview:
                    progress = self._previewing(self._preview, progress)
                self._driver.render(self.film, self._samples, progress)
        except KeyboardInterrupt:
            if self._preview:  # which has been given the picture so far
                raise
            raise Interrupted(self.develop(self.film)) from None
        image = self.develop(self.film)
        if self._flat and check_range:
            warn_of_range(image.linear)
        return image

    def _previewing(self, preview: Preview, progress: Progress | None) -> Progress:
        """Shows a sketch now, and gives a `progress` that shows the film from time to time."""
        preview(self._sketch())
        if not self._file.bundled:
            with self._rasters.in_use():
                self._driver.audit()
        shown, due = 0, monotonic() + PREVIEW_SECONDS / 2

        def tell(done: int, total: int) -> None:
            nonlocal shown, due
            if progress:
                progress(done, total)
            if self.film.samples > PREVIEW_GROWTH * shown and monotonic() > due and done < total:
                preview(self.develop(copy.deepcopy(self.film)))
                shown, due = self.film.samples, monotonic() + PREVIEW_SECONDS

        return tell

    def _sketch(self) -> Image:
        """A coarse picture, enlarged."""
        pixels, samples = SKETCH_ON_NUMPY if self._driver.backend.name == "numpy" else SKETCH
        height, width, _ = self.film.shape
        shrink = math.ceil(math.sqrt(self.film.pixels / pixels))
        across, down = math.ceil(width / shrink), math.ceil(height / shrink)
        image = self.develop(self._driver.sketch(across, down, min(samples, self._samples)))
        rows, columns = np.arange(height) * down // height, np.arange(width) * across // width
        image.linear = image.linear.take(columns, axis=1)[rows]
        return image

    def develop(self, film: Film) -> Image:
        """It uses the film up, so give it a copy while there are samples to come."""
        samples, driver = film.samples, self._driver
        return Image(driver.develop(film), samples, driver.backend.name, self._tone)
