"""Godot's shading language, which its engine parses and prints again as GLSL."""

import re

from ...ir.ops import F32
from .dialects import GLSL
from .spellings import Rank, Spelling

# Its `mix` chooses only between vectors.
_SELECT = Spelling("mix(vec2({2}), vec2({1}), bvec2({0})).x", Rank.ATOM, (Rank.LOOSE, Rank.SUM))

GODOT = GLSL._replace(
    primitives={**GLSL.primitives, ("select", F32): _SELECT},
    uniform="{name}",
    tiny=1e-5,  # Godot prints a literal again with 14 decimals
    decoded="pyrt_linear({})",
)

_WORDS = """
true false void bool int uint float sampler2D isampler2D usampler2D sampler2DArray isampler2DArray
usampler2DArray sampler3D isampler3D usampler3D samplerCube samplerCubeArray samplerExternalOES
flat smooth lowp mediump highp const struct shader_type render_mode stencil_mode if else for while
do switch case default break continue return discard uniform group_uniforms varying in out inout
global instance source_color color_conversion_disabled instance_index repeat_enable repeat_disable
defined vertex fragment
radians degrees sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh pow exp log exp2 log2
sqrt inversesqrt abs sign floor trunc round roundEven ceil fract mod modf min max clamp mix step
smoothstep isnan isinf floatBitsToInt floatBitsToUint intBitsToFloat uintBitsToFloat length distance
dot cross normalize reflect refract faceforward matrixCompMult outerProduct transpose determinant
inverse lessThan greaterThan lessThanEqual greaterThanEqual equal notEqual any all not texture
textureSize textureProj textureLod textureProjLod textureGrad textureProjGrad textureGather
textureQueryLod textureQueryLevels texelFetch fma bitfieldExtract bitfieldInsert bitfieldReverse
bitCount findLSB findMSB umulExtended imulExtended uaddCarry usubBorrow ldexp frexp
"""
# Its families of words. Its own variables are in capitals.
_FAMILIES = (
    r"[biu]?vec[234]|mat[234]|hint_\w+|filter_(nearest|linear)\w*",
    r"(dFd[xy]|fwidth|(un)?pack[A-Z])\w*|[A-Z0-9_]+",
)
_RESERVED = re.compile("|".join([*_WORDS.split(), *_FAMILIES]))


def is_reserved(name: str) -> bool:
    return _RESERVED.fullmatch(name) is not None
