"""From a texture to shader source."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import NamedTuple

from ...backends.audit.jobs import check_texture
from ...errors import checks
from ...errors.notices import warn
from ...images import files
from ...library.loading import Loadable, load
from ...library.texture_file import Values
from ...rasters.cache import Lease
from . import standalone, threejs, threejs_lit
from .entries import Exported


class Target(NamedTuple):
    ending: str  # of its file's name
    write: Callable[[Exported], str]


TARGETS = {
    "glsl": Target("glsl", standalone.glsl),
    "wgsl": Target("wgsl", standalone.wgsl),
    "threejs": Target("js", threejs.module),
    "wgsl-buffer": Target("wgsl", partial(standalone.wgsl, buffered=True)),
    "threejs-lit": Target("js", threejs_lit.module),
}


class ShaderText(str):
    """The text of an export. `images` holds the PNG of each raster that it reads, by file name."""

    images: Mapping[str, bytes] = MappingProxyType({})

    def save(self, path: files.PathLike) -> list[Path]:
        """Writes the text, with its images beside it. Returns their paths."""
        path = Path(path).expanduser()
        with files.Batch() as batch:
            batch.write(path, self.encode())
            for name, content in self.images.items():
                batch.write(path.with_name(name), content)
        return list(batch.written)


def export(
    texture: Loadable,
    to: str = "glsl",
    params: Values | None = None,
    *,
    seed: int | None = None,
) -> ShaderText:
    """The text of a GLSL or WGSL function of a point, or of a Three.js module with a material.

    `texture` is a demo's or a preset's name, a .py file or a function. Its float and colour
    parameters become uniforms, whose defaults `params` may change. The others are built in.

    "threejs" is unlit, and "threejs-lit" takes the scene's lights, with the material's bump.
    With "wgsl-buffer" the tables lie in a storage buffer, and not in constant arrays, which some
    drivers take minutes to compile. A comment in the text holds the buffer's bytes.

    Each `Raster` becomes a sampler, and the parameters that it is made from are built in. The
    text is a str that also has `images`, and a `save(path)` that writes those beside it.
    """
    target, file = TARGETS[checks.choice("to", to, list(TARGETS))], load(texture)
    exported = Exported(file, file.values(params, seed))
    with file.explained(), Lease(None).in_use():
        written = ShaderText(target.write(exported))
        written.images = {name: image.png() for name, image in exported.rasters.items()}
        if written.images and exported.in_rasters:
            warn(
                f"The rasters are exported as images, which fixes {', '.join(exported.in_rasters)}."
                " Export again to change those."
            )
        for stand_in in exported.stand_ins:
            warn(f"{stand_in} {threejs.BAKE_INSTEAD}")
        for notice in check_texture(exported.graph):
            warn(notice)
    return written
