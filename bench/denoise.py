"""The denoiser on the pages beside the Rust baseline, and on presets beside Open Image Denoise."""

from collections.abc import Callable
from statistics import median
from time import process_time
from typing import Any
from urllib.parse import urlencode

import numpy as np
import pyoidn
from playwright.sync_api import Browser, Page

import pyrt
from pyrt.backends.denoiser import denoise
from pyrt.backends.driver import Driver
from pyrt.images.denoising import Guides
from pyrt.integrator import Job
from pyrt.library.demos import DEMOS
from pyrt.library.loading import load
from pyrt.library.view import View
from tools import chromium
from tools.server import serving

from .browser import BASELINE, FINISH, RESTART, address
from .common import MODES, built_site, error, print_table, reference_scene

PRESETS = (
    "bricks",
    "fabric",
    "worn_paint",
    "wood",
    "clouds",
    "cobblestones",
    "hammered_copper",
    "earth",
)
VISITS, RUNS, SEEDS = 3, 5, 4
SIZE, CONVERGED, COUNTS = (320, 180), 1024, (4, 16)
SETTLE_MS = 700  # for the browser to finish opening a new profile's tab, and closing the last
NOTE_END = """new MutationObserver(() => { window.ended = performance.now(); })
  .observe(document, { subtree: true, attributeFilter: ["data-seconds"] });"""


def _our_error(mode: str, samples: int) -> float:
    """Pages cannot be given the reference lattice, so the same kernels run here for this."""
    scene = reference_scene(mode)
    images = (pyrt.render(scene, samples=samples, seed=s, denoise=True) for s in range(SEEDS))
    return float(np.mean([error(image.linear, mode) for image in images]))


def _newcomer(browser: Browser, url: str) -> tuple[float, float]:
    """With an empty cache, the seconds to the last frame: from the request, and from opening."""
    with browser.new_context() as context:
        page = context.new_page()
        page.add_init_script(NOTE_END)
        page.wait_for_timeout(SETTLE_MS)
        page.goto(url)
        return page.evaluate(FINISH), page.evaluate("ended / 1000")


def _page(browser: Browser, rust: Page, site: str, mode: str) -> dict[str, str]:
    seconds = median(rust.evaluate(BASELINE, [mode, 100, False])[0] for _ in range(3))
    bar = error(rust.evaluate(BASELINE, [mode, 100, True])[1], mode)
    enough = next(n for n in range(2, 101) if _our_error(mode, n) <= bar)
    slug, options = DEMOS[mode].slug, {"samples": enough, "workers": 1, "denoise": "true"}
    visits = [_newcomer(browser, f"{site}{slug}/?{urlencode(options)}") for _ in range(RUNS)]
    first, opened = np.median(visits, axis=0)

    with browser.new_page() as page:

        def visit() -> float:
            page.goto(address(site, slug, **options))  # a named back end waits for Python
            return float(page.evaluate(FINISH))

        compiled = median(visit() for _ in range(VISITS))
        again = median(page.evaluate(RESTART) for _ in range(RUNS))
    return {
        "Baseline, 100 samples": f"{seconds:.2f} s",
        "Denoised samples that reach its error": str(enough),
        "A page's first render, prebuilt": f"{first:.3f} s",
        "**Speed-up on a first render**": f"**{seconds / first:.1f}×**",
        "From opening the page to that picture": f"{opened:.2f} s, {seconds / opened:.1f}×",
        "A first render that Python compiles": f"{compiled:.3f} s, {seconds / compiled:.1f}×",
        "A restart": f"{again:.3f} s, {seconds / again:.1f}×",
    }


def pages() -> None:
    with built_site() as folder, serving(folder) as site, chromium.launch() as browser:
        rust = browser.new_page()
        rust.goto(f"{site}bench/")
        rust.evaluate("history.replaceState(null, '', '..')")
        columns = [_page(browser, rust, site, mode) for mode in MODES]
    print_table(["", *MODES], ([name, *(c[name] for c in columns)] for name in columns[0]))


def _open_image_denoise(means: Any, samples: int) -> Any:
    """It gets the same guides, with the coat's albedo added to the body's."""
    guides = Guides.of(np.moveaxis(means, -1, 0))
    color, albedo, normal = (
        np.stack([np.asarray(part) for part in vector], -1)
        for vector in (guides.color, guides.albedo + guides.coat_albedo, guides.normal)
    )
    return pyoidn.denoise(color, albedo=np.clip(albedo, 0, 1), normal=normal, hdr=True)


FILTERS: dict[str, Callable[[Any, int], Any]] = {"pyrt": denoise, "OIDN": _open_image_denoise}


def _preset(name: str, costs: dict[str, list[float]]) -> list[str]:
    source = load(name)
    scene = View(source, "ball" if source.view.name == "flat" else None).picture()
    truth = np.sqrt(np.clip(pyrt.render(scene, *SIZE, CONVERGED, seed=1).linear, 0, 1))
    driver = Driver(Job(scene, *SIZE, denoise=True), "wasm", audit=False)
    film, means, row = driver.new_film(), {}, [name]
    for count in sorted({*COUNTS, *(4 * count for count in COUNTS)}):
        driver.render(film, count)
        means[count] = film.develop()
    for count in COUNTS:
        images = [means[4 * count][..., :3]]
        for label, apply in FILTERS.items():
            began = process_time()
            images.append(apply(means[count], count))
            costs[label].append((process_time() - began) / truth[..., 0].size)
        row += [f"{np.sqrt(np.mean((np.sqrt(np.clip(x, 0, 1)) - truth) ** 2)):.4f}" for x in images]
    return row


def errors() -> None:
    costs: dict[str, list[float]] = {label: [] for label in FILTERS}
    rows = [_preset(name, costs) for name in PRESETS]
    titles = [[f"Plain, {4 * n}", *(f"{label}, {n}" for label in FILTERS)] for n in COUNTS]
    print_table(["Error, by samples", *(title for group in titles for title in group)], rows)
    spent = (f"{label} {1e9 * median(seconds):,.0f} ns" for label, seconds in costs.items())
    print(f"Processor time for each pixel: {', '.join(spent)}.")


if __name__ == "__main__":
    pages()
    errors()
