"""The models that `--model` names, the files that those name, and a name for each one's result."""

from __future__ import annotations

import glob
import os
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path

from ..errors.notices import collected
from ..library.loading import MODEL_ENDINGS
from ..scene.models import loading
from ..scene.models.asset.reading import parse
from ..scene.models.references import KINDS
from . import guard
from .console import note

_COMPANIONS = {ending for endings in KINDS.values() for ending in endings}


def is_batch(words: Sequence[str]) -> bool:
    """A folder or a pattern is one, however few models it holds."""
    return len(words) > 1 or any(os.path.isdir(x) or _is_pattern(x) for x in map(_typed, words))


def found(words: Sequence[str]) -> list[Path]:
    """Each model once. One that is missing stays in the list, to fail in its turn."""
    paths: list[Path] = []
    for word in map(_typed, words):
        if os.path.isdir(word):
            matches = _matches(os.path.join(glob.escape(word), "*"))
        elif _is_pattern(word):
            # A bracket may also be a part of a folder's name.
            matches = _matches(word) or _matches(word.replace("[", "[[]"))
        else:  # a shell's props/* also has the models' companions
            paths += [Path(word)] * (Path(word).suffix.lower() not in _COMPANIONS)
            continue
        if not matches and len(words) > 1 and os.path.isdir(word):
            note(f"{word}: This folder holds no model.")
        else:
            paths += matches or [Path(word)] * (len(words) > 1)
    if not paths:
        raise ValueError(
            f"There is no model ({', '.join(MODEL_ENDINGS)}) in {', '.join(words)}. To look in the "
            'folders inside a folder too, give a pattern such as "props/**/*".'
        )
    return list({os.path.abspath(path): path for path in paths}.values())


def _typed(word: str) -> str:
    return os.path.expanduser(word.strip())


def _is_pattern(word: str) -> bool:
    return not os.path.exists(word) and "://" not in word and any(mark in word for mark in "*?[")


def _matches(pattern: str) -> list[Path]:
    start, ending = os.path.splitext(pattern)
    if ending.lower() in MODEL_ENDINGS:
        pattern = start + "".join(f"[{letter}{letter.upper()}]" for letter in ending.lower())
    paths = map(Path, sorted(glob.glob(pattern, recursive=True)))
    return [path for path in paths if path.suffix.lower() in MODEL_ENDINGS and not path.is_dir()]


def sources(model: Path) -> list[Path]:
    """The model's file and those that it names. What is wrong with it is left to its bake."""
    named: list[Path] = []
    with suppress(Exception), collected():
        if _may_name_files(model):
            named = list(loading.from_path(model).sources)
    loading.forget()
    return [path for path in dict.fromkeys([model.absolute(), *named]) if os.path.isfile(path)]


def _may_name_files(model: Path) -> bool:
    """Most models do not, and need not be loaded twice."""
    if model.suffix.lower() not in (".glb", ".gltf") or not model.is_file():
        return model.suffix.lower() == ".obj"
    tree, _ = parse(model.read_bytes())
    entries = (*tree.get("buffers", ()), *tree.get("images", ()))
    return any(not entry.get("uri", "data:").startswith("data:") for entry in entries)


def result_names(models: Sequence[Path], harms: Callable[[str], bool]) -> dict[Path, str]:
    """A model's own stem, unless an earlier one has that, or it `harms` an input."""
    owners = {_folded(model.stem): model for model in reversed(models)}
    names = {}
    for model in models:
        first = owners[_folded(model.stem)]
        offers = guard.stems(model.stem) if first is model else _numbered(model.stem)
        name = next(x for x in offers if owners.get(_folded(x), model) is model and not harms(x))
        if name != model.stem:
            why = "it would replace an input" if first is model else f"{first} has that name"
            note(f"{model}: Its result is named {name} and not {model.stem}, since {why}.")
        owners[_folded(name)], names[model] = model, name
    return names


def _numbered(stem: str) -> Iterator[str]:
    return (f"{stem}_{number}" for number in count(2))


def _folded(name: str) -> str:
    """Some file systems take two spellings for one name."""
    return unicodedata.normalize("NFC", name).casefold()
