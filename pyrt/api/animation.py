"""Animations that loop: a turntable, or one parameter on the move."""

from __future__ import annotations

import base64
import math
import operator
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor
from functools import partial
from pathlib import Path
from typing import cast

import numpy as np
from numpy.typing import NDArray

from ..backends.driver import Progress
from ..errors import checks
from ..errors.notices import collected, reporting_to
from ..images import animated, bitmap, files
from ..images.image import Image
from ..integrator import MAX_SAMPLES
from ..integrator.flat import Flat
from ..library.loading import Loadable, load
from ..library.params import Param
from ..library.sizes import Size, parse_size
from ..library.texture_file import TextureFile, Values
from ..library.view import ModelOrPath, Parts, View
from .renderer import Renderer, Work, is_compiled

Loop = str | Sequence[str | float]  # a parameter's name, alone or with its first and last values

MAX_FRAMES = 9999


class Unfinished(KeyboardInterrupt):
    """Ctrl-C while an animation was being saved. `paths` hold its first `frames` frames."""

    def __init__(self, paths: list[Path], frames: int) -> None:
        place = f"{paths[0]}{' and on' if paths[1:] else ''}"
        super().__init__(f"Kept {frames} finished frame{'s' if frames > 1 else ''} as {place}.")
        self.paths, self.frames = paths, frames


class Animation:
    """A sequence of Images, each rendered when it is asked for."""

    FORMATS = tuple(dict.fromkeys((*animated.FORMATS, *Image.FORMATS)))

    def __init__(
        self, frame: Callable[[int], Image], frames: int, size: tuple[int, int], fps: float
    ) -> None:
        self._frame, self._frames, self.size, self.fps = frame, frames, size, fps

    def __repr__(self) -> str:
        return f"<pyrt.Animation {self.size[0]}×{self.size[1]}, {len(self)} frames>"

    def __len__(self) -> int:
        return self._frames

    def __getitem__(self, index: int) -> Image:
        return self._frame(range(self._frames)[operator.index(index)])

    def __iter__(self) -> Iterator[Image]:
        return map(self._frame, range(self._frames))

    def save(self, path: files.PathLike) -> list[Path]:
        """Writes one .gif, .webp or .apng; for spin.png and other stills, spin_0001.png and on.

        Returns the files' paths. After Ctrl-C the finished frames are on disk, beside any older
        files of these names, and the KeyboardInterrupt says where.
        """
        path = files.check_path(path, self.FORMATS)
        format = files.format_of(path)
        if format not in animated.FORMATS:
            return self._save_numbered(path)
        most, longest = animated.MAX_PIXELS, bitmap.MAX_WEBP_SIDE
        if len(self) * math.prod(self.size) > most or max(self.size) > longest:
            raise ValueError(
                f"One animated file holds at most {most:,} pixels over all its frames, and "
                f"{longest} a side. Write numbered frames instead: {path.with_suffix('.png')}."
            )
        stills: list[NDArray[np.uint8]] = []

        def write(to: Path) -> list[Path]:
            with files.replacing(to) as file:
                file.write(animated.encode(stills, format, self.fps))
            return [to]

        try:
            stills.extend(map(_still, self))
        except KeyboardInterrupt:
            if stills:
                raise Unfinished(write(files.unused(path)), len(stills)) from None
            raise
        return write(path)

    def _save_numbered(self, path: Path) -> list[Path]:
        """An older sequence gives way only when all the new frames are there."""
        paths = [files.check_path(name) for name in paths_of(path, len(self))]
        choices = (paths_of(name, len(self)) for name in files.partial_names(path))
        drafts = next(names for names in choices if not any(name.exists() for name in names))
        try:
            for draft, image in zip(drafts, self, strict=True):
                image.save(draft)
        except KeyboardInterrupt:
            if kept := [draft for draft in drafts if draft.exists()]:
                raise Unfinished(kept, len(kept)) from None
            raise
        for draft, final in zip(drafts, paths, strict=True):
            draft.replace(final)
        return paths

    def _repr_html_(self) -> str:
        data = base64.b64encode(animated.encode([*map(_still, self)], "webp", self.fps)).decode()
        return f'<img alt="Animation" src="data:image/webp;base64,{data}">'


def paths_of(path: Path, frames: int) -> list[Path]:
    """The files that `Animation.save` writes."""
    if files.format_of(path) in animated.FORMATS:
        return [path]
    return [path.with_stem(f"{path.stem}_{k + 1:04}") for k in range(frames)]


def _still(image: Image) -> NDArray[np.uint8]:
    return image.tone.to_bytes(image.linear)


def _sweep(
    file: TextureFile, loop: Loop, glance: Callable[[str, float], Image]
) -> tuple[str, Callable[[float], float]]:
    """The parameter's name, and its value at each share of the loop."""
    name, *ends = (loop,) if isinstance(loop, str) else loop
    movable = {param.name: param for param in file.params if param.kind in ("float", "int")}
    if not movable:
        raise ValueError(f"{file.name} has no number among its parameters to loop.")
    if len(ends) not in (0, 2):
        raise ValueError(f"loop is a parameter's name, or that with two values, not {loop!r}.")
    param = movable[checks.choice("loop", str(name).replace("-", "_"), list(movable))]
    first, last = map(cast("Param[float]", param).parse, ends or (param.low, param.high))
    start, middle, end = (
        glance(param.name, value).linear
        for value in (first, _between(first, last, 0.382, param.kind), last)
    )
    closed = np.mean(abs(end - start)) <= 0.02 * np.mean(abs(middle - start))

    def value(share: float) -> float:
        there_and_back = 0.5 - 0.5 * math.cos(2 * math.pi * share)
        return _between(first, last, share if closed else there_and_back, param.kind)

    return param.name, value


def _between(first: float, last: float, share: float, kind: str) -> float:
    value = sorted((first, last, first + (last - first) * share))[1]  # rounding may overshoot
    return round(value) if kind == "int" else value


def animate(
    scene: Loadable,
    size: Size = (640, 360),
    frames: int = 100,
    *,
    loop: Loop | None = None,
    fps: float = 25,
    samples: int = 32,
    params: Values | None = None,
    seed: int | None = None,
    view: str | None = None,
    denoise: bool = False,
    backend: str = "auto",
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    model: ModelOrPath | None = None,
    parts: Parts = None,
    up: str | None = None,
    **options: object,
) -> Animation:
    """Makes an `Animation` of one turn of the camera, or of a parameter that changes.

    To change a parameter, give `loop="name"` or `loop=("name", first, last)`.
    The parameter runs one way if the picture is the same at both ends, and otherwise there and
    back. The rest is as for `render`.
    """
    shown, sides = View.of(load(scene), view, model, parts, up), parse_size(size)
    frames, fps = checks.whole("frames", frames, 1, MAX_FRAMES), checks.number("fps", fps, 0.1, 50)
    samples = checks.whole("samples", samples, 1, MAX_SAMPLES)
    values, work = shown.file.values(params, seed), Work(backend=backend, workers=workers)
    flat = isinstance(shown.picture(values, options, is_compiled(work)), Flat)
    if loop is not None:  # the slice stays as it suits the first values
        staged = shown.params(values, is_compiled(work))
        options = {p.name: p.default for p in staged if p.name in ("plane", "extent")} | options
    begin = partial(Renderer, shown, seed=seed, **work)

    def glance(name: str, value: float) -> Image:
        with collected():
            return begin({**values, name: value}, options, size=(48, 27), samples=1).run()

    if loop is not None:
        name, value_at = _sweep(shown.file, loop, glance)
    elif flat:
        raise ValueError("A flat view has no camera to turn. Choose a parameter to loop.")

    def frame(index: int) -> Image:
        now, moves = dict(values), dict(options)
        if loop is None:
            moves["yaw"] = (float(str(options.get("yaw", 0))) + 360 * index / frames) % 360
        else:
            now[name] = value_at(index / frames)
        report = progress and (lambda done, total: progress(index * total + done, frames * total))
        waiting = report and (lambda *_: report(0, sides[0] * sides[1] * samples))  # for rasters
        with reporting_to(waiting):
            renderer = begin(
                now, moves, size=sides, samples=samples, denoise=denoise, executor=executor
            )
        return renderer.run(report)

    return Animation(frame, frames, sides, fps)
