"""The WebGPU back end's shader, and how its work is cut up: all that desktop and browser share.

Each thread owns a pixel, and loops over its samples and their bounces. Its user binds a tile:

    0  the Dispatch, a uniform
    1  the inputs, and again at 2
    3  the heap of buffers, and again at 4
    5  the tile's sums, the program's channels to a pixel; `render` adds to them
    6  fault bits, one word; `render` adds to them
    7  the tile's mean as RGBA bytes, which `develop` writes
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..codegen.shader.body import function_name, members, result_type
from ..codegen.shader.dialects import WGSL
from ..codegen.shader.printer import Shader
from ..images.denoising import blank_layers
from ..integrator import Job
from ..ir.buffer import Buffer
from ..ir.graph import Function, Node, Table, variable
from ..ir.ops import F32, I32, U32
from ..tracing.inputs import Inputs, Layout, stride
from ..tracing.tracer import Tracer, lift
from ..tracing.tree import leaves
from . import gpu_denoiser
from .denoiser import FilterGraphs
from .planner import revised
from .program import Program, TracedStep

GROUP = 64  # threads in a workgroup
RUN = 16  # neighbouring pixels, after which `render` can skip some
TILE = 2**21  # pixels in one binding: up to 128 MB and 32,768 groups, within WebGPU's least limits
DISPATCH_SECONDS = 0.02  # a GPU draws nothing else while a dispatch runs
# Mesa's software adapter gives a thread 65,535 turns of all its loops, and then one for each.
_SAMPLES = 8  # in one dispatch
CUT_SHORT = 128  # the fault bit of a thread whose last loop did not finish
SPARE = 2**20  # bytes of room in the heap, so that a small buffer can grow and move no large one

BINDINGS = ("uniform", *["read-only-storage"] * 4, *["storage"] * 3)

_FRAME = """
struct Dispatch {{
  origin: i32, start: u32, stop: u32, sample: u32, samples: u32, width: i32, dx: i32, dy: i32
}}

@group(0) @binding(0) var<uniform> work: Dispatch;
@group(0) @binding(1) var<storage> words: array<u32>;
@group(0) @binding(2) var<storage> quads: array<vec4u>;
@group(0) @binding(3) var<storage> heap_words: array<u32>;
@group(0) @binding(4) var<storage> heap_quads: array<vec4u>;
@group(0) @binding(5) var<storage, read_write> sums: array<array<vec4f, {quads}>>;
@group(0) @binding(6) var<storage, read_write> faults: atomic<i32>;
@group(0) @binding(7) var<storage, read_write> bytes: array<u32>;

@compute @workgroup_size({group})
fn render(@builtin(global_invocation_id) thread: vec3u) {{
  let row = work.start + thread.x;
  if (row >= work.stop) {{ return; }}
  let place = work.origin + i32(row) + i32(row / {run}u) * work.dx;
  var total = sums[row];
  var noted = 0;
  for (var sample = work.sample; sample < work.sample + work.samples; sample++) {{
    var path = {spawn}(place, sample);
    {gather}{bounces}
  }}
  sums[row] = total;
  var turns = 0u;
  while (turns <= work.samples) {{ turns++; }}
  if (turns <= work.samples) {{ noted |= {cut_short}; }}
  if (noted != 0) {{ atomicOr(&faults, noted); }}
}}
"""
_DEVELOP = """
@compute @workgroup_size({group})
fn develop(@builtin(global_invocation_id) thread: vec3u) {{
  if (thread.x >= work.stop) {{ return; }}
  let total = sums[thread.x][0];
  bytes[thread.x] = {pixel}(total.r, total.g, total.b, work.samples);
}}
"""
_BOUNCES = """
    for (var depth = 1u; {alive} && depth < {depth}u; depth++) {{
      let next = {bounce}({columns}sample, depth);
      path = {type}({members});
      {gather}
    }}"""


class GpuKernel(NamedTuple):
    code: str
    channels: int
    inputs: Inputs
    guided: bool  # whether it has the entry points of gpu_denoiser.py

    @property
    def tile(self) -> int:
        """The most pixels whose sums fit one binding."""
        return TILE if self.channels <= 16 else TILE // 2

    def layer_sizes(self, pixels: int) -> tuple[int, int]:
        """The bytes in the denoiser's buffers of features and of light, for a whole picture."""
        layers = blank_layers(self.channels) if self.guided else ()
        light = sum(len(leaves(layer.light)) for layer in layers)
        return 4 * pixels * (len(leaves(layers)) - light), 4 * pixels * light

    def largest_binding(self, pixels: int) -> int:
        """In bytes, of the buffers that are not cut into tiles."""
        return max(*self.layer_sizes(pixels), self.inputs.heap + SPARE)


class Dispatch(NamedTuple):
    """The rows [start, stop) of the tile that begins at the pixel `origin`."""

    origin: int
    start: int
    stop: int
    sample: int
    samples: int
    width: int = 0  # the picture's, and a step of the denoiser
    dx: int = 0  # for `render`, the pixels that it skips after each run
    dy: int = 0

    @property
    def groups(self) -> int:
        return -(-(self.stop - self.start) // GROUP)

    def tobytes(self) -> bytes:
        return np.array(self, np.int32).tobytes()


class Pace:
    """Keeps dispatches short, by the time that the last ones took."""

    def __init__(self) -> None:
        self.paths = 2**16  # in one dispatch

    def split(self, origin: int, pixels: int, samples: range) -> Iterator[Dispatch]:
        rows = min(pixels, self.paths)
        count = min(_SAMPLES, self.paths // rows)
        for sample in samples[::count]:
            for start in range(0, pixels, rows):
                stop = min(start + rows, pixels)
                yield Dispatch(origin, start, stop, sample, min(count, samples.stop - sample))

    def note(self, paths: int, seconds: float, latency: float = 0.0) -> None:
        speed = revised(self.paths / DISPATCH_SECONDS, paths, seconds, latency)
        fitting = int(speed * DISPATCH_SECONDS)
        self.paths = max(2**12, min(fitting, 8 * self.paths))


def kernel(program: Program, job: Job) -> GpuKernel:
    if "webgpu" not in program.printed:
        program.printed["webgpu"] = _print(program)
    return GpuKernel(program.printed["webgpu"], program.channels, program.inputs(job), job.guided)


def _shader_for(layout: Layout) -> Shader:
    """A shader that finds its uniforms and tables in `words` and `quads`."""

    def define_table(shader: Shader, name: str, table: Table) -> None:
        home, at = ("heap_", 0) if isinstance(table, Buffer) else ("", layout.tables[table])
        type = WGSL.type(table.type, table.width)
        row = {
            1: f"{home}words[{at} + i]",
            2: f"vec2u({home}words[{at} + 2 * i], {home}words[{at + 1} + 2 * i])",
            4: f"{home}quads[{at // 4} + i].{'xyzw'[: table.width]}",
        }[stride(table)]
        shader.define(name, [("i", I32)], type, [f"return bitcast<{type}>({row});"])

    uniforms = {node: f"bitcast<{node.type}>(words[{at}])" for node, at in layout.uniforms.items()}
    return Shader(WGSL, "pyrt_", uniforms, define_table, keep_nan=True)


def _outputs(step: TracedStep) -> tuple[Node, ...]:
    return (step.alive, step.faults, *step.light, *step.columns)


def _print(program: Program) -> str:
    shader, bounces = _shader_for(program.layout), ""
    spawn = Function("spawn", (program.pixel, program.sample), _outputs(program.spawn))
    names = members(spawn)
    alive, faults, *rest = (f"path.{name}" for name in names)
    gather = f"noted |= {faults};"
    for quad in range(program.channels // 4):
        light = ", ".join(rest[4 * quad : 4 * quad + 4])
        gather += f" total[{quad}] += vec4f({light});"
    if program.bounce:
        params = (*program.columns, program.sample, program.depth)
        bounces = _BOUNCES.format(
            alive=alive,
            depth=program.max_depth,
            bounce=function_name(shader, Function("bounce", params, _outputs(program.bounce))),
            columns="".join(f"{column}, " for column in rest[program.channels :]),
            gather=gather,
            type=result_type(shader, spawn),
            members=", ".join(f"next.{name}" for name in names),
        )
    frame = _FRAME.format(
        group=GROUP,
        run=RUN,
        quads=program.channels // 4,
        gather=gather,
        spawn=function_name(shader, spawn),
        bounces=bounces,
        cut_short=CUT_SHORT,
    )
    if program.guided:
        frame += gpu_denoiser.entries(shader, FilterGraphs(program.channels, program.tone), GROUP)
    else:
        totals, samples = [variable(F32) for _ in range(3)], variable(U32)
        shown = program.tone.packed([Tracer(total) / Tracer(samples) for total in totals])
        pixel = Function("pixel", (*totals, samples), [lift(shown, U32)])
        frame += _DEVELOP.format(group=GROUP, pixel=function_name(shader, pixel))
    return "\n\n".join([*shader.definitions, frame])
