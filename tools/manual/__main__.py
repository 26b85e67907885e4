"""Builds the manual, with no cache: python -m tools.manual STYLE OUT"""

from __future__ import annotations

import shutil
import sys
import tempfile
from pathlib import Path

from sphinx.cmd.build import build_main

from . import HERE, contents, documents, examples, reference

# What only other Sphinx projects and the theme's developers read.
UNUSED = (".buildinfo", "objects.inv", "_static/**/*.map")


def write_sources(folder: Path) -> None:
    """Lays out the Markdown and the pictures as Sphinx reads them, in one flat folder."""
    pages = {name: examples.with_links(text) for name, text in documents.pages(folder).items()}
    pages["index"] = contents.front_page(pages["index"])
    generated = reference.pages(folder)
    if taken := pages.keys() & generated.keys():
        raise SystemExit(
            f"The manual makes its own {', '.join(taken)}.md. Rename the one in docs/."
        )
    for name, text in (pages | generated).items():
        (folder / f"{name}.md").write_text(text, "utf-8")


def main(style: Path, out: Path) -> int:
    print("Building the manual", file=sys.stderr, flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        sources, static = Path(scratch, "sources"), Path(scratch, "static")
        for folder in (sources, static):
            folder.mkdir()
        write_sources(sources)
        shutil.copy(style, static / "manual.css")
        status = build_main(
            [
                *("--quiet", "--fail-on-warning", "--conf-dir", str(HERE)),
                *("--doctree-dir", f"{scratch}/doctrees", "--define", f"html_static_path={static}"),
                *(str(sources), str(out)),
            ]
        )
    shutil.rmtree(out / "_sources", ignore_errors=True)  # made even when it stays empty
    for file in [file for pattern in UNUSED for file in out.glob(pattern)]:
        file.unlink()
    return status


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
