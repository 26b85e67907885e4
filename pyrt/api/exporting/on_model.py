"""An export on a model: from what a mesh gives its shader to the point that the preview showed."""

from __future__ import annotations

from collections.abc import Callable
from itertools import compress
from typing import TypeVar, cast

from ...codegen.shader.names import commented
from ...ir.graph import Node, needed, substitute
from ...library.mesh_stages import FittedModel
from ...library.sizes import Size
from ...maths.vec import Field, Vec3
from ...scene.models.asset.writing import glb
from ...scene.models.copies import Affine
from ...shading.graph import MaterialGraph
from ...shading.interaction import (
    Attribute,
    Given,
    Surface,
    SurfaceInteraction,
    sphere_uv,
    surface_of,
)
from ...shading.material import Material
from ...shading.outputs import Outputs
from ...tracing.recording import recording
from ...tracing.tracer import Tracer
from ...tracing.tracer_trees import traced_nodes, variables_like, with_traced
from .files import MODEL_COPY
from .importer import Importer
from .model_maps import ModelMaps
from .model_space import MeshSpace
from .pixels import MAP_UV
from .stand_in import StandIn

T = TypeVar("T")


class OnModel(Material):
    """A texture as a model wears it, at points and normals in its meshes' own coordinates.

    A bump's height is in those units too. What a template must know:

    `map_set`   The UV set to pass as `map_uv`: 0 or 1. Like `uv`, it is passed with v up.
    `filename`  That of the .glb which is written beside the shader, or None. If there is one, pass
                its rest position and normal in place of the vertex's own, unless that normal is
                zero. Its TEXCOORD_2, 3 and 4 hold (px, py), (pz, nx) and (ny, nz).
    `is_gltf`   Whether the shader is meant for a glTF file, whose v runs down.
    `is_flat`   Whether some mesh has no normals, so that the shader must find its faces' own.
    `lacks_normals`  Whether no mesh has any for the engine to light it by, even in the .glb.
    `scale`     The preview's units in one of a mesh's own.
    `advice`    What to say in the shader's opening comment.
    `note`      Why there is a .glb, if there is one.
    """

    def __init__(
        self,
        fitted: FittedModel,
        graph: MaterialGraph,
        stand_in: StandIn,
        size: Size | None,
        importer: Importer,
    ) -> None:
        """The `graph` was traced on the `stand_in`."""
        self._graph, self._stand_in, model = graph, stand_in, fitted.mesh.model
        fitted = fitted._replace(named=graph.form.named)
        self._has_uv = model.uv is not None
        read, reads_normal = self._needs()
        self._maps = ModelMaps(fitted, stand_in.fields(read), size, graph.form.covers)
        space = MeshSpace(fitted, self._maps.new_uvs, reads_normal, importer)
        self._fold, self._back = (Affine.of(x.ravel().tolist()) for x in space.matrices)
        self.scale, self.is_flat = space.scale, space.is_flat
        self.lacks_normals = space.lacks_normals
        self.map_set = int(self._maps.new_uvs is not None)
        self.is_gltf = bool(space.reasons or model.parts[0].origin)
        self.filename, self.files, self.note = None, dict[str, bytes](), ""
        worn = (part.name for part in compress(model.parts, fitted.chosen))
        where = "" if fitted.parts is None else f"{', '.join(dict.fromkeys(worn))} of "
        self.advice = f"It is made for {commented(f'{where}the model {model.name}')}."
        if space.reasons:
            self.filename = MODEL_COPY
            self.files[self.filename] = glb(space.document())
            use = f"Use {self.filename} in place of the model's own file"
            self.note = f"{use}, because {', and '.join(space.reasons)}."
            self.advice += f" {use}: it is the same, with further UV sets."

    def outputs(self, p: SurfaceInteraction) -> Outputs:
        return self.read(p, lambda outputs: outputs)

    def read(self, p: Vec3, pick: Callable[[Outputs], T]) -> T:
        mesh = surface_of(p)
        surface = _Folded(self._stand_in, self._has_uv, mesh, self._back.normal_back)
        point = SurfaceInteraction.on(surface, self._fold.point(p))
        found = self._graph.read(point, lambda outputs: pick(outputs.raised(1 / self.scale)))
        roots = substitute(traced_nodes(found), self._maps.at(mesh.measure(MAP_UV, p)))
        return with_traced(found, map(Tracer, roots))

    def stretched(self, step: Vec3) -> Vec3:
        """A step on a mesh, as a node that scales its axes unequally changes it."""
        return self._fold.direction(step) * (1 / self.scale)

    @recording()
    def _needs(self) -> tuple[set[Node], bool]:
        """The nodes that the material's outputs need, and whether it reads the normal."""
        position, normal = variables_like((Vec3(0.0, 0.0, 0.0),) * 2)
        surface = _Folded(self._stand_in, self._has_uv, Given({"normal": normal}), lambda n: n)
        outputs = self._graph.outputs(SurfaceInteraction.on(surface, position))
        read = set(needed(traced_nodes(outputs)))
        return read, not read.isdisjoint(traced_nodes(normal))


class _Folded(Surface):
    """The preview's surface, from a `mesh`'s own attributes and the stand-in's placeholders."""

    def __init__(
        self, stand_in: StandIn, has_uv: bool, mesh: Surface, turn: Callable[[Vec3], Vec3]
    ) -> None:
        self._stand_in, self._has_uv, self._mesh, self._turn = stand_in, has_uv, mesh, turn

    def otherwise(self, attribute: Attribute[T], p: Vec3, *arguments: Field) -> T:
        if attribute.name == "uv" and not self._has_uv:
            return cast(T, sphere_uv(p))
        if attribute.name in ("occlusion", "curvature") or (
            attribute.name == "tangents" and self._has_uv
        ):
            return self._stand_in.attribute(attribute)
        if attribute.name in ("uv", "vertex_color", "sunward"):
            return self._mesh.measure(attribute, p)
        return super().otherwise(attribute, p, *arguments)

    def measure_normal(self, p: Vec3) -> Vec3:
        return self._turn(self._mesh.measure(SurfaceInteraction.normal, p))

    def measure_among(self, p: Vec3, model: str, parts: str) -> Field:
        return self._stand_in.among(parts)

    def measure_unless_on(self, p: Vec3, name: str, *models: str) -> Field:
        return 0.0
