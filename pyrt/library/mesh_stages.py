"""The stages that are made of triangles. They are imported when one is first shown."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..maths.vec import Vec3
from ..scene.camera import Camera
from ..scene.models.part_materials import digits
from ..scene.scene import Scene
from ..scene.shapes.instances import as_baked
from ..scene.shapes.mesh import Mesh
from ..scene.shapes.sphere import Sphere
from ..shading.graph import MaterialGraph
from ..shading.material import Material
from ..shading.materials import Coated
from . import displacement, shaderball
from .slices import slice_of
from .studio import BALL_CAMERA, in_studio


class FittedModel(NamedTuple):
    """A model, fitted to the size of the ball, and the parts that wear a texture (None: all)."""

    mesh: Mesh
    parts: str | Sequence[str] | None
    given: Mesh  # at its own size and place
    named: tuple[str, ...] = ()  # the names that the texture gives to `p.part`

    @property
    def chosen(self) -> list[int]:
        """For each part, 0 if it keeps its material. Those that the texture tells apart differ."""
        answers = [self.mesh.model.parts_named(name) for name in self.named]
        worn = digits(self.mesh.chosen(self.parts))
        return [
            int("".join(own), 2) if own[0] == "1" else 0 for own in zip(worn, *answers, strict=True)
        ]

    @staticmethod
    def of(
        model: Mesh | str | os.PathLike[str], parts: str | Sequence[str] | None, up: str | None
    ) -> FittedModel:
        if isinstance(model, Mesh) and up is not None:
            raise ValueError("`up` is for a file. For a Mesh, give it to Mesh.load.")
        mesh = model if isinstance(model, Mesh) else Mesh.load(model, up=up or "y")
        names = parts if parts is None or isinstance(parts, str) else tuple(parts)
        mesh.chosen(names)
        return FittedModel(mesh.fitted(), names, mesh)

    def wearing(self, material: Material) -> Mesh:
        mesh, named = self.mesh, material.form.named if isinstance(material, MaterialGraph) else ()
        shared = as_baked(material, mesh.model, mesh.facets(), self._replace(named=named).chosen)
        return mesh.wearing(shared, self.parts)


def scene(
    view: str, material: Material, options: Mapping[str, Any], fitted: FittedModel | None
) -> Scene:
    if view == "model" and fitted:
        return _framed(fitted.wearing(material), Vec3(0.5, 0.33, 0.8))
    if view == "plane":
        mesh = displacement.plane(material, slice_of(options), options["displace"])
        camera = Camera((2.3, 2.7, 4.4), (0, -0.12, 0), 25)
        return in_studio([mesh], float(mesh.bounds[0, 1]) - 0.01, camera)
    if view == "ball":
        mesh = displacement.ball(material)
        return in_studio([mesh], float(mesh.bounds[0, 1]), BALL_CAMERA)
    core = Sphere(shaderball.CENTER, shaderball.CORE, Coated(0.18, 0.35))
    return in_studio([shaderball.shell().wearing(material), core], -1.0, BALL_CAMERA)


def _framed(mesh: Mesh, toward: Vec3) -> Scene:
    """So that it fills a square picture, and stays in it while it turns."""
    floor = float(mesh.bounds[0, 1]) - 1e-3  # a flat model would vanish in it
    radius = mesh.model.radius * mesh.transform.scale
    camera = Camera(toward.normalized() * (4.9 * radius), (0, 0, 0), 25)
    return in_studio([mesh], floor, camera)
