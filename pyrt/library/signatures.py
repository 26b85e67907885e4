"""Reads a texture file's parameters from the signatures of its functions."""

from __future__ import annotations

import inspect
import os
from collections.abc import Callable, Mapping
from typing import Annotated, Any, Literal, get_args, get_origin

from ..errors import checks
from ..maths.colors import is_color
from ..maths.vec import Vec3
from .params import Control, Param, Range


def share(found: dict[str, Param], function: Callable[..., object]) -> None:
    """Adds a function's parameters to those of the file's other functions."""
    for param in parameters(function):
        first = found.setdefault(param.name, param)
        if first.default != param.default:
            raise ValueError(
                f"the functions share {param.name}, so it needs one default, not "
                f"{first.default!r} and {param.default!r}."
            )
        if param.limited and not first.limited:
            found[param.name] = param


def taken(function: Callable[..., object], params: Mapping[str, Param], point: bool) -> list[str]:
    """The parameters that a function takes, after its point if it has one."""
    arguments = list(inspect.signature(function).parameters.values())
    if point and not arguments:
        raise ValueError(f"it must take a point: def {function.__name__}(p).")
    arguments = arguments[1:] if point else arguments
    for argument in arguments:
        if argument.name in params:
            _check_relations(params[argument.name], params)
        elif argument.default is argument.empty and "*" not in str(argument):
            raise ValueError(f"give {argument.name} a default: {argument.name}=1.0.")
    return [argument.name for argument in arguments if argument.name in params]


def parameters(function: Callable[..., object]) -> tuple[Param, ...]:
    """The keyword arguments whose default is a number, a flag, a colour, a choice or an image."""
    arguments = inspect.signature(function, eval_str=True).parameters.values()
    file = getattr(getattr(inspect.unwrap(function), "__code__", None), "co_filename", "")
    folder = os.path.dirname(file) if os.path.isfile(file) else ""
    found = (_from_argument(a, folder) for a in arguments if a.default is not a.empty)
    return tuple(param for param in found if param)


def _from_argument(argument: inspect.Parameter, folder: str) -> Param | None:
    """An image that is the default lies in `folder`."""
    name, default, kind = argument.name, argument.default, argument.annotation
    kind, *notes = get_args(kind) if get_origin(kind) is Annotated else (kind,)
    limits = next((Range(*note) for note in notes if isinstance(note, tuple)), None)
    control = next((note for note in notes if isinstance(note, Control)), Control())
    common: dict[str, Any] = {
        "label": str(control.label) or name.replace("_", " ").capitalize(),
        "help": next((note for note in notes if isinstance(note, str)), ""),
        "plays": checks.number("plays", control.plays, 0),
        **_relations(control),
    }
    if get_origin(kind) is Literal:
        param = Param(name, "choice", default, choices=get_args(kind), **common)
    elif isinstance(default, bool):
        param = Param(name, "bool", default, **common)
    elif isinstance(default, Vec3 | tuple) and len(default) == 3:
        if not all(isinstance(part, int | float) and 0 <= part <= 1 for part in default):
            return None
        param = Param(name, "color", tuple(default), **common)
    elif isinstance(default, str) and (kind is Vec3 or (default[:1] == "#" and is_color(default))):
        # A bare word such as "gold" may be any setting, so only its annotation makes it a colour.
        param = Param(name, "color", default, **common)
    elif isinstance(default, int | float):
        whole = isinstance(default, int) and kind is not float
        reach = 4 * abs(default) or (100 if whole else 1)
        least = 1 if whole and default > 0 else 0
        span = limits or Range(-reach if default < 0 else least, reach)
        common["limited"] = bool(limits)
        param = Param(name, "int" if whole else "float", default, *span, **common)
    elif isinstance(default, str | None) and _is_image(kind):
        path = os.path.join(folder, os.path.expanduser(default)) if default else ""
        param = Param(name, "image", path, **common)
    else:
        return None
    if param.plays and not (param.kind == "float" and limits):
        raise ValueError(f"{name} plays, so it must be a float with a Range to go round.")
    param.parse(default)  # a default outside its own range is the author's slip: say so now
    return param


def _is_image(kind: object) -> bool:
    """Whether an annotation is ImageTexture, or that or None."""
    if kind is inspect.Parameter.empty:
        return False
    from ..shading.image_texture import ImageTexture  # a page's first picture seldom needs it

    return kind in (ImageTexture, ImageTexture | None)


def _relations(control: Control) -> dict[str, Any]:
    """A Control's `needs` and `slider`, as a Param holds them."""
    needs, slider = control.needs or {}, control.slider
    if not isinstance(needs, Mapping) or not all(
        wanted is True or isinstance(wanted, list | tuple) for wanted in needs.values()
    ):
        raise ValueError(f"needs must be like {{'style': ['dots'], 'depth': True}}, not {needs!r}.")
    if slider is not None:
        if not isinstance(slider, list | tuple) or len(slider) != 2:
            raise ValueError(f"slider must be a pair of ends such as (0, 'outer'), not {slider!r}.")
        low, high = (
            e if isinstance(e, str) else checks.number("A slider's end", e) for e in slider
        )
        slider = low, high
    pairs = ((name, () if wanted is True else tuple(wanted)) for name, wanted in needs.items())
    return {"needs": tuple(pairs), "slider": slider}


def _check_relations(param: Param, params: Mapping[str, Param]) -> None:
    ends = [(end, ()) for end in param.slider or () if isinstance(end, str)]
    for name, choices in (*param.needs, *ends):
        if name not in params:
            raise ValueError(f"{param.name}'s Control names {name!r}, which is no parameter.")
        for choice in choices:
            if choice not in params[name].choices:
                raise ValueError(f"{param.name}'s Control needs {choice!r}, no choice of {name}.")
