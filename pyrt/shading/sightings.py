"""Lets an audit see which textures are called, and at which points."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from contextvars import ContextVar

from ..maths.vec import Vec3
from ..tracing.recording import holding

Listener = Callable[[object, Vec3], None]

_listener: ContextVar[Listener | None] = ContextVar("sightings", default=None)


def note_call(texture: object, p: Vec3) -> None:
    if listener := _listener.get():
        listener(texture, p)


def sightings(listener: Listener) -> AbstractContextManager[None]:
    """Tells the listener of each texture and its points, just before this thread calls it."""
    return holding(_listener, listener)
