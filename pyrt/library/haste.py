"""Lets a page ask for a picture that is quick to make, and learn whether that cost any detail."""

from contextvars import ContextVar
from dataclasses import dataclass


@dataclass
class Haste:
    """While `hurried` holds one, a displaced mesh that is not at hand is made coarse."""

    is_coarse: bool = False  # whether one was


hurried: ContextVar[Haste | None] = ContextVar("hurried", default=None)
