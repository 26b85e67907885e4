"""One material's maps, packed into the images and the material files that an engine loads."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from copy import copy

import numpy as np

from ...errors.notices import warn
from ...images.filters import Floats
from ...images.maps import LOBES, Map
from ...shading.outputs import Outputs
from ...shading.parameters import Parameters
from . import manifest, material_files
from .baker import Baker
from .engines import ENGINES, Engine, Packing
from .material_files import MaterialTraits

PLAIN = Outputs(Parameters((), specular=1.0))
_OWN = "map "  # before a name in a `Packing`: that very map, whatever an engine has of the kind
_UNIFORM = 1 / 1024  # a map that varies by less is one number


class PackedMaps:
    """It is `complete` if it is for an engine, or has all maps."""

    def __init__(self, baker: Baker, maps: dict[str, Map], complete: bool) -> None:
        self.baker, self.maps, self.complete = baker, maps, complete
        self._as_baked = {name: maps[name] for name in maps if name in baker.kept}
        for map in self._as_baked.values():
            map.values.flags.writeable = False  # a change could not reach the model's own image

    @property
    def kept(self) -> set[str]:
        """The maps in whose place the model keeps its own. One that was put back is not."""
        replaced = (name for name, map in self._as_baked.items() if self.maps[name] is not map)
        return set(self.baker.kept).difference(replaced)

    def files(self, stem: str, images: Mapping[str, bytes]) -> Iterator[tuple[str, bytes]]:
        """All but a .glb and Blender's script, which may hold several materials."""
        engine, names = self._engine, self.names(stem, images)
        yield from ((names[own], image) for own, image in images.items())
        if self.complete and self._glow > 1 and not engine.material:
            warn(f"Set the emission's strength in {stem} to {self._glow:g}, which its white is.")
        if engine.material == "tres":
            yield f"{stem}.tres", material_files.godot(stem, names, self.traits()).encode()

    def names(self, stem: str, images: Iterable[str]) -> dict[str, str]:
        """Of those images' files."""
        return {own: f"{self._engine.prefix}{stem}_{own}.png" for own in images}

    def images(self) -> dict[str, bytes]:
        """By the engine's names."""
        packings, kept = self._engine.files.items(), self.kept
        slots = material_files.kept_slots(kept) if kept else ()
        there = ((name, x) for name, x in packings if self._is_written(x))
        needed = ((name, x) for name, x in there if material_files.needs(name, slots))
        return {name: self._packed(packing).encode("png") for name, packing in needed}

    def _is_written(self, packing: Packing) -> bool:
        """A file of LOBES is, if any of them varies."""
        kinds = [packing] if isinstance(packing, str) else list(filter(None, packing))
        if self.baker.engine and all(kind in LOBES for kind in kinds):
            return any(self._lobes[kind].ndim > 1 for kind in kinds)
        return not isinstance(packing, str) or packing.removeprefix(_OWN) in self.maps

    @property
    def _lobes(self) -> dict[str, Floats]:
        """Each of LOBES as its map's values, or as the channels that it has everywhere."""
        inventory, found = self.baker.inventory, {}
        for kind in LOBES:
            if (map := self.maps.get(inventory.name_of(kind))) is None:
                values = np.array(inventory.level(kind) or PLAIN.map(kind), np.float32)
                if kind == "anisotropy":
                    values[:2] = 0.5 + 0.5 * values[:2]
            else:
                values = np.atleast_3d(map.values)
                if np.ptp(values, axis=(0, 1)).max() < _UNIFORM:
                    values = values[0, 0]
            found[kind] = values
        return material_files.with_one_ior(found) if self.baker.engine == "gltf" else found

    def scales(self) -> manifest.Scales:
        """Of the maps as they are written."""
        written = {name: self._packed(_OWN + name) for name in self.maps}
        return self.baker.scales(written)

    def traits(self) -> MaterialTraits:
        scales, edges, lobes = self.scales(), self.maps["color"].edges, self._lobes
        return MaterialTraits(
            _alpha_mode(self.maps["color"]),
            self._glow,
            scales.get("height_scale", 0.0) / scales["width"] if "width" in scales else 0.0,
            (scales.get("height_black", 0.0), scales.get("height_white", 0.0)),
            (edges[0] == "wrapped", edges[1] == "wrapped"),
            {kind: _mean(values) for kind, values in lobes.items()},
            _brightest(lobes["specular_color"]),
            0.0 if (self.baker.inventory.level("thin") or (0,))[0] else self.baker.canvas.thickness,
        )

    @property
    def _engine(self) -> Engine:
        """With the file's own maps, unless one would take the name of one of the engine's."""
        if self.baker.engine is None:
            return Engine({name: _OWN + name for name in self.maps})
        engine = ENGINES[self.baker.engine]
        files = {name: x for name, x in engine.files.items() if self._is_there(x)}
        taken = {name.lower() for name in files}
        extras = self.baker.inventory.file.extras
        own = {f"{k}_map" if k in taken else k: _OWN + k for k in self.maps if k in extras}
        return engine._replace(files={**files, **own})

    def _is_there(self, packing: Packing) -> bool:
        """A file of LOBES that is not written leaves its name free."""
        first = packing if isinstance(packing, str) else packing[0]
        return first not in LOBES or self._is_written(packing)

    def _packed(self, packing: Packing) -> Map:
        if packing in ("emission", f"{_OWN}emission") and self.complete and self._glow > 1:
            dimmed = copy(self.maps["emission"])
            dimmed.levels = 0.0, self._glow
            return dimmed
        if isinstance(packing, str) and packing not in LOBES:
            return self.maps[packing.removeprefix(_OWN)]
        kinds = (packing,) if isinstance(packing, str) else packing
        # What a set lacks is open and no metal.
        parts: dict[str | None, Floats | float] = {None: 0, "occlusion": 1, "metallic": 0}
        parts.update((kind, np.atleast_3d(map.values)) for kind, map in self.maps.items())
        parts["smoothness"] = 1 - parts["roughness"]
        if kinds[0] in LOBES:
            parts.update(lobes := self._lobes)
            parts["specular_color"] = lobes["specular_color"] / _brightest(lobes["specular_color"])
        blocks = [np.atleast_1d(np.asarray(parts[kind], np.float32)) for kind in kinds]
        size = self.maps["color"].values.shape[:2]
        values = np.dstack([np.broadcast_to(x, (*size, x.shape[-1])) for x in blocks])
        colored = blocks[0].shape[-1] == 3 and kinds[0] != "anisotropy"
        return Map(
            "color" if colored else "packed", values if values.shape[2] > 1 else values[..., 0]
        )

    @property
    def _glow(self) -> float:
        peak = float(self.maps["emission"].values.max()) if "emission" in self.maps else 0.0
        return max(float(f"{peak:.4g}"), 1.0)


def _mean(values: Floats) -> tuple[float, ...]:
    means = values.reshape(-1, values.shape[-1]).mean(axis=0, dtype=np.float64)
    return tuple(float(f"{mean:.6g}") for mean in means)


def _brightest(values: Floats) -> float:
    return max(float(values.max()), 1.0)


def _alpha_mode(color: Map) -> str:
    """A mask, where little but the antialiased rims of the cut-outs is partly clear."""
    if color.values.shape[2] == 3 or color.values[..., 3].min() > 0.998:
        return "OPAQUE"
    opacity = color.values[..., 3]
    clear, partly = np.mean(opacity < 0.05), np.mean(abs(opacity - 0.5) <= 0.45)
    return "MASK" if partly < 0.5 * min(clear, np.mean(opacity > 0.95)) else "BLEND"
