"""From a texture to the maps that game engines and modellers load.

A `Bake` checks the options. A `Canvas` says where the texels lie, a `Baker` reads any number of
maps there in one kernel, and a `MapSet` packs them as an engine wants.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, Unpack, overload

from ...images.maps import Map
from ...library.loading import Loadable, load
from ...library.sizes import Size
from .bakes import Bake
from .options import BakeOptions
from .sets import MapSet as MapSet

Kind = Literal[
    "color", "height", "normal", "roughness", "emission", "metallic", "opacity", "occlusion", "orm"
]

_NEW_UVS = (
    "This map lies on new UVs, which the model's file lacks. Bake a whole set instead: its files "
    "include the model."
)


@overload
def bake(
    texture: Loadable,
    map: Kind | None = None,
    size: Size | None = None,
    *,
    engine: None = None,
    **options: Unpack[BakeOptions],
) -> Map: ...
@overload
def bake(
    texture: Loadable,
    map: Literal["all"] | list[str] | tuple[str, ...],
    size: Size | None = None,
    *,
    engine: None = None,
    **options: Unpack[BakeOptions],
) -> MapSet: ...
@overload
def bake(
    texture: Loadable,
    map: None = None,
    size: Size | None = None,
    *,
    engine: str,
    **options: Unpack[BakeOptions],
) -> MapSet: ...
@overload
def bake(
    texture: Loadable,
    map: str | Sequence[str] | None = None,
    size: Size | None = None,
    *,
    engine: str | None = None,
    **options: Unpack[BakeOptions],
) -> Map | MapSet: ...
def bake(
    texture: Loadable,
    map: str | Sequence[str] | None = None,
    size: Size | None = None,
    *,
    engine: str | None = None,
    **options: Unpack[BakeOptions],
) -> Map | MapSet:
    """Bakes a texture into a flat image, and returns that `Map`, or a `MapSet` of several.

    `texture` is a function of a point, a material, a demo's or a preset's name, or a .py file.

    `map` is color (the default, unless all the pattern is in the glow), height, normal, roughness,
    emission, metallic, opacity, occlusion, orm, or one in the file's MAPS. A list of those, "all",
    or an `engine` (gltf, godot, unity, unreal, blender or materialx) gives a MapSet, whose maps
    share their work. `size` is like 512, "2k", "1920x1080" or (1920, 1080).

    A flat map shows `extent` units along its shorter side (or a pair, for both), in `plane`, at
    `offset` on the third axis (or centred on a point). With `shared_edges` its outer texels lie on
    its edges, so neighbouring tiles have them in common. A `seamless` map tiles; by default a
    flat set for an engine does, unless it has shared edges. An equirectangular `projection` shows a
    sphere `extent` across, and is the default for a planet. `strength` multiplies the height for
    normals and occlusion, and `levels` are the values of black and white in a height's .png.

    `displace` gives a MapSet whose .glb is a level sheet, or a planet, with its vertices moved by
    the height. `mesh_size` is the number of its cells along the longer side.

    With a `model`, a file or a Mesh, the maps lie on its UVs, or on those of its `parts`. Where it
    has none, or they would make the maps wrong, it gets new ones, and a MapSet's files include the
    model with those. `unwrap` is True for new ones in any case, and False to insist on its own.

    `convention` is opengl (the default) or directx, and `samples` the points in each texel. By
    default a texel gets as many as it needs for the map to be as good as with 16.
    `params`, `seed`, `up`, `backend`, `workers`, `executor` and `progress` are as for `render`.
    """
    baking = Bake(load(texture), size, options)
    baked = baking.maps(map, engine, options.get("progress"), warn_if_flat=callable(texture))
    if baked.engine or isinstance(map, list | tuple) or len(baking.kinds(map)) > 1:
        return baked
    (only,) = baked.values()
    if baked.has_new_uvs:
        only.caveat = _NEW_UVS
    return only
