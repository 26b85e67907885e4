"""The images of an OSL shader, as PNGs with no alpha, which Cycles reads without changing them.

Cycles multiplies a colour by its alpha as it loads it. So an image's alpha lies below its colour,
as a second picture. A float takes two pictures of 16 bits: its high half, and its low half.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ...codegen.shader.body import function_name
from ...codegen.shader.printer import Shader
from ...images.texels import ImageSampler, Texels
from ...ir.graph import Function, variable
from ...ir.ops import F32
from ...maths.colors import from_srgb
from ...tracing.tracer import Tracer, lift
from .rasters import png_of
from .samplers import Samplers

_LEVEL = variable(F32)
_FROM_SRGB = Function("from_srgb", [_LEVEL], [lift(from_srgb(Tracer(_LEVEL)))])
_JOINED = "bits_to_float((int(round(65535.0 * {})) << 16) | int(round(65535.0 * {})))"


def define_image(samplers: Samplers, shader: Shader, function: str, image: ImageSampler) -> None:
    name, texels = samplers.names[image], image.texels
    (width, height), is_float = texels.size, texels.bits == 32
    count = (1 + texels.has_alpha) * (1 + is_float)
    lines = []
    for k in range(count):
        row = f"i / {width} + {k * height}" if k else f"i / {width}"
        place = f"(i % {width} + 0.5) / {width}.0, ({row} + 0.5) / {count * height}.0"
        lines.append(f"color c{k} = {shader.dialect.sample.format(name=name, place=place)};")

    def channel(picture: int, axis: str) -> str:
        if is_float:
            return _JOINED.format(f"c{2 * picture}.{axis}", f"c{2 * picture + 1}.{axis}")
        return f"c{picture}.{axis}"

    decode = function_name(shader, _FROM_SRGB) + "({})" if image.srgb else "{}"
    parts = [decode.format(channel(0, axis)) for axis in "rgb"]
    alpha = channel(1, "r") if texels.has_alpha else "1.0"
    lines.append(f"return float4({', '.join(parts)}, {alpha});")
    shader.define(function, [("i", "int"), *shader.passed[image]], "float4", lines)


def _pictures(texels: Texels) -> Iterator[np.ndarray]:
    *rgb, alpha = texels.read(np.arange(np.prod(texels.size), dtype=np.int32), color=False)
    for channels in [rgb, [alpha] * 3][: 1 + texels.has_alpha]:
        values = np.stack(channels, axis=-1, dtype=np.float32).reshape(*texels.size[::-1], 3)
        if texels.bits == 32:
            yield from ((values.view(np.uint32) >> shift).astype(np.uint16) for shift in (16, 0))
        else:
            yield np.rint(values * (2**texels.bits - 1)).astype(f"u{texels.bits // 8}")


def stacked_png(image: ImageSampler) -> bytes:
    return png_of(np.concatenate([*_pictures(image.texels)]))
