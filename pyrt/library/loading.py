"""Finds a TextureFile by a name, a path or an object."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from typing import TypeAlias

from ..errors.explaining import SourceError
from ..integrator.flat import Flat
from ..scene.scene import Scene
from ..shading.interaction import SurfaceInteraction
from ..shading.material import Material, check_whole
from . import presets
from .demos import DEMOS
from .texture_file import TextureFile, Values, from_text

Loadable: TypeAlias = (
    str | os.PathLike[str] | Callable[..., object] | Material | Scene | Flat | TextureFile
)

MAX_FILE = 2**24
MODEL_ENDINGS = ".glb", ".gltf", ".obj", ".stl", ".ply"


def _settings() -> dict[str, tuple[str, Values]]:
    """Each demo's named settings, with the demo's name, by names such as rings_saturn."""
    return {
        f"{name}_{title.lower()}": (name, values)
        for name, demo in DEMOS.items()
        for title, values in demo.settings.items()
        if values
    }


def names() -> tuple[str, ...]:
    """The demos' and the presets'."""
    return (*DEMOS, *_settings(), *presets.NAMES)


def from_name(name: str) -> TextureFile:
    def plain(text: str) -> str:
        return re.sub(r"[\s_-]", "", text).casefold()

    for demo in DEMOS.values():
        if plain(name) in (plain(demo.name), plain(demo.slug)):
            return demo.file
    for known in presets.NAMES:
        if plain(known) == plain(name):
            file = from_text(presets.source(known), f"{known}.py")
            file.bundled = True
            return file
    for known, (base, values) in _settings().items():
        if plain(known) == plain(name):
            return DEMOS[base].file.tuned(known, values)
    if os.path.isfile(f"{name}.py"):
        raise ValueError(f"{name!r} is no demo or preset. For your file, write {name}.py.")
    raise ValueError(f"{name!r} is not a .py file, a model or one of {', '.join(names())}.")


def own_material(p: SurfaceInteraction) -> Material:
    return p.material


def _as_it_is(model: str) -> TextureFile:
    name = os.path.splitext(os.path.basename(model))[0]
    file = TextureFile(name, {"texture": own_material, "VIEW": {"model": model}})
    file.subject = model
    return file


def load(what: Loadable) -> TextureFile:
    """From a demo's or a preset's name, the path of a .py file or a model, or an object."""
    if isinstance(what, TextureFile):
        return what
    if isinstance(what, Scene | Flat):
        return TextureFile("scene", {"scene": what, "VIEW": {"size": (400, 225), "samples": 100}})
    if isinstance(what, Material):
        check_whole(what)
    if callable(what) or isinstance(what, Material):
        return TextureFile(getattr(what, "__name__", "texture"), {"texture": what})
    if not isinstance(what, str | os.PathLike):
        raise TypeError(f"Give a name, a .py file, a function of a point or a Scene, not {what!r}.")
    path = os.path.expanduser(os.fspath(what).strip())
    if path.lower().endswith(MODEL_ENDINGS):
        return _as_it_is(os.path.abspath(path))
    if not path.lower().endswith(".py"):
        return from_name(path)
    with open(path, "rb") as file:
        code = file.read(MAX_FILE + 1)
    if len(code) > MAX_FILE:
        raise SourceError(f"a texture file is at most {MAX_FILE >> 20} MB.", path)
    return from_text(code, os.path.abspath(path))
