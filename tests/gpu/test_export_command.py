import pickle
import re
import zipfile

import PIL.Image
import pytest

import pyrt
from pyrt.cli import main


@pytest.mark.parametrize(
    ("words", "name", "to"),
    [
        ([], "marble.glsl", "glsl"),
        (["--to", "Three.js"], "marble.js", "threejs"),
        (["-o", "stone.WGSL"], "stone.WGSL", "wgsl"),
    ],
)
def test_export_writes_the_language_asked_for(tmp_path, monkeypatch, words, name, to):
    monkeypatch.chdir(tmp_path)
    assert main(["export", "marble", "--scale", "6", "--seed", "3", *words]) == 0
    assert (tmp_path / name).read_text() == pyrt.export("marble", to, {"scale": 6, "seed": 3})


def test_export_prints_to_a_pipe(capsys):
    assert main(["export", "hash", "-o", "-"]) == 0
    assert capsys.readouterr().out == pyrt.export("hash")


def test_export_leaves_a_python_file_whole(tmp_path, capsys):
    file = tmp_path / "wood.py"
    file.write_text("def texture(p): return p.x")
    assert main(["export", str(file), "-o", str(file)]) == 1
    assert "reads that file" in capsys.readouterr().err
    assert main(["export", "hash", "-o", str(file)]) == 1
    assert "another kind of file" in capsys.readouterr().err
    assert file.read_text() == "def texture(p): return p.x"


SEEDED = """import pyrt
def texture(p, gain=1.0, seed=0):
    noise = pyrt.Raster(lambda uv: gain * pyrt.noise.Perlin(seed=seed)(uv), size=8)
    return noise(p.uv) * pyrt.ImageTexture("logo.png")(p.uv)
"""


@pytest.fixture
def wall(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    PIL.Image.new("RGB", (2, 2), "red").save("logo.png")
    (tmp_path / "wall.py").write_text(SEEDED)
    return tmp_path


@pytest.mark.parametrize("ending", ["gdshader", "osl", "js", "ush"])
def test_a_second_export_shares_no_file_with_the_first(wall, capsys, ending):
    written = {}
    for seed, stem in enumerate(["red", "blue"]):
        assert main(["export", "wall.py", "--seed", str(seed), "-o", f"{stem}.{ending}"]) == 0
        names, said = capsys.readouterr()
        written[stem] = names.split()
        assert all(name.startswith(stem) for name in written[stem]) and "gain, seed." in said
        assert ("also reads logo.png" in said) == (ending in ("js", "ush"))
        texts = "".join((wall / x).read_text() for x in written[stem] if not x.endswith(".png"))
        pictures = {name for name in written[stem] if name.endswith(".png")}
        assert set(re.findall(r"\w+\.png", texts)) - {"logo.png"} == pictures
        assert "t_wall_raster1" in texts and "(=" not in texts
    assert (wall / "red_raster1.png").read_bytes() != (wall / "blue_raster1.png").read_bytes()
    assert ending != "ush" or "/Project/blue.ush" in texts


@pytest.mark.filterwarnings("ignore:The rasters are")
def test_save_names_the_files_after_its_path_in_letters_that_a_shader_can_hold(wall):
    text = pickle.loads(pickle.dumps(pyrt.export("wall.py", "threejs")))
    assert list(text.files) == ["wall_raster1.png"]
    saved = [text.save(f"{stem}.js") for stem in ("red 1.5", "rosé`${x}", "rosè`${x}")]
    assert saved[0][1].name == "red 1.5_raster1.png" and len({x for _, x in saved}) == 3
    for shader, picture in saved:
        assert f'"{picture.name}"' in shader.read_text() and "${x}" not in shader.read_text()


def test_a_zip_holds_all_that_the_shader_needs(wall, capsys):
    assert main(["export", "wall.py", "--to", "threejs", "-o", "out.zip"]) == 0
    archive = zipfile.ZipFile("out.zip")
    assert archive.namelist() == ["out.js", "out_raster1.png", "logo.png"]
    assert archive.read("logo.png") == (wall / "logo.png").read_bytes()
    assert "also reads" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("engine", "to"), [("Unity", "hlsl"), ("unreal", "hlsl-unreal"), ("blender", "osl")]
)
def test_an_engines_name_stands_for_its_language(wall, capsys, engine, to):
    assert main(["export", "hash", "--to", engine]) == 0
    assert (wall / capsys.readouterr().out.split()[0]).read_text() == pyrt.export("hash", to)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("export hash -o a.tres", "End it in .glsl, or use pyrt bake --for godot"),
        ("export hash -o a.mtlx", "bake --for materialx"),
        ("export hash -o a.glb", "bake --for gltf"),
        ("export hash --to materialx", "bake --for materialx"),
        ("export hash --size 64", "Give --model too"),
        ("bake hash -o a.mtlx", "bake --for materialx"),
    ],
)
def test_a_slip_is_told_what_to_type(tmp_path, monkeypatch, capsys, words, said):
    monkeypatch.chdir(tmp_path)
    assert main(words.split()) != 0
    assert said in capsys.readouterr().err and not list(tmp_path.iterdir())


def test_bake_suggests_its_own_word_for_to(capsys):
    with pytest.raises(SystemExit):
        main(["bake", "hash", "--to", "godot"])
    assert "Did you mean --for?" in capsys.readouterr().err


def test_an_export_leaves_no_traced_seed_behind():
    pyrt.export("rings", seed=771)
    assert pyrt.Rings(seed=771).rotated((1, 0, 0), 10).seed == 771
