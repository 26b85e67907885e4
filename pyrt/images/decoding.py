"""From an image file's bytes to its levels. The bytes say the format, and a library reads it."""

from __future__ import annotations

import io
import struct
from contextlib import suppress

import imagecodecs
import numpy as np
import OpenEXR
import PIL.Image
from PIL import ImageCms, ImageOps
from PIL.Image import Image

from . import exr, exr_header, icc, radiance, tagging, tiff
from .decoded import MAX_PIXELS, Decoded, Levels, check_dimensions, damaged, unread_format

FORMATS = "PNG, JPEG, WebP, TGA, TIFF, BMP, EXR or Radiance HDR"
_BY_PILLOW = "PNG", "JPEG", "WEBP", "TIFF", "BMP", "GIF", "PPM", "TGA"
_TIFF = b"II*\0", b"MM\0*", b"II+\0"
_FAULTS = OSError, SyntaxError, RuntimeError, EOFError, ValueError, IndexError, TypeError
_BAND = 256  # rows at a time, so that a large image is never in memory three times


def decode(name: str, file: bytes) -> Decoded:
    if kind := unread_format(file):
        raise ValueError(
            f"{name} is in {kind} format, which pyrt cannot read. Save it as {FORMATS}."
        )
    if file.startswith(exr_header.MAGIC):
        return _exr(name, file)
    return _radiance(name, file) if file.startswith(b"#?") else _common(name, file)


def _common(name: str, file: bytes) -> Decoded:
    try:
        if file.startswith(_TIFF) and (decoded := tiff.decode(name, file)):
            return decoded
        image = _opened(file)
        check_dimensions(name, *image.size)
        if image.format == "TIFF":
            return from_pillow(name, image)
        # Pillow keeps only the high byte of a 16-bit colour.
        deep = image.format == "PNG" and file[24] == 16
        levels = np.atleast_3d(imagecodecs.png_decode(file)) if deep else _levels(name, image)
        return Decoded(levels, space=tagging.color_space(file))
    except PIL.Image.DecompressionBombError:
        raise ValueError(f"{name} has more than {MAX_PIXELS:,} pixels. Scale it down.") from None
    except PIL.UnidentifiedImageError:
        raise ValueError(f"{name} is damaged, or is no image. Save it as {FORMATS}.") from None
    except (*_FAULTS, OverflowError, struct.error) as error:
        if str(error).startswith(name):
            raise
        raise damaged(name, error) from None


def _opened(file: bytes) -> Image:
    """Without `Image.open`, which warns of a sky of 16,384 × 8,192 pixels as of an attack."""
    PIL.Image.preinit()
    for kind in _BY_PILLOW:
        if kind not in PIL.Image.OPEN:
            PIL.Image.init()
        reader, accepts = PIL.Image.OPEN[kind]
        if not accepts or accepts(file[:16]):
            with suppress(SyntaxError, IndexError, TypeError, struct.error):  # another format
                return reader(io.BytesIO(file), "")
    raise PIL.UnidentifiedImageError


def from_pillow(name: str, image: Image) -> Decoded:
    space = icc.color_space(image.info.get("icc_profile") or b"")
    return Decoded(_levels(name, image), space=space)


def _levels(name: str, image: Image) -> Levels:
    """Upright, and as grey or RGBA."""
    twelve_bits = getattr(image, "tag_v2", {}).get(258) == (12,)  # a TIFF's, which come unscaled
    if image.getexif().get(0x0112, 1) != 1:
        image = ImageOps.exif_transpose(image)
    if image.mode == "F":
        return np.asarray(image, np.float32)[..., None]
    if image.mode.startswith("I"):
        grey = np.asarray(image)[..., None]
        if grey.size and (grey.min() < 0 or grey.max() > 65535):
            raise ValueError(f"{name} has levels outside 0 to 65,535. Give its file, or floats.")
        return (np.rint(grey * (65535 / 4095)) if twelve_bits else grey).astype(np.uint16)
    if image.mode == "CMYK" and image.info.get("icc_profile"):
        inks, srgb = io.BytesIO(image.info["icc_profile"]), ImageCms.createProfile("sRGB")
        try:
            image = ImageCms.profileToProfile(image, inks, srgb, outputMode="RGB") or image
        except ImageCms.PyCMSError as error:
            raise damaged(name, error) from None
    levels = np.empty((image.height, image.width, 4), np.uint8)
    for top in range(0, image.height, _BAND):
        band = image.crop((0, top, image.width, min(top + _BAND, image.height)))
        levels[top : top + _BAND] = np.asarray(band.convert("RGBA"))
    return levels


def _exr(name: str, file: bytes) -> Decoded:
    picture = exr.picture(name, file)
    try:
        parts = OpenEXR.File(io.BytesIO(file), separate_channels=True).parts
        # It leaves out a part that it cannot read.
        (part,) = (each for each in parts if each.part_index == picture.part_number)
        planes = [part.channels[key].pixels for key in picture.channels]
    except (RuntimeError, ValueError, KeyError):
        raise damaged(name, "OpenEXR cannot read it") from None
    return picture.decoded(np.stack(planes, axis=-1, dtype=np.float32))


def _radiance(name: str, file: bytes) -> Decoded:
    picture = radiance.picture(name, file)
    pixels = np.empty((picture.rows, picture.columns, 3), np.float32)
    try:
        imagecodecs.rgbe_decode(picture.plain(file), out=pixels)
    except (RuntimeError, ValueError) as error:
        if "not all input decoded" not in str(error):  # bytes after the last row do no harm
            raise damaged(name, error) from None
    return picture.decoded(pixels)
