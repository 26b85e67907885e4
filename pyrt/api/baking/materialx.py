"""A set's MaterialX document. Each material is a Standard Surface, which most programs load."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from ...codegen.shader.names import Names
from .blender import Slots
from .engines import ENGINES
from .material_files import MaterialTraits

_VERSION = "1.38"  # newer libraries read it too, and older ones refuse a newer number
# For each map or converted input: the surface's input, and its type.
_INPUTS = {
    "color": ("base_color", "color3"),
    "metallic": ("metalness", "float"),
    "roughness": ("specular_roughness", "float"),
    "specular": ("specular", "float"),
    "specular_color": ("specular_color", "color3"),
    "ior": ("specular_IOR", "float"),
    "anisotropy": ("specular_anisotropy", "float"),
    "transmission": ("transmission", "float"),
    "sheen_weight": ("sheen", "float"),
    "sheen": ("sheen_color", "color3"),
    "sheen_roughness": ("sheen_roughness", "float"),
    "clearcoat": ("coat", "float"),
    "clearcoat_roughness": ("coat_roughness", "float"),
    "emission": ("emission_color", "color3"),
    "opacity": ("opacity", "float"),
    "normal": ("normal", "vector3"),
    "tangent": ("tangent", "vector3"),
}

Given = Element | float | tuple[float, ...]  # a node, or a value
Inputs = dict[str, tuple[str, Given]]  # each with its type


class Described(NamedTuple):
    files: Mapping[str, str]  # by the materialx engine's names. They lie beside the document.
    traits: MaterialTraits
    slots: Slots  # what it is for on a model


def document(sets: Mapping[str, Described]) -> bytes:
    """With a material for each set, by its name."""
    root = Element("materialx", version=_VERSION, colorspace="lin_rec709")
    names = Names("M_")
    for name, described in sets.items():
        _add_material(root, names.new(name).removeprefix("M_"), described)
    indent(root)
    text: bytes = tostring(root, "utf-8", xml_declaration=True)
    return text + b"\n"


def _add_material(root: Element, name: str, described: Described) -> None:
    graph, traits = _Graph(root, f"NG_{name}", described), described.traits
    surface = SubElement(root, "standard_surface", name=f"SR_{name}", type="surfaceshader")
    inputs: Inputs = {"base": ("float", 1.0)}
    given: Given | None
    for kind, (input, type) in _INPUTS.items():
        given = graph.image(kind, type) if kind in graph.files else traits.lobes.get(kind)
        if given is None:
            continue
        if type == "vector3":
            given = graph.node("normalmap", f"{kind}_in_world", type, {"in": (type, given)})
        elif kind == "opacity":
            type = "color3"
            given = graph.node("convert", "opacity_color", type, {"in": ("float", given)})
        elif isinstance(given, Element) and (white := traits.whites.get(kind, 1)) != 1:
            factors: Inputs = {"in1": (type, given), "in2": ("float", white)}
            given = graph.node("multiply", f"{kind}_scaled", type, factors)
        inputs[input] = type, given
    if "emission" in graph.files:
        inputs["emission"] = "float", traits.glow
    if "transmission" in inputs:
        inputs["transmission_color"] = inputs["base_color"]
        _add_input(surface, "thin_walled", "boolean", value=str(traits.thin).lower())
    for input, (type, given) in inputs.items():
        graph.give(surface, input, type, given)

    if "height" in graph.files:
        # It is left unconnected, since the normal map has the same relief.
        black, white = traits.heights
        levels: dict[str, Given] = {
            "in": graph.image("height", "float"),
            "outlow": black,
            "outhigh": white,
        }
        height = graph.node("remap", "height", "float", {k: ("float", levels[k]) for k in levels})
        shader = SubElement(root, "displacement", name=f"DS_{name}", type="displacementshader")
        graph.give(shader, "displacement", "float", height)
    material = SubElement(root, "surfacematerial", name=f"M_{name}", type="material")
    if described.slots:
        # A look assigns to whole objects, and one of those can have several materials.
        pairs = ((own, slot) for own, slots in described.slots.items() for slot in slots)
        named = dict.fromkeys(f"{slot!r} of {own!r}" if slot else repr(own) for own, slot in pairs)
        material.set("doc", f"For {', '.join(named)}")
    _add_input(material, "surfaceshader", "surfaceshader", nodename=f"SR_{name}")


class _Graph:
    """The node graph that reads one set's maps. `files` are by the kinds that they hold."""

    def __init__(self, root: Element, name: str, described: Described) -> None:
        self._name, self._element = name, SubElement(root, "nodegraph", name=name)
        files, traits, _ = described
        kinds = ENGINES["materialx"].files
        self.files = {str(kinds[own]): files[own] for own in files if own not in traits.extras}
        self._modes = ["periodic" if repeats else "clamp" for repeats in traits.repeats]

    def image(self, kind: str, type: str) -> Element:
        node = self.node("image", f"{kind}_map", type, {})
        space = {"colorspace": "srgb_texture"} if type == "color3" else {}
        _add_input(node, "file", "filename", value=self.files[kind], **space)
        for axis, mode in zip("uv", self._modes, strict=True):
            _add_input(node, f"{axis}addressmode", "string", value=mode)
        return node

    def node(self, category: str, name: str, type: str, inputs: Inputs) -> Element:
        node = SubElement(self._element, category, name=name, type=type)
        for input, (own, given) in inputs.items():
            if isinstance(given, Element):
                _add_input(node, input, own, nodename=given.attrib["name"])
            else:
                _add_input(node, input, own, value=_text(given))
        return node

    def give(self, shader: Element, input: str, type: str, given: Given) -> None:
        """To a shader, which lies outside the graph."""
        if isinstance(given, Element):
            output = f"{input}_out"
            node = given.attrib["name"]
            SubElement(self._element, "output", name=output, type=type, nodename=node)
            _add_input(shader, input, type, nodegraph=self._name, output=output)
        else:
            _add_input(shader, input, type, value=_text(given))


def _add_input(node: Element, name: str, type: str, **attributes: str) -> None:
    SubElement(node, "input", {"name": name, "type": type, **attributes})


def _text(value: float | tuple[float, ...]) -> str:
    return ", ".join(f"{x:.7g}" for x in (value if isinstance(value, tuple) else (value,)))
