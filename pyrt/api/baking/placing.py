"""From a bake's options to its canvas."""

from __future__ import annotations

import math

from ...errors import checks
from ...errors.notices import remedy, warn
from ...library import stages
from ...library.joins import Join, MapsAt, repeats
from ...library.seams import Fade, Seams
from ...library.slices import PLANES, Globe, Slice, plane_for
from ...library.texture_file import TextureFile, Values
from ...library.view import View
from ...maths.vec import Vec3
from .canvas import Canvas, FlatCanvas, GlobeCanvas, TileCanvas
from .inventory import Inventory
from .options import Numbers, Placement, numbers, switch

_UNASKED = "For a set that does not tile, " + remedy(
    desktop="give --no-seamless (seamless=False in Python).", site="untick “Make the set tile”."
)


def projection_of(file: TextureFile, given: Placement, on_model: bool) -> str:
    """The file's own is the default, unless an option asks for a slice."""
    named = [name for name in ("plane", "extent", "offset") if given.get(name) is not None]
    named += [x.replace("_", " ") for x in ("seamless", "shared_edges") if switch(given, x)]
    if (projection := given.get("projection")) is None:
        projection = "flat" if named or on_model else View(file).projection
    if (projection := stages.PROJECTION.parse(projection)) != "flat":
        named.append("projection")
    if on_model and named:
        raise ValueError(f"A model's UVs say where its maps lie, so they take no {named[0]}.")
    return projection


def globe(given: Placement, size: tuple[int, int]) -> Canvas:
    if (shared_edges := switch(given, "shared_edges")) or given.get("plane") is not None:
        option = "shared edges" if shared_edges else "plane"
        raise ValueError(f"An equirectangular map shows a sphere, so it takes no {option}.")
    (diameter,) = numbers(stages.EXTENT, _either(given.get("extent"), 2.0), (1,))
    center = numbers(stages.OFFSET, _either(given.get("offset"), (0, 0, 0)), (3,))
    return GlobeCanvas(Globe(diameter / 2, Vec3(*center)), size)


def _either(given: Numbers | None, default: Numbers) -> Numbers:
    return default if given is None else given


def sheet(
    given: Placement, inventory: Inventory, size: tuple[int, int], tiles: bool
) -> tuple[Inventory, Canvas]:
    """The inventory to bake, whose `period` a seamless map may set, and the canvas.

    `tiles` is whether it is seamless by default.
    """
    file, values = inventory.file, inventory.values
    asked, shared_edges = switch(given, "seamless"), switch(given, "shared_edges")
    seamless = tiles and not shared_edges if asked is None else asked
    extent = (seamless and _period(values)) or file.extent(values)
    sides = numbers(stages.EXTENT, _either(given.get("extent"), extent), (1, 2))
    offset = numbers(stages.OFFSET, _either(given.get("offset"), file.view.offset), (1, 3))
    if (plane := file.view.plane if given.get("plane") is None else given["plane"]) is None:
        with file.explained():
            plane = plane_for(inventory.material)
    plane = checks.choice("plane", plane, list(PLANES))
    center = Vec3(*offset) if len(offset) == 3 else offset[0]
    cells = [max(side - 1, 1) for side in size] if shared_edges else size
    ratios = [side / min(cells) if len(sides) == 1 else 1 for side in cells]
    region, seams = Slice(plane, sides[0] * ratios[0], sides[-1] * ratios[1], center), None
    if seamless:
        whole = Slice(plane, sides[0] * round(ratios[0]), sides[-1] * round(ratios[1]), center)
        if periodic := _periodic(inventory, whole):
            region, inventory = whole, periodic
        fades = _fades(region, inventory.maps_at, periodic is not None)
        if any(fades):
            seams = Seams(region, fades)
            why = _why_blended(inventory, whole, fades)
            warn(why if asked else f"{why} {_UNASKED}")
    canvas = (TileCanvas if shared_edges else FlatCanvas)(region, size, seamless, seams)
    canvas.neighboured = len(offset) == 3
    return inventory, canvas


def _fades(region: Slice, maps_at: MapsAt, periodic: bool) -> tuple[Fade, Fade]:
    def fade(join: Join) -> Fade:
        if join.jumps():
            return "middle"
        if periodic or join.meets():
            return None
        return "middle" if join.smears() else "beyond"

    return fade(Join(region, 0, maps_at)), fade(Join(region, 1, maps_at))


def _period(values: Values) -> float:
    period = values.get("period")
    return period if isinstance(period, int | float) and period > 0 else 0


def _periodic(inventory: Inventory, region: Slice) -> Inventory | None:
    """One whose maps all repeat from one such slice to the next, if there is one."""
    sides = region.width, region.height
    if inventory.values.get("period") == 0 and all(side.is_integer() for side in sides):
        inventory = inventory.with_period(math.gcd(*map(int, sides)))
    return inventory if repeats(region, inventory.maps_at) else None


def _why_blended(inventory: Inventory, region: Slice, fades: tuple[Fade, Fade]) -> str:
    file, values, period = inventory.file, inventory.values, _period(inventory.values)
    if "middle" in fades:
        return (
            f"{file.name} breaks off at the map's edges, as a photo does, so they are blended with "
            "its middle. An exact tile needs an image or a pattern that runs on across them, "
            "and a raster's noises need period=1. pyrt.Raster(photo).tiled() makes a photo repeat."
        )
    if "period" not in values:
        need = "a texture that takes a `period`"
    elif region.width % (period or 1) or region.height % (period or 1):
        need = f"an extent that is a multiple of {period:g}" if period else "a whole-number extent"
    else:
        need = "every noise and wave in the texture to repeat with its `period`"
    return (
        f"{file.name} does not repeat every {region.width:g}×{region.height:g} units, so the map's "
        f"edges are blended, which mixes two patterns there. An exact tile needs {need}."
    )
