"""`pyrt export`."""

from argparse import Namespace
from functools import partial

from ..api.animation import Animation
from ..api.exporting import TARGETS, export
from ..errors import checks
from ..images import files
from ..images.maps import Map
from .arguments import (
    Commands,
    add_command,
    add_file,
    add_model,
    given,
    note_idle_seed,
    output_path,
)

EXAMPLES = """\
pyrt export marble                       writes marble.glsl
pyrt export wood.py --to wgsl            your own texture, as wood.wgsl
pyrt export rings --to wgsl-buffer       with its tables in a storage buffer
pyrt export rings --to threejs           a material, as rings.js
pyrt export rust --to threejs-lit        one that takes the scene's lights
pyrt export rust --to hlsl               for Unity's Shader Graph, as rust.hlsl
pyrt export rust --to hlsl-unreal        for Unreal's Custom node, as rust.ush
pyrt export rust --to godot              a shader for Godot, as rust.gdshader
pyrt export rust --to osl                one for Blender, and a script that loads it
pyrt export rust --model robot.glb       at the scale that it has on that model
pyrt export turb --octaves 4 -o -        prints it"""

# Any other ending, such as .frag or .gdshaderinc, is the user's own affair.
_ENDINGS = {"py", *Map.FORMATS, *Animation.FORMATS, *(each.ending for each in TARGETS.values())}


def add(commands: Commands) -> None:
    said = "write a texture as a shader for an engine, or as a GLSL or WGSL function"
    parser = add_command(commands, "export", run, said, EXAMPLES)
    add_file(parser)
    listed = ", ".join(TARGETS)
    parser.add_argument("--to", metavar="NAME", help=f"{listed} (by the output's name, or glsl)")
    add_model(parser)
    parser.add_yielding("--size", "WxH", "of the maps that come along from the model (1024)")


def run(arguments: Namespace) -> None:
    ending = (arguments.output or "").lower().rpartition(".")[2].replace("mjs", "js")
    implied = next((target for target, own in TARGETS.items() if own.ending == ending), "glsl")
    to = checks.choice("--to", (arguments.to or implied).replace(".", ""), list(TARGETS))
    options = given(arguments, "params", "seed", "model", "parts", "up", "size")
    note_idle_seed(arguments)
    own = TARGETS[to].ending
    if arguments.output == "-":
        text = export(arguments.file, to, **options)
        if others := [*text.contents(f"{arguments.file.name}.{own}")][1:]:
            raise ValueError(
                f"This export also writes {', '.join(others)} beside the shader. Give -o a "
                "file or a folder."
            )
        print(text, end="")
        return
    destination = partial(output_path, arguments.output, arguments.file.name, f".{own}")
    path = destination()
    if files.format_of(path) in _ENDINGS - {own}:
        raise ValueError(f"Cannot write {path}: that names another kind of file. End it in .{own}.")
    text = export(arguments.file, to, **options)
    print(*text.save(destination()), sep="\n")
