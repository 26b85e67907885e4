"""argparse, with a file's parameters as further options."""

from __future__ import annotations

import argparse
import difflib
import re
import textwrap
from collections.abc import Collection, Sequence
from typing import NoReturn

from ..library.loading import MODEL_ENDINGS, load
from ..library.params import Param
from ..library.texture_file import TextureFile
from .console import note

# What a newcomer means by an option that the command lacks.
_MEANT = {"width": "--size", "height": "--size", "to": "--for", "for": "--to"}


class Parser(argparse.ArgumentParser):
    """Its errors are one line each."""

    def __init__(self, prog: str, description: str, examples: str = "", **_: object) -> None:
        """Newer Pythons also pass a subcommand their own settings, which keep their defaults."""
        super().__init__(
            prog,
            description=description,
            epilog=f"examples:\n{textwrap.indent(examples, '  ')}" if examples else None,
            formatter_class=argparse.RawDescriptionHelpFormatter,
            allow_abbrev=False,
            conflict_handler="resolve",
        )
        self._yielding: dict[str, bool] = {}  # whether each takes a value

    def add_yielding(self, flag: str, metavar: str | None = None, help: str = "") -> None:
        """An option that gives way to a parameter of its name. With no `metavar` it is a switch."""
        self._yielding[flag] = metavar is not None
        self.add_argument(flag, nargs="?", action=_Collect, metavar=metavar or "yes|no", help=help)

    def add_list(self, flag: str, metavar: str, help: str) -> None:
        """A yielding option that takes any number of paths, and may be given again."""
        self._yielding[flag] = True
        self.add_argument(flag, nargs="*", action=_Collect, metavar=metavar, help=help)

    def add_number(self, *names: str, param: Param, help: str) -> None:
        def parse(text: str) -> object:
            try:
                return param.parse(text)
            except ValueError as error:
                raise argparse.ArgumentTypeError(str(error)) from None

        self.add_argument(*names, type=parse, metavar="N", help=help)

    def error(self, message: str) -> NoReturn:
        if message.startswith("unrecognized") and message.lower().endswith(MODEL_ENDINGS):
            message += ". Write --model before a model's name"
        note(f"{message.rstrip('.')}. See {self.prog} --help.", "error")
        raise SystemExit(2)

    def read(self, words: Sequence[str], kept: Collection[str] = ()) -> argparse.Namespace:
        """After `add_file`, the result has a loaded `file` and the given `params`.

        The yielding options that are `kept` do not give way.
        """
        self._flags = dict(self._option_string_actions)  # the command's own, without the file's
        if "--set" not in self._flags:
            return self.parse_args(words)
        end = words.index("--") if "--" in words else len(words)
        options = self._respelled(words[:end])
        used = {word.partition("=")[0] for word in options if re.match("--[^=]", word)}
        # The file may come last, so each unknown option is declared before its name is checked.
        for flag in used - set(self._flags):
            self.add_argument(flag, nargs="?", action=_Collect, dest="", help=argparse.SUPPRESS)
        arguments = self.parse_args([*options, *words[end:]], argparse.Namespace(settings=[]))
        for _, value in arguments.settings:
            taken = isinstance(value, list) and len(value) > 1 and _is_texture(value[-1])
            if arguments.file is None and taken:
                arguments.file = value.pop()
        for at, (name, value) in enumerate(arguments.settings):
            if arguments.file is None and self._yielding.get(_flag(name)) is False:
                arguments.file, arguments.settings[at] = value, (name, None)  # a switch took it
        if arguments.help:
            self.print_help()
            if arguments.file is not None:
                print(f"\n{self._describe(load(arguments.file))}")
            self.exit()
        if arguments.file is None:
            has_model = any(name == "model" for name, _ in arguments.settings)
            hint = ", to put on the model" if has_model else ""
            if hint and self.prog.endswith(" render"):
                hint += ". To see it in its own materials, leave out the word --model"
            self.error(f"name a demo, a preset or a .py file{hint}")
        file = arguments.file = load(arguments.file)
        own = {_flag(param.name) for param in file.params if param.kind != "image"}
        own |= {_flag(f"no-{param.name}") for param in file.params if param.kind == "bool"}
        own -= set(kept)
        for name, value in list(arguments.settings):
            if _flag(name) in self._yielding.keys() - own:
                if value in (None, []) and self._yielding[_flag(name)]:
                    self.error(f"--{name} needs a value")
                arguments.settings.remove((name, value))
                if isinstance(value, list):
                    value = [*(getattr(arguments, name) or ()), *value]
                setattr(arguments, name.replace("-", "_"), True if value is None else value)
        for setting in arguments.set:
            name, equals, value = setting.partition("=")
            if not equals:
                self.error(f"--set takes NAME=VALUE, not {setting!r}")
            arguments.settings.append((name.strip(), value))
        arguments.params = dict(self._parameter(file, *pair) for pair in arguments.settings)
        for param in file.params:
            if _flag(param.name) in used and self._hides(file, param):
                note(
                    f"{_flag(param.name)} is the command's own option. For {file.name}'s "
                    f"parameter, write --set {param.name}=VALUE."
                )
        return arguments

    def _respelled(self, words: Sequence[str]) -> list[str]:
        """The two spellings that argparse lacks: --Size for --size, and a value such as -1,2."""
        result: list[str] = []
        for word in words:
            name, equals, value = word.partition("=")
            if name.startswith("--") and _flag(name[2:]) in self._flags:
                result.append(_flag(name[2:]) + equals + value)
            elif re.match(r"-(?!-|[a-z]$)", word) and result and self._takes_value(result[-1]):
                result[-1] += f"={word}"
            else:
                result.append(word)
        return result

    def _takes_value(self, word: str) -> bool:
        if word in self._flags:
            return self._flags[word].nargs != 0
        return word.startswith("--") and "=" not in word

    def _parameter(
        self, file: TextureFile, name: str, value: str | list[str] | None
    ) -> tuple[str, str]:
        if isinstance(value, list):
            if len(value) > 1:
                self.error(f"--{name} is a parameter of {file.name}, and takes one value")
            value = value[0] if value else None
        known = {_flag(param.name): param for param in file.params}
        exact = next((param for param in file.params if param.name == name), None)
        param, opposite = exact or known.get(_flag(name)), known.get(f"--{_flag(name)[5:]}")
        if param and (value is not None or param.kind == "bool"):
            return param.name, "true" if value is None else value
        if param:
            self.error(f"--{name} needs a value")
        if _flag(name).startswith("--no-") and opposite and opposite.kind == "bool" and not value:
            return opposite.name, "false"
        guess = _MEANT.get(name.lower(), "")
        guess = guess if guess in self._flags else _flag(name)
        words = {flag.lstrip("-"): flag for flag in (*known, *self._flags)}
        near = difflib.get_close_matches(guess.lstrip("-"), words, 1)
        hint = f" Did you mean {words[near[0]]}?" if near else ""
        listed = ", ".join(known) or "none"
        self.error(f"There is no option --{name}.{hint} {file.name}'s parameters: {listed}")

    def _hides(self, file: TextureFile, param: Param) -> bool:
        """Whether an option of the command has the parameter's name, and another meaning."""
        taken = self._flags.keys() - (() if param.kind == "image" else self._yielding)
        return _flag(param.name) in taken and param.name != "seed"

    def _describe(self, file: TextureFile) -> str:
        lines = [f"parameters of {file.name}:{'' if file.params else ' none'}"]
        for param in file.params:
            hidden = self._hides(file, param)
            spelling = f"--set {param.name}=" if hidden else f"{_flag(param.name)} "
            limits = ", ".join(map(str, param.choices))
            if param.limited and param.kind in ("int", "float"):
                limits = f"{param.low:.10g} to {param.high:.10g}"
            said = f"{param.help} {f'({limits})' if limits else ''}".strip()
            default = _spell(param.default) or ("FILE" if param.kind == "image" else "")
            lines.append(f"  {spelling + default:<26} {said}".rstrip())
        return "\n".join(lines)


def _flag(name: str) -> str:
    return "--" + name.lower().replace("_", "-")


def _is_texture(word: str) -> bool:
    """Whether it is a .py file or a bare name, and so not one more path of a list."""
    return word.strip().lower().endswith(".py") or not re.search(r"[./\\*?]", word)


def _spell(value: object) -> str:
    if isinstance(value, tuple):
        return ",".join(map(_spell, value))
    return f"{value:g}" if isinstance(value, float) else str(value)


class _Collect(argparse.Action):
    """Keeps a parameter's name as it was typed, with its value if it has one."""

    def __call__(
        self,
        parser: argparse.ArgumentParser,
        namespace: argparse.Namespace,
        values: object,
        option_string: str | None = None,
    ) -> None:
        namespace.settings.append((str(option_string)[2:], values))
