"""The coordinates that NUTS moves in, learnt from earlier draws of the same posterior.

They change how fast the sampler mixes, never what it converges to.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lfo_core.integrals.integrand import Integrand
from lfo_core.integrals.survey import surveyed
from lfo_core.model.population import Population
from lfo_core.model.sites import Sites
from lfo_core.model.stan_data import StanData
from lfo_core.snapshot.clocks import Snapshot

# Before any draws exist, a unit step moves theta by about this much.
_FIRST_SCALE = 0.05
# How many draws' worth of weight pulls correlations toward zero.
_SHRINKAGE_DRAWS = 30


@dataclass(frozen=True)
class Coordinates:
    """Those of the patients' effects are the integrand's."""

    theta_centre: NDArray
    theta_scale: NDArray
    integrand: Integrand

    @classmethod
    def first(cls, snapshot: Snapshot, population: Population, limit_mm: float) -> "Coordinates":
        """Centred on the priors, with no summary of any patient."""
        shape, prior = (len(snapshot.patients), population.n_effects - 1), population.prior_data()
        sites = Sites(np.zeros((*shape, shape[1])), np.zeros(shape), error_sd=1.0)
        scale = np.diag(np.minimum(_FIRST_SCALE, prior["prior_sd"]))
        return cls(prior["prior_mean"], scale, Integrand(snapshot, population, limit_mm, sites))

    def learnt_from(self, theta: NDArray, rng: np.random.Generator) -> "Coordinates":
        """`theta` is draws by parameters."""
        trust = len(theta) / (len(theta) + _SHRINKAGE_DRAWS)
        centre, covariance = theta.mean(axis=0), np.cov(theta, rowvar=False)
        # Keeps a stuck chain's scale above 0, and within even the tightest prior.
        prior_sd = self.integrand.population.prior_data()["prior_sd"]
        floor = 1e-6 * np.minimum(1, prior_sd / _FIRST_SCALE) ** 2
        covariance = trust * covariance + (1 - trust) * np.diag(np.diag(covariance) + floor)
        integrand = surveyed(self.integrand, theta, rng)
        return Coordinates(centre, np.linalg.cholesky(covariance), integrand)

    def data(self) -> StanData:
        theta = {"theta_centre": self.theta_centre, "theta_scale": self.theta_scale}
        return self.integrand.coordinates() | theta
