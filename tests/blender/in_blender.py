"""Runs in Blender's Python. Each line of its input names a function below, with its arguments."""

import json
import runpy
import sys
import tempfile
import traceback
from pathlib import Path

import bpy
import numpy as np
from mathutils import Matrix

# The module leaves its own packages off the path, and OSL needs one of them.
sys.path += map(str, Path(bpy.utils.resource_path("LOCAL")).glob("python/lib/**/site-packages"))


def start():
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.cycles.use_denoising = scene.cycles.use_adaptive_sampling = False
    scene.render.image_settings.file_format = "OPEN_EXR"
    scene.world = bpy.data.worlds.new("sky")


def _add(data, matrix):
    added = bpy.data.objects.new(data.name, data)
    added.matrix_world = matrix
    bpy.context.scene.collection.objects.link(added)
    return added


def _camera(matrix, **settings):
    camera = bpy.data.cameras.new("camera")
    for name, value in settings.items():
        setattr(camera, name, value)
    bpy.context.scene.camera = _add(camera, matrix)


def plate(extent, height=0.0, turn=0.0, scale=1.0, below=False, color=None):
    """A selected square that fills the picture. It and the camera `turn` about x together."""
    corners, mesh = [(0, 0), (1, 0), (1, 1), (0, 1)], bpy.data.meshes.new("plate")
    points = [((u - 0.5) * extent, (v - 0.5) * extent, height) for u, v in corners]
    mesh.from_pydata(points, [], [range(4)])
    mesh.uv_layers.new().data.foreach_set("uv", np.ravel(corners))
    if color:
        colors = mesh.color_attributes.new("paint", "FLOAT_COLOR", "POINT")
        colors.data.foreach_set("color", [*color, 1] * 4)
        mesh.color_attributes.default_color_name = "paint"
    turned = Matrix.Rotation(turn, 4, "X")
    _add(mesh, turned @ Matrix.Scale(scale, 4)).select_set(True)
    view = turned @ Matrix.Rotation(np.pi * below, 4, "Y") @ Matrix.Translation((0, 0, 10))
    _camera(view, type="ORTHO", ortho_scale=extent * scale)


def look_from(distance, fov):
    """Toward the origin, along glTF's −z."""
    view = Matrix.Translation((0, -distance, 0)) @ Matrix.Rotation(np.pi / 2, 4, "X")
    _camera(view, angle=np.radians(fov))


def ball(radius):
    bpy.ops.mesh.primitive_uv_sphere_add(segments=128, ring_count=64, radius=radius)
    bpy.ops.object.shade_smooth()


def panorama(path, backdrop=None):
    """A file, or one of Blender's own. The camera sees the grey `backdrop` in its place."""
    own = Path(bpy.utils.resource_path("LOCAL"), "datafiles/studiolights/world")
    tree = bpy.context.scene.world.node_tree
    image = tree.nodes.new("ShaderNodeTexEnvironment")
    image.image = bpy.data.images.load(str(own / path))
    if backdrop is not None:
        mix, ray = (tree.nodes.new(f"ShaderNode{kind}") for kind in ("MixRGB", "LightPath"))
        mix.inputs[2].default_value = (backdrop,) * 4
        tree.links.new(ray.outputs["Is Camera Ray"], mix.inputs[0])
        tree.links.new(image.outputs[0], mix.inputs[1])
        image = mix
    tree.links.new(image.outputs[0], tree.nodes["Background"].inputs[0])


def load(path):
    """Imports a model, and selects its meshes."""
    (bpy.ops.wm.obj_import if path.endswith(".obj") else bpy.ops.import_scene.gltf)(filepath=path)
    select_meshes()


def select_meshes():
    for each in bpy.context.scene.objects:
        each.select_set(each.type == "MESH" and each.visible_get())
    bpy.context.view_layer.objects.active = bpy.context.selected_objects[0]


def bend(angle):
    """Turns the last bone. Returns how far that moves a vertex, at most."""

    def points():
        mesh = bpy.context.object.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        return np.array([vertex.co for vertex in mesh.vertices])

    before, bone = points(), bpy.context.object.find_armature().pose.bones[-1]
    bone.matrix_basis = Matrix.Rotation(angle, 4, "Z")
    return float(abs(points() - before).max())


def run_script(path):
    runpy.run_path(path)


def save(path):
    bpy.ops.wm.save_as_mainfile(filepath=path)


def reopen(path):
    bpy.ops.wm.open_mainfile(filepath=path)


def _node(type):
    tree = bpy.context.selected_objects[0].active_material.node_tree
    return next(node for node in tree.nodes if node.type == type)


def sockets():
    """The Script node's inputs, with their values, and where each of its outputs leads."""
    node = _node("SCRIPT")
    return {
        "inputs": {x.name: np.array(x.default_value).tolist() for x in node.inputs},
        "outputs": {x.name: [link.to_socket.name for link in x.links] for x in node.outputs},
    }


def set_inputs(values):
    for socket in _node("SCRIPT").inputs:
        if socket.name in values:
            socket.default_value = values[socket.name]


def show(socket):
    """Makes the surface emit 1 more than what reaches that input of the Principled BSDF."""
    tree = (bsdf := _node("BSDF_PRINCIPLED")).id_data
    add = tree.nodes.new("ShaderNodeVectorMath")
    add.inputs[1].default_value = 1, 1, 1
    tree.links.new(bsdf.inputs[socket].links[0].from_socket, add.inputs[0])
    tree.links.new(add.outputs[0], _node("OUTPUT_MATERIAL").inputs["Surface"])


def _pixels(image):
    return np.reshape(image.pixels[:], (image.size[1], -1, 4))[::-1, :, :3].tolist()


def render(size, samples=1, denoised=False):
    """Linear, top row first. A single sample lies at the pixel's centre."""
    scene = bpy.context.scene
    scene.render.engine, scene.cycles.samples = "CYCLES", samples
    scene.cycles.use_denoising = denoised
    scene.cycles.filter_width = 0.01 if samples == 1 else 1.5
    scene.render.resolution_x = scene.render.resolution_y = size
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = f"{folder}/picture.exr"
        bpy.ops.render.render(write_still=True)
        return _pixels(bpy.data.images.load(scene.render.filepath))


def bake(size):
    """What the active object emits, on its first UVs."""
    nodes = bpy.context.object.active_material.node_tree.nodes
    nodes.active = target = nodes.new("ShaderNodeTexImage")
    target.image = bpy.data.images.new("map", size, size, float_buffer=True, is_data=True)
    bpy.context.scene.render.engine, bpy.context.scene.cycles.samples = "CYCLES", 1
    bpy.ops.object.bake(type="EMIT", margin=0)
    return _pixels(target.image)


if __name__ == "__main__":
    for line in sys.stdin:
        name, arguments, options = json.loads(line)
        try:
            reply = {"value": globals()[name](*arguments, **options)}
        except Exception:
            reply = {"error": traceback.format_exc()}
        Path(sys.argv[1]).write_text(json.dumps(reply))
        print("\nreplied", flush=True)
