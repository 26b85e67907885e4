"""A material's graph as a shader's functions, with a named uniform for each live parameter."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from itertools import compress
from types import MappingProxyType
from typing import TYPE_CHECKING, NamedTuple, cast

from ...images.texels import through_samplers
from ...ir.graph import Node, Rate, variable, walk, walk_calls
from ...ir.interpreter import evaluate
from ...ir.ops import F32, I32, Type
from ...library.params import Param
from ...library.sizes import Size
from ...library.texture_file import TextureFile, Values
from ...maths.vec import Field, Vec3
from ...noise.fading import fading, ingredient, is_steady, steady, unfaded
from ...noise.seeds import live_seeds
from ...shading.definition import Definition
from ...shading.graph import MaterialGraph
from ...shading.interaction import ATTRIBUTES, Attribute, Given, Surface, SurfaceInteraction
from ...shading.material import Material
from ...shading.parameters import BLACK, Channels
from ...shading.unlit import maps_at
from ...shading.untraced import UntracedMaterial, graph_of
from ...tracing.inputs import LiveInt, is_number
from ...tracing.recording import recording
from ...tracing.switch import constant
from ...tracing.tracer import Tracer, lift
from ...tracing.tracer_trees import traced_nodes, variables_like
from ...tracing.tree import leaves
from .importer import AS_IT_IS, Importer
from .lost_slopes import calmed, roughened
from .pixels import MAP_UV, PIXEL
from .rasters import sampled
from .samplers import Samplers
from .trial import Trial

if TYPE_CHECKING:
    from ...library.mesh_stages import FittedModel
    from .on_model import OnModel

# What a shader's caller supplies. Each that a function reads is a parameter of it, in this order.
SUPPLIED = {name: entry for name, entry in ATTRIBUTES.items() if entry.in_shaders}
SUPPLIED[MAP_UV.name] = cast(Attribute[object], MAP_UV)
# All functions share their variables, so that a trial computes a noise once for them all.
_SURFACE = {name: variables_like(attribute.like) for name, attribute in SUPPLIED.items()}
_POSITION = variables_like(BLACK)
_PLAIN = {
    lift(_SURFACE[name]): cast(float, Surface().measure(SUPPLIED[name], BLACK))
    for name in ("occlusion", "curvature")
}

FADE = Param(
    "fade", "float", 1.0, 0, 4, label="Fade", help="Fades noise that is finer than so many pixels."
)
_WIDEST, _ENDLESS = 1e30, 10  # past the first, a slider ends so many times its default away
_SEEDS = 1000  # on a seed's slider, unless it has a range that a shader's int holds

_NO_SHADOW = (
    "A shader casts no rays, so a decal of p.project also lands on what the model hides from it. "
    "Give it a depth to limit that."
)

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
    """`param` has its name, its label, its help and the ends of its slider."""

    param: Param
    default: tuple[float, ...]  # one number, or three
    nodes: tuple[Node, ...]

    @staticmethod
    def of(param: Param, value: object) -> Uniform:
        type = I32 if param.kind == "int" else F32
        default = tuple(int(x) if type == I32 else float(x) for x in leaves(value))
        return Uniform(param, default, tuple(variable(type, Rate.UNIFORM) for _ in default))

    @property
    def name(self) -> str:
        return self.param.name

    @property
    def type(self) -> Type:
        return self.nodes[0].type

    @property
    def range(self) -> tuple[float, float] | None:
        """Its slider's ends, which hold its default. A colour has none."""
        param = self.param
        if param.kind == "color":
            return None
        given = zip(param.slider or ("", ""), (param.low, param.high), strict=True)
        low, high = (usual if isinstance(end, str) else end for end, usual in given)
        if self.type == I32 and not (param.limited and low >= -(2**31) and high < 2**31):
            low, high = 0, _SEEDS
        now = self.default[0]
        reach = _ENDLESS * max(abs(now), 1)
        low = low if low > -_WIDEST else now - reach
        high = high if high < _WIDEST else now + reach
        return min(low, now), max(high, now)

    @property
    def traced(self) -> Tracer | Vec3:
        return Tracer(self.nodes[0]) if len(self.nodes) == 1 else Vec3(*map(Tracer, self.nodes))


class EntryPoint(NamedTuple):
    """One exported function. With `results` it returns nothing, and gives those in parameters."""

    role: str  # the end of its name
    meaning: str
    params: Mapping[str, tuple[Field, ...]]  # each one's components
    outputs: tuple[Node, ...]
    results: Mapping[str, int] = MappingProxyType({})  # how many of the outputs each has

    @property
    def numbers(self) -> tuple[float, ...] | None:
        """What it gives, if neither a point nor a uniform can change that."""
        if any(node.rate != Rate.CONST for node in self.outputs):
            return None
        return tuple(map(float, evaluate(self.outputs, {})))


@recording()
def entry(
    role: str,
    meaning: str,
    function: Callable[[SurfaceInteraction], Channels | Mapping[str, Channels]],
    filtered: Callable[[Sequence[Node]], Sequence[Node]] = unfaded,
) -> EntryPoint:
    """Its parameters are `p`, and those of SUPPLIED and of PIXEL that it reads."""
    found = function(SurfaceInteraction.on(Given(_SURFACE), _POSITION))
    named = found if isinstance(found, Mapping) else {"": found}
    outputs = sampled(filtered([lift(x, F32) for channels in named.values() for x in channels]))
    read, offered = set(walk_calls(outputs)), {**_SURFACE, **PIXEL._asdict()}
    needed = {k: x for k, x in offered.items() if read.intersection(map(lift, leaves(x)))}
    params = {k: tuple(leaves(x)) for k, x in {"p": _POSITION, **needed}.items()}
    return EntryPoint(role, meaning, params, outputs, {k: len(x) for k, x in named.items() if k})


class Exported:
    """`material` is the `graph` as it reads `uniforms`. `built_in` are the other parameters.

    On a `fitted` model it is also `model`, with maps of this `size`. `importer` is a `Target`'s.
    """

    def __init__(
        self,
        file: TextureFile,
        values: Values,
        fitted: FittedModel | None = None,
        size: Size | None = None,
        importer: Importer = AS_IT_IS,
    ) -> None:
        self.file, self.values = file, values
        self.samplers = Samplers((), "")  # those that the printed code reads
        # The further files that a target needs, given the name of the shader's own.
        self.beside: Callable[[str], Mapping[str, str]] | None = None
        self.model: OnModel | None = None
        self._wearer = None
        if fitted:
            from . import on_model, stand_in  # a page that has no model does not wait for its code

            self._wearer = stand_in.StandIn(fitted)
        with file.explained("texture"), through_samplers(), fading():
            self.graph = _graph(file.definition(values, wearer=self._wearer))
        self.in_rasters = self.graph.in_rasters
        own, self.built_in = _live_and_built_in(file, values, self.graph)
        reading = self.graph.reading({u.name: u.traced for u in own})
        if fitted and self._wearer:
            with file.explained("texture"):
                self.model = on_model.OnModel(fitted, reading, self._wearer, size, importer)
        self.material: Material = self.model or reading
        self._fade = _fade_uniform(file)
        self.uniforms = [*sorted(own, key=lambda uniform: uniform.type == I32), self._fade]
        defaults = {x: k for u in own for x, k in zip(u.nodes, u.default, strict=True)}
        ends = {x: u.range or (0.0, 1.0) for u in own for x in u.nodes}  # a colour has no range
        self.trial = Trial((_POSITION, _SURFACE["uv"], _SURFACE["map_uv"]), defaults, ends, _PLAIN)

    def entry(
        self, role: str, function: Callable[[SurfaceInteraction], Channels | Mapping[str, Channels]]
    ) -> EntryPoint:
        """For an engine's material, whose noise fades by the uniform FADE."""
        return entry(role, "", function, partial(self.trial.filtered, self._fade.traced))

    @property
    def is_bumpy(self) -> bool:
        return self.graph.form.bump is not None or "normal" in self.inputs

    def normal(self, p: SurfaceInteraction) -> Channels:
        """In the space of PIXEL. As in a render, the slopes of the bump and of the `normal` add."""
        normal = PIXEL.outward
        if self.graph.form.bump is not None:
            slope = PIXEL.slope(lambda q: self.map("height", q)[0], p, self._stretched)
            normal = normal - Vec3(*(ingredient(steady(x)) for x in calmed(tuple(slope))))
        if "normal" in self.inputs:
            (tangent, bitangent), (x, y) = PIXEL.tangents(), map(ingredient, self.map("tilt", p))
            normal = normal + tangent * x + bitangent * y
        return tuple(normal.normalized())

    def roughness(self, p: Vec3) -> Field:
        """For an engine's material, with the slopes that have faded out of the bump."""
        (own,) = self.map("roughness", p)
        if self.graph.form.bump is None:
            return own
        return roughened(own, self.map("height", p)[0], self.trial.sides, self._stretched)

    def _stretched(self, step: Vec3) -> Vec3:
        return self.model.stretched(step) if self.model else step

    def grain(self, p: SurfaceInteraction) -> Channels:
        """In the space of PIXEL, the way in which highlights are drawn out."""
        (tangent, bitangent), (x, y, _) = PIXEL.tangents(), self.map("anisotropy", p)
        return tuple(tangent * steady(x) + bitangent * steady(y))

    def map(self, kind: str, p: Vec3) -> Channels:
        return maps_at(self.material, [kind], p)[0]

    def input(self, name: str, p: Vec3) -> Channels:
        """One of PBR's further inputs, within its range."""
        if name == "normal":
            return _unit_normal(*self.map("tilt", p))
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
        if self._wearer:
            return [_NO_SHADOW] if self._wearer.casts_shadows else []
        if form.covers:
            said.append("A shader cannot read a model's materials, so p.material is a grey PBR.")
        if form.named:
            said.append("A shader knows no parts of a model, so p.part is false throughout.")
        return said

    def filtered(self, own: EntryPoint) -> EntryPoint | None:
        """One of `entries`, as it is over a pixel. None if nothing in it fades."""
        kind = own.role or "color"

        def read(p: Vec3) -> Channels:
            if kind == "normal":
                return _unit_normal(*map(ingredient, self.map("tilt", p)))
            return self.input(kind, p) if kind in self.inputs else self.map(kind, p)

        one_pixel = partial(self.trial.filtered, 1.0)
        found = entry(f"{own.role}_filtered".lstrip("_"), own.meaning, read, one_pixel)
        return found if found.params.keys() - own.params.keys() else None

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


def _unit_normal(x: Field, y: Field) -> Channels:
    return tuple(Vec3(x, y, 1.0).normalized())


def _live_and_built_in(
    file: TextureFile, values: Values, graph: MaterialGraph
) -> tuple[list[Uniform], dict[str, object]]:
    """A uniform for each parameter that can have one, and the others' values."""
    params, fixed = {param.name: param for param in file.params}, {*graph.fixed, *graph.in_rasters}
    uniforms, built_in = [], dict[str, object]()
    for name, given in zip(graph.definition.names, graph.definition.values, strict=True):
        if name not in fixed and _is_live(given):
            uniforms.append(Uniform.of(params[name], values[name]))
        elif params[name].kind == "image":
            built_in[name] = os.path.basename(str(values[name])) or None  # folders are private
        else:
            built_in[name] = values[name]
    return uniforms, built_in


def _fade_uniform(file: TextureFile) -> Uniform:
    is_taken = any(param.name == FADE.name for param in file.params)
    fade = FADE._replace(name="pixel_fade", label="Pixel fade") if is_taken else FADE
    return Uniform.of(fade, fade.default)


def _is_live(value: object) -> bool:
    return all(map(is_number, leaves(value)))


def _graph(definition: Definition) -> MaterialGraph:
    """With a live seed, unless a raster has it, or it costs the others their uniforms."""
    pairs = zip(definition.names, definition.values, strict=True)
    values = tuple(LiveInt(x) if k == "seed" and type(x) is int else x for k, x in pairs)
    with live_seeds():
        graph = graph_of(definition._but(values=values))
    is_spoilt = isinstance(graph, UntracedMaterial) or {*graph.fixed} > {"seed"}
    is_spoilt = is_spoilt or "seed" in graph.in_rasters or _rounds_its_seed(graph)
    return graph_of(definition) if is_spoilt and LiveInt in map(type, values) else graph


def _rounds_its_seed(graph: MaterialGraph) -> bool:
    """As sin(12.9898 * seed) * 43758.5 % 1 does, which needs the digits that Python has."""
    plain: set[Node] = set()  # the seed, and what arithmetic makes of it and other uniforms
    order = walk(traced_nodes(graph.form))
    marks = {x for node in order if is_steady(node) for x in (node, *node.args)}
    for node in order:
        is_seed = node.op == "var" and node.type == I32
        if node.rate != Rate.UNIFORM or not (is_seed or plain.intersection(node.args)):
            continue
        if node in marks or node.op in ("var", "add", "sub", "mul", "div", "neg", "convert"):
            plain.add(node)
        elif node.op in ("call", "floor", "ceil", "trunc", "rint") and node.args[0].type == F32:
            return True
    return False
