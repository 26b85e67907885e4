"""Has Godot draw some presets' shaders for the manual: python -m tools.pictures.godot"""

from PIL import Image

import pyrt

from .. import godot
from ..environment import ROOT

PICTURE = ROOT / "docs/images/godot.jpg"
NAMES = "bricks", "walnut", "rust", "hammered_copper", "malachite", "car_paint", "coral", "lava"
COLUMNS, SIDE, GAP = 4, 300, 2.2
FINER = 2  # it is drawn so many times as large, which smooths the outlines


def main() -> None:
    rows, things = len(NAMES) // COLUMNS, []
    with godot.running() as engine:
        for k, name in enumerate(NAMES):
            files = pyrt.export(name, "godot").contents(shader := f"{name}.gdshader")
            material = next((file for file in files if file.endswith(".tres")), shader)
            place = (
                GAP * (k % COLUMNS - (COLUMNS - 1) / 2),
                GAP * ((rows - 1) / 2 - k // COLUMNS),
                0,
            )
            things.append(godot.Thing(engine.add(files) + material, {}, "sphere", place))
        size = FINER * SIDE * COLUMNS, FINER * SIDE * rows
        levels = engine.picture(
            *things, size=size, extent=GAP * rows, sun=(-0.6, 0.7, 0.7), ambient=0.25, sky=True
        )
    Image.fromarray(levels).reduce(FINER).save(PICTURE, quality=88, subsampling=0)


if __name__ == "__main__":
    main()
