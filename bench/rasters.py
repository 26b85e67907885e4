"""Rasters' filters on one thread: against SciPy, in the cobbles' bake, and against size."""

import time
import tracemalloc
from collections.abc import Callable
from functools import partial
from unittest import mock

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

import pyrt
from pyrt.rasters import cache, regions

from .common import print_table

SIDE, TENTH = 2048, 648  # the first has ten times the texels
Floats = NDArray[np.float32]
Mask = NDArray[np.bool]
Work = Callable[[], object]

FILTERS: dict[str, Callable[[pyrt.Raster], pyrt.Raster]] = {
    "blurred(0.01)": lambda raster: raster.blurred(0.01),
    "distance()": lambda raster: raster.distance(),
    "bevelled(0.02)": lambda raster: raster.bevelled(0.02),
    "regions().random()": lambda raster: raster.regions().random(),
    "occlusion(0.05)": lambda raster: raster.occlusion(0.05),
}


def afresh(work: Work) -> None:
    """With no raster kept from before."""
    with mock.patch.object(cache, "_recent", {}), cache.Lease(workers=1).in_use():
        work()


def seconds(work: Work, runs: int = 5) -> float:
    times = []
    for _ in range(runs):
        start = time.process_time()
        afresh(work)
        times.append(time.process_time() - start)
    return min(times)


def peak(work: Work) -> int:
    """The most bytes that it holds at once."""
    tracemalloc.start()
    try:
        afresh(work)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def cells(side: int) -> Floats:
    edge = pyrt.noise.Worley(0, "edge", frequency=12, period=1)
    return pyrt.Raster(lambda uv: edge(uv) > 0.04, side).values


def masks() -> dict[str, Mask]:
    noise = np.random.default_rng(0).random((SIDE, SIDE))
    y, x = np.indices(noise.shape) - SIDE / 2
    radius, stones = np.hypot(x, y), cells(SIDE) > 0.5
    return {
        "Stones": stones,
        "Their joints": ~stones,
        "40 points": noise < 1e-5,
        "Noise, 20% set": noise < 0.2,
        "Noise, 50% set": noise < 0.5,
        "Noise, 99% set": noise < 0.99,
        "A round hole": radius > 0.48 * SIDE,
        "A spiral of 60 turns": np.sin(radius * 0.37 + np.arctan2(y, x)) > 0,
    }


def filtering(name: str, values: Floats) -> Work:
    raster = pyrt.Raster(values)
    return lambda: FILTERS[name](raster).values


def scipy_tints(mask: Mask) -> Floats:
    labels, count = ndimage.label(mask)
    nearest = ndimage.distance_transform_edt(~mask, return_distances=False, return_indices=True)
    return np.asarray(
        np.random.default_rng(0).random(count + 1, np.float32)[labels[tuple(nearest)]]
    )


def pair(ours: Work, theirs: Work) -> str:
    return f"{1e3 * seconds(ours):.0f} / {1e3 * seconds(theirs, 3):.0f}"


def blur_row(values: Floats, sigma: float) -> list[str]:
    def cell(wrap: bool, mode: str) -> str:
        raster = pyrt.Raster(values, wrap=wrap)
        theirs = partial(ndimage.gaussian_filter, values, sigma, mode=mode)
        return pair(lambda: raster.blurred(sigma / SIDE).values, theirs)

    return [f"σ = {sigma:g} texels", cell(True, "wrap"), cell(False, "nearest")]


def mask_row(name: str, mask: Mask) -> list[str]:
    values = mask.astype(np.float32)
    return [
        name,
        pair(filtering("distance()", values), partial(ndimage.distance_transform_edt, ~mask)),
        pair(partial(regions.labelled, mask, False), partial(ndimage.label, mask)),
        pair(filtering("regions().random()", values), partial(scipy_tints, mask)),
    ]


def cobbles_row(side: int, samples: int) -> list[str]:
    bake = partial(pyrt.bake, "mossy_cobbles", "all", side, samples=samples, workers=1)
    whole = seconds(bake, 3)
    with mock.patch.multiple(
        pyrt.Raster, blurred=lambda self, _: self, slope_blurred=lambda self, *_: self
    ):
        plain = seconds(bake, 3)
    return [f"{side}², {samples}", f"{plain:.2f}", f"{whole:.2f}", f"{whole / plain:.2f}"]


def growth_row(name: str, joints: bool = False) -> list[str]:
    works = [filtering(name, abs(cells(side) - joints)) for side in (TENTH, SIDE)]
    (short, long), (small, large) = map(seconds, works), map(peak, works)
    label = f"`{name}` of their joints" if joints else f"`{name}`"
    times = f"{1e3 * short:.1f}, {1e3 * long:.0f}", f"{long / short:.1f}"
    return [label, *times, f"{small / 1e6:.1f}, {large / 1e6:.0f}", f"{large / small:.1f}"]


def main() -> None:
    values = np.random.default_rng(0).random((SIDE, SIDE), np.float32)
    print_table(
        (f"Blur of {SIDE}², ms: pyrt / SciPy", "Wrapped", "Clamped"),
        (blur_row(values, sigma) for sigma in (0.5, 2, 8, 32, 128)),
    )
    print_table(
        (f"Mask of {SIDE}², ms: pyrt / SciPy", "`distance()`", "Labels", "`regions().random()`"),
        (mask_row(*each) for each in masks().items()),
    )
    print_table(
        (
            "`mossy_cobbles`, all maps: size and samples",
            "With no blurs, s",
            "With both, s",
            "Ratio",
        ),
        map(cobbles_row, (512, SIDE, SIDE), (1, 1, 16)),
    )
    print_table(
        (f"Stones at {TENTH}² and {SIDE}²", "Time, ms", "Ratio", "Peak, MB", "Ratio"),
        [
            *map(growth_row, FILTERS),
            growth_row("distance()", True),
            growth_row("regions().random()", True),
        ],
    )


if __name__ == "__main__":
    main()
