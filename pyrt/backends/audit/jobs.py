"""Audits the user's textures in a job, at the points where its picture reads them."""

from __future__ import annotations

from collections.abc import Hashable
from contextlib import suppress
from itertools import islice

import numpy as np

from ...errors.notices import collected
from ...integrator import Job
from ...maths.vec import Vec3
from ...shading.material import Material
from ...shading.raster_settings import blank_rasters
from ...shading.sightings import sightings
from ...shading.texture import Texture
from ...tracing.tracer import is_traced
from ..numpy import rehearsal, rehearse
from .agreement import disagreement
from .functions import Functions, remembered
from .independence import dependence
from .points import texture_trial
from .trials import POINTS, Trial, unchecked

BOUNCES = 3  # to find a texture that shows only in a mirror


def check_agreement(job: Job, version: Hashable = None) -> list[str]:
    """For a job that compiles. `version` is whatever else tells that its code has changed."""

    def audit(functions: Functions) -> list[str | None]:
        try:
            trials = _trials(job, functions)
        except Exception as error:
            return [unchecked(error, functions.home)]
        return [trial.verdict(disagreement) for trial in trials]

    return remembered(job, version, audit)


def check_independence(job: Job, version: Hashable = None) -> list[str]:
    """For a job on NumPy. A tracer refuses for itself to look across points."""

    def audit(functions: Functions) -> list[str | None]:
        verdicts = [trial.verdict(dependence) for trial in _trials(job, functions)]
        if any(verdicts):  # a plain bug raises its own error here, and needs no warning
            rehearse(job, POINTS)
        return verdicts

    return remembered(job, (dependence, version), audit)


def check_texture(texture: Texture | Material) -> list[str]:
    """For a texture that compiles, and is in no picture."""
    trial = texture_trial(texture)
    verdict = trial.verdict(disagreement) if trial.functions else None
    return [verdict] if verdict else []


class _AllFound(Exception):
    """Ends a rehearsal before it calls the last of the functions."""


def _trials(job: Job, functions: Functions) -> list[Trial]:
    """One for each outermost call that runs code which no earlier trial does."""
    untried, trials = set(functions), []
    traced: list[Texture] = []  # these get a trial only if no call on real points follows

    def add(texture: Texture, p: Vec3 | None) -> None:
        if own := untried & Functions(texture).keys():
            untried.difference_update(own)
            trials.append(texture_trial(texture, p))

    def note(texture: Texture, p: Vec3) -> None:
        if is_traced(*p):
            return traced.append(texture)
        add(texture, p)
        if not untried:
            raise _AllFound

    with (
        np.errstate(all="ignore"),
        blank_rasters(),
        collected(),
        sightings(note),
        suppress(_AllFound),
    ):
        for _ in islice(rehearsal(job, POINTS), 1 + BOUNCES):
            for texture in traced:
                add(texture, None)
            if not untried:
                break
    return trials
