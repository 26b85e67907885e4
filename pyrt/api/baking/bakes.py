"""One bake of a file: its options, checked, and the steps from those to its sets of maps."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from functools import cached_property

from ...backends.driver import Progress
from ...errors import checks
from ...errors.notices import reporting_to, warn
from ...images.maps import KINDS, LOBES, Map
from ...library.sizes import Size, parse_size
from ...library.texture_file import TextureFile
from ...library.view import fit_model
from ...rasters.cache import Lease
from ...scene.models.asset.document import Json
from ...tracing.limit import tracing_for
from ..renderer import is_compiled
from . import material_files, placing
from .baker import RELIEF, Baker, Layout
from .conversions import DROPPED
from .engines import ENGINES
from .inventory import Inventory
from .options import USUAL_SIDE, BakeOptions, BakeSettings, switch
from .packing import PLAIN, PackedMaps
from .sets import MapSet

FLAT = 0.1  # a mean slope that hardly shows

_STEPS = 1000  # of progress, in each of several sets
_SHADED = {"occlusion", "orm"}

Names = str | Sequence[str] | None  # of maps: a list, or text with commas


class Bake:
    """It traces the file once, however many times its `maps` are asked for."""

    most_texels: int | None = None  # in all its sets together, where their sizes follow a model's
    finds_edges = True  # whether each map learns if it tiles. Loose files need only a height's.

    def __init__(self, file: TextureFile, size: Size | None, options: BakeOptions) -> None:
        if unknown := options.keys() - BakeOptions.__annotations__.keys():
            raise TypeError(f"bake() got an unexpected keyword argument {min(unknown)!r}")
        self.file, self._options = copy(file), options
        model = file.subject if options.get("model") is None else options["model"]
        self.fitted = fit_model(file, model, options.get("parts"), options.get("up"))
        self.model_name = self.fitted.mesh.model.name if self.fitted else None
        self.unwrap = switch(options, "unwrap")
        if self.unwrap and not self.fitted:
            raise ValueError("`unwrap` is for a model. Give the model too.")
        self._values = file.values(options.get("params"), options.get("seed"))
        self._settings = BakeSettings(options)
        if self._settings.displace and self.fitted:
            raise ValueError(
                "Displacing makes a mesh of its own, a level sheet or a planet, so it takes no "
                "model. On a model, the height goes into the normal map."
            )
        self._rasters = Lease(options.get("workers"))
        self._projection = placing.projection_of(file, options, on_model=self.fitted is not None)
        self.size, self._is_sized = map_size(size, self._projection), size is not None
        self.file.raster_side = max(self.size)

    @cached_property
    def inventory(self) -> Inventory:
        """This is the first that runs the texture."""
        work = self._settings.work
        with tracing_for(work.get("backend", "auto"), *self.size, self._settings.samples):
            wearer = self.fitted.mesh.model if self.fitted else None
            return Inventory(self.file, self._values, is_compiled(work), wearer)

    def sets(self, several: bool) -> list[str]:
        """The names of the sets that a bake of `several` maps, or of one, has."""
        if not self.fitted:
            return [""]
        from . import layouts  # a page that has no model does not wait for its code

        form = self.inventory.form
        fitted = self.fitted._replace(named=form.named)
        return list(layouts.groups(fitted, self.unwrap, several, form.covers))

    def names(self, map: Names) -> list[str]:
        if map is None:
            return []
        text = ",".join(f"{name}" for name in map) if isinstance(map, list | tuple) else str(map)
        names = re.split(r"[\s,]+", text.lower().strip(", "))
        known = list(dict.fromkeys([*KINDS, *LOBES, *self.file.extras, "all"]))
        return [checks.choice("map", "color" if n == "colour" else n, known) for n in names]

    def kinds(self, map: Names) -> list[str]:
        """With `all` spelled out. No names mean the main map."""
        return self.inventory.chosen(self.names(map))

    def maps(
        self, map: Names, engine: str | None, progress: Progress | None, warn_if_flat: bool = False
    ) -> MapSet:
        with self._rasters.in_use(), reporting_to(progress):
            return self._maps(map, engine, progress, warn_if_flat)

    def _maps(
        self, map: Names, engine: str | None, progress: Progress | None, warn_if_flat: bool
    ) -> MapSet:
        names, kinds, settings = self.names(map), self.kinds(map), self._settings
        if settings.displace:
            engine = self._displacing_engine(map, engine)
        if engine is not None:
            engine = checks.choice("engine", engine, list(ENGINES))
            if map is not None or settings.convention not in ("opengl", ENGINES[engine].convention):
                raise ValueError(
                    f"{engine} has its own maps and normals. Name no map or convention."
                )
            kinds = self._engine_maps(self.inventory, engine)
        sets, packed = self._layouts(names, kinds, engine), {}
        for k, (name, (inventory, canvas, kept)) in enumerate(sets.items()):
            share = progress and _share(progress, k, len(sets))
            baker = Baker(inventory, canvas, settings, engine, share, kept, self.finds_edges)
            own = self._engine_maps(inventory, engine) if engine else kinds
            maps, mesh = baker.displaced(own) if settings.displace else (baker.maps(own), None)
            # These two come unasked because they might have varied. If they did not, they go.
            for kind in {"emission", "metallic"}.intersection(maps).difference(names):
                if len(maps) > 1 and not maps[kind].values.any():
                    del maps[kind]
            packed[name] = PackedMaps(
                baker, maps, complete=bool(engine) or "all" in names, mesh=mesh
            )
        if engine:
            self._warn_of_losses(engine, packed.values())
        if warn_if_flat and "normal" in maps and settings.strength is None:
            self._warn_if_flat(maps["normal"])
        return MapSet(packed, self.file.name, self.model_name)

    def check_levels(self) -> None:
        """Before the work, for a height that will be written as whole numbers."""
        tile = switch(self._options, "shared_edges") and not switch(self._options, "seamless")
        if tile and not self._settings.levels:
            self.inventory.check_levels()

    def _displacing_engine(self, map: Names, engine: str | None) -> str:
        if map is not None or checks.choice("engine", engine or "gltf", list(ENGINES)) != "gltf":
            raise ValueError(
                "A displaced mesh is a .glb with glTF's own maps, which every engine imports. Name "
                "no map, and no other engine."
            )
        if not (self.inventory.has_height or self._settings.strength):
            raise ValueError(
                f"{self.file.name} has no height to displace by. Give its material a `bump`, or "
                f"give a strength, such as {RELIEF}, to raise its bright parts."
            )
        return "gltf"

    def _layouts(
        self, names: Sequence[str], kinds: Sequence[str], engine: str | None
    ) -> Mapping[str, Layout]:
        """Each set's. A seamless one may have an inventory with another `period`."""
        inventory = self.inventory
        if self.fitted:
            from . import layouts  # a page that has no model does not wait for its code

            shaded: layouts.Occlusion = (
                "named" if _SHADED & {*names} else "included" if _SHADED & {*kinds} else ""
            )
            fitted = self.fitted._replace(named=inventory.form.named)
            size = self.size if self._is_sized or not inventory.form.covers else None
            keeping = self._kept if engine == "gltf" else lambda *_: frozenset[str]()
            return layouts.layouts(
                fitted,
                inventory,
                size,
                self.unwrap,
                len(kinds) > 1,
                shaded,
                keeping,
                self.most_texels,
            )
        if self._projection != "flat":
            return {"": Layout(inventory, placing.globe(self._options, self.size))}
        tiles = bool(engine) and not self._settings.displace  # a blend would change the land
        sheet = placing.sheet(self._options, inventory, self.size, tiles)
        if engine and "height" in kinds:
            self.check_levels()  # an engine's height is always a PNG
        return {"": Layout(*sheet)}

    def _kept(self, inventory: Inventory, materials: Sequence[Json]) -> frozenset[str]:
        """The maps that a .glb takes from these `materials` of the model, as they are."""
        unchanged = set(inventory.unchanged) | (
            {"normal"} if not self._settings.strength else set()
        )
        return material_files.kept_maps(unchanged, materials)

    def _engine_maps(self, inventory: Inventory, engine: str) -> list[str]:
        flat = set()
        if not (inventory.has_height or self._settings.strength):
            flat = {"height"} if inventory.has_tilt else {"height", "normal"}
            flat |= set() if self.fitted or inventory.has_occlusion else {"occlusion"}
        names = (*map(inventory.name_of, ENGINES[engine].kinds), *self.file.extras)
        return [name for name in names if inventory.has(name) and name not in flat]

    def _warn_of_losses(self, engine: str, sets: Iterable[PackedMaps]) -> None:
        losses: dict[str, list[str]] = {}
        for own in sets:
            inventory, kept = own.baker.inventory, ENGINES[engine].lobes
            had = [x for x in ("transmission", "sheen", "anisotropy") if not inventory.is_zero(x)]
            usual = inventory.level("sheen_roughness") == PLAIN.map("sheen_roughness")
            if "sheen" in had and "sheen" in kept and not usual:
                had.append("sheen_roughness")
            dropped = [kind for kind in had if kind not in kept]
            for how, kinds in ((DROPPED, dropped), *own.converted().losses.items()):
                losses.setdefault(how, []).extend(kinds)
        keeper = "A set for blender" if engine == "gltf" else "A .glb"
        for how, kinds in losses.items():
            if kinds:
                what = f"{self.file.name}'s {', '.join(dict.fromkeys(kinds))}"
                warn(f"A set for {engine} {how.format(what)}. {keeper} keeps it.")

    def _warn_if_flat(self, normals: Map) -> None:
        """A bare function of one number a point may well be meant as a height."""
        leans, form = normals.values[::16] - 0.5, self.inventory.form
        grey = form.bump is None and len(form.parameters.color) == 1
        if grey and abs(leans[..., :2] / leans[..., 2:]).mean() < FLAT:
            warn(
                f"The normal map is nearly flat, since {self.file.name} is taken for a grey "
                f"colour, whose white is only {RELIEF} units high. If it gives a height in scene "
                "units, as `height(p)` does in a file, pass strength=1."
            )


def map_size(size: Size | None, projection: str) -> tuple[int, int]:
    aspect = 1 if projection == "flat" else 2
    return parse_size(USUAL_SIDE * aspect if size is None else size, aspect)


def _share(progress: Progress, before: int, count: int) -> Progress:
    """Reports one of `count` equal jobs as a part of them all."""
    if count == 1:
        return progress
    return lambda done, total: progress(before * _STEPS + done * _STEPS // total, count * _STEPS)
