"""STL and PLY: one surface, with no materials.

trimesh is slow to import, so it is imported only for a file that the cache does not know.
"""

from __future__ import annotations

import io
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..cache import MODELS
from . import counting, polygons, vertex_colors
from .model import check_count
from .normals import Integers, Reals
from .references import References
from .submeshes import Submesh

_UV_NAMES = ("s", "t"), ("u", "v"), ("texture_u", "texture_v")
_COLOR_NAMES = [
    *(("red", "green", "blue", "alpha"), ("red", "green", "blue")),
    *(("diffuse_red", "diffuse_green", "diffuse_blue"), ("r", "g", "b")),
]


def read_stl(data: bytes, name: str, references: References) -> list[Submesh]:
    names, *arrays = MODELS.arrays(("stl", data), lambda: _solids(data))
    if not len(names):
        return [Submesh(name, arrays[0], arrays[1])] if arrays else []
    solids = zip(names.tolist(), arrays[::2], arrays[1::2], strict=True)
    return [Submesh(called, vertices, faces, path=(called,)) for called, vertices, faces in solids]


def _solids(data: bytes) -> tuple[NDArray[Any], ...]:
    """Their names, if the file tells them apart; and then the vertices and the faces of each."""
    from trimesh.exchange.stl import load_stl

    count = int.from_bytes(data[80:84], "little")
    if len(data) >= 84 + 50 * count and (count or b"\0" in data[:84]):
        check_count(count)
        data = data[: 84 + 50 * count]  # some programs add to the end
    elif b"\0" in data[:1000]:
        raise EOFError(f"it has {len(data):,} of the {84 + 50 * count:,} bytes that it announces")
    elif b"endsolid" not in data[-1000:].lower():
        raise EOFError("it does not end with `endsolid`")
    else:
        check_count(counting.in_stl(data))
        # trimesh takes the name in `endsolid Solid1` for the start of the next solid.
        data = re.sub(rb"(?:endsolid|ENDSOLID)[^\r\n]*", b"endsolid", data)
        data = data.decode("utf-8-sig", "replace").encode()
    loaded = load_stl(io.BytesIO(data))
    solids = loaded["geometry"].values() if "geometry" in loaded else [loaded]
    arrays = (np.asarray(solid[key]) for solid in solids for key in ("vertices", "faces"))
    return np.array([*loaded.get("geometry", ())], str), *arrays


def read_ply(data: bytes, name: str, references: References) -> list[Submesh]:
    if not (arrays := MODELS.arrays(("ply", data), lambda: _surface(data))):
        return []
    vertices, faces, uv, normals, colors = arrays
    return [Submesh(name, np.asarray(vertices), np.asarray(faces), uv, normals, colors=colors)]


def _surface(data: bytes) -> tuple[NDArray[Any] | None, ...]:
    """Its vertices, faces, UVs, normals and colours; or nothing, if it has no faces."""
    from trimesh.exchange.ply import load_ply

    header, ended, _ = data[: 2**16].partition(b"end_header")
    if not ended:
        raise EOFError("its header has no end")
    count = re.search(rb"element\s+face\s+(\d+)", header)
    if not count or not int(count[1]):
        return ()
    check_count(int(count[1]))
    if b"format ascii" in header:
        check_count(counting.in_ply(data, header))
        # Text may have more digits than the `float` that it claims to be.
        wider = re.sub(rb"(property\s+)float(?:32)?(?=\s+[xyz]\s)", rb"\1double", header)
        data = data.replace(header, wider, 1)
    if b"format ascii" in header and re.search(rb"face\s+\d+\s+property list.*\s+$", header):
        said, *last = data[-(2**16) :].rstrip().rpartition(b"\n")[2].split()
        if not said.isdigit() or len(last) < int(said):
            raise EOFError("its last face is not whole")
    try:
        loaded = load_ply(io.BytesIO(data), fix_texture=False, skip_materials=True)
    except ValueError as error:
        if "unexpected length" not in str(error):
            raise
        raise ValueError(
            "it is cut short, or is a binary PLY whose faces differ in their number of corners. "
            "Export it again, with triangles or as text"
        ) from None
    vertex, face = (loaded["metadata"]["_ply_raw"][element] for element in ("vertex", "face"))

    def columns(*names: str) -> Reals | None:
        there = set(names) <= set(vertex["properties"])
        return np.column_stack([vertex["data"][name] for name in names]) if there else None

    def lists(*names: str) -> tuple[NDArray[Any], Integers]:
        """All the faces' numbers in turn, and how many each has."""
        rows = face["data"][next(name for name in names if name in face["properties"])]
        rows = rows["f1"] if rows.dtype.names else rows
        if len(rows) < face["length"]:
            raise EOFError(f"it has {len(rows):,} of its {face['length']:,} faces")
        if rows.ndim == 2:
            return rows.ravel(), np.full(len(rows), rows.shape[1])
        return np.concatenate(rows), np.array([len(row) for row in rows])

    vertices, normals = columns("x", "y", "z"), columns("nx", "ny", "nz")
    if vertices is None:
        raise ValueError("its vertices have no x, y and z")
    uv, levels = (
        next((found for names in known if (found := columns(*names)) is not None), None)
        for known in (_UV_NAMES, _COLOR_NAMES)
    )
    corners, sizes = lists("vertex_indices", "vertex_index", *face["properties"])
    check_count(int(np.maximum(sizes - 2, 0).sum()))
    colors = None if levels is None else vertex_colors.linear(levels)
    if "texcoord" in face["properties"]:  # one for each corner, so each is a vertex of its own
        uv, vertices = lists("texcoord")[0].reshape(-1, 2), vertices[corners]
        normals, colors = (None if rows is None else rows[corners] for rows in (normals, colors))
        corners = np.arange(len(corners))
    faces = polygons.mended(vertices, corners[polygons.fans(sizes)], sizes)
    return vertices, faces, uv, normals, colors
