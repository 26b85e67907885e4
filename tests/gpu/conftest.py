import json
import re

import pytest

from tools import chromium, server
from tools import godot as engine
from tools.environment import ROOT

# Numbers go as one text, since Playwright would wrap and check each of them in three processes.
CALL = """async ([name, args]) => JSON.stringify(
  await (await import("./harness.js"))[name](...JSON.parse(args)),
  (_, x) => (typeof x === "number" && !Number.isFinite(x) ? String(x) : x),
)"""


@pytest.fixture(scope="module")
def gpu_browser():
    """A Chromium with a WebGPU adapter: a software one, where the machine has no GPU."""
    with chromium.launch_for_tests(chromium.WEBGPU) as browser:
        yield browser


@pytest.fixture(scope="module")
def bench(gpu_browser):
    """Calls a function of harness.js, which has WebGL2, WebGPU and Three.js."""
    with server.serving(ROOT) as address, gpu_browser.new_page() as page:
        page.goto(f"{address}tests/gpu/harness.html")

        def call(name, *args):
            text = page.evaluate(CALL, [name, json.dumps(args)])
            return json.loads(re.sub(r'"(NaN|-?Infinity)"', r"\1", text))

        yield call


@pytest.fixture(scope="module")
def godot():
    with engine.running() as running:
        yield running
