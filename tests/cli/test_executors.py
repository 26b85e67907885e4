import multiprocessing
import re
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import distributed
import numpy as np
import PIL.Image
import pytest

import pyrt
from pyrt.cli import cluster
from tests.cli.props import TINY, triangle

TEXTURE = "n = pyrt.Perlin(5)\ndef texture(p, scale=2.0): return 0.5 + 0.5 * n(scale * p)"


@pytest.fixture(scope="module")
def client():
    """Two worker processes on this machine."""
    settings = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with (
        distributed.LocalCluster(host="127.0.0.1", **settings) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


def test_dask_gives_the_same_bits(client, script, cli):
    script(TEXTURE, "beside.py")  # the workers have neither file
    name = script("import beside\ndef texture(p): return beside.texture(p)")
    executor = client.get_executor()
    with distributed.get_task_stream(client) as stream:
        for backend in ("wasm", "native", "numpy"):
            for job in (
                lambda **work: pyrt.render(name, 160, 120, 2, **work),
                lambda **work: pyrt.bake(name, "normal", 160, samples=2, **work),
            ):
                np.testing.assert_array_equal(
                    job(backend=backend, executor=executor), job(backend=backend, workers=1)
                )
    assert len({task["worker"] for task in stream.data}) == 2

    assert cli(f"bake {name} --size 160 -o a.npy --dask {client.scheduler.address}").status == 0
    np.testing.assert_array_equal(np.load("a.npy"), pyrt.bake(name, size=160))


def test_a_worker_gets_every_file_that_a_model_and_its_texture_read(
    client, script, cli, folder, monkeypatch
):
    def leaving(*given):
        """Once a model's order is made, the files are gone from the disk that the workers see."""
        order = of(*given)
        for name in ("props/images/skin.png", "logo.png", "dirt.png", "beside.py", "mine.py"):
            Path(name).unlink()
        return order

    triangle("props/a.obj", image="images/skin.png")
    PIL.Image.new("RGB", (2, 2), (255, 128, 0)).save("logo.png")
    PIL.Image.new("L", (2, 2), 99).save("dirt.png")
    script("def logo(p): return pyrt.ImageTexture('logo.png')(p.uv)", "beside.py")
    name = script(
        "import beside\n"
        "def texture(p, dirt: pyrt.ImageTexture | None = None):\n"
        "    return p.material.replace(color=p.material.color * beside.logo(p) * dirt(p))"
    )
    line = f"bake {name} {TINY} --model props --dirt {folder / 'dirt.png'}"
    here, of = cli(f"{line} -o here"), cluster.Order.of
    monkeypatch.setattr(cluster.Order, "of", leaving)
    there = cli(f"{line} -o there --dask {client.scheduler.address}")
    assert (there.status, there.out, there.err) == (0, "there/a.glb\n", here.err)
    assert Path("there/a.glb").read_bytes() == Path("here/a.glb").read_bytes()


def test_a_set_from_a_worker_replaces_the_old_set(client, script, cli):
    line = f"bake mine.py {TINY} --for godot -o out --model {triangle('a.obj')[:-1]}?"
    script("texture = pyrt.PBR(0.5, emission=1)")
    assert "out/a/mine_emission.png" in cli(line).out.split()
    script("texture = pyrt.Glass()")
    result = cli(f"{line} --dask {client.scheduler.address}")
    assert sorted(result.out.split()) == sorted(map(str, Path("out/a").iterdir()))
    assert "a.obj: A set for godot has no place" in result.err and "baked here" not in result.err


def test_a_model_whose_files_a_worker_cannot_find_is_baked_at_home(client, cli, folder):
    triangle("a.obj", image=folder / "images/skin.png")
    result = cli(f"bake hash {TINY} --model . -o out --dask {client.scheduler.address}")
    assert (result.status, result.out) == (0, "out/a.glb\n") and "baked here" in result.err


def test_a_process_pool_gives_the_same_bits(script):
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as executor:
        baked = pyrt.bake(script(TEXTURE), size=160, executor=executor)
    np.testing.assert_array_equal(baked, pyrt.bake("mine.py", size=160, workers=3))


FORKING = """
import multiprocessing, resource, warnings, numpy as np, pyrt
from concurrent.futures import ProcessPoolExecutor

fork = multiprocessing.get_context("fork")

def bake(name, backend="wasm", **work):
    return pyrt.bake(name, size=96, samples=2, backend=backend, **work).values

def a_new_pool_for_each_bake():
    for name in ("hash", "smooth"):
        with ProcessPoolExecutor(2, fork) as executor:
            assert np.array_equal(bake(name, executor=executor), bake(name))

def children_that_bake_after_their_parent():
    bake("hash")
    with fork.Pool(1) as pool:
        assert np.array_equal(pool.apply(bake, ["smooth"]), bake("smooth"))

def children_of_a_parent_with_a_gpu():
    with ProcessPoolExecutor(1, fork) as executor, warnings.catch_warnings(record=True) as caught:
        assert np.array_equal(bake("hash", "webgpu", executor=executor), bake("hash"))
    assert "spawn" in str(caught[0].message)

def eight_gigabytes_of_addresses():
    resource.setrlimit(resource.RLIMIT_AS, (8 * 10**9, 8 * 10**9))
    assert np.array_equal(bake("hash", workers=4), bake("hash", workers=1))
"""


@pytest.mark.parametrize("case", re.findall(r"def (\w+\(\)):", FORKING))
def test_no_hang_and_no_crash_with(case):
    command, root = [sys.executable, "-c", FORKING + case], Path(__file__).parents[2]
    ended = subprocess.run(command, capture_output=True, text=True, cwd=root, timeout=120)
    assert ended.returncode == 0, ended.stderr
