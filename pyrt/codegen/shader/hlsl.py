"""HLSL, as FXC, DXC and glslang all take it. An include file has no globals of its own."""

from ...ir.ops import F32, I32, U32
from .dialects import GLSL
from .spellings import Rank, Spelling, call

_BITCASTS = {F32: "asfloat", I32: "asint", U32: "asuint"}

HLSL = GLSL._replace(
    vectors={F32: "float{}", I32: "int{}", U32: "uint{}"},
    primitives={
        **GLSL.primitives,
        ("rint", None): call("round"),  # which takes a half to the even number
        # DXC may give a choice between two literals 64 bits.
        **{
            ("select", type): Spelling(name + "({} ? {} : {})", Rank.ATOM, (Rank.SUM,))
            for type, name in ((F32, "float"), (I32, "int"))
        },
    },
    bitcasts={(old, new): call(_BITCASTS[new]) for old, new in GLSL.bitcasts},
    array="static const {type} {name}[{count}] = {{",
    array_end="};",
    struct_return=("{type} result = {{{values}}};", "return result;"),
    loop_hint="[loop] ",  # FXC otherwise unrolls octaves and cells, and takes minutes over it
    special="float {name}(uint bits) {{ return asfloat(bits); }}",
    uniform="u_{name}",
    sample="{name}.SampleLevel(s_{name}, {place}, 0.0)",
    image_params=(("{name}", "Texture2D"), ("s_{name}", "SamplerState")),
)
