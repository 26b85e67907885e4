"""`pyrt bake` on many models. One that fails stops no other."""

from __future__ import annotations

import gc
import os
from argparse import Namespace
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from ..api.baking import manifest
from ..api.baking.bakes import Bake
from ..api.renderer import Work
from ..backends.chooser import BACKENDS
from ..errors import checks
from ..errors.notices import warn
from ..images import files, inputs
from ..images.maps import Map
from ..scene.models import loading
from ..scene.shapes.mesh import UPS, Mesh
from . import bake_files, cluster, guard, model_lists, sweeps
from .arguments import is_folder
from .console import about, connected, note, reason


def rehearsal(arguments: Namespace) -> Bake:
    """The bake on one triangle. What is wrong with this would be wrong on every model."""
    if arguments.up is not None:
        checks.choice("up", arguments.up, tuple(UPS))
    checks.choice("backend", arguments.backend, BACKENDS)
    triangle = Mesh([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)])
    tried = _but(arguments, model=triangle, parts=None, up=None)
    first = sweeps.variants(arguments)[0]
    bake = bake_files.bake_of(tried, Work(backend=arguments.backend), first)
    for name in (*bake.kinds(arguments.map), "color", *arguments.file.extras):
        bake.inventory.depth(name)  # runs the function that gives this map
    return bake


class ModelBatch:
    """Each model becomes a .glb in the output folder. With `--for` or `--map`, a folder there."""

    def __init__(self, arguments: Namespace, models: Sequence[Path]) -> None:
        self._folder = _folder_of(arguments.output)
        self._whole = not bake_files.is_chosen(arguments)
        if self._whole or arguments.engine is not None:
            arguments = _but(arguments, engine=bake_files.checked_engine(arguments))
        self.arguments = arguments
        maps = rehearsal(arguments).names(arguments.map)
        self._complete = bool(arguments.engine) or "all" in maps
        self._texture_files = guard.read_so_far()
        self._folder.mkdir(parents=True, exist_ok=True)
        files.check_writable(self._folder / ".pyrt-trial")
        # Every input is known before the first result is written.
        self._sources = {model: model_lists.sources(model) for model in models}
        for paths in self._sources.values():
            for path in paths:
                inputs.add(path)
        for model in models:  # a.glb beside a.obj is the user's own, and no earlier result
            if (sibling := model.with_suffix(".glb")).is_file():
                inputs.add(sibling.absolute())
        self._names = model_lists.result_names(models, self._harms)
        self._kinds: set[str] = set()
        self._baked, self._failures = 0, dict[Path, str]()

    def bake(self) -> list[str]:
        """Returns the names of the maps that any model got."""
        gc.freeze()  # so that each collection looks only at what the bakes have made
        try:
            if self.arguments.dask:
                self._spread()
            else:
                for model in self._names:
                    with self._trying(model):
                        self._bake_here(model)
        except KeyboardInterrupt:
            note(f"{self._baked} of {len(self._names)} models are baked, and those are kept.")
            if self._failures:
                note(self._failed(), "error")
            raise
        finally:
            gc.unfreeze()
        return sorted(self._kinds)

    def report(self) -> None:
        if self._failures:
            raise ValueError(self._failed())

    def _failed(self) -> str:
        lines = (f"\n  {x}: {self._failures[x]}" for x in self._names if x in self._failures)
        return f"{len(self._failures)} of {len(self._names)} models failed:{''.join(lines)}"

    def _output(self, name: str) -> str:
        return os.path.join(self._folder, f"{name}.glb" if self._whole else f"{name}{os.sep}")

    def _harms(self, name: str) -> bool:
        """The files in a model's own folder step aside by themselves."""
        try:
            for variant in sweeps.variants(self.arguments):
                inputs.check(Path(self._output(name + variant.suffix if self._whole else name)))
        except inputs.WasRead:
            return True
        return False

    def _folder_for(self, model: Path) -> Path:
        folder = self._folder if self._whole else self._folder / self._names[model]
        folder.mkdir(exist_ok=True)
        return folder

    def _arguments_for(self, model: Path) -> Namespace:
        return _but(self.arguments, model=str(model), output=self._output(self._names[model]))

    @contextmanager
    def _trying(self, model: Path) -> Iterator[None]:
        output = self._output(self._names[model])
        is_new = not os.path.exists(output)
        guard.reserve([])
        try:
            with about(model):
                try:
                    yield
                    self._baked += 1
                    print(end="", flush=True)
                except BrokenPipeError:
                    raise
                except Exception as error:  # a damaged file can trip a reader in any way
                    self._failures[model] = reason(error).removeprefix(f"{model.name}: ")
                    note("This model failed. The reason is listed at the end.")
        finally:
            if is_new:
                with suppress(OSError):  # it goes only if it is an empty folder
                    os.rmdir(output)
        loading.forget()
        gc.collect()  # a model and its materials refer to each other

    def _bake_here(self, model: Path) -> None:
        work = Work(backend=self.arguments.backend, workers=self.arguments.workers)
        self._folder_for(model)  # once it exists, a name such as head.raw is not taken for a file
        self._kinds.update(bake_files.write(self._arguments_for(model), work))

    def _spread(self) -> None:
        texture = cluster.users_files(self._texture_files)

        def order(model: Path) -> cluster.Order:
            return cluster.Order.of(self._arguments_for(model), texture, self._sources[model])

        with connected(self.arguments.dask) as client:
            for model, result in cluster.spread(client, self._names, order):
                with self._trying(model):
                    self._receive(model, result.result())

    def _receive(self, model: Path, outcome: cluster.Outcome) -> None:
        """What a worker could not bake is tried here, where every file is at hand."""
        if outcome.failure:
            self._bake_here(model)
            note(f"It was baked here, since a worker could not do it: {outcome.failure}")
            return
        folder = self._folder_for(model)
        try:
            with files.Batch() as batch:
                for name, content in outcome.files.items():
                    batch.write(folder / name, content)
                manifest.adopt(batch, self._complete)
        except inputs.WasRead:  # the set needs another name, which its files hold too
            self._bake_here(model)
            return
        for message in outcome.notes:
            warn(message)
        print(*batch.written, sep="\n")
        self._kinds.update(outcome.kinds)


def _but(arguments: Namespace, **changes: object) -> Namespace:
    return Namespace(**vars(arguments) | changes)


def _folder_of(output: str | None) -> Path:
    if not output:
        raise ValueError("Say which folder the models go into, as in -o baked/.")
    folder = Path(output).expanduser()
    named = files.format_of(folder) in (*Map.FORMATS, *bake_files.BUNDLES)
    if folder.is_file() or (named and not is_folder(output)):
        raise ValueError(
            f"Cannot write {output}: a batch of models goes into a folder, as with -o baked/."
        )
    return folder
