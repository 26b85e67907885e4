"""bench.models' scene for Cycles. A Python with bpy runs it: python THIS FOLDER SAMPLES"""

import json
import sys
import time
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from mathutils import Vector


def _marble() -> Any:
    """The same formula, on Cycles' own seven octaves of Perlin noise."""
    material = bpy.data.materials.new("marble")
    tree = material.node_tree

    def node(kind: str, *inputs: Any, **settings: Any) -> Any:
        made = tree.nodes.new(f"ShaderNode{kind}")
        for key, value in settings.items():
            setattr(made, key, value)
        for socket, value in zip(made.inputs, inputs, strict=False):
            if isinstance(value, float):
                socket.default_value = value
            elif value is not None:
                tree.links.new(value, socket)
        return made.outputs

    def math(operation: str, *inputs: Any) -> Any:
        return node("Math", *inputs, operation=operation)[0]

    p = node("NewGeometry")["Position"]
    noise = node("TexNoise", p)["Fac"]
    noise.node.inputs["Scale"].default_value, noise.node.inputs["Detail"].default_value = 1, 6
    turbulence = math("ABSOLUTE", math("MULTIPLY_ADD", noise, 40.0, -20.0))
    wave = math("SINE", math("MULTIPLY_ADD", node("SeparateXYZ", p)["Z"], 4.0, turbulence))
    surface = node("BsdfDiffuse", math("MULTIPLY_ADD", wave, 0.5, 0.5))[0]
    tree.links.new(surface, tree.nodes["Material Output"].inputs["Surface"])
    return material


def main() -> None:
    folder, samples = Path(sys.argv[-2]), int(sys.argv[-1])
    given = np.load(folder / "scene.npz")
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    grey = bpy.data.materials.new("grey")
    diffuse = grey.node_tree.nodes.new("ShaderNodeBsdfDiffuse")
    diffuse.inputs[0].default_value = 0.5, 0.5, 0.5, 1
    grey.node_tree.links.new(diffuse.outputs[0], grey.node_tree.nodes["Material Output"].inputs[0])
    for name, material in (("model", _marble()), ("floor", grey)):
        mesh = bpy.data.meshes.new(name)
        mesh.from_pydata(given[name].tolist(), [], given[f"{name}_faces"].tolist())
        mesh.polygons.foreach_set("use_smooth", [True] * len(mesh.polygons))
        mesh.materials.append(material)
        scene.collection.objects.link(bpy.data.objects.new(name, mesh))
    scene.camera = camera = bpy.data.objects.new("camera", bpy.data.cameras.new("camera"))
    scene.collection.objects.link(camera)
    camera.location = given["eye"].tolist()
    backward = Vector(given["eye"].tolist()).normalized()
    right = Vector((0, 1, 0)).cross(backward).normalized()
    basis = camera.matrix_basis.to_3x3()
    basis.col[0], basis.col[1], basis.col[2] = right, backward.cross(right), backward
    camera.rotation_euler = basis.to_euler()
    camera.data.sensor_fit, camera.data.angle_y = "VERTICAL", np.radians(given["fov"])
    scene.world = bpy.data.worlds.new("sky")
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = 1, 1, 1, 1
    scene.world.cycles.sampling_method = "NONE"  # no shadow rays at an even sky
    render, cycles = scene.render, scene.cycles
    render.engine, render.use_persistent_data = "CYCLES", True
    render.resolution_x, render.resolution_y = given["size"].tolist()
    render.threads_mode, render.threads, render.image_settings.file_format = "FIXED", 1, "OPEN_EXR"
    cycles.samples, cycles.use_denoising, cycles.use_adaptive_sampling = samples, False, False
    cycles.pixel_filter_type, cycles.max_bounces, cycles.diffuse_bounces = "BOX", 50, 50
    pictures = []
    for cycles.seed in (0, 1):  # the second keeps the first one's BVH
        render.filepath, start = str(folder / f"{cycles.seed}.exr"), time.process_time()
        bpy.ops.render.render(write_still=True)
        seconds = time.process_time() - start
        pixels = np.array(bpy.data.images.load(render.filepath).pixels[:])
        pictures.append(pixels.reshape(render.resolution_y, -1, 4)[::-1, :, :3])
    np.save(folder / "pictures.npy", pictures)
    (folder / "seconds.json").write_text(json.dumps(seconds))


if __name__ == "__main__":
    main()
