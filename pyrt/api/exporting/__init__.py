"""From a texture to shader source."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple

from ...backends.audit.jobs import check_texture
from ...errors import checks
from ...errors.notices import warn
from ...images.files import Batch, PathLike
from ...library.loading import Loadable, load
from ...library.sizes import Size
from ...library.texture_file import TextureFile, Values
from ...library.view import ModelOrPath, Parts, fit_model, own_model
from ...rasters.cache import Lease
from . import godot, osl, standalone, threejs, threejs_lit, unity, unreal
from .entries import Exported

if TYPE_CHECKING:
    from ...library.mesh_stages import FittedModel


class Target(NamedTuple):
    ending: str  # of its file's name
    write: Callable[[Exported], str]
    deforms: bool = False  # whether its engine skins and morphs a vertex before the shader sees it


TARGETS = {
    "glsl": Target("glsl", standalone.glsl),
    "wgsl": Target("wgsl", standalone.wgsl),
    "threejs": Target("js", threejs.module),
    "wgsl-buffer": Target("wgsl", partial(standalone.wgsl, buffered=True)),
    "threejs-lit": Target("js", threejs_lit.module),
    "hlsl": Target("hlsl", unity.shader, deforms=True),
    "hlsl-unreal": Target("ush", unreal.shader),  # Unreal includes no file that ends otherwise
    "godot": Target("gdshader", godot.shader, deforms=True),
    "osl": Target("osl", osl.shader, deforms=True),
}


class ShaderText(str):
    """The text of an export. `files` holds the images and the model that it needs, by name."""

    files: Mapping[str, bytes] = MappingProxyType({})
    _beside: Callable[[str], Mapping[str, bytes]] | None = None

    def contents(self, name: str) -> dict[str, bytes]:
        """The text as the file `name`, and each file that goes beside it."""
        return {name: self.encode(), **self.files, **(self._beside(name) if self._beside else {})}

    def save(self, path: PathLike) -> list[Path]:
        """Writes the text, with its other files beside it. Returns their paths."""
        path = Path(path).expanduser()
        with Batch() as batch:
            for name, content in self.contents(path.name).items():
                batch.write(path.with_name(name), content)
        return list(batch.written)


def export(
    texture: Loadable,
    to: str = "glsl",
    params: Values | None = None,
    *,
    seed: int | None = None,
    model: ModelOrPath | None = None,
    parts: Parts = None,
    up: str | None = None,
    size: Size | None = None,
) -> ShaderText:
    """The text of a shader for an engine, or of a GLSL or WGSL function of a point.

    `texture` is a demo's or a preset's name, a .py file or a function. Its float and colour
    parameters and its seed stay live, and `params` may change their defaults. The others are built
    in.

    "threejs" is unlit, and "threejs-lit" takes the scene's lights, with the material's bump.
    "godot" is a spatial shader. If it reads images, it comes with a material that binds them.
    "osl" is for Blender's Script node, and comes with a script that makes the material.
    "hlsl" is for Unity's Custom Function node, and "hlsl-unreal" for Unreal's Custom node.
    With "wgsl-buffer" the tables lie in a storage buffer, and not in constant arrays, which some
    drivers take minutes to compile. A comment in the text holds the buffer's bytes.

    Each `Raster` becomes a sampler, and the parameters that it is made from are built in. The
    text is a str that also has `files`, and a `save(path)` that writes those beside it.

    With a `model`, and its `parts` and `up` as for `render`, the shader shows on that model what a
    render does. What the texture reads of the model comes along as maps of this `size`. If the
    model's own file will not do, `files` also holds a .glb to use in its place.
    """
    target, file = TARGETS[checks.choice("to", to, list(TARGETS))], load(texture)
    fitted = fit_model(file, own_model(file) if model is None else model, parts, up)
    if size is not None and not fitted:
        raise ValueError("`size` is that of a model's maps. Give the model too.")
    return shader_text(file, target, file.values(params, seed), fitted, size)


def shader_text(
    file: TextureFile,
    target: Target,
    values: Values,
    fitted: FittedModel | None,
    size: Size | None = None,
) -> ShaderText:
    exported = Exported(file, values, fitted, size, target.deforms)
    with file.explained(), Lease(None).in_use():
        written = ShaderText(target.write(exported))
        written.files = {name: image.png() for name, image in exported.rasters.items()}
        written._beside = exported.beside
        if written.files and exported.in_rasters:
            warn(
                f"The rasters are exported as images, which fixes {', '.join(exported.in_rasters)}."
                " Export again to change those."
            )
        if exported.model:
            written.files = {**written.files, **exported.model.files}
        for stand_in in exported.stand_ins:
            warn(stand_in if fitted else f"{stand_in} {threejs.GIVE_MODEL}")
        # NumPy has no values for a model's placeholders, so the audit takes a render's graph.
        audited = file.graph(values, wearer=fitted.mesh.model) if fitted else exported.graph
        for notice in check_texture(audited):
            warn(notice)
    return written
