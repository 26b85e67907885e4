"""`pyrt bake` on many models."""

import weakref
from pathlib import Path

import pytest
import trimesh

from pyrt.cli import bake_files
from tests.cli.props import TINY, triangle

PLAIN = "texture = pyrt.PBR((0.8, 0.2, 0.1), bump=lambda p: 0.1 * p.x)"
MODELS = "a.obj", "b.obj"
WET = "def texture(p): return p.material.replace(roughness=0.1)"


def width(path):
    return round(trimesh.load(path).extents[0])


def under(folder):
    return sorted(str(path) for path in Path(folder).rglob("*"))


@pytest.mark.parametrize(
    "words",
    [
        "mine.py --model props/a.glb props/b.GLB",
        "--model props/a.glb props/b.GLB mine.py",
        "--model props/a.glb props/b.GLB props/skin.png props/a.glb --no-unwrap mine.py",
        "--model props/a.glb --Model=props/b.GLB mine.py",
        "--model props mine.py",
        "mine.py --model props/*.glb",
        "mine.py --model **/?.Glb",
    ],
)
def test_each_model_becomes_a_glb_of_its_name(cli, script, words):
    script(PLAIN)
    triangle("props/a.glb", 2), triangle("props/b.GLB", 3)
    Path("props/skin.png").touch(), Path("props/._a.glb").touch()
    result = cli(f"bake {words} {TINY} -o old")
    assert result == (0, "old/a.glb\nold/b.glb\n", "")
    assert list(map(width, under("old"))) == [2, 3]


def test_a_model_in_a_batch_is_baked_as_it_is_alone(cli, script):
    line = f"bake {script(WET)} {TINY} --model {triangle('b.obj', image='skin.png')}"
    assert (
        cli(f"{line} -o alone.glb").status == cli(f"{line} {triangle('a.obj', 2)} -o x").status == 0
    )
    assert Path("x/b.glb").read_bytes() == Path("alone.glb").read_bytes()


@pytest.mark.parametrize(
    ("words", "file"), [("--for Godot", "mine.tres"), ("--map normal", "mine_normal.png")]
)
def test_a_set_or_a_map_gets_a_folder_for_each_model(cli, script, words, file):
    models = triangle("a.obj"), triangle("b.raw.obj")
    result = cli(f"bake {script(PLAIN)} {TINY} {words} -o old/ --model", *models)
    assert result.status == 0 and {f"old/a/{file}", f"old/b.raw/{file}"} <= {*result.out.split()}


def test_one_match_is_a_batch_and_one_named_model_keeps_its_map(cli, script):
    triangle("old [2]/a.obj")
    line = f"bake {script(PLAIN)} {TINY} -o out/ --model"
    assert cli(line, "old [2]/*.obj").out == cli(line, "old [2]").out == "out/a.glb\n"
    named = cli(line, "old [2]/a.obj")
    assert named.out == "out/mine_color.png\n" and "give -o out/a.glb" in named.err
    script(WET)
    assert cli(line, "old [2]/a.obj").out == "out/a.glb\n"


def test_it_goes_on_past_bad_models_and_lists_them_last(cli, script):
    name = script("def texture(p): return pyrt.PBR(p.part('hull') * 0.5, bump=p.x)")
    Path("cut.glb").write_bytes(b"glTF")
    models = f"cut.glb gone.obj {triangle('other.obj')} *.ply {triangle('ship.obj', part='Hull')}"
    result = cli(f"bake {name} {TINY} --for godot -o old --model {models}")
    assert result.status == 1 and [path.name for path in Path("old").iterdir()] == ["ship"]
    head, *failures = result.err.splitlines()[-5:]
    assert head == "pyrt: error: 4 of 5 models failed:"
    assert [line.split(":")[0].strip() for line in failures] == models.split()[:4]
    assert "cut short" in failures[0] and "not 'hull'" in failures[2]


@pytest.mark.parametrize(
    ("source", "words", "said"),
    [
        ("def texture(p): return p.material.colour", "-o old", "line 2"),
        ("texture = 0.5\nMAPS = {'wear': lambda p: wear}", "-o old", "line 3"),
        (PLAIN, "-o old --for maya", "one of gltf"),
        (PLAIN, "-o old --map shine", "map must be"),
        (PLAIN, "-o old --up w", "one of y, z"),
        (PLAIN, "-o old.glb", "goes into a folder"),
        (PLAIN, "", "Say which folder"),
    ],
)
def test_a_fault_that_no_model_causes_is_said_once_and_at_once(cli, script, source, words, said):
    result = cli(f"bake {script(source)} {words} --model", *map(triangle, MODELS))
    assert result.status == 1 and said in result.err and len(result.err.splitlines()) == 1
    assert not Path("old").exists()


def test_a_folder_with_no_model_is_an_error(cli):
    triangle("props/deeper/a.obj")
    result = cli("bake hash -o old --model props")
    assert result.status == 1 and "There is no model" in result.err


def test_models_with_one_stem_get_a_file_each(cli, script):
    names = "x/a.obj", "y/A.obj", "x/a.stl", "x/a_2.obj"
    models = [triangle(name, k) for k, name in enumerate(names, 1)]
    result = cli(f"bake {script(PLAIN)} {TINY} -o old --model", *models)
    assert result.out.split() == ["old/a.glb", "old/A_3.glb", "old/a_4.glb", "old/a_2.glb"]
    assert list(map(width, result.out.split())) == [1, 2, 3, 4]
    assert "y/A.obj: Its result is named A_3" in result.err


@pytest.mark.parametrize("words", ["", "--map color", "--seed 0:1"])
def test_no_input_is_replaced_though_its_turn_is_yet_to_come(cli, script, words):
    models = triangle("a.obj"), triangle("z.obj", image="a/mine_color.png")
    models += triangle("a.glb", 2), triangle("a_0.glb", 3), triangle("other/a_baked.obj", 4)
    name = script("def texture(p, seed=0): return 0.5")
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    result = cli(f"bake {name} {TINY} {words} -o . --model", *models)
    assert result.status == 0 and len(set(result.out.split())) == 5
    assert all(path.read_bytes() == content for path, content in before.items())


def test_each_note_names_its_model_and_advice_comes_once(cli, script):
    models = triangle("a.stl"), triangle("b.stl")
    result = cli(f"bake {script(PLAIN)} {TINY} --for unity -o old --model", *models)
    assert all(f"note: {model}: The maps lie on new UVs" in result.err for model in models)
    assert result.err.count("In Unity") == result.err.count("note: In Unity") == 1


def test_ctrl_c_keeps_the_finished_models(cli, script, monkeypatch):
    def stopped(arguments, *more):
        if arguments.model == "b.obj":
            raise KeyboardInterrupt
        return bake(arguments, *more)

    bake = bake_files._bake
    monkeypatch.setattr(bake_files, "_bake", stopped)
    models = "gone.obj", *map(triangle, MODELS)
    result = cli(f"bake {script(PLAIN)} {TINY} --map color -o old --model", *models)
    assert result.status == 130 and under("old") == ["old/a", "old/a/mine_color.png"]
    assert "1 of 3 models are baked" in result.err and "no file gone.obj" in result.err


def test_a_model_leaves_memory_before_the_next_is_baked(cli, script, monkeypatch):
    def watched(arguments, bake, *more):
        alive.append(sum(model() is not None for model in seen))
        seen.append(weakref.ref(bake.fitted.mesh.model))
        return plain(arguments, bake, *more)

    seen, alive, plain = [], [], bake_files._bake
    monkeypatch.setattr(bake_files, "_bake", watched)
    models = [triangle(f"{k}.obj", k, f"{k}.png") for k in (1, 2, 3)]
    cli(f"bake {script(WET)} {TINY} --backend wasm -o old --model", *models)
    assert alive == [0, 0, 0]


def test_a_parameter_named_model_keeps_its_flag(cli, script):
    name = script("def texture(p, model=0.1): return model")
    assert cli(f"bake --model 0.5 {name} {TINY}").out == "mine_color.png\n"
    assert "takes one value" in cli(f"bake {name} --model 0.5 0.6").err
