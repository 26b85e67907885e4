"""An include file for the Custom node of Unreal's Material Editor."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...codegen.shader.hlsl import HLSL
from ...codegen.shader.printer import block
from ...shading.interaction import SurfaceInteraction
from ...shading.parameters import Channels, Parameters
from ..baking import conversions
from .converted import ggx_widths, grey_reflectance
from .entries import Exported
from .files import FILE
from .finishes import Finish, blended
from .hlsl_node import Editor, Pin, include_file
from .losses import lost_hue, note_lost


def _results(exported: Exported, p: SurfaceInteraction) -> dict[str, Channels]:
    """By the names of the material's inputs."""
    form, inputs = exported.graph.form.parameters, exported.inputs

    def one(kind: str) -> Channels:
        return exported.input(kind, p)

    finish = blended(exported, Finish.at(exported, p))
    found = {
        "BaseColor": tuple(finish.color),
        "Metallic": (finish.metallic,),
        "Roughness": (finish.roughness,),
    }
    if inputs.keys() & {"specular", "specular_color", "ior"}:
        reflectance = grey_reflectance(exported, p)
        found["Specular"] = (np.minimum(conversions.unreals_specular(reflectance), 1.0),)
    if exported.is_bumpy:
        found["Normal"] = exported.normal(p)
    if form.emission:
        found["EmissiveColor"] = one("emission")
    if "occlusion" in inputs:
        found["AmbientOcclusion"] = one("occlusion")
    if form.cuts_out or "transmission" in inputs:
        found["Opacity"] = (one("opacity")[0] * (1 - one("transmission")[0]),)
    if "transmission" in inputs:
        found["Refraction"] = one("ior")
    if "clearcoat" in inputs:
        found |= {"ClearCoat": one("clearcoat"), "ClearCoatRoughness": one("clearcoat_roughness")}
    if "sheen" in inputs:
        found["FuzzColor"] = one("sheen")
    if "anisotropy" in inputs:
        widths = ggx_widths(exported, p, finish.roughness)
        roughness, anisotropy = conversions.unreals_anisotropy(*widths)
        found |= {"Roughness": (roughness,), "Anisotropy": (anisotropy,)}
        found["Tangent"] = exported.grain(p)
    return found


def _function(
    name: str, params: Sequence[str], outputs: Sequence[Pin], lines: Sequence[str]
) -> str:
    """The first output is the node's own, and the rest are its Additional Outputs."""
    first, *rest = outputs
    listed = ", ".join([*params, *(f"out {pin.type} {pin.name}" for pin in rest)])
    lines = [f"{first.type} {first.name};", *lines, f"return {first.name};"]
    return block(f"{first.type} {name}({listed}) {{", lines)


def _code(name: str, inputs: Sequence[Pin], outputs: Sequence[Pin]) -> str:
    """Unreal gives the code a sampler with each texture."""
    given = (f"{x.name}, {x.name}Sampler" if x.type == "Texture2D" else x.name for x in inputs)
    return f"  Code: return {name}({', '.join([*given, *(pin.name for pin in outputs[1:])])});"


UNREAL = Editor(
    "Unreal",
    HLSL,
    _results,
    direction="{}.xzy",
    unit=0.01,
    v_is_up=False,
    sources={
        "Position": "Pre-Skinned Local Position, through a VertexInterpolator",
        "ObjectNormal": "Pre-Skinned Local Normal, through a VertexInterpolator",
        "WorldPosition": "World Position, camera relative",
        "WorldNormal": "VertexNormalWS",
        "UV": "TexCoord[{}]",
        "VertexColor": "Vertex Color",
    },
    types={"float": "Float 1", "float2": "Float 2", "float3": "Float 3", "Texture2D": "Texture"},
    image=lambda name: (f"Texture2D {name}, SamplerState s_{name}", f"{name}, s_{name}"),
    function=_function,
    steps=_code,
    opening=f"Put this file in the project's Shaders folder, as {FILE}. In a material, "
    f"add a Custom node, with /Project/{FILE} among its Include File Paths. The first output is "
    "the node's own, and the rest are Additional Outputs. Connect each to the material's input of "
    "its name. For a Normal or a Tangent, untick the material's Tangent Space Normal.",
    on_images="Give each image through a Texture Object. Set its compression to UserInterface2D, "
    "its Mip Gen Settings to NoMipmaps and its Filter to Nearest. Tick sRGB only for one that is "
    "marked so.",
)


def shader(exported: Exported) -> str:
    inputs, lost = exported.inputs, lost_hue(exported)
    usual = Parameters(()).sheen_roughness
    if "sheen" in inputs and inputs["sheen_roughness"].numbers != (float(np.float32(usual)),):
        lost.append("sheen_roughness")
    note_lost(UNREAL.engine, exported, lost)
    return include_file(UNREAL, exported)
