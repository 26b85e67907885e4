"""A noise whose distribution is not known is read again in each draw of a pixel's average.

Each draw reads it at another place in the pixel. The noises that move its point are its movers.
They are not read again, but take their drawn values, so a noise of a noise holds still from afar.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import cache
from typing import NamedTuple

from ...ir import graph
from ...ir.graph import Node, substitute, variable, walk
from ...ir.ops import BOOL, F32
from ...maths.functions import fract
from ...maths.vec import Field
from ...noise.fading import OWN, Faded, gone, is_faded, is_footprint, most, steady, unfaded
from ...tracing.tracer import Tracer, lift
from .pixels import Sides

_STRIDES = 0.7548777, 0.5698403  # any run of their multiples covers a square evenly
_LITTLE = 0.1  # of its variance. With less faded than this, any distribution serves.


class Masks(NamedTuple):
    wanted: Field = True  # whether it is read again. If not, its measured distribution serves.
    too_dear: Field = False  # whether it is then read only once, so that it does not fade

    @property
    def is_always(self) -> bool:
        return lift(self.wanted) is lift(True)

    @property
    def never_fades(self) -> bool:
        return self.is_always and lift(self.too_dear) is lift(True)

    @property
    def is_live(self) -> bool:
        """Whether uniforms say if it is wanted."""
        return lift(self.wanted).op != "const"


class Reread(Faded):
    """A `measured` mark, with its `Masks` and its movers in the place of its cells."""

    def __init__(self, measured: Faded, movers: int) -> None:
        super().__init__(measured.distribution, 2 + movers)
        self._measured, self.power = measured, measured.power

    def columns(self, count: int | None = None) -> list[Sequence[float]]:
        return self._measured.columns(count)

    def drawn(self, args: Sequence[Field], row: Sequence[Field]) -> Field:
        return self._measured.drawn(args[:OWN], row)

    @staticmethod
    def masks(noise: Node) -> Masks:
        return Masks(*map(Tracer, noise.args[0].args[OWN : OWN + 2]))

    @staticmethod
    def movers(noise: Node) -> Sequence[Node]:
        return noise.args[0].args[OWN + 2 :]


_mark = cache(Reread)


def reread(noise: Node, masks: Masks, movers: Sequence[Node]) -> Node:
    call = noise.args[0]
    args = [*call.args[:OWN], *(lift(x, BOOL) for x in masks), *movers]
    return graph.call(_mark(call.attr, len(movers)), args)[0]


def always(noise: Node) -> Node:
    """A noise that is read again with some settings is then with all, unless that is too dear."""
    masks = Reread.masks(noise)
    if lift(masks.too_dear) is lift(True):
        return noise
    return reread(noise, masks._replace(wanted=True), Reread.movers(noise))


def is_reread(node: Node) -> bool:
    return is_faded(node) and isinstance(node.args[0].attr, Reread)


def noises_within(noise: Node) -> list[Node]:
    """Those that its point is made from."""
    value = noise.args[0].args[0]
    return list(filter(is_faded, walk([value], lambda x: () if _is_whole(x) else x.args)))


def _is_whole(node: Node) -> bool:
    return is_faded(node) or is_footprint(node)


def holds_still(noise: Node, movers: Collection[Node], places: Iterable[Node]) -> bool:
    """Whether its movers alone give it its point."""
    return bool(movers) and set(walk(repeated(noise, movers))).isdisjoint(places)


def repeated(noise: Node, movers: Iterable[Node]) -> list[Node]:
    """What each draw computes of it."""
    return unfaded(substitute([noise], {x: variable(F32) for x in movers}))


def involved(noise: Node, movers: Collection[Node]) -> list[Node]:
    """Itself, its movers, and the noises that are read again with it. Any may fade first."""
    return walk([noise], lambda x: () if x in movers else noises_within(x))


def read_again(
    noise: Node, drawn: Node, rows: Mapping[Node, Sequence[Field]], index: Node, sides: Sides
) -> Node:
    """Its value in the draw of that index. `rows` holds what the table gives each mover."""
    turn: Field = Tracer(index).astype("f4")
    across, up = (fract(turn * k + 0.5) - 0.5 for k in _STRIDES)
    given = {x: Tracer(x) + Tracer(dx) * across + Tracer(dy) * up for x, (dx, dy) in sides.items()}
    for mover, row in rows.items():
        call = mover.args[0]
        given[mover] = call.attr.spread([steady(Tracer(x)) for x in call.args], row, most(mover))
    stand_ins = {x: variable(F32) for x in given}
    bare = unfaded(substitute([noise], stand_ins))
    again = substitute(bare, {stand_ins[x]: lift(value, F32) for x, value in given.items()})
    wanted, too_dear = Reread.masks(noise)
    again = graph.when(lift(~too_dear), again, unfaded([noise]))
    has_faded = steady(sum(map(gone, involved(noise, rows)))) > _LITTLE
    return graph.when(lift(wanted & has_faded), again, [drawn])[0]
