"""Wavefront OBJ.

trimesh reads the numbers. It counts negative indices from the file's end, cuts concave faces
wrongly and takes one spelling of a corner for all, so it is given plain triangles.
"""

from __future__ import annotations

import io
import re
from itertools import compress, pairwise
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ..cache import MODELS
from . import counting, mtl, polygons, smoothing_groups, vertex_colors
from .asset.document import Json
from .model import check_count
from .references import References
from .submeshes import Submesh

# A name may have a # in it, as 3ds Max's "Material #25" has. A comment after it stands apart.
_STATEMENT = re.compile(r"\n(o|g|s|usemtl|mtllib)(?= |\n)(.*?)(?: #(?!\S).*)?(?=\n)")
_KINDS = "\nv ", "\nvt ", "\nvn "
Float = TypeVar("Float", bound=np.floating)


class _Names(NamedTuple):
    o: str = ""
    g: str = ""
    usemtl: str = ""


class _Stretch(NamedTuple):
    """The faces between two statements that are neither vertices nor faces."""

    lines: str  # as fans of triangles, whose corners are all spelled alike
    sizes: list[int]  # each face's number of corners
    smoothing: int


class _Rows(NamedTuple):
    """A row of each for each vertex."""

    vertices: NDArray[np.float64]
    uv: NDArray[np.floating] | None
    normals: NDArray[np.floating] | None
    colors: NDArray[np.float32] | None

    def at(self, used: NDArray[np.int64]) -> _Rows:
        """What none of those vertices has is None."""

        def kept(rows: NDArray[Float] | None, blank: float) -> NDArray[Float] | None:
            return None if rows is None or (rows[used] == blank).all() else rows[used]

        uv, normals = kept(self.uv, 0), kept(self.normals, 0)
        return _Rows(self.vertices[used], uv, normals, kept(self.colors, 1))


def read(data: bytes, name: str, references: References) -> list[Submesh]:
    check_count(counting.in_obj(data, _tidy))
    _check_end(data)
    text = _tidy(data)
    parts, materials = _parts(text, references)
    if not parts:
        return []
    numbers = _numbers(text)
    del text
    rows, triangles = _mesh(numbers, [stretch for own in parts.values() for stretch in own])
    counts = [sum(sum(each.sizes) - 2 * len(each.sizes) for each in own) for own in parts.values()]
    pieces = []
    for said, faces in zip(parts, np.split(triangles, np.cumsum(counts)[:-1]), strict=True):
        used, faces = np.unique(faces, return_inverse=True)
        vertices, uv, normals, colors = rows.at(used)
        # `g car wheel` is two groups to the format, and one name to the programs that write it.
        called = said.o, said.g, *said.g.split(), said.usemtl
        own, *aliases = list(dict.fromkeys(filter(None, called))) or [name]
        material = materials.get(" ".join(said.usemtl.split()), {})
        path = tuple(filter(None, (said.o, said.g)))
        pieces.append(
            Submesh(own, vertices, faces, uv, normals, tuple(aliases), material, path, colors)
        )
    return pieces


def _check_end(data: bytes) -> None:
    """OBJ states no length. What shows a cut is a last line with no end, in mid-corner."""
    last = re.split(rb"[\r\n]", data[-1000:])[-1]
    word, *corners = re.sub(rb"-?\d+", b"1", last).split() or [b""]
    if word == b"f" and len({*corners[:-1]}) == 1:
        whole, final = corners[0], corners[-1]
        if final != whole and whole.startswith(final):
            raise EOFError("it ends in the middle of a face")


def _tidy(data: bytes) -> str:
    """A statement to a line, from its first column, with no comment after numbers."""
    text = data.decode("utf-8-sig", "replace").replace("\r\n", "\n").replace("\r", "\n")
    text = "\n" + text.replace("\t", " ").replace("\\\n", " ") + "\n"
    text = re.sub(r"\n +", "\n", text)
    commented = re.search(r"#(?<!\n#)", text)
    return re.sub(r"(\n[vfs][^\n#]*+)#.*", r"\1", text) if commented else text


def _numbers(text: str) -> str:
    """Its `v`, `vt` and `vn` statements. trimesh cuts all rows of a kind to the shortest."""
    places, uv, normals = ("".join(re.findall(f"(?:{kind}.*)++", text)) for kind in _KINDS)
    if re.search(r"\nv(?: ++\S++){6}", places):  # some have colours, so all get them
        places = re.sub(r"(\nv(?: ++\S++){3})(?: ++\S++){0,2}+ *+(?!.)", r"\1 nan nan nan", places)
    # A last row of zeros stands for what a corner lacks.
    if uv:
        uv = re.sub(r"(\nvt ++\S++) *+(?!.)", r"\1 0", uv)
        uv = re.sub(r"(\nvt ++\S++ ++\S++) ++\S.*", r"\1", uv) + "\nvt 0 0"
    return places + uv + (normals and normals + "\nvn 0 0 0")


def _mesh(numbers: str, stretches: list[_Stretch]) -> tuple[_Rows, NDArray[np.int64]]:
    """All the vertices, and the stretches' triangles in turn."""

    def arrays() -> tuple[NDArray[np.generic] | None, ...]:
        rows, faces = _parsed(numbers, stretches)
        return faces, *rows

    key = "obj", numbers, ((x.lines, np.array(x.sizes), x.smoothing) for x in stretches)
    faces, *rows = MODELS.arrays(key, arrays)
    return _Rows._make(rows), np.asarray(faces)


def _parsed(numbers: str, stretches: list[_Stretch]) -> tuple[_Rows, NDArray[np.int64]]:
    from trimesh.exchange.obj import load_obj  # its import is slow, and the cache spares it

    lines = "".join(stretch.lines for stretch in stretches)
    loaded = load_obj(io.StringIO(numbers + lines), skip_materials=True)["geometry"]
    if not loaded:
        raise IndexError("it has faces and no vertices")
    (mesh,) = loaded.values()
    if "\nvt " in numbers and not mesh["visual"]:
        raise IndexError("a face has texture coordinates that do not exist")
    rows = _Rows(
        mesh["vertices"],
        mesh["visual"].uv if mesh["visual"] else None,
        mesh.get("vertex_normals"),
        vertex_colors.linear(mesh["vertex_colors"]) if "vertex_colors" in mesh else None,
    )
    sizes = np.array([size for stretch in stretches for size in stretch.sizes])
    faces = polygons.mended(rows.vertices, mesh["faces"], sizes)
    groups = np.repeat([each.smoothing for each in stretches], [len(s.sizes) for s in stretches])
    if not groups.any() or (rows.normals is not None and rows.normals.any(axis=1).all()):
        return rows, faces
    places = np.zeros(len(rows.vertices), np.int64)
    said = np.fromstring(lines.replace("f", " ").replace("/", " "), np.int64, sep=" ")
    places[mesh["faces"].ravel()] = said.reshape(faces.size, -1)[:, 0]
    groups = smoothing_groups.of_triangles(groups, sizes)
    old, faces, normals = smoothing_groups.split(rows.vertices, faces, places, groups, rows.normals)
    return rows.at(old)._replace(normals=normals), faces


def _parts(
    text: str, references: References
) -> tuple[dict[_Names, list[_Stretch]], dict[str, Json]]:
    """The faces under the names that they go by, and the materials by name."""
    parts: dict[_Names, list[_Stretch]] = {}
    materials: dict[str, Json] = {}
    groups = dict.fromkeys(("off", "0", ""), smoothing_groups.OFF)
    said, smoothing, counts = _Names(), smoothing_groups.UNSAID, [0, 0, 0]
    present = [kind in text for kind in _KINDS]
    split = iter(["g", "", *_STATEMENT.split(text)])
    for word, value, stretch in zip(split, split, split, strict=True):
        if word == "mtllib":
            materials.update(mtl.read(value.strip(), references))
        elif word == "s":
            smoothing = groups.setdefault(value.strip().lower(), len(groups))
        else:
            said = said._replace(**{word: value.strip()})
        if "\nf " in stretch:
            faces = _Stretch(*_triangles(stretch, counts, present), smoothing)
            parts.setdefault(said, []).append(faces)
        counts = [count + stretch.count(kind) for count, kind in zip(counts, _KINDS, strict=True)]
    return parts, materials


def _triangles(stretch: str, before: list[int], present: list[bool]) -> tuple[str, list[int]]:
    """Its faces as fans, whose corners are all spelled alike; and each face's number of corners."""
    spelling = "/".join("%s" if there else "" for there in present).rstrip("/")
    corner = spelling.replace("%s", r"[1-9]\d*+")
    if not re.search(rf"\nf (?! *{corner} +{corner} +{corner} *(?:\n|$))", stretch):
        return "".join(re.findall(r"(?:\nf .*)++", stretch)), [3] * stretch.count("\nf ")

    def respelled(word: str) -> str:
        indices = [int(part) if part else None for part in [*word.split("/"), "", ""][:3]]
        if not indices[0] or any(i is not None and (i == 0 or i < -n) for i, n in pairs(indices)):
            raise IndexError(f"a face's corner {word} is no vertex")
        absolute = (-1 if i is None else i if i > 0 else n + 1 + i for i, n in pairs(indices))
        return spelling % tuple(absolute)

    def pairs(indices: list[int | None]) -> list[tuple[int | None, int]]:
        return list(compress(zip(indices, counts.values(), strict=True), present))

    counts = {kind.strip(): count for kind, count in zip(_KINDS, before, strict=True)}
    plain, lines, sizes = re.compile(rf"(?: *{corner}(?= |$))+ *").fullmatch, [], []
    for line in stretch.split("\n"):
        word, _, rest = line.partition(" ")
        if word in counts:
            counts[word] += 1
        elif word == "f":
            corners = rest.split() if plain(rest) else [*map(respelled, rest.split())]
            if len(corners) < 3:
                raise IndexError(f"the face `{line}` has too few corners")
            sizes.append(len(corners))
            lines += [f"\nf {corners[0]} {b} {c}" for b, c in pairwise(corners[1:])]
    return "".join(lines), sizes
