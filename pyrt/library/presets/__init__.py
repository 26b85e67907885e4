"""Ready-made textures: users' files, shown and run as text."""

from pathlib import Path

from ...errors import checks

NAMES = (
    "bricks",
    "planks",
    "tiles",
    "fabric",
    "concrete",
    "brushed_metal",
    "worn_paint",
    "photo",
    "car_paint",
    "velvet",
    "frosted_glass",
    "weathered",
    "snowed",
    "mossy",
    "wet",
    "walnut",
    "veined_marble",
    "wood",
    "granite",
    "malachite",
    "clouds",
    "lava",
    "cracked_earth",
    "cobblestones",
    "mossy_cobbles",
    "coral",
    "leather",
    "rust",
    "hammered_copper",
    "water",
    "terrain",
    "mountains",
    "earth",
    "moon",
)


def source(name: str) -> str:
    """The text of a preset's file."""
    spelled = "_".join(str(name).replace("-", " ").split())
    known = checks.choice("A preset", spelled, NAMES)
    file = Path(__file__).with_name(f"{known}.py")
    return file.read_text(encoding="utf-8")
