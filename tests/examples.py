"""Follows a page of the docs as a reader would, but with small pictures."""

import re
import shlex
from contextlib import nullcontext, redirect_stdout
from pathlib import Path

from pyrt import cli


def examples(text):
    """Each block of Python and each pyrt command in order, with "python" or "sh" before it."""
    for language, block in re.findall(r"```(\w+)\n(.*?)```", text, re.DOTALL):
        if language == "python":
            yield language, block
        elif language == "sh":
            for command in re.findall(r"^pyrt [^#\n]+", block, re.MULTILINE):
                yield language, command.strip()


def run_command(command, size=48):
    """Runs a line of the shell in the current folder. It may end in `> FILE`."""
    line, _, target = command.partition(" > ")
    _, verb, *words = shlex.split(line.replace(" --watch", ""))  # which would never end
    if verb in ("render", "bake", "animate"):
        words += ["--size", str(size), "--samples", "2"]
    if verb == "animate":
        words += ["--frames", "2"]
    with (
        Path(target).open("w", encoding="utf-8") if target else nullcontext() as file,
        redirect_stdout(file) if file else nullcontext(),
    ):
        try:
            status = cli.main([verb, *words])
        except SystemExit as stop:
            status = stop.code
    assert status == 0, command
