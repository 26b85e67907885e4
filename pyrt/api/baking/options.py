"""The options of `bake`, and their checks. Its docstring explains each."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import TypedDict

from ...backends.driver import Progress
from ...backends.executors import count_workers
from ...errors import checks
from ...library.params import Param
from ...library.sizes import BY
from ...library.texture_file import Values
from ...library.view import ModelOrPath, Parts
from ..renderer import Work

Numbers = float | str | Sequence[float]  # one, or several in a sequence or in text

CONVENTIONS = ("opengl", "directx")
MAX_SAMPLES = 4096
MESH_SIZE = Param("mesh_size", "int", 512, 1, 1024)  # as usual, 19 MB; at most, 2 million triangles
USUAL_SIDE, USUAL_SAMPLES = 1024, 16


class Placement(TypedDict, total=False):
    """Where a map lies, if it is on no model."""

    projection: str | None
    plane: str | None
    extent: Numbers | None
    offset: Numbers | None
    seamless: bool | None
    shared_edges: bool
    displace: bool
    mesh_size: int | str | None


class BakeOptions(Placement, Work, total=False):
    model: ModelOrPath | None
    parts: Parts
    up: str | None
    unwrap: bool | None
    convention: str
    strength: float | None
    levels: Numbers | None
    params: Values | None
    seed: int | None
    samples: int | None
    progress: Progress | None


class BakeSettings:
    """The options that say how texels are computed, wherever they lie."""

    def __init__(self, options: BakeOptions) -> None:
        samples = options.get("samples")
        self.adapts = samples is None
        self.samples = checks.whole(
            "samples", USUAL_SAMPLES if self.adapts else samples, 1, MAX_SAMPLES
        )
        self.convention = checks.choice(
            "convention", options.get("convention", "opengl"), CONVENTIONS
        )
        self.work = Work(
            backend=options.get("backend", "auto"),
            workers=options.get("workers"),
            executor=options.get("executor"),
        )
        self.workers = count_workers(options.get("workers"))
        self.displace, self.mesh_size = bool(switch(options, "displace")), None
        if (cells := options.get("mesh_size")) is not None:
            self.mesh_size = int(MESH_SIZE.parse(cells))
            if not self.displace:
                raise ValueError("A mesh size is for a displaced mesh. Ask to displace too.")
        self.strength: float | None = None
        self.levels: tuple[float, float] | None = None
        if (strength := options.get("strength")) is not None:
            self.strength = checks.number("strength", strength, -1e6, 1e6)
        if (levels := options.get("levels")) is not None:
            black, white = numbers(Param("levels", "float", 0, limited=False), levels, (2,))
            if black == white:
                raise ValueError("levels must be two different numbers: black's and white's.")
            self.levels = black, white


def switch(options: Mapping[str, object], name: str) -> bool | None:
    """None if it is not given."""
    value = options.get(name)
    return None if value is None else bool(Param(name, "bool", False).parse(value))


def numbers(param: Param[float], value: Numbers, counts: tuple[int, ...]) -> list[float]:
    if isinstance(value, str) and counts == (1, 2) and re.fullmatch(r"\d+,\d+", value.strip()):
        decimal, pair = (value.strip().replace(",", mark) for mark in ".x")
        raise ValueError(
            f"{param.name} {value!r} is ambiguous. Write {decimal} for one number, or {pair} for "
            "a width and a height."
        )
    given = re.split(BY, value.strip("()[] ").lower()) if isinstance(value, str) else value
    parts = list(given) if isinstance(given, Iterable) else [given]
    if len(parts) not in counts:
        wanted = " or ".join(map(str, counts))
        raise ValueError(f"{param.name} must be {wanted} numbers, not {value!r}.")
    return [param.parse(part) for part in parts]
