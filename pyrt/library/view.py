"""One way to look at a file: a stage or a model, a camera, a sky and a tone map."""

from __future__ import annotations

import os
from collections.abc import Sequence
from typing import TYPE_CHECKING, TypeAlias

from ..errors import checks
from ..images.display import Tone
from ..integrator.flat import Flat
from ..scene.scene import Scene
from ..shading.definition import Definition
from ..shading.graph import MaterialGraph
from ..shading.underneath import Wearer
from . import looks, stages
from .params import Param, parse_all, with_defaults
from .slices import plane_for
from .texture_file import NOTHING, TextureFile, Values

if TYPE_CHECKING:
    from ..scene.shapes.mesh import Mesh
    from .mesh_stages import FittedModel

ModelOrPath: TypeAlias = "Mesh | str | os.PathLike[str]"
Parts: TypeAlias = str | Sequence[str] | None

_SLICED = "flat", "plane"


class View:
    """`name` is one of `names`. By default it is the file's own, or "model" for a `fitted` one."""

    def __init__(
        self, file: TextureFile, name: str | None = None, fitted: FittedModel | None = None
    ) -> None:
        self.file, self.fitted = file, fitted
        own = "ball" if file.view.name == "model" else file.view.name  # until its model is loaded
        self.names = (own,) if file.view.only else file.views
        if fitted:
            self.names, own = ("model", *self.names), "model"
        self.name = own if name is None else checks.choice("view", name, self.names)

    @staticmethod
    def of(
        file: TextureFile, name: str | None, model: ModelOrPath | None, parts: Parts, up: str | None
    ) -> View:
        """The model that VIEW names stands in for none, unless another view is asked for."""
        if str(name or "model").strip().lower() == "model":
            model = own_model(file) if model is None else model
        elif model is not None and file.textured:
            raise ValueError(f"A model takes the place of the {name} view. Give one or the other.")
        return View(file, name, fit_model(file, model, parts, up))

    @property
    def projection(self) -> str:
        """Of the maps that go with it. A planet's show its surface, and no slice through it."""
        if self.name in (*_SLICED, "model"):
            return "flat"
        return self.file.view.projection or ("equirectangular" if self.name == "planet" else "flat")

    @property
    def wearer(self) -> Wearer | None:
        """The model that it shows the texture on."""
        if self.name == "shaderball":
            from .shaderball import shell  # a page that shows no triangles does not wait for this

            return shell().model
        return self.fitted.mesh.model if self.fitted and self.name == "model" else None

    def params(self, values: Values = NOTHING, compiled: bool = True) -> tuple[Param, ...]:
        """All its options, with the defaults that suit the file with these values."""
        sliced = self.name in _SLICED and not self.file.view.plane
        material = self.file.graph(values, compiled=compiled) if sliced else None
        return (*self.stage_params(values, material), *self._looks())

    def stage_params(
        self, values: Values = NOTHING, material: MaterialGraph | None = None
    ) -> tuple[Param, ...]:
        """The camera's and the slice's. A slice's plane suits the `material`, if one is given."""
        said, params = self.file.view, stages.OPTIONS[self.name]
        if self.name in _SLICED:
            with self.file.explained():
                plane = said.plane or (plane_for(material) if material else stages.PLANE.default)
            defaults = {"plane": plane, "extent": self.file.extent(values), "offset": said.offset}
            return with_defaults(params, {**defaults, **self._own_options()})
        sliders = {"pitch": said.pitch, "zoom": said.zoom} if self.name == said.name else {}
        ranged = (param._replace(slider=sliders.get(param.name)) for param in params)
        return with_defaults(ranged, self._own_options())

    def picture(
        self,
        values: Values = NOTHING,
        options: Values = NOTHING,
        compiled: bool = True,
        templated: bool = False,
    ) -> Scene | Flat:
        """What to render. Unless it is to be `compiled`, its texture is not traced.

        If it is `templated`, the pictures of other whole numbers can share its program.
        """
        view = self._displaced(options)
        view._check_names(options)
        material = None
        if view.name != "scene":
            material = self.file.graph(values, compiled=compiled, wearer=view.wearer)
        own = view.stage_params(values, None if "plane" in options else material)
        chosen = parse_all((*own, *view._looks()), options)
        if material:
            material = material.templated() if templated else material
            with self.file.explained():
                picture = stages.picture(view.name, material, chosen, self.fitted)
        else:
            picture = self._own_scene(values, chosen)
        return looks.lit(picture, chosen) if isinstance(picture, Scene) else picture

    def tone(self, options: Values = NOTHING) -> Tone:
        """How the picture's light is shown."""
        params = self._displaced(options)._looks()
        chosen = parse_all(params, {p.name: options.get(p.name, p.default) for p in params})
        return Tone(chosen["tonemap"], chosen["exposure"])

    def _own_scene(self, values: Values, chosen: Values) -> Scene | Flat:
        scene = self.file.scene(values)
        if isinstance(scene, Definition):
            flat = parse_all(stages.OPTIONS["flat"], {"extent": self.file.extent(values)})
            return stages.picture("flat", scene, flat)
        return stages.orbit(scene, chosen) if isinstance(scene, Scene) else scene

    def _displaced(self, options: Values) -> View:
        """A flat view's height can show only in the same slice as a plane."""
        if self.name == "flat" and stages.DISPLACE.parse(options.get("displace", False)):
            return View(self.file, "plane")
        return self

    def _check_names(self, options: Values) -> None:
        known = [param.name for param in (*stages.OPTIONS[self.name], *self._looks())]
        for name in (name for name in options if name not in known):
            own = any(param.name == name for param in self.file.params)
            hint = f" A parameter goes in params: params={{{name!r}: ...}}." if own else ""
            raise ValueError(
                f"The {self.name} view takes {', '.join(known)}, and not {name}.{hint}"
            )

    def _looks(self) -> tuple[Param, ...]:
        folder = os.path.dirname(self.file.filename)
        params = looks.options(self.name, self.file.view._asdict(), folder)
        return with_defaults(params, self._own_options())

    def _own_options(self) -> Values:
        return self.file.view.options if self.name == self.file.view.name else NOTHING


def own_model(file: TextureFile) -> str | None:
    """The path of the model that its VIEW names."""
    model, folder = file.view.model, os.path.dirname(file.filename)
    return None if model is None else os.path.join(folder, os.path.expanduser(model))


def staging(file: TextureFile, model: str | os.PathLike[str]) -> tuple[Parts, str | None]:
    """The parts and the upward axis that its VIEW gives a model of this name."""
    own = file.view.model and os.path.basename(file.view.model) == os.path.basename(model)
    return (file.view.parts, file.view.up) if own else (None, None)


def fit_model(
    file: TextureFile, model: ModelOrPath | None, parts: Parts = None, up: str | None = None
) -> FittedModel | None:
    """The model, loaded to wear the file's material."""
    if model is None:
        if parts is not None or up is not None:
            raise ValueError("`parts` and `up` are a model's. Give the model too.")
        return None
    if not file.textured:
        raise ValueError(
            f"{file.name} is a scene, with no texture to put on a model. Put "
            "pyrt.Mesh.load(...) among its shapes."
        )
    from .mesh_stages import FittedModel  # a page that shows no model does not wait for its code

    if isinstance(model, str | os.PathLike):
        own_parts, own_up = staging(file, model)
        parts, up = own_parts if parts is None else parts, own_up if up is None else up
    return FittedModel.of(model, parts, up)
