"""What the subcommands share: a file, its parameters as options, and where the result goes."""

from __future__ import annotations

import argparse
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from ..backends.chooser import BACKENDS
from ..backends.executors import MAX_WORKERS
from ..images import files
from ..images.maps import Map
from ..library import looks, stages
from ..library.params import SEED, Param
from . import guard
from .console import note
from .parser import Parser

Commands: TypeAlias = "argparse._SubParsersAction[Parser]"
Run = Callable[[argparse.Namespace], None]

_VIEW_OPTIONS = {param.name: param for params in stages.OPTIONS.values() for param in params}


def add_command(
    commands: Commands, name: str, run: Run, said: str, examples: str = "", more: str = ""
) -> Parser:
    """`said` is its line in the list of commands, and with `more` opens its own help."""
    about = f"{said[0].upper()}{said[1:]}.\n{more}".strip()
    parser: Parser = commands.add_parser(name, help=said, description=about, examples=examples)
    parser.set_defaults(run=run)
    return parser


def add_file(parser: Parser) -> None:
    parser.usage = "%(prog)s NAME|FILE.py [options] [--PARAMETER VALUE ...]"
    said = "a demo, a preset, or your file"
    parser.add_argument("file", nargs="?", metavar="NAME|FILE.py", help=said)
    said = "show this, and the parameters of the texture that is named"
    parser.add_argument("-h", "--help", action="store_true", help=said)
    parser.add_argument("-o", "--output", metavar="PATH", help="a file, or a folder/ to put it in")
    parser.add_argument(
        "--set",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="a parameter, even one that is named like an option",
    )
    parser.add_number("--seed", param=SEED, help="also goes to a parameter named seed")


def add_watch(parser: Parser) -> None:
    parser.add_yielding("--watch", help="runs again whenever a file that it reads is saved")


def is_on(arguments: argparse.Namespace, name: str) -> bool:
    """Whether a yielding switch is given, and not as `no`."""
    given = getattr(arguments, name) or False
    if isinstance(given, str) and files.format_of(Path(given)) in Map.FORMATS:
        raise ValueError(f"--{name} takes no file. To name the output, write -o {given}.")
    return bool(Param(name, "bool", False).parse(given))


def add_work(parser: Parser) -> None:
    workers = Param("workers", "int", 1, 1, MAX_WORKERS)
    said = f"{', '.join(BACKENDS)}; name one for the same bits in every run (auto)"
    parser.add_argument("--backend", default="auto", metavar="NAME", help=said)
    parser.add_number("--workers", param=workers, help="threads (all cores)")
    parser.add_argument("--dask", metavar="ADDRESS", help="a Dask scheduler to run on")


def add_view(parser: Parser) -> None:
    """The options of the commands that render."""
    parser.add_yielding("--view", "NAME", ", ".join(stages.VIEWS))
    for name, metavar, said in (
        ("yaw", "DEGREES", "turns the camera around the scene"),
        ("pitch", "DEGREES", "raises the camera"),
        ("zoom", "N", "brings the camera this many times nearer"),
        ("plane", "NAME", "of the flat view: xz, xy or yz"),
        ("extent", "N", "of the flat view: units along its shorter side"),
        ("offset", "N", "of the flat view: its place on the third axis"),
        ("repeat", "N", "tiles the flat view, to show seams"),
    ):
        parser.add_argument(f"--{name}", metavar=metavar, help=said)
    parser.add_yielding("--denoise", help="smooths the light and keeps the textures")
    parser.add_yielding("--displace", help="moves the ball or the plane by the texture's height")
    skies = ", ".join(looks.SKY.choices[1:])
    parser.add_yielding("--sky", "NAME|FILE", f"lights it with {skies}, or a panorama")
    parser.add_yielding("--sky-rotation", "DEGREES", "turns the lights around the scene")
    said = f"{', '.join(looks.TONEMAP.choices)} ({looks.TONEMAP.default}; srgb in the flat view)"
    parser.add_yielding("--tonemap", "NAME", said)
    parser.add_yielding("--exposure", "STOPS", "each doubles the light (0)")
    add_model(parser)
    add_work(parser)


def add_model(parser: Parser, several: bool = False) -> None:
    said = "puts the texture on a .glb, .gltf, .obj, .stl or .ply"
    if several:
        parser.add_list(
            "--model", "FILE", f"{said}; or on each of several, of a folder or a pattern"
        )
    else:
        parser.add_yielding("--model", "FILE", said)
    parser.add_yielding("--parts", "A,B", "only on these objects or materials of the model")
    parser.add_yielding("--up", "AXIS", "the model's upward axis: y, or z as in most CAD (y)")


def given(arguments: argparse.Namespace, *names: str) -> dict[str, Any]:
    """The options that were set, so that each default stands once, in the function that runs."""
    values = {name: getattr(arguments, name) for name in names}
    return {name: value for name, value in values.items() if value is not None}


def view_of(arguments: argparse.Namespace) -> dict[str, Any]:
    names = "params", "seed", "view", "denoise", *_VIEW_OPTIONS, *looks.NAMES
    return given(arguments, *names, "model", "parts", "up")


def is_folder(output: str | None) -> bool:
    """Whether `-o` leaves the files' names to the command."""
    return not output or output.endswith(("/", "\\")) or os.path.isdir(Path(output).expanduser())


def output_path(
    output: str | None, stem: str, ending: str, formats: Sequence[str] | None = None
) -> Path:
    """Where to write, checked. Unless `output` names the file, it is `stem` and then `ending`.

    Ask again after the work, which may have read the file that has the default name.
    """
    path = Path(output or "").expanduser()
    if not is_folder(output):
        guard.reserve([files.check_path(path, formats)])
        return path
    path.mkdir(parents=True, exist_ok=True)
    return guard.stepping_aside(
        stem, lambda name: files.check_path(path / (name + ending), formats)
    )


def note_idle_seed(arguments: argparse.Namespace) -> None:
    """For the commands that sample nothing at random."""
    file = arguments.file
    if arguments.seed is not None and "seed" not in file.values():
        note(f"--seed changes nothing, since {file.name} has no parameter named seed.")
