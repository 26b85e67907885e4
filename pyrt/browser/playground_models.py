"""Puts the playground's texture on a model among the draft's files."""

from __future__ import annotations

import importlib
import io
import os
import site
import zipfile
from collections.abc import Mapping
from functools import partial
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..errors.notices import collected
from ..library.loading import MODEL_ENDINGS, own_material
from ..library.params import Param
from ..library.stages import UP
from ..library.texture_file import TextureFile
from ..library.view import View, fit_model, own_model, staging
from ..shading.interaction import SurfaceInteraction
from .playground_errands import Errands
from .playground_store import Page, Unanswered
from .render import Reply
from .session import Request

if TYPE_CHECKING:
    from ..library.mesh_stages import FittedModel
    from ..scene.models.model import Model

ALL = "all parts"
_REST = "Those that wear the texture. The rest keep their own material."
_DECODING = "Decoding the model's images…"
_read: set[str] = set()  # the ids of the files that this Python has met
_decoded: WeakKeyDictionary[Model, set[int]] = WeakKeyDictionary()  # the parts whose images are in


class ModelChoice(NamedTuple):
    fitted: FittedModel | None  # the model, if that is the view
    params: list[Param]  # the choices that the model offers
    values: dict[str, Any]


def names(request: Request) -> list[str]:
    return [name for name in request.get("files", {}) if name.lower().endswith(MODEL_ENDINGS)]


def views(file: TextureFile, request: Request) -> tuple[str, ...]:
    """The file's own, and the model's if it has a texture for one."""
    own = View(file).names
    return (*own, "model") if names(request) and own != ("scene",) else own


async def fetch_reader(page: Page, request: Request, reply: Reply) -> None:
    """Installs trimesh from the site, once a draft has a model."""
    if not names(request) or find_spec("trimesh"):
        return
    reply("loading", message="Fetching the model reader…", share=0.1)
    try:
        (content,) = (await page.ask("trimesh"))["payload"]
    except Unanswered as reason:
        said = f"the model reader was not downloaded. {reason} Try again."
        raise ValueError(said) from None
    zipfile.ZipFile(io.BytesIO(content.to_bytes())).extractall(site.getsitepackages()[0])
    importlib.invalidate_caches()


def choose(file: TextureFile, request: Request, reply: Reply) -> ModelChoice:
    """Only a model's first use takes time, and says so: the loader keeps it, with its BVH."""
    files, given = names(request), request["options"]
    own = os.path.basename(own_model(file) or "")
    wanted = request["view"] or ("model" if own else "")
    if wanted == "model" and own and own not in files:
        reply("notice", message=f"VIEW names the model {own}. Drop it on the page.")
    if wanted != "model" or "model" not in views(file, request):
        return ModelChoice(None, [], {})
    usual = own if own in files else files[-1]
    choice = Param("model", "choice", usual, choices=tuple(files), label="Model file")
    name = _chosen(choice, given)
    own_parts, own_up = staging(file, name)
    axis = UP._replace(default=own_up or UP.default)
    up = _chosen(axis, given)
    new = request["files"][name] not in _read

    def say(message: str, share: float) -> None:
        if new:
            reply("loading", message=message, share=share)

    say(f"Reading {name}…", 0.3)
    with collected() as notices:
        whole = fit_model(file, name, up=up)
    for notice in notices:
        reply("notice", message=notice)
    _read.add(request["files"][name])
    assert whole
    mesh = whole.mesh
    if request["action"] == "run":
        say(f"Sorting {len(mesh.faces):,} triangles…", 0.6)
        _ = mesh.model.bvh, mesh.model.corners
        say("Preparing the first picture…", 0.9)

    known = (name for part in mesh.model.parts for name in (part.name, *part.aliases))
    offered = (ALL, *dict.fromkeys(known)) if len(mesh.model.parts) > 1 else (ALL,)
    first = ALL if own_parts is None else own_parts
    first = first if isinstance(first, str) else ", ".join(first)
    choices = tuple(dict.fromkeys((*offered, first)))
    parts = Param("parts", "choice", first, choices=choices, label="Parts", help=_REST)
    part = _chosen(parts, given)
    params: list[Param] = [param for param in (choice, parts, axis) if len(param.choices) > 1]
    worn: FittedModel | None = whole
    if part != first:
        every = [each.name for each in mesh.model.parts]
        worn = fit_model(file, name, every if part == ALL else [part], up)
    return ModelChoice(worn, params, {"model": name, "parts": part, "up": up})


def as_it_is(file: TextureFile) -> TextureFile:
    """It shows a model in its own materials, with the camera and the light of this file's VIEW."""
    own = TextureFile(file.name, {"texture": own_material})
    own.view, own.steady = file.view, True
    return own


async def decode_images(fitted: FittedModel, covers: bool, errands: Errands, reply: Reply) -> None:
    """Those of the parts that keep their material, or of all if the texture `covers` those.

    Left to the texture, each image would be an errand that begins the whole run again.
    """
    model = fitted.mesh.model
    done, worn = _decoded.setdefault(model, set()), fitted.mesh.chosen(fitted.parts)
    parts = [k for k in range(len(worn)) if (covers or not worn[k]) and k not in done]

    async def decode(part: int) -> None:
        model.material(part)

    with collected() as notices:
        for k, part in enumerate(parts):
            say = partial(reply, "loading", message=_DECODING, share=k / len(parts))
            await errands.supplying(partial(decode, part), say)
            done.add(part)
    for notice in notices:
        reply("notice", message=notice)
    if parts:
        reply("loading", message="Compiling the model's materials…", share=0.9)


def points(fitted: FittedModel, count: int) -> SurfaceInteraction:
    """The middles of some faces, spread over the model by area."""
    from ..scene.shapes.faces import Face

    facets, areas = fitted.mesh.facets(), np.cumsum(fitted.mesh.model.areas, dtype=float)
    faces = np.searchsorted(areas, (np.arange(count) + 0.5) / count * areas[-1]).astype(np.int32)
    return SurfaceInteraction.on(Face(facets, faces), facets.position(faces, 1 / 3, 1 / 3))


def _chosen(param: Param, given: Mapping[str, Any]) -> str:
    """A choice that was made for another model gives way to the default."""
    return str(given[param.name] if given.get(param.name) in param.choices else param.default)
