"""The script that makes a bake's maps into Blender materials, and puts each where it belongs.

Node Wrangler goes by the files' names alone, so it knows no emission strength, finish or glass.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pprint import pformat

from .engines import ENGINES
from .material_files import MaterialTraits

MARK = "pyrt_set"  # in the extras of a model's blank material: the set that it waits for
Slots = Mapping[str, Sequence[str]]  # by an object's name, those of its materials. "" is none.

# The Principled BSDF's socket for each map or number.
SOCKETS = {
    "color": "Base Color",
    "metallic": "Metallic",
    "roughness": "Roughness",
    "opacity": "Alpha",
    "emission": "Emission Color",
    "normal": "Normal",
    "specular": "Specular IOR Level",
    "specular_color": "Specular Tint",
    "ior": "IOR",
    "transmission": "Transmission Weight",
    "clearcoat": "Coat Weight",
    "clearcoat_roughness": "Coat Roughness",
    "sheen": "Sheen Tint",
    "sheen_roughness": "Sheen Roughness",
    "anisotropy": "Anisotropic",
    "tangent": "Tangent",
}

_HEAD = '''\
"""Makes materials of the maps beside this file, and puts them on your objects.

In Blender 4 or later, select the objects, open this file in the Text Editor and press Run Script.
If MODEL names a file, the maps lie on that file's UVs, and the script imports it.
"""

import re
from pathlib import Path

import bpy

'''

_BODY = '''
COLORS = "Base Color", "Emission Color", "Specular Tint", "Sheen Tint"


def make(name, said):
    images = {role: bpy.data.images.load(str(folder / x)) for role, x in said["files"].items()}
    material = bpy.data.materials.new(name)
    if bpy.app.version < (5, 0):
        material.use_nodes = True
    nodes, link = material.node_tree.nodes, material.node_tree.links.new
    bsdf = next(node for node in nodes if node.type == "BSDF_PRINCIPLED")

    def input_for(socket, top):
        """A Normal Map node takes a vector out of tangent space, also where UVs are mirrored."""
        if socket in ("Normal", "Tangent"):
            node = nodes.new("ShaderNodeNormalMap")
            node.label, node.location = socket, (-450, top)
            link(node.outputs["Normal"], bsdf.inputs[socket])
            return node.inputs["Color"]
        if socket in said["whites"]:
            node = nodes.new("ShaderNodeVectorMath")
            node.operation, node.location = "SCALE", (-450, top)
            node.inputs["Scale"].default_value = said["whites"][socket]
            link(node.outputs["Vector"], bsdf.inputs[socket])
            return node.inputs[0]
        return bsdf.inputs[socket]

    for socket, value in said["values"].items():
        input_for(socket, 600).default_value = value
    for row, (role, image) in enumerate(images.items()):
        socket = said["sockets"].get(role)
        image.alpha_mode = "CHANNEL_PACKED"
        image.colorspace_settings.is_data = socket not in COLORS
        texture = nodes.new("ShaderNodeTexImage")
        texture.image, texture.label, texture.extension = image, role, said["extension"]
        top = 300 - 300 * row
        texture.location = -800, top
        if socket:
            link(texture.outputs["Color"], input_for(socket, top))
        elif role == "relief":
            # The normal map holds the same relief, so only one of the two may be connected.
            displacement = nodes.new("ShaderNodeDisplacement")
            displacement.label = "Instead of the normal map"
            displacement.location = -450, top
            displacement.inputs["Scale"].default_value = said["height_scale"]
            displacement.inputs["Midlevel"].default_value = said["midlevel"]
            link(texture.outputs["Color"], displacement.inputs["Height"])
    return material


def known_as(name, known):
    """Blender adds .001 to a name that is taken."""
    return name if name in known else re.sub(r"[.][0-9]{3}$", "", name)


def marked(name):
    slots = (slot for each in bpy.context.scene.objects for slot in each.material_slots)
    return [slot for slot in slots if slot.material and slot.material.get(MARK) == name]


def baked_for(said):
    """The slots of the selected objects that had the materials which this set replaces."""
    materials, slots = {name for names in OBJECTS.values() for name in names}, []
    replaced = {name for names in said["slots"].values() for name in names}
    # Blender names an object that has no name in its file. If that has no material either, it is
    # taken for one of the model's, as long as this set is for all of those.
    bare = {name for name, names in OBJECTS.items() if "" in names}
    by_name = any(known_as(each.name, OBJECTS) in bare for each in selected)
    for_all = all("" in said["slots"].get(name, ()) for name in bare)
    for_others = replaced if for_all and not by_name else replaced - {""}
    for each in selected:
        called = known_as(each.name, OBJECTS)
        wanted = set(said["slots"].get(called, ()) if called in OBJECTS else for_others)
        if "" in wanted and not each.material_slots:
            each.data.materials.append(None)
        for slot in each.material_slots:
            earlier = slot.material and slot.material.get("pyrt_replaces")
            had = known_as(slot.name, materials)
            if had == "DefaultMaterial" and had not in materials:  # made to show vertex colours
                had = ""
            if wanted.intersection(earlier or [had]):
                slots.append((slot, each))
    return slots, sorted(replaced)


text = getattr(bpy.context.space_data, "text", None)
folder = Path(bpy.path.abspath(text.filepath) if text else __file__).resolve().parent
selected = [each for each in bpy.context.selected_objects if hasattr(each.data, "materials")]
if MODEL and not any(map(marked, SETS)):
    bpy.ops.import_scene.gltf(filepath=str(folder / MODEL))
found = {name: baked_for(said) for name, said in SETS.items()} if OBJECTS and not MODEL else {}
if found and not any(slots for slots, _ in found.values()):
    raise RuntimeError("Select the model's objects first. They need the materials that they had.")

for name, said in SETS.items():
    material = make(name, said)
    if MODEL:
        for slot in marked(name):
            slot.material = material
        material[MARK] = name
    elif OBJECTS:
        slots, material["pyrt_replaces"] = found[name]
        wearers = {each for _, each in slots}
        left_out = {each.data for each in bpy.data.objects if each not in wearers}
        for slot, each in slots:
            if each.data in left_out:  # an instance that was not baked shares its mesh
                slot.link = "OBJECT"
            slot.material = material
    else:
        for each in selected:
            each.active_material = material
    material.use_fake_user = not material.users  # so that it is saved even if nothing wears it
'''


def described(files: Mapping[str, str], traits: MaterialTraits, slots: Slots) -> dict[str, object]:
    """One set. `files` are by the blender engine's names, and lie beside the script."""
    black, white = traits.heights
    kinds = {role: str(ENGINES["blender"].files[role]) for role in files.keys() - traits.extras}
    values: dict[str, object] = {
        SOCKETS[kind]: (*numbers, 1.0) if numbers[1:] else numbers[0]
        for kind, numbers in traits.lobes.items()
        if kind not in kinds.values()
    }
    values["Emission Strength"] = traits.glow if "emission" in files else 0.0
    values["Sheen Weight"] = float("sheen" in traits.lobes)
    scaled = (x for x, level in traits.whites.items() if level > 1 and x in kinds.values())
    return {
        "files": dict(files),
        "sockets": {x: SOCKETS[kinds[x]] for x in files if kinds.get(x, "") in SOCKETS},
        "values": values,
        "whites": {SOCKETS[kind]: _short(traits.whites[kind]) for kind in scaled},
        "extension": "REPEAT" if any(traits.repeats) else "EXTEND",
        "height_scale": _short(white - black),
        "midlevel": _short(black / (black - white)) if black != white else 0.0,
        "slots": slots,
    }


def script(sets: Mapping[str, Mapping[str, object]], objects: Slots, model: str | None) -> str:
    """`objects` are all of a model's, and `model` is the file that has its new UVs, if any."""
    constants = {"MODEL": model, "SETS": sets, "OBJECTS": objects, "MARK": MARK}
    lines = (f"{key} = {pformat(value, sort_dicts=False)}\n" for key, value in constants.items())
    return _HEAD + "".join(lines) + _BODY


def _short(value: float) -> float:
    return float(f"{value:.7g}")
