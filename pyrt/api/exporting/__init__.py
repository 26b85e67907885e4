"""From a texture to shader source."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from ...backends.audit.jobs import check_texture
from ...errors import checks
from ...errors.notices import warn
from ...library.loading import Loadable, load
from ...library.texture_file import Values
from . import text, threejs, threejs_lit
from .entries import Exported


class Target(NamedTuple):
    ending: str  # of its file's name
    write: Callable[[Exported], str]


TARGETS = {
    "glsl": Target("glsl", partial(text.standalone, language="glsl")),
    "wgsl": Target("wgsl", partial(text.standalone, language="wgsl")),
    "threejs": Target("js", threejs.module),
    "wgsl-buffer": Target("wgsl", partial(text.standalone, language="wgsl-buffer")),
    "threejs-lit": Target("js", threejs_lit.module),
}


def export(
    texture: Loadable,
    to: str = "glsl",
    params: Values | None = None,
    *,
    seed: int | None = None,
) -> str:
    """The text of a GLSL or WGSL function of a point, or of a Three.js module with a material.

    `texture` is a demo's or a preset's name, a .py file or a function. Its float and colour
    parameters become uniforms, whose defaults `params` may change. The others are built in.

    "threejs" is unlit, and "threejs-lit" takes the scene's lights, with the material's bump.
    With "wgsl-buffer" the tables lie in a storage buffer, and not in constant arrays, which some
    drivers take minutes to compile. A comment in the text holds the buffer's bytes.
    """
    target, file = TARGETS[checks.choice("to", to, list(TARGETS))], load(texture)
    exported = Exported(file, file.values(params, seed))
    with file.explained():
        written = target.write(exported)
        for stand_in in exported.stand_ins:
            warn(f"{stand_in} {threejs.BAKE_INSTEAD}")
        for notice in check_texture(exported.graph):
            warn(notice)
    return written
