"""The reference's pictures. Each is rendered from the texture file that is shown beside it."""

from __future__ import annotations

import io
import textwrap
from pathlib import Path

import PIL.Image

import pyrt
from pyrt.library.texture_file import from_text

from ..environment import cached
from ..runtime import pyrt_sources

SIDE, SAMPLES = 320, 4


def _file(module: str, body: str, extent: int) -> str:
    imports = "import numpy as np\n" if "np." in body else ""
    imports += "import pyrt\n" if "pyrt." in body else ""
    return (
        f"{imports}from pyrt import {module}\n\n"
        f'VIEW = {{"name": "flat", "extent": {extent}}}\n\n'
        f"def texture(p):\n{textwrap.indent(body, '    ')}\n"
    )


def _noise(*lines: str) -> str:
    return _file("noise", "\n".join(lines), 4)


def _pattern(call: str, grey: str = "0.1 + 0.7 * piece.random()") -> str:
    body = f"piece = patterns.{call}\nreturn (piece.edge > 0.004) * ({grey})"
    return _file("patterns", body, 1)


def _shape(call: str, *before: str) -> str:
    color = 'color = pyrt.where(d < 0, "peru", "steelblue")'
    bands = "return color * (0.8 + 0.2 * np.cos(60 * d))"
    return _file("sdf", "\n".join([*before, f"d = sdf.{call}", color, bands]), 2)


_KINDS = "0.15 + 0.6 * piece.kind"
_SIDE_ON = "q = pyrt.Vec3(p.x, p.y, 0)  # seen from the side"
_FROM_ABOVE = "q = pyrt.Vec3(p.x, 0, p.z)  # seen from above"
_PAIR = "a, b = sdf.circle(p.xy + 0.2, 0.5), sdf.box(p.xy - 0.2, 0.45)"

FILES = {
    "pyrt.noise.Simplex": _noise("return 0.5 + 0.5 * noise.Simplex(frequency=2)(p.xy)"),
    "pyrt.noise.Perlin": _noise("return 0.5 + 0.7 * noise.Perlin(frequency=2)(p.xy)"),
    "pyrt.noise.Value": _noise("return 0.5 + 0.5 * noise.Value(frequency=2)(p.xy)"),
    "pyrt.noise.Worley": _noise("return 0.8 * noise.Worley(frequency=2)(p.xy)"),
    "pyrt.noise.hash": _noise("return noise.hash(np.floor(3 * p.xy))"),
    "pyrt.noise.noise1d": _noise("return pyrt.step(p.y, 3 * noise.noise1d(3 * p.x) - 1.5)"),
    "pyrt.noise.fbm1d": _noise("return pyrt.step(p.y, 3 * noise.fbm1d(3 * p.x) - 1.5)"),
    "pyrt.noise.fbm": _noise("return 0.5 + 0.7 * noise.fbm(noise.Simplex(), p.xy)"),
    "pyrt.noise.ridged": _noise("return noise.ridged(noise.Simplex(), p.xy) ** 2"),
    "pyrt.noise.billow": _noise("return noise.billow(noise.Simplex(), p.xy) ** 2"),
    "pyrt.noise.ping_pong": _noise("return noise.ping_pong(noise.Simplex(), p.xy) ** 2"),
    "pyrt.noise.turbulence": _noise("return 0.6 * noise.turbulence(noise.Simplex(), p.xy)"),
    "pyrt.noise.warp": _noise(
        "q = noise.warp(noise.Simplex(), p.xy, strength=0.2)",
        "return 0.5 + 0.5 * np.sin(12 * q.x)",
    ),
    "pyrt.noise.ramp": _noise(
        "t = 0.5 + 0.7 * noise.fbm(noise.Simplex(), p.xy)",
        'return noise.ramp(t, ["navy", "wheat", "green", "white"])',
    ),
    "pyrt.NoiseTexture": _file("NoiseTexture", 'return NoiseTexture("marble", distortion=4)(p)', 4),
    "pyrt.Raster": _file(
        "Raster, noise",
        "blobs = Raster(noise.Simplex(frequency=5, period=1)) > 0.2\n"
        "tints = 0.2 + 0.8 * blobs.regions().random()\n"
        "return (tints * blobs.bevelled(0.03))(p.uv)",
        1,
    ),
    "pyrt.patterns.checker": _pattern("checker(p.xy)", _KINDS),
    "pyrt.patterns.bricks": _pattern("bricks(p.xy)"),
    "pyrt.patterns.planks": _pattern("planks(p.xy)"),
    "pyrt.patterns.hexagons": _pattern("hexagons(p.xy)"),
    "pyrt.patterns.weave": _pattern("weave(p.xy, 12, over=2)", _KINDS),
    "pyrt.patterns.truchet": _pattern("truchet(p.xy)", _KINDS),
    "pyrt.patterns.scatter": _pattern("scatter(p.xy, 6, radius=0.45)"),
    "pyrt.sdf.circle": _shape("circle(p.xy, 0.6)"),
    "pyrt.sdf.polygon": _shape("polygon(p.xy, 5, 0.7)"),
    "pyrt.sdf.star": _shape("star(p.xy, 5, 0.8, 0.35)"),
    "pyrt.sdf.box": _shape("box(p.xy, (0.7, 0.4), rounding=0.1)"),
    "pyrt.sdf.segment": _shape("segment(p.xy, (-0.5, -0.4), (0.5, 0.4), 0.2)"),
    "pyrt.sdf.sphere": _shape("sphere(q, 0.6)", _SIDE_ON),
    "pyrt.sdf.cylinder": _shape("cylinder(q, 0.4, 0.7, rounding=0.1)", _SIDE_ON),
    "pyrt.sdf.torus": _shape("torus(q, 0.55, 0.2)", _FROM_ABOVE),
    "pyrt.sdf.union": _shape("union(a, b, smooth=0.2)", _PAIR),
    "pyrt.sdf.intersection": _shape("intersection(a, b)", _PAIR),
    "pyrt.sdf.difference": _shape("difference(a, b)", _PAIR),
}


def pictures() -> dict[str, Path]:
    """By public name."""
    sources = [file for file in pyrt_sources() if file.parent.name != "browser"]
    folder = cached("figures", [*sources, Path(__file__)], _render)
    return {name: folder / f"{name}.webp" for name in FILES}


def _render(folder: Path) -> None:
    for name, code in FILES.items():
        image = pyrt.render(from_text(code), SIDE, SIDE, SAMPLES, backend="wasm")
        PIL.Image.open(io.BytesIO(image.encode("png"))).save(folder / f"{name}.webp", quality=84)
