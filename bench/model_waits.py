"""The waits on a model with wear: a command's second time, and a save under --watch."""

import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from queue import SimpleQueue

import psutil
import trimesh

from pyrt.library import presets
from tools.environment import ROOT

from .common import print_table
from .release import environment, released, run

SMALL = "--size", "128x96", "--samples", "1"
BAKE = "--size", "512", "-o", "worn.glb"
SAVES, SETTLED = 200, 40  # by which the caches of kernels are full
TEXT = presets.source("worn_paint")
# A constant changes the kernel. A parameter's default is only its input.
CODE, NUMBER = "0.9 * patches", "grime: Annotated[float, Range(0, 1)] = 0.5"
SIMPLE = (
    "import numpy as np\ndef texture(p):\n    return 0.5 + 0.4 * np.sin(NUMBER * p.curvature)\n"
)


def model(folder: Path) -> Path:
    """BENCH_MODEL, or a stack of rings, boxes and balls with 33,000 triangles."""
    if named := os.environ.get("BENCH_MODEL"):
        return Path(named).resolve()
    make = trimesh.creation
    parts = []
    for k in range(4):
        ring = make.torus(1 - 0.15 * k, 0.12, major_sections=64, minor_sections=24)
        box, ball = make.box((1.2, 0.5 + 0.2 * k, 0.2)), make.icosphere(4, 0.3)
        parts += [part.apply_translation((0, 0, 0.4 * k)) for part in (ring, box, ball)]
    trimesh.Scene(parts).export(path := folder / "model.glb")  # type: ignore[no-untyped-call]
    return path


def edited(what: str, count: int) -> str:
    assert what in TEXT
    digits = f"{count + 1:03}1"
    return TEXT.replace(what, what + digits if what == NUMBER else f"0.9{digits} * patches")


class Watch:
    def __init__(self, process: subprocess.Popen[str], folder: Path) -> None:
        self._process, self._folder = process, folder
        self._ends: SimpleQueue[tuple[float, str]] = SimpleQueue()
        self._listener = threading.Thread(target=self._listen, daemon=True)
        self._listener.start()

    def stop(self) -> None:
        self._process.terminate()
        self._listener.join()

    def _listen(self) -> None:
        for line in self._process.stderr or ():
            if "Watching" in line:
                self._ends.put((time.perf_counter(), line))

    def end(self) -> float:
        when, line = self._ends.get(timeout=120)
        assert "Done" in line, line
        return when

    def save(self, text: str) -> tuple[float, float]:
        """The seconds to the first new picture, and to the finished one."""
        picture = self._folder / "worn.png"
        time.sleep(0.05)
        before, began = picture.stat().st_mtime_ns, time.perf_counter()
        (self._folder / "worn.py").write_text(text, "utf-8")
        while picture.stat().st_mtime_ns == before and time.perf_counter() < began + 120:
            time.sleep(0.004)
        return time.perf_counter() - began, self.end() - began

    @property
    def megabytes(self) -> float:
        own = psutil.Process(self._process.pid)
        return float(sum(each.memory_info().rss for each in (own, *own.children())) / 1e6)


@contextmanager
def watching(folder: Path, words: Sequence[str | Path]) -> Iterator[Watch]:
    with subprocess.Popen(
        [sys.executable, "-m", "pyrt", *words, "--watch"],
        cwd=folder,
        env=environment(ROOT, Path(tempfile.mkdtemp(dir=folder))),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        watch = Watch(process, folder)
        try:
            watch.end()
            yield watch
        finally:
            watch.stop()


def row(wait: str, before: float, now: float, target: str = "") -> list[str]:
    return [wait, f"{before:.2f} s", f"{now:.2f} s", f"{before / now:.1f}×", target]


def main() -> None:
    with released() as old, tempfile.TemporaryDirectory() as name:
        folder, rows = Path(name), []
        worn = "worn.py", "--model", model(folder)

        def times(tree: Path, count: int, *words: str | Path) -> list[float]:
            """The first has an empty cache."""
            (folder / "worn.py").write_text(TEXT, "utf-8")
            cache = Path(tempfile.mkdtemp(dir=folder))
            return [run(tree, *words, cwd=folder, cache=cache) for _ in range(count)]

        again = {}
        for title, count, words in (
            ("A 128×96 render", 4, ("render", *worn, *SMALL)),
            ("A 512² bake", 2, ("bake", *worn, *BAKE)),
            ("A default render", 2, ("render", *worn)),
        ):
            before, now = (times(tree, count, *words) for tree in (old, ROOT))
            again[title] = min(before[1:])
            rows.append(row(f"{title}, the first time", before[0], now[0]))
            rows.append(row(f"{title}, a second time", again[title], min(now[1:]), "2.5×"))

        with watching(folder, ("render", *worn)) as watch:
            first, last = watch.save(edited(CODE, 0))
        wait, command = "From a save to a default render's", again["A default render"]
        rows.append(row(f"{wait} first picture", command, first, "6×"))
        rows.append(row(f"{wait} finished picture", command, last))
        with watching(folder, ("render", *worn, *SMALL)) as watch:
            for change, what in (("new code", CODE), ("a parameter's new default", NUMBER)):
                seconds = statistics.median(watch.save(edited(what, k))[0] for k in range(5))
                wait = f"From a save to a 128×96 render, with {change}"
                rows.append(row(wait, again["A 128×96 render"], seconds, "6×"))
            sizes = []
            for k in range(SAVES):
                watch.save(SIMPLE.replace("NUMBER", f"1.{k}1"))
                sizes.append(watch.megabytes)
    print_table(["Wait", "a400570", "Now", "Speed-up", "Target"], rows)
    print(
        f"A watch takes {sizes[SETTLED - 1]:.0f} MB after {SETTLED} saves, and {sizes[-1]:.0f} "
        f"MB after {SAVES}. Each of them compiles a new kernel."
    )


if __name__ == "__main__":
    main()
