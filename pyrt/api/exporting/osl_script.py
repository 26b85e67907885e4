"""The script that makes a Blender material of an OSL shader.

Cycles gives a shader a mesh's UVs and colours only through other nodes, so the shader's own file
cannot do all of it.
"""

from __future__ import annotations

from collections.abc import Mapping
from pprint import pformat

_HEAD = '''\
"""Makes a material of the OSL shader beside this file, and puts it on the selected objects.

In Blender 5 or later, select the objects, open this file in the Text Editor and press Run Script.
It also switches the scene to Cycles, with Open Shading Language turned on.
"""

from pathlib import Path

import bpy
from cycles.osl import update_script_node

'''

_BODY = '''

def beside(name):
    """Relative to the .blend file where it can be, so that the two can move together."""
    if not (folder / name).exists():
        raise RuntimeError(f"{name} is missing. Keep it in the same folder as this script.")
    try:
        return bpy.path.relpath(str(folder / name)) if bpy.data.filepath else str(folder / name)
    except ValueError:  # it is on another drive
        return str(folder / name)


def new(kind, left, top, **settings):
    node = material.node_tree.nodes.new(f"ShaderNode{kind}")
    node.location = left, top
    for name, value in settings.items():
        setattr(node, name, value)
    return node


text = getattr(bpy.context.space_data, "text", None)
folder = Path(bpy.path.abspath(text.filepath) if text else __file__).resolve().parent
selected = [each for each in bpy.context.selected_objects if hasattr(each.data, "materials")]
meshes = [each.data for each in selected if each.type == "MESH"]
last_set = max(UV_SETS.values(), default=0)
uv_maps = next((each.uv_layers.keys() for each in meshes if len(each.uv_layers) > last_set), [])
if last_set and not uv_maps:
    raise RuntimeError(f"Import {MODEL}, and select its meshes first.")
paths = {name: beside(name) for name in (SHADER, *IMAGES.values())}

bpy.context.scene.render.engine = "CYCLES"
bpy.context.scene.cycles.shading_system = True
material = bpy.data.materials.new(NAME)
link = material.node_tree.links.new
bsdf = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
source = {"mode": "EXTERNAL", "filepath": paths[SHADER]}
if '"' in str(folder / SHADER):  # OSL cannot load a shader from such a path
    source = {"mode": "INTERNAL", "script": bpy.data.texts.new(NAME)}
    source["script"].from_string((folder / SHADER).read_text("utf-8"))
shader = new("Script", -600, 300, label=NAME, width=240, **source)
if not update_script_node(shader, lambda kind, message: print(message)):
    raise RuntimeError(f"Blender could not compile {SHADER}. The system console says why.")

inputs = {socket.identifier: socket for socket in shader.inputs}
for name, file in IMAGES.items():
    inputs[name].default_value = paths[file]
for row, (name, number) in enumerate(UV_SETS.items()):
    uv = new("UVMap", -850, -150 * row, uv_map=uv_maps[number] if number else "")
    link(uv.outputs["UV"], inputs[name])
if "Vertex_Color" in inputs:
    # A mesh that has no colours gives an alpha of 0, and counts as white.
    painted = new("VertexColor", -1250, 250)
    has_colors = new("Math", -1050, 350, operation="CEIL")
    color = new("MixRGB", -850, 250)
    color.inputs[1].default_value = 1, 1, 1, 1
    link(painted.outputs["Alpha"], has_colors.inputs[0])
    link(has_colors.outputs[0], color.inputs[0])
    link(painted.outputs["Color"], color.inputs[2])
    link(color.outputs[0], inputs["Vertex_Color"])
for socket in shader.outputs:
    if socket.name in bsdf.inputs:
        link(socket, bsdf.inputs[socket.name])

for each in selected:
    for slot in each.material_slots if MODEL else ():
        slot.material = material
    each.active_material = material
material.use_fake_user = not material.users  # so that it is saved even if nothing wears it
'''


def script(
    name: str, shader: str, images: Mapping[str, str], uv_sets: Mapping[str, int], model: str | None
) -> str:
    """`images` and `uv_sets` are by the shader's inputs. `model` is the one that it is made for."""
    given = {"NAME": name, "SHADER": shader, "IMAGES": images, "UV_SETS": uv_sets, "MODEL": model}
    lines = (f"{key} = {pformat(value, sort_dicts=False)}\n" for key, value in given.items())
    return _HEAD + "".join(lines) + _BODY
