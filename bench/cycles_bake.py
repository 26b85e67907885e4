"""bench.model_bake's job for Cycles. A Python with bpy runs it: python THIS FOLDER"""

import json
import sys
import time
from pathlib import Path

import bpy
import numpy as np


def main() -> None:
    folder = Path(sys.argv[-1])
    given = np.load(folder / "given.npz")
    size, samples, scale, octaves = given["settings"].tolist()
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene, mesh = bpy.context.scene, bpy.data.meshes.new("model")
    mesh.from_pydata(given["points"].tolist(), [], given["faces"].tolist())
    mesh.uv_layers.new().data.foreach_set("uv", given["uv"].ravel())
    mesh.materials.append(material := bpy.data.materials.new("noise"))
    scene.collection.objects.link(model := bpy.data.objects.new("model", mesh))
    bpy.context.view_layer.objects.active = model
    model.select_set(True)

    nodes, link = material.node_tree.nodes, material.node_tree.links.new
    kinds = "NewGeometry", "TexNoise", "Emission", "TexImage"
    geometry, noise, emission, target = (nodes.new(f"ShaderNode{kind}") for kind in kinds)
    noise.inputs["Scale"].default_value, noise.inputs["Detail"].default_value = scale, octaves - 1
    link(geometry.outputs["Position"], noise.inputs["Vector"])
    link(noise.outputs["Fac"], emission.inputs["Color"])
    link(emission.outputs[0], nodes["Material Output"].inputs["Surface"])
    target.image = bpy.data.images.new("map", int(size), int(size), float_buffer=True)
    nodes.active = target

    scene.render.engine, scene.cycles.samples = "CYCLES", int(samples)
    scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
    scene.render.threads_mode, scene.render.threads = "FIXED", 1
    times = []
    for _ in range(3):
        start = time.process_time()
        bpy.ops.object.bake(type="EMIT")
        times.append(time.process_time() - start)
    assert np.std(np.array(target.image.pixels[:])[::4]) > 0.02, "Cycles baked nothing"
    (folder / "seconds.json").write_text(json.dumps(min(times)))


if __name__ == "__main__":
    main()
