"""Draws a material on a square in Godot, and says what NumPy finds on that square."""

from functools import partial

import numpy as np
from test_export import on_numpy

import pyrt
from pyrt.library.slices import Slice
from pyrt.shading.interaction import SurfaceInteraction
from tests.eager import map_of
from tools.godot import Thing

SIZE, SUN = 64, np.array([0.48, 0.36, 0.8])
STEPS = (np.arange(SIZE) + 0.5) / SIZE * 2 - 1
X, Y = np.meshgrid(STEPS, -STEPS)  # what each pixel sees of the square
COLOR = np.dstack([(X + 1) / 2, (Y + 1) / 2, 0.1 + 0 * X])
POINTS = np.stack([X, Y, 0 * X], axis=-1).reshape(-1, 3).astype(np.float32)
# What an unlit copy of a shader can show of the variables that it has set.
PROBES = {
    "color": "ALBEDO",
    "finish": "pyrt_output_color(vec3(ROUGHNESS, METALLIC, SPECULAR))",
    "normal": "pyrt_output_color(0.5 + 0.5 * normalize(NORMAL))",
}


def added(godot, text, edit=str):
    """The address of an export's material, or of its shader if it has none."""
    files = text.contents("own.gdshader")
    files["own.gdshader"] = edit(files["own.gdshader"].decode()).encode()
    return godot.add(files) + next((x for x in files if x.endswith(".tres")), "own.gdshader")


def exported(godot, texture, **options):
    return added(godot, pyrt.export(texture, "godot", **options))


def linear(picture):
    """Godot's output curve has no straight part near black."""
    return np.where(picture > 0, ((picture / 255 + 0.055) / 1.055) ** 2.4, 0)


def without_light(code):
    """Godot then lights it in its own way."""
    return code.partition("// A far pixel can hold")[0]


def probed(godot, text, probes=PROBES, **thing):
    """A function that draws one of the `probes`, with any uniforms. `fade` is 0 by default."""

    def edit(code):
        chosen = "".join(f"probe == {k} ? {x} : (" for k, x in enumerate(probes.values()))
        shown = f"ALBEDO = {chosen}ALBEDO{')' * len(probes)};}}"
        code = code.replace("spatial;", "spatial; render_mode unshaded; uniform int probe;")
        return without_light(code).rstrip()[:-1] + shown

    material = added(godot, text, edit)

    def draw(name, placing=(), **values):
        values = {"probe": list(probes).index(name), "fade": 0} | values
        return linear(godot.picture(Thing(material, values, **thing, **dict(placing))))

    return draw


def on_square(texture, kind="color", values=None, shift=(0, 0, 0)):
    read, square = map_of(texture, kind, values), Slice("xy", 2, 2, 0)
    found = on_numpy(lambda p: read(SurfaceInteraction.on(square, p)), POINTS + np.float32(shift))
    return found.reshape(SIZE, SIZE, -1)


def hills(p):
    return 0.1 * np.sin(3 * p.x) + 0.4 * p.uv.y**2


def bumped(texture, step=1e-4):
    """The unit normal, from the differences of the height."""
    height = partial(on_square, texture, "height", None)
    slopes = [(height(-x) - height(x)) / (2 * step) for x in np.eye(3)[:2] * step]
    return unit(np.dstack([*slopes, 1 + 0 * X]))


def unit(vectors):
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def assert_shows(actual, expected, within=0.008, share=0.99):
    """One of the picture's 256 levels is up to 0.009 wide. A few pixels may lie on an edge."""
    assert np.ptp(expected) > 4 * within
    assert np.quantile(abs(actual - np.minimum(expected, 1)).max(axis=-1), share) < within
