"""Parameters, declared once: controls, address options and command-line flags derive from these."""

from __future__ import annotations

import math
import os
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import TYPE_CHECKING, Any, Generic, Literal, NamedTuple, TypeAlias, TypeVar, cast

from ..errors import checks
from ..integrator import MAX_SAMPLES, MAX_SIDE
from ..maths.colors import is_color, to_srgb
from ..maths.vec import Vec3, as_color, triple

Choice: TypeAlias = str | int
Value: TypeAlias = bool | float | Choice | Vec3  # of a parameter, as a texture gets it

if TYPE_CHECKING:  # Python 3.11's own TypeVar takes no default
    import typing_extensions

    from ..images.reading import ImageSource

    T = typing_extensions.TypeVar("T", default=Value, covariant=True)
else:
    T = TypeVar("T")

_TRUE, _FALSE = ("true", "yes", "on", "1"), ("false", "no", "off", "0")
_UNLIMITED = 2**32 - 1


class Range(NamedTuple):
    """A parameter's limits, as in `scale: Annotated[float, pyrt.Range(0.1, 20)] = 4`.

    Its slider runs from `low` to `high`, and moves by `step` if that is given.
    """

    low: float
    high: float
    step: float | None = None


@dataclass(frozen=True, eq=False)
class Control:
    """How a page shows a parameter, as in `sun: Annotated[float, pyrt.Control("Sun height")]`.

    `needs` names other parameters, each with the choices under which this one has an effect, or
    with True for any value but zero. `slider` is a pair of ends within the range: numbers, or
    other parameters' names. `plays` gives a float a Play button, and is what it gains in a second.
    """

    label: str = ""
    _: KW_ONLY
    needs: Mapping[str, Sequence[Choice] | Literal[True]] | None = None
    slider: tuple[float | str, float | str] | None = None
    plays: float = 0.0


class Param(NamedTuple, Generic[T]):
    """`low` and `high` bound a slider. With `limited` they bound the value too."""

    name: str
    kind: Literal["float", "int", "bool", "choice", "color", "image"]
    default: T
    low: float = 0
    high: float = 1
    step: float | None = None
    choices: tuple[T, ...] = ()
    label: str = ""
    help: str = ""
    limited: bool = True
    slider: tuple[float | str, ...] | None = None  # as in `Control`
    # As in `Control`. No choices stand for any value but zero.
    needs: tuple[tuple[str, tuple[Choice, ...]], ...] = ()
    takes_files: bool = False  # a choice, for which a path or an object may stand
    plays: float = 0.0  # as in `Control`

    def parse(self, value: object) -> T:
        """The value from text as people type it, or from a Python or JSON value."""
        return cast(T, self._parse(value))  # `kind` and the default's type agree

    def _parse(self, value: object) -> object:
        if self.kind == "image":
            return self._image(value)
        text = str(value).strip().replace("−", "-")
        if self.takes_files and (not isinstance(value, str) or "." in text):
            return value
        if self.kind == "choice":
            names = [str(choice) for choice in self.choices]
            return self.choices[names.index(checks.choice(self.name, text, names))]
        if self.kind == "bool":
            return checks.choice(self.name, text, _TRUE + _FALSE) in _TRUE
        if self.kind == "color":
            return self._color(value, text)
        if re.fullmatch(r"[+-]?[1-9]\d{0,2},\d{3}", text):
            raise ValueError(
                f"{self.name} must be written without a comma here: {value!r} could be "
                f"{text.replace(',', '')} or {text.replace(',', '.')}."
            )
        try:
            number = float(text.replace(",", "."))
        except ValueError:
            number = math.nan
        if self.kind == "int" and not self.limited and number % 1 > 0:
            raise ValueError(
                f"{self.name} must be a whole number, not {value!r}. For fractions, write its "
                f"default as {self.default}.0."
            )
        most = _UNLIMITED if self.kind == "int" else math.inf
        low, high = (self.low, self.high) if self.limited else (-most, most)
        if not (low <= number <= high and math.isfinite(number)):
            return self._check(value, low, high)  # fails, and quotes the value as it was given
        return self._check(
            int(number) if self.kind == "int" and number.is_integer() else number, low, high
        )

    def _check(self, value: object, low: float, high: float) -> object:
        if self.kind == "int":
            ends = (math.copysign(_UNLIMITED, x) if math.isinf(x) else x for x in (low, high))
            return checks.whole(self.name, value, *map(int, ends))
        return checks.number(self.name, value, low, high)

    def _image(self, value: object) -> object:
        """A path, which is not read yet; "" for none; or else an ImageTexture."""
        if value is None or isinstance(value, str | os.PathLike):
            return os.fspath(value or "").strip()
        return self.argument(value)

    def argument(self, value: object) -> object:
        """What a function gets for a parsed value: that value, or the image that it names."""
        if self.kind != "image":
            return value
        from ..shading.image_texture import ImageTexture  # a page's first picture seldom needs it

        if isinstance(value, str) and not value:
            return None
        return (
            value if isinstance(value, ImageTexture) else ImageTexture(cast("ImageSource", value))
        )

    def hex(self, color: Vec3) -> str:
        """The nearest #rrggbb."""
        return "#" + bytes(round(255 * float(to_srgb(part))) for part in color).hex()

    def _color(self, value: object, text: str) -> Vec3:
        if is_color(text):
            return as_color(self.name, text, 1)
        parts = value if isinstance(value, Iterable) else ()
        if isinstance(value, str):
            parts = re.split(r"[\s,]+", text.strip("()[] "))
        try:
            return triple(self.name, [float(part) for part in parts], self.low, self.high)
        except (TypeError, ValueError):
            raise ValueError(
                f"{self.name} must be a colour such as #cc8844 or ivory, or three numbers from "
                f"{self.low:g} to {self.high:g} such as 0.8,0.5,0.2, not {value!r}."
            ) from None


WIDTH = Param("width", "int", 400, 1, MAX_SIDE, label="Width")
HEIGHT = Param("height", "int", 225, 1, MAX_SIDE, label="Height")
SAMPLES = Param("samples", "int", 100, 1, MAX_SAMPLES, label="Samples", help="Rays per pixel.")
SEED = Param("seed", "int", 0, 0, checks.MAX_SEED, label="Seed", help="Chooses the noise.")


def parse_all(params: Iterable[Param], given: Mapping[str, object]) -> dict[str, Any]:
    """A value for every parameter. Names match in any letter case, and with - for _."""
    known = {param.name: param for param in params}
    values = {name: param.parse(param.default) for name, param in known.items()}
    for key, value in given.items():
        name = key
        if key not in known:
            if not known:
                raise ValueError(f"There is no option {key!r}: this takes none.")
            name = checks.choice("An option's name", key.replace("-", "_"), list(known))
        values[name] = known[name].parse(value)
    return values


def with_defaults(params: Iterable[Param], defaults: Mapping[str, Any]) -> tuple[Param, ...]:
    return tuple(p._replace(default=defaults.get(p.name, p.default)) for p in params)


DENOISE = Param(
    "denoise", "bool", False, label="Denoise", help="Smooths the light, and keeps the textures."
)
