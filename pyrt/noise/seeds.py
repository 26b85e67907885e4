"""In an exported shader, a noise that reads tables can still take its seed from a uniform.

The shader holds the tables of the seed that it was exported with. For any other seed it computes
each entry that it reads, which is far slower. A render can be given other tables, and never does.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from contextvars import ContextVar
from typing import NamedTuple, TypeVar

import numpy as np

from ..errors import checks
from ..maths.vec import Field
from ..tracing.control import when
from ..tracing.known import value_now
from ..tracing.longs import words
from ..tracing.recording import holding
from ..tracing.tracer import Tracer, is_traced

T = TypeVar("T")

_wanted = ContextVar("live_seeds", default=False)


def live_seeds() -> AbstractContextManager[None]:
    return holding(_wanted, True)


class LiveSeed(NamedTuple):
    value: Field  # a uint32
    tabled: int  # the seed whose tables are at hand

    def entries(self, stored: T, compute: Callable[[Field], T]) -> T:
        """Those from the tables, or else what `compute` makes of the seed."""
        return when(self.value != np.uint32(self.tabled), lambda: compute(self.value), stored)


def checked_seed(seed: object) -> tuple[int, LiveSeed | None]:
    """The seed to make tables from, and the live one if a shader may be given another."""
    if _wanted.get() and type(seed) is Tracer and seed.code == "int":
        low, high = (value_now(word.node, fixes=False) for word in words(seed))
        if low is not None and high is not None:
            now = checks.whole("seed", (int(high) << 32) + int(low) % 2**32, 0, checks.MAX_SEED)
            return now, LiveSeed(seed.astype(np.uint32), now)
    return checks.whole("seed", seed, 0, checks.MAX_SEED), None


def live_at(seed: LiveSeed | None, p: Sequence[Field]) -> LiveSeed | None:
    """At plain numbers a noise is computed now, from its tables, and that fixes the seed."""
    if seed is None or is_traced(*p):
        return seed
    if type(seed.value) is Tracer:
        value_now(seed.value.node)
    return None
