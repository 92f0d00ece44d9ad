"""Find coordinates in which each patient's posterior, given theta, is nearly standard normal."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from lfo_core.integrals.integrand import Integrand
from lfo_core.integrals.nodes import adapted_proposal, tempered_weights
from lfo_core.integrals.ridges import learn_ridges
from lfo_core.model.sites import EffectPrior

_N_POINTS = 512
_SDS_WIDER = 1.5


def surveyed(integrand: Integrand, draws: NDArray, rng: np.random.Generator) -> Integrand:
    """With sites and ridges that suit these draws. Its own sites only show where to look."""
    population, everyone = integrand.population, integrand.everyone
    # Ridges must hold as far out as the widest plausible population sends its patients.
    spreads = [f"{effect.name}.sd" for effect in population.curve.effects]
    theta = draws.mean(axis=0) + _SDS_WIDER * draws.std(axis=0) * np.isin(population.names, spreads)
    prior = EffectPrior.at(population.design_data(integrand.snapshot.covariates), theta)
    log_target = replace(integrand, ridges=None).log_target(everyone, theta[None])
    proposal = adapted_proposal(everyone.size, population.n_effects, log_target, rng)
    pool, log_density = proposal.explore(everyone, _N_POINTS, log_target, rng)
    effects = integrand.sites.effects(prior, pool.points[..., 1:])
    weights = tempered_weights(pool.log_weights + log_density)
    sites, ridges = learn_ridges(prior, pool.points[..., 0], effects, weights)
    return replace(integrand, sites=sites, ridges=ridges)
