"""Reads each file that is dropped on the playground, before the page keeps it."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial
from pathlib import Path
from urllib.parse import unquote
from zipfile import BadZipFile

import numpy as np

from ..errors.notices import collected
from ..images import reading
from ..library.loading import MODEL_ENDINGS as MODELS
from ..scene.models import loading
from ..scene.models.references import Missing
from .playground_errands import Errands
from .playground_settings import IMAGES
from .render import Reply


async def check(names: Collection[str], errands: Errands, reply: Reply) -> None:
    """The files lie in the working folder. Replies for each one that there is a remark on."""
    with_model = any(name.lower().endswith(MODELS) for name in names)
    for done, name in enumerate(names):
        reply("loading", message=f"Reading {name}…", share=done / len(names))
        await errands.supplying(partial(_check, name, with_model, reply), lambda: None)


async def _check(name: str, with_model: bool, reply: Reply) -> None:
    try:
        with collected() as notices:
            is_sky = _read(Path(name), with_model)
    except ValueError as error:
        reply("unread", name=name, message=str(error), incomplete=_is_incomplete(error))
    else:
        if is_sky:
            reply("sky", name=name)
        for notice in notices:
            reply("notice", message=notice)


def _read(path: Path, with_model: bool = False) -> bool:
    """Returns whether it is a sky: a panorama in a format that holds light."""
    ending = path.suffix.lower()
    if ending in MODELS:
        loading.from_path(path)
    elif ending in IMAGES:
        # A model asks for its images by their bytes, and then finds them decoded already.
        width, height = reading.load(path.read_bytes() if with_model else path, path.name).size
        return ending in (".exr", ".hdr") and width == 2 * height
    elif ending in (".npy", ".npz"):
        try:
            np.load(path)
        except (ValueError, EOFError, BadZipFile):
            raise ValueError(f"{path} is cut short, or holds no plain array.") from None
    else:
        _read_with_its_models(path)
    return False


def _read_with_its_models(buffer: Path) -> None:
    """Only the .gltf that names a buffer can tell whether it is whole."""
    for model in (path for path in Path().iterdir() if path.suffix.lower() == ".gltf"):
        if buffer.name.casefold() in unquote(model.read_bytes()).casefold():
            try:
                _read(model)
            except ValueError as error:
                if not _is_incomplete(error):
                    raise


def _is_incomplete(error: ValueError) -> bool:
    """Whether a model lacks only another file."""
    return isinstance(error.__cause__, Missing)
