"""What those who run a texture tell its rasters: how large to be, and whether to be filled."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

from ..tracing.recording import holding

baked_side: ContextVar[int | None] = ContextVar("baked_side", default=None)
blanks: ContextVar[set[object] | None] = ContextVar("blanks", default=None)


def rasters_of(side: int | None) -> AbstractContextManager[None]:
    """Within it, a raster with no size of its own follows a bake of this side, if one is given."""
    return holding(baked_side, side or baked_side.get())


@contextmanager
def blank_rasters() -> Iterator[set[object]]:
    """Within it every raster reads as one grey. The set gains those that are read.

    It is for trying a texture on NumPy, where its parameters are plain numbers. Those round
    otherwise than a kernel's, so each raster would be filled a second time.
    """
    met: set[object] = set()
    with holding(blanks, met):
        yield met
