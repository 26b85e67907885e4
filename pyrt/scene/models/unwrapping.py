"""New UVs for some of a model's faces, from xatlas."""

from __future__ import annotations

from collections.abc import Sequence
from importlib.util import find_spec
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...errors.notices import remedy
from ..cache import MODELS
from .model import Model
from .normals import Floats, Indices, distinct

MAX_TRIANGLES = 1_000_000  # which take over a minute
# The layout is the same for maps of any size, so that they can be used together.
RESOLUTION, PADDING = 1024, 10
_KEEP = "To bake on the UVs that it has, " + remedy(
    desktop="give --no-unwrap (unwrap=False in Python).", site="set UVs to “The model's own”."
)
_ENLARGED = 1000  # xatlas drops a face whose area is under a fixed tolerance
# Its time grows with the square of an island's faces, so a dense model's islands are kept small.
_DENSE, _ISLAND = 16_000, 1500


class Problem(NamedTuple):
    """All that xatlas is told. A tab hands it to the WebAssembly build."""

    points: Floats
    triangles: NDArray[np.uint32]
    largest_island: float  # by area; 0 for no limit


def problem(model: Model, faces: Indices) -> Problem:
    if len(faces) > MAX_TRIANGLES:
        raise ValueError(
            f"The model has {len(faces):,} triangles to unwrap, and the most is "
            f"{MAX_TRIANGLES:,}. Decimate it, or give it UVs in a modeller. {_KEEP}"
        )
    corners = model.points[model.faces[faces]].reshape(-1, 3)
    chosen, triangles = distinct(corners)  # the file's own seams are not kept
    most = _ISLAND if len(faces) > _DENSE else 0
    island = most * float(model.areas[faces].mean()) * _ENLARGED**2
    return Problem(corners[chosen] * _ENLARGED, triangles.reshape(-1, 3).astype(np.uint32), island)


def solve(problems: Sequence[Problem]) -> list[Floats]:
    """The UVs of each triangle's corners, in [0, 1]. A browser puts its own function here."""
    return list(map(_by_xatlas, problems))


def _by_xatlas(given: Problem) -> Floats:
    if not find_spec("xatlas"):
        raise ValueError(
            "The model needs unwrapping, which takes xatlas. Run `pip install xatlas`, or give "
            f"the model UVs in a modeller. {_KEEP}"
        )
    import xatlas

    key = "unwrapping", getattr(xatlas, "__version__", None), given
    return MODELS.arrays(key, lambda: (_unwrapped(given),))[0]


def _unwrapped(given: Problem) -> Floats:
    import xatlas

    atlas, charts, packing = xatlas.Atlas(), xatlas.ChartOptions(), xatlas.PackOptions()
    charts.max_chart_area = given.largest_island
    packing.resolution, packing.padding = RESOLUTION, PADDING
    atlas.add_mesh(given.points, given.triangles)
    atlas.generate(charts, packing)
    _, triangles, uv = atlas.get_mesh(0)
    return np.asarray(uv[triangles], np.float32)
