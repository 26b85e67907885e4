"""The options of a page that are not the picture's own, and parameters as JSON."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

from ..library.params import DENOISE, HEIGHT, SAMPLES, WIDTH, Param, Value, parse_all
from ..maths.vec import Vec3

# Above 8K. A tab holds about 30 bytes for each, and as many again while it saves a file.
MAX_PIXELS = 48_000_000

FIT = Param("fit", "bool", False, label="Fit to window")
BACKEND = Param(
    "backend", "choice", "auto", choices=("auto", "webgpu", "wasm", "numpy"), label="Back end"
)
WORKERS = Param("workers", "int", 0, 0, 64, label="Workers", help="0 takes one for each core.")


def image_params(width: int, height: int, samples: int) -> tuple[Param, ...]:
    """With a page's own defaults."""
    return (
        WIDTH._replace(default=width),
        HEIGHT._replace(default=height),
        FIT,
        SAMPLES._replace(default=samples),
        DENOISE,
        BACKEND,
        WORKERS,
    )


def parse(params: Iterable[Param], given: Mapping[str, object]) -> tuple[dict[str, Any], list[str]]:
    """Every option's value, and a notice for each name that is none.

    An unknown name is no error, because other sites add their own to links. The error for bad
    values has a line for each.
    """
    known = {param.name: param for param in params}
    values, unknown, faults = parse_all(known.values(), {}), [], []
    for name, value in given.items():
        if not (param := known.get(name.lower().replace("-", "_"))):
            unknown.append(name)
            continue
        try:
            values[param.name] = param.parse(value)
        except ValueError as error:
            faults.append(str(error))
    if faults:
        raise ValueError("\n".join(faults))
    if values["width"] * values["height"] > MAX_PIXELS:
        raise ValueError(
            f"width × height must be at most {MAX_PIXELS:,} pixels in a browser, "
            f"not {values['width']} × {values['height']}."
        )
    options = ", ".join(known)
    return values, [f"{name!r} is ignored. This page's options are {options}." for name in unknown]


def to_json(param: Param, value: Value) -> Value | list[float]:
    """A parsed value in a form that `param.parse` reads back. A colour is #rrggbb if it can be."""
    if not isinstance(value, Vec3):
        return value
    text = param.hex(value)
    # The build and the tab both work out a default, and their powers may differ in the last bit.
    return text if [*Vec3(text)] == [*value] else [float(f"{part:.12g}") for part in value]


def describe(param: Param) -> dict[str, object]:
    """What web/ui/controls.js makes a control from."""
    return {**param._asdict(), "default": to_json(param, param.parse(param.default))}
