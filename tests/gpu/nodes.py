"""Stands in for Unity and Unreal: makes the node that an export's comment describes, and runs it.

glslang compiles it, and wgpu draws a slanted plane whose mesh is as the engine imports a glTF one.
"""

import ast
import io
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import PIL.Image

from pyrt.backends.gpu_desktop import open_gpu
from tools import system

SIDE = 16
# The plane in glTF's axes and metres: its corner, and its edges along u and v, which runs up.
CORNER, ALONG_U, ALONG_V = np.array([[-0.83, -0.61, 0.37], [1.6, 0, -1.2], [0.72, 1.6, 0.96]])
NORMAL = np.cross(ALONG_U, ALONG_V) / 4
UV = (np.mgrid[:SIDE, :SIDE][::-1].reshape(2, -1).T + 0.5) / SIDE * 0.97
POINTS = CORNER + UV @ [ALONG_U, ALONG_V]
TINT = 0.2, 0.5, 0.9  # the vertices' colour

# By each engine's glTF importer: the axes, the units in a metre, and whether v is turned over.
IMPORTS = {
    "hlsl": (np.diag([-1.0, 1, 1]), 1, True),
    "hlsl-unreal": (np.eye(3)[[0, 2, 1]], 100, False),
}
TURN = np.array([[0.6, 0, 0.8], [0.64, 0.6, -0.48], [-0.48, 0.8, 0.36]])  # of the object

_UNITY = """struct UnityTexture2D { Texture2D tex; SamplerState samplerstate; float4 texelSize; };
UnityTexture2D Build(Texture2D t, SamplerState s) {
  UnityTexture2D both; both.tex = t; both.samplerstate = s; both.texelSize = 0; return both;
}
"""
_UNOPTIMISED = "WARNING: AST will form illegal SPIR-V; need to transform to legalize"
_TRIANGLE = """@vertex fn main(@builtin(vertex_index) k: u32) -> @builtin(position) vec4f {
  return vec4f(f32(k & 1) * 4 - 1, f32(k & 2) * 2 - 1, 0, 1);
}"""


def pins(text, title):
    """Each row of one of the comment's tables: the name, the width, and what is said of it."""
    table = re.search(rf"^//   {title}.*\n((?://     .*\n)+)", text, re.MULTILINE)
    rows = (
        re.findall(r"^//     (\w+) +(\w+(?: \w+)?) *(.*)", table[1], re.MULTILINE) if table else []
    )
    return [
        (name, 0 if "Texture" in type else int(type[-1].replace("t", "1")), said)
        for name, type, said in rows
    ]


def _vector(values):
    return f"float{len(values)}({', '.join(f'{x:.9f}' for x in values)})"


def _mesh(target, sets):
    """The code of each of the engine's nodes. `sets` are further UV sets, with glTF's v."""
    axes, units, flips = IMPORTS[target]

    def across(rows):
        return f"({_vector(rows[0])} + at.x * {_vector(rows[1])} + at.y * {_vector(rows[2])})"

    plane = np.array([CORNER, ALONG_U, ALONG_V]) @ axes.T * units
    sets = {0: np.array([[0, 1], [1, 0], [0, -1]]), **sets}
    if flips:
        sets = {k: rows * (1, -1) + [[0, 1], [0, 0], [0, 0]] for k, rows in sets.items()}
    return {
        "Position": across(plane),
        "ObjectNormal": _vector(axes @ NORMAL),
        "WorldPosition": across(3 * plane @ TURN.T),
        "WorldNormal": _vector(TURN @ axes @ NORMAL),
        "VertexColor": _vector(TINT),
        **{f"UV{k}": across(rows) for k, rows in sets.items()},
    }


def fragment(target, text, sliders=None, sets=None):
    """A shader that draws each output in a band. With `sliders` it uses the node that has those."""
    inputs, outputs = pins(text, "Inputs"), pins(text, "Outputs")
    given = _mesh(target, sets or {})
    if sliders is not None:
        assert sliders.keys() <= {name for name, _, _ in pins(text, "Further")}
        for name, width, said in pins(text, "Further"):
            values = sliders.get(name, [float(x) for x in said.partition("(")[0].split(",")])
            inputs.append((name, width, said))
            given[name] = _vector(np.atleast_1d(values))
    images = [name for name, width, _ in inputs if not width]
    head = "".join(
        f"[[vk::binding({2 * k})]] Texture2D Image{k};\n"
        f"[[vk::binding({2 * k + 1})]] SamplerState Sampler{k};\n"
        for k in range(len(images))
    )
    bound = {name: f"Image{k}, Sampler{k}" for k, name in enumerate(images)}
    called = re.findall(r"^//   (?:Name|Code): (.*)", text, re.MULTILINE)[sliders is not None]
    results = [name for name, _, _ in outputs]
    if target == "hlsl":
        head, given = _UNITY + head, given | {k: f"Build({x})" for k, x in bound.items()}
        call = f"{called}_float({', '.join([given[x] for x, _, _ in inputs] + results)});"
    else:
        params = [
            f"float{width} {x}" if width else f"Texture2D {x}, SamplerState {x}Sampler"
            for x, width, _ in inputs
        ]
        params += [f"inout float{width} {x}" for x, width, _ in outputs[1:]]
        text += f"float{outputs[0][1]} CustomExpression0({', '.join(params)}) {{\n{called}\n}}\n"
        passed = [(given | bound)[x] for x, _, _ in inputs] + results[1:]
        call = f"{results[0]} = CustomExpression0({', '.join(passed)});"
    lines = [
        f"float2 at = float2(pixel.x, pixel.y - {SIDE} * floor(pixel.y / {SIDE})) * {0.97 / SIDE};",
        *(f"float{width} {name} = 0;" for name, width, _ in outputs),
        call,
        "float3 shown = 0;",
        *(f"if (pixel.y > {k * SIDE}) shown = {name};" for k, name in enumerate(results)),
        "return float4(shown, 1);",
    ]
    body = re.sub(r"\bfloat1\b", "float", "\n".join(lines))
    text = re.sub(r"\bfloat1\b", "float", text)
    return f"{head}{text}float4 main(float4 pixel : SV_Position) : SV_Target {{\n{body}\n}}\n"


def compiled(source, runs=True):
    """Its SPIR-V. Any warning is a failure. Unless it `runs`, the slow optimiser is spared."""
    assert system.glslang(), "Install glslangValidator, which is in Debian's glslang-tools."
    with tempfile.TemporaryDirectory() as folder:
        command = [system.glslang(), "-D", "-V", "--quiet", "--stdin", "-S", "frag", "-e", "main"]
        command += [] if runs else ["-Od"]
        done = subprocess.run(
            command, input=source.encode(), capture_output=True, cwd=folder, check=False
        )
        said = done.stdout.decode().removeprefix("stdin").replace(_UNOPTIMISED, "").strip()
        assert not done.returncode and not said, said
        return Path(folder, "frag.spv").read_bytes()


def _with_buffers(device, source):
    """Moves each long constant array to a buffer, since lavapipe takes a minute to compile one."""
    entries = []
    arrays = re.findall(
        r"(static const ([a-z]+)(\d?) (\w+)\[(\d{3,})\] = {(.*?)};)", source, re.DOTALL
    )
    for k, (whole, type, width, name, count, listed) in enumerate(arrays, 16):
        numbers = re.sub(r"[a-z]+\d\(|[)u]", "", listed).split(",")
        rows = np.array([*map(ast.literal_eval, map(str.strip, numbers))], f"{type}32")
        rows = np.pad(rows.reshape(int(count), -1), ((0, 0), (0, 4 - int(width or 1))))
        source = source.replace(whole, f"[[vk::binding({k})]] StructuredBuffer<{type}4> {name};")
        source = re.sub(rf"{name}\[.*?\]", rf"\g<0>.{'xyzw'[: int(width or 1)]}", source)
        # The optimiser must keep its binding, even where a constant slider leaves it unread.
        kept = f"return float4(shown, 1 + ({name}[0].x == 1234567)"
        source = re.sub(r"return float4\(shown, 1", kept, source)
        buffer = device.create_buffer_with_data(data=rows, usage="STORAGE")
        entries.append({"binding": k, "resource": {"buffer": buffer}})
    return source, entries


def _bindings(device, target, text, files):
    for k, said in enumerate(said for _, width, said in pins(text, "Inputs") if not width):
        name, _, space = said.split(", ")
        texels = np.asarray(PIL.Image.open(io.BytesIO(files[name])).convert("RGBA"))
        texels = np.ascontiguousarray(texels[:: -1 if target == "hlsl" else 1])  # as Unity loads it
        size, format = (*texels.shape[1::-1], 1), "rgba8unorm" + "-srgb" * (space == "sRGB")
        texture = device.create_texture(size=size, format=format, usage="TEXTURE_BINDING|COPY_DST")
        device.queue.write_texture(
            {"texture": texture}, texels, {"bytes_per_row": 4 * size[0]}, size
        )
        yield {"binding": 2 * k, "resource": texture.create_view()}
        yield {"binding": 2 * k + 1, "resource": device.create_sampler()}


def run(target, text, sliders=None, files=None, sets=None):
    """Each output at POINTS, by its name. A direction is given in glTF's axes."""
    device, outputs = open_gpu().device, pins(text, "Outputs")
    source, entries = _with_buffers(device, fragment(target, text, sliders, sets))
    # wgpu refuses an infinity that glslang has folded into a constant.
    source = "static uint Zero;\n" + source.replace("asfloat(bits)", "asfloat(bits + Zero)")
    source = source.replace("float2 at =", "Zero = uint(pixel.z);\nfloat2 at =")
    entries += _bindings(device, target, text, {**text.files, **(files or {})})
    module = device.create_shader_module(code=compiled(source))
    pipeline = device.create_render_pipeline(
        layout="auto",
        vertex={"module": device.create_shader_module(code=_TRIANGLE), "entry_point": "main"},
        fragment={"module": module, "entry_point": "main", "targets": [{"format": "rgba32float"}]},
    )
    size = SIDE, SIDE * len(outputs), 1
    picture = device.create_texture(
        size=size, format="rgba32float", usage="RENDER_ATTACHMENT|COPY_SRC"
    )
    encoder = device.create_command_encoder()
    drawing = encoder.begin_render_pass(
        color_attachments=[{"view": picture.create_view(), "load_op": "clear", "store_op": "store"}]
    )
    drawing.set_pipeline(pipeline)
    if entries:
        layout = pipeline.get_bind_group_layout(0)
        drawing.set_bind_group(0, device.create_bind_group(layout=layout, entries=entries))
    drawing.draw(3)
    drawing.end()
    device.queue.submit([encoder.finish()])
    data = device.queue.read_texture({"texture": picture}, {"bytes_per_row": 16 * SIDE}, size)
    bands = np.frombuffer(data, np.float32).reshape(len(outputs), -1, 4)
    found = {name: band[:, :width] for (name, width, _), band in zip(outputs, bands, strict=True)}
    directions = found.keys() & {"Normal", "Tangent"}
    return found | {name: found[name] @ TURN @ IMPORTS[target][0] for name in directions}
