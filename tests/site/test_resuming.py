"""A page that comes back from the browser's history has its picture and its numbers."""

import numpy as np
from playwright.sync_api import expect

from tests.site.visitor import MARBLE, SMALL

# Chromium loses nothing, so this sends it the events of WebKit's Back, and gives what WebKit would
# lose: the boxes whose autocomplete is off at "pageshow", and the canvases that are not drawn anew.
BACK = """async (persisted) => {
  const blank = new Set([document.querySelector(".frame canvas")]);
  const { prototype } = CanvasRenderingContext2D;
  const { putImageData } = prototype;
  prototype.putImageData = function (...given) {
    putImageData.apply(this, given);
    blank.delete(this.canvas);
  };
  for (const type of ["pagehide", "pageshow"]) {
    dispatchEvent(new PageTransitionEvent(type, { persisted }));
  }
  const emptied = document.querySelectorAll("[autocomplete=off]").length;
  await new Promise(requestAnimationFrame);
  prototype.putImageData = putImageData;
  return { emptied, blank: blank.size };
}"""


def test_back_draws_the_picture_again_and_spares_the_boxes(tab):
    picture = tab.go(f"{MARBLE}?{SMALL}").pixels()
    boxes = tab.page.locator("[autocomplete=off]")
    count = boxes.count()
    assert count and tab.page.evaluate(BACK, False) == {"emptied": count, "blank": 1}
    for _ in range(2):
        assert tab.page.evaluate(BACK, True) == {"emptied": 0, "blank": 0}
        expect(boxes).to_have_count(count)  # or the browser would offer what was typed before
        assert np.array_equal(tab.pixels(), picture)
