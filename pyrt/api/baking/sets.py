"""Several maps of one texture, and the files that they make for an engine."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from pathlib import Path

from ...images import files
from ...images.maps import Map
from ...scene.models.asset import writing
from ...scene.models.asset.document import Json
from ...scene.models.asset.gltf_materials import Coat
from . import blender, manifest, material_files, materialx
from .packing import PackedMaps


def key_of(material: str, kind: str) -> str:
    return f"{material}/{kind}" if material else kind


class MapSet(Mapping[str, Map]):
    """Maps by their names. Put a changed one back before saving: `s["height"] = ....blurred(2)`.

    Where a model's `materials` have maps of their own, the names are like "Wheel/height".
    `name` begins each file's name.
    """

    def __init__(self, packed: Mapping[str, PackedMaps], name: str, model: str | None) -> None:
        self._packed, first = dict(packed), next(iter(packed.values()))
        self.name, self.engine = name.strip("<>"), first.baker.engine
        self.materials = tuple(filter(None, packed))
        self._model = model  # its name
        self._complete = first.complete

    def __getitem__(self, key: str) -> Map:
        material, _, kind = str(key).rpartition("/")
        if material not in self._packed:
            raise KeyError(f"{key}: this set's maps are {', '.join(self)}")
        return self._packed[material].maps[kind]

    def __setitem__(self, key: str, map: Map) -> None:
        if not isinstance(map, Map) or map.values.shape != self[key].values.shape:
            raise ValueError(f"{key} must be a map with the size and channels of {self[key]}.")
        material, _, kind = key.rpartition("/")
        self._packed[material].maps[kind] = map

    def __iter__(self) -> Iterator[str]:
        return (key_of(name, kind) for name, own in self._packed.items() for kind in own.maps)

    def __len__(self) -> int:
        return sum(len(own.maps) for own in self._packed.values())

    def __repr__(self) -> str:
        return f"<pyrt.MapSet {self.name}: {', '.join(self)}>"

    def save(self, path: files.PathLike) -> list[Path]:
        """Writes its files into a folder or a .zip, or just the .glb. Returns their paths.

        If it fails or is stopped, the files that were there stay as they were.
        """
        path = Path(path).expanduser()
        with files.Batch() as batch:
            if files.format_of(path) in ("zip", "glb") and not path.is_dir():
                batch.write(path, self.encode(files.format_of(path)))
            else:
                path.mkdir(parents=True, exist_ok=True)
                for name, content in self._contents():
                    batch.write(path / name, content)
                if scales := self._scales():
                    listing = path / manifest.name_of(self.name, self.engine)
                    manifest.record(batch, listing, scales, self._model, self._complete)
                manifest.note_orphans(path / f"{self.name}_model.glb", batch)
        return list(batch.written)

    def encode(self, format: str = "zip") -> bytes:
        """The bytes of a .zip of all its files, or of the .glb."""
        format = format.lstrip(".").lower()
        if format == "glb" and self.engine == "gltf":
            return self._painted({name: own.images() for name, own in self._packed.items()})
        if format != "zip":
            raise ValueError('A set encodes as "zip", or as "glb" if baked with engine="gltf".')
        return files.zipped(self.files())

    def files(self) -> Iterator[tuple[str, bytes]]:
        """Each file's name and bytes. The last is the .json, if it is complete or has a height."""
        digests = {}
        for name, content in self._contents():
            digests[name] = manifest.digest(content)
            yield name, content
        if scales := self._scales():
            listing = manifest.name_of(self.name, self.engine)
            yield listing, manifest.encode(scales, digests, self._model)

    def _scales(self) -> dict[str, manifest.Scales]:
        """Each material's, if the set has a .json."""
        listed = self._complete or any(map.kind == "height" for map in self.values())
        return {name: own.numbers() for name, own in self._packed.items() if listed}

    def _contents(self) -> Iterator[tuple[str, bytes]]:
        images = {name: own.images() for name, own in self._packed.items()}
        for name, own in self._packed.items():
            yield from own.files(self._stem(name), images[name])
        if self.engine == "gltf":
            yield f"{self.name}.glb", self._painted(images)
        elif model := self.unwrapped():
            yield f"{self.name}_model.glb", model
        if self.engine == "blender":
            yield f"{self.name}.blender.py", self._blender_script(images).encode()
        elif self.engine == "materialx":
            yield f"{self.name}.mtlx", self._materialx(images)

    def _materialx(self, images: Mapping[str, Mapping[str, bytes]]) -> bytes:
        sets = {}
        for name, own in self._packed.items():
            stem, slots = self._stem(name), own.baker.canvas.slots()
            sets[stem] = materialx.Described(own.names(stem, images[name]), own.traits(), slots)
        return materialx.document(sets)

    def _blender_script(self, images: Mapping[str, Mapping[str, bytes]]) -> str:
        sets = {}
        for name, own in self._packed.items():
            stem, canvas = self._stem(name), own.baker.canvas
            sets[stem] = blender.described(
                own.names(stem, images[name]), own.traits(), canvas.slots()
            )
        model = f"{self.name}_model.glb" if self.has_new_uvs else None
        return blender.script(sets, canvas.slots(everywhere=True), model)

    @property
    def is_blended(self) -> bool:
        """Whether its edges were faded into each other, to make it tile."""
        return any(own.baker.canvas.blended for own in self._packed.values())

    @property
    def has_new_uvs(self) -> bool:
        """Whether the model was unwrapped, so that the maps do not fit its own UVs."""
        return any(own.baker.canvas.fresh for own in self._packed.values())

    def unwrapped(self) -> bytes | None:
        """The .glb of a model that got new UVs, with blank materials for these maps."""
        if not self.has_new_uvs:
            return None
        blank = {"pbrMetallicRoughness": {"metallicFactor": 0}}
        stems = {name: self._stem(name) for name in self._packed}
        worn = {
            k: {"name": stem, "extras": {blender.MARK: stem}, **blank} for k, stem in stems.items()
        }
        return self._glb(worn, tangents=True)  # a normal map may be baked later

    def _stem(self, material: str) -> str:
        return f"{self.name}_{material}" if material else self.name

    def _painted(self, images: Mapping[str, Mapping[str, bytes]]) -> bytes:
        packed = self._packed.items()
        worn = {k: material_files.gltf(self._stem(k), images[k], v.traits()) for k, v in packed}
        return self._glb(worn)

    def _glb(self, worn: Mapping[str, Json], tangents: bool = False) -> bytes:
        coats = {}
        for name, said in worn.items():
            own = self._packed[name]
            if own.mesh:  # such a bake has one set
                return writing.glb(own.mesh.dressed(self.name, said))
            kept = material_files.kept_slots(own.kept)
            directed = own.maps.keys() & {"normal", "anisotropy"} - kept
            covers = own.baker.inventory.form.covers and self.engine == "gltf"
            coats[own.baker.canvas] = Coat(said, tangents or bool(directed), kept, covers)
        return writing.glb(next(iter(coats)).dressed(self.name, coats))


def save_loose(
    maps: MapSet, batch: files.Batch, paths: Mapping[str, Path], floats: bool
) -> dict[str, manifest.Scales]:
    """Writes each map, unpacked, to the path for its name. Returns each material's scales."""
    for key, map in maps.items():
        map._save_in(batch, paths[key])
    return {name: {**own.baker.scales(own.maps, floats)} for name, own in maps._packed.items()}
