"""Makes the manual's picture of presets in Cycles: python -m tests.blender.picture"""

import tempfile
from pathlib import Path

import numpy as np

import pyrt
from tests.blender.session import opened
from tools.environment import ROOT

NAMES = "rust", "walnut", "lava", "hammered_copper"
SIZE, SAMPLES = 260, 16


def main():
    with opened() as blender, tempfile.TemporaryDirectory() as scratch:
        pictures = []
        for name in NAMES:
            pyrt.export(name, "osl").save(Path(scratch, "shader.osl"))
            blender.start()
            blender.ball(2)
            blender.run_script(Path(scratch, "shader.osl.py"))
            blender.set_inputs({"Fade": 0})
            blender.look_from(9, 28)
            blender.panorama("courtyard.exr", backdrop=0.12)
            pictures.append(blender.render(SIZE, SAMPLES, denoised=True))
    pyrt.Image(np.hstack(pictures, dtype=np.float32)).save(ROOT / "docs/images/blender.jpg")


if __name__ == "__main__":
    main()
