"""The files that a model names: buffers, material libraries and images.

What is read may end up in a baked file, and a model may be a stranger's. So only files with the
right ending are read, and only under the model's folder or the working folder.
"""

from __future__ import annotations

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath

from ...errors.notices import remedy, warn
from ...images import inputs

KINDS = {
    "buffer": (".bin", ".glbin", ".glbuf"),
    "material library": (".mtl",),
    "image": (
        *(".png", ".jpg", ".jpeg", ".webp", ".tga", ".tif", ".tiff", ".bmp", ".exr", ".hdr"),
        *(".ktx2", ".avif", ".dds"),
    ),
}
_DROP = "Drop it on the page too"
_ADDRESS = re.compile(r"[a-z][a-z\d+.-]+://|[/\\]{2}", re.IGNORECASE)


class References:
    """They lie in a folder, or are given as bytes by name. None is fetched from an address."""

    def __init__(self, model: str, folder: Path | None, files: Mapping[str, bytes]) -> None:
        self.model, self._folder = model, folder
        self._files = {_path(name.casefold()): data for name, data in files.items()}
        self._seen: dict[tuple[PurePosixPath, ...], bytes] = {}
        self.paths: list[Path] = []  # all that were looked for

    def read(self, name: str, kind: str, named_by: str = "") -> bytes:
        """`named_by` is the library that names it, if not the model. It may lie beside that."""
        path = _path(name)
        if _ADDRESS.match(name):
            raise ValueError(f"its {kind} {name} is an address, and pyrt fetches nothing")
        if path.suffix.lower() not in KINDS[kind]:
            raise ValueError(f"its {kind} {name} is none of {', '.join(KINDS[kind])}")
        places = tuple(dict.fromkeys((_path(named_by).parent / path, path)))
        if places not in self._seen:
            what = f"its {kind} {name}"
            self._seen[places] = self._given(places) or self._stored(places, kind, what)
        return self._seen[places]

    def optional(self, name: str, kind: str, named_by: str = "") -> bytes | None:
        """With a warning in place of an error: the model's shape does not need it."""
        try:
            return self.read(name, kind, named_by)
        except ValueError as error:
            warn(f"{self.model}: {error}. The model loads without it.")
            return None

    def mention(self, name: str, named_by: str) -> None:
        """Notes a file that the model names, and that may go unread. It is the model's still."""
        if self._folder is not None and not _ADDRESS.match(name):
            path = _path(name)
            places = _path(named_by).parent / path, path, path.name
            self.paths += [self._folder / place for place in places if "\0" not in name]

    def _given(self, places: tuple[PurePosixPath, ...]) -> bytes | None:
        folded = [_path(str(place).casefold()) for place in places]
        exact = [self._files[place] for place in folded if place in self._files]
        named = (data for name, data in self._files.items() if name.name == folded[0].name)
        return exact[0] if exact else next(named, None)

    def _stored(self, places: tuple[PurePosixPath, ...], kind: str, what: str) -> bytes:
        """Models often keep a path from their maker's machine, or its letter case."""
        reason = "is missing. " + remedy(desktop="Put it beside the model", site=_DROP)
        if self._folder is None or "\0" in str(places[0]):
            raise Missing(f"{what} {reason}")
        name = places[0].name
        beside = [
            other for other in os.listdir(self._folder) if other.casefold() == name.casefold()
        ]
        tried = *places, *map(PurePosixPath, (name, *beside))
        for path in dict.fromkeys(self._folder / place for place in tried):
            real = Path(os.path.realpath(path))
            if not any(map(real.is_relative_to, _roots(self._folder))):
                reason = remedy(
                    desktop="is missing: pyrt reads only under the model's folder and the working "
                    "folder. Copy it beside the model, or run pyrt from a folder that holds both",
                    site=reason,
                )
                continue
            self.paths.append(path)
            inputs.add(path)
            if os.path.isfile(real):
                return _bytes(real, kind, what)
        raise Missing(f"{what} {reason}")


class Missing(ValueError):
    """A file that the model needs is not there. The model itself may be sound."""


def _roots(folder: Path) -> list[Path]:
    roots = [folder.resolve()]
    with suppress(FileNotFoundError):  # the working folder may have been removed
        roots.append(Path.cwd().resolve())
    return roots


def _bytes(real: Path, kind: str, what: str) -> bytes:
    if real.suffix.lower() not in KINDS[kind]:
        endings = ", ".join(KINDS[kind])
        raise ValueError(f"{what} is a link to {real.name}, which is none of {endings}")
    try:
        return real.read_bytes()
    except OSError as error:
        raise ValueError(f"{what} cannot be read ({error.strerror})") from None


def _path(name: str) -> PurePosixPath:
    return PurePosixPath(name.replace("\\", "/"))
