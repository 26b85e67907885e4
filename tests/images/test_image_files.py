"""Image files as other programs write them, and as they go wrong."""

import errno
import io
import os
import struct
import zlib

import numpy as np
import OpenEXR
import PIL.Image
import png
import pytest

import pyrt
from pyrt.cli import main
from pyrt.images.files import check_writable

RGBA = np.random.default_rng(3).integers(1, 256, (6, 10, 4), np.uint8)


def by_pillow(image, format, **options):
    image.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def by_pypng(levels, **options):
    height, width = levels.shape[:2]
    png.Writer(width, height, **options).write(file := io.BytesIO(), levels.reshape(height, -1))
    return file.getvalue()


def by_openexr(**channels):
    OpenEXR.File({}, channels).write(file := io.BytesIO())
    return file.getvalue()


def radiance(rgbe, order=b"-Y"):
    head = b"#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n%b %d +X %d\n" % (order, *rgbe.shape[:2])
    return head + rgbe.tobytes()


def data(file):
    return pyrt.ImageTexture(file, data=True).pixels


@pytest.mark.parametrize(
    ("bits", "channels"), [(1, 1), (2, 1), (4, 1), *((b, c) for b in (8, 16) for c in (1, 2, 3, 4))]
)
@pytest.mark.parametrize("interlace", [False, True])
def test_a_png_keeps_every_bit(bits, channels, interlace):
    levels = np.random.default_rng(bits).integers(0, 2**bits, (6, 10, channels), np.uint16)
    kind = {"greyscale": channels < 3, "alpha": channels % 2 == 0, "interlace": interlace}
    want = np.ones((6, 10, 4))
    want[..., :3] = levels[..., : 3 if channels > 2 else 1] / (2**bits - 1)
    want[..., 3] = levels[..., -1] / (2**bits - 1) if kind["alpha"] else 1
    stored = levels if bits == 16 else levels.astype(np.uint8)
    np.testing.assert_allclose(data(by_pypng(stored, bitdepth=bits, **kind)), want, atol=1e-7)


def test_a_middle_grey_is_half_as_data_and_darker_as_colour():
    short = by_pypng(np.uint16([[32768]]), bitdepth=16, greyscale=True)
    byte = by_pypng(np.uint8([[128]]), greyscale=True)
    got = data(short), pyrt.ImageTexture(byte).pixels, data(byte)
    assert [round(float(pixels[0, 0, 0]), 3) for pixels in got] == [0.5, 0.216, 0.502]


def test_a_palette_and_a_colour_key_keep_their_transparency():
    palette = by_pypng(np.uint8([[0, 1]]), palette=[(255, 0, 0, 51), (0, 0, 255, 255)])
    np.testing.assert_allclose(data(palette)[0], [[1, 0, 0, 0.2], [0, 0, 1, 1]])
    for bits, dtype in ((8, np.uint8), (16, np.uint16)):
        keyed = by_pypng(dtype([[7, 9]]), bitdepth=bits, greyscale=True, transparent=7)
        assert data(keyed)[0, :, 3].tolist() == [0, 1]


@pytest.mark.parametrize(
    ("format", "options"),
    [("WEBP", {"lossless": True}), ("TGA", {}), ("TGA", {"rle": True}), ("TIFF", {})],
)
def test_lossless_formats_give_their_bytes(format, options):
    file = by_pillow(PIL.Image.fromarray(RGBA), format, **options)
    np.testing.assert_allclose(data(file), RGBA / 255, atol=1e-7)


def test_a_16_bit_tiff_keeps_every_bit():
    baked = pyrt.Map("height", np.linspace(0, 1, 60, dtype=np.float32).reshape(6, 10))
    np.testing.assert_allclose(data(baked.encode("tif"))[..., 0], baked.values, atol=1e-5)


def test_a_cmyk_jpeg_has_its_colours_and_a_turned_photo_is_upright():
    red = by_pillow(PIL.Image.new("CMYK", (8, 8), (0, 255, 255, 0)), "JPEG")
    np.testing.assert_allclose(data(red)[0, 0], [1, 0, 0, 1], atol=0.02)
    sideways, exif = np.zeros((16, 32), np.uint8), PIL.Image.Exif()
    sideways[:, :16], exif[0x0112] = 255, 6  # the stored left edge is the top
    upright = data(by_pillow(PIL.Image.fromarray(sideways), "JPEG", exif=exif))[..., 0]
    assert upright.shape == (32, 16)
    assert upright[:16].min() > 0.98 > 0.02 > upright[16:].max()


def test_an_exr_is_linear_and_its_alpha_is_made_straight():
    file = by_openexr(RGBA=np.float16([[[2, 1, 0.25, 0.25], [3, 3, 3, 0]]]))
    assert pyrt.ImageTexture(file).pixels.tolist() == [[[8, 4, 1, 0.25], [3, 3, 3, 0]]]
    assert data(file)[0, 0].tolist() == [2, 1, 0.25, 0.25]
    assert data(by_openexr(Z=np.float32([[-5]]))).tolist() == [[[-5, -5, -5, 1]]]
    with pytest.warns(pyrt.RenderWarning, match="NaN or infinity"):
        assert data(by_openexr(Y=np.float16([[np.inf, np.nan]])))[0, :, 0].tolist() == [65504, 0]


def test_a_radiance_file_reads_alike_flat_run_length_coded_and_bottom_up():
    rgbe = RGBA.copy()
    rgbe[..., 3] = 120 + rgbe[..., 3] % 20
    want = rgbe[..., :3] * 2.0 ** (rgbe[..., 3:] - 136.0)
    rows = (b"\2\2\0\x0a" + b"".join(b"\x0a" + part.tobytes() for part in row.T) for row in rgbe)
    coded = radiance(rgbe)[: -rgbe.size] + b"".join(rows)
    for file in radiance(rgbe), coded, radiance(rgbe[::-1], b"+Y"):
        np.testing.assert_array_equal(data(file)[..., :3], want)


def test_bytes_stay_bytes_and_one_image_is_read_once(tmp_path):
    path = tmp_path / "a.png"
    PIL.Image.fromarray(RGBA).save(path)
    first = pyrt.ImageTexture(path)
    assert first.texels.records.nbytes == RGBA.size
    assert pyrt.ImageTexture(str(path), data=True).texels is first.texels
    PIL.Image.fromarray(RGBA[:3]).save(path)
    assert pyrt.ImageTexture(path).height == 3


def test_a_path_is_relative_to_the_textures_file(tmp_path, monkeypatch):
    (tmp_path / "art").mkdir()
    PIL.Image.fromarray(RGBA).save(tmp_path / "art/my logo.png")
    PIL.Image.new("L", (2, 2)).save(tmp_path / "my logo.png")
    code = "import pyrt\ndef texture(p):\n    return pyrt.ImageTexture('my logo.png')(p.uv)\n"
    (tmp_path / "art/logo.py").write_text(code.replace("')", "', filter='nearest')"))
    monkeypatch.chdir(tmp_path)
    assert main(["bake", "art/logo.py", "--size", "10x6", "-o", "out.png"]) == 0
    np.testing.assert_array_equal(PIL.Image.open("out.png"), RGBA[..., :3])


def vast_png(side):
    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 0, 0, 0, 0)
    whole = by_pypng(np.uint8([[0]]), greyscale=True)
    return whole[:12] + header + struct.pack(">I", zlib.crc32(header)) + whole[33:]


def half(file):
    return file[: len(file) * 2 // 3]


BAD = {
    "empty.png": (b"", "is no image"),
    "page.jpg": (b"<html>Not found</html>", "is no image"),
    "cut.png": (half(by_pillow(PIL.Image.fromarray(RGBA), "PNG")), "cut short"),
    "cut16.png": (
        half(by_pypng(RGBA[..., 0] * np.uint16(250), bitdepth=16)),
        "cut short",
    ),
    "cut.jpg": (by_pillow(PIL.Image.fromarray(RGBA[..., :3]), "JPEG")[:-40], "cut short"),
    "cut.webp": (half(by_pillow(PIL.Image.fromarray(RGBA), "WEBP")), "damaged"),
    "cut.tga": (half(by_pillow(PIL.Image.fromarray(RGBA), "TGA")), "cut short"),
    "cut.exr": (by_openexr(RGBA=RGBA.astype(np.float32))[:-40], "cut short"),
    "cut.hdr": (half(radiance(RGBA)), "cut short"),
    "large.png": (vast_png(12_000), "is 12000×12000"),
    "vast.png": (vast_png(100_000), "Scale it down"),
    "vast.hdr": (radiance(RGBA).replace(b"-Y 6", b"-Y 900000"), "Scale it down"),
}


@pytest.mark.parametrize("name", BAD)
def test_a_bad_file_is_named(tmp_path, name):
    (tmp_path / name).write_bytes(BAD[name][0])
    with pytest.raises(ValueError, match=f"^{name} .*" + BAD[name][1].removeprefix("is ")):
        pyrt.ImageTexture(tmp_path / name)


def test_a_missing_file_is_named_with_its_likely_spelling(tmp_path):
    (tmp_path / "Logo.PNG").touch()
    os.mkfifo(tmp_path / "pipe.png")
    with pytest.raises(ValueError, match=r"no file logo\.png in .* Did you mean Logo\.PNG\?"):
        pyrt.ImageTexture(tmp_path / "logo.png")
    with pytest.raises(ValueError, match=r"pipe\.png: it is a folder, or not a plain file"):
        pyrt.ImageTexture(tmp_path / "pipe.png")


def test_a_name_that_the_file_system_forbids_is_refused_before_the_work(tmp_path, monkeypatch):
    def as_on_windows(path, *flags):
        if "?" in os.fspath(path):
            raise OSError(errno.EINVAL, "Invalid argument")
        return opened(path, *flags)

    assert check_writable(tmp_path / "why?.png") == tmp_path / "why?.png"
    opened = os.open
    monkeypatch.setattr(os, "open", as_on_windows)
    with pytest.raises(
        ValueError, match=r"why\?\.png: Invalid argument\. Choose a name without \?"
    ):
        check_writable(tmp_path / "why?.png")
    assert not list(tmp_path.iterdir())


@pytest.mark.filterwarnings("error")
def test_an_image_that_pillow_thinks_large_is_read_without_its_warning(tmp_path, monkeypatch):
    monkeypatch.setattr("PIL.Image.MAX_IMAGE_PIXELS", 40)
    pyrt.Image(np.full((8, 8, 3), 0.25, np.float32), 1).save(tmp_path / "large.png")
    pyrt.ImageTexture(tmp_path / "large.png")


@pytest.mark.parametrize("pattern", ["waves", "ramp", "grain"])
def test_a_png_is_about_as_small_as_pillows(pattern):
    y, x = np.mgrid[:400, :600]
    grey = {
        "waves": 0.5 + 0.5 * np.sin(x * np.pi / 10) * np.sin(y * np.pi / 7),
        "ramp": np.hypot(x, y) / 800,
        "grain": 0.4 + 0.05 * np.random.default_rng(0).random(x.shape),
    }[pattern]
    encoded = pyrt.Map("color", np.float32(grey[..., None] * (1, 0.7, 0.3))).encode()
    PIL.Image.open(io.BytesIO(encoded)).save(theirs := io.BytesIO(), "PNG")
    assert len(encoded) < 1.6 * len(theirs.getvalue()) + 4096
