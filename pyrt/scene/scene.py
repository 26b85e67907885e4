"""A scene: shapes, a camera, a sky and perhaps a sun."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from ..errors import checks
from ..shading.material import as_texture
from ..shading.texture import Texture
from .camera import Camera
from .lights.sky import daylight
from .lights.sun import Sun
from .shapes.shape import Shape
from .shapes.sphere import Sphere

MAX_SHAPES = 100_000


@dataclass(frozen=True, eq=False)
class Scene:
    """What to render: a list of shapes, a camera, and the light of a sky and a sun.

    `sky` is a colour, an `Environment` or a function of a unit direction; by default it is
    daylight. `backdrop` is added to it for the camera and mirrors only. It suits stars, which as
    lights would give nothing but noise. A path of light has at most `depth` segments.
    """

    shapes: Sequence[Shape]
    camera: Camera = Camera()  # noqa: RUF009  (immutable)
    sky: Texture = daylight
    sun: Sun | None = None
    _: KW_ONLY
    backdrop: Texture = None
    depth: int = 50

    def __post_init__(self) -> None:
        shapes = (self.shapes,) if isinstance(self.shapes, Shape) else tuple(self.shapes)
        sky, backdrop = as_texture("sky", self.sky), as_texture("backdrop", self.backdrop)
        self.__dict__.update(shapes=shapes, sky=0.0 if sky is None else sky, backdrop=backdrop)
        self.__dict__.update(depth=checks.whole("depth", self.depth, 1, 1000))
        if not all(isinstance(shape, Shape) for shape in shapes):
            raise TypeError("A scene's shapes are such as pyrt.Sphere and pyrt.Rings.")
        if not isinstance(self.camera, Camera) or not isinstance(self.sun, Sun | None):
            raise TypeError("A scene's camera is a pyrt.Camera, and its sun a pyrt.Sun or None.")
        if len(shapes) > MAX_SHAPES:
            raise ValueError(f"A scene holds at most {MAX_SHAPES:,} shapes, not {len(shapes):,}.")
        for shape in shapes:
            shape.check_among(shapes)


def two_perlin_spheres(texture: Texture) -> Scene:
    """A ready-made scene: a ball on the ground, both wearing one texture or material.

    It is the scene of the Perlin noise chapter in *Ray Tracing: The Next Week*.
    """
    return Scene([Sphere((0, -1000, 0), 1000, texture), Sphere((0, 2, 0), 2, texture)])
