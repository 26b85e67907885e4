"""`--watch`, as a user meets it: a command that keeps running while files are saved."""

import os
import signal
import subprocess
import sys
import threading
import time
import weakref
from contextlib import contextmanager
from queue import SimpleQueue

import numpy as np
import PIL.Image
import psutil
import pytest

import pyrt
from pyrt.images import reading
from pyrt.rasters import cache as rasters
from tools.environment import ROOT

WAIT = 60  # seconds, after which a test fails in place of hanging


class Watch:
    def __init__(self, line, folder):
        self.folder, self._lines = folder, SimpleQueue()
        self.process = subprocess.Popen(
            [sys.executable, "-m", "pyrt", *line.split()],
            cwd=folder,
            env={**os.environ, "PYTHONPATH": str(ROOT)},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            start_new_session=True,
        )
        threading.Thread(target=self._read, daemon=True).start()

    def _read(self):
        with self.process.stdout as lines:
            for line in lines:
                self._lines.put(line)
        self._lines.put(None)

    def until(self, text="Watching"):
        """What it prints up to a line with this text, or with None up to its end."""
        said = ""
        while (line := self._lines.get(timeout=WAIT)) is not None:
            said += line
            if text and text in line:
                return said
        assert text is None, said
        return said

    def save(self, name, content, until="Watching"):
        """By renaming, as many editors do."""
        path, new = self.folder / name, self.folder / "new~"
        new.write_bytes(content.encode() if isinstance(content, str) else content)
        path.parent.mkdir(exist_ok=True)
        new.replace(path)
        return self.until(until)

    def control_c(self):
        os.killpg(self.process.pid, signal.SIGINT)
        return self.until(None), self.process.wait(WAIT)

    @property
    def runner(self):
        return max(psutil.Process(self.process.pid).children(), key=lambda x: x.memory_info().rss)


@contextmanager
def watching(line, folder):
    watch = Watch(line, folder)
    try:
        yield watch
    finally:
        if watch.process.poll() is None:
            os.killpg(watch.process.pid, signal.SIGKILL)
            watch.process.wait()


def grey(level, more=""):
    return f"def texture(p{more}):\n    return {level}\n"


def png(level):
    return pyrt.Image(np.full((2, 2, 3), level, np.float32)).toned("srgb").encode()


def test_it_follows_all_that_a_texture_reads_and_outlives_errors(folder):
    def level():
        return pytest.approx(np.load(folder / "out.npy").mean(), abs=0.01)

    (folder / "mine.py").write_text("x = 1\ndef texture(p:\n")
    line = "bake --watch mine.py --size 4 --backend numpy --gain 0.5 -o out.npy"
    with watching(line, folder) as watch:
        assert "mine.py, line 2" in watch.until()
        assert "no option --gain" in watch.save("mine.py", grey(0.1))
        assert "Done" in watch.save("mine.py", grey("gain", ", gain=1.0")) and level() == 0.5
        runner, before = watch.runner, (folder / "out.npy").stat()

        said = watch.save("mine.py", "import tones\n" + grey("gain * tones.X", ", gain=1.0"))
        assert "line 1" in said and (folder / "out.npy").stat().st_ino == before.st_ino
        assert "mine.py, tones.py" in watch.save("tones.py", "X = 0.4") and level() == 0.2
        (folder / "tones.py").rename(folder / "tones.py~")
        (folder / "tones.py").write_text("X = 0.6")
        assert "Done" in watch.until() and level() == 0.3

        # A parameter that comes later does not take the flag.
        photo = grey("pyrt.ImageTexture('art/a.png')(p.uv) * watch", ", gain=1.0, watch=0.5")
        assert "no file a.png" in watch.save("mine.py", "import pyrt\n" + photo)
        assert "Done" in watch.save("art/a.png", png(0.8)) and level() == 0.4
        assert "Done" in watch.save("art/a.png", png(0.2)) and level() == 0.1
        assert watch.runner == runner

        # Python itself imports this one, and only once in a process.
        (folder / "art/shared.py").write_text("X = 0.7")
        far = "import sys\nsys.path.append('art')\nimport shared\n" + grey("shared.X", ", gain=1")
        assert "Done" in watch.save("mine.py", far.replace("=1", "=1.0")) and level() == 0.7
        assert "Done" in watch.save("art/shared.py", "X = 0.9") and level() == 0.9
        (folder / "x.txt").write_text("0.4")
        assert "Done" in watch.save("art/shared.py", "X = float(open('x.txt').read())")
        assert "Done" in watch.save("x.txt", "0.5") and level() == 0.5
        (folder / "x.txt").rename(folder / "art/x.txt")
        assert "x.txt" in watch.until()

        # Nothing that it wrote has started another run.
        assert watch.control_c() == ("pyrt: note: Stopped.\n", 130)
    assert {x.name for x in folder.iterdir()} == {
        "mine.py",
        "tones.py",
        "tones.py~",
        "art",
        "out.npy",
    }


ENDLESS = """
def stuck(p):
    print("stuck", flush=True)
    {}
def texture(p):
    return 0.5
MAPS = dict(second=stuck)
"""


def test_a_save_abandons_an_endless_run_and_no_file_is_left(folder):
    (folder / "mine.py").write_text(ENDLESS.format("while True: pass"))
    with watching(
        "bake mine.py --map color,second --size 4 --backend numpy --watch", folder
    ) as watch:
        watch.until("stuck")
        runner = watch.runner
        assert "status 3" in watch.save("mine.py", ENDLESS.format("import os; os._exit(3)"))
        assert not runner.is_running()
        # No signal stops this one, and it is in the middle of writing.
        writing = "from pyrt.images.files import Batch; import pathlib, itertools\n"
        writing += "    Batch().write(pathlib.Path('half.png'), b''); print('deaf', flush=True)\n"
        watch.save("mine.py", ENDLESS.format(writing + "    sum(itertools.repeat(0))"), "deaf")
        assert len(list(folder.glob(".*"))) == 1
        assert "Done" in watch.save("mine.py", ENDLESS.format("return 0.25"))
        before = {path: path.read_bytes() for path in folder.glob("*.png")}
        watch.save("mine.py", ENDLESS.format("import time; time.sleep(600)"), "stuck")
        runner = watch.runner
        assert watch.control_c() == ("pyrt: note: Stopped.\n", 130) and not runner.is_running()
    assert {path: path.read_bytes() for path in folder.iterdir() if path.suffix != ".py"} == before
    assert len(before) == 2


def test_a_render_follows_its_model_and_shows_a_whole_picture_at_once(folder):
    def shown():
        while not (folder / "mine.png").exists():
            assert watch.process.poll() is None
            time.sleep(0.02)
        with PIL.Image.open(folder / "mine.png") as image:
            return np.asarray(image)

    (folder / "mine.py").write_text(grey((1, 0, 0)))
    line = "render mine.py --model a.obj --size 400x100 --samples 100000 --backend wasm --watch"
    with watching(line, folder) as watch:
        assert "no file a.obj" in watch.until()
        (folder / "a.obj").write_text("v -1 -1 0\nv 1 -1 0\nv 0 1 0\nf 1 2 3\n")
        picture = shown()
        red, green, _ = picture[45:55, 195:205].mean(axis=(0, 1))
        assert picture.shape == (100, 400, 3) and red > 2 * green
        assert "a.obj" in watch.save("a.obj", "v 0 0 0\nf 1 2 3\n", "error")
        watch.until()
        assert watch.control_c() == ("pyrt: note: Stopped.\n", 130)
    assert {path.name for path in folder.iterdir()} == {"mine.py", "a.obj", "mine.png"}


def test_a_files_own_watch_keeps_the_flag(cli, script):
    file = script(grey("0.75 if watch else 0.25", ", watch=False"))
    assert cli(f"bake {file} --watch --size 2 --backend numpy -o a.npy")[:2] == (0, "a.npy\n")
    assert np.load("a.npy").mean() == 0.75


def test_with_nothing_to_watch_it_runs_once(cli, folder):
    status, _, said = cli("export hash --watch")
    assert status == 0 and "nothing to watch" in said and (folder / "hash.glsl").exists()


def test_a_preview_is_the_same_picture_and_changes_no_bit():
    def ramp(p):
        return pyrt.Vec3(p.uv.x, p.uv.y, 0.5)

    rough, options = [], {"view": "flat", "backend": "wasm"}
    image = pyrt.render(ramp, 500, 300, 2, preview=rough.append, **options)
    assert np.array_equal(image, pyrt.render(ramp, 500, 300, 2, **options))
    assert 0 < np.median(abs(rough[0].linear - image.linear).max(axis=2)) < 0.01


def test_rasters_and_images_that_saves_have_outdated_are_let_go(folder):
    made = []

    def ask(key):
        rasters.kept(f"{folder}/{key}", lambda: made.append(key) or np.zeros(1))

    ask("old"), ask("used")
    time.sleep(0.02)
    began = time.monotonic()
    ask("used")
    rasters.forget(before=began)
    ask("old"), ask("used")
    assert made == ["old", "used", "old"]

    (folder / "a.png").write_bytes(png(0.2))
    first = weakref.ref(reading.load("a.png"))
    (folder / "a.png").write_bytes(png(0.8) + b" ")
    assert first() is not None
    reading.load("a.png")
    assert first() is None
