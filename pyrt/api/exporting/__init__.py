"""From a texture to shader source."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from ...backends.audit.jobs import check_texture
from ...errors import checks
from ...errors.notices import warn
from ...library.loading import Loadable, load
from ...library.sizes import Size
from ...library.texture_file import TextureFile, Values
from ...library.view import ModelOrPath, Parts, fit_model, own_model
from ...rasters.cache import Lease
from . import godot, osl, standalone, threejs, threejs_lit, unity, unreal
from .entries import Exported
from .files import ShaderText, Unnamed
from .importer import AS_IT_IS, Importer
from .losses import GIVE_MODEL
from .text import stem

if TYPE_CHECKING:
    from ...library.mesh_stages import FittedModel


class Target(NamedTuple):
    ending: str  # of its file's name
    write: Callable[[Exported], str]
    importer: Importer = AS_IT_IS


TARGETS = {
    "glsl": Target("glsl", standalone.glsl),
    "wgsl": Target("wgsl", standalone.wgsl),
    "threejs": Target("js", threejs.module),
    "wgsl-buffer": Target("wgsl", partial(standalone.wgsl, buffered=True)),
    "threejs-lit": Target("js", threejs_lit.module),
    "hlsl": Target("hlsl", unity.shader, Importer(deforms=True)),
    # Unreal includes no file that ends otherwise.
    "hlsl-unreal": Target("ush", unreal.shader, Importer(needs_gltf=True)),
    "godot": Target("gdshader", godot.shader, Importer(deforms=True)),
    "osl": Target("osl", osl.shader, Importer(deforms=True)),
}
_ENGINES = {"unity": "hlsl", "unreal": "hlsl-unreal", "blender": "osl"}


def target_named(option: str, name: object) -> Target:
    """An engine's name stands for its language's."""
    name = _ENGINES.get(name.strip().casefold(), name) if isinstance(name, str) else name
    return TARGETS[checks.choice(option, name, list(TARGETS))]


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
    Those three are also called "blender", "unity" and "unreal".
    With "wgsl-buffer" the tables lie in a storage buffer, and not in the code, where some
    drivers compile them slowly. A comment in the text holds the buffer's bytes.

    Each `Raster` becomes a sampler, and the parameters that it is made from are built in. The
    text is a str that also has `files`, and a `save(path)` that writes those beside it, under
    names that begin with its own.

    With a `model`, and its `parts` and `up` as for `render`, the shader shows on that model what a
    render does. What the texture reads of the model comes along as maps of this `size`. If the
    model's own file will not do, `files` also holds a .glb to use in its place.
    """
    target, file = target_named("to", to), load(texture)
    fitted = worn_model(file, model, parts, up)
    if size is not None and not fitted:
        raise ValueError("`size` is that of a model's maps. Give the model too.")
    return shader_text(file, target, file.values(params, seed), fitted, size)


def worn_model(
    file: TextureFile, model: ModelOrPath | None = None, parts: Parts = None, up: str | None = None
) -> FittedModel | None:
    return fit_model(file, own_model(file) if model is None else model, parts, up)


def shader_text(
    file: TextureFile,
    target: Target,
    values: Values,
    fitted: FittedModel | None,
    size: Size | None = None,
    name: str | None = None,
) -> ShaderText:
    """`name` is that of the shader's file, if it is known."""
    if size is not None:
        from .model_maps import checked_size  # a page that has no model does not wait for its code

        size = checked_size(size)  # before the trace, so that no line of the file gets the blame
    exported = Exported(file, values, fitted, size, target.importer)
    name, model = name or f"{stem(exported)}.{target.ending}", exported.model
    with file.explained(), Lease(None).in_use():
        text, samplers = target.write(exported), exported.samplers
        unnamed = Unnamed(
            text,
            target.ending,
            samplers.files() | (model.files if model else {}),
            exported.beside,
            fitted.mesh.model.name if fitted else "",
            samplers.own_images,
        )
        if model and model.note:
            warn(unnamed.named(model.note, name))
        # A raster builds its seed in as it is traced, so that is no parameter of the raster's.
        fixed = dict.fromkeys([*exported.in_rasters, *exported.built_in.keys() & {"seed"}])
        if samplers.has_rasters and fixed:
            warn(
                f"The rasters are exported as images, so the shader has no slider for "
                f"{', '.join(fixed)}. Export again to change those."
            )
        for stand_in in exported.stand_ins:
            warn(stand_in if fitted else f"{stand_in} {GIVE_MODEL}")
        # NumPy has no values for a model's placeholders, so the audit takes a render's graph.
        audited = file.graph(values, wearer=fitted.mesh.model) if fitted else exported.graph
        for notice in check_texture(audited):
            warn(notice)
    return ShaderText.of(unnamed, name)
