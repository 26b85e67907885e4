"""Sweeps of seeds and parameters, and the sheets that show them."""

from pathlib import Path

import numpy as np
import PIL.Image
import pytest

from pyrt.backends import engine
from pyrt.scene.models import loading
from tests.cli.props import triangle

TINT = """
def texture(p, seed=0, red=0.5, n=3):
    if n == 13:
        raise KeyboardInterrupt
    return pyrt.Vec3(red, seed / 8, n / 10)
"""
FLAT = {"render": "--view flat --samples 1", "bake": "--samples 1"}


def picture(path):
    with PIL.Image.open(path) as image:
        return np.asarray(image)


def place(sheet, color, size=24):
    """The top and the left of the one square of this colour."""
    rows, columns = np.nonzero((sheet == color).all(-1))
    assert len(rows) == size**2
    return rows.min(), columns.min()


@pytest.mark.parametrize("command", FLAT)
def test_each_variant_has_the_values_that_its_name_says(cli, script, command):
    line = f"{command} {script(TINT)} {FLAT[command]} --size 2 --backend numpy -o a.npy"
    names = cli(line, "--red", "0:1:4", "--seed", "2:4").out.split()
    cases = [(seed, red) for red in (0, 0.333, 0.667, 1) for seed in (2, 3)]
    assert names == [f"a_{seed}_red_{red}.npy" for seed, red in cases]
    for name, (seed, red) in zip(names, cases, strict=True):
        assert np.load(name)[0, 0] == pytest.approx((red, seed / 8, 0.3))


@pytest.mark.parametrize(
    ("words", "ends"),
    [
        ("--red -1:1:3", "red_-1 red_0 red_1"),
        ("--red=.5:-.5:3", "red_0.5 red_0 red_-0.5"),
        ("--red 1000:1000.0001:3", "red_1000 red_1000.00005 red_1000.0001"),
        ("--red 1e-9:3e-9:3", "red_1e-09 red_2e-09 red_3e-09"),
        ("--n 1:8:4", "n_1 n_3 n_6 n_8"),
        ("--set n=-1:-3:3", "n_-1 n_-2 n_-3"),
    ],
)
def test_steps_include_both_ends(cli, script, words, ends):
    result = cli(f"render {script(TINT)} --view flat --size 2 --backend numpy -o out/ {words}")
    assert result.out.split() == [str(Path(f"out/mine_{end}.png")) for end in ends.split()]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("render wood --wobble 0:0.5", "A:B:COUNT"),
        ("render wood --wobble 0:0.5:1", "from 2 to 1000"),
        ("render wood --wobble 0:9:3", "wobble must be"),
        ("render wood --wobble 0.1:0.1:2", "only 1 number from"),
        ("bake bricks --rows 2:4:4", "only 3 whole numbers"),
        ("bake wood --seed 0:500 --wobble 0:0.5:3", "500 × 3 = 1500"),
        ("render wood --seed 0:4:2", "with no count"),
        ("render wood --seed 0:2 --set seed=1", "all be the same"),
        ("render wood --sheet", "Ask for some"),
        ("render wood --seed 0:2 --sheet look.png", "write -o look.png"),
        ("render wood --seed 0:2 --sheet -o a.exr", "must end in one of .png"),
        ("bake wood --seed 0:2 --sheet --for godot -o out/", "Leave out --for"),
        ("bake wood --seed 0:99 --sheet --size 2k -o out/", "Choose a smaller size"),
    ],
)
def test_a_mistake_is_named_before_any_work(cli, folder, line, words):
    result = cli(line)
    assert result.status and words in result.err
    assert not list(folder.iterdir())


@pytest.mark.parametrize("command", FLAT)
def test_a_sheet_has_one_sweep_along_each_axis_and_a_label_for_each(cli, script, command):
    line = f"{command} {script(TINT)} {FLAT[command]} --size 24 --backend numpy --seed 0:3"
    (name,) = cli(f"{line} --red 0:1:2 --sheet").out.split()
    assert name == {"render": "mine_sheet.png", "bake": "mine_sheet_color.png"}[command]
    sheet, alone = picture(name), cli(f"{line} --red 0:1:2").out.split()
    places = [place(sheet, picture(each)[0, 0]) for each in alone]
    tops, lefts = (sorted(set(each)) for each in zip(*places, strict=True))
    assert places == [(top, left) for top in tops for left in lefts] and len(tops) == 2
    labels = [sheet[y + 24 : y + 64, x : x + 50] for y, x in places]
    assert len({label.tobytes() for label in labels}) == 6
    assert all((label.min(-1) > 160).sum() > 40 for label in labels)


def test_heights_on_a_sheet_share_their_levels(cli, script):
    name = script("def height(p, top=1.0): return top + 0 * p.x")
    line = f"bake {name} --top 2:6:3 --map height,color --size 24 --backend numpy --sheet -o a.png"
    assert cli(line).out.split() == ["a_height.png", "a_color.png"]
    greys = picture("a_height.png")[20, :, 0]
    assert [x for x in dict.fromkeys(greys) if x != greys[0]] == [0, 128, 255]


def test_ctrl_c_keeps_the_finished_variants_and_replaces_no_sheet(cli, script):
    Path("a.png").write_bytes(b"old")
    line = f"render {script(TINT)} --view flat --size 24 --backend numpy --n 10:13:2 -o a.png"
    assert cli(line)[:2] == (130, "a_n_10.png\n")
    result = cli(line, "--sheet")
    assert result[:2] == (130, "a.partial.png\n") and "1 of 2 variants" in result.err
    place(picture("a.partial.png"), picture("a_n_10.png")[0, 0])
    assert Path("a.png").read_bytes() == b"old"


def test_no_variant_is_written_if_one_would_replace_an_input(cli, script, folder):
    np.save("a_1.npy", 0.5)
    name = script("GREY = float(np.load('a_1.npy'))\ndef texture(p, seed=0): return GREY")
    assert "reads that file" in cli(f"render {name} --seed 0:2 --size 2 -o a.npy").err
    assert not (folder / "a_0.npy").exists()


def test_a_files_own_sheet_and_text_with_colons_keep_their_meanings(cli, script):
    name = script("""
        from typing import Literal
        def texture(p, sheet=0.0, ratio: Literal["1:1", "0:1:2"] = "1:1"):
            return sheet * len(ratio)
    """)
    line = f"bake {name} --size 2 --backend numpy -o a.npy --ratio 0:1:2 --sheet"
    assert cli(line, "0.125").out == "a.npy\n" and np.load("a.npy").max() == 0.625
    assert cli(line, "0:1:2").out.split() == ["a_sheet_0.npy", "a_sheet_1.npy"]


@pytest.mark.parametrize("command", FLAT)
def test_floats_compile_once_and_a_model_is_read_once(cli, script, monkeypatch, command):
    reads, read = [], loading._read
    monkeypatch.setattr(loading, "_read", lambda *given: reads.append(1) or read(*given))
    triangle("a.glb")
    loading.forget()
    name = script("def texture(p, k=0.5): return k * np.cos(k * p.x) ** 2")
    line = f"{command} {name} --model a.glb --size 8 --samples 1 --backend wasm --k"
    assert cli(line, "0.4").status == 0
    compiled = engine.modules.misses
    assert len(cli(line, "0:1:3").out.split()) == 3
    assert (engine.modules.misses, len(reads)) == (compiled, 1)


def test_each_model_of_a_batch_gets_its_variants_or_its_sheet(cli, script):
    triangle("a.glb")
    triangle("b.glb")
    line = f"bake {script(TINT)} --model a.glb b.glb -o out/ --size 8 --backend numpy --red 0:1:2"
    names = [Path(x).name for x in cli(line).out.split()]
    assert names == ["a_red_0.glb", "a_red_1.glb", "b_red_0.glb", "b_red_1.glb"]
    sheets = list(map(Path, cli(line, "--sheet").out.split()))
    assert sheets == [Path("out", model, "mine_sheet_color.png") for model in "ab"]
