"""log m_i: each patient's likelihood with the patient's own effects integrated out."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from lfo_core.engine.build import program
from lfo_core.errors import StanError
from lfo_core.fit.refit import Fit
from lfo_core.hashing import content_hash, derive_seed
from lfo_core.integrals.halves import central_proposal, error_of, placing_target, refined_halves
from lfo_core.integrals.integrand import LOWEST_LOG_DENSITY, Integrand
from lfo_core.integrals.nodes import place_nodes
from lfo_core.integrals.strays import mended
from lfo_core.integrals.survey import surveyed
from lfo_core.model.population import Population
from lfo_core.model.sites import EffectPrior, Sites
from lfo_core.model.stan_data import history_data
from lfo_core.snapshot.clocks import Snapshot
from lfo_core.store.arrays import load_or_compute
from lfo_core.store.base import Store

# Stored integrals are keyed on this. Raise it with any change to how nodes are placed.
PROCEDURE_VERSION = 3

# Limits memory: draws times the patients who are integrated together.
_BLOCK_CELLS = 2**20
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
        return error_of(self.halves)


def fit_marginals(fit: Fit, snapshot: Snapshot, limit_mm: float, store: Store) -> Marginals:
    """log m_i of everyone in the snapshot that the fit was given."""
    return marginals(fit, snapshot, fit.effects, limit_mm, store, mend_strays=True)


def marginals(
    fit: Fit, snapshot: Snapshot, effects: NDArray, limit_mm: float, store: Store, mend_strays: bool
) -> Marginals:
    """log m_i of `snapshot` at the fit's draws, kept beside the fit."""
    key, seed = _key_and_seed(fit, snapshot, effects, limit_mm)

    def compute() -> dict[str, NDArray]:
        found = integrate(snapshot, fit.population, limit_mm, fit.theta, effects, seed, mend_strays)
        return {"halves": found.halves.astype(np.float32)}

    stored, _ = load_or_compute(
        store, f"{fit.key}/log_m_{content_hash(key, mend_strays)[:32]}.npz", compute
    )
    return Marginals(stored["halves"].astype(float))


def redrawn_effects(
    fit: Fit, snapshot: Snapshot, effects: NDArray, limit_mm: float, store: Store
) -> NDArray:
    """Each patient's effects given `snapshot` and each of the fit's draws, kept beside the fit."""
    key, seed = _key_and_seed(fit, snapshot, effects, limit_mm)

    def compute() -> dict[str, NDArray]:
        rng = np.random.default_rng(seed)
        integrand = _centred_integrand(snapshot, fit.population, limit_mm, fit.theta, effects, rng)
        proposal = central_proposal(integrand, fit.theta, rng)
        target = placing_target(integrand, integrand.everyone, fit.theta, rng, _REDRAWING_EFFORT)
        nodes = place_nodes(proposal, target, rng, _REDRAWING_EFFORT)
        return {"effects": integrand.draw_effects(nodes, fit.theta, seed).astype(np.float32)}

    return load_or_compute(store, f"{fit.key}/effects_{key}.npz", compute)[0]["effects"]


def integrate(
    snapshot: Snapshot,
    population: Population,
    limit_mm: float,
    theta: NDArray,
    effects: NDArray,
    seed: int,
    mend_strays: bool = True,
) -> Marginals:
    """`effects` (draws by patients by effects) only show where to start looking.

    A log m_i that is far too low at a few draws ruins a score that divides by it, or a weight. In a
    score's numerator those draws only drop out, so there is no need to `mend_strays`.
    """
    rng, n_patients = np.random.default_rng(seed), len(snapshot.patients)
    halves = np.empty((2, len(theta), n_patients))
    n_blocks = min(-(-n_patients * len(theta) // _BLOCK_CELLS), n_patients)
    for block in np.array_split(np.arange(n_patients), n_blocks):
        part, starts = snapshot.take(block), effects[:, block]
        integrand = _centred_integrand(part, population, limit_mm, theta, starts, rng)
        found = refined_halves(integrand, theta, rng)
        halves[:, :, block] = mended(found, integrand, theta, rng) if mend_strays else found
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
