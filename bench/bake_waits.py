"""A default set for Godot at 2048², of each of the release's presets: its time and its error."""

import tempfile
import warnings
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from statistics import geometric_mean
from unittest.mock import patch

import numpy as np

import pyrt
from pyrt.api.baking.baker import Baker, _to_normals
from pyrt.api.baking.canvas import Canvas
from pyrt.api.baking.cubature import even
from pyrt.api.baking.job import BakeJob, MapReader, MapSpec
from pyrt.backends.driver import Driver
from pyrt.backends.film import Film
from pyrt.images.filters import Floats
from pyrt.images.maps import SRGB
from pyrt.maths.colors import to_srgb
from tools.environment import ROOT

from .common import print_table
from .release import COMMIT, released, run

SIDE, CHECKED = 2048, 2**18


def seconds(tree: Path, name: str, *flags: str) -> float:
    """With an empty cache, so that compiling counts."""
    with tempfile.TemporaryDirectory() as folder:
        words = "bake", name, "--for", "godot", "--size", str(SIDE), *flags
        return run(tree, *words, cwd=Path(folder), cache=Path(folder, "cache"))


def shown(kind: str, means: Floats, truth: Floats, relief: float) -> Floats:
    """A map's texels in levels of 255, before they are rounded."""
    if kind == "normal":
        _to_normals((means := means.copy())[None], relief, None, 1)
    scale = 255 / np.ptp(truth) if kind == "height" else 255
    return np.asarray(scale * (to_srgb(means) if kind in SRGB else means))


class Compared(BaseException):
    """Ends a bake once its maps are sampled."""


def errors(name: str) -> dict[str, list[float]]:
    """For each map, the error of 16 samples and of the default, at random texels."""
    found, sampled = {}, Baker._means

    def compare(baker: Baker, specs: Sequence[MapSpec], canvas: Canvas) -> None:
        default = sampled(baker, specs, canvas)
        texels = np.random.default_rng(0).integers(np.prod(canvas.film), size=CHECKED)
        job = BakeJob(MapReader(baker.inventory.material, canvas, specs), 1)
        ends = np.cumsum([spec.depth for spec in specs])

        def taken(count: int) -> list[Floats]:
            film = Film(CHECKED, 1, ends[-1])
            Driver(job.at(texels, even(count)), "native", audit=False).render(film, count)
            return np.split(film.develop()[0], ends[:-1], axis=1)

        for spec, own, usual, truth in zip(specs, default, taken(16), taken(256), strict=True):
            each = usual, own[np.divmod(texels, canvas.film[0])], truth
            *others, right = (shown(spec.kind, x, truth, baker.relief) for x in each)
            found[spec.kind] = [float(np.sqrt(np.mean((x - right) ** 2))) for x in others]
        raise Compared

    with patch.object(Baker, "_means", compare), suppress(Compared):
        pyrt.bake(name, size=SIDE, engine="godot")
    return found


def error_cells(name: str) -> list[str]:
    maps = errors(name)
    whole = np.sqrt(np.mean(np.square(list(maps.values())), axis=0))
    kind, (usual, own) = max(maps.items(), key=lambda item: item[1][1] - item[1][0])
    worse = f"{kind}: {usual:.2f}, {own:.2f}" if own > usual + 0.005 else ""
    return ["{:.2f}, {:.2f}".format(*whole), worse]


def main() -> None:
    warnings.simplefilter("ignore", pyrt.RenderWarning)
    rows, gains = [], []
    with released() as old:
        for name in sorted(x.stem for x in (old / "pyrt/library/presets").glob("[a-z]*.py")):
            before = seconds(old, name)
            now = seconds(ROOT, name), seconds(ROOT, name, "--no-seamless")
            gains.append([before / x for x in now])
            times = (f"{x:.1f} s, {before / x:.1f}×" for x in now)
            rows.append([name, f"{before:.1f} s", *times, *error_cells(name)])
    means = (f"**{geometric_mean(x):.2f}×**" for x in zip(*gains, strict=True))
    rows.append(["**Geometric mean** (target 3×)", "", *means, "", ""])
    header = "Preset", COMMIT, "Now", "Now, `--no-seamless`", "Error: 16 samples, now"
    print_table([*header, "The map that loses most"], rows)


if __name__ == "__main__":
    main()
