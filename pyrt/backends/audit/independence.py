"""Checks that a point's value does not depend on which others share its batch."""

from __future__ import annotations

import numpy as np

from ...errors.location import Location, locate
from ...errors.refusals import refusals
from ...tracing.symbolic import USE_A_RASTER
from ...tracing.tracer import TraceError
from .agreement import DRAWS, Traced
from .trials import LooksAcrossPoints, Trial, apart, margins

FEW = 29  # points: as a tile sees only its own corner of the picture
_STATISTICS = (
    r"\b(a?min|a?max|mean|median|sum|std|var|ptp|percentile|quantile|norm|cumsum|sort|argsort|roll"
    r"|diff|gradient|linspace|arange|convolve|\w+_filter)\((?!.*axis=-1)"
)

_ACROSS = (
    "this looks across points, but a texture gets them in batches and in no fixed order, so the "
    "picture would have seams. Scale by fixed numbers, as in (h - low) / (high - low), and take a "
    f"slope with pyrt.gradient(f). {USE_A_RASTER}"
)
_STOPS = (
    "this asks one answer of all the points in a batch, so the picture would have seams. To stop "
    "each point where its own work is done, write pyrt.loop(count, body, state, proceed)."
)
_RANDOM = (
    "these random numbers do not belong to a point, so the picture changes with its size, its "
    "samples and its workers. Write pyrt.noise.hash(cell, seed)."
)


def dependence(trial: Trial) -> str | None:
    """Refuses code that looks across points. Mere random numbers get a warning."""
    whole = trial.on_numpy()
    margin, ranked = margins(whole), np.argsort(np.nan_to_num(whole).sum(axis=0))
    # The darkest and the brightest have other neighbours, and other statistics, than all have.
    for batch in ranked[:FEW], ranked[-FEW:]:
        if apart(whole[:, batch], trial.on_numpy(batch), margin[:, batch]).sum() > 1:
            break
    else:
        return None
    functions = trial.functions
    statistics, draws = functions.lines(_STATISTICS), functions.lines(DRAWS)
    stops = functions.lines(r"\b(all|any)\(")
    line = _untraceable_line(trial) if statistics or stops else None
    if line and line in stops:
        raise LooksAcrossPoints(_STOPS, *line)
    if line and line in statistics and line not in draws:
        raise LooksAcrossPoints(_ACROSS, *line)
    # A generator that is seeded within the function repeats itself, but shows in the text.
    if draws or (not statistics and apart(whole, trial.on_numpy(), margin).any()):
        return f"{next(iter(draws), functions.home)}{_RANDOM}"
    raise LooksAcrossPoints(_ACROSS, *next(iter(statistics), functions.home))


def _untraceable_line(trial: Trial) -> Location:
    """A tracer tells `h.max()`, which it refuses, from the largest of a vector's components."""
    try:
        with refusals():
            Traced(trial)
    except TraceError as error:
        return locate(error)
    return Location()
