"""An export's files. Those beside the shader are named after it, so two exports share none.

A target writes STEM and FILE where it means those names, which are known only once it is saved.
"""

from __future__ import annotations

import glob
import re
import zlib
from collections.abc import Callable, Mapping
from itertools import chain
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from ...codegen.shader.names import identifier
from ...images.files import Batch, PathLike, format_of, zipped
from ...images.inputs import unwatched

# No identifier or label can hold these, and comments and strings leave them as they are.
STEM, FILE = "(=stem=)", "(=file=)"
MODEL_COPY = f"{STEM}_model.glb"
_WHOLE = "zip", "glb"  # these hold their own images


class Unnamed(NamedTuple):
    """An export whose texts and files' names still hold STEM and FILE."""

    text: str
    ending: str
    files: Mapping[str, bytes]
    beside: Callable[[str], Mapping[str, str]] | None  # further texts, given the shader's name
    model: str  # the name of the one that it is made for
    images: Mapping[str, str | None]  # the texture's own that it needs, with their files
    mark: str = ""  # ends STEM, where another shader's files have the plain one

    def named(self, text: str, name: str) -> str:
        """The text as it reads if the shader's file has that name."""
        stem = _safe(Path(name).stem + self.mark)
        if self.model.casefold() == f"{stem}_model".casefold():  # a copy never replaces its model
            text = text.replace(MODEL_COPY, f"{STEM}_model2.glb")
        return text.replace(STEM, stem).replace(FILE, re.sub(r"[^\w .,()+-]", "_", name))


def _safe(stem: str) -> str:
    """One that any comment or string can hold. Stems that differ stay different."""
    if re.fullmatch(r"[\w .,()+-]+", stem, re.ASCII):
        return stem
    return f"{identifier(stem)}_{zlib.crc32(ascii(stem).encode()):08x}"


class ShaderText(str):
    """The text of an export. `files` holds the images and the model that it names."""

    files: Mapping[str, bytes] = MappingProxyType({})
    _unnamed: Unnamed

    @staticmethod
    def of(unnamed: Unnamed, name: str) -> ShaderText:
        text = ShaderText(unnamed.named(unnamed.text, name))
        text.files = {unnamed.named(x, name): content for x, content in unnamed.files.items()}
        text._unnamed = unnamed
        return text

    @property
    def own_images(self) -> Mapping[str, str | None]:
        """The texture's images that the shader reads uncopied, each with its path if it has one."""
        return self._unnamed.images

    def contents(self, name: str) -> dict[str, bytes]:
        """The text as the file `name`, and each file that goes beside it, named after that."""
        unnamed, text = self._unnamed, ShaderText.of(self._unnamed, name)
        texts = (unnamed.beside(name) if unnamed.beside else {}).items()
        beside = {unnamed.named(x, name): unnamed.named(own, name).encode() for x, own in texts}
        return {name: text.encode(), **text.files, **beside}

    def save(self, path: PathLike) -> list[Path]:
        """Writes the text with its other files beside it, or a .zip of all. Returns the paths."""
        path = Path(path).expanduser()
        if format_of(path) == "zip":
            contents = {path.name: zipped(self.bundle(path.stem).items())}
        else:
            contents = self._apart(path).contents(path.name)
        with Batch() as batch:
            for name, content in contents.items():
                batch.write(path.with_name(name), content)
        return list(batch.written)

    def _apart(self, path: Path) -> ShaderText:
        """With other names for its files, if a namesake with another ending reads one of them."""
        own = self.contents(path.name)
        beside = [name.encode() for name in own if name != path.name]
        # Godot's shader leaves it to its material to name them.
        namesakes = (path.parent.glob(glob.escape(path.stem) + x) for x in (".*", "_*.tres"))
        for other in chain(*namesakes) if beside else ():
            if other.name not in own and format_of(other) not in _WHOLE and other.is_file():
                with unwatched():
                    text = other.read_bytes()
                if any(name in text for name in beside):
                    marked = self._unnamed._replace(mark=f"_{format_of(path)}")
                    return ShaderText.of(marked, path.name)
        return self

    def bundle(self, stem: str) -> dict[str, bytes]:
        """What a .zip holds: its `contents`, and its `own_images`."""
        contents, images = self.contents(f"{stem}.{self._unnamed.ending}"), self.own_images
        return contents | {x: Path(file).read_bytes() for x, file in images.items() if file}
