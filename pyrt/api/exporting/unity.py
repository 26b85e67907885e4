"""An include file for the Custom Function node of Unity's Shader Graph."""

from __future__ import annotations

from collections.abc import Sequence

from ...codegen.shader.hlsl import HLSL
from ...codegen.shader.printer import block
from ...shading.interaction import SurfaceInteraction
from ...shading.parameters import Channels
from .entries import Exported
from .finishes import Finish, blended
from .hlsl_node import Editor, Pin, include_file
from .losses import note_lost

_LACKED = "specular", "specular_color", "ior", "transmission", "sheen", "anisotropy"


def _results(exported: Exported, p: SurfaceInteraction) -> dict[str, Channels]:
    """By the names of a Lit graph's blocks, in its metallic workflow."""
    form, inputs = exported.graph.form.parameters, exported.inputs
    finish = blended(exported, Finish.at(exported, p))
    found = {
        "BaseColor": tuple(finish.color),
        "Metallic": (finish.metallic,),
        "Smoothness": (1 - finish.roughness,),
    }
    if exported.is_bumpy:
        found["Normal"] = exported.normal(p)
    if form.emission:
        found["Emission"] = exported.input("emission", p)
    if "occlusion" in inputs:
        found["AmbientOcclusion"] = exported.input("occlusion", p)
    if form.cuts_out:
        found["Alpha"] = exported.input("opacity", p)
    if "clearcoat" in inputs:
        found["CoatMask"] = exported.input("clearcoat", p)
        found["CoatSmoothness"] = (1 - exported.input("clearcoat_roughness", p)[0],)
    return found


def _function(
    name: str, params: Sequence[str], outputs: Sequence[Pin], lines: Sequence[str]
) -> str:
    """Noise needs 32 bits, so a graph of half precision gets the same function."""
    listed = ", ".join([*params, *(f"out {pin.type} {pin.name}" for pin in outputs)])
    alias = f"#define {name}_half {name}_float"
    return "\n".join([block(f"void {name}_float({listed}) {{", lines), alias])


UNITY = Editor(
    "Unity",
    # Unity turns an image over as it loads it.
    HLSL._replace(sample=HLSL.sample.replace("{place}", "float2(0, 1) + float2(1, -1) * {place}")),
    _results,
    direction="{} * float3(-1.0, 1.0, 1.0)",
    unit=1,
    v_is_up=True,
    sources={
        "Position": "Position, in Object space",
        "ObjectNormal": "Normal Vector, in Object space",
        "WorldPosition": "Position, in World space",
        "WorldNormal": "Normal Vector, in World space",
        "UV": "UV, with the channel UV{}",
        "VertexColor": "Vertex Color",
    },
    types={"float": "Float", "float2": "Vector 2", "float3": "Vector 3", "Texture2D": "Texture 2D"},
    image=lambda name: (f"UnityTexture2D {name}", f"{name}.tex, {name}.samplerstate"),
    function=_function,
    steps=lambda name, inputs, outputs: f"  Name: {name}",
    opening="In a Lit Shader Graph, add a Custom Function node, with File as its Type and this "
    "file as its Source. Connect each output to the Fragment block of its name. For a Normal, set "
    "Fragment Normal Space to World in the Graph Settings.",
    on_images="Import each image with no compression, no mipmaps, Point filtering, None for "
    "Non-Power of 2, and a Max Size that holds it. Tick sRGB only for one that is marked so.",
)


def shader(exported: Exported) -> str:
    lacked = [name for name in _LACKED if name in exported.inputs]
    if exported.graph.form.parameters.is_matte:  # as in a set, its roughness of 1 serves
        lacked = [name for name in lacked if name != "specular"]
    note_lost(UNITY.engine, exported, lacked)
    return include_file(UNITY, exported)
