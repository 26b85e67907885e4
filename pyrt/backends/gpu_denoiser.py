"""The denoiser's part of the WebGPU shader, for a page: it filters the sums where they lie.

Its entry points take the place of the plain `develop`, and borrow bindings that they do not need:

    separate   from a tile's sums, writes the picture's lights at 6 and its surfaces at 7
    blend      from the surfaces at 3 and the lights at 4, writes a tile's part of the lights at 6
    develop    from a tile's sums and the lights at 4, writes its bytes
"""

from __future__ import annotations

from ..codegen.shader.body import function_name, members
from ..codegen.shader.printer import Shader
from ..ir.graph import Function
from .denoiser import FilterGraphs

_FRAME = """
alias Light = array<vec4f, {quads}>;
alias Lights = array<array<Light, {layers}>>;
alias Surfaces = array<array<vec4f, {layers}>>;
@group(0) @binding(3) var<storage> surfaces: Surfaces;
@group(0) @binding(4) var<storage> lights: Lights;
@group(0) @binding(6) var<storage, read_write> new_lights: Lights;
@group(0) @binding(7) var<storage, read_write> new_surfaces: Surfaces;

@compute @workgroup_size({group})
fn separate(@builtin(global_invocation_id) thread: vec3u) {{
  if (thread.x >= work.stop) {{ return; }}
  let at = work.origin + i32(thread.x);
  let total = sums[thread.x];
  let n = f32(work.samples);
  let found = {separate}(n, n, {sums});
  {store}
}}

struct Layer {{ surface: vec4f, light: Light }}

// Beyond the picture's edge lie zeros.
fn neighbour(at: i32, layer: i32, side: i32) -> Layer {{
  let column = at % work.width + side * work.dx;
  let there = at + side * (work.dy * work.width + work.dx);
  if (column < 0 || column >= work.width || u32(there) >= arrayLength(&lights)) {{
    return Layer();
  }}
  return Layer(surfaces[there][layer], lights[there][layer]);
}}

@compute @workgroup_size({group})
fn blend(@builtin(global_invocation_id) thread: vec3u) {{
  if (thread.x >= work.stop) {{ return; }}
  let at = work.origin + i32(thread.x);
  for (var layer = 0; layer < {layers}; layer++) {{
    let near = array(neighbour(at, layer, 0), neighbour(at, layer, -1), neighbour(at, layer, 1));
    let found = {blend}({near});
    new_lights[at][layer] = {light};
  }}
}}

@compute @workgroup_size({group})
fn develop(@builtin(global_invocation_id) thread: vec3u) {{
  if (thread.x >= work.stop) {{ return; }}
  let total = sums[thread.x];
  let light = lights[work.origin + i32(thread.x)];
  let n = f32(work.samples);
  bytes[thread.x] = {combine}(n, n, {sums}, {smooth});
}}
"""


def entries(shader: Shader, graphs: FilterGraphs, group: int) -> str:
    layers, size = range(graphs.layers), graphs.light_size

    blend = graphs.blend()

    def quad(of: Function, first: int) -> str:
        return f"vec4f({', '.join(f'found.{name}' for name in members(of)[first : first + 4])})"

    def light(of: Function, first: int) -> str:
        return f"Light({', '.join(quad(of, first + k) for k in range(0, size, 4))})"

    def numbers(quads: str, count: int) -> str:
        return ", ".join(f"{quads}[{k // 4}][{k % 4}]" for k in range(count))

    return _FRAME.format(
        layers=graphs.layers,
        group=group,
        separate=function_name(shader, graphs.separate),
        blend=function_name(shader, blend),
        combine=function_name(shader, graphs.combine),
        quads=size // 4,
        sums=numbers("total", graphs.channels),
        store=" ".join(
            f"new_surfaces[at][{k}] = {quad(graphs.separate, (4 + size) * k)}; "
            f"new_lights[at][{k}] = {light(graphs.separate, (4 + size) * k + 4)};"
            for k in layers
        ),
        near=", ".join(
            part
            for k in range(3)
            for part in (
                *(f"near[{k}].surface.{axis}" for axis in "xyzw"),
                numbers(f"near[{k}].light", size),
            )
        ),
        light=light(blend, 0),
        smooth=", ".join(numbers(f"light[{k}]", size) for k in layers),
    )
