"""Triangle meshes, from arrays and from files."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ...errors import checks
from ...maths.transform import IDENTITY, Transform
from ...maths.vec import Vec3
from ...shading.material import Material
from ...shading.texture import Texture
from ...shading.underneath import unknown_part
from ..models import loading
from ..models.model import Model
from ..models.part_materials import by_part, may_shine
from .instances import CopiedTriangles
from .shape import Primitive, Shape, as_material
from .triangles import Facets, Triangles

UPS = {"y": IDENTITY, "z": IDENTITY._replace(y=Vec3(0.0, 0.0, -1.0), z=Vec3(0.0, 1.0, 0.0))}


class Mesh(Shape):
    """A shape made of triangles. `Mesh.load` reads one from a model's file.

    `vertices` has shape (n, 3). `faces` has three of their indices to a row, anticlockwise as seen
    from outside. `uv` (n, 2) and `normals` (n, 3) are each vertex's. With no normals, edges that
    bend under 40° are smooth.
    """

    def __init__(
        self,
        vertices: ArrayLike,
        faces: ArrayLike,
        material: Material | Texture = 0.8,
        uv: ArrayLike | None = None,
        normals: ArrayLike | None = None,
    ) -> None:
        self._hold(loading.from_arrays(vertices, faces, uv, normals), IDENTITY, material)

    @classmethod
    def load(
        cls,
        source: str | os.PathLike[str] | bytes,
        material: Material | Texture = None,
        *,
        parts: str | Sequence[str] | None = None,
        up: str = "y",
        name: str = "model.glb",
        files: Mapping[str, bytes] | None = None,
    ) -> Self:
        """Reads a GLB, glTF, OBJ, STL or PLY, at its own size and place.

        `material` goes on the `parts` that are named, or on all; the rest keep the file's own.
        `up` is the file's upward axis, y or z. For bytes, `name` tells the format, and `files`
        holds the buffers, materials and images that they refer to, by name.
        """
        turn = UPS[checks.choice("up", up, tuple(UPS))]
        if isinstance(source, bytes | bytearray | memoryview):
            model = loading.from_bytes(bytes(source), name, files or {})
        elif isinstance(source, str | os.PathLike):
            model = loading.from_path(source)
        else:
            raise TypeError(f"A model is a file's path or its bytes, not {type(source).__name__}.")
        mesh = cls.__new__(cls)
        mesh._hold(model, turn, None)
        if material is None and parts is not None:
            raise ValueError("`parts` says where a material goes: give `material` too.")
        return mesh if material is None else mesh.wearing(material, parts)

    def _hold(self, model: Model, own: Transform, material: Material | Texture) -> None:
        self.model = model
        self._own = own  # from the model's file to the shape's own frame
        self._placed = IDENTITY  # from there to the scene
        # By each part. None stands for the material that the file gives it.
        self._worn = (as_material(material),) * len(model.parts)

    def __repr__(self) -> str:
        return f"<pyrt.Mesh of {len(self.faces):,} triangles: {', '.join(self.parts)}>"

    def wearing(
        self, material: Material | Texture, parts: str | Sequence[str] | None = None
    ) -> Self:
        """A copy with this material on the named `parts`, or on all.

        A part is named by its own name, its group's or its material's.
        """
        new, worn = as_material(material), zip(self.chosen(parts), self._worn, strict=True)
        return self._but(_worn=tuple(new if chosen else old for chosen, old in worn))

    def fitted(self, size: float = 2.0) -> Self:
        """A copy centred on the origin, with a longest side of `size`. `p.local` follows it."""
        size, (low, high) = checks.number("size", size, 1e-6, 1e6), self.bounds
        scale, center = size / float((high - low).max()), Vec3(*((low + high) / 2).tolist())
        fit = IDENTITY._replace(scale=scale, offset=center * -scale)
        return self._but(_own=fit.after(self.transform), _placed=IDENTITY)

    def transformed(self, transform: Transform) -> Self:
        return self._but(_placed=transform.after(self._placed))

    @property
    def transform(self) -> Transform:
        """From the model's file to the scene."""
        return self._placed.after(self._own)

    @property
    def vertices(self) -> NDArray[np.float64]:
        """Where each vertex lies in the scene: shape (n, 3)."""
        return _moved(self.transform, self.model.vertices)

    @property
    def faces(self) -> NDArray[np.int32]:
        """The indices of each triangle's three vertices, one triangle to a row."""
        return self.model.faces

    @property
    def uv(self) -> NDArray[np.float32] | None:
        """Each vertex's texture coordinates, with v up: shape (n, 2). None if it has none."""
        return self.model.uv

    @property
    def normals(self) -> NDArray[np.float64] | None:
        """Each vertex's normal in the scene: shape (n, 3). None if it has none."""
        turn = self.transform._replace(scale=1.0, offset=IDENTITY.offset)
        return None if self.model.normals is None else _moved(turn, self.model.normals)

    @property
    def bounds(self) -> NDArray[np.float64]:
        """The lowest and the highest corner of the box around it: shape (2, 3)."""
        points, turn = np.array([self.model.low, self.model.high]), self.transform
        if np.count_nonzero([*turn.x, *turn.y, *turn.z]) > 3:  # turned off the axes
            points = self.model.outline
        points = _moved(turn, points)
        return np.array([points.min(axis=0), points.max(axis=0)])

    @property
    def parts(self) -> tuple[str, ...]:
        """The names of its objects."""
        return tuple(dict.fromkeys(part.name for part in self.model.parts))

    def chosen(self, parts: str | Sequence[str] | None) -> list[bool]:
        """For each of the model's parts, whether it or its group or material has such a name."""
        if parts is None:
            return [True] * len(self.model.parts)
        names = self.model.part_names or self.parts
        chosen = [False] * len(self.model.parts)
        for name in _listed(parts, names) if isinstance(parts, str) else parts:
            if "1" not in (named := self.model.parts_named(str(name))):
                raise ValueError(unknown_part(name, names))
            chosen = [so_far or digit == "1" for so_far, digit in zip(chosen, named, strict=True)]
        return chosen

    @property
    def material(self) -> Material | Texture:
        """One texture for all its parts."""
        return by_part(self._part_materials(), self.model.key)

    def facets(self) -> Facets:
        """Its surface for a `Face`, with nothing built for rays."""
        return Facets(self.model, *self._frames())

    def primitives(self, eye: Vec3) -> Sequence[tuple[Primitive, Material | Texture]]:
        materials = self._part_materials()
        shining = tuple(map(may_shine, materials))
        shining = shining if any(shining) else (True,) * len(shining)
        kind = CopiedTriangles if self.model.families else Triangles
        return [(kind(self.model, *self._frames(), shining), by_part(materials, self.model.key))]

    def is_closed(self) -> bool:
        return self.model.is_closed

    def _frames(self) -> tuple[Transform, Transform]:
        return self.transform.after(self.model.frame), self._own.after(self.model.frame)

    def _part_materials(self) -> list[Material | Texture]:
        worn = enumerate(self._worn)
        return [self.model.material(part) if own is None else own for part, own in worn]


def _listed(text: str, names: Sequence[str]) -> list[str]:
    """Names with commas between them. A name may have commas too: the longest that fits wins."""

    def plain(words: Sequence[str]) -> tuple[str, ...]:
        """An OBJ from Blender has underscores for spaces."""
        return tuple(word.replace("_", " ").strip().casefold() for word in words)

    known = {plain(name.split(",")): name for name in names}
    words, found = text.split(","), []
    while words:
        count = next((k for k in range(len(words), 0, -1) if plain(words[:k]) in known), 1)
        typed = ",".join(words[:count]).strip()
        found.append(typed if typed in names else known.get(plain(words[:count]), typed))
        del words[:count]
    return [name for name in found if name.strip()] or [text]


def _moved(transform: Transform, points: NDArray[np.floating]) -> NDArray[np.float64]:
    axes = np.array([[*axis] for axis in transform[:3]]) * transform.scale
    return points @ axes + np.array([*transform.offset])  # type: ignore[no-any-return]
