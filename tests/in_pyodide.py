"""Runs a program in Pyodide with no browser. It has pyrt and the packages that the site serves."""

import shutil
from pathlib import Path

from tools.environment import ROOT, cached, node
from tools.runtime import LOCK, MODEL_WHEELS, WHEELS, download_wheels


def run_in_pyodide(program, folder):
    """The program finds the folder at /folder."""

    def unpack(packages):
        for wheel in (*download_wheels(), *download_wheels(MODEL_WHEELS)):
            shutil.unpack_archive(wheel, packages, "zip")

    packages = cached("pyodide-packages", [WHEELS, MODEL_WHEELS, LOCK], unpack)
    (folder / "main.py").write_text(program, "utf-8")
    node(Path(__file__).with_suffix(".mjs"), folder, packages, ROOT)
