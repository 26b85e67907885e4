"""The images of an exported shader: each is a sampler, which the shader's user binds."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Iterable
from functools import partial

from ...codegen.shader.names import Names, commented
from ...codegen.shader.printer import Shader
from ...images.texels import ImageSampler
from ...ir.graph import Table
from ...ir.ops import F32, I32
from .files import STEM
from .rasters import PackedImage, RasterImage

_LOADER = """
function loadImage(url, colorSpace) {
  const texture = new THREE.TextureLoader().load(url);
  texture.minFilter = texture.magFilter = THREE.NearestFilter;
  return Object.assign(texture, { colorSpace, flipY: false });
}
"""
_IN_BROWSERS = ".png", ".jpg", ".jpeg", ".webp", ".gif", ".bmp"


class Samplers:
    """The shader reads single texels and filters them itself, so it agrees with a render."""

    def __init__(self, tables: Iterable[Table], stem: str) -> None:
        images = [table for table in tables if isinstance(table, ImageSampler)]
        rasters = [image for image in images if isinstance(image.texels, PackedImage)]
        own = {image: f"{image.texels.title}{k}" for k, image in enumerate(rasters, 1)}
        names = Names(f"t_{stem}_")
        self.names = {
            image: names.new(own.get(image) or os.path.splitext(image.texels.title)[0].lower())
            for image in images
        }
        self._titles = {
            image: f"{STEM}_{own[image]}.png" if image in own else image.texels.title
            for image in images
        }
        self._written: dict[str, Callable[[], bytes]] = {
            self._titles[image]: image.texels.png
            for image in images
            if isinstance(image.texels, PackedImage)
        }

    def copied(self, kind: str, png: Callable[[ImageSampler], bytes]) -> dict[str, str]:
        """Has the export also write the texture's own images. Returns each sampler's file."""
        copies: dict[str, str] = {}  # by the texels' key, since an image may have two samplers
        for image in self._unwritten():
            title = copies.setdefault(image.texels.key, f"{STEM}_{kind}{len(copies) + 1}.png")
            self._titles[image], self._written[title] = title, partial(png, image)
        return {name: self._titles[image] for image, name in self.names.items()}

    def files(self) -> dict[str, bytes]:
        """The images that the export writes, by name."""
        return {title: png() for title, png in self._written.items()}

    @property
    def own_images(self) -> dict[str, str | None]:
        """Those of the texture that the user must supply, each with its file if it has one."""
        return {image.texels.title: image.texels.path for image in self._unwritten()}

    @property
    def has_rasters(self) -> bool:
        return any(isinstance(image.texels, RasterImage) for image in self.names)

    def _unwritten(self) -> list[ImageSampler]:
        return [image for image, title in self._titles.items() if title not in self._written]

    def define(self, shader: Shader, function: str, image: ImageSampler) -> None:
        name, dialect, (width, height) = self.names[image], shader.dialect, image.texels.size
        pair = dialect.type(F32, 2)
        texel = f"{pair}({dialect.type(I32, 2)}(i % {width}, i / {width}))"
        place = f"({texel} + 0.5) / {pair}({width}.0, {height}.0)"
        read = dialect.sample.format(name=name, place=place)
        lines = [f"return {dialect.decoded.format(read) if image.srgb else read};"]
        params = [("i", dialect.type(I32)), *shader.passed.get(image, ())]
        shader.define(function, params, dialect.type(F32, 4), lines)

    def advice(self) -> str:
        if not self.names:
            return ""
        return (
            "Bind each image to its sampler, top row first, with nearest filtering and straight "
            "alpha: the shader wraps and blends it. Give one that is marked sRGB an sRGB format."
        ) + (
            " An image that pyrt wrote holds numbers in its bytes, so it must not be compressed or "
            "resized."
            if self._written
            else ""
        )

    def glsl(self) -> list[str]:
        return [
            f"uniform highp sampler2D {name};  // {self.said(i)}" for i, name in self.names.items()
        ]

    def wgsl(self, first_binding: int) -> str:
        lines = []
        for k, (image, name) in enumerate(self.names.items()):
            group = f"@group(0) @binding({first_binding + 2 * k})"
            lines.append(f"{group} var {name}: texture_2d<f32>;  // {self.said(image)}")
            lines.append(
                f"@group(0) @binding({first_binding + 2 * k + 1}) var {name}_sampler: sampler;"
            )
        return "\n".join(lines)

    def threejs(self) -> tuple[dict[str, str], str, str]:
        """Each uniform's value, the function that those call, and what to say about them."""
        values, unset = {}, []
        for image, name in self.names.items():
            title = self._titles[image]
            space = "SRGBColorSpace" if image.srgb else "NoColorSpace"
            if title.lower().endswith(_IN_BROWSERS):
                url = f"encodeURIComponent({json.dumps(title)})"
                values[name] = f"loadImage(folder + {url}, THREE.{space})"
            else:
                values[name] = "null"
                unset.append(f"Set uniforms.{name}.value to a texture, top row first.")
        if len(unset) == len(values):
            return values, "", " ".join(unset)
        loads = 'createMaterial("images/") loads the images from that folder.'
        return values, _LOADER, " ".join([loads, *unset])

    def said(self, image: ImageSampler) -> str:
        title, (width, height) = commented(self._titles[image]), image.texels.size
        return f"{title}, {width}x{height}, {'sRGB' if image.srgb else 'linear'}"
