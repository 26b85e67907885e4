"""The `pyrt` command. Each subcommand is a module whose `add` declares it."""

from __future__ import annotations

import signal
import sys
from argparse import Namespace
from collections.abc import Collection, Sequence
from importlib import import_module

from .. import __version__
from .console import attempt, note, stopping
from .parser import Parser

# Each with its module. A command waits for no other's imports.
COMMANDS = {name: name for name in ("render", "bake", "animate", "export")} | {"list": "listing"}
WATCHABLE = "render", "bake", "export"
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
    words = list(sys.argv[1:] if argv is None else argv)

    def run() -> None:
        arguments = read(words)
        arguments.run(arguments)

    try:
        with stopping() as signals:
            if _may_watch(words):
                from .watch import watch

                if (status := watch(read, words)) is not None:
                    return status
            return attempt(run)
    except KeyboardInterrupt:
        note("Stopped.")
        return SIGNALLED + (signals[0] if signals else signal.SIGINT)


def read(words: Sequence[str], kept: Collection[str] = ()) -> Namespace:
    """The arguments, with the command's `run`. No parameter takes the flags that are `kept`."""
    name = words[0].strip().lower() if words else "help"
    if name == "help":
        words, name = [*words[1:2], "--help"], "".join(words[1:2]).lower()
    parser = Parser(
        prog="pyrt",
        description="Render, bake and export textures that are written as NumPy code.",
        examples=EXAMPLES,
    )
    parser.add_argument("--version", action="version", version=f"pyrt {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND")
    for command in [name] if name in COMMANDS else COMMANDS:
        import_module(f".{COMMANDS[command]}", __name__).add(commands)
    if name in COMMANDS:
        arguments = commands.choices[name].read(words[1:], kept)
    else:
        arguments = parser.parse_args(words)
    if "run" not in arguments:
        parser.error("name a command.")
    return arguments


def _may_watch(words: Sequence[str]) -> bool:
    """It is not certain until the file has loaded, whose own parameter may have that flag."""
    flags = {word.partition("=")[0].lower() for word in words}
    asked = "--watch" in flags and flags.isdisjoint(("-h", "--help"))
    return asked and words[0].strip().lower() in WATCHABLE
