"""What lies beside a Godot shader that reads images: their PNGs, and a material that binds them."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence

import numpy as np

from ...images.texels import ImageSampler, through_samplers
from ...ir.graph import Node, tables_read
from ...ir.inlining import inline
from ...ir.ops import F32
from ...tracing.tracer import Tracer, lift
from .entries import EntryPoint
from .rasters import RasterImage, png_of

# Left to itself, Godot's editor compresses an image as soon as it sees it used in 3D.
_IMPORT = """[remap]

importer="texture"
type="CompressedTexture2D"

[params]

compress/mode=0
mipmaps/generate=false
process/fix_alpha_border=false
process/premult_alpha=false
process/size_limit=0
detect_3d/compress_to=0
"""


def _is_deep(table: object) -> bool:
    return isinstance(table, ImageSampler) and table.texels.bits > 8


def _texels(image: ImageSampler, decoded: bool) -> np.ndarray:
    width, height = image.texels.size
    index = np.arange(width * height, dtype=np.int32)
    parts = image.columns(index) if decoded else image.texels.read(index, color=False)
    return np.stack(np.broadcast_arrays(*parts), axis=-1).reshape(height, width, 4)


def with_deep_images_as_rasters(entry: EntryPoint) -> EntryPoint:
    """Godot keeps 8 bits of a PNG, which would turn a height into terraces."""
    deep = filter(_is_deep, tables_read(entry.outputs))
    rasters = {x: RasterImage(_texels(x, True)) for x in deep if isinstance(x, ImageSampler)}

    def rewrite(node: Node, args: Sequence[Node]) -> list[Node] | None:
        if node.op != "row" or node.attr not in rasters:
            return None
        with through_samplers():
            return [lift(x, F32) for x in rasters[node.attr].record(Tracer(args[0]))]

    return entry._replace(outputs=tuple(inline(entry.outputs, {}, rewrite))) if rasters else entry


def eight_bit_png(image: ImageSampler) -> bytes:
    channels = _texels(image, False)[..., : 3 + image.texels.has_alpha]
    return png_of(np.rint(255 * channels.clip(0, 1)).astype(np.uint8))


def material_files(bound: Mapping[str, str], shader: str) -> dict[str, str]:
    """`bound` holds each sampler's file, and `shader` is the name of the shader's."""
    if not bound:
        return {}
    path = json.dumps(shader, ensure_ascii=False)
    lines = [
        '[gd_resource type="ShaderMaterial" format=3]',
        "",
        f'[ext_resource type="Shader" path={path} id="shader"]',
        *(f'[ext_resource type="Texture2D" path="{x}" id="{k}"]' for k, x in bound.items()),
        "",
        "[resource]",
        'shader = ExtResource("shader")',
        *(f'shader_parameter/{uniform} = ExtResource("{uniform}")' for uniform in bound),
    ]
    # A baked set's material is NAME.tres, and may lie in the same folder.
    material = f"{shader.removesuffix('.gdshader')}_material.tres"
    return {material: "\n".join([*lines, ""]), **{f"{x}.import": _IMPORT for x in bound.values()}}
