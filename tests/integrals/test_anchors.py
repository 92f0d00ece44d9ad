import numpy as np
import pytest

from lfo_core.integrals.anchors import Anchors, off_trend
from lfo_core.integrals.halves import error_of
from lfo_core.scores.marginal import Marginals


def extended(theta, guide, truth):
    anchors = Anchors.chosen(theta, guide)
    return anchors, anchors.extended(np.stack([truth[anchors.draws]] * 2), guide)


@pytest.mark.parametrize(("n_draws", "n_parameters"), [(8, 21), (40, 5), (100, 150), (1000, 21)])
def test_what_a_guide_misses_is_restored_if_it_is_linear(n_draws, n_parameters):
    rng = np.random.default_rng(n_draws)
    theta = rng.normal(size=(n_draws, n_parameters))
    theta[:, 0], theta[:, 1] = 3, theta[:, 2]
    guide = -np.exp(0.3 * theta[:, 2:5])
    truth = guide + 7 + theta @ rng.normal(size=(n_parameters, 3))
    for half in extended(theta, guide, truth)[1]:
        np.testing.assert_allclose(half, truth, atol=1e-8)


def test_what_the_regression_cannot_follow_shows_as_error():
    theta = np.random.default_rng(1).normal(size=(1000, 21))
    truth = 0.05 * theta * np.roll(theta, 1, axis=1)
    _, halves = extended(theta, np.zeros_like(truth), truth)
    actual = np.sqrt(np.mean((Marginals(halves).log_m - truth) ** 2))
    assert error_of(halves).mean() == pytest.approx(actual, rel=0.15)


def test_showing_that_error_does_not_move_the_estimate():
    theta = np.random.default_rng(1).normal(size=(1000, 21))
    truth = theta * np.roll(theta, 1, axis=1)
    anchors, halves = extended(theta, np.zeros_like(truth), truth)
    others = np.delete(np.arange(1000), anchors.draws)
    assert np.abs(off_trend(theta[others], Marginals(halves).log_m[others])).max() < 1e-8


@pytest.mark.parametrize("shape", [(40, 45), (100, 121), (1000, 21)])
def test_one_draw_cannot_hide_its_fall_in_the_trend(shape):
    theta, log_m = np.random.default_rng(1).normal(size=shape), np.zeros((shape[0], 1))
    log_m[3] = -5
    assert off_trend(theta, log_m)[3] < -4


def test_draws_where_a_guide_collapses_are_not_learnt_from():
    rng = np.random.default_rng(2)
    theta = rng.normal(size=(1000, 21))
    truth, collapsed = theta[:, :4].copy(), rng.choice(1000, 60, replace=False)
    guide = truth.copy()
    guide[collapsed, 0] = -1e9
    anchors, halves = extended(theta, guide, truth)
    assert {*collapsed} <= {*anchors.odd}
    np.testing.assert_allclose(halves[0], truth, atol=1e-8)
