import inspect
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import pyrt
from pyrt.backends.program import Program
from pyrt.images.maps import LOBES
from pyrt.integrator import Job
from pyrt.library import presets
from pyrt.library.loading import load
from pyrt.library.signatures import parameters
from pyrt.library.slices import Slice
from pyrt.library.view import View
from pyrt.shading.definition import Definition
from pyrt.shading.interaction import SurfaceInteraction
from pyrt.shading.raster_settings import rasters_of
from pyrt.shading.texture import Bound
from pyrt.shading.unlit import look, maps_at
from tools import playground

P = np.random.default_rng(4).uniform(-1, 1, (1500, 3)).astype(np.float32)

# Where the pattern is, if not in the colour.
PATTERNED = {
    "lava": "emission",
    "velvet": "sheen",
    "frosted_glass": "roughness",
    "wet": "roughness",
}
each_preset = pytest.mark.parametrize("name", presets.NAMES)


@pytest.fixture(autouse=True)
def _small_rasters():
    with rasters_of(96):
        yield


def texture_of(name):
    exec(presets.source(name), found := {})
    return found["texture"]


def maps(p, texture):
    material = Definition.of(texture)
    others = maps_at(
        material, ["height", "roughness", "metallic", "emission", *LOBES, "occlusion"], p
    )
    return look(p, material), *(channel for each in others for channel in each)


def eager(texture, p, surface=None, **values):
    at = SurfaceInteraction.on(surface, pyrt.Vec3(*p.T)) if surface else pyrt.Vec3(*p.T)
    color, *others = maps(at, Bound(texture, **values))
    return np.column_stack(np.broadcast_arrays(*color, *others))


def test_every_file_is_listed_and_none_is_imported_with_pyrt():
    files = {path.stem for path in Path(presets.__file__).parent.glob("[!_]*.py")}
    assert files == set(presets.NAMES) and len(files) >= 12
    code = "import pyrt, sys; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "pyrt.noise" in loaded and not {"pyrt.library.presets", "pyrt.noise.worley"} & {*loaded}


def test_a_name_is_taken_as_people_type_it():
    assert presets.source(" Cracked-Earth ") == presets.source("cracked_earth")
    with pytest.raises(ValueError, match="veined_marble, wood"):
        presets.source("../jit")


@each_preset
@pytest.mark.filterwarnings("ignore:A shader cannot read a model's materials")
@pytest.mark.filterwarnings("ignore:The rasters are exported as images")
def test_it_compiles_with_live_sliders_and_agrees_with_numpy(name):
    texture = texture_of(name)
    values = {param.name: param.parse(param.default) for param in parameters(texture)}
    fixed = load(name).graph().fixed or Program(Job(View(load(name), "flat").picture(), 1, 1)).fixed
    assert not fixed, "a float parameter was used as a plain number"
    found = np.column_stack(pyrt.jit(maps)(P, Bound(texture, **values)))
    expected = eager(texture, P)
    # Each channel alone. Rounding may put a point on the other side of a sharp edge.
    assert np.quantile(abs(found - expected), 0.99, axis=0).max() < 2e-3
    pyrt.export(name)  # it audits the preset, which no render does, and a warning is an error here
    (pattern,) = maps_at(load(name).definition(), [PATTERNED.get(name, "color")], pyrt.Vec3(*P.T))
    assert max(map(np.std, pattern[:3])) > 0.02


@each_preset
def test_each_sliders_ends_change_it_and_give_valid_colours(name):
    texture, p = texture_of(name), P[:200]
    usual = eager(texture, p)
    sliders = [
        (s.name, end) for s in parameters(texture) if s.kind == "float" for end in (s.low, s.high)
    ]
    for key, value in [*sliders, ("seed", 2**32 - 1)]:
        found = eager(texture, p, **{key: value})
        assert np.isfinite(found).all() and 0 <= found[:, :3].min() <= found[:, :3].max() <= 2.1
        assert (found != usual).any() or key == "edges", key  # which only a model has


@pytest.mark.parametrize(
    "name", [n for n in presets.NAMES if "period" in inspect.signature(texture_of(n)).parameters]
)
def test_a_period_is_exact(name):
    """On a floor and on a wall, since snow and rain ask which way the surface faces."""
    texture, p = texture_of(name), P[:300].astype(float)
    for plane, step in zip(("xz", "xy", "xz"), 3 * np.eye(3), strict=True):
        here, there = (eager(texture, q, Slice(plane, 3, 3, 0), period=3) for q in (p, p + step))
        assert np.quantile(abs(there - here)[:, :9], 0.99) < 2e-3
        assert np.quantile(abs(there - here)[:, 9:], 0.99) < 2e-3


def test_every_example_fits_the_playgrounds_editor():
    """It shows 68 columns in a window 1280 pixels wide."""
    texts = [example.code for example in playground.examples()]
    assert max(len(line) for text in texts for line in text.splitlines()) <= 68
