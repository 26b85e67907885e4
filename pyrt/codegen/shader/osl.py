"""Open Shading Language, whose only numbers are int and float, and which has no bit casts.

A bool is 0 or 1. An unsigned integer is an int with the same 32 bits: sums, products and left
shifts wrap alike, and each operation that looks at the sign has a helper.
"""

import numpy as np

from ...ir.ops import BOOL, F32, I32, U32
from .dialects import GLSL
from .spellings import Rank, Spelling, bitwise, call, prefix

_SAME = Spelling("{}", Rank.ATOM, (Rank.ATOM,))
_WHOLE = I32, U32

_HELPERS = {
    "float3": "#define float3 vector",
    **{
        f"{type}{len(axes)}": f"struct {type}{len(axes)} {{ {type} {', '.join(axes)}; }};"
        for type, sizes in (("float", ("xy", "xyzw")), ("int", ("xy", "xyz", "xyzw")))
        for axes in sizes
    },
    "infinity": """// A compiled shader cannot hold it as a constant, so it comes from a variable.
float infinity() { float large = 1e38; return large * large; }""",
    "divide": """// OSL's own quotient is 0 where it should be infinite.
float divide(float a, float b) {
  return b == 0.0 ? a * infinity() : isfinite(a) ? a / b : a * b;
}""",
    "round_even": """float round_even(float x) {
  return x - floor(x) == 0.5 ? 2.0 * round(0.5 * x) : round(x);
}""",
    "unsigned_lt": "int unsigned_lt(int a, int b) { return (a ^ 0x80000000) < (b ^ 0x80000000); }",
    "unsigned_le": "int unsigned_le(int a, int b) { return !unsigned_lt(b, a); }",
    "unsigned_min": "int unsigned_min(int a, int b) { return unsigned_lt(a, b) ? a : b; }",
    "unsigned_max": "int unsigned_max(int a, int b) { return unsigned_lt(a, b) ? b : a; }",
    "unsigned_shr": "int unsigned_shr(int a, int n) { return (a >> n) & ~(-2 << (31 - n)); }",
    "unsigned_div": """int unsigned_div(int a, int b) {
  int nearly = b < 0 ? 0 : (unsigned_shr(a, 1) / b) << 1;
  return nearly + unsigned_le(b, a - nearly * b);
}""",
    "unsigned_to_float": """float unsigned_to_float(int a) {
  return float(unsigned_shr(a, 16)) * 65536.0 + float(a & 65535);
}""",
    "float_to_unsigned": """int float_to_unsigned(float x) {
  return int(x < 2147483648.0 ? x : x - 4294967296.0);
}""",
    "scaled": """// x * 2^n, in two steps, since the power itself may be out of range.
float scaled(float x, int n) { return x * exp2(float(n / 2)) * exp2(float(n - n / 2)); }""",
    "float_to_bits": """int float_to_bits(float x) {
  int power = x == 0.0 ? -126 : max(int(logb(x)), -126);
  int size = ((power + 126) << 23) + int(scaled(abs(x), 23 - power));
  int negative = x == 0.0 ? atan2(x, -1.0) < 0.0 : x < 0.0;
  return (isfinite(x) ? size : isinf(x) ? 0x7f800000 : 0x7fc00000) | (negative << 31);
}""",
    "bits_to_float": """float bits_to_float(int bits) {
  int power = (bits >> 23) & 255;
  int fraction = bits & 0x7fffff;
  float size = scaled(float(fraction | ((power > 0) << 23)), max(power, 1) - 150);
  float whole = power < 255 ? size : fraction > 0 ? infinity() + -infinity() : infinity();
  return bits < 0 ? -1.0 * whole : whole;
}""",
}

OSL = GLSL._replace(
    scalars={F32: "float", I32: "int", U32: "int", BOOL: "int"},
    vectors={F32: "float{}", I32: "int{}", U32: "int{}"},
    primitives={
        **GLSL.primitives,
        ("select", F32): GLSL.primitives["select", None],
        ("div", None): call("divide", 2),
        ("rint", None): call("round_even"),
        ("and", BOOL): bitwise("&"),  # && and || would each be a branch
        ("or", BOOL): bitwise("|"),
        ("neg", U32): prefix("-"),
        ("udiv", None): call("unsigned_div", 2),
        **{(op, U32): call(f"unsigned_{op}", 2) for op in ("lt", "le", "min", "max", "shr")},
    },
    conversions={
        **{(a, b): _SAME for a in _WHOLE for b in _WHOLE},
        (I32, F32): call("float"),
        (F32, I32): call("int"),
        (U32, F32): call("unsigned_to_float"),
        (F32, U32): call("float_to_unsigned"),
    },
    bitcasts={
        **{(a, b): _SAME for a in _WHOLE for b in _WHOLE},
        **{(F32, whole): call("float_to_bits") for whole in _WHOLE},
        **{(whole, F32): call("bits_to_float") for whole in _WHOLE},
    },
    natives={f: f.__name__ for f in (np.sin, np.cos, np.exp, np.exp2, np.log, np.log2)},
    output="output {type} {name}",
    local_array="{type} {name}[{count}] = {{{items}}};",
    special="float {name}(int bits) {{ return bits_to_float(bits); }}",
    unsigned_suffix="",
    booleans=("0", "1"),
    uniform="u_{name}",
    # With no derivatives, it reads the full-size image.
    sample='texture({name}, {place}, 0, 0, 0, 0, "interp", "closest", "wrap", "clamp")',
    image_params=(("{name}", "string"),),
    helpers=_HELPERS,
)
