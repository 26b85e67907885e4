"""From a material's lobes, which have glTF's meanings, to the inputs that each engine has.

Each engine's function takes all of LOBES, the roughness and the metallic. It gives what the engine
should be told, and nothing for a lobe that the material lacks.
"""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from ...images.maps import LOBES
from ...maths.vec import Field
from ...shading.lobes.fresnel import head_on
from ...shading.parameters import LUMINANCE

Floats = NDArray[np.floating]
# Each is a map's rows, columns and channels, or just the channels that it has everywhere.
Inputs = Mapping[str, Floats]

DROPPED = "has no place for {}, so that is left out"
AVERAGED = "has one number for {}, so it takes the mean"
LIMITED = "cannot go as high as {}, so that is clipped"
HIGHEST = "refracts by one number for {}, so it takes the highest"

_USUAL = {"specular": 1.0, "specular_color": 1.0, "ior": 1.5}
_USUAL_REFLECTANCE = 0.04
_UNSEEN = 0.02  # a mean change by this share of a value is not worth a note

GODOTS_REFLECTANCE = 0.16  # at a specular of 1


class Converted:
    """`losses` names the inputs that suffer, under the words for what happens to them."""

    def __init__(self, values: Inputs | None = None) -> None:
        self.values, self.losses = dict(values or {}), dict[str, list[str]]()

    def lose(self, how: str, *names: str) -> None:
        self.losses.setdefault(how, []).extend(names)

    def clipped(self, values: Floats, *names: str) -> Floats:
        if values.max() > 1 + _UNSEEN:
            self.lose(LIMITED, *names)
        return np.clip(values, 0, 1)


def gltf(given: Inputs) -> Converted:
    """Its index has no texture. It takes the highest, and the specular colour dims the rest."""
    found = Converted({kind: given[kind] for kind in LOBES})
    if given["ior"].ndim > 1:
        iors = np.maximum(given["ior"], 1)
        color = given["specular_color"] * (head_on(iors) / max(head_on(iors).max(), 1e-12))
        found.values |= {"ior": iors.max(axis=(0, 1)), "specular_color": color}
        if _strays(iors, float(iors.max()), given["transmission"]):
            found.lose(HIGHEST, "ior")
    return found


def godot(given: Inputs) -> Converted:
    found = Converted()
    reflectance, shown = _grey_reflectance(given, found), _glossy(given)
    if _strays(reflectance, _USUAL_REFLECTANCE, shown):
        mean = _mean(reflectance, shown)
        found.values["specular"] = found.clipped(
            godots_specular(np.array([mean])), *_unusual(given)
        )
        if _strays(reflectance, mean, shown):
            found.lose(AVERAGED, *(x for x in _USUAL if given[x].ndim > 1))
    if given["clearcoat"].any():
        width = godots_coat_roughness(given["clearcoat_roughness"])
        found.values["clearcoat"] = given["clearcoat"]
        found.values["clearcoat_roughness"] = found.clipped(width, "clearcoat_roughness")
    if _add_burleys_anisotropy(given, found):
        # It has no number for the direction, so even one direction is a map.
        tangent = found.values["tangent"]
        found.values["tangent"] = tangent if tangent.ndim > 1 else tangent[None, None]
    return found


def unity(given: Inputs) -> Converted:
    """For the Complex Lit shader of the Universal Render Pipeline, in its metallic workflow."""
    found = Converted()
    if _strays(_reflectance(given), _USUAL_REFLECTANCE, _glossy(given)):
        found.lose(DROPPED, *_unusual(given))
    if given["clearcoat"].any():
        found.values["clearcoat"] = given["clearcoat"]
        found.values["clearcoat_smoothness"] = 1 - given["clearcoat_roughness"]
    return found


def unreal(given: Inputs) -> Converted:
    found = Converted()
    reflectance = _grey_reflectance(given, found)
    if _unusual(given):
        found.values["specular"] = found.clipped(unreals_specular(reflectance), *_unusual(given))
    if given["transmission"].any():
        ior = _mean(given["ior"], given["transmission"])
        found.values |= {"transmission": given["transmission"], "ior": np.array([ior], np.float32)}
        if _strays(given["ior"], ior, given["transmission"]):
            found.lose(AVERAGED, "ior")
    if given["clearcoat"].any():
        found.values |= {kind: given[kind] for kind in ("clearcoat", "clearcoat_roughness")}
    if given["sheen"].any():
        found.values["sheen"] = given["sheen"]
    if widths := _widths(given):
        roughness, anisotropy = unreals_anisotropy(*widths)
        found.values |= {
            "roughness": roughness,
            "anisotropy": anisotropy,
            "tangent": _tangent(given),
        }
    return found


def blender(given: Inputs) -> Converted:
    found = Converted({kind: given[kind] for kind in ("ior", "transmission")})
    found.values["specular"] = blenders_specular(given["specular"])
    found.values |= _white_on_metal(given, "specular_color")
    for lobe in ("clearcoat", "sheen"):
        if given[lobe].any():
            found.values |= {kind: given[kind] for kind in (lobe, f"{lobe}_roughness")}
    _add_burleys_anisotropy(given, found)
    return found


def materialx(given: Inputs) -> Converted:
    """For Standard Surface. Its sheen is as in MaterialX's own graph of glTF's material."""
    found = Converted(_white_on_metal(given, "specular", "specular_color"))
    found.values["ior"] = np.maximum(given["ior"], 1)
    if given["transmission"].any():
        found.values["transmission"] = given["transmission"]
    if given["clearcoat"].any():
        found.values |= {kind: given[kind] for kind in ("clearcoat", "clearcoat_roughness")}
    if given["sheen"].any():
        weight = given["sheen"].max(axis=-1, keepdims=True)
        found.values |= {
            "sheen_weight": weight,
            "sheen": given["sheen"] / np.maximum(weight, 1e-6),
            "sheen_roughness": given["sheen_roughness"] ** 2,
        }
    _add_burleys_anisotropy(given, found, reach=1, most=0.98)
    return found


def _white_on_metal(given: Inputs, *kinds: str) -> Inputs:
    """Those that are unusual, for an engine in which they would also colour a metal's rim."""
    unusual = (kind for kind in kinds if kind in _unusual(given))
    return {kind: white_on_metal(given[kind], given["metallic"]) for kind in unusual}


def dielectric_reflectance(ior: Field, specular_color: Field, specular: Field) -> Field:
    """Of what is not metal, head on. Like the formulas below, it serves maps and shaders alike."""
    return np.minimum(head_on(ior) * specular_color, 1) * specular


def white_on_metal(value: Field, metallic: Field) -> Field:
    return value + (1 - value) * metallic


def blenders_specular(specular: Field) -> Field:
    """A specular level of ½ leaves the index's reflectance as it is."""
    return specular / 2


def godots_specular(reflectance: Field) -> Field:
    """Its reflectance grows with the square."""
    return np.sqrt(reflectance / GODOTS_REFLECTANCE)


def godots_coat_roughness(roughness: Field) -> Field:
    """Its coat's GGX width runs from 0.001 to 0.1."""
    return (roughness**2 - 0.001) / 0.099


def unreals_specular(reflectance: Field) -> Field:
    """Its reflectance is 0.08 × specular."""
    return reflectance / 0.08


def unreals_anisotropy(along: Field, across: Field) -> tuple[Field, Field]:
    """The roughness and the anisotropy. Its GGX widths are roughness² × (1 ± anisotropy)."""
    return np.sqrt((along + across) / 2), (along - across) / (along + across)


def ggx_widths(roughness: Field, anisotropy: Field) -> tuple[Field, Field]:
    """Along the tangent, and across it."""
    across = np.maximum(roughness**2, 1e-4)
    return across + (1 - across) * anisotropy**2, across


def burleys_anisotropy(along: Field, across: Field, reach: float = 0.9) -> tuple[Field, Field]:
    """The roughness and the anisotropy that give those widths.

    The widths are roughness² / k and roughness² × k, where k² = 1 − reach × anisotropy.
    """
    return np.sqrt(np.sqrt(along * across)), (1 - across / along) / reach


def _reflectance(given: Inputs) -> Floats:
    """It has one channel, unless it has a hue."""
    color = given["specular_color"]
    color = color[..., :1] if (color == color[..., :1]).all() else color
    found: Floats = dielectric_reflectance(given["ior"], color, given["specular"])
    return found


def _grey_reflectance(given: Inputs, found: Converted) -> Floats:
    if np.ptp(given["specular_color"], axis=-1).max() > _UNSEEN:
        found.lose(DROPPED, "specular_color's hue")
    color = _reflectance(given)
    return color if color.shape[-1] == 1 else color @ np.array(LUMINANCE, np.float32)[:, None]


def _unusual(given: Inputs) -> list[str]:
    """Those that give it another reflectance than engines assume."""
    return [kind for kind, usual in _USUAL.items() if abs(given[kind] - usual).max() > 1e-3]


def _glossy(given: Inputs) -> Floats:
    """Where the reflectance shows. A matte material has none, and a roughness of 1 serves there."""
    return (1 - given["metallic"]) * np.maximum(1 - given["roughness"], given["specular"])


def _mean(values: Floats, weights: Floats) -> float:
    values, weights = np.broadcast_arrays(values, weights)
    return float(np.mean(values * weights) / max(float(np.mean(weights)), 1e-3))


def _strays(values: Floats, number: float, weights: Floats) -> bool:
    return _mean(abs(values - number), weights) > _UNSEEN * number


def _widths(given: Inputs) -> tuple[Floats, Floats] | None:
    """GGX's along the tangent and across it, if they ever differ."""
    strength = given["anisotropy"][..., 2:]
    return ggx_widths(given["roughness"], strength) if strength.any() else None


def _tangent(given: Inputs) -> Floats:
    """As a normal map holds a vector."""
    tangent = given["anisotropy"].copy()
    tangent[..., 2] = 0.5
    return tangent[0, 0] if tangent.ndim > 1 and (tangent == tangent[0, 0]).all() else tangent


def _add_burleys_anisotropy(
    given: Inputs, found: Converted, reach: float = 0.9, most: float = 1
) -> bool:
    if widths := _widths(given):
        roughness, anisotropy = burleys_anisotropy(*widths, reach)
        found.values |= {
            "roughness": roughness,
            "anisotropy": most * found.clipped(anisotropy / most, "anisotropy"),
            "tangent": _tangent(given),
        }
    return bool(widths)
