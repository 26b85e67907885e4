"""One material's maps, packed into the images and the material files that an engine loads."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextvars import copy_context
from copy import copy
from functools import partial

import numpy as np

from ...backends.executors import pool
from ...errors.notices import warn
from ...images.maps import KINDS, LOBES, Map, packed_png
from ...shading.outputs import Outputs
from ...shading.parameters import Parameters
from . import manifest, material_files
from .baker import Baker
from .conversions import Converted, Floats, Inputs
from .displacement import DisplacedMesh
from .engines import ENGINES, Engine, Packing
from .material_files import MaterialTraits

PLAIN = Outputs(Parameters((), specular=1.0))
_OWN = "map "  # before a name in a `Packing`: that very map, whatever an engine has of the kind
_SCALED = "specular_color", "ior"  # the white of their images may stand for more than 1
_UNIFORM = 1 / 1024  # a map that varies by less is one number


class PackedMaps:
    """It is `complete` if it is for an engine, or has all maps. A `mesh` wears them in a .glb."""

    def __init__(
        self, baker: Baker, maps: dict[str, Map], complete: bool, mesh: DisplacedMesh | None = None
    ) -> None:
        self.baker, self.maps, self.complete, self.mesh = baker, maps, complete, mesh
        self._as_baked = {name: maps[name] for name in maps if name in baker.kept}
        for map in self._as_baked.values():
            map.values.flags.writeable = False  # a change could not reach the model's own image

    @property
    def kept(self) -> set[str]:
        """The maps in whose place the model keeps its own. One that was put back is not."""
        replaced = (name for name, map in self._as_baked.items() if self.maps[name] is not map)
        return set(self.baker.kept).difference(replaced)

    def files(self, stem: str, images: Mapping[str, bytes]) -> Iterator[tuple[str, bytes]]:
        """All but a .glb, a .mtlx and Blender's script, which may hold several materials."""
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
        inputs, kept = self.converted().values, self.kept
        slots = material_files.kept_slots(kept) if kept else ()
        usual = self._engines_files(inputs).items()
        packings = {name: x for name, x in usual if material_files.needs(name, slots)}
        packings |= self._own_files(inputs)
        with pool(self.baker.settings.workers) as threads:  # each with the context that warns
            encode = partial(self._encoded, inputs)
            jobs = {k: threads.submit(copy_context().run, encode, x) for k, x in packings.items()}
            return {name: job.result() for name, job in jobs.items()}

    def converted(self) -> Converted:
        """Its lobes, as the engine's inputs."""
        if self.baker.engine is None:
            return Converted()
        kinds = *LOBES, "roughness", "metallic"
        return self._engine.convert({kind: self._channels(kind) for kind in kinds})

    def _channels(self, kind: str) -> Floats:
        """A map's values, or the channels that it has everywhere."""
        inventory = self.baker.inventory
        if (map := self.maps.get(inventory.name_of(kind))) is not None:
            values = np.atleast_3d(map.values)
            return values[0, 0] if np.ptp(values, axis=(0, 1)).max() < _UNIFORM else values
        values = np.array(inventory.level(kind) or PLAIN.map(kind), np.float32)
        if kind == "anisotropy":
            values[:2] = 0.5 + 0.5 * values[:2] * (1, self.baker.green)
        return values

    def scales(self) -> dict[str, float]:
        """Of the maps as they are written."""
        written = {name: self._whole(_OWN + name) for name in self.maps}
        return self.baker.scales(written)

    def numbers(self) -> manifest.Scales:
        """For the .json: the scales, and the inputs that neither a map nor a material holds."""
        found: manifest.Scales = {**self.scales()}
        if not self._engine.material:
            inputs = self.converted().values
            packed = {x for each in self._engines_files(inputs).values() for x in _kinds(each)}
            for kind in (kind for kind in inputs if kind not in {*packed, *KINDS}):
                numbers = _mean(2 * inputs[kind] - 1 if kind == "tangent" else inputs[kind])
                found[kind] = numbers if numbers[1:] else numbers[0]
        return found

    def traits(self) -> MaterialTraits:
        scales, edges, inputs = self.scales(), self.maps["color"].edges, self.converted().values
        (thin,) = self.baker.inventory.level("thin") or (0,)
        return MaterialTraits(
            _alpha_mode(self.maps["color"]),
            self._glow,
            scales.get("height_scale", 0.0) / scales["width"] if "width" in scales else 0.0,
            (scales.get("height_black", 0.0), scales.get("height_white", 0.0)),
            (edges[0] == "wrapped", edges[1] == "wrapped"),
            {kind: _mean(values) for kind, values in inputs.items()},
            {kind: _brightest(inputs[kind]) for kind in _SCALED if kind in inputs},
            0.0 if thin > 0.5 else self.baker.canvas.thickness,
            frozenset(self._own_files(inputs)),
            thin > 0.5,
        )

    @property
    def _engine(self) -> Engine:
        return ENGINES[self.baker.engine] if self.baker.engine else Engine({})

    def _engines_files(self, inputs: Inputs) -> dict[str, Packing]:
        """A file of converted `inputs` is written if any of them varies."""

        def is_written(packing: Packing) -> bool:
            if _kinds(packing)[0] in KINDS:
                return not isinstance(packing, str) or packing in self.maps
            return any(x.ndim > 1 for kind, x in inputs.items() if kind in _kinds(packing))

        return {name: x for name, x in self._engine.files.items() if is_written(x)}

    def _own_files(self, inputs: Inputs) -> dict[str, Packing]:
        """The file's MAPS, or all maps if there is no engine. The engine's names come first."""
        usual = (name for name, x in self._engine.files.items() if _kinds(x)[0] in KINDS)
        taken = {name.lower() for name in (*usual, *self._engines_files(inputs))}
        own = self.baker.inventory.file.extras if self.baker.engine else self.maps
        return {f"{k}_map" if k in taken else k: _OWN + k for k in self.maps if k in own}

    def _whole(self, packing: str) -> Map:
        if packing in ("emission", f"{_OWN}emission") and self.complete and self._glow > 1:
            dimmed = copy(self.maps["emission"])
            dimmed.levels = 0.0, self._glow
            return dimmed
        return self.maps[packing.removeprefix(_OWN)]

    def _encoded(self, inputs: Inputs, packing: Packing) -> bytes:
        if isinstance(packing, str) and packing not in inputs:
            return self._whole(packing).encode()
        kinds, size = _kinds(packing), self.maps["color"].values.shape[:2]
        # What a set lacks is open and no metal.
        parts: dict[str | None, Floats | float] = {None: 0, "occlusion": 1, "metallic": 0}
        parts.update((kind, np.atleast_3d(map.values)) for kind, map in self.maps.items())
        parts.update(inputs.items())
        parts.update((x, inputs[x] / _brightest(inputs[x])) for x in _SCALED if x in kinds)
        if "smoothness" in kinds:
            parts["smoothness"] = 1 - parts["roughness"]
        blocks = (np.atleast_1d(np.asarray(parts[kind], np.float32)) for kind in kinds)
        planes = [np.broadcast_to(plane, size) for x in blocks for plane in np.moveaxis(x, -1, 0)]
        return packed_png("color" if kinds[0] in ("specular_color", "sheen") else "packed", planes)

    @property
    def _glow(self) -> float:
        peak = float(self.maps["emission"].values.max()) if "emission" in self.maps else 0.0
        return max(float(f"{peak:.4g}"), 1.0)


def _kinds(packing: Packing) -> tuple[str | None, ...]:
    return (packing,) if isinstance(packing, str) else packing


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
