"""Models that bake in a moment."""

from pathlib import Path

import PIL.Image
import trimesh

TINY = "--size 8 --samples 1 --backend numpy"


def triangle(name, width=1, image=None, part="Body"):
    """Writes it in the format of its name. An .obj may wear a blue image at this path."""
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    text = f"v 0 0 0\nv {width} 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\no {part}\n"
    if image:
        (path.parent / image).parent.mkdir(parents=True, exist_ok=True)
        PIL.Image.new("RGB", (2, 2), (40, 80, 240)).save(path.parent / image)
        path.with_suffix(".mtl").write_text(f"newmtl skin\nKd 1 1 1\nmap_Kd {image}\n")
        text += f"mtllib {path.stem}.mtl\nusemtl skin\n"
    if path.suffix.lower() == ".obj":
        path.write_text(f"{text}f 1/1 2/2 3/3\n")
    else:
        uv = trimesh.visual.TextureVisuals([(0, 0), (1, 0), (0, 1)])
        mesh = trimesh.Trimesh([(0, 0, 0), (width, 0, 0), (0, 1, 0)], [(0, 1, 2)], visual=uv)
        path.write_bytes(mesh.export(file_type=path.suffix[1:].lower()))
    return name
