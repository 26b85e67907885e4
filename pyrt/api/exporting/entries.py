"""A material's graph as a shader's functions, with a named uniform for each live parameter."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping
from functools import cached_property, partial
from itertools import compress
from typing import NamedTuple, TypeVar

from ...images.texels import through_samplers
from ...ir.graph import Node, Rate, variable, walk_calls
from ...ir.interpreter import evaluate
from ...ir.ops import F32
from ...library.texture_file import TextureFile, Values
from ...maths.vec import Field, Vec3
from ...shading.interaction import ATTRIBUTES, Given, SurfaceInteraction
from ...shading.parameters import BLACK, Channels
from ...shading.unlit import maps_at
from ...shading.untraced import graph_of
from ...tracing.recording import recording
from ...tracing.switch import constant
from ...tracing.tracer import Tracer, lift
from ...tracing.tree import leaves, map_leaves
from .rasters import RasterImage, sampled

T = TypeVar("T")

# What a shader's caller supplies. Each that a function reads is a parameter of it, in this order.
SUPPLIED = {name: entry for name, entry in ATTRIBUTES.items() if entry.in_shaders}

_MEANINGS = {
    "emission": "emitted light",
    "roughness": "roughness",
    "metallic": "how metallic it is",
    "height": "the bump's height",
}
# PBR's further inputs: what each means, and the value that it has when it is left out.
_INPUTS: dict[str, tuple[str, Channels]] = {
    "normal": ("the unit normal in tangent space, before any bump", (0, 0, 1)),
    "occlusion": ("the share of indirect light that arrives", (1,)),
    "specular": ("the strength of a non-metal's reflection", (1,)),
    "specular_color": ("the tint of that reflection, head on", (1, 1, 1)),
    "ior": ("the index of refraction", (1.5,)),
    "transmission": ("how much of it is glass", (0,)),
    "clearcoat": ("how much clear coat it has", (0,)),
    "sheen": ("the sheen's colour", (0, 0, 0)),
    "anisotropy": ("how far highlights are drawn out", (0,)),
}
# What only describes one of those, and comes with it.
_DETAILS = {
    "clearcoat": ("clearcoat_roughness", "the coat's roughness"),
    "sheen": ("sheen_roughness", "the sheen's roughness"),
    "anisotropy": ("anisotropy_rotation", "their direction, in radians from the tangent"),
}


class Uniform(NamedTuple):
    name: str
    default: tuple[float, ...]  # one number, or three
    nodes: tuple[Node, ...]

    @staticmethod
    def of(name: str, value: object) -> Uniform:
        default = tuple(map(float, leaves(value)))
        return Uniform(name, default, tuple(variable(F32, Rate.UNIFORM) for _ in default))

    @property
    def traced(self) -> Tracer | Vec3:
        return Tracer(self.nodes[0]) if len(self.nodes) == 1 else Vec3(*map(Tracer, self.nodes))


class EntryPoint(NamedTuple):
    """One exported function of some points or directions."""

    role: str  # the end of its name
    meaning: str
    params: Mapping[str, tuple[Field, ...]]  # each one's components
    outputs: tuple[Node, ...]

    @property
    def numbers(self) -> tuple[float, ...] | None:
        """What it gives, if neither a point nor a uniform can change that."""
        if any(node.rate != Rate.CONST for node in self.outputs):
            return None
        return tuple(map(float, evaluate(self.outputs, {})))


def _variables(like: T) -> T:
    return map_leaves(lambda _: Tracer(variable(F32)), like)


@recording()
def entry(role: str, meaning: str, function: Callable[..., Channels], *names: str) -> EntryPoint:
    """`function` takes a point, and a vector for each name."""
    supplied = {name: _variables(attribute.like) for name, attribute in SUPPLIED.items()}
    vectors = {name: _variables(BLACK) for name in names}
    p = SurfaceInteraction.on(Given(supplied), _variables(BLACK))
    outputs = sampled([lift(value, F32) for value in function(p, *vectors.values())])
    read = set(walk_calls(outputs))
    needed = {k: x for k, x in supplied.items() if read.intersection(map(lift, leaves(x)))}
    params = {"p": p.position, **needed, **vectors}
    return EntryPoint(role, meaning, {k: tuple(leaves(x)) for k, x in params.items()}, outputs)


class Exported:
    """`material` is the `graph` as it reads `uniforms`. `built_in` are the other parameters."""

    def __init__(self, file: TextureFile, values: Values) -> None:
        self.file, self.values = file, values
        self.rasters: dict[str, RasterImage] = {}  # those that the printed code reads
        definition = file.definition(values)
        with file.explained("texture"), through_samplers():
            self.graph = graph_of(definition)
        numbers = {p.name for p in file.params if p.kind in ("float", "color")}
        self.in_rasters = self.graph.in_rasters
        fixed = {*self.graph.fixed, *self.in_rasters}
        live = [k for k in definition.names if k in numbers and k not in fixed]
        self.uniforms = [Uniform.of(name, values[name]) for name in live]
        self.material = self.graph.reading({u.name: u.traced for u in self.uniforms})
        self.built_in = {name: values[name] for name in definition.names if name not in live}
        for name in {p.name for p in file.params if p.kind == "image"} & {*self.built_in}:
            self.built_in[name] = os.path.basename(str(values[name])) or None  # folders are private

    def map(self, kind: str, p: Vec3) -> Channels:
        return maps_at(self.material, [kind], p)[0]

    def input(self, name: str, p: Vec3) -> Channels:
        """One of PBR's further inputs, within its range."""
        if name == "normal":
            x, y = self.map("tilt", p)
            return tuple(Vec3(x, y, 1.0).normalized())
        return self.map(name, p)[2:] if name == "anisotropy" else self.map(name, p)

    @cached_property
    def inputs(self) -> dict[str, EntryPoint]:
        """Those of PBR's further inputs that the material has."""
        found = {}
        for name, (meaning, usual) in _INPUTS.items():
            own = entry(name, meaning, partial(self.input, name))
            if own.numbers != usual:
                found[name] = own
                if name in _DETAILS:
                    detail, meaning = _DETAILS[name]
                    found[detail] = entry(detail, meaning, partial(self.input, detail))
        return found

    @property
    def stand_ins(self) -> list[str]:
        """A sentence on each thing that the texture asks of a model, which a shader cannot know."""
        form, said = self.graph.form, []
        if form.covers:
            said.append("A shader cannot read a model's materials, so p.material is a grey PBR.")
        if form.named:
            said.append("A shader knows no parts of a model, so p.part is false throughout.")
        return said

    def entries(self) -> list[EntryPoint]:
        """The colour, and what else there is to say if the material is not plainly matte."""
        color, form = entry("", "", partial(self.map, "color")), self.graph.form
        what = {1: "grey", 3: "RGB", 4: "RGB and alpha"}[len(color.outputs)]
        finish = form.parameters.roughness, form.parameters.metallic
        finished = tuple(map(constant, finish)) != (1, 0)
        has = bool(form.parameters.emission), finished, finished, form.bump is not None
        others = compress(_MEANINGS.items(), has)
        further = dict(self.inputs)
        if not finished and form.parameters.is_matte:
            del further["specular"]
        return [
            color._replace(meaning=f"linear {what}"),
            *(entry(kind, meaning, partial(self.map, kind)) for kind, meaning in others),
            *further.values(),
        ]
