"""A set takes the old one's place as a whole, or not at all."""

import errno
import os
from itertools import count
from pathlib import Path

import pytest

import pyrt

LAMP = """
def texture(p, grey=0.2, glow=1.0):
    return pyrt.PBR(grey, grey, emission=glow, bump=grey * np.sin(np.pi * p.x))
"""
SMALL = "--size 8 --samples 1 --backend numpy -o set/"


def contents():
    return {path.name: path.read_bytes() for path in Path("set").iterdir()}


@pytest.mark.parametrize("kind", ["--for godot", "--map color,normal", "--map all"])
@pytest.mark.parametrize(
    ("call", "error"),
    [
        ("fsync", OSError(errno.ENOSPC, "No space left")),
        ("replace", OSError(errno.ENOSPC, "No space left")),
        ("replace", KeyboardInterrupt()),
    ],
)
def test_a_failure_at_any_step_leaves_the_old_set(cli, script, monkeypatch, kind, call, error):
    line, real = f"bake {script(LAMP)} {kind} {SMALL}", getattr(os, call)
    cli(line)
    old = contents()
    for step in count():
        calls = count()

        def failing(*arguments, calls=calls, step=step):
            fails = next(calls) == step
            if not fails or isinstance(error, KeyboardInterrupt):  # Ctrl-C comes just after
                real(*arguments)
            if fails:
                raise error

        monkeypatch.setattr(os, call, failing)
        if cli(f"{line} --grey 0.7 --glow 0").status == 0:
            break
        assert contents() == old
    assert step >= 2 and not any(contents().get(name) == old[name] for name in old if "nor" in name)
    assert not any(name.startswith(".") for name in contents())


@pytest.mark.parametrize("kind", ["--for godot", "--map all"])
def test_a_map_that_the_new_set_lacks_goes_unless_it_is_the_users(cli, script, kind):
    line, glow = f"bake {script(LAMP)} {kind} {SMALL}", Path("set/mine_emission.png")
    cli(line)
    assert glow.exists()
    assert sorted(cli(f"{line} --glow 0").out.split()) == sorted(map(str, Path("set").iterdir()))
    assert not glow.exists()
    glow.write_bytes(b"drawn")
    cli(f"{line} --glow 0")
    assert glow.read_bytes() == b"drawn"
    cli(line)
    glow.write_bytes(b"retouched")
    assert "mine_emission.png is no part of the new set" in cli(f"{line} --glow 0").err
    assert glow.read_bytes() == b"retouched"


def test_an_old_map_that_the_texture_reads_stays(cli, script):
    cli(f"bake {script(LAMP)} --for godot {SMALL}")
    script("texture = pyrt.ImageTexture('set/mine_emission.png')")
    assert cli(f"bake mine.py --for godot {SMALL}").status == 0
    assert "mine_emission.png" in contents() and "mine_normal.png" not in contents()


def test_a_few_maps_leave_the_rest_of_a_set(cli, script):
    cli(f"bake {script(LAMP)} --map all {SMALL}")
    names = set(contents())
    cli(f"bake mine.py --map color,height {SMALL}")
    pyrt.bake("mine.py", ["color", "height"], 4, backend="numpy").save("set")
    assert set(contents()) == names


@pytest.mark.parametrize("text", ["", "[]", '{"generator": "pyrt", "sha256": 3}', "\xff["])
def test_a_damaged_manifest_is_just_replaced(cli, script, text):
    os.mkdir("set")
    Path("set/mine_godot.json").write_text(text)
    assert cli(f"bake {script(LAMP)} --for godot {SMALL}").status == 0


@pytest.mark.filterwarnings("ignore:The rasters are exported")
@pytest.mark.parametrize("first", ["godot", "glsl", "osl"])
def test_shaders_that_differ_only_in_their_endings_keep_their_own_images(tmp_path, first):
    def save(to, name, level):
        text = pyrt.export(lambda p: pyrt.Raster(lambda uv: uv.x > level, 8)(p.uv), to)
        return {path: path.read_bytes() for path in text.save(tmp_path / name)}

    name = f"red.{first.replace('godot', 'gdshader')}"
    one, other = save(first, name, 0.3), save("threejs", "red.js", 0.6)
    assert all(path.read_bytes() == content for path, content in one.items())
    assert b"red_js_raster1.png" in other[tmp_path / "red.js"]
    assert save(first, name, 0.8).keys() == one.keys()
    assert save("threejs", "red.js", 0.6) == other and len(list(tmp_path.iterdir())) == len(one) + 2
