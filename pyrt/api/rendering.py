"""From a scene, or a view of a texture, to an image."""

from __future__ import annotations

from concurrent.futures import Executor

from ..backends.driver import Progress
from ..images.image import Image
from ..integrator.flat import Flat
from ..library.loading import Loadable, load
from ..library.texture_file import Values
from ..library.view import ModelOrPath, Parts, View
from .renderer import Preview, Renderer


def render(
    scene: Loadable,
    width: int | None = None,
    height: int | None = None,
    samples: int | None = None,
    seed: int | None = None,
    backend: str = "auto",
    *,
    params: Values | None = None,
    view: str | None = None,
    model: ModelOrPath | None = None,
    parts: Parts = None,
    up: str | None = None,
    denoise: bool = False,
    workers: int | None = None,
    executor: Executor | None = None,
    progress: Progress | None = None,
    preview: Preview | None = None,
    **options: object,
) -> Image:
    """Path-traces a Scene, a texture, a demo or a preset by name, or a .py file, to an `Image`.

    A Scene gets 400×225 pixels and 100 samples by default. `params` sets a texture's parameters,
    and `options` the view's: yaw, pitch and zoom, or plane, extent, offset and repeat. A parameter
    named seed gets `seed` too. A seed and a named back end give the same bits, whoever does the
    work; `auto` may hand over to native or a GPU, and the image's `backend` then says so.

    Every view also takes `tonemap` (gamma, srgb, agx or neutral) and `exposure`, in stops. A lit
    one takes `sky`, a panorama's path or name, in place of its own lights, and `sky_rotation`.

    `model`, a file or a Mesh, wears the texture: all over, or on the named `parts`. It is centred
    and made 2 long, like the ball. `up` is a file's upward axis, y or z.

    `denoise` smooths the light and keeps the textures, so that far fewer samples will do.
    `workers` is the number of threads (all cores by default); an `executor` takes their place.
    `progress(done, total)` is called as the work goes on. `preview(image)` gets rough pictures of
    the full size on the way: a coarse one at once, and then some with fewer samples.
    """
    shown = View.of(load(scene), view, model, parts, up)
    said = shown.file.view
    renderer = Renderer(
        shown,
        params,
        options,
        size=(said.size[0] if width is None else width, said.size[1] if height is None else height),
        samples=said.samples if samples is None else samples,
        seed=seed,
        denoise=denoise,
        progress=progress,
        preview=preview,
        backend=backend,
        workers=workers,
        executor=executor,
    )
    return renderer.run(progress, check_range=not isinstance(scene, Flat))
