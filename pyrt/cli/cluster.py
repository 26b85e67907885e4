"""Bakes whole models on a Dask cluster, whose workers need not share a disk with the command.

A worker gets copies of the files that a bake reads, and lays them out as they lie here. It bakes in
a process of its own, which has the copy of the working folder as its own, and sends the files back.
"""

from __future__ import annotations

import io
import os
import pickle
import re
import site
import subprocess
import sys
import sysconfig
import tempfile
import warnings
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from ..api.renderer import Work
from ..errors.location import PACKAGE
from ..library.loading import load
from . import bake_files, model_lists
from .console import EXPECTED, noting, reason

_INPUTS, _RESULTS, _MESSAGE = "inputs", "results", "message"  # in a worker's temporary folder
_SYSTEM = "/dev", "/etc", "/proc", "/sys"


class Order(NamedTuple):
    """Its paths are those of the copies, under the folder that holds them."""

    arguments: Namespace
    texture: str  # a preset's name, or a file
    working_folder: str
    files: Mapping[str, bytes]
    sources: int  # how many of those are the model's

    @staticmethod
    def of(arguments: Namespace, texture_files: Sequence[Path], sources: Sequence[Path]) -> Order:
        file, output = arguments.file, os.path.basename(arguments.output)
        own = os.path.isabs(file.filename) and not file.filename.startswith(PACKAGE)
        changes = {"file": None, "run": None, "model": _copy_of(arguments.model), "output": output}
        images = {param.name for param in file.params if param.kind == "image"}
        params = {
            name: os.path.relpath(os.path.expanduser(value)) if value and name in images else value
            for name, value in arguments.params.items()
        }
        return Order(
            Namespace(**vars(arguments) | changes | {"params": params}),
            _copy_of(path) if (path := file.filename if own else file.subject) else file.name,
            _copy_of(os.getcwd()),
            {_copy_of(path): path.read_bytes() for path in (*texture_files, *sources)},
            len(sources),
        )


class Outcome(NamedTuple):
    files: Mapping[str, bytes] = {}  # by name
    kinds: Sequence[str] = ()
    notes: Sequence[str] = ()
    failure: str = ""


def _copy_of(path: str | Path) -> str:
    anchor, *parts = PurePath(os.path.abspath(path)).parts
    return "/".join([_INPUTS, *re.findall(r"\w+", anchor), *parts])


def users_files(read: Iterable[Path]) -> list[Path]:
    """Without those of Python, of its packages and of the system, which a worker has itself."""
    libraries = (sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))
    folders = *libraries, *site.getsitepackages(), site.getusersitepackages(), PACKAGE, *_SYSTEM
    others = (path for path in read if not any(map(path.is_relative_to, folders)))
    return [path for path in others if path.is_file() and path.suffix != ".pyc"]


def spread(
    client: Any, models: Iterable[Path], order: Callable[[Path], Order]
) -> Iterator[tuple[Path, Future[Outcome]]]:
    """Each model as it is finished. Only as many are under way as keep the workers busy."""
    executor, running = client.get_executor(pure=False), dict[Future[Outcome], Path]()

    def finished() -> Iterator[tuple[Path, Future[Outcome]]]:
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            yield running.pop(future), future

    for model in models:
        while len(running) > sum(client.nthreads().values()):
            yield from finished()
        try:
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                future = executor.submit(_work, pickle.dumps(order(model)))
        except OSError as error:  # one of its files cannot be read
            future = Future()
            future.set_exception(error)
        running[future] = model
    while running:
        yield from finished()


def _work(order: bytes) -> Outcome:
    """On a worker. Its threads share one working folder, so each bake needs a process."""
    command = [sys.executable, "-P", "-c", f"from {__name__} import _serve; _serve()"]
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))}
    with tempfile.TemporaryDirectory(prefix="pyrt-") as folder:
        ended = subprocess.run(
            command, input=order, cwd=folder, env=environment, capture_output=True, check=False
        )
        if ended.returncode:
            last = ended.stderr.decode(errors="replace").strip().rpartition("\n")[2]
            raise ValueError(f"Its worker's process ended with status {ended.returncode}. {last}")
        outcome: Outcome = pickle.loads(Path(folder, _MESSAGE).read_bytes())
    return outcome


def _serve() -> None:
    """In that process, whose working folder is empty."""
    order: Order = pickle.load(sys.stdin.buffer)
    root, arguments = Path.cwd(), order.arguments
    for folder in (_RESULTS, order.working_folder, *map(os.path.dirname, order.files)):
        Path(folder).mkdir(parents=True, exist_ok=True)
    for name, content in order.files.items():
        Path(name).write_bytes(content)
    os.chdir(order.working_folder)
    arguments.model = root / arguments.model
    arguments.output = os.path.join(root, _RESULTS, arguments.output)

    def as_at_home(text: str) -> str:
        return text.replace(str(root / _INPUTS), "").replace(os.path.join(root, _RESULTS, ""), "")

    try:
        with redirect_stdout(io.StringIO()), redirect_stderr(io.StringIO()) as said, noting():
            found = model_lists.sources(arguments.model)
            if sum(path.is_relative_to(root) for path in found) < order.sources:
                raise ValueError("the model names a file by an absolute path.")
            arguments.file = load(root / order.texture if "/" in order.texture else order.texture)
            # Dask gives each of its threads a task, so a bake takes one core.
            work = Work(backend=arguments.backend, workers=arguments.workers or 1)
            kinds = bake_files.write(arguments, work)
    except EXPECTED as error:
        outcome = Outcome(failure=as_at_home(reason(error)))
    else:
        files = {path.name: path.read_bytes() for path in sorted((root / _RESULTS).iterdir())}
        notes = as_at_home(said.getvalue()).split("pyrt: note: ")[1:]
        outcome = Outcome(files, kinds, [text.strip() for text in notes])
    (root / _MESSAGE).write_bytes(pickle.dumps(outcome))
