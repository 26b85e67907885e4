"""Packages what runs in the browser: Pyodide, its byte-compiled library, and pyrt's wheel."""

from __future__ import annotations

import gzip
import io
import json
import re
import shutil
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from hatchling.builders.wheel import WheelBuilder

from .environment import ROOT, cached, node, run

PYODIDE = ROOT / "node_modules/pyodide"
LOCK = PYODIDE / "pyodide-lock.json"
WHEELS = ROOT / "requirements/browser.txt"
MODEL_WHEELS = ROOT / "requirements/browser-models.txt"
COMPILER = ROOT / "tools/bytecode.mjs"

# What no texture needs: tests, headers, type stubs, and tools for building extensions.
UNUSED = re.compile(
    r"/tests/|_tests\.|\.(pyi|pxd|h|a|ini|pc)$|/RECORD$"
    r"|^numpy/(f2py|_pyinstaller|testing|_core/include|random/_examples)/|^(pydoc_data|_pyrepl)/"
    # A tab never imports these, so they keep their source and get no bytecode.
    r"|^pyrt/(cli/|codegen/llvm/|api/interact|library/presets/[a-z]|images/(tiff|decoding)\.)"
    r"|^pyrt/backends/(native|machine_code|mapping|gpu_desktop)\."
)


def pyrt_sources() -> list[Path]:
    return sorted((ROOT / "pyrt").rglob("*.py"))


def runtime_files() -> dict[str, Path]:
    """What the worker boots from, by the names that web/runtime/download.js knows."""
    library = cached("library", [WHEELS, LOCK, COMPILER, Path(__file__)], _pack_library)
    recipe = [ROOT / "pyproject.toml", LOCK, COMPILER, Path(__file__)]
    wheel = cached("wheel", [*pyrt_sources(), *recipe], _build_wheel)
    return {
        "interpreter": PYODIDE / "pyodide.asm.wasm",
        "stdlib": library / "stdlib.pack",
        "packages": library / "packages.pack",
        "wheel": next(wheel.glob("*.whl.pack")),
    }


def trimesh_file() -> Path:
    """What the playground fetches once a draft has a model."""
    inputs = [MODEL_WHEELS, LOCK, COMPILER, Path(__file__)]
    return cached("trimesh", inputs, _pack_trimesh) / "trimesh.zip"


def empty_lock() -> dict[str, Any]:
    """Pyodide's lock file without its packages, whose addresses lie off the site."""
    return {**json.loads(LOCK.read_bytes()), "packages": {}}


def download_wheels(listed: Path = WHEELS) -> list[Path]:
    """For Pyodide, as PyPI has them. By default NumPy, micropip and pypng."""
    info = empty_lock()["info"]

    def download(folder: Path) -> None:
        run(
            *(sys.executable, "-m", "pip", "download", "--quiet", "--no-deps"),
            *("--only-binary", ":all:", "--python-version", info["python"]),
            *("--platform", f"pyemscripten_{info['abi_version']}_wasm32"),
            *("--requirement", listed, "--dest", folder),
        )

    return sorted(cached(f"{listed.stem}-wheels", [listed], download).glob("*.whl"))


def _pack_library(folder: Path) -> None:
    """In two packs, so that Python starts from the first while the second is inflated."""
    print("Byte-compiling the standard library and NumPy for Pyodide", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        tree, packages = Path(scratch), Path(scratch, "site-packages")
        _extract(PYODIDE / "python_stdlib.zip", tree)
        for wheel in download_wheels():
            _extract(wheel, packages)
        node(COMPILER, tree, "library")
        (folder / "packages.pack").write_bytes(_pack(packages))
        shutil.rmtree(packages)
        (folder / "stdlib.pack").write_bytes(_pack(tree))


def _pack_trimesh(folder: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        for wheel in download_wheels(MODEL_WHEELS):
            _extract(wheel, Path(scratch))
        node(COMPILER, scratch, "library")
        with zipfile.ZipFile(folder / "trimesh.zip", "w") as archive:
            for file in sorted(Path(scratch).rglob("*")):
                if file.is_file() and file.suffix != ".py":
                    entry = zipfile.ZipInfo(file.relative_to(scratch).as_posix())
                    archive.writestr(entry, file.read_bytes(), zipfile.ZIP_DEFLATED)


def _pack(tree: Path, pattern: str = "*", rest: bytes = b"") -> bytes:
    """The gzip of a line of JSON, [[path, size], …], then those files' bytes, and the `rest`.

    The browser inflates that natively, where a zip would be unpacked by Python as it starts.
    """
    files = sorted(file for file in tree.rglob(pattern) if file.is_file() and file.suffix != ".py")
    index = [(file.relative_to(tree).as_posix(), file.stat().st_size) for file in files]
    parts = [json.dumps(index).encode(), b"\n", *(file.read_bytes() for file in files), rest]
    return gzip.compress(b"".join(parts), mtime=0)


def _build_wheel(folder: Path) -> None:
    """A pack of Pyodide's bytecode, so that importing compiles nothing, and then the wheel.

    The wheel is gzipped whole, which is far smaller than file by file. It does not hold the
    bytecode, since micropip takes its time over each file.
    """
    with tempfile.TemporaryDirectory() as scratch:
        built = next(WheelBuilder(str(ROOT)).build(directory=scratch, versions=["standard"]))
        wheel, tree = Path(built), Path(scratch, "tree")
        _extract(wheel, tree)
        node(COMPILER, tree, "wheel")
        whole = io.BytesIO()
        with zipfile.ZipFile(wheel) as sources, zipfile.ZipFile(whole, "w") as archive:
            for name in sources.namelist():
                archive.writestr(zipfile.ZipInfo(name), sources.read(name))
        (folder / f"{wheel.name}.pack").write_bytes(_pack(tree, "*.pyc", whole.getvalue()))


def _extract(archive: Path, folder: Path) -> None:
    with zipfile.ZipFile(archive) as members:
        members.extractall(folder, [name for name in members.namelist() if not UNUSED.search(name)])
