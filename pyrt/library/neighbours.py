"""Lets a texture file import the modules beside it, as under `python FILE.py`.

One process runs many such files, so each gets its own copies and `sys.modules` keeps none: two
files may each have a palette.py, and a wave.py hides the standard library's from no one else.
"""

from __future__ import annotations

import builtins
import os
import sys
from collections.abc import Mapping, Sequence
from importlib import machinery
from importlib.machinery import ExtensionFileLoader, FileFinder, ModuleSpec, SourceFileLoader
from importlib.util import decode_source, find_spec, module_from_spec, resolve_name
from pathlib import Path
from types import ModuleType

from ..images import inputs
from ..tracing.stand_in import with_stand_ins

PREFIX = "__neighbours__."  # of their names, so that no other module is taken for one of them


def _find(name: str, folder: str) -> ModuleSpec | None:
    compiled = ExtensionFileLoader, machinery.EXTENSION_SUFFIXES
    finder = FileFinder(folder, compiled, (SourceFileLoader, machinery.SOURCE_SUFFIXES))
    spec = finder.find_spec(PREFIX + name)
    if spec is None or spec.origin is None:
        last = name.rpartition(".")[2]
        for missing in (f"{last}.py", f"{last}/__init__.py"):
            inputs.add(Path(folder, missing))
    return spec


class Neighbours:
    """Code that runs with `builtins` finds them, also by an `import` inside a function."""

    def __init__(self, filename: str) -> None:
        self._filename, self._folder = filename, os.path.dirname(filename)
        self._modules: dict[str, ModuleType] = {}
        self._beside: dict[str, bool] = {}
        self.builtins = with_stand_ins(self._import)

    def _import(
        self,
        name: str,
        globals: Mapping[str, object] | None = None,
        locals: Mapping[str, object] | None = None,
        fromlist: Sequence[str] | None = (),
        level: int = 0,
    ) -> ModuleType:
        package = str((globals or {}).get("__package__") or "")
        full = resolve_name("." * level + name, package.removeprefix(PREFIX))
        top = full.partition(".")[0]
        if top not in self._beside:
            self._beside[top] = self._lies_beside(top)
        if not self._beside[top]:
            return builtins.__import__(name, globals, locals, fromlist or (), level)
        module = self._load(full)
        for item in getattr(module, "__all__", ()) if fromlist == ("*",) else fromlist or ():
            inside = getattr(module, "__path__", ())
            if not hasattr(module, item) and inside and _find(item, inside[0]):
                self._load(f"{full}.{item}")
        return module if fromlist else self._modules[top]

    def _lies_beside(self, name: str) -> bool:
        spec = _find(name, self._folder)
        if spec is None or name == "pyrt" or name in sys.builtin_module_names:
            return False
        if spec.origin is None:  # a plain folder counts only where no module has its name
            other = find_spec(name)
            return other is None or other.origin is None
        # What the calling program has imported itself stays shared with it.
        shared = getattr(sys.modules.get(name), "__file__", None)
        return spec.origin not in (self._filename, shared and os.path.abspath(shared))

    def _load(self, name: str) -> ModuleType:
        above, _, last = name.rpartition(".")
        parent = self._load(above) if above else None
        if name not in self._modules:
            folders = getattr(parent, "__path__", ()) if parent else [self._folder]
            spec = _find(name, folders[0]) if folders else None
            if spec is None:
                raise ModuleNotFoundError(f"No module named {name!r}", name=name)
            self._run(name, spec)
            if parent:
                setattr(parent, last, self._modules[name])
        return self._modules[name]

    def _run(self, name: str, spec: ModuleSpec) -> None:
        module = module_from_spec(spec)
        module.__package__ = spec.parent if "." in (spec.parent or "") else ""
        vars(module)["__builtins__"] = self.builtins
        # Listed only while it runs, as the file itself is.
        self._modules[name] = sys.modules[spec.name] = module
        try:
            if isinstance(spec.loader, ExtensionFileLoader):
                spec.loader.exec_module(module)
            elif spec.origin:  # not through the loader, whose bytecode may be stale for a second
                text = decode_source(Path(spec.origin).read_bytes())
                exec(compile(text, spec.origin, "exec", dont_inherit=True), vars(module))
        except BaseException:
            del self._modules[name]
            raise
        finally:
            sys.modules.pop(spec.name, None)
