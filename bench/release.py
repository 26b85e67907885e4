"""The release that the waits are compared with, and how to run it or this tree for a timing."""

import io
import os
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tools.environment import CACHE, ROOT

COMMIT = "a400570"

# A tree's site, without the manual and the pictures, which take minutes and are no part of a wait.
BUILD = """
import collections, pathlib, sys
from tools import site

class Blank(collections.defaultdict):
    def __missing__(self, name):
        return ""

def pages(previews, thumbnails, *rest, whole=site.all_pages):
    return whole(Blank(), Blank(), *rest)

site.preview_files = site.thumbnail_files = dict
site.all_pages, site.manual_folder = pages, lambda style: pathlib.Path("bench/baseline")
site.build(pathlib.Path(sys.argv[1]))
"""


@contextmanager
def released() -> Iterator[Path]:
    """A folder with that commit's files, from git's history. Like an install, it has bytecode."""
    archive = subprocess.check_output(["git", "archive", "--format=zip", COMMIT], cwd=ROOT)
    with tempfile.TemporaryDirectory() as folder:
        zipfile.ZipFile(io.BytesIO(archive)).extractall(folder)
        for tree in (Path(folder), ROOT):
            subprocess.run([sys.executable, "-m", "compileall", "-q", tree / "pyrt"], check=True)
        yield Path(folder)


def environment(tree: Path, cache: Path) -> dict[str, str]:
    """For a Python that imports the pyrt in `tree`, and keeps its caches in `cache`."""
    return {**os.environ, "PYTHONPATH": str(tree), "PYRT_CACHE_DIR": str(cache)}


def run(tree: Path, *words: str | Path, cwd: Path, cache: Path) -> float:
    """The seconds from the start of a `pyrt` command to its end."""
    command, began = [sys.executable, "-m", "pyrt", *words], time.perf_counter()
    done = subprocess.run(command, cwd=cwd, env=environment(tree, cache), capture_output=True)
    if done.returncode:
        raise RuntimeError(done.stderr.decode())
    return time.perf_counter() - began


def build_site(tree: Path, site: Path) -> None:
    if not (tree / "node_modules").exists():
        CACHE.mkdir(exist_ok=True)
        for shared in ("node_modules", ".cache"):
            (tree / shared).symlink_to(ROOT / shared)
    command = [sys.executable, "-c", BUILD, str(site)]
    subprocess.run(command, cwd=tree, env=environment(tree, site), stdout=sys.stderr, check=True)
