"""What a watch and its runner tell each other."""

from argparse import Namespace
from collections.abc import Callable, Collection, Sequence
from enum import Enum, auto
from typing import NamedTuple

from ...images.files import Stamp

# From a command's words, and the flags that no parameter may take, to its arguments.
Reader = Callable[[Sequence[str], Collection[str]], Namespace]


class Order(Enum):
    RUN = auto()
    RUN_AGAIN = auto()  # --watch now stays the command's, whatever parameters the file gains
    STOP = auto()


class Reading(NamedTuple):
    """A file is about to be read, or is looked for."""

    path: str
    stamp: Stamp
    imported: bool  # by Python itself, which will not read it again


class Writing(NamedTuple):
    path: str
    is_spare: bool  # a hidden file, which must not outlast the run


class Whose(NamedTuple):
    """The texture file has loaded, so it is known whether --watch asks for a watch."""

    is_ours: bool


class Ended(NamedTuple):
    status: int


Report = Reading | Writing | Whose | Ended
