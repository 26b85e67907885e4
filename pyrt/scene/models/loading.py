"""From a file or from arrays to a Model. The last few are kept, so a slider rebuilds nothing."""

from __future__ import annotations

import hashlib
import json
import os
import struct
from collections.abc import Hashable, Mapping
from importlib import import_module
from itertools import accumulate, compress
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import ArrayLike

from ...images import inputs
from ...images.files import find_input, stamp
from .model import Model
from .references import References
from .submeshes import joined

# Only a file needs its reader, and trimesh, which most of them import.
READERS = {
    ".glb": ("gltf", "read"),
    ".gltf": ("gltf", "read"),
    ".obj": ("obj", "read"),
    ".stl": ("scans", "read_stl"),
    ".ply": ("scans", "read_ply"),
}
MAX_FILE_BYTES = 2**31
# Besides the latest model and those in use, so many are kept, with so many triangles in all.
KEPT, IDLE_TRIANGLES = 32, 400_000

# How a reader trips over a file that is not what its format promises.
_DAMAGE = (
    *(LookupError, TypeError, AttributeError, AssertionError, EOFError, StopIteration),
    *(struct.error, json.JSONDecodeError, UnicodeError, RecursionError),
)

_known: WeakValueDictionary[Hashable, Model] = WeakValueDictionary()
_recent: list[Model] = []  # the latest first


def from_arrays(*given: ArrayLike | None) -> Model:
    """`given` are a Model's vertices, faces, uv and normals."""
    arrays = [None if rows is None else np.ascontiguousarray(rows) for rows in given]
    key = tuple(a if a is None else (a.shape, a.dtype.str, _digest(a.tobytes())) for a in arrays)
    return _recall(key) or _keep(key, Model(*arrays))  # type: ignore[arg-type]


def from_path(given: str | os.PathLike[str]) -> Model:
    if "://" in os.fspath(given):
        raise ValueError(f"{given} is an address, and pyrt fetches nothing. Download it first.")
    path = find_input(given)
    _check(path.name, path.stat().st_size)
    if known := _recall(path):
        return known
    _recent[:] = [other for other in _recent if other is not _known.get(path)]  # it is outdated
    references = References(path.name, path.parent, {})
    model = _read(path.read_bytes(), references)
    model.sources = {each: stamp(each) for each in (path, *references.paths)}
    return _keep(path, model)


def from_bytes(data: bytes, name: str, files: Mapping[str, bytes]) -> Model:
    _check(name, len(data))
    key = name, _digest(data), tuple((other, _digest(files[other])) for other in sorted(files))
    return _recall(key) or _keep(key, _read(data, References(name, None, files)))


def forget() -> None:
    """Lets go of the models that nothing uses, each of which may hold its decoded images."""
    _recent.clear()


def _check(name: str, size: int) -> None:
    if Path(name).suffix.lower() not in READERS:
        raise ValueError(f"{name}: a model is one of {', '.join(READERS)}. Export it as a .glb.")
    if not size:
        raise ValueError(f"{name} is empty.")
    if size > MAX_FILE_BYTES:
        raise ValueError(f"{name} is over {MAX_FILE_BYTES >> 30} GB. Decimate it first.")


def _read(data: bytes, references: References) -> Model:
    name = Path(references.model)
    module, function = READERS[name.suffix.lower()]
    read = getattr(import_module(f".{module}", __package__), function)
    try:
        model = joined(read(data, name.stem, references))
    except _DAMAGE as error:
        said = f" ({error})" if type(error) in (EOFError, IndexError) else ""
        raise ValueError(f"{name} is cut short or damaged{said}. Export it again.") from error
    except ValueError as error:
        said = str(error).rstrip(".")
        raise ValueError(f"{name}: {said[:1].lower()}{said[1:]}.") from error
    model.name = name.stem
    return model


def _digest(data: bytes) -> bytes:
    return hashlib.blake2b(data).digest()


def _recall(key: Hashable) -> Model | None:
    model = _known.get(key)
    if model is None or any(stamp(path) != then for path, then in model.sources.items()):
        return None
    return _keep(key, model)


def _keep(key: Hashable, model: Model) -> Model:
    _known[key] = model
    for path in model.sources:
        inputs.add(path)  # also those that are not read now
    others = [other for other in _recent if other is not model][: KEPT - 1]
    totals = accumulate(len(other.faces) for other in others)
    _recent[:] = [model, *compress(others, (total <= IDLE_TRIANGLES for total in totals))]
    return model
