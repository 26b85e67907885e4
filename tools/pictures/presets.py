"""Remakes the presets' stills and their sheet: python -m tools.pictures.presets [NAME …]"""

import io
import sys

from PIL import Image, ImageDraw, ImageFont

import pyrt
from pyrt.library import presets
from pyrt.library.loading import load

from ..environment import ROOT
from ..previews import STILLS

SHEET = ROOT / "docs/images/presets.jpg"
STILL, SAMPLES = 320, 48  # the site's download has a limit
COLUMNS, SIDE, CAPTION = 9, 200, 30


def still(name: str) -> Image.Image:
    view = load(name).view
    if view.name == "flat":
        image = pyrt.render(name, STILL, STILL, 8)
    else:
        zoom = 1.9 if view.name == "plane" else 1.06
        image = pyrt.render(name, STILL, STILL, SAMPLES, denoise=True, zoom=zoom)
    return Image.open(io.BytesIO(image.encode("png")))


def main() -> None:
    for name in sys.argv[1:] or presets.NAMES:
        still(name).save(STILLS / f"{name}.webp", quality=74, method=6)

    rows = -(-len(presets.NAMES) // COLUMNS)
    sheet = Image.new("RGB", (COLUMNS * SIDE, rows * (SIDE + CAPTION)), "#16181d")
    draw, font = ImageDraw.Draw(sheet), ImageFont.load_default(18)
    for k, name in enumerate(presets.NAMES):
        x, y = k % COLUMNS * SIDE, k // COLUMNS * (SIDE + CAPTION)
        sheet.paste(Image.open(STILLS / f"{name}.webp").resize((SIDE, SIDE)), (x, y))
        draw.text((x + SIDE / 2, y + SIDE + CAPTION / 2), name, "#e6e8ee", font, anchor="mm")
    sheet.save(SHEET, quality=90, subsampling=0)


if __name__ == "__main__":
    main()
