"""What a texture file's VIEW says."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from ..errors import checks
from . import looks
from .params import SAMPLES, parse_all
from .sizes import parse_size
from .stages import EXTENT, OFFSET, OPTIONS, PLANE, PROJECTION, UP


class ViewDefaults(NamedTuple):
    """VIEW is a view's name, or a dict of these fields."""

    name: str
    only: bool = False  # whether the other views are left out
    size: tuple[int, int] = (960, 540)  # of a render
    samples: int = 64
    extent: float | Callable[..., float] = EXTENT.default  # or a function of parameters
    pitch: tuple[float, ...] | None = None  # the ends of the camera's sliders
    zoom: tuple[float, ...] | None = None
    sky: str | os.PathLike[str] | None = None  # these four are defaults for the options in `looks`
    sky_rotation: float | None = None
    tonemap: str | None = None
    exposure: float | None = None
    plane: str | None = None  # these two, with `extent`, place a slice
    offset: float = OFFSET.default
    projection: str | None = None  # of its maps
    model: str | os.PathLike[str] | None = None  # what it is shown on, if the view is "model"
    parts: str | Sequence[str] | None = None
    up: str | None = None
    options: Mapping[str, object] = MappingProxyType({})  # defaults in this view alone

    @staticmethod
    def read(given: object, names: Sequence[str]) -> ViewDefaults:
        """`names` are the views that the file can have, the usual one first."""
        pairs = given.items() if isinstance(given, Mapping) else [("name", given)]
        fields: dict[str, Any] = {
            checks.choice("A key of VIEW", key, ViewDefaults._fields): value for key, value in pairs
        }
        if (model := fields.get("model")) is not None and "ball" in names:
            if not isinstance(model, str | os.PathLike):
                raise ValueError(f"VIEW's model is a file's path, not {model!r}.")
            names = ["model", *names]
        fields = {key: value for key, value in fields.items() if value is not None}
        view = ViewDefaults(**{"name": names[0], **fields})
        name = checks.choice("VIEW", view.name, names)
        if name != "model" and model is not None:
            raise ValueError(f"VIEW's model takes the place of the {name} view. Give only one.")
        for param in OPTIONS["scene" if name == "flat" else name]:
            if param.name in ("pitch", "zoom") and (ends := fields.get(param.name)) is not None:
                if not isinstance(ends, tuple | list) or len(ends) != 2:
                    raise ValueError(f"VIEW's {param.name} must be a pair of ends, not {ends!r}.")
                view = view._replace(**{param.name: tuple(map(param.parse, ends))})  # type: ignore[arg-type]
        if not isinstance(view.sky, str | os.PathLike | None):
            raise ValueError(f"VIEW's sky is a name or a panorama's path, not {view.sky!r}.")
        for param in (*looks.OPTIONS, PLANE, OFFSET, PROJECTION, UP):
            if fields.get(param.name) is not None:
                view = view._replace(**{param.name: param.parse(fields[param.name])})  # type: ignore[arg-type]
        if not callable(view.extent):
            EXTENT.parse(view.extent)
        samples = SAMPLES.parse(view.samples)
        options = _own_options(name, view.options)
        return view._replace(
            name=name, size=parse_size(view.size), samples=samples, options=options
        )


def _own_options(view: str, given: object) -> dict[str, object]:
    if not isinstance(given, Mapping):
        raise ValueError(f"VIEW's options are a dict such as {{'yaw': 30}}, not {given!r}.")
    # The slice, and the lit views' tone map and exposure, have keys of their own.
    params = [param for param in OPTIONS[view] if param not in (PLANE, EXTENT, OFFSET)]
    params += [looks.TONEMAP, looks.EXPOSURE] if view == "flat" else []
    names = [checks.choice("An option in VIEW", key, [p.name for p in params]) for key in given]
    values = parse_all(params, dict(zip(names, given.values(), strict=True)))
    return {name: values[name] for name in names}
