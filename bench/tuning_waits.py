"""Times other seeds, presets and sliders beside the last release: python -m bench.tuning_waits"""

import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import geometric_mean

from playwright.sync_api import Browser, Page

from tools import chromium
from tools.environment import ROOT
from tools.server import serving

from .common import print_table
from .release import COMMIT, build_site, released, run

SEEDED = "bricks", "granite", "walnut", "lava", "terrain"
CHOSEN = "walnut", "bricks", "rust", "lava", "planks", "terrain", "tiles", "cobblestones"
POINTED = "concrete", "granite", "leather", "fabric"
SLID = {"bricks": "rows", "planks": "rows", "tiles": "count"}
QUIET_MS = 5000  # for the spare Python to finish starting
GLANCE_MS = 700  # the last render is under way, as when a person looks and goes on
POINTING_MS = 300  # from the pointer's arrival on a preset to the click

Times = dict[str, list[float]]

# Seconds from an action until a new picture is on the canvas. A new render removes data-seconds.
TIME = """([name, notches]) => new Promise((resolve, reject) => {
  setTimeout(() => reject(new Error(`No picture followed ${name}.`)), 120000);
  const canvas = document.querySelector("canvas");
  const began = performance.now();
  let restarted = false;
  new MutationObserver((_, observer) => {
    restarted ||= !canvas.dataset.seconds;
    if (!restarted || !canvas.dataset.seconds) return;
    observer.disconnect();
    resolve((performance.now() - began) / 1000);
  }).observe(canvas, { attributeFilter: ["data-seconds"] });
  if (notches) {
    const slider = document.querySelector(`.control:has(#params-${name}) [type=range]`);
    slider.stepUp(notches);
    slider.dispatchEvent(new Event("input"));
  } else location.hash = `example=${name}`;
})"""


def seeds(tree: Path, scratch: Path) -> list[float]:
    words = "--seed", "0:20", "--size", "256"
    return [run(tree, "bake", name, *words, cwd=scratch, cache=scratch) for name in SEEDED]


def act(page: Page, name: str, notches: int = 0, pointed: bool = False) -> float:
    page.wait_for_timeout(GLANCE_MS)
    if pointed:
        page.locator(f'#examples [href="#example={name}"]').dispatch_event("pointerover")
        page.wait_for_timeout(POINTING_MS)
    seconds: float = page.evaluate(TIME, [name, notches])
    return seconds


def in_playground(browser: Browser, site: Path) -> Times:
    times: Times = defaultdict(list)
    with serving(site) as home, browser.new_page(viewport={"width": 1440, "height": 900}) as page:
        page.goto(f"{home}playground/")
        page.wait_for_selector("canvas[data-seconds]", timeout=60_000)
        page.wait_for_timeout(QUIET_MS)
        times["pointed"] += [act(page, name, pointed=True) for name in POINTED]
        for name in CHOSEN:
            times["preset"].append(act(page, name))
            if name == "bricks":
                times["float"] += [act(page, "wear", 1) for _ in range(3)]
            if name in SLID:
                times["integer"] += [act(page, slider, 1) for slider in (SLID[name], "seed") * 2]
        page.evaluate("document.querySelector('#options-displace').click()")
        act(page, "scale", 5)
        times["displaced"] += [act(page, "scale", 5) for _ in range(2)]
    return times


def measure(browser: Browser, tree: Path) -> Times:
    with tempfile.TemporaryDirectory() as folder:
        build_site(tree, Path(folder, "site"))
        times = in_playground(browser, Path(folder, "site"))
        return times | {"seeds": seeds(tree, Path(folder))}


def main() -> None:
    with released() as release, chromium.launch() as browser:
        old, new = (measure(browser, tree) for tree in (release, ROOT))
    rows = []
    for key, wait, target in (
        ("seeds", "20 seeds of a preset at 256²", "4×"),
        ("preset", "In the playground, from choosing a preset to its first sample", "2×"),
        ("pointed", "The same, if the pointer has been on it for 0.3 s", "2×"),
        ("integer", "From an integer's slider to a picture", "4×"),
        ("float", "From a float's slider, which never compiled", ""),
        ("displaced", "From a slider of a displaced view to a picture", ""),
    ):
        before, now = geometric_mean(old[key]), geometric_mean(new[key])
        rows.append([wait, f"{before:.2f} s", f"{now:.2f} s", f"{before / now:.1f}×", target])
    print_table(["Wait", COMMIT, "Now", "Speed-up", "Target"], rows)


if __name__ == "__main__":
    main()
