"""Times exported WGSL on this machine's adapter, with a seed built in and as a uniform."""

import re
from base64 import b64decode
from time import perf_counter

import numpy as np

import pyrt
from pyrt.backends.gpu_desktop import open_gpu

from .common import print_table

SIDE, RUNS = 256, 7
BUILT_IN = 2**31  # no uniform holds this seed
MAIN = """
@group(0) @binding(2) var<storage, read_write> colors: array<vec4f>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) {{
  let p = vec3f(f32(id.x % {side}u), 23.7, f32(id.x / {side}u)) * (4.0 / {side}.0) - vec3f(2, 0, 2);
  colors[id.x] = vec4f(pyrt_{name}(p));
}}"""


def uniforms(text: str, shift: int) -> bytes:
    """The defaults that the opening comment gives, with `shift` in the seed, which comes last."""
    (listed,) = re.findall(r"Float32Array\(\[(.*?)\]", text.replace("\n//", ""))
    words, at = np.array(listed.split(","), np.float32), 0
    for kind in re.findall(r"^  u_\w+: (\w+)", text, re.MULTILINE):
        if kind == "i32":
            words.view(np.int32)[at] = shift
        at += -at % 4 + 3 if kind == "vec3f" else 1
    return words.tobytes()


def milliseconds(name: str, seed: int, shift: int) -> float:
    text, device = pyrt.export(name, "wgsl-buffer", seed=seed), open_gpu().device
    module = device.create_shader_module(code=text + MAIN.format(side=SIDE, name=name))
    compute = {"module": module, "entry_point": "main"}
    pipeline = device.create_compute_pipeline(layout="auto", compute=compute)
    contents = uniforms(text, shift), b64decode(text.split()[-1]), bytes(16 * SIDE**2)
    usage = "UNIFORM|STORAGE|COPY_SRC"
    buffers = [device.create_buffer_with_data(data=data, usage=usage) for data in contents]
    entries = [{"binding": k, "resource": {"buffer": each}} for k, each in enumerate(buffers)]
    group = device.create_bind_group(layout=pipeline.get_bind_group_layout(0), entries=entries)

    def draw() -> float:
        began, encoder = perf_counter(), device.create_command_encoder()
        work = encoder.begin_compute_pass()
        work.set_pipeline(pipeline)
        work.set_bind_group(0, group)
        work.dispatch_workgroups(SIDE**2 // 64)
        work.end()
        device.queue.submit([encoder.finish()])
        device.queue.read_buffer(buffers[2], size=16)
        return perf_counter() - began

    return 1000 * min(draw() for _ in range(RUNS))


def main() -> None:
    print(f"Adapter: {open_gpu().name}. {SIDE**2:,} points, at best of {RUNS} runs.\n")
    cases = (BUILT_IN, 0), (0, 0), (0, 5)
    rows = [
        [name, *(f"{milliseconds(name, *case):.1f} ms" for case in cases)]
        for name in ("smooth", "marble", "rings")
    ]
    print_table(["Demo", "Seed built in", "The exported seed", "Another seed"], rows)


if __name__ == "__main__":
    main()
