"""Runs the playground's file, and renders it. docs/protocol.md describes the protocol."""

from __future__ import annotations

import asyncio
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from time import perf_counter
from typing import Any

import numpy as np
from pyodide.ffi import JsProxy

from ..errors import checks
from ..errors.explaining import SourceError, explain
from ..errors.notices import Listener, listening
from ..integrator.flat import Flat
from ..library.haste import Haste, hurried
from ..library.params import SEED, Param, parse_all
from ..library.texture_file import TextureFile
from ..library.view import View
from ..maths.vec import Vec3
from ..shading.definition import Definition
from ..shading.interaction import scattered
from ..shading.raster_settings import blank_rasters
from ..tracing.recording import holding
from . import options
from . import playground_models as models
from . import playground_presets as presets
from .playground_compression import Compression
from .playground_images import Images
from .playground_output import Output
from .playground_settings import IMAGE, TunedFile
from .playground_slice import Inspector
from .playground_store import Page, Store
from .render import Reply
from .session import Request, Session

MAX_PARAMS = 100
TRIAL_POINTS = 5
HASTE = 3  # a slider's picture is due in 60 ms, and also waits for the tiles under way
SETTLING = 0.8  # seconds for which a displaced view shows a coarse mesh
QUIET = 0.4  # seconds of a request, before its rasters show their progress
RESERVE = 2**22  # bytes with which to report that there are no more


class Playground:
    """Keeps the last file that ran, so that a slider finds the same functions and kernel."""

    def __init__(self) -> None:
        self.output = Output()
        self.page = Page()
        self._store = Store(self.page)
        self._images = Images(self.page)
        self._compression = Compression(self.page)
        self._checking = asyncio.Lock()  # held while the folder has files that are on trial
        self._key: object = None
        self._broken: object = None  # the key of a file that did not load
        self._file = TextureFile("texture", {"texture": 0.5})  # the last that did
        self._carried: list[Mapping[str, Any]] = []  # the settings with which it first ran
        self._preamble = ""  # what the file printed as it loaded
        self._quiet = False  # whether its texture has been tried, and printed nothing
        self._covers = False  # whether it read `p.material` then
        self._inspector: Inspector | None = None  # of the flat picture on the canvas

    async def answer(self, session: Session, request: Request, reply: Reply) -> None:
        action = request["action"]
        if action == "serve":
            await self.page.serve(reply)
        elif action == "answer":
            self.page.hear(request)
        elif action in ("run", "export", "maps", "tile"):
            if action == "run":
                session.claim()
            with self._reported(request, reply), listening(_relay_of_work(reply)):
                async with self._checking:
                    await self._store.mount(request.get("files", {}), reply)
                await models.fetch_reader(self.page, request, reply)
                await self.page.errands.supplying(
                    partial(self._work, session, request, reply), self._forget
                )
        elif action == "check":
            from .playground_checks import check

            async with self._checking:
                await self._store.mount(request["files"], reply)
                await models.fetch_reader(self.page, request, reply)
                await check(request["names"], self.page.errands, reply)
        elif action == "prepare":
            presets.prepare(request["name"], options.parse(IMAGE, request["image"])[0]["denoise"])
        elif action == "statistics" and self._inspector:
            reply("statistics", **self._inspector.statistics())
        elif action == "probe" and self._inspector:
            reply("probe", **self._inspector.probe(request["u"], request["v"]))

    def _forget(self) -> None:
        self._key = None

    async def _work(self, session: Session, request: Request, reply: Reply) -> None:
        """The actions that run the file's code."""
        if request["action"] == "run":
            await self._run(session, request, reply)
            return
        from .playground_files import export, maps, tile

        tuned = await self._tune(request, reply)
        if request["action"] == "export":
            await export(self.page, session, tuned, request, reply)
        elif request["action"] == "tile":
            tile(tuned, request, reply)
        else:
            reply("maps", kinds=maps(tuned))

    async def _run(self, session: Session, request: Request, reply: Reply) -> None:
        seed = {"seed": request.get("seed", 0)}  # one error names all of an address's bad values
        image, notices = options.parse((*IMAGE, SEED), request["image"] | seed)
        del image["seed"]
        reply("image", values=image)
        tuned = await self._tune(request, reply)
        fitted = tuned.view.fitted
        file, view = tuned.file, tuned.view.name
        controls = [*tuned.model_params, *tuned.controls(request.get("files", {}))]
        offered = models.views(file, request)
        reply(
            "source",
            views=tuple(dict.fromkeys((*tuned.view.names, *offered))),
            view=view,
            own=_own_view(file),
            projection=tuned.view.projection,
            params=_described(tuned.own_controls(request.get("files", {})), tuned.values),
            options=_described(controls, {**tuned.options, **tuned.model_values}),
            parts=fitted.mesh.model.part_names if fitted else None,
        )
        for notice in notices:
            reply("notice", message=notice)
        inspector = Inspector(tuned, image["width"] / image["height"]) if view == "flat" else None

        def relay(type: str, payload: JsProxy | None = None, **fields: object) -> None:
            if type == "frame":
                self._inspector = inspector
                self.output.mute()
            elif type == "notice":
                place = re.match(rf"{re.escape(file.filename)}, line (\d+)", str(fields["message"]))
                fields["line"] = place and int(place[1])
            reply(type, payload, **fields)

        if view == "scene":  # its textures have had no trial, so they print as they are traced
            self.output.listen(reply, self.output.text)
        settings: dict[str, object] = {
            **image,
            **tuned.settings(),
            "haste": HASTE,
            "audit": not (request.get("original") or file.bundled),
        }
        with holding(hurried, haste := Haste()):
            picture = tuned.picture()
        if haste.is_coarse:  # a slider that is still moving waits for no fine mesh
            await session.show(picture, {**settings, "seconds": SETTLING, "audit": False}, relay)
            await session.turn()
            picture, settings["sketch"] = tuned.picture(), False
        if isinstance(picture, Flat):  # a scene may give one too, and then has no camera
            reply("flat")
        await session.show(picture, settings, relay)

    def _load(self, request: Request, reply: Reply) -> TextureFile:
        key = _key(request)
        self.output.listen(reply, self._preamble if key == self._key else "")
        if key != self._key:
            self._key, self._quiet = None, False
            self._file = presets.load(request["code"], request["name"])
            self._key, self._preamble = key, self.output.text
            self._carried = [request["values"], request["options"], *request["cameras"].values()]
        if len(self._file.params) > MAX_PARAMS:
            raise ValueError(f"the playground shows at most {MAX_PARAMS} parameters.")
        return self._file

    def _last_good(self, request: Request, reply: Reply) -> TextureFile:
        """The request's file if it loads, and otherwise the last that did."""
        if _key(request) != self._broken:
            try:
                self._load(request, reply)
            except (Exception, SystemExit):
                self._broken = _key(request)
        return self._file

    async def _tune(self, request: Request, reply: Reply) -> TunedFile:
        original = request["action"] == "run" and bool(request.get("original"))
        file = (
            models.as_it_is(self._last_good(request, reply))
            if original
            else self._load(request, reply)
        )
        seed = SEED.parse(request["seed"]) if "seed" in request else None
        values = file.values(self._usable(file.params, request["values"], reply), seed)
        tried = not (original or self._quiet or View(file).names == ("scene",))
        # A preset prints nothing and has no slip, and only a model needs to know if it covers.
        if tried and (models.names(request) or not file.bundled):
            self._try(file, file.definition(values), scattered(TRIAL_POINTS))
        self.output.mute()
        fitted, model_params, model_values = models.choose(file, request, reply)
        if fitted and original:  # so that the choice of parts compiles nothing
            fitted = fitted._replace(parts=None)
        view = View(file, None, fitted)
        if request["view"] in view.names:
            view = View(file, request["view"], fitted)
        if fitted:
            await models.decode_images(fitted, original or self._covers, self.page.errands, reply)
        if fitted and tried and not self._quiet:  # what it prints should be true of the model
            self.output.listen(reply, self._preamble)
            on_model = file.definition(values, wearer=view.wearer)
            self._try(file, on_model, models.points(fitted, TRIAL_POINTS))
        known = view.params(values)
        given = {**request["options"], **_camera(request, view.name, _own_view(file))}
        if seed is None:
            own = values.get("seed")
            seed = own & checks.MAX_SEED if isinstance(own, int) else 0
        chosen = parse_all(known, self._usable(known, given, reply))
        return TunedFile(view, values, known, chosen, seed, model_params, model_values)

    def _usable(
        self, params: Iterable[Param], given: Mapping[str, Any], reply: Reply
    ) -> dict[str, Any]:
        """A setting that an edit of the code has put out of range gives way to the default.

        One that has been typed since is kept, to be refused.
        """
        usable = {}
        for param in (param for param in params if param.name in given):
            value = given[param.name]
            try:
                param.parse(value)
            except ValueError as error:
                if any(settings.get(param.name) == value for settings in self._carried):
                    reply("notice", message=f"{error} Its default is used instead.")
                    continue
            usable[param.name] = value
        return usable

    def _try(self, file: TextureFile, definition: Definition, p: Vec3) -> None:
        """Calls the texture once on a few real points: that is the call whose `print` shows."""
        with file.explained("texture"):
            with blank_rasters() as met:
                self._covers = definition.read(p, lambda outputs: outputs.covers)
            if met and self.output.text != self._preamble:  # what it prints must be true
                self.output.again(self._preamble)
                definition.read(p, lambda outputs: outputs.covers)
        self.output.mute()
        self._quiet = self.output.text == self._preamble

    @contextmanager
    def _reported(self, request: Request, reply: Reply) -> Iterator[None]:
        """Tells the page the line at fault, and whether this Python has memory left to go on."""
        reserve = np.empty(RESERVE, np.uint8)
        try:
            yield
        except asyncio.CancelledError:
            raise
        except BaseException as error:
            del reserve
            self.output.mute()
            fault = explain(error, request["name"])
            spent = isinstance(error, MemoryError) or isinstance(error.__cause__, MemoryError)
            if spent:
                reason = "This code used up the tab's memory."
                fault = SourceError(reason, request["name"], fault.line)
            reply("fault", line=fault.line, reason=fault.reason, spent=spent)
            raise ValueError(str(fault) if fault.line else _sentence(fault.reason)) from None


def _relay_of_work(reply: Reply) -> Listener:
    """Rasters that are filled at once show nothing, so that a slider does not flicker."""
    due, shown = perf_counter() + QUIET, False

    def relay(work: str, share: float | None) -> None:
        nonlocal due, shown
        if share is None:
            reply("loading", message=work, share=0.9)
        elif share == 1:
            if shown or perf_counter() > due:  # so that the page blames no loop for the wait
                reply("loading", message="Working…", share=0.9)
        elif perf_counter() > due:
            due, shown = perf_counter() + QUIET / 4, True
            reply("loading", message=f"{work}…", share=share)

    return relay


def _key(request: Request) -> object:
    """The file is executed again only when this changes."""
    return request["run"], request["name"], request["code"], request.get("files")


def _own_view(file: TextureFile) -> str:
    return "model" if file.view.model else View(file).name


def _camera(request: Request, view: str, own: str) -> Mapping[str, Any]:
    """A link may hold it under the view that it asks for, or under "" for the file's own."""
    asked = view if request["view"] in ("", "model") else request["view"]
    names = view, asked, "" if view == own else view
    return next((request["cameras"][name] for name in names if name in request["cameras"]), {})


def _sentence(reason: str) -> str:
    return re.sub(r"^(define|the|a)\b", lambda word: word[0].capitalize(), reason)


def _described(params: Iterable[Param], values: Mapping[str, Any]) -> list[dict[str, Any]]:
    return [
        {**options.describe(param), "value": options.to_json(param, values[param.name])}
        for param in params
    ]


PLAYGROUND = Playground()
