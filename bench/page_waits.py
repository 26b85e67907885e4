"""Times the four Perlin pages beside the last release's: python -m bench.page_waits"""

import tempfile
from collections import defaultdict
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser

from pyrt.library.demos import DEMOS
from tools import chromium
from tools.environment import ROOT
from tools.server import serving

from .common import MODES, print_table
from .release import COMMIT, build_site, released

# Each has its query, and how many visits are timed. A visit that waits for Python takes seconds.
SETTINGS = {"Default": ("", 7), "With `scale=5`": ("?scale=5", 3)}
WAITS = "first picture", "finished"

# Runs before the page's scripts, and gives the seconds from its opening to each of WAITS.
WATCH = """window.waits = new Promise((resolve, reject) => {
  setTimeout(() => reject(new Error("The render did not finish.")), 120000);
  new MutationObserver(() => {
    const { state } = document.querySelector("canvas").dataset;
    if (state === "error") reject(new Error(document.querySelector("[role=alert]").textContent));
    if (state !== "done") return;
    const [first] = performance.getEntriesByName("first-picture");
    resolve([first.startTime / 1000, performance.now() / 1000]);
  }).observe(document, { subtree: true, attributeFilter: ["data-state"] });
});"""


def visit(browser: Browser, url: str) -> list[float]:
    with browser.new_context() as context:
        page = context.new_page()
        page.add_init_script(WATCH)
        page.goto(url, wait_until="commit")
        seconds: list[float] = page.evaluate("waits")
    return seconds


def compare(browser: Browser, homes: list[str], path: str, visits: int) -> list[str]:
    """A cell for each of WAITS. The sites take turns at going first, so drift favours neither."""
    seen = defaultdict(list)
    for turn in range(visits):
        for home in reversed(homes) if turn % 2 else homes:
            seen[home].append(visit(browser, home + path))
    old, new = (map(median, zip(*seen[home], strict=True)) for home in homes)
    return [f"{a:.2f} s → {b:.2f} s, {a / b:.2f}×" for a, b in zip(old, new, strict=True)]


def main() -> None:
    with ExitStack() as stack:
        homes = []
        for tree in (stack.enter_context(released()), ROOT):
            site = Path(stack.enter_context(tempfile.TemporaryDirectory()), "site")
            build_site(tree, site)
            homes.append(stack.enter_context(serving(site)))
        browser = stack.enter_context(chromium.launch())
        visit(browser, f"{homes[0]}{DEMOS[MODES[0]].slug}/")  # a browser's first page is slow
        rows: list[Sequence[str]] = []
        for title, (query, visits) in SETTINGS.items():
            pages = [compare(browser, homes, f"{DEMOS[m].slug}/{query}", visits) for m in MODES]
            rows += zip([f"{title}, {wait}" for wait in WAITS], *pages, strict=True)
    print_table([f"{COMMIT} → now, speed-up", *MODES], rows)


if __name__ == "__main__":
    main()
