"""`pyrt render`."""

from argparse import Namespace
from functools import partial
from pathlib import Path

from ..api.renderer import Interrupted, Work
from ..api.rendering import render
from ..backends.driver import Progress
from ..images import bitmap, files
from ..images.image import Image
from ..library.params import SAMPLES
from ..library.sizes import parse_size
from ..library.texture_file import Values
from . import guard, sweeps
from .arguments import (
    Commands,
    add_command,
    add_file,
    add_view,
    add_watch,
    is_folder,
    is_on,
    output_path,
    view_of,
)
from .console import note, progress_bar, working

EXAMPLES = """\
pyrt render marble --distortion 4 --seed 7
pyrt render rings --shadows traced --size 3840x2160 -o wallpaper.png
pyrt render wood.py --view flat --repeat 3
pyrt render wood.py --seed 0:5 --wear 0:1:4 --sheet
pyrt render wood.py --watch              renders again at each save
pyrt render wood.py --help               lists the file's parameters too"""

SKETCH_SAMPLES = 2  # in the first sheet of a run under --watch


def add(commands: Commands) -> None:
    said = "path-trace a picture, as PNG, JPEG, WebP, TIFF, TGA, PPM, EXR or .npy"
    more = "Ctrl-C keeps the picture so far, and replaces no file."
    parser = add_command(commands, "render", run, said, EXAMPLES, more)
    add_file(parser)
    sweeps.add_options(parser, "also goes to a parameter named seed")
    parser.add_argument("--size", metavar="WxH", help="such as 512 or 1920x1080")
    parser.add_number("--samples", param=SAMPLES, help="paths a pixel")
    add_view(parser)
    add_watch(parser)


def run(arguments: Namespace) -> None:
    every = sweeps.variants(arguments)
    size = arguments.file.view.size if arguments.size is None else parse_size(arguments.size)
    if is_on(arguments, "sheet"):
        _write_sheet(arguments, size)
        return
    bitmap.check_fit(files.format_of(_destination(arguments, every[0])), size)
    guard.reserve(Path(x).expanduser() for each in every if (x := _named(arguments, each)))
    with working(arguments) as work:
        for variant in every:
            with sweeps.compiling(variant, every):
                _write(arguments, variant, size, work)


def _named(arguments: Namespace, variant: sweeps.Variant) -> str | None:
    """The variant's file, if `-o` names one."""
    if is_folder(arguments.output):
        return None
    path = Path(arguments.output)
    return str(path.with_stem(path.stem + variant.suffix))


def _destination(arguments: Namespace, variant: sweeps.Variant) -> Path:
    output, stem = _named(arguments, variant) or arguments.output, arguments.file.name
    return output_path(output, stem + variant.suffix, ".png", Image.FORMATS)


def _options(arguments: Namespace, variant: sweeps.Variant, work: Work) -> Values:
    return {**view_of(arguments), **work, "seed": variant.seed, "params": variant.params}


def _write(
    arguments: Namespace, variant: sweeps.Variant, size: tuple[int, int], work: Work
) -> None:
    destination = partial(_destination, arguments, variant)
    options = _options(arguments, variant, work)
    if is_on(arguments, "watch"):
        options = {**options, "preview": lambda rough: rough.save(destination())}
    try:
        with progress_bar(destination().name) as progress:
            image = render(arguments.file, *size, arguments.samples, progress=progress, **options)
    except Interrupted as stop:
        if stop.image.linear.any():
            path = files.unused(destination())
            stop.image.save(path)
            taken = f"{stop.image.samples} samples a pixel" if stop.image.samples else "gaps"
            note(f"Kept the picture so far, with {taken}, as {path}.")
            print(path)
        raise
    path = destination()
    image.save(path)
    print(path, flush=True)


def _write_sheet(arguments: Namespace, size: tuple[int, int]) -> None:
    from . import sheets  # other commands do not wait for Pillow

    def draw(
        samples: int, variant: sweeps.Variant, size: tuple[int, int], progress: Progress
    ) -> dict[str, Image]:
        options = _options(arguments, variant, work)
        return {"": render(arguments.file, *size, samples, progress=progress, **options)}

    samples = arguments.samples or arguments.file.view.samples
    is_sketched = is_on(arguments, "watch") and samples > SKETCH_SAMPLES
    sketch = partial(draw, SKETCH_SAMPLES) if is_sketched else None
    with working(arguments) as work:
        sheets.write(arguments, size, partial(draw, samples), sketch)
