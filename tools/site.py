"""Puts the site together in a folder."""

from __future__ import annotations

import json
import shutil
import tempfile
from pathlib import Path

from .environment import digest, node
from .head_starts import head_starts
from .manual import manual_folder
from .pages import all_pages, render_pages
from .playground import thumbnail_files
from .previews import preview_files
from .runtime import empty_lock, runtime_files, trimesh_file

MARKER = ".nojekyll"  # tells GitHub Pages to serve the files as they are


def build(out: Path) -> None:
    """Replaces an earlier build in `out`, once the new one is whole."""
    if out.exists() and not _is_empty_or_ours(out):
        raise SystemExit(
            f"{out} holds something other than a build of the site. Name a new folder."
        )
    with tempfile.TemporaryDirectory() as scratch:
        draft = Path(scratch, "site")
        _write(draft, Path(scratch))
        for folder in ("assets", "docs"):
            shutil.rmtree(out / folder, ignore_errors=True)
        shutil.copytree(draft, out, dirs_exist_ok=True)


def _is_empty_or_ours(out: Path) -> bool:
    if not out.is_dir():
        return False
    return not any(out.iterdir()) or any(out.glob("assets/*/pyodide.asm.wasm"))


def _write(site: Path, scratch: Path) -> None:
    def publish(file: Path) -> str:
        """Under a hash of its content, so that no cache can hold a stale one."""
        path = f"assets/{digest([file])}/{file.name}"
        (site / path).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(file, site / path)
        return path

    def asset(file: Path) -> dict[str, object]:
        return {"url": publish(file), "size": file.stat().st_size}

    node("tools/bundle.mjs", site / "assets", scratch)
    entries = json.loads((scratch / "entries.json").read_bytes())
    booted = {"worker": scratch / "worker.pack", **runtime_files()}
    files = {name: asset(file) for name, file in booted.items()}
    pages = render_pages(
        all_pages(
            {name: publish(file) for name, file in preview_files().items()},
            {name: publish(file) for name, file in thumbnail_files().items()},
            head_starts(publish),
        ),
        guard=(scratch / "guard.js").read_text("utf-8").strip(),
        early=(scratch / "early.js").read_text("utf-8").strip(),
        script=f"assets/{entries['web/main.js']}",
        # What the script shares with the playground's, which would otherwise wait for it.
        chunks=[f"assets/{file.name}" for file in sorted(site.glob("assets/chunk-*.js"))],
        style=f"assets/{entries['web/styles/index.css']}",
        manifest={"files": files, "lock": empty_lock(), "trimesh": asset(trimesh_file())},
        build=digest(sorted(file for file in site.rglob("*") if file.is_file())),
    )
    for name, html in pages:
        (site / name).parent.mkdir(exist_ok=True)
        (site / name).write_text(html, "utf-8")
    shutil.copytree(manual_folder(scratch / "manual.css"), site / "docs")
    (site / MARKER).touch()
