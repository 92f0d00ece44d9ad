from dataclasses import replace

import numpy as np
import pytest

from lfo_core.engine.build import program
from lfo_core.engine.run import nuts, static_hmc
from lfo_core.fit import sampling
from lfo_core.fit.coordinates import Coordinates
from lfo_core.model.population import learn_population
from lfo_core.model.spec import ModelSpec
from lfo_core.study import Sampler

PARAMETERS = ("theta_z", "baseline_z", "curve_z")


@pytest.fixture(scope="module")
def stan(small):
    fit, first = small.fit, Coordinates.first(small.now, small.fit.population, 5)
    coordinates = first.learnt_from(fit.theta, np.random.default_rng(1))
    return program("fit", fit.population.curve).executable(), fit.data | coordinates.data(), first


def test_nuts_without_ridges_finds_the_same_posterior(small, stan):
    executable, data, _ = stan
    ridges = [name for name in data if "ridge" in name or name.startswith("baseline_")]
    plain = {name: data[name] for name in data if name not in ridges} | {"has_ridges": 0}
    (chain,) = nuts(executable, plain, seed=1, chains=1, iter_warmup=150, iter_sampling=1500)
    theirs, ours = chain["theta_draw"], small.fit.theta
    assert np.abs((ours.mean(axis=0) - theirs.mean(axis=0)) / ours.std(axis=0)).max() < 0.25
    assert ours.std(axis=0) == pytest.approx(theirs.std(axis=0), rel=0.15)


def test_slowing_theta_leaves_the_posterior_as_it_is(small, stan):
    coordinates = stan[2].learnt_from(small.fit.theta, np.random.default_rng(1))
    sampler = sampling._Sampler(
        stan[0], small.fit.data, np.random.default_rng(1), coordinates, coordinates
    )
    starts, step = sampler.start(1, 0.15)
    sampler.slow_down()
    (chain,) = sampler.carry_on(starts, 1000, step, give_up=False)
    slow, ours = chain["theta_draw"], small.fit.theta
    assert np.abs((ours.mean(axis=0) - slow.mean(axis=0)) / ours.std(axis=0)).max() < 0.25
    assert ours.std(axis=0) == pytest.approx(slow.std(axis=0), rel=0.15)
    # The next run starts where this one ended.
    ended = coordinates.theta_centre + coordinates.theta_scale @ chain["theta_z"][-1]
    assert ended == pytest.approx(slow[-1], abs=1e-4)


def test_a_step_that_is_too_long_shows_as_divergences(stan):
    executable, data, _ = stan
    (warm,) = nuts(executable, data, seed=1, chains=1, iter_warmup=30, iter_sampling=1)
    start = {name: warm[name][-1] for name in PARAMETERS}
    safe, wild = (static_hmc(executable, data, start, 30, step, 6, 1) for step in (0.1, 2))
    assert not safe["divergent"].any()
    assert wild["divergent"].mean() > 0.5


@pytest.mark.parametrize(("max_attempts", "divergences"), [(1, 1), (2, 0)])
def test_a_divergence_in_one_chain_discards_them_all_or_is_reported(
    small, stan, monkeypatch, max_attempts, divergences
):
    steps = []

    def third_run_diverges(executable, data, start, n_draws, step, *rest):
        steps.append(step)
        chain = static_hmc(executable, data, start, n_draws, step, *rest)
        return chain | {"divergent": (np.arange(n_draws) == 0) & (len(steps) == 3)}

    monkeypatch.setattr(sampling, "static_hmc", third_run_diverges)
    settings = Sampler(chains=3, draws_per_chain=20, max_attempts=max_attempts)
    sampled = sampling.sample_posterior(stan[0], small.fit.data, stan[2], settings, 1)
    assert sampled.diagnostics.divergences == divergences
    assert sampled.effects.shape == (60, 60, 3)
    assert len(steps) == (4 if divergences else 6)
    assert (max(steps[-3:]) < 0.7 * steps[1]) == (not divergences)


def test_a_prior_that_all_but_fixes_a_parameter_does_not_shorten_the_steps(small):
    spec = ModelSpec(error_sd={"median": 0.12, "log_sd": 1e-6})
    population = learn_population(spec, small.now.covariates, small.cut.study)
    draws, first = population.prior_draws(50, 1), Coordinates.first(small.now, population, 5)
    scale = first.learnt_from(draws, np.random.default_rng(1)).theta_scale
    assert np.linalg.norm(scale[population.names.index("error_sd")]) == pytest.approx(1e-6, rel=0.3)


def test_coordinates_with_no_finite_start_are_given_up(small, stan, monkeypatch):
    def overflowing(self, theta, rng):
        return replace(self, theta_centre=self.theta_centre + 1000)

    monkeypatch.setattr(Coordinates, "learnt_from", overflowing)
    settings = Sampler(chains=2, draws_per_chain=20, max_attempts=1)
    sampled = sampling.sample_posterior(stan[0], small.fit.data, stan[2], settings, 1)
    assert np.abs(sampled.theta).max() < 10
