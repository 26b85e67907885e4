"""The files that `pyrt bake` writes for one slice or one model."""

import math
from argparse import Namespace
from pathlib import Path
from typing import cast

import numpy as np

from ..api.baking import MapSet, manifest
from ..api.baking.bakes import Bake
from ..api.baking.engines import ENGINES
from ..api.baking.options import BakeOptions
from ..api.baking.sets import key_of, save_loose
from ..api.renderer import Work
from ..backends.driver import Progress
from ..errors import checks
from ..images import bitmap, files
from ..images.maps import Map
from . import guard, sweeps
from .arguments import given, is_folder, is_on, output_path
from .console import note, progress_bar

MOST_SHARED = 4097**2  # texels. Larger loose maps are baked one by one, to hold one at a time.
BUNDLES = "zip", "glb"

_PASSED = BakeOptions.__annotations__.keys() - {"executor", "progress"}
_NEW_UVS = "The maps lie on new UVs. {} is the model with those."


def is_chosen(arguments: Namespace) -> bool:
    """Whether the command says what to make. If not, a model may be given all its maps."""
    return bool(arguments.map) or arguments.engine is not None or is_on(arguments, "sheet")


def bake_of(
    arguments: Namespace, work: Work, variant: sweeps.Variant, size: tuple[int, int] | None = None
) -> Bake:
    own = {"seed": variant.seed, "params": variant.params}
    options = cast(BakeOptions, {**given(arguments, *_PASSED), **work, **own})
    return Bake(arguments.file, size or arguments.size, options)


def write(arguments: Namespace, work: Work) -> list[str]:
    """Bakes each variant, and prints the paths of its files. Returns the maps' names."""
    if is_on(arguments, "sheet"):
        return _write_sheets(arguments, work)
    bundled = files.format_of(Path(arguments.output or "")) in BUNDLES
    writer = _write_set if arguments.engine is not None or bundled else _write_maps
    every = sweeps.variants(arguments)
    for variant in every:
        with sweeps.compiling(variant, every):
            bake = bake_of(arguments, work, variant)
            kinds = writer(arguments, bake, variant.suffix, [each.suffix for each in every])
    # What paints over a model has that model's relief, so it is not told that it has none.
    return [*kinds, "normal"] if arguments.engine and bake.inventory.form.covers else kinds


def checked_engine(arguments: Namespace) -> str:
    """The one that `--for` names, or else that of a .glb."""
    named = "gltf" if arguments.engine is None else arguments.engine
    engine = checks.choice("--for", named, list(ENGINES))
    own = ENGINES[engine].convention
    if arguments.map or (arguments.convention or own).strip().lower() != own:
        raise ValueError(
            f"{engine} has its own maps and {own} normals. Leave out --map and --convention."
        )
    return engine


def _bake(arguments: Namespace, bake: Bake, kinds: list[str] | None, title: str) -> MapSet:
    with progress_bar(title) as progress:
        return bake.maps(kinds, arguments.engine, progress)


def _write_sheets(arguments: Namespace, work: Work) -> list[str]:
    from . import sheets  # other commands do not wait for Pillow

    kinds: dict[str, None] = {}

    def draw(variant: sweeps.Variant, size: tuple[int, int], progress: Progress) -> MapSet:
        bake = bake_of(arguments, work, variant, size)
        bake.finds_edges = False
        # The main map can change with a parameter, and a sheet compares like with like.
        maps = bake.maps(arguments.map or list(kinds) or None, None, progress)
        kinds.update(dict.fromkeys(each.kind for each in maps.values()))
        return maps

    sheets.write(arguments, bake_of(arguments, work, sweeps.variants(arguments)[0]).size, draw)
    return list(kinds)


def _write_set(arguments: Namespace, bake: Bake, suffix: str, every: list[str]) -> list[str]:
    """An engine's files into a folder, or a set into one file. Returns the maps' names.

    `suffix` ends the stem of this variant, and is one of `every`.
    """
    name, path = arguments.file.name + suffix, Path(arguments.output or "").expanduser()
    format = "" if path.is_dir() else files.format_of(path)
    if arguments.engine is not None or format == "glb":
        engine = arguments.engine = checked_engine(arguments)
        if format in Map.FORMATS or (format == "glb" and engine != "gltf"):
            raise ValueError(f"Cannot write {path}: a set for {engine} is a folder, or a .zip.")
    if format in BUNDLES:
        guard.reserve(path.with_stem(path.stem + each) for each in every)
        path = files.check_path(path.with_stem(path.stem + suffix))
    else:
        path.mkdir(parents=True, exist_ok=True)
        files.check_writable(path / f"{name}.png")
    kinds = None if arguments.engine else bake.names(arguments.map or ["all"])
    guard.review()  # the texture has now run
    if kinds and "height" in bake.kinds(kinds):
        bake.check_levels()
    baked = _bake(arguments, bake, kinds, name)

    def save(stem: str) -> list[Path]:
        baked.name = stem
        return baked.save(path)

    written = guard.stepping_aside(name, save)
    print(*written, sep="\n")
    kinds = list(dict.fromkeys(each.kind for each in baked.values()))
    heights = (each for each in baked.values() if each.kind == "height")
    places = (
        each for each in written if each.name.lower().endswith(("_height.png", "_relief.png"))
    )
    for height in heights:
        _remark(height, next(places, Path("height.png")), arguments)
    for model in (each for each in written if each.name.endswith("_model.glb")):
        note(_NEW_UVS.format(model.name))
    return kinds


def _write_maps(arguments: Namespace, bake: Bake, suffix: str, every: list[str]) -> list[str]:
    """Loose maps, which replace the old ones together."""
    file, output = arguments.file, Path(arguments.output or "").expanduser()
    named, bake.finds_edges = not is_folder(arguments.output), False
    format, folder = (files.format_of(output), output.parent) if named else ("png", output)
    if not named:
        folder.mkdir(parents=True, exist_ok=True)
    files.check_writable(output if named else folder / f"{file.name}_color.png", Map.FORMATS)
    names, kinds, size = bake.names(arguments.map), bake.kinds(arguments.map), bake.size
    for kind in kinds:
        bitmap.check_fit(format, size, grey=bake.inventory.depth(kind) == 1)
    if "height" in kinds and format not in bitmap.FLOAT:
        bake.check_levels()
    listed = "all" in names or (len(kinds) > 1 and "height" in kinds)
    sets = bake.sets(several=len(kinds) > 1)
    keys = [key_of(name, kind) for name in sets for kind in kinds]

    def planned(stem: str) -> dict[str, Path]:
        """Each map's path, and under "" the manifest's, if there is one."""
        bare, ending = named and len(kinds) == 1, output.suffix if named else ".png"
        paths = {
            k: folder / f"{stem}{'' if bare else '_' + k.replace('/', '_')}{ending}" for k in keys
        }
        return paths | ({"": folder / manifest.name_of(stem, format=format)} if listed else {})

    def checked(stem: str) -> tuple[str, dict[str, Path]]:
        return stem, {kind: files.check_path(path) for kind, path in planned(stem).items()}

    if named:
        guard.reserve(path for each in every for path in planned(output.stem + each).values())
        stem, paths = checked(output.stem + suffix)
    else:
        stem, paths = guard.stepping_aside(file.name + suffix, checked)
        guard.reserve(paths.values())
    title = paths[kinds[0]].name if len(kinds) == 1 else file.name + suffix
    model, scales = None, {name: manifest.Scales() for name in sets}
    together = bake.fitted or math.prod(size) <= MOST_SHARED  # a model's maps share their UVs
    with files.Batch() as batch:
        for group in [names or kinds] if together else ([k] for k in kinds):
            maps = _bake(arguments, bake, group, title)
            model = model or maps.unwrapped()
            for name, own in save_loose(maps, batch, paths, format in bitmap.FLOAT).items():
                scales[name] |= own
            for key, baked in maps.items():
                _remark(baked, paths[key], arguments)
            del maps, baked  # before the next ones take as much memory
        if model:
            path = output_path(f"{folder}/", stem, "_model.glb")
            batch.write(path, model)
            note(_NEW_UVS.format(path.name))
            manifest.note_orphans(path, batch)
        if listed:
            manifest.record(batch, paths[""], scales, bake.model_name, complete="all" in names)
    print(*batch.written, sep="\n")
    return kinds


def _remark(baked: Map, path: Path, arguments: Namespace) -> None:
    format = files.format_of(path)
    if baked.kind == "height" and format in bitmap.EIGHT_BIT:
        note(f"{path.name} has only 256 heights. PNG, TIFF and .r16 have 65,536.")
    if format in bitmap.RAW:
        height, width = baked.values.shape
        note(f"{path.name} is {width}×{height}, 16-bit, little-endian, top row first.")
    if format not in bitmap.FLOAT:
        if baked.levels != (0, 1):
            ends = "black is {:.7g} and white is {:.7g}".format(*baked.levels)
            if arguments.model is not None:
                ends += ", in units of half the model's length"
            elif not (arguments.levels or baked.caveat or baked.edges != ("open", "open")):
                ends += ". Give neighbouring tiles the same --levels"
            note(f"In {path.name}, {ends}.")
        low, high = float(baked.values.min()), float(baked.values.max())
        black, white = sorted(baked.levels)
        if baked.kind != "color" and max(black - low, high - white) > (white - black) / 512:
            note(f"{path.name} clips values that run from {low:.4g} to {high:.4g}. EXR keeps them.")
    if all(np.all(row == baked.values[0, 0]) for row in baked.values):
        note(f"{path.name} has one value throughout.")
