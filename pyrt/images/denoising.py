"""The denoiser: it divides a picture by its albedo, smooths the light, and multiplies back.

A surface has two layers, its body and the coat over it, each with its own albedo and light. Light
moves between pixels only as far as their noise can explain the difference, and only between
like normals. What one pixel gives, the other gets, so this keeps the picture's mean.

That alone would flatten fine relief, whose shading is fainter than the noise. So the moments of the
normals travel with the light. They give the least-squares slope of the light against the normal,
over the very pixels that were mixed, and that slope shades each pixel for its own normal again.
A matte scene with no relief has a narrow film, and is spared this work.

`separate`, `blend` and `combine` are functions of one pixel, which back ends compile.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..maths.vec import Field, Vec3
from ..tracing.control import select
from ..tracing.tree import leaves, map_leaves, unflatten

# Each blend mixes a pixel with the two that lie this far to either side. The count is even.
STEPS = ((1, 0), (0, 1), (1, 1), (-1, 1), (3, 0), (0, 3), (4, 4), (-4, 4))
LONGEST_STEP = max(dy for _, dy in STEPS)
REACH = sum(dy for _, dy in STEPS)  # in pixels, of all of them together, and alike across

DARKEST = 1e-5  # the least albedo that tells of the light
_BRIGHTEST = 1e12  # light whose variance still fits a float32
_TOLERANCE = 70.0  # times the variance, at one sample. Stratified samples beat 1/n, so it shrinks.
_DOUBT = 0.8  # the relative variance that is assumed of one sample, which shows none itself
_CREASE = 2.0  # normals stop the light where |difference|² reaches 1 / (this · √samples)
_FITTED_CREASE = 0.8  # the same, where a slope makes up for unlike normals. Less smears glints.
_RIDGE = 0.002  # a variance of normals so small that one sample tells only half of their slope
_ROUNDING = 1e-5  # a variance of normals that float32 can still tell from none
_BLUR = 0.6  # the share of the variance of a pixel's mean normal that is left by stratified samples
_FADE = 192.0  # samples at which half of the change is made: the noise shrinks, and the bias stays
_DIMMEST = 0.5  # of the smooth light. A line that is fitted to glints would leave black specks.
_TINT = 0.02  # a channel with less than this share of the albedo takes the others' light

_BLACK = Vec3(0.0, 0.0, 0.0)


class Guides(NamedTuple):
    """A film's channels. Surfaces are the first that are no mirror, glass or hole."""

    color: Vec3 = _BLACK  # the picture itself
    square: Field = 0.0  # the body's light² / albedo, of their brightnesses
    albedo: Vec3 = _BLACK
    cover: Field = 0.0  # the share of the paths that find a surface
    normal: Vec3 = _BLACK
    coat_albedo: Field = 0.0
    direct: Vec3 = _BLACK  # the part of the colour that no surface scatters: sky and lamps
    coat_square: Field = 0.0
    coat: Vec3 = _BLACK  # the part that a coat reflects
    relief: Field = 0.0  # the cover, if a bump, a normal map or a mesh may tilt the normal

    @staticmethod
    def of(channels: Iterable[Field]) -> Guides:
        return unflatten(Guides(), [*channels, *[0.0] * CHANNELS])

    @property
    def body(self) -> Vec3:
        return self.color - self.direct - self.coat

    @property
    def mean_normal(self) -> Vec3:
        """Of the paths that find a surface. The more they differ, the shorter it is."""
        return self.normal * (1 / np.maximum(self.cover, 1e-6))


# A film holds its channels in fours. It is narrow if the scene has no coat and no relief.
CHANNELS, NARROW_CHANNELS = 20, 16


class Features(NamedTuple):
    """What steers a layer's light, and stays as it is. An albedo of zero takes no part."""

    normal: Vec3 = _BLACK  # scaled, so that a difference of 1 stops the light
    albedo: Field = 0.0


class Moments(NamedTuple):
    """Means over the pixels whose light has been mixed."""

    normal: Vec3 = _BLACK
    squares: Vec3 = _BLACK  # of the normal: xx, yy, zz
    products: Vec3 = _BLACK  # xy, xz, yz
    lit: Vec3 = _BLACK  # the normal times the light's brightness


class Light(NamedTuple):
    color: Vec3 = _BLACK  # for each unit of albedo
    noise: Field = 0.0  # the squared difference that is put down to chance
    moments: Moments | tuple[()] = ()  # none in a narrow film


class Layer(NamedTuple):
    features: Features = Features()
    light: Light = Light()


def brightness(color: Vec3) -> Field:
    return (color.x + color.y + color.z) * (1 / 3)


def blank_layers(channels: int) -> tuple[Layer, ...]:
    """The layers of a film of so many channels, with zero for each of their numbers."""
    if channels > NARROW_CHANNELS:
        return (Layer(light=Light(moments=Moments())),) * 2
    return (Layer(),)


def narrowed(image: NDArray[np.float32]) -> NDArray[np.float32]:
    """NumPy learns only by rendering whether a narrow film would have done."""
    return image if image[..., NARROW_CHANNELS:].any() else image[..., :NARROW_CHANNELS]


def separate(guides: Guides, samples: Field, channels: int) -> tuple[Layer, ...]:
    """The layers of a pixel whose guides are the means of so many samples."""
    blanks, root, mean = blank_layers(channels), np.sqrt(samples), guides.mean_normal
    is_fitted, length = bool(blanks[0].light.moments), guides.normal.dot(guides.normal)
    scale = np.sqrt((_FITTED_CREASE if is_fitted else _CREASE) * root / np.maximum(length, 1e-12))
    normal = select(length > 1e-12, guides.normal * scale, _BLACK)
    each = 1 / np.maximum(guides.cover * samples, 1.0)
    # Relief that is finer than a pixel makes its normal noisy, and a slope would pass that on.
    squares = mean * mean + _BLUR * np.maximum(1 - mean.dot(mean), 0.0) * each

    def layer(blank: Layer, color: Vec3, albedo: Vec3, square: Field) -> Layer:
        grey = np.maximum(brightness(albedo), DARKEST)
        level, tint = brightness(color) / grey, _TINT * grey
        variance = np.maximum(square / grey - level * level, 0.0) * each
        noise = (variance + _DOUBT * (level * each) ** 2 * each) * (_TOLERANCE / root)
        light = Light((color + level * tint) / (albedo + tint), noise)
        usable = (grey > DARKEST) & (noise < _BRIGHTEST**2) & (abs(level) < _BRIGHTEST)
        if is_fitted:
            moments = Moments(mean, squares, _products(mean), mean * brightness(light.color))
            light, usable = light._replace(moments=moments), usable & (mean.dot(mean) < 2)
        unused = blank._replace(features=Features(normal))
        return select(usable, Layer(Features(normal, grey), light), unused)

    return tuple(layer(blank, *part) for blank, part in zip(blanks, _parts(guides), strict=False))


def blend(here: Layer, before: Layer, after: Layer) -> Light:
    """A layer's light, after an exchange with two neighbours."""
    light, shares = exchange(here, before, after)
    three = zip(*(leaves(x.light.moments) for x in (here, before, after)), strict=True)
    moments = [carry(shares, *moment) for moment in three]
    return light._replace(moments=unflatten(here.light.moments, moments))


def carry(shares: tuple[Field, ...], here: Field, before: Field, after: Field) -> Field:
    """One of the moments, mixed as the light is."""
    return here + (before - here) * shares[0] + (after - here) * shares[1]


def exchange(here: Layer, before: Layer, after: Layer) -> tuple[Light, tuple[Field, ...]]:
    """The blend without its moments, and the share that each neighbour has in it."""
    (normal, albedo), (color, noise, _) = here
    kept: Field = 1.0
    gained: Field = 0.0
    mixed, shares = color, []
    third = (1 / 3) / np.maximum(albedo, DARKEST)
    for features, light in (before, after):
        turn, change = features.normal - normal, light.color - color
        chance = light.noise + noise + 1e-20
        likely = chance / (chance + change.dot(change) * (1 / 3))
        likely = likely * likely
        # The darker of two pixels limits the flow, which is then the same seen from either.
        flow = np.minimum(albedo, features.albedo) * np.maximum(1 - turn.dot(turn), 0.0)
        share = flow * third * (likely * likely)
        # Subnormal numbers would follow, which are a hundred times slower.
        share = select(share > 1e-4, share, 0.0)
        mixed, kept = mixed + change * share, kept - share
        gained = gained + share * share * light.noise
        shares.append(share)
    # Earlier blends gave the three some noise in common, which this one cannot average away.
    return Light(mixed, (kept * kept * noise + gained) * (1 + (1 - kept) ** 2)), tuple(shares)


def combine(
    guides: Guides, samples: Field, layers: tuple[Layer, ...], smooth: tuple[Light, ...]
) -> Vec3:
    """The pixel's colour, with smooth light in place of its layers' own."""
    color, strength = guides.color, 1 / (1 + (samples / _FADE) ** 2)
    for (_, albedo, _), layer, light in zip(_parts(guides), layers, smooth, strict=False):
        gain = albedo * (_shaded(light, guides.mean_normal, samples) - layer.light.color)
        color = color + select(layer.features.albedo > 0, gain * strength, _BLACK)
    return Vec3(*(np.maximum(part, 0.0) for part in color))


def _shaded(light: Light, normal: Vec3, samples: Field) -> Vec3:
    """Smooth light as it falls on one normal, by ridge regression of its brightness on normals."""
    if not light.moments:
        return light.color
    (mean, squares, products, lit), ridge = light.moments, _RIDGE / samples + _ROUNDING
    xx, yy, zz = squares - mean * mean + ridge
    xy, xz, yz = products - _products(mean)
    # The change is turn · covariance⁻¹ · trend. The covariance is close to singular on ribs and at
    # edges, where Cramer's rule fails in float32, so it is factored as LDLᵀ.
    yx, zx = xy / xx, xz / xx
    yy, yz = np.maximum(yy - yx * xy, ridge), yz - yx * xz
    zy = yz / yy
    zz = np.maximum(zz - zx * xz - zy * yz, ridge)

    def eliminated(v: Vec3) -> Vec3:
        y = v.y - yx * v.x
        return Vec3(v.x, y, v.z - zx * v.x - zy * y)

    turn, trend = normal - mean, lit * (1 / np.maximum(brightness(light.color), 1e-12)) - mean
    change = eliminated(turn).dot(eliminated(trend) / Vec3(xx, yy, zz))
    gain: Field = np.maximum(1 + change, _DIMMEST)
    return light.color * gain


def _products(v: Vec3) -> Vec3:
    return Vec3(v.x * v.y, v.x * v.z, v.y * v.z)


def _parts(guides: Guides) -> list[tuple[Vec3, Vec3, Field]]:
    """Each layer's colour, albedo and square."""
    coat_albedo = Vec3(*[guides.coat_albedo] * 3)
    return [
        (guides.body, guides.albedo, guides.square),
        (guides.coat, coat_albedo, guides.coat_square),
    ]


def denoise(image: NDArray[np.floating], samples: int) -> NDArray[np.float32]:
    """The reference, on arrays: from a film's means to colours."""
    (height, width, channels), edge = image.shape, LONGEST_STEP

    def moved(layer: Layer, dx: int, dy: int) -> Layer:
        rows, columns = slice(edge + dy, edge + dy + height), slice(edge + dx, edge + dx + width)
        return map_leaves(lambda plane: plane[rows, columns].ravel(), layer)

    def smoothed(layer: Layer) -> Light:
        for dx, dy in STEPS:
            padded = map_leaves(lambda x: np.pad(np.reshape(x, (height, width)), edge), layer)
            light = blend(layer, moved(padded, -dx, -dy), moved(padded, dx, dy))
            layer = layer._replace(light=light)
        return layer.light

    with np.errstate(all="ignore"):
        guides = Guides.of(np.ascontiguousarray(image.reshape(-1, channels).T))
        layers = separate(guides, np.float32(samples), channels)
        color = combine(guides, np.float32(samples), layers, tuple(map(smoothed, layers)))
    return np.stack(leaves(color), -1).astype(np.float32).reshape(height, width, 3)
