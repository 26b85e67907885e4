"""A draft's files: dropped, decoded, kept, and kept from everyone else."""

import io
import json
import zipfile

import numpy as np
import OpenEXR
import PIL.Image
import pytest
from driver import desktop, fragment, unpacked

import pyrt
from tests.images import test_color_spaces, test_exr, test_radiance
from tests.images.test_image_files import (
    BAD,
    RGBA,
    by_openexr,
    by_pillow,
    by_pypng,
    radiance,
    vast_png,
)

SHOW = 'import pyrt\nVIEW = "flat"\ndef texture(p): return pyrt.ImageTexture("art/a.png")(p.uv)\n'
STORED = """() => new Promise((resolve) => {
  const opening = indexedDB.open("pyrt.files.v1");
  opening.onsuccess = () => {
    const count = opening.result.transaction("files").objectStore("files").count();
    count.onsuccess = () => (opening.result.close(), resolve(count.result));
  };
})"""


def grey(level):
    return by_pillow(PIL.Image.new("L", (2, 2), level), "PNG")


def add(playground, files):
    playground.add(files)
    assert set(files) <= set(playground.files()), playground.tray.inner_text()


def shows(playground, level):
    playground.page.wait_for_function(
        """(level) => document.querySelector(".frame canvas").getContext("2d")
          .getImageData(1, 1, 1, 1).data[0] === level""",
        arg=level,
    )


def samples():
    opaque, exif = PIL.Image.fromarray(RGBA[..., :3]), PIL.Image.Exif()
    exif[0x0112] = 6
    deep = RGBA * np.uint16(251)
    rgbe = np.dstack([RGBA[..., :3], np.full(RGBA.shape[:2], 130, np.uint8)])
    return {
        "Plain Ünï.PNG": by_pillow(opaque, "PNG"),
        "clear.png": by_pillow(PIL.Image.fromarray(RGBA), "PNG"),
        "deep.png": by_pypng(deep, bitdepth=16, alpha=True, greyscale=False, interlace=True),
        "height.png": by_pypng(deep[..., 0], bitdepth=16),
        "bits.png": by_pypng(RGBA[..., 0] % 4, bitdepth=2),
        "palette.png": by_pypng(RGBA[..., 0] % 2, palette=[(0, 0, 0, 0), (9, 99, 255, 255)]),
        "turned.jpg": by_pillow(opaque, "JPEG", exif=exif, subsampling=0),
        "a.webp": by_pillow(opaque, "WEBP", lossless=True),
        "a.tga": by_pillow(PIL.Image.fromarray(RGBA), "TGA", rle=True),
        "a.exr": by_openexr(RGBA=RGBA / np.float32(255)),
        "grey.exr": by_openexr(Y=RGBA[..., 0].astype(np.float16)),
        "a.hdr": radiance(rgbe),
    }


def test_each_format_reads_as_on_the_desktop_also_from_bytes(playground):
    files = samples()
    playground.load("# formats")
    add(playground, files)
    code = (
        "import json, pyrt\n"
        f"images = [pyrt.ImageTexture(open(name, 'rb').read()).pixels for name in {list(files)}]\n"
        "print(json.dumps([[p.shape, p[::2, ::3].tolist()] for p in images]))\n"
        "texture = 0.5\n"
    )
    assert playground.run(code) == "done", playground.alert.inner_text()
    printed = json.loads(playground.output.text_content())
    for (name, file), (shape, some) in zip(files.items(), printed, strict=True):
        pixels = pyrt.ImageTexture(file).pixels
        assert tuple(shape) == pixels.shape, name
        tolerance = 0.02 if name.endswith("jpg") else 1e-6
        np.testing.assert_allclose(some, pixels[::2, ::3], 1e-5, tolerance, err_msg=name)


def read_in_the_tab(playground, files):
    """For each file its pixels as colour and as data, or the refusal. A draft holds few files."""
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, file in files.items():
            archive.writestr(name, file)
    playground.load("# kinds")
    add(playground, {"all.bin": packed.getvalue()})
    code = (
        "import json, zipfile, pyrt\n"
        "def read(name, file):\n"
        "    try: return [pyrt.ImageTexture(file, d, name=name).pixels for d in (False, True)]\n"
        "    except ValueError as error: return str(error)\n"
        "archive = zipfile.ZipFile('all.bin')\n"
        "found = [read(name, archive.read(name)) for name in archive.namelist()]\n"
        "some = lambda p: [p.shape, [round(float(x), 4) for x in (*p[1, 3], *p.mean((0, 1)))]]\n"
        "print(json.dumps(found, default=some, separators=',:'))\n"
        "texture = 0.5\n"
    )
    assert playground.run(code) == "done", playground.alert.inner_text()
    return dict(zip(files, json.loads(playground.output.text_content()), strict=True))


def test_layers_windows_exposures_and_profiles_mean_what_they_do_on_the_desktop(playground):
    layer, light = test_exr.layer, test_exr.LIGHT
    tiles = OpenEXR.TileDescription()
    tiles.xSize = tiles.ySize = 4
    tiled = {"type": OpenEXR.tiledimage, "tiles": tiles}
    files = {
        **{f"{kind}.exr": test_exr.LAYERED[kind] for kind in ("blender", "bare", "parts")},
        "cropped.exr": test_exr.CROPPED,
        "aces.exr": test_exr.one_part(layer(""), chromaticities=test_exr.AP0),
        "mixed.exr": test_exr.one_part(
            layer("", light.astype(np.float16), "Y") | {"A": light[..., 3].copy()}
        ),
        "tiled.exr": test_exr.many_parts(tiled, AO=test_exr.occlusion(""), beauty=layer("")),
        **{
            f"{kind}.hdr": test_radiance.SCALED[kind][0] for kind in ("each", "trailing", "columns")
        },
        "wide.hdr": test_radiance.REC2020,
        **{
            name: test_color_spaces.PHOTOS[name][0]
            for name in (
                "p3.png",
                "p3.webp",
                "adobe.deep.png",
                "adobe.jpg",
                "camera.jpg",
                "coded.png",
            )
        },
    }
    inks = test_color_spaces.profile({}, b"CMYK")
    refused = {
        **{name: test_exr.REFUSED[name] for name in ("cube.exr", "last.exr")},
        **{name: (test_radiance.CUT[name], "is damaged") for name in ("cut48.hdr", "cut1.hdr")},
        "piz.exr": (
            test_exr.one_part(
                layer("") | {"Z": test_exr.DARK.astype(np.float16)},
                compression=OpenEXR.PIZ_COMPRESSION,
            ),
            "has a compression that a browser tab cannot read",
        ),
        "inks.jpg": (
            by_pillow(PIL.Image.new("CMYK", (8, 8)), "JPEG", icc_profile=inks),
            "has a CMYK",
        ),
    }
    found = read_in_the_tab(playground, files | {name: file for name, (file, _) in refused.items()})
    for name, (_, cause) in refused.items():
        assert str(found[name]).startswith(f"{name} {cause}")
    for name, file in files.items():
        assert not isinstance(found[name], str), found[name]
        for data, (shape, some) in zip((False, True), found[name], strict=True):
            pixels = pyrt.ImageTexture(file, data).pixels
            assert tuple(shape) == pixels.shape, name
            want, tolerance = [*pixels[1, 3], *pixels.mean((0, 1))], 0.01 if "jpg" in name else 1e-4
            np.testing.assert_allclose(some, want, 1e-5, tolerance, err_msg=name)


def test_a_file_that_cannot_be_read_is_named_as_it_is_dropped(playground):
    files = {name: BAD[name][0] for name in BAD}
    files["rle.tga"] = by_pillow(PIL.Image.fromarray(RGBA), "TGA", rle=True)[:99]
    noisy = PIL.Image.effect_noise((64, 64), 50)
    files |= {f"half.{kind}": by_pillow(noisy, kind)[:-900] for kind in ("png", "jpeg", "webp")}
    files |= {"big.png": vast_png(9000), "Ship.FBX": b"Kaydara", "a.blend": b"B", "a.psd": b"8BPS"}
    playground.load("import pyrt\npyrt.ImageTexture('absent.png')")
    playground.add(files | {"a.tif": by_pillow(PIL.Image.fromarray(RGBA), "TIFF")})
    said = playground.tray.inner_text()
    assert playground.files() == ["a.tif"] and "A tab cannot show a.tif. An image is a PNG" in said
    assert [name for name in files if f"Not added: {name}" not in said] == []
    assert said.count("(its end is missing)") >= 3  # and not left to the browser's decoder
    assert "is 9000×9000" in said and "A model is a .glb" in said
    assert playground.run() == "error" and "line 2" in playground.alert.inner_text()
    assert "no file absent.png in this draft. Drop it on the page" in playground.alert.inner_text()


@pytest.mark.new_pythons
def test_an_image_stays_with_its_draft_and_out_of_its_link(playground):
    page = playground.page
    playground.load(SHOW)
    assert playground.run() == "error"
    add(playground, {"a.png": grey(124)})
    shows(playground, 124)
    playground.drop({"a.png": grey(200)})
    shows(playground, 200)

    page.reload()
    playground.button("Remove a.png").wait_for()
    assert playground.run() == "done" and (playground.shown() == 200).all()
    assert page.evaluate(STORED) == 1
    (draft,) = playground.stored()

    playground.button("Share").click()
    playground.until(page.get_by_role("dialog")).to_contain_text("does not carry a.png")
    page.keyboard.press("Escape")
    assert "files" not in unpacked(playground.share())

    # Not even a link that names the file's id gets it, or finds it left behind.
    pry = "import os, js\nprint(os.listdir())\njs.indexedDB.open('pyrt.files.v1')\n"
    playground.follow(fragment({"code": pry, "files": draft["files"]}))
    playground.until(playground.editor).to_contain_text("listdir")
    assert playground.run() == "error"
    assert playground.output.text_content().strip() == "[]"
    assert "SecurityError" in playground.alert.inner_text()

    playground.follow()
    playground.button("Remove a.png").click()
    page.wait_for_function(f"async () => (await ({STORED})()) === 0")
    assert playground.stored()[0]["files"] == {}


def test_a_dropped_panorama_is_a_sky_for_every_view_under_any_tone_map(playground, tmp_path):
    sky = np.random.default_rng(1).random((4, 8, 3), np.float32) ** 4 * 6
    (tmp_path / "sky.exr").write_bytes(by_openexr(RGB=sky))
    code = "import pyrt\ndef texture(p): return pyrt.PBR('#c84', roughness=0.3)\n"
    playground.drop({"sky.exr": by_openexr(RGB=sky), "glossy.py": code.encode()})
    playground.button("Remove sky.exr").wait_for()
    assert playground.run() == "done"
    playground.unfold()
    playground.control("Sky").select_option("sky.exr")
    playground.control("Tone map").select_option("agx")
    playground.slide("Exposure", 1)
    playground.choose("Cube")
    assert playground.finish() == "done"
    look = {"sky": tmp_path / "sky.exr", "tonemap": "agx", "exposure": 1}
    expected = desktop(code, "cube", options=look)
    assert abs(playground.shown() - expected).mean() < 0.5
