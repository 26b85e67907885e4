"""`pyrt bake`."""

from argparse import Namespace
from collections.abc import Collection
from pathlib import Path

from ..api.baking.baker import RELIEF
from ..api.baking.engines import ENGINES
from ..api.baking.options import MAX_SAMPLES, MESH_SIZE, switch
from ..errors.notices import collected
from ..images import files
from ..images.maps import KINDS, LOBES
from ..library.params import SAMPLES, Param
from . import bake_files, batch, model_lists, sweeps
from .arguments import (
    Commands,
    add_command,
    add_file,
    add_model,
    add_watch,
    add_work,
    given,
    is_folder,
    is_on,
    note_idle_seed,
)
from .console import note, working

EXAMPLES = """\
pyrt bake marble                         writes marble_color.png
pyrt bake wood.py --map all --seamless --size 2048
pyrt bake rust --for godot -o rust/      the maps, packed, and rust.tres
pyrt bake rust -o rust.glb               a lit sample, for any glTF viewer
pyrt bake rust --model robot.obj -o rusty.glb
pyrt bake rust --model props/*.glb -o old/
pyrt bake granite --seed 0:4             four variants
pyrt bake wood.py --wear 0:1:4 --sheet   four values, on one picture
pyrt bake terrain --map height -o terrain.exr
pyrt bake terrain --displace -o land.glb  a mesh with real hills
pyrt bake granite --map normal --convention directx
pyrt bake moon --projection equirectangular
pyrt bake rings                          with alpha"""

_ONLY_FOR = {
    "levels": ["height"],
    "strength": ["normal", "occlusion", "orm"],
    "convention": ["normal"],
}


def add(commands: Commands) -> None:
    said = "write texture maps, or a set of them for a game engine"
    more = "The formats are PNG, JPEG, WebP, TIFF, TGA, EXR, .npy and .r16; .zip or .glb for a set."
    parser = add_command(commands, "bake", run, said, EXAMPLES, more)
    add_file(parser)
    sweeps.add_options(parser, "goes to a parameter named seed")
    parser.add_argument(
        "--map",
        action="append",
        metavar="NAMES",
        help=f"{', '.join((*KINDS, *LOBES))}, or one in the file's MAPS; several with commas, or "
        "all (color)",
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
    parser.add_yielding("--displace", help="write a .glb whose vertices the height moves")
    said = f"that mesh's cells along its longer side (half of --size, up to {MESH_SIZE.default})"
    parser.add_yielding("--mesh-size", metavar="N", help=said)
    parser.add_number(
        "--strength",
        param=Param("strength", "float", 1.0, limited=False),
        help=f"multiplies the height for normals (1, or {RELIEF} where the colour stands in)",
    )
    samples = SAMPLES._replace(high=MAX_SAMPLES)
    parser.add_number(
        "--samples", param=samples, help="points a pixel; 1 is its centre (as needed)"
    )
    add_model(parser, several=True)
    parser.add_yielding("--unwrap", help="gives the model new UVs, even if its own would serve")
    parser.add_yielding("--no-unwrap", help="keeps the model's UVs, even where they overlap")
    add_work(parser)
    add_watch(parser)


def run(arguments: Namespace) -> None:
    file = arguments.file
    sweeps.sweeps(arguments)  # refuses a wrong one before any folder is made
    if is_on(arguments, "sheet") and (
        arguments.engine is not None or switch(vars(arguments), "displace")
    ):
        raise ValueError("--sheet shows maps, which --map chooses. Leave out --for and --displace.")
    arguments.seamless, arguments.unwrap = (
        _either_way(arguments, x) for x in ("seamless", "unwrap")
    )
    # A texture with a flag named seamless takes --no-seamless, which then has both meanings.
    if not arguments.seamless and arguments.params.get("seamless") == "false":
        arguments.seamless = False
    if files.format_of(Path(arguments.output or "")) == "gltf":
        raise ValueError(
            f"Cannot write {arguments.output}: glTF is written as one file. End it in .glb."
        )
    if files.format_of(Path(arguments.output or "")) == "mtlx" and not is_folder(arguments.output):
        raise ValueError(
            f"Cannot write {arguments.output}: a MaterialX material comes with its maps. Use pyrt "
            "bake --for materialx, and give -o a folder or a .zip."
        )
    if switch(vars(arguments), "displace"):
        _aim_at_mesh(arguments)
    named = arguments.model or []
    if model_lists.is_batch(named) or (
        named and _leaves_all_to_folder(arguments) and _paints_over(arguments)
    ):
        models = batch.ModelBatch(arguments, model_lists.found(named))
        if kinds := models.bake():
            _advise(models.arguments, kinds)
        models.report()
        return
    if (
        named
        and not (arguments.output or bake_files.is_chosen(arguments))
        and _paints_over(arguments)
    ):
        arguments.output = f"{Path(named[0].strip()).stem}_{file.name}.glb"
    arguments.model = named[0] if named else None
    with working(arguments) as work:
        kinds = bake_files.write(arguments, work)
    _advise(arguments, kinds)
    if named and _leaves_all_to_folder(arguments):
        note(
            f"One model that is named by itself gets only this map. For the model with all its "
            f"maps, give -o {Path(arguments.output, Path(named[0]).stem)}.glb, or put your pattern "
            "in quotes."
        )


def _aim_at_mesh(arguments: Namespace) -> None:
    """With no file's name, and no --for, the output is a .glb with the texture's name."""
    output = arguments.output or ""
    if is_folder(arguments.output):
        if arguments.engine is None:
            folder = Path(output).expanduser()
            folder.mkdir(parents=True, exist_ok=True)
            arguments.output = str(folder / f"{arguments.file.name}.glb")
    elif files.format_of(Path(output)) not in bake_files.BUNDLES and arguments.engine is None:
        raise ValueError(f"Cannot write {output}: --displace makes a mesh. End it in .glb.")
    if arguments.engine is None:
        arguments.engine = "gltf"


def _leaves_all_to_folder(arguments: Namespace) -> bool:
    """Whether the command has a batch's form: it names a folder, and no map or engine."""
    chosen = bake_files.is_chosen(arguments)
    return bool(arguments.output) and is_folder(arguments.output) and not chosen


def _paints_over(arguments: Namespace) -> bool:
    """Such a texture gives the whole model by default, where another gives one map."""
    with collected():  # the bake itself says these
        return batch.rehearsal(arguments).inventory.form.covers


def _advise(arguments: Namespace, kinds: Collection[str]) -> None:
    """What there is to say once, however many models and variants were baked."""
    if arguments.engine and not {"height", "normal"} & {*kinds}:
        note(
            f"{arguments.file.name} has no height, so it is smooth, as in a render. To raise its "
            f"bright parts, add --strength {RELIEF}."
        )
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
