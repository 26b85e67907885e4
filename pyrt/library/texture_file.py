"""A texture file, loaded: its functions, parameters and VIEW. A function or a scene makes one."""

from __future__ import annotations

import inspect
import os
from collections.abc import Mapping
from contextlib import AbstractContextManager
from copy import copy
from dataclasses import replace
from functools import partial
from types import MappingProxyType
from typing import Any, TypeVar

from ..errors.explaining import SourceError, explained
from ..integrator.flat import Flat
from ..scene.scene import Scene
from ..shading.definition import Definition, Parametric
from ..shading.graph import MaterialGraph
from ..shading.texture import Bound
from ..shading.underneath import Wearer
from ..shading.untraced import graph_of
from ..tracing.tree import leaves, map_leaves
from . import script, signatures, stages
from .params import Param, parse_all, with_defaults
from .view_defaults import ViewDefaults

T = TypeVar("T")

Values = Mapping[str, Any]
NOTHING: Values = MappingProxyType({})
_EXTRA = "map "
_UNDER_A_HEIGHT = 0.7  # the grey of a file that has a height and no texture


class TextureFile:
    """`values` are parameters' values by name, as text or numbers. The rest keep their defaults."""

    bundled = False  # whether it is a preset, which the tests audit so that no render need
    subject: str | None = None  # the model's path, where a model was loaded in place of a file
    steady = False  # whether its globals are taken never to change, so that its graphs are kept
    raster_side: int | None = None  # in a bake, whose size its rasters follow

    def __init__(self, name: str, parts: Values, filename: str = "", text: str = "") -> None:
        """`parts` holds any of texture, height, scene, VIEW and "map NAME"."""
        self.name, self.filename, self.text, self._parts = name, filename, text, parts
        self.extras = tuple(role.removeprefix(_EXTRA) for role in parts if role.startswith(_EXTRA))
        self.textured = "texture" in parts or "height" in parts
        self.views = (
            *(["scene"] if "scene" in parts else []),
            *(stages.VIEWS if self.textured else []),
        )
        functions = {
            k: part for k, part in parts.items() if k != "VIEW" and inspect.isfunction(part)
        }
        by_name: dict[str, Param] = {}
        self._takes: dict[str, list[str]] = {}
        for role, function in functions.items():
            with self.explained(role):
                signatures.share(by_name, function)
        for role, function in functions.items():
            with self.explained(role):
                self._takes[role] = signatures.taken(function, by_name, role != "scene")
        self.params = tuple(by_name.values())
        with self.explained("VIEW"):
            self.view = ViewDefaults.read(parts.get("VIEW", {}), self.views)
            if callable(self.view.extent):
                self._takes["extent"] = signatures.taken(self.view.extent, by_name, point=False)

    def __repr__(self) -> str:
        return f"<pyrt file {self.name}({', '.join(param.name for param in self.params)})>"

    def tuned(self, name: str, defaults: Values = NOTHING) -> TextureFile:
        """A copy with other defaults, for its parameters or for the camera."""
        other = copy(self)
        other.name, other.params = name, with_defaults(self.params, defaults)
        other.view = self.view._replace(options={**self.view.options, **defaults})
        return other

    def values(self, given: Values | None = None, seed: int | None = None) -> dict[str, Any]:
        """A checked value for every parameter. One named seed gets `seed`, unless it is given."""
        seeded = seed is not None and any(param.name == "seed" for param in self.params)
        return parse_all(self.params, {**({"seed": seed} if seeded else {}), **(given or {})})

    def definition(
        self, values: Values = NOTHING, extra: str | None = None, wearer: Wearer | None = None
    ) -> Definition:
        """Of its material, or else of one of its `extras`, whose map is then the colour."""
        if extra is None and not self.textured:
            raise SourceError("a scene has no maps. Define `texture(p)` too.", self.filename)
        role = "texture" if extra is None else _EXTRA + extra
        texture, height = (
            Parametric(self._parts.get(each, _UNDER_A_HEIGHT), tuple(self._takes.get(each, ())))
            for each in (role, "height")
        )
        raised = extra is None and "height" in self._parts
        arguments = self._arguments(values, role, *(["height"] if raised else []))
        wearers = [wearer] if wearer else []
        return Definition(texture, height if raised else None, arguments, wearers, self.raster_side)

    def graph(
        self,
        values: Values = NOTHING,
        extra: str | None = None,
        compiled: bool = True,
        wearer: Wearer | None = None,
        like: MaterialGraph | None = None,
    ) -> MaterialGraph:
        """That definition, traced. A slip in it shows here, with its line."""
        definition = self.definition(values, extra, wearer)
        with self.explained("texture" if "texture" in self._parts else "height"):
            return graph_of(definition, compiled, self.steady, like)

    def scene(self, values: Values = NOTHING) -> Scene | Flat | Definition:
        """Its own, which its function may give as a texture."""
        scene = self._parts["scene"]
        if "scene" in self._takes:
            with self.explained():
                scene = scene(**self._arguments(values, "scene"))
            if callable(scene):
                return Definition.of(_bound(scene))
            shapes = tuple(scene.shapes) if isinstance(scene, Scene) else ()
            if any(isinstance(leaf, partial) for leaf in leaves(shapes)):
                scene = replace(scene, shapes=map_leaves(_bound, shapes))
        if not isinstance(scene, Scene | Flat):
            wanted = "`scene` must be a pyrt.Scene, or a function that returns one"
            line = self._line_of("scene")
            raise SourceError(f"{wanted}, not {type(scene).__name__}.", self.filename, line)
        return scene

    def extent(self, values: Values = NOTHING) -> float:
        """The side of a slice that shows the texture well."""
        extent = self.view.extent
        with self.explained("VIEW"):
            if callable(extent):
                extent = extent(**self._arguments(values, "extent"))
            return float(stages.EXTENT.parse(extent))

    def explained(self, role: str | None = None) -> AbstractContextManager[None]:
        """Makes an error a SourceError: at its line of the file, or else at that of this part."""
        return explained(self.filename, self._line_of(role) if role else None)

    def _line_of(self, role: str) -> int | None:
        part = self._parts.get(role)
        code = getattr(inspect.unwrap(part), "__code__", None) if inspect.isfunction(part) else None
        return code.co_firstlineno if code else script.line_of(role, self.filename)

    def _arguments(self, values: Values, *roles: str) -> dict[str, Any]:
        """Those that the functions in these roles take."""
        checked = self.values(values)
        taken = {name for role in roles for name in self._takes.get(role, ())}
        return {p.name: p.argument(checked[p.name]) for p in self.params if p.name in taken}


def _bound(texture: T) -> T | Bound:
    """A partial's floats and tables become run-time inputs, so that a slider compiles nothing."""
    if isinstance(texture, partial) and not texture.args:
        return Bound(texture.func, **texture.keywords)
    return texture


def from_text(text: str | bytes, filename: str = "texture.py") -> TextureFile:
    """Runs the text as a texture file."""
    found, name = script.run(text, filename), os.path.splitext(os.path.basename(filename))[0]
    return from_globals(found, name, filename, text if isinstance(text, str) else "")


def from_globals(found: Values, name: str, filename: str = "", text: str = "") -> TextureFile:
    """From the names that a texture file has defined."""
    parts = {key: found[key] for key in ("texture", "scene", "VIEW") if key in found}
    if callable(found.get("height")):
        parts["height"] = found["height"]
    extras = script.extra_maps(found.get("MAPS"), filename)
    parts |= {_EXTRA + key: function for key, function in extras.items()}
    if "texture" not in parts and "scene" not in parts:
        own = {
            key: value
            for key, value in found.items()
            if inspect.isfunction(value) and value.__module__ == found["__name__"]
            if not key.startswith("_") and key != "height" and value.__code__.co_argcount
            if value not in extras.values()
        }
        if len(own) > 1 or not (own or "height" in parts):
            several = f" It has {', '.join(own)}: name one of them `texture`." if own else ""
            raise SourceError(f"define `texture(p)`, or a `scene`.{several}", filename)
        if own:
            parts["texture"] = own.popitem()[1]
    return TextureFile(name, parts, filename, text)
