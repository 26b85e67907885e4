"""Blender as a Python module, in a venv of its own."""

from __future__ import annotations

import os
import shutil
import sys
from pathlib import Path

from .environment import PYTHON, ROOT, VENV, cached, run

_REQUIREMENTS = ROOT / "requirements/blender.txt"


def python() -> Path:
    """The Python that PYRT_BPY names, or else one that is set up now. It can import bpy."""
    if given := os.environ.get("PYRT_BPY"):
        return Path(given)
    return cached("blender", [_REQUIREMENTS], _install) / PYTHON.relative_to(VENV)


def _install(folder: Path) -> None:
    base = sys.executable if sys.version_info[:2] == (3, 11) else shutil.which("python3.11")
    if not base:
        raise RuntimeError("Blender's module needs Python 3.11. Put python3.11 on the PATH.")
    run(base, "-m", "venv", folder)
    run(folder / PYTHON.relative_to(VENV), "-m", "pip", "install", "--quiet", "-r", _REQUIREMENTS)
