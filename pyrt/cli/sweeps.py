"""`--seed A:B` and `--NAME A:B:COUNT`: the variants that one command makes."""

from __future__ import annotations

import math
from argparse import ArgumentTypeError, Namespace
from collections.abc import Sequence
from contextlib import AbstractContextManager
from decimal import Decimal
from itertools import product
from typing import NamedTuple

from ..backends import native
from ..library.params import SEED, Param
from ..library.texture_file import Values
from ..tracing.recording import holding
from .arguments import is_on
from .parser import Parser

MAX_VARIANTS = 1000


class Sweep(NamedTuple):
    """`name` is a parameter's, or None for `--seed`. The values are text, as a user types them."""

    name: str | None
    values: Sequence[str]


class Variant(NamedTuple):
    """`suffix` ends the stem of its files, and `labels` say the same on a sheet."""

    seed: int | None
    params: Values
    suffix: str
    labels: tuple[str, ...]


def add_options(parser: Parser, seed_help: str) -> None:
    said = f"{seed_help}; 0:4 writes variants 0, 1, 2 and 3"
    parser.add_argument("--seed", type=_seeds, metavar="N|A:B", help=said)
    said = "puts the variants of --seed A:B and --PARAMETER A:B:COUNT on one labelled picture"
    parser.add_yielding("--sheet", help=said)


def _seeds(text: str) -> int | range:
    first, colon, last = text.partition(":")
    try:
        if not colon:
            return int(SEED.parse(text))
        seeds = range(SEED.parse(first.strip() or 0), SEED.parse(last))
    except ValueError as error:
        said = f"{str(error).rstrip('.')}, or a range such as 0:4"
        raise ArgumentTypeError("write A:B, with no count" if ":" in last else said) from None
    if not 1 <= len(seeds) <= MAX_VARIANTS:
        raise ArgumentTypeError(
            f"a range holds 1 to {MAX_VARIANTS} seeds, without its end: 0:4 is 0, 1, 2 and 3"
        )
    return seeds


def sweeps(arguments: Namespace) -> list[Sweep]:
    """The seeds, and then the parameters in the command's order. Only numbers are swept."""
    file, found = arguments.file, []
    known = {param.name: param for param in file.params}
    if isinstance(arguments.seed, range):
        if "seed" not in known or "seed" in arguments.params:
            raise ValueError(
                f"Variants would all be the same: {file.name} needs a parameter named seed, as in "
                "`def texture(p, seed=0)`, that --set does not fix."
            )
        for end in (arguments.seed[0], arguments.seed[-1]):
            known["seed"].parse(end)
        found.append(Sweep(None, list(map(str, arguments.seed))))
    for name, text in arguments.params.items():
        if known[name].kind in ("int", "float") and ":" in text:
            found.append(Sweep(name, _steps(known[name], text)))
    counts = [len(sweep.values) for sweep in found]
    if math.prod(counts) > MAX_VARIANTS:
        raise ValueError(
            f"These sweeps make {' × '.join(map(str, counts))} = {math.prod(counts)} variants. "
            f"One command makes at most {MAX_VARIANTS}."
        )
    if is_on(arguments, "sheet") and not found:
        raise ValueError(
            "--sheet lays out variants. Ask for some, with --seed A:B or --PARAMETER A:B:COUNT."
        )
    return found


def _steps(param: Param[float], text: str) -> list[str]:
    """Even steps, rounded to three digits of a step, so that a short name gives the exact value."""
    *ends, last = (part.strip() for part in text.split(":"))
    if len(ends) != 2 or not (last.isdecimal() and 2 <= float(last) <= MAX_VARIANTS):
        raise ValueError(
            f"To sweep {param.name}, write A:B:COUNT with a COUNT from 2 to {MAX_VARIANTS}, not "
            f"{text!r}. 0:1:3 is 0, 0.5 and 1."
        )
    (start, stop), count = (Decimal(repr(param.parse(end))) for end in ends), int(last)
    step = (stop - start) / (count - 1)
    unit = Decimal(1).scaleb(0 if param.kind == "int" else step.adjusted() - 2)
    between = (round((start + k * step) / unit) * unit for k in range(1, count - 1))
    values = [repr(float(x) + 0.0).removesuffix(".0") for x in (start, *between, stop)]
    if (distinct := len(set(values))) < count:
        kind = "whole number" if param.kind == "int" else "number"
        raise ValueError(
            f"{param.name} has only {distinct} {kind}{'s' if distinct > 1 else ''} from "
            f"{values[0]} to {values[-1]}, too few for {count} variants."
        )
    return values


def variants(arguments: Namespace) -> list[Variant]:
    """Every combination, with the first sweep changing fastest. With no sweep there is one."""
    swept, found = sweeps(arguments), []
    for values in product(*(sweep.values for sweep in reversed(swept))):
        chosen = dict(zip((sweep.name for sweep in swept), reversed(values), strict=True))
        found.append(
            Variant(
                int(chosen[None]) if None in chosen else arguments.seed,
                arguments.params | {name: value for name, value in chosen.items() if name},
                "".join(f"_{name}_{x}" if name else f"_{x}" for name, x in chosen.items()),
                tuple(f"{name or 'seed'} {value}" for name, value in chosen.items()),
            )
        )
    return found


def compiling(variant: Variant, every: Sequence[Variant]) -> AbstractContextManager[None]:
    """The first compiles for them all. If each needs a kernel of its own, that is wasted once."""
    return holding(native.repeats, len(every) if variant is every[0] else 1)
