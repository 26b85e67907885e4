"""A parameter that names an image."""

import numpy as np
import pytest
from PIL import Image

import pyrt
from pyrt.cli import main
from pyrt.library.loading import load
from pyrt.library.texture_file import from_text

CODE = """\
import pyrt
def texture(p, logo: pyrt.ImageTexture | None = {}):
    return logo(p.uv) if logo else 1.0
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The working folder and the file's own each hold a logo.png, of another grey."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "art").mkdir()
    (tmp_path / "art/sign.py").write_text(CODE.format('"logo.png"'))
    Image.new("L", (4, 4), 50).save("art/logo.png")
    Image.new("L", (4, 4), 150).save("logo.png")
    return tmp_path


def level(*words):
    assert not main(["bake", "art/sign.py", "--size", "4", "-o", "out.png", *words])
    with Image.open("out.png") as baked:
        return round(np.asarray(baked.convert("L")).mean())


def test_a_default_lies_beside_the_file_and_a_flags_path_in_the_working_folder(folder):
    assert (level(), level("--logo", "logo.png"), level("--logo", "")) == (50, 150, 255)
    (folder / "art/logo.png").unlink()
    assert level("--logo", "logo.png") == 150


def test_python_may_give_a_path_bytes_an_array_or_an_image(folder):
    path, file = folder / "logo.png", from_text(CODE.format(None))
    array = np.full((2, 2), 150, np.uint8)
    for given in path, path.read_bytes(), array, Image.fromarray(array), pyrt.ImageTexture(path):
        found = pyrt.render(file, 4, 4, 1, view="flat", params={"logo": given}).linear
        np.testing.assert_allclose(found, ((150 / 255 + 0.055) / 1.055) ** 2.4, rtol=1e-3)


def test_a_missing_image_is_named_and_a_given_one_is_never_written_over(folder, capsys):
    before = (folder / "logo.png").read_bytes()
    assert main(["render", "art/sign.py", "--logo", "lgo.png"])
    assert (
        f"There is no file lgo.png in {folder}. Did you mean logo.png?" in capsys.readouterr().err
    )
    assert main(["bake", "art/sign.py", "--size", "4", "--logo", "logo.png", "-o", "logo.png"])
    assert (folder / "logo.png").read_bytes() == before


def test_a_shader_names_the_image_without_its_folder(folder):
    shader = pyrt.export(load("art/sign.py"))
    assert "logo=logo.png" in shader and folder.name not in shader


def test_a_default_that_is_an_image_already_makes_no_parameter():
    file = from_text(CODE.format("pyrt.ImageTexture('logo.png')"))
    assert file.params == ()
