"""A material as its author wrote it: functions, and the values of the parameters that they take."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ..errors.explaining import blame
from ..tracing.inputs import LiveInt, SpentInt
from .interaction import SurfaceInteraction
from .material import Material, outputs_at
from .outputs import Outputs
from .raster_settings import rasters_of
from .sightings import note_call
from .texture import Bound, Texture, read
from .underneath import Underneath, Wearer


class Parametric(NamedTuple):
    """A texture, and the names of the parameters that it takes, if it is a function."""

    texture: Texture | Material
    takes: tuple[str, ...] = ()


class Definition(Material):
    """Each use of it runs its functions. `height` takes the place of the texture's own bump.

    `wearers` are the models that it is put on, and `raster_side` is the size of its bake.
    """

    def __init__(
        self,
        texture: Parametric,
        height: Parametric | None,
        values: Mapping[str, object],
        wearers: Sequence[Wearer] = (),
        raster_side: int | None = None,
    ) -> None:
        taken = (*texture.takes, *(height.takes if height else ()))
        self.texture, self.height, self.wearers = texture, height, tuple(wearers)
        self.raster_side = raster_side
        self.names: Sequence[str] = tuple(name for name in values if name in taken)
        self.values = tuple(values[name] for name in self.names)

    @staticmethod
    def of(texture: Texture | Material, wearers: Sequence[Wearer] = ()) -> Definition:
        return Definition(Parametric(texture), None, {}, wearers)

    def outputs(self, p: SurfaceInteraction) -> Outputs:
        note_call(self, p)
        under = Underneath(p.surface, self.wearers)
        with rasters_of(self.raster_side):
            found = self._outputs(SurfaceInteraction.on(under, p))
        return found._replace(covers=under.covered, named=tuple(under.named))

    def _outputs(self, p: SurfaceInteraction) -> Outputs:
        found = outputs_at(self._bound(self.texture), p, is_whole=True)
        if not self.height:
            return found
        height, *more = read(self._bound(self.height), p)
        if more:
            error = ValueError("a height is one number for each point, not a colour.")
            raise blame(self.height.texture, error)
        return found._replace(bump=height)

    def _bound(self, given: Parametric) -> Texture | Material:
        if not given.takes or not callable(given.texture):
            return given.texture
        plain = (int(x) if isinstance(x, LiveInt | SpentInt) else x for x in self.values)
        values = dict(zip(self.names, plain, strict=True))
        return Bound(given.texture, **{name: values[name] for name in given.takes})
