"""The `pyrt` command. Each subcommand is a module whose `add` declares it."""

from __future__ import annotations

import signal
import sys
from collections.abc import Sequence

from .. import __version__
from . import animate, bake, export, listing, render
from .console import EXPECTED, note, noting, piping, reason, showing_work, stopping
from .guard import watching
from .parser import Parser

COMMANDS = (render, bake, animate, export, listing)
FAILED, PIPE_CLOSED = 1, 141
SIGNALLED = 128  # plus the signal's number, as a shell has it

EXAMPLES = """\
pyrt list                                the demos and presets
pyrt render marble                       writes marble.png
pyrt render wood.py --size 1920x1080     your own texture, on a ball
pyrt bake wood --map all --seamless      colour, height, normal and roughness maps that tile
pyrt animate rings                       a turntable, as rings.gif
pyrt export marble --to wgsl             the texture as a shader function
pyrt render marble --help                the command's options, and marble's parameters"""


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the command, and returns its exit status."""
    parser = Parser(
        prog="pyrt",
        description="Render, bake and export textures that are written as NumPy code.",
        examples=EXAMPLES,
    )
    parser.add_argument("--version", action="version", version=f"pyrt {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for command in COMMANDS:
        command.add(commands)
    words = list(sys.argv[1:] if argv is None else argv)
    name = words[0].strip().lower() if words else "help"
    if name == "help":
        words, name = [*words[1:2], "--help"], "".join(words[1:2]).lower()

    try:
        with stopping() as signals, piping(), noting(), watching(), showing_work():
            if name in commands.choices:
                arguments = commands.choices[name].read(words[1:])
            else:
                arguments = parser.parse_args(words)
            if "run" not in arguments:
                parser.error("name a command.")
            arguments.run(arguments)
    except KeyboardInterrupt:
        note("Stopped.")
        return SIGNALLED + (signals[0] if signals else signal.SIGINT)
    except BrokenPipeError:  # the reader has had enough, as `head` does
        return PIPE_CLOSED
    except EXPECTED as error:
        note(reason(error), "error")
    else:
        return 0
    return FAILED
