"""`pyrt export`."""

from argparse import Namespace
from functools import partial
from pathlib import Path

from ..api.animation import Animation
from ..api.exporting import TARGETS, shader_text, target_named, worn_model
from ..api.exporting.files import ShaderText
from ..images import files
from ..images.maps import Map
from .arguments import (
    Commands,
    add_command,
    add_file,
    add_model,
    add_watch,
    given,
    note_idle_seed,
    output_path,
)
from .console import note

EXAMPLES = """\
pyrt export marble                       writes marble.glsl
pyrt export wood.py --to wgsl            your own texture, as wood.wgsl
pyrt export rings --to wgsl-buffer       with its tables in a storage buffer
pyrt export rings --to threejs           a material, as rings.js
pyrt export rust --to threejs-lit        one that takes the scene's lights
pyrt export rust --to unity              for Unity's Shader Graph, as rust.hlsl
pyrt export rust --to unreal             for Unreal's Custom node, as rust.ush
pyrt export rust --to godot              a shader for Godot, as rust.gdshader
pyrt export rust --to blender            rust.osl, and a script that loads it
pyrt export rust --model robot.glb       at the scale that it has on that model
pyrt export coral --to godot -o a.zip    with all its files in a .zip
pyrt export turb --octaves 4 -o -        prints it"""

# Any other ending, such as .frag or .gdshaderinc, is the user's own affair.
_ENDINGS = {"py", *Map.FORMATS, *Animation.FORMATS, *(each.ending for each in TARGETS.values())}
# The files of a baked set, with the engine that each is for.
_BAKED = {"tres": "godot", "mtlx": "materialx", "glb": "gltf", "gltf": "gltf"}


def add(commands: Commands) -> None:
    said = "write a texture as a shader for an engine, or as a GLSL or WGSL function"
    parser = add_command(commands, "export", run, said, EXAMPLES)
    add_file(parser)
    listed = ", ".join(TARGETS)
    parser.add_argument(
        "--to",
        metavar="NAME",
        help=f"{listed}; or unity, unreal or blender (by the output's name, or glsl)",
    )
    add_model(parser)
    parser.add_yielding("--size", "WxH", "of the maps that come along from the model (1024)")
    add_watch(parser)


def run(arguments: Namespace) -> None:
    ending = (arguments.output or "").lower().rpartition(".")[2].replace("mjs", "js")
    implied = next((target for target, own in TARGETS.items() if own.ending == ending), "glsl")
    to, file = (arguments.to or implied).replace(".", ""), arguments.file
    if (engine := to.strip().lower()) in ("materialx", "gltf"):
        raise ValueError(f"There is no shader for {engine}. Use pyrt bake --for {engine} instead.")
    target = target_named("--to", to)
    note_idle_seed(arguments)

    def export(name: str) -> ShaderText:
        fitted = worn_model(file, **given(arguments, "model", "parts", "up"))
        if arguments.size is not None and not fitted:
            raise ValueError("--size is that of a model's maps. Give --model too.")
        values = file.values(arguments.params, arguments.seed)
        return shader_text(file, target, values, fitted, arguments.size, name)

    if arguments.output == "-":
        text = export(name := f"{file.name}.{target.ending}")
        if others := [*text.contents(name)][1:]:
            raise ValueError(
                f"This export also writes {', '.join(others)} beside the shader. Give -o a "
                "file or a folder."
            )
        print(text, end="")
        _note_images(text, zipped=False)
        return
    destination = partial(output_path, arguments.output, file.name, f".{target.ending}")
    _check_ending(path := destination(), target.ending)
    text = export(path.name)
    print(*text.save(path := destination()), sep="\n")
    _note_images(text, files.format_of(path) == "zip")


def _check_ending(path: Path, own: str) -> None:
    if (ending := files.format_of(path)) in {*_ENDINGS, *_BAKED} - {own}:
        baked = f", or use pyrt bake --for {_BAKED[ending]}" if ending in _BAKED else ""
        raise ValueError(
            f"Cannot write {path}: that names another kind of file. End it in .{own}{baked}."
        )


def _note_images(text: ShaderText, zipped: bool) -> None:
    if needed := [name for name, path in text.own_images.items() if not (zipped and path)]:
        note(
            f"The shader also reads {', '.join(needed)}, which the export does not copy. Its "
            "opening comment says how to give it each image."
        )
