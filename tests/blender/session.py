"""A Blender that stays open, whose methods are the functions of in_blender.py."""

import json
import subprocess
import tempfile
from contextlib import contextmanager
from functools import partial
from itertools import takewhile
from pathlib import Path

from tools import blender


class Blender:
    def __init__(self, process, reply):
        self._process, self._reply = process, reply

    def __getattr__(self, name):
        return partial(self._call, name)

    def _call(self, name, *arguments, **options):
        self._reply.unlink(missing_ok=True)
        print(json.dumps([name, arguments, options], default=str), file=self._process.stdin)
        self._process.stdin.flush()
        said = "".join(takewhile("replied\n".__ne__, self._process.stdout))
        reply = json.loads(self._reply.read_text()) if self._reply.exists() else {"error": "Ended."}
        # Cycles only prints what is wrong with a shader, and then renders on.
        if "error" in reply or "ERROR" in said or "warning:" in said:
            raise RuntimeError(f"{said[-3000:]}\n{reply.get('error', '')}")
        return reply["value"]


@contextmanager
def opened():
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with tempfile.TemporaryDirectory() as folder:
        reply = Path(folder, "reply.json")
        command = [blender.python(), "-I", Path(__file__).with_name("in_blender.py"), reply]
        with subprocess.Popen(command, **pipes, text=True, errors="replace") as process:
            yield Blender(process, reply)
            process.communicate()
