"""log m_i: each patient's likelihood with the patient's own effects integrated out."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lfo_core.engine.build import program
from lfo_core.errors import StanError
from lfo_core.fit.refit import Fit
from lfo_core.hashing import content_hash, derive_seed
from lfo_core.integrals.integrand import LOWEST_LOG_DENSITY, Integrand
from lfo_core.integrals.nodes import LogTarget, Proposal, adapted_proposal, place_nodes
from lfo_core.integrals.survey import surveyed
from lfo_core.integrals.thinning import Nodes
from lfo_core.model.population import Population
from lfo_core.model.sites import EffectPrior, Sites
from lfo_core.model.stan_data import history_data
from lfo_core.snapshot.clocks import Snapshot
from lfo_core.store.arrays import load_or_compute
from lfo_core.store.base import Store

# Stored integrals are keyed on this. Raise it with any change to how nodes are placed.
PROCEDURE_VERSION = 2

_PLACING_DRAWS = 6
# A patient is redone with more effort while the error in log m_i, over draws, is above this.
_TOLERANCE = 0.05
_EFFORTS = (1, 3, 10, 32)
# Nodes are tried on this many draws before they are spent on all.
_TRIAL_DRAWS = 100
_REDRAWING_EFFORT = 8


@dataclass(frozen=True)
class Marginals:
    """Two independent estimates of log m_i, each draws by patients. Their gap shows the error."""

    halves: NDArray

    @property
    def log_m(self) -> NDArray:
        return np.logaddexp(*self.halves) - np.log(2)

    @property
    def error(self) -> NDArray:
        """Each patient's error in log_m, as a root mean square over draws."""
        return np.sqrt(np.mean((self.halves[0] - self.halves[1]) ** 2, axis=0)) / 2


def fit_marginals(fit: Fit, snapshot: Snapshot, limit_mm: float, store: Store) -> Marginals:
    """log m_i of everyone in the snapshot that the fit was given."""
    return marginals(fit, snapshot, fit.effects, limit_mm, store)


def marginals(
    fit: Fit, snapshot: Snapshot, effects: NDArray, limit_mm: float, store: Store
) -> Marginals:
    """log m_i of `snapshot` at the fit's draws, kept beside the fit."""
    key, seed = _key_and_seed(fit, snapshot, effects, limit_mm)

    def compute() -> dict[str, NDArray]:
        found = integrate(snapshot, fit.population, limit_mm, fit.theta, effects, seed)
        return {"halves": found.halves.astype(np.float32)}

    stored, _ = load_or_compute(store, f"{fit.key}/log_m_{key}.npz", compute)
    return Marginals(stored["halves"].astype(float))


def redrawn_effects(
    fit: Fit, snapshot: Snapshot, effects: NDArray, limit_mm: float, store: Store
) -> NDArray:
    """Each patient's effects given `snapshot` and each of the fit's draws, kept beside the fit."""
    key, seed = _key_and_seed(fit, snapshot, effects, limit_mm)

    def compute() -> dict[str, NDArray]:
        rng, everyone = np.random.default_rng(seed), np.arange(len(snapshot.patients))
        integrand = _centred_integrand(snapshot, fit.population, limit_mm, fit.theta, effects, rng)
        log_target = _log_target(integrand, everyone, fit.theta, rng)
        nodes = place_nodes(
            _proposal(integrand, fit.theta, rng), log_target, rng, _REDRAWING_EFFORT
        )
        return {"effects": integrand.draw_effects(nodes, fit.theta, seed).astype(np.float32)}

    return load_or_compute(store, f"{fit.key}/effects_{key}.npz", compute)[0]["effects"]


def integrate(
    snapshot: Snapshot,
    population: Population,
    limit_mm: float,
    theta: NDArray,
    effects: NDArray,
    seed: int,
) -> Marginals:
    """`effects` (draws by patients by effects) only show where to start looking."""
    rng = np.random.default_rng(seed)
    pending = np.arange(len(snapshot.patients))
    integrand = _centred_integrand(snapshot, population, limit_mm, theta, effects, rng)
    halves = np.empty((2, len(theta), pending.size))
    proposal, few = _proposal(integrand, theta, rng), theta[:: -(-len(theta) // _TRIAL_DRAWS)]
    for effort in _EFFORTS:
        log_target, own = _log_target(integrand, pending, theta, rng), proposal.of(pending)
        rules = [place_nodes(own, log_target, rng, effort) for _ in halves]
        worth_it = np.ones(pending.size, dtype=bool)
        if effort < _EFFORTS[-1]:
            worth_it = _summed(integrand, pending, rules, worth_it, few).error <= _TOLERANCE
        if worth_it.any():
            found = _summed(integrand, pending, rules, worth_it, theta)
            halves[:, :, pending[worth_it]] = found.halves
            pending = np.setdiff1d(pending, pending[worth_it][found.error <= _TOLERANCE])
        if not pending.size:
            break
    if not halves.min() > LOWEST_LOG_DENSITY / 2:
        raise StanError("A patient's records have no finite likelihood under the fitted model.")
    return Marginals(halves)


def _key_and_seed(
    fit: Fit, snapshot: Snapshot, effects: NDArray, limit_mm: float
) -> tuple[str, int]:
    data = history_data(snapshot, fit.population, limit_mm)
    stan, seed = program("integrate", fit.population.curve), derive_seed(fit.seed, data)
    inputs = content_hash(data, seed, effects.mean(axis=0), PROCEDURE_VERSION, stan.identity())
    return inputs[:32], seed


def _centred_integrand(
    snapshot: Snapshot,
    population: Population,
    limit_mm: float,
    theta: NDArray,
    effects: NDArray,
    rng: np.random.Generator,
) -> Integrand:
    prior = EffectPrior.at(population.design_data(snapshot.covariates), theta.mean(axis=0))
    first_guess = Integrand(snapshot, population, limit_mm, Sites.from_draws(prior, effects))
    return surveyed(first_guess, theta, rng)


def _log_target(
    integrand: Integrand, patients: NDArray, theta: NDArray, rng: np.random.Generator
) -> LogTarget:
    return integrand.log_target(patients, rng.permutation(theta)[:_PLACING_DRAWS])


def _proposal(integrand: Integrand, theta: NDArray, rng: np.random.Generator) -> Proposal:
    everyone = np.arange(len(integrand.snapshot.patients))
    log_target = _log_target(integrand, everyone, theta, rng)
    return adapted_proposal(everyone.size, integrand.population.n_effects, log_target, rng)


def _summed(
    integrand: Integrand, patients: NDArray, rules: list[Nodes], which: NDArray, theta: NDArray
) -> Marginals:
    """Both rules go to Stan at once, since its work on a short vector is mostly overhead."""
    both = Nodes(
        *(np.concatenate([one[which], other[which]]) for one, other in zip(*rules, strict=True))
    )
    log_m = integrand.log_integrals(np.tile(patients[which], 2), both, theta)
    return Marginals(np.stack(np.hsplit(log_m, 2)))
