"""The render that a page is showing."""

from __future__ import annotations

import asyncio
import gc
from collections.abc import Mapping
from typing import Any

from pyodide.ffi import JsProxy

from ..images.image import Image
from ..integrator.step import Integrator
from ..scene.scene import Scene
from .plans import Begun
from .render import Render, Reply

Request = Mapping[str, Any]  # as JSON gives it

# How many new objects set off a collection. Compiling makes many, and few cycles, so from a request
# to its first picture there is a collection only if the user's code makes far more.
USUAL, PATIENT = gc.get_threshold(), 300_000


class Session:
    """At most one render at a time. It outlives its request, so that it can be saved."""

    def __init__(self, pool: JsProxy) -> None:
        self.pool = pool
        self.render: Render | None = None
        self._rendering: asyncio.Task[object] | None = None
        self._reading = asyncio.Lock()

    async def image(self) -> Image:
        """The picture so far, once its pass has ended."""
        async with self._reading:
            if not self.render:
                raise ValueError("There is no picture to save yet.")
            return await self.render.image()

    async def turn(self) -> None:
        """Waits until a picture that is being saved has been read. Callers go on in order."""
        async with self._reading:
            pass

    async def show(
        self,
        picture: Scene | Integrator,
        settings: Request,
        reply: Reply,
        begun: Begun | None = None,
    ) -> None:
        """Renders a picture to the end, unless another request cancels it."""
        self.claim()

        def relay(type: str, payload: JsProxy | None = None, **fields: object) -> None:
            reply(type, payload, **fields)
            if type == "frame":
                gc.set_threshold(*USUAL)

        self.render = Render(picture, settings, self.pool, relay)
        if begun:
            await self.render.take_over(begun)
        await self.render.run()

    def claim(self) -> None:
        """Ends the last render. The next will end the caller, even before it has a picture."""
        self.cancel()
        self._rendering = asyncio.current_task()
        assert self._rendering
        self._rendering.add_done_callback(self._ended)
        gc.set_threshold(PATIENT)

    def _ended(self, task: asyncio.Task[object]) -> None:
        if self._rendering in (task, None):
            gc.set_threshold(*USUAL)

    def cancel(self) -> None:
        if self._rendering and self._rendering is not asyncio.current_task():
            self._rendering.cancel()
        if self.render:
            self.render.close()
        self.render = self._rendering = None
