"""`pyrt bake`."""

import math
from argparse import ArgumentTypeError, Namespace
from pathlib import Path
from typing import cast

import numpy as np

from ..api.baking import MapSet, manifest
from ..api.baking.baker import RELIEF
from ..api.baking.bakes import Bake
from ..api.baking.engines import ENGINES
from ..api.baking.options import MAX_SAMPLES, BakeOptions, switch
from ..api.baking.sets import key_of, save_loose
from ..errors import checks
from ..images import files, raster
from ..images.maps import KINDS, Map
from ..library.params import SAMPLES, SEED, Param
from . import guard
from .arguments import (
    Commands,
    add_command,
    add_file,
    add_model,
    add_work,
    given,
    is_folder,
    note_idle_seed,
    output_path,
)
from .console import note, progress_bar, working

EXAMPLES = """\
pyrt bake marble                         writes marble_color.png
pyrt bake wood.py --map all --seamless --size 2048
pyrt bake rust --for godot -o rust/      the maps, packed, and rust.tres
pyrt bake rust -o rust.glb               a lit sample, for any glTF viewer
pyrt bake rust --model robot.obj -o rusty.glb
pyrt bake granite --seed 0:4             four variants
pyrt bake terrain --map height -o terrain.exr
pyrt bake granite --map normal --convention directx
pyrt bake moon --projection equirectangular
pyrt bake rings                          with alpha"""

MAX_VARIANTS = 1000
MOST_SHARED = 4097**2  # texels. Larger loose maps are baked one by one, to hold one at a time.

_ONLY_FOR = {
    "levels": ["height"],
    "strength": ["normal", "occlusion", "orm"],
    "convention": ["normal"],
}
_PASSED = BakeOptions.__annotations__.keys() - {"executor", "progress"}
_BUNDLES = "zip", "glb"
_NEW_UVS = "The maps lie on new UVs. {} is the model with those."


def add(commands: Commands) -> None:
    said = "write texture maps, or a set of them for a game engine"
    more = "The formats are PNG, JPEG, WebP, TIFF, TGA, EXR, .npy and .r16; .zip or .glb for a set."
    parser = add_command(commands, "bake", run, said, EXAMPLES, more)
    add_file(parser)
    said = "goes to a parameter named seed; 0:4 writes variants 0, 1, 2 and 3"
    parser.add_argument("--seed", type=_seeds, metavar="N|A:B", help=said)
    parser.add_argument(
        "--map",
        action="append",
        metavar="NAMES",
        help=f"{', '.join(KINDS)}, or one in the file's MAPS; several with commas, or all (color)",
    )
    said = f"the files that one of {', '.join(ENGINES)} loads"
    parser.add_argument("--for", dest="engine", metavar="ENGINE", help=said)
    for name, metavar, said in (
        ("size", "WxH", "such as 512, 2k or 1920x1080 (1024)"),
        ("projection", "NAME", "flat or equirectangular (flat, except for a planet)"),
        ("plane", "NAME", "xz, xy or yz"),
        ("extent", "N", "units along the shorter side, or WxH; a sphere's diameter"),
        ("offset", "N", "the place on the third axis, or the centre as X,Y,Z"),
        ("convention", "NAME", "of normals: opengl, with green up, or directx (opengl)"),
        ("levels", "BLACK,WHITE", "the values at the ends of a height PNG"),
    ):
        parser.add_argument(f"--{name}", metavar=metavar, help=said)
    said = "make the map tile (as a flat set for an engine does by default)"
    parser.add_argument("--seamless", action="store_true", default=None, help=said)
    parser.add_yielding("--no-seamless", help="leave a set for an engine as the slice has it")
    said = "put the outer texels on the edges, so that terrain tiles share them"
    parser.add_yielding("--shared-edges", help=said)
    parser.add_number(
        "--strength",
        param=Param("strength", "float", 1.0, limited=False),
        help=f"multiplies the height for normals (1, or {RELIEF} where the colour stands in)",
    )
    samples = SAMPLES._replace(high=MAX_SAMPLES)
    parser.add_number("--samples", param=samples, help="points a pixel; 1 is its centre (16)")
    add_model(parser)
    parser.add_yielding("--unwrap", help="gives the model new UVs, even if its own would serve")
    parser.add_yielding("--no-unwrap", help="keeps the model's UVs, even where they overlap")
    add_work(parser)


def _seeds(text: str) -> int | range:
    first, colon, last = text.partition(":")
    try:
        if not colon:
            return int(SEED.parse(text))
        seeds = range(SEED.parse(first.strip() or 0), SEED.parse(last))
    except ValueError as error:
        raise ArgumentTypeError(f"{str(error).rstrip('.')}, or a range such as 0:4") from None
    if not 1 <= len(seeds) <= MAX_VARIANTS:
        raise ArgumentTypeError(
            f"a range holds 1 to {MAX_VARIANTS} seeds, without its end: 0:4 is 0, 1, 2 and 3"
        )
    return seeds


def run(arguments: Namespace) -> None:
    file, seeds = arguments.file, arguments.seed
    variants = isinstance(seeds, range)
    if variants and ("seed" not in file.values() or "seed" in arguments.params):
        raise ValueError(
            f"Variants would all be the same: {file.name} needs a parameter named seed, as in "
            "`def texture(p, seed=0)`, that --set does not fix."
        )
    arguments.seamless, arguments.unwrap = (
        _either_way(arguments, x) for x in ("seamless", "unwrap")
    )
    # A texture with a flag named seamless takes --no-seamless, which then has both meanings.
    if not arguments.seamless and arguments.params.get("seamless") == "false":
        arguments.seamless = False
    format = files.format_of(Path(arguments.output or ""))
    if format == "gltf":
        raise ValueError(
            f"Cannot write {arguments.output}: glTF is written as one file. End it in .glb."
        )
    write = _write_set if arguments.engine is not None or format in _BUNDLES else _write_maps
    suffixes = {seed: f"_{seed}" for seed in seeds} if variants else {seeds: ""}
    for seed, suffix in suffixes.items():
        with working(arguments) as work:
            options = cast(BakeOptions, {**given(arguments, *_PASSED), **work, "seed": seed})
            bake = Bake(file, arguments.size, options)
            kinds = write(arguments, bake, suffix, list(suffixes.values()))
    note_idle_seed(arguments)
    for option in given(arguments, *_ONLY_FOR):
        if not set(_ONLY_FOR[option]) & set(kinds):
            note(f"--{option} changes nothing without --map {_ONLY_FOR[option][0]}.")
    if arguments.engine and (advice := ENGINES[arguments.engine].advice):
        note(advice)


def _either_way(arguments: Namespace, name: str) -> bool | None:
    """From --NAME and --no-NAME. None leaves it to `bake`."""
    wanted, refused = (switch(vars(arguments), x) for x in (name, f"no_{name}"))
    if wanted and refused:
        raise ValueError(f"Give --{name} or --no-{name}, and not both.")
    return False if refused else wanted


def _bake(arguments: Namespace, bake: Bake, kinds: list[str] | None, title: str) -> MapSet:
    with progress_bar(title) as progress:
        return bake.maps(kinds, arguments.engine, progress)


def _write_set(arguments: Namespace, bake: Bake, suffix: str, every: list[str]) -> list[str]:
    """An engine's files into a folder, or a set into one file. Returns the maps' names.

    `suffix` ends the stem of this variant, and is one of `every`.
    """
    name, path = arguments.file.name + suffix, Path(arguments.output or "").expanduser()
    format = "" if path.is_dir() else files.format_of(path)
    if arguments.engine is not None or format == "glb":
        given_engine = "gltf" if arguments.engine is None else arguments.engine
        engine = arguments.engine = checks.choice("--for", given_engine, list(ENGINES))
        own = ENGINES[engine].convention
        if arguments.map or (arguments.convention or own).strip().lower() != own:
            raise ValueError(
                f"{engine} has its own maps and {own} normals. Leave out --map and --convention."
            )
        if format in Map.FORMATS or (format == "glb" and engine != "gltf"):
            raise ValueError(f"Cannot write {path}: a set for {engine} is a folder, or a .zip.")
    if format in _BUNDLES:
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
    if arguments.engine and not {"height", "normal"} & {*kinds}:
        note(
            f"{arguments.file.name} has no height, so it is smooth, as in a render. To raise its "
            f"bright parts, add --strength {RELIEF}."
        )
    for model in (each for each in written if each.name.endswith("_model.glb")):
        note(_NEW_UVS.format(model.name))
    return kinds


def _write_maps(arguments: Namespace, bake: Bake, suffix: str, every: list[str]) -> list[str]:
    """Loose maps, which replace the old ones together."""
    file, output = arguments.file, Path(arguments.output or "").expanduser()
    named = not is_folder(arguments.output)
    format, folder = (files.format_of(output), output.parent) if named else ("png", output)
    if not named:
        folder.mkdir(parents=True, exist_ok=True)
    files.check_writable(output if named else folder / f"{file.name}_color.png", Map.FORMATS)
    names, kinds, size = bake.names(arguments.map), bake.kinds(arguments.map), bake.size
    for kind in kinds:
        raster.check_fit(format, size, grey=bake.inventory.depth(kind) == 1)
    if "height" in kinds and format not in raster.FLOAT:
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
            for name, own in save_loose(maps, batch, paths, format in raster.FLOAT).items():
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
    if baked.kind == "height" and format in raster.EIGHT_BIT:
        note(f"{path.name} has only 256 heights. PNG, TIFF and .r16 have 65,536.")
    if format in raster.RAW:
        height, width = baked.values.shape
        note(f"{path.name} is {width}×{height}, 16-bit, little-endian, top row first.")
    if format not in raster.FLOAT:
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
