"""Expressions that know how tightly they bind, so that only the needed brackets are written."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple


class Rank(IntEnum):
    """WGSL ranks no operator below + and −, so all of those are LOOSE, and get brackets."""

    ATOM = 0
    UNARY = 1
    PRODUCT = 2
    SUM = 3
    LOOSE = 4


class Text(NamedTuple):
    code: str
    rank: Rank = Rank.ATOM

    def within(self, rank: Rank) -> str:
        return self.code if self.rank <= rank else f"({self.code})"


class Spelling(NamedTuple):
    """A `str.format` template, the rank of what it gives, and the loosest for each operand.

    The last of `operands` holds for any further ones.
    """

    template: str
    rank: Rank
    operands: tuple[Rank, ...]

    def __call__(self, *operands: Text) -> Text:
        ranks: Sequence[Rank] = self.operands + self.operands[-1:] * len(operands)
        return Text(self.template.format(*map(Text.within, operands, ranks)), self.rank)


def prefix(sign: str) -> Spelling:
    return Spelling(sign + "{}", Rank.UNARY, (Rank.ATOM,))


def arithmetic(sign: str, rank: Rank) -> Spelling:
    """It groups from the left."""
    return Spelling(f"{{}} {sign} {{}}", rank, (rank, Rank(rank - 1)))


def comparison(sign: str) -> Spelling:
    return Spelling(f"{{}} {sign} {{}}", Rank.LOOSE, (Rank.SUM,))


def bitwise(sign: str) -> Spelling:
    return Spelling(f"{{}} {sign} {{}}", Rank.LOOSE, (Rank.UNARY,))


def call(name: str, count: int = 1) -> Spelling:
    """In a list, WGSL would read `a < b, c > d` as a template."""
    listed = ", ".join(["{}"] * count)
    return Spelling(f"{name}({listed})", Rank.ATOM, (Rank.SUM if count > 1 else Rank.LOOSE,))
