"""Makes the files of the playground's export sheet."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from pyodide.ffi import JsProxy, to_js

from ..api import exporting
from ..api.baking.bakes import Bake, map_size
from ..api.baking.engines import ENGINES
from ..api.baking.inventory import Inventory
from ..api.baking.options import BakeOptions
from ..errors.notices import collected, warn
from ..images import files
from ..library.sizes import parse_size
from ..scene.models import unwrapping
from ..scene.models.normals import Floats
from ..scene.models.unwrapping import Problem
from . import options
from .playground_settings import IMAGE, TunedFile
from .playground_store import Page, Unanswered
from .render import Render, Reply
from .session import Request, Session

TILE = 128  # texels along its longer side
# In all the sets of a model that is given no size. A bake holds up to 100 bytes for each.
MOST_TEXELS, MOST_ON_A_PHONE = 3 * 2048**2, 3 * 1024**2


async def export(
    page: Page, session: Session, tuned: TunedFile, request: Request, reply: Reply
) -> None:
    _unwrap_on(page, reply)
    kind, zipped = request["kind"], False
    stem = re.sub(r"[^\w-]+", "_", str(request["stem"]))
    with collected() as notices:
        if kind == "render":
            content = await _render(session, tuned, request, reply)
        elif kind not in ENGINES and (to := kind.removesuffix("-shader")) in exporting.TARGETS:
            target, file = exporting.TARGETS[to], tuned.file.tuned(stem)
            fitted = tuned.view.fitted if tuned.view.name == "model" else None
            size = (fitted and str(request["size"]).strip()) or None
            name = f"{stem}.{target.ending}"
            values = file.values(tuned.values)
            text = exporting.shader_text(file, target, values, fitted, size, name)
            zipped = len(written := text.bundle(stem)) > 1
            content = files.zipped(written.items()) if zipped else text.encode()
        else:
            content, zipped = _map(tuned, stem, request, reply)
    for notice in notices:
        reply("notice", message=notice)
    reply("file", to_js(content), zipped=zipped)


def tile(tuned: TunedFile, request: Request, reply: Reply) -> None:
    """A small picture of the map that a flat set would have."""
    if tuned.view.names == ("scene",):
        return
    width, height = _map_size(tuned, request)
    size = [max(round(TILE * side / max(width, height)), 1) for side in (width, height)]
    with collected():  # the export will say them
        bake = Bake(tuned.file, size, _options(tuned, request) | {"samples": 4})
        kind, baked = bake.inventory.main, bake.maps(None, None, None)
    shown = np.asarray([baked[kind]._levels(row) for row in baked[kind].values], np.uint8)
    pixels = np.dstack([shown, np.full(shown.shape[:2], 255, np.uint8)])[..., :4]
    reply("tile", to_js(pixels.tobytes()), width=size[0], height=size[1], blended=baked.is_blended)


def _options(tuned: TunedFile, request: Request) -> BakeOptions:
    """Those that put the maps where the view has the texture."""
    params, fitted = tuned.values, tuned.view.fitted
    if fitted:
        model, parts = fitted.given, fitted.parts
        return BakeOptions(params=params, model=model, parts=parts, unwrap=request.get("unwrap"))
    if (projection := tuned.view.projection) != "flat":
        return BakeOptions(params=params, projection=projection)
    # An engine's set tiles by default, and the bake then says how to turn that off.
    usual = request["seamless"] and request.get("kind") in ENGINES
    chosen = request["options"]
    return BakeOptions(
        params=params,
        projection=projection,
        displace=request.get("kind") == "gltf" and _is_displaced(tuned),
        seamless=None if usual else request["seamless"],
        plane=chosen.get("plane"),
        extent=chosen.get("extent"),
        offset=chosen.get("offset"),
    )


def _is_displaced(tuned: TunedFile) -> bool:
    """Whether the view shows a sheet that its height moves."""
    if tuned.view.name != "plane" or not tuned.options["displace"]:
        return False
    return tuned.file.graph(tuned.values).form.bump is not None


def maps(tuned: TunedFile) -> list[str]:
    """Those that say something. Lava's colour is one grey, and all its pattern is in its glow."""
    if tuned.view.names == ("scene",):
        return []
    fitted = tuned.view.fitted
    inventory = Inventory(tuned.file, tuned.values, wearer=fitted.mesh.model if fitted else None)
    colored = inventory.main == "color"
    relief, matte = colored or inventory.has_height, inventory.constant("roughness") == (1,)
    has = {
        "color": colored,
        "height": relief,
        "normal": relief or inventory.has_tilt,
        "roughness": not matte,
        "occlusion": fitted or inventory.has_height or inventory.constant("occlusion") != (1,),
        "orm": not matte,
    }
    return [kind for kind in inventory.chosen(["all"]) if has.get(kind, True)]


def _settings(request: Request, size: tuple[int, int]) -> dict[str, Any]:
    width, height = size
    return options.parse(IMAGE, {**request["image"], "width": width, "height": height})[0]


async def _render(session: Session, tuned: TunedFile, request: Request, reply: Reply) -> bytes:
    def relay(type: str, payload: JsProxy | None = None, **fields: object) -> None:
        if type == "frame":
            reply("progress", share=render.samples / settings["samples"])
        else:
            reply(type, None, **fields)

    settings: Request = {**_settings(request, parse_size(request["size"])), **tuned.settings()}
    render = Render(tuned.picture(), settings, session.pool, relay)
    try:
        await render.run()
        return (await render.image()).encode("png")
    finally:
        render.close()


def _map(tuned: TunedFile, stem: str, request: Request, reply: Reply) -> tuple[bytes, bool]:
    """Its file; and whether that is a .zip in place of a PNG, because the model got new UVs."""
    kind, size = request["kind"], None
    engine = kind if kind in ENGINES else None
    if str(request["size"]).strip() or not tuned.view.fitted:
        settings = _settings(request, _map_size(tuned, request))
        size = settings["width"], settings["height"]
    bake = Bake(tuned.file, size, _options(tuned, request))
    bake.most_texels = MOST_ON_A_PHONE if request.get("phone") else MOST_TEXELS

    def progress(done: int, total: int) -> None:
        reply("loading", message="Baking…")
        reply("progress", share=done / total)

    if tuned.view.fitted:
        reply("loading", message="Checking the model's UVs…")
    baked = bake.maps(None if engine else [kind], engine, progress)
    baked.name = stem
    reply("loading", message="Writing the file…")
    alone = not engine and kind != "all"
    if alone and not baked.has_new_uvs:
        content = baked[kind].encode("png")
    else:
        content = baked.encode("glb" if engine == "gltf" else "zip")
    if baked.has_new_uvs and engine != "gltf":
        warn("The maps lie on new UVs. The .glb beside them is the model with those.")
    if engine and ENGINES[engine].advice:
        warn(ENGINES[engine].advice)
    return content, alone and baked.has_new_uvs


def _map_size(tuned: TunedFile, request: Request) -> tuple[int, int]:
    return map_size(request["size"], tuned.view.projection)


def _unwrap_on(page: Page, reply: Reply) -> None:
    """Pyodide has no xatlas, so the page runs the WebAssembly build."""

    async def ask(problems: Sequence[Problem]) -> list[Floats]:
        triangles = sum(len(problem.triangles) for problem in problems)
        reply("loading", message=f"Unwrapping {triangles:,} triangles…")
        found = []
        for problem in problems:
            try:
                answer = await page.ask(
                    "unwrap",
                    to_js(_bytes(problem)),
                    vertices=len(problem.points),
                    charts={"maxChartArea": problem.largest_island},
                    packing={"resolution": unwrapping.RESOLUTION, "padding": unwrapping.PADDING},
                )
            except Unanswered as reason:
                raise ValueError(f"the model was not unwrapped. {reason}") from None
            (content,) = answer["payload"]
            found.append(np.frombuffer(content.to_bytes(), np.float32).reshape(-1, 3, 2))
        return found

    def solve(problems: Sequence[Problem]) -> list[Floats]:
        return page.errands.result(map(_bytes, problems), partial(ask, problems))

    unwrapping.solve = solve


def _bytes(problem: Problem) -> bytes:
    return problem.points.tobytes() + problem.triangles.tobytes()
