"""Gathers what the playground's page holds: its examples, their thumbnails, and pyrt's names."""

from __future__ import annotations

import ast
import io
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import PIL.Image
import PIL.ImageOps

import pyrt
from pyrt.browser.options import describe
from pyrt.browser.playground_settings import IMAGE
from pyrt.images.maps import LOBES
from pyrt.library import looks, presets, stages
from pyrt.library.demos import BOOK, DEMOS
from pyrt.library.texture_file import from_text

from .environment import ROOT, cached
from .playground_api import api
from .previews import STILLS

FOLDER = ROOT / "web/playground"
SIDE, SAMPLES = 160, 16  # of a thumbnail
LIMITS = "name", "kind", "low", "high", "limited"  # what it takes to write an option as Python


class Example(NamedTuple):
    name: str
    title: str
    code: str


def shelves() -> dict[str, list[Example]]:
    def read(file: Path) -> Example:
        """Its title is the first sentence of its docstring."""
        code = file.read_text("utf-8")
        return Example(file.stem, str(ast.get_docstring(ast.parse(code))).split(".")[0], code)

    def preset(name: str) -> Example:
        return Example(name, name.replace("_", " ").capitalize(), presets.source(name))

    return {
        "lessons": list(map(read, sorted(FOLDER.glob("lessons/*.py")))),
        "presets": list(map(preset, presets.NAMES)),
        "scenes": list(map(read, [*sorted(FOLDER.glob("scenes/*.py")), *_book_files()])),
    }


def _book_files() -> list[Path]:
    return [Path(str(demo.module.__file__)) for demo in DEMOS.values() if demo.shelf == BOOK]


def examples() -> list[Example]:
    return [example for shelf in shelves().values() for example in shelf]


def view_options() -> dict[str, list[dict[str, object]]]:
    return {
        view: [{key: getattr(param, key) for key in LIMITS} for param in (*own, *looks.OPTIONS)]
        for view, own in stages.OPTIONS.items()
    }


def context(thumbnails: Mapping[str, str]) -> dict[str, Any]:
    """For web/templates/playground.html."""
    data = {
        "examples": {example.name: example.code for example in examples()},
        "first": "malachite",
        "demos": {name: demo.file.text for name, demo in DEMOS.items()},
        "api": api(),
        "image": list(map(describe, IMAGE)),
        "options": view_options(),
    }
    return {
        **shelves(),
        "data": data,
        "lobes": {kind: _label(kind) for kind in LOBES},
        "thumbnails": thumbnails,
        "views": ("scene", "model", *stages.VIEWS),
    }


def _label(map: str) -> str:
    return "IOR" if map == "ior" else map.replace("color", "colour").replace("_", " ").capitalize()


def thumbnail_files() -> dict[str, Path]:
    """By example."""
    patterns = ["noise/*.py", "library/stages.py", "images/display.py"]
    sources = [file for pattern in patterns for file in sorted((ROOT / "pyrt").glob(pattern))]
    sources += [*sorted(FOLDER.glob("*/*.py")), *sorted(STILLS.iterdir()), Path(__file__)]
    folder = cached("thumbnails", sources, _render)
    # A preset's is the gallery's own file, so that a visitor fetches it once.
    homes = {name: STILLS if name in presets.NAMES else folder for name, _, _ in examples()}
    return {name: home / f"{name}.webp" for name, home in homes.items()}


def _render(folder: Path) -> None:
    print("Rendering the playground's thumbnails", flush=True)
    for name, _, code in (e for e in examples() if e.name not in presets.NAMES):
        if (still := STILLS / f"{name}.webp").exists():
            PIL.ImageOps.fit(PIL.Image.open(still), (SIDE, SIDE)).save(folder / still.name)
            continue
        source = from_text(code, f"{name}.py")
        view = "scene" if "scene" in source.views else "ball"
        image = pyrt.render(source, SIDE, SIDE, SAMPLES, backend="wasm", view=view)
        PIL.Image.open(io.BytesIO(image.encode("png"))).save(folder / f"{name}.webp", quality=84)
