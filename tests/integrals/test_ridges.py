import numpy as np
import pytest

from lfo_core.integrals.integrand import Integrand
from lfo_core.integrals.nodes import Proposal, tempered_weights
from lfo_core.integrals.ridges import learn_ridges
from lfo_core.integrals.survey import surveyed
from lfo_core.model.sites import EffectPrior, Sites

PRIOR = EffectPrior(np.zeros((1, 2)), np.eye(2) / 4, 0.1)


def test_a_known_ridge_is_recovered():
    baseline, along, across = np.random.default_rng(1).normal(size=(3, 1, 40_000))
    hump = np.sqrt(1 + along**2) - 1.3545
    effects = np.stack([3 + along, 0.2 * (np.exp(-0.3 * along) * across + 1.5 * hump)], axis=2)
    weights = np.full(along.shape, 1 / along.size)
    _, ridges = learn_ridges(PRIOR, 2 + 3 * baseline, effects, weights)
    signs = np.sign(np.diag(ridges.out_of_ridge[0]))
    assert ridges.out_of_ridge[0] * signs == pytest.approx(np.diag([1, 0.2]), abs=0.02)
    assert ridges.ridge_bend[0] * signs[1] == pytest.approx(np.array([[0, 0], [1.5, 0]]), abs=0.05)
    assert ridges.ridge_widening[0, 1, 0] * signs[0] == pytest.approx(-0.3, abs=0.02)
    assert [*ridges.baseline_offset, *ridges.baseline_width] == pytest.approx([2, 3], abs=0.05)


def test_one_point_with_all_the_weight_gives_a_usable_ridge():
    effects = np.random.default_rng(1).normal(size=(1, 64, 2))
    weights = tempered_weights(np.where(np.arange(64) == 0, 0, -1e9)[None])
    sites, ridges = learn_ridges(PRIOR, effects[..., 0] ** 2, effects, weights)
    assert all(np.isfinite(value).all() for value in (sites.data() | ridges.data()).values())


def test_stan_s_ridges_keep_each_integral_and_make_the_posterior_more_normal(small):
    fit, rng, everyone = small.fit, np.random.default_rng(1), np.arange(len(small.now.patients))
    centre = fit.theta.mean(axis=0, keepdims=True)
    sites = Sites.from_draws(EffectPrior.at(fit.data, centre[0]), fit.effects)
    straight = Integrand(small.now, fit.population, 5, sites)

    def log_m_and_distance_from_normal(integrand):
        proposal = Proposal(np.zeros((everyone.size, 3)), np.tile(np.eye(3), (everyone.size, 1, 1)))
        pool, density = proposal.explore(
            everyone, 4096, integrand.log_target(everyone, centre), rng
        )
        mass = np.exp(density + pool.log_weights)
        log_m = np.log(mass.sum(axis=1, keepdims=True))
        log_normal = -0.5 * (pool.points**2).sum(axis=2) - 1.5 * np.log(2 * np.pi)
        return log_m, np.average(density - log_m - log_normal, axis=1, weights=mass).mean()

    log_m, distance = log_m_and_distance_from_normal(straight)
    bent_log_m, bent_distance = log_m_and_distance_from_normal(surveyed(straight, centre, rng))
    assert bent_log_m == pytest.approx(log_m, abs=0.03)
    assert bent_distance < distance / 3
