"""The settings with which the playground renders and exports a file."""

from collections.abc import Iterable
from typing import NamedTuple

from ..integrator.flat import Flat
from ..library.params import Param
from ..library.texture_file import TextureFile, Values
from ..library.view import View
from ..scene.scene import Scene
from . import options

PANORAMAS = ".exr", ".hdr", ".jpg", ".jpeg", ".png", ".webp"
IMAGES = *PANORAMAS, ".tga", ".gif", ".bmp"
IMAGE = tuple(
    param._replace(default=True) if param.name in ("fit", "denoise") else param
    for param in options.image_params(960, 540, 128)
)


class TunedFile(NamedTuple):
    """A file that has run, in a view, with checked settings."""

    view: View
    values: Values
    params: tuple[Param, ...]  # the view's options
    options: Values  # their values
    seed: int
    model_params: list[Param]  # in the model's view: its file, its parts and its upward axis
    model_values: Values

    @property
    def file(self) -> TextureFile:
        return self.view.file

    def picture(self) -> Scene | Flat:
        return self.view.picture(self.values, self.options, templated=True)

    def controls(self, files: Iterable[str]) -> list[Param]:
        """The view's options, with the draft's images among the skies."""
        skies = [name for name in files if name.lower().endswith(PANORAMAS)]
        return [_offering(p, skies, self.options) if p.takes_files else p for p in self.params]

    def own_controls(self, files: Iterable[str]) -> list[Param]:
        """The file's parameters. One that is an image offers none, and each of the draft's."""
        images = ["", *(name for name in files if name.lower().endswith(IMAGES))]
        params = self.file.params
        return [_offering(p, images, self.values) if p.kind == "image" else p for p in params]

    def settings(self) -> dict[str, object]:
        """Its part of a `Render`'s."""
        return {"seed": self.seed, "tone": self.view.tone(self.options)}


def _offering(param: Param, files: Iterable[str], values: Values) -> Param:
    choices = *param.choices, *files, param.default, values[param.name]
    return param._replace(choices=tuple(dict.fromkeys(choices)))
