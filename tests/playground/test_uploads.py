"""A tab's workers are sent a buffer once, however the picture changes."""

import pytest

CODE = """import numpy as np
from pyrt.ir.buffer import Buffer
from pyrt.tracing.control import lookup

VIEW = "flat"
RAMP = Buffer("ramp", np.linspace(0, 1, 2_000_001))

def texture(p, place: float = 0.25):
    return lookup(RAMP, (2e6 * place + 0 * p.x).astype(np.int32))[0]
"""

# Runs in the Python worker, and counts what it posts to the kernel workers.
COUNT = """() => {
  self.sent = new Map();
  const post = Worker.prototype.postMessage;
  Worker.prototype.postMessage = function (task, ...rest) {
    sent.set(this, (sent.get(this) ?? 0) + (task.buffers?.length ?? 0));
    post.call(this, task, ...rest);
  };
}"""


@pytest.mark.new_pythons
def test_a_slider_sends_no_buffer_again(newcomer):
    """A shared tab still lists workers that have ended, and one of those may never answer."""
    playground = newcomer
    playground.load("# blank")
    assert playground.run("texture = 0.5") == "done"
    python = next(w for w in playground.page.workers if w.evaluate("self.name") == "python")
    python.evaluate(COUNT)
    playground.run(CODE)
    playground.slide("Place", 0.5)
    assert abs(playground.shown() - 188).max() <= 1  # a half, in sRGB
    assert set(python.evaluate("[...sent.values()]")) == {1}
