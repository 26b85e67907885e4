"""The release that the waits are compared with, and a timer of commands in it and in this tree."""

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

from tools.environment import ROOT

COMMIT = "a400570"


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
