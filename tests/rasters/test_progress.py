"""What a caller's `progress` hears while a raster is filled."""

import numpy as np
import pytest

import pyrt
from pyrt.rasters import cache


def heat(p):
    start = pyrt.Raster(lambda uv: uv.x > 0.5, 16)
    return start.iterated(lambda at: (at(-1, 0) + at(1, 0)) / 2, 10)(p.uv)


JOBS = {
    "render": lambda **more: pyrt.render(heat, 8, 8, 1, view="flat", **more),
    "bake": lambda **more: pyrt.bake(heat, size=8, samples=1, **more),
}


@pytest.fixture(autouse=True)
def empty_cache():
    cache._recent.clear()
    cache._alive.clear()


@pytest.mark.parametrize("job", JOBS)
def test_each_step_of_a_raster_is_told_and_only_the_jobs_end_is_all_done(job):
    shares = []
    JOBS[job](progress=lambda done, total: shares.append(done / total))
    assert np.isin(np.arange(10) / 10, shares).all()
    assert shares.index(1) == len(shares) - 1


@pytest.mark.parametrize("job", JOBS)
def test_progress_can_stop_a_raster(job):
    def stop(done, total):
        if 0 < done < total:
            raise TimeoutError

    with pytest.raises(TimeoutError):
        JOBS[job](progress=stop)


def test_an_animations_progress_is_called_during_a_raster_but_never_falls():
    def spreading(p, edge=0.5):
        start = pyrt.Raster(lambda uv: uv.x > edge, 16)
        return start.iterated(lambda at: (at(-1, 0) + at(1, 0)) / 2, 10)(p.uv)

    calls = []
    settings = {"size": 8, "frames": 3, "samples": 1, "view": "flat", "loop": ("edge", 0.2, 0.7)}
    list(pyrt.animate(spreading, progress=lambda *x: calls.append(x), **settings))
    assert calls == sorted(calls) and {total for _, total in calls} == {3 * 64}
    assert calls.count((64, 3 * 64)) > 10
