"""Runs benchmarks, and rewrites their tables in docs/performance.md."""

import argparse
import os
import re
import subprocess
import sys
import tempfile

from tools.environment import ROOT

from .common import processor

PAGE = ROOT / "docs/performance.md"
USUAL = (
    "bake_waits",
    "model_waits",
    "tuning_waits",
    "page_waits",
    "speed",
    "denoise",
    "startup",
    "rings",
    "solar",
    "playground",
    "desktop",
    "cornell",
    "noise",
    "bake",
    "models",
    "model_bake",
    "rasters",
    "erosion",
    "shaders",
)
ON_REQUEST = ("firefox", "soak")


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m bench", description=__doc__)
    parser.add_argument("names", nargs="*", help=f"of {', '.join(USUAL + ON_REQUEST)}")
    names = parser.parse_args().names or USUAL
    if unknown := set(names) - {*USUAL, *ON_REQUEST}:
        parser.error(f"there is no benchmark named {', '.join(sorted(unknown))}")
    for name in names:
        command = [sys.executable, "-m", f"bench.{name}"]
        with tempfile.TemporaryDirectory() as cache:  # or a first time would not be one
            env = {**os.environ, "PYRT_CACHE_DIR": cache}
            run = subprocess.run(
                command, cwd=ROOT, env=env, stdout=subprocess.PIPE, encoding="utf-8"
            )
        output = f"Processor: {processor()}.\n\n{run.stdout.strip()}"
        print(f"## {name}\n\n{output}\n", flush=True)
        if run.returncode:
            sys.exit(f"The {name} benchmark failed.")
        before, _, after = re.split(
            f"(?s)(<!-- {name} -->.*?<!-- end -->)", PAGE.read_text("utf-8")
        )
        PAGE.write_text(f"{before}<!-- {name} -->\n{output}\n<!-- end -->{after}", "utf-8")


if __name__ == "__main__":
    main()
