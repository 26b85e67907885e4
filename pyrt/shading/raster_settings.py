"""What those who run a texture tell its rasters: how large to be, and whether to be filled."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

baked_side: ContextVar[int | None] = ContextVar("baked_side", default=None)
blanks: ContextVar[set[object] | None] = ContextVar("blanks", default=None)


@contextmanager
def rasters_of(side: int | None) -> Iterator[None]:
    """Within it, a raster with no size of its own follows a bake of this side, if one is given."""
    token = baked_side.set(side or baked_side.get())
    try:
        yield
    finally:
        baked_side.reset(token)


@contextmanager
def blank_rasters() -> Iterator[set[object]]:
    """Within it every raster reads as one grey. The set gains those that are read.

    It is for trying a texture on NumPy, where its parameters are plain numbers. Those round
    otherwise than a kernel's, so each raster would be filled a second time.
    """
    met: set[object] = set()
    token = blanks.set(met)
    try:
        yield met
    finally:
        blanks.reset(token)
