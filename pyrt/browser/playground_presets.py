"""The presets are the site's own code: each runs once, and may compile before it is chosen."""

from functools import cache
from typing import cast

from ..backends import engine, wasm
from ..integrator import Job
from ..library import presets
from ..library.texture_file import TextureFile, from_text
from ..library.view import View


def load(code: str, filename: str) -> TextureFile:
    """A visitor who comes back to an unchanged preset gets the same file, and so its kernel."""
    name = filename.removesuffix(".py")
    if filename != name and name in presets.NAMES and code == presets.source(name):
        return _preset(name)
    file = from_text(code, filename)
    file.steady = True
    return file


def prepare(name: str, denoise: bool) -> None:
    """Compiles a preset's first picture. Filling its rasters would keep Python too long."""
    if name in presets.NAMES and "Raster" not in presets.source(name):
        view = View(_preset(name))
        job = Job(view.picture(templated=True), 1, 1, tone=view.tone(), denoise=denoise)
        engine.compile_module(wasm.prepare(job, engine.has_relaxed_simd()).module)


@cache
def _preset(name: str) -> TextureFile:
    """A trace with other whole numbers shows which constants follow them, before a slider does."""
    file = from_text(presets.source(name), f"{name}.py")
    counts = [p for p in file.params if p.kind == "int" and p.name not in ("seed", "period")]
    if counts:  # it is not yet steady, so no slider finds this trace and its narrow template
        file.graph({param.name: cast(int, param.default) + 1 for param in counts}).templated()
    file.steady = file.bundled = True
    return file
