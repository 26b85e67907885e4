"""The rules that a default bake chooses from, against closed forms and fine grids."""

import numpy as np
import pytest

from pyrt.api.baking import cubature

RULES = [*cubature.choices(stepped=False)[1:], cubature.reference()]
_, _, _, RADON, HEXAGON, GAUSS, *_ = cubature.choices(stepped=False)


def samples(rule):
    return cubature.Sample.of(tuple(rule.rows.records.view(np.float32)[:, :9].T.astype(float)))


def mean_rises(rule, function):
    """`function` gives a height, and its slopes across and upward."""
    each = samples(rule)
    return np.mean(each.rises(*function(each.x, each.y), 1, 1), axis=1)


@pytest.mark.parametrize("rule", RULES, ids=lambda rule: str(rule.count))
def test_a_rule_stays_in_its_texel_and_cannot_overshoot(rule):
    each = samples(rule)
    assert max(abs(each.x).max(), abs(each.y).max()) < 0.5
    assert each.of_value.min() > 0 and each.of_value.mean() == pytest.approx(1, abs=1e-6)
    plane = mean_rises(rule, lambda x, y: (7 + 2 * x - 3 * y, 2 + 0 * x, -3 + 0 * x))
    assert plane == pytest.approx([2, -3], abs=1e-5)


@pytest.mark.parametrize("rule", [RADON, GAUSS])
def test_a_smooth_wave_gets_its_mean(rule):
    each = samples(rule)
    found = np.mean(each.of_value * np.cos(1.5 * each.x + each.y))
    assert found == pytest.approx(np.sinc(1.5 / (2 * np.pi)) * np.sinc(1 / (2 * np.pi)), abs=1e-4)


def test_seven_heights_and_slopes_find_a_creases_mean_slope_better_than_16_slopes():
    grid = np.meshgrid(*[(np.arange(200) + 0.5) / 200 - 0.5] * 2)
    errors = []
    for turn, offset in np.random.default_rng(0).random((200, 2)) * (2 * np.pi, 0.6):

        def crease(x, y, turn=turn, offset=offset):
            across, upward = np.cos(turn), np.sin(turn)
            depth = x * across + y * upward - offset
            return np.maximum(depth, 0), (depth > 0) * across, (depth > 0) * upward

        right = np.mean(crease(*grid)[1:], axis=(1, 2))
        errors.append([mean_rises(x, crease) - right for x in (HEXAGON, cubature.even(16))])
    seven, sixteen = np.sqrt(np.mean(np.square(errors), axis=(0, 2)))
    assert seven < 0.8 * sixteen
