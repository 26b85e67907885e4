"""Makes a photo repeat.

1. `overlaps` finds the frame whose opposite edges match best.
2. The frame is straightened into a sheet: a tile, and a band more along each axis.
3. The sheet is rolled up, so that its two ends overlap in that band, and both are cut along the
   path where they differ least. A smooth gain takes out the step in light that is left.
4. The same is done from top to bottom. That cut is a closed loop, so the corners meet too.
5. The crop and the gain have changed the histogram, so one curve moves it back to the photo's.

Every choice is made on a thumbnail of one size, so it is the same at every size of the photo.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors.notices import announce
from ..images.filters import Edge, Floats, blurred, padded
from .overlaps import Frame, best_frame, lerped, places, projected
from .seams import wraps
from .splines import resized

_THUMBNAIL = 256
_WIDEST_BAND = 0.2  # in tiles
_CHUNK = 2**14  # texels at a time, so that the temporaries stay in cache
_SHARPNESS = 3  # of a cut, which is then soft over about 1/400 of a tile
_STEP_SCALES = 4, 12, 36  # along a cut, in the thumbnail's texels. Finer steps are detail.
_SAMPLE = 2**17  # texels, which give a histogram
_QUANTILES = np.linspace(0.002, 0.998, 128)
_STEEPER = 0.5  # the most contrast that giving a histogram back adds
WORK = "Tiling a photo"


class _Join(NamedTuple):
    """How the ends of a thumbnail's sheet meet. Both are maps of that sheet."""

    kept: Floats  # over the band: 1 where the sheet's start shows, and 0 where its end does
    gain: Floats
    along: Edge  # what lies beyond the cut's own ends


def tiled(values: Floats, guide: Floats | None = None, has_alpha: bool = False) -> Floats:
    """An array of the same shape that wraps, within the same range. One that wraps is unchanged.

    The frame and the cuts are chosen on `guide`, which is the same picture at another size.
    """
    texels, guide = np.atleast_3d(values), np.atleast_3d(values if guide is None else guide)
    height, width, _ = texels.shape
    if wraps(guide):
        return values.copy()
    thumbnail = _planes(resized(guide, (_THUMBNAIL, _THUMBNAIL), False))
    # A gain needs positive numbers, and must not blow up in the blacks.
    floor = np.minimum(thumbnail.min((1, 2), keepdims=True), 0)
    floor -= 0.02 * (thumbnail - floor).mean((1, 2), keepdims=True) + 1e-20
    thumbnail = np.maximum(thumbnail - floor, 1e-20)
    frame = best_frame(np.sqrt(thumbnail[:3] / thumbnail[:3].max()).mean(0))
    bands = [round(min(more, _WIDEST_BAND) * _THUMBNAIL) / _THUMBNAIL for more in frame.overlaps]
    first, second = _joins(thumbnail, frame, bands, has_alpha)

    planes = _planes(texels)
    sheet = _straightened(planes, frame, bands)
    sheet -= floor
    sheet = _rolled(sheet, first, width, height).swapaxes(1, 2)
    sheet = _rolled(sheet, second, height, width).swapaxes(1, 2)
    colors = sheet[: 3 if has_alpha else None]
    levels, gains = _matching(_greys(sheet, 0, has_alpha), _greys(planes, floor, has_alpha))
    colors *= np.interp(colors.mean(0), levels, gains).astype(np.float32)
    sheet += floor
    for plane, original in zip(sheet, planes, strict=True):
        np.clip(plane, original.min(), original.max(), out=plane)
    return np.stack(list(sheet), axis=2).reshape(values.shape)


def _greys(planes: Floats, black: Floats | float, has_alpha: bool) -> Floats:
    """How far above black a sample of the texels lies. Transparent ones do not count."""
    spread = np.sqrt([[2], [3]]) * np.arange(_SAMPLE) % 1  # a grid could fall in step with bricks
    rows, columns = (spread * np.reshape(planes.shape[1:], (2, 1))).astype(np.intp)
    sample = np.maximum(planes[:, rows, columns] - np.reshape(black, (-1, 1)), 1e-20)
    shown = sample[:3, sample[3] >= sample[3].max() / 2] if has_alpha else sample
    return np.asarray(shown.mean(0))


def _matching(mine: Floats, theirs: Floats) -> tuple[NDArray[np.floating], NDArray[np.floating]]:
    """Some greys, and for each the gain that takes the quantiles of `mine` to those of `theirs`.

    All colours share it, or a strip of sky that was cropped off would tint the highlights. Its
    size and its contrast are limited, or uneven light would come back as a step at the cut, and a
    black border as blotches.
    """
    old, new = (np.log(np.quantile(sample, _QUANTILES)) for sample in (mine, theirs))
    old, ties = np.unique(old, return_inverse=True)
    wanted, room = np.bincount(ties, new) / np.bincount(ties) - old, _STEEPER * old
    raised = np.minimum.accumulate(np.maximum(wanted, 0) - room) + room
    lowered = np.maximum.accumulate((np.minimum(wanted, 0) - room)[::-1])[::-1] + room
    return np.exp(old), np.clip(np.exp(raised + lowered), 0.5, 2)


def _planes(texels: Floats) -> Floats:
    """With the channels first, so that NumPy's inner loops are long."""
    return np.ascontiguousarray(np.moveaxis(texels, 2, 0))


def _straightened(planes: Floats, frame: Frame, bands: list[float]) -> Floats:
    """The sheet, whose tile is as large as the photo. It is resampled along x and then along y."""
    channels, height, width = planes.shape
    s, t = places(width, bands[0]), places(height, bands[1])
    y = places(height)[:, None]
    _, (d, e, f), (g, h, i) = frame.homography.tolist()
    rows = np.empty((channels, height, len(s)), np.float32)
    count = _CHUNK // len(s) + 1
    for top in range(0, height, count):
        announce(WORK, 0.1 + 0.4 * top / height)
        part = slice(top, top + count)
        # Where each column of the sheet crosses these rows of the photo.
        at = (y[part] * (g * s + i) - (d * s + f)) / (e - y[part] * h)
        x, _ = projected(frame.homography, s, at)
        starts = np.arange(len(x))[:, None] * width
        rows[:, part] = _cubic(planes[:, part], x, width, starts, 1)
    sheet = np.empty((channels, len(t), len(s)), np.float32)
    for top in range(0, len(t), count):
        announce(WORK, 0.5 + 0.4 * top / len(t))
        part = slice(top, top + count)
        _, y = projected(frame.homography, s, t[part, None])
        sheet[:, part] = _cubic(rows, y, height, np.arange(len(s)), len(s))
    return sheet


def _cubic(
    planes: Floats, at: Floats, length: int, starts: NDArray[np.intp], stride: int
) -> Floats:
    """Catmull–Rom along lines of texels, which `at` crosses from −½ to ½, mirrored past their ends.

    It keeps within its four texels, since ringing beside a highlight would be black.
    """
    at = (1 - abs(1 - abs(at + 0.5))) * length - 0.5
    floor = np.floor(at)
    f, first = at - floor, floor.astype(np.intp)
    flat = planes.reshape(len(planes), -1)
    a, b, c, d = (
        flat.take(np.clip(first + k, 0, length - 1) * stride + starts, 1) for k in (-1, 0, 1, 2)
    )
    g = 1 - f
    rise = c - b
    value = b + f * rise + (0.5 * f * g) * (g * (b - a - rise) + f * (rise - d + c))
    np.maximum(value, np.minimum(np.minimum(a, b), np.minimum(c, d)), out=value)
    np.minimum(value, np.maximum(np.maximum(a, b), np.maximum(c, d)), out=value)
    return np.asarray(value)


def _joins(
    thumbnail: Floats, frame: Frame, bands: list[float], has_alpha: bool
) -> tuple[_Join, _Join]:
    """From left to right, and then from top to bottom."""
    sheet = _straightened(thumbnail, frame, bands)
    s, t = places(_THUMBNAIL, bands[0]), places(_THUMBNAIL, bands[1])[:, None]
    past_x, past_y = (np.maximum(abs(at) - 0.5, 0) for at in projected(frame.homography, s, t))
    first = _join(sheet, past_x, "open", has_alpha)
    sheet = _rolled(sheet, first, _THUMBNAIL, _THUMBNAIL).swapaxes(1, 2)
    return first, _join(sheet, past_y[:, :_THUMBNAIL].T, "wrapped", has_alpha)


def _join(sheet: Floats, past: Floats, along: Edge, has_alpha: bool) -> _Join:
    """`past` is how far each texel lies outside the photo, which a cut avoids."""
    start, end = sheet[:, :, :-_THUMBNAIL], sheet[:, :, _THUMBNAIL:]
    edges: tuple[Edge, Edge] = "open", along
    # The gain will take out the broad difference, so that has no say in the cut.
    difference = np.moveaxis(np.sqrt(start) - np.sqrt(end), 0, 2)
    difference -= blurred(difference, _STEP_SCALES[1], edges)
    error = blurred(np.linalg.norm(difference, axis=2), 0.7, edges)
    outside = _THUMBNAIL * (past[:, :-_THUMBNAIL] + past[:, _THUMBNAIL:])
    cost = (error / (error.mean() + 1e-30)) ** 2 + 0.1 + outside
    cut = 3 + _cheapest_loop(cost[:, 3:-2])
    kept = blurred((np.arange(start.shape[2]) >= cut[:, None]).astype(np.float32), 0.8, edges)
    return _Join(kept, _gain(start, end, kept, along, has_alpha), along)


def _cheapest_loop(cost: Floats) -> NDArray[np.intp]:
    """For each row, the column at which the cheapest path leaves it. The path ends where it began.

    It runs down, and any way along a row. All its beginnings are tried at once.
    """
    columns = np.arange(cost.shape[1])
    runs = np.cumsum(cost, axis=1, dtype=float) - cost / 2
    totals = [np.where(columns == columns[:, None], 0, np.inf)]  # by beginning and by column
    for row, run in zip(cost, runs, strict=True):
        rightward = np.minimum.accumulate(totals[-1] - run, axis=1) + run
        leftward = np.minimum.accumulate((totals[-1] + run)[:, ::-1], axis=1)[:, ::-1] - run
        totals.append(np.minimum(rightward, leftward) + row)
    beginning = totals[-1].diagonal().argmin()
    path = [beginning]
    for total, run in zip(totals[-2:0:-1], runs[:0:-1], strict=True):
        path.append((total[beginning] + abs(run - run[path[-1]])).argmin())
    return np.array(path[::-1])


def _gain(start: Floats, end: Floats, kept: Floats, along: Edge, has_alpha: bool) -> Floats:
    """Takes each end halfway to the other's light. The broader a step, the farther it is spread."""

    def smooth(profile: Floats, sigma: float) -> Floats:
        return blurred(profile.T[:, None], sigma, ("open", along))[:, 0].T[:, :, None]

    def light(side: Floats, sigma: float) -> Floats:
        weight = kept * (1 - kept) * (side[3:] + 0.01 if has_alpha else np.ones_like(side[:1]))
        return smooth((side * weight).sum(2), sigma) / smooth(weight.sum(2), sigma)

    steps = [np.log(light(end, sigma) / light(start, sigma)) / 2 for sigma in _STEP_SCALES]
    cut = (1 - kept).sum(1)[None]
    columns = np.arange(0.5, _THUMBNAIL + kept.shape[1], dtype=np.float32)
    total = np.zeros((), np.float32)
    for sigma, step, broader in zip(_STEP_SCALES, steps, [*steps[1:], 0], strict=True):
        inward = columns - smooth(cut, sigma)
        fades = [_fade(far / (3 * sigma)) for far in (inward, _THUMBNAIL - inward)]
        total = total + (step - broader) * (fades[0] - fades[1])
    if has_alpha:
        total[3] = 0
    return np.exp(total)


def _fade(far: NDArray[np.floating]) -> NDArray[np.floating]:
    """From 1 at 0 to 0 at 1. With its mirror image it adds up to 2, so a cut may lie off 0."""
    far = np.clip(far, -1, 1)
    return np.asarray(1 - far * (2 - abs(far)))


def _rolled(sheet: Floats, join: _Join, period: int, rows_period: int) -> Floats:
    """The sheet with its ends joined, `period` texels wide. It is changed in place."""
    band = sheet.shape[2] - period

    def enlarged(planes: Floats, columns: int) -> Floats:
        x = (np.arange(columns) + 0.5) * _THUMBNAIL / period - 0.5
        return lerped(padded(planes, 1, 1, join.along), x, 2)

    y = (np.arange(sheet.shape[1]) + 0.5) * _THUMBNAIL / rows_period + 0.5
    gain, kept = enlarged(join.gain, period + band), enlarged(join.kept[None], band)
    count = 4 * _CHUNK // period + 1
    for top in range(0, len(y), count):
        part, at = sheet[:, top : top + count], y[top : top + count]
        part *= lerped(gain, at, 1)
        share = np.clip(0.5 - _SHARPNESS * (lerped(kept, at, 1) - 0.5), 0, 1)
        part[:, :, :band] += share * (part[:, :, period:] - part[:, :, :band])
    return sheet[:, :, :period]
