"""`--sheet`: a command's variants on one picture, or on one for each map."""

from __future__ import annotations

import math
from argparse import Namespace
from collections import defaultdict
from collections.abc import Callable, Mapping
from pathlib import Path

from ..backends.driver import Progress
from ..images import files
from ..images.image import Image
from ..images.maps import Map
from ..images.sheet import FORMATS, Cell, Sheet, cell_of
from . import guard, sweeps
from .arguments import is_folder, is_on, output_path
from .console import note, progress_bar

USUAL_SIDE, SMALLEST_SIDE = 2048, 96  # of all the variants together, and of one
_STEPS = 1000  # of progress, in each variant

Size = tuple[int, int]
# A variant's pictures: maps by their keys, or a render under "".
Draw = Callable[[sweeps.Variant, Size, Progress], Mapping[str, Image | Map]]


def write(arguments: Namespace, size: Size, draw: Draw, sketch: Draw | None = None) -> None:
    """`size` is a variant's, and shrinks unless `--size` gave it. A `sketch` is saved first."""
    every, swept = sweeps.variants(arguments), sweeps.sweeps(arguments)
    columns = len(swept[0].values)
    if len(swept) == 1:
        columns = math.ceil(columns / math.isqrt(columns))
    if arguments.size is None:
        longest = max(columns * size[0], math.ceil(len(every) / columns) * size[1])
        scale = min(1, max(USUAL_SIDE / longest, SMALLEST_SIDE / max(size)))
        size = max(1, round(size[0] * scale)), max(1, round(size[1] * scale))
    sheet = Sheet([variant.labels for variant in every], columns, size)
    title = _paths(arguments, [""])[""].name
    cells: dict[str, dict[int, Cell]] = defaultdict(dict)

    def fill(draw: Draw) -> None:
        with progress_bar(title) as progress:

            def share(done: int, total: int) -> None:
                progress(k * _STEPS + done * _STEPS // total, len(every) * _STEPS)

            for k, variant in enumerate(every):
                with sweeps.compiling(variant, every):
                    for key, picture in draw(variant, size, share).items():
                        cells[key][k] = cell_of(picture)

    def save(rename: Callable[[Path], Path] = Path) -> list[Path]:
        with files.Batch() as batch:
            for key, path in _paths(arguments, list(cells)).items():
                batch.write(rename(path), sheet.drawn(cells[key]).encode(files.format_of(path)))
        return list(batch.written)

    try:
        if sketch:
            fill(sketch)
            save()
        fill(draw)
    except KeyboardInterrupt:
        if (done := max(map(len, cells.values()), default=0)) and not is_on(arguments, "watch"):
            print(*save(files.unused), sep="\n")
            note(f"Kept the sheet so far, with {done} of {len(every)} variants.")
        raise
    print(*save(), sep="\n")


def _paths(arguments: Namespace, keys: list[str]) -> dict[str, Path]:
    """As for loose maps, a name that `-o` gives is kept whole for one, and begins several."""
    ends = {key: f"_{key.replace('/', '_')}" if key else "" for key in keys}
    if is_folder(arguments.output):
        stem = f"{arguments.file.name}_sheet"
        return {key: output_path(arguments.output, stem, f"{end}.png") for key, end in ends.items()}
    named = Path(arguments.output).expanduser()
    paths = {k: named.with_stem(named.stem + ends[k]) if len(keys) > 1 else named for k in keys}
    guard.reserve(paths.values())
    return {key: files.check_path(path, FORMATS) for key, path in paths.items()}
