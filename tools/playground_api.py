"""pyrt's public names, signatures and docstrings, for web/playground/names.js and the manual."""

from __future__ import annotations

import dataclasses
import inspect
from collections.abc import Callable
from types import ModuleType
from typing import NotRequired, TypedDict, get_args

import numpy as np

import pyrt
from pyrt.maths.vec import Vector
from pyrt.shading.interaction import Attribute, SurfaceInteraction
from pyrt.shading.material import INPUTS
from pyrt.tracing.tracer import RULES
from pyrt.tracing.vectors.dispatch import MAKE_STACKS
from pyrt.tracing.vectors.reductions import ALONG


class ApiEntry(TypedDict):
    """As web/playground/names.js describes it."""

    kind: str
    doc: str
    params: NotRequired[list[str]]
    scope: NotRequired[str]
    boost: NotRequired[int]


Scope = dict[str, ApiEntry]

# Methods that the renderer calls, and a user does not.
INTERNAL = {
    *("check_among", "is_closed", "media", "primitives", "transformed", "chosen", "facets"),
    *("outputs", "read", "blank", "parameters", "mix", "where", "worn", "as_baked"),
    *("emitted", "pdf", "sample", "direction", "ray", "transform", "material"),
}
INTERNAL_OF_POINTS = {"on", "measure", "moved_to", "blank"}
NEVER_CALLED = pyrt.Material, SurfaceInteraction  # users name these only in annotations
SWIZZLES = {"Vec2": ["yx"], "Vec3": ["xy", "xz", "yz", "yzx", "zxy", "zyx"]}
VECTOR_METHODS = "length", "normalized", "dot", "cross", "rotate"
# What each of a material's inputs is when it is read.
INPUT_DOCS = {
    "color": "The linear base colour, a Vec3.",
    "roughness": "From 0, polished, to 1.",
    "metallic": "From 0 to 1, which is bare metal.",
    "opacity": "From 0, cut out, to 1.",
    "ior": "The index of refraction.",
    "emission": "The light that it gives off, a Vec3.",
    "bump": "A height in scene units. Its slope adds to the tilt of `normal`.",
    "normal": "What a normal map holds: a Vec3 in tangent space, and (0, 0, 1) where it is flat.",
    "occlusion": "What an occlusion map holds: 1 in the open, and less in a crevice.",
    "specular": "How much of its reflection a dielectric has, from 0 to 1.",
    "specular_color": "The tint of a dielectric's reflection head on, a Vec3.",
    "transmission": "From 0 to 1, which is glass.",
    "clearcoat": "How much varnish lies over it, from 0 to 1.",
    "clearcoat_roughness": "The roughness of that varnish, from 0 to 1.",
    "sheen": "The colour of a cloth's fuzz, a Vec3. It is black where there is none.",
    "sheen_roughness": "How far the sheen spreads from the rim, from 0 to 1.",
    "anisotropy": "How far highlights are drawn out along the tangent, from 0 to 1.",
    "anisotropy_rotation": "The angle by which that direction is turned, in radians.",
}

# What compiles without an entry in RULES, ALONG or MAKE_STACKS.
ALSO_COMPILED = (
    *("array", "asarray", "dot", "vecdot", "cross", "matmul", "take_along_axis"),
    *("reshape", "moveaxis", "roll", "flip", "repeat", "tile"),
)
CONSTANTS = {
    "pi": "3.14159…, half a turn in radians.",
    "e": "2.71828…, the base of np.exp and np.log.",
    "float32": "The type of a texture's numbers.",
    "int32": "Whole numbers of 32 bits, as in x.astype(np.int32).",
    "uint32": "Whole numbers from 0 that wrap round at 32 bits, which make the quickest hashes.",
}
# NumPy's signatures make these arguments optional, but a texture needs them.
NEEDED = {"where": ["condition", "x", "y"], "clip": ["a", "a_min", "a_max"]}
# Of NumPy's other optional arguments, those that are of use in a texture.
OPTIONS = {"axis", "dtype", "decimals", "default", "ord", "nan", "posinf", "neginf"}


def api() -> dict[str, Scope]:
    """The members of each module and class. NumPy's are those that compile."""
    scopes: dict[str, Scope] = {
        "numpy": _numpy(),
        "numpy.linalg": {"norm": _numpy_function(np.linalg.norm)},
        "point": _point(),
        "Material": _material(),
    }

    def entry(thing: ModuleType | Callable[..., object]) -> ApiEntry:
        if isinstance(thing, ModuleType):
            scopes[thing.__name__] = {name: entry(getattr(thing, name)) for name in thing.__all__}
            return {"kind": "namespace", "doc": _doc(thing), "scope": thing.__name__}
        if not isinstance(thing, type):
            return _function(thing)
        if issubclass(thing, BaseException) or thing in NEVER_CALLED:
            return _giving({"kind": "class", "doc": _doc(thing)}, thing)
        scopes[thing.__name__] = _vector(thing) if issubclass(thing, Vector) else _members(thing)
        return {**_function(thing), "kind": "class", "scope": thing.__name__}

    numpy: ApiEntry = {"kind": "namespace", "doc": "What compiles of NumPy.", "scope": "numpy"}
    scopes[""] = {"pyrt": entry(pyrt), "numpy": numpy}
    return scopes


def _members(cls: type) -> Scope:
    fields = dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ()
    found = {field.name: _property("", field.type) for field in fields}
    for name, member in inspect.getmembers(cls, inspect.isroutine):
        if name not in found and name not in INTERNAL and hasattr(member, "__code__"):
            found[name] = _method(member)
    for name, member in inspect.getmembers(cls, lambda member: isinstance(member, property)):
        if name not in INTERNAL:
            found[name] = _property(_doc(member))
    return {name: found[name] for name in found if name == "__call__" or name[0] != "_"}


def _vector(cls: type[Vector]) -> Scope:
    """Components, swizzles and a vector's own methods, in that order. An array's are left out."""
    found = {axis: _property("One number for each point.") for axis in cls.axes}
    for name in SWIZZLES[cls.__name__]:
        kind = f"Vec{len(name)}"
        found[name] = _property(f"A copy, as {kind}({', '.join(name)}). Any order works.", kind)
    found |= {name: _method(getattr(cls, name)) for name in VECTOR_METHODS if hasattr(cls, name)}
    found["normalized"]["scope"] = cls.__name__
    return _in_order(found)


def _point() -> Scope:
    """The `p` that a texture is given."""
    surface: Scope = {}
    for name, member in vars(SurfaceInteraction).items():
        if name.startswith("_") or name in INTERNAL_OF_POINTS:
            continue
        if inspect.isfunction(member):
            surface[name] = _method(member)
        elif isinstance(member, Attribute):
            surface[name] = _property(_doc(member), _returned(member.default))
        elif isinstance(member, property) and member.fget:
            surface[name] = _property(_doc(member), _returned(member.fget))
    vector = _vector(pyrt.Vec3)
    parts = {name: entry for name, entry in vector.items() if entry["kind"] == "property"}
    first = {name: surface[name] for name in ("uv", "normal")}
    return _in_order(first | parts | surface | vector)


def _material() -> Scope:
    """Such as `p.material`."""
    inputs = {
        name: _property(INPUT_DOCS[name], *get_args(vars(pyrt.Material)[name].__orig_class__))
        for name in INPUTS
    }
    replace = _method(pyrt.Material.replace)
    replace["params"] = ["*", *(f"{name}=…" for name in INPUTS)]
    return _in_order({"replace": replace} | inputs)


def _in_order(scope: Scope) -> Scope:
    return {name: {**entry, "boost": -k} for k, (name, entry) in enumerate(scope.items())}


def _numpy() -> Scope:
    compiled = [*RULES, *ALONG, *MAKE_STACKS, *(getattr(np, name) for name in ALSO_COMPILED)]
    found = {
        name: _numpy_function(thing)
        for name, thing in sorted(vars(np).items())
        if any(thing is function for function in compiled)
    }
    found["linalg"] = {"kind": "namespace", "doc": "Linear algebra.", "scope": "numpy.linalg"}
    return found | {name: _property(doc) for name, doc in CONSTANTS.items()}


def _numpy_function(function: Callable[..., object]) -> ApiEntry:
    paragraphs = (" ".join(text.split()) for text in str(inspect.getdoc(function)).split("\n\n"))
    summary = next(text for text in paragraphs if not text.startswith(f"{function.__name__}("))
    params = _params(function, lambda param: param.default is param.empty or param.name in OPTIONS)
    if isinstance(function, np.ufunc):
        params = params[: function.nin]
    params = [param for param in params if not param.startswith("**")]
    return {"kind": "function", "doc": summary, "params": NEEDED.get(function.__name__, params)}


def _property(doc: str, kind: object = "") -> ApiEntry:
    return _giving({"kind": "property", "doc": doc}, kind)


def _function(function: Callable[..., object]) -> ApiEntry:
    params = _params(function, lambda param: not param.name.startswith("_"))
    entry: ApiEntry = {"kind": "function", "doc": _doc(function), "params": params}
    return _giving(entry, _returned(function))


def _method(method: Callable[..., object]) -> ApiEntry:
    entry = _function(method)
    return {**entry, "kind": "method", "params": entry["params"][inspect.isfunction(method) :]}


def _returned(function: Callable[..., object]) -> object:
    return inspect.signature(function).return_annotation


def _giving(entry: ApiEntry, kind: object) -> ApiEntry:
    """With the scope of its value, if that is one of the kinds that a texture works with."""
    name = getattr(kind, "__name__", kind)
    known = name in ("Vec2", "Vec3", "Piece", "Material")
    return {**entry, "scope": str(name)} if known else entry


def _doc(thing: object) -> str:
    """The whole docstring. A paragraph is one line, and an indented table keeps its own."""
    paragraphs = (inspect.getdoc(thing) or "").split("\n\n")
    return "\n".join(text if text[:1] == " " else " ".join(text.split()) for text in paragraphs)


def _params(
    function: Callable[..., object], is_shown: Callable[[inspect.Parameter], bool]
) -> list[str]:
    """As they are written, with a "*" before those that have to be given by name."""
    written: list[str] = []
    has_gap = False
    for param in inspect.signature(function).parameters.values():
        if not is_shown(param):
            has_gap = True
            continue
        by_name = (has_gap or param.kind == param.KEYWORD_ONLY) and param.kind != param.VAR_KEYWORD
        if by_name and not any(text.startswith("*") for text in written):
            written.append("*")
        if param.default is param.empty:
            written.append(str(param.replace(annotation=param.empty)))
        else:
            plain = isinstance(param.default, int | float | str | None | tuple)
            written.append(f"{param.name}={repr(param.default) if plain else '…'}")
    return written
