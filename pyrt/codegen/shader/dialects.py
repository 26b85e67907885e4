"""How each language spells what the printer says. Its texts are `str.format` templates."""

import re
from collections.abc import Mapping
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from ...ir.ops import BOOL, F32, I32, U32, Type
from .spellings import Rank, Spelling, arithmetic, bitwise, call, comparison, prefix

Spellings = Mapping[tuple[str, Type | None], Spelling]
Casts = Mapping[tuple[Type, Type], Spelling]  # by (from, to)


class Dialect(NamedTuple):
    scalars: Mapping[Type, str]
    vectors: Mapping[Type, str]  # of {} components
    # By (primitive, its last operand's type), or else by (primitive, None).
    primitives: Spellings
    conversions: Casts
    bitcasts: Casts
    natives: Mapping[np.ufunc, str]  # the language's own functions that are exact enough
    typed: str  # a parameter or a member
    output: str  # a parameter through which a function gives a result
    assignment: str  # to one of those
    value: str
    variable: str
    function: str
    procedure: str  # a function that returns nothing
    struct: str
    member: str
    array: str  # opens a constant array
    # Infinity or NaN from its bits. WGSL refuses either in an expression that is constant.
    special: str
    uniform: str  # the name of an export's parameter
    uniform_read: str
    sample: str  # the texel of an image at a place from 0 to 1, with no filtering
    # In a language with no globals: the name and type of each parameter that hands on an image.
    # Uniforms and images are then parameters of each function that needs them.
    image_params: tuple[tuple[str, str], ...] = ()
    decoded: str = "{}"  # the texel of an sRGB image as linear light, if its sampler leaves that
    tiny: float = 0.0  # a number below this loses digits as a literal, so it is `special` too
    array_end: str = ");"
    struct_return: tuple[str, ...] = ("return {type}({values});",)
    loop_hint: str = ""  # before a `for`
    local_array: str = ""  # for a language with no global arrays, and none of vectors
    unsigned_suffix: str = "u"
    booleans: tuple[str, str] = ("false", "true")
    # By name, the definitions that its spellings need. Each comes after those that it uses.
    helpers: Mapping[str, str] = MappingProxyType({})

    def type(self, type: Type, width: int = 1) -> str:
        return self.scalars[type] if width == 1 else self.vectors[type].format(width)

    def helpers_for(self, code: str) -> str:
        """The definitions of the helpers that it uses, and of no others."""
        words, used = set(re.findall(r"\w+", code)), list[str]()
        for name, definition in reversed([*self.helpers.items()]):
            if name in words:
                used.insert(0, definition)
                words.update(re.findall(r"\w+", definition))
        return "\n\n".join(used)


_NUMBERS: tuple[Type, ...] = F32, I32, U32
_SHARED: Spellings = {
    ("add", None): arithmetic("+", Rank.SUM),
    ("sub", None): arithmetic("-", Rank.SUM),
    ("mul", None): arithmetic("*", Rank.PRODUCT),
    ("div", None): arithmetic("/", Rank.PRODUCT),
    ("udiv", None): arithmetic("/", Rank.PRODUCT),
    ("neg", None): prefix("-"),
    ("neg", U32): Spelling("0u - {}", Rank.SUM, (Rank.PRODUCT,)),
    ("lt", None): comparison("<"),
    ("le", None): comparison("<="),
    ("eq", None): comparison("=="),
    ("ne", None): comparison("!="),
    ("ne", F32): Spelling("!({} == {})", Rank.UNARY, (Rank.SUM,)),  # `!=` may be false for NaN
    ("and", None): bitwise("&"),
    ("or", None): bitwise("|"),
    ("xor", None): bitwise("^"),
    ("xor", BOOL): bitwise("!="),
    ("not", None): prefix("~"),
    ("not", BOOL): prefix("!"),
    ("shl", None): bitwise("<<"),
    ("shr", None): bitwise(">>"),
    ("min", None): call("min", 2),
    ("max", None): call("max", 2),
    **{(op, None): call(op) for op in ("abs", "sqrt", "floor", "ceil", "trunc")},
}
# The languages' own sin and cos need be right only within ±π, and there only to 2⁻¹¹.
_NATIVES: Mapping[np.ufunc, str] = {np.exp: "exp", np.log: "log"}


def _by_name(scalars: Mapping[Type, str]) -> Casts:
    return {(a, b): call(scalars[b]) for a in _NUMBERS for b in _NUMBERS}


_WGSL_SCALARS: Mapping[Type, str] = {F32: "f32", I32: "i32", U32: "u32", BOOL: "bool"}
WGSL = Dialect(
    scalars=_WGSL_SCALARS,
    vectors={F32: "vec{}f", I32: "vec{}i", U32: "vec{}u"},
    primitives={
        **_SHARED,
        ("rint", None): call("round"),
        ("select", None): Spelling("select({2}, {1}, {0})", Rank.ATOM, (Rank.LOOSE, Rank.SUM)),
        ("shl", I32): Spelling("{} << u32({})", Rank.LOOSE, (Rank.UNARY, Rank.LOOSE)),
        ("shr", I32): Spelling("{} >> u32({})", Rank.LOOSE, (Rank.UNARY, Rank.LOOSE)),
    },
    conversions=_by_name(_WGSL_SCALARS),
    bitcasts=_by_name({type: f"bitcast<{type}>" for type in _NUMBERS}),
    natives=_NATIVES,
    typed="{name}: {type}",
    output="{name}: ptr<function, {type}>",
    assignment="*{name} = {value};",
    value="let {name} = {value};",
    variable="var {name}: {type} = {value};",
    function="fn {name}({params}) -> {type} {{",
    procedure="fn {name}({params}) {{",
    struct="struct {name} {{ {members} }}",
    member="{},",
    # A `const` array has no address, so wgpu copies all of it for each read.
    array="var<private> {name} = array<{type}, {count}>(",
    special="fn {name}(bits: u32) -> f32 {{ return bitcast<f32>(bits); }}",
    uniform="u_{name}",
    uniform_read="u_{stem}.{name}",
    sample="textureSampleLevel({name}, {name}_sampler, {place}, 0.0)",
)

_GLSL_SCALARS: Mapping[Type, str] = {F32: "float", I32: "int", U32: "uint", BOOL: "bool"}
GLSL = Dialect(
    scalars=_GLSL_SCALARS,
    vectors={F32: "vec{}", I32: "ivec{}", U32: "uvec{}"},
    primitives={
        **_SHARED,
        ("rint", None): call("roundEven"),
        ("select", None): Spelling("{} ? {} : {}", Rank.LOOSE, (Rank.SUM,)),
        # `?:` is a branch, and the time that SwiftShader takes over a loop doubles with each one.
        ("select", F32): Spelling("mix({2}, {1}, {0})", Rank.ATOM, (Rank.LOOSE, Rank.SUM)),
        ("and", BOOL): bitwise("&&"),
        ("or", BOOL): bitwise("||"),
    },
    conversions=_by_name(_GLSL_SCALARS),
    bitcasts={
        **_by_name(_GLSL_SCALARS),
        (F32, I32): call("floatBitsToInt"),
        (F32, U32): call("floatBitsToUint"),
        (I32, F32): call("intBitsToFloat"),
        (U32, F32): call("uintBitsToFloat"),
    },
    natives=_NATIVES,
    typed="{type} {name}",
    output="out {type} {name}",
    assignment="{name} = {value};",
    value="{type} {name} = {value};",
    variable="{type} {name} = {value};",
    function="{type} {name}({params}) {{",
    procedure="void {name}({params}) {{",
    struct="struct {name} {{ {members} }};",
    member="{};",
    array="const {type} {name}[{count}] = {type}[](",
    special="float {name}(uint bits) {{ return uintBitsToFloat(bits); }}",
    uniform="u_{stem}_{name}",
    uniform_read="{name}",
    sample="textureLod({name}, {place}, 0.0)",
)
