"""Finds files to read. A path to write is checked first; files are replaced only when whole."""

from __future__ import annotations

import inspect
import io
import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from difflib import get_close_matches
from itertools import count, takewhile
from pathlib import Path
from traceback import walk_stack
from typing import BinaryIO

from ..errors.location import PACKAGE, is_users
from . import inputs

PathLike = str | os.PathLike[str]
Stamp = tuple[int, ...] | None  # None where there is no plain file
_COMMAND = os.path.join(PACKAGE, "cli", "")
_DOUBTFUL = '"*:<>?\\|'  # in a name on Windows, and on many memory cards
IN_BROWSER = sys.platform == "emscripten"


def find_input(path: PathLike) -> Path:
    """A file to read: beside the user's file that names it, or else in the working folder."""
    given = Path(os.fspath(path).strip()).expanduser()
    stack = (frame.f_code for frame, _ in walk_stack(inspect.currentframe()))
    # Beyond the command lies only the script that launches it.
    codes = takewhile(lambda code: not code.co_filename.startswith(_COMMAND), stack)
    callers = [Path(code.co_filename) for code in codes if is_users(code)]
    beside = [caller.parent / given for caller in callers if os.path.isfile(caller)]
    # A draft's files lie in one folder, whatever folders they came from.
    in_draft = [Path(given.name)] if IN_BROWSER else []
    places = [place.absolute() for place in (*beside, given, *in_draft)]
    for place in places:
        inputs.add(place)  # a cache may spare it from being opened
        if os.path.isfile(place):
            return place
    if any(map(os.path.exists, places)):
        raise ValueError(f"Cannot read {given}: it is a folder, or not a plain file.")
    folder = places[-1 if IN_BROWSER else 0].parent
    listed = os.listdir(folder) if os.path.isdir(folder) and os.access(folder, os.R_OK) else []
    names = {name.casefold(): name for name in listed}
    near = get_close_matches(given.name.casefold(), names, 1, 0.8)
    remedy = "Drop it on the page." if IN_BROWSER else "Check its name, or put it there."
    remedy = f"Did you mean {names[near[0]]}?" if near else remedy
    home = "this draft" if IN_BROWSER else folder
    raise ValueError(f"There is no file {given.name} in {home}. {remedy}")


def stamp(path: PathLike) -> Stamp:
    """It changes with the contents, even for a copy that keeps the size and the date."""
    try:
        status = os.stat(path)
    except (OSError, ValueError):
        return None
    if not stat.S_ISREG(status.st_mode):
        return None
    return status.st_size, status.st_ino, status.st_mtime_ns, status.st_ctime_ns


def _spare(target: Path, marks: str = "") -> Path:
    return target.with_name(f".pyrt-{os.urandom(8).hex()}{marks}.tmp")


def is_spare(path: str) -> bool:
    """Whether it names a hidden file that holds an output until that is whole."""
    return Path(path).match(".pyrt-*.tmp")


def check_path(path: PathLike, formats: Sequence[str] | None = None) -> Path:
    """The path, if it passes `check_writable` and the running command has not read that file."""
    path = Path(path).expanduser()
    if formats is None or format_of(path) in formats:  # a wrong ending is the plainer mistake
        inputs.check(path)
    check_writable(path, formats)
    return path


def check_writable(path: PathLike, formats: Sequence[str] | None = None) -> Path:
    """The path, if its ending is one of `formats` and a file can be written there."""
    path, place = Path(path).expanduser(), ""
    marks = "".join(sorted(set(path.name).intersection(_DOUBTFUL)))
    rename = f". Choose a name without {' '.join(marks)}"
    if marks and os.name == "nt":  # where a colon would name a part of another file
        raise ValueError(f"Cannot write {path}{rename}.")
    try:
        if path.exists() and not path.is_file():
            raise ValueError(f"Cannot write {path}: it is a folder, or not a plain file.")
        if formats is not None and format_of(path) not in formats:
            endings = ", ".join(f".{format}" for format in formats)
            raise ValueError(f"Cannot write {path}: its name must end in one of {endings}.")
        if not path.parent.is_dir():
            raise ValueError(f"Cannot write {path}: there is no folder {path.parent}.")
        with suppress(FileNotFoundError):
            path.stat()  # which refuses a name that is too long
            path.open("ab").close()
        # Under its own name, a viewer could find an empty file. So the marks that a file system
        # may forbid are tried in a hidden one.
        target = path.resolve()
        trials = {_spare(target): f" in the folder {target.parent}. Choose another folder"}
        if marks:
            trials[_spare(target, marks)] = rename
        for trial in trials:
            place = trials[trial]
            trial.touch(exist_ok=False)
            trial.unlink()
    except OSError as error:
        raise ValueError(f"Cannot write {path}: {error.strerror}{place}.") from None
    return path


def format_of(path: Path) -> str:
    return path.suffix.lower().removeprefix(".")


def partial_names(path: Path) -> Iterator[Path]:
    """Names for unfinished work, best first: a.png, a.partial.png, a.partial2.png and on."""
    yield path
    for number in count(1):
        yield path.with_stem(f"{path.stem}.partial{number if number > 1 else ''}")


def unused(path: Path) -> Path:
    """Where unfinished work goes: the path itself, or beside the file that is there."""
    return next(name for name in partial_names(path) if not name.exists())


class Batch:
    """Files that take their names together, if its `with` block ends well, or else not at all."""

    def __init__(self) -> None:
        self._spares: dict[Path, Path] = {}  # by the paths that they will take
        self._removed: list[Path] = []

    def __enter__(self) -> Batch:
        return self

    def __exit__(self, error: type[BaseException] | None, *details: object) -> None:
        try:
            if error is None:
                self._commit()
        finally:
            _insist(lambda: _delete(self._spares.values()))

    @property
    def written(self) -> dict[Path, Path]:
        """Each path so far, with the hidden file that holds its bytes until the end."""
        return dict(self._spares)

    @contextmanager
    def open(self, path: Path) -> Iterator[BinaryIO]:
        inputs.check(path)
        target = path.resolve()
        spare = self._spares.setdefault(path, _spare(target))
        with _naming(path):
            with spare.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if target.exists():
                spare.chmod(target.stat().st_mode)

    def write(self, path: Path, content: bytes) -> None:
        with self.open(check_path(path)) as file:
            file.write(content)

    def remove(self, paths: Iterable[Path]) -> None:
        self._removed += paths

    def _commit(self) -> None:
        """All the old files leave before a new one comes, so not even a crash mixes the two."""
        for path in self._spares:
            inputs.check(path)
        targets = {path: path.resolve() for path in (*self._spares, *self._removed)}
        several = len(targets) > 1  # one file is swapped in one step
        old = {target: _spare(target) for target in targets.values() if several and target.exists()}
        moves = [(target, target, hidden) for target, hidden in old.items()]
        moves += [(path, spare, targets[path]) for path, spare in self._spares.items()]
        begun: list[tuple[Path, Path]] = []

        def undo() -> None:
            while several and begun:
                origin, destination = begun[-1]
                if not origin.exists():
                    destination.replace(origin)
                begun.pop()

        try:
            for path, origin, destination in moves:
                begun.append((origin, destination))
                with _naming(path):
                    origin.replace(destination)
        except BaseException:
            _insist(undo)
            raise
        _insist(lambda: _delete(old.values()))


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A file to write, which gets the name only if the block ends well."""
    with Batch() as batch, batch.open(path) as file:
        yield file


def zipped(contents: Iterable[tuple[str, bytes]]) -> bytes:
    """A .zip of files, from each one's name and bytes."""
    import zipfile  # pages wait for every import

    with zipfile.ZipFile(archive := io.BytesIO(), "w") as writer:
        for name, content in contents:
            writer.writestr(zipfile.ZipInfo(name), content)
    return archive.getvalue()


@contextmanager
def _naming(path: Path) -> Iterator[None]:
    """Makes an error name this file, and not its hidden stand-in."""
    try:
        yield
    except OSError as error:
        raise OSError(error.errno, error.strerror or str(error), str(path)) from error


def _insist(step: Callable[[], None]) -> None:
    """Finishes a step that is safe to repeat, and only then passes Ctrl-C on."""
    try:
        step()
    except KeyboardInterrupt:
        _insist(step)
        raise


def _delete(paths: Iterable[Path]) -> None:
    for path in paths:
        with suppress(FileNotFoundError):
            path.unlink()
