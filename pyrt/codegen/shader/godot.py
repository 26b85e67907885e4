"""Godot's shading language, which its engine parses and prints again as GLSL."""

import re

from ...ir.ops import F32
from .dialects import GLSL
from .spellings import Rank, Spelling

# Its `mix` chooses only between vectors.
_SELECT = Spelling("mix(vec2({2}), vec2({1}), bvec2({0})).x", Rank.ATOM, (Rank.LOOSE, Rank.SUM))

_HELPERS = {
    "pyrt_linear": """vec4 pyrt_linear(vec4 srgb) {
  vec3 c = srgb.rgb;
  c = mix(pow((c + 0.055) / 1.055, vec3(2.4)), c / 12.92, lessThan(c, vec3(0.04045)));
  return vec4(c, srgb.a);
}""",
    "pyrt_source_color": """// The Compatibility renderer leaves a source_color in sRGB.
vec3 pyrt_source_color(vec3 c) {
  return OUTPUT_IS_SRGB ? pyrt_linear(vec4(c, 1.0)).rgb : c;
}""",
    "pyrt_output_color": """\
// The Compatibility renderer decodes ALBEDO and EMISSION with a cubic that is near to sRGB's
// curve, but only up to 1. Newton's method finds what it must be given.
vec3 pyrt_output_color(vec3 c) {
  if (!OUTPUT_IS_SRGB) { return c; }
  vec3 v0 = pow(max(c, 0.0), vec3(0.44));
  for (int i = 0; i < 4; i++) {
    vec3 v1 = v0 * (v0 * (v0 * 0.305306011 + 0.682171111) + 0.012522878) - max(c, 0.0);
    v0 -= v1 / (v0 * (v0 * 0.915918033 + 1.364342222) + 0.012522878);
  }
  return v0;
}""",
}

GODOT = GLSL._replace(
    primitives={**GLSL.primitives, ("select", F32): _SELECT},
    uniform="{name}",
    tiny=1e-5,  # Godot prints a literal again with 14 decimals
    decoded="pyrt_linear({})",
    helpers=_HELPERS,
)

_WORDS = """
true false void bool int uint float sampler2D isampler2D usampler2D sampler2DArray isampler2DArray
usampler2DArray sampler3D isampler3D usampler3D samplerCube samplerCubeArray samplerExternalOES
flat smooth lowp mediump highp const struct shader_type render_mode stencil_mode if else for while
do switch case default break continue return discard uniform group_uniforms varying in out inout
global instance source_color color_conversion_disabled instance_index repeat_enable repeat_disable
defined vertex fragment light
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
