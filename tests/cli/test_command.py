import os
from pathlib import Path

import numpy as np
import OpenEXR
import PIL.Image
import pytest

import pyrt
from pyrt.library import loading
from pyrt.library.sizes import parse_size

KNOBS = """
from typing import Literal
VIEW = "flat"
def texture(p, ink=(0.1, 0.2, 0.3), dim_by=1.0, lit=True, mode: Literal["a", "b"] = "a", size=0.0):
    return ink * (dim_by if lit else 0.0) + size + (0.5 if mode == "b" else 0.0)
"""


def test_a_name_alone_is_enough(cli):
    assert cli("render hash") == (0, "hash.png\n", "")
    image = PIL.Image.open("hash.png")
    assert (image.size, image.getpixel((0, 0))) == ((400, 225), (220, 235, 255))
    assert cli("bake hash").out == "hash_color.png\n"
    assert PIL.Image.open("hash_color.png").size == (1024, 1024)


def test_other_readers_find_the_librarys_picture_in_each_format(cli):
    scene = pyrt.two_perlin_spheres(pyrt.NoiseTexture("marble", 2, pyrt.Perlin(7)))
    linear = pyrt.render(scene, 32, 18, 4, seed=7).linear
    for name in ("a.png", "a.ppm", "a.exr"):
        cli(f"render marble --scale 2 --seed 7 --size 32×18 --samples 4 -o {name}")
    np.testing.assert_array_equal(OpenEXR.File("a.exr").channels()["RGB"].pixels, linear)
    levels = np.floor(256 * np.clip(np.sqrt(linear), 0, 0.999))
    np.testing.assert_array_equal(PIL.Image.open("a.png"), levels)
    np.testing.assert_array_equal(PIL.Image.open("a.ppm"), levels)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", (0.1, 0.2, 0.3)),
        ("--dim-by 2", (0.2, 0.4, 0.6)),
        ("--DIM_BY=2", (0.2, 0.4, 0.6)),
        ("--ink #FF0000 --mode B", (1.5, 0.5, 0.5)),
        ("--ink 0.5,0,0 --lit", (0.5, 0, 0)),
        ("--no-lit", (0, 0, 0)),
        ("--lit off", (0, 0, 0)),
        ("--set size=-1e-1", (0, 0.1, 0.2)),
        ("--Dim-By -1e0 --SET size=0.5", (0.4, 0.3, 0.2)),
        ("--dim-by 3 --dim_by 2 --Offset -1e0", (0.2, 0.4, 0.6)),
    ],
)
def test_parameters_are_options(cli, script, options, expected):
    assert cli(f"render {options} --size 2 {script(KNOBS)} --samples 1 -o a.npy").status == 0
    np.testing.assert_allclose(np.load("a.npy")[0, 0], expected, atol=1e-6)


def test_an_option_keeps_its_meaning_and_points_to_the_parameter_that_it_hides(cli, script):
    assert "--set size=VALUE" in cli(f"render {script(KNOBS)} --size 3 --samples 1").err
    assert PIL.Image.open("mine.png").size == (3, 3)
    assert "--set size=0" in cli("render mine.py --help").out


def test_the_rings_own_views_are_reached_with_view(cli):
    assert cli("render rings --view Mask --size 20 --samples 1 -o a.npy").err == ""
    assert np.load("a.npy")[10, [0, 3, 10], 0].tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    "text", ["1920x1080", "1920×1080", " 1920 X 1080 ", "1920*1080", "1920,1080", "1920x1080px"]
)
def test_sizes_are_taken_as_typed(text):
    assert parse_size(text) == (1920, 1080)


def test_k_is_1024():
    assert [parse_size(text) for text in ("2k", "4K x 1k")] == [(2048, 2048), (4096, 1024)]


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("render marbel", "marble"),
        ("render absent.py", "absent.py: No such file"),
        ("render marble --size 0", "from 1 to 16384"),
        ("render marble --size 99999x5", "from 1 to 16384"),
        ("render marble --size 1,024", "like 512 or 1920x1080"),
        ("render marble --size 1e9", "like 512 or 1920x1080"),
        ("render marble --samples abc", "samples must be a whole number from 1"),
        ("render marble --scale 1000", "from 0.1 to 32"),
        ("render marble --scale", "needs a value"),
        ("render marble --scael 2", "Did you mean --scale?"),
        ("export marble --fade 2", "There is no option --fade. marble's parameters"),
        ("render --model a.glb", "leave out the word --model"),
        ("render marble --width 20", "Did you mean --size?"),
        ("render marble --set scale", "NAME=VALUE"),
        ("render marble --view torus", "ball, spheres, flat, planet"),
        ("render marble --repeat 2", "takes yaw, pitch, zoom"),
        ("render marble --backend cuda", "backend must be one of"),
        ("render rings --inner 1", "inner radius"),
        ("bake marble --map bump", "color, height, normal"),
        ("bake marble --extent 0", "extent must be"),
        ("bake marble --extent 2,5", "Write 2.5 for one number, or 2x5"),
        ("bake marble --size 32k", "from 1 to 16384"),
        ("bake marble --size 1.5k", "like 512 or 1920x1080"),
        ("bake marble -o a.r16", "one grey a pixel"),
        ("bake marble --size 16k -o a.webp", "16383"),
        ("render marble --size 16k -o a.webp", "16383"),
        ("render --size 8", "name a demo"),
        ("bake marble --offset 1,2", "1 or 3 numbers"),
        ("bake marble --levels 1,1", "two different"),
        ("animate marble --loop speed", "loop must be one of"),
        ("animate marble --view flat", "no camera to turn"),
        ("animate marble --size 8000 --frames 999", "numbered frames"),
        ("list rings_saturn", "Write pyrt list rings"),
        ("paint marble", "invalid choice"),
    ],
)
def test_bad_input_gets_one_line_that_names_the_cause(cli, folder, line, words):
    result = cli(line)
    assert result.status in (1, 2)
    assert words in result.err and result.err.count("\n") == 1
    assert not list(folder.iterdir())


@pytest.mark.parametrize("command", ["render", "bake", "animate"])
@pytest.mark.parametrize(
    ("path", "words"),
    [
        ("absent/a.png", "no folder absent"),
        ("mine.py/", "mine.py: File exists"),
        ("a.bmp", ".png"),
        ("mine.py", ".png"),
        ("a" * 300 + ".png", "too long"),
    ],
)
def test_a_bad_path_is_refused_before_the_work(cli, script, command, path, words):
    name = script("def texture(p):\n  print('working')\n  return 0.5")
    result = cli(f"{command} {name} -o {path}")
    assert (result.status, result.out) == (1, "")
    assert words in result.err


def test_several_maps_go_to_a_folder_or_share_a_stem(cli):
    cli("bake turb --size 8 --map color -o maps/")
    cli("bake turb --size 8 --map all -o maps")
    cli("bake turb --size 8 --map Colour,normal -o maps/rock.exr")
    assert sorted(os.listdir("maps")) == [
        "rock_color.exr",
        "rock_normal.exr",
        "turb_color.png",
        "turb_height.png",
        "turb_maps.json",
        *(f"turb_{kind}.png" for kind in ("normal", "occlusion", "orm", "roughness")),
    ]


def test_list_help_and_version(cli):
    lines = [line.split(maxsplit=1) for line in cli("list").out.splitlines()]
    assert [name for name, _summary in lines] == list(loading.names())
    assert cli("--version").out == f"pyrt {pyrt.__version__}\n"
    assert "pyrt render marble" in cli("--help").out
    assert "--seamless" in cli("help bake").out
    assert "--distortion 10" in cli("render marble --help").out


def test_a_printed_preset_bakes_as_the_preset(cli):
    name = loading.names()[-1]
    Path("copy.py").write_text(cli("list", name).out, encoding="utf-8")
    np.testing.assert_array_equal(pyrt.bake("copy.py", size=8), pyrt.bake(name, size=8))


def test_a_turntables_frames_are_renders_from_around_the_scene(cli):
    result = cli("animate turb --size 16x9 --frames 4 --samples 2 -o spin.npy")
    assert result.out.split() == [f"spin_000{n}.npy" for n in (1, 2, 3, 4)]
    np.testing.assert_array_equal(np.load("spin_0002.npy"), pyrt.render("turb", 16, 9, 2, yaw=90))


@pytest.mark.parametrize("ending", ["gif", "webp", "apng"])
def test_an_animated_file_loops_at_its_rate(cli, script, ending):
    name = script("VIEW = 'flat'\ndef texture(p, t=0.0): return (t % 1) ** 2")
    cli(f"animate {name} --loop t=0:1 --frames 4 --fps 20 --size 8 --tonemap gamma -o a.{ending}")
    with PIL.Image.open(f"a.{ending}") as film:
        assert (film.n_frames, film.info["loop"]) == (4, 0)
        for index in range(4):
            film.seek(index)
            assert film.convert("L").getpixel((4, 4)) == pytest.approx(64 * index, abs=2)
            assert film.info["duration"] == 50


def test_a_parameter_that_does_not_close_goes_there_and_back():
    film = pyrt.animate(lambda p, t=0.0: t, 2, 4, loop=("t", 0.2, 0.6), view="flat", samples=1)
    assert [image.linear[0, 0, 0] for image in film] == pytest.approx([0.2, 0.4, 0.6, 0.4])
    assert 'src="data:image/webp;base64,UklGR' in film._repr_html_()
