"""The notes on what an engine's meshes and materials have no place for."""

from __future__ import annotations

from collections.abc import Iterable, Sequence

from ...codegen.shader.dialects import GLSL
from ...errors.notices import remedy, warn
from ...ir.ops import F32
from ...maths.vec import Vec3
from ...shading.interaction import Surface
from ...tracing.tree import leaves
from ..baking.conversions import DROPPED
from .entries import SUPPLIED, Exported
from .text import numbers

GIVE_MODEL = "To keep it, " + remedy(
    desktop="give --model (model= in Python).",
    site="drop the model here, and export from its view.",
)


def lacking(mesh: str, names: Iterable[str]) -> dict[str, str]:
    """The GLSL for each attribute that such a `mesh` lacks, of which it gives notice."""
    found = {name: _default(name) for name in sorted(names)}
    for name, value in found.items():
        warn(f"{mesh} has no p.{name}, so it is {value} throughout. {GIVE_MODEL}")
    return found


def _default(name: str) -> str:
    """The GLSL for an attribute of a surface that does not measure it."""
    parts = leaves(Surface().measure(SUPPLIED[name], Vec3(0.0, 0.0, 1.0)))
    return f"{GLSL.type(F32, len(parts))}({numbers(parts)})" if parts[1:] else numbers(parts)


def note_lost(engine: str, exported: Exported, names: Sequence[str], how: str = DROPPED) -> None:
    if names:
        whose = f"{exported.file.name}'s {', '.join(names)}"
        warn(f"A shader for {engine} {how.format(whose)}.")


def lost_hue(exported: Exported) -> list[str]:
    """What an engine whose reflectance is grey leaves out."""
    tint = exported.inputs.get("specular_color")
    return ["specular_color's hue"] if tint and len(set(tint.outputs)) > 1 else []
