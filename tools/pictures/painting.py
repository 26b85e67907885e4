"""Remakes the picture in docs/painting.md: python -m tools.pictures.painting FlightHelmet.gltf

The model is in Khronos's glTF-Sample-Assets.
"""

import io
import math
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

from PIL import Image, ImageDraw

import pyrt

from ..environment import ROOT

PAGE, SHEET = ROOT / "docs/painting.md", ROOT / "docs/images/painting.jpg"
WIDTH, HEIGHT = 620, 700


def badge() -> Image.Image:
    image = Image.new("RGBA", (1024, 1024))
    draw = ImageDraw.Draw(image)
    draw.circle((512, 512), 500, "#efe6cf")
    draw.circle((512, 512), 442, "#b3261e")
    tips = [(k * math.pi / 5, radius) for k, radius in enumerate([420, 162] * 5)]
    draw.polygon([(512 + r * math.sin(a), 512 - r * math.cos(a)) for a, r in tips], "#efe6cf")
    return image.reduce(2)


def main() -> None:
    model = pyrt.Mesh.load(sys.argv[1])
    sheet = Image.new("RGB", (2 * WIDTH, HEIGHT))
    code = PAGE.read_text("utf-8").split("```python\n")[1].split("```")[0]
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        badge().save("logo.png")
        Path("original.py").write_text("def texture(p):\n    return p.material\n", "utf-8")
        Path("veteran.py").write_text(code, "utf-8")
        for k, file in enumerate(["original.py", "veteran.py"]):
            image = pyrt.render(
                file, WIDTH, HEIGHT, 48, model=model, denoise=True, yaw=30, zoom=1.2, exposure=0.6
            )
            sheet.paste(Image.open(io.BytesIO(image.encode("png"))), (k * WIDTH, 0))
    sheet.save(SHEET, quality=88)


if __name__ == "__main__":
    main()
