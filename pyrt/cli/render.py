"""`pyrt render`."""

from argparse import Namespace
from functools import partial

from ..api.renderer import Interrupted
from ..api.rendering import render
from ..images import bitmap, files
from ..images.image import Image
from ..library.params import SAMPLES
from ..library.sizes import parse_size
from ..library.texture_file import Values
from .arguments import (
    Commands,
    add_command,
    add_file,
    add_view,
    add_watch,
    is_on,
    output_path,
    view_of,
)
from .console import note, progress_bar, working

EXAMPLES = """\
pyrt render marble --distortion 4 --seed 7
pyrt render rings --shadows traced --size 3840x2160 -o wallpaper.png
pyrt render wood.py --view flat --repeat 3
pyrt render wood.py --watch              renders again at each save
pyrt render wood.py --help               lists the file's parameters too"""


def add(commands: Commands) -> None:
    said = "path-trace a picture, as PNG, JPEG, WebP, TIFF, TGA, PPM, EXR or .npy"
    more = "Ctrl-C keeps the picture so far, and replaces no file."
    parser = add_command(commands, "render", run, said, EXAMPLES, more)
    add_file(parser)
    parser.add_argument("--size", metavar="WxH", help="such as 512 or 1920x1080")
    parser.add_number("--samples", param=SAMPLES, help="paths a pixel")
    add_view(parser)
    add_watch(parser)


def run(arguments: Namespace) -> None:
    file = arguments.file
    width, height = file.view.size if arguments.size is None else parse_size(arguments.size)
    destination = partial(output_path, arguments.output, file.name, ".png", Image.FORMATS)
    path = destination()
    bitmap.check_fit(files.format_of(path), (width, height))
    try:
        with working(arguments) as work, progress_bar(path.name) as progress:
            options: Values = {**view_of(arguments), **work}
            if is_on(arguments, "watch"):
                options = {**options, "preview": lambda rough: rough.save(destination())}
            image = render(file, width, height, arguments.samples, progress=progress, **options)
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
    print(path)
