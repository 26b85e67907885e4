"""One picture of a view, from its settings to its image."""

from __future__ import annotations

from concurrent.futures import Executor
from typing import TypedDict, Unpack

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

    Its own `progress` hears of the rasters, and `run`'s of the samples.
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
        **work: Unpack[Work],
    ) -> None:
        self._file, self._samples = view.file, checks.whole("samples", samples, 1, MAX_SAMPLES)
        self._rasters = Lease(work.get("workers"))
        tracing = tracing_for(work.get("backend", "auto"), *size, samples)
        with tracing, self._rasters.in_use(), reporting_to(progress):
            picture = view.picture(view.file.values(params, seed), options, is_compiled(work))
            self._flat, self._tone = isinstance(picture, Flat), view.tone(options)
            job = Job(picture, *size, 0 if seed is None else seed, denoise=DENOISE.parse(denoise))
            with view.file.explained():
                self._driver = Driver(job, **work, audit=not view.file.bundled)
        self.film = self._driver.new_film()

    def run(self, progress: Progress | None = None, check_range: bool = True) -> Image:
        """The flat view of a texture warns of colours that are out of range."""
        try:
            with self._file.explained():
                self._driver.render(self.film, self._samples, progress)
        except KeyboardInterrupt:
            raise Interrupted(self.develop(self.film)) from None
        image = self.develop(self.film)
        if self._flat and check_range:
            warn_of_range(image.linear)
        return image

    def develop(self, film: Film) -> Image:
        """It uses the film up, so give it a copy while there are samples to come."""
        samples, driver = film.samples, self._driver
        return Image(driver.develop(film), samples, driver.backend.name, self._tone)
