"""Bakes any number of a texture's maps in one kernel, and makes each of its channels' means."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...backends.driver import Driver, Progress, warn_of_range
from ...backends.executors import pool
from ...backends.film import Film
from ...images import alpha
from ...images.filters import Floats
from ...images.maps import LOBES, SRGB, Map
from ...library.seams import SeamBlend
from ...library.slices import MapAt
from ...maths.functions import mix
from ...shading.materials import Diffuse
from . import adaptive, cubature
from .adaptive.ranking import Channel, ranked, with_gaps
from .adaptive.sampling import Resampler
from .canvas import Canvas
from .displacement import DisplacedMesh, displaced
from .engines import ENGINES, ORM
from .inventory import Inventory, need_levels
from .job import BakeJob, MapReader, MapSpec
from .options import BakeSettings

RELIEF = 0.05  # the height of white, in scene units, where a colour stands in for the height

_ROWS = 8  # at a time, so that the temporaries stay in cache
_STEPS = 10_000  # of progress, where the samples to come are not known
_OWN_LEVELS = (
    "Black and white are this map's own lowest and highest points, so a neighbouring tile will not "
    "meet it. Give all tiles the same --levels (levels= in Python), or write EXR."
)


class Layout(NamedTuple):
    """What one set has, and where."""

    inventory: Inventory
    canvas: Canvas
    kept: frozenset[str] = frozenset()  # the maps in whose place a model keeps its own


@dataclass
class Baker:
    inventory: Inventory
    canvas: Canvas
    settings: BakeSettings
    engine: str | None
    progress: Progress | None
    kept: frozenset[str] = frozenset()  # as in `Layout`
    finds_edges: bool = True  # as in `Bake`

    @property
    def relief(self) -> float:
        """What a height is multiplied by, to be in scene units."""
        if self.settings.strength is not None:
            return self.settings.strength
        if self.inventory.has_height:
            return 1.0
        # As in a render, an engine's material is then smooth, and so is one that has a normal.
        return (
            0.0 if self.engine or self.inventory.has_tilt or self.inventory.form.covers else RELIEF
        )

    def scales(self, maps: Mapping[str, Map], floats: bool = False) -> dict[str, float]:
        """What the files of these maps cannot hold. Lengths are in the units of what wears them."""
        unit, span, scales = self.canvas.unit, self.canvas.span, {}
        if span:
            scales["width"] = span * unit
        if "height" in maps:
            ends = (0.0, 1.0) if floats else maps["height"].levels
            black, white = (maps["height"].as_baked(end) * self.relief * unit for end in ends)
            scales |= {"height_black": black, "height_white": white, "height_scale": white - black}
        if "emission" in maps:
            scales["emission_strength"] = 1.0 if floats else maps["emission"].levels[1]
        return scales

    def maps(self, kinds: Sequence[str]) -> dict[str, Map]:
        wanted = [part for kind in kinds for part in (ORM if kind == "orm" else [kind])]
        # A model or a material has an occlusion of its own, which only a true height adds to.
        inventory, raised = self.inventory, self.inventory.has_height or self.settings.strength
        own = inventory.has_occlusion or self.canvas.own_map("occlusion") is not None
        derived = "occlusion" in wanted and "occlusion" not in self.kept and (not own or raised)
        sampled = dict.fromkeys([*wanted, "height"] if derived else wanted)
        if not own:
            sampled.pop("occlusion", None)
        tilted = ["tilt"] if "normal" in sampled and inventory.has_tilt else []
        with inventory.file.explained():
            specs = [*map(self._spec, sampled), *(self._own_spec(kind) for kind in tilted)]
            means = self._means(specs, self.canvas)
            if "normal" in sampled:
                slopes = means[list(sampled).index("normal")]
                _to_normals(slopes, self.relief, means[-1] if tilted else None, self.green)
            maps = dict(zip(sampled, map(self._map, specs, means), strict=False))
        if derived:
            relief = self._occlusion(maps["height"])
            relief.values *= maps["occlusion"].values if own else 1
            maps["occlusion"] = relief
        if "orm" in kinds:
            maps["orm"] = orm = Map("orm", np.stack([maps[kind].values for kind in ORM], axis=-1))
            edges = {maps[kind].edges for kind in ORM}
            orm.edges = edges.pop() if len(edges) == 1 else orm.edges
        return {kind: maps[kind] for kind in kinds}

    def displaced(self, kinds: Sequence[str]) -> tuple[dict[str, Map], DisplacedMesh]:
        """The maps, whose normals hold only the slopes that the mesh lacks, and that mesh."""
        maps, cells = self.maps([*kinds, "height"]), self.settings.mesh_size
        return maps, displaced(self.canvas, maps.pop("height"), self.relief, maps["normal"], cells)

    @property
    def green(self) -> float:
        """1 where a map's green points up, and −1 where it points down."""
        convention = ENGINES[self.engine].convention if self.engine else self.settings.convention
        return 1 if convention == "opengl" else -1

    def _spec(self, name: str) -> MapSpec:
        inventory = self.inventory
        if (kind := inventory.kind_of(name)) is None:
            return self._fitted(MapSpec(name, inventory.depth(name), inventory.extra(name)))
        if kind == "occlusion" and not inventory.has_occlusion:
            return self._fitted(MapSpec(kind, 1, self.canvas.own_map(kind)))
        if kind == "normal" and not self.relief:
            return MapSpec(kind, 3, Diffuse(0.0))
        return self._own_spec(kind)

    def _own_spec(self, kind: str) -> MapSpec:
        depth = 2 if kind == "tilt" else self.inventory.depth(self.inventory.name_of(kind))
        return self._fitted(MapSpec(kind, depth))

    def _fitted(self, spec: MapSpec) -> MapSpec:
        """To the canvas, whose edges may be blended, and on which a height may have steps."""
        if self.canvas.blended:
            spec = spec._replace(blend=SeamBlend(self.canvas.blended, self._read(spec)))
        stepped = spec.kind == "normal" and self.canvas.has_steps(self._read(spec))
        return spec._replace(stepped=stepped)

    def _read(self, spec: MapSpec) -> MapAt:
        return partial(MapReader(self.inventory.material, self.canvas).value, spec)

    def _means(self, specs: Sequence[MapSpec], canvas: Canvas) -> list[Floats]:
        """Views of one film, which each map then changes in place."""
        ends = np.cumsum([spec.depth for spec in specs]).tolist()
        adapts = self.settings.adapts and math.prod(canvas.film) >= adaptive.FEWEST_TEXELS
        adapts &= not canvas.shares_levels  # neighbours must find the same bits around their edge
        reader = MapReader(self.inventory.material, canvas, specs)
        job = BakeJob(reader, 1 if adapts else self.settings.samples)
        film = Film(*canvas.film, ends[-1], planar=len(specs) > 1)
        file, audited = self.inventory.file, self.inventory.audited
        graphs = {spec.kind if spec.own and spec.kind in file.extras else None for spec in specs}
        driver = Driver(job, **self.settings.work, audit=not (file.bundled or graphs <= audited))
        audited |= graphs
        if adapts:
            means = canvas.developed(self._adapted(driver, job, film, specs))
        else:
            driver.render(film, self.settings.samples, self.progress)
            means = canvas.developed(film.develop(last=True))
        pairs = zip(specs, ends, strict=True)
        return [means[..., end - spec.depth : end] for spec, end in pairs]

    def _adapted(
        self, driver: Driver, job: BakeJob, film: Film, specs: Sequence[MapSpec]
    ) -> Floats:
        """The film's means, from as many samples as each texel needs."""

        def within(first: float, last: float) -> Progress | None:
            report = self.progress
            return report and (
                lambda done, total: report(round(_STEPS * mix(first, last, done / total)), _STEPS)
            )

        driver.expect(film.pixels * adaptive.EXPECTED_SAMPLES)
        driver.render(film, 1, within(0, adaptive.CENTRES))
        canvas, covered = job.integrator.canvas, job.integrator.canvas.covered
        centres = np.moveaxis(canvas.developed(film.sums.reshape(film.shape)), 2, 0)
        runs = centres.reshape(len(centres), -1, copy=False)

        channels = list(self._channels(specs, centres))
        with pool(self.settings.workers) as threads:
            ranks = ranked(centres, channels, threads)
            ranks = ranks if covered is None else with_gaps(ranks, covered)
            sample = Resampler(driver, job, runs, threads, within)
            rules = cubature.choices(any(spec.stepped for spec in specs))
            adaptive.Refiner(centres, ranks, channels, sample, threads).run(rules)
        if self.progress:
            self.progress(_STEPS, _STEPS)
        if covered is not None:
            film.sums[: len(covered)] = runs[:, covered].T
        return film.sums.reshape(film.shape)

    def _channels(self, specs: Sequence[MapSpec], centres: Floats) -> Iterator[Channel]:
        planes = iter(centres[:, ::7, ::7])
        for k, spec in enumerate(specs):
            own = [next(planes) for _ in range(spec.depth)]
            curve, black, gain = "color" if spec.kind in SRGB else "plain", 0.0, 1.0
            if spec.kind in ("normal", "tilt"):
                curve, gain = "slope", self.relief if spec.kind == "normal" else 1.0
            elif spec.kind in ("height", "ior", "anisotropy", *self.inventory.file.extras):
                found = min(float(x.min()) for x in own), max(float(x.max()) for x in own)
                black, white = (spec.kind == "height" and self.settings.levels) or found
                curve, gain = "plain", 1 / (white - black or 1)  # these have any range
            yield from [Channel(k, curve, black, gain)] * spec.depth

    def _map(self, spec: MapSpec, means: Floats) -> Map:
        kind = spec.kind
        if spec.depth == 4:
            for row in means:
                row[:] = alpha.straight(row)
        if kind == "anisotropy" and not spec.own:
            _to_directions(means, self.green)
        elif kind == "color":
            warn_of_range(means)
        values = means[..., 0] if spec.depth == 1 else means
        result = Map("extra" if spec.own and kind in LOBES else kind, values)
        if kind == "ior" and not spec.own:
            result.levels = 1.0, max(float(values.max()), 2.0)
        if self.finds_edges or kind == "height":
            result.edges = self.canvas.edges(self._read(spec))
        if kind == "height":
            given, in_units = self.settings.levels, self.inventory.has_height
            result.levels = given or _levels(values, in_units)
            own = not given and result.levels != (0, 1)
            if self.canvas.shares_levels and (own or (not given and in_units)):
                result.unshared = result.levels, need_levels(*result.levels)
            elif own and self.canvas.neighboured:
                result.caveat = _OWN_LEVELS
        return result

    def _occlusion(self, heights: Map) -> Map:
        relief, quiet = np.float32(self.relief), replace(self, progress=None)

        def bake(canvas: Canvas) -> Floats:
            with self.inventory.file.explained():
                return quiet._means([self._spec("height")], canvas)[0][..., 0] * relief

        values = self.canvas.occlusion(
            heights.values if relief == 1 else heights.values * relief,
            heights.edges,
            bake,
            self.settings.workers,
        )
        result = Map("occlusion", values)
        result.edges = heights.edges
        return result


def _levels(heights: NDArray[np.float32], in_units: bool) -> tuple[float, float]:
    low, high = float(heights.min()), float(heights.max())
    if low >= 0 and high <= 1 and (low == high or not in_units):
        return 0.0, 1.0
    return (low, high) if low < high else (low - 1, high + 1)


def _to_normals(slopes: Floats, strength: float, tilts: Floats | None, green: float) -> None:
    """In place. Slopes are averaged over a texel first, so they are those of the height map."""
    for top in range(0, len(slopes), _ROWS):
        band = slopes[top : top + _ROWS]
        x, y = (band[..., k] * np.float64(-strength) for k in (0, 1))
        if tilts is not None:
            x, y = x + tilts[top : top + _ROWS, :, 0], y + tilts[top : top + _ROWS, :, 1]
        z = 0.5 / np.sqrt(x * x + y * y + 1)
        band[..., 0], band[..., 1], band[..., 2] = 0.5 + x * z, 0.5 + green * y * z, 0.5 + z


def _to_directions(means: Floats, green: float) -> None:
    """In place. The first two channels become a unit vector, held as a normal's are."""
    for row in means:
        angles = np.arctan2(green * row[:, 1], row[:, 0])
        row[:, 0], row[:, 1] = 0.5 + 0.5 * np.cos(angles), 0.5 + 0.5 * np.sin(angles)
