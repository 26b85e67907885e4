#!/usr/bin/env python3
"""Builds, serves, tests or benchmarks. Needs only Python 3.11 or newer: it sets up the rest."""

import argparse
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tools import environment, system

COMMANDS = ("build", "serve", "test", "blender", "bench")
REQUIREMENTS = {"serve": "build", "blender": "test"}  # of those that have none of their own


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("command", nargs="?", choices=COMMANDS, default="build")
    parser.add_argument("names", nargs="*", help="for bench: the benchmarks to run")
    parser.add_argument("--out", type=Path, default=environment.ROOT / "dist", help="site's folder")
    parser.add_argument("--port", type=int, help="to serve on (default: 8000, or any that is free)")
    parser.add_argument("--no-setup", action="store_true", help="use this Python's own packages")
    options = parser.parse_args()

    if not options.no_setup:
        with ThreadPoolExecutor(1) as beside:
            installs = [beside.submit(system.install_missing)] if options.command == "test" else []
            environment.set_up_python(REQUIREMENTS.get(options.command, options.command))
            environment.set_up_npm()
        for install in installs:
            install.result()
        command = [str(environment.PYTHON), __file__, *sys.argv[1:], "--no-setup"]
        if os.name == "nt":
            sys.exit(subprocess.call(command))
        os.execv(command[0], command)

    # These need the packages that were just set up.
    from tools import server, site

    if options.command == "test":
        from tools import checks

        sys.exit(checks.run_all())
    if options.command == "blender":
        tests = [sys.executable, "-m", "pytest", "tests/blender"]
        sys.exit(subprocess.call(tests, cwd=environment.ROOT))
    if options.command == "bench":
        sys.exit(
            subprocess.call([sys.executable, "-m", "bench", *options.names], cwd=environment.ROOT)
        )
    site.build(options.out)
    print(f"Built the site in {options.out}", flush=True)
    if options.command == "serve":
        server.serve(options.out, options.port)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("pyrt needs Python 3.11 or newer.")
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(f"This command failed: {' '.join(map(str, error.cmd))}")
    except KeyboardInterrupt:
        sys.exit(130)
