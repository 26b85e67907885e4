"""What each format's reader gives, and how such pieces join into a model."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .asset.document import Json
from .model import Model, Origin, Part, check_count

Rows = NDArray[np.floating]


class Submesh(NamedTuple):
    name: str
    vertices: Rows
    faces: NDArray[np.integer]
    uv: Rows | None = None
    normals: Rows | None = None
    aliases: tuple[str, ...] = ()
    material: Json = {}  # noqa: RUF012 (nothing changes it)
    path: tuple[str, ...] = ()  # the object that it belongs to, and then its group in that
    colors: Rows | None = None  # each vertex's: linear, of shape (n, 3 or 4)
    more: Mapping[str, Rows] = {}  # as `Model.more`
    origin: Origin | None = None


def joined(pieces: Sequence[Submesh]) -> Model:
    pieces = [piece for piece in pieces if len(piece.faces)]
    if not pieces:
        raise ValueError("it has no faces. Points and lines cannot be drawn: mesh them first")
    check_count(sum(len(piece.faces) for piece in pieces))
    parts, faces, vertices, done = [], [], 0, 0
    for piece in pieces:
        if piece.faces.min() < 0 or piece.faces.max() >= len(piece.vertices):
            raise IndexError(f"a face of {piece.name} has a vertex that does not exist")
        span = slice(done, done + len(piece.faces))
        parts.append(
            Part(piece.name, span, piece.aliases, piece.material, piece.path, piece.origin)
        )
        faces.append(piece.faces.astype(np.int32) + vertices)
        vertices, done = vertices + len(piece.vertices), span.stop

    def stacked(given: Sequence[Rows | None], blank: float = 0) -> Rows | None:
        """`blank` stands for what a piece lacks, and zero for what is no number."""
        if not (width := max((rows.shape[1] for rows in given if rows is not None), default=0)):
            return None
        whole, start = np.full((vertices, width), blank, np.float32), 0
        for piece, rows in zip(pieces, given, strict=True):
            if rows is not None:
                whole[start : start + len(piece.vertices), : rows.shape[1]] = rows
            start += len(piece.vertices)
        return np.nan_to_num(whole, copy=False, posinf=0, neginf=0)

    names = sorted({name for piece in pieces for name in piece.more})
    more = {name: stacked([piece.more.get(name) for piece in pieces]) for name in names}
    more["COLOR_0"] = stacked([piece.colors for piece in pieces], blank=1)
    return Model(
        np.vstack([piece.vertices for piece in pieces]),
        np.vstack(faces),
        stacked([piece.uv for piece in pieces]),
        stacked([piece.normals for piece in pieces]),
        parts,
        {name: rows for name, rows in more.items() if rows is not None},
    )
