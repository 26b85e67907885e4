"""A set's .json: the scales that its images cannot hold, and which files belong to it."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path

from ...errors.notices import warn
from ...images import inputs
from ...images.files import Batch, format_of
from ...images.maps import Map

Scales = dict[str, float | tuple[float, ...]]
_LONGEST = 2**20  # bytes. A longer file is no manifest.


def name_of(stem: str, engine: str | None = None, format: str = "png") -> str:
    """Sets for two engines, or in two formats, may share a folder and a stem."""
    return f"{stem}_{engine or ('maps' if format == 'png' else format)}.json"


def encode(scales: Mapping[str, Scales], digests: Mapping[str, str], model: str | None) -> bytes:
    """`scales` are by the names of a model's materials, or under "" where there is one set."""
    numbers = {
        material: {name: _short(value) for name, value in own.items()}
        for material, own in scales.items()
    }
    said: dict[str, object] = {"generator": "pyrt", **({"model": model} if model else {})}
    said |= {**numbers.get("", {"materials": numbers}), "sha256": dict(digests)}
    return f"{json.dumps(said, indent=2, ensure_ascii=False)}\n".encode()


def _short(value: float | tuple[float, ...]) -> object:
    return list(map(_short, value)) if isinstance(value, tuple) else float(f"{value:.7g}")


def digest(content: bytes | Path) -> str:
    if isinstance(content, bytes):
        return hashlib.sha256(content).hexdigest()
    with inputs.unwatched(), content.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def record(
    batch: Batch, path: Path, scales: Mapping[str, Scales], model: str | None, complete: bool
) -> None:
    """Adds the .json of a batch's files. A `complete` set takes the place of all of the old one."""
    digests = {file.name: digest(held) for file, held in batch.written.items()}
    batch.write(path, encode(scales, digests, model))
    if complete:
        batch.remove(_stale(path, [file.name for file in batch.written], model))


def adopt(batch: Batch, complete: bool) -> None:
    """As `record` does, for a batch of files that were baked elsewhere, with their .json."""
    for path, held in batch.written.items():
        if complete and format_of(path) == "json":
            kept = [file.name for file in batch.written]
            batch.remove(_stale(path, kept, _read(held).get("model")))
        elif path.name.endswith("_model.glb"):
            note_orphans(path, batch)


def _stale(manifest: Path, kept: Collection[str], model: object) -> Iterator[Path]:
    """The old set's files that are not `kept`, in no other set, and still as pyrt wrote them.

    A set for another `model` is not an old one of this.
    """
    if _read(manifest).get("model") != model:
        return
    # A folder that ignores case has one file for two spellings.
    others = (other for other in manifest.parent.glob("*.json") if other != manifest)
    folded = {name.casefold() for names in (kept, *map(_listed, others)) for name in names}
    for name, written in _listed(manifest).items():
        path = manifest.parent / name
        if name.casefold() in folded or path.name != name or not path.is_file():
            continue
        try:
            inputs.check(path)
            untouched = not path.is_symlink() and digest(path) == written
        except (inputs.WasRead, OSError):
            untouched = False
        if untouched:
            warn(f"{path} is no part of the new set, so it is removed.")
            yield path
        else:
            warn(f"{path} is no part of the new set. It stays, since it was changed or is in use.")


def note_orphans(model: Path, batch: Batch) -> None:
    """Says which maps will lose their UVs, if the batch replaces the `model` with another."""
    written = batch.written
    if model not in written or not model.is_file() or digest(model) == digest(written[model]):
        return
    stem = model.name.removesuffix("model.glb")
    beside = (x for x in model.parent.iterdir() if x not in written and format_of(x) in Map.FORMATS)
    if left := sorted(x.name for x in beside if x.name.removeprefix("T_").startswith(stem)):
        warn(
            f"{model.name} is replaced, and may no longer suit older maps such as {left[0]}. To "
            "keep both, bake each into a folder of its own."
        )


def _read(manifest: Path) -> dict[str, object]:
    try:
        with inputs.unwatched(), manifest.open("rb") as file:
            said = json.loads(file.read(_LONGEST))
        return dict(said) if said["generator"] == "pyrt" else {}
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return {}


def _listed(manifest: Path) -> dict[str, object]:
    files = _read(manifest).get("sha256")
    return files if isinstance(files, dict) else {}
